//! Plans a stage's way into the library.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::naming::{Placement, Placer};
use super::review::{Assessment, Effect, StagedSkill};
use super::stages::{StageRecord, Staged};
use super::swap::{self, Version};
use crate::consent::decision::Decision;
use crate::disk::arrival::{Arrival, Edit};
use crate::disk::layout::{DISABLED, PROJECT_ONLY, PROVENANCE, SKILL_FILE, file_name};
use crate::disk::record;
use crate::error::{Error, ErrorCode, Failure, Result};
use crate::library::findings::Finding;
use crate::library::hash::{self, FileHash};
use crate::library::model::split_id;
use crate::library::provenance::{Check, Provenance, Receipt};
use crate::library::resolve::Item;
use crate::library::runs::Runs;
use crate::library::{archive_index, impact};
use crate::plans::free_paths::FreePaths;
use crate::plans::markers::remove_marker;
use crate::plans::{Proposal, plugin_data};
use crate::words::{counted, listed};
use crate::{health, stamp};

/// What the user has decided about a stage.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(default)]
#[non_exhaustive]
pub struct Acceptance {
    /// Install although a hash or commit is not the promised one.
    pub accept_mismatch: bool,
    /// Where local edits cannot be kept, take the source's file. The edits remain in the archive.
    pub replace_edits: bool,
    /// Install although the risk scan has high findings.
    pub accept_risk: bool,
    /// Other folder names, by the name of the staged item.
    pub names: BTreeMap<String, String>,
    /// The bundle for lone skills, if not `personal`.
    pub bundle: Option<String>,
    /// The folders of the skills to enable, by the name of the staged item, where not as staged.
    pub chosen: BTreeMap<String, Vec<String>>,
    /// The names of staged items to leave out.
    pub skip: Vec<String>,
}

