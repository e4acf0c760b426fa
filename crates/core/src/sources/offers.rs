//! How something that a source has is described to the user.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk::layout::file_name;
use crate::disk::text;
use crate::formats::frontmatter;
use crate::library::layouts::{self, SourcePart};
use crate::library::scan;

/// One plugin, bundle of skills or lone skill that a source has.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Offer {
    /// What it is selected by.
    pub name: String,
    /// What it is for.
    pub description: Option<String>,
    /// Its version, if it states one.
    pub version: Option<String>,
    /// Its skills, as far as they are known without fetching more.
    pub skills: Vec<OfferedSkill>,
    /// Whether its files have to be fetched from another place.
    pub remote: bool,
    /// Why it cannot be installed, if so.
    pub refusal: Option<String>,
}

/// A skill within an offer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct OfferedSkill {
    /// Its name.
    pub name: String,
    /// What it is for.
    pub description: Option<String>,
    /// Its folder in the fetched source.
    #[serde(skip)]
    pub(crate) folder: Option<PathBuf>,
}

impl Offer {
    /// Describes a part of a source from its files. `default_name` is used if they declare none.
    pub(super) fn of(cut: &SourcePart, default_name: String) -> Self {
        let read_skill = |folder: &Path| {
            let content =
                layouts::skill_file(folder).and_then(|file| text::read(&file).ok()).unwrap_or_default();
            frontmatter::read(&content).0
        };
        let offered = |folder: &Path, name: Option<String>, description| OfferedSkill {
            name: name.unwrap_or_else(|| file_name(folder)),
            description,
            folder: Some(folder.to_owned()),
        };
        if cut.is_skill {
            let own = read_skill(&cut.folder);
            let name = own.name.unwrap_or(default_name);
            let skills = vec![offered(&cut.folder, Some(name.clone()), own.description.clone())];
            return Self {
                name,
                description: own.description,
                version: own.version,
                skills,
                ..Self::default()
            };
        }
        if !cut.loose.is_empty() {
            let skills = cut
                .loose
                .iter()
                .map(|folder| (folder, read_skill(folder)))
                .map(|(folder, own)| offered(folder, own.name, own.description));
            return Self { name: default_name, skills: skills.collect(), ..Self::default() };
        }
        let found = scan::as_bundle(&cut.folder, &file_name(&cut.folder), cut.definition.as_ref());
        let is_taken = |path: &Path| !cut.left_out.iter().any(|out| path.starts_with(out));
        let skills = found.skills.iter().filter(|skill| !skill.is_draft() && is_taken(&skill.path));
        let manifest = found.bundles.first().map(|bundle| bundle.manifest.clone()).unwrap_or_default();
        Self {
            name: manifest.name.unwrap_or(default_name),
            description: manifest.description,
            version: manifest.version,
            skills: skills
                .map(|skill| offered(&skill.path, Some(skill.name.clone()), skill.description.clone()))
                .collect(),
            ..Self::default()
        }
    }
}
