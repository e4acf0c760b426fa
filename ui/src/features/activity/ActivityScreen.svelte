<script lang="ts">
  import { commands, type LibraryEvent } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Message from "../../parts/Message.svelte";
  import Page from "../../parts/Page.svelte";
  import { tryChange, undo } from "../../shared/changes";
  import { subjectOf } from "../../shared/library-index";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { counted, when } from "../../shared/words";
  import { skillList } from "../library/list.svelte";
  import { acknowledge, openWizard, verbFor } from "./actions";

  const FIRST_BATCH = 20;
  const KINDS: Record<LibraryEvent["type"], string> = {
    skill_added: "New skill",
    skill_removed: "Skill removed",
    skill_renamed: "Renamed",
    bundle_added: "New bundle",
    bundle_removed: "Bundle removed",
  };

  let shown = $state(FIRST_BATCH);

  const history = load(() => commands.history());
  const earlier = $derived(library.overview?.events.filter((event) => event.acknowledged).reverse() ?? []);
  /** A todo whose event is still waiting would say the same thing twice. */
  const todos = $derived(
    library.overview?.todos.filter(
      (todo) =>
        todo.kind === "broken_dependency" ||
        !library.pendingEvents.some((event) => `${todo.id}/`.startsWith(`${subjectOf(event)}/`)),
    ) ?? [],
  );
</script>

{#snippet describe(event: LibraryEvent)}
  <div class="grow">
    {event.old_id === null ? `${KINDS[event.type]}: ` : `Renamed: ${event.old_id} is now `}{subjectOf(event)}
    <p class="small">
      {when(event.timestamp)}{event.count ? ` · ${counted(event.count, "skill")}` : ""}
    </p>
  </div>
{/snippet}

<Page
  title="Activity"
  text="Review changes that were made in your library's folder, and undo changes that you made in Skillkeep."
>
  {#snippet actions()}
    {#if library.pendingEvents.length > 1}
      <button class="button" onclick={() => acknowledge(library.pendingEvents.map((event) => event.id))}>
        Ignore all
      </button>
    {/if}
  {/snippet}
  <section class="stack">
    <h2>Waiting for you</h2>
    <ul class="card" aria-label="Waiting">
      {#each library.pendingEvents.toReversed() as event (event.id)}
        <li>
          {@render describe(event)}
          <button class="button quiet" onclick={() => acknowledge([event.id])}>Ignore</button>
          <button class="button" onclick={() => openWizard(event)}>{verbFor(event)}</button>
        </li>
      {/each}
      {#each todos as todo (todo.path)}
        <li>
          <div class="grow">
            {todo.id}
            <Message text={todo.message} />
            {#if todo.kind === "skill_removed"}
              <p class="small">
                Clean Up removes this reminder and any links that are left in your agents' folders.
              </p>
            {/if}
          </div>
          {#if todo.kind === "skill_removed"}
            <button class="button" onclick={() => tryChange({ kind: "clean_up", ids: [todo.id] })}>
              Clean Up
            </button>
          {:else}
            <button class="button" onclick={() => skillList.reveal(todo.id)}>Show</button>
          {/if}
        </li>
      {/each}
      {#if library.pendingEvents.length + todos.length === 0}<li class="soft">
          There is nothing to review.
        </li>{/if}
    </ul>
  </section>
  <section class="stack">
    <h2>History</h2>
    <FailureNotice failure={history.failure} />
    <ul class="card" aria-label="History">
      {#each history.value?.slice(0, shown) ?? [] as operation (operation.id)}
        <li>
          <div class={["grow", { soft: operation.undone_by }]}>
            <Message text={operation.summary} />
            <p class="small">{when(operation.timestamp)}{operation.automatic ? " · automatic" : ""}</p>
          </div>
          {#if operation.undone_by}<span class="badge">undone</span>{/if}
          {#if operation.can_undo}<button
              class="button"
              aria-label="Undo: {operation.summary}"
              onclick={() => undo(operation.id)}
            >
              Undo
            </button>{/if}
        </li>
      {:else}
        <li class="soft">
          {history.value
            ? "The changes that you make will appear here, where you can undo them."
            : "Reading…"}
        </li>
      {/each}
      {#if (history.value?.length ?? 0) > shown}<li>
          <button class="link" onclick={() => (shown = Infinity)}>Show all</button>
        </li>{/if}
    </ul>
  </section>
  {#if earlier.length > 0}
    <details>
      <summary>{counted(earlier.length, "earlier event")}</summary>
      <ul class="card">
        {#each earlier as event (event.id)}<li>{@render describe(event)}</li>{/each}
      </ul>
    </details>
  {/if}
</Page>

<style>
  summary {
    margin-bottom: 10px;
    font-weight: 600;
  }
</style>
