//! Removes a mirror, or a part of one. What the marker shows to be ours is deleted, and all else goes to the archive.

use std::path::{Path, PathBuf};

use super::marker::Marker;
use crate::disk::delete::{self, Proof};
use crate::disk::layout::{MIRROR_MARKER, TEMPORARY_PREFIX, file_name, is_cache, slashed};
use crate::disk::lock::WriteLock;
use crate::disk::rescue::Rescue;
use crate::disk::{copy, read, write};
use crate::error::{Error, Result};

/// Follows the temporary prefix in the name of a mirror that is hidden from agents while it is emptied.
const REMOVING: &str = "out-";

pub(crate) fn remove(lock: &WriteLock, mirror: &Path) -> Result<()> {
    let marker = Marker::load(&lock.layout, mirror)?;
    let names = (1..).map(|number| format!("{TEMPORARY_PREFIX}{REMOVING}{number}"));
    let mut candidates = names.map(|name| mirror.with_file_name(name));
    let hidden = candidates.find(|entry| !read::occupied(entry)).unwrap_or_default();
    write::rename(mirror, &hidden).and_then(|()| empty(lock, &marker, &hidden))
}

/// Finishes a removal that was cut off, if that is what `leftover` is.
pub(crate) fn finish(lock: &WriteLock, leftover: &Path) -> Result<()> {
    if !file_name(leftover).starts_with(&format!("{TEMPORARY_PREFIX}{REMOVING}"))
        || !copy::is_real_folder(leftover)
    {
        return Ok(());
    }
    empty(lock, &Marker::load(&lock.layout, leftover)?, leftover)
}

/// The marker goes last, since it is the proof for all the rest.
fn empty(lock: &WriteLock, marker: &Marker, mirror: &Path) -> Result<()> {
    let own = mirror.join(MIRROR_MARKER);
    let children = children(mirror)?.into_iter().filter(|child| *child != own);
    children.map(|child| clear(lock, marker, mirror, &child)).fold(Ok(()), Result::and)?;
    delete::proven(&own, Proof::Within(mirror)).and_then(|()| delete::empty_folder(mirror))
}

/// Removes one entry of a mirror. A folder that we did not make is archived whole.
pub(super) fn clear(lock: &WriteLock, marker: &Marker, mirror: &Path, entry: &Path) -> Result<()> {
    let path = slashed(entry.strip_prefix(mirror).unwrap_or(entry));
    if copy::is_real_folder(entry) && !is_cache(&file_name(entry)) && marker.has_folder(&path) {
        let cleared = children(entry)?.into_iter().map(|child| clear(lock, marker, mirror, &child));
        return cleared.fold(Ok(()), Result::and).and_then(|()| delete::empty_folder(entry));
    }
    delete::empty_folder(entry)?;
    let original = lock.layout.absolute(&marker.source).join(&path);
    let originals = marker.originals(&lock.layout, &path);
    let proofs =
        Vec::from_iter([Proof::Cache, Proof::Temporary].into_iter().chain(marker.proofs(&path, &originals)));
    let unmerged = entry.symlink_metadata().is_ok_and(|found| found.is_file());
    let reason = "It was added or edited in an agent's copy, which has since been removed";
    Rescue { home: &original, reason, unmerged }.unless_proven(lock, entry, &proofs)
}

/// Lists a folder and makes it writable, because its children are about to be removed.
fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    write::let_owner_write(folder);
    let list = || std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>();
    list().map_err(|cause| Error::read(folder, &cause))
}
