import { cleanup, configure } from "@testing-library/svelte";
import { afterEach, beforeEach, vi } from "vitest";
import { discover } from "../features/install/discover.svelte";
import { review } from "../features/install/review.svelte";
import { skillList } from "../features/library/list.svelte";
import { projectsPage } from "../features/projects/page.svelte";
import { onDecision } from "../shared/changes";
import { dialogs } from "../shared/dialogs.svelte";
import { onCommand } from "../shared/hints";
import { library } from "../shared/library.svelte";
import { navigation } from "../shared/navigation.svelte";
import { toasts } from "../shared/toasts.svelte";
import { askForDecision } from "../shell/decisions";
import { remedyFor } from "../shell/remedies";
import { fakeBackend } from "./backend";

// A deadline for a busy machine. A test that passes never waits for it.
configure({ asyncUtilTimeout: 30_000 });

beforeEach(() => {
  fakeBackend({});
  library.view = null;
  library.pendingFlips.clear();
  navigation.screen = "library";
  dialogs.close();
  toasts.shown = [];
  toasts.isPaused = false;
  skillList.collapsed.clear();
  Object.assign(skillList, {
    bundle: null,
    query: "",
    filter: "all",
    kind: null,
    selection: [],
    scrollTarget: null,
  });
  projectsPage.folder = null;
  review.drafts = {};
  Object.assign(discover, { query: "", newSource: "" });
  onDecision(askForDecision);
  onCommand(remedyFor);
});

afterEach(() => {
  cleanup();
  vi.useRealTimers();
});
