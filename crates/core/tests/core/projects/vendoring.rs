use skillkeep_core::{Action, ErrorCode};

use super::teams::teammate;
use super::*;
use crate::*;

const NOBODY: &[&str] = &[];

#[test]
fn a_copy_replaces_the_mount_and_the_entry_and_reaches_a_clone() {
    // Cursor's mounts are copies, and Claude Code's are links.
    let home = home_with_app(&["kit/a", "kit/b"]);
    home.file("@kit/skills/a/run.sh", "echo\n").chmod("@kit/skills/a/run.sh", 0o755);
    home.file("@kit/shared.md", "shared").link("@kit/skills/a/notes/shared.md", "@kit/shared.md");
    home.file("@kit/skills/a/.project-only", "").file("@kit/skills/a/node_modules/x.js", "");
    let (keep, app) = (with(&home, &["claude-code", "cursor"]), &home.path("app"));
    done(keep.use_in_project(app, &["kit"], ask()));
    let (before, lock) = (home.tree("app"), home.read("app/skillkeep.lock"));
    let plan = done(keep.vendor_in_project(app, &["a"], NOBODY, dry()));
    assert_eq!(plan.changes.iter().filter(|change| change.action == Action::Create).count(), 2);
    assert_eq!(home.tree("app"), before);

    let report = done(keep.vendor_in_project(app, &["a"], NOBODY, ask()));
    assert!(
        report.conflicts.is_empty() && report.notes[0].starts_with("commit `.agents/skills/a` and"),
        "{report:?}"
    );
    assert_eq!(states(&keep, &home), [("kit/b".to_owned(), LockStatus::Local)]);
    assert!(keep.project(app).unwrap().in_sync);
    assert_eq!(
        done(keep.vendor_in_project(app, &["a"], NOBODY, ask())).summary,
        "Already copied kit/a into app"
    );

    let undone = done(keep.undo(None, ask())).operation;
    assert!(home.path("app/.claude/skills/a").is_symlink() && home.read("app/skillkeep.lock") == lock);
    assert_eq!(home.git("app", &["status", "--porcelain"]), "?? skillkeep.lock\n");
    // The mounts are back, and a redo must not write through them into the library.
    let library = home.tree("@");
    assert!(keep.undo(undone.as_deref(), ask()).is_err() && home.tree("@") == library);

    done(keep.vendor_in_project(app, &["a"], NOBODY, ask()));
    let (second, _) = teammate(&home);
    let tracked = second.git("app", &["ls-files", "--format=%(objectmode) %(path)", ".claude"]);
    assert_eq!(
        tracked.replace(".claude/skills/a/", ""),
        "100644 SKILL.md\n100644 notes/shared.md\n100755 run.sh\n"
    );
    assert_eq!(second.tree("app/.agents/skills"), second.tree(IN_APP));
}

#[test]
fn a_bundle_is_copied_for_an_agent_that_is_not_connected() {
    let home = home_with_app(&["kit/a", "kit/b"]);
    home.file("@kit/commands/go.md", "Go.\n").file("app/.gitignore", ".agents/\n");
    let (keep, app) = (open(&home), &home.path("app"));
    refused(keep.vendor_in_project(app, &["kit"], NOBODY, ask()), ErrorCode::State, "name the agent");
    let notes = done(keep.vendor_in_project(app, &["kit"], &["codex"], ask())).notes.join("; ");
    assert!(notes.contains("none of its parts") && notes.contains("git ignores"), "{notes}");
    assert_eq!(
        (home.names("app/.agents/skills"), home.has("app/skillkeep.lock")),
        (vec!["a".into(), "b".into()], false)
    );
}

#[test]
fn nothing_is_overwritten_leaked_or_let_run() {
    let home = home_with_app(&["kit/a", "kit/leaky", "kit/fine"]);
    let hooks = "hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: 'true'\n";
    home.file("@kit/skills/hooked/SKILL.md", format!("---\nname: hooked\ndescription: Hooks.\n{hooks}---\n"));
    home.file("secret", "key")
        .link("@kit/skills/leaky/key", "secret")
        .file("app/.claude/skills/a/SKILL.md", "ours");
    let (keep, app) = (connected(&home), &home.path("app"));
    done(keep.use_in_project(app, &["fine"], ask()));
    let before = home.tree("app");
    for (id, code, words) in [
        ("a", ErrorCode::State, "already has a `.claude/skills/a`"),
        ("leaky", ErrorCode::Refused, "leads out of its bundle"),
        ("hooked", ErrorCode::State, "not approved"),
    ] {
        refused(keep.vendor_in_project(app, &["fine", id], NOBODY, ask()), code, words);
        assert_eq!(home.tree("app"), before);
    }
    home.folder("elsewhere").link("app/.agents", "elsewhere");
    refused(
        keep.vendor_in_project(app, &["fine"], &["codex"], ask()),
        ErrorCode::State,
        "out of the project",
    );
}
