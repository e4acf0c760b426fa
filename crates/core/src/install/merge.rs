//! Works out how the user's work is carried from an installed version into the next.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::clashes::{Clash, ClashKind, Resolutions};
use super::file_merge::{Merged, Versions};
use super::moves::{self, SkillFolders};
use super::stages::Staged;
use super::{own_work, part_markers};
use crate::disk::arrival::Edit;
use crate::disk::layout::{ARCHIVE_META, Layout, PROVENANCE, SKILLS};
use crate::disk::{read, text};
use crate::error::Result;
use crate::formats::{listed_skills, manifest};
use crate::library::drift::{InstalledFolder, folders_above, has_below, is_within};
use crate::library::hash::FileHash;
use crate::library::model::last_part;
use crate::library::part_moves::is_part_marker;
use crate::library::parts::item::Part;
use crate::library::{markers, scan};
use crate::plans::rehearsal;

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
    /// Where the user's file is now, if it follows a skill that has moved.
    pub moved_from: Option<String>,
    /// For a conflict in an update: each place where the user's edits and the source's changes clash.
    pub clashes: Vec<Clash>,
}

impl FileChange {
    fn new(path: &str, kind: FileChangeKind) -> Self {
        Self { path: path.to_owned(), kind, runs: false, moved_from: None, clashes: Vec::new() }
    }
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
    /// To the staged files. A file with a clash that has no answer stays as the source has it.
    pub(super) edits: Vec<Edit>,
    /// The folders of skills, and the files of parts, that stay uninstalled.
    pub(super) left_out: Vec<String>,
    /// The staged folder of each skill that the new version has elsewhere, by its installed one.
    pub(super) moves: BTreeMap<String, String>,
    /// The parts that there will be, if the user's work may make them differ from the staged ones.
    pub(super) parts: Option<Vec<Part>>,
    /// The position in `edits` of the first for each path.
    positions: HashMap<PathBuf, usize>,
}

