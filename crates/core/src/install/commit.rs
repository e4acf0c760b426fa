//! Plans the steps that install a stage into the library.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::assessment::{Assessment, Checker, Effect};
use super::clashes::Resolution;
use super::naming::{Placement, Placer};
use super::stages::{StageRecord, Staged};
use super::{resolving, steps, swap, takeover, unattended};
use crate::consent::decision::Decision;
use crate::disk::layout::{SKILL_FILE, below, file_name};
use crate::error::{Error, ErrorCode, Failure, Result};
use crate::library::choice::Choosable;
use crate::library::drift::has_below;
use crate::library::findings::{Finding, Risk};
use crate::library::model::{Bundle, Inventory, last_part, split_id};
use crate::library::provenance::{Check, Receipt};
use crate::library::resolve::Item;
use crate::library::runs::Runs;
use crate::library::{archive_index, impact};
use crate::plans::free_paths::FreePaths;
use crate::plans::{Proposal, plugin_data};
use crate::words::{counted, listed};

/// What the user has decided about a stage.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(default)]
#[non_exhaustive]
pub struct Acceptance {
    /// Install although a hash or commit is not the expected one.
    pub accept_mismatch: bool,
    /// Where local edits cannot be kept, take the source's file. The edits remain in the archive.
    pub replace_edits: bool,
    /// The answers to clashes, by their ids. A file whose clashes all have one keeps the edits that merge.
    pub clashes: BTreeMap<String, Resolution>,
    /// The answer to every clash that has none of its own.
    pub other_clashes: Option<Resolution>,
    /// Install although the risk scan has high findings.
    pub accept_risk: bool,
    /// The folder names to use instead of the usual ones, by the name of the staged item.
    pub names: BTreeMap<String, String>,
    /// The bundle for lone skills, if not `personal`.
    pub bundle: Option<String>,
    /// The folders of the skills to enable, by the name of the staged item. Other items stay as staged.
    pub chosen: BTreeMap<String, Vec<String>>,
    /// The names of staged items to leave out.
    pub skip: Vec<String>,
}

/// How a stage comes to be committed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Occasion {
    /// The user has seen its review, and agreed.
    Reviewed,
    /// They are yet to be asked.
    Unreviewed,
    /// They enable something that is on offer. More of the installed version needs no review, and approves nothing.
    Enabling,
    /// Nobody is there to ask. Only the updates that need no review are applied, and they approve nothing.
    Unattended,
}

