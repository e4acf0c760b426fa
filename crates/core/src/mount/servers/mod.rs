//! Registers approved MCP servers in the agents' own configuration files, for the user and in projects.

mod apply;
mod declared;
mod entries;
mod file;
pub(super) mod in_plugin;
pub(crate) mod launch;
pub(crate) mod listing;
mod original;
mod places;
pub(super) mod plan;
mod planner;
mod reconcile;
mod script;

pub(crate) use self::apply::{apply, release, tidy};
pub(crate) use self::declared::{id_of, of};
pub(crate) use self::plan::ConfigPlan;
pub(crate) use self::planner::plan;
pub(crate) use self::script::script;
