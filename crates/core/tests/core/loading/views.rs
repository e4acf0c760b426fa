use super::*;

#[test]
fn every_odd_skill_is_strict_for_the_agent_and_untouched_in_the_library() {
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/odd-skills");
    let home = Home::default();
    assert!(
        home.folder("@odd")
            .command("cp")
            .arg("-r")
            .arg(&fixtures)
            .arg(home.path("@odd/skills"))
            .status()
            .unwrap()
            .success()
    );
    let before = home.tree("@");
    with(&home, &["codex"]);
    let keep = with(&home, &["gemini-cli"]);
    for (case, expected) in json_at(&home, "@odd/skills/expected.json").as_object().unwrap() {
        let folder = if case == "byte-order-mark" { CODEX } else { GEMINI };
        let found = front(&home, &format!("{folder}/{case}"));
        assert_eq!(found["name"], expected["name"].as_str().unwrap_or(case), "{case}");
        let description = found["description"].as_str().unwrap().trim();
        assert!(
            expected["description"].as_str().map_or(!description.is_empty(), |text| text == description),
            "{case}: {found}"
        );
    }
    assert_eq!(home.tree("@"), before);
    assert!(is_plain_link(&home, ".codex/skills/no-name") && is_plain_link(&home, ".gemini/skills/crlf"));
    assert_eq!(cell(&keep, "no-name", "gemini-cli").repairs, ["it declares no name"]);
    assert_eq!(mount(&keep).changes, []);
}

#[test]
fn a_view_has_the_other_files_follows_the_library_and_goes_when_it_is_not_needed() {
    let home = Home::default();
    let utf16: Vec<u8> = "\u{feff}---\r\nName: a\r\ndescription: Café: open\r\nmodel: x\r\n---\r\nBody\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    home.file("@kit/skills/a/SKILL.md", utf16).file("@kit/skills/a/scripts/run.sh", "one");
    let keep = with(&home, &["codex"]);
    assert_eq!(
        front(&home, ".codex/skills/a"),
        serde_json::json!({"name": "a", "description": "Café: open", "model": "x"})
    );
    assert_eq!(home.read(".codex/skills/a/scripts/run.sh"), "one");

    home.remove(".skillkeep/runtime").file("@kit/skills/a/new.md", "new");
    mount(&keep);
    assert_eq!(home.read(".codex/skills/a/new.md"), "new");

    home.skills(&["kit/a"]);
    mount(&keep);
    assert!(is_plain_link(&home, ".codex/skills/a"));
    assert_eq!(home.names(".skillkeep/runtime/views"), [""; 0]);
    assert_eq!(home.read("@kit/skills/a/scripts/run.sh"), "one");
}

#[test]
fn whoever_has_a_name_keeps_it() {
    let home = Home::default();
    let keep = with(home.skills(&["zoo/setup"]), &["gemini-cli", "claude-code"]);
    home.skills(&["ant/setup"])
        .file("@bee/skills/other/SKILL.md", "---\nname: setup # mine\ndescription: B.\n---\n");
    for _ in 0..2 {
        mount(&keep);
        let names = ["setup", "ant-setup", "other"]
            .map(|entry| front(&home, &format!("{GEMINI}/{entry}"))["name"].clone());
        assert_eq!(names, ["setup", "ant-setup", "bee-setup"]);
    }
    assert_eq!(home.path(".gemini/skills/setup").read_link().unwrap(), home.path("@zoo/skills/setup"));
    assert!(is_plain_link(&home, ".claude/skills/ant-setup"));
    assert_eq!(cell(&keep, "ant/setup", "gemini-cli").state, PresenceState::Repaired);

    // OpenCode reads Claude Code's folder too, and keeps any one of two that share a name.
    done(keep.connect(&["opencode"], ask()));
    for entry in ["setup", "ant-setup", "other"] {
        assert_eq!(
            front(&home, &format!("{OPENCODE}/{entry}"))["name"],
            front(&home, &format!("{CLAUDE}/{entry}"))["name"]
        );
    }
    assert!(is_plain_link(&home, ".config/opencode/skills/setup"));
}

