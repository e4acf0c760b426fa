//! The deprecated names are hidden from the documentation, so a new recording of the API would miss them.

#![allow(deprecated)]

use skillkeep_core::Standing::{Missing, Synced};
use skillkeep_core::{Roster, Whereabouts};

use crate::*;

#[test]
fn released_names_keep_working() {
    let home = Home::default();
    let (keep, app) = (open(home.folder("app")), home.path("app"));
    assert!(Synced.is_settled() && !Missing.is_settled());
    refused(keep.settle_edit("none", true, ask()), ErrorCode::UnknownResource, "no edit");

    done(keep.found_adept(&app, "auth", None, ask()));
    let Roster { adepts, .. } = keep.adepts(&app).unwrap();
    assert_eq!(adepts[0].slug, "auth");
    done(keep.add_project(&app, ask()));
    assert_eq!(keep.projects().unwrap()[0].state, Whereabouts::Present);
}
