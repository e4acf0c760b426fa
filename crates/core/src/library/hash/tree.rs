//! Our tree hash. It is specified in docs/reference/hashes.md; any change to it needs a new prefix.

use sha2::{Digest, Sha256};

use crate::library::provenance::Listing;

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

pub(crate) fn of_listing(listing: &Listing) -> String {
    let mut hasher = Sha256::new_with_prefix(format!("{VERSION}\n"));
    for (path, file) in listing {
        hasher.update([file.kind as u8]);
        hasher.update((path.len() as u64).to_be_bytes());
        hasher.update(path);
        hasher.update(file.digest);
    }
    format!("{VERSION}:{}", hex::encode(hasher.finalize()))
}

pub(crate) fn is_marker(name: &str) -> bool {
    let is_beside_link = |marker: &str| {
        name.starts_with('.') && name.ends_with(&format!(".{}", marker.trim_start_matches('.')))
    };
    let is_for_one_agent = name.starts_with('.') && name.contains(".disabled.");
    is_for_one_agent || MARKERS.iter().any(|marker| name == *marker || is_beside_link(marker))
}
