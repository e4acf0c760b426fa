//! How something that a source has is described to the user.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk::layout::file_name;
use crate::disk::text;
use crate::error::{Error, ErrorCode, Result};
use crate::formats::frontmatter;
use crate::library::layouts::{self, SourcePart};
use crate::library::parts::item::{Part, PartKind};
use crate::library::parts::names;
use crate::library::parts::prompt_file::PromptFile;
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
    /// Its commands, subagents, hooks, MCP servers and rules, as far as they are known without fetching more.
    #[serde(default)]
    pub parts: Vec<OfferedPart>,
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

/// A part within an offer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct OfferedPart {
    /// What follows the offer's name and a `/` to select it, such as `commands/review`.
    pub id: String,
    /// What it is.
    pub kind: PartKind,
    /// Its name.
    pub name: String,
    /// Its description, the start of its text, or what it runs.
    pub description: Option<String>,
    /// Whether it can be installed without its plugin.
    pub alone: bool,
    /// Its file in the fetched source.
    #[serde(skip)]
    file: PathBuf,
}

impl OfferedPart {
    pub(super) fn of(part: &Part) -> Self {
        Self {
            id: part.below_bundle().to_owned(),
            kind: part.kind,
            name: part.name.clone(),
            description: part.description.clone(),
            alone: part.has_own_file(),
            file: part.path.clone(),
        }
    }

    /// The part that `file` would be at `place` in a bundle. The error is fit to show.
    pub(super) fn of_file(file: &Path, place: &str) -> Result<Self, String> {
        let (folder, name) = place.rsplit_once('/').unwrap_or_default();
        let of_kind = |kind: PartKind| {
            let stem = names::of_file(kind, name).filter(|_| Path::new(folder).starts_with(kind.folder()))?;
            Some((kind, format!("{folder}/{stem}")))
        };
        let (kind, id) =
            PartKind::ALL.into_iter().find_map(of_kind).ok_or("its name is not that of a part")?;
        let prompt = &PromptFile::read(file, None, false, None)?.prompt;
        let declared = prompt.name.clone().filter(|_| kind == PartKind::Subagent);
        Ok(Self {
            name: declared.unwrap_or_else(|| id[kind.folder().len() + 1..].to_owned()),
            description: prompt.about().map(str::to_owned),
            alone: true,
            file: file.to_owned(),
            id,
            kind,
        })
    }

    /// Its own file, if it has one, and where that goes in a bundle without a manifest.
    pub(super) fn file_and_place(&self) -> Option<(PathBuf, String)> {
        let name = file_name(&self.file);
        let ending = names::of_file(self.kind, &name).map_or(".md", |stem| &name[stem.len()..]);
        self.alone.then(|| (self.file.clone(), format!("{}{ending}", self.id)))
    }

    /// It answers to its name, and to the end of its id.
    pub(super) fn is_called(&self, typed: &str) -> bool {
        let (id, typed) = (format!("/{}", self.id).to_lowercase(), typed.replace(':', "/").to_lowercase());
        let by_name = [self.name.clone(), format!("{}/{}", self.kind.folder(), self.name)];
        id.ends_with(&format!("/{typed}")) || by_name.iter().any(|name| name.to_lowercase() == typed)
    }
}

impl Offer {
    /// The part that has this id, or the only one that answers to it.
    pub(super) fn part(&self, typed: &str) -> Result<Option<&OfferedPart>> {
        let exact = self.parts.iter().find(|part| part.id == typed);
        match Vec::from_iter(self.parts.iter().filter(|part| exact.is_none() && part.is_called(typed)))[..] {
            [] => Ok(exact),
            [only] => Ok(Some(only)),
            ref several => {
                let full = Vec::from_iter(several.iter().map(|part| format!("`{}/{}`", self.name, part.id)));
                Err(Error::new(ErrorCode::Ambiguous, format!("`{typed}` matches {} parts", full.len()))
                    .with_help(format!("select one of {}", full.join(", "))))
            }
        }
    }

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
        if !cut.only.is_empty() {
            let parts = cut.only.iter().filter_map(|(file, place)| OfferedPart::of_file(file, place).ok());
            return Self { name: default_name, parts: parts.collect(), ..Self::default() };
        }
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
            let skills = cut.loose.iter().map(|folder| (folder, read_skill(folder))).map(|(folder, own)| {
                let of_root = cut.own_skill.clone().filter(|_| *folder == cut.folder);
                offered(folder, own.name.or(of_root), own.description)
            });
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
            parts: found.parts.iter().filter(|part| is_taken(&part.path)).map(OfferedPart::of).collect(),
            ..Self::default()
        }
    }
}

/// A skill answers to its name, and to the end of its path.
pub(super) fn is_called(name: &str, folder: Option<&Path>, typed: &str) -> bool {
    name.eq_ignore_ascii_case(typed)
        || (!typed.is_empty() && folder.is_some_and(|folder| folder.ends_with(typed)))
}
