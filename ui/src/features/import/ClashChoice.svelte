<script lang="ts">
  import type { NameClash, Namesake } from "../../api";
  import Diff from "../../parts/Diff.svelte";
  import { library } from "../../shared/library.svelte";
  import { listed } from "../../shared/words";

  interface Props {
    clash: NameClash;
    /** Those of its skills that the library has, or that are ticked. */
    rivals: Namesake[];
    /** The id of the skill that agents are to get, or null for all of them. */
    preferred: string | null;
    onchoose: (id: string | null) => void;
  }

  const { clash, rivals, preferred, onchoose }: Props = $props();

  const first = $derived(clash.skills[0]);
  const question = $derived(
    `${rivals.length} skills are called ${clash.name}. Which should your agents get?`,
  );

  function place({ in_library, paths }: Namesake): string {
    return in_library ? "Already in the library" : listed(paths.map((path) => library.withTilde(path)));
  }
</script>

{#snippet choice(id: string | null, caption: string, about: string)}
  <label>
    <input type="radio" name="clash-{first?.id}" checked={preferred === id} onchange={() => onchoose(id)} />
    <span class="grow">{caption}<br /><span class="small">{about}</span></span>
  </label>
{/snippet}

<section class="stack" aria-label="Skills called {clash.name}">
  <h2>{question}</h2>
  <div class="card" role="radiogroup" aria-label={question}>
    {#each rivals as skill (skill.id)}
      {@render choice(
        skill.id,
        `Only ${skill.id}`,
        `${place(skill)} · the ${rivals.length > 2 ? "others are" : "other is"} kept, switched off`,
      )}
    {/each}
    {@render choice(
      null,
      rivals.length > 2 ? "All of them" : "Both",
      "In an agent that gets more than one, only one keeps the name",
    )}
  </div>
  {#each rivals.filter((skill) => skill.id !== first?.id) as { id, differences } (id)}
    {#each differences as { path, diff }, position (path)}
      <details open={position === 0}>
        <summary class="small">{path}, from {first?.id} (−) to {id} (+)</summary>
        <div class="difference"><Diff text={diff} /></div>
      </details>
    {:else}
      <p class="small">{id} has the same files as {first?.id}.</p>
    {/each}
  {/each}
</section>

<style>
  summary {
    padding: 2px 0;
  }
  .difference {
    max-height: 220px;
    overflow-y: auto;
  }
</style>
