use skillkeep_core::*;
use skillkeep_testkit::Home;

use crate::*;

fn waiting(keep: &Skillkeep) -> Vec<String> {
    keep.events().unwrap().iter().filter(|event| !event.acknowledged).map(Event::headline).collect()
}

#[test]
fn the_first_scan_is_silent_and_each_later_change_is_reported_once() {
    let home = Home::default();
    let before = home
        .skills(&["kit/a", "kit/b", "old/x", "old/y"])
        .folder("@kit/skills/draft")
        .needs("kit/a", "absent", "")
        .tree("@");
    assert_eq!((cycle(&open(&home)), cycle(&open(&home)), home.tree("@")), (vec![], vec![], before));

    home.remove("@kit/skills/a")
        .rename("@kit/skills/b", "@kit/skills/c")
        .skills(&["kit/d", "new/p", "new/q"])
        .remove("@old");
    let keep = open(&home);
    let expected = [
        "Bundle removed: old (2 skills)",
        "Skill removed: kit/a",
        "New bundle: new (2 skills)",
        "Renamed: kit/b is now kit/c",
        "New skill: kit/d",
    ];
    assert_eq!(cycle(&keep), expected);
    assert_eq!(cycle(&keep), [""; 0]);
    let file: serde_json::Value =
        serde_json::from_str(&home.read(".skillkeep/runtime/plugin_events.json")).unwrap();
    assert_eq!(file[0]["skills"], serde_json::json!(["old/x", "old/y"]));
    assert_eq!(
        [&file[3]["type"], &file[3]["bundle"], &file[3]["skill"], &file[3]["old_id"]],
        ["skill_renamed", "kit", "c", "kit/b"]
    );
}

#[test]
fn a_rename_that_arrives_through_git_is_a_rename() {
    let home = Home::default();
    home.skills(&["kit/a"])
        .commit_all(".skillkeep")
        .git(".skillkeep", &["mv", "plugins/kit/skills/a", "plugins/kit/skills/b"]);
    let keep = open(home.commit_all(".skillkeep"));
    cycle(&keep);
    assert_eq!(home.git(".skillkeep", &["status", "--porcelain"]), "");
    home.git(".skillkeep", &["checkout", "-q", "HEAD~"]);
    assert_eq!(cycle(&keep), ["Renamed: kit/b is now kit/a"]);
}

#[test]
fn a_renamed_bundle_is_not_a_loss() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a", "kit/b"]));
    cycle(&keep);
    cycle(&open(home.rename("@kit", "@box")));
    assert_eq!((waiting(&keep), keep.todos().unwrap()), (vec!["Renamed: kit is now box".into()], vec![]));
}

#[test]
fn a_hundred_are_kept_and_acknowledged_ones_go_first() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/base"]));
    let add = |range: std::ops::Range<u32>| {
        range.fold(&home, |home, number| home.skills(&[&format!("kit/s{number:03}")]));
        cycle(&keep);
        keep.events().unwrap().into_iter().map(|event| (event.skill.unwrap(), event.id)).collect::<Vec<_>>()
    };
    add(0..0);
    done(keep.acknowledge(&[&add(0..100)[50].1], ask()));
    let kept = add(100..102);
    assert_eq!((kept.len(), kept[0].0.as_str(), kept[49].0.as_str()), (100, "s001", "s051"));
}

#[test]
fn corrupt_runtime_files_are_set_aside_and_a_newer_one_is_refused() {
    let home = Home::default();
    let keep = open(
        home.skills(&["kit/a"])
            .file(".skillkeep/runtime/plugin_events.json", "[{")
            .file(".skillkeep/runtime/plugin_watcher_snapshot.json", "\0"),
    );
    assert_eq!(cycle(&keep), [""; 0]);
    assert_eq!(home.read(".skillkeep/runtime/plugin_events.json.corrupt"), "[{");
    assert_eq!(cycle(&open(home.skills(&["kit/b"]))), ["New skill: kit/b"]);
    home.file(".skillkeep/runtime/plugin_watcher_snapshot.json", r#"{"format": 9}"#);
    refused(keep.run_cycle(ask()), ErrorCode::NewerFormat, "format 9");
}

#[test]
fn a_cycle_cut_off_before_saving_its_snapshot_repeats_no_event() {
    let (home, snapshot) = (Home::default(), ".skillkeep/runtime/plugin_watcher_snapshot.json");
    let keep = open(home.skills(&["kit/a"]));
    cycle(&keep);
    let old = home.read(snapshot);
    cycle(&open(home.skills(&["kit/b"])));
    cycle(&open(home.file(snapshot, old)));
    assert_eq!(waiting(&keep), ["New skill: kit/b"]);
}

#[test]
fn an_ignored_draft_returns_only_when_the_user_changes_it() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a"]));
    cycle(&keep);
    assert_eq!(cycle(&open(home.folder("@kit/skills/new"))), ["New skill: kit/new"]);
    assert!(home.read("@kit/skills/new/TODO_NEWSKILL").contains("skillkeep setup kit/new"));
    assert_eq!(cycle(&open(home.file("@kit/skills/new/one.md", ""))), [""; 0]);

    done(keep.acknowledge(&[&keep.events().unwrap()[0].id], ask()));
    home.remove("@kit/skills/new/TODO_NEWSKILL")
        .file("@kit/skills/new/.disabled", "")
        .file("@kit/skills/a/more.md", "");
    assert_eq!((cycle(&keep), keep.todos().unwrap()), (vec![], vec![]));
    assert_eq!(cycle(&open(home.file("@kit/skills/new/two.md", ""))), ["New skill: kit/new"]);

    assert_eq!(cycle(&open(home.skills(&["kit/new"]))), [""; 0]);
    assert_eq!((home.has("@kit/skills/new/TODO_NEWSKILL"), waiting(&keep)), (false, vec![]));
}

