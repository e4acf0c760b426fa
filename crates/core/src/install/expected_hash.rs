//! The hash that the user gives with `--hash`.

use std::path::PathBuf;

use super::stages::{Staged, check};
use crate::error::{Error, ErrorCode, Result};
use crate::library::hash::Hashes;
use crate::library::provenance::Check;
use crate::sources::package::Package;
use crate::sources::progress::Progress;

const CONTENT_HASH_LENGTH: usize = 12;

#[derive(Debug, Clone)]
pub(crate) enum ExpectedHash {
    Content(String),
    Tree(String),
    /// The SHA-256 of the file that the source came as.
    Archive(String),
}

impl ExpectedHash {
    pub(crate) fn parse(typed: &str) -> Result<Self> {
        let hash = typed.trim().to_lowercase();
        let (prefix, digits) = hash.split_once(':').unwrap_or(("", &hash));
        match (prefix, digits.len(), digits.chars().all(|digit| digit.is_ascii_hexdigit())) {
            ("", CONTENT_HASH_LENGTH, true) => Ok(Self::Content(digits.to_owned())),
            ("tree1", 64, true) => Ok(Self::Tree(hash)),
            ("" | "sha256", 64, true) => Ok(Self::Archive(digits.to_owned())),
            _ => Err(Error::new(ErrorCode::InvalidInput, format!("`{typed}` is not a hash"))
                .with_help("give a tree hash (`tree1:` and 64 hex digits), a content hash (12 digits), or an archive's SHA-256 (64 digits)")),
        }
    }

    /// It may be the hash of what is staged, of its plugin, or of the whole source that this is a part of.
    pub(super) fn check(&self, staged: &Staged, package: &Package, progress: &Progress) -> Check {
        let Package { tree, cut, .. } = package;
        let either = |of, expected: &str, own: Option<&str>, pick: fn(Hashes) -> Option<String>| {
            let has_it = |folder: &&PathBuf| {
                let hashes = tree.fetch_folder(folder).and_then(|()| Hashes::of(folder));
                hashes.ok().and_then(pick).is_some_and(|whole| whole == expected)
            };
            let holds = own == Some(expected)
                || package.files(progress).literal_hash().is_ok_and(|whole| whole == expected)
                || [&cut.folder, &tree.root].iter().any(has_it);
            check(of, expected, if holds { Some(expected) } else { own })
        };
        match self {
            Self::Content(hash) => {
                either("contentHash", hash, staged.content_hash.as_deref(), |all| all.content_hash)
            }
            Self::Tree(hash) => {
                either("treeHash", hash, Some(staged.hash_for(hash)), |all| Some(all.tree_hash))
            }
            Self::Archive(hash) => check("sha256", hash, tree.sha256.as_deref()),
        }
    }
}
