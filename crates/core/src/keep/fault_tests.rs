//! Fails each filesystem call of each operation in turn: once, as a passing error would, and for
//! good, which leaves the disk as a kill would.

#![cfg(unix)]

use std::collections::BTreeMap;
use std::path::PathBuf;

use skillkeep_testkit::{Home, Node};

use crate::disk::fault::{self, Fault};
use crate::{Host, Options, Outcome, Result, Skillkeep};

const CONSENT: Options = Options { dry_run: false, consent: true, seen: false };

fn library() -> (Home, Skillkeep) {
    let home = Home::default();
    home.skills(&["kit/a", "kit/b", "kit/c", "old/x"])
        .folder("@kit/skills/draft")
        .file("@kit/skills/b/.disabled", "why");
    home.skill_at(".claude/skills/own").file(".skillkeep/config.yaml", "skills_state:\n  disabled: [a]\n");
    let keep = Skillkeep::open(&Host::new(home.path(""), []), None).unwrap();
    keep.connect(&["claude-code"], CONSENT).unwrap();
    keep.uninstall(&["old"], None, CONSENT).unwrap();
    (home, keep)
}

/// The library without what differs from run to run: its runtime folder and the times in records.
fn state(home: &Home) -> BTreeMap<PathBuf, Option<Node>> {
    let kept = home.tree(".skillkeep").into_iter().filter(|(path, _)| !path.starts_with("runtime"));
    kept.map(|(path, node)| (path.clone(), Some(node).filter(|_| !path.ends_with(".archive-meta.json"))))
        .collect()
}

fn check(operation: impl Fn(&Skillkeep) -> Result<Outcome>) {
    let (home, keep) = library();
    let (before, own) = (state(&home), home.tree(".claude/skills/own"));
    operation(&keep).unwrap();
    let after = state(&home);
    for fault_at in [Fault::Once, Fault::From] {
        for call in 0.. {
            let (home, keep) = library();
            let (result, was_reached) = fault::with(fault_at(call), || operation(&keep));
            // Recovery is cut off at each of its own calls too, until it gets through.
            (0..).find(|call| !fault::with(Fault::From(*call), || keep.lock().map(drop)).1);
            let expected = if result.is_ok() { &after } else { &before };
            assert_eq!(state(&home), *expected, "{:?} gave {result:?}", fault_at(call));
            assert_eq!(home.tree(".claude/skills/own"), own);
            if !was_reached {
                assert!(call > 3 && result.is_ok());
                break;
            }
        }
    }
}

#[test]
fn switching() {
    check(|keep| keep.disable(&["a", "b", "c"], None, CONSENT));
    check(|keep| keep.enable(&["b"], CONSENT));
}

#[test]
fn archiving() {
    check(|keep| keep.uninstall(&["a", "b"], None, CONSENT));
    check(|keep| keep.restore("old", CONSENT));
    check(|keep| keep.delete_archived(&["old"], CONSENT));
}

#[test]
fn organising() {
    check(|keep| keep.move_skills(&["a", "b"], "new", CONSENT));
    check(|keep| keep.rename("a", "z", CONSENT));
}

#[test]
fn setting_up_and_migrating() {
    check(|keep| keep.set_up("draft", Some("Drafts."), CONSENT));
    check(|keep| keep.migrate(None, CONSENT));
}

#[test]
fn undoing_and_disconnecting() {
    check(|keep| keep.undo(None, CONSENT));
    check(|keep| keep.disconnect(&["claude-code"], CONSENT));
}
