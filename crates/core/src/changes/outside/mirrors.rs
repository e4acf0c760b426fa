//! Goes through the views and copies of every agent, to take in what has been edited in them.

use std::path::{Path, PathBuf};

use super::edits;
use crate::disk::delete::{self, Proof};
use crate::disk::layout::{MIRROR_MARKER, TEMPORARY_PREFIX, file_name};
use crate::disk::link_swap;
use crate::disk::lock::WriteLock;
use crate::error::Result;
use crate::library::partial::{PartialScan, covers};
use crate::mount::{MountInputs, contents, mirror, projects, targets, views};

/// Returns a line for each edit. With a `part`, only its bundles' mirrors are looked at.
pub(crate) fn take_in_edits(
    lock: &WriteLock,
    inputs: &MountInputs,
    part: Option<&PartialScan>,
) -> Vec<String> {
    folders(inputs).into_iter().flat_map(|(folder, owners)| in_folder(lock, &folder, &owners, part)).collect()
}

/// Every folder that may have mounts, and whose it is.
pub(crate) fn folders(inputs: &MountInputs) -> Vec<(PathBuf, String)> {
    let user_level =
        targets::outside_projects(inputs).into_iter().map(|target| (target.folder, target.owner_names));
    let in_projects = inputs.settings.projects.keys().flat_map(|root| {
        let inside = projects::agent_folders(&inputs.agents, root)
            .into_iter()
            .filter(move |folder| folder.path.starts_with(root));
        inside.map(move |folder| (folder.path, format!("an agent in {}", file_name(root))))
    });
    user_level.chain(in_projects).collect()
}

/// If an edit cannot be collected, it stays where it is, and its mirror is kept.
fn in_folder(lock: &WriteLock, folder: &Path, owners: &str, part: Option<&PartialScan>) -> Vec<String> {
    let entries = contents::entries(folder, part).unwrap_or_default();
    let paths = entries.iter().map(|entry| folder.join(&entry.name));
    for leftover in paths.chain(views::list_with_temporaries(&lock.layout, folder)) {
        if file_name(&leftover).starts_with(TEMPORARY_PREFIX) {
            clean_up(lock, &leftover).unwrap_or_else(|failure| tracing::warn!(%failure, "cannot sweep up"));
        }
    }
    let marked = entries
        .into_iter()
        .filter(|entry| entry.kind.is_dir())
        .map(|entry| folder.join(entry.name))
        .filter(|path| path.join(MIRROR_MARKER).is_file());
    let copies = marked.filter(|path| contents::our_copy(&lock.layout, path).is_some());
    let collect = |mirror: PathBuf| {
        edits::take_in(lock, &mirror, owners).unwrap_or_else(|failure| {
            tracing::warn!(%failure, "cannot collect edits");
            Vec::new()
        })
    };
    let views = views::list(&lock.layout, folder).into_iter().filter(|view| covers(part, &file_name(view)));
    views.chain(copies).flat_map(collect).collect()
}

/// Cleans up after a kill or a failure that came while a mount was being made or removed.
fn clean_up(lock: &WriteLock, leftover: &Path) -> Result<()> {
    delete::if_proven(leftover, Proof::Temporary)?;
    link_swap::sweep(lock, leftover).and_then(|()| mirror::removal::finish(lock, leftover))
}
