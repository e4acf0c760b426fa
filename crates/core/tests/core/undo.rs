use skillkeep_core::*;
use skillkeep_testkit::Home;

use crate::*;

#[test]
fn undo_walks_back_through_every_kind_of_operation() {
    let home = Home::default();
    let keep = open(
        home.skills(&["kit/a", "kit/b"])
            .folder("@kit/skills/draft")
            .file("@kit/skills/b/.disabled", b"why\xff"),
    );
    let operations: [&dyn Fn() -> Result<Outcome>; 9] = [
        &|| keep.connect(&["claude-code"], ask()),
        &|| keep.enable(&["b"], ask()),
        &|| keep.disable(&["a"], Some("why"), ask()),
        &|| keep.set_up("draft", Some("x"), ask()),
        &|| keep.move_skills(&["a"], "new", ask()),
        &|| keep.rename("kit", "box", ask()),
        &|| keep.uninstall(&["box", "a"], None, ask()),
        &|| keep.restore("box", ask()),
        &|| keep.disconnect(&["claude-code"], ask()),
    ];
    let state = || (home.tree("@"), home.tree(".claude"));
    let states: Vec<_> = operations.iter().map(|operation| (state(), done(operation()).summary)).collect();
    for (before, summary) in states.into_iter().rev() {
        assert_eq!(done(keep.undo(None, ask())).summary, format!("Undid: {summary}"));
        assert_eq!(state(), before, "{summary}");
    }
    refused(keep.undo(None, ask()), ErrorCode::State, "nothing to undo");
    assert_eq!(keep.history().unwrap().len(), 18);
}

#[test]
fn an_undo_can_be_undone() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a"]));
    let disabling = done(keep.disable(&["a"], None, ask())).operation;
    let undoing = done(keep.undo(None, ask())).operation;
    refused(keep.undo(disabling.as_deref(), ask()), ErrorCode::State, "undone already");
    done(keep.undo(undoing.as_deref(), ask()));
    assert!(!skill(&keep, "a").enabled);
    done(keep.undo(None, ask()));
    assert!(skill(&keep, "a").enabled);
}

#[test]
fn an_undo_that_no_longer_fits_refuses() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a"]));
    let uninstalling = done(keep.uninstall(&["a"], None, ask())).operation;
    done(keep.create_skill("kit/new", Some("x"), ask()));
    let before = home.file("@kit/skills/new/SKILL.md", "my work").skills(&["kit/a"]).tree("@");
    refused(keep.undo(None, ask()), ErrorCode::State, "has changed");
    refused(keep.undo(uninstalling.as_deref(), ask()), ErrorCode::State, "already exists");
    assert_eq!(home.tree("@"), before);
    done(keep.delete_archived(&["a"], yes()));
    refused(keep.undo(None, ask()), ErrorCode::State, "gone for good");
}

#[test]
fn edited_records_cannot_reach_outside_the_library() {
    for path in ["../precious", "plugins/../../precious", "plugins/way/precious"] {
        let home = Home::default();
        let record = format!(
            r#"{{"id": "op-x", "steps": [{{"do": "create_file", "path": "{path}", "content": "mine"}}]}}"#
        );
        home.file("precious", "mine")
            .link("@way", "")
            .file(".skillkeep/runtime/journal.json", &record)
            .file(".skillkeep/runtime/history/00000001-op-x.json", &record);
        refused(open(&home).undo(None, ask()), ErrorCode::State, "outside the library");
        assert_eq!(home.read("precious"), "mine");
    }
}
