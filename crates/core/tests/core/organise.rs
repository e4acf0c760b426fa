use skillkeep_core::*;
use skillkeep_testkit::Home;

use crate::*;

#[test]
fn several_skills_move_at_once_and_keep_their_switches() {
    let home = Home::default();
    home.skills(&["old/a", "off/b"])
        .file("@off/.disabled", "")
        .skill_at("repo/c")
        .link("@old/skills/deep/c", "../../../../../repo/c");
    let keep = connected(&home);
    done(keep.move_skills(&["a", "b", "c"], "new", ask()));
    assert_eq!(
        (ids(&keep).iter().filter(|id| id.starts_with("new/")).count(), home.names(CLAUDE)),
        (3, vec!["a".into(), "c".into()])
    );
    assert_eq!(std::fs::read_link(home.path(".claude/skills/a")).unwrap(), home.path("@new/skills/a"));
}

#[test]
fn a_move_onto_a_taken_name_moves_nothing() {
    let home = Home::default();
    let (keep, before) = (open(home.skills(&["x/a", "x/b", "y/B"])), home.tree("@"));
    refused(keep.move_skills(&["x/a", "x/b"], "y", ask()), ErrorCode::State, "already exists");
    assert_eq!(home.tree("@"), before);
}

#[test]
fn a_rename_reaches_the_frontmatter_the_manifest_and_the_link() {
    let home = Home::default();
    let keep = connected(
        home.skills(&["kit/group/old"])
            .file("@kit/.claude-plugin/plugin.json", r#"{"skills": ["./skills/group/old"]}"#),
    );
    let before = home.tree("@");
    assert_eq!(
        done(keep.rename("old", "new", ask())).events[0].headline(),
        "Renamed: kit/group/old is now kit/group/new"
    );
    assert_eq!(
        (skill(&keep, "kit/group/new").name.as_str(), home.names(".claude/skills/kit/skills/group")),
        ("new", vec!["new".into()])
    );
    done(keep.undo(None, ask()));
    assert_eq!(home.tree("@"), before);
}

#[test]
fn consent_is_needed_only_for_references_that_would_break() {
    let home = Home::default();
    let keep = open(
        home.skills(&["a/base", "b/bare", "b/exact"])
            .needs("b/bare", "base", "")
            .needs("b/exact", "a/base", ""),
    );
    let broken = |outcome| match undecided(outcome) {
        Decision::Dependents { dependents, .. } => dependents,
        other => panic!("{other:?}"),
    };
    assert_eq!(broken(keep.move_skills(&["base"], "c", ask())), ["b/exact"]);
    assert_eq!(broken(keep.rename("a", "c", ask())), ["b/exact"]);
    assert_eq!(broken(keep.rename("base", "root", ask())), ["b/bare", "b/exact"]);
    done(keep.rename("b", "c", ask()));
}

#[test]
fn a_manifests_list_follows_however_it_is_spelled() {
    let (home, manifest) = (Home::default(), "@kit/.claude-plugin/plugin.json");
    let keep = open(
        home.skill_at("@kit/tool")
            .skill_at("@kit/other")
            .file(manifest, r#"{"name": "tool", "skills": ["tool", "./other/"]}"#),
    );
    done(keep.rename("kit/tool", "better", ask()));
    done(keep.move_skills(&["other"], "new", ask()));
    assert_eq!(
        (home.read(manifest).as_str(), problems(&keep)),
        (r#"{"name": "tool", "skills": ["./better"]}"#, vec![])
    );
}

#[test]
fn renaming_a_starter_is_not_editing_it() {
    let home = Home::default();
    let keep = connected(&home);
    done(keep.create_bundle("garden", ask()));
    done(keep.rename("overview", "intro", ask()));
    assert_eq!(home.names(CLAUDE), [""; 0]);
}

#[test]
fn in_a_cycle_a_skill_is_not_its_own_dependent() {
    let home = Home::default();
    let keep = open(home.skills(&["k/a", "k/b"]).needs("k/a", "b", "").needs("k/b", "a", ""));
    assert_eq!(done(keep.rename("a", "z", dry())).impact.required, ["k/b"]);
}

#[test]
fn a_skill_takes_every_switch_of_the_bundle_that_it_leaves() {
    let home = Home::default();
    home.skills(&["old/a", "local/b"]).skill_at("repo/c").link("@old/skills/c", "repo/c");
    let keep = connected(&home);
    done(keep.disable_for(&["old"], "claude-code", Some("too slow"), ask()));
    done(keep.disable_for(&["c"], "claude-code", Some("its own"), ask()));
    done(keep.set_project_only(&["local"], true, ask()));
    let before = home.tree("@");
    let preview = done(keep.move_skills(&["a", "b", "c"], "new", dry()));
    assert!(preview.changes.iter().all(|change| change.agents.is_empty()), "{:?}", preview.changes);
    done(keep.move_skills(&["a", "b", "c"], "new", ask()));
    assert_eq!((home.names(CLAUDE), home.names("repo/c")), (vec![], vec!["SKILL.md".into()]));
    assert!(home.read("@new/skills/a/.disabled.claude-code").ends_with("too slow\n"));
    assert!(home.read("@new/skills/.c.disabled.claude-code").ends_with("its own\n"));
    assert!(skill(&keep, "b").project_only);
    done(keep.undo(None, ask()));
    assert_eq!(home.tree("@"), before);
}

#[test]
fn the_preview_of_a_move_names_the_switches_of_the_new_bundle() {
    let home = Home::default();
    home.skills(&["old/a", "new/b"]).file("@new/.disabled.codex", "").file("@new/.project-only", "");
    assert_eq!(
        done(open(&home).move_skills(&["a"], "new", dry())).notes,
        [
            "`new` is disabled for codex, so what was moved there is off for codex",
            "`new` is limited to projects, so what was moved there is limited to projects too"
        ]
    );
}

#[test]
fn a_restored_skill_is_told_of_its_bundle_s_switches_or_given_them() {
    let home = Home::default();
    let keep = connected(home.skills(&["kit/a", "kit/b"]).file("@kit/.disabled.claude-code", ""));
    done(keep.uninstall(&["a"], None, ask()));
    assert!(done(keep.restore("kit/a", dry())).notes[0].contains("restored there is off for claude-code"));
    done(keep.uninstall(&["kit"], None, ask()));
    done(keep.restore("kit/a", ask()));
    assert_eq!((ids(&keep), home.names(CLAUDE)), (vec!["kit/a".into()], vec![]));
}
