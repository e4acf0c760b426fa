import { expect, test } from "vitest";
import { anArchiveEntry, anEvent } from "../../testing/fixtures";
import { archiveEntryFor } from "./missing-dependency";

const archive = [
  anArchiveEntry("career/job-search"),
  anArchiveEntry("tools"),
  anArchiveEntry("career/job-search", { id: "older" }),
];

test.each(["job-search", "Job_Search", "career:job-search"])(
  "%s is found in the skill's newest entry",
  (name) => {
    expect(archiveEntryFor(name, archive, [])).toBe("entry-career/job-search");
  },
);

test("a part of a name finds nothing", () => {
  expect(archiveEntryFor("search", archive, [])).toBeUndefined();
});

test("an archived bundle is found by a qualified name, or by the event that lists its skills", () => {
  expect(archiveEntryFor("tools/pdf", archive, [])).toBe("entry-tools");
  expect(archiveEntryFor("pdf", archive, [])).toBeUndefined();
  expect(
    archiveEntryFor("pdf", archive, [anEvent("bundle_removed", "tools", { skills: ["tools/pdf"] })]),
  ).toBe("entry-tools");
});
