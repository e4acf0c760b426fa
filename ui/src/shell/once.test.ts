import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { actOnce } from "./once";

const acted = vi.fn();
let stop: () => void;

function add(tag: string): HTMLElement {
  const element = document.body.appendChild(document.createElement(tag));
  for (const type of ["click", "dblclick", "keydown"]) element.addEventListener(type, () => acted(tag, type));
  return element;
}

function click(element: Element, detail: number, type = "click"): void {
  element.dispatchEvent(new MouseEvent("mousedown", { detail, bubbles: true }));
  element.dispatchEvent(new MouseEvent(type, { detail, bubbles: true }));
}

beforeEach(() => void (stop = actOnce()));
afterEach(() => {
  stop();
  acted.mockClear();
  document.body.replaceChildren();
});

test("the rest of a double click on a button is dropped, wherever it lands", () => {
  const [button, beneath] = [add("button"), add("div")];
  click(button, 1);
  click(button, 2);
  click(beneath, 2, "dblclick");
  expect(acted.mock.calls).toEqual([["button", "click"]]);
});

test("separate clicks all count, and so does a double click on a row", () => {
  const [button, row] = [add("button"), add("div")];
  for (const detail of [1, 1, 0, 0]) click(button, detail);
  click(row, 1);
  click(row, 2, "dblclick");
  expect(acted).toHaveBeenCalledTimes(6);
});

test("Enter that is held down presses a button once", () => {
  const button = add("button");
  for (const repeat of [false, true, true])
    button.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", repeat, bubbles: true }));
  expect(acted).toHaveBeenCalledOnce();
});