#[test]
fn the_users_own_skill_keeps_the_name_that_it_declares() {
    let home = Home::default();
    home.skills(&["kit/pdf"])
        .file(".gemini/skills/mine/SKILL.md", "---\nname: pdf\ndescription: Mine.\n---\n");
    with(&home, &["gemini-cli"]);
    assert_eq!(front(&home, ".gemini/skills/pdf")["name"], "kit-pdf");
}

#[test]
fn files_outside_the_skill_are_still_found() {
    let home = Home::default();
    let body = "Run ${CLAUDE_PLUGIN_ROOT}/bin/x.sh, read ../../shared/guide.md. Not '../utils'.\n";
    home.file("@kit/skills/a/SKILL.md", format!("---\nname: a\ndescription: A.\n---\n{body}"))
        .file("@kit/shared/guide.md", "guide");
    with(&home, &["codex", "cursor"]);
    let root = home.path("@kit").display().to_string();
    for folder in [CODEX, CURSOR] {
        let expected =
            format!("Run {root}/bin/x.sh, read {root}/skills/a/../../shared/guide.md. Not '../utils'.\n");
        assert!(home.read(&format!("{folder}/a/SKILL.md")).ends_with(&expected));
    }
    assert_eq!(home.read(".codex/skills/a/../../shared/guide.md"), "guide");
}

#[test]
fn an_agent_that_ignores_links_gets_marked_copies() {
    let home = Home::default();
    home.skills(&["kit/a"])
        .file("@kit/skills/a/bin/run.sh", "one")
        .chmod("@kit/skills/a/bin/run.sh", 0o755)
        .skill_at(".cursor/skills/own");
    let (before, keep) = (home.tree(".cursor"), with(&home, &["cursor"]));
    assert!(!home.path(".cursor/skills/a").is_symlink());
    assert_eq!(home.tree(".cursor/skills/a/bin"), home.tree("@kit/skills/a/bin"));
    assert_eq!(keep.importable().unwrap().len(), 1);

    home.remove("@kit/skills/a/bin").file("@kit/skills/a/bin", "now a file");
    mount(&keep);
    assert_eq!(home.read(".cursor/skills/a/bin"), "now a file");

    assert!(
        home.command("cp")
            .args(["-r", ".cursor/skills/a", ".cursor/skills/fork"])
            .status()
            .unwrap()
            .success()
    );
    done(keep.disable(&["a"], None, ask()));
    assert_eq!(home.names(CURSOR), ["fork", "own"]);
    done(keep.enable(&["a"], ask()));
    done(keep.disconnect(&["cursor"], ask()));
    assert_eq!(home.remove(".cursor/skills/fork").tree(".cursor"), before);
}

#[test]
fn ejecting_keeps_the_repairs_and_can_be_undone() {
    let home = Home::default();
    home.file("@kit/skills/a/SKILL.md", "---\ndescription: A.\n---\n").file("@kit/skills/a/more.md", "more");
    let keep = with(&home, &["gemini-cli", "cursor"]);
    done(keep.eject(&[""; 0], ask()));
    for folder in [GEMINI, CURSOR] {
        assert_eq!(home.names(&format!("{folder}/a")), ["SKILL.md", "more.md"]);
        assert!(!home.path(&format!("{folder}/a/more.md")).is_symlink());
        assert_eq!(front(&home, &format!("{folder}/a"))["name"], "a");
    }
    assert_eq!(done(keep.undo(None, ask())).conflicts, []);
    assert!(home.path(".gemini/skills/a").is_symlink());
}

#[test]
fn an_import_that_needed_a_view_or_a_copy_can_be_undone() {
    let home = Home::default();
    home.file(".gemini/skills/a/SKILL.md", "---\ndescription: A.\n---\n").skill_at(".cursor/skills/b");
    let (keep, before) = (with(&home, &["gemini-cli"]), [GEMINI, CURSOR].map(|folder| home.tree(folder)));
    done(keep.import(&["a", "b"], ask()));
    assert_eq!(
        (cell(&keep, "a", "gemini-cli").form, home.path(".cursor/skills/b").is_symlink()),
        (Some(MountForm::View), false)
    );
    done(keep.undo(None, ask()));
    assert_eq!([GEMINI, CURSOR].map(|folder| home.tree(folder)), before);
}
