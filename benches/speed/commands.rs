//! The command line beside `skills` and `openskills`.

use std::cell::RefCell;
use std::fs::File;
use std::process::Stdio;
use std::time::Instant;

use skillkeep_testkit::Home;

use crate::figures::{Table, duration, given, in_turn, median};
use crate::library::{self, AGENTS};

#[derive(Clone, Copy)]
pub struct Cost {
    pub milliseconds: f64,
    pub mebibytes: f64,
}

impl Cost {
    pub fn median(runs: Vec<Self>) -> Self {
        Self {
            milliseconds: median(runs.iter().map(|run| run.milliseconds)),
            mebibytes: median(runs.iter().map(|run| run.mebibytes)),
        }
    }
}

impl std::fmt::Display for Cost {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}, {:.0} MiB", duration(self.milliseconds), self.mebibytes)
    }
}

/// Runs a program without a network or our environment. What it prints is in `~/output`.
pub fn run(home: &Home, program: &str, arguments: &[&str]) -> Cost {
    let mut command = home.command("unshare");
    command.args(["-rn", "time", "-f", "%M", "-o", "memory", program]).args(arguments).stdin(Stdio::null());
    let output = File::create(home.path("output")).unwrap();
    command.stderr(output.try_clone().unwrap()).stdout(output);
    let started = Instant::now();
    let status = command.status().unwrap();
    let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
    assert!(status.success(), "{program} {arguments:?}: {:.2000}", home.read("output"));
    Cost { milliseconds, mebibytes: home.read("memory").trim().parse::<f64>().unwrap() / 1024.0 }
}

pub fn skillkeep(home: &Home, arguments: &[&str]) -> Cost {
    run(home, &given("SKILLKEEP_CLI"), arguments)
}

/// A tool that lists less than all is not measured.
fn listing(home: &Home, count: usize, program: &str, arguments: &[&str]) -> Cost {
    let cost = run(home, program, arguments);
    let output = home.read("output");
    assert!([0, count - 1].iter().all(|number| output.contains(&library::name(*number))), "{output:.2000}");
    cost
}

fn our_listing(home: &Home, count: usize) -> Cost {
    listing(home, count, &given("SKILLKEEP_CLI"), &["list", "--json"])
}

fn our_install(source: &Home, count: usize) -> (Home, Cost) {
    let home = library::with_agents();
    flush(&home);
    let cost = skillkeep(&home, &["install", source.path("source").to_str().unwrap(), "--yes"]);
    assert_eq!([".claude/skills", ".codex/skills"].map(|folder| home.names(folder).len()), [count; 2]);
    (home, cost)
}

fn their_install(source: &Home) -> (Home, Cost) {
    let home = Home::bare();
    flush(home.folder(".claude").folder(".codex"));
    let source = source.path("source");
    let arguments = ["add", source.to_str().unwrap(), "-g", "-y", "--skill", "*", "-a", AGENTS[0], AGENTS[1]];
    let cost = run(&home, "skills", &arguments);
    assert_eq!(home.names(".claude/skills").len(), 1000);
    (home, cost)
}

/// So that no run pays for what the one before it left unwritten.
fn flush(home: &Home) {
    assert!(home.command("sync").status().unwrap().success());
}

pub fn list(table: &mut Table) {
    let (home, (peers, _)) = (library::connected(1000), their_install(&library::source(1000)));
    let [ours, skills, openskills] = in_turn(
        9,
        [
            &|| our_listing(&home, 1000),
            &|| listing(&peers, 1000, "skills", &["list", "-g", "--json"]),
            &|| listing(&peers, 1000, "openskills", &["list"]),
        ],
    )
    .map(Cost::median);
    for (peer, theirs, factor) in [("skills", skills, 50.0), ("openskills", openskills, 5.0)] {
        let lead = theirs.milliseconds / ours.milliseconds;
        table.row(
            "List 1,000 skills",
            format!("{ours}; `{peer}` {theirs}: {lead:.1} times faster"),
            &format!("{factor} times faster, under 30 MiB"),
            lead >= factor && ours.mebibytes < 30.0,
        );
    }
}

