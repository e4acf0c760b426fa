import type { ArchiveEntry, LibraryEvent } from "../../api";
import { lastPart } from "../../shared/words";

/** The id of the newest archive entry that would bring a dependency back: the skill itself, or its bundle. */
export function archiveEntryFor(
  name: string,
  archive: ArchiveEntry[],
  events: LibraryEvent[],
): string | undefined {
  const wanted = normalised(name);
  const removal = events.findLast((event) => event.skills?.some((id) => normalised(lastPart(id)) === wanted));
  const provides = (item: string): boolean =>
    `/${normalised(item)}`.endsWith(`/${wanted}`) ||
    wanted.startsWith(`${normalised(item)}/`) ||
    item === removal?.bundle;
  return archive.find((entry) => provides(entry.item))?.id;
}

function normalised(name: string): string {
  return name.toLowerCase().replaceAll("_", "-").replaceAll(":", "/");
}
