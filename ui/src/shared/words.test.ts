import { expect, test } from "vitest";
import { sentence } from "./words";

test("a message becomes a sentence, and an id at its start stays as it is", () => {
  expect(sentence("read-only folders are left")).toBe("Read-only folders are left.");
  expect(sentence("done. Now what?")).toBe("Done. Now what?");
  expect(sentence("kit-r001 is retired")).toBe("kit-r001 is retired.");
  expect(sentence("kit/pdf is gone")).toBe("kit/pdf is gone.");
});