impl Merge {
    pub(super) fn of(
        layout: &Layout,
        local: &InstalledFolder,
        staged: &Staged,
        tree: &Path,
        answers: Resolutions,
    ) -> Result<Self> {
        let (recorded, drift) = (&local.receipt.files, &local.drift);
        let mut merge = Self { moves: moved_skills(local, staged, tree), ..Self::default() };
        let staged_folder = |skill: &String| {
            merge.moves.get(skill).or(has_below(&staged.files, skill).then_some(skill)).cloned()
        };
        let is_asked_for = |folder: &str| staged.chosen.iter().flatten().any(|asked| asked == folder);
        let absent = if staged.is_repair { &drift.uninstalled } else { &local.missing_skills };
        let mut left_out: BTreeSet<String> = absent
            .iter()
            .filter_map(staged_folder)
            .filter(|folder| !folder.is_empty() && !is_asked_for(folder))
            .collect();
        let is_left_out = |path: &str| folders_above(path).any(|folder| left_out.contains(folder));
        merge.edits.extend(left_out.iter().map(|skill| Edit::Remove(skill.into())));
        let originals = own_work::originals(layout, local);
        let is_brought_back =
            |path: &str| absent.iter().any(|skill| is_within(path, skill) && is_asked_for(skill));
        let converted: BTreeSet<&String> = drift.line_endings.iter().collect();
        // The user's work in a skill that has moved goes with it: each new path, and the old one.
        let touched =
            drift.changed.iter().chain(&drift.added).chain(&drift.removed).filter(|_| !staged.is_repair);
        let followed: BTreeMap<String, &String> = touched
            .filter_map(|old| Some((moves::follow(&merge.moves, old)?, old)))
            .filter(|(new, old)| !local.files.contains_key(new) && !staged.files.contains_key(*old))
            .collect();
        let left: BTreeSet<&String> = followed.values().copied().collect();
        let paths =
            recorded.keys().chain(local.files.keys()).chain(staged.files.keys()).chain(followed.keys());
        let paths: BTreeSet<&String> = paths.filter(|path| !left.contains(path)).collect();
        for path in
            paths.into_iter().filter(|path| !is_left_out(path) && !local.uninstalled_parts.contains(path))
        {
            if staged.files.contains_key(path) && own_work::only_unlists(local, &originals, path) {
                merge.unlist(path, tree, &left_out);
                let is_changed = !same(recorded.get(path), staged.files.get(path));
                merge.changes.extend(is_changed.then(|| FileChange::new(path, FileChangeKind::Changed)));
                continue;
            }
            let (theirs, here) = (staged.files.get(path), followed.get(path).copied().unwrap_or(path));
            // An import cannot tell a file that the user added from one that the source has dropped.
            let base = recorded.get(here).filter(|_| theirs.is_some() || !local.receipt.imported);
            let ours = if converted.contains(path) { base } else { local.files.get(here) };
            let mut clashes = Vec::new();
            let kind = match (ours, theirs) {
                _ if same(ours, theirs) => continue,
                (None, _) if base.is_none() || staged.is_repair || is_brought_back(path) => {
                    FileChangeKind::Added
                }
                (_, None) if same(ours, base) => FileChangeKind::Removed,
                _ if same(ours, base) => FileChangeKind::Changed,
                _ if staged.is_repair => FileChangeKind::Conflict,
                (None, _) if same(theirs, base) => {
                    merge.edits.push(Edit::Remove(path.into()));
                    FileChangeKind::Kept
                }
                _ if same(theirs, base) && has_room(staged, path) => {
                    merge.edits.push(Edit::Copy { path: path.into(), from: local.root.join(here) });
                    FileChangeKind::Kept
                }
                _ => {
                    let file = Versions {
                        item: &staged.name,
                        tree,
                        path,
                        own_file: local.root.join(here),
                        base,
                        mine: ours,
                        theirs,
                        original: originals.get(here).map(Vec::as_slice),
                        has_room: has_room(staged, path),
                    };
                    let merged;
                    (merged, clashes) = file.merge(answers)?;
                    merge.settle(merged, file, staged)
                }
            };
            let moved_from = (here != path).then(|| here.clone());
            merge.changes.push(FileChange { moved_from, clashes, ..FileChange::new(path, kind) });
        }
        merge.keep_dropped_skills(local, staged);
        let mut parts_left_out = Vec::new();
        for file in local.uninstalled_parts.iter().filter(|file| staged.files.contains_key(*file)) {
            if merge.brings_back_listing_of(file, tree) {
                merge.changes.push(FileChange::new(file, FileChangeKind::Added));
            } else {
                merge.edits.push(Edit::Remove(file.into()));
                parts_left_out.push(file.clone());
            }
        }
        merge.parts = merge.parts_after_edits(layout, local, staged, tree);
        merge.carry_markers(local, staged, tree, is_left_out);
        left_out.extend(parts_left_out);
        for (position, edit) in merge.edits.iter().enumerate() {
            let (Edit::Remove(path) | Edit::Write { path, .. } | Edit::Copy { path, .. }) = edit;
            merge.positions.entry(path.clone()).or_insert(position);
        }
        Ok(Self { left_out: left_out.into_iter().collect(), ..merge })
    }

