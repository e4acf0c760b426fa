//! Swaps a real folder for a link to its copy, and back, with no moment at which the name is missing.

use std::path::{Path, PathBuf};

use super::copy::{self, is_real_folder};
use super::delete::{self, Proof, changed_meanwhile};
use super::layout::{Layout, MIRROR_MARKER, SPARE_PREFIX, TEMPORARY_PREFIX, file_name};
use super::lock::WriteLock;
use super::read;
use super::rescue::Rescue;
use super::write::{self, parent};
use crate::error::Result;

pub(super) fn folder_to_link(lock: &WriteLock, path: &Path, target: &Path) -> Result<()> {
    if !is_real_folder(path)
        || !copy::is_copy_of(path, target)
        || read::real_path_so_far(target).starts_with(read::real_path_so_far(path))
    {
        return Err(changed_meanwhile(path));
    }
    let spare = spare_for(path);
    write::create_link(&spare, target)
        .and_then(|()| swap(path, &spare))
        .inspect_err(|_| drop(tidy(lock, path, target)))?;
    finish(lock, path, target);
    Ok(())
}

/// Whether `path` leads to `target` or to a view, or is a marked copy.
pub(super) fn is_mount_of(layout: &Layout, path: &Path, target: &Path) -> bool {
    match read::link_target(path) {
        Ok(found) => found == target || found.starts_with(layout.views()),
        Err(_) => path.join(MIRROR_MARKER).is_file(),
    }
}

/// The link may be missing, as it is while the skill is disabled.
pub(super) fn link_to_folder(lock: &WriteLock, path: &Path, target: &Path) -> Result<()> {
    if read::occupied(path) && !is_mount_of(&lock.layout, path, target) {
        return Err(changed_meanwhile(path));
    }
    let (partial, spare) = (partial_for(path), spare_for(path));
    let place = || if read::occupied(path) { swap(path, &spare) } else { write::rename(&spare, path) };
    copy::exactly(target, &partial)
        .and_then(|()| write::sync_tree(&partial))
        .and_then(|()| write::rename(&partial, &spare))
        .and_then(|()| place())
        .inspect_err(|_| drop(tidy(lock, path, target)))?;
    finish(lock, path, target);
    // A link that stayed would still be loaded by the agent, and nothing cleans its folder once it is
    // disconnected.
    if spare.is_symlink()
        && let Err(failure) = delete::proven(&spare, Proof::Temporary)
    {
        swap(path, &spare).ok();
        tidy(lock, path, target).ok();
        return if is_real_folder(path) { Ok(()) } else { Err(failure) };
    }
    Ok(())
}

/// Clears away what a swap of `path` left, after putting the name back if a kill fell between two renames.
pub(super) fn tidy(lock: &WriteLock, path: &Path, target: &Path) -> Result<()> {
    let aside = aside_for(path);
    if read::occupied(&aside) && !read::occupied(path) {
        write::rename(&aside, path)?;
    }
    // Without its marker, a copy of ours that nobody has changed is just what the library has.
    if is_real_folder(&spare_for(path)) {
        delete::proven(&spare_for(path).join(MIRROR_MARKER), Proof::Within(&spare_for(path)))?;
    }
    let reason = format!("It had changed, or a program had it open, when `{}` was replaced", path.display());
    let rescue = Rescue { home: target, reason: &reason, unmerged: false };
    [partial_for(path), spare_for(path), aside].iter().try_for_each(|left| {
        delete::proven(&delete::last_name_of(left), Proof::Temporary)?;
        rescue.unless_proven(lock, left, &[Proof::Temporary, Proof::CopyOf(target)])
    })
}

/// Clears away a replaced folder that could not be deleted at the time.
pub(crate) fn sweep(lock: &WriteLock, left: &Path) -> Result<()> {
    let name = file_name(left);
    let Some(name) = name.strip_prefix(TEMPORARY_PREFIX).and_then(|rest| rest.strip_prefix("new-")) else {
        return Ok(());
    };
    let path = left.with_file_name(name);
    tidy(lock, &path, &read::real_path_so_far(&path))
}

/// The swap has happened, so a leftover must not make the step count as failed.
fn finish(lock: &WriteLock, path: &Path, target: &Path) {
    write::sync_folder(parent(path));
    if let Err(failure) = tidy(lock, path, target).or_else(|_| tidy(lock, path, target)) {
        lock.note(format!(
            "the folder that `{}` replaced could not be removed: {}",
            path.display(),
            failure.message
        ));
    }
}

fn swap(path: &Path, spare: &Path) -> Result<()> {
    if write::exchange(path, spare)? {
        return Ok(());
    }
    write::rename(path, &aside_for(path))?;
    write::rename(spare, path)?;
    // The swap has happened. What stays aside is tidied like a spare.
    write::rename(&aside_for(path), spare).ok();
    Ok(())
}

fn partial_for(path: &Path) -> PathBuf {
    path.with_file_name(format!("{SPARE_PREFIX}{}", file_name(path)))
}

fn spare_for(path: &Path) -> PathBuf {
    path.with_file_name(format!("{TEMPORARY_PREFIX}new-{}", file_name(path)))
}

fn aside_for(path: &Path) -> PathBuf {
    path.with_file_name(format!("{TEMPORARY_PREFIX}old-{}", file_name(path)))
}