#[test]
fn removal_markers_name_the_impact_and_clear_when_the_skill_returns() {
    let home = Home::default();
    let keep = open(
        home.skills(&["kit/base", "kit/user", "kit/top", "kit/fan"])
            .needs("kit/user", "base", "")
            .needs("kit/top", "user", "")
            .needs("kit/fan", "", "base"),
    );
    cycle(&keep);
    cycle(&open(home.rename("@kit/skills/base", "away")));
    let marker = home.read(".skillkeep/runtime/todos/TODO_SKILL_REMOVED_kit_base");
    assert!(marker.contains("required by: kit/top, kit/user\noptional for: kit/fan"), "{marker}");
    let todos: Vec<_> = keep.todos().unwrap().into_iter().map(|todo| (todo.kind, todo.id)).collect();
    assert_eq!(
        todos,
        [(TodoKind::BrokenDependency, "kit/user".into()), (TodoKind::SkillRemoved, "kit/base".into())]
    );

    cycle(&open(home.rename("away", "@kit/skills/base")));
    assert_eq!(
        (home.has("@kit/skills/user/TODO_BROKEN_DEP"), home.names(".skillkeep/runtime/todos")),
        (false, vec![])
    );
    assert_eq!(waiting(&keep), ["New skill: kit/base"]);
}

#[test]
fn a_checkout_that_is_away_has_not_been_removed() {
    let home = Home::default();
    let keep = open(home.skill_at("drive/skills/a").link("@kit", "drive"));
    cycle(&keep);
    assert_eq!(cycle(&open(home.rename("drive", "unplugged"))), [""; 0]);
    assert_eq!(cycle(&open(home.rename("unplugged", "drive"))), [""; 0]);
}

#[test]
fn only_a_dependency_that_is_really_gone_is_marked() {
    let home = Home::default();
    home.skills(&["kit/base", "kit/near", "kit/far"])
        .needs("kit/near", "base", "")
        .needs("kit/far", "remote", "");
    cycle(&open(home.skill_at("drive/skills/remote").link("@linked", "drive")));
    let report = done(open(home.rename("drive", "unplugged").remove("@kit/skills/base")).run_cycle(ask()));
    assert!(report.notes[0].contains("cannot be followed"));
    assert!(home.has("@kit/skills/near/TODO_BROKEN_DEP") && !home.has("@kit/skills/far/TODO_BROKEN_DEP"));
}

#[test]
fn a_draft_that_becomes_a_category_has_not_been_removed() {
    let home = Home::default();
    cycle(&open(home.skills(&["kit/a"])));
    cycle(&open(home.folder("@kit/skills/writing")));
    let keep = open(home.skills(&["kit/writing/edit"]));
    cycle(&keep);
    assert_eq!(
        (waiting(&keep), home.names("@kit/skills/writing")),
        (vec!["New skill: kit/writing/edit".into()], vec!["edit".into()])
    );
}

#[test]
fn notes_written_in_a_marker_outlive_it() {
    let (home, marker) = (Home::default(), "@kit/skills/new/TODO_NEWSKILL");
    cycle(&open(home.skills(&["kit/a"])));
    cycle(&open(home.folder("@kit/skills/new")));
    cycle(&open(home.file(marker, home.read(marker) + "my plan\n").skills(&["kit/new"])));
    assert!(!home.has(marker) && home.read(&format!("{marker}.notes")).ends_with("my plan\n"));
}