    /// Plans what has been decided for a file that both sides changed.
    fn settle(&mut self, merged: Merged, file: Versions, staged: &Staged) -> FileChangeKind {
        match merged {
            Merged::Undecided => FileChangeKind::Conflict,
            Merged::Theirs if file.theirs.is_none() => FileChangeKind::Removed,
            Merged::Theirs if file.mine.is_none() => FileChangeKind::Added,
            Merged::Theirs => FileChangeKind::Changed,
            Merged::Combined(edit) => {
                self.edits.push(edit);
                FileChangeKind::Merged
            }
            Merged::Mine if file.mine.is_none() => {
                self.edits.push(Edit::Remove(file.path.into()));
                FileChangeKind::Kept
            }
            Merged::Mine => {
                let is_in_the_way =
                    |other: &&String| is_within(other, file.path) || is_within(file.path, other);
                for other in staged.files.keys().filter(is_in_the_way) {
                    // A second removal would take away the folder that is there by then.
                    if !self
                        .edits
                        .iter()
                        .any(|edit| matches!(edit, Edit::Remove(path) if path == Path::new(other)))
                    {
                        self.edits.push(Edit::Remove(other.into()));
                    }
                }
                self.edits.push(Edit::Copy { path: file.path.into(), from: file.own_file });
                FileChangeKind::Kept
            }
        }
    }

    /// One edited file of a skill that the source has dropped is of no use without the others.
    fn keep_dropped_skills(&mut self, local: &InstalledFolder, staged: &Staged) {
        let is_saved = |change: &&FileChange| {
            change.kind == FileChangeKind::Kept
                && change.clashes.iter().any(|it| it.kind == ClashKind::SourceRemoved)
        };
        let saved: BTreeSet<&str> =
            self.changes.iter().filter(is_saved).flat_map(|it| folders_above(&it.path)).collect();
        let mut dropped = moves::skill_folders(local.files.keys());
        dropped.retain(|folder| saved.contains(folder) && !has_below(&staged.files, folder));
        for change in
            self.changes.iter_mut().filter(|it| it.kind == FileChangeKind::Removed && it.clashes.is_empty())
        {
            if folders_above(&change.path).any(|folder| dropped.contains(folder))
                && has_room(staged, &change.path)
            {
                change.kind = FileChangeKind::Kept;
                self.edits
                    .push(Edit::Copy { path: (&change.path).into(), from: local.root.join(&change.path) });
            }
        }
    }

    /// The new manifest loses the skills that stay out, as the installed one has. That needs no merge.
    fn unlist(&mut self, manifest: &str, tree: &Path, left_out: &BTreeSet<String>) {
        let theirs = text::decode(&read::bytes(&tree.join(manifest), read::FILE_LIMIT).unwrap_or_default());
        let rest = Some(listed_skills::without(&theirs.text, left_out)).filter(|rest| *rest != theirs.text);
        self.edits
            .extend(rest.and_then(|rest| theirs.encode(&rest)).map(|bytes| Edit::plain(manifest, bytes)));
    }

    fn parts_after_edits(
        &self,
        layout: &Layout,
        local: &InstalledFolder,
        staged: &Staged,
        tree: &Path,
    ) -> Option<Vec<Part>> {
        let is_users = |change: &FileChange| {
            matches!(change.kind, FileChangeKind::Kept | FileChangeKind::Merged)
                && !is_within(&change.path, SKILLS)
        };
        if staged.is_skill || (local.uninstalled_parts.is_empty() && !self.changes.iter().any(is_users)) {
            return None;
        }
        let rehearsed = rehearsal::of_arrival(layout, tree, &self.edits, staged.definition.as_ref());
        rehearsed
            .inspect_err(|failure| tracing::warn!(%failure, "cannot read the merged version"))
            .ok()?
            .map(|(_, parts)| parts)
    }

    /// Whether a manifest that names this file takes the place of the user's, which did not.
    fn brings_back_listing_of(&self, file: &str, tree: &Path) -> bool {
        let is_contested = |change: &&FileChange| {
            (change.kind == FileChangeKind::Conflict || !change.clashes.is_empty())
                && manifest::LOCATIONS.iter().any(|(own, _)| *own == change.path)
        };
        let lists_it = |change: &FileChange| {
            let written = self.edits.iter().find_map(|edit| match edit {
                Edit::Write { path, content, .. } if path == Path::new(&change.path) => {
                    Some(text::decode(content).text)
                }
                _ => None,
            });
            written
                .or_else(|| text::read(&tree.join(&change.path)).ok())
                .is_some_and(|text| text.contains(file))
        };
        self.changes.iter().filter(is_contested).filter(|it| it.kind != FileChangeKind::Kept).any(lists_it)
    }

