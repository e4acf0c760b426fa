<script lang="ts">
  import type { Choices } from "../../api";
  import { reviewMore } from "./actions";
  import MemberList from "./MemberList.svelte";
  import { countedMembers } from "./members";

  const { choices }: { choices: Choices } = $props();

  let ticked: string[] = $state([]);

  const members = $derived(
    choices.on_offer
      .map((one) => ({ ...one, file: null, folder: null, isOff: false }))
      .sort((one, other) => other.needed_by.length - one.needed_by.length),
  );
</script>

<section class="stack" aria-label="On offer">
  <div class="cluster">
    <h2 class="grow">Also on offer: {countedMembers(members)}</h2>
    <button class="button" disabled={ticked.length === 0} onclick={() => reviewMore(choices.id, ticked)}>
      {ticked.length > 0 ? `Add ${ticked.length}…` : "Add…"}
    </button>
  </div>
  <MemberList {members} {ticked} ontick={(ids) => (ticked = ids)} />
</section>
