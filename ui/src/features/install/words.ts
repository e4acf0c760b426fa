import type { UpdateStatus } from "../../api";

export const UPDATE_STATUS: Record<UpdateStatus, string> = {
  current: "up to date",
  update_available: "update available",
  gone: "removed from its source",
  could_not_check: "could not check",
};

/** An address without what every address has. */
export function shortSource(source: string): string {
  return source.replace(/^https:\/\/(github\.com\/)?/, "");
}
