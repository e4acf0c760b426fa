//! Tells whether a file has changed since we last saw it.

use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::disk::read::{self, Signature};
use crate::disk::{digest, write};
use crate::error::{Error, Result};
use crate::stamp;

/// A file's content and mode, and the stat that spares reading it again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileVersion {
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

impl FileVersion {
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
