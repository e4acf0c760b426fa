//! Swaps a real folder for a link to its copy, and back, with no moment at which the name is missing.

use std::path::{Path, PathBuf};

use super::copy::{self, is_real_folder};
use super::layout::{Layout, MIRROR_MARKER, TEMPORARY_PREFIX, file_name};
use super::step::changed_meanwhile;
use super::write::parent;
use super::{read, write};
use crate::error::Result;

/// The folder is cleared away only because `target` is seen to hold every byte of it.
pub(super) fn folder_to_link(path: &Path, target: &Path) -> Result<()> {
    if !is_real_folder(path)
        || !copy::is_copy_of(path, target)
        || read::real_path_so_far(target).starts_with(read::real_path_so_far(path))
    {
        return Err(changed_meanwhile(path));
    }
    let spare = spare_for(path);
    write::create_link(&spare, target).and_then(|()| swap(path, &spare)).inspect_err(|_| drop(tidy(path)))?;
    // Something may have written to it between the comparison and the swap.
    if !copy::is_copy_of(&spare, target) {
        swap(path, &spare)?;
        return tidy(path).and(Err(changed_meanwhile(path)));
    }
    finish(path);
    Ok(())
}

/// Whether `path` leads to `target` or to a view, or is a marked copy. Edits in those have been collected.
pub(super) fn is_mount_of(layout: &Layout, path: &Path, target: &Path) -> bool {
    match read::link_target(path) {
        Ok(found) => found == target || found.starts_with(layout.views()),
        Err(_) => path.join(MIRROR_MARKER).is_file(),
    }
}

/// The link may be missing, as it is while the skill is disabled.
pub(super) fn link_to_folder(layout: &Layout, path: &Path, target: &Path) -> Result<()> {
    if read::occupied(path) && !is_mount_of(layout, path, target) {
        return Err(changed_meanwhile(path));
    }
    let spare = spare_for(path);
    let place = || if read::occupied(path) { swap(path, &spare) } else { write::rename(&spare, path) };
    copy::exactly(target, &spare)
        .and_then(|()| write::sync_tree(&spare))
        .and_then(|()| place())
        .inspect_err(|_| drop(tidy(path)))?;
    finish(path);
    // The agent would load a link that stayed, and once it is disconnected nobody sweeps its folder.
    if spare.is_symlink()
        && let Err(failure) = write::delete_tree(&spare)
    {
        swap(path, &spare).ok();
        tidy(path).ok();
        return if is_real_folder(path) { Ok(()) } else { Err(failure) };
    }
    Ok(())
}

/// Clears away what a swap of `path` left, after putting the name back if a kill fell between two renames.
pub(super) fn tidy(path: &Path) -> Result<()> {
    let aside = aside_for(path);
    if read::occupied(&aside) && !read::occupied(path) {
        write::rename(&aside, path)?;
    }
    [spare_for(path), aside]
        .iter()
        .filter(|left| read::occupied(left))
        .try_for_each(|left| write::delete_tree(left))
}

/// Clears away a replaced folder that could not be deleted at the time, if its stand-in still has all of it.
pub(crate) fn sweep(left: &Path) -> Result<()> {
    let name = file_name(left);
    let Some(name) = name.strip_prefix(TEMPORARY_PREFIX).and_then(|rest| rest.strip_prefix("new-")) else {
        return Ok(());
    };
    let is_spare = read::real_path(&left.with_file_name(name))
        .is_ok_and(|real| !real.starts_with(read::real_path_so_far(left)) && copy::is_copy_of(left, &real));
    if is_spare { write::delete_tree(left) } else { Ok(()) }
}

/// The swap has happened, so a leftover must not make the step count as failed.
fn finish(path: &Path) {
    write::sync_folder(parent(path));
    tidy(path)
        .or_else(|_| tidy(path))
        .unwrap_or_else(|failure| tracing::warn!(%failure, "cannot clear away a replaced copy"));
}

fn swap(path: &Path, spare: &Path) -> Result<()> {
    if write::exchange(path, spare)? {
        return Ok(());
    }
    write::rename(path, &aside_for(path))?;
    write::rename(spare, path)?;
    write::rename(&aside_for(path), spare)
}

fn spare_for(path: &Path) -> PathBuf {
    path.with_file_name(format!("{TEMPORARY_PREFIX}new-{}", file_name(path)))
}

fn aside_for(path: &Path) -> PathBuf {
    path.with_file_name(format!("{TEMPORARY_PREFIX}old-{}", file_name(path)))
}
