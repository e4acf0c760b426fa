//! How an installed folder differs from what was installed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::archive_index::ArchiveEntry;
use super::hash::{self, FileHash, FileKind, Listing};
use super::model::split_id;
use super::provenance::{self, Receipt};
use super::resolve::Item;
use crate::disk::layout::{self, Layout, SKILL_FILE, below};
use crate::disk::read::{self, Signature};
use crate::disk::record;
use crate::error::{Error, Result};

/// How one installed bundle or skill differs from what was installed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Drift {
    /// Its id.
    pub id: String,
    /// Whether any file is changed, added or removed, or it could not be checked.
    pub drifted: bool,
    /// Files with another content, execute bit or target.
    pub changed: Vec<String>,
    /// Files that the source did not have.
    pub added: Vec<String>,
    /// Files that are gone.
    pub removed: Vec<String>,
    /// Files that differ in their line endings alone, which is no drift.
    pub line_endings: Vec<String>,
    /// The folders of skills and the files of parts that were uninstalled, which is no drift either.
    pub uninstalled: Vec<String>,
    /// Why it could not be checked.
    pub error: Option<Error>,
}

/// An installed folder as it is now.
#[derive(Debug)]
pub(crate) struct InstalledFolder {
    pub(crate) root: PathBuf,
    pub(crate) receipt: Receipt,
    pub(crate) files: Listing,
    pub(crate) markers: Vec<String>,
    /// Folders such as `node_modules` that a tool made here.
    pub(crate) environments: Vec<String>,
    /// The folders of installed skills that are wholly gone.
    pub(crate) missing_skills: Vec<String>,
    /// The files of installed parts that the user has uninstalled.
    pub(crate) uninstalled_parts: Vec<String>,
    pub(crate) drift: Drift,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct HashCache {
    format: u32,
    files: BTreeMap<String, (String, FileHash)>,
}

impl InstalledFolder {
    /// With `may_cache`, what was hashed is remembered in `runtime/`.
    pub(crate) fn of(layout: &Layout, item: Item, archive: &[ArchiveEntry], may_cache: bool) -> Result<Self> {
        Self::at(layout, item.id(), item.path(), archive, may_cache)
    }

    pub(crate) fn at(
        layout: &Layout,
        id: &str,
        root: &Path,
        archive: &[ArchiveEntry],
        may_cache: bool,
    ) -> Result<Self> {
        let (receipt, root) = (provenance::of_installed(id, root)?, root.to_owned());
        let drift = Drift { id: id.to_owned(), ..Drift::default() };
        let mut local = Self {
            root,
            receipt,
            files: Listing::new(),
            markers: Vec::new(),
            environments: Vec::new(),
            missing_skills: Vec::new(),
            uninstalled_parts: Vec::new(),
            drift,
        };
        let cache_file = layout.cache("hashes").join(format!("{}.json", crate::stamp::digest(&[id])));
        let cached: HashCache =
            record::load(&cache_file).ok().and_then(record::Loaded::found).unwrap_or_default();
        let fresh = local.read(&cached)?;
        if may_cache && fresh != cached && layout.runtime().is_dir() {
            record::save_cache(&cache_file, &fresh)
                .unwrap_or_else(|failure| tracing::debug!(%failure, "cannot cache hashes"));
        }
        let skills = local
            .receipt
            .files
            .keys()
            .filter_map(|file| file.rsplit_once('/'))
            .filter(|(_, name)| name.eq_ignore_ascii_case(SKILL_FILE));
        let is_gone = |folder: &&str| !has_below(&local.files, folder);
        local.missing_skills = skills.map(|(folder, _)| folder).filter(is_gone).map(str::to_owned).collect();
        // Most have lost no skill, and then the archive's size must not matter.
        let uninstalled = archive.iter().take_while(|_| !local.missing_skills.is_empty());
        let archived: BTreeSet<PathBuf> = uninstalled
            .filter(|entry| !entry.replaced)
            .map(|entry| layout.absolute(&entry.original_path))
            .collect();
        let left_out: BTreeSet<&String> = local.receipt.left_out.iter().collect();
        let is_uninstalled =
            |folder: &&String| left_out.contains(folder) || archived.contains(&local.root.join(folder));
        local.drift.uninstalled = local.missing_skills.iter().filter(is_uninstalled).cloned().collect();
        local.find_uninstalled_parts(archive);
        local.compare();
        Ok(local)
    }

