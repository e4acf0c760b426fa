//! Registers approved MCP servers in the agents' own configuration files.

mod declared;
mod entries;
mod file;
pub(crate) mod launch;
pub(crate) mod listing;
mod plan;
mod planner;

pub(crate) use self::declared::of;
pub(super) use self::entries::for_manifest;
pub(crate) use self::file::apply;
pub(crate) use self::plan::ConfigPlan;
pub(crate) use self::planner::plan;
