<script lang="ts">
  import { wordsOf } from "../../shared/search";
  import { listed } from "../../shared/words";
  import type { Member } from "./members";
  import { PART_NOUN } from "./parts";

  const FIRST_BATCH = 20;
  const SEARCHED_FROM = 8;

  interface Props {
    members: Member[];
    /** The ids of what is ticked. Without it there is nothing to tick. */
    ticked?: string[];
    ontick?: (ids: string[]) => void;
    onopen?: (file: string) => void;
  }

  const { members, ticked, ontick, onopen }: Props = $props();

  let query = $state("");
  let shown = $state(FIRST_BATCH);

  const isTicked = $derived(new Set(ticked));
  const nounOf = ({ kind }: Member): string => (kind ? PART_NOUN[kind] : "skill");
  const matching = $derived(
    members.filter((one) => {
      const text = `${one.id} ${one.name} ${nounOf(one)} ${one.description ?? ""}`.toLowerCase();
      return wordsOf(query).every((word) => text.includes(word));
    }),
  );

  function tick(changed: Member[], on: boolean): void {
    const ids = new Set(changed.filter((one) => !one.installed).map((one) => one.id));
    ontick?.(members.map((one) => one.id).filter((id) => (ids.has(id) ? on : isTicked.has(id))));
  }
</script>

{#if ticked || members.length >= SEARCHED_FROM}
  <div class="cluster">
    <input
      class="input grow"
      aria-label="Search skills and parts"
      placeholder="Search skills and parts"
      spellcheck="false"
      bind:value={query}
    />
    {#if ticked}
      <button class="button" onclick={() => tick(matching, true)}>All</button>
      <button class="button" onclick={() => tick(matching, false)}>None</button>
    {/if}
  </div>
{/if}
<ul class="card">
  {#each matching.slice(0, shown) as member (member.id)}
    {const file = $derived(member.file)}
    <li>
      {#if ticked}
        <input
          type="checkbox"
          aria-label="Take the {nounOf(member)} {member.name}"
          disabled={member.installed}
          checked={isTicked.has(member.id)}
          onchange={(event) => tick([member], event.currentTarget.checked)}
        />
      {/if}
      <div class="grow">
        {#if file && file !== ".registry.json"}
          <button class="link" onclick={() => onopen?.(file)}>{member.name}</button>
        {:else}{member.name}{/if}
        <p class="small clip" title={member.description}>{member.description}</p>
      </div>
      {#if member.needed_by.length > 0}
        <span class={["badge", { warning: !isTicked.has(member.id) }]}>
          used by {listed(member.needed_by)}
        </span>
      {/if}
      {#if member.isOff}<span class="badge">disabled</span>{/if}
      {#if member.kind}<span class="badge">{nounOf(member)}</span>{/if}
    </li>
  {:else}
    <li class="soft">Nothing matches your search.</li>
  {/each}
  {#if matching.length > shown}
    <li><button class="link" onclick={() => (shown = Infinity)}>Show all {matching.length}</button></li>
  {/if}
</ul>

<style>
  .cluster {
    flex-wrap: nowrap;
  }
</style>