/// `can_exchange` says that the filesystem can swap two folders in one step.
pub(crate) fn plan(
    proposal: &mut Proposal,
    stage: &StageRecord,
    accepted: &Acceptance,
    occasion: Occasion,
    checker: Checker,
    can_exchange: bool,
) -> Result<()> {
    let inventory = proposal.inventory;
    let mut assessments = assess(proposal, stage, accepted)?;
    if occasion == Occasion::Unattended {
        let archive = archive_index::list(proposal.plan.layout)?;
        assessments.retain(|assessment| {
            let reason = unattended::reason_to_wait(assessment, inventory, &archive, checker);
            let id = assessment.id();
            proposal.notes.extend(
                reason.map(|reason| format!("the update of `{id}` waits for your review, because {reason}")),
            );
            reason.is_none()
        });
    }
    resolving::plan(proposal, &mut assessments, &accepted.clashes, accepted.other_clashes)?;
    assessments.iter().for_each(|assessment| ask_about_mismatch(proposal, stage, assessment.staged));
    ask_about_risks_and_edits(proposal, stage, &assessments, checker);
    let (mut done, mut choices, mut removed, mut free_paths) =
        (Vec::new(), Vec::new(), Vec::new(), FreePaths::default());
    for assessment in &assessments {
        let (staged, effect) = (assessment.staged, assessment.effect());
        let chosen = accepted.chosen.get(&staged.name).or(staged.chosen.as_ref());
        let skills = assessment.skills(inventory, chosen);
        match &assessment.placement {
            Placement::Installed(item) if effect == Effect::Unchanged => {
                steps::switch_on(proposal, *item, &skills)?
            }
            Placement::Installed(_) => {
                steps::update(proposal, assessment, &skills, can_exchange)?;
                removed.extend(removed_skills(inventory, assessment));
            }
            Placement::Free { id, path, qualifier } => {
                let path = if staged.is_skill {
                    free_paths.folder(proposal, split_id(id).0, &file_name(path))?
                } else {
                    path.clone()
                };
                let partly_chosen = chosen.is_some_and(|chosen| chosen.len() < assessment.found.skills.len());
                let receipt = Receipt { partly_chosen, ..staged.receipt(qualifier, proposal.now) };
                steps::install(proposal, assessment, &skills, &receipt, &path)?;
            }
            Placement::Taken { .. } => {}
        }
        if !staged.is_skill && effect != Effect::Unchanged {
            plugin_data::create(&mut proposal.plan, assessment.id(), assessment.components.data_folders())?;
        }
        match occasion {
            Occasion::Unattended => {}
            Occasion::Enabling
                if assessment.is_other_choice() && !changes_hooks_or_servers(inventory, assessment) => {}
            _ => add_review(proposal, &stage.id(), assessment),
        }
        proposal.needs.extend(assessment.needs());
        proposal.ids.push(assessment.id().to_owned());
        match assessment.installed.as_ref().filter(|_| assessment.is_other_choice()) {
            Some((_, local, _)) => choices.push(other_choice(assessment, &local.receipt)),
            None => done.push((effect, assessment.id())),
        }
    }
    if !removed.is_empty() {
        proposal.impact = impact::of_losing(inventory, &removed).among_enabled(inventory);
    }
    proposal.failures.extend(stage.failures.iter().cloned());
    proposal.summary = match summarise(&done, choices, proposal.plan.is_empty()) {
        Some(summary) if occasion == Occasion::Unattended => format!("{summary} automatically"),
        Some(summary) => summary,
        None if occasion == Occasion::Unattended => "Nothing was updated".to_owned(),
        None => "Nothing was installed".to_owned(),
    };
    takeover::plan(proposal, &stage.takeovers, &assessments)
}

/// The items that can go into the library. Each of the others becomes a question or a failure.
fn assess<'a, 'p: 'a>(
    proposal: &mut Proposal<'p>,
    stage: &'a StageRecord,
    accepted: &Acceptance,
) -> Result<Vec<Assessment<'a>>> {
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
            "you can choose a bundle only when you install a single skill",
        )
        .with_help("a plugin is installed as a bundle of its own; give it another name instead"));
    }
    let (mut placer, archive) = (Placer::new(layout, inventory), archive_index::list(layout)?);
    let mut assessments = Vec::new();
    for staged in &wanted {
        staged.require_unaltered(&stage.tree(staged.number))?;
        let name = staged.name.clone();
        let placement = placer.place(
            staged,
            accepted.names.get(&name).map(String::as_str),
            accepted.bundle.as_deref().filter(|_| staged.is_skill),
        );
        match placement.and_then(|placement| Assessment::of(layout, stage, staged, placement, &archive)) {
            Ok(Assessment { placement: Placement::Taken { id, reason }, .. }) if wanted.len() == 1 => {
                ask_about_mismatch(proposal, stage, staged);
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
            Ok(assessment) if assessment.is_superseded(&stage.created_at) => {
                let error =
                    Error::refused(format!("`{}` has been updated since this was staged", assessment.id()));
                return Err(error.with_help("nothing was changed; stage it again to see what differs now"));
            }
            Ok(assessment) => assessments.push(assessment),
            Err(failure) if wanted.len() == 1 => return Err(failure),
            Err(error) => proposal.failures.push(Failure { name, error }),
        }
    }
    Ok(assessments)
}

