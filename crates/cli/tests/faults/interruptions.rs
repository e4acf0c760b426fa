//! Stops each command at one system call after another, with strace.

use std::sync::Mutex;

use skillkeep_testkit::Home;

use crate::state::State;
use crate::{attempt, cases, run, text};

/// The journal counts each finished step with this call.
const STEP: &str = "ftruncate";
const CHANGING: [&str; 14] = [
    STEP,
    "write",
    "fsync",
    "syncfs",
    "rename",
    "renameat",
    "renameat2",
    "mkdir",
    "rmdir",
    "unlink",
    "unlinkat",
    "symlink",
    "fchmod",
    "copy_file_range",
];
const READING: [&str; 6] = ["openat", "read", "statx", "getdents64", "readlink", "readlinkat"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Fault {
    Kill,
    Once,
    ForGood,
}

#[test]
fn a_kill_at_any_journal_step_or_during_its_recovery_leaves_before_or_after() {
    sweep("", &[(STEP, Fault::Kill)]);
}

#[test]
fn nothing_is_left_where_no_later_run_would_sweep() {
    sweep("eject", &[("unlink", Fault::ForGood)]);
    sweep("mount", &[("fsync", Fault::Kill), ("renameat2", Fault::Kill)]);
}

#[test]
#[ignore = "it takes long; scripts/faults runs it"]
fn so_does_a_kill_or_an_error_at_any_call() {
    let changing = CHANGING.map(|call| [Fault::Kill, Fault::Once, Fault::ForGood].map(|fault| (call, fault)));
    let reading = READING.map(|call| [Fault::Once, Fault::ForGood].map(|fault| (call, fault)));
    let [command, calls] =
        ["SKILLKEEP_CASE", "SKILLKEEP_CALLS"].map(|name| std::env::var(name).unwrap_or_default());
    let mut faults = [changing.concat(), reading.concat()].concat();
    faults.retain(|(call, _)| calls.is_empty() || calls.split(',').any(|named| named == *call));
    sweep(&command, &faults);
}

fn sweep(only: &str, faults: &[(&str, Fault)]) {
    let waiting = Mutex::new(cases::all().into_iter().filter(|(_, arguments)| arguments.starts_with(only)));
    let work = || {
        let cases = std::iter::from_fn(|| waiting.lock().unwrap().next());
        Vec::from_iter(cases.map(|(before, arguments)| Trial::new(before, arguments).under(faults)))
    };
    let results: Vec<(usize, usize)> = std::thread::scope(|scope| {
        let workers = Vec::from_iter(
            (0..std::thread::available_parallelism().unwrap().get()).map(|_| scope.spawn(work)),
        );
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    let (injected, wrong) = results.iter().fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
    eprintln!("{} commands, {injected} faults, {wrong} wrong", results.len());
    assert!(injected > results.len() && wrong == 0);
}

struct Trial {
    home: Home,
    preparation: &'static str,
    arguments: String,
    before: State,
    after: State,
}

impl Trial {
    fn new(preparation: &'static str, arguments: String) -> Self {
        let home = Home::bare();
        let state_after = |script: &str| {
            cases::prepare(&home, preparation);
            run(&home, &format!("{script}\nskillkeep scan"));
            State::of(&home)
        };
        let (before, after) = (state_after(""), state_after(&format!("skillkeep {arguments}")));
        // The scan that ends each trial does the work of these.
        let is_upkeep = ["mount", "scan", "events", "todos"].iter().any(|name| arguments.starts_with(name));
        assert!(is_upkeep || before != after, "`{arguments}` changes nothing");
        Self { home, preparation, arguments, before, after }
    }

    /// How many faults were reached, and how many left the home wrong.
    fn under(&self, faults: &[(&str, Fault)]) -> (usize, usize) {
        let (mut injected, mut wrong) = (0, 0);
        for (call, fault) in faults {
            for number in 1.. {
                cases::prepare(&self.home, self.preparation);
                let Some(output) = self.stopped(&self.arguments, call, *fault, number) else { break };
                injected += 1;
                // Recovery is stopped at each of its own calls in turn, until it gets through.
                if self.home.has(".skillkeep/runtime/journal.json") {
                    (1..).find(|number| self.stopped("history", call, *fault, *number).is_none());
                }
                if let Err(complaint) = self.judge(&output, call) {
                    wrong += 1;
                    eprintln!(
                        "`{}`, {fault:?} at {call} {number}: {:.400}{complaint}",
                        self.arguments,
                        text(&output)
                    );
                }
            }
        }
        eprintln!("`{}`: {injected} faults, {wrong} wrong", self.arguments);
        (injected, wrong)
    }

    /// `None` if the command made fewer such calls.
    fn stopped(
        &self,
        arguments: &str,
        call: &str,
        fault: Fault,
        number: usize,
    ) -> Option<std::process::Output> {
        let how = match fault {
            Fault::Kill => format!("signal=KILL:when={number}"),
            Fault::Once => format!("error=EIO:when={number}"),
            Fault::ForGood => format!("error=EIO:when={number}+"),
        };
        // strace counts each thread's calls apart, so there are as few as can be.
        let strace = format!(
            "RAYON_NUM_THREADS=1 strace -f -b execve -o trace -e trace=?{call} -e inject=?{call}:{how}"
        );
        let output = attempt(&self.home, &format!("{strace} skillkeep {arguments}"));
        let trace = self.home.read("trace");
        (trace.contains("(INJECTED)") || trace.contains("killed by SIGKILL")).then_some(output)
    }

    fn judge(&self, output: &std::process::Output, call: &str) -> Result<(), String> {
        let recovery = attempt(&self.home, "skillkeep scan");
        let state = State::of(&self.home);
        match () {
            () if output.status.code() == Some(101) => Err("it panicked".to_owned()),
            () if !recovery.status.success() => Err(format!("the next command failed: {}", text(&recovery))),
            () if state == self.after || (state == self.before && !output.status.success()) => Ok(()),
            // What cannot be read is, for one, not approved, and not replaced by a link.
            () if READING.contains(&call) && state.is_between(&self.before, &self.after) => Ok(()),
            () => Err(format!(
                "against before:\n{}against after:\n{}",
                state.differences(&self.before),
                state.differences(&self.after)
            )),
        }
    }
}
