<script lang="ts">
  import type { CheckRequest, Finding } from "../../api";
  import Message from "../../parts/Message.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange } from "../../shared/changes";
  import { sentence } from "../../shared/words";
  import Excerpt from "./Excerpt.svelte";

  const { check, finding }: { check: CheckRequest; finding: Finding } = $props();

  let reason = $state("");
</script>

<Modal
  title="Accept this finding?"
  action={{
    label: "Accept",
    run: () =>
      applyChange({ kind: "accept_findings", check, ids: [finding.id], reason: reason.trim() || null }),
  }}
>
  <p><Message text={sentence(finding.message)} isVerbatim={finding.risk !== null} /></p>
  <Excerpt {finding} />
  <p class="soft">
    It will not count until <code>{finding.path.replace(/^plugins\//, "")}</code> changes. You can undo this.
  </p>
  <label class="field">
    Reason (optional)
    <input class="input" name="reason" data-autofocus bind:value={reason} />
  </label>
</Modal>
