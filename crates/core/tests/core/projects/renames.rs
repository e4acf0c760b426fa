//! Profiles and projects keep their skills through renames and moves.

use super::*;
use crate::install::{enabled, file_url, install};
use crate::*;

#[test]
fn a_project_keeps_its_own_skills_and_one_undo_takes_the_lock_back() {
    let home = home_with_app(&["own/a", "own/b"]);
    let keep = connected(home.plugin_at("@kit", "1", &["c", "d"]));
    done(keep.use_in_project(&home.path("app"), &["a", "kit"], ask()));
    let before = home.read("app/skillkeep.lock");
    let preview = done(keep.rename("a", "first", dry()));
    assert_eq!(preview.notes, ["this also changes `skillkeep.lock` in the project app"]);
    assert_eq!(done(keep.rename("a", "first", ask())).notes, preview.notes);
    done(keep.undo(None, ask()));
    assert_eq!(home.read("app/skillkeep.lock"), before);

    done(keep.rename("a", "first", ask()));
    done(keep.rename("own", "mine", ask()));
    done(keep.move_skills(&["d"], "mine", ask()));
    done(keep.rename("kit", "box", ask()));
    assert_eq!(home.names(IN_APP), ["c", "d", "first"]);
    assert_eq!(
        states(&keep, &home),
        ["box", "mine/d", "mine/first"].map(|id| (id.to_owned(), LockStatus::Local))
    );
}

#[test]
fn an_entry_with_a_source_stays_as_teammates_need_it() {
    let (forge, home) = (Home::bare(), home_with_app(&[]));
    let keep = connected(&home);
    install(&keep, &file_url(forge.plugin_at("kit", "1", &["a", "b"]).commit_all("kit"), "kit"));
    done(keep.use_in_project(&home.path("app"), &["a"], ask()));
    let before = home.read("app/skillkeep.lock");
    done(keep.rename("kit", "box", ask()));
    assert_eq!((home.read("app/skillkeep.lock"), home.names(IN_APP)), (before.clone(), vec!["a".into()]));
    done(keep.rename("a", "mine", ask()));
    assert_eq!(home.names(IN_APP), ["mine"]);
    done(keep.rename("mine", "a", ask()));
    assert_eq!(home.read("app/skillkeep.lock"), before);
}

#[test]
fn a_profile_gives_the_same_skills_afterwards() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a", "kit/b", "kit/c", "web/d", "web/e"]));
    done(keep.disable(&["b"], None, ask()));
    done(keep.set_manual_only(&["a"], true, ask()));
    done(keep.save_profile("all", &[""; 0], ask()));
    done(keep.save_profile("kit", &["kit"], ask()));
    done(keep.rename("a", "first", ask()));
    done(keep.move_skills(&["c"], "web", ask()));
    done(keep.move_skills(&["d"], "kit", ask()));
    assert_eq!(done(keep.rename("kit", "box", ask())).notes, [""; 0]);
    assert!(keep.profiles().unwrap()[0].active);

    done(keep.set_manual_only(&["first"], false, ask()));
    done(keep.apply_profile("kit", ask()));
    assert_eq!(enabled(&keep), ["box/b", "box/first", "web/c"]);
    done(keep.apply_profile("all", ask()));
    assert_eq!(enabled(&keep), ["box/d", "box/first", "web/c", "web/e"]);
    assert!(skill(&keep, "first").manual_only);
}
