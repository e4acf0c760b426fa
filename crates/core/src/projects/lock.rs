//! `skillkeep.lock`: what a project uses and where that comes from. It is committed, so anyone may have written it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::disk::layout::slashed;
use crate::disk::plan::Plan;
use crate::disk::step::Step;
use crate::disk::{read, record, text, write};
use crate::error::{Error, ErrorCode, Result};
use crate::formats::{json, other_installers};
use crate::library::choice::{self, Choice};
use crate::library::provenance::{self, Origin, Provenance, Receipt};
use crate::library::resolve::Item;

pub(crate) const FILE: &str = "skillkeep.lock";
/// The lock of the `skills` CLI, which is read and never written.
pub(crate) const FOREIGN_FILE: &str = "skills-lock.json";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lock {
    format: u32,
    /// By the id of what is installed as a whole: a bundle or a lone skill.
    pub(crate) items: BTreeMap<String, Pin>,
}

/// The fields are in the order of their names, so that the whole file is sorted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Pin {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) definition: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) entry: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fetched_from: Option<String>,
    /// The ids of the skills and parts that the tree hash covers, if that is not the whole plugin.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) only: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) plugin_id: Option<String>,
    /// The ids of the chosen skills and parts, without the bundle's id. An empty list means that the whole
    /// bundle is used, which is what an older release would conclude if parts had a key of their own.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) skills: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source: Option<String>,
    /// With `only`, and for a source that has no commits: the tree hash of the whole plugin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source_hash: Option<String>,
    /// With `only`: that is every skill and part, and those of later versions are wanted too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) takes_all: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tree_hash: Option<String>,
    #[serde(skip)]
    pub(crate) foreign: Option<Foreign>,
}

/// What only the `skills` CLI's lock says of a skill.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Foreign {
    pub(crate) hash: Option<String>,
    /// The project has the skill in a folder of its own.
    pub(crate) is_there: bool,
}

/// A project's own lock file, and that of the `skills` CLI.
pub(crate) fn files(project: &Path) -> [std::path::PathBuf; 2] {
    [FILE, FOREIGN_FILE].map(|name| project.join(name))
}

impl Lock {
    /// Loads the lock as it is, or as these steps will leave it. A project without one uses nothing.
    pub(crate) fn load(project: &Path, foreseen: &[Step]) -> Result<Self> {
        let path = project.join(FILE);
        let bytes = match foreseen.iter().rfind(|step| path == Path::new(step.paths().0)) {
            Some(Step::CreateFile { content, .. } | Step::EditFile { after: content, .. }) => {
                Some(content.bytes().to_vec())
            }
            Some(_) => None,
            None => read::optional(read::bytes(&path, read::FILE_LIMIT))
                .map_err(|cause| Error::read(&path, &cause))?,
        };
        let Some(content) = bytes.map(|bytes| text::decode(&bytes).text) else { return Ok(Self::default()) };
        record::require_readable(&path, &content)?;
        serde_json::from_str(&content).map_err(|cause| {
            let reason = match () {
                () if content.trim().is_empty() => "it is empty".to_owned(),
                () if content.contains("<<<<<<<") => "it has a merge conflict".to_owned(),
                () => cause.to_string(),
            };
            Error::new(ErrorCode::Config, format!("`{}` cannot be understood: {reason}", path.display()))
                .with_help("correct the file; until then, the project's links stay as they are")
        })
    }

    /// Adds the skills of `skills-lock.json`, and returns the reason if that file cannot be read. `own` lists
    /// the project's own skills. That is slow, so it is called only if the file exists.
    pub(crate) fn with_foreign(
        mut self,
        project: &Path,
        own: impl FnOnce() -> BTreeSet<String>,
    ) -> (Self, Option<Error>) {
        let (path, mut flaws) = (project.join(FOREIGN_FILE), Vec::new());
        let json = match read::optional(text::read(&path)) {
            Ok(None) => return (self, None),
            Ok(Some(content)) => json::parse(&content, &mut flaws),
            Err(cause) => return (self, Some(Error::read(&path, &cause))),
        };
        let Some(json) = json else {
            let error = Error::new(ErrorCode::Config, format!("`{}`: {}", path.display(), flaws.join("; ")));
            return (self, Some(error.with_help("correct it, or remove it")));
        };
        let (mut located, own) = (other_installers::read_skills_lock(&json), own());
        for name in json["skills"].as_object().into_iter().flat_map(|skills| skills.keys()) {
            let skill = located.remove(name);
            let source = skill.as_ref().map(|skill| match (&skill.reference, &skill.path) {
                (None, None) => skill.location.clone(),
                (reference, path) => format!(
                    "{}#{}:{}",
                    skill.location,
                    reference.as_deref().unwrap_or_default(),
                    path.as_deref().unwrap_or_default()
                ),
            });
            let is_there = own.contains(name) || own.contains(&other_installers::folder_of_skill(name));
            let foreign = Some(Foreign { hash: skill.and_then(|skill| skill.hash), is_there });
            self.items.entry(name.clone()).or_insert(Pin { source, foreign, ..Pin::default() });
        }
        (self, None)
    }

