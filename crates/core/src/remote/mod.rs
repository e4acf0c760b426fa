//! The same library on several machines, through a git remote.
//!
//! Git only stores and carries the files. It never touches the library: the merge happens on listings, and its
//! result comes in as the steps of one operation.

pub(crate) mod address;
mod arriving;
mod base;
mod files;
mod json_merge;
mod merge;
mod moves;
mod privacy;
pub(crate) mod record;
pub(crate) mod repository;
mod screening;
mod snapshot;
pub(crate) mod sync;
