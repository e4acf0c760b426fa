//! Works out how the user's work is carried from an installed version into the next.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use super::drift::{Local, has_below, is_within};
use super::hash::Listing;
use super::hash::{FileHash, FileKind};
use super::pristine;
use super::stages::Staged;
use crate::disk::arrival::Edit;
use crate::disk::layout::SKILL_FILE;
use crate::disk::layout::{ARCHIVE_META, Layout, PROVENANCE};
use crate::disk::{read, text};
use crate::library::model::last_part;

/// One file that an update touches, or in which it keeps the user's work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct FileChange {
    /// From the bundle's root.
    pub path: String,
    /// What happens to the file that is installed.
    pub kind: FileChangeKind,
    /// Whether it is, or declares, something that can run and that is new or altered.
    pub runs: bool,
}

/// What an update does to a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FileChangeKind {
    /// It is new.
    Added,
    /// It gets the source's content.
    Changed,
    /// It goes.
    Removed,
    /// The user's edits and the source's changes are combined.
    Merged,
    /// The user's file, edit or deletion stays as it is.
    Kept,
    /// The user's work cannot be kept. If that is accepted, it remains in the archived version.
    Conflict,
}

#[derive(Debug, Default)]
pub(super) struct Merge {
    pub(super) changes: Vec<FileChange>,
    /// To the staged files, if conflicts are settled for the source.
    pub(super) edits: Vec<Edit>,
    /// The folders of skills that stay uninstalled.
    pub(super) left_out: Vec<String>,
}

impl Merge {
    pub(super) fn of(layout: &Layout, local: &Local, staged: &Staged, tree: &Path) -> Self {
        let (base, drift) = (&local.receipt.files, &local.drift);
        let mut merge = Self {
            left_out: if staged.is_repair { &drift.uninstalled } else { &local.missing_skills }.clone(),
            ..Self::default()
        };
        merge.left_out = merge.left_out.iter().filter_map(|skill| place_in(staged, base, skill)).collect();
        merge.edits.extend(merge.left_out.iter().map(|skill| Edit::Remove(skill.into())));
        let originals = pristine::contents(layout, base, &drift.changed.iter().collect::<Vec<_>>());
        let converted: BTreeSet<&String> = drift.line_endings.iter().collect();
        let paths: BTreeSet<&String> =
            base.keys().chain(local.files.keys()).chain(staged.files.keys()).collect();
        for path in
            paths.into_iter().filter(|path| !merge.left_out.iter().any(|skill| is_within(path, skill)))
        {
            let theirs = staged.files.get(path);
            // An import cannot tell a file that the user added from one that the source has dropped.
            let then = base.get(path).filter(|_| theirs.is_some() || !local.receipt.imported);
            let ours = if converted.contains(path) { then } else { local.files.get(path) };
            let kind = match (ours, theirs) {
                _ if same(ours, theirs) => continue,
                (None, _) if then.is_none() || staged.is_repair => FileChangeKind::Added,
                (_, None) if same(ours, then) => FileChangeKind::Removed,
                _ if same(ours, then) => FileChangeKind::Changed,
                _ if staged.is_repair => FileChangeKind::Conflict,
                (None, _) if same(theirs, then) => {
                    merge.edits.push(Edit::Remove(path.into()));
                    FileChangeKind::Kept
                }
                _ if same(theirs, then) && has_room(staged, path) => {
                    merge.edits.push(Edit::Copy { path: path.into(), from: local.root.join(path) });
                    FileChangeKind::Kept
                }
                _ => {
                    let original = originals
                        .iter()
                        .find(|(name, _)| name == path)
                        .map(|(_, content)| content.as_slice());
                    let versions =
                        then.zip(ours).zip(theirs).map(|((then, ours), theirs)| [then, ours, theirs]);
                    let merged =
                        versions.and_then(|versions| three_way(path, versions, original, &local.root, tree));
                    let kind =
                        if merged.is_some() { FileChangeKind::Merged } else { FileChangeKind::Conflict };
                    merge.edits.extend(merged);
                    kind
                }
            };
            merge.changes.push(FileChange { path: path.clone(), kind, runs: false });
        }
        merge.carry_markers(local, staged);
        merge
    }

