//! Keeps agents' folders, with their parts and their lists of MCP servers, in step with the library.
//!
//! Mounts are derived from a scan, so they need no journal or sync: the next run finishes whatever this
//! one could not. What agents edit in views and copies is taken in before anything else is done to them.

pub(crate) mod apply;
pub(crate) mod connect;
pub(crate) mod contents;
pub(crate) mod eject;
mod exclude;
mod folders;
pub(crate) mod handover;
mod inputs;
pub(crate) mod mirror;
mod mounts;
mod names;
mod needs;
mod neighbours;
pub(crate) mod outline;
mod own_switch;
mod part_presence;
pub(crate) mod parts;
pub(crate) mod plan;
mod planner;
mod plugin;
mod plugin_hooks;
mod plugin_manifest;
pub(crate) mod presence;
pub(crate) mod projects;
mod readers;
mod repairs;
pub(crate) mod servers;
mod skill_notes;
pub(crate) mod targets;
pub(crate) mod undo_import;
pub(crate) mod views;

pub(crate) use self::inputs::MountInputs;
pub(crate) use self::mounts::Mounts;
