//! Tells whether a file or folder still holds what it did.

use std::io;
use std::path::Path;

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::layout::is_cache;
use super::read;

/// For a file, the SHA-256 of its bytes. For a folder, a SHA-256 of every name, file and link in it, except
/// caches.
pub(crate) fn of(path: &Path) -> io::Result<String> {
    let (kind, mut hasher) = (path.symlink_metadata()?.file_type(), Sha256::new());
    if kind.is_file() {
        read::in_pieces(path, |piece| hasher.update(piece))?;
    } else if kind.is_symlink() {
        return Ok(format!("link to {:?}", read::link_target(path)?));
    } else if kind.is_dir() {
        let walk = walkdir::WalkDir::new(path).min_depth(1).sort_by_file_name().into_iter();
        let mut entries = walk
            .filter_entry(|entry| !is_cache(&entry.file_name().to_string_lossy()))
            .collect::<Result<Vec<_>, _>>()?;
        entries.retain(|entry| holds_content(entry.file_type()));
        let line = |entry: &walkdir::DirEntry| {
            let content = if entry.file_type().is_dir() { String::new() } else { of(entry.path())? };
            Ok(format!("{:?} {content}\n", entry.path().strip_prefix(path).unwrap_or(entry.path())))
        };
        hasher.update(entries.par_iter().map(line).collect::<io::Result<String>>()?);
        return Ok(format!("folder {}", hex::encode(hasher.finalize())));
    } else {
        return Err(io::Error::other("it is a pipe, socket or device"));
    }
    Ok(hex::encode(hasher.finalize()))
}

/// Pipes, sockets and devices have no content to compare.
pub(crate) fn holds_content(kind: std::fs::FileType) -> bool {
    kind.is_file() || kind.is_dir() || kind.is_symlink()
}
