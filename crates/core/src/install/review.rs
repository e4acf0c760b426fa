//! A stage as the user sees it before deciding. It is worked out afresh against the library each time.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::merge::{FileChange, FileChangeKind, Merge};
use super::naming::{Placement, Placer};
use super::runnable::{self, Runnable, RunnableKind};
use super::stages::{StageRecord, Staged};
use crate::disk::layout::{Layout, below};
use crate::disk::{read, text};
use crate::error::{Failure, Result};
use crate::formats::{manifest, validity};
use crate::health;
use crate::health::rules::Rule;
use crate::health::subject::Subject;
use crate::library::archive_index::{self, ArchiveEntry};
use crate::library::components::Components;
use crate::library::drift::InstalledFolder;
use crate::library::findings::{Finding, Risk};
use crate::library::model::{Inventory, Skill};
use crate::library::provenance::{Check, Origin, Verdict};
use crate::library::resolve::Item;
use crate::library::{detail, scan};
use crate::words::count;

/// What has been fetched and checked, and waits to be committed or discarded.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Stage {
    /// Its id.
    pub stage: String,
    /// What was asked for.
    pub source: String,
    /// ISO 8601, in UTC.
    pub created_at: String,
    /// The bundles and lone skills in it.
    pub items: Vec<StagedItem>,
    /// What was asked for and could not be had.
    pub failures: Vec<Failure>,
    /// Things the user should know.
    pub notes: Vec<String>,
}

/// One bundle or lone skill in a stage.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct StagedItem {
    /// Its name in the source, and in the stage.
    pub name: String,
    /// The id that it has, or will have, in the library.
    pub id: String,
    /// Whether it is a lone skill.
    pub is_skill: bool,
    /// What committing would do.
    pub effect: Effect,
    /// What it is for.
    pub description: Option<String>,
    /// Its version, if it states one.
    pub version: Option<String>,
    /// The version that it would replace.
    pub installed_version: Option<String>,
    /// Where it came from.
    pub source: Origin,
    /// The registry's hash.
    #[serde(rename = "contentHash")]
    pub content_hash: Option<String>,
    /// Our hash.
    #[serde(rename = "treeHash")]
    pub tree_hash: String,
    /// How it compares with what was promised.
    pub verification: Verdict,
    /// Each promise.
    pub checks: Vec<Check>,
    /// Its skills.
    pub skills: Vec<StagedSkill>,
    /// Everything in it that can run, with what is new first.
    pub runnables: Vec<Runnable>,
    /// For an update or repair: the files that differ, with what can run first.
    pub changes: Vec<FileChange>,
    /// What the default rules and the risk scan find in it. No configuration that it ships counts.
    pub findings: Vec<Finding>,
    /// Whether committing needs consent to a high finding.
    pub risky: bool,
    /// How many files it has.
    pub files: u32,
    /// What is wrong with parts of it, or was left out.
    pub notes: Vec<String>,
}

/// What committing a staged item does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// It is added to the library.
    Install,
    /// It replaces another version from the same source.
    Update,
    /// It puts the recorded version back.
    Repair,
    /// This very version is installed.
    Unchanged,
    /// Something else has its name, so it needs another.
    NameTaken,
}

/// A skill in a staged item.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct StagedSkill {
    /// Its folder, from the item's root.
    pub path: String,
    /// Its name.
    pub name: String,
    /// What it is for.
    pub description: Option<String>,
    /// Whether its own switch will be on.
    pub enabled: bool,
}

/// A staged item set against the library. Review and commit both go by it, so they cannot disagree.
pub(super) struct Assessment<'a> {
    pub(super) staged: &'a Staged,
    pub(super) tree: PathBuf,
    pub(super) placement: Placement<'a>,
    pub(super) found: Inventory,
    pub(super) components: Components,
    pub(super) installed: Option<(Item<'a>, InstalledFolder, Merge)>,
}