    /// Markers stay where their folder does, and the user's follow a skill that has moved.
    fn carry_markers(
        &mut self,
        local: &InstalledFolder,
        staged: &Staged,
        tree: &Path,
        is_left_out: impl Fn(&str) -> bool,
    ) {
        let kept = self.changes.iter().filter(|change| change.kind == FileChangeKind::Kept);
        let kept_folders: BTreeSet<&str> = kept.flat_map(|change| folders_above(&change.path)).collect();
        let as_staged = || scan::as_bundle(tree, "new", staged.definition.as_ref()).parts;
        let mut carried = part_markers::for_update(local, || self.parts.clone().unwrap_or_else(as_staged));
        let is_of_folder = |marker: &&String| {
            ![PROVENANCE, ARCHIVE_META].contains(&marker.as_str()) && !is_part_marker(marker)
        };
        for marker in local.markers.iter().filter(is_of_folder) {
            let folder = marker.rsplit_once('/').map_or("", |(folder, _)| folder);
            let followed =
                moves::follow(&self.moves, marker).filter(|_| markers::is_users(last_part(marker)));
            let stays = has_below(&staged.files, folder) || kept_folders.contains(folder);
            if let Some(target) = followed.or_else(|| stays.then(|| marker.clone())) {
                carried.entry(target).or_insert_with(|| marker.clone());
            }
        }
        carried.retain(|target, _| has_room(staged, target) && !is_left_out(target));
        let copy = |(target, marker): (String, String)| Edit::Copy {
            path: target.into(),
            from: local.root.join(marker),
        };
        self.edits.extend(carried.into_iter().map(copy));
    }

    pub(super) fn conflicts(&self) -> impl Iterator<Item = &String> {
        self.changes
            .iter()
            .filter(|change| change.kind == FileChangeKind::Conflict)
            .map(|change| &change.path)
    }

    /// What a file will hold, if it is not simply the staged one. `Some(None)` means that it is not there.
    pub(super) fn result(&self, file: &str) -> Option<Option<Vec<u8>>> {
        let file = Path::new(file);
        file.ancestors().filter_map(|path| self.positions.get(path)).find_map(|position| {
            match &self.edits[*position] {
                Edit::Write { path, content, .. } if path == file => Some(Some(content.clone())),
                Edit::Copy { path, from } if path == file => Some(read::bytes(from, read::FILE_LIMIT).ok()),
                Edit::Remove(_) => Some(None),
                _ => None,
            }
        })
    }
}

/// An update keeps the user's own skills where they are. A repair replaces those too.
fn moved_skills(local: &InstalledFolder, staged: &Staged, tree: &Path) -> BTreeMap<String, String> {
    let files = if staged.is_repair { &local.files } else { &local.receipt.files };
    let mut folders = moves::skill_folders(files.keys());
    let uninstalled = local.drift.uninstalled.iter().filter(|path| !local.uninstalled_parts.contains(path));
    folders.extend(uninstalled.map(String::as_str));
    moves::between(
        &SkillFolders { root: &local.root, folders },
        &SkillFolders { root: tree, folders: moves::skill_folders(staged.files.keys()) },
    )
}

fn same(one: Option<&FileHash>, other: Option<&FileHash>) -> bool {
    one.zip(other).map_or(one.is_none() && other.is_none(), |(one, other)| one.matches(other))
}

/// False if the new version has a folder where the file is, or a file where one of its folders is.
fn has_room(staged: &Staged, path: &str) -> bool {
    !has_below(&staged.files, path)
        && !path.match_indices('/').any(|(at, _)| staged.files.contains_key(&path[..at]))
}
