<!-- A Lucide shape. Lucide's own components cost several times as much to mount, which shows at start. -->
<script lang="ts">
  import { createElement, type IconNode } from "lucide";

  interface Props {
    shape: IconNode;
    size?: number;
    weight?: number;
    color?: string;
    /** Without one the icon is decoration. */
    label?: string;
  }

  const { shape, size = 14, weight = 2, color = "currentColor", label }: Props = $props();
</script>

<svg
  width={size}
  height={size}
  viewBox="0 0 24 24"
  fill="none"
  stroke={color}
  stroke-width={weight}
  stroke-linecap="round"
  stroke-linejoin="round"
  role="img"
  aria-label={label}
  aria-hidden={label === undefined}
  {@attach (svg: SVGElement) => svg.replaceChildren(...createElement(shape).children)}
></svg>
