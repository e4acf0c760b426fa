//! Removes a mirror, or a part of one. What the marker shows to be ours is deleted, and all else goes to the archive.

use std::path::{Path, PathBuf};

use super::marker::Marker;
use crate::disk::delete::{self, Proof};
use crate::disk::layout::{MIRROR_MARKER, TEMPORARY_PREFIX, file_name, is_cache, slashed};
use crate::disk::lock::WriteLock;
use crate::disk::rescue::Rescue;
use crate::disk::{copy, read, write};
use crate::error::{Error, Result};

/// After the temporary prefix: a mirror that no agent sees any more, and that is being emptied.
const LEAVING: &str = "out-";

pub(crate) fn remove(lock: &WriteLock, mirror: &Path) -> Result<()> {
    let marker = Marker::load(&lock.layout, mirror)?;
    let names = (1..).map(|number| format!("{TEMPORARY_PREFIX}{LEAVING}{number}"));
    let mut places = names.map(|name| mirror.with_file_name(name));
    let leaving = places.find(|place| !read::occupied(place)).unwrap_or_default();
    write::rename(mirror, &leaving).and_then(|()| empty(lock, &marker, &leaving))
}

/// Finishes a removal that was cut off, if that is what `left` is.
pub(crate) fn finish(lock: &WriteLock, left: &Path) -> Result<()> {
    if !file_name(left).starts_with(&format!("{TEMPORARY_PREFIX}{LEAVING}")) || !copy::is_real_folder(left) {
        return Ok(());
    }
    empty(lock, &Marker::load(&lock.layout, left)?, left)
}

/// The marker goes last, since it is the proof for all the rest.
fn empty(lock: &WriteLock, marker: &Marker, mirror: &Path) -> Result<()> {
    let own = mirror.join(MIRROR_MARKER);
    let children = children(mirror)?.into_iter().filter(|child| *child != own);
    children.map(|child| clear(lock, marker, mirror, &child)).fold(Ok(()), Result::and)?;
    delete::proven(&own, Proof::Within(mirror)).and_then(|()| delete::empty_folder(mirror))
}

/// Frees one place in a mirror. A folder that we did not make is archived as one.
pub(super) fn clear(lock: &WriteLock, marker: &Marker, mirror: &Path, place: &Path) -> Result<()> {
    let path = slashed(place.strip_prefix(mirror).unwrap_or(place));
    if copy::is_real_folder(place) && !is_cache(&file_name(place)) && marker.has_folder(&path) {
        let cleared = children(place)?.into_iter().map(|child| clear(lock, marker, mirror, &child));
        return cleared.fold(Ok(()), Result::and).and_then(|()| delete::empty_folder(place));
    }
    delete::empty_folder(place)?;
    let home = lock.layout.absolute(&marker.source).join(&path);
    let proofs =
        Vec::from_iter([Proof::Cache, Proof::Temporary].into_iter().chain(marker.proofs(&path, &home)));
    let unmerged = place.symlink_metadata().is_ok_and(|found| found.is_file());
    let reason = "Made or changed in an agent's copy that has been removed";
    Rescue { home: &home, reason, unmerged }.unless_proven(lock, place, &proofs)
}

/// They are about to be taken out, so the folder is made writable.
fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    write::let_owner_write(folder);
    let list = || std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>();
    list().map_err(|cause| Error::read(folder, &cause))
}