fn ask_about_mismatch(proposal: &mut Proposal, stage: &StageRecord, staged: &Staged) {
    if let Some(check) = staged.checks.iter().find(|check| !check.holds()) {
        proposal.consent.ask(mismatch(&stage.id(), &staged.name, check));
    }
}

fn ask_about_risks_and_edits(
    proposal: &mut Proposal,
    stage: &StageRecord,
    assessments: &[Assessment],
    checker: Checker,
) {
    let plugins = proposal.plan.layout.plugins();
    let risks: Vec<Finding> =
        assessments.iter().flat_map(|assessment| assessment.new_risks(Risk::High, checker)).collect();
    if !risks.is_empty() {
        proposal.consent.ask(Decision::Risk { stage: stage.id(), findings: risks });
    }
    let replaced = assessments
        .iter()
        .filter(|assessment| assessment.effect() != Effect::Unchanged)
        .filter_map(|assessment| assessment.installed.as_ref());
    let conflicts: Vec<String> = replaced
        .flat_map(|(item, _, merge)| merge.conflicts().map(|file| below(&plugins, &item.path().join(file))))
        .collect();
    if !conflicts.is_empty() {
        proposal.notes.push(format!(
            "your edits to {} were replaced; the old version in the archive still has them",
            listed(&conflicts)
        ));
        proposal.consent.ask(Decision::Edits { stage: stage.id(), files: conflicts });
    }
}

/// The skills that an update or repair takes away. An update keeps those that the user added.
fn removed_skills<'a>(inventory: &'a Inventory, assessment: &Assessment<'a>) -> Vec<Item<'a>> {
    let Some((item, local, _)) = &assessment.installed else { return Vec::new() };
    let mut removed = swap::skills_missing_from(inventory, *item, &assessment.found, &assessment.tree);
    removed.retain(|skill| {
        assessment.staged.is_repair || has_below(&local.receipt.files, &below(item.path(), skill.path()))
    });
    removed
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
                Item::Part(_) => Vec::new(),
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

/// Without a review, that would stop those that are approved.
fn changes_hooks_or_servers(inventory: &Inventory, assessment: &Assessment) -> bool {
    let digest = |bundle: Option<&Bundle>| Some(bundle?.parts().runs.as_ref()?.digest.clone());
    digest(inventory.bundle(assessment.id())) != digest(assessment.found.bundles.first())
}

/// What taking more or less of the installed version does, in words.
fn other_choice(assessment: &Assessment, installed: &Receipt) -> String {
    let (id, before) = (assessment.id(), installed.choice.as_ref().map(|choice| choice.chosen()));
    let offered = assessment.staged.choice.iter().flat_map(|choice| &choice.offered);
    let is_added = |one: &&Choosable| one.chosen && before.as_ref().is_some_and(|ids| !ids.contains(&one.id));
    let added = offered.filter(is_added).map(|one| one.name.as_str());
    match Vec::from_iter(added.chain(assessment.brought_back().map(|folder| last_part(folder))))[..] {
        [] if assessment.staged.choice.is_none() => format!("added the rest of {id}"),
        [] => format!("slimmed {id}"),
        ref added => format!("added {} to {id}", listed(added)),
    }
}

fn summarise(done: &[(Effect, &str)], choices: Vec<String>, changes_nothing: bool) -> Option<String> {
    let unchanged = if changes_nothing { "already up to date:" } else { "enabled more skills of" };
    let verbs = [
        (Effect::Install, "installed"),
        (Effect::Update, "updated"),
        (Effect::Repair, "repaired"),
        (Effect::Unchanged, unchanged),
    ];
    let is_all_unchanged = choices.is_empty() && done.iter().all(|(effect, _)| *effect == Effect::Unchanged);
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
    let summary =
        choices.into_iter().chain(verbs.into_iter().filter_map(part)).collect::<Vec<_>>().join("; ");
    summary.split_at_checked(1).map(|(first, rest)| first.to_uppercase() + rest)
}
