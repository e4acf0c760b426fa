//! The result of a scan.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::components::Components;
use super::inside::Inside;
use super::markers::Markers;
use super::needs::Need;
use super::parts::item::{Part, PartKind};
use super::parts::{LazyParts, Parts};
use super::provenance::Provenance;
use super::runs::Runs;
use super::skill_file::ParsedFile;
use crate::disk::text;
use crate::error::plain_cause;
use crate::formats::dashboard::Dashboard;
use crate::formats::frontmatter;
use crate::formats::invocation::{self, Policy};
use crate::formats::manifest::Manifest;

/// Everything that a scan could read, and what it could not.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Inventory {
    /// The bundles, sorted by id.
    pub bundles: Vec<Bundle>,
    /// Skills and drafts, by bundle and then in id order.
    pub skills: Vec<Skill>,
    /// Commands, subagents, hooks, MCP servers and rules, by bundle and then in id order.
    pub parts: Vec<Part>,
    /// The problems found. Each affects only its own skill or bundle.
    pub problems: Vec<Problem>,
    /// Places that could not be read. Skills that were there before must not be treated as removed.
    #[serde(skip)]
    pub(crate) unreadable: Vec<PathBuf>,
    /// The filesystem that `plugins/` was on.
    #[serde(skip)]
    pub(crate) device: u64,
    /// The folders whose entries this scan depends on, beyond its bundles' own. The first is `plugins/`.
    #[serde(skip)]
    pub(crate) folders: Vec<PathBuf>,
    /// The files that it read, until their bundle takes them over.
    #[serde(skip)]
    pub(super) files: Vec<PathBuf>,
    #[serde(skip)]
    pub(super) started: ScanStart,
}

/// When a scan began, in nanoseconds since 1970. It is ignored when two scans are compared.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct ScanStart(pub(super) i128);

impl PartialEq for ScanStart {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// A child folder of `plugins/`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Bundle {
    /// The folder's name.
    pub id: String,
    /// The name to show: from the bundle's hub or a manifest, else the id.
    pub title: String,
    /// From a manifest or the bundle's hub.
    pub description: Option<String>,
    /// From a manifest.
    pub version: Option<String>,
    /// The name of a Lucide icon.
    pub icon: Option<String>,
    /// Whether it has no `.disabled` marker.
    pub enabled: bool,
    /// The agents for which it has a `.disabled.<agent>` marker.
    pub off_for: BTreeSet<String>,
    /// Whether it has a `.project-only` marker of its own.
    pub project_only: bool,
    /// Whether it has a `.manual-only` marker of its own.
    pub manual_only: bool,
    /// The tags that the user has given it.
    pub tags: BTreeSet<String>,
    /// Its folder in the library.
    pub path: PathBuf,
    /// Where that folder really is, if it is a link.
    pub linked_to: Option<String>,
    /// The plugins that its manifest depends on.
    pub needs: Vec<Need>,
    /// Where it came from, if Skillkeep installed it.
    pub provenance: Option<Box<Provenance>>,
    /// What the marketplace that it came from says of it.
    #[serde(skip)]
    pub(crate) definition: Option<serde_json::Value>,
    #[serde(skip)]
    pub(crate) manifest: Manifest,
    #[serde(skip)]
    pub(crate) markers: Markers,
    /// Whether the folder holds nothing at all.
    #[serde(skip)]
    pub(crate) is_empty: bool,
    #[serde(skip)]
    pub(crate) parts: LazyParts,
    /// The folders that the scan listed for it.
    #[serde(skip)]
    pub(crate) folders: Arc<[PathBuf]>,
    /// The manifests and dashboards that the scan read.
    #[serde(skip)]
    pub(crate) files: Arc<[PathBuf]>,
}

