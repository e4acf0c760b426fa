//! Goes back to a version that is in the archive.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use super::moves::{self, SkillFolders};
use super::swap::{self, Reason, Version};
use super::{part_markers, reversals};
use crate::disk::layout::{AUTO_UPDATE, DISABLED, Layout, below};
use crate::disk::read;
use crate::disk::write::parent;
use crate::error::{Error, Result};
use crate::library::archive_index::{self, ArchiveEntry};
use crate::library::drift::InstalledFolder;
use crate::library::model::{Inventory, last_part};
use crate::library::provenance::Provenance;
use crate::library::{files, impact, markers, provenance, scan};
use crate::plans::Proposal;

/// Goes back to the version that the installed one replaced, or to the archive entry with this id. `leaving` is
/// the `updatedAt` of the version that the user believes to be installed.
pub(crate) fn plan(
    proposal: &mut Proposal,
    typed: &str,
    leaving: Option<&str>,
    can_exchange: bool,
) -> Result<()> {
    let (inventory, layout) = (proposal.inventory, proposal.plan.layout);
    let entries = archive_index::list(layout)?;
    let named = entries.iter().find(|entry| entry.id == typed);
    let (item, own) = inventory.resolve_installed(named.map_or(typed, |entry| &entry.item))?;
    if leaving.is_some_and(|expected| expected != own.updated_at) {
        return Err(Error::state(format!(
            "`{}` is no longer at the version that you wanted to leave",
            item.id()
        ))
        .with_help("nothing was changed; see which version it has now"));
    }
    let Some(entry) = choose(&entries, own, named) else {
        return Err(Error::state(format!("the archive has no earlier version of `{}`", item.id()))
            .with_help("run `skillkeep archive` to list what is in the archive"));
    };
    let definition = provenance::load_without_files(&entry.path)?.and_then(|old| old.definition);
    let local = InstalledFolder::of(layout, item, &entries, false)?;
    let earlier = scan::as_bundle(&entry.path, item.id(), definition.as_ref());
    carry_switches(proposal, &local, &entry.path)?;
    part_markers::for_rollback(proposal, &local, (&entry.path, &earlier.parts), &entries)?;
    swap::replace(
        proposal,
        item,
        &local,
        Version::Archived(entry.path.clone()),
        Reason::Rollback,
        can_exchange,
    )?;
    entry.record.iter().try_for_each(|record| proposal.plan.remove_file(record))?;
    proposal.plan.remove_empty_folders(entry.holder(), &layout.archive())?;
    proposal.impact =
        impact::of_losing(inventory, &swap::skills_missing_from(inventory, item, &earlier, &entry.path))
            .among_enabled(inventory);
    proposal.ids = vec![item.id().to_owned()];
    proposal.summary = format!("Rolled back {} to {}", item.id(), reversals::name_of(inventory, item, entry));
    let reversal = reversals::describe(proposal, item, &local, Some(entry));
    reversals::ask(proposal, vec![reversal]);
    Ok(())
}

/// The name of the version that `plan` would go back to.
pub(crate) fn earlier_version(layout: &Layout, inventory: &Inventory, id: &str) -> Result<Option<String>> {
    let (item, own) = inventory.resolve_installed(id)?;
    Ok(choose(&archive_index::list(layout)?, own, None)
        .map(|entry| reversals::name_of(inventory, item, entry)))
}

/// The version before `own`, or `named` if that is a version of the same install.
fn choose<'a>(
    entries: &'a [ArchiveEntry],
    own: &Provenance,
    named: Option<&ArchiveEntry>,
) -> Option<&'a ArchiveEntry> {
    let is_wanted = |entry: &&ArchiveEntry| entry.replaced && named.is_none_or(|named| named.id == entry.id);
    let ranked = entries.iter().filter(is_wanted).filter_map(|entry| {
        let old = provenance::load_without_files(&entry.path).ok()??.provenance;
        let is_same_install = old.plugin_id == own.plugin_id && old.installed_at == own.installed_at;
        let rank = precedence(entry, &old.updated_at, &own.updated_at);
        (is_same_install && (named.is_some() || rank.is_some())).then_some((rank, entry))
    });
    ranked.max_by_key(|(rank, _)| *rank).map(|(_, entry)| entry)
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
        () if Reason::of(entry) == Some(Reason::Rollback) => None,
        // Those in between have been deleted.
        () => Some((0, left)),
    }
}

/// Switches, tags and notes belong to the user and not to a version, so they stay as they are now, also for a
/// skill that the archived version has in another folder.
fn carry_switches(proposal: &mut Proposal, local: &InstalledFolder, archived: &Path) -> Result<()> {
    let found: Vec<String> = files::walk(archived).map(|entry| below(archived, entry.path())).collect();
    let mut installed = moves::skill_folders(local.files.keys());
    installed.extend(local.missing_skills.iter().map(String::as_str));
    let earlier = SkillFolders { root: archived, folders: moves::skill_folders(&found) };
    let moved = moves::between(&SkillFolders { root: &local.root, folders: installed }, &earlier);
    let targets: BTreeSet<&str> = moved.values().map(String::as_str).collect();
    let is_users = |path: &&String| markers::is_users(last_part(path)) || *path == AUTO_UPDATE;
    let wanted: BTreeMap<String, &String> = (local.markers.iter().filter(is_users))
        .map(|marker| (moves::follow(&moved, marker).unwrap_or_else(|| marker.clone()), marker))
        .collect();
    for marker in found.iter().filter(is_users).filter(|marker| !wanted.contains_key(*marker)) {
        let folder = marker.rsplit_once('/').map_or("", |(folder, _)| folder);
        // A skill that only the archived version has keeps what it had.
        if targets.contains(folder) || local.root.join(folder).is_dir() {
            proposal.plan.remove_file(&archived.join(marker))?;
        }
    }
    for (path, marker) in wanted {
        let (target, plan) = (archived.join(path), &mut proposal.plan);
        let content = plan.content(&local.root.join(marker)).unwrap_or_default();
        if read::occupied(&target) && plan.content(&target).is_ok_and(|old| old != content) {
            plan.remove_file(&target)?;
        }
        if parent(&target).is_dir() && !plan.exists(&target) {
            plan.create_file(&target, content)?;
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
        let verb = if uninstalled.contains(skill) { "uninstalled" } else { "removed" };
        proposal
            .notes
            .push(format!("that version has `{folder}`, which you {verb}; it is back, but disabled"));
    }
    Ok(())
}
