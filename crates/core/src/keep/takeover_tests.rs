//! A take-over, and each way out of one, cut off at every write.

#![cfg(unix)]

use skillkeep_testkit::Home;

use crate::disk::fault::{self, Fault};
use crate::{Acceptance, Decision, Host, Options, Outcome, Result, Skillkeep};

const YES: Options = Options { dry_run: false, consent: true, seen: false, attended: false };
const CONFIG: &str = ".codex/config.toml";
const SWITCHED_ON: &str = "[plugins.\"kit@shop\"]\nenabled = true # Mine.\n";

type Call = fn(&Skillkeep) -> Result<Outcome>;

fn take_over(keep: &Skillkeep) -> Result<Outcome> {
    match keep.take_over(&["kit"], YES)? {
        Outcome::Undecided(Decision::Review { stage }) => keep.commit(&stage, &Acceptance::default(), YES),
        outcome => Ok(outcome),
    }
}

fn copies_loaded(home: &Home) -> usize {
    usize::from(home.read(CONFIG).contains("true"))
        + usize::from(home.path(".codex/skills/greet/SKILL.md").exists())
}

#[test]
fn the_agent_always_has_the_plugin_and_has_it_once_after_the_next_mount_pass() {
    let calls: [Call; 5] = [
        take_over,
        |keep| keep.undo(None, YES),
        |keep| keep.eject(&["codex"], YES),
        |keep| keep.disconnect(&["codex"], YES),
        |keep| keep.uninstall(&["kit"], None, YES),
    ];
    for (number, call) in calls.iter().enumerate() {
        for writes in 0.. {
            let home = Home::default();
            home.plugin_at(".codex/plugins/cache/shop/kit/1", "1", &["greet"]).file(CONFIG, SWITCHED_ON);
            let keep = Skillkeep::open(&Host::new(home.path(""), []), None).unwrap();
            keep.connect(&["codex"], YES).unwrap();
            (number > 0).then(|| take_over(&keep).unwrap());
            let (_, has_failed) = fault::with(Fault::From(writes), || call(&keep));
            assert!(copies_loaded(&home) > 0, "call {number}, write {writes}");
            keep.mount(false, YES).unwrap();
            assert_eq!(copies_loaded(&home), 1, "call {number}, write {writes}");
            keep.disconnect(&["codex"], YES).unwrap();
            assert_eq!(home.read(CONFIG), SWITCHED_ON, "call {number}, write {writes}");
            if !has_failed {
                break;
            }
        }
    }
}
