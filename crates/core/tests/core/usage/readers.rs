//! Each agent's own shapes.

use serde_json::{Value, json};
use skillkeep_testkit::records::{ago, lines};

use super::*;

fn library(agent: &str) -> (Home, Skillkeep) {
    let home = home_with_old(&["kit/typed", "kit/called", "kit/idle"]);
    home.file("@kit/agents/helper.md", "---\nname: helper\ndescription: Helps.\n---\nHelp.")
        .file("@kit/commands/greet.md", "Greet.")
        .age("@kit/commands/greet.md", 400);
    let keep = counting(open(&home));
    done(keep.connect(&[agent], ask()));
    (home, keep)
}

/// Each agent's sample has one use of each.
#[track_caller]
fn assert_counted(keep: &Skillkeep, agent: &str, typed: &str) {
    for (id, by_user) in [(typed, 1), ("kit/called", 0), ("kit/agents/helper", 0)] {
        let found = item(keep, id);
        assert_eq!(
            (found.uses, found.by_user, found.agents.get(agent)),
            (Some(1), by_user, Some(&1)),
            "{id}"
        );
        assert_eq!(Vec::from_iter(found.projects.keys()), ["/work/app"], "{id}");
    }
    assert_eq!(uses(keep, ["kit/idle"]), [Some(0)]);
}

#[test]
fn codex_uses_a_skill_by_reading_it_once_in_a_turn() {
    let (home, keep) = library("codex");
    let record = |mut payload: Value| {
        payload["internal_chat_message_metadata_passthrough"] = json!({"turn_id": "turn"});
        json!({"timestamp": ago(1), "type": "response_item", "payload": payload})
    };
    let text = |role: &str, text: &str| {
        record(json!({"type": "message", "role": role, "content": [{"text": text}]}))
    };
    let runs = |line: &str| {
        record(json!({"type": "custom_tool_call", "call_id": line, "name": "exec", "input": line}))
    };
    let records = lines(&[
        json!({"timestamp": ago(1), "type": "session_meta", "payload": {"cwd": "/work/app"}}),
        text("developer", "- idle: (file: r0/idle/SKILL.md)"),
        text("user", "<skill>\n<name>typed</name>\n<path>/x/typed/SKILL.md</path>"),
        runs("exec_command({\"cmd\":\"head /x/called/SKILL.md\"})"),
        runs(
            "tail C:\\me\\.skillkeep\\plugins\\kit\\skills\\typed\\..\\none\\SKILL.md /x/called/SKILL.md /x/typed/SKILL.md",
        ),
        runs("*** Begin Patch\n*** Update File: /x/idle/SKILL.md\n"),
        record(
            json!({"type": "function_call", "call_id": "c", "name": "spawn_agent", "arguments": "{\"agent_type\":\"helper\"}"}),
        ),
    ]);
    home.file(".codex/sessions/2026/01/02/rollout-a.jsonl", &records)
        .file(".codex/archived_sessions/rollout-a.jsonl", &records);
    assert_counted(&keep, "codex", "kit/typed");
    home.file(".codex/sessions/2026/01/02/rollout-b.jsonl.zst", "packed");
    assert_eq!(uses(&keep, ["kit/idle"]), [None]);
}

#[test]
fn gemini_cli_writes_a_call_again_when_its_state_changes() {
    let (home, keep) = library("gemini-cli");
    let call = |name: &str, args: Value, status: &str| json!({"id": "m", "type": "gemini", "toolCalls": [{"id": name, "name": name, "args": args, "status": status, "timestamp": ago(1)}]});
    let records = lines(&[
        json!({"sessionId": "s", "projectHash": "h", "startTime": ago(1)}),
        json!({"id": "u", "timestamp": ago(1), "type": "user", "displayContent": [{"text": "/kit:greet you"}]}),
        call("activate_skill", json!({"name": "idle"}), "cancelled"),
        call("activate_skill", json!({"name": "called"}), "success"),
        call("activate_skill", json!({"name": "called"}), "success"),
        call("invoke_agent", json!({"agent_name": "helper"}), "success"),
    ]);
    home.file(".gemini/tmp/app/chats/session-1.jsonl", records)
        .file(".gemini/tmp/app/.project_root", "/work/app\n");
    assert_counted(&keep, "gemini-cli", "kit/commands/greet");
}

#[test]
fn copilot_cli_has_an_event_for_each_use_in_a_version_that_we_know() {
    let (home, keep) = library("github-copilot");
    let event = |kind: &str, data: Value| json!({"type": kind, "id": data.to_string(), "data": data, "timestamp": ago(1)});
    let records = lines(&[
        event("session.start", json!({"version": 1, "context": {"cwd": "/work/app"}})),
        event("skill.invoked", json!({"name": "typed", "trigger": "user-invoked"})),
        event("skill.invoked", json!({"name": "called", "trigger": "agent-invoked"})),
        event("subagent.started", json!({"agentName": "helper"})),
    ]);
    home.file(".copilot/session-state/one/events.jsonl", records).folder(".copilot/session-state/empty");
    assert_counted(&keep, "github-copilot", "kit/typed");
    home.file(
        ".copilot/session-state/two/events.jsonl",
        lines(&[event("session.start", json!({"version": 2}))]),
    );
    assert_eq!(uses(&keep, ["kit/idle"]), [None]);
}

#[test]
fn opencode_has_a_database_which_names_no_command() {
    let (home, keep) = library("opencode");
    let (folder, now) = (".local/share/opencode", jiff::Timestamp::now().as_millisecond());
    let database = rusqlite::Connection::open(home.folder(folder).path(folder).join("opencode.db")).unwrap();
    let tables = format!(
        "PRAGMA journal_mode = WAL;
         CREATE TABLE session (id, directory); CREATE TABLE message (id, data);
         CREATE TABLE part (message_id, session_id, time_created, time_updated, data);
         INSERT INTO session VALUES ('first', '/work/app'), ('fork', '/work/app');
         INSERT INTO message SELECT column1, json_object('role', column1, 'time', json_object('created', {now}))
           FROM (VALUES ('user'), ('assistant'));"
    );
    database.execute_batch(&tables).unwrap();
    let tool = |name: &str, input: Value| json!({"tool": name, "callID": name, "state": {"status": "completed", "input": input}});
    for (session, time) in [("first", now), ("fork", now + 1)] {
        for (role, part) in [
            ("user", json!({"text": "Do it.\nBase directory for this skill: /x/typed\nMore."})),
            ("assistant", json!({"text": "Base directory for this skill: /x/idle\n"})),
            ("assistant", tool("skill", json!({"name": "called"}))),
            ("assistant", tool("task", json!({"subagent_type": "helper"}))),
        ] {
            database
                .execute(
                    "INSERT INTO part VALUES (?1, ?2, ?3, ?3, ?4)",
                    (role, session, time, part.to_string()),
                )
                .unwrap();
        }
        assert_counted(&keep, "opencode", "kit/typed");
    }
    drop(database);
    assert!(item(&keep, "kit/commands/greet").unknown_because.unwrap().contains("OpenCode does not record"));
    assert_eq!(home.names(folder), ["opencode.db"]);
    home.file(&format!("{folder}/opencode.db"), "something else");
    assert_eq!(uses(&keep, ["kit/idle", "kit/called"]), [None, Some(1)]);
}
