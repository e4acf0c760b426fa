use skillkeep_testkit::wait_until;

use super::*;
use crate::watch::Watching;

const NAMELESS: &str = "---\r\ndescription: Old.\r\n---\r\n\r\nSee ${CLAUDE_PLUGIN_ROOT}/x.\r\n";
const IN_LIBRARY: &str = "@kit/skills/a/SKILL.md";

fn replace(home: &Home, file: &str, old: &str, new: &str) {
    assert!(home.read(file).contains(old));
    home.file(file, home.read(file).replace(old, new));
}

fn library() -> Home {
    let home = Home::default();
    home.file(IN_LIBRARY, NAMELESS).file("@kit/skills/a/notes.md", "one\n");
    home
}

#[test]
fn an_edit_goes_back_without_the_repair_and_on_to_other_agents() {
    for (old, new) in [("Old.", "New."), ("/x.", "/y."), ("\n\nSee", "\n\nFirst.\n\nSee")] {
        let home = library();
        let keep = with(&home, &["gemini-cli", "cursor"]);
        replace(&home, ".gemini/skills/a/SKILL.md", old, new);
        assert!(mount(&keep).notes[0].starts_with("Saved an edit"));
        assert_eq!(
            home.read(IN_LIBRARY),
            NAMELESS.replace(&old.replace('\n', "\r\n"), &new.replace('\n', "\r\n"))
        );
        assert_eq!(home.read(".cursor/skills/a/SKILL.md"), home.read(".gemini/skills/a/SKILL.md"));

        done(keep.undo(Some(&keep.history().unwrap()[0].id), ask()));
        assert_eq!((home.read(IN_LIBRARY).as_str(), keep.kept_edits().unwrap().len()), (NAMELESS, 0));
    }
}

#[test]
fn new_files_and_replaced_links_go_back_and_litter_and_deletions_do_not() {
    let home = library();
    let keep = with(&home, &["gemini-cli", "cursor"]);
    home.remove(".gemini/skills/a/notes.md").file(".gemini/skills/a/notes.md", "two\n");
    home.file(".cursor/skills/a/bin/new.sh", "new").chmod(".cursor/skills/a/bin/new.sh", 0o755);
    home.file(".cursor/skills/a/__pycache__/x.pyc", "x")
        .file(".cursor/skills/a/.SKILL.md.swp", "x")
        .remove(".cursor/skills/a/SKILL.md");
    mount(&keep);
    assert_eq!(home.names("@kit/skills/a"), ["SKILL.md", "bin", "notes.md"]);
    assert_eq!(home.tree("@kit/skills/a/bin"), home.tree(".cursor/skills/a/bin"));
    assert_eq!(
        (home.read(".cursor/skills/a/notes.md").as_str(), home.has(".cursor/skills/a/SKILL.md")),
        ("two\n", true)
    );
    assert_eq!(keep.kept_edits().unwrap(), []);
}

#[test]
fn an_edit_of_a_file_that_changed_meanwhile_is_kept_to_merge() {
    let home = library();
    let keep = with(&home, &["cursor"]);
    home.file(".cursor/skills/a/notes.md", "agent\n").file("@kit/skills/a/notes.md", "user\n");
    assert!(mount(&keep).notes[0].contains("run `skillkeep edits` to review it"));
    assert_eq!(home.read(".cursor/skills/a/notes.md"), "user\n");
    let edit = keep.kept_edits().unwrap().remove(0);
    assert!(keep.kept_edit_diff(&edit.id).unwrap().ends_with("-user\n+agent\n"));
    assert_eq!(done(keep.prune_archive(0, yes())).ids, [""; 0]);

    done(keep.resolve_edit(&edit.id, true, ask()));
    assert_eq!(
        (home.read("@kit/skills/a/notes.md"), std::fs::read_to_string(&edit.path).unwrap()),
        ("agent\n".into(), "user\n".into())
    );
    done(keep.undo(None, ask()));
    done(keep.resolve_edit(&edit.id, false, ask()));
    assert_eq!(
        (home.read("@kit/skills/a/notes.md").as_str(), keep.kept_edits().unwrap().len()),
        ("user\n", 0)
    );
    refused(keep.resolve_edit(&edit.id, true, ask()), ErrorCode::UnknownResource, "no edit");
}

