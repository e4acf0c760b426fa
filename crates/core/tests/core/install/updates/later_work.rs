//! Going back names the version, and asks before the user's later work leaves.

use skillkeep_core::{Options, Outcome};

use super::*;

fn attended() -> Options {
    let mut options = ask();
    options.attended = true;
    options
}

#[track_caller]
fn leaving(outcome: Result<Outcome>) -> (Option<String>, Vec<String>, Vec<String>) {
    let Decision::LaterWork { mut reversals, .. } = undecided(outcome) else { panic!() };
    let only = reversals.remove(0);
    (only.version, only.skills, only.files)
}

#[test]
fn rollback_and_undo_ask_about_what_the_earlier_version_lacks() {
    let ways: [fn(&Skillkeep, _) -> Result<Outcome>; 2] =
        [|keep, options| keep.rollback("kit", options), |keep, options| keep.undo(None, options)];
    for go_back in ways {
        let (home, keep) = installed();
        home.file("@kit/guide.md", TEXT.replace("one", "ONE")).skills(&["kit/early"]);
        home.file("kit/guide.md", TEXT.replace("five", "FIVE"));
        update_to(&home, &keep, "2.0.0");
        home.skills(&["kit/late"]).file("@kit/old.md", "edited later");
        let before = home.tree("@kit/skills/late");
        assert_eq!(
            leaving(go_back(&keep, attended())),
            (Some("1.0.0".into()), vec!["kit/late".into()], vec!["old.md".into()])
        );
        assert_eq!(home.tree("@kit/skills/late"), before);
        let report = done(go_back(&keep, ask()));
        assert!(format!("{} {}", report.summary, report.notes.join(" ")).contains("kit to 1.0.0"));
        assert_eq!(keep.read_archived_file("kit", "old.md").unwrap().text.unwrap(), "edited later");
    }
}

#[test]
fn work_that_the_update_carried_over_needs_no_question() {
    let (home, keep) = installed();
    home.file("@kit/guide.md", TEXT.replace("one", "ONE")).file("@kit/skills/a/notes.md", "mine");
    home.file("kit/guide.md", TEXT.replace("two", "TWO")).rename("kit/skills/a", "kit/skills/group/a");
    update_to(&home, &keep, "2.0.0");
    assert_eq!(done(keep.undo(None, attended())).notes[0], "this takes kit to 1.0.0");
}

#[test]
fn undoing_an_install_asks_about_a_skill_that_was_added_to_it() {
    let (home, keep) = installed();
    home.skills(&["kit/own"]);
    assert_eq!(leaving(keep.undo(None, attended())), (None, vec!["kit/own".into()], vec![]));
}

#[test]
fn a_version_without_a_number_of_its_own_is_named_by_its_commit() {
    let (home, keep) = installed();
    let first = home.git("kit", &["rev-parse", "HEAD"]);
    assert_eq!(keep.earlier_version("kit").unwrap(), None);
    home.file("kit/guide.md", "second");
    update_to(&home, &keep, "1.0.0");
    let name = format!("1.0.0 (commit {})", &first[..7]);
    assert_eq!(keep.earlier_version("kit").unwrap().as_ref(), Some(&name));
    assert_eq!(done(keep.rollback("kit", ask())).summary, format!("Rolled back kit to {name}"));
}

#[test]
fn a_rollback_that_is_sent_twice_goes_back_once() {
    let (home, keep) = installed();
    ["2.0.0", "3.0.0"].iter().for_each(|version| update_to(&home, &keep, version));
    let shown = keep.show("kit").unwrap().bundle.provenance.unwrap().updated_at;
    done(keep.rollback_from("kit", Some(&shown), ask()));
    refused(keep.rollback_from("kit", Some(&shown), ask()), ErrorCode::State, "no longer at the version");
    assert_eq!(keep.show("kit").unwrap().version.unwrap(), "2.0.0");
}

#[test]
fn the_archive_marks_the_versions_with_edits() {
    let (home, keep) = installed();
    update_to(&home, &keep, "2.0.0");
    home.file("@kit/guide.md", "mine");
    update_to(&home, &keep, "3.0.0");
    done(keep.uninstall(&["kit"], None, ask()));
    // The second answer comes from the cache.
    for _ in 0..2 {
        assert_eq!(
            Vec::from_iter(keep.archive().unwrap().iter().map(|entry| entry.has_edits)),
            [true, true, false]
        );
    }
}

#[test]
fn an_uninstalled_skill_s_absence_from_the_manifest_is_no_edit() {
    let manifest = |version: &str, skills: &[&str]| json!({ "name": "kit", "version": version, "skills": Vec::from_iter(skills.iter().map(|it| format!("./skills/{it}"))) });
    let (home, keep) = installed();
    let release = |version, skills| {
        home.file("kit/.claude-plugin/plugin.json", manifest(version, skills).to_string()).commit_all("kit");
        commit(&keep, &stage_update(&keep));
    };
    release("2.0.0", &["a", "b", "c"]);
    done(keep.uninstall(&["c"], None, ask()));
    home.skill_at("kit/skills/d");
    release("3.0.0", &["a", "b", "c", "d"]);
    let installed: Value = serde_json::from_str(&home.read("@kit/.claude-plugin/plugin.json")).unwrap();
    assert_eq!((installed, crate::problems(&keep)), (manifest("3.0.0", &["a", "b", "d"]), vec![]));
    assert!(keep.archive().unwrap().iter().all(|entry| !entry.has_edits));
    done(keep.rollback("kit", attended()));
}

#[test]
fn what_was_archived_from_a_bundle_follows_its_new_name() {
    let (home, keep) = installed();
    home.file("kit/commands/go.md", "Go.");
    update_to(&home, &keep, "2.0.0");
    done(keep.uninstall(&["kit/a", "kit/commands/go"], None, ask()));
    let items = || Vec::from_iter(keep.archive().unwrap().into_iter().map(|entry| entry.item));
    done(keep.rename("kit", "box", ask()));
    assert_eq!(
        (items(), keep.verify(NONE).unwrap()[0].drifted),
        (["box/a", "box/commands/go", "box"].map(String::from).to_vec(), false)
    );
    assert_eq!(
        ["a", "go"].map(|name| done(keep.restore(name, ask())).ids.remove(0)),
        ["box/a", "box/commands/go"]
    );
    assert_eq!(
        done(keep.rollback(&keep.archive().unwrap()[0].id, dry())).summary,
        "Rolled back box to 1.0.0"
    );
    (0..3).for_each(|_| drop(done(keep.undo(None, ask()))));
    let mut after = items();
    after.sort();
    assert_eq!(after, ["kit", "kit/a", "kit/commands/go"]);
}
