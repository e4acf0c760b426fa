//! Random operations mixed with outside edits never lose content, and leave the mounts as a fresh plan would.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use skillkeep_core::*;
use skillkeep_testkit::{Home, Node, folder_of};

use crate::*;

const BUNDLES: [&str; 3] = ["red", "blue", "green"];
const NAMES: [&str; 3] = ["one", "two", "three"];

/// What to do, and the numbers that choose what to do it to.
type Move = (u8, usize, usize);

#[test]
fn nothing_is_lost_and_the_mounts_follow() {
    let config = Config { cases: 32, max_shrink_iters: 200, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let carried_out = std::cell::Cell::new(0);
    let played = runner.run(&prop::collection::vec((0..18u8, 0..99usize, 0..99usize), 30), |moves| {
        carried_out.set(carried_out.get() + play(&moves));
        Ok(())
    });
    played.unwrap();
    assert!(carried_out.get() > 300, "only {} operations were possible", carried_out.get());
}

/// Returns how many operations changed something.
fn play(moves: &[Move]) -> usize {
    let home = Home::default();
    home.skills(&["red/one", "red/two", "blue/one"])
        .needs("red/two", "one", "")
        .skill_at("repo/three")
        .link("@blue/skills/three", "repo/three");
    let keep = connected(home.skill_at(".claude/skills/own"));
    let (mut written, mut carried_out) = (BTreeSet::new(), 0);
    for (turn, chosen) in moves.iter().enumerate() {
        let token = format!("token-{turn}-end");
        match make(&home, &keep, *chosen, &token, &mut written) {
            Some(Ok(Outcome::Done(report))) => {
                carried_out += usize::from(report.operation.is_some());
                check_mounts(&home, &keep);
            }
            Some(Err(error)) => assert!(
                matches!(error.code, ErrorCode::State | ErrorCode::UnknownId | ErrorCode::UnknownResource),
                "{error:?}"
            ),
            Some(Ok(Outcome::Undecided(_))) | None => {}
        }
        let kept = [home.tree("@"), home.tree("repo"), home.tree(".claude")];
        let contents = kept
            .iter()
            .flatten()
            .filter_map(
                |(_, node)| if let Node::File { content, .. } = node { Some(content.as_str()) } else { None },
            )
            .collect::<String>();
        assert_eq!(written.iter().find(|token| !contents.contains(*token)), None, "lost at turn {turn}");
    }
    cycle(&keep);
    check_mounts(&home, &keep);
    carried_out
}

/// An operation's outcome, or `None` for an outside edit.
fn make(
    home: &Home,
    keep: &Skillkeep,
    (kind, first, second): Move,
    token: &str,
    written: &mut BTreeSet<String>,
) -> Option<Result<Outcome>> {
    let (known, archive, history) = (ids(keep), keep.archive().unwrap(), keep.history().unwrap());
    let (bundle, name) = (BUNDLES[second % 3], NAMES[second / 3 % 3]);
    let fresh = format!("{bundle}/{name}");
    let id = known.get(first % known.len().max(1)).unwrap_or(&fresh);
    let item = if second % 4 == 0 { bundle } else { id };
    let mut write = |path: String, prefix: &str| {
        let old = std::fs::read_to_string(home.path(&path)).unwrap_or_else(|_| prefix.to_owned());
        home.file(&path, format!("{old}{token}\n"));
        written.insert(token.to_owned());
    };
    match kind {
        0 => return Some(keep.disable(&[item], None, yes())),
        1 => return Some(keep.enable_with_needs(&[item], ask())),
        2 | 3 => return Some(keep.uninstall(&[item], None, yes())),
        4 | 5 => return Some(keep.restore(&archive.get(first % archive.len().max(1))?.id, ask())),
        6 => return Some(keep.move_skills(&[id], bundle, yes())),
        7 => return Some(keep.rename(item, if item == bundle { BUNDLES[first % 3] } else { name }, yes())),
        8 => return Some(keep.set_up(&fresh, Some("Made."), ask())),
        9 => return Some(keep.undo(None, ask())),
        10 => return Some(keep.undo(Some(&history[first % history.len()].id), ask())),
        11 => return Some(keep.run_cycle(ask())),
        12 => write(
            format!("{}/SKILL.md", folder_of(&fresh)),
            &format!("---\nname: {name}\ndescription: d\n---\n"),
        ),
        13 => write(format!("{}/notes.md", folder_of(id)), ""),
        14 if !home.has(&format!("{CLAUDE}/{name}")) => write(format!("{CLAUDE}/{name}/SKILL.md"), ""),
        15 if home.path(&folder_of(id)).is_dir() => {
            home.file(&format!("{}/.disabled", folder_of(id)), "");
        }
        16 if home.has(&folder_of(id)) && !home.has(&folder_of(&fresh)) => {
            home.rename(&folder_of(id), &folder_of(&fresh));
        }
        17 => return Some(keep.connect(&["claude-code"], ask())),
        _ => {}
    }
    None
}

fn check_mounts(home: &Home, keep: &Skillkeep) {
    let plan = done(keep.mount(false, dry()));
    assert_eq!(plan.changes, []);
    let is_connected = keep.agents().unwrap().iter().any(|agent| agent.connected);
    let is_blocked =
        |skill: &Skill| plan.conflicts.iter().any(|conflict| conflict.skill.as_ref() == Some(&skill.id));
    let inventory = keep.inventory().unwrap();
    let wanted = inventory.skills.iter().filter(|skill| {
        is_connected && skill.enabled && skill.status == SkillStatus::Ready && !is_blocked(skill)
    });
    let mut linked: Vec<_> = home
        .tree(CLAUDE)
        .into_values()
        .filter_map(|node| if let Node::Link(target) = node { Some(target) } else { None })
        .collect();
    linked.sort();
    assert_eq!(linked, Vec::from_iter(wanted.map(|skill| skill.path.clone()).collect::<BTreeSet<_>>()));
}
