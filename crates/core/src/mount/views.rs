//! Where the views for each agent folder are kept.

use std::path::{Path, PathBuf};

use super::names;
use crate::disk::layout::{Layout, file_name};
use crate::disk::read;
use crate::disk::write::{self, parent};
use crate::error::Result;
use crate::stamp;

/// The folder with the views for one agent folder, which are `skills/<bundle>` and `plugins/<bundle>` in it.
pub(super) fn root_for(layout: &Layout, folder: &Path) -> PathBuf {
    let real = read::real_path_so_far(folder);
    let key = stamp::digest(&[&real.to_string_lossy()]);
    layout.views().join(format!("{}-{}", names::valid(&file_name(parent(&real))), &key[..6]))
}

/// Gives a folder that has moved the views that its links lead to, since they may hold edits.
pub(crate) fn follow(layout: &Layout, folder: &Path) -> Result<()> {
    let used_by = |entry: read::Entry| {
        let target = read::link_target(&folder.join(entry.name)).ok()?;
        Some(
            layout.views().join(layout.after_move(&target).strip_prefix(layout.views()).ok()?.iter().next()?),
        )
    };
    let (own, entries) = (root_for(layout, folder), read::entries(folder).unwrap_or_default());
    match entries.into_iter().filter_map(used_by).find(|used| used.is_dir()) {
        Some(used) if !read::occupied(&own) => write::rename(&used, &own),
        _ => Ok(()),
    }
}

/// The views that have been made for a folder.
pub(crate) fn list(layout: &Layout, folder: &Path) -> Vec<PathBuf> {
    list_with_temporaries(layout, folder).filter(|view| !file_name(view).starts_with('.')).collect()
}

/// The same, and also the temporary folders of views that are being made or removed.
pub(crate) fn list_with_temporaries(layout: &Layout, folder: &Path) -> impl Iterator<Item = PathBuf> {
    let children = |above: PathBuf| {
        let entries = read::entries(&above).unwrap_or_default().into_iter();
        entries.filter(|entry| entry.kind.is_dir()).map(move |entry| above.join(entry.name))
    };
    children(root_for(layout, folder)).flat_map(children)
}
