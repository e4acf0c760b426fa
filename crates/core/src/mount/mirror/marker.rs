//! `.skillkeep-mirror.json`: what we wrote in a mirror, and what it was made from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::disk::layout::{Layout, MIRROR_MARKER, PLUGINS, file_name, is_litter, is_tool_folder, slashed};
use crate::disk::read::{self, Signature};
use crate::disk::{record, write};
use crate::error::{Error, Result};
use crate::formats::repair::Repair;
use crate::stamp;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Marker<Entries = BTreeMap<String, Entry>> {
    pub(super) format: u32,
    pub(super) library: PathBuf,
    /// From the library's root.
    pub(super) source: String,
    /// The hashes of generated files that are about to be written. After a kill, they are still ours.
    #[serde(default)]
    pub(super) writing: BTreeSet<String>,
    pub(super) entries: Entries,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entry {
    Folder,
    Link(PathBuf),
    File {
        written: Version,
        /// The library's file and its version then, unless the file is wholly generated.
        from: Option<(String, Version)>,
        repair: Option<Box<Repair>>,
    },
}

/// A file's content and execute bit, and the stat that spares reading it again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Version {
    pub(super) hash: String,
    pub(super) executable: bool,
    pub(super) stat: Option<String>,
}

impl Version {
    pub(super) fn of_bytes(bytes: &[u8], executable: bool) -> Self {
        Self { hash: stamp::sha256(bytes), executable, stat: None }
    }

    pub(super) fn at(path: &Path, known: Option<&Self>) -> Result<Self> {
        let read = || {
            let metadata = path.metadata()?;
            if !metadata.is_file() {
                return Err(std::io::Error::other("it is not a regular file"));
            }
            let stat = Some(Signature::of(&metadata)).filter(Signature::is_settled).map(|stat| stat.key());
            if let Some(known) = known.filter(|known| stat.is_some() && known.stat == stat) {
                return Ok(known.clone());
            }
            let mut hasher = Sha256::new();
            read::in_pieces(path, |piece| hasher.update(piece))?;
            Ok(Self {
                hash: stamp::hex(&hasher.finalize()),
                executable: read::is_executable(&metadata),
                stat,
            })
        };
        read().map_err(|cause| Error::read(path, &cause))
    }

    /// Copies a regular file to a new place, and hashes it on the way.
    pub(super) fn by_copying(from: &Path, to: &Path) -> Result<Self> {
        let unreadable = |cause| Error::read(from, &cause);
        let metadata = from.metadata().map_err(unreadable)?;
        let stat = Some(Signature::of(&metadata)).filter(Signature::is_settled).map(|stat| stat.key());
        let (executable, mut hasher, mut written) = (read::is_executable(&metadata), Sha256::new(), Ok(()));
        let mut copy = write::open_new(to, executable)?;
        read::in_pieces(from, |piece| {
            hasher.update(piece);
            if written.is_ok() {
                written = write::attempt(to, || std::io::Write::write_all(&mut copy, piece));
            }
        })
        .map_err(unreadable)?;
        written.map(|()| Self { hash: stamp::hex(&hasher.finalize()), executable, stat })
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        (&self.hash, self.executable) == (&other.hash, other.executable)
    }
}

/// The folder of this library of which `folder` is a marked copy.
pub(crate) fn copied_from(layout: &Layout, folder: &Path) -> Option<PathBuf> {
    let marker: Marker<IgnoredAny> = record::load(&folder.join(MIRROR_MARKER)).ok()?.found()?;
    (marker.library == layout.root && is_in_library(&marker.source)).then(|| layout.absolute(&marker.source))
}

fn is_in_library(source: &str) -> bool {
    Path::new(source).strip_prefix(PLUGINS).is_ok_and(read::stays_below)
}

impl Marker {
    pub(super) fn new(layout: &Layout, source: &Path) -> Self {
        Self {
            format: record::FORMAT,
            library: layout.root.clone(),
            source: layout.relative(source),
            ..Self::default()
        }
    }

    /// A view that has lost its marker is still named after its bundle. An edited marker steers nothing outside.
    pub(super) fn load(layout: &Layout, mirror: &Path) -> Result<Self> {
        let is_sound = |marker: &Self| {
            let sources = marker.entries.values().filter_map(|entry| match entry {
                Entry::File { from: Some((from, _)), .. } => Some(from),
                _ => None,
            });
            is_in_library(&marker.source)
                && marker.entries.keys().chain(sources).all(|path| read::stays_below(path.as_ref()))
        };
        let found = record::load(&mirror.join(MIRROR_MARKER))?.found().filter(is_sound);
        Ok(found.unwrap_or_else(|| Self::new(layout, &layout.plugins().join(file_name(mirror)))))
    }

    pub(super) fn save(&self, mirror: &Path) -> Result<()> {
        let path = mirror.join(MIRROR_MARKER);
        write::put_derived(&path, false, &mut record::to_bytes(&path, self)?.as_slice())
    }

    /// Whether what is at `path` in the mirror is as we wrote it.
    pub(super) fn is_ours(&self, mirror: &Path, path: &str) -> bool {
        let place = mirror.join(path);
        match (read::link_target(&place), self.entries.get(path)) {
            (Ok(target), Some(Entry::Link(ours))) if target == *ours => true,
            // It holds nothing that the library does not.
            (Ok(target), _) => target == self.library.join(&self.source).join(path),
            (Err(_), entry) => {
                let written = match entry {
                    Some(Entry::File { written, .. }) => Some(written),
                    _ => None,
                };
                Version::at(&place, written).is_ok_and(|now| {
                    written.is_some_and(|written| written.is_same(&now)) || self.writing.contains(&now.hash)
                })
            }
        }
    }

    /// The files and links at or below `below` that are not as we wrote them. A `.git` counts as one.
    pub(super) fn edits(&self, mirror: &Path, below: &str) -> Result<Vec<String>> {
        let (mut edits, top) = (Vec::new(), mirror.join(below));
        let mut walk = walkdir::WalkDir::new(top.components().as_path()).follow_root_links(false).into_iter();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Err(cause) if cause.io_error().is_some_and(read::is_absent) => continue,
                entry => entry.map_err(|cause| Error::read(&top, &cause.into()))?,
            };
            let (name, path) = (
                entry.file_name().to_string_lossy(),
                slashed(entry.path().strip_prefix(mirror).unwrap_or(entry.path())),
            );
            let is_apart = !path.is_empty()
                && (name == ".git" || (is_passing(&name) && !self.entries.contains_key(&path)));
            if is_apart && entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            if name == ".git" || !(is_apart || entry.file_type().is_dir() || self.is_ours(mirror, &path)) {
                edits.push(path);
            }
        }
        Ok(edits)
    }
}

/// What editors and tools make in passing, and nobody would miss.
fn is_passing(name: &str) -> bool {
    name == MIRROR_MARKER
        || is_litter(name)
        || is_tool_folder(name)
        || name.starts_with(".#")
        || name.split_once(".tmp.").is_some_and(|(_, rest)| rest.starts_with(char::is_numeric))
        || ["~", ".swp", ".swx", ".tmp"].iter().any(|ending| name.ends_with(ending))
}
