//! Commands, subagents, hooks and rules: in the library, and as each agent gets them.

mod ejecting;
mod finding;
mod formats;
mod hooks;
mod ownership;
mod switches;

use serde_json::{Value, json};
use skillkeep_core::{Presence, PresenceState};

use crate::archived_parts::hook;
use crate::*;

const TRIED: [&str; 5] = ["claude-code", "codex", "gemini-cli", "github-copilot", "opencode"];
const GEMINI: &str = ".gemini/extensions/skillkeep";
const OPENCODE: &str = ".config/opencode";
const COMMAND: &str = "---\ndescription: Greets\n---\nGreet $ARGUMENTS.\n";
const SUBAGENT: &str = "---\nname: helper\ndescription: Helps\n---\nHelp out.\n";

fn hooks(event: &str, matcher: &str, command: &str) -> String {
    json!({"hooks": {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]}})
        .to_string()
}

/// A bundle with one command, subagent, hook and rule.
fn kit(home: &Home) -> &Home {
    home.file("@kit/commands/greet.md", COMMAND).file("@kit/agents/helper.md", SUBAGENT);
    home.file(
        "@kit/hooks/hooks.json",
        hooks("PreToolUse", "Bash", "sh ${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh"),
    );
    home.file("@kit/hooks/guard.sh", "exit 0\n").file("@kit/rules/style.md", "Write plainly.\n")
}

fn approve(keep: &Skillkeep, bundle: &str) {
    done(keep.approve(&[bundle], &[], ask()));
}

fn part_ids(keep: &Skillkeep) -> Vec<String> {
    keep.inventory().unwrap().parts.iter().map(|part| part.id.clone()).collect()
}

#[track_caller]
fn cell(keep: &Skillkeep, id: &str, agent: &str) -> Presence {
    keep.presence(id).unwrap().into_iter().find(|presence| presence.agent == agent).unwrap()
}

/// The frontmatter and the text of a generated file, as a strict reader gets them.
#[track_caller]
fn parsed(home: &Home, file: &str) -> (Value, String) {
    let text = home.read(file);
    if file.ends_with(".toml") {
        return (toml_edit::de::from_str(&text).unwrap(), String::new());
    }
    let (front, body) = text.strip_prefix("---\n").unwrap().split_once("\n---\n").unwrap();
    (serde_yaml::from_str(front).unwrap(), body.to_owned())
}

/// Everything in the home but the library and Skillkeep's settings.
fn agents_files(home: &Home) -> Vec<(std::path::PathBuf, skillkeep_testkit::Node)> {
    let is_ours =
        |path: &std::path::Path| path.starts_with(".skillkeep") || path.starts_with(".config/skillkeep");
    home.tree("")
        .into_iter()
        .filter(|(path, _)| !is_ours(path) && path != std::path::Path::new(".config"))
        .collect()
}

fn archived_texts(keep: &Skillkeep) -> Vec<String> {
    keep.archive().unwrap().iter().map(|entry| std::fs::read_to_string(&entry.path).unwrap()).collect()
}
