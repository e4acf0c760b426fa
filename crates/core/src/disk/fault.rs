//! Makes the calls in `write` fail on demand, on the current thread.

use std::cell::Cell;
use std::io;
use std::path::Path;

/// Which changing call fails, counted from zero.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Fault {
    /// Only that call fails, like a temporary error.
    Once(usize),
    /// That call and all after it, which leaves the disk as a kill would.
    From(usize),
    /// The same, but counted from the moment when an operation has its journal.
    InJournal(usize),
}

thread_local! {
    static ARMED: Cell<Option<(Fault, usize)>> = const { Cell::new(None) };
}

/// Runs `work` under the fault, and says whether the fault was reached.
pub(crate) fn with<T>(fault: Fault, work: impl FnOnce() -> T) -> (T, bool) {
    ARMED.set(Some((fault, 0)));
    let result = work();
    let (Fault::Once(first) | Fault::From(first) | Fault::InJournal(first)) = fault;
    (result, ARMED.take().is_some_and(|(_, calls)| calls > first))
}

pub(super) fn check(path: &Path) -> io::Result<()> {
    let Some((fault, calls)) = ARMED.get() else { return Ok(()) };
    let has_journal = || path.ends_with("journal.progress") && path.with_extension("json").exists();
    if matches!(fault, Fault::InJournal(_)) && calls == 0 && !has_journal() {
        return Ok(());
    }
    ARMED.set(Some((fault, calls + 1)));
    let fails = match fault {
        Fault::Once(call) => calls == call,
        Fault::From(call) | Fault::InJournal(call) => calls >= call,
    };
    if fails { Err(io::Error::other("injected fault")) } else { Ok(()) }
}
