//! Ejecting, and then deleting the program, its settings and the library.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::{Value, json};
use skillkeep_testkit::{Home, Node};

use crate::PROGRAM;

const AGENTS: &str = "claude-code codex gemini-cli github-copilot opencode cursor";

/// A plugin with one of everything, each of which reaches its other files in another way.
fn plugin(home: &Home, name: &str) {
    let file = |path: &str, text: &str| _ = home.file(&format!("@{name}/{path}"), text);
    let uses = "Read ${CLAUDE_PLUGIN_ROOT}/shared.md.\n";
    home.plugin_at(&format!("@{name}"), "1.0.0", &[&format!("{name}-plain")]);
    file("shared.md", "Shared.\n");
    file(
        &format!("skills/{name}-far/SKILL.md"),
        &format!("---\nname: {name}-far\ndescription: Far.\n---\n{uses}"),
    );
    file(&format!("skills/{name}-far/node_modules/x/index.js"), "x\n");
    home.link(&format!("@{name}/skills/{name}-plain/shared.md"), &format!("@{name}/shared.md"));
    file(&format!("commands/{name}-go.md"), &format!("---\ndescription: Goes\n---\n{uses}"));
    file(
        &format!("agents/{name}-help.md"),
        &format!("---\nname: {name}-help\ndescription: Helps\n---\n{uses}"),
    );
    file(
        &format!("rules/{name}-style.mdc"),
        "---\ndescription: For prose\nalwaysApply: false\n---\nBe plain.\n",
    );
    let guard = json!({"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/guard.sh"});
    file(
        "hooks/hooks.json",
        &json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [guard]}]}}).to_string(),
    );
    file("guard.sh", &format!("grep -q 'rm -rf' && echo '{name} says no' >&2 && exit 2\nexit 0\n"));
    let server = json!({"command": "./serve.sh", "args": ["it's ${TOKEN}", "${UNSET:-a \"b\"}"], "env": {"MODE": "on"}});
    file(".mcp.json", &json!({"mcpServers": {format!("{name}-db"): server}}).to_string());
    file("serve.sh", "#!/bin/sh\necho \"$1, $2, $MODE, $(cat \"$CLAUDE_PLUGIN_DATA/rows\"), ${PWD##*/}\"\n");
    home.chmod(&format!("@{name}/serve.sh"), 0o755)
        .file(&format!(".skillkeep/plugin-data/{name}/rows"), name);
}

fn shell(home: &Home, line: &str, input: &str) -> String {
    let mut command = home.command("sh");
    command.args(["-c", line]).env("TOKEN", "s3cret").current_dir(home.path("app"));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    let output = child.wait_with_output().unwrap();
    format!(
        "{} {}{}",
        output.status,
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    )
}

/// Every file that an agent can reach, at home and in the project.
fn reachable(home: &Home) -> BTreeSet<PathBuf> {
    let found = shell(
        home,
        "cd; find -L .claude .codex .gemini .copilot .cursor .agents .config/opencode app -name .git -prune -o -type f -print 2>/dev/null",
        "",
    );
    let files = found.lines().map(|line| PathBuf::from(line.rsplit(' ').next().unwrap()));
    files.filter(|file| !file.ends_with(".skillkeep-mirror.json")).collect()
}

/// The command line of each hook and server in a JSON value.
fn commands_in(json: &Value, found: &mut Vec<String>) {
    let words = |value: &Value| {
        Vec::from_iter(value.as_array().into_iter().flatten().map(|it| format!("'{}'", it.as_str().unwrap())))
    };
    match (&json["command"], json) {
        (Value::String(line), _) => found.push(format!("{line} {}", words(&json["args"]).join(" "))),
        (list @ Value::Array(_), _) => found.push(words(list).join(" ")),
        (_, Value::Object(fields)) => fields.values().for_each(|field| commands_in(field, found)),
        (_, Value::Array(items)) => items.iter().for_each(|item| commands_in(item, found)),
        _ => {}
    }
}

/// Starts all that agents would start through Skillkeep, and returns each answer with the file of its entry.
fn answers(home: &Home) -> Vec<String> {
    let event = json!({"tool_name": "Bash", "tool_input": {"command": "rm -rf x"}}).to_string();
    let mut answers = Vec::new();
    for file in reachable(home).iter().map(|file| file.to_str().unwrap()) {
        let (text, mut commands) = (home.read(file), Vec::new());
        let in_script = text.lines().find_map(|line| line.strip_prefix("const hook = ")?.strip_suffix(';'));
        commands_in(&serde_json::from_str(in_script.unwrap_or(&text)).unwrap_or_default(), &mut commands);
        let in_toml = |key: &str| {
            text.lines().find_map(|line| serde_json::from_str::<Value>(line.strip_prefix(key)?).ok())
        };
        commands_in(&json!({"command": in_toml("command = "), "args": in_toml("args = ")}), &mut commands);
        // Claude Code fills in a plugin's own hooks by itself.
        commands.retain(|line| !line.contains("CLAUDE_PLUGIN_ROOT"));
        answers.extend(commands.iter().map(|line| format!("{file}: {}", shell(home, line, &event))));
    }
    answers.sort();
    answers
}

#[test]
fn every_agent_and_project_keeps_what_it_had_without_the_program_and_the_library() {
    let home = Home::default();
    ["kit", "team", "waits"].into_iter().for_each(|name| plugin(&home, name));
    home.file("app/README.md", "").commit_all("app").folder("bin");
    std::fs::copy(PROGRAM, home.path("bin/skillkeep")).unwrap();
    let run = |line: &str| {
        let output = shell(&home, &format!("~/bin/skillkeep {line} --yes"), "");
        assert!(output.starts_with("exit status: 0"), "{line}: {output}");
    };
    for line in [&format!("connect {AGENTS}"), "approve kit team", "project use team", "project only team"] {
        run(line);
    }
    let (files, before, in_git) =
        (reachable(&home), answers(&home), home.git("app", &["status", "--short", "-uall"]));
    let count = |text: &str| before.iter().filter(|answer| answer.contains(text)).count();
    let served = ["kit", "team"].map(|name| count(&format!("it's s3cret, a \"b\", on, {name}, app")));
    assert_eq!((served, count("kit says no"), count("team says no")), ([6, 6], 4, 4), "{before:#?}");
    assert_eq!(count("waits"), 0);

    run("eject");
    run("mount");
    home.remove("bin").remove(".skillkeep").remove(".config/skillkeep");

    assert_eq!(reachable(&home), files);
    assert_eq!(answers(&home), before);
    assert_eq!(home.git("app", &["status", "--short", "-uall"]), in_git);
    let ejected = home.path(".ejected-plugins").display().to_string();
    for (path, node) in home.tree("") {
        match node {
            Node::Link(_) => assert!(home.path("").join(&path).exists(), "{path:?} is broken"),
            Node::File { content, .. } => {
                let traces = [".skillkeep/", "bin/skillkeep", "s3cret"];
                assert!(!traces.iter().any(|trace| content.contains(trace)), "{path:?}: {content}");
                for rest in content.split(&ejected).skip(1) {
                    let named = rest.split(['\\', '"', '\'', '`', ' ']).next().unwrap().trim_end_matches('.');
                    assert!(home.has(&format!("{ejected}{named}")), "{path:?} names {named}");
                }
            }
            _ => {}
        }
    }
    assert!(home.has(".claude/skills/kit/hooks/hooks.json") && home.has(".claude/skills/waits/skills"));
    assert!(!home.has(".claude/skills/waits/hooks") && !home.has(".claude/skills/waits/.mcp.json"));
}
