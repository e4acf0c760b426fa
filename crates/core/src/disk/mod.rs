//! Every read and write of the filesystem that needs care: limits, atomic files, the lock, the journal.

pub(crate) mod arrival;
pub(crate) mod copy;
#[cfg(test)]
pub(crate) mod fault;
pub(crate) mod journal;
pub(crate) mod layout;
pub(crate) mod lock;
pub(crate) mod plan;
mod reach;
pub(crate) mod read;
pub(crate) mod record;
pub(crate) mod stand_in;
pub(crate) mod step;
pub(crate) mod text;
pub(crate) mod write;
