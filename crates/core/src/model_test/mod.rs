//! Random sequences of operations, interruptions and outside changes, against a model of the two promises.
//! It lives in the crate because only here can a write be made to fail.

#![cfg(unix)]

mod observe;
mod operations;
mod other_places;
mod outside;
mod own_plugin;
mod parts;
mod world;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use self::operations::{MOVING_FOLDERS, OPERATIONS, Operation};
use self::outside::{MEDDLING, OUTSIDE, Outside};
use self::world::World;
use crate::disk::fault::Fault;

/// The numbers that choose what a move is about, among what there is at the time.
#[derive(Debug, Clone, Copy)]
struct Dice(usize, usize);

#[derive(Debug, Clone)]
enum Move {
    Run(Operation, Dice),
    RunAndUndo(Operation, Dice),
    Outside(Outside, Dice),
    RenameLibrary {
        cut_off_at: usize,
    },
    /// Every write fails from some point on, the user may touch something, and a first recovery may be cut off too.
    Interrupt {
        operation: Operation,
        dice: Dice,
        fault: Fault,
        then: Option<(Outside, Dice)>,
        recovery_until: usize,
    },
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let dice = || (0..1000usize, 0..1000usize).prop_map(|(first, second)| Dice(first, second));
    let (operation, outside) = (|| (select(OPERATIONS), dice()), || (select(OUTSIDE), dice()));
    let anywhere = (operation(), (0..48usize).prop_map(Fault::From), prop::option::of(outside()), 0..12usize);
    // Most writes are not part of a journal, and most outside changes miss what an operation was moving.
    let meddling = (select(MEDDLING), dice()).prop_map(Some);
    let half_way =
        ((select(MOVING_FOLDERS), dice()), (0..14usize).prop_map(Fault::InJournal), meddling, 0..12usize);
    let interrupt = prop_oneof![anywhere, half_way];
    let one = prop_oneof![
        1 => (0..24usize).prop_map(|cut_off_at| Move::RenameLibrary { cut_off_at }),
        16 => operation().prop_map(|(operation, dice)| Move::Run(operation, dice)),
        8 => operation().prop_map(|(operation, dice)| Move::RunAndUndo(operation, dice)),
        16 => outside().prop_map(|(outside, dice)| Move::Outside(outside, dice)),
        12 => interrupt.prop_map(|((operation, dice), fault, then, recovery_until)| {
            Move::Interrupt { operation, dice, fault, then, recovery_until }
        }),
    ];
    prop::collection::vec(one, 1..60)
}

fn runner(cases: u32, seed: u64) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Config::default()
    })
}

/// Returns the kinds of thing that really happened.
fn play(moves: &[Move]) -> Vec<String> {
    let mut world = World::new();
    moves.iter().for_each(|next| world.play(next));
    world.happened.into_iter().collect()
}

/// Returns how often each of them did.
fn explore(cases: u32, seed: u64) -> BTreeMap<String, usize> {
    let tally = RefCell::new(BTreeMap::new());
    let result = runner(cases, seed).run(&moves(), |moves| {
        play(&moves).into_iter().for_each(|kind| *tally.borrow_mut().entry(kind).or_default() += 1);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("with seed {seed}: {failure}"));
    tally.into_inner()
}

#[test]
fn nothing_is_lost_and_nothing_runs_unapproved() {
    // It is the longest test, so its sequences are played side by side. `scripts/model-test 40 1` shrinks a failure.
    let sequences = RefCell::new(Vec::new());
    let keep = |moves| {
        sequences.borrow_mut().push(moves);
        Ok(())
    };
    runner(40, 1).run(&moves(), keep).unwrap();
    let sequences = sequences.into_inner();
    let tally = std::thread::scope(|scope| {
        let each = sequences
            .chunks(10)
            .map(|some| scope.spawn(|| Vec::from_iter(some.iter().flat_map(|it| play(it)))));
        BTreeSet::from_iter(Vec::from_iter(each).into_iter().flat_map(|thread| thread.join().unwrap()))
    });
    let kinds = OPERATIONS.iter().map(|operation| format!("{operation:?}"));
    let never = BTreeSet::from_iter(
        kinds
            .chain(["recovered", "undone", "ran", "hooked", "handed over", "moved"].map(String::from))
            .filter(|kind| !tally.contains(kind)),
    );
    assert!(never.is_empty(), "these never happened: {never:?}");
}

#[test]
#[ignore = "it takes long; scripts/model-test runs it"]
fn nor_in_many_more_sequences() {
    let number = |name: &str| std::env::var(name).expect("run scripts/model-test").parse::<u32>().unwrap();
    eprintln!("{:?}", explore(number("SKILLKEEP_CASES"), number("SKILLKEEP_SEED").into()));
}
