import type { Bundle } from "../api";
import { shortSource } from "../features/install/words";
import { lastPart } from "../shared/words";

/** Up to this many bundles without a source are listed as they are. They are usually the user's own. */
const MOST_UNFOLDED = 12;

export interface BundleGroup {
  /** The address that its bundles came from. It is empty for those without a source. */
  source: string;
  /** Without one, the bundles are listed by themselves. */
  label: string | null;
  bundles: Bundle[];
}

/** The bundles that need no heading, and then a group for each source that gave several. */
export function groupBySource(all: Bundle[]): BundleGroup[] {
  const bySource = new Map<string, Bundle[]>();
  for (const bundle of all) {
    const siblings = bySource.get(sourceOf(bundle));
    if (siblings) siblings.push(bundle);
    else bySource.set(sourceOf(bundle), [bundle]);
  }
  const isFolded = (source: string): boolean =>
    (bySource.get(source)?.length ?? 0) > (source === "" ? MOST_UNFOLDED : 1);
  const folded = [...bySource]
    .filter(([source]) => isFolded(source))
    .map(([source, bundles]) => ({ source, label: labelOf(source), bundles }))
    .sort((one, other) => (one.label.toLowerCase() < other.label.toLowerCase() ? -1 : 1));
  return [{ source: "", label: null, bundles: all.filter((one) => !isFolded(sourceOf(one))) }, ...folded];
}

function sourceOf(bundle: Bundle): string {
  return bundle.provenance?.source.location ?? "";
}

function labelOf(source: string): string {
  if (source === "") return "Without a source";
  const isFolder = /^(file:|[/\\~]|[a-z]:\\)/i.test(source);
  return isFolder ? lastPart(source) || source : shortSource(source);
}
