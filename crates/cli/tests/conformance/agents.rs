//! Asks the real agents what they have loaded.

use std::collections::BTreeSet;
use std::fs::File;
use std::process::Stdio;

use serde_json::Value;
use skillkeep_testkit::Home;

use crate::session::{prompt, search_path};

pub const ALL: [&str; 5] = ["claude-code", "codex", "gemini-cli", "github-copilot", "opencode"];

/// What an agent printed. It sees the scratch home, and no network.
pub fn ask(home: &Home, line: &str) -> String {
    // They cut long output short when it goes to a pipe.
    let output = File::create(home.path("output")).unwrap();
    let mut command = home.folder("project").command("unshare");
    command
        .args(["--map-current-user", "--net", "timeout", "60"])
        .args(line.split(' '))
        .env("PATH", search_path(home))
        .current_dir(home.path("project"));
    command.env("GEMINI_CLI_TRUST_WORKSPACE", "true").env("COPILOT_OFFLINE", "true");
    command.stdin(Stdio::null()).stderr(output.try_clone().unwrap()).stdout(output).status().unwrap();
    home.read("output")
}

pub fn claude_start(home: &Home) -> Value {
    let output = ask(home, "claude -p hi --output-format stream-json --verbose");
    output
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .find(|line| line["subtype"] == "init")
        .expect(&output)
}

pub fn texts(list: &Value) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item.as_str().or(item["name"].as_str()).unwrap().to_owned())
        .collect()
}

pub fn skills(home: &Home, agent: &str) -> BTreeSet<String> {
    let json_in = |output: String| {
        serde_json::from_str::<Value>(&output[output.find("[\n").expect(&output)..]).expect(&output)
    };
    let names = match agent {
        "claude-code" => texts(&claude_start(home)["skills"]),
        "codex" => {
            let prompt = json_in(ask(home, "codex debug prompt-input hi")).to_string();
            let lines = prompt
                .split("<skills_instructions>")
                .nth(1)
                .unwrap()
                .split("\\n")
                .filter(|line| line.contains("SKILL.md)"));
            lines.filter_map(|line| Some(line.strip_prefix("- ")?.split_once(": ")?.0.to_owned())).collect()
        }
        "gemini-cli" => {
            let output = ask(home, "gemini skills list");
            assert!(output.contains("Skills") || output.contains("No skills"), "{output}");
            output
                .lines()
                .filter_map(|line| Some(line.split_once(" [Enabled]")?.0.trim().to_owned()))
                .collect()
        }
        "github-copilot" => texts(&json_in(ask(home, "copilot skill list --json"))),
        _ => texts(&json_in(ask(home, "opencode debug skill"))),
    };
    names.into_iter().collect()
}

/// Makes the agent start its servers, and returns its list of them.
pub fn servers(home: &Home, agent: &str) -> String {
    match agent {
        "claude-code" => claude_start(home)["mcp_servers"].to_string(),
        "codex" => {
            ask(home, "codex debug prompt-input hi");
            ask(home, "codex mcp list")
        }
        "gemini-cli" => ask(home, "gemini mcp list"),
        "github-copilot" => {
            prompt(home, agent, "hi", &[]);
            ask(home, "copilot mcp list")
        }
        _ => ask(home, "opencode mcp list"),
    }
}
