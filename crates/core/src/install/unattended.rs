//! Whether an update may be applied with nobody looking.

use std::collections::{BTreeSet, HashSet};

use super::assessment::{Assessment, Checker};
use super::merge::FileChangeKind;
use super::runnable::{self, Runnable, RunnableKind};
use crate::disk::layout::{AUTO_UPDATE, PROVENANCE};
use crate::formats::manifest;
use crate::library::archive_index::ArchiveEntry;
use crate::library::components::Components;
use crate::library::findings::Risk;
use crate::library::model::Inventory;
use crate::library::provenance::{self, Verdict};
use crate::library::{files, scan};

/// Any other file may be read by a script, as `requirements.txt` is.
const PROSE_AND_PICTURES: [&str; 8] = ["md", "mdc", "png", "jpg", "jpeg", "gif", "webp", "svg"];

/// Why it has to be reviewed, if it has.
pub(super) fn reason_to_wait(
    assessment: &Assessment,
    inventory: &Inventory,
    archive: &[ArchiveEntry],
    checker: Checker,
) -> Option<&'static str> {
    let (staged, Some((item, local, merge))) = (assessment.staged, &assessment.installed) else {
        return Some("it is not installed");
    };
    let changes = merge.changes.iter().filter(|change| change.kind != FileChangeKind::Kept);
    let changed: HashSet<&str> = changes.map(|change| change.path.as_str()).collect();
    let was_turned_down = || {
        let mut receipts =
            archive.iter().filter_map(|entry| provenance::load_without_files(&entry.path).ok()?);
        receipts.any(|receipt| receipt.provenance.tree_hash == staged.tree_hash)
    };
    let changes_what_runs = || {
        let definition = local.receipt.definition.as_ref();
        let before = runnable::all(&local.root, &Components::of(&local.root, definition));
        let after = assessment.runnables();
        let touched = |all: &'_ [Runnable]| -> Vec<Runnable> {
            all.iter()
                .filter(|one| one.file == PROVENANCE || changed.contains(one.file.as_str()))
                .cloned()
                .collect()
        };
        let is_script = |one: &Runnable| one.kind == RunnableKind::Script;
        let may_be_read = |file: &&str| {
            !PROSE_AND_PICTURES.contains(&files::extension(file).as_str())
                && !manifest::LOCATIONS.iter().any(|(location, _)| location == file)
                && !manifest::MARKETPLACES.contains(file)
        };
        let digests =
            |found: &Inventory| BTreeSet::from_iter(found.bundles.iter().flat_map(|it| found.digests(it)));
        touched(&before) != touched(&after)
            || touched(&after).iter().any(is_script)
            || (after.iter().any(is_script) && changed.iter().any(may_be_read))
            || digests(&scan::as_bundle(&local.root, "installed", definition)) != digests(&assessment.found)
    };
    let has_new_risk = || !assessment.new_risks(Risk::Low, checker).is_empty();
    let removes = || {
        let names: HashSet<&String> = assessment.found.skills.iter().map(|skill| &skill.name).collect();
        let is_shipped = |path| {
            crate::library::drift::has_below(
                &local.receipt.files,
                &crate::disk::layout::below(&local.root, path),
            )
        };
        item.skills(inventory)
            .iter()
            .any(|old| old.enabled && is_shipped(&old.path) && !names.contains(&old.name))
    };
    Some(match () {
        () if !item.markers().has(AUTO_UPDATE) => "it does not update itself",
        () if staged.verdict() == Verdict::Mismatch => "its hash is not the expected one",
        () if local.receipt.imported || local.receipt.adopted => "you have not reviewed a version of it yet",
        () if staged.moved_from.is_some() => "its source has moved or renamed it",
        () if staged.origin.fetched_from.as_deref().map(address_of)
            != local.receipt.provenance.source.fetched_from.as_deref().map(address_of) =>
        {
            "it now comes from another address"
        }
        () if staged.is_incomplete => "some of its files could not be fetched",
        () if merge.conflicts().next().is_some() => "it conflicts with your edits",
        () if changes_what_runs() => "it changes something that can run",
        () if item.parts(inventory).iter().any(|part| !part.allowed_for.is_empty()) => {
            "you have allowed one of its parts without its limits"
        }
        () if has_new_risk() => "the risk scan finds something new",
        () if removes() => "it removes a skill that is on",
        () if was_turned_down() => "you have had this version before",
        () => return None,
    })
}

fn address_of(source: &str) -> &str {
    crate::sources::address::address_and_path(source).0
}
