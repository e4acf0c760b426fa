// What a user does on the page, by the names that a screen reader would read out.
import { fireEvent, screen } from "@testing-library/svelte";

export function button(name: string | RegExp): Promise<HTMLButtonElement> {
  return screen.findByRole<HTMLButtonElement>("button", { name });
}

export async function press(name: string | RegExp): Promise<void> {
  await fireEvent.click(await button(name));
}

export async function toggle(role: "checkbox" | "switch", name: string | RegExp): Promise<void> {
  await fireEvent.click(await screen.findByRole(role, { name }));
}

export async function fill(name: string | RegExp, value: string): Promise<void> {
  await fireEvent.input(await screen.findByRole("textbox", { name }), { target: { value } });
}

/** The element's text, with line breaks and indentation as single spaces. */
export function textOf(element: Element = document.body): string {
  return element.textContent.replaceAll(/\s+/g, " ").trim();
}
