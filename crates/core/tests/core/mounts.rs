use skillkeep_core::*;
use skillkeep_testkit::Home;

use crate::*;

#[test]
fn nothing_is_written_to_an_agent_until_it_is_connected() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a"]).folder(".claude"));
    done(keep.mount(true, ask()));
    done(keep.run_cycle(ask()));
    assert_eq!(home.names(".claude"), [""; 0]);
    done(keep.connect(&["claude-code"], ask()));
    assert_eq!(std::fs::read_link(home.path(".claude/skills/a")).unwrap(), home.path("@kit/skills/a"));
    assert_eq!(done(keep.mount(false, ask())).changes, []);
    home.remove("@kit/skills/a");
    done(keep.mount(false, ask()));
    assert_eq!(home.names(CLAUDE), [""; 0]);
}

#[test]
fn a_handwritten_skill_or_foreign_link_is_untouched_and_a_conflict() {
    let home = Home::default();
    home.skills(&["kit/mine", "kit/linked", "kit/broken", "kit/file", "kit/free"])
        .skill_at(".claude/skills/mine")
        .skill_at("elsewhere");
    home.link(".claude/skills/linked", "elsewhere")
        .link(".claude/skills/broken", "nowhere")
        .file(".claude/skills/FILE", "x");
    home.link(".claude/skills/my-alias", "@kit/skills/gone").link(".claude/skills/my-kit", "@kit");
    let (keep, before) = (open(&home), home.tree(".claude"));

    let report = done(keep.connect(&["claude-code"], ask()));
    assert_eq!(
        report.conflicts.iter().map(|conflict| conflict.skill.as_deref().unwrap()).collect::<Vec<_>>(),
        ["kit/broken", "kit/file", "kit/linked", "kit/mine"]
    );
    assert_eq!(keep.presence("mine").unwrap()[0].state, PresenceState::Conflict);
    assert!(home.has(".claude/skills/free"));
    done(keep.disable(&["kit"], None, ask()));
    assert_eq!(home.tree(".claude"), before);
}

#[test]
fn the_agents_folder_may_be_a_link_into_dotfiles() {
    let home = Home::default();
    home.skills(&["kit/a"])
        .skill_at("dotfiles/deep/skills/own")
        .commit_all("dotfiles")
        .link(CLAUDE, "dotfiles/deep/skills");
    let keep = connected(&home);
    assert!(home.read(".claude/skills/a/SKILL.md").contains("name: a"));
    done(keep.disconnect(&["claude-code"], ask()));
    assert!(home.path(CLAUDE).is_symlink());
    assert_eq!(home.git("dotfiles", &["status", "--porcelain"]), "");
}

#[test]
fn disconnecting_one_agent_does_not_strip_another_in_the_same_folder() {
    for (agents, folder) in [(["cline", "warp"], ".agents"), (["claude-code", "codex"], ".claude")] {
        let home = Home::default();
        let keep = open(home.skills(&["kit/a"]).folder(CLAUDE).link(".codex/skills", CLAUDE));
        let before = (home.has(folder), home.tree(folder));
        done(keep.connect(&agents[..1], ask()));
        done(keep.connect(&agents[1..], ask()));
        assert!(done(keep.disconnect(&agents[..1], ask())).notes[0].contains("still sees"));
        assert!(home.has(&format!("{folder}/skills/a")));
        done(keep.disconnect(&agents[1..], ask()));
        assert_eq!((home.has(folder), home.tree(folder)), before);
    }
}

#[test]
fn a_skill_that_links_back_into_the_agents_folder_is_left_there() {
    let home = Home::default();
    home.skill_at(".claude/skills/mine")
        .skill_at(".claude/skills/other")
        .link("@kit/skills/mine", ".claude/skills/mine")
        .link("@kit/skills/alias", ".claude/skills/other");
    let (keep, before) = (open(&home), home.tree(".claude"));
    assert_eq!(done(keep.connect(&["claude-code"], ask())).conflicts, []);
    assert_eq!(keep.presence("mine").unwrap()[0].state, PresenceState::Original);
    assert!(done(keep.disable(&["mine"], None, ask())).conflicts[0].message.contains("still finds it"));
    done(keep.uninstall(&["mine", "alias"], None, ask()));
    done(keep.disconnect(&["claude-code"], ask()));
    assert_eq!(home.tree(".claude"), before);
}

