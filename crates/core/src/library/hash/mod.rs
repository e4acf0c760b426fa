//! The hashes that identify a plugin's files.

mod content;
mod files;
pub(crate) mod skills_cli;
mod tree;

use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;
use sha2::{Digest, Sha256};

pub(crate) use self::files::walk_error;
use self::files::{add_content, add_file, hashed_path, unhashable};
pub(crate) use self::tree::{is_marker, of_listing};
pub(crate) use super::provenance::{FileHash, FileKind, Listing};
use crate::disk::file_cache::FileCache;
use crate::disk::read;
use crate::error::{Error, Result};

/// The two hashes of a folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Hashes {
    /// The Eclipse AI Registry's hash, which ignores dot-files and modes. It follows links, so it is `None`
    /// for a folder with a link that points outside it, loops or is broken.
    pub content_hash: Option<String>,
    /// Skillkeep's own hash: `tree1:` and a SHA-256 of paths, contents, execute bits and link targets.
    pub tree_hash: String,
}

impl Hashes {
    /// Hashes any folder. Nothing outside it is read.
    pub fn of(folder: &Path) -> Result<Self> {
        let listable = read::real_path(folder).and_then(|root| std::fs::read_dir(&root).map(|_| root));
        let root = listable.map_err(|cause| Error::read(folder, &cause))?;
        Ok(Self { tree_hash: of_listing(&listing(&root)?), content_hash: content::of(&root)? })
    }
}

/// The registry's hash of a folder.
pub(crate) fn content_hash(folder: &Path) -> Result<Option<String>> {
    content::of(&read::real_path_so_far(folder))
}

/// The same for a folder that has just been written, and holds these files.
pub(crate) fn content_hash_of(folder: &Path, files: &Listing, cache: &FileCache) -> Result<Option<String>> {
    content::of_listed(folder, files, cache)
}

/// Every file and link that the tree hash covers.
pub(crate) fn listing(root: &Path) -> Result<Listing> {
    let mut files = Vec::new();
    for entry in
        walkdir::WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| entry.file_name() != ".git")
    {
        let entry = entry.map_err(|cause| walk_error(root, cause))?;
        let kind = entry.file_type();
        if !(kind.is_dir() || (kind.is_file() && is_marker(&entry.file_name().to_string_lossy()))) {
            files.push(entry);
        }
    }
    let hashed = |entry: &walkdir::DirEntry| {
        let metadata = entry.metadata().map_err(|cause| walk_error(root, cause))?;
        Ok((hashed_path(root, entry.path())?, of_entry(entry.path(), &metadata)?))
    };
    files.par_iter().map(hashed).collect()
}

/// The same without any marker. The tree hash is fixed, so it does not know the newer ones.
pub(crate) fn listing_of_content(root: &Path) -> Result<Listing> {
    let mut files = listing(root)?;
    files.retain(|path, _| !path.rsplit('/').next().is_some_and(crate::disk::layout::is_marker));
    Ok(files)
}

/// `metadata` is the entry's own: a link is not followed.
pub(crate) fn of_entry(path: &Path, metadata: &std::fs::Metadata) -> Result<FileHash> {
    let mut content = Sha256::new();
    if metadata.is_symlink() {
        let target = read::link_target(path).map_err(|cause| Error::read(path, &cause))?;
        let target = target.to_str().ok_or_else(|| unhashable(path, "its target is not valid Unicode"))?;
        content.update(target.replace(std::path::MAIN_SEPARATOR, "/"));
        return Ok(FileHash::new(FileKind::Link, content));
    }
    add_content(&mut content, path, metadata.is_file())?;
    Ok(FileHash::new(
        if read::is_executable(metadata) { FileKind::Executable } else { FileKind::Plain },
        content,
    ))
}

/// The SHA-256 of a file's bytes, in hex.
pub(crate) fn of_file(path: &Path) -> Result<String> {
    let mut hasher = Sha256::new();
    add_file(&mut hasher, path).map(|()| hex::encode(hasher.finalize()))
}
