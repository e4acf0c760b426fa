//! Whether an update may be applied with nobody looking.

use std::collections::{BTreeSet, HashSet};

use super::assessment::{Assessment, Checker};
use super::merge::{FileChangeKind, Merge};
use super::runnable::{self, Runnable, RunnableKind};
use crate::disk::layout::{AUTO_UPDATE, below};
use crate::disk::{read, text};
use crate::formats::manifest;
use crate::library::archive_index::ArchiveEntry;
use crate::library::drift::{InstalledFolder, has_below};
use crate::library::findings::Risk;
use crate::library::model::{Inventory, last_part};
use crate::library::provenance::{self, Verdict};
use crate::library::{files, scan};
use crate::sources::address::address_and_path;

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
    let was_turned_down = || {
        let mut receipts =
            archive.iter().filter_map(|entry| provenance::load_without_files(&entry.path).ok()?);
        receipts.any(|receipt| receipt.provenance.tree_hash == staged.tree_hash)
    };
    let has_new_risk = || !assessment.new_risks(Risk::Low, checker).is_empty();
    let removes = || {
        let names: HashSet<&String> = assessment.found.skills.iter().map(|skill| &skill.name).collect();
        let is_shipped = |path| has_below(&local.receipt.files, &below(&local.root, path));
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
        () if changes_what_runs(assessment, local, merge) => "it changes something that can run",
        () if item.parts(inventory).iter().any(|part| !part.allowed_for.is_empty()) => {
            "you have allowed one of its parts without its limits"
        }
        () if has_new_risk() => "the risk scan finds something new",
        () if removes() => "it removes a skill that is on",
        () if was_turned_down() => "you have had this version before",
        () => return None,
    })
}

fn changes_what_runs(assessment: &Assessment, local: &InstalledFolder, merge: &Merge) -> bool {
    let definition = local.receipt.definition.as_ref();
    let (kept, changed): (Vec<_>, Vec<_>) =
        merge.changes.iter().partition(|it| it.kind == FileChangeKind::Kept);
    let is_from_source =
        |one: &Runnable| kept.iter().all(|own| own.path != one.file) && merge.result(&one.file) != Some(None);
    let [before, after] = [runnable::all(&local.root, definition), assessment.runnables()]
        .map(|all| Vec::from_iter(all.into_iter().filter(is_from_source)));
    let digests =
        |found: &Inventory| BTreeSet::from_iter(found.bundles.iter().flat_map(|it| found.digests(it)));
    if before != after
        || digests(&scan::as_bundle(&local.root, "installed", definition)) != digests(&assessment.found)
    {
        return true;
    }
    // What runs may start or read any other file, so only prose that it does not name is known to be harmless.
    let script_of = |one: &Runnable| {
        let file = (one.kind == RunnableKind::Script).then(|| assessment.tree.join(&one.file))?;
        Some((read::real_path_so_far(&file), text::read(&file).unwrap_or_default()))
    };
    let scripts = Vec::from_iter(after.iter().filter_map(script_of));
    let may_be_used = |file: &str| {
        let (name, path) = (last_part(file), read::real_path_so_far(&assessment.tree.join(file)));
        let is_manifest = manifest::LOCATIONS.iter().any(|(location, _)| *location == file)
            || manifest::MARKETPLACES.contains(&file);
        !(is_manifest || PROSE_AND_PICTURES.contains(&files::extension(file).as_str()))
            || after.iter().any(|one| one.detail.contains(name))
            || scripts.iter().any(|(script, text)| *script == path || (!is_manifest && text.contains(name)))
    };
    !after.is_empty() && changed.iter().any(|change| may_be_used(&change.path))
}

fn address_of(source: &str) -> &str {
    address_and_path(source).0
}
