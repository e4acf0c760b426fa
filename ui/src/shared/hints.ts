// Core words its messages for the command line: "you have edited `kit`; run `skillkeep repair kit` to…".
// The window keeps what a message says, and offers a button in place of each command that it names.

/** A button that does what a message advises. */
export interface Remedy {
  label: string;
  run: () => unknown;
}

/** A clause ends where one of these starts. */
const BETWEEN_CLAUSES = /(; |, or |(?<=[.?])\s+)/;
const COMMAND = /(?:you run )?`skillkeep ([^`]+)`/g;
/** A flag that the message advises. One that it only quotes, as part of some command, stays. */
const FLAG = /\b(with|add|give|pass|or) `?--[a-z]/i;
const HIDDEN_ID = "`(?:op|evt|arc|fnd|stage)-[0-9a-z]{12}`";

/** What the window calls a command, for a clause that says more than to run it. */
const COMMAND_NAMES: [start: string, name: string][] = [
  ["approve", "your approval"],
  ["sync", "a sync"],
  ["project only", "the “Only in projects” switch"],
  ["mcp entry", "the MCP servers tab"],
];

const REWORDINGS: [RegExp, string][] = [
  [/`--fix`/g, "the Fix button"],
  [/with `--probe`/g, "when you tick “Check prerequisites”"],
  [/add `--probe`/g, "tick “Check prerequisites”"],
  [/Add `--clean`/g, "Choose Clear on the project's page"],
  [/ named with `--project`/g, ""],
  [/(\bno) stage has the id `[^`]*`/gi, "$1 such review is waiting"],
  [new RegExp(` has the id ${HIDDEN_ID}`, "g"), " like that is on record any more"],
  [new RegExp(` with the id ${HIDDEN_ID}`, "g"), " like that"],
  [new RegExp(HIDDEN_ID, "g"), "it"],
];

let remedyFor: (command: string[]) => Remedy | null = () => null;

/** The remedies belong to features, so the shell hands in a way to find them. */
export function onCommand(finder: typeof remedyFor): void {
  remedyFor = finder;
}

/** The buttons for the commands that these messages name. */
export function remediesIn(...texts: string[]): Remedy[] {
  const commands = texts.flatMap((text) => [...text.matchAll(COMMAND)]);
  const remedies = commands.flatMap(([, command = ""]) => remedyFor(shellWords(command)) ?? []);
  return remedies.filter(({ label }, at) => remedies.findIndex((other) => other.label === label) === at);
}

/** A message without commands, flags and ids that the window never shows. It is empty if it was only advice. */
export function withoutCommands(text: string): string {
  if (!/`|--/.test(text)) return text;
  const reworded = REWORDINGS.reduce((sofar, [pattern, words]) => sofar.replace(pattern, words), text);
  if (reworded === text && !namesCommand(text)) return text;
  const pieces = reworded.split(BETWEEN_CLAUSES);
  let [result, startsSentence] = ["", /^[A-Z`]/.test(text)];
  for (let at = 0; at < pieces.length; at += 2) {
    const [joint = "", clause] = [pieces[at - 1], withWindowNames(pieces[at] ?? "")];
    startsSentence ||= /^\s+$/.test(joint);
    if (namesCommand(clause)) continue;
    if (!startsSentence) result += (result && joint) + clause;
    else result = `${result && `${ended(result)} `}${clause.replace(/^[a-z](?=[a-z]* )/, upper)}`;
    startsSentence = false;
  }
  return result && text.endsWith(".") ? ended(result) : result;
}

/** For a place that must say something: "run `skillkeep sync` to mend it" becomes "You can mend it". */
export function neverEmpty(text: string): string {
  const purpose = (): string => withoutCommands(text.replace(/^run `skillkeep [^`]+` to/i, "You can"));
  return (
    withoutCommands(text) || purpose() || (text.search(COMMAND) < 0 ? text : "This needs your attention.")
  );
}

function namesCommand(text: string): boolean {
  return text.search(COMMAND) >= 0 || FLAG.test(text);
}

function withWindowNames(clause: string): string {
  if (/(^|, )run `/i.test(clause)) return clause;
  return clause.replace(
    COMMAND,
    (whole, command: string) => COMMAND_NAMES.find(([start]) => command.startsWith(start))?.[1] ?? whole,
  );
}

function shellWords(command: string): string[] {
  return [...command.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word);
}

const upper = (letter: string): string => letter.toUpperCase();
const ended = (text: string): string => (/[.?]$/.test(text) ? text : `${text}.`);