    fn carry_markers(&mut self, local: &Local, staged: &Staged) {
        for marker in
            local.markers.iter().filter(|marker| ![PROVENANCE, ARCHIVE_META].contains(&marker.as_str()))
        {
            let folder = marker.rsplit_once('/').map_or("", |(folder, _)| folder);
            let is_kept = || {
                self.changes
                    .iter()
                    .any(|change| change.kind == FileChangeKind::Kept && is_within(&change.path, folder))
            };
            if (has_below(&staged.files, folder) || is_kept())
                && has_room(staged, marker)
                && !self.left_out.iter().any(|skill| is_within(marker, skill))
            {
                self.edits.push(Edit::Copy { path: marker.into(), from: local.root.join(marker) });
            }
        }
    }

    pub(super) fn conflicts(&self) -> impl Iterator<Item = &String> {
        self.changes
            .iter()
            .filter(|change| change.kind == FileChangeKind::Conflict)
            .map(|change| &change.path)
    }

    /// What a file will hold, if it is not simply the staged one. `Some(None)` means that it is not there.
    pub(super) fn result(&self, file: &str) -> Option<Option<Vec<u8>>> {
        self.edits.iter().find_map(|edit| match edit {
            Edit::Write { path, content, .. } if path == Path::new(file) => Some(Some(content.clone())),
            Edit::Copy { path, from } if path == Path::new(file) => {
                Some(read::bytes(from, read::FILE_LIMIT).ok())
            }
            Edit::Remove(path) if Path::new(file).starts_with(path) => Some(None),
            _ => None,
        })
    }
}

/// Where the staged version has an installed skill, which its source may have moved to another category.
fn place_in(staged: &Staged, base: &Listing, skill: &str) -> Option<String> {
    if has_below(&staged.files, skill) {
        return Some(skill.to_owned());
    }
    let folders = staged.files.keys().filter_map(|file| file.strip_suffix(SKILL_FILE)?.strip_suffix('/'));
    folders
        .filter(|folder| !has_below(base, folder))
        .find(|folder| last_part(folder) == last_part(skill))
        .map(str::to_owned)
}

fn same(one: Option<&FileHash>, other: Option<&FileHash>) -> bool {
    one.zip(other).map_or(one.is_none() && other.is_none(), |(one, other)| one.matches(other))
}

/// False if the new version has a folder where the file is, or a file where one of its folders is.
fn has_room(staged: &Staged, path: &str) -> bool {
    !has_below(&staged.files, path)
        && !path.match_indices('/').any(|(at, _)| staged.files.contains_key(&path[..at]))
}

fn three_way(
    path: &str,
    versions: [&FileHash; 3],
    original: Option<&[u8]>,
    local: &Path,
    tree: &Path,
) -> Option<Edit> {
    let [then, ours, theirs] = versions;
    if versions.iter().any(|file| file.kind == FileKind::Link) {
        return None;
    }
    let executable = if ours.kind == then.kind { theirs.kind } else { ours.kind } == FileKind::Executable;
    let [mine, new] = [local, tree].map(|root| read::bytes(&root.join(path), read::FILE_LIMIT).ok());
    let content = match (mine?, new?) {
        (_, new) if ours.digest == then.digest => new,
        (mine, _) if theirs.digest == then.digest || theirs.digest == ours.digest => mine,
        (mine, new) => {
            let as_text = |bytes: &[u8]| {
                let decoded = text::decode(bytes);
                (decoded.encode(&decoded.text) == bytes && !decoded.text.contains('\0'))
                    .then(|| decoded.text.replace("\r\n", "\n"))
            };
            let merged = diffy::merge(&as_text(original?)?, &as_text(&mine)?, &as_text(&new)?).ok()?;
            let theirs = text::decode(&new);
            theirs.encode(&if theirs.text.contains("\r\n") { merged.replace('\n', "\r\n") } else { merged })
        }
    };
    Some(Edit::Write { path: path.into(), content, executable })
}