pub fn install(table: &mut Table) {
    let source = library::source(1000);
    let copy = || {
        let (home, from) = (Home::bare(), source.path("source"));
        flush(&home);
        let cost = run(&home, "sh", &["-c", "cp -r \"$0\" copy && sync", from.to_str().unwrap()]);
        (home, cost)
    };
    // The homes are kept to the end, since deleting one slows the disk for the next run.
    let [ours, theirs, copy] =
        in_turn(5, [&|| our_install(&source, 1000), &|| their_install(&source), &copy])
            .map(|runs| Cost::median(runs.into_iter().map(|(_, cost)| cost).collect()));
    let lead = theirs.milliseconds / ours.milliseconds;
    table.row(
        "Install 1,000 for two agents",
        format!("{ours}; `skills` {theirs}: {lead:.1} times faster"),
        "15 times faster",
        lead >= 15.0,
    );
    let lag = ours.milliseconds / copy.milliseconds;
    table.row(
        "Install 1,000 for two agents",
        format!("{ours}; `cp -r` and `sync` {}: {lag:.1} times as long", duration(copy.milliseconds)),
        "within 3 times",
        lag <= 3.0,
    );
}

pub fn switch(table: &mut Table) {
    let home = library::connected(10_000);
    for (kind, number) in [("a skill", 5005), ("a plugin's skill", 5055)] {
        let flip = |verb: &str| {
            let cost = skillkeep(&home, &[verb, &library::id(number), "--json"]);
            assert_eq!(home.has(&format!(".codex/skills/{}", library::name(number))), verb == "enable");
            cost
        };
        let [list, off, on] =
            in_turn(15, [&|| our_listing(&home, 10_000), &|| flip("disable"), &|| flip("enable")])
                .map(|runs| Cost::median(runs).milliseconds);
        table.row(
            &format!("Switch {kind} among 10,000"),
            format!("off {}, on {}; `list` {}", duration(off), duration(on), duration(list)),
            "no slower than `list`",
            off.max(on) <= list,
        );
    }
}

pub fn scale(table: &mut Table) {
    let counts = [1000, 10_000];
    let (homes, sources) = (counts.map(library::connected), counts.map(library::source));
    let at_both_sizes = |rounds, measure: &dyn Fn(usize) -> Cost| {
        in_turn(rounds, [&|| measure(0), &|| measure(1)]).map(Cost::median)
    };
    let list = at_both_sizes(9, &|size| our_listing(&homes[size], counts[size]));
    let check = at_both_sizes(9, &|size| skillkeep(&homes[size], &["check", "--json"]));
    let installs =
        in_turn(5, [&|| our_install(&sources[0], counts[0]), &|| our_install(&sources[1], counts[1])]);
    let install = installs.each_ref().map(|runs| Cost::median(runs.iter().map(|(_, cost)| *cost).collect()));
    library::settle(&homes[0]);
    // A first `verify` hashes everything, and later ones only what has changed.
    let unverified = installs.each_ref().map(|runs| RefCell::new(runs.iter().map(|(home, _)| home)));
    let verify = at_both_sizes(5, &|size| {
        skillkeep(unverified[size].borrow_mut().next().unwrap(), &["verify", "--json"])
    });
    for (work, [small, large]) in [("list", list), ("check", check), ("verify", verify), ("install", install)]
    {
        let (time, memory) = (large.milliseconds / small.milliseconds, large.mebibytes / small.mebibytes);
        table.row(
            &format!("`{work}`, 1,000 and 10,000"),
            format!("{small} and {large}: {time:.1} and {memory:.1} times"),
            "at most 12 times",
            time.max(memory) <= 12.0,
        );
    }
}
