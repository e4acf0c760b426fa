//! The names and descriptions of a large library's skills, saved so that a command that only looks need not
//! parse every `SKILL.md`.
//!
//! It is a cache, and never the truth. An entry counts only while its file has the same signature, and the
//! scans of a change never use one.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::model::Inventory;
use super::skill_file::PlainFile;
use crate::disk::layout::Layout;
use crate::disk::{read, record};

/// Another release may read the same file differently.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct SavedFrontmatter {
    release: String,
    /// By the skill's id.
    skills: HashMap<String, PlainFile>,
}

impl SavedFrontmatter {
    pub(crate) fn file(layout: &Layout) -> PathBuf {
        layout.cache("frontmatter.json")
    }

    pub(crate) fn of(inventory: &Inventory) -> Self {
        let skills = inventory.skills.iter().filter_map(|skill| {
            Some((skill.id.clone(), PlainFile::of(skill.source.as_ref()?, skill.description.as_ref()?)?))
        });
        Self { release: RELEASE.to_owned(), skills: skills.collect() }
    }

    /// Empty if there is none that this release can use.
    pub(crate) fn load(layout: &Layout) -> Self {
        let bytes = read::bytes(&Self::file(layout), record::RECORD_LIMIT).unwrap_or_default();
        let saved = str::from_utf8(&bytes).ok().and_then(|text| serde_json::from_str(text).ok());
        saved.filter(|saved: &Self| saved.release == RELEASE).unwrap_or_default()
    }

    pub(super) fn get(&self, skill: &str) -> Option<&PlainFile> {
        self.skills.get(skill)
    }
}
