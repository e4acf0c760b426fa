//! Whole plugins work in every agent: what each reports of the corpus, and a command, a hook, a rule and a
//! tool limit at work.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use skillkeep_testkit::Home;

use crate::agents::ALL;
use crate::session::{self, prompt, shell_call, write_call};
use crate::{answer, connect_all, reported, run};

const KINDS: [&str; 4] = ["command", "subagent", "skill", "server"];
const TARGET_PERCENT: usize = 95;
/// The files of the agents' own that Skillkeep edits, or would.
const CONFIGURATION: [&str; 8] = [
    ".claude/settings.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".codex/AGENTS.md",
    ".copilot/mcp-config.json",
    ".copilot/settings.json",
    ".gemini/settings.json",
    ".config/opencode/opencode.json",
];

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn ids<'a>(items: impl Iterator<Item = &'a Value>) -> String {
    Vec::from_iter(items.map(|item| item["id"].as_str().unwrap())).join(" ")
}

fn configuration(home: &Home) -> [Option<String>; 8] {
    CONFIGURATION.map(|file| home.has(file).then(|| home.read(file)))
}

fn install_corpus(home: &Home) {
    for archive in ["wshobson-agents", "claude-plugins-official"] {
        let offers = answer(home.unpack_corpus(archive), &format!("stage {archive}"));
        let local = each(&offers["offers"]).filter(|offer| offer["remote"] == false);
        let names = Vec::from_iter(local.map(|offer| offer["name"].as_str().unwrap())).join(" ");
        run(home, &format!("install {archive} --yes --accept-risk --select {names}"));
    }
    // The agents start every server. Other people's programs are not to run here, and would try to download.
    for server in each(&answer(home, "mcp list")["servers"]).filter(|server| server["local"] == true) {
        let program = server["detail"].as_str().unwrap().split(' ').find(|word| !word.contains('=')).unwrap();
        home.file(&format!("bin/{program}"), "#!/bin/sh\nexit 1\n").chmod(&format!("bin/{program}"), 0o755);
    }
}

/// One skill or part in one agent.
struct Cell {
    id: String,
    kind: String,
    /// The name that the agent should report, or why it should not.
    expected: Result<String, String>,
}

fn cells(home: &Home, agent: &str) -> Vec<Cell> {
    let grid = answer(home, "agents grid");
    let cell = |kind: &str, row: &Value| {
        let (id, cell) =
            (row["id"].as_str().unwrap(), each(&row["cells"]).find(|cell| cell["agent"] == agent).unwrap());
        let name =
            cell["loaded_as"].as_str().or(id.rsplit('/').next()).unwrap().trim_start_matches(['/', '$']);
        let expected = match (cell["state"].as_str().unwrap(), cell["message"].as_str()) {
            ("held_back" | "unsupported", Some(reason)) => Err(reason.to_owned()),
            _ => Ok(name.to_owned()),
        };
        Cell { id: id.to_owned(), kind: kind.to_owned(), expected }
    };
    let listing = answer(home, "list");
    let is_skill = |row: &&Value| each(&listing["skills"]).any(|skill| skill["id"] == row["id"]);
    let skills = each(&grid["rows"]).filter(is_skill).map(|row| cell("skill", row));
    let kinds = [("commands", "command"), ("agents", "subagent"), ("servers", "server")];
    let parts =
        kinds.into_iter().flat_map(|(folder, kind)| parts_in(&grid, folder).map(move |row| cell(kind, row)));
    skills.chain(parts).collect()
}

/// The grid's rows of the parts that have this folder in their ids.
fn parts_in<'a>(grid: &'a Value, folder: &'a str) -> impl Iterator<Item = &'a Value> {
    each(&grid["parts"]).filter(move |row| row["id"].as_str().unwrap().split('/').nth(1) == Some(folder))
}

fn has(reported: &reported::Reported, agent: &str, cell: &Cell) -> bool {
    let names =
        &reported.names[if agent == "codex" && cell.kind == "skill" { "command" } else { &*cell.kind }];
    // Codex puts the plugin's name in front of a linked skill's.
    let is_it = |own: &String, name: &str| {
        own == name || (agent == "codex" && own.split_once(':').is_some_and(|(_, own)| own == name))
    };
    cell.expected.as_ref().is_ok_and(|name| names.iter().any(|own| is_it(own, name)))
}