impl<'a> Assessment<'a> {
    pub(super) fn of(
        layout: &Layout,
        stage: &StageRecord,
        staged: &'a Staged,
        placement: Placement<'a>,
        archive: &[ArchiveEntry],
    ) -> Result<Self> {
        let tree = stage.tree(staged.number);
        let installed = match placement {
            Placement::Installed(item) => {
                let local = InstalledFolder::of(layout, item, archive, false)?;
                let merge = Merge::of(layout, &local, staged, &tree);
                Some((item, local, merge))
            }
            _ => None,
        };
        let mut found = scan::as_bundle(
            &tree,
            &super::naming::canonical_name(&staged.plugin_id, staged.is_skill),
            staged.definition.as_ref(),
        );
        found.skills.retain(|skill| !skill.is_draft());
        Ok(Self {
            components: Components::of(&tree, staged.definition.as_ref()),
            staged,
            tree,
            placement,
            found,
            installed,
        })
    }

    pub(super) fn id(&self) -> &str {
        match &self.placement {
            Placement::Free { id, .. } | Placement::Taken { id, .. } => id,
            Placement::Installed(item) => item.id(),
        }
    }

    /// Whether another version has been put in place since the stage was made and reviewed.
    pub(super) fn is_overtaken(&self, staged_at: &str) -> bool {
        self.effect() == Effect::Update
            && self.installed.iter().any(|(_, local, _)| {
                let updated_at = local.receipt.provenance.updated_at.as_str();
                updated_at > staged_at && updated_at <= crate::stamp::iso(jiff::Timestamp::now()).as_str()
            })
    }

    pub(super) fn findings(&self, wanted: fn(&Rule) -> bool) -> Vec<Finding> {
        health::check(&Subject::new(&self.tree, &self.found), wanted)
    }

    /// The high findings, but for those that the user already lives with.
    pub(super) fn new_risks(&self, findings: &[Finding]) -> Vec<Finding> {
        let mut high: Vec<Finding> =
            findings.iter().filter(|finding| finding.risk == Some(Risk::High)).cloned().collect();
        if let Some((item, local, _)) = self.installed.as_ref().filter(|_| !high.is_empty()) {
            let installed = scan::as_bundle(item.path(), "installed", local.receipt.definition.as_ref());
            let known = health::check(&Subject::new(item.path(), &installed), health::is_risk);
            let known: HashSet<&String> = known.iter().map(|old| &old.id).collect();
            high.retain(|finding| !known.contains(&finding.id));
        }
        high
    }

    pub(super) fn effect(&self) -> Effect {
        match (&self.placement, &self.installed) {
            (Placement::Taken { .. }, _) => Effect::NameTaken,
            (_, None) => Effect::Install,
            (_, Some((_, local, merge))) if self.staged.is_repair => {
                if merge.changes.is_empty() && local.drift.line_endings.is_empty() {
                    Effect::Unchanged
                } else {
                    Effect::Repair
                }
            }
            (_, Some((_, local, _)))
                if local.receipt.provenance.tree_hash == self.staged.tree_hash
                    && local.receipt.definition == self.staged.definition =>
            {
                Effect::Unchanged
            }
            _ => Effect::Update,
        }
    }

