import { subjectOf } from "../../shared/library-index";
import { library } from "../../shared/library.svelte";

/** The id that a skill or bundle has now, if it or its bundle has been renamed. Otherwise the same id. */
export function idAfterRename(id: string): string {
  if (library.has(id)) return id;
  const rename = library.overview?.events.findLast(
    (event) => event.old_id !== null && `${id}/`.startsWith(`${event.old_id}/`),
  );
  const renamed = rename?.old_id ? subjectOf(rename) + id.slice(rename.old_id.length) : id;
  return library.has(renamed) ? renamed : id;
}