pub(crate) fn plan(
    proposal: &mut Proposal,
    stage: &StageRecord,
    accepted: &Acceptance,
    at_once: bool,
) -> Result<()> {
    let (layout, inventory) = (proposal.plan.layout, proposal.inventory);
    accepted
        .skip
        .iter()
        .chain(accepted.names.keys())
        .chain(accepted.chosen.keys())
        .try_for_each(|name| stage.item(name).map(drop))?;
    let wanted: Vec<&Staged> =
        stage.items.iter().filter(|staged| !accepted.skip.contains(&staged.name)).collect();
    if accepted.bundle.is_some() && !wanted.iter().any(|staged| staged.is_skill) {
        return Err(Error::new(
            ErrorCode::InvalidInput,
            "only a lone skill goes into a bundle of your choice",
        )
        .with_help("a plugin stays whole; give it another name instead"));
    }
    let (mut placer, archive) = (Placer::new(layout, inventory), archive_index::list(layout)?);
    let mut assessments = Vec::new();
    for staged in &wanted {
        require_as_reviewed(staged, &stage.tree(staged.number))?;
        let name = staged.name.clone();
        if let Some(check) = staged.checks.iter().find(|check| !check.holds()) {
            proposal.consent.ask(mismatch(&stage.id(), &name, check));
        }
        let placement = placer.place(
            staged,
            accepted.names.get(&name).map(String::as_str),
            accepted.bundle.as_deref().filter(|_| staged.is_skill),
        );
        match placement.and_then(|placement| Assessment::of(layout, stage, staged, placement, &archive)) {
            Ok(Assessment { placement: Placement::Taken { id, reason }, .. }) if wanted.len() == 1 => {
                proposal.consent.ask(Decision::Name { stage: stage.id(), name, id, reason });
                if staged.locked_as.is_none() {
                    proposal.consent.ask(Decision::Review { stage: stage.id() });
                }
            }
            Ok(Assessment { placement: Placement::Taken { reason, .. }, .. }) => {
                proposal.failures.push(Failure {
                    name,
                    error: Error::state(reason).with_help("install it by itself, under another name"),
                });
            }
            Ok(assessment) if assessment.is_overtaken(&stage.created_at) => {
                let error =
                    Error::refused(format!("`{}` has been updated since this was staged", assessment.id()));
                return Err(error.with_help("nothing was changed; stage it again to see what differs now"));
            }
            Ok(assessment) => assessments.push(assessment),
            Err(failure) if wanted.len() == 1 => return Err(failure),
            Err(error) => proposal.failures.push(Failure { name, error }),
        }
    }
    let risks: Vec<Finding> = assessments
        .iter()
        .flat_map(|assessment| assessment.new_risks(&assessment.findings(health::is_risk)))
        .collect();
    if !risks.is_empty() {
        proposal.consent.ask(Decision::Risk { stage: stage.id(), findings: risks });
    }
    let replaced = assessments
        .iter()
        .filter(|assessment| assessment.effect() != Effect::Unchanged)
        .filter_map(|assessment| assessment.installed.as_ref());
    let conflicts: Vec<String> = replaced
        .flat_map(|(item, _, merge)| {
            merge
                .conflicts()
                .map(|file| crate::disk::layout::below(&layout.plugins(), &item.path().join(file)))
        })
        .collect();
    if !conflicts.is_empty() {
        proposal.notes.push(format!("your edits to {} are in the archived version", listed(&conflicts)));
        proposal.consent.ask(Decision::Edits { stage: stage.id(), files: conflicts });
    }

    let (mut done, mut vanishing, mut free_paths) = (Vec::new(), Vec::new(), FreePaths::default());
    for assessment in &assessments {
        let chosen = accepted.chosen.get(&assessment.staged.name).or(assessment.staged.chosen.as_ref());
        let skills = assessment.skills(inventory, chosen);
        let partly_chosen = chosen.is_some_and(|chosen| chosen.len() < assessment.found.skills.len());
        match (&assessment.placement, assessment.effect()) {
            (Placement::Installed(item), Effect::Unchanged) => switch_on(proposal, *item, &skills)?,
            (Placement::Installed(item), _) => {
                update(proposal, assessment, &skills, at_once)?;
                let is_shipped = |gone: &Item| {
                    assessment.installed.iter().any(|(_, local, _)| {
                        crate::library::drift::has_below(
                            &local.receipt.files,
                            &crate::disk::layout::below(item.path(), gone.path()),
                        )
                    })
                };
                vanishing.extend(
                    swap::vanishing(inventory, *item, &assessment.found, &assessment.tree)
                        .into_iter()
                        .filter(|gone| assessment.staged.is_repair || is_shipped(gone)),
                );
            }
            (Placement::Free { path, qualifier, .. }, _) => {
                let bundle = split_id(assessment.id()).0;
                let path = if assessment.staged.is_skill {
                    free_paths.folder(proposal, bundle, &file_name(path))?
                } else {
                    path.clone()
                };
                let receipt =
                    Receipt { partly_chosen, ..receipt_for(assessment.staged, qualifier, proposal.now) };
                let marks = assessment.staged.locked_as.iter().map(|_| Edit::plain(PROJECT_ONLY, ""));
                let (arrival, _) = arrival(assessment, &receipt, &skills, marks.collect())?;
                proposal.plan.bring(arrival, &path, &path)?;
            }
            (Placement::Taken { .. }, _) => {}
        }
        if !assessment.staged.is_skill && assessment.effect() != Effect::Unchanged {
            plugin_data::create(&mut proposal.plan, assessment.id(), assessment.components.data_folders())?;
        }
        add_review(proposal, &stage.id(), assessment);
        proposal.ids.push(assessment.id().to_owned());
        done.push((assessment.effect(), assessment.id()));
    }
    if !vanishing.is_empty() {
        proposal.impact = impact::of_losing(inventory, &vanishing).among_enabled(inventory);
    }
    proposal.failures.extend(stage.failures.iter().cloned());
    proposal.summary = summarise(&done, proposal.plan.is_empty());
    Ok(())
}

pub(crate) fn mismatch(stage: &str, name: &str, check: &Check) -> Decision {
    let Check { of, expected, actual } = check.clone();
    Decision::Mismatch { stage: stage.to_owned(), name: name.to_owned(), of, expected, actual }
}

