//! Every read and write of the filesystem that needs care: limits, atomic files, the lock, the journal.

pub(crate) mod arrival;
pub(crate) mod busy;
pub(crate) mod copy;
pub(crate) mod delete;
pub(crate) mod digest;
#[cfg(test)]
pub(crate) mod fault;
pub(crate) mod file_cache;
pub(crate) mod journal;
pub(crate) mod layout;
pub(crate) mod link_swap;
pub(crate) mod lock;
pub(crate) mod plan;
mod reach;
pub(crate) mod read;
pub(crate) mod record;
pub(crate) mod replace;
pub(crate) mod rescue;
pub(crate) mod step;
mod step_run;
mod take_back;
pub(crate) mod text;
pub(crate) mod walk;
pub(crate) mod write;
