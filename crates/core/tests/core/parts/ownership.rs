use super::*;

const SHARED: [&str; 3] = [".codex/AGENTS.md", ".codex/hooks.json", ".claude/settings.json"];

#[test]
fn the_users_files_are_byte_for_byte_as_before() {
    let theirs = r#"{"hooks": [{"type": "command", "command": "mine"}]}"#;
    let texts = ["", "Mine.", "Mine.\n", "\u{feff}One\r\nTwo\r\n", "One\r\nTwo\n\n\n"];
    let settings = [
        String::new(),
        "{}".to_owned(),
        r#"{"a":1,"hooks":{}}"#.to_owned(),
        format!("{{\r\n\t// Mine\r\n\t\"hooks\": {{\"PreToolUse\": [{theirs}],}},\r\n}}"),
        format!(
            "{{\n  \"hooks\": {{\n    \"Stop\": [\n      {theirs}\n    ],\n    \"PreToolUse\": []\n  }}\n}}\n"
        ),
    ];
    for (text, settings) in texts.into_iter().zip(settings) {
        let home = Home::default();
        kit(&home).file(SHARED[0], text).file(SHARED[1], &settings).file(SHARED[2], &settings);
        let before = agents_files(&home);
        let keep = with(&home, &TRIED);
        approve(&keep, "kit");
        assert!(home.read(SHARED[0]).contains("Write plainly.") && home.read(SHARED[1]).contains("hook run"));
        assert_eq!(mount(&keep).changes, []);
        done(keep.disable(&["kit"], None, ask()));
        assert_eq!(agents_files(&home), before, "{settings}");
        done(keep.enable(&["kit"], ask()));
        done(keep.disconnect(&TRIED, ask()));
        assert_eq!(agents_files(&home), before, "{settings}");
        assert!(!home.has(".config/skillkeep/generated"));
    }
}