#[test]
fn no_way_of_taking_a_mount_away_loses_an_edit() {
    let ways: [fn(&Home, &Skillkeep) -> Report; 7] = [
        |_, keep| done(keep.disable(&["a"], None, ask())),
        |_, keep| done(keep.uninstall(&["kit"], None, ask())),
        |_, keep| done(keep.rename("a", "b", ask())),
        |_, keep| done(keep.disconnect(&["gemini-cli", "cursor"], ask())),
        |_, keep| done(keep.mount(true, ask())),
        |home, keep| mount(home.remove("@kit").has("@").then_some(keep).unwrap()),
        |home, keep| mount(home.remove("@kit/skills/a").has("@").then_some(keep).unwrap()),
    ];
    for way in ways {
        let home = library();
        let keep = with(&home, &["gemini-cli", "cursor"]);
        replace(&home, ".gemini/skills/a/SKILL.md", "Old.", "Gemini wrote this.");
        replace(&home, ".cursor/skills/a/SKILL.md", "Old.", "Cursor wrote this.");
        home.file(".cursor/skills/a/.env", "Cursor added this.");
        let report = way(&home, &keep);
        let library = format!("{:?}", home.tree("@"));
        for text in ["Gemini wrote this.", "Cursor wrote this.", "Cursor added this."] {
            assert!(library.contains(text), "{text} {report:?}");
        }
        assert_eq!(report.conflicts, []);
    }
}

#[test]
fn a_repository_stays_in_its_copy_and_goes_to_the_archive_whole() {
    let home = library();
    let keep = with(&home, &["cursor"]);
    let repository = home.commit_all(".cursor/skills/a").tree(".cursor/skills/a/.git");
    mount(&keep);
    assert!(home.has(".cursor/skills/a/.git/HEAD") && !home.has("@kit/skills/a/.git"));
    assert!(done(keep.disable(&["a"], None, ask())).notes[0].contains(".git` is in the archive"));
    done(keep.restore(&keep.archive().unwrap()[0].id, ask()));
    assert_eq!((home.tree("@kit/skills/a/.git"), home.has(".cursor/skills/a")), (repository, false));
}

#[test]
fn an_edited_marker_steers_nothing_outside_the_library() {
    let home = library();
    let keep = with(home.file("secret", "mine"), &["cursor"]);
    replace(&home, ".cursor/skills/a/.skillkeep-mirror.json", "\"notes.md\"", "\"../../../secret\"");
    mount(&keep);
    assert_eq!((home.read("secret").as_str(), home.read(IN_LIBRARY).as_str()), ("mine", NAMELESS));
}

#[test]
fn the_watcher_keeps_both_sides_live() {
    let home = library();
    home.plugin_at("@kit", "1", &["off"])
        .file("@kit/skills/off/.disabled", "")
        .file("@kit/deep/down/file", "one");
    let keep = with(&home, &["claude-code"]);
    let _watching = Watching::start(&keep);
    let holds =
        |file: &str, text: &str| std::fs::read_to_string(home.path(file)).is_ok_and(|found| found == text);
    home.file("@kit/deep/down/file", "two");
    wait_until("the copy", || holds(".claude/skills/kit/deep/down/file", "two"));
    home.file(".claude/skills/kit/deep/down/file", "three");
    wait_until("the library", || holds("@kit/deep/down/file", "three"));
}

#[test]
fn only_the_edited_lines_change_in_the_library() {
    let home = library();
    let original = "---\n# mine\nname: a\ndescription: Use when: old\nhint: a: b\nmetadata:\n  version: 1.10\n---\n$CLAUDE_PLUGIN_ROOT/x\n${CLAUDE_PLUGIN_ROOT}/old\n";
    let keep = with(home.file(IN_LIBRARY, original), &["gemini-cli"]);
    replace(&home, ".gemini/skills/a/SKILL.md", "old", "new");
    home.file(".gemini/skills/a/notes.tmp.md", "mine");
    mount(&keep);
    assert_eq!(
        home.read(IN_LIBRARY),
        original.replace("Use when: old", "\"Use when: new\"").replace("/old", "/new")
    );
    assert!(home.has("@kit/skills/a/notes.tmp.md"));
}

#[test]
fn a_change_that_stops_early_still_mounts_and_announces_the_edit_that_it_took_in() {
    let refusal =
        |keep: &Skillkeep| _ = refused(keep.rename("none", "z", ask()), ErrorCode::UnknownId, "none");
    let question = |keep: &Skillkeep| _ = undecided(keep.create_skill("kit/b", None, ask()));
    for stop in [refusal, question] {
        let home = Home::default();
        let keep = with(home.skills(&["kit/a"]), &["claude-code", "antigravity"]);
        let hooks = "\nhooks: {Stop: [{hooks: [{type: command, command: unapproved}]}]}\ndescription:";
        replace(&home, ".gemini/antigravity/skills/a/SKILL.md", "\ndescription:", hooks);
        stop(&keep);
        assert!(home.read(IN_LIBRARY).contains("unapproved"));
        assert!(!home.read(".claude/skills/a/SKILL.md").contains("unapproved"));
        assert!(keep.take_notices()[0].contains("skills/a/SKILL.md"));
    }
}