#[test]
fn each_agent_reports_the_corpus_and_nothing_of_it_afterwards() {
    let home = Home::default();
    session::configure(&home);
    install_corpus(&home);
    let listing = answer(&home, "list");
    let bundles = ids(each(&listing["bundles"]));
    // The corpus lacks the scripts of its hooks, and one that fails for that reason blocks every prompt.
    run(&home, &format!("disable {}", ids(parts_in(&answer(&home, "agents grid"), "hooks"))));
    let mut failures = Vec::new();
    println!("\n{:16}{}", "", KINDS.map(|kind| format!("{:22}", format!("{kind}s"))).concat());
    // One at a time, so that no agent has anything only through another's folder.
    for agent in ALL {
        let (built_in, before) = (reported::by(&home, agent), configuration(&home));
        run(&home, &format!("connect {agent}"));
        let (cells, reported) = (cells(&home, agent), reported::by(&home, agent));
        let mut line = format!("{agent:16}");
        for kind in KINDS {
            let all = Vec::from_iter(cells.iter().filter(|cell| cell.kind == kind));
            let found = all.iter().filter(|cell| has(&reported, agent, cell)).count();
            let given = all.iter().filter(|cell| cell.expected.is_ok()).count();
            line += &format!("{:22}", format!("{found} of {} ({}%)", all.len(), found * 100 / all.len()));
            // A part that would lose a limit is one that the agent does not support.
            let has_limit =
                |cell: &&&Cell| cell.expected.as_ref().is_err_and(|reason| reason.contains("cannot limit"));
            let supported = all.len() - all.iter().filter(has_limit).count();
            failures.extend(
                (found * 100 < supported * TARGET_PERCENT)
                    .then(|| format!("{agent}: {found} of {given} {kind}s")),
            );
        }
        println!("{line}");
        let mut explained: BTreeMap<_, usize> = BTreeMap::new();
        for cell in cells.iter().filter(|cell| !has(&reported, agent, cell)) {
            match &cell.expected {
                Err(reason) => *explained.entry((&cell.kind, reason)).or_default() += 1,
                Ok(name) => failures.push(format!(
                    "{agent} does not report {} as {name}, and the grid does not say why",
                    cell.id
                )),
            }
        }
        explained
            .iter()
            .for_each(|((kind, reason), count)| println!("{:16}  {count} × {kind}: {reason}", ""));
        failures.extend(reported.errors.iter().map(|error| format!("{agent} complains: {error}")));

        for (away, back) in
            [(format!("disable --yes {bundles}"), true), (format!("disconnect {agent}"), false)]
        {
            run(&home, &away);
            let now = reported::by(&home, agent).names;
            let left = BTreeSet::from_iter(
                KINDS.iter().flat_map(|kind| now[kind].difference(&built_in.names[kind])),
            );
            failures
                .extend((!left.is_empty()).then(|| format!("{agent} still has {left:?} after {away:.10}")));
            failures.extend(
                (configuration(&home) != before)
                    .then(|| format!("{agent} has other settings after {away:.10}")),
            );
            if back {
                run(&home, &format!("enable {bundles}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// A plugin whose guard refuses any call that mentions `forbidden`.
fn kit() -> Home {
    let home = Home::default();
    session::configure(&home);
    let handler = json!([{"type": "command", "command": "sh \"${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh\""}]);
    let guard =
        "tee -a \"$HOME/told\" | grep -q forbidden || exit 0\necho \"GUARD-$((6 * 7))\" >&2\nexit 2\n";
    let hooks = json!({"hooks": {"PreToolUse": [{"matcher": "Bash|Write", "hooks": handler}]}});
    home.plugin_at("@kit", "1", &[])
        .file("@kit/hooks/hooks.json", hooks.to_string())
        .file("@kit/hooks/guard.sh", guard);
    home.file(
        "@kit/commands/greet.md",
        "---\ndescription: Greets\n---\nGREET <$ARGUMENTS> and `wow!` or `touch ran`\n",
    );
    home.file("@kit/rules/style.md", "RULE-TEXT holds here.\n");
    home
}

fn name_in(home: &Home, id: &str, agent: &str) -> String {
    let grid = answer(home, "agents grid");
    let row = each(&grid["parts"]).find(|row| row["id"] == id).unwrap();
    each(&row["cells"]).find(|cell| cell["agent"] == agent).unwrap()["loaded_as"].as_str().unwrap().to_owned()
}

#[test]
fn a_command_gets_its_arguments_a_hook_blocks_and_a_rule_is_read() {
    let home = kit();
    connect_all(&home);
    run(&home, "approve kit");
    for agent in ALL {
        let (allowed, forbidden) = (format!("project/{agent}"), home.path("project/forbidden"));
        let calls = [
            shell_call(agent, "touch forbidden"),
            write_call(agent, &forbidden),
            shell_call(agent, &format!("touch {agent}")),
        ];
        let name = name_in(&home, "kit/commands/greet", agent);
        let session = prompt(&home, agent, &format!("{name} big world"), &calls);
        // Codex fills in no arguments. It sends the model both, and the command says how they go together.
        let expected: &[&str] = match agent {
            "codex" => &["$kit-greet big world", "says after `$kit-greet`", "GREET <$ARGUMENTS>"],
            _ => &["GREET <big world>"],
        };
        for text in expected.iter().chain(&["GUARD-42", "RULE-TEXT"]) {
            assert!(session.sent.contains(text), "{agent} did not send {text}: {}", session.output);
        }
        assert!(
            home.has(&allowed) && !forbidden.exists() && !home.has("project/ran"),
            "{agent}: {}",
            session.output
        );
        assert!(home.read("told").contains(&format!("\"file_path\":{}", json!(forbidden))), "{agent}");
        home.remove("told");
        println!("{agent}: `{name} big world` reached the model, and the hook blocked a command and a write");
    }
    run(&home, "disable PreToolUse-guard style");
    for agent in ALL {
        let session = prompt(&home, agent, "hi", &[shell_call(agent, "touch forbidden")]);
        assert!(
            home.has("project/forbidden") && !session.sent.contains("RULE-TEXT"),
            "{agent}: {}",
            session.output
        );
        home.remove("project/forbidden");
    }
}

#[test]
fn an_ejected_command_hook_and_rule_work_without_the_library() {
    let home = kit();
    connect_all(&home);
    run(&home, "approve kit");
    let names = ALL.map(|agent| name_in(&home, "kit/commands/greet", agent));
    run(&home, "eject");
    home.remove(".skillkeep").remove(".config/skillkeep");
    for (agent, name) in ALL.into_iter().zip(names) {
        let calls = [shell_call(agent, "touch forbidden"), shell_call(agent, &format!("touch {agent}"))];
        let session = prompt(&home, agent, &format!("{name} big world"), &calls);
        for text in ["GREET <", "GUARD-42", "RULE-TEXT"] {
            assert!(session.sent.contains(text), "{agent} did not send {text}: {}", session.output);
        }
        assert!(home.has(&format!("project/{agent}")) && !home.has("project/forbidden"), "{agent}");
    }
}

#[test]
fn hooks_add_context_at_the_start_and_to_a_prompt() {
    let home = Home::default();
    session::configure(&home);
    let say = |command: &str| json!([{"hooks": [{"type": "command", "command": command}]}]);
    let as_json = json!({"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": "PROMPT-CONTEXT"}});
    let events = json!({"SessionStart": say("echo START-CONTEXT"), "UserPromptSubmit": say(&format!("echo '{as_json}'"))});
    // It is no plugin, so that Claude Code's hooks go through Skillkeep too.
    home.file("@plain/hooks/hooks.json", json!({ "hooks": events }).to_string());
    connect_all(&home);
    run(&home, "approve plain");
    for agent in ALL {
        let session = prompt(&home, agent, "hi", &[]);
        assert!(
            session.sent.contains("START-CONTEXT") && session.sent.contains("PROMPT-CONTEXT"),
            "{agent}: {}",
            session.output
        );
    }
}

#[test]
fn a_subagent_is_offered_only_the_tools_that_it_may_use() {
    let home = Home::default();
    session::configure(&home);
    home.file("@kit/agents/reader.md", "---\nname: reader\ndescription: Reads\ntools: Read, Grep\ncolor: blue\n---\nREADER-TEXT for ${FILE}\n");
    connect_all(&home);
    let task = json!({"subagent_type": "reader", "description": "Read", "prompt": "Read it"});
    let cases = [
        ("claude-code", json!({"name": "Agent", "input": task}), "Grep Read"),
        (
            "gemini-cli",
            json!({"name": "invoke_agent", "input": {"agent_name": "reader", "prompt": "Read it"}}),
            "complete_task grep_search read_file",
        ),
        (
            "github-copilot",
            json!({"name": "task", "input": {"agent_type": "reader", "name": "r", "description": "Read", "prompt": "Read it"}}),
            "grep view",
        ),
        ("opencode", json!({"name": "task", "input": task}), "grep read"),
    ];
    for (agent, call, expected) in cases {
        let session = prompt(&home, agent, "hi", &[call]);
        let request = session.sent.lines().find(|line| line.contains("READER-TEXT")).expect(&session.output);
        let tools = serde_json::from_str::<Value>(request).unwrap()["tools"].take();
        let tools = each(tools.pointer("/0/functionDeclarations").unwrap_or(&tools));
        let names = BTreeSet::from_iter(
            tools.map(|tool| tool.get("function").unwrap_or(tool)["name"].as_str().unwrap()),
        );
        assert_eq!(Vec::from_iter(names).join(" "), expected, "{agent}");
    }
    assert!(!reported::by(&home, "codex").names["subagent"].contains("reader"));
}
