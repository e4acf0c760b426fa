//! Every rule of Skillkeep: one library of skills, switched by marker files and linked into agents.
//!
//! Front ends describe the machine with a [`Host`], open a [`Skillkeep`], and call its methods.
//! This crate never prints, and a release build never reads the environment.

#![warn(missing_docs)]
#![cfg_attr(fuzzing, allow(dead_code, unused_imports))]

mod adepts;
mod agents;
mod changes;
mod consent;
#[cfg(test)]
mod counters;
mod disk;
mod editor;
mod error;
mod export;
mod formats;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod git;
mod health;
mod install;
mod keep;
mod library;
mod lifecycle;
#[cfg(test)]
mod model_test;
mod mount;
#[cfg(not(fuzzing))]
mod old_names;
mod plans;
mod platform;
mod projects;
mod sources;
// Without it a fuzz target compiles only the reader that it tries.
#[cfg(not(fuzzing))]
mod public;
mod remote;
mod settings;
mod stamp;
mod usage;
mod watch;
mod words;

#[cfg(not(fuzzing))]
pub use self::{old_names::*, public::*};
