//! Hooks and servers of ejected agents. The command line's tests delete the program and the library too.

use std::io::Write;
use std::process::Stdio;

use super::*;

const EJECTED: &str = ".ejected-plugins";
const ALL: &[&str] = &[];

fn approved(home: &Home, agents: &[&str]) -> Skillkeep {
    let host = Host::new(home.path(""), [("PATH".into(), std::env::var_os("PATH").unwrap())]);
    let keep = Skillkeep::open(&host, None).unwrap();
    done(keep.connect(agents, ask()));
    approve(&keep, "kit");
    keep
}

fn with_servers(home: &Home) -> &Home {
    kit(home)
        .file("@kit/.mcp.json", r#"{"db": {"command": "serve"}, "web": {"url": "https://a.example/mcp"}}"#)
}

fn ejected_folder(home: &Home) -> String {
    format!("{EJECTED}/{}", home.names(EJECTED)[0])
}

#[test]
fn an_ejected_hook_is_told_and_answers_just_what_it_was_through_skillkeep() {
    let home = Home::default();
    // Each hook notes what it is told, and does what the event asks of it.
    let script = "told=$(cat); printf '%s\\n' \"$told\" >> ~/told; . ~/answer\n";
    let handler = json!({"type": "command", "command": "sh \"${CLAUDE_PLUGIN_ROOT}/hook.sh\""});
    let with_arguments = json!({"type": "command", "command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/hook.sh"], "if": "Bash(git commit:*)"});
    let declared = json!({
        "PreToolUse": [{"matcher": "Edit|Write|mcp__plugin_kit_my-db__drop", "hooks": [handler]}],
        "PostToolUse": [{"hooks": [with_arguments]}],
        "SessionStart": [{"matcher": "startup", "hooks": [handler]}],
    });
    home.file("@kit/hooks/hooks.json", json!({ "hooks": declared }).to_string()).file("@kit/hook.sh", script);
    home.file("@kit/.mcp.json", r#"{"my-db": {"command": "serve"}}"#);
    let keep = approved(&home, &TRIED);
    done(keep.eject(ALL, ask()));

    let patch =
        "*** Begin Patch\n*** Add File: a\n+hi\n*** Update File: /b\n@@\n x\n-old\n+new\n*** End Patch";
    let call = |tool: &str, input: Value| json!({"cwd": "/app", "tool_name": tool, "tool_input": input, "tool_result": "ok"});
    let write = call("write_file", json!({"path": "a", "file_text": "b"}));
    let commit = call("run_shell_command", json!({"command": "cd x && git commit"}));
    let specific = |fields: Value| format!("echo '{}'", json!({ "hookSpecificOutput": fields }));
    let refuse = "echo no >&2; exit 2".to_owned();
    let mut cases = vec![
        ("PreToolUse", call("apply_patch", json!({"command": patch})), refuse.clone()),
        ("PreToolUse", call("read", json!({"filePath": "a"})), refuse.clone()),
        (
            "PreToolUse",
            json!({"tool_name": "x", "mcp_context": {"server_name": "my-db", "tool_name": "drop"}}),
            refuse.clone(),
        ),
        (
            "PreToolUse",
            write.clone(),
            specific(json!({"permissionDecision": "ask", "additionalContext": "c"})),
        ),
        (
            "PreToolUse",
            write.clone(),
            specific(json!({"permissionDecision": "allow", "updatedInput": {"a": 1}})),
        ),
        ("PreToolUse", write.clone(), r#"echo '{"continue": false, "systemMessage": "m"}'"#.to_owned()),
        ("PreToolUse", write, "echo oops >&2; exit 1".to_owned()),
        ("PostToolUse", commit, r#"echo '{"decision": "block", "reason": "r"}'"#.to_owned()),
        ("PostToolUse", call("bash", json!({"command": "git push"})), refuse.clone()),
        ("SessionStart", json!({"source": "new"}), "echo Be brief.".to_owned()),
        ("SessionStart", json!({"source": "resume"}), refuse.clone()),
    ];
    let of_servers = ["mcp__my_db__drop", "my-db_drop", "my-db-drop", "mcp__plugin_skillkeep_my-db__drop"];
    cases.extend(of_servers.map(|tool| ("PreToolUse", call(tool, json!({})), refuse.clone())));

    let (folder, mut runs) = (ejected_folder(&home), 0);
    let told = || {
        let lines = Vec::from_iter(
            home.read("told").lines().map(|line| serde_json::from_str::<Value>(line).unwrap()),
        );
        home.file("told", "");
        lines
    };
    home.file("told", "");
    for (agent, (event, input, answer)) in
        TRIED.iter().flat_map(|agent| cases.iter().map(move |case| (agent, case)))
    {
        home.file("answer", answer);
        let id = part_ids(&keep).into_iter().find(|id| id.contains(event)).unwrap();
        let (expected, expected_told) = (keep.run_hook(&id, agent, &input.to_string()).unwrap(), told());
        let own = format!("{folder}/hooks/{agent}");
        let file = home.names(&own).into_iter().find(|name| name.contains(&event.to_lowercase())).unwrap();
        let mut node = home.command("node");
        node.args([format!("{folder}/hooks/run.mjs"), format!("{own}/{file}")]);
        let mut child =
            node.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.to_string().as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        runs += expected_told.len();
        assert_eq!(
            (stdout, stderr, output.status.code(), told()),
            (expected.stdout, expected.stderr, Some(expected.code), expected_told),
            "{agent}: {input}"
        );
    }
    assert_eq!(runs, 45);
}

#[test]
fn an_eject_can_be_undone_without_a_trace_and_redone() {
    let home = Home::default();
    let keep = approved(with_servers(&home).skills(&["kit/a"]), &TRIED);
    let connected = agents_files(&home);
    let plan = done(keep.eject(ALL, dry()));
    assert_eq!(agents_files(&home), connected);
    assert!(plan.changes.iter().all(|change| change.action == skillkeep_core::Action::Replace), "{plan:?}");
    assert_eq!(done(keep.eject(ALL, ask())).notes, plan.notes);
    let ejected = agents_files(&home);
    let undo = done(keep.undo(None, ask()));
    assert_eq!(agents_files(&home), connected);
    done(keep.undo(undo.operation.as_deref(), ask()));
    assert_eq!(agents_files(&home), ejected);
}

#[test]
fn connecting_again_brings_back_the_approval_and_keeps_what_servers_wrote() {
    let home = Home::default();
    let keep = approved(with_servers(&home), &["codex"]);
    done(keep.eject(ALL, ask()));
    let rows = format!("{}/plugin-data/kit/rows", ejected_folder(&home));
    home.file(&rows, "new");
    done(keep.revoke_approval(&["kit"], ask()));
    assert!(
        home.read(".codex/hooks.json").contains("run.mjs")
            && home.read(".codex/config.toml").contains(EJECTED)
    );
    let notes = done(keep.connect(&["codex"], ask())).notes.concat();
    assert!(!home.has(".codex/hooks.json") && !home.has(".codex/config.toml"));
    assert!(notes.contains("so it was kept") && home.has(&rows), "{notes}");
}

#[test]
fn connecting_to_a_library_that_lacks_them_leaves_ejected_hooks_and_servers_alone() {
    let home = Home::default();
    let keep = approved(with_servers(&home), &["codex"]);
    done(keep.eject(ALL, ask()));
    let entries = || [".codex/hooks.json", ".codex/config.toml"].map(|file| home.read(file));
    let before = entries();
    home.remove("@kit");
    done(keep.connect(&["codex"], ask()));
    done(keep.disconnect(&["codex"], ask()));
    assert_eq!(entries(), before);
    assert!(home.has(&format!("{}/plugins/kit/hooks/guard.sh", ejected_folder(&home))));
}

#[test]
fn ejecting_one_agent_leaves_the_others_and_their_project_folders_as_they_are() {
    let home = Home::default();
    let keep = approved(with_servers(&home).skills(&["own/a"]).folder("app"), &["codex", "gemini-cli"]);
    done(keep.use_in_project(&home.path("app"), &["own/a"], ask()));
    done(keep.set_project_only(&["own/a"], true, ask()));
    let gemini = home.tree(".gemini");
    assert!(done(keep.eject(&["codex"], ask())).notes.concat().contains("Gemini CLI uses it too"));
    assert_eq!((home.tree(".gemini"), home.path("app/.agents/skills/a").is_symlink()), (gemini, true));
    done(keep.eject(&["gemini-cli"], ask()));
    assert_eq!(home.names(EJECTED).len(), 2);
    assert!(home.remove(".skillkeep").has("app/.agents/skills/a/SKILL.md"));
}

#[test]
fn nothing_is_ejected_while_a_file_would_go_on_needing_skillkeep() {
    let home = Home::default();
    let keep = approved(with_servers(&home).skills(&["kit/a"]).folder("app"), &["codex"]);
    done(keep.use_in_project(&home.path("app"), &["kit/a"], ask()));
    for file in [".codex/config.toml", ".codex/hooks.json", "app/skillkeep.lock"] {
        let text = home.read(file);
        let before = agents_files(home.file(file, format!("{text}\n[[{{")));
        refused(keep.eject(ALL, ask()), ErrorCode::State, "would still need Skillkeep");
        assert_eq!(agents_files(&home), before, "{file}");
        home.file(file, text);
    }
}

#[test]
fn the_user_is_told_if_hooks_cannot_run_for_lack_of_node() {
    let home = Home::default();
    let keep = with(kit(&home), &["codex"]);
    assert!(done(keep.eject(ALL, dry())).notes.concat().contains("what you have not approved is left out"));
    approve(&keep, "kit");
    assert!(done(keep.eject(ALL, dry())).notes.concat().contains("`node` was not found"));
}
