//! The hash that the `skills` CLI keeps in its lock files.

use std::path::Path;

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{feed, hashed_path, hex, unlistable};
use crate::error::Result;

/// ASCII's signs in the order of the Unicode collation, where they all come before the digits.
const SIGNS: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

pub(crate) fn of(root: &Path) -> Result<String> {
    let is_counted = |entry: &walkdir::DirEntry| {
        !entry.file_type().is_dir() || ![".git", "node_modules"].iter().any(|name| entry.file_name() == *name)
    };
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(root).into_iter().filter_entry(is_counted) {
        let entry = entry.map_err(|cause| unlistable(root, cause))?;
        if entry.file_type().is_file() && !super::is_marker(&entry.file_name().to_string_lossy()) {
            files.push((hashed_path(root, entry.path())?, entry.into_path()));
        }
    }
    files.sort_by_cached_key(|(name, _)| collation_key(name));
    let mut hasher = Sha256::new();
    for (name, path) in &files {
        hasher.update(name);
        feed(&mut hasher, path)?;
    }
    Ok(hex(hasher))
}

/// JavaScript's `localeCompare` for Latin names: by letters, then by accents, then lower case first.
fn collation_key(name: &str) -> (Vec<usize>, Vec<bool>, Vec<bool>) {
    let letters = || name.nfd().filter(|letter| !is_combining_mark(*letter));
    let weight = |letter: char| SIGNS.find(letter).unwrap_or(SIGNS.len() + letter as usize);
    (
        letters().flat_map(char::to_lowercase).map(weight).collect(),
        name.nfd().map(is_combining_mark).collect(),
        letters().map(char::is_uppercase).collect(),
    )
}

#[test]
fn names_sort_as_node_sorts_them() {
    let sorted = [
        "a_b",
        "a-b",
        "a.b",
        "a/b",
        "a1",
        "a10",
        "a2",
        "ab",
        "Ab",
        "e",
        "é",
        "f",
        "scripts/run.sh",
        "SKILL.md",
    ];
    assert!(sorted.is_sorted_by_key(|name| collation_key(name)));
}
