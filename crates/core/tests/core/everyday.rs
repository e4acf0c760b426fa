//! What the window relies on from day to day: the order of results, what is unread, and the undo key.

use serde_json::Value;
use skillkeep_core::{ErrorCode, Event, Progress};
use skillkeep_testkit::{Home, folder_of};

use crate::{ask, cycle, done, open, refused, yes};

/// The window's own search is tested with the same file.
const SEARCH_CASES: &str = include_str!("../../../../ui/src/shared/search-cases.json");

#[test]
fn results_are_ranked_as_in_the_window() {
    let (home, cases) = (Home::default(), serde_json::from_str::<Value>(SEARCH_CASES).unwrap());
    for (id, description) in cases["skills"].as_object().unwrap() {
        let name = id.rsplit('/').next().unwrap();
        let text = format!("---\nname: {name}\ndescription: {description}\n---\n");
        home.file(&format!("{}/SKILL.md", folder_of(id)), text);
    }
    for (id, description) in cases["commands"].as_object().unwrap() {
        home.file(&format!("@{id}.md"), format!("---\ndescription: {description}\n---\nGo.\n"));
    }
    let inventory = open(&home).inventory().unwrap();
    for (query, expected) in cases["results"].as_object().unwrap() {
        assert_eq!(Value::from(inventory.search(query)), *expected, "{query}");
    }
}

#[test]
fn a_plugin_is_ranked_by_the_best_thing_in_it() {
    let home = Home::default();
    home.plugin_at("shop/plugins/tdd-workflows", "1.0.0", &["cycle"]).plugin_at(
        "shop/plugins/zoo",
        "1.0.0",
        &["a-tdd-guide", "tdd"],
    );
    let keep = open(&home);
    keep.add_source("~/shop", ask(), &Progress::default()).unwrap();
    let found = keep.search("tdd").unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|it| &it.offer.name)), ["zoo", "tdd-workflows"]);
    assert_eq!(found[0].matching_skills, ["tdd", "a-tdd-guide"]);
}

#[test]
fn what_the_user_did_is_unread_only_if_it_broke_something() {
    let home = Home::default();
    home.skills(&["kit/base", "kit/user", "kit/spare"]).needs("kit/user", "base", "");
    let keep = open(&home);
    cycle(&keep);
    home.skills(&["kit/dropped-in"]);
    done(keep.create_skill("mine/new", Some("Does it."), ask()));
    done(keep.rename("mine/new", "newer", ask()));
    done(keep.uninstall(&["spare"], None, ask()));
    done(keep.uninstall(&["base"], None, yes()));
    let events = keep.events().unwrap();
    let unread = Vec::from_iter(events.iter().filter(|event| !event.acknowledged).map(Event::headline));
    assert_eq!(unread, ["New skill: kit/dropped-in", "Skill removed: kit/base"]);
    assert_eq!(events.len(), 5);
}

#[test]
fn the_undo_key_passes_over_what_cannot_be_undone_and_says_so() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a", "kit/b"]));
    done(keep.disable(&["a"], None, ask()));
    done(keep.uninstall(&["b"], None, ask()));
    done(keep.delete_archived(&[&keep.archive().unwrap()[0].id], yes()));
    refused(keep.undo(None, ask()), ErrorCode::State, "permanently");

    let report = done(keep.undo_latest_possible(ask()));
    assert_eq!(report.summary, "Undid: Disabled kit/a");
    assert!(report.notes[0].contains("\"Uninstalled kit/b\", which cannot be undone"), "{:?}", report.notes);
    assert!(!home.has("@kit/skills/a/.disabled"));
    refused(keep.undo_latest_possible(ask()), ErrorCode::State, "permanently");
}

#[test]
fn the_undo_key_does_not_pass_over_a_record_that_cannot_be_read() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a", "kit/b"]));
    done(keep.disable(&["a"], None, ask()));
    done(keep.disable(&["b"], None, ask()));
    let latest = home.names(".skillkeep/runtime/history").pop().unwrap();
    home.file(&format!(".skillkeep/runtime/history/{latest}"), "{");
    refused(keep.undo_latest_possible(ask()), ErrorCode::State, "damaged");
    assert!(home.has("@kit/skills/a/.disabled"));
}
