import { type IconNode, icons } from "lucide";

/** Takes `folder-open`, `folder_open` and `FolderOpen` alike. */
export function iconNamed(name: string): IconNode | undefined {
  const plain = name.replaceAll(/[-_ ]/g, "").toLowerCase();
  return Object.entries(icons).find(([known]) => known.toLowerCase() === plain)?.[1];
}
