import { render, screen, waitFor } from "@testing-library/svelte";
import { expect, test } from "vitest";
import type { DirectorySkill, Found, KnownSource } from "../../api";
import { callsOf, fakeBackend } from "../../testing/backend";
import { aFailure } from "../../testing/fixtures";
import { button, fill, press, textOf, toggle } from "../../testing/page";
import DiscoverScreen from "./DiscoverScreen.svelte";

const FIELD = /^Search /;
const HUB = "https://github.com/acme/kit";

const source: KnownSource = {
  source: "/shop",
  added: true,
  description: null,
  offers: 1,
  fetched_at: null,
  error: null,
};
const local: Found = {
  source: "/shop",
  name: "slides",
  description: null,
  version: null,
  skills: [],
  remote: false,
  refusal: null,
  matching_skills: [],
  matching_parts: [],
  installed: null,
  has_update: false,
};

function listed(name: string): DirectorySkill[] {
  return [{ name, source: HUB, installs: 7, installed: null }];
}

test("the directory is offered, and gets only the last words, once it is turned on", async () => {
  let isOn = false;
  fakeBackend({
    sources: [],
    search: [],
    settings: () => ({ search_directory: isOn }),
    set_search_directory: ({ on }: { on: boolean }) => void (isOn = on),
    search_directory: listed("pdf"),
    stage: null,
  });
  render(DiscoverScreen);
  await screen.findByText(/sent to that site/);
  await toggle("switch", "Search skills.sh too");
  for (const typed of ["p", "pd", "pdf "]) await fill(FIELD, typed);
  await press("Install pdf from acme/kit");
  expect(callsOf("search_directory")).toEqual([{ query: "pdf" }]);
  await waitFor(() => expect(callsOf("stage")).toEqual([{ request: { source: HUB, select: ["pdf"] } }]));
});

test("an answer to earlier words is dropped", async () => {
  let answerLate!: (skills: DirectorySkill[]) => void;
  const late = new Promise<DirectorySkill[]>((resolve) => (answerLate = resolve));
  fakeBackend({
    sources: [source],
    search: [local],
    settings: { search_directory: true },
    search_directory: ({ query }: { query: string }) => (query === "old" ? late : listed(query)),
  });
  render(DiscoverScreen);
  await fill(FIELD, "old");
  await waitFor(() => expect(callsOf("search_directory")).toHaveLength(1));
  await button("Install slides");
  await fill(FIELD, "new");
  await button("Install new from acme/kit");
  answerLate(listed("old"));
  await late;
  await button("Install new from acme/kit");
  expect(screen.queryByRole("button", { name: /Install old/ })).toBeNull();
});

test("a directory that fails leaves the other results in place", async () => {
  fakeBackend({
    sources: [source],
    search: [local],
    settings: { search_directory: true },
    search_directory: () => Promise.reject(aFailure("E001")),
  });
  render(DiscoverScreen);
  await fill(FIELD, "slides");
  await waitFor(() => expect(textOf()).toContain("The directory could not be searched"));
  await button("Install slides");
});
