<script lang="ts">
  import type { Impact } from "../../api";
  import ImpactList from "../../parts/ImpactList.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange } from "../../shared/changes";
  import { listed } from "../../shared/words";
  import type { BreakingRequest } from "./actions";

  const { request, impact }: { request: BreakingRequest; impact: Impact } = $props();
  const verb = $derived(
    {
      disable: "Disable",
      disable_for: "Disable",
      uninstall: "Uninstall",
      rollback: "Roll back",
      set_manual_only: "Make manual-only",
    }[request.kind],
  );
  const names = $derived(listed("ids" in request ? request.ids : [request.id]));
  const breaks = $derived(impact.required.length + impact.bundles.length > 0);
</script>

<Modal
  title={request.kind === "set_manual_only" ? `Make ${names} manual-only?` : `${verb} ${names}?`}
  action={{
    label: breaks ? `${verb} anyway` : verb,
    isDangerous: breaks,
    run: () => applyChange(request, "consent"),
  }}
>
  <p class="soft">
    {breaks
      ? "The skills marked as required below will stop working."
      : "Nothing will stop working, but the skills below use or mention what you are changing."}
    You can undo this.
  </p>
  <ImpactList {impact} />
</Modal>
