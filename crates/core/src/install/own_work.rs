//! Finds the user's own work in an installed folder or in an archived version of one.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::file_merge::as_text;
use super::moves::{self, SkillFolders};
use super::pristine;
use crate::disk::layout::{ARCHIVED_DATA, Layout, PROVENANCE, below};
use crate::disk::{read, record, text};
use crate::formats::line_merge::LineMerge;
use crate::formats::{json, listed_skills, manifest};
use crate::library::archive_index::ArchiveEntry;
use crate::library::drift::{InstalledFolder, is_within};
use crate::library::{files, hash};

/// What the changed files held when they were installed, as far as that has been kept.
pub(super) type Originals = HashMap<String, Vec<u8>>;

pub(super) fn originals(layout: &Layout, local: &InstalledFolder) -> Originals {
    let changed = Vec::from_iter(&local.drift.changed);
    pristine::contents(layout, &local.receipt.files, &changed).into_iter().collect()
}

/// Whether this file is a manifest that differs only by not listing the skills that are gone.
pub(super) fn only_unlists(local: &InstalledFolder, originals: &Originals, file: &str) -> bool {
    let is_same = || {
        let expected = listed_skills::without(&as_text(originals.get(file)?)?, &local.missing_skills);
        let found = text::read(&local.root.join(file)).ok()?;
        Some(json::parse(&expected, &mut Vec::new())? == json::parse(&found, &mut Vec::new())?)
    };
    !local.missing_skills.is_empty()
        && manifest::LOCATIONS.iter().any(|(location, _)| *location == file)
        && is_same() == Some(true)
}

fn edited_or_added<'a>(
    local: &'a InstalledFolder,
    originals: &Originals,
) -> impl Iterator<Item = &'a String> {
    let edited = local.drift.changed.iter().filter(|file| !only_unlists(local, originals, file));
    edited.chain(local.drift.added.iter().filter(|file| !is_within(file, ARCHIVED_DATA)))
}

/// The files with work of the user's that the version at `other` does not have, or that nothing replaces.
pub(super) fn missing_from(layout: &Layout, local: &InstalledFolder, other: Option<&Path>) -> Vec<String> {
    let originals = originals(layout, local);
    let mut own = Vec::from_iter(edited_or_added(local, &originals).cloned());
    own.sort();
    let Some(other) = other.filter(|_| !own.is_empty()) else { return own };
    let found = Vec::from_iter(files::walk(other).map(|entry| below(other, entry.path())));
    let moved = moves::between(
        &SkillFolders { root: &local.root, folders: moves::skill_folders(local.files.keys()) },
        &SkillFolders { root: other, folders: moves::skill_folders(&found) },
    );
    let is_there = |file: &String| {
        let theirs = other.join(moves::follow(&moved, file).as_ref().unwrap_or(file));
        let hash = hash::of_entry(&theirs, &theirs.symlink_metadata().ok()?).ok()?;
        if local.files.get(file)?.digest == hash.digest {
            return Some(true);
        }
        // An edit that an update carried over is in both versions, so making it again there changes nothing.
        let text_of = |path: &Path| as_text(&read::bytes(path, read::FILE_LIMIT).ok()?);
        let (base, mine, theirs) =
            (as_text(originals.get(file)?)?, text_of(&local.root.join(file))?, text_of(&theirs)?);
        Some(LineMerge::of(Some(&base), &mine, &theirs).text(|_| None)? == theirs)
    };
    own.retain(|file| is_there(file) != Some(true));
    own
}

/// The answer for each entry, by its id and date. An entry does not change while it is in the archive.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct EditedEntries {
    format: u32,
    entries: BTreeMap<String, bool>,
}

/// Sets `has_edits` on the entries that were installed from a source and hold work of the user's.
pub(crate) fn mark(layout: &Layout, entries: &mut [ArchiveEntry]) {
    let cache = layout.cache("archive-edits.json");
    let known: EditedEntries = record::load(&cache).ok().and_then(record::Loaded::found).unwrap_or_default();
    let mark_one = |entry: &mut ArchiveEntry| {
        let key = format!("{} {}", entry.id, entry.archived_at);
        let look = || {
            let folder = InstalledFolder::at(layout, &entry.id, &entry.path, &[], false).ok()?;
            Some(edited_or_added(&folder, &originals(layout, &folder)).count() > 0)
        };
        entry.has_edits = known.entries.get(&key).copied().or_else(look)?;
        Some((key, entry.has_edits))
    };
    let installed =
        entries.par_iter_mut().filter(|it| it.linked_to.is_none() && it.path.join(PROVENANCE).is_file());
    let fresh = EditedEntries { format: record::FORMAT, entries: installed.filter_map(mark_one).collect() };
    if fresh.entries != known.entries && layout.runtime().is_dir() {
        record::save_cache(&cache, &fresh)
            .unwrap_or_else(|failure| tracing::debug!(%failure, "cannot cache the archive's edits"));
    }
}
