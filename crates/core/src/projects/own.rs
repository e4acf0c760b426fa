//! The skills that a project has in folders of its own. They are read and checked, and never changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::disk::layout::{Layout, file_name, slashed};
use crate::disk::read;
use crate::error::Result;
use crate::health::config::Config;
use crate::health::subject::Subject;
use crate::health::{self, Finding};
use crate::library::{layouts, scan};
use crate::mount::projects::Place;
use crate::mount::survey;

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

fn folders(layout: &Layout, places: &[Place]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for place in places {
        let Ok(survey) = survey::of(layout, &place.folder, &place.ids()) else { continue };
        found.extend(survey.foreign.into_values().filter(|folder| layouts::skill_file(folder).is_some()));
    }
    found.sort_by_cached_key(|folder| (folder.is_symlink(), folder.clone()));
    let mut seen = BTreeSet::new();
    found.retain(|folder| seen.insert(read::real_path_so_far(folder)));
    found
}

pub(crate) fn names(layout: &Layout, places: &[Place]) -> BTreeSet<String> {
    folders(layout, places).iter().map(|folder| file_name(folder)).collect()
}

pub(crate) fn check(
    layout: &Layout,
    project: &Path,
    places: &[Place],
) -> Result<(Vec<OwnSkill>, Vec<Finding>)> {
    let inventory = scan::as_library(folders(layout, places));
    let subject = Subject { config: Config::load(project, None)?, ..Subject::new(project, &inventory) };
    let skills = inventory.skills.iter().map(|skill| {
        let file = skill.file().unwrap_or_else(|| skill.path.clone());
        OwnSkill {
            name: skill.name.clone(),
            description: skill.description.clone(),
            file: slashed(file.strip_prefix(project).unwrap_or(&file)),
        }
    });
    // Many projects keep a copy of a skill for each agent.
    Ok((skills.collect(), health::check(&subject, |rule| rule.name != "duplicate-name")))
}