#[test]
fn what_the_user_adds_beside_our_share_of_a_file_stays() {
    let home = Home::default();
    let keep = with(kit(&home), &["codex"]);
    approve(&keep, "kit");
    home.file(SHARED[0], format!("Before.\n{}After.\n", home.read(SHARED[0])));
    home.file(SHARED[1], home.read(SHARED[1]).replacen('{', r#"{"description": "mine","#, 1));
    done(keep.disconnect(&["codex"], ask()));
    assert_eq!(home.read(SHARED[0]), "Before.\nAfter.\n");
    assert_eq!(serde_json::from_str::<Value>(&home.read(SHARED[1])).unwrap(), json!({"description": "mine"}));
}

#[test]
fn a_file_that_cannot_be_edited_is_named_and_left_alone() {
    let home = Home::default();
    kit(&home)
        .file(SHARED[0], "<!-- skillkeep: begin\nMine.\n")
        .file(SHARED[1], "{\"token\": \"secret\" oops");
    let before = home.tree(".codex");
    let keep = with(&home, &["codex"]);
    approve(&keep, "kit");
    let conflicts = format!("{:?}", mount(&keep).conflicts);
    assert!(
        conflicts.contains("exactly one")
            && conflicts.contains("not valid JSON")
            && !conflicts.contains("secret")
    );
    assert_eq!(cell(&keep, "style", "codex").state, PresenceState::Conflict);
    assert!(home.has(".codex/agents/helper.toml"));
    done(keep.disconnect(&["codex"], ask()));
    assert_eq!(home.tree(".codex"), before);
}

#[test]
fn a_name_that_is_taken_stays_with_whoever_has_it() {
    let home = Home::default();
    kit(&home)
        .file(&format!("{OPENCODE}/command/greet.md"), "Mine.")
        .file(&format!("{OPENCODE}/agents/helper.md"), "Mine.");
    home.file("@zoo/agents/plan.md", "x")
        .file("@zoo/agents/writer.md", "x")
        .file("@zoo/commands/pdf.md", "x")
        .skills(&["docs/pdf"]);
    let keep = with(&home, &["opencode"]);
    home.file("@ant/agents/writer.md", "y");
    mount(&keep);
    let ids = ["greet", "helper", "plan", "zoo/writer", "ant/writer", "zoo/commands/pdf"];
    let names = ids.map(|id| cell(&keep, id, "opencode").loaded_as.unwrap());
    assert_eq!(names, ["/kit/greet", "kit-helper", "zoo-plan", "writer", "ant-writer", "/zoo/pdf"]);
    done(keep.disconnect(&["opencode"], ask()));
    assert_eq!(
        (home.names(&format!("{OPENCODE}/agents")), home.read(&format!("{OPENCODE}/agents/helper.md"))),
        (vec!["helper.md".into()], "Mine.".into())
    );
}

#[test]
fn an_edit_of_the_instructions_goes_back_to_the_library_and_on_to_other_agents() {
    let home = Home::default();
    home.file("@kit/agents/helper.md", SUBAGENT.replace('\n', "\r\n"));
    let (keep, file) = (with(&home, &["codex", "opencode"]), format!("{OPENCODE}/agents/helper.md"));
    home.file(&file, home.read(&file).replace("Help out.", "Help more."));
    assert!(
        mount(&keep).notes[0].starts_with("Saved an edit of `plugins/kit/agents/helper.md` from OpenCode")
    );
    assert_eq!(home.read("@kit/agents/helper.md"), SUBAGENT.replace("out", "more").replace('\n', "\r\n"));
    assert!(home.read(".codex/agents/helper.toml").contains("Help more."));
    done(keep.disable(&["helper"], None, ask()));
    assert_eq!((home.has(&file), archived_texts(&keep)), (false, vec![]));
}

#[cfg(unix)]
#[test]
fn what_is_private_stays_so_in_both_directions() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::default();
    let mode = |path: &str| home.path(path).metadata().unwrap().permissions().mode() & 0o777;
    let set = |path: &str, mode| {
        std::fs::set_permissions(home.path(path), PermissionsExt::from_mode(mode)).unwrap()
    };
    for name in ["edited", "closed", "inside", "open"] {
        let file = format!("@{name}/agents/{name}.md");
        home.file(&file, format!("---\nname: {name}\ndescription: Helps.\n---\nHelp out.\n"));
        set(&file, 0o644);
    }
    set("", 0o755);
    set("@inside", 0o700);
    let (keep, edited) = (with(&home, &["codex", "opencode"]), format!("{OPENCODE}/agents/edited.md"));
    home.file(&edited, home.read(&edited).replace("Help out.", "A secret."));
    set(&edited, 0o600);
    set("@closed/agents/closed.md", 0o600);
    mount(&keep);
    assert!(home.read(".codex/agents/edited.toml").contains("A secret."));
    let in_codex =
        ["edited", "closed", "inside", "open"].map(|name| mode(&format!(".codex/agents/{name}.toml")));
    assert_eq!((mode("@edited/agents/edited.md"), in_codex), (0o600, [0o600, 0o600, 0o600, 0o644]));
}

#[test]
fn any_other_edit_stays_until_the_part_changes_and_is_then_archived() {
    let home = Home::default();
    let (keep, file) = (with(kit(&home), &["codex", "opencode"]), format!("{OPENCODE}/agents/helper.md"));
    let edited = home.read(&file).replace("mode:", "model: my/own\nmode:");
    home.file(&file, &edited).file(SHARED[0], home.read(SHARED[0]).replace("plainly", "wildly"));
    mount(&keep);
    assert!(home.read(&file) == edited && home.read(SHARED[0]).contains("wildly"));

    home.file("@kit/agents/helper.md", SUBAGENT.replace("out", "anew"));
    let notes = done(keep.disable(&["style"], None, ask())).notes;
    assert!(home.read(&file).contains("anew") && !home.has(SHARED[0]) && notes.len() == 2, "{notes:?}");
    let archived = archived_texts(&keep);
    assert!(
        archived.contains(&edited) && archived.iter().any(|text| text.contains("wildly")),
        "{archived:?}"
    );
}

#[test]
fn generated_files_are_recognised_without_the_runtime_folder_or_the_ledger() {
    let home = Home::default();
    let keep = with(kit(&home), &TRIED);
    approve(&keep, "kit");
    let everything = agents_files(&home);
    for lost in [".skillkeep/runtime", ".config/skillkeep/generated"] {
        home.remove(lost);
        let report = mount(&keep);
        assert_eq!(
            (report.changes, report.conflicts, agents_files(&home)),
            (vec![], vec![], everything.clone())
        );
    }
    done(keep.disable(&["kit"], None, ask()));
    let left = format!("{:?}", agents_files(&home));
    assert!(
        !left.contains("Generated by") && !left.contains("hook run") && !left.contains("plainly"),
        "{left}"
    );
}

#[test]
fn nothing_is_generated_in_a_folder_that_the_library_links_to() {
    let home = Home::default();
    home.file(".claude/commands/mine.md", "Mine.")
        .link("@own/commands", ".claude/commands")
        .file("@kit/commands/greet.md", COMMAND);
    let keep = with(&home, &["claude-code"]);
    assert_eq!(
        [cell(&keep, "mine", "claude-code").state, cell(&keep, "greet", "claude-code").state],
        [PresenceState::Original, PresenceState::Conflict]
    );
    assert_eq!(home.names(".claude/commands"), ["mine.md"]);
}

#[test]
fn two_libraries_leave_each_others_parts_alone() {
    let home = Home::default();
    let first = with(kit(&home), &["codex", "gemini-cli"]);
    approve(&first, "kit");
    let before = agents_files(&home);
    home.file("work/plugins/job/rules/style.md", "Write formally.\n")
        .file("work/plugins/job/agents/helper.md", SUBAGENT);
    let second = Skillkeep::open(&host(&home), Some(&home.path("work"))).unwrap();
    done(second.connect(&["codex", "gemini-cli"], ask()));
    assert!(home.has(".codex/agents/job-helper.toml") && home.read(SHARED[0]).contains("formally"));
    done(second.disconnect(&["codex", "gemini-cli"], ask()));
    home.remove("work");
    assert_eq!(agents_files(&home), before);
}

#[test]
fn connecting_again_takes_ejected_files_back_and_deletes_none_that_the_library_lacks() {
    let home = Home::default();
    let keep = with(kit(&home), &["gemini-cli"]);
    done(keep.eject(&[""; 0], yes()));
    let ejected = agents_files(&home);
    home.file("@kit/agents/helper.md", SUBAGENT.replace("out", "anew"))
        .file("@kit/rules/style.md", "New.")
        .remove("@kit/commands");
    mount(&keep);
    assert_eq!(agents_files(&home), ejected);

    done(keep.connect(&["gemini-cli"], ask()));
    assert_eq!(home.names(&format!("{GEMINI}/agents")), ["helper.md"]);
    assert!(home.read(&format!("{GEMINI}/agents/helper.md")).contains("anew"));
    assert!(matches!(&archived_texts(&keep)[..], [only] if only.contains("Greet {{args}}")));
    done(keep.disable(&["kit"], None, ask()));
    assert!(!home.has(GEMINI));
}
