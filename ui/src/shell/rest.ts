import Agents from "../agents/Agents.svelte";
import Health from "../health/Health.svelte";
import Discover from "../install/Discover.svelte";
import Review from "../install/Review.svelte";
import Projects from "../projects/Projects.svelte";
import Activity from "../screens/Activity.svelte";
import Archive from "../screens/Archive.svelte";
import Settings from "../screens/Settings.svelte";

export { default as DetailPane } from "../detail/DetailPane.svelte";
export { default as Selection } from "../detail/Selection.svelte";
export { default as Dialogs } from "../dialogs/Dialogs.svelte";

export const screens = {
  library: null,
  discover: Discover,
  review: Review,
  agents: Agents,
  projects: Projects,
  health: Health,
  activity: Activity,
  archive: Archive,
  settings: Settings,
};
