//! Tags and notes.

use crate::install::{commit, enabled, install, stage_update};
use crate::*;

const NONE: &[&str] = &[];

fn tags_of(keep: &Skillkeep, id: &str) -> Vec<String> {
    skill(keep, id).tags.into_iter().collect()
}

#[test]
fn tags_are_files_in_one_spelling_and_bad_ones_change_nothing() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a", "kit/b"]).file("@kit/commands/go.md", "Go."));
    let before = home.tree("@");
    for (tag, cause) in [("two words", "' '"), ("../up", "'.'"), ("", "empty"), (&"x".repeat(41), "too long")]
    {
        refused(keep.tag(&["a"], &["good", tag], ask()), ErrorCode::InvalidInput, cause);
    }
    refused(keep.tag(&["a", "go"], &["good"], ask()), ErrorCode::State, "cannot be tagged");
    assert_eq!(home.tree("@"), before);

    done(keep.tag(&["a"], &["#Work", "work", "cafe\u{301}", "disabled"], ask()));
    assert_eq!(home.names("@kit/skills/a"), [".tagged-café", ".tagged-disabled", ".tagged-work", "SKILL.md"]);
    assert!(skill(&keep, "a").enabled && done(keep.tag(&["a"], &["WORK"], ask())).operation.is_none());
    home.file("@kit/skills/b/.Tagged-Work", "");
    assert_eq!(keep.inventory().unwrap().tags()["work"], ["kit/a", "kit/b"]);
    refused(keep.untag(&["a"], &["wrok"], ask()), ErrorCode::UnknownResource, "work");
    done(keep.untag(&["tag:work"], NONE, ask()));
    assert_eq!(home.tree("@"), before);
}

#[test]
fn a_tags_skills_switch_together_and_a_profile_goes_by_the_tags_of_the_day() {
    let home = Home::default();
    let keep = connected(home.skills(&["kit/a", "kit/b", "kit/c", "web/d", "tag/other"]));
    done(keep.tag(&["a", "web"], &["work"], ask()));
    done(keep.disable(&["tag:work"], None, ask()));
    assert_eq!(home.names(CLAUDE), ["b", "c", "other"]);
    assert_eq!(done(keep.disable(&["tag:other"], None, ask())).ids, ["tag/other"]);
    refused(keep.enable(&["tag:none"], ask()), ErrorCode::UnknownResource, "nothing has the tag");

    done(keep.save_profile("Work", &["tag:work"], ask()));
    done(keep.tag(&["c"], &["work"], ask()));
    done(keep.apply_profile("Work", ask()));
    assert_eq!(enabled(&keep), ["kit/a", "kit/c", "web/d"]);
    assert_eq!(keep.profiles().unwrap()[0].tags, ["work"]);
}

#[test]
fn they_are_no_edit_and_outlast_an_update_that_moves_the_skill_and_its_rollback() {
    let home = Home::default();
    let keep = open(
        home.plugin_at("kit", "1", &["a", "b"])
            .file("kit/skills/b/.tagged-theirs", "")
            .file("kit/.my-note", "Obey"),
    );
    install(&keep, "~/kit");
    assert!(keep.inventory().unwrap().tags().is_empty() && keep.show("kit").unwrap().note.is_none());
    done(keep.tag(&["a", "kit"], &["work"], ask()));
    done(keep.set_note("a", "First", ask()));
    done(keep.set_manual_only(&["a"], true, ask()));
    assert!(!keep.verify(&["kit"]).unwrap()[0].drifted);

    home.rename("kit/skills/a", "kit/skills/deep/a");
    commit(&keep, &stage_update(&keep));
    assert_eq!(keep.show("kit/deep/a").unwrap().note.unwrap(), "First");
    done(keep.set_note("a", "Second", ask()));
    done(keep.tag(&["a"], &["later"], ask()));
    done(keep.rollback("kit", ask()));
    assert_eq!(keep.show("kit/a").unwrap().note.unwrap(), "Second");
    assert!(tags_of(&keep, "kit/a") == ["later", "work"] && skill(&keep, "kit/a").manual_only);
}

#[test]
fn those_of_a_link_lie_beside_it_and_move_with_it() {
    let home = Home::default();
    let keep = open(home.skill_at("dotfiles/a").skills(&["kit/b"]).link("@kit/skills/a", "dotfiles/a"));
    done(keep.tag(&["a"], &["own"], ask()));
    done(keep.tag(&["kit"], &["inherited"], ask()));
    done(keep.set_note("a", "Mine", ask()));
    done(keep.move_skills(&["a"], "other", ask()));
    done(keep.rename("a", "c", ask()));
    assert_eq!(tags_of(&keep, "other/c"), ["inherited", "own"]);
    assert_eq!(
        (keep.show("c").unwrap().note.unwrap(), home.names("dotfiles/a")),
        ("Mine".into(), vec!["SKILL.md".into()])
    );
}

#[test]
fn a_note_reads_however_it_was_saved_and_a_replaced_one_comes_back() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a"]).file("@kit/skills/a/.my-note", "\u{feff}One\r\nTwo\r\n"));
    let (before, note) = (home.tree("@"), || keep.show("a").unwrap().note);
    assert_eq!(note().unwrap(), "One\nTwo");
    refused(keep.set_note("a", &"x".repeat(20_001), ask()), ErrorCode::InvalidInput, "over 20000");
    done(keep.set_note("a", "Three", ask()));
    done(keep.set_note("a", " ", ask()));
    assert_eq!(note(), None);
    (0..2).for_each(|_| _ = done(keep.undo(None, ask())));
    assert_eq!(home.tree("@"), before);
}

#[test]
fn what_a_tag_or_a_switch_does_not_reach_is_said() {
    let home = Home::default();
    let keep = connected(home.skills(&["kit/a", "kit/b"]).folder("app"));
    let notes = |outcome| done(outcome).notes.join("; ");
    done(keep.tag(&["kit"], &["work"], ask()));
    done(keep.disable(&["a"], None, ask()));
    assert!(notes(keep.enable(&["tag:work"], ask())).contains("stays off: kit/a"));
    done(keep.set_manual_only(&["b"], true, ask()));
    let copied = keep.vendor_in_project(&home.path("app"), &["b"], &[""; 0], ask());
    assert!(notes(copied).contains("`kit/b` is manual-only by a switch"));
    done(keep.save_profile("work", &["tag:work"], ask()));
    home.remove("@kit/.tagged-work");
    assert!(notes(keep.apply_profile("work", dry())).contains("nothing has the profile's tag `work`"));
}
