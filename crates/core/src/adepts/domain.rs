//! The folders and files of which a domain is made.

use std::path::{Path, PathBuf};

use crate::disk::{read, text};
use crate::error::{Error, Result};

pub(crate) const FOLDER: &str = "adepts";
pub(super) const INDEX: &str = "CLAUDE.md";
pub(super) const HANDOFF: &str = "handoff.md";
pub(super) const TEMPLATE: &str = "_template";

/// A domain's folder, listed.
pub(super) struct Domain {
    pub(super) slug: String,
    pub(super) path: PathBuf,
    pub(super) entries: Vec<read::Entry>,
}

impl Domain {
    pub(super) fn all(folder: &Path) -> Result<Vec<Self>> {
        let entries = read::optional(read::entries(folder)).map_err(|cause| Error::read(folder, &cause))?;
        let domain = |entry: read::Entry| {
            let path = folder.join(&entry.name);
            (path.is_dir() && !entry.name.starts_with('.') && !entry.name.eq_ignore_ascii_case(TEMPLATE))
                .then(|| Self { entries: read::entries(&path).unwrap_or_default(), slug: entry.name, path })
        };
        Ok(entries.unwrap_or_default().into_iter().filter_map(domain).collect())
    }

    pub(super) fn text(&self, name: &str) -> Option<String> {
        text::read(&self.path.join(&read::find(&self.entries, name)?.name)).ok()
    }
}
