<script lang="ts">
  import { commands } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { counts, DAYS } from "./counts.svelte";

  const usage = load(() => commands.usage(null, DAYS));
  const readable = $derived(usage.value?.records.filter(({ places }) => places.length > 0) ?? []);
  let isReading = $state(false);

  async function start(): Promise<void> {
    await commands.setUsageCounting(true);
    isReading = true;
    await counts.refresh();
    library.markChanged();
  }
</script>

<Modal
  title="Count how often each skill is used?"
  action={{ label: isReading ? "Reading…" : "Start counting", isDisabled: !usage.value, run: start }}
>
  <FailureNotice failure={usage.failure} />
  <p class="soft">
    Skillkeep will read the records of your conversations that your agents keep in these places:
  </p>
  <ul class="card" aria-label="What is read">
    {#each readable as { agent, name, places } (agent)}
      <li>
        <span class="name">{name}</span>
        <span class="grow small selectable">
          {places.map((place) => library.withTilde(place)).join(", ")}
        </span>
      </li>
    {/each}
  </ul>
  <p class="soft">
    It keeps only ids, times and project folders, and never the text of a conversation. Nothing leaves this
    machine. If you turn counting off in Settings, the counts are deleted.
  </p>
</Modal>

<style>
  .card > li {
    min-height: 34px;
  }
  .name {
    flex: none;
    width: 130px;
  }
</style>
