//! The program as a script sees it: output, JSON keys and exit codes.

#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod clashes;
mod consent;
mod directory;
mod health;
mod import;
mod install;
mod leaving;
mod loading;
mod manual;
mod moving;
mod parts;
mod platforms;
mod projects;
mod release;
mod usage;

use std::io::Write;
use std::process::{Command, Stdio};

use insta::assert_snapshot;
use serde_json::{Value, json};
use skillkeep_testkit::{Home, Running, wait_until};

const PROGRAM: &str = env!("CARGO_BIN_EXE_skillkeep");

fn command(home: &Home, line: &str) -> Command {
    let mut command = home.command(PROGRAM);
    command.args(line.split(' '));
    command
}

/// Each command line with what it printed, and its exit code unless that is 0.
fn transcript(home: &Home, lines: &[&str]) -> String {
    let run = |line: &&str| {
        let output = command(home, line).output().unwrap();
        let exit = if output.status.success() {
            String::new()
        } else {
            format!("exit {}\n", output.status.code().unwrap())
        };
        format!(
            "$ {line}\n{}{}{exit}",
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr)
        )
    };
    lines.iter().map(run).collect::<String>().replace(home.path("").to_str().unwrap(), "~")
}

#[track_caller]
fn object(home: &Home, line: &str, exit: i32) -> Value {
    let output = command(home, line).arg("--json").output().unwrap();
    assert_eq!(output.status.code(), Some(exit), "{line}: {output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
fn assert_keys(object: &Value, keys: &str) {
    keys.split(' ').for_each(|key| assert!(object.get(key).is_some(), "no {key} in {object}"));
}

fn career() -> Home {
    let home = Home::default();
    home.skills(&["career/resume-writer", "career/job-search"]).needs(
        "career/resume-writer",
        "job-search",
        "",
    );
    home
}

#[test]
fn the_main_job_reads_well() {
    let home = career();
    home.skill_at(".claude/skills/job-search").folder("@career/skills/interview");
    let lines = [
        "connect claude-code",
        "disable resume-writter",
        "disable job-search",
        "disable resume-writer --dry-run",
        "disable career",
        "enable resume-writer",
        "undo",
        "list",
        "show resume-writer",
        "agents",
    ];
    assert_snapshot!(transcript(&home, &lines));
}

#[test]
fn enabling_takes_along_what_is_required_only_when_told_to() {
    let home = career();
    let is_off = |name: &str| home.has(&format!("@career/skills/{name}/.disabled"));
    for (line, needs) in [
        ("enable resume-writer", &["career/job-search"][..]),
        ("enable resume-writer --with-dependencies", &[]),
        ("enable resume-writer --yes", &[]),
        ("enable resume-writer job-search", &[]),
    ] {
        object(&home, "disable resume-writer job-search", 0);
        object(&home, &format!("{line} --dry-run"), 0);
        assert!(is_off("resume-writer") && is_off("job-search"), "{line}");
        assert_eq!(object(&home, line, 0)["needs"], serde_json::json!(needs), "{line}");
        assert_eq!((is_off("resume-writer"), is_off("job-search")), (false, !needs.is_empty()), "{line}");
    }
}

#[test]
fn the_lifecycle_reads_well() {
    let lines = [
        "impact job-search",
        "uninstall job-search --yes",
        "todos",
        "restore job-search",
        "setup career/new",
        "setup career/new --description New.",
        "rename new newer",
        "move newer other",
        "disable career",
        "archive prune",
    ];
    assert_snapshot!(transcript(&career(), &lines));
}

#[test]
fn json_has_the_promised_keys() {
    let home = career();
    let listing = object(&home, "list", 0);
    assert_keys(&listing["skills"][0], "id bundle name description enabled path");
    assert_keys(&listing["bundles"][0], "id enabled");
    assert_eq!(listing["problems"], json!([]));
    assert_eq!(object(&home, "list resume", 0)["skills"].as_array().unwrap().len(), 1);
    assert_keys(&object(&home, "show job-search", 0), "id name description enabled path files agents");
    assert_keys(&object(&home, "agents", 0)["agents"][0], "id detected connected path");
    assert_keys(&object(&home, "impact job-search", 0), "required optional mentions");

    assert_keys(&object(&home, "hash .skillkeep/plugins/career", 0), "contentHash treeHash");

    let decision = object(&home, "uninstall job-search", 3);
    assert_eq!(
        (&decision["decision"], &decision["dependents"]),
        (&json!("dependents"), &json!(["career/resume-writer"]))
    );
    object(&home, "uninstall job-search --yes", 0);
    assert_keys(&object(&home, "archive", 0)["entries"][0], "id original_path archived_at");
    assert_keys(&object(&home, "events", 0)["events"][0], "id type bundle skill timestamp acknowledged");
    object(&home, "events ack --all", 0);
    assert_eq!(
        (
            object(&home, "events", 0)["events"].clone(),
            object(&home, "events --all", 0)["events"][0]["acknowledged"].clone()
        ),
        (json!([]), json!(true))
    );
    assert_eq!(object(&home, "archive prune --older-than 0d", 3)["decision"], "delete");
    for line in [
        "scan",
        "todos",
        "todos clear",
        "history",
        "mount --clean",
        "migrate",
        "config",
        "init other",
        "completions bash",
        "setup kit --bundle",
        "undo",
    ] {
        assert!(object(&home, line, 0).is_object());
    }
}

#[test]
fn failures_are_json_too() {
    let home = career();
    for (line, exit, code) in [
        ("show nope", 1, "E003"),
        ("connect nope", 1, "E006"),
        ("list --library nope", 1, "E005"),
        ("undo", 1, "E004"),
        ("disable", 2, "E011"),
        ("archive prune --older-than soon", 2, "E011"),
    ] {
        let error = &object(&home, line, exit)["error"];
        assert_keys(error, "message context help");
        assert_eq!(error["code"], code, "{line}");
    }
}

#[test]
fn the_flag_beats_the_variable_which_beats_the_default() {
    let home = career();
    home.skill_at("flag/plugins/flag")
        .skill_at("variable/plugins/variable")
        .skill_at("chosen/plugins/chosen");
    let first = |line: &str, variable: &str| {
        let output = command(&home, line).env("SKILLKEEP_LIBRARY", variable).output().unwrap();
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["bundles"][0]["id"].clone()
    };
    assert_eq!(
        [
            first("list --json --library flag", "variable"),
            first("list --json", "variable"),
            first("list --json", "")
        ],
        ["flag", "variable", "career"]
    );
    object(&home, "init chosen --default", 0);
    assert_eq!(first("list --json", ""), "chosen");
}

#[test]
fn a_path_reaches_the_editor_as_one_argument() {
    let home = Home::default();
    home.skills(&["kit/$(touch${IFS}x);'a"])
        .file("@kit/notes.TXT", "")
        .file("editor", "printf '%s|' \"$@\" > opened");
    for (key, value) in [("editor", "sh editor --wait"), ("editor.txt", "sh editor --file={path} last")] {
        assert!(home.command(PROGRAM).args(["config", "set", key, value]).output().unwrap().status.success());
    }
    object(&home, "open $(touch${IFS}x);'a", 0);
    assert_eq!(
        home.read("opened"),
        format!("--wait|{}|", home.path("@kit/skills/$(touch${IFS}x);'a/SKILL.md").display())
    );
    object(&home, "open kit notes.TXT", 0);
    assert_eq!(home.read("opened"), format!("--file={}|last|", home.path("@kit/notes.TXT").display()));
    assert!(!home.has("x"));
}

#[test]
fn a_skills_text_cannot_drive_the_terminal() {
    let home = Home::default();
    home.file(
        "@kit/skills/a\u{1b}[2J/SKILL.md",
        "---\ndescription: \"\\e]0;title\\a \\u009b31m \\u202e\"\n---\n\u{1b}[1A",
    );
    for line in ["list", "show a\u{1b}[2J", "show a\u{1b}[2J SKILL.md", "disable a\u{1b}[2J", "history"] {
        let output = command(&home, line).env("CLICOLOR_FORCE", "1").output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success() && text.contains('\u{fffd}'), "{text:?}");
        assert!(
            !["\u{1b}[2J", "\u{1b}]", "\u{1b}[1A", "\u{7}", "\u{9b}", "\u{202e}"]
                .iter()
                .any(|escape| text.contains(escape)),
            "{text:?}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn on_a_terminal_it_asks() {
    for (answer, exit) in [("n\n", 3), ("y\n", 0)] {
        let home = career();
        let mut terminal = home.command("script");
        let mut session = terminal
            .args(["-qec", &format!("'{PROGRAM}' disable job-search"), "/dev/null"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let mut keyboard = session.stdin.take().unwrap();
        keyboard.write_all(answer.as_bytes()).unwrap();
        assert_eq!(
            (session.wait().unwrap().code(), home.has("@career/skills/job-search/.disabled")),
            (Some(exit), exit == 0)
        );
    }
}

#[test]
fn watch_keeps_the_links_current_and_prints_events() {
    let home = career();
    object(&home, "connect codex", 0);
    let _watching = Running(
        command(&home, "watch --json")
            .stdout(std::fs::File::create(home.path("out")).unwrap())
            .spawn()
            .unwrap(),
    );
    wait_until("the first update", || !home.read("out").is_empty());
    home.skills(&["career/new"]);
    wait_until("the link and the event", || {
        home.has(".codex/skills/new") && home.read("out").contains("skill_added")
    });
}

#[test]
fn commands_that_run_at_once_all_take_effect() {
    let home = Home::default();
    let names: Vec<String> = (0..8).map(|number| format!("kit/s{number}")).collect();
    object(home.skills(&names.iter().map(String::as_str).collect::<Vec<_>>()), "connect codex", 0);
    let running: Vec<_> = names
        .iter()
        .map(|id| command(&home, &format!("uninstall {id}")).stdout(Stdio::null()).spawn().unwrap())
        .collect();
    assert!(running.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!((home.names("@.archive/kit/skills").len(), home.names(".codex/skills").len()), (8, 0));
    assert_eq!(object(&home, "events --all", 0)["events"].as_array().unwrap().len(), 8);
}
