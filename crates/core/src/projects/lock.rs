//! `skillkeep.lock`: what a project uses and where that comes from. It is committed, so anyone may have written it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::pin::{Foreign, Pin};
use crate::disk::plan::Plan;
use crate::disk::step::Step;
use crate::disk::{read, record, text};
use crate::error::{Error, ErrorCode, Result};
use crate::formats::{json, other_installers};

pub(crate) const FILE: &str = "skillkeep.lock";
/// The lock of the `skills` CLI, which is read and never written.
pub(crate) const FOREIGN_FILE: &str = "skills-lock.json";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lock {
    format: u32,
    /// By the id of what is installed as a whole: a bundle or a lone skill.
    pub(crate) items: BTreeMap<String, Pin>,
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
        for pin in self.items.values_mut() {
            let used = pin.listed().cloned().unwrap_or_default();
            pin.skill_hashes.retain(|id, _| used.contains(id));
        }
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
