//! Says where a rollback or an undo takes an installed folder, and which of the user's work it takes away.

use std::collections::HashMap;

use super::own_work;
use crate::consent::decision::{Decision, Reversal};
use crate::disk::layout::{ARCHIVE, below};
use crate::disk::step::Step;
use crate::error::Result;
use crate::library::archive_index::{self, ArchiveEntry};
use crate::library::drift::{InstalledFolder, has_below, is_within};
use crate::library::model::Inventory;
use crate::library::resolve::Item;
use crate::library::{detail, provenance};
use crate::plans::Proposal;
use crate::words::listed;

const SHORT_COMMIT: usize = 7;
const UP_TO_THE_MINUTE: usize = "2026-03-02T09:30".len();

/// What to call an archived version. Many authors state no number, or do not raise it with each change.
pub(super) fn name_of(inventory: &Inventory, installed: Item, entry: &ArchiveEntry) -> String {
    if let Some(version) =
        entry.version.clone().filter(|it| Some(it) != detail::version_of(inventory, installed).as_ref())
    {
        return version;
    }
    let own = provenance::load_without_files(&entry.path).ok().flatten().map(|receipt| receipt.provenance);
    let commit = own.as_ref().and_then(|own| own.source.commit.as_ref());
    let commit =
        commit.filter(|it| installed.provenance().is_none_or(|now| now.source.commit.as_ref() != Some(it)));
    let time = own.as_ref().map_or(&entry.archived_at, |own| &own.updated_at);
    let mark = match commit {
        Some(commit) => format!("commit {commit:.SHORT_COMMIT$}"),
        None => format!("the version of {:.UP_TO_THE_MINUTE$} UTC", time.replace('T', " ")),
    };
    entry.version.as_ref().map_or_else(|| mark.clone(), |version| format!("{version} ({mark})"))
}

/// `target` is the version that takes its place, if one does.
pub(super) fn describe(
    proposal: &Proposal,
    item: Item,
    local: &InstalledFolder,
    target: Option<&ArchiveEntry>,
) -> Reversal {
    let mut files =
        own_work::missing_from(proposal.plan.layout, local, target.map(|entry| entry.path.as_path()));
    let mut skills = Vec::new();
    for skill in item.skills(proposal.inventory) {
        let folder = below(item.path(), &skill.path);
        let is_own = !has_below(&local.receipt.files, &folder);
        let is_in_target = || target.is_some_and(|entry| entry.path.join(&folder).is_dir());
        if is_own && files.iter().any(|file| is_within(file, &folder)) && !is_in_target() {
            files.retain(|file| !is_within(file, &folder));
            skills.push(skill.id.clone());
        }
    }
    let version = target.map(|entry| name_of(proposal.inventory, item, entry));
    Reversal { id: item.id().to_owned(), version, skills, files }
}

/// Call it once the proposal has its impact, because the one question shows that too.
pub(super) fn ask(proposal: &mut Proposal, mut reversals: Vec<Reversal>) {
    reversals.retain(|it| !(it.skills.is_empty() && it.files.is_empty()));
    for Reversal { id, skills, files, .. } in &reversals {
        let names = listed(&[&skills[..], files].concat());
        proposal
            .notes
            .push(format!("the archive keeps your work on {names}, with the version of `{id}` that had it"));
    }
    if !reversals.is_empty() {
        proposal.consent.ask(Decision::LaterWork { reversals, impact: proposal.impact.clone() });
    }
}

/// Does both for each installed folder that the planned steps of an undo move to the archive.
pub(crate) fn of_undo(proposal: &mut Proposal) -> Result<()> {
    let (inventory, layout) = (proposal.inventory, proposal.plan.layout);
    // What each folder that leaves is replaced by.
    let mut leaving = HashMap::new();
    for step in proposal.plan.steps() {
        match step {
            Step::Exchange { path, with, .. } => drop(leaving.insert(path, Some(with))),
            Step::Move { from, to, .. } if to.starts_with(ARCHIVE) => drop(leaving.insert(from, None)),
            Step::Move { from, to, .. } => drop(leaving.entry(to).and_modify(|target| *target = Some(from))),
            _ => {}
        }
    }
    if leaving.is_empty() {
        return Ok(());
    }
    let entries = archive_index::list(layout)?;
    let reverse = |(item, _): (Item, _)| {
        let target = leaving.get(&layout.relative(item.path()))?.map(|path| layout.absolute(path));
        let target = entries.iter().find(|entry| Some(&entry.path) == target.as_ref());
        // A folder that cannot be read can still be moved, and the undo may be what mends it.
        Some(describe(proposal, item, &InstalledFolder::of(layout, item, &entries, false).ok()?, target))
    };
    let reversals = Vec::from_iter(inventory.installed().filter_map(reverse));
    let versions = Vec::from_iter(
        reversals.iter().filter_map(|it| Some(format!("{} to {}", it.id, it.version.as_ref()?))),
    );
    proposal.notes.extend((!versions.is_empty()).then(|| format!("this takes {}", listed(&versions))));
    ask(proposal, reversals);
    Ok(())
}