    /// A skill that is installed keeps its switch, also when its source has moved it, unless it was asked for.
    pub(super) fn skills(&self, inventory: &Inventory, chosen: Option<&Vec<String>>) -> Vec<StagedSkill> {
        let chosen: Option<HashSet<&String>> = chosen.map(|chosen| chosen.iter().collect());
        let (mut by_path, mut by_name) = (HashMap::new(), HashMap::new());
        if let Some((item, _, merge)) = &self.installed {
            for old in item.skills(inventory).iter().filter(|old| !old.is_draft()).rev() {
                let path = below(item.path(), &old.path);
                by_path.insert(merge.moves.get(&path).cloned().unwrap_or(path), old);
                by_name.insert(&old.name, old);
            }
        }
        let describe = |skill: &Skill| {
            let path = below(&self.tree, &skill.path);
            let is_chosen = chosen.as_ref().map(|chosen| chosen.contains(&path));
            let enabled = match &self.installed {
                Some((_, _, merge)) if merge.left_out.binary_search(&path).is_ok() => return None,
                Some((_, local, _)) => {
                    let earlier = by_path.get(&path).or_else(|| by_name.get(&skill.name));
                    let unasked = earlier.map_or(
                        !local.receipt.partly_chosen && is_chosen.is_none() && self.breach(skill).is_none(),
                        |old| !old.switched_off,
                    );
                    is_chosen == Some(true) || unasked
                }
                None => is_chosen.unwrap_or_else(|| self.breach(skill).is_none()),
            };
            Some(StagedSkill {
                path,
                name: skill.name.clone(),
                description: skill.description.clone(),
                enabled,
            })
        };
        self.found.skills.iter().filter_map(describe).collect()
    }

    /// Why Agent Plugins says to skip this skill. Other kinds of plugin are read leniently.
    fn breach(&self, skill: &Skill) -> Option<&'static str> {
        self.found
            .bundles
            .first()
            .filter(|bundle| bundle.manifest.formats.contains(&manifest::AGENT_PLUGINS))?;
        let own = skill.source.as_ref().map(|source| &source.frontmatter);
        match (own.and_then(|own| own.name.as_ref()), skill.description.as_ref()) {
            (None, _) => Some("it has no `name`"),
            (Some(name), _) if !validity::is_skill_name(name) || name != skill.folder_name() => {
                Some("its `name` is invalid, or is not its folder's")
            }
            (_, None) => Some("it has no `description`"),
            (_, Some(description)) => (description.chars().count() > validity::DESCRIPTION_LIMIT)
                .then_some("its `description` is too long"),
        }
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let taken =
            if let Placement::Taken { reason, .. } = &self.placement { Some(reason.clone()) } else { None };
        let problems = self
            .found
            .problems
            .iter()
            .map(|problem| format!("`{}`: {}", below(&self.tree, &problem.path), problem.message));
        let flaws = self.components.flaws.iter().map(|(file, flaw)| format!("`{file}`: {flaw}"));
        let skipped = self.found.skills.iter().filter_map(|skill| {
            Some(format!("`{}` arrives disabled: {}", skill.folder_name(), self.breach(skill)?))
        });
        taken
            .into_iter()
            .chain(self.staged.notes.clone())
            .chain(skipped)
            .chain(flaws)
            .chain(problems)
            .collect()
    }

    fn describe(&self, inventory: &Inventory) -> StagedItem {
        let staged = self.staged;
        let (mut runnables, mut changes) = (runnable::all(&self.tree, &self.components), Vec::new());
        if let Some((_, local, merge)) = &self.installed {
            let before =
                runnable::all(&local.root, &Components::of(&local.root, local.receipt.definition.as_ref()));
            let altered = merge.changes.iter().filter(|change| change.kind != FileChangeKind::Kept);
            let altered: HashSet<&String> = altered.map(|change| &change.path).collect();
            runnables.retain(|runnable| merge.result(&runnable.file) != Some(None));
            for runnable in &mut runnables {
                runnable.is_new = before.binary_search(runnable).is_err()
                    || (runnable.kind == RunnableKind::Script && altered.contains(&runnable.file));
            }
            runnables.sort_by_key(|runnable| !runnable.is_new);
            let running: HashSet<&String> =
                runnables.iter().filter(|runnable| runnable.is_new).map(|runnable| &runnable.file).collect();
            changes = merge
                .changes
                .iter()
                .map(|change| FileChange { runs: running.contains(&change.path), ..change.clone() })
                .collect();
            changes.sort_by_key(|change| {
                (!change.runs, change.kind != FileChangeKind::Conflict, change.kind == FileChangeKind::Kept)
            });
        }
        let (bundle, only) =
            (self.found.bundles.first(), self.found.skills.first().filter(|skill| skill.is_bundle_root()));
        let findings = self.findings(|_| true);
        StagedItem {
            risky: !self.new_risks(&findings).is_empty(),
            findings,
            name: staged.name.clone(),
            id: self.id().to_owned(),
            is_skill: staged.is_skill,
            effect: self.effect(),
            description: bundle
                .and_then(|bundle| bundle.description.clone())
                .or_else(|| only?.description.clone()),
            version: bundle
                .and_then(|bundle| bundle.version.clone())
                .or_else(|| only?.source.as_ref()?.frontmatter.version.clone()),
            installed_version: self
                .installed
                .as_ref()
                .and_then(|(item, ..)| detail::version_of(inventory, *item)),
            source: staged.origin.clone(),
            content_hash: staged.content_hash.clone(),
            tree_hash: staged.tree_hash.clone(),
            verification: staged.verdict(),
            checks: staged.checks.clone(),
            skills: self.skills(inventory, staged.chosen.as_ref()),
            runnables,
            changes,
            files: count(staged.files.len()),
            notes: self.notes(),
        }
    }
}

