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
    // What an undo puts back in the archive is dated anew.
    let undated = || {
        home.tree("@")
            .into_iter()
            .filter(|(path, _)| !path.ends_with(".archive-meta.json"))
            .collect::<Vec<_>>()
    };
    let state = || (undated(), home.tree(".claude"));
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
    refused(keep.undo(None, ask()), ErrorCode::State, "has been changed in the meantime");
    refused(keep.undo(uninstalling.as_deref(), ask()), ErrorCode::State, "already exists");
    assert_eq!(home.tree("@"), before);
    done(keep.delete_archived(&["a"], yes()));
    refused(keep.undo(None, ask()), ErrorCode::State, "deleted files permanently");
}

/// Only there are records without a signature acted on.
fn used_by_an_earlier_release() -> Home {
    let home = Home::default();
    let settings =
        serde_json::json!({"format": 1, "libraries": {home.path(".skillkeep").to_str().unwrap(): {}}});
    home.file(".config/skillkeep/settings.json", settings.to_string());
    home
}

#[test]
fn a_record_that_was_edited_is_not_undone() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a", "kit/b"]).file("@kit/skills/b/.disabled", ""));
    done(keep.disable(&["a"], None, ask()));
    let file = format!(".skillkeep/runtime/history/{}", home.names(".skillkeep/runtime/history")[0]);
    home.file(&file, home.read(&file).replace("skills/a", "skills/b"));
    refused(keep.undo(None, ask()), ErrorCode::State, "was edited");
    assert!(!keep.history().unwrap()[0].can_undo && home.has("@kit/skills/b/.disabled"));
}

#[test]
fn edited_records_cannot_reach_outside_the_library() {
    for path in ["../precious", "plugins/../../precious", "plugins/way/precious"] {
        let home = used_by_an_earlier_release();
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

#[test]
fn an_undone_restore_is_archived_as_of_now_and_names_dependents() {
    let home = Home::default();
    home.skill_at("@.archive/kit/skills/a").skills(&["kit/user"]).needs("kit/user", "a", "");
    let keep = open(home.file(
        "@.archive/kit/skills/a/.archive-meta.json",
        r#"{"archived_at": "2020-01-01T00:00:00Z", "original_path": "plugins/kit/skills/a"}"#,
    ));
    done(keep.restore("a", ask()));
    assert_eq!(done(keep.undo(None, ask())).impact.required, ["kit/user"]);
    assert_eq!(done(keep.prune_archive(90, yes())).ids, [""; 0]);
}

#[test]
fn undo_does_not_move_a_namesake() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a"]));
    done(keep.move_skills(&["a"], "new", ask()));
    home.skill_at("a").remove("@new/skills/a").rename("a", "@new/skills/a");
    refused(keep.undo(None, ask()), ErrorCode::State, "a different folder");
}

#[test]
fn recovery_removes_what_a_kill_left_half_written() {
    let home = used_by_an_earlier_release();
    let (before, folder) = (home.skills(&["kit/a"]).tree("@"), "plugins/kit/skills/new");
    let steps = serde_json::json!({"steps": [{"do": "create_folder", "path": folder}, {"do": "create_file", "path": format!("{folder}/SKILL.md"), "content": "whole"}]});
    home.file(".skillkeep/runtime/journal.json", steps.to_string())
        .file("@kit/skills/new/.skillkeep-tmp-x", "wh");
    assert_eq!((ids(&open(&home)), home.tree("@")), (vec!["kit/a".into()], before));
}

#[test]
fn an_earlier_operation_is_not_undone_in_place_of_one_that_cannot_be_read() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a", "kit/b"]));
    let first = done(keep.disable(&["a"], None, ask())).operation.unwrap();
    done(keep.disable(&["b"], None, ask()));
    let latest = home.names(".skillkeep/runtime/history").into_iter().max().unwrap();
    home.file(&format!(".skillkeep/runtime/history/{latest}"), "{");

    let refusal = keep.undo(None, ask()).unwrap_err();
    assert!(refusal.message.contains(&latest) && home.has("@kit/skills/a/.disabled"), "{refusal}");
    assert_eq!(keep.history().unwrap().len(), 1);
    done(keep.undo(Some(&first), ask()));
    assert!(!home.has("@kit/skills/a/.disabled"));
}
