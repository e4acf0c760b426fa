//! `.skillkeep-mirror.json`: what we wrote in a mirror, and what it was made from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::disk::delete::Proof;
use crate::disk::layout::{Layout, MIRROR_MARKER, PLUGINS, file_name, is_litter, is_tool_state, slashed};
use crate::disk::read::{self, Signature};
use crate::disk::{digest, record, write};
use crate::error::{Error, Result};
use crate::formats::repair::Repair;
use crate::stamp;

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
        written: Version,
        /// The library's file and its version then, unless the file is wholly generated.
        from: Option<(String, Version)>,
        repair: Option<Box<Repair>>,
    },
}

/// A file's content and mode, and the stat that spares reading it again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Version {
    pub(crate) hash: String,
    pub(crate) executable: bool,
    /// Markers of format 1 may lack it, and so does Windows.
    #[serde(default)]
    pub(crate) mode: Option<u32>,
    pub(crate) stat: Option<String>,
    /// For the library's file: whether this content came from an edit in this very mirror.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_taken_in: bool,
}

impl Version {
    fn new(hash: String, metadata: &std::fs::Metadata) -> Self {
        let stat = Some(Signature::of(metadata)).filter(Signature::is_reliable).map(|stat| stat.key());
        Self {
            hash,
            executable: read::is_executable(metadata),
            mode: read::mode(metadata),
            stat,
            is_taken_in: false,
        }
    }

    /// The version of a file with these bytes and the mode of `like`.
    pub(crate) fn of_bytes(bytes: &[u8], like: Option<&Self>) -> Self {
        let (executable, mode) = like.map_or((false, None), |like| (like.executable, like.mode));
        Self { hash: stamp::sha256(bytes), executable, mode, stat: None, is_taken_in: false }
    }

    /// Not every filesystem keeps the mode that it is given.
    pub(crate) fn with_mode_at(self, path: &Path) -> Self {
        path.metadata().map_or(self.clone(), |kept| Self { stat: None, ..Self::new(self.hash, &kept) })
    }

    pub(crate) fn at(path: &Path, known: Option<&Self>) -> Result<Self> {
        let read = || {
            let metadata = path.metadata()?;
            if !metadata.is_file() {
                return Err(std::io::Error::other("it is not a regular file"));
            }
            let now = Self::new(String::new(), &metadata);
            let hash = match known.filter(|known| now.stat.is_some() && known.stat == now.stat) {
                Some(known) => known.hash.clone(),
                None => digest::of(&read::real_path_so_far(path))?,
            };
            let is_taken_in = known.is_some_and(|known| known.is_taken_in && known.hash == hash);
            Ok(Self { hash, is_taken_in, ..now })
        };
        read().map_err(|cause| Error::read(path, &cause))
    }

    /// Copies a regular file to a new place, and hashes it on the way. Returns the original's version and the copy's.
    pub(crate) fn by_copying(from: &Path, to: &Path) -> Result<(Self, Self)> {
        let unreadable = |cause| Error::read(from, &cause);
        let metadata = from.metadata().map_err(unreadable)?;
        let (mut hasher, mut written) = (Sha256::new(), Ok(()));
        let mut copy = write::open_with_mode(to, read::mode(&metadata))?;
        read::in_pieces(from, |piece| {
            hasher.update(piece);
            if written.is_ok() {
                written = write::attempt(to, || std::io::Write::write_all(&mut copy, piece));
            }
        })
        .map_err(unreadable)?;
        let original = Self::new(hex::encode(hasher.finalize()), &metadata);
        written.map(|()| (original.clone(), original.with_mode_at(to)))
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        (&self.hash, self.executable) == (&other.hash, other.executable)
            && self.mode.zip(other.mode).is_none_or(|(one, other)| one == other)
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
    pub(crate) fn new(layout: &Layout, source: &Path) -> Self {
        Self {
            format: record::FORMAT,
            library: layout.root.clone(),
            source: layout.relative(source),
            ..Self::default()
        }
    }

    /// A view that has lost its marker is still named after its bundle. An edited marker steers nothing outside.
    pub(crate) fn load(layout: &Layout, mirror: &Path) -> Result<Self> {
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

    pub(crate) fn save(&self, mirror: &Path) -> Result<()> {
        let path = mirror.join(MIRROR_MARKER);
        write::put_derived(&path, None, &record::to_bytes(&path, self)?)
    }

    /// Whether what is at `path` in the mirror is as we wrote it.
    pub(crate) fn is_ours(&self, mirror: &Path, path: &str) -> bool {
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

    /// What would show that the file or link at `path` is ours. `original` is its counterpart in the library.
    pub(crate) fn proofs<'a>(
        &'a self,
        path: &str,
        original: &'a Path,
    ) -> impl Iterator<Item = Proof<'a>> + use<'a> {
        let written = match self.entries.get(path) {
            // Mirrors are not synced, so a power cut can leave a file of ours empty.
            Some(Entry::File { written, .. }) => vec![Proof::Digest(&written.hash), Proof::Content(b"")],
            Some(Entry::Link(target)) => vec![Proof::LinkTo(target)],
            _ => Vec::new(),
        };
        written
            .into_iter()
            .chain([Proof::LinkTo(original)])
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
    pub(crate) fn edits(&self, mirror: &Path) -> Result<Vec<String>> {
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
                (false, false) if !self.is_ours(mirror, &path) => edits.push(path),
                _ => {}
            }
        }
        Ok(edits)
    }
}

/// What a tool or an editor works with in this very place. It goes to the archive when the mirror goes.
fn stays_in_mirror(entry: &walkdir::DirEntry) -> bool {
    let Some(name) = entry.file_name().to_str() else { return true };
    name == MIRROR_MARKER
        || is_litter(name)
        || is_tool_state(entry.path(), entry.file_type().is_dir())
        || !digest::holds_content(entry.file_type())
        || name.starts_with(".#")
        || name.split_once(".tmp.").is_some_and(|(_, rest)| rest.starts_with(char::is_numeric))
        || ["~", ".swp", ".swx", ".tmp"].iter().any(|ending| name.ends_with(ending))
}
