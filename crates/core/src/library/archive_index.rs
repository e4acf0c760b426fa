//! Reads the archive. Like the library, it has no index: an entry is a folder in the right place.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::files;
use super::model::{last_part, split_id};
use crate::disk::layout::{
    ARCHIVE, ARCHIVE_META, ENTRIES, Layout, PLUGINS, SKILL_FILE, SKILLS, below, file_name, is_junk, slashed,
};
use crate::disk::read::{self, Signature};
use crate::disk::record::{self, Loaded};
use crate::disk::rescue::ArchiveRecord;
use crate::error::{Error, ErrorCode, Result};
use crate::stamp;

/// Lies beside the `.archive-meta.json` of an archived part.
pub(crate) const PART_RECORD: &str = ".part.json";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct PartRecord {
    pub(crate) format: u32,
    pub(crate) id: String,
    /// The text of each marker that it had, by the marker's plain name.
    #[serde(default)]
    pub(crate) markers: BTreeMap<String, String>,
}

/// Something that was uninstalled.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct ArchiveEntry {
    /// The entry's own id.
    pub id: String,
    /// The id that the skill, bundle or part had.
    pub item: String,
    /// Whether it is a whole bundle.
    pub is_bundle: bool,
    /// Where it was, from the library's root.
    pub original_path: String,
    /// ISO 8601, in UTC.
    pub archived_at: String,
    /// Why, if the user said.
    pub reason: Option<String>,
    /// The version that it declared.
    pub version: Option<String>,
    /// Whether another version took its place, in an update, repair or rollback.
    pub replaced: bool,
    /// Whether it is one edited file that still waits to be merged. Pruning leaves those.
    pub unmerged: bool,
    /// Whether it was installed from a source, and has files that the user edited or added.
    pub has_edits: bool,
    /// Where it is now.
    pub path: PathBuf,
    /// Its target, if a link was archived.
    pub linked_to: Option<String>,
    /// Its `.archive-meta.json`. An entry that was moved here by hand has none.
    #[serde(skip)]
    pub(crate) record: Option<PathBuf>,
    /// Whether it is one part. `path` is then a folder with the part's files at their paths in the bundle.
    #[serde(skip)]
    pub(crate) is_part: bool,
}

impl ArchiveEntry {
    /// The folder that holds the entry and nothing else.
    pub(crate) fn holder(&self) -> &Path {
        self.record.as_deref().and_then(Path::parent).unwrap_or(&self.path)
    }

    /// The files of an archived part, from the bundle's root.
    pub(crate) fn files_of_part(&self) -> impl Iterator<Item = String> {
        let found = self.is_part.then(|| files::walk(&self.path)).into_iter().flatten();
        let is_own =
            |file: &walkdir::DirEntry| !file.file_type().is_dir() && !is_junk(&file_name(file.path()));
        found.filter(is_own).map(|file| below(&self.path, file.path()))
    }
}

/// Every entry, the newest first.
pub(crate) fn list(layout: &Layout) -> Result<Vec<ArchiveEntry>> {
    let archive = layout.archive();
    let children = read::optional(read::entries(&archive))
        .map_err(|cause| Error::read(&archive, &cause))?
        .unwrap_or_default();
    let mut found = Vec::new();
    for child in children.iter().filter(|child| !child.name.starts_with('.') && !child.kind.is_file()) {
        collect(&archive, &archive.join(&child.name), &mut found);
    }
    found.extend(held(layout));
    found.sort_by_cached_key(|entry| {
        (std::cmp::Reverse(entry.archived_at.parse::<jiff::Timestamp>().ok()), entry.item.clone())
    });
    Ok(found)
}

/// The entries in `.entries/`.
pub(crate) fn held(layout: &Layout) -> impl Iterator<Item = ArchiveEntry> {
    let folder = layout.archive().join(ENTRIES);
    let holders = read::entries(&folder).unwrap_or_default().into_iter();
    holders
        .filter(|holder| holder.kind.is_dir())
        .filter_map(move |holder| held_entry(&folder.join(&holder.name)))
}

/// The entry with this id, or the newest one of this skill or bundle.
pub(crate) fn find<'a>(entries: &'a [ArchiveEntry], typed: &str) -> Result<&'a ArchiveEntry> {
    let typed = typed.trim_end_matches('/');
    if let Some(entry) = entries.iter().find(|entry| entry.id == typed || entry.item == typed) {
        return Ok(entry);
    }
    let wanted = typed.replace(':', "/").to_lowercase();
    let fits = |item: String| {
        format!("/{item}").ends_with(&format!("/{wanted}"))
            || format!("{}/{}", split_id(&item).0, last_part(&item)) == wanted
    };
    let fitting: Vec<&ArchiveEntry> =
        entries.iter().filter(|entry| fits(entry.item.to_lowercase())).collect();
    let items: std::collections::BTreeSet<String> =
        fitting.iter().map(|entry| format!("`{}`", entry.item)).collect();
    if items.len() > 1 {
        let error =
            Error::new(ErrorCode::Ambiguous, format!("`{typed}` matches {} archived skills", items.len()));
        return Err(error.with_help(format!("give the full id: {}", Vec::from_iter(items).join(", "))));
    }
    fitting.first().copied().ok_or_else(|| {
        let error =
            Error::new(ErrorCode::UnknownResource, format!("nothing named `{typed}` is in the archive"))
                .with_help("run `skillkeep archive` to list what is in the archive");
        match entries
            .iter()
            .find(|entry| entry.is_bundle && typed.contains('/') && entry.item == split_id(typed).0)
        {
            Some(bundle) => error
                .with_help(format!("its whole bundle is in the archive; restore `{}` instead", bundle.item)),
            None => error.suggesting(
                typed,
                entries.iter().flat_map(|entry| {
                    [&entry.item, last_part(&entry.item)].map(|name| (name, entry.item.as_str()))
                }),
            ),
        }
    })
}

