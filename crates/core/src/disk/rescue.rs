//! Moves what cannot be shown to be ours to the archive, whole and with its mode. It needs no plan,
//! because it is what recovery and mounting do when they meet something that no plan foresaw.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::delete::{self, Proof};
use super::layout::{ARCHIVE_META, ENTRIES, Layout, TEMPORARY_PREFIX, file_name};
use super::lock::WriteLock;
use super::{busy, copy, digest, read, record, write};
use crate::error::{Error, Result};
use crate::stamp;

/// `.archive-meta.json`
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct ArchiveRecord {
    #[serde(default)]
    pub(crate) format: u32,
    pub(crate) archived_at: String,
    pub(crate) original_path: String,
    #[serde(default)]
    pub(crate) reason: Option<String>,
    #[serde(default)]
    pub(crate) version: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) replaced: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unmerged: bool,
    /// For a skill: what was taken out of the manifests that listed it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) listings: Vec<serde_json::Value>,
}

/// How the archive will list something.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rescue<'a> {
    /// Where restoring it would put it.
    pub(crate) home: &'a Path,
    pub(crate) reason: &'a str,
    /// Whether it is a file that waits for the user to take or dismiss it.
    pub(crate) unmerged: bool,
}

impl Rescue<'_> {
    /// Deletes `path` on the first of these proofs that holds. With none, it goes to the archive, with a note.
    pub(crate) fn unless_proven(self, lock: &WriteLock, path: &Path, proofs: &[Proof]) -> Result<()> {
        for proof in proofs {
            if delete::if_proven(path, *proof)? {
                return Ok(());
            }
        }
        self.take(lock, path).map(|()| self.note(lock))
    }

    /// Moves `path` to the archive. A program that has it open goes on writing to it there.
    pub(crate) fn take(self, lock: &WriteLock, path: &Path) -> Result<()> {
        let mut copied = None;
        self.add(lock, |kept| {
            let Err(failure) = write::rename(path, kept) else { return Ok(()) };
            // The archive may be on another filesystem.
            if busy::is_open_for_writing(path) {
                let message =
                    format!("a program is still writing to `{}`, so it was not moved", path.display());
                return Err(Error::state(message));
            }
            copy_into(path, kept).map(|digest| copied = Some(digest)).map_err(|_| failure)
        })?;
        copied.map_or(Ok(()), |digest| delete::proven(path, Proof::Digest(&digest)))
    }

    /// Puts a copy of a file in the archive, with a note.
    pub(crate) fn copy(self, lock: &WriteLock, file: &Path) -> Result<()> {
        self.add(lock, |kept| copy_into(&read::real_path_so_far(file), kept).map(drop))
            .map(|()| self.note(lock))
    }

    fn note(self, lock: &WriteLock) {
        lock.note(format!(
            "a version of `{}` is in the archive. {}",
            lock.layout.relative(self.home),
            self.reason
        ));
    }

    /// Puts these bytes in the archive.
    pub(crate) fn write(self, lock: &WriteLock, content: &[u8], mode: Option<u32>) -> Result<()> {
        self.add(lock, |kept| write::create_file_with_mode(kept, content, mode))
    }

    fn add(self, lock: &WriteLock, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let details = ArchiveRecord {
            format: record::FORMAT,
            archived_at: stamp::iso(jiff::Timestamp::now()),
            original_path: lock.layout.relative(self.home),
            reason: Some(self.reason.to_owned()),
            unmerged: self.unmerged,
            ..ArchiveRecord::default()
        };
        let (holder, name) = (unfinished(&lock.layout), file_name(self.home));
        // The content of an archive entry never has a name that starts with a dot.
        let name = if self.unmerged || name.starts_with('.') { format!("edited-{name:.60}") } else { name };
        finish(lock)?;
        let filled = write::create_folders(&lock.layout.archive())
            // The content may have been private only because the folder around it was.
            .and_then(|()| write::create_folder_with_mode(&holder, Some(write::PRIVATE_FOLDER)))
            .and_then(|()| {
                write::create_file(&holder.join(ARCHIVE_META), &record::to_bytes(&holder, &details)?)
            })
            .and_then(|()| fill(&holder.join(name)));
        filled.and(finish(lock))
    }
}

/// The copy appears whole or not at all. Returns its digest.
fn copy_into(path: &Path, kept: &Path) -> Result<String> {
    let partial = kept.with_file_name(".copying");
    copy::verbatim(path, &partial)?;
    let digest = digest::of(&partial).map_err(|cause| Error::read(&partial, &cause))?;
    write::sync_tree(write::parent(kept)).and_then(|()| write::rename(&partial, kept)).map(|()| digest)
}

/// Completes the archive entry that is being made, or removes it if it never got its content.
pub(crate) fn finish(lock: &WriteLock) -> Result<()> {
    let holder = unfinished(&lock.layout);
    if !copy::is_real_folder(&holder) {
        return Ok(());
    }
    let contents = read::entries(&holder).map_err(|cause| Error::read(&holder, &cause))?;
    if contents.iter().all(|entry| entry.name.starts_with('.')) {
        return delete::proven(&holder, Proof::Within(&holder));
    }
    let (entries, now) = (lock.layout.archive().join(ENTRIES), jiff::Timestamp::now().as_nanosecond());
    let places = (now..).map(|number| entries.join(stamp::stable_id("arc", &[&number.to_string()])));
    let place = places.into_iter().find(|place| !read::occupied(place)).unwrap_or_default();
    write::sync_folder(&holder);
    write::create_folders(&entries).and_then(|()| write::rename(&holder, &place))?;
    write::sync_folder(&entries);
    Ok(())
}

/// Whether a kill has left an entry that the archive does not list yet.
pub(crate) fn is_pending(layout: &Layout) -> bool {
    copy::is_real_folder(&unfinished(layout))
}

fn unfinished(layout: &Layout) -> PathBuf {
    layout.archive().join(format!("{TEMPORARY_PREFIX}entry"))
}
