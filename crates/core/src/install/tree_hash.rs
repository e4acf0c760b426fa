//! Our tree hash. It is specified in docs/hashes.md; any change to it needs a new prefix.

use std::path::Path;

use sha2::{Digest, Sha256};

use super::{feed, hashed_path, hex, unhashable, unlistable};
use crate::disk::read;
use crate::error::{Error, Result};

const VERSION: &str = "tree1";

/// Spelled out here, because the library's markers may grow and this list may not.
const MARKERS: [&str; 7] = [
    ".disabled",
    ".project-only",
    ".starter",
    ".registry.json",
    ".archive-meta.json",
    "TODO_NEWSKILL",
    "TODO_BROKEN_DEP",
];

pub(super) fn of(root: &Path) -> Result<String> {
    let mut entries = Vec::new();
    for entry in
        walkdir::WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| entry.file_name() != ".git")
    {
        let entry = entry.map_err(|cause| unlistable(root, cause))?;
        let (path, kind) = (entry.path(), entry.file_type());
        if kind.is_dir() || (kind.is_file() && is_marker(&entry.file_name().to_string_lossy())) {
            continue;
        }
        let mut content = Sha256::new();
        let letter = if kind.is_symlink() {
            let target = read::link_target(path).map_err(|cause| Error::read(path, &cause))?;
            let target =
                target.to_str().ok_or_else(|| unhashable(path, "its target is not valid Unicode"))?;
            content.update(target.replace(std::path::MAIN_SEPARATOR, "/"));
            b'l'
        } else {
            feed(&mut content, path)?;
            if read::is_executable(&entry.metadata().map_err(|cause| unlistable(root, cause))?) {
                b'x'
            } else {
                b'f'
            }
        };
        entries.push((hashed_path(root, path)?, letter, content.finalize()));
    }
    entries.sort_by(|a, b| a.0.cmp(&b.0));

    let mut hasher = Sha256::new_with_prefix(format!("{VERSION}\n"));
    for (path, letter, content) in entries {
        hasher.update([letter]);
        hasher.update((path.len() as u64).to_be_bytes());
        hasher.update(path);
        hasher.update(content);
    }
    Ok(format!("{VERSION}:{}", hex(hasher)))
}

fn is_marker(name: &str) -> bool {
    let is_beside_link = |marker: &str| {
        name.starts_with('.') && name.ends_with(&format!(".{}", marker.trim_start_matches('.')))
    };
    let is_for_one_agent = name.starts_with('.') && name.contains(".disabled.");
    is_for_one_agent || MARKERS.iter().any(|marker| name == *marker || is_beside_link(marker))
}