    /// Plans the write, in the line ends that the checkout has.
    pub(crate) fn save(mut self, plan: &mut Plan, project: &Path) -> Result<()> {
        let path = project.join(FILE);
        self.format = record::FORMAT;
        let bytes = record::to_bytes(&path, &self)?;
        match plan.exists(&path) {
            false if self.items.is_empty() => Ok(()),
            false => plan.create_file(&path, bytes),
            true if Self::load(project, &[])? == self => Ok(()),
            true => plan.edit_file(
                &path,
                text::decode(&plan.content(&path)?)
                    .encode_lines(&String::from_utf8_lossy(&bytes))
                    .ok_or_else(|| text::not_utf8(&path))?,
            ),
        }
    }
}

impl Pin {
    /// The version that the library has of `unit`, with no skills chosen yet.
    pub(crate) fn of(unit: Item, project: &Path) -> Self {
        let portable_pin = |own: &Provenance| {
            let choice = provenance::load_without_files(unit.path()).ok().flatten().and_then(|it| it.choice);
            let own_definition =
                if let Item::Bundle(bundle) = unit { bundle.definition.as_ref() } else { None };
            let mut definition = Choice::whole_definition(choice.as_ref(), own_definition).cloned();
            definition.iter_mut().for_each(Value::sort_all_objects);
            definition
                .iter_mut()
                .filter_map(Value::as_object_mut)
                .for_each(|entry| drop(entry.shift_remove("source")));
            Some(Self {
                source: Some(portable(&own.source.location, project)?),
                fetched_from: own
                    .source
                    .fetched_from
                    .as_ref()
                    .map_or(Some(None), |from| portable(from, project).map(Some))?,
                commit: own.source.commit.clone(),
                entry: own.source.entry.clone(),
                plugin_id: Some(own.plugin_id.clone()),
                definition,
                only: choice.as_ref().map(Choice::chosen).unwrap_or_default(),
                takes_all: choice.as_ref().is_some_and(|choice| choice.takes_all),
                source_hash: choice.and_then(|choice| choice.source_hash),
                ..Self::default()
            })
        };
        let own = unit.provenance();
        Self {
            tree_hash: own.map(|own| own.tree_hash.clone()),
            ..own.and_then(portable_pin).unwrap_or_default()
        }
    }

    /// Whether what is installed is the pinned version, of which either may have only a part.
    pub(crate) fn is_version_of<Files>(&self, installed: &Receipt<Files>) -> bool {
        let Some(tree_hash) = &self.tree_hash else { return false };
        let is_part = installed.choice.is_some() || !self.only.is_empty();
        installed.provenance.tree_hash == *tree_hash
            || (is_part
                && installed.version()
                    == choice::version(self.commit.as_ref(), self.source_hash.as_ref(), tree_hash))
    }

    /// The ids of what the project uses of that version, and was not chosen in this library.
    pub(crate) fn not_chosen_in<Files>(&self, installed: &Receipt<Files>) -> Vec<String> {
        let used = [&self.skills, &self.only].into_iter().find(|ids| !ids.is_empty());
        let offered =
            installed.choice.iter().filter(|_| self.is_version_of(installed)).flat_map(|it| &it.offered);
        let lacking = offered.filter(|one| !one.chosen && used.is_none_or(|used| used.contains(&one.id)));
        lacking.map(|one| one.id.clone()).collect()
    }

    /// Its source as this machine names it.
    pub(crate) fn origin(&self, project: &Path) -> Option<Origin> {
        let located = |source: &String| {
            let (address, fragment) = source.split_at(source.rfind('#').unwrap_or(source.len()));
            match address.starts_with('.') {
                true => format!(
                    "{}{fragment}",
                    read::real_path_so_far(&read::normalised(&project.join(address))).display()
                ),
                false => source.clone(),
            }
        };
        Some(Origin {
            location: located(self.source.as_ref()?),
            entry: self.entry.clone(),
            fetched_from: self.fetched_from.as_ref().map(located),
            commit: self.commit.clone(),
        })
    }
}

/// Other people can use a local folder or file as a source only if it is in the project or beside it.
fn portable(source: &str, project: &Path) -> Option<String> {
    let path = Path::new(source);
    match (path.strip_prefix(project), path.strip_prefix(write::parent(project))) {
        _ if !path.is_absolute() => Some(source.to_owned()),
        (Ok(below), _) => Some(format!("./{}", slashed(below))),
        (_, Ok(below)) => Some(format!("../{}", slashed(below))),
        _ => None,
    }
}
