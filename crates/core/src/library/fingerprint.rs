//! The files that something was made from, and a stamp that shows whether any has changed since.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::files;
use super::model::ScanStart;
use crate::disk::read::{Signature, TIMESTAMP_PRECISION_NANOSECONDS};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    /// The paths, one on each line. Those inside the base folder are relative to it.
    paths: String,
    /// The folders whose whole contents count too.
    trees: Vec<PathBuf>,
    /// A digest of their signatures. `None` if those cannot be trusted to show a change.
    pub(super) stamp: Option<u64>,
}

impl Fingerprint {
    pub(super) fn of(
        base: &Path,
        paths: impl IntoIterator<Item = PathBuf>,
        trees: Vec<PathBuf>,
        read_at: &ScanStart,
    ) -> Self {
        let mut fingerprint = Self { trees, ..Self::default() };
        for path in paths {
            fingerprint.paths.extend([&*path.strip_prefix(base).unwrap_or(&path).to_string_lossy(), "\n"]);
        }
        Self {
            stamp: fingerprint.stamp_now(base, read_at.0 - TIMESTAMP_PRECISION_NANOSECONDS),
            ..fingerprint
        }
    }

    pub(super) fn is_unchanged(&self, base: &Path) -> bool {
        self.stamp.is_some() && self.stamp == self.stamp_now(base, i128::MAX)
    }

    /// `None` unless all of them last changed before this time.
    fn stamp_now(&self, base: &Path, before: i128) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        let inside = self.trees.iter().flat_map(|tree| files::walk(tree)).map(walkdir::DirEntry::into_path);
        for path in
            self.paths.lines().map(|path| base.join(path)).chain(self.trees.iter().cloned()).chain(inside)
        {
            let signature = Signature::at(&path);
            if signature.is_some_and(|signature| signature.changed >= before) {
                return None;
            }
            signature.hash(&mut hasher);
        }
        Some(hasher.finish())
    }
}
