//! Connecting and disconnecting agents, so that a folder is left as it was found.

use std::path::{Path, PathBuf};

use super::contents::{self, Mount};
use super::inputs::MountInputs;
use super::plan::{self, FolderPlan};
use super::readers;
use crate::agents::Agent;
use crate::disk::layout::Layout;
use crate::disk::read::is_same_folder;
use crate::disk::{delete, read, write};
use crate::error::{Error, ErrorCode, Result};
use crate::settings::{Connection, Connections};

/// Adds a connection to `connections`, noting the folders that mounting will have to make.
pub(crate) fn add(layout: &Layout, connections: &mut Connections, agent: &Agent) -> Result<()> {
    let Some(path) = agent.path.clone() else {
        let error = Error::state(format!(
            "{} loads skills only from projects, so it has no folder to connect",
            agent.name
        ));
        return Err(error
            .with_help(format!("if your version has one, run `skillkeep agents set {} FOLDER`", agent.id)));
    };
    contents::check_folder(layout, &path).map_err(|reason| {
        Error::new(ErrorCode::Config, reason).with_help(format!(
            "repair it, or choose another folder with `skillkeep agents set {} FOLDER`",
            agent.id
        ))
    })?;
    if connections.get(&agent.id).is_some_and(|connection| connection.path == path) {
        return Ok(());
    }
    // Whichever agent leaves a shared folder last must know that we made it.
    let real = read::real_path_so_far(&path);
    let made_for_others = connections
        .values()
        .flat_map(|other| &other.created)
        .filter(|folder| real.starts_with(read::real_path_so_far(folder)));
    let mut created: Vec<PathBuf> = made_for_others.cloned().chain(write::missing_folders(&path)).collect();
    created.sort();
    created.dedup();
    let found = match connections.values().find(|other| is_same_folder(&other.path, &path)) {
        Some(sharing) => sharing.found.clone(),
        None => {
            let mounts = plan::remove_all_mounts(layout, path.clone(), vec![agent.id.clone()]).unlink;
            let is_plain = |mount: &Mount| !mount.is_copy && mount.target.starts_with(layout.plugins());
            mounts
                .into_iter()
                .filter(|mount| is_plain(mount) && mount.path.exists())
                .map(|mount| mount.item)
                .collect()
        }
    };
    let also_reads = (!agent.has_usual_other_folders).then(|| agent.also_reads.clone());
    connections
        .insert(agent.id.clone(), Connection { path, created, found, home: agent.home.clone(), also_reads });
    Ok(())
}

/// The plans that empty the folders which `before` uses and `after` does not.
pub(crate) fn plan_disconnecting(inputs: &MountInputs, after: &Connections) -> Vec<FolderPlan> {
    let (layout, before) = (inputs.layout, &inputs.settings.connections);
    let mut plans: Vec<FolderPlan> = Vec::new();
    for connection in before.values().filter(|connection| !is_used(after, &connection.path)) {
        if !plans.iter().any(|plan| is_same_folder(&plan.folder, &connection.path)) {
            // A folder that cannot be reached must not make its agent impossible to disconnect.
            let sharing = before.iter().filter(|(_, other)| is_same_folder(&other.path, &connection.path));
            let mut plan = plan::remove_all_mounts(
                layout,
                connection.path.clone(),
                sharing.map(|(id, _)| id.clone()).collect(),
            );
            let imported = readers::imported_in(&inputs.settings.imported, &plan.folder);
            for mount in std::mem::take(&mut plan.unlink) {
                let item =
                    inputs.inventory.item(&mount.item).filter(|_| connection.found.contains(&mount.item));
                let as_found = item.map(|item| Mount {
                    target: item.path().to_owned(),
                    is_copy: false,
                    ..mount.clone()
                });
                match as_found {
                    _ if imported.contains(&mount.item) => plan.mounts.push(mount),
                    Some(found) if found != mount => {
                        plan.unlink.push(mount);
                        plan.link.push(found.clone());
                        plan.mounts.push(found);
                    }
                    Some(_) => {}
                    None => plan.unlink.push(mount),
                }
            }
            plans.push(FolderPlan {
                error: plan.error.filter(|_| contents::check_folder(layout, &connection.path).is_ok()),
                ..plan
            });
        }
    }
    plans
}

/// Removes the folders that were made for connections which have ended, if nothing is in them.
pub(crate) fn remove_created(before: &Connections, after: &Connections) -> Result<()> {
    let mut created: Vec<&PathBuf> = before
        .values()
        .filter(|connection| !is_used(after, &connection.path))
        .flat_map(|connection| &connection.created)
        .collect();
    created.sort();
    created.into_iter().rev().try_for_each(|folder| delete::empty_folder(folder))
}

pub(crate) fn is_used(connections: &Connections, folder: &Path) -> bool {
    connections.values().any(|connection| is_same_folder(&connection.path, folder))
}
