//! The hash that the `skills` CLI keeps in its lock files.

use std::path::Path;

use icu_collator::{Collator, CollatorBorrowed};
use sha2::{Digest, Sha256};

use super::files::{add_file, hashed_path, walk_error};
use crate::disk::layout::is_marker;
use crate::error::{Error, Result};

pub(crate) fn of(root: &Path) -> Result<String> {
    let is_counted = |entry: &walkdir::DirEntry| {
        !entry.file_type().is_dir() || ![".git", "node_modules"].iter().any(|name| entry.file_name() == *name)
    };
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(root).into_iter().filter_entry(is_counted) {
        let entry = entry.map_err(|cause| walk_error(root, cause))?;
        if entry.file_type().is_file() && !is_marker(&entry.file_name().to_string_lossy()) {
            files.push((hashed_path(root, entry.path())?, entry.into_path()));
        }
    }
    let collator = collator()?;
    files.sort_by(|(one, _), (other, _)| collator.compare(one, other));
    let mut hasher = Sha256::new();
    for (name, path) in &files {
        hasher.update(name);
        add_file(&mut hasher, path)?;
    }
    Ok(hex::encode(hasher.finalize()))
}

/// That tool sorts with JavaScript's `localeCompare`, which is ICU's default order.
fn collator() -> Result<CollatorBorrowed<'static>> {
    Collator::try_new(Default::default(), Default::default())
        .map_err(|cause| Error::state(format!("cannot sort file names: {cause}")))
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
        "o",
        "ø",
        "p",
        "scripts/run.sh",
        "SKILL.md",
    ];
    let collator = collator().unwrap();
    assert!(sorted.is_sorted_by(|one, other| collator.compare(one, other).is_lt()));
}
