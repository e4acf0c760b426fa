use skillkeep_core::*;
use skillkeep_testkit::Home;

use crate::*;

#[test]
fn quick_setup_writes_only_what_is_missing_and_mounts_at_once() {
    let home = Home::default();
    let keep = connected(
        home.file("@kit/skills/My Notes/dashboard.yaml", "title: Mine\n")
            .file("@kit/skills/My Notes/TODO_NEWSKILL", ""),
    );
    assert!(matches!(undecided(keep.set_up("My Notes", None, ask())), Decision::Description { .. }));
    let description = "Use: \"quotes\" # and\n---\nname: evil $(x) \u{1b}[0m";
    done(keep.set_up("My Notes", Some(description), ask()));

    assert_eq!(home.names("@kit/skills/My Notes"), ["SKILL.md", "dashboard", "dashboard.yaml"]);
    assert_eq!(home.read("@kit/skills/My Notes/dashboard.yaml"), "title: Mine\n");
    let made = skill(&keep, "My Notes");
    assert_eq!(
        (made.name.as_str(), made.description.as_deref(), problems(&keep)),
        ("my-notes", Some(description), vec![])
    );
    assert_eq!(home.names(CLAUDE), ["My Notes"]);
    assert_eq!(done(keep.set_up("My Notes", Some("Other."), ask())).changes, []);
}

#[test]
fn a_new_skill_needs_a_good_free_name() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a"]).skill_at("@solo"));
    refused(keep.create_skill("kit/My Skill", Some("x"), ask()), ErrorCode::InvalidInput, "`my-skill`");
    refused(keep.create_skill("../x", Some("x"), ask()), ErrorCode::InvalidInput, "is not a valid name");
    refused(keep.create_skill("kit/a", Some("x"), ask()), ErrorCode::State, "already exists");
    refused(keep.create_skill("solo/b", Some("x"), ask()), ErrorCode::State, "single skill");
    done(keep.set_up("personal/new", Some("New."), ask()));
    done(keep.add_setup_skill(ask()));
    assert_eq!(
        (ids(&keep), problems(&keep)),
        (vec!["kit/a".into(), "personal/new".into(), "skillkeep/skill-setup".into(), "solo".into()], vec![])
    );
}

#[test]
fn a_starter_reaches_agents_only_once_edited() {
    let (home, file) = (Home::default(), "@garden/skills/overview/SKILL.md");
    let keep = connected(&home);
    done(keep.create_bundle("garden", ask()));
    let detail = keep.show("overview").unwrap();
    assert_eq!(
        (detail.pages[0].label.as_str(), detail.skill.unwrap().hub.unwrap().as_str()),
        ("Start here", "garden")
    );
    done(open(home.file(file, home.read(file).replace('\n', "\r\n"))).mount(false, ask()));
    assert_eq!(home.names(CLAUDE), [""; 0]);
    done(open(home.file(file, home.read(file) + "Mine.\n")).mount(false, ask()));
    assert_eq!(home.names(CLAUDE), ["overview"]);
}

#[test]
fn only_a_new_bundle_that_stayed_empty_gets_a_starter_by_itself() {
    let (home, snapshot) = (Home::default(), ".skillkeep/runtime/plugin_watcher_snapshot.json");
    let keep = open(home.folder("@baseline"));
    cycle(&keep);
    cycle(&open(
        home.folder("@empty").file("@plugin/plugin.json", "{}").folder("@clone/.git").folder("@emptied"),
    ));
    cycle(&open(home.file("@emptied/x", "")));
    cycle(&open(home.remove("@emptied/x")));
    assert_eq!(ids(&keep), [""; 0]);

    let mut seen: serde_json::Value = serde_json::from_str(&home.read(snapshot)).unwrap();
    let since = (jiff::Timestamp::now() - jiff::SignedDuration::from_secs(20)).to_string();
    seen["bundles"]
        .as_object_mut()
        .unwrap()
        .values_mut()
        .filter_map(|bundle| bundle.get_mut("empty_since"))
        .for_each(|time| *time = since.clone().into());
    cycle(&open(home.file(snapshot, seen.to_string())));
    assert_eq!(ids(&keep), ["empty/overview"]);

    done(keep.undo(Some(&keep.history().unwrap()[0].id), ask()));
    cycle(&keep);
    assert_eq!(home.names("@empty"), [""; 0]);
}
