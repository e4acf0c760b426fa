use skillkeep_core::Decision;

use super::*;
use crate::open;

/// Installs the entries that the archive itself holds, and returns how many it lists.
fn install_local(keep: &Skillkeep, name: &str) -> usize {
    let source = skillkeep_testkit::corpus_archive(name).display().to_string();
    let (staged, listed) = match keep.stage(&request(&source, &[]), ask(), &Progress::default()).unwrap() {
        Staging::Staged(stage) => (*stage, 1),
        Staging::Undecided(Decision::Select { offers, .. }) => {
            let local: Vec<&str> =
                offers.iter().filter(|offer| !offer.remote).map(|offer| offer.name.as_str()).collect();
            (try_stage(keep, &request(&source, &local)).unwrap(), offers.len())
        }
        Staging::Undecided(other) => panic!("{other:?}"),
    };
    assert_eq!(commit(keep, &staged).failures, []);
    assert!(keep.verify(NONE).unwrap().iter().all(|drift| !drift.drifted));
    listed
}

#[test]
#[ignore = "it needs SKILLKEEP_CORPUS; scripts/test runs it"]
fn the_corpus_installs_with_its_counts() {
    for (name, entries, bundles, skills) in
        [("wshobson-agents", 92, 91, 181), ("superpowers", 1, 1, 14), ("mattpocock-skills", 1, 1, 22)]
    {
        let home = Home::default();
        let keep = open(&home);
        let listed = install_local(&keep, name);
        let inventory = keep.inventory().unwrap();
        assert_eq!(
            (listed, inventory.bundles.len(), inventory.skills.len()),
            (entries, bundles, skills),
            "{name}"
        );
    }
}

#[test]
#[ignore = "it needs SKILLKEEP_CORPUS; scripts/test runs it"]
fn the_official_marketplace_s_local_plugins_install() {
    let home = Home::default();
    let keep = open(&home);
    let listed = install_local(&keep, "claude-plugins-official");
    let inventory = keep.inventory().unwrap();
    let named = |name: &str| inventory.skills.iter().filter(|skill| skill.name == name).count();
    assert_eq!((listed, inventory.bundles.len(), named("access"), named("configure")), (286, 53, 3, 3));
}
