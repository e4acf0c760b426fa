// Values of the backend's types, with ordinary defaults.
import type {
  Agent,
  ArchiveEntry,
  Bundle,
  Detail,
  ErrorCode,
  Failure,
  Finding,
  Impact,
  LibraryEvent,
  Need,
  Operation,
  Overview,
  Part,
  PartKind,
  Presence,
  Profile,
  Report,
  Skill,
  View,
} from "../api";
import { library } from "../shared/library.svelte";

const TIME = "2026-01-02T03:04:05Z";

export function aSkill(id: string, more: Partial<Skill> = {}): Skill {
  return {
    id,
    bundle: id.split("/")[0] ?? id,
    name: id.split("/").at(-1) ?? id,
    description: null,
    enabled: true,
    switched_off: false,
    off_for: [],
    status: "ready",
    project_only: false,
    manual_only: false,
    tags: [],
    path: id,
    linked_to: null,
    title: null,
    icon: null,
    hub: null,
    extends: null,
    needs: [],
    provenance: null,
    ...more,
  };
}

export function aDisabledSkill(id: string): Skill {
  return aSkill(id, { enabled: false, switched_off: true });
}

export function aPart(id: string, kind: PartKind, more: Partial<Part> = {}): Part {
  return {
    id,
    bundle: id.split("/")[0] ?? id,
    kind,
    name: id.split("/").at(-1) ?? id,
    description: null,
    enabled: true,
    switched_off: false,
    off_for: [],
    allowed_for: [],
    project_only: false,
    manual_only: false,
    path: id,
    ...more,
  };
}

export function aPresence(agent: string, more: Partial<Presence> = {}): Presence {
  return {
    agent,
    name: agent,
    state: "mounted",
    path: null,
    message: null,
    form: null,
    loaded_as: null,
    repairs: [],
    notes: [],
    switched_off: false,
    allowed: false,
    ...more,
  };
}

export function aDetail(id: string, more: Partial<Detail> = {}): Detail {
  return {
    id,
    path: id,
    skill: null,
    part: null,
    bundle: aBundle(id.split("/")[0] ?? id),
    version: null,
    author: null,
    homepage: null,
    license: null,
    keywords: [],
    manifests: [],
    reason: null,
    note: null,
    document: null,
    pages: [],
    files: [],
    problems: [],
    ...more,
  };
}

export function aBundle(id: string, more: Partial<Bundle> = {}): Bundle {
  return {
    id,
    title: id,
    description: null,
    version: null,
    icon: null,
    enabled: true,
    off_for: [],
    project_only: false,
    manual_only: false,
    tags: [],
    path: id,
    linked_to: null,
    needs: [],
    provenance: null,
    ...more,
  };
}

export function aNeed(name: string, more: Partial<Need> = {}): Need {
  return { name, range: null, required: true, providers: [], state: "missing", ...more };
}

export function anAgent(id: string, more: Partial<Agent> = {}): Agent {
  return {
    id,
    name: id,
    detected: true,
    connected: true,
    path: `/home/me/.${id}/skills`,
    custom: false,
    also_reads: [],
    follows_links: true,
    tried: true,
    parts: [],
    mounted: 0,
    conflicts: [],
    error: null,
    ...more,
  };
}

export function anEvent(
  type: LibraryEvent["type"],
  subject: string,
  more: Partial<LibraryEvent> = {},
): LibraryEvent {
  const [bundle = "", skill = null] = subject.split("/");
  return {
    id: `event-${subject}`,
    type,
    bundle,
    skill,
    timestamp: TIME,
    acknowledged: false,
    old_id: null,
    skills: null,
    count: null,
    impact: null,
    ...more,
  };
}

export function anImpact(more: Partial<Impact> = {}): Impact {
  return { required: [], optional: [], mentions: [], bundles: [], ...more };
}

export function aReport(more: Partial<Report> = {}): Report {
  return {
    summary: "Done",
    dry_run: false,
    operation: null,
    ids: [],
    changes: [],
    impact: anImpact(),
    needs: [],
    notes: [],
    conflicts: [],
    events: [],
    failures: [],
    ...more,
  };
}

export function anOperation(id: string, more: Partial<Operation> = {}): Operation {
  return {
    id,
    summary: id,
    timestamp: TIME,
    can_undo: true,
    undoes: null,
    undone_by: null,
    automatic: false,
    ...more,
  };
}

export function anArchiveEntry(item: string, more: Partial<ArchiveEntry> = {}): ArchiveEntry {
  return {
    id: `entry-${item}`,
    item,
    is_bundle: !item.includes("/"),
    original_path: item,
    archived_at: TIME,
    reason: null,
    version: null,
    replaced: false,
    unmerged: false,
    has_edits: false,
    path: item,
    linked_to: null,
    ...more,
  };
}

export function aFinding(path: string, more: Partial<Finding> = {}): Finding {
  return {
    id: path,
    rule: "a-rule",
    severity: "warning",
    risk: null,
    path,
    line: 1,
    message: "it is wrong",
    excerpt: null,
    bundle: null,
    skill: null,
    fixable: false,
    ...more,
  };
}

export function aProfile(name: string, more: Partial<Profile> = {}): Profile {
  return {
    name,
    skills: 1,
    active: false,
    enables: [],
    disables: [],
    enables_for: {},
    disables_for: {},
    keeps_to_projects: [],
    lets_everywhere: [],
    makes_manual: [],
    lets_agents_start: [],
    tags: [],
    missing: [],
    error: null,
    ...more,
  };
}

export function aFailure(code: ErrorCode, message = "it went wrong"): Failure {
  return { code, message, context: null, help: "try again" };
}

/** A library of these skills and parts, and the bundles that they are in. */
export function aView(items: (Skill | Part | string)[], more: Partial<Overview> = {}): View {
  const all = items.map((item) => (typeof item === "string" ? aSkill(item) : item));
  const skills = all.filter((item) => "status" in item);
  const parts = all.filter((item) => "kind" in item);
  const bundles = [...new Set(all.map((item) => item.bundle))].map((id) => aBundle(id));
  const overview: Overview = {
    inventory: { bundles, skills, parts, problems: [] },
    agents: [],
    events: [],
    todos: [],
    migratable: 0,
    prune_after_days: null,
    remote: null,
    updates: [],
    stages: [],
    importable: [],
    unapproved: [],
    edits: [],
    grade: null,
    projects: [],
    profiles: [],
    ...more,
  };
  return {
    revision: (library.view?.revision ?? 0) + 1,
    home: "/home/me",
    library: "/home/me/.skillkeep",
    first_run: false,
    overview,
    error: null,
    polling: null,
  };
}

export function givenLibrary(items: (Skill | Part | string)[], more: Partial<Overview> = {}): void {
  library.accept({ view: aView(items, more), unchanged_skills: [0, 0], unchanged_parts: [0, 0] });
}
