// Every screen and palette action. The sidebar, the shortcuts, the palette and App all read these two lists.
import * as icons from "lucide";
import { undoAction } from "../features/activity/actions";
import { connectionActions } from "../features/agents/actions";
import { healthActions } from "../features/health/actions";
import { importAction } from "../features/import/actions";
import { checkForUpdatesAction, installAction } from "../features/install/actions";
import { review } from "../features/install/review.svelte";
import {
  createActions,
  kindActions,
  listActions,
  selectionActions,
  tagActions,
} from "../features/library/actions";
import { skillList } from "../features/library/list.svelte";
import { profileActions } from "../features/profiles/actions";
import { projectActions } from "../features/projects/actions";
import { projectsPage } from "../features/projects/page.svelte";
import { remoteActions } from "../features/remote/actions";
import type { Action } from "../shared/action";
import { library } from "../shared/library.svelte";
import { navigation } from "../shared/navigation.svelte";
import { defineScreen, type ScreenDefinition } from "./screen";

export type ScreenId = keyof typeof screens;

/** In the sidebar's order. */
export const screens = {
  library: defineScreen("Library", icons.Library, null, {
    badge: () => library.index.count + library.index.parts.size,
    onSidebarClick: () => skillList.show(null),
  }),
  discover: defineScreen(
    "Discover",
    icons.Compass,
    () => import("../features/install/DiscoverScreen.svelte"),
    {
      badge: () => library.updatable.length,
      highlightsBadge: true,
    },
  ),
  agents: defineScreen("Agents", icons.Bot, () => import("../features/agents/AgentsScreen.svelte"), {
    badge: () => library.connectedAgents.length,
  }),
  projects: defineScreen(
    "Projects",
    icons.FolderGit2,
    () => import("../features/projects/ProjectsScreen.svelte"),
    {
      badge: () => library.overview?.projects.length,
      onSidebarClick: () => projectsPage.show(null),
    },
  ),
  health: defineScreen("Health", icons.HeartPulse, () => import("../features/health/HealthScreen.svelte"), {
    badge: () => library.overview?.grade,
  }),
  activity: defineScreen("Activity", icons.Bell, () => import("../features/activity/ActivityScreen.svelte"), {
    badge: () => library.pendingEvents.length,
    highlightsBadge: true,
  }),
  archive: defineScreen("Archive", icons.Archive, () => import("../features/archive/ArchiveScreen.svelte")),
  review: defineScreen("To review", icons.Download, () => import("../features/install/ReviewScreen.svelte"), {
    badge: () => library.overview?.stages.length,
    highlightsBadge: true,
    isTemporary: true,
    onSidebarClick: () => review.showNext(),
  }),
  settings: defineScreen(
    "Settings",
    icons.Settings,
    () => import("../features/settings/SettingsScreen.svelte"),
    {
      isAtBottom: true,
      shortcut: ",",
    },
  ),
};

/** In the palette's order. */
export function allActions(): Action[] {
  return [
    ...selectionActions(),
    ...createActions,
    installAction,
    importAction,
    ...projectActions(),
    ...profileActions(),
    checkForUpdatesAction,
    ...remoteActions(),
    undoAction,
    ...screenActions(),
    ...listActions,
    ...kindActions(),
    ...tagActions(),
    ...healthActions,
    ...connectionActions(),
  ];
}

export function allScreens(): [ScreenId, ScreenDefinition][] {
  return Object.entries(screens) as [ScreenId, ScreenDefinition][];
}

function screenActions(): Action[] {
  return allScreens()
    .filter(([, screen]) => !screen.isTemporary)
    .map(([id, { label, shortcut }]) => ({
      label: `Go to ${label}`,
      shortcut,
      run: () => (navigation.screen = id),
    }));
}
