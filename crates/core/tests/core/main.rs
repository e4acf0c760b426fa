//! The core crate through its public calls, on real folders in a scratch home.

#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod agents;
mod archive;
mod archived_parts;
mod authoring;
mod corpus;
mod dependencies;
mod editor;
mod events;
mod everyday;
mod hashes;
mod health;
mod install;
mod large;
mod layers;
mod loading;
mod loose_skills;
mod migrate;
mod mounts;
mod old_names;
mod organise;
mod parts;
mod projects;
mod random_operations;
mod reading;
mod remote;
mod scan;
mod setup;
mod switches;
mod tags;
mod undo;
mod usage;
mod watch;

use skillkeep_core::{Decision, Error, ErrorCode, Host, Options, Outcome, Report, Result, Skill, Skillkeep};
use skillkeep_testkit::Home;

const CLAUDE: &str = ".claude/skills";

fn host(home: &Home) -> Host {
    Host::new(home.path(""), [])
}

fn open(home: &Home) -> Skillkeep {
    Skillkeep::open(&host(home), None).unwrap()
}

/// The library with Claude Code connected.
fn connected(home: &Home) -> Skillkeep {
    let keep = open(home);
    done(keep.connect(&["claude-code"], ask()));
    keep
}

fn ask() -> Options {
    Options::default()
}

fn yes() -> Options {
    let mut options = ask();
    options.consent = true;
    options
}

fn dry() -> Options {
    let mut options = ask();
    options.dry_run = true;
    options
}

#[track_caller]
fn done(outcome: Result<Outcome>) -> Report {
    match outcome.unwrap() {
        Outcome::Done(report) => *report,
        Outcome::Undecided(decision) => panic!("needs a decision: {decision:?}"),
    }
}

#[track_caller]
fn undecided(outcome: Result<Outcome>) -> Decision {
    match outcome.unwrap() {
        Outcome::Undecided(decision) => decision,
        Outcome::Done(report) => panic!("went ahead: {}", report.summary),
    }
}

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T>, code: ErrorCode, words: &str) -> Error {
    let error = result.unwrap_err();
    assert_eq!(error.code, code, "{error:?}");
    assert!(format!("{} {}", error.message, error.help).contains(words), "{error:?}");
    error
}

fn ids(keep: &Skillkeep) -> Vec<String> {
    keep.inventory().unwrap().skills.iter().map(|skill| skill.id.clone()).collect()
}

#[track_caller]
fn skill(keep: &Skillkeep, id: &str) -> Skill {
    keep.show(id).unwrap().skill.unwrap()
}

/// Each problem as "file name: message".
fn problems(keep: &Skillkeep) -> Vec<String> {
    let inventory = keep.inventory().unwrap();
    inventory
        .problems
        .iter()
        .map(|problem| format!("{}: {}", problem.path.file_name().unwrap().display(), problem.message))
        .collect()
}

/// The headlines of one cycle's events.
fn cycle(keep: &Skillkeep) -> Vec<String> {
    done(keep.run_cycle(ask())).events.iter().map(|event| event.headline()).collect()
}

fn with(home: &Home, agents: &[&str]) -> Skillkeep {
    let keep = open(home);
    done(keep.connect(agents, ask()));
    keep
}

fn mount(keep: &Skillkeep) -> Report {
    done(keep.mount(false, ask()))
}
