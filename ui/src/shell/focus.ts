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
    targets.at(-1)?.focus({ preventScroll: true });
  });
}

/** The list is often focused by code, and should show a ring only to someone using keys. */
export function trackInputDevice(event: Event): void {
  document.body.toggleAttribute("data-keyboard", event.type === "keydown");
}
