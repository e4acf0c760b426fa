//! Counts scans and mount passes, so that tests can hold a change to its budget. Each thread counts its own.

use std::cell::Cell;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    pub(crate) scans: u32,
    pub(crate) mount_passes: u32,
}

thread_local! {
    static COUNTS: Cell<Counts> = Cell::default();
}

pub(crate) fn count_scan() {
    COUNTS.set(Counts { scans: COUNTS.get().scans + 1, ..COUNTS.get() });
}

pub(crate) fn count_mount_pass() {
    COUNTS.set(Counts { mount_passes: COUNTS.get().mount_passes + 1, ..COUNTS.get() });
}

/// What `work` returns, and what it cost.
pub(crate) fn during<T>(work: impl FnOnce() -> T) -> (T, Counts) {
    COUNTS.take();
    (work(), COUNTS.take())
}