/// A skill, or a draft of one.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Skill {
    /// The bundle's id and the path below `skills/`; the bundle's id alone if its root is the skill.
    pub id: String,
    /// The id of its bundle.
    pub bundle: String,
    /// The declared name, else the folder's.
    pub name: String,
    /// Its description, trimmed and never empty.
    pub description: Option<String>,
    /// Whether neither it nor its bundle has a `.disabled` marker.
    pub enabled: bool,
    /// Whether it has a `.disabled` marker of its own.
    pub switched_off: bool,
    /// The agents for which it has a `.disabled.<agent>` marker of its own.
    pub off_for: BTreeSet<String>,
    /// Whether it can be given to agents.
    pub status: SkillStatus,
    /// Whether it has a `.project-only` marker of its own.
    pub project_only: bool,
    /// Whether it has a `.manual-only` marker of its own.
    pub manual_only: bool,
    /// The tags that the user has given it.
    pub tags: BTreeSet<String>,
    /// Its folder in the library.
    pub path: PathBuf,
    /// Where that folder really is, if it is reached through a link.
    pub linked_to: Option<String>,
    /// From `dashboard.yaml`.
    pub title: Option<String>,
    /// The name of a Lucide icon, from `dashboard.yaml`.
    pub icon: Option<String>,
    /// The hub of which it is the primary.
    pub hub: Option<String>,
    /// The id of the primary whose hub it extends.
    pub extends: Option<String>,
    /// The skills that its `dashboard.yaml` depends on.
    pub needs: Vec<Need>,
    /// Where it came from, if Skillkeep installed it on its own.
    pub provenance: Option<Box<Provenance>>,
    #[serde(skip)]
    pub(crate) source: Option<Arc<ParsedFile>>,
    /// The hooks in its frontmatter.
    #[serde(skip)]
    pub(crate) hooks: Option<Box<Runs>>,
    #[serde(skip)]
    pub(crate) dashboard: Option<Box<Dashboard>>,
    /// The names of the files in `dashboard/`.
    #[serde(skip)]
    pub(crate) pages: Vec<String>,
    /// Whether an agent that loads plugins would take its folder for one.
    #[serde(skip)]
    pub(crate) holds_plugin: bool,
    #[serde(skip)]
    pub(crate) inside: Inside,
    #[serde(skip)]
    pub(crate) markers: Markers,
}

/// Whether a skill can be given to agents.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SkillStatus {
    /// It is mounted while it is enabled.
    Ready,
    /// There is no `SKILL.md` yet.
    Draft,
    /// We wrote it for a new bundle, and the user has not edited it yet.
    Starter,
    /// Its `SKILL.md` cannot be read; a problem gives the cause.
    Unreadable,
}

/// Something wrong with one file or folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Problem {
    /// The id of the bundle it is in.
    pub bundle: String,
    /// The id of the skill it is in.
    pub skill: Option<String>,
    /// The file or folder.
    pub path: PathBuf,
    /// The cause.
    pub message: String,
    #[serde(skip)]
    pub(crate) kind: ProblemKind,
}

/// The kinds of problem that the lint rules distinguish.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ProblemKind {
    Unreadable,
    /// This key under `hub` in `dashboard.yaml` is wrong.
    Hub(&'static str),
    Other,
}

impl Problem {
    pub(crate) fn new(bundle: &str, path: PathBuf, message: impl Into<String>) -> Self {
        Self {
            bundle: bundle.to_owned(),
            skill: None,
            path,
            message: message.into(),
            kind: ProblemKind::Other,
        }
    }

    pub(super) fn unreadable(bundle: &str, path: PathBuf, cause: &std::io::Error) -> Self {
        let message = format!("it cannot be read: {}", plain_cause(cause));
        Self { kind: ProblemKind::Unreadable, ..Self::new(bundle, path, message) }
    }
}

impl Inventory {
    pub(crate) fn bundle(&self, id: &str) -> Option<&Bundle> {
        self.bundles
            .binary_search_by(|bundle| bundle.id.as_str().cmp(id))
            .ok()
            .map(|position| &self.bundles[position])
    }

    pub(crate) fn skill(&self, id: &str) -> Option<&Skill> {
        let siblings = self.skills_of(split_id(id).0);
        siblings.binary_search_by(|skill| skill.id.as_str().cmp(id)).ok().map(|position| &siblings[position])
    }

    /// The skills and drafts of one bundle.
    pub fn skills_of(&self, bundle: &str) -> &[Skill] {
        let start = self.skills.partition_point(|skill| skill.bundle.as_str() < bundle);
        let length = self.skills[start..].partition_point(|skill| skill.bundle == bundle);
        &self.skills[start..start + length]
    }

