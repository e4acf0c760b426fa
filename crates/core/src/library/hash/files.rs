//! How every hash reads a file and spells its path.

use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::disk::read;
use crate::error::{Error, ErrorCode, Result};

/// A path below `root` as the hashes spell it.
pub(super) fn hashed_path(root: &Path, path: &Path) -> Result<String> {
    let parts: Option<Vec<&str>> =
        path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_str()).collect();
    parts.map(|parts| parts.join("/")).ok_or_else(|| unhashable(path, "its name is not valid Unicode"))
}

/// Adds a regular file's bytes to a hash, however large it is.
pub(super) fn add_file(hasher: &mut Sha256, path: &Path) -> Result<()> {
    add_content(hasher, path, path.is_file())
}

/// The same for a caller that has seen what kind of entry it is.
pub(super) fn add_content(hasher: &mut Sha256, path: &Path, is_file: bool) -> Result<()> {
    if !is_file {
        return Err(unhashable(path, "it is a pipe, socket or device"));
    }
    read::in_pieces(path, |piece| hasher.update(piece)).map_err(|cause| Error::read(path, &cause))
}

pub(super) fn unhashable(path: &Path, reason: &str) -> Error {
    Error::new(ErrorCode::Read, format!("cannot hash `{}`: {reason}", path.display()))
        .with_help("a plugin may contain only files, folders and links, with Unicode names")
}

pub(crate) fn walk_error(root: &Path, cause: walkdir::Error) -> Error {
    let path = cause.path().unwrap_or(root).to_owned();
    Error::read(&path, &cause.into_io_error().unwrap_or_else(|| io::Error::other("its links form a loop")))
}
