//! Keeps agents' folders in step with the library.
//!
//! Mounts are derived from a scan and hold nothing of the user's, so they need no journal or sync: each
//! link is made or removed in one call, and the next run finishes whatever this one could not.

pub(crate) mod connect;
mod names;
pub(crate) mod plan;

use std::collections::BTreeMap;
use std::path::PathBuf;

use self::plan::{FolderPlan, Holding, Obstacle};
use crate::disk::layout::Layout;
use crate::disk::lock::WriteLock;
use crate::disk::{read, write};
use crate::library::model::Inventory;
use crate::settings::Connections;

/// One plan for each real folder, however many connected agents share it.
pub(crate) fn plan_all(layout: &Layout, inventory: &Inventory, connections: &Connections) -> Vec<FolderPlan> {
    let mut sharing: BTreeMap<PathBuf, (PathBuf, Vec<String>)> = BTreeMap::new();
    for (agent, connection) in connections {
        let (_, agents) = sharing
            .entry(read::real_path_so_far(&connection.path))
            .or_insert_with(|| (connection.path.clone(), Vec::new()));
        agents.push(agent.clone());
    }
    sharing
        .into_values()
        .map(|(folder, agents)| plan::for_folder(layout, inventory, folder, agents))
        .collect()
}

/// Carries out a plan, and leaves in it only what was done. What fails becomes a conflict.
pub(crate) fn apply(_lock: &WriteLock, plan: &mut FolderPlan) {
    if plan.unlink.is_empty() && plan.link.is_empty() {
        return;
    }
    let FolderPlan { folder, unlink, link, holdings, obstacles, error, .. } = plan;
    if !link.is_empty()
        && let Err(failure) = write::create_folders(folder)
    {
        *error = Some(failure.message);
        link.clear();
        holdings.clear();
    }
    let mut failures = Vec::new();
    unlink.retain(|old| {
        write::remove_link(&old.path, &old.target)
            .map_err(|failure| failures.push((old.clone(), failure)))
            .is_ok()
    });
    link.retain(|new| {
        write::create_link(&new.path, &new.target)
            .map_err(|failure| failures.push((new.clone(), failure)))
            .is_ok()
    });
    for (link, failure) in failures {
        tracing::warn!(%failure, "cannot update a mount");
        if holdings.get(&link.skill) == Some(&Holding::Link(link.path.clone())) {
            holdings.remove(&link.skill);
        }
        obstacles.push(Obstacle {
            skill: link.skill,
            path: link.path,
            message: failure.message,
            failed: true,
        });
    }
}
