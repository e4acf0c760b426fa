use crate::*;

fn kit() -> Home {
    let home = Home::default();
    let server = json!({"echo": {"command": "sh", "args": ["-c", "read line; echo \"$line from $PLUGIN_ROOT\"; exit 7"]}});
    home.plugin_at("@kit", "1", &["a"])
        .file("@kit/.mcp.json", server.to_string())
        .file("@kit/commands/go.md", "Go");
    home.file("@kit/skills/b/SKILL.md", "---\ndescription: B.\n---\n");
    home
}

#[test]
fn approval_servers_and_the_grid_read_well() {
    let lines = [
        "connect claude-code cursor opencode",
        "mcp run kit/echo",
        "approve",
        "approve kit",
        "mcp list",
        "disable a --agent opencode",
        "agents grid kit",
        "disable kit",
    ];
    assert_snapshot!(transcript(&kit(), &lines));
}

#[test]
fn the_registered_command_becomes_the_server() {
    let home = kit();
    object(&home, "connect gemini-cli", 0);
    assert_eq!(object(&home, "approve", 0)["waiting"][0]["bundle"], "kit");
    object(&home, "approve kit", 0);
    assert_keys(&object(&home, "mcp list", 0)["servers"][0], "id bundle name local approved agents entry");
    let entry =
        serde_json::from_str::<Value>(&home.read(".gemini/settings.json")).unwrap()["mcpServers"]["echo"]
            .take();
    assert_eq!(entry["command"], PROGRAM);
    let arguments = entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    let mut server =
        home.command(PROGRAM).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    server.stdin.take().unwrap().write_all(b"hello\n").unwrap();
    let output = server.wait_with_output().unwrap();
    assert_eq!(
        (String::from_utf8(output.stdout).unwrap(), output.status.code()),
        (format!("hello from {}\n", home.path("@kit").display()), Some(7))
    );
}

#[test]
fn a_kept_edit_is_listed_shown_and_taken() {
    let home = kit();
    object(&home, "connect cursor", 0);
    home.file(".cursor/skills/a/notes.md", "agent\n").file("@kit/skills/a/notes.md", "user\n");
    object(&home, "mount", 0);
    let id = object(&home, "edits", 0)["edits"][0]["id"].as_str().unwrap().to_owned();
    assert!(transcript(&home, &[&format!("edits show {id}")]).contains("-user\n+agent\n"));
    object(&home, &format!("edits take {id}"), 0);
    assert_eq!(home.read("@kit/skills/a/notes.md"), "agent\n");
}
