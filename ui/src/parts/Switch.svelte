<script lang="ts">
  interface Props {
    on: boolean;
    label: string;
    onflip: (on: boolean) => void;
    /** On, but overruled by something else. */
    muted?: boolean;
    tabindex?: number;
  }

  const { on, label, onflip, muted = false, tabindex }: Props = $props();

  function click(event: MouseEvent): void {
    event.stopPropagation();
    onflip(!on);
  }
</script>

<button
  type="button"
  role="switch"
  aria-checked={on}
  aria-label={label}
  class={{ muted }}
  {tabindex}
  onclick={click}
  ondblclick={(event) => event.stopPropagation()}
></button>

<style>
  button {
    position: relative;
    flex: none;
    width: 30px;
    height: 18px;
    border-radius: 9px;
    background: var(--track);
    transition: background 120ms;
  }
  button::before {
    content: "";
    position: absolute;
    inset: -8px;
  }
  button::after {
    content: "";
    position: absolute;
    top: 2px;
    left: 2px;
    width: 14px;
    height: 14px;
    border-radius: 50%;
    background: white;
    transition: transform 120ms;
  }
  [aria-checked="true"]:not(.muted) {
    background: var(--accent);
  }
  [aria-checked="true"]::after {
    transform: translateX(12px);
  }
</style>
