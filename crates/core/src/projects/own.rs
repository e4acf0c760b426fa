//! The skills that a project has in folders of its own. They are read and checked, and never changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::disk::layout::{below, file_name};
use crate::disk::read;
use crate::library::model::Inventory;
use crate::library::{layouts, scan};

/// A skill in one of a project's agent folders that is not a mount.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct OwnSkill {
    /// The declared name, else the folder's.
    pub name: String,
    /// Trimmed, and never empty.
    pub description: Option<String>,
    /// Its `SKILL.md`, from the project's root.
    pub file: String,
}

/// `entries` are those of the project's agent folders that are not mounts.
fn folders(mut entries: Vec<PathBuf>) -> Vec<PathBuf> {
    entries.retain(|folder| layouts::skill_file(folder).is_some());
    entries.sort_by_cached_key(|folder| (folder.is_symlink(), folder.clone()));
    let mut seen = BTreeSet::new();
    entries.retain(|folder| seen.insert(read::real_path_so_far(folder)));
    entries
}

pub(crate) fn names(entries: Vec<PathBuf>) -> BTreeSet<String> {
    folders(entries).iter().map(|folder| file_name(folder)).collect()
}

/// The skills, and a scan of them that can be checked.
pub(crate) fn read(project: &Path, entries: Vec<PathBuf>) -> (Vec<OwnSkill>, Inventory) {
    let inventory = scan::as_library(folders(entries));
    let skills = inventory.skills.iter().map(|skill| {
        let file = skill.file().unwrap_or_else(|| skill.path.clone());
        OwnSkill {
            name: skill.name.clone(),
            description: skill.description.clone(),
            file: below(project, &file),
        }
    });
    (skills.collect(), inventory)
}
