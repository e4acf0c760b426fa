<script lang="ts">
  import { commands } from "../api";

  interface Props {
    label: string;
    placeholder: string;
    /** The title of the system's dialog. */
    prompt: string;
    value: string;
  }

  let { label, placeholder, prompt, value = $bindable() }: Props = $props();
</script>

<div>
  <label class="field grow">
    {label}
    <input
      class="input"
      name="folder"
      {placeholder}
      spellcheck="false"
      autocomplete="off"
      data-autofocus
      bind:value
    />
  </label>
  <button
    type="button"
    class="button"
    onclick={async () => (value = (await commands.pickFolder(prompt)) ?? value)}
  >
    Choose…
  </button>
</div>

<style>
  div {
    display: flex;
    align-items: end;
    gap: 8px;
  }
</style>
