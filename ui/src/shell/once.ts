// A button acts once for a double click or a held key. The second click is dropped wherever it lands, since the
// first may have closed a dialog, opened one, or moved another row's button under the pointer.

const CONTROLS = "button, summary, [role=option]";
/** The longest double click that systems allow by default, and how far the pointer may slip within it. */
const DOUBLE_CLICK_MILLISECONDS = 500;
const DOUBLE_CLICK_PIXELS = 5;

/** Listens ahead of every other handler. Returns a function that stops it. */
export function actOnce(): () => void {
  /** The click on a control that the present series of clicks began with. */
  let first: MouseEvent | null = null;
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };

  function onMouse(event: MouseEvent): void {
    if (event.detail > 1 && first) drop(event);
    else if (event.detail === 1) first = event.type === "click" && isOnControl(event) ? event : null;
  }

  /** A dialog closes at a pointer event outside it, and those do not count clicks. */
  function onPointer(event: PointerEvent): void {
    if (!first || event.timeStamp - first.timeStamp > DOUBLE_CLICK_MILLISECONDS) return;
    const slip = Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY);
    if (slip <= DOUBLE_CLICK_PIXELS) event.stopImmediatePropagation();
  }

  function onKey(event: KeyboardEvent): void {
    if (event.repeat && event.key === "Enter" && isOnControl(event)) drop(event);
  }

  for (const type of ["mousedown", "click", "dblclick"] as const) addEventListener(type, onMouse, options);
  addEventListener("pointerdown", onPointer, options);
  addEventListener("keydown", onKey, options);
  return () => listening.abort();
}

function isOnControl({ target }: Event): boolean {
  return target instanceof Element && target.closest(CONTROLS) !== null;
}

function drop(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}
