/** The element that `restoreFocus` chose, until the user types. */
let standIn: HTMLElement | undefined;

/**
 * Gives the keyboard somewhere to go when the focused element has been removed or covered:
 * the screen's own `data-default-focus`, unless a dialog is open or text is being selected.
 */
export function restoreFocus(): void {
  requestAnimationFrame(() => {
    const focused = document.activeElement;
    const isLost = !focused || focused === document.body || focused.closest(".covered") !== null;
    if (!isLost || document.querySelector("[role=dialog]") || getSelection()?.isCollapsed === false) return;
    const targets = [...document.querySelectorAll<HTMLElement>("[data-default-focus]")].filter(
      (target) => !target.closest(".covered"),
    );
    standIn = targets.at(-1);
    standIn?.focus({ preventScroll: true });
  });
}

/** Whether the focus is there only because it had nowhere else to go, so that the user is not typing in it. */
export function isStandIn(element: Element): boolean {
  return element === standIn;
}

/** The user has made the focused field their own. */
export function keepFocus(): void {
  standIn = undefined;
}

/** The list is often focused by code, and should show a ring only to someone using keys. */
export function trackInputDevice(event: Event): void {
  document.body.toggleAttribute("data-keyboard", event.type === "keydown");
}
