<script lang="ts">
  let { value = $bindable(), hasAutofocus = false }: { value: string; hasAutofocus?: boolean } = $props();

  function submitOnEnter(event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }): void {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  }
</script>

<label class="field">
  Description
  <textarea
    class="input"
    name="description"
    rows="3"
    maxlength="1024"
    data-autofocus={hasAutofocus || undefined}
    onkeydown={submitOnEnter}
    bind:value></textarea>
  <span class="small">
    Say what the skill does and when to use it. Agents decide from this text whether to load the skill.
  </span>
</label>
