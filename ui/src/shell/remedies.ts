import { agentsPage } from "../features/agents/page.svelte";
import { agentFolderDialog, approveDialog, mergeEditDialog } from "../features/agents/dialogs";
import { healthPage } from "../features/health/page.svelte";
import { importDialog } from "../features/import/dialogs";
import { reviewRepair } from "../features/install/actions";
import { adoptDialog } from "../features/install/dialogs";
import { review } from "../features/install/review.svelte";
import { startRename } from "../features/library/actions";
import { newSkillDialog } from "../features/library/dialogs";
import { skillList } from "../features/library/list.svelte";
import { sync } from "../features/projects/actions";
import { projectsPage } from "../features/projects/page.svelte";
import { detailTab } from "../features/details/tab.svelte";
import { dialogs } from "../shared/dialogs.svelte";
import type { Remedy } from "../shared/hints";
import { library } from "../shared/library.svelte";
import { navigation } from "../shared/navigation.svelte";
import { toasts } from "../shared/toasts.svelte";
import type { ScreenId } from "./registry";

/** A command without a remedy that applies is simply not mentioned. */
type Finder = (subject: string) => Remedy | false | undefined;

/**
 * The window's way of doing each command that a message may name. A message can quote a plugin's text,
 * so a remedy only shows or asks, and never changes anything by itself.
 */
const REMEDIES: Record<string, Finder> = {
  adopt: forItem("Give it a source…", (id) => adoptDialog.open({ id })),
  repair: forItem("Repair…", reviewRepair),
  rename: forItem("Rename…", startRename),
  enable: forItem("Show it", (id) => skillList.reveal(id)),
  show: forItem("Show it", (id) => skillList.reveal(id)),
  health: forItem("Show it", (id) => showTab("health", id)),
  trim: () => ({ label: "Trim…", run: () => healthPage.show("trim") }),
  overlaps: () => ({ label: "Show them", run: () => healthPage.show("overlaps") }),
  check: () => navigation.screen === "health" && { label: "Show it", run: () => healthPage.show("findings") },
  todos: () => goTo("activity", "Show what waits"),
  import: () => navigation.screen === "health" && { label: "Import…", run: () => importDialog.open() },
  verify: forItem("Show its source", showSource),
  unlink: forItem("Show its source", showSource),
  rollback: forItem("Show its source", showSource),
  approve: (id) =>
    library.overview?.unapproved.includes(id) && { label: "Review…", run: () => approveDialog.open({ id }) },
  edits: () => {
    const id = library.overview?.edits[0]?.id;
    return id !== undefined && { label: "Merge…", run: () => mergeEditDialog.open({ id }) };
  },
  setup: () => ({ label: "New skill…", run: () => newSkillDialog.open() }),
  stages: () =>
    Boolean(library.overview?.stages.length) && { label: "Next review", run: () => review.showNext() },
  sync: () => {
    const folder = navigation.screen === "projects" ? projectsPage.folder : null;
    return folder !== null && { label: "Sync…", run: () => sync(folder, false).catch(toasts.fail) };
  },
  "agents set": (id) => {
    const agent = library.overview?.agents.find((each) => each.id === id);
    return agent && { label: "Choose folder…", run: () => agentFolderDialog.open({ agent }) };
  },
  "config set": () => goTo("settings", "Open Settings"),
  "project list": () => ({ label: "Show projects", run: () => projectsPage.show(null) }),
  mcp: () => ({ label: "Show MCP servers", run: () => agentsPage.show("servers") }),
  agents: () => goTo("agents", "Show agents"),
  connect: () => goTo("agents", "Show agents"),
  mount: () => goTo("agents", "Show agents"),
  archive: () => goTo("archive", "Show the archive"),
  history: () => goTo("activity", "Show the history"),
  sources: () => goTo("discover", "Show sources"),
  update: () => goTo("discover", "Show updates"),
  config: () => goTo("settings", "Open Settings"),
  init: () => goTo("settings", "Open Settings"),
};

/** `command` is what follows `skillkeep`. */
export function remedyFor(command: string[]): Remedy | null {
  const length = [2, 1].find((words) => Object.hasOwn(REMEDIES, command.slice(0, words).join(" ")));
  const remedy = length && REMEDIES[command.slice(0, length).join(" ")]?.(command[length] ?? "");
  if (!remedy) return null;
  const run = (): unknown => {
    dialogs.close();
    return remedy.run();
  };
  return { label: remedy.label, run };
}

function forItem(label: string, run: (id: string) => unknown): Finder {
  return (id) => library.has(id) && { label, run: () => run(id) };
}

function goTo(screen: ScreenId, label: string): Remedy | false {
  return navigation.screen !== screen && { label, run: () => (navigation.screen = screen) };
}

function showSource(id: string): void {
  showTab("source", id);
}

function showTab(tab: string, id: string): void {
  detailTab.chosen = tab;
  skillList.reveal(id);
}