/// Whether a folder in the archive is an entry itself, rather than a parent of entries.
pub(crate) fn is_entry(folder: &Path) -> bool {
    let children = read::entries(folder).unwrap_or_default();
    if folder.is_symlink()
        || [ARCHIVE_META, SKILL_FILE].iter().any(|name| read::find(&children, name).is_some())
    {
        return true;
    }
    // A folder without a record was moved here by hand, unless it holds only entries and files such as
    // `.DS_Store`.
    let is_bundle = folder.parent().is_some_and(|archive| archive.ends_with(ARCHIVE));
    let is_content = |child: &read::Entry| {
        if child.kind.is_dir() {
            is_bundle && child.name != SKILLS
        } else {
            child.kind.is_file() && !child.name.starts_with('.')
        }
    };
    children.iter().any(is_content) && !files::walk(folder).any(|inner| inner.file_name() == ARCHIVE_META)
}

fn collect(archive: &Path, folder: &Path, found: &mut Vec<ArchiveEntry>) {
    let below = folder.strip_prefix(archive).unwrap_or(folder);
    let children = read::entries(folder).unwrap_or_default();
    if is_entry(folder) {
        let record =
            Some(folder.join(ARCHIVE_META)).filter(|record| !folder.is_symlink() && record.is_file());
        // Outside `.entries/`, the entry's own path says where it came from, whatever its record claims.
        found.extend(entry(None, folder.to_owned(), format!("{PLUGINS}/{}", slashed(below)), record));
    } else {
        children
            .iter()
            .filter(|child| !child.kind.is_file())
            .for_each(|child| collect(archive, &folder.join(&child.name), found));
    }
}

fn held_entry(holder: &Path) -> Option<ArchiveEntry> {
    let record = holder.join(ARCHIVE_META);
    let content = read::entries(holder).ok()?.into_iter().find(|child| !child.name.starts_with('.'))?;
    // Without a usable record it can still be restored, into a bundle of its own.
    let recorded = load(&record).map(|record| record.original_path).filter(|path| item_at(path).is_some());
    let original = recorded.unwrap_or_else(|| format!("{PLUGINS}/{}", content.name));
    let found = entry(Some(file_name(holder)), holder.join(&content.name), original, Some(record))?;
    let part = content.kind.is_dir().then(|| part_in(holder, &found.item)).flatten();
    Some(match part {
        Some(item) => ArchiveEntry { item, is_part: true, is_bundle: false, ..found },
        None => found,
    })
}

/// The id of the part that a holder has. If its record is damaged, restoring it must still say so.
fn part_in(holder: &Path, by_path: &str) -> Option<String> {
    let file = Some(holder.join(PART_RECORD)).filter(|file| file.is_file())?;
    let recorded = record::load::<PartRecord>(&file).ok().and_then(Loaded::found).map(|own| own.id);
    let is_id = |id: &String| id.contains('/') && !id.starts_with('.') && read::stays_below(id.as_ref());
    Some(recorded.filter(is_id).unwrap_or_else(|| by_path.to_owned()))
}

fn entry(
    id: Option<String>,
    path: PathBuf,
    original_path: String,
    record: Option<PathBuf>,
) -> Option<ArchiveEntry> {
    let details = record.as_deref().and_then(load);
    let moved_at = || {
        Some(stamp::iso(
            jiff::Timestamp::from_nanosecond(Signature::of(&path.symlink_metadata().ok()?).changed).ok()?,
        ))
    };
    let archived_at = details.as_ref().map(|details| details.archived_at.clone()).or_else(moved_at)?;
    let item = item_at(&original_path)?;
    Some(ArchiveEntry {
        id: id.unwrap_or_else(|| entry_id(&original_path, &archived_at)),
        is_bundle: !item.contains('/'),
        reason: details.as_ref().and_then(|details| details.reason.clone()),
        replaced: details.as_ref().is_some_and(|details| details.replaced),
        unmerged: details.as_ref().is_some_and(|details| details.unmerged),
        version: details.and_then(|details| details.version),
        linked_to: read::link_target(&path).ok().map(|target| target.to_string_lossy().into_owned()),
        item,
        original_path,
        archived_at,
        path,
        record,
        is_part: false,
        has_edits: false,
    })
}

pub(crate) fn entry_id(original_path: &str, archived_at: &str) -> String {
    stamp::stable_id("arc", &[original_path, archived_at])
}

pub(crate) fn load(record: &Path) -> Option<ArchiveRecord> {
    record::load(record).ok().and_then(Loaded::found)
}

/// The id that belongs to a path, unless the path is no place for a skill or bundle.
fn item_at(original_path: &str) -> Option<String> {
    let below = Path::new(original_path).strip_prefix(PLUGINS).ok()?;
    crate::disk::layout::id_at(below).filter(|id| !id.starts_with('.'))
}