pub(crate) fn review(layout: &Layout, inventory: &Inventory, stage: &StageRecord) -> Result<Stage> {
    let (mut placer, archive) = (Placer::new(layout, inventory), archive_index::list(layout)?);
    let (mut items, mut failures) = (Vec::new(), stage.failures.clone());
    for staged in &stage.items {
        match placer
            .place(staged, None, None)
            .and_then(|placement| Assessment::of(layout, stage, staged, placement, &archive))
        {
            Ok(assessment) => items.push(assessment.describe(inventory)),
            Err(error) => failures.push(Failure { name: staged.name.clone(), error }),
        }
    }
    Ok(Stage {
        stage: stage.id(),
        source: stage.source.clone(),
        created_at: stage.created_at.clone(),
        items,
        failures,
        notes: stage.notes.clone(),
    })
}

/// For each file, a unified diff from what is installed to what it would become.
pub(crate) fn diffs(
    layout: &Layout,
    inventory: &Inventory,
    stage: &StageRecord,
    name: &str,
    files: &[impl AsRef<str>],
) -> Result<Vec<String>> {
    let staged = stage.item(name)?;
    let placement = Placer::new(layout, inventory).place(staged, None, None)?;
    let Assessment { tree, installed, .. } =
        Assessment::of(layout, stage, staged, placement, &archive_index::list(layout)?)?;
    let diff = |file: &str| {
        let old = installed
            .as_ref()
            .filter(|(_, local, _)| local.files.contains_key(file))
            .map(|(_, local, _)| shown(&local.root.join(file)));
        let as_staged = || staged.files.contains_key(file).then(|| shown(&tree.join(file)));
        let new = installed
            .as_ref()
            .and_then(|(.., merge)| merge.result(file))
            .map_or_else(as_staged, |merged| merged.map(|bytes| as_text(&bytes)));
        match [old, new].map(|side| side.unwrap_or(Some(String::new()))) {
            [Some(old), Some(new)] if old == new => "The text stays the same.\n".to_owned(),
            [Some(old), Some(new)] => text::diff(&old, &new),
            _ => "The file is binary, or too large to compare.\n".to_owned(),
        }
    };
    Ok(files.iter().map(|file| diff(file.as_ref())).collect())
}

fn shown(path: &Path) -> Option<String> {
    match read::link_target(path) {
        Ok(target) => Some(format!("a link to {}\n", target.display())),
        Err(_) => as_text(&read::bytes(path, read::FILE_LIMIT).ok()?),
    }
}

fn as_text(bytes: &[u8]) -> Option<String> {
    Some(text::unix_lines(text::decode(bytes).text)).filter(|text| !text.contains('\0'))
}
