//! Switches belong to a skill, in whichever folder a version has it.

use super::*;
use crate::skill;

fn switch_all_off(keep: &Skillkeep, [a, b, c]: [&str; 3]) {
    done(keep.disable(&[a], Some("noisy"), ask()));
    done(keep.disable_for(&[b], "claude-code", Some("slow"), ask()));
    done(keep.set_project_only(&[c], true, ask()));
}

#[track_caller]
fn assert_all_off(home: &Home, folder: &str) {
    assert!(home.read(&format!("{folder}/a/.disabled")).ends_with("noisy\n"));
    assert!(home.read(&format!("{folder}/b/.disabled.claude-code")).ends_with("slow\n"));
    assert!(home.has(&format!("{folder}/c/.project-only")));
    assert!(!home.tree(CLAUDE).keys().any(|path| ["a", "b", "c"].iter().any(|name| path.ends_with(name))));
}

fn regroup(home: &Home, bundle: &str) {
    for name in ["a", "b", "c"] {
        home.rename(&format!("{bundle}/skills/{name}"), &format!("{bundle}/skills/group/{name}"));
    }
}

#[test]
fn they_follow_a_skill_that_an_update_moves() {
    let (home, keep) = installed();
    switch_all_off(&keep, ["a", "b", "c"]);
    regroup(&home, "kit");
    update_to(&home, &keep, "2.0.0");
    assert_all_off(&home, "@kit/skills/group");
}

#[test]
fn they_follow_a_skill_that_a_repair_puts_back() {
    let (home, keep) = installed();
    regroup(&home, "@kit");
    switch_all_off(&keep, ["a", "b", "c"]);
    let staged = keep.stage_repair("kit", ask(), &Progress::default()).unwrap();
    done(keep.commit(&staged.stage, &accepting(|it| it.replace_edits = true), ask()));
    assert_all_off(&home, "@kit/skills");
}

#[test]
fn they_follow_a_skill_that_a_rollback_moves_back() {
    let (home, keep) = installed();
    done(keep.disable_for(&["a"], "codex", None, ask()));
    regroup(&home, "kit");
    update_to(&home, &keep, "2.0.0");
    done(keep.enable_for(&["a"], "codex", ask()));
    switch_all_off(&keep, ["a", "b", "c"]);
    let before = home.tree("@kit");
    done(keep.rollback("kit", ask()));
    assert_all_off(&home, "@kit/skills");
    assert!(skill(&keep, "a").off_for.is_empty());
    done(keep.undo(None, ask()));
    assert_eq!(home.tree("@kit"), before);
}

#[test]
fn a_skill_that_has_left_its_bundle_is_off_after_a_rollback() {
    let (home, keep) = installed();
    regroup(&home, "kit");
    update_to(&home, &keep, "2.0.0");
    done(keep.uninstall(&["a"], None, ask()));
    done(keep.move_skills(&["b"], "mine", ask()));
    let notes = done(keep.rollback("kit", ask())).notes;
    assert_eq!(notes.iter().filter(|note| note.contains("back, but disabled")).count(), 2);
    assert_eq!(enabled(&keep), ["kit/c", "mine/b"]);
}

#[test]
fn a_skill_is_known_by_its_name_and_told_from_its_namesake() {
    let home = Home::default();
    let keep = connected(home.plugin_at("kit", "1.0.0", &["go/lint", "rust/lint", "old"]));
    install(&keep, "~/kit");
    done(keep.disable_for(&["rust/lint", "old"], "codex", None, ask()));
    home.rename("kit/skills/go", "kit/skills/z/go")
        .rename("kit/skills/rust", "kit/skills/y/rust")
        .rename("kit/skills/old", "kit/skills/new");
    commit(&keep, &stage_update(&keep));
    let is_off = |id: &str| skill(&keep, id).off_for.contains("codex");
    assert_eq!(["kit/z/go/lint", "kit/y/rust/lint", "kit/new"].map(is_off), [false, true, true]);
}
