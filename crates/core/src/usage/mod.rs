//! How often each skill, command and subagent is used, from the records that the agents keep anyway.

pub(crate) mod counting;
mod items;
pub(crate) mod names;
pub(crate) mod report;
pub(crate) mod store;
mod transcript;
