<script lang="ts">
  let { value = $bindable() }: { value: string } = $props();
</script>

<label class="field">
  Source
  <input
    class="input"
    name="source"
    placeholder="owner/repo, a URL, npm:package, or a path"
    spellcheck="false"
    autocomplete="off"
    data-autofocus
    bind:value
  />
</label>
