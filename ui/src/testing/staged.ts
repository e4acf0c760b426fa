import type { StagedItem } from "../api";

export function aStagedItem(name: string, more: Partial<StagedItem> = {}): StagedItem {
  return {
    name,
    id: name,
    is_skill: false,
    effect: "install",
    description: null,
    version: null,
    installed_version: null,
    source: { location: "shop", entry: null, fetched_from: null, commit: null },
    contentHash: null,
    treeHash: "abc",
    verification: "none",
    checks: [],
    skills: [],
    parts: [],
    can_choose: true,
    choices: [],
    needs: [],
    same_version: false,
    runnables: [],
    changes: [],
    removes: [],
    findings: [],
    risky: false,
    files: 0,
    notes: [],
    ...more,
  };
}
