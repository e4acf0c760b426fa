use skillkeep_core::{Decision, ErrorCode};

use super::*;
use crate::install::enabled;
use crate::*;

#[test]
fn applying_writes_only_markers_and_is_one_step() {
    let home = home_with_app(&["code/a", "code/b", "prose/c", "prose/d"]);
    let keep = connected(&home);
    done(keep.disable(&["prose", "b"], Some("later"), ask()));
    done(keep.save_profile("coding", &[""; 0], ask()));
    done(keep.save_profile("writing", &["c"], ask()));
    let (before, profiles) = (home.tree("@"), keep.profiles().unwrap());
    assert_eq!(
        (profiles[0].active, profiles[1].enables.join(" "), profiles[1].disables.join(" ")),
        (true, "prose".into(), "code prose/d".into())
    );

    let report = done(keep.apply_profile("writing", ask()));
    assert!(
        report.changes.iter().all(|change| change.path.ends_with(".disabled") || !change.agents.is_empty())
    );
    assert_eq!((enabled(&keep), home.names(CLAUDE)), (vec!["prose/c".into()], vec!["c".into()]));
    done(keep.undo(None, ask()));
    assert_eq!(home.tree("@"), before);
    done(keep.delete_profile("coding", ask()));
    refused(keep.apply_profile("coding", ask()), ErrorCode::UnknownResource, "no profile");
    done(keep.undo(None, ask()));
    assert!(keep.profiles().unwrap()[0].active);
}

#[test]
fn a_profile_asks_before_it_breaks_something_and_a_broken_one_hides_no_other() {
    let home = home_with_app(&["kit/a", "kit/b"]);
    home.needs("kit/a", "b", "")
        .file(".skillkeep/profiles/bad.json", "{")
        .file(".skillkeep/profiles/one.json", r#"{"enabled": ["kit/a", "gone"]}"#);
    let keep = open(&home);
    refused(keep.apply_profile("bad", ask()), ErrorCode::Config, "bad.json");
    refused(keep.save_profile("../up", &["a"], ask()), ErrorCode::InvalidInput, "cannot be a name");
    assert!(matches!(undecided(keep.apply_profile("one", ask())), Decision::Dependents { .. }));
    assert_eq!(done(keep.apply_profile("one", yes())).notes, ["the library lacks gone"]);
}
