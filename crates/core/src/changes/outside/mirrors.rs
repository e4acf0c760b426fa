//! Goes through the views and copies of every agent, to take in what has been edited in them.

use std::path::{Path, PathBuf};

use super::edits;
use crate::disk::delete::{self, Proof};
use crate::disk::layout::{MIRROR_MARKER, TEMPORARY_PREFIX, file_name};
use crate::disk::link_swap;
use crate::disk::lock::WriteLock;
use crate::error::Result;
use crate::library::partial::{PartialScan, covers};
use crate::mount::{MountInputs, mirror, projects, survey, targets};

/// Returns a line for each edit. With a `part`, only its bundles' mirrors are looked at.
pub(crate) fn take_in_edits(
    lock: &WriteLock,
    inputs: &MountInputs,
    part: Option<&PartialScan>,
) -> Vec<String> {
    let user_level =
        targets::outside_projects(inputs).into_iter().map(|target| (target.folder, target.owner_names));
    let in_projects = inputs.settings.projects.keys().flat_map(|root| {
        let inside = projects::places(&inputs.agents, root)
            .into_iter()
            .filter(move |place| place.folder.starts_with(root));
        inside.map(move |place| (place.folder, format!("an agent in {}", file_name(root))))
    });
    user_level.chain(in_projects).flat_map(|(folder, whose)| in_folder(lock, &folder, &whose, part)).collect()
}

/// An edit that cannot be taken in stays where it is, and its mirror with it.
fn in_folder(lock: &WriteLock, folder: &Path, whose: &str, part: Option<&PartialScan>) -> Vec<String> {
    let entries = survey::entries(folder, part).unwrap_or_default();
    let own = entries.iter().map(|entry| folder.join(&entry.name));
    for left in own.chain(survey::beside_views(&lock.layout, folder)) {
        if file_name(&left).starts_with(TEMPORARY_PREFIX) {
            sweep(lock, &left).unwrap_or_else(|failure| tracing::warn!(%failure, "cannot sweep up"));
        }
    }
    let marked = entries
        .into_iter()
        .filter(|entry| entry.kind.is_dir())
        .map(|entry| folder.join(entry.name))
        .filter(|path| path.join(MIRROR_MARKER).is_file());
    let copies = marked.filter(|path| survey::our_copy(&lock.layout, path).is_some());
    let collect = |mirror: PathBuf| {
        edits::take_in(lock, &mirror, whose).unwrap_or_else(|failure| {
            tracing::warn!(%failure, "cannot collect edits");
            Vec::new()
        })
    };
    let views =
        survey::views_of(&lock.layout, folder).into_iter().filter(|view| covers(part, &file_name(view)));
    views.chain(copies).flat_map(collect).collect()
}

/// Deals with what a kill or a failure left of a mount on its way in or out.
fn sweep(lock: &WriteLock, left: &Path) -> Result<()> {
    delete::if_proven(left, Proof::Temporary)?;
    link_swap::sweep(lock, left).and_then(|()| mirror::removal::finish(lock, left))
}
