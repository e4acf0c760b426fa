//! Edits from agents' views and copies that could not be carried back. Each is one file in the archive.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::disk::layout::{ARCHIVE_META, Layout};
use crate::disk::plan::Plan;
use crate::disk::rescue::ArchiveRecord;
use crate::disk::write::parent;
use crate::disk::{read, record, text};
use crate::error::{Error, ErrorCode, Result};
use crate::library::archive_index::{self, ArchiveEntry};
use crate::plans::Proposal;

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
            .with_help("run `skillkeep edits` to list the edits that are waiting")
    })
}

/// A unified diff from the library's file to the edit.
pub(crate) fn diff(layout: &Layout, id: &str) -> Result<String> {
    let edit = find(layout, id)?;
    let is_large = |path: &Path| path.metadata().is_ok_and(|file| file.len() > read::FILE_LIMIT);
    if is_large(&edit.path) || is_large(&layout.absolute(&edit.file)) {
        return Ok("The files are too large to compare.\n".to_owned());
    }
    let content = |path: &Path| {
        read::optional(read::bytes(path, read::FILE_LIMIT))
            .map(|bytes| text::for_diff(&bytes.unwrap_or_default()))
            .map_err(|cause| Error::read(path, &cause))
    };
    let (ours, theirs) = (content(&layout.absolute(&edit.file))?, content(&edit.path)?);
    if ours.contains('\0') || theirs.contains('\0') {
        return Ok("The files are not text.\n".to_owned());
    }
    Ok(text::diff(&ours, &theirs))
}

/// With `takes_edit`, the edit and the library's file change places. Either way, the unused version stays in
/// the archive.
pub(crate) fn resolve(proposal: &mut Proposal, id: &str, takes_edit: bool) -> Result<()> {
    let (layout, plan) = (proposal.plan.layout, &mut proposal.plan);
    let edit = find(layout, id)?;
    let (original, meta) = (layout.absolute(&edit.file), edit.path.with_file_name(ARCHIVE_META));
    let mut details = ArchiveRecord { unmerged: false, ..archive_index::load(&meta).unwrap_or_default() };
    if takes_edit {
        if plan.exists(&original) {
            details.reason = Some("Replaced by an edit from an agent's folder".to_owned());
        }
        take(plan, &edit.path, &original)?;
    }
    if plan.exists(&edit.path) {
        plan.edit_file(&meta, record::to_bytes(&meta, &details)?)?;
    } else {
        plan.remove_file(&meta).and_then(|()| plan.remove_empty_folder(parent(&meta)))?;
    }
    proposal.ids = vec![edit.id];
    proposal.summary = format!(
        "{} `{}`",
        if takes_edit { "Applied the edit to" } else { "Kept the library's version of" },
        edit.file
    );
    Ok(())
}

/// A move works for a file of any size, and keeps its mode. A file in a linked checkout is only ever
/// rewritten in place.
fn take(plan: &mut Plan, edit: &Path, original: &Path) -> Result<()> {
    let plugins = plan.layout.plugins();
    let is_linked = original.ancestors().take_while(|above| *above != plugins).any(Path::is_symlink);
    match (is_linked, plan.exists(original)) {
        (false, false) => plan.rename(edit, original),
        (false, true) => {
            let passing = edit.with_file_name(".taking");
            plan.rename(edit, &passing)?;
            plan.rename(original, edit)?;
            plan.rename(&passing, original)
        }
        (true, false) => plan.create_file_with_mode(original, plan.content(edit)?, plan.mode(edit)),
        (true, true) => {
            let (content, mode) = (plan.content(edit)?, plan.mode(edit));
            plan.edit_file_with_mode(edit, plan.content(original)?, plan.mode(original))?;
            plan.edit_file_with_mode(original, content, mode)
        }
    }
}
