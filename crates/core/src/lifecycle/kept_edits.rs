//! Edits from agents' views and copies that could not be carried back. Each is one file in the archive.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Proposal;
use super::archive_index::{self, ArchiveEntry, ArchiveRecord, ENTRIES};
use crate::disk::layout::{ARCHIVE_META, Layout, TEMPORARY_PREFIX, file_name};
use crate::disk::lock::WriteLock;
use crate::disk::{copy, read, record, text, write};
use crate::error::{Error, ErrorCode, Result};
use crate::stamp;

/// An edited file that waits for the user to merge it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct KeptEdit {
    /// Its entry in the archive.
    pub id: String,
    /// The library's file that it is an edit of, from the library's root.
    pub file: String,
    /// Where it is kept.
    pub path: PathBuf,
    /// Whose view or copy it was made in.
    pub reason: String,
    /// ISO 8601, in UTC.
    pub kept_at: String,
}

/// Moves the file at `place` to the archive. `content` stands in for it, if given.
pub(crate) fn keep(
    lock: &WriteLock,
    place: &Path,
    content: Option<Vec<u8>>,
    original: &Path,
    whose: &str,
) -> Result<()> {
    let details = ArchiveRecord {
        format: record::FORMAT,
        archived_at: stamp::iso(jiff::Timestamp::now()),
        original_path: lock.layout.relative(original),
        reason: Some(format!("Edited in the folder of {whose}")),
        unmerged: true,
        ..ArchiveRecord::default()
    };
    let id = stamp::stable_id("arc", &[&place.to_string_lossy(), &details.archived_at]);
    let entries = lock.layout.archive().join(ENTRIES);
    // Half a copy must not pass for the edit. After a kill the edit is still in its place, and comes here again.
    let spare = lock.layout.archive().join(format!("{TEMPORARY_PREFIX}edit"));
    // An entry's content has no dot-name.
    let kept = spare.join(format!("edited-{}", file_name(original)));
    let before = read::Signature::at(place);
    let fill = || {
        write::delete_tree(&spare)?;
        write::create_folders(&entries)?;
        write::create_folder(&spare)?;
        write::create_file(&spare.join(ARCHIVE_META), &record::to_bytes(&spare, &details)?)?;
        content
            .as_ref()
            .map_or_else(|| copy::entry(place, &kept), |content| write::create_file(&kept, content))?;
        write::sync_tree(&spare)?;
        write::rename(&spare, &entries.join(id)).map(|()| write::sync_folder(&entries))
    };
    fill().inspect_err(|_| drop(write::delete_tree(&spare)))?;
    if read::Signature::at(place) == before { write::remove_file(place) } else { Ok(()) }
}

/// The oldest first.
pub(crate) fn list(layout: &Layout) -> Vec<KeptEdit> {
    let describe = |entry: ArchiveEntry| KeptEdit {
        id: entry.id,
        file: entry.original_path,
        path: entry.path,
        reason: entry.reason.unwrap_or_default(),
        kept_at: entry.archived_at,
    };
    let mut edits: Vec<KeptEdit> =
        archive_index::held(layout).filter(|entry| entry.unmerged).map(describe).collect();
    edits.sort_by(|a, b| a.kept_at.cmp(&b.kept_at));
    edits
}

fn find(layout: &Layout, id: &str) -> Result<KeptEdit> {
    list(layout).into_iter().find(|edit| edit.id == id).ok_or_else(|| {
        Error::new(ErrorCode::UnknownResource, format!("no edit with the id `{id}` is waiting"))
            .with_help("`skillkeep edits` lists them")
    })
}

/// A unified diff from the library's file to the edit.
pub(crate) fn diff(layout: &Layout, id: &str) -> Result<String> {
    let edit = find(layout, id)?;
    let content = |path: &Path| {
        read::optional(text::read(path))
            .map(Option::unwrap_or_default)
            .map_err(|cause| Error::read(path, &cause))
    };
    let (ours, theirs) = (content(&layout.absolute(&edit.file))?, content(&edit.path)?);
    if ours.contains('\0') || theirs.contains('\0') {
        return Ok("The files are not text.\n".to_owned());
    }
    Ok(text::diff(&ours, &theirs))
}

/// With `takes_edit` the two files change places. Either way the other one stays in the archive.
pub(crate) fn settle(proposal: &mut Proposal, id: &str, takes_edit: bool) -> Result<()> {
    let (layout, plan) = (proposal.plan.layout, &mut proposal.plan);
    let edit = find(layout, id)?;
    let (original, meta) = (layout.absolute(&edit.file), edit.path.with_file_name(ARCHIVE_META));
    let mut details = ArchiveRecord { unmerged: false, ..archive_index::load(&meta).unwrap_or_default() };
    if takes_edit {
        let content = plan.content(&edit.path)?;
        if plan.exists(&original) {
            plan.edit_file(&edit.path, plan.content(&original)?)?;
            plan.edit_file(&original, content)?;
            details.reason = Some("Replaced by an edit from an agent's folder".to_owned());
        } else {
            plan.create_file(&original, content)?;
        }
    }
    plan.edit_file(&meta, record::to_bytes(&meta, &details)?)?;
    proposal.ids = vec![edit.id];
    proposal.summary =
        format!("{} `{}`", if takes_edit { "Took the edit of" } else { "Kept the library's" }, edit.file);
    Ok(())
}
