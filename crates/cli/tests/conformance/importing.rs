//! An import finds what an agent loads, and leaves it loading each thing once.

use serde_json::{Value, json};
use skillkeep_testkit::Home;

use crate::agents::{ask, claude_start, skills, texts};
use crate::run;

fn object(home: &Home, line: &str) -> Value {
    let output = home.command(env!("CARGO_BIN_EXE_skillkeep")).args(line.split(' ')).arg("--json").output();
    serde_json::from_slice(&output.unwrap().stdout).unwrap()
}

#[test]
fn the_grouped_skills_that_are_offered_are_those_that_the_agent_loads() {
    for (agent, folder) in [
        ("claude-code", ".claude/skills"),
        ("codex", ".codex/skills"),
        ("gemini-cli", ".gemini/skills"),
        ("github-copilot", ".copilot/skills"),
        ("opencode", ".config/opencode/skills"),
    ] {
        let home = Home::default();
        for skill in ["x1", "x1/x-inner", "a/x2", "a/b/c/d/e/x6", "a/b/c/d/e/f/x7", "a/.old/x-hidden"] {
            home.skill_at(&format!("{folder}/{skill}"));
        }
        let loaded = || Vec::from_iter(skills(&home, agent).into_iter().filter(|name| name.starts_with('x')));
        let (offered, before) = (texts(&object(&home, "import")["skills"]), loaded());
        assert_eq!(offered, before, "{agent}");
        run(&home, &format!("connect {agent}"));
        run(&home, "import --all");
        assert_eq!(loaded(), before, "{agent}");
    }
}

#[test]
fn what_is_imported_from_the_shared_folder_is_seen_once_and_follows_one_agents_switch() {
    let home = Home::default();
    home.skill_at(".agents/skills/greet");
    for agent in [".claude", ".codex", ".gemini"] {
        home.link(&format!("{agent}/skills/greet"), "../../.agents/skills/greet");
    }
    let counts = || {
        let listed = ask(&home, "gemini skills list");
        assert!(!listed.to_lowercase().contains("conflict"), "{listed}");
        let prompt = ask(&home, "codex debug prompt-input hi");
        (prompt.matches("greet/SKILL.md").count(), listed.matches("greet [Enabled]").count())
    };
    run(&home, "connect claude-code codex gemini-cli opencode");
    run(&home, "import --all");
    assert_eq!(counts(), (1, 1));
    run(&home, "disable greet --agent codex");
    assert_eq!(counts(), (0, 1));
    run(&home, "enable greet --agent codex");
    run(&home, "disable greet --agent gemini-cli");
    assert_eq!(counts(), (1, 0));
}

/// How many times the agent has the skill and the server, and whether the skill is the library's.
fn loaded(home: &Home, agent: &str) -> (usize, usize, bool) {
    let (skills, servers, is_ours) = match agent {
        "claude-code" => {
            let start = claude_start(home);
            assert_eq!(start.get("plugin_errors"), None);
            let is_ours = start["plugins"].to_string().contains("kit@skills-dir");
            let count =
                |list: &str, name: &str| texts(&start[list]).iter().filter(|it| it.ends_with(name)).count();
            (count("skills", "kit:greet"), count("mcp_servers", ":probe"), is_ours)
        }
        "codex" => {
            let (prompt, servers) = (ask(home, "codex debug prompt-input hi"), ask(home, "codex mcp list"));
            let probes = servers.lines().filter(|line| line.contains("probe")).count();
            (prompt.matches("greet/SKILL.md").count(), probes, !prompt.contains("1.0.0/skills/greet"))
        }
        _ => {
            let (listed, servers) = (ask(home, "gemini skills list"), ask(home, "gemini mcp list"));
            assert!(!listed.to_lowercase().contains("conflict"), "{listed}");
            let probes = servers.lines().filter(|line| line.contains("probe")).count();
            (listed.matches("greet [Enabled]").count(), probes, !listed.contains("extensions/kit"))
        }
    };
    (skills, servers, is_ours)
}

#[test]
fn a_plugin_that_is_taken_over_loads_once_and_comes_back() {
    for (agent, installs) in [
        ("claude-code", &["claude plugin marketplace add ~/shop", "claude plugin install kit@shop"][..]),
        ("codex", &["codex plugin marketplace add ~/shop", "codex plugin add kit@shop"]),
        ("gemini-cli", &["gemini extensions install ~/shop/kit --consent"]),
    ] {
        let home = Home::default();
        let manifest =
            json!({"name": "kit", "version": "1.0.0", "mcpServers": {"probe": {"command": "true"}}});
        let shop =
            json!({"name": "shop", "owner": {"name": "me"}, "plugins": [{"name": "kit", "source": "./kit"}]});
        let file = if agent == "gemini-cli" { "gemini-extension.json" } else { ".claude-plugin/plugin.json" };
        home.skill_at("shop/kit/skills/greet")
            .file(&format!("shop/kit/{file}"), manifest.to_string())
            .file("shop/.claude-plugin/marketplace.json", shop.to_string())
            .folder(".codex");
        let said = Vec::from_iter(
            installs
                .iter()
                .map(|line| ask(&home, &line.replace("~/shop", home.path("shop").to_str().unwrap()))),
        );
        assert_eq!(loaded(&home, agent), (1, 1, false), "{agent}: {said:?}");

        run(&home, &format!("connect {agent} github-copilot"));
        run(&home, "import --plugins --yes");
        assert_eq!(loaded(&home, agent), (1, 1, true), "{agent} after the take-over");
        assert!(skills(&home, "github-copilot").contains("greet"));
        assert_eq!(object(&home, "outdated")["items"][0]["status"], "current", "{agent}");
        run(&home, "undo");
        assert_eq!(loaded(&home, agent), (1, 1, false), "{agent} after undo");

        run(&home, "import kit --yes");
        home.skill_at("shop/kit/skills/later");
        run(&home, "update --yes");
        assert!(skills(&home, agent).iter().any(|name| name.ends_with("later")), "{agent}");
        run(&home, "eject");
        assert_eq!(loaded(&home, agent), (1, 1, false), "{agent} after eject");
    }
}
