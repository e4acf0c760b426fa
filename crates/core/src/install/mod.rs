//! Telling exactly what a plugin's files are.

mod content_hash;
mod tree_hash;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::disk::read;
use crate::error::{Error, ErrorCode, Result};

/// The two hashes of a folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Hashes {
    /// The Eclipse AI Registry's, which cannot see dot-files or modes. It follows links, so a
    /// folder with a link that leaves it, loops or leads nowhere has none.
    pub content_hash: Option<String>,
    /// Ours: `tree1:` and a SHA-256 of paths, contents, execute bits and link targets.
    pub tree_hash: String,
}

impl Hashes {
    /// Hashes any folder. Nothing outside it is read.
    pub fn of(folder: &Path) -> Result<Self> {
        let listable = read::real_path(folder).and_then(|root| std::fs::read_dir(&root).map(|_| root));
        let root = listable.map_err(|cause| Error::read(folder, &cause))?;
        Ok(Self { tree_hash: tree_hash::of(&root)?, content_hash: content_hash::of(&root)? })
    }
}

/// A path below `root` as both hashes spell it.
fn hashed_path(root: &Path, path: &Path) -> Result<String> {
    let parts: Option<Vec<&str>> =
        path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_str()).collect();
    parts.map(|parts| parts.join("/")).ok_or_else(|| unhashable(path, "its name is not valid Unicode"))
}

/// Adds a regular file's bytes to a hash, however large it is.
fn feed(hasher: &mut Sha256, path: &Path) -> Result<()> {
    if !path.is_file() {
        return Err(unhashable(path, "it is a pipe, socket or device"));
    }
    let mut stream = || -> io::Result<()> {
        let (mut file, mut buffer) = (File::open(path)?, [0; 16 * 1024]);
        loop {
            match file.read(&mut buffer)? {
                0 => return Ok(()),
                length => hasher.update(&buffer[..length]),
            }
        }
    };
    stream().map_err(|cause| Error::read(path, &cause))
}

fn hex(hasher: Sha256) -> String {
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn unhashable(path: &Path, reason: &str) -> Error {
    Error::new(ErrorCode::Read, format!("cannot hash `{}`: {reason}", path.display()))
        .with_help("a plugin holds only files, folders and links, with Unicode names")
}

fn unlistable(root: &Path, cause: walkdir::Error) -> Error {
    let path = cause.path().unwrap_or(root).to_owned();
    Error::read(&path, &cause.into_io_error().unwrap_or_else(|| io::Error::other("links go round in a loop")))
}
