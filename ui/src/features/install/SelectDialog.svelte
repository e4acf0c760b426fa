<script lang="ts">
  import { onDestroy } from "svelte";
  import { SvelteSet } from "svelte/reactivity";
  import { commands, type Offer, type StageRequest } from "../../api";
  import Modal from "../../parts/Modal.svelte";
  import { wordsOf } from "../../shared/search";
  import { counted, sentence } from "../../shared/words";
  import { stageSource } from "./actions";
  import FetchProgress from "./FetchProgress.svelte";
  import { countedMembers, type Member } from "./members";
  import { PART_NOUN } from "./parts";

  const { request, offers }: { request: StageRequest & { source: string }; offers: Offer[] } = $props();

  let query = $state("");

  const ticked = new SvelteSet<string>();
  const matching = $derived(
    offers.filter(({ name, description, skills, parts = [] }) =>
      fits([name, description, ...[...skills, ...parts].map((member) => member.name)]),
    ),
  );
  const available = $derived(matching.filter((offer) => offer.refusal === null).map((offer) => offer.name));
  const hasAll = $derived(available.every((name) => ticked.has(name)));

  function fits(texts: (string | null)[]): boolean {
    const text = texts.join(" ").toLowerCase();
    return wordsOf(query).every((word) => text.includes(word));
  }

  /** A marketplace has hundreds of skills and parts, so one is shown only once it is searched for or chosen. */
  function membersShown({
    name,
    skills,
    parts = [],
  }: Offer): Pick<Member, "id" | "name" | "kind" | "description">[] {
    const own = skills.length === 1 && skills[0]?.name === name && parts.length === 0 ? [] : skills;
    const members = [...own.map((skill) => ({ ...skill, id: skill.name, kind: null })), ...parts];
    const isFound = (member: { name: string }): boolean => query.trim() !== "" && fits([name, member.name]);
    return members.filter((member) => isFound(member) || ticked.has(`${name}/${member.id}`));
  }

  const contents = ({ skills, parts = [] }: Offer): string =>
    countedMembers([...skills.map(() => ({ kind: null })), ...parts]);

  function tick(names: string[], on: boolean): void {
    for (const name of names) {
      if (on) ticked.add(name);
      else ticked.delete(name);
    }
  }

  onDestroy(() => void commands.cancelFetch());
</script>

<Modal
  title="Choose from {counted(offers.length, 'plugin')}"
  action={{
    label: ticked.size > 0 ? `Review ${ticked.size}` : "Review",
    isDisabled: ticked.size === 0,
    run: () => stageSource({ ...request, select: [...ticked] }),
  }}
>
  <div class="cluster">
    <input
      class="input grow"
      aria-label="Search the source"
      placeholder="Search plugins, skills and parts"
      spellcheck="false"
      data-autofocus
      bind:value={query}
    />
    <button type="button" class="button" onclick={() => tick(available, !hasAll)}>
      {hasAll ? "Select none" : "Select all"}
    </button>
  </div>
  <FetchProgress />
  <div class="card">
    {#each matching as offer, position (position)}
      <label>
        <input
          type="checkbox"
          name={offer.name}
          checked={ticked.has(offer.name)}
          disabled={offer.refusal !== null}
          onchange={(event) => tick([offer.name], event.currentTarget.checked)}
        />
        <span class="grow">
          {offer.name}
          <span class="small clip about" title={offer.refusal ?? offer.description}>
            {offer.refusal ? sentence(offer.refusal) : offer.description}
          </span>
        </span>
        <span class="small count">{contents(offer)}</span>
      </label>
      {#each membersShown(offer) as part, at (at)}
        {const noun = $derived(part.kind ? PART_NOUN[part.kind] : "skill")}
        {const name = $derived(`${offer.name}/${part.id}`)}
        <label class="part">
          <input
            type="checkbox"
            {name}
            aria-label="Only the {noun} {part.name} of {offer.name}"
            checked={ticked.has(name) || ticked.has(offer.name)}
            disabled={ticked.has(offer.name)}
            onchange={(event) => tick([name], event.currentTarget.checked)}
          />
          <span class="grow">
            {part.name}
            <span class="small clip about" title={part.description}>{part.description}</span>
          </span>
          <span class="small count">{noun}</span>
        </label>
      {/each}
    {:else}
      <p class="soft">No plugin matches your search.</p>
    {/each}
  </div>
</Modal>

<style>
  .cluster {
    flex-wrap: nowrap;
  }
  .card {
    overflow-y: auto;
  }
  .about {
    display: block;
  }
  .count {
    max-width: 40%;
    text-align: right;
  }
  .part {
    padding-left: 36px;
  }
</style>
