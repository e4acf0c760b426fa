//! Sets one staged item against the library, to tell what committing it would do.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::clashes::Resolutions;
use super::merge::{FileChangeKind, Merge};
use super::moves;
use super::naming::{Placement, Placer, usual_name};
use super::runnable::{self, Runnable};
use super::stages::{Memory, StageRecord, Staged};
use crate::disk::file_cache::FileCache;
use crate::disk::layout::{Layout, below};
use crate::error::Result;
use crate::formats::{manifest, validity};
use crate::library::archive_index::{self, ArchiveEntry};
use crate::library::choice::{Choice, Choosable};
use crate::library::components::Components;
use crate::library::drift::{InstalledFolder, folders_above, has_below};
use crate::library::findings::{Finding, Risk};
use crate::library::hash::FileKind;
use crate::library::model::{Inventory, Skill};
use crate::library::resolve::Item;
use crate::library::scan;
use crate::platform::names;
use crate::words::listed;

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

/// The health checks, which the caller hands in. Each takes a folder and a scan of it.
#[derive(Clone, Copy)]
pub(crate) struct Checker {
    /// The default rules and the risk scan.
    pub(crate) all: fn(&Path, &Inventory, &FileCache) -> Vec<Finding>,
    /// The risk scan alone.
    pub(crate) risks: fn(&Path, &Inventory) -> Vec<Finding>,
}