#[test]
fn an_agents_folder_linked_into_the_library_does_not_feed_on_itself() {
    let home = Home::default();
    let keep =
        connected(home.skills(&["kit/a"]).skill_at(".claude/skills/own").link("@claude/skills", CLAUDE));
    assert_eq!(done(keep.mount(false, ask())).changes, []);
    assert_eq!(
        (ids(&keep), home.names(CLAUDE)),
        (vec!["claude/own".into(), "kit/a".into()], vec!["a".into(), "own".into()])
    );
    home.link(".codex/skills", "@kit/skills");
    refused(keep.connect(&["codex"], ask()), ErrorCode::Config, "points into the library");
}

#[test]
fn linking_that_fails_half_way_harms_nothing() {
    // The second skill of this name needs a qualified one, which is too long for the filesystem.
    let (bundle, name) = ("m".repeat(200), "n".repeat(100));
    let home = Home::default();
    home.skills(&[&format!("a/{name}"), &format!("{bundle}/{name}"), "z/last"])
        .skill_at(".claude/skills/own");
    let (keep, before) = (open(&home), home.tree(".claude"));
    let report = done(keep.connect(&["claude-code"], ask()));
    assert!(report.conflicts.len() == 1 && report.conflicts[0].failed, "{:?}", report.conflicts);
    assert_eq!(home.names(CLAUDE), ["last", &name, "own"]);
    done(keep.disconnect(&["claude-code"], ask()));
    assert_eq!(home.tree(".claude"), before);
}

#[test]
fn disconnecting_leaves_the_folder_as_it_was_found() {
    for existing in ["unrelated", ".claude", CLAUDE, ".claude/skills/own"] {
        let home = Home::default();
        let before = (home.skills(&["kit/a"]).folder(existing).has(".claude"), home.tree(".claude"));
        done(connected(&home).disconnect(&["claude-code"], ask()));
        assert_eq!((home.has(".claude"), home.tree(".claude")), before, "{existing}");
    }
}

#[test]
fn a_link_keeps_its_name_when_a_rival_arrives() {
    let home = Home::default();
    let keep = connected(home.skills(&["z/setup"]));
    home.skills(&["a/setup", "a/synced"]);
    done(keep.mount(false, ask()));
    assert_eq!(home.names(CLAUDE), ["a-setup", "a-synced", "setup"]);
    assert_eq!(std::fs::read_link(home.path(".claude/skills/setup")).unwrap(), home.path("@z/skills/setup"));
}

#[test]
fn a_missing_library_is_an_error_and_strips_no_links() {
    for gone in [".skillkeep", ".skillkeep/plugins"] {
        let home = Home::default();
        connected(home.skills(&["kit/a"]));
        refused(open(home.rename(gone, "away")).mount(false, ask()), ErrorCode::Read, "plugins");
        assert!(home.has(".claude/skills/a") && !home.has(gone));
    }
}

#[test]
fn connections_belong_to_one_library_and_outlive_its_runtime_folder() {
    let home = Home::default();
    let keep = connected(home.skills(&["kit/a"]).skill_at("other/plugins/kit/skills/b"));
    done(Skillkeep::open(&host(&home), Some(&home.path("other"))).unwrap().mount(true, ask()));
    assert_eq!(home.names(CLAUDE), ["a"]);
    home.remove(".skillkeep/runtime").remove(".claude");
    done(keep.mount(false, ask()));
    assert_eq!(home.names(CLAUDE), ["a"]);
}

#[test]
fn a_one_skill_bundle_that_grows_keeps_no_stale_link() {
    let home = Home::default();
    let keep = connected(home.skill_at("@solo"));
    home.rename("@solo/SKILL.md", "@solo/skills/solo/SKILL.md");
    done(keep.mount(false, ask()));
    assert_eq!(std::fs::read_link(home.path(".claude/skills/solo")).unwrap(), home.path("@solo/skills/solo"));
}

#[test]
fn the_users_own_links_into_the_library_stay_and_displace_nothing() {
    let home = Home::default();
    let keep = connected(home.skills(&["kit/a", "kit/b"]).link(".claude/skills/a", "@kit/skills/a"));
    home.link(".claude/skills/alias", "@kit/skills/b");
    assert_eq!(done(keep.mount(false, ask())).changes, []);
    done(keep.disconnect(&["claude-code"], ask()));
    assert_eq!(home.names(CLAUDE), ["a", "alias"]);
}
