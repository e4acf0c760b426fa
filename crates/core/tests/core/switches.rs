use skillkeep_core::*;
use skillkeep_testkit::Home;

use crate::*;

#[test]
fn a_switch_is_a_marker_and_the_link_follows() {
    let home = Home::default();
    let keep = connected(home.skills(&["kit/a", "kit/b"]));
    let before = home.tree("@");
    done(keep.disable(&["a"], None, ask()));
    assert_eq!(
        (home.read("@kit/skills/a/.disabled").as_str(), home.names(CLAUDE)),
        ("", vec!["b".to_owned()])
    );
    assert_eq!(done(keep.disable(&["a"], None, ask())).operation, None);
    done(keep.disable(&["a"], Some("too chatty"), ask()));
    assert_eq!(keep.show("a").unwrap().reason.unwrap(), "too chatty");
    done(keep.enable(&["a"], ask()));
    assert_eq!((home.tree("@"), home.names(CLAUDE).len()), (before, 2));
}

#[test]
fn a_bundles_switch_leaves_its_skills_markers_alone() {
    let home = Home::default();
    let keep = connected(home.skills(&["kit/a", "kit/b"]));
    done(keep.disable(&["a", "b", "kit"], None, ask()));
    assert_eq!(
        done(keep.enable(&["b"], ask())).notes,
        ["`kit/b` is still off, because its bundle `kit` is disabled"]
    );
    assert!(!skill(&keep, "b").enabled);
    done(keep.enable(&["kit"], ask()));
    assert_eq!(home.names(CLAUDE), ["b"]);
}

#[test]
fn a_linked_checkout_stays_clean() {
    let home = Home::default();
    home.skill_at("repo/skills/inner")
        .skill_at("repo/lone")
        .commit_all("repo")
        .link("@whole", "repo")
        .link("@kit/skills/lone", "repo/lone");
    let (keep, before) = (connected(&home), home.tree("@"));
    for id in ["whole/inner", "whole", "kit/lone"] {
        done(keep.disable(&[id], None, ask()));
        assert_eq!(home.names(CLAUDE).len(), 1, "{id}");
        assert_eq!(home.git("repo", &["status", "--porcelain"]), "");
        assert_eq!(
            (home.has("@.whole.disabled"), home.has("@kit/skills/.lone.disabled")),
            (id == "whole", id == "kit/lone")
        );
        done(keep.enable(&[id], ask()));
        assert_eq!(home.tree("@"), before);
    }
    home.file("repo/lone/.disabled", "");
    assert!(!skill(&keep, "lone").enabled);
    done(keep.enable(&["lone"], ask()));
    assert!(skill(&keep, "lone").enabled);
}

#[test]
fn one_wrong_id_changes_nothing() {
    let home = Home::default();
    let error = refused(
        open(home.skills(&["kit/a"])).disable(&["a", "nope"], None, ask()),
        ErrorCode::UnknownId,
        "`nope`",
    );
    assert_eq!(error.context.unwrap(), "while disabling");
    assert!(!home.has("@kit/skills/a/.disabled"));
}

#[test]
fn a_dry_run_writes_nothing_and_shows_what_the_real_run_does() {
    let home = Home::default();
    let keep = connected(home.skills(&["kit/a", "kit/b", "old/c"]).folder("@kit/skills/draft"));
    let operations: [&dyn Fn(Options) -> Result<Outcome>; 11] = [
        &|options| keep.disable(&["kit"], None, options),
        &|options| keep.enable(&["kit"], options),
        &|options| keep.set_up("draft", Some("Drafts."), options),
        &|options| keep.rename("a", "z", options),
        &|options| keep.move_skills(&["b"], "new", options),
        &|options| keep.uninstall(&["old"], None, options),
        &|options| keep.restore("old", options),
        &|options| keep.undo(None, options),
        &|options| keep.create_bundle("garden", options),
        &|options| keep.mount(true, options),
        &|options| keep.disconnect(&["claude-code"], options),
    ];
    for operation in operations {
        let before = home.tree("");
        let plan = done(operation(dry()));
        assert_eq!(home.tree(""), before, "{}", plan.summary);
        assert!(!plan.changes.is_empty());
        assert_eq!(plan.changes, done(operation(ask())).changes, "{}", plan.summary);
    }
}