    fn find_uninstalled_parts(&mut self, archive: &[ArchiveEntry]) {
        let gone = Vec::from_iter(self.receipt.files.keys().filter(|file| !self.files.contains_key(*file)));
        let own = archive
            .iter()
            .take_while(|_| !gone.is_empty())
            .filter(|entry| split_id(&entry.item).0 == self.drift.id);
        let archived: BTreeSet<String> = own.flat_map(ArchiveEntry::files_of_part).collect();
        let is_uninstalled =
            |file: &&String| archived.contains(*file) || self.receipt.left_out.contains(file);
        self.uninstalled_parts = gone.into_iter().filter(is_uninstalled).cloned().collect();
        self.drift.uninstalled.extend(self.uninstalled_parts.iter().cloned());
    }

    fn read(&mut self, cached: &HashCache) -> Result<HashCache> {
        let mut fresh = HashCache { format: record::FORMAT, ..HashCache::default() };
        let reliable_before = jiff::Timestamp::now().as_nanosecond() - read::TIMESTAMP_PRECISION_NANOSECONDS;
        let mut walk = walkdir::WalkDir::new(&self.root).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(|cause| hash::walk_error(&self.root, cause))?;
            let (name, path, kind) =
                (entry.file_name().to_string_lossy(), below(&self.root, entry.path()), entry.file_type());
            let is_shipped = self.receipt.files.contains_key(&path) || has_below(&self.receipt.files, &path);
            // These folders are slow to make again, so an update keeps them.
            let is_environment = layout::is_tool_state(entry.path(), kind.is_dir());

            if !is_shipped && (is_environment || layout::is_junk(&name)) {
                self.environments.extend(is_environment.then_some(path));
                if kind.is_dir() {
                    walk.skip_current_dir();
                }
            } else if !kind.is_dir() && (layout::is_marker(&name) || hash::is_marker(&name)) {
                self.markers.push(path);
            } else if kind.is_file() || kind.is_symlink() {
                let metadata = entry.metadata().map_err(|cause| hash::walk_error(&self.root, cause))?;
                let stat = Signature::of(&metadata);
                let signature = stat.key();
                let known =
                    cached.files.get(&path).filter(|(cached, _)| *cached == signature).map(|(_, file)| *file);
                let file = known.map_or_else(|| hash::of_entry(entry.path(), &metadata), Ok)?;
                if stat.modified.max(stat.changed) < reliable_before {
                    fresh.files.insert(path.clone(), (signature, file));
                }
                self.files.insert(path, file);
            }
        }
        Ok(fresh)
    }

    fn compare(&mut self) {
        let drift = &mut self.drift;
        let uninstalled: BTreeSet<&str> = drift.uninstalled.iter().map(String::as_str).collect();
        for (path, base) in &self.receipt.files {
            match self.files.get(path) {
                None if folders_above(path)
                    .chain([path.as_str()])
                    .any(|folder| uninstalled.contains(folder)) => {}
                None => drift.removed.push(path.clone()),
                Some(file) if file.matches(base) => {}
                Some(file)
                    if FileHash { digest: base.digest, ..*file }.matches(base)
                        && differs_only_in_line_endings(&self.root.join(path), base) =>
                {
                    drift.line_endings.push(path.clone())
                }
                Some(_) => drift.changed.push(path.clone()),
            }
        }
        drift.added =
            self.files.keys().filter(|path| !self.receipt.files.contains_key(*path)).cloned().collect();
        drift.drifted = !(drift.changed.is_empty() && drift.added.is_empty() && drift.removed.is_empty());
    }
}

impl Drift {
    pub(crate) fn unknown(id: &str, failure: Error) -> Self {
        Self { id: id.to_owned(), drifted: true, error: Some(failure), ..Self::default() }
    }
}

fn differs_only_in_line_endings(path: &Path, base: &FileHash) -> bool {
    let Ok(bytes) = read::bytes(path, read::FILE_LIMIT) else { return false };
    let lines: Vec<&[u8]> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
    let with = |ending: &[u8]| {
        let convert = |line: &&[u8]| {
            line.strip_suffix(b"\r\n")
                .or(line.strip_suffix(b"\n"))
                .map_or_else(|| line.to_vec(), |bare| [bare, ending].concat())
        };
        lines.iter().flat_map(convert).collect::<Vec<u8>>()
    };
    base.kind != FileKind::Link
        && !bytes.contains(&0)
        && (base.is_of(&with(b"\n")) || base.is_of(&with(b"\r\n")))
}

pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// `a` and `a/b` for `a/b/c`.
pub(crate) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

/// Whether anything in the listing lies in this folder.
pub(crate) fn has_below(files: &Listing, folder: &str) -> bool {
    folder.is_empty()
        || files.range(format!("{folder}/")..).next().is_some_and(|(path, _)| is_within(path, folder))
}
