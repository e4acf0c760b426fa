import { expect, test, vi } from "vitest";
import { counted, fileSize, lastPart, listed, sentence, when } from "./words";

test("a message becomes a sentence, and an id at its start stays as it is", () => {
  expect(sentence("read-only folders are left")).toBe("Read-only folders are left.");
  expect(sentence("done. Now what?")).toBe("Done. Now what?");
  expect(sentence("kit-r001 is retired")).toBe("kit-r001 is retired.");
  expect(sentence("kit/pdf is gone")).toBe("kit/pdf is gone.");
});

test.each([
  [0, "0 skills"],
  [1, "1 skill"],
  [1234567, "1,234,567 skills"],
])("%i is counted as %s", (count, text) => {
  expect(counted(count, "skill")).toBe(text);
});

test("a list names three, but only two of more", () => {
  expect(listed(["a"])).toBe("a");
  expect(listed(["a", "b", "c"])).toBe("a, b and c");
  expect(listed(["a", "b", "c", "d"])).toBe("a, b and 2 more");
});

test("the last part of a path follows either kind of slash", () => {
  expect(["kit/writing/edit", "C:\\code\\app", "solo"].map((path) => lastPart(path))).toEqual([
    "edit",
    "app",
    "solo",
  ]);
});

test("a size takes the largest unit that it fills", () => {
  expect([999, 1000, 2_500_000].map((bytes) => fileSize(bytes))).toEqual(["999 B", "1.0 kB", "2.5 MB"]);
});

test("a time from today has no date, and one that cannot be read is shown as it is", () => {
  vi.setSystemTime(new Date(2026, 2, 5, 18));
  expect(when(new Date(2026, 2, 5, 9, 30).toISOString())).toBe("Today, 09:30");
  expect(when(new Date(2026, 2, 4, 9, 30).toISOString())).toBe("4 Mar 2026, 09:30");
  expect(when("last week")).toBe("last week");
});