/// Tells the consent gate what is new to the user in this item.
fn add_review(proposal: &mut Proposal, stage: &str, assessment: &Assessment) {
    let (inventory, found, bundle) = (proposal.inventory, &assessment.found, split_id(assessment.id()).0);
    let mut shown: Vec<Runs> = found.bundles.iter().flat_map(|bundle| found.runs(bundle)).cloned().collect();
    let mut replaces = Vec::new();
    match (&assessment.installed, assessment.effect()) {
        // A sync shows no review, and brings only what a lock has pinned.
        _ if assessment.staged.locked_as.is_some() => return,
        (_, Effect::Unchanged) => return,
        // A repair puts back what was reviewed before. Of an adopted folder, the source's files never were.
        (Some((_, local, _)), Effect::Repair) if !local.receipt.adopted => return,
        (Some((item, local, merge)), _) => {
            // Where the user's own changes stay, something other than what was shown would run.
            shown.retain(|runs| {
                runs.files.keys().all(|file| merge.result(file).is_none() || is_skill_file(file))
            });
            replaces = match item {
                _ if local.receipt.adopted => Vec::new(),
                Item::Bundle(bundle) => inventory.runs(bundle).cloned().collect(),
                Item::Skill(skill) => skill.hooks.as_deref().into_iter().cloned().collect(),
            };
        }
        (None, _) => {}
    }
    proposal.consent.review(stage, bundle, &shown, &replaces);
}

/// Only its hooks count, and an edit of those changes the digest.
fn is_skill_file(file: &str) -> bool {
    file_name(file.as_ref()).eq_ignore_ascii_case(SKILL_FILE)
}

/// What lands must be what was reviewed, with no marker slipped in either.
fn require_as_reviewed(staged: &Staged, tree: &Path) -> Result<()> {
    let now = hash::listing(tree)?;
    let differs = |(path, file): (&String, &FileHash)| {
        (!now.get(path).is_some_and(|found| found.matches(file))).then(|| path.clone())
    };
    let mut walk = walkdir::WalkDir::new(tree)
        .min_depth(1)
        .into_iter()
        .flatten()
        .filter(|entry| !entry.file_type().is_dir());
    let added = || {
        walk.find_map(|entry| {
            Some(crate::disk::layout::below(tree, entry.path()))
                .filter(|path| !staged.files.contains_key(path))
        })
    };
    let altered =
        staged.files.iter().find_map(differs).or_else(added).or_else(|| {
            (hash::of_listing(&staged.files) != staged.tree_hash).then(|| "stage.json".to_owned())
        });
    altered.map_or(Ok(()), |file| {
        Err(Error::refused(format!("`{file}` in `{}` has changed since it was staged", staged.plugin_id))
            .with_help("nothing was installed; stage it again"))
    })
}

pub(super) fn receipt_for(staged: &Staged, qualifier: &str, now: jiff::Timestamp) -> Receipt {
    let provenance = Provenance {
        plugin_id: staged.plugin_id.clone(),
        content_hash: staged.content_hash.clone(),
        qualifier: qualifier.to_owned(),
        installed_at: stamp::iso(now),
        updated_at: stamp::iso(now),
        source: staged.origin.clone(),
        tree_hash: staged.tree_hash.clone(),
        verification: staged.verdict(),
        synced: staged.locked_as.is_some(),
    };
    Receipt {
        format: record::FORMAT,
        provenance,
        accepted_mismatch: staged.checks.iter().filter(|check| !check.holds()).cloned().collect(),
        definition: staged.definition.clone(),
        partly_chosen: false,
        imported: false,
        adopted: false,
        left_out: Vec::new(),
        files: staged.files.clone(),
    }
}

