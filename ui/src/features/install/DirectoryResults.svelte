<script lang="ts">
  import { asFailure, commands, type DirectorySkill } from "../../api";
  import { toasts } from "../../shared/toasts.svelte";
  import { counted, sentence } from "../../shared/words";
  import { stageSource } from "./actions";
  import InstalledBadge from "./InstalledBadge.svelte";
  import { shortSource } from "./words";

  const PAUSE_MS = 300;
  const SHORTEST_QUERY = 2;

  const { query }: { query: string } = $props();

  /** It is `null` until the directory has answered the words that are in the field now. */
  let answer: { skills: DirectorySkill[]; failure?: string } | null = $state.raw(null);

  const words = $derived(query.trim());

  $effect(() => {
    answer = null;
    if (words.length < SHORTEST_QUERY) return;
    let isCurrent = true;
    const timer = setTimeout(async () => {
      const next = await commands.searchDirectory(words).then(
        (skills) => ({ skills }),
        (thrown: unknown) => ({ skills: [], failure: asFailure(thrown).message }),
      );
      if (isCurrent) answer = next;
    }, PAUSE_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  });
</script>

<ul class="card">
  {#each answer?.skills ?? [] as { name, source, installs, installed } (`${source} ${name}`)}
    <li>
      <div class="grow">
        {name} <span class="small">{shortSource(source)} · {counted(installs, "install")}</span>
      </div>
      {#if installed === null}
        <button
          class="button"
          aria-label="Install {name} from {shortSource(source)}"
          onclick={() => stageSource({ source, select: [name] }).catch(toasts.fail)}
        >
          Install…
        </button>
      {:else}
        <InstalledBadge id={installed} />
      {/if}
    </li>
  {:else}
    <li class="soft">
      <span role="status">
        {#if words.length < SHORTEST_QUERY}
          Type at least two letters in the search field.
        {:else if answer === null}
          Searching…
        {:else if answer.failure}
          The directory could not be searched. {sentence(answer.failure)}
        {:else}
          Nothing on skills.sh matches your search.
        {/if}
      </span>
    </li>
  {/each}
</ul>
