use skillkeep_core::*;
use skillkeep_testkit::Home;

use crate::*;

#[test]
fn restore_gives_back_the_same_bytes_modes_and_links() {
    for (id, place) in [("kit/a", "@.archive/kit/skills/a"), ("kit", "@.archive/kit")] {
        let home = Home::default();
        home.skills(&["kit/a", "kit/b"])
            .file("@kit/skills/a/run.sh", b"\xff\x00")
            .chmod("@kit/skills/a/run.sh", 0o751)
            .link("@kit/skills/a/l", "../b");
        home.file("@kit/plugin.json", r#"{"version": "1.2.0"}"#).folder("@kit/skills/a/empty");
        let (keep, before) = (connected(&home), home.tree("@"));

        done(keep.uninstall(&[id], Some("unused"), ask()));
        let record: serde_json::Value =
            serde_json::from_str(&home.read(&format!("{place}/.archive-meta.json"))).unwrap();
        assert_eq!(record["original_path"], place.replace("@.archive", "plugins"));
        assert_eq!((record["reason"].as_str(), record["version"].as_str()), (Some("unused"), Some("1.2.0")));
        assert!(record["archived_at"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
        assert!(!home.has(".claude/skills/a"));

        let report = done(keep.restore(id, ask()));
        assert!(matches!(report.events[0].kind, EventKind::SkillAdded | EventKind::BundleAdded));
        assert_eq!(home.tree("@"), before);
        assert!(home.has(".claude/skills/a"));
    }
}

#[test]
fn a_plain_mv_works_in_both_directions() {
    let home = Home::default();
    let (keep, before) = (open(home.skills(&["kit/a"])), home.tree("@kit"));
    done(keep.uninstall(&["a"], None, ask()));
    home.rename("@.archive/kit/skills/a", "@kit/skills/a");
    assert_eq!(cycle(&keep), ["New skill: kit/a"]);
    assert_eq!((home.tree("@kit"), keep.archive().unwrap()), (before.clone(), vec![]));
    home.rename("@kit/skills/a", "@.archive/kit/skills/a");
    done(keep.restore("a", ask()));
    assert_eq!(home.tree("@kit"), before);
}

#[test]
fn repeats_and_overlaps_keep_separate_entries() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/b"]));
    for version in ["first", "second"] {
        home.skills(&["kit/a"]).file("@kit/skills/a/note", version);
        done(keep.uninstall(&["a"], None, ask()));
    }
    done(keep.uninstall(&["kit"], None, ask()));
    let entries = keep.archive().unwrap();
    assert_eq!(
        entries.iter().map(|entry| entry.item.as_str()).collect::<Vec<_>>(),
        ["kit", "kit/a", "kit/a"]
    );

    done(keep.restore("kit", ask()));
    assert_eq!(ids(&keep), ["kit/b"]);
    done(keep.restore("a", ask()));
    assert_eq!(home.read("@kit/skills/a/note"), "second");
    let before = home.tree("@");
    refused(keep.restore(&entries[2].id, ask()), ErrorCode::State, "already exists");
    assert_eq!(home.tree("@"), before);
    assert_eq!(keep.read_archived_file(&entries[2].id, "note").unwrap().text.unwrap(), "first");
}

#[test]
fn a_skill_is_not_archived_into_its_archived_bundle() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a"]));
    done(keep.uninstall(&["kit"], None, ask()));
    done(open(home.skills(&["kit/b"])).uninstall(&["b"], None, ask()));
    assert_eq!((home.names("@.archive/kit/skills"), keep.archive().unwrap().len()), (vec!["a".into()], 2));
}

#[test]
fn a_link_is_archived_as_the_link_and_its_target_is_never_touched() {
    let home = Home::default();
    home.skill_at("repo/skills/a")
        .link("@kit/skills/a", "../../../../repo/skills/a")
        .file("@kit/skills/.a.disabled", "")
        .link("@whole", "repo");
    let (keep, library, checkout) = (open(&home), home.tree("@"), home.tree("repo"));
    refused(keep.uninstall(&["whole/a"], None, ask()), ErrorCode::State, "is in the checkout");
    done(keep.uninstall(&["kit/a"], None, ask()));
    assert_eq!(home.names("@kit/skills"), [""; 0]);
    assert_eq!(keep.archived_files("kit/a").unwrap()[0].path, "SKILL.md");
    done(keep.restore("kit/a", ask()));
    assert_eq!(home.tree("@"), library);
    done(keep.uninstall(&["kit/a", "whole"], None, ask()));
    done(keep.prune_archive(0, yes()));
    assert_eq!((home.tree("repo"), home.names("@.archive")), (checkout, vec![]));
}

#[test]
fn pruning_needs_consent_and_is_off_until_turned_on() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/old", "kit/new"]));
    done(keep.uninstall(&["old", "new"], None, ask()));
    home.file(
        "@.archive/kit/skills/old/.archive-meta.json",
        r#"{"archived_at": "2020-01-01T00:00:00Z", "original_path": "plugins/kit/skills/old"}"#,
    );
    assert!(
        matches!(undecided(keep.prune_archive(90, ask())), Decision::Delete { entries, .. } if entries.len() == 1)
    );
    cycle(&keep);
    assert_eq!(keep.archive().unwrap().len(), 2);
    keep.set_pruning(Some(90)).unwrap();
    cycle(&keep);
    assert_eq!(home.names("@.archive/kit/skills"), ["new"]);
}

