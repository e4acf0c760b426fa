//! Puts another version in an installed folder's place, and the one that was there in the archive.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::merge::moves::{self, Side};
use crate::disk::arrival::Arrival;
use crate::disk::layout::{DISABLED, PROVENANCE, below, file_name};
use crate::disk::rescue::ArchiveRecord;
use crate::disk::step::{self, Step};
use crate::disk::write::parent;
use crate::disk::{read, record};
use crate::error::{Error, Result};
use crate::library::archive_index::{self, ArchiveEntry};
use crate::library::drift::{InstalledFolder, folders_above};
use crate::library::model::{Inventory, Skill, last_part};
use crate::library::resolve::Item;
use crate::library::{detail, files, impact, markers, provenance, scan};
use crate::plans::Proposal;
use crate::plans::archiving::new_holder;
use crate::stamp;

/// The reason of a version that the user went away from. Archives of every release hold these words.
const ROLLED_BACK: &str = "Rolled back";

pub(super) enum Version {
    /// With the bytes of its provenance marker.
    Arriving(Arrival, Vec<u8>),
    Archived(PathBuf),
}

/// `at_once` says that the filesystem can swap two folders in one step.
pub(super) fn replace(
    proposal: &mut Proposal,
    item: Item,
    local: &InstalledFolder,
    next: Version,
    reason: &str,
    at_once: bool,
) -> Result<()> {
    let (plan, path) = (&mut proposal.plan, item.path());
    let details = ArchiveRecord {
        format: record::FORMAT,
        archived_at: stamp::iso(proposal.now),
        original_path: plan.layout.relative(path),
        reason: Some(reason.to_owned()),
        version: detail::version_of(proposal.inventory, item),
        replaced: true,
        unmerged: false,
    };
    let kept = new_holder(plan, &details)?.join(file_name(path));
    if !at_once {
        plan.rename(path, &kept)?;
    }
    let landing = if at_once { &kept } else { path };
    let marker = match next {
        Version::Arriving(arrival, marker) => plan.bring(arrival, path, landing).map(|()| marker)?,
        Version::Archived(from) => {
            plan.rename(&from, landing).and_then(|()| plan.content(&landing.join(PROVENANCE)))?
        }
    };
    if at_once {
        let before = step::version_at(path).unwrap_or_default();
        plan.push(Step::Exchange {
            path: plan.layout.relative(path),
            with: plan.layout.relative(&kept),
            before,
            after: step::version_of(&marker),
        })?;
    }
    let missing: HashSet<&str> = local.missing_skills.iter().map(String::as_str).collect();
    for environment in &local.environments {
        let home = path.join(environment);
        let is_left_out = folders_above(environment).any(|folder| missing.contains(folder));
        if !is_left_out && plan.exists(parent(&home)) && !plan.exists(&home) {
            plan.rename(&kept.join(environment), &home)?;
        }
    }
    Ok(())
}

/// The installed skills for which `next`, a scan of the folder `root`, has no counterpart.
pub(super) fn vanishing<'a>(
    inventory: &'a Inventory,
    item: Item<'a>,
    next: &Inventory,
    root: &Path,
) -> Vec<Item<'a>> {
    let places: HashSet<_> = next.skills.iter().map(|other| other.path.strip_prefix(root).ok()).collect();
    let stays = |skill: &&Skill| places.contains(&skill.path.strip_prefix(item.path()).ok());
    item.skills(inventory)
        .iter()
        .filter(|skill| !skill.is_draft() && !stays(skill))
        .map(Item::Skill)
        .collect()
}

