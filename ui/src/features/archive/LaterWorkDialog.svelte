<script lang="ts">
  import type { Impact, Request, Reversal } from "../../api";
  import ImpactList from "../../parts/ImpactList.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange } from "../../shared/changes";
  import { listed } from "../../shared/words";

  const MAX_FILES = 50;

  const { request, reversals, impact }: { request: Request; reversals: Reversal[]; impact: Impact } =
    $props();

  const destinations = $derived(
    listed(reversals.map(({ id, version }) => `${id} ${version ? `to ${version}` : "out of the library"}`)),
  );
  const verb = $derived(request.kind === "undo" ? "Undo" : "Roll back");
</script>

<Modal
  title={request.kind === "undo" ? `Undo, and take ${destinations}?` : `Roll back ${destinations}?`}
  action={{ label: `${verb} anyway`, isDangerous: true, run: () => applyChange(request, "consent") }}
>
  <p class="soft">This work of yours will leave your library and your agents. The archive will keep it.</p>
  <ul class="card" aria-label="Your work">
    {#each reversals as { id, skills, files } (id)}
      {#each skills as skill (skill)}
        <li><span class="grow">{skill}</span><span class="badge">skill</span></li>
      {/each}
      {#each files.slice(0, MAX_FILES) as file (file)}
        <li><span class="grow">{id}/{file}</span><span class="badge">file</span></li>
      {/each}
      {#if files.length > MAX_FILES}<li class="soft">And {files.length - MAX_FILES} more.</li>{/if}
    {/each}
  </ul>
  {#if impact.required.length + impact.bundles.length > 0}<ImpactList {impact} />{/if}
</Modal>