#[test]
fn an_edited_record_cannot_steer_a_restore_out_of_the_library() {
    let home = Home::default();
    home.skill_at("@.archive/.entries/arc-x/a").file(
        "@.archive/.entries/arc-x/.archive-meta.json",
        r#"{"archived_at": "x", "original_path": "plugins/../../outside"}"#,
    );
    let keep = open(&home);
    done(keep.restore("arc-x", ask()));
    assert_eq!((ids(&keep), home.has("outside")), (vec!["a".into()], false));
}

#[test]
fn a_categorys_last_skill_leaves_no_draft_behind() {
    let home = Home::default();
    let (keep, before) = (open(home.skills(&["kit/writing/edit"])), home.tree("@"));
    assert_eq!((done(keep.uninstall(&["edit"], None, ask())).events.len(), ids(&keep)), (1, vec![]));
    assert_eq!((done(keep.restore("edit", ask())).events.len(), home.tree("@")), (1, before));
}

#[test]
fn a_stray_file_hides_no_entry() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a"]));
    done(keep.uninstall(&["a"], None, ask()));
    home.file("@.archive/kit/Thumbs.db", "");
    assert_eq!(done(keep.restore("a", ask())).ids, ["kit/a"]);
}

#[test]
fn what_was_moved_back_by_hand_or_leads_nowhere_can_be_uninstalled() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a"]).link("@gone", "nowhere"));
    done(keep.uninstall(&["a"], None, ask()));
    home.rename("@.archive/kit/skills/a", "@kit/skills/a");
    assert_eq!(done(keep.uninstall(&["a", "gone"], None, ask())).ids, ["kit/a", "gone"]);
    assert_eq!((keep.archive().unwrap().len(), problems(&keep)), (2, vec![]));
}

#[test]
fn a_manifest_lists_a_skill_only_while_it_is_there() {
    const MANIFEST: &str = "@kit/.claude-plugin/plugin.json";
    let whole = "{\r\n  \"name\": \"kit\",\r\n  \"skills\": [\r\n    \"./skills/x/a\",\r\n    \"./skills/x/b/\"\r\n  ]\r\n}\r\n";
    let home = Home::default();
    let keep = open(home.skills(&["kit/x/a", "kit/x/b"]).file(MANIFEST, whole));
    done(keep.uninstall(&["a"], None, ask()));
    assert_eq!(
        (home.read(MANIFEST), crate::problems(&keep)),
        (whole.replace("    \"./skills/x/a\",\r\n", ""), vec![])
    );
    done(keep.restore("a", ask()));
    assert_eq!(home.read(MANIFEST), whole);

    done(keep.uninstall(&["a", "b"], None, ask()));
    assert!(!home.read(MANIFEST).contains("skills/x") && crate::problems(&keep).is_empty());
    ["a", "b"].iter().for_each(|name| drop(done(keep.restore(name, ask()))));
    assert_eq!(crate::ids(&keep), ["kit/x/a", "kit/x/b"]);
}

#[test]
fn the_last_listed_skill_does_not_make_way_for_unlisted_ones() {
    let home = Home::default();
    home.skills(&["kit/x/a", "kit/x/retired"])
        .file("@kit/.claude-plugin/plugin.json", r#"{"skills": ["./skills/x/a"]}"#);
    let keep = open(&home);
    done(keep.uninstall(&["a"], None, ask()));
    assert!(!crate::ids(&keep).contains(&"kit/x/retired".to_owned()));
}

#[test]
fn a_rename_takes_along_no_entries_of_an_earlier_namesake_and_overwrites_none() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/old", "kit/rest", "box/a"]));
    ["kit/old", "kit", "box"].iter().for_each(|id| drop(done(keep.uninstall(&[id], None, ask()))));
    home.skills(&["new/a", "new/b"]);
    done(keep.uninstall(&["new/a"], None, ask()));
    for (from, to) in [("new", "kit"), ("kit", "box")] {
        done(keep.rename(from, to, ask()));
    }
    let items = Vec::from_iter(keep.archive().unwrap().into_iter().map(|entry| entry.item));
    assert_eq!(items, ["box/a", "box", "kit", "kit/old"]);
    done(keep.restore("box/a", ask()));
    assert_eq!(crate::ids(&keep), ["box/a", "box/b"]);
}
