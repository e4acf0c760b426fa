//! Keeps agents' folders in step with the library.
//!
//! Mounts are derived from a scan and hold nothing of the user's, so they need no journal or sync: each
//! link is made or removed in one call, and the next run finishes whatever this one could not.

pub(crate) mod connect;
mod names;
pub(crate) mod plan;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use self::plan::{FolderPlan, Holding, Obstacle};
use crate::disk::layout::Layout;
use crate::disk::lock::WriteLock;
use crate::disk::{read, write};
use crate::library::model::Inventory;
use crate::settings::LibrarySettings;

pub(crate) use self::names::RESERVED;

/// One plan for each real folder, however many connected agents share it.
pub(crate) fn plan_all(
    layout: &Layout,
    inventory: &Inventory,
    settings: &LibrarySettings,
) -> Vec<FolderPlan> {
    let mut sharing: BTreeMap<PathBuf, (PathBuf, Vec<String>)> = BTreeMap::new();
    for (agent, connection) in &settings.connections {
        let (_, agents) = sharing
            .entry(read::real_path_so_far(&connection.path))
            .or_insert_with(|| (connection.path.clone(), Vec::new()));
        agents.push(agent.clone());
    }
    for folder in settings.imported.keys().filter(|folder| folder.is_dir()) {
        sharing.entry(read::real_path_so_far(folder)).or_insert_with(|| (folder.clone(), Vec::new()));
    }
    let plan = |(folder, agents): (PathBuf, Vec<String>)| {
        if agents.is_empty() {
            plan::for_imports(layout, inventory, &imported_in(&settings.imported, &folder), folder)
        } else {
            plan::for_folder(layout, inventory, folder, agents)
        }
    };
    sharing.into_values().map(plan).collect()
}

/// The ids of the skills that were imported from this folder, by whichever path it was reached.
pub(crate) fn imported_in(imported: &BTreeMap<PathBuf, BTreeSet<String>>, folder: &Path) -> BTreeSet<String> {
    imported
        .iter()
        .filter(|(other, _)| connect::is_same_folder(other, folder))
        .flat_map(|(_, skills)| skills.clone())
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
