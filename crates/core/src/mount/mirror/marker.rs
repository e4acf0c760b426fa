//! `.skillkeep-mirror.json`: what we wrote in a mirror, and what it was made from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::version::FileVersion;
use crate::disk::delete::Proof;
use crate::disk::layout::{Layout, MIRROR_MARKER, PLUGINS, file_name, is_junk, is_tool_state, slashed};
use crate::disk::{digest, read, record, replace};
use crate::error::{Error, Result};
use crate::formats::repair::Repair;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Marker<Entries = BTreeMap<String, Entry>> {
    pub(crate) format: u32,
    pub(crate) library: PathBuf,
    /// From the library's root.
    pub(crate) source: String,
    /// The hashes of generated files that are about to be written. After a kill, they are still ours.
    #[serde(default)]
    pub(crate) writing: BTreeSet<String>,
    pub(crate) entries: Entries,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Folder,
    Link(PathBuf),
    File {
        written: FileVersion,
        /// The library's file and its version then, unless the file is wholly generated.
        from: Option<(String, FileVersion)>,
        repair: Option<Box<Repair>>,
    },
}

/// The folder of this library of which `folder` is a marked copy.
pub(crate) fn copied_from(layout: &Layout, folder: &Path) -> Option<PathBuf> {
    let marker: Marker<IgnoredAny> = record::load(&folder.join(MIRROR_MARKER)).ok()?.found()?;
    (layout.is_or_was_at(&marker.library) && is_in_library(&marker.source))
        .then(|| layout.absolute(&marker.source))
}

fn is_in_library(source: &str) -> bool {
    Path::new(source).strip_prefix(PLUGINS).is_ok_and(read::stays_below)
}

impl Marker {
    pub(crate) fn new(layout: &Layout, source: &Path) -> Self {
        Self {
            format: record::FORMAT,
            library: layout.root.clone(),
            source: layout.relative(source),
            ..Self::default()
        }
    }

    /// A view that has lost its marker is still named after its bundle. A marker that
    /// names a path outside the library or the mirror is ignored, since anybody can edit it.
    pub(crate) fn load(layout: &Layout, mirror: &Path) -> Result<Self> {
        let is_valid = |marker: &Self| {
            let sources = marker.entries.values().filter_map(|entry| match entry {
                Entry::File { from: Some((from, _)), .. } => Some(from),
                _ => None,
            });
            is_in_library(&marker.source)
                && marker.entries.keys().chain(sources).all(|path| read::stays_below(path.as_ref()))
        };
        let found = record::load(&mirror.join(MIRROR_MARKER))?.found().filter(is_valid);
        Ok(found.unwrap_or_else(|| Self::new(layout, &layout.plugins().join(file_name(mirror)))))
    }

    pub(crate) fn save(&self, mirror: &Path) -> Result<()> {
        let path = mirror.join(MIRROR_MARKER);
        replace::derived_file(&path, None, &record::to_bytes(&path, self)?)
    }

    /// The library's counterpart of `path`, in every place that the library has had. A link to one of them holds
    /// nothing that the library does not, and a kill can leave such a link without an entry.
    pub(super) fn originals(&self, layout: &Layout, path: &str) -> Vec<PathBuf> {
        layout.roots().chain([&self.library]).map(|root| root.join(&self.source).join(path)).collect()
    }

    /// Whether what is at `path` in the mirror is as we wrote it.
    pub(crate) fn is_ours(&self, layout: &Layout, mirror: &Path, path: &str) -> bool {
        let file = mirror.join(path);
        match (read::link_target(&file), self.entries.get(path)) {
            (Ok(target), Some(Entry::Link(ours))) if target == *ours => true,
            (Ok(target), _) => self.originals(layout, path).contains(&target),
            (Err(_), entry) => {
                let written = match entry {
                    Some(Entry::File { written, .. }) => Some(written),
                    _ => None,
                };
                FileVersion::at(&file, written).is_ok_and(|now| {
                    written.is_some_and(|written| written.is_same(&now)) || self.writing.contains(&now.hash)
                })
            }
        }
    }

    /// What would show that the file or link at `path` is ours.
    pub(crate) fn proofs<'a>(
        &'a self,
        path: &str,
        originals: &'a [PathBuf],
    ) -> impl Iterator<Item = Proof<'a>> + use<'a> {
        let written = match self.entries.get(path) {
            // Mirrors are not synced, so a power cut can leave a file of ours empty.
            Some(Entry::File { written, .. }) => vec![Proof::Digest(&written.hash), Proof::Content(b"")],
            Some(Entry::Link(target)) => vec![Proof::LinkTo(target)],
            _ => Vec::new(),
        };
        written
            .into_iter()
            .chain(originals.iter().map(|original| Proof::LinkTo(original)))
            .chain(self.writing.iter().map(|hash| Proof::Digest(hash)))
    }

    /// Whether we made this folder, or know of something in it.
    pub(crate) fn has_folder(&self, path: &str) -> bool {
        let prefix = format!("{path}/");
        self.entries.get(path) == Some(&Entry::Folder)
            || self
                .entries
                .range(prefix.clone()..)
                .next()
                .is_some_and(|(below, _)| below.starts_with(&prefix))
    }

    /// The files and links that are not as we wrote them, and that belong in the library.
    pub(crate) fn edits(&self, layout: &Layout, mirror: &Path) -> Result<Vec<String>> {
        let mut edits = Vec::new();
        let mut walk = walkdir::WalkDir::new(mirror).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Err(cause) if cause.io_error().is_some_and(read::is_absent) => continue,
                entry => entry.map_err(|cause| Error::read(mirror, &cause.into()))?,
            };
            let path = slashed(entry.path().strip_prefix(mirror).unwrap_or(entry.path()));
            match (!self.entries.contains_key(&path) && stays_in_mirror(&entry), entry.file_type().is_dir()) {
                (true, true) => walk.skip_current_dir(),
                (false, false) if !self.is_ours(layout, mirror, &path) => edits.push(path),
                _ => {}
            }
        }
        Ok(edits)
    }
}

/// The working files of tools and editors do not belong in the library. They are archived when the mirror goes.
fn stays_in_mirror(entry: &walkdir::DirEntry) -> bool {
    let Some(name) = entry.file_name().to_str() else { return true };
    name == MIRROR_MARKER
        || is_junk(name)
        || is_tool_state(entry.path(), entry.file_type().is_dir())
        || !digest::holds_content(entry.file_type())
        || name.starts_with(".#")
        || name.split_once(".tmp.").is_some_and(|(_, rest)| rest.starts_with(char::is_numeric))
        || ["~", ".swp", ".swx", ".tmp"].iter().any(|ending| name.ends_with(ending))
}
