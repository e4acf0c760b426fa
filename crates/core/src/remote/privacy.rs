//! Keeps a private file private when a sync writes a version of it elsewhere, since git carries no such modes.

use std::collections::HashMap;

use crate::disk::plan::Plan;
use crate::disk::read;
use crate::library::model::last_part;

const OTHERS_READ: u32 = 0o044;

/// By the file's name, which is all that a version is sure to keep in the archive or in another bundle.
pub(super) struct PrivateFiles(HashMap<String, u32>);

impl PrivateFiles {
    /// The paths are those of the files that the sync removes or archives.
    pub(super) fn among<'a>(plan: &Plan, paths: impl Iterator<Item = &'a String>) -> Self {
        let (mut modes, in_plain_view) = (HashMap::new(), plan.layout.plugins().join("any"));
        for path in paths {
            let file = plan.layout.absolute(path);
            let mode = plan.mode(&file).map(|mode| mode & read::access_mask(&file, &in_plain_view));
            if let Some(mode) = mode.filter(|mode| mode & OTHERS_READ != OTHERS_READ) {
                *modes.entry(name_of(path).to_owned()).or_insert(mode) &= mode;
            }
        }
        Self(modes)
    }

    /// The mode that a new file may be no wider than.
    pub(super) fn limit_for(&self, path: &str) -> Option<u32> {
        self.0.get(name_of(path)).copied()
    }
}

/// The archive drops a leading dot.
fn name_of(path: &str) -> &str {
    last_part(path).trim_start_matches('.')
}
