//! Deciding clashes with flags and on a terminal, and going back afterwards.

use super::*;

fn clashing() -> Home {
    let home = Home::default();
    home.plugin_at("kit", "1.0.0", &["a", "b"]).file("kit/guide.md", "one\ntwo\nthree\n");
    object(&home, "install kit --yes", 0);
    home.plugin_at("kit", "2.0.0", &[]).file("kit/guide.md", "one\ntwo\ntheirs\n").remove("kit/skills/b");
    home.file("@kit/guide.md", "ONE\ntwo\nmine\n");
    home
}

#[test]
fn a_script_is_told_of_each_clash_and_answers_with_a_flag() {
    for (flag, text) in [
        ("--keep-mine", "ONE\ntwo\nmine\n"),
        ("--take-theirs", "ONE\ntwo\ntheirs\n"),
        ("--replace-edits", "one\ntwo\ntheirs\n"),
    ] {
        let home = clashing();
        let asked = object(&home, "update --yes", 3);
        let (item, stage) = (&asked["items"][0], asked["stage"].as_str().unwrap());
        let clash = &item["changes"][0]["clashes"][0];
        assert_eq!(
            json!([
                asked["decision"],
                item["removes"],
                clash["line"],
                clash["base"],
                clash["mine"],
                clash["theirs"]
            ]),
            json!(["edits", ["kit/b"], 3, "three\n", "mine\n", "theirs\n"])
        );
        object(&home, &format!("commit {stage} --keep-mine --take-theirs"), 2);
        object(&home, &format!("commit {stage} {flag}"), 0);
        assert_eq!(home.read("@kit/guide.md"), text);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_person_is_asked_and_may_use_their_editor() {
    for (typed, exit, lines) in
        [("b\n", 0, "mine\ntheirs\n"), ("what\ne\n", 0, "by hand\n"), ("\n", 3, "mine\n")]
    {
        let home = clashing();
        home.file("editor", "#!/bin/sh\necho 'by hand' > \"$1\"\n").chmod("editor", 0o755);
        object(&home, &format!("config set editor {}", home.path("editor").display()), 0);
        assert_eq!(
            (on_a_terminal(&home, "update --yes", typed).0, home.read("@kit/guide.md")),
            (Some(exit), format!("ONE\ntwo\n{lines}"))
        );
    }
}

/// The exit code, and all that was shown.
#[cfg(target_os = "linux")]
fn on_a_terminal(home: &Home, line: &str, typed: &str) -> (Option<i32>, String) {
    let mut terminal = home.command("script");
    terminal.args(["-qec", &format!("{PROGRAM} {line}")]).arg(home.path("shown"));
    let mut running = Running(terminal.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap());
    let mut keyboard = running.0.stdin.take().unwrap();
    keyboard.write_all(typed.as_bytes()).unwrap();
    (running.0.wait().unwrap().code(), home.read("shown"))
}

#[test]
#[cfg(target_os = "linux")]
fn going_back_asks_a_person_about_later_work_and_tells_a_script() {
    let home = clashing();
    object(&home, "update --yes --keep-mine", 0);
    home.skills(&["kit/own"]);
    for line in ["rollback kit", "undo"] {
        let (exit, shown) = on_a_terminal(&home, line, "n\n");
        assert!(shown.contains("take kit to 1.0.0") && shown.contains("kit/own"), "{shown}");
        assert_eq!((exit, home.has("@kit/skills/own")), (Some(3), true));
    }
    let report = object(&home, "rollback kit", 0);
    assert_eq!(report["summary"], "Rolled back kit to 1.0.0");
    assert!(report["notes"].to_string().contains("the archive keeps your work on kit/own"), "{report}");
    assert_eq!(object(&home, "archive", 0)["entries"][0]["has_edits"], true);
}
