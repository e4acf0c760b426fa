import { commands } from "../api";
import { matches, wordsOf } from "../library/rows";
import { MODIFIER } from "../shell/shortcuts";
import { flip, openInEditor, toggleAgent, undo, uninstall } from "../state/changes";
import { checkForUpdates } from "../state/installs.svelte";
import { library } from "../state/library.svelte";
import { type Dialog, navigation, type Screen } from "../state/navigation.svelte";
import { toasts } from "../state/toasts.svelte";

export interface Choice {
  label: string;
  hint: string;
  run: () => unknown;
}

const MOST_ITEMS = 40;
const SCREENS: Partial<Record<Screen, string>> = {
  library: "Library",
  discover: "Discover",
  agents: "Agents",
  projects: "Projects",
  health: "Health",
  activity: "Activity",
  archive: "Archive",
  settings: "Settings",
};

/** Actions that fit the query, then skills and bundles. "disable pdf" switches without selecting. */
export function choicesFor(query: string): Choice[] {
  const words = wordsOf(query);
  const [verb, ...rest] = words;
  // Typing a skill's name must find the skill, not "Uninstall" or "Disconnect" with that word in it.
  const isAskedFor = ({ label }: Choice): boolean =>
    verb === undefined || label.toLowerCase().startsWith(verb);
  const fitting = [
    ...actionsOnSelection().filter(isAskedFor),
    ...actions(),
    ...actionsOnAgents().filter(isAskedFor),
  ].filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
  const wantsOn = rest.length > 0 && (verb === "enable" || verb === "disable") ? verb === "enable" : null;
  const sought = wantsOn === null ? words : rest;
  if (sought.length === 0) return fitting;

  const { bundles, skills } = library.inventory;
  const found = [...skills, ...bundles.filter(({ id }) => !library.index.skills.has(id))].filter((item) =>
    matches(item, sought),
  );
  const rank = (id: string): number =>
    sought.every((word) => id.toLowerCase().includes(word)) ? id.length : Infinity;
  const best = found
    .filter(({ id }) => library.isOn(id) !== wantsOn)
    .sort((a, b) => rank(a.id) - rank(b.id) || 0);
  const items = best.slice(0, MOST_ITEMS).map((item) => ({
    label: wantsOn === null ? item.id : `${wantsOn ? "Enable" : "Disable"} ${item.id}`,
    hint: ("bundle" in item ? "skill" : "bundle") + (library.isEnabled(item) ? "" : ", off"),
    run: () => (wantsOn === null ? navigation.reveal(item.id) : flip([item.id], wantsOn)),
  }));
  return [...fitting.filter(({ label }) => !items.some((item) => item.label === label)), ...items];
}

function actions(): Choice[] {
  return [
    { label: "New skill", hint: `${MODIFIER}N`, run: open({ kind: "new_skill" }) },
    { label: "New bundle", hint: "", run: open({ kind: "new_bundle" }) },
    { label: "Install from…", hint: `${MODIFIER}I`, run: open({ kind: "install" }) },
    { label: "Import from agents", hint: "", run: open({ kind: "import" }) },
    { label: "Add a project", hint: "", run: open({ kind: "add_project" }) },
    { label: "Profiles", hint: "", run: open({ kind: "profiles" }) },
    ...(library.overview?.profiles ?? []).map(({ name }) => ({
      label: `Apply the profile ${name}`,
      hint: "profile",
      run: open({ kind: "profile", name }),
    })),
    ...(library.overview?.projects ?? []).map(({ name, path }) => ({
      label: `Go to ${name}`,
      hint: "project",
      run: () => navigation.showProject(path),
    })),
    { label: "Check for updates", hint: "", run: () => checkForUpdates([]) },
    { label: "Undo the last change", hint: `${MODIFIER}Z`, run: () => undo(null) },
    ...Object.entries(SCREENS).map(([screen, name]) => ({
      label: `Go to ${name}`,
      hint: "",
      run: () => (navigation.screen = screen as Screen),
    })),

    {
      label: "Collapse all bundles",
      hint: "",
      run: () => library.inventory.bundles.forEach(({ id }) => navigation.collapsed.add(id)),
    },
    { label: "Expand all bundles", hint: "", run: () => navigation.collapsed.clear() },
    {
      label: "Show the library's folder",
      hint: "",
      run: () => commands.revealPlace({ kind: "plugins" }).catch(toasts.fail),
    },
    { label: "Refresh", hint: `${MODIFIER}R`, run: () => commands.refresh() },
  ];
}

function actionsOnAgents(): Choice[] {
  const agents =
    library.overview?.agents.filter((agent) => agent.path !== null && (agent.detected || agent.connected)) ??
    [];
  return agents.map((agent) => ({
    label: `${agent.connected ? "Disconnect" : "Connect"} ${agent.name}`,
    hint: "agent",
    run: () => toggleAgent(agent),
  }));
}

function actionsOnSelection(): Choice[] {
  const ids = navigation.screen === "library" ? navigation.selection.filter((id) => library.has(id)) : [];
  const [id] = ids;
  if (id === undefined) return [];
  const name = ids.length === 1 ? id : `${ids.length} selected`;
  const isOn = ids.every((each) => library.isOn(each));
  const choices: (Choice | false)[] = [
    { label: `${isOn ? "Disable" : "Enable"} ${name}`, hint: "Space", run: () => flip(ids, !isOn) },
    ids.length === 1 && { label: `Open ${name} in editor`, hint: "Enter", run: () => openInEditor(id) },
    ids.length === 1 && { label: `Rename ${name}`, hint: "F2", run: open({ kind: "rename", id }) },
    ids.every((each) => library.index.skills.has(each)) && {
      label: `Move ${name}`,
      hint: "",
      run: open({ kind: "move", ids }),
    },
    { label: `Uninstall ${name}`, hint: "Delete", run: () => uninstall(ids) },
  ];
  return choices.filter((choice) => choice !== false);
}

function open(dialog: Dialog): () => void {
  return () => (navigation.dialog = dialog);
}
