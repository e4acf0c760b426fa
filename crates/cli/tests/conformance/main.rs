//! "Enabled in Skillkeep" means "loaded by the agent", checked with the real agents.

#![cfg(target_os = "linux")]
#![allow(clippy::expect_used, clippy::unwrap_used)]

mod agents;
mod budgets;
mod exporting;
mod importing;
mod mismatches;
mod parts;
mod reported;
mod servers;
mod session;
mod usage;

use serde_json::{Value, json};
use skillkeep_testkit::Home;

use crate::agents::{ALL, claude_start, servers, skills, texts};

const OWN_NAMES: [&str; 2] = ["access", "configure"];
const CHANNELS: [&str; 3] = ["discord", "imessage", "telegram"];

/// Answers just enough of the protocol to count as connected, and notes how it was started.
const SERVER: &str = r#"
const { PLUGIN_ROOT: root, PLUGIN_DATA: data, GREETING: greeting } = process.env;
require("fs").writeFileSync(`${data}/started.json`, JSON.stringify({ root, data, greeting, cwd: process.cwd() }));
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const hello = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "probe", version: "1" } };
  const result = { initialize: hello, "tools/list": { tools: [] } }[method] ?? {};
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
"#;

#[track_caller]
fn run(home: &Home, line: &str) {
    let output = home.command(env!("CARGO_BIN_EXE_skillkeep")).args(line.split(' ')).output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
}

fn answer(home: &Home, line: &str) -> Value {
    let output =
        home.command(env!("CARGO_BIN_EXE_skillkeep")).args(line.split(' ')).arg("--json").output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

fn connect_all(home: &Home) {
    run(home, &format!("connect {}", ALL.join(" ")));
}

#[test]
fn every_odd_skill_with_a_description_is_listed_by_all() {
    let (home, fixtures) =
        (Home::default(), concat!(env!("CARGO_MANIFEST_DIR"), "/../core/tests/odd-skills"));
    assert!(
        home.folder("@odd")
            .command("cp")
            .args(["-r", fixtures])
            .arg(home.path("@odd/skills"))
            .status()
            .unwrap()
            .success()
    );
    let cases: serde_json::Map<String, Value> =
        serde_json::from_str(&home.read("@odd/skills/expected.json")).unwrap();
    let described: Vec<_> = cases.iter().filter(|(_, case)| case["description"].is_string()).collect();
    assert_eq!(described.len(), 18);
    // One at a time, so that no agent has a skill only through another's folder.
    for agent in ALL {
        run(&home, &format!("connect {agent}"));
        let listed = skills(&home, agent);
        let is_missing = |(folder, case): &&(&String, &Value)| {
            // For Copilot CLI, a name with spaces is repaired.
            let has =
                |name: &str| listed.contains(name) || listed.contains(&name.to_lowercase().replace(' ', "-"));
            !has(folder) && !case["name"].as_str().is_some_and(has)
        };
        assert_eq!(described.iter().filter(is_missing).count(), 0, "{agent}: {listed:?}");
        run(&home, &format!("disconnect {agent}"));
    }
}

#[test]
fn skills_that_share_a_name_are_all_listed() {
    let home = Home::default();
    home.unpack_corpus("claude-plugins-official");
    home.skills(&["ant/setup", "bee/setup"]);
    run(&home, &format!("install claude-plugins-official --yes --select {}", CHANNELS.join(" ")));
    // Their servers need accounts, and are not what is asked here.
    run(&home, &format!("approve --revoke {}", CHANNELS.join(" ")));
    connect_all(&home);
    for agent in ALL {
        let listed = skills(&home, agent);
        let count = |name: &str| listed.iter().filter(|listed| listed.ends_with(name)).count();
        assert_eq!((count("setup"), OWN_NAMES.map(count)), (2, [3, 3]), "{agent}: {listed:?}");
    }
}

#[test]
fn a_plugin_works_without_its_disabled_skill_which_no_agent_lists() {
    let home = Home::default();
    let hooks = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/hooks/start.sh"}]}]}});
    let manifest = json!({"name": "kit", "skills": ["./more/listed", "./more/unwanted-too"], "agents": ["./team/helper.md"]});
    home.skills(&["kit/wanted", "kit/unwanted"])
        .skill_at("@kit/more/listed")
        .skill_at("@kit/more/unwanted-too");
    home.file("@kit/.claude-plugin/plugin.json", manifest.to_string())
        .file("@kit/team/helper.md", "---\nname: helper\ndescription: Helps.\n---\nHelp.\n");
    home.file("@kit/hooks/hooks.json", hooks.to_string())
        .file("@kit/hooks/start.sh", "touch \"$HOME/hook-ran\"\n");
    connect_all(&home);
    assert!(skills(&home, "claude-code").contains("kit:unwanted") && !home.has("hook-ran"));

    run(&home, "approve kit");
    run(&home, "disable unwanted unwanted-too");
    let start = claude_start(&home);
    assert!(texts(&start["agents"]).contains(&"kit:helper".to_owned()) && home.has("hook-ran"), "{start}");
    assert_eq!(start.get("plugin_errors"), None);
    for agent in ALL {
        let listed = skills(&home, agent);
        let has = |name: &str| listed.iter().any(|listed| listed.trim_start_matches("kit:") == name);
        assert_eq!(
            ["wanted", "listed", "unwanted", "unwanted-too"].map(has),
            [true, true, false, false],
            "{agent}: {listed:?}"
        );
    }
}

#[test]
fn a_server_is_registered_starts_in_its_place_and_goes_on_disable() {
    let (home, schema) =
        (Home::default(), |file: &str| format!("https://agent-plugins.org/schemas/1.0.0/{file}.schema.json"));
    let server = json!({"type": "stdio", "command": "node", "args": ["${PLUGIN_ROOT}/server.cjs"], "env": {"GREETING": "${HOME}"}, "cwd": "${PLUGIN_DATA}/work"});
    home.file("@kit/plugin.json", json!({"$schema": schema("plugin"), "name": "kit"}).to_string())
        .file("@kit/server.cjs", SERVER);
    home.file(
        "@kit/mcp.json",
        json!({"$schema": schema("mcp"), "mcpServers": {"probe": server}}).to_string(),
    );
    connect_all(&home);
    run(&home, "approve kit");
    let (data, started) =
        (home.path(".skillkeep/plugin-data/kit"), ".skillkeep/plugin-data/kit/started.json");
    for agent in ALL {
        let listed = servers(&home, agent);
        assert!(listed.contains("probe") && home.has(started), "{agent}: {listed}");
        let expected =
            json!({"root": home.path("@kit"), "data": data, "greeting": "${HOME}", "cwd": data.join("work")});
        assert_eq!(serde_json::from_str::<Value>(&home.read(started)).unwrap(), expected, "{agent}");
        home.remove(started);
    }
    run(&home, "disable kit");
    for agent in ALL {
        let listed = servers(&home, agent);
        assert!(
            (listed == "[]" || listed.contains("No MCP servers")) && !home.has(started),
            "{agent}: {listed}"
        );
    }
}
