//! The steps that put one staged item into the library.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::assessment::{Assessment, StagedSkill};
use super::swap::{self, Reason, Version};
use crate::disk::arrival::{Arrival, Edit};
use crate::disk::digest::KnownFiles;
use crate::disk::layout::{DISABLED, PROJECT_ONLY, PROVENANCE};
use crate::disk::record;
use crate::error::Result;
use crate::library::drift::has_below;
use crate::library::part_moves;
use crate::library::parts::item::Part;
use crate::library::provenance::Receipt;
use crate::library::resolve::Item;
use crate::plans::Proposal;
use crate::plans::markers::remove_marker;

/// Adds an item at a free path. What a sync brings is kept to projects.
pub(super) fn install(
    proposal: &mut Proposal,
    assessment: &Assessment,
    skills: &[StagedSkill],
    receipt: &Receipt,
    path: &Path,
) -> Result<()> {
    let markers = assessment.staged.locked_as.iter().map(|_| Edit::plain(PROJECT_ONLY, ""));
    let (arrival, _) = arrival(assessment, receipt, skills, markers.collect())?;
    proposal.plan.add_arrival(arrival, path, path)
}

/// Replaces the installed version, as an update or a repair.
pub(super) fn update(
    proposal: &mut Proposal,
    assessment: &Assessment,
    skills: &[StagedSkill],
    can_exchange: bool,
) -> Result<()> {
    let (staged, Some((item, local, merge))) = (assessment.staged, &assessment.installed) else {
        return Ok(());
    };
    let old = &local.receipt;
    if old.imported {
        let note = format!(
            "`{}` was imported, so edits made before the import may have been replaced; the old version is in the archive",
            item.id()
        );
        proposal.notes.push(note);
    }
    let mut receipt = Receipt {
        partly_chosen: old.partly_chosen && staged.choice.is_none(),
        moved_from: old.moved_from.iter().chain(&staged.moved_from).cloned().collect(),
        left_out: merge.left_out.clone(),
        ..staged.receipt(&old.provenance.qualifier, proposal.now)
    };
    receipt.provenance.installed_at.clone_from(&old.provenance.installed_at);
    receipt.provenance.plugin_id.clone_from(&old.provenance.plugin_id);
    let is_other_choice = assessment.is_other_choice();
    if staged.is_repair || is_other_choice {
        receipt.provenance.synced = old.provenance.synced;
    }
    // Matching our own record says nothing new about the source.
    if is_other_choice || (staged.is_repair && staged.tree_hash == old.provenance.tree_hash) {
        (receipt.provenance.verification, receipt.accepted_mismatch) =
            (old.provenance.verification, old.accepted_mismatch.clone());
    }
    let mut edits = merge.edits.clone();
    // What a sync adds to the user's own choice is kept to projects.
    if staged.locked_as.is_some() && is_other_choice && !item.markers().has(PROJECT_ONLY) {
        let new_skills = skills.iter().filter(|skill| !has_below(&old.files, &skill.path));
        let is_new = |id: &&str| proposal.inventory.part(&format!("{}/{id}", item.id())).is_none();
        let new_parts = assessment.found.parts.iter().map(Part::below_bundle).filter(is_new);
        edits.extend(new_skills.map(|skill| Edit::plain(Path::new(&skill.path).join(PROJECT_ONLY), "")));
        edits.extend(new_parts.map(|id| Edit::plain(part_moves::marker_path(id, PROJECT_ONLY), "")));
    }
    let (arrival, marker) = arrival(assessment, &receipt, skills, edits)?;
    let reason = if staged.is_repair { Reason::Repair } else { Reason::Update };
    swap::replace(proposal, *item, local, Version::Arriving(arrival, marker), reason, can_exchange)
}

/// The staged files with their markers. Also returns the bytes of the provenance marker.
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
    let hashes = assessment.staged.files.iter().map(|(path, file)| (PathBuf::from(path), file.digest));
    let mut known = KnownFiles::from_iter(hashes);
    edits.iter().for_each(|edit| _ = known.remove(edit.path()));
    Ok((Arrival { from: assessment.tree.clone(), takes_original: true, edits, known, skills }, marker))
}

/// Asking for a skill of a bundle that is already there turns that skill on.
pub(super) fn switch_on(proposal: &mut Proposal, item: Item, skills: &[StagedSkill]) -> Result<()> {
    let wanted: HashSet<PathBuf> =
        skills.iter().filter(|skill| skill.enabled).map(|skill| item.path().join(&skill.path)).collect();
    item.skills(proposal.inventory)
        .iter()
        .filter(|skill| wanted.contains(&skill.path))
        .try_for_each(|skill| remove_marker(&mut proposal.plan, Item::Skill(skill), DISABLED))
}