/// A staged item set against the library. Review and commit both go by it, so they cannot disagree.
pub(super) struct Assessment<'a> {
    pub(super) staged: &'a Staged,
    pub(super) tree: PathBuf,
    pub(super) placement: Placement<'a>,
    /// A scan of the staged files.
    pub(super) found: Arc<Inventory>,
    pub(super) components: Components,
    plugins: PathBuf,
    /// The version that it would replace, and how the user's edits to that are carried over.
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
                let merge = Merge::of(layout, &local, staged, &tree, Resolutions::default())?;
                Some((item, local, merge))
            }
            _ => None,
        };
        let found = Arc::clone(staged.memory.found.get_or_init(|| {
            let mut found = scan::as_bundle(&tree, &usual_name(staged), staged.definition.as_ref());
            found.skills.retain(|skill| !skill.is_draft());
            Arc::new(found)
        }));
        Ok(Self {
            components: Components::of(&tree, staged.definition.as_ref()),
            plugins: layout.plugins(),
            staged,
            tree,
            placement,
            found,
            installed,
        })
    }

    /// Of the item `name`, in its usual place.
    pub(super) fn named(
        layout: &'a Layout,
        inventory: &'a Inventory,
        stage: &'a StageRecord,
        name: &str,
    ) -> Result<Self> {
        let staged = stage.item(name)?;
        let placement = Placer::new(layout, inventory).place(staged, None, None)?;
        Self::of(layout, stage, staged, placement, &archive_index::list(layout)?)
    }

    /// Merges again, with the user's answers to the clashes.
    pub(super) fn resolve(&mut self, layout: &Layout, answers: Resolutions) -> Result<()> {
        if let Some((_, local, merge)) = &mut self.installed
            && merge.changes.iter().any(|change| !change.clashes.is_empty())
        {
            *merge = Merge::of(layout, local, self.staged, &self.tree, answers)?;
        }
        Ok(())
    }

    /// The ids of the enabled skills that it takes away. One that has only moved is not among them.
    pub(super) fn removes(&self, inventory: &Inventory) -> Vec<String> {
        let Some((item, local, merge)) = &self.installed else { return Vec::new() };
        let mut staying =
            HashSet::<String>::from_iter(self.found.skills.iter().map(|it| below(&self.tree, &it.path)));
        let kept = merge.changes.iter().filter(|change| change.kind == FileChangeKind::Kept);
        staying.extend(moves::skill_folders(kept.map(|change| &change.path)).into_iter().map(str::to_owned));
        let goes = |skill: &&Skill| {
            let folder = below(item.path(), &skill.path);
            (self.staged.is_repair || has_below(&local.receipt.files, &folder))
                && !staying.contains(merge.moves.get(&folder).unwrap_or(&folder))
        };
        let enabled = item.skills(inventory).iter().filter(|skill| skill.enabled && !skill.is_draft());
        enabled.filter(goes).map(|skill| skill.id.clone()).collect()
    }

    pub(super) fn id(&self) -> &str {
        match &self.placement {
            Placement::Free { id, .. } | Placement::Taken { id, .. } => id,
            Placement::Installed(item) => item.id(),
        }
    }

    /// Whether another version has been put in place since the stage was made and reviewed.
    pub(super) fn is_superseded(&self, staged_at: &str) -> bool {
        self.effect() == Effect::Update
            && self.installed.iter().any(|(_, local, _)| {
                let updated_at = local.receipt.provenance.updated_at.as_str();
                updated_at > staged_at && updated_at <= crate::stamp::iso(jiff::Timestamp::now()).as_str()
            })
    }

    /// Everything in the staged files that can run.
    pub(super) fn runnables(&self) -> Vec<Runnable> {
        let files = self.staged.files.iter().map(|(file, hash)| (self.tree.join(file), hash.kind));
        let files =
            files.filter(|(path, kind)| *kind != FileKind::Link || path.is_file()).map(|(path, _)| path);
        runnable::among(&self.tree, files.collect(), &self.found, &self.components, &self.staged.memory.files)
    }

    /// What the default rules and the risk scan find in the staged files.
    pub(super) fn findings(&self, checker: Checker) -> &[Finding] {
        let Memory { files, findings, .. } = &*self.staged.memory;
        findings.get_or_init(|| (checker.all)(&self.tree, &self.found, files))
    }

    /// The findings of this risk or a higher one, except those that the installed version has too.
    pub(super) fn new_risks(&self, least: Risk, checker: Checker) -> Vec<Finding> {
        let findings = self.findings(checker);
        let mut high: Vec<Finding> = findings
            .iter()
            .filter(|finding| finding.risk.is_some_and(|risk| risk <= least))
            .cloned()
            .collect();
        if let Some((item, local, _)) = self.installed.as_ref().filter(|_| !high.is_empty()) {
            let installed = scan::as_bundle(item.path(), "installed", local.receipt.definition.as_ref());
            let known = (checker.risks)(item.path(), &installed);
            let known: HashSet<&String> = known.iter().map(|old| &old.id).collect();
            high.retain(|finding| !known.contains(&finding.id));
        }
        high
    }

    /// Whether it is more or less of the very version that is installed.
    pub(super) fn is_other_choice(&self) -> bool {
        self.effect() == Effect::Update
            && self.installed.iter().any(|(_, local, _)| {
                local.receipt.version() == self.staged.version()
                    && (local.receipt.choice != self.staged.choice || self.brought_back().next().is_some())
            })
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
                if self.staged.is_same_as(&local.receipt.provenance, local.receipt.definition.as_ref())
                    && self.brought_back().next().is_none() =>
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
                    let by_default = earlier.map_or(
                        (!local.receipt.partly_chosen || self.staged.choice.is_some())
                            && is_chosen.is_none()
                            && self.reason_to_disable(skill).is_none(),
                        |old| !old.switched_off,
                    );
                    is_chosen == Some(true) || by_default
                }
                None => is_chosen.unwrap_or_else(|| self.reason_to_disable(skill).is_none()),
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

    /// Every skill and part of its plugin, if not all are staged.
    pub(super) fn choices(&self) -> Vec<Choosable> {
        let before =
            self.installed.as_ref().map(|(_, local, _)| local.receipt.choice.as_ref().map(Choice::chosen));
        let was_taken =
            |id: &String| before.as_ref().is_some_and(|ids| ids.as_ref().is_none_or(|ids| ids.contains(id)));
        let offered = self.staged.choice.iter().flat_map(|choice| &choice.offered);
        offered.map(|one| Choosable { installed: one.chosen && was_taken(&one.id), ..one.clone() }).collect()
    }

    /// The folders of the skills that are asked for, and that the user had uninstalled.
    pub(super) fn brought_back(&self) -> impl Iterator<Item = &String> {
        let missing = self.installed.iter().flat_map(|(_, local, _)| &local.missing_skills);
        missing.filter(|folder| self.staged.chosen.iter().flatten().any(|asked| asked == *folder))
    }

    /// The ids that the skills and parts would have which the chosen ones use, and which are not chosen.
    pub(super) fn needs(&self) -> Vec<String> {
        self.staged.choice.iter().flat_map(|choice| choice.needs()).map(|one| one.id_in(self.id())).collect()
    }

    /// Why Agent Plugins says to skip this skill. Other kinds of plugin are read leniently.
    fn reason_to_disable(&self, skill: &Skill) -> Option<&'static str> {
        self.found
            .bundles
            .first()
            .filter(|bundle| bundle.manifest.formats.contains(&manifest::AGENT_PLUGINS))?;
        let own = skill.source.as_ref().map(|source| &source.frontmatter);
        match (own.and_then(|own| own.name.as_ref()), skill.description.as_ref()) {
            (None, _) => Some("it has no `name`"),
            (Some(name), _) if !validity::is_skill_name(name) || name != skill.folder_name() => {
                Some("its `name` is invalid, or differs from its folder's name")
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
        let flaws = self.components.flaws.iter().map(ToString::to_string);
        let skipped = self.found.skills.iter().filter_map(|skill| {
            Some(format!(
                "`{}` will be installed disabled: {}",
                skill.folder_name(),
                self.reason_to_disable(skill)?
            ))
        });
        let folders =
            HashSet::<String>::from_iter(self.found.skills.iter().map(|it| below(&self.tree, &it.path)));
        let is_in_skill =
            |folder: &&str| folders.contains(*folder) || folders_above(folder).any(|it| folders.contains(it));
        let mut unlisted = moves::skill_folders(self.staged.files.keys());
        unlisted.retain(|folder| !folders.contains("") && !is_in_skill(folder));
        let unlisted =
            Vec::from_iter(unlisted.iter().map(|it| format!("`{}`", if it.is_empty() { "." } else { it })));
        let unlisted = (!unlisted.is_empty()).then(|| {
            format!(
                "these have a `SKILL.md` but are not among the plugin's skills, so they come only as files: {}",
                listed(&unlisted)
            )
        });
        let moves = self.installed.iter().flat_map(|(.., merge)| &merge.moves);
        let moves = Vec::from_iter(moves.map(|(old, new)| format!("`{old}` to `{new}`")));
        let moved = (!moves.is_empty() && !self.staged.is_repair)
            .then(|| format!("this version moves {}; your switches and edits follow", listed(&moves)));
        let folder = self.plugins.join(self.id());
        let long = self.staged.files.keys().find(|file| names::is_too_long(&folder.join(file))).map(|file| {
            format!(
                "`{file}` will have a path of over {} characters, which many programs on this system cannot open",
                names::SHORT_PATH
            )
        });
        taken
            .into_iter()
            .chain(moved)
            .chain(long)
            .chain(self.staged.notes.clone())
            .chain(unlisted)
            .chain(skipped)
            .chain(flaws)
            .chain(problems)
            .collect()
    }
}
