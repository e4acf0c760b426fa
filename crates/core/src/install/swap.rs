//! Puts another version in an installed folder's place, and the one that was there in the archive.

use std::path::{Path, PathBuf};

use super::drift::Local;
use crate::disk::arrival::Arrival;
use crate::disk::layout::{DISABLED, PROVENANCE, file_name};
use crate::disk::step::{self, Step};
use crate::disk::write::parent;
use crate::disk::{read, record};
use crate::error::{Error, Result};
use crate::library::model::{Inventory, Skill};
use crate::library::resolve::Item;
use crate::library::{detail, impact, provenance, scan};
use crate::lifecycle::archive_index::{self, ArchiveEntry, ArchiveRecord};
use crate::lifecycle::{Proposal, archive};
use crate::stamp;

pub(super) enum Version {
    /// With the bytes of its provenance marker.
    Arriving(Arrival, Vec<u8>),
    Archived(PathBuf),
}

/// `at_once` says that the filesystem can swap two folders in one step.
pub(super) fn replace(
    proposal: &mut Proposal,
    item: Item,
    local: &Local,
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
    let kept = archive::new_holder(plan, &details)?.join(file_name(path));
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
    for environment in &local.environments {
        let home = path.join(environment);
        let is_left_out =
            local.missing_skills.iter().any(|skill| super::drift::is_within(environment, skill));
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
    let stays = |skill: &&Skill| {
        next.skills
            .iter()
            .any(|other| other.path.strip_prefix(root).ok() == skill.path.strip_prefix(item.path()).ok())
    };
    item.skills(inventory)
        .iter()
        .filter(|skill| !skill.is_draft() && !stays(skill))
        .map(Item::Skill)
        .collect()
}

/// Goes back to the version before the installed one, or to the archive entry with this id.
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
    let time = |text: &str| text.parse::<jiff::Timestamp>().ok();
    let earlier = versions.filter(|(_, old)| {
        let is_same_install =
            old.provenance.plugin_id == own.plugin_id && old.provenance.installed_at == own.installed_at;
        is_same_install && (named.is_some() || time(&old.provenance.updated_at) < time(&own.updated_at))
    });
    let Some((entry, old)) = earlier.max_by_key(|(_, old)| time(&old.provenance.updated_at)) else {
        return Err(Error::state(format!("the archive has no earlier version of `{}`", item.id()))
            .with_help("`skillkeep archive` lists what it holds"));
    };
    let local = Local::of(layout, item, &entries, false)?;
    let then = scan::as_bundle(&entry.path, item.id(), old.definition.as_ref());
    carry_switches(proposal, &local, &entry.path)?;
    replace(proposal, item, &local, Version::Archived(entry.path.clone()), "Rolled back", at_once)?;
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

/// The switches belong to the user and not to a version, so they stay as they are now.
fn carry_switches(proposal: &mut Proposal, local: &Local, archived: &Path) -> Result<()> {
    let is_switch = |path: &Path| file_name(path).starts_with(DISABLED) || file_name(path) == ".project-only";
    for entry in crate::library::files::walk(archived).filter(|entry| is_switch(entry.path())) {
        let now = local.root.join(entry.path().strip_prefix(archived).unwrap_or(entry.path()));
        if parent(&now).is_dir() && !read::occupied(&now) {
            proposal.plan.remove_file(entry.path())?;
        }
    }
    for marker in local.markers.iter().filter(|marker| is_switch(marker.as_ref())) {
        let then = archived.join(marker);
        if parent(&then).is_dir() && !read::occupied(&then) {
            let content = proposal.plan.content(&local.root.join(marker))?;
            proposal.plan.create_file(&then, content)?;
        }
    }
    for skill in local.drift.uninstalled.iter().filter(|skill| archived.join(skill).is_dir()) {
        let switch = archived.join(skill).join(DISABLED);
        if !proposal.plan.exists(&switch) {
            proposal.plan.create_file(&switch, "")?;
        }
        proposal
            .notes
            .push(format!("that version has `{skill}`, which you uninstalled; it is back, but disabled"));
    }
    Ok(())
}