    pub(crate) fn part(&self, id: &str) -> Option<&Part> {
        let siblings = self.parts_of(split_id(id).0);
        siblings.binary_search_by(|part| part.id.as_str().cmp(id)).ok().map(|position| &siblings[position])
    }

    /// The parts of one bundle.
    pub fn parts_of(&self, bundle: &str) -> &[Part] {
        let start = self.parts.partition_point(|part| part.bundle.as_str() < bundle);
        let length = self.parts[start..].partition_point(|part| part.bundle == bundle);
        &self.parts[start..start + length]
    }

    /// The part that stands for a bundle's MCP server.
    pub(crate) fn server_part(&self, bundle: &str, name: &str) -> Option<&Part> {
        self.parts_of(bundle).iter().find(|part| part.kind == PartKind::Server && part.name == name)
    }

    pub(crate) fn is_part_on_for(&self, part: &Part, agent: &str) -> bool {
        part.enabled
            && !part.off_for.contains(agent)
            && self.bundle(&part.bundle).is_none_or(|bundle| !bundle.off_for.contains(agent))
    }

    pub(crate) fn is_part_project_only(&self, part: &Part) -> bool {
        part.project_only || self.bundle(&part.bundle).is_some_and(|bundle| bundle.project_only)
    }

    /// Everything in a bundle that runs by itself.
    pub(crate) fn runs<'a>(&'a self, bundle: &'a Bundle) -> impl Iterator<Item = &'a Runs> {
        self.skills_of(&bundle.id)
            .iter()
            .filter_map(|skill| skill.hooks.as_deref())
            .chain(&bundle.parts().runs)
    }

    pub(crate) fn digests(&self, bundle: &Bundle) -> BTreeSet<String> {
        self.runs(bundle).map(|runs| runs.digest.clone()).collect()
    }

    /// One digest of all those, and of the bundle's id.
    pub(crate) fn digest_of_runs(&self, bundle: &Bundle) -> String {
        crate::stamp::digest(&Vec::from_iter(
            [&bundle.id].into_iter().chain(&self.digests(bundle)).map(String::as_str),
        ))
    }

    pub(crate) fn is_on_for(&self, skill: &Skill, agent: &str) -> bool {
        skill.enabled
            && !skill.off_for.contains(agent)
            && self.bundle(&skill.bundle).is_none_or(|bundle| !bundle.off_for.contains(agent))
    }

    pub(crate) fn is_project_only(&self, skill: &Skill) -> bool {
        skill.project_only || self.bundle(&skill.bundle).is_some_and(|bundle| bundle.project_only)
    }

    /// Whether only the user may start it, be it by a switch or because the skill says so.
    pub(crate) fn is_manual(&self, skill: &Skill) -> bool {
        skill.manual_only
            || self.bundle(&skill.bundle).is_some_and(|bundle| bundle.manual_only)
            || skill.says_it_is_manual()
    }

    /// Whether a switch keeps a model from starting this command.
    pub(crate) fn is_switched_to_manual(&self, part: &Part) -> bool {
        part.kind == PartKind::Command
            && (part.manual_only || self.bundle(&part.bundle).is_some_and(|bundle| bundle.manual_only))
    }

    pub(crate) fn is_unreadable(&self, path: &Path) -> bool {
        self.unreadable.iter().any(|place| path.starts_with(place))
    }

    pub(super) fn append(&mut self, other: Self) {
        self.bundles.extend(other.bundles);
        self.skills.extend(other.skills);
        self.parts.extend(other.parts);
        self.problems.extend(other.problems);
        self.unreadable.extend(other.unreadable);
        self.folders.extend(other.folders);
        self.files.extend(other.files);
    }

    /// Every folder whose entries this scan depends on.
    pub(crate) fn all_folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.iter().chain(self.bundles.iter().flat_map(|bundle| bundle.folders.iter()))
    }
}

