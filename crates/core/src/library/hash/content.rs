//! The Eclipse AI Registry's content hash, as the registry's own code computes it.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::files::{add_file, hashed_path, walk_error};
use crate::disk::file_cache::FileCache;
use crate::disk::read;
use crate::error::Result;
use crate::library::provenance::{FileKind, Listing};

const DIGITS: usize = 12;
/// A few links to folders can make a small tree endless in effect.
const ENTRY_LIMIT: usize = 200_000;

/// `root` must have its links resolved. `None` if a link cannot be followed within it.
pub(super) fn of(root: &Path) -> Result<Option<String>> {
    let is_visible = |entry: &walkdir::DirEntry| !is_hidden(entry.path());
    let mut files = Vec::new();
    for (count, entry) in walkdir::WalkDir::new(root)
        .min_depth(1)
        .follow_links(true)
        .into_iter()
        .filter_entry(is_visible)
        .enumerate()
    {
        let entry = match entry {
            Ok(entry) => entry,
            Err(cause) if cause.path().is_some_and(is_hidden) => continue,
            Err(cause) if cause.path().is_some_and(Path::is_symlink) => return Ok(None),
            Err(cause) => return Err(walk_error(root, cause)),
        };
        let leaves = entry.path_is_symlink()
            && !read::real_path(entry.path()).is_ok_and(|real| real.starts_with(root));
        if leaves || count == ENTRY_LIMIT {
            return Ok(None);
        }
        if !entry.file_type().is_dir() {
            files.push((hashed_path(root, entry.path())?, entry.into_path()));
        }
    }
    of_files(files, &FileCache::default()).map(Some)
}

/// The same for a folder whose files are known.
pub(super) fn of_listed(root: &Path, listing: &Listing, cache: &FileCache) -> Result<Option<String>> {
    if listing.values().any(|file| file.kind == FileKind::Link) {
        return of(&read::real_path_so_far(root));
    }
    let visible = listing.keys().filter(|name| !name.split('/').any(|part| part.starts_with('.')));
    of_files(visible.map(|name| (name.clone(), root.join(name))).collect(), cache).map(Some)
}

fn of_files(mut files: Vec<(String, PathBuf)>, cache: &FileCache) -> Result<String> {
    // JavaScript's order, which differs from that of UTF-8 bytes above U+FFFF.
    files.sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()));
    let mut hasher = Sha256::new();
    for (name, path) in &files {
        hasher.update(name);
        match cache.get(path) {
            Some(content) => hasher.update(content),
            None => add_file(&mut hasher, path)?,
        }
    }
    Ok(hex::encode(hasher.finalize())[..DIGITS].to_owned())
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
