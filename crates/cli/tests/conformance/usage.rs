//! Uses are counted from what the real agents record.

use serde_json::{Value, json};
use skillkeep_testkit::Home;

use crate::agents::ALL;
use crate::session::{self, prompt, shell_call};
use crate::{answer, run};

fn home_for(agent: &str) -> Home {
    let home = Home::default();
    session::configure(&home);
    home.plugin_at("@kit", "1.0.0", &["typed", "called", "idle"])
        .file("@kit/commands/greet.md", "---\ndescription: Greets.\n---\nGreet $ARGUMENTS.\n")
        .file("@kit/agents/helper.md", "---\nname: helper\ndescription: Helps.\n---\nHelp.\n")
        .age("@kit/skills/idle", 90);
    run(&home, "usage --enable");
    run(&home, &format!("connect {agent}"));
    home
}

fn loaded_as(home: &Home, id: &str) -> String {
    let cell = &answer(home, &format!("show {id}"))["agents"][0];
    cell["loaded_as"].as_str().unwrap().trim_start_matches(['/', '$']).to_owned()
}

/// The model's calls of the skill `called` and of the subagent.
fn calls(home: &Home, agent: &str) -> [Value; 2] {
    let (skill, helper) = (loaded_as(home, "kit/called"), loaded_as(home, "helper"));
    let task =
        |key: &str| json!({key: helper, "name": "helping", "description": "A test", "prompt": "Help."});
    let call = |name: &str, input: Value| json!({"name": name, "input": input});
    match agent {
        "claude-code" => [call("Skill", json!({"skill": skill})), call("Agent", task("subagent_type"))],
        "codex" => {
            let arguments = json!({"agent_type": helper, "task_name": "helping", "message": "Help.", "fork_turns": "none"});
            let spawn = json!({"name": "spawn_agent", "namespace": "collaboration", "arguments": arguments.to_string()});
            [
                shell_call(agent, &format!("cat {}", home.path(".codex/skills/called/SKILL.md").display())),
                spawn,
            ]
        }
        "gemini-cli" => [
            call("activate_skill", json!({"name": skill})),
            call("invoke_agent", json!({"agent_name": helper, "prompt": "Help."})),
        ],
        "github-copilot" => [call("skill", json!({"skill": skill})), call("task", task("agent_type"))],
        _ => [call("skill", json!({"name": skill})), call("task", task("subagent_type"))],
    }
}

/// Each item's uses by the user and by the model, or `None` if they are not known.
fn counts(home: &Home, agent: &str) -> [Option<(u64, u64)>; 5] {
    let usage = answer(home, "usage");
    assert!(usage["records"].as_array().unwrap().iter().all(|own| own["unknown_files"] == 0), "{usage}");
    ["typed", "called", "idle", "commands/greet", "agents/helper"].map(|name| {
        let item = usage["items"]
            .as_array()
            .unwrap()
            .iter()
            .find(|item| item["id"] == format!("kit/{name}"))
            .unwrap();
        let uses = item["uses"].as_u64()?;
        if uses > 0 {
            assert_eq!(item["agents"], json!({agent: uses}), "{item}");
            assert_eq!(item["projects"], json!({home.path("project").to_str().unwrap(): uses}), "{item}");
        }
        Some((item["by_user"].as_u64()?, item["by_model"].as_u64()?))
    })
}

#[test]
fn each_agents_records_say_what_was_used_and_by_whom() {
    for agent in ALL {
        let home = home_for(agent);
        let typed = |id: &str| match agent {
            "codex" if id == "kit/typed" => "$kit:typed now".to_owned(),
            "codex" => format!("${} now", loaded_as(&home, id)),
            _ => format!("/{} now", loaded_as(&home, id)),
        };
        let first = prompt(&home, agent, &typed("kit/typed"), &calls(&home, agent));
        prompt(&home, agent, &typed("greet"), &[]);
        let (by_user, by_model) = (Some((1, 0)), Some((0, 1)));
        // Without a terminal, Gemini CLI does not start a skill by its name. OpenCode does not name a command.
        let expected = [
            by_user.filter(|_| agent != "gemini-cli"),
            by_model,
            Some((0, 0)),
            by_user.filter(|_| agent != "opencode"),
            by_model,
        ];
        assert_eq!(counts(&home, agent), expected, "{agent}: {:.3000}", first.output);
    }
}

#[test]
fn a_resumed_or_forked_conversation_counts_nothing_twice() {
    let continuations: [(&str, &[&str]); 4] = [
        ("claude-code", &["claude -p more --continue", "claude -p more --continue --fork-session"]),
        ("codex", &["codex exec resume --last more", "codex exec fork SESSION more"]),
        ("gemini-cli", &["gemini -m gemini-2.5-flash --resume latest -p more"]),
        ("opencode", &["opencode run --continue more", "opencode run --continue --fork more"]),
    ];
    for (agent, lines) in continuations {
        let home = home_for(agent);
        let first = prompt(&home, agent, "Start", &calls(&home, agent)[..1]);
        let id = first.output.split_once("session id: ").map_or("", |(_, rest)| &rest[..36]);
        for line in lines {
            let next =
                session::run(&home, &Vec::from_iter(line.replace("SESSION", id).split(' ')), &[], None);
            assert!(next.succeeded && next.sent.contains("Start"), "{line}: {}", next.output);
            assert_eq!(counts(&home, agent)[1], Some((0, 1)), "{line}");
        }
    }
}