impl Bundle {
    /// The prefix that distinguishes its skills from others of the same name.
    pub(crate) fn qualifier(&self) -> &str {
        self.provenance.as_ref().map_or(&self.id, |provenance| &provenance.qualifier)
    }

    pub(crate) fn is_on_for(&self, agent: &str) -> bool {
        self.enabled && !self.off_for.contains(agent)
    }

    /// Whether the agent has it outside projects too.
    pub(crate) fn is_everywhere_for(&self, agent: &str) -> bool {
        self.is_on_for(agent) && !self.project_only
    }

    pub(crate) fn components(&self) -> &Components {
        self.parts.components(&self.path, self.definition.as_ref())
    }

    pub(crate) fn parts(&self) -> &Parts {
        self.parts.of(&self.path, self.definition.as_ref())
    }
}

impl Skill {
    /// A skill of which only the folder is known so far.
    pub(crate) fn at(path: &Path) -> Self {
        Self {
            id: String::new(),
            bundle: String::new(),
            name: String::new(),
            description: None,
            enabled: true,
            switched_off: false,
            off_for: BTreeSet::new(),
            project_only: false,
            manual_only: false,
            tags: BTreeSet::new(),
            holds_plugin: false,
            inside: Inside::default(),
            status: SkillStatus::Ready,
            path: path.to_owned(),
            linked_to: None,
            title: None,
            icon: None,
            hub: None,
            extends: None,
            needs: Vec::new(),
            provenance: None,
            source: None,
            hooks: None,
            dashboard: None,
            pages: Vec::new(),
            markers: Markers::default(),
        }
    }

    /// The skill as it will be once it is at `path`. What is inside it can be read only where it is now.
    pub(crate) fn moved_to(self, path: PathBuf) -> Self {
        if path != self.path {
            _ = (self.policy(), self.nested_skill_files());
        }
        Self { path, ..self }
    }

    /// `None` if it has no policy file that can be read.
    pub(crate) fn policy(&self) -> Option<Policy> {
        self.inside.policy(&self.path)
    }

    /// Whether its own files say, in any agent's way, that only the user may start it.
    pub(crate) fn says_it_is_manual(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source.frontmatter.is_manual)
            || self.policy().is_some_and(|policy| policy.is_manual)
    }

    /// Whether it says that the user cannot call it by name. This reads its file.
    pub(crate) fn is_for_model_only(&self) -> bool {
        let content = self.file().and_then(|file| text::read(&file).ok()).unwrap_or_default();
        invocation::is_for_model_only(&frontmatter::fields(&content))
    }

    /// Each `SKILL.md` below its own, from its folder.
    pub(crate) fn nested_skill_files(&self) -> &[String] {
        self.inside.skill_files(&self.path)
    }

    /// The name of its folder.
    pub(crate) fn folder_name(&self) -> &str {
        last_part(&self.id)
    }

    /// Whether the bundle's own folder is this skill.
    pub(crate) fn is_bundle_root(&self) -> bool {
        self.id == self.bundle
    }

    pub(crate) fn is_draft(&self) -> bool {
        self.status == SkillStatus::Draft
    }

    /// Its `SKILL.md`, in the letter case it has on disk.
    pub(crate) fn file(&self) -> Option<PathBuf> {
        self.source.as_ref().map(|source| self.path.join(&source.file_name))
    }

    pub(super) fn problem(&self, file: &str, message: impl Into<String>) -> Problem {
        Problem { skill: Some(self.id.clone()), ..Problem::new(&self.bundle, self.path.join(file), message) }
    }

    pub(super) fn hub_problem(&self, file: &str, key: &'static str, message: impl Into<String>) -> Problem {
        Problem { kind: ProblemKind::Hub(key), ..self.problem(file, message) }
    }

    pub(super) fn unreadable(&self, file: &str, cause: &std::io::Error) -> Problem {
        Problem {
            skill: Some(self.id.clone()),
            ..Problem::unreadable(&self.bundle, self.path.join(file), cause)
        }
    }
}

/// A skill's id as its bundle and the rest. A bundle that is one skill is both.
pub(crate) fn split_id(id: &str) -> (&str, &str) {
    id.split_once('/').unwrap_or((id, id))
}

pub(crate) fn last_part(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}
