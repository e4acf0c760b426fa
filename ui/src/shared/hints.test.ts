import { expect, test } from "vitest";
import { neverEmpty, withoutCommands } from "./hints";

test.each([
  [
    "You have edited `kit`; run `skillkeep repair kit` to get the locked version back.",
    "You have edited `kit`.",
  ],
  ["No skill named `x`. Run `skillkeep list` to see every id.", "No skill named `x`."],
  [
    "Cannot undo it. Nothing was changed; to undo an earlier operation, give its id from `skillkeep history`.",
    "Cannot undo it. Nothing was changed.",
  ],
  [
    "It is too large. Choose less of it with --select or --path, or fetch it yourself.",
    "It is too large. Fetch it yourself.",
  ],
  [
    "Give a folder outside the library, or run `skillkeep adopt` to give a source to one inside it.",
    "Give a folder outside the library.",
  ],
  ["Its hooks stop until you run `skillkeep approve kit`.", "Its hooks stop until your approval."],
  ["Start with `---`. `--fix` adds the quotes.", "Start with `---`. The Fix button adds the quotes."],
  [
    "Rename the one in the library, then restore `arc-0123456789ab`.",
    "Rename the one in the library, then restore it.",
  ],
  ["No stage has the id `stage-0123456789ab`.", "No such review is waiting."],
  ["No event has the id `evt-0123456789ab`.", "No event like that is on record any more."],
  ["Run `skillkeep approve kit` to review and approve them.", ""],
])("%s", (message, shown) => expect(withoutCommands(message)).toBe(shown));

test.each([
  "The hook runs `eslint --fix .`; it is new.",
  "`skillkeep/adepts` is not in skillkeep.lock, or it is off.",
  "Run `chmod +x` on it, or start it through its interpreter.",
])("%s is left as it is", (message) => expect(withoutCommands(message)).toBe(message));

test("a message that is only advice keeps its purpose", () => {
  expect(neverEmpty("Run `skillkeep sync` to bring 3 links up to date.")).toBe(
    "You can bring 3 links up to date.",
  );
  expect(neverEmpty("Git says: try it with --force.")).toBe("Git says: try it with --force.");
});

const CORE = import.meta.glob<string>("../../../crates/core/src/**/*.rs", {
  query: "?raw",
  import: "default",
  eager: true,
});

test("no message in core's source gets a command or a flag into the window", () => {
  const code = Object.values(CORE).map((file) => file.split("#[cfg(test)]\nmod tests")[0] ?? "");
  const lines = code.flatMap((file) => file.split("\n")).filter((line) => !line.trim().startsWith("//"));
  const namesOne = /`skillkeep |\s`?--[a-z]{3}/;
  const messages = lines
    .flatMap((line) => [...line.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, text = ""]) => text))
    // A bare command line is for a file, and the flag in `code --wait` is not Skillkeep's.
    .filter(
      (text) =>
        namesOne.test(text) &&
        /^(?!skillkeep)[A-Za-z]+ /.test(text) &&
        !/`\w+ --/.test(text.replaceAll("`skillkeep", "")),
    );
  expect(messages.length).toBeGreaterThan(50);
  expect(messages.map(withoutCommands).filter((text) => namesOne.test(text))).toEqual([]);
  console.log(messages.map((m) => `${m}\n   => ${withoutCommands(m)}`).join("\n"));
});