/// Goes back to the version that the installed one replaced, or to the archive entry with this id.
pub(crate) fn rollback(proposal: &mut Proposal, typed: &str, at_once: bool) -> Result<()> {
    let (inventory, layout) = (proposal.inventory, proposal.plan.layout);
    let entries = archive_index::list(layout)?;
    let named = entries.iter().find(|entry| entry.id == typed);
    let (item, own) = inventory.resolve_installed(named.map_or(typed, |entry| &entry.item))?;
    let is_wanted = |entry: &&ArchiveEntry| entry.replaced && named.is_none_or(|named| named.id == entry.id);
    let versions = entries
        .iter()
        .filter(is_wanted)
        .filter_map(|entry| Some((entry, provenance::glance(&entry.path).ok()??)));
    let ranked = versions.filter_map(|(entry, old)| {
        let is_same_install =
            old.provenance.plugin_id == own.plugin_id && old.provenance.installed_at == own.installed_at;
        let rank = precedence(entry, &old.provenance.updated_at, &own.updated_at);
        (is_same_install && (named.is_some() || rank.is_some())).then_some((rank, entry, old))
    });
    let Some((_, entry, old)) = ranked.max_by_key(|(rank, ..)| *rank) else {
        return Err(Error::state(format!("the archive has no earlier version of `{}`", item.id()))
            .with_help("`skillkeep archive` lists what it holds"));
    };
    let local = InstalledFolder::of(layout, item, &entries, false)?;
    let then = scan::as_bundle(&entry.path, item.id(), old.definition.as_ref());
    carry_switches(proposal, &local, &entry.path)?;
    replace(proposal, item, &local, Version::Archived(entry.path.clone()), ROLLED_BACK, at_once)?;
    entry.record.iter().try_for_each(|record| proposal.plan.remove_file(record))?;
    proposal.plan.remove_empty_folders(entry.holder(), &layout.archive())?;
    if local.drift.drifted {
        proposal
            .notes
            .push(format!("your changes to the newer version of `{}` are in the archive with it", item.id()));
    }
    proposal.impact = impact::of_losing(inventory, &vanishing(inventory, item, &then, &entry.path))
        .among_enabled(inventory);
    proposal.ids = vec![item.id().to_owned()];
    proposal.summary = format!(
        "Rolled back {}{}",
        item.id(),
        entry.version.as_ref().map(|version| format!(" to {version}")).unwrap_or_default()
    );
    Ok(())
}

/// How well an archived version, which arrived at `arrived`, fits as the one before the installed
/// version, which arrived at `installed`. The greatest fits best, and `None` not at all.
fn precedence(entry: &ArchiveEntry, arrived: &str, installed: &str) -> Option<(u8, Option<jiff::Timestamp>)> {
    let [arrived, left, installed] =
        [arrived, &entry.archived_at, installed].map(|text| text.parse::<jiff::Timestamp>().ok());
    match () {
        // An update dates the version that comes and the one that goes alike.
        () if left == installed && left.is_some() => Some((2, arrived)),
        () if arrived >= installed => None,
        // An undo, or a rollback to a later version, has archived it anew.
        () if left > installed => Some((1, arrived)),
        // The user had turned it down before the installed one came.
        () if entry.reason.as_deref() == Some(ROLLED_BACK) => None,
        // Those in between have been deleted.
        () => Some((0, left)),
    }
}

/// The switches belong to the user and not to a version, so they stay as they are now, also for a
/// skill that the archived version has in another folder.
fn carry_switches(proposal: &mut Proposal, local: &InstalledFolder, archived: &Path) -> Result<()> {
    let found: Vec<String> = files::walk(archived).map(|entry| below(archived, entry.path())).collect();
    let mut installed = moves::skill_folders(local.files.keys());
    installed.extend(local.missing_skills.iter().map(String::as_str));
    let earlier = Side { root: archived, folders: moves::skill_folders(&found) };
    let moved = moves::between(&Side { root: &local.root, folders: installed }, &earlier);
    let targets: BTreeSet<&str> = moved.values().map(String::as_str).collect();
    let is_switch = |path: &&String| markers::is_switch(last_part(path));
    let wanted: BTreeMap<String, &String> = (local.markers.iter().filter(is_switch))
        .map(|marker| (moves::follow(&moved, marker).unwrap_or_else(|| marker.clone()), marker))
        .collect();
    for marker in found.iter().filter(is_switch).filter(|marker| !wanted.contains_key(*marker)) {
        let folder = marker.rsplit_once('/').map_or("", |(folder, _)| folder);
        // A skill that only the archived version has keeps what it had.
        if targets.contains(folder) || local.root.join(folder).is_dir() {
            proposal.plan.remove_file(&archived.join(marker))?;
        }
    }
    for (place, marker) in wanted {
        let (then, plan) = (archived.join(place), &mut proposal.plan);
        let content = plan.content(&local.root.join(marker)).unwrap_or_default();
        if read::occupied(&then) && plan.content(&then).is_ok_and(|old| old != content) {
            plan.remove_file(&then)?;
        }
        if parent(&then).is_dir() && !plan.exists(&then) {
            plan.create_file(&then, content)?;
        }
    }
    let uninstalled: HashSet<&String> = local.drift.uninstalled.iter().collect();
    for skill in &local.missing_skills {
        let folder = moved.get(skill).unwrap_or(skill);
        if !earlier.folders.contains(folder.as_str()) {
            continue;
        }
        let switch = archived.join(folder).join(DISABLED);
        if !proposal.plan.exists(&switch) {
            proposal.plan.create_file(&switch, "")?;
        }
        let deed = if uninstalled.contains(skill) { "uninstalled" } else { "took out" };
        proposal
            .notes
            .push(format!("that version has `{folder}`, which you {deed}; it is back, but disabled"));
    }
    Ok(())
}
