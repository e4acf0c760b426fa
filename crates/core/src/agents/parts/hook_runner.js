// Runs the hook that the JSON file in the first argument describes. It puts the agent's event in the words that
// plugins expect, and the hook's answer in the agent's. The constant `tables` is put in front of this text.
/* global tables */
import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { isAbsolute, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";

const hook = JSON.parse(readFileSync(process.argv[2], "utf8"));

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const lookUp = (table, key) => (Object.hasOwn(table, key) ? table[key] : undefined);
const text = (value) => (typeof value === "string" && value.trim()) || undefined;
const usualName = (tool) => lookUp(tables.tools, tool.replace(/[_-]/g, "").toLowerCase());
const changesFiles = (tool) => tool === "Write" || tool === "Edit";
const folderOf = (event) => event.cwd ?? ".";

const parsed = (json) => {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
};

// What differs between agents: how a tool's name is read as a server and one of its tools, and the reply.

const splits = (name, separator) =>
  name
    .split("")
    .flatMap((letter, at) => (letter === separator ? [[name.slice(0, at), name.slice(at + 1)]] : []));

const pruned = (value) => {
  if (!isObject(value)) return value;
  const kept = Object.entries(value).flatMap(([key, field]) => (pruned(field) ? [[key, pruned(field)]] : []));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
};

const jsonReply = (reply) => ({ stdout: JSON.stringify(pruned(reply) ?? {}) });

const agents = {
  "claude-code": {
    isStartedByAnother: process.env.COPILOT_PROJECT_DIR && !process.env.CLAUDECODE,
    servers: ({ tool_name }) =>
      [...tool_name.matchAll(/^mcp__plugin_skillkeep[^_]*_(.*?)__(.*)$/g)].map((found) => found.slice(1)),
  },
  codex: {
    servers: ({ tool_name }) => {
      const [, server, tool] = /^mcp__(.*?)__(.*)$/.exec(tool_name) ?? [];
      const spellings = (name) => (name === undefined ? [] : [name, name.replaceAll("_", "-")]);
      return spellings(server).flatMap((one) => spellings(tool).map((other) => [one, other]));
    },
    reply: ({ block, context, message }) => {
      if (block) return { stderr: block, code: 2 };
      const events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart"];
      const specific = context &&
        events.includes(hook.event) && { hookEventName: hook.event, additionalContext: context };
      return jsonReply({ systemMessage: message, hookSpecificOutput: specific });
    },
  },
  "gemini-cli": {
    servers: ({ mcp_context: it }) =>
      it?.server_name && it.tool_name ? [[it.server_name, it.tool_name]] : [],
    reply: ({ block, context, message }) =>
      jsonReply({
        decision: block && "deny",
        reason: block,
        systemMessage: message,
        hookSpecificOutput: { additionalContext: context },
      }),
  },
  "github-copilot": {
    servers: ({ tool_name }) => splits(tool_name, "-"),
    reply: ({ block, onlyAsks, context }) => {
      if (hook.event === "PostToolUse" && block) return jsonReply({ additionalContext: block });
      if (hook.event !== "PreToolUse") {
        return jsonReply({ decision: block && "block", reason: block, additionalContext: context });
      }
      const permissionDecision = block && (onlyAsks ? "ask" : "deny");
      return jsonReply({
        hookSpecificOutput: {
          permissionDecision,
          permissionDecisionReason: block,
          additionalContext: context,
        },
      });
    },
  },
  opencode: {
    servers: ({ tool_name }) => splits(tool_name, "_"),
    reply: ({ block, context }) => jsonReply({ block, context }),
  },
};
const agent = agents[hook.agent];

// From the agent's event to what the hook is told.

const callOf = (tool, input) => ({
  names: [tool, ...({ Edit: ["MultiEdit"], Agent: ["Task"] }[tool] ?? [])],
  input,
});

const callsInPatch = (patch) => {
  const files = [];
  for (const line of patch.split(/\r?\n/)) {
    const [, action, path] = /^\*\*\* (.*?): (.*)$/.exec(line.trim()) ?? [];
    const file = files.at(-1);
    if (path !== undefined)
      files.push({ isNew: ["Add File", "Move to"].includes(action), path, old: "", new: "" });
    else if (file) {
      if (/^[- ]/.test(line)) file.old += `${line.slice(1)}\n`;
      if (/^[+ ]/.test(line)) file.new += `${line.slice(1)}\n`;
    }
  }
  return files.map((file) =>
    file.isNew
      ? callOf("Write", { file_path: file.path, content: file.new })
      : callOf("Edit", { file_path: file.path, old_string: file.old, new_string: file.new }),
  );
};

const renamed = (input, tool) => {
  const isOfFile = tool === "Read" || changesFiles(tool);
  const usual = (key) => lookUp(tables.inputKeys, key) ?? (key === "path" && isOfFile ? "file_path" : key);
  return isObject(input)
    ? Object.fromEntries(Object.entries(input).map(([key, it]) => [usual(key), it]))
    : input;
};

const toolCalls = (event) => {
  const [tool, input] = [usualName(event.tool_name), event.tool_input ?? null];
  if (!tool) {
    // A server whose name was taken has another in the agent than the one that the hook knows.
    const namesOf = (server) => [
      ...hook.servers.filter(([, here]) => here === server).map(([own]) => own),
      server,
    ];
    const names = agent
      .servers(event)
      .flatMap(([server, it]) => namesOf(server).map((own) => `mcp__${own}__${it}`));
    return [{ names: [...names, event.tool_name], input }];
  }
  const texts = [input, input?.command, input?.patchText, input?.input];
  const patch = texts.find((one) => tool === "Edit" && text(one)?.startsWith("*** Begin Patch"));
  const inPatch = callsInPatch(patch ?? "");
  const calls = inPatch.length > 0 ? inPatch : [callOf(tool, renamed(input, tool))];
  for (const { input: own } of calls) {
    if (typeof own?.file_path !== "string" || isAbsolute(own.file_path)) continue;
    own.file_path = folderOf(event).replace(/[/\\]$/, "") + sep + own.file_path;
  }
  return calls;
};

// In doubt the hook runs, as a guard that is skipped does more harm than one that runs for nothing.
const matches = (word) => {
  try {
    const [, flags, pattern] = /^(?:\(\?(i)\))?(.*)$/s.exec(hook.matcher ?? "");
    return new RegExp(pattern, flags).test(word);
  } catch {
    return true;
  }
};

const meetsCondition = (name, input) => {
  const [{ tool, scope }, used] = [hook.condition ?? {}, usualName(name)];
  if (tool && tool !== used && !(changesFiles(tool) && changesFiles(used))) return false;
  const subject = [input?.command, input?.file_path].find((one) => typeof one === "string");
  if (!scope || subject === undefined || /[{[?]/.test(scope)) return true;
  let from = 0;
  const words = scope.split(/[*: /]/).filter((word) => !["", ".", "~"].includes(word));
  return words.every((word) => {
    const at = subject.indexOf(word, from);
    from = at + word.length;
    return at >= 0;
  });
};

const payloads = (given) => {
  const event = { ...given, hook_event_name: hook.event };
  if ("tool_result" in event) event.tool_response ??= event.tool_result;
  if ("prompt_response" in event) event.last_assistant_message ??= event.prompt_response;
  if (event.source === "new") event.source = "startup";
  if (typeof event.tool_name !== "string") {
    const word = event[hook.matchedField];
    return typeof word !== "string" || matches(word) ? [event] : [];
  }
  return toolCalls(event).flatMap(({ names, input }) => {
    const name = names.find(matches);
    return name && meetsCondition(name, input) ? [{ ...event, tool_name: name, tool_input: input }] : [];
  });
};

// Running the hook, and reading what it has decided.

const start = (payload) => {
  const variables = Object.fromEntries([
    ...tables.rootNames.map((name) => [name, hook.root]),
    ...tables.dataNames.map((name) => [name, hook.data]),
    ["CLAUDE_PROJECT_DIR", process.env.CLAUDE_PROJECT_DIR || folderOf(payload)],
  ]);
  // The shell fills in any other path from its variables, so that no folder's name becomes shell code.
  const isSafe = (path) => path !== undefined && (hook.args || /^[\w@+:,./-]+$/.test(path));
  const expand = (word) =>
    word.replace(/\$\{(\w+)\}/g, (whole, name) =>
      isSafe(lookUp(variables, name)) ? variables[name] : whole,
    );
  const shell = [process.platform === "win32" ? "bash" : "/bin/sh", "-c"];
  const [program, ...words] = (hook.args ? [hook.command, ...hook.args] : [...shell, hook.command]).map(
    expand,
  );
  const [env, input] = [{ ...process.env, ...variables }, JSON.stringify(payload)];
  mkdirSync(hook.data, { recursive: true });
  if (hook.inBackground) {
    const child = spawn(program, words, { env, stdio: ["pipe", "ignore", "ignore"] });
    child.stdin.on("error", () => {}).end(input);
    child.unref();
    return { stdout: "", stderr: "", code: 0 };
  }
  const { stdout, stderr, status, error } = spawnSync(program, words, {
    env,
    input,
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  // A hook need not read its input.
  if (error && error.code !== "EPIPE") throw error;
  return { stdout, stderr, code: status ?? 1 };
};

// A hook's "allow" is not passed on, because that would skip the agent's own question to the user.
const answerIn = ({ stdout, stderr, code }, input) => {
  const because = (reason) => reason ?? "A hook has blocked this.";
  if (code === 2) return { block: because(text(stderr)) };
  const reply = parsed(stdout);
  if (!isObject(reply)) {
    if (code !== 0) return { message: text(stderr) };
    return ["SessionStart", "UserPromptSubmit"].includes(hook.event) ? { context: text(stdout) } : {};
  }
  const field = (key) => text(reply.hookSpecificOutput?.[key]) ?? text(reply[key]);
  const decision = field("permissionDecision") ?? field("decision");
  const updated = reply.hookSpecificOutput?.updatedInput;
  const isUpdated = isObject(updated) && !isDeepStrictEqual(updated, input);
  let block;
  if (reply.continue === false)
    block = hook.event.endsWith("Stop") ? undefined : because(field("stopReason"));
  else if (["deny", "block", "ask"].includes(decision))
    block = because(field("permissionDecisionReason") ?? field("reason"));
  else if (isUpdated)
    block = `A hook wants this call to be made with another input: ${JSON.stringify(updated)}`;
  return {
    block,
    onlyAsks: decision === "ask" && !isUpdated && reply.continue !== false,
    context: field("additionalContext") ?? field("additional_context"),
    message: field("systemMessage"),
  };
};

const given = parsed(readFileSync(0, "utf8"));
if (!isObject(given)) throw new Error("the input is not a JSON object");
const runs = (agent.isStartedByAnother ? [] : payloads(given)).map((payload) => [
  start(payload),
  payload.tool_input,
]);
const answers = runs.map(([output, input]) => answerIn(output, input));
const joined = (key) => answers.flatMap((answer) => answer[key] ?? []).join("\n") || undefined;
const onlyAsks = answers.every((answer) => !answer.block || answer.onlyAsks);
const answer = { block: joined("block"), context: joined("context"), message: joined("message"), onlyAsks };
const { stdout = "", stderr = "", code = 0 } = agent.reply?.(answer) ?? runs.at(-1)?.[0] ?? {};
process.stdout.write(stdout);
process.stderr.write(stderr);
process.exitCode = code;