fn update(
    proposal: &mut Proposal,
    assessment: &Assessment,
    skills: &[StagedSkill],
    at_once: bool,
) -> Result<()> {
    let (staged, Some((item, local, merge))) = (assessment.staged, &assessment.installed) else {
        return Ok(());
    };
    let old = &local.receipt;
    if old.imported {
        let note = format!(
            "`{}` was imported, so an edit from before that may have been replaced; the old version is in the archive",
            item.id()
        );
        proposal.notes.push(note);
    }
    let mut receipt = Receipt {
        partly_chosen: old.partly_chosen,
        left_out: merge.left_out.clone(),
        ..receipt_for(staged, &old.provenance.qualifier, proposal.now)
    };
    receipt.provenance.installed_at.clone_from(&old.provenance.installed_at);
    receipt.provenance.synced |= staged.is_repair && old.provenance.synced;
    // Matching our own record says nothing new about the source.
    if staged.is_repair && staged.tree_hash == old.provenance.tree_hash {
        (receipt.provenance.verification, receipt.accepted_mismatch) =
            (old.provenance.verification, old.accepted_mismatch.clone());
    }
    let (arrival, marker) = arrival(assessment, &receipt, skills, merge.edits.clone())?;
    let reason = if staged.is_repair { "Replaced by a repair" } else { "Replaced by an update" };
    swap::replace(proposal, *item, local, Version::Arriving(arrival, marker), reason, at_once)
}

/// Also returns the bytes of the provenance marker.
fn arrival(
    assessment: &Assessment,
    receipt: &Receipt,
    skills: &[StagedSkill],
    mut edits: Vec<Edit>,
) -> Result<(Arrival, Vec<u8>)> {
    let switch_of = |skill: &StagedSkill| Path::new(&skill.path).join(DISABLED);
    let on: HashSet<PathBuf> = skills.iter().filter(|skill| skill.enabled).map(switch_of).collect();
    edits.retain(|edit| !matches!(edit, Edit::Copy { path, .. } if on.contains(path)));
    let carried = edits
        .iter()
        .filter_map(|edit| if let Edit::Copy { path, .. } = edit { Some(path.clone()) } else { None });
    let decided: HashSet<PathBuf> = carried.chain(on).collect();
    edits.extend(
        skills
            .iter()
            .map(switch_of)
            .filter(|switch| !decided.contains(switch))
            .map(|switch| Edit::plain(switch, "")),
    );
    let marker = record::to_bytes(Path::new(PROVENANCE), receipt)?;
    edits.push(Edit::plain(PROVENANCE, marker.clone()));
    let skills = skills.iter().map(|skill| (PathBuf::from(&skill.path), skill.enabled)).collect();
    Ok((Arrival { from: assessment.tree.clone(), takes_original: true, edits, skills }, marker))
}

/// Asking for a skill of a bundle that is already there turns that skill on.
fn switch_on(proposal: &mut Proposal, item: Item, skills: &[StagedSkill]) -> Result<()> {
    let wanted: HashSet<PathBuf> =
        skills.iter().filter(|skill| skill.enabled).map(|skill| item.path().join(&skill.path)).collect();
    item.skills(proposal.inventory)
        .iter()
        .filter(|skill| wanted.contains(&skill.path))
        .try_for_each(|skill| remove_marker(&mut proposal.plan, Item::Skill(skill), DISABLED))
}

fn summarise(done: &[(Effect, &str)], is_idle: bool) -> String {
    let unchanged = if is_idle { "already up to date:" } else { "enabled more of" };
    let verbs = [
        (Effect::Install, "installed"),
        (Effect::Update, "updated"),
        (Effect::Repair, "repaired"),
        (Effect::Unchanged, unchanged),
    ];
    let is_all_unchanged = done.iter().all(|(effect, _)| *effect == Effect::Unchanged);
    let part = |(wanted, verb): (Effect, &str)| {
        let ids: Vec<&str> = done.iter().filter(|(effect, _)| *effect == wanted).map(|(_, id)| *id).collect();
        match ids.len() {
            0 => None,
            count if wanted == Effect::Unchanged && !is_all_unchanged => {
                Some(format!("{} already up to date", counted(count, "other")))
            }
            _ => Some(format!("{verb} {}", listed(&ids))),
        }
    };
    let summary = verbs.into_iter().filter_map(part).collect::<Vec<_>>().join("; ");
    summary
        .split_at_checked(1)
        .map_or_else(|| "Nothing was installed".to_owned(), |(first, rest)| first.to_uppercase() + rest)
}
