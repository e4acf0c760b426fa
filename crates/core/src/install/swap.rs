//! Puts another version in an installed folder's place, and the one that was there in the archive.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::disk::arrival::Arrival;
use crate::disk::layout::{PROVENANCE, file_name};
use crate::disk::record;
use crate::disk::rescue::ArchiveRecord;
use crate::disk::step::{self, Step};
use crate::disk::write::parent;
use crate::error::Result;
use crate::library::archive_index::ArchiveEntry;
use crate::library::detail;
use crate::library::drift::{InstalledFolder, folders_above};
use crate::library::model::{Inventory, Skill};
use crate::library::resolve::Item;
use crate::plans::Proposal;
use crate::plans::archiving::new_holder;
use crate::stamp;

/// Why a version was replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reason {
    Update,
    Repair,
    Rollback,
}

impl Reason {
    /// These words are a stored format: archives of every release hold them, so they must not change.
    fn stored(self) -> &'static str {
        match self {
            Self::Update => "Replaced by an update",
            Self::Repair => "Replaced by a repair",
            Self::Rollback => "Rolled back",
        }
    }

    pub(super) fn of(entry: &ArchiveEntry) -> Option<Self> {
        [Self::Update, Self::Repair, Self::Rollback]
            .into_iter()
            .find(|reason| entry.reason.as_deref() == Some(reason.stored()))
    }
}

/// The version that takes the installed one's place.
pub(super) enum Version {
    /// With the bytes of its provenance marker.
    Arriving(Arrival, Vec<u8>),
    Archived(PathBuf),
}

/// `can_exchange` says that the filesystem can swap two folders in one step.
pub(super) fn replace(
    proposal: &mut Proposal,
    item: Item,
    local: &InstalledFolder,
    next: Version,
    reason: Reason,
    can_exchange: bool,
) -> Result<()> {
    let (plan, path) = (&mut proposal.plan, item.path());
    let details = ArchiveRecord {
        format: record::FORMAT,
        archived_at: stamp::iso(proposal.now),
        original_path: plan.layout.relative(path),
        reason: Some(reason.stored().to_owned()),
        version: detail::version_of(proposal.inventory, item),
        replaced: true,
        ..ArchiveRecord::default()
    };
    let archived = new_holder(plan, &details)?.join(file_name(path));
    if !can_exchange {
        plan.rename(path, &archived)?;
    }
    let destination = if can_exchange { &archived } else { path };
    let marker = match next {
        Version::Arriving(arrival, marker) => {
            plan.add_arrival(arrival, path, destination).map(|()| marker)?
        }
        Version::Archived(from) => {
            plan.rename(&from, destination).and_then(|()| plan.content(&destination.join(PROVENANCE)))?
        }
    };
    if can_exchange {
        let before = step::version_at(path).unwrap_or_default();
        plan.push(Step::Exchange {
            path: plan.layout.relative(path),
            with: plan.layout.relative(&archived),
            before,
            after: step::version_of(&marker),
        })?;
    }
    let missing: HashSet<&str> = local.missing_skills.iter().map(String::as_str).collect();
    for environment in &local.environments {
        let path_in_new = path.join(environment);
        let is_left_out = folders_above(environment).any(|folder| missing.contains(folder));
        if !is_left_out && plan.exists(parent(&path_in_new)) && !plan.exists(&path_in_new) {
            plan.rename(&archived.join(environment), &path_in_new)?;
        }
    }
    Ok(())
}

/// The installed skills for which `next`, a scan of the folder `root`, has no counterpart.
pub(super) fn skills_missing_from<'a>(
    inventory: &'a Inventory,
    item: Item<'a>,
    next: &Inventory,
    root: &Path,
) -> Vec<Item<'a>> {
    let paths: HashSet<_> = next.skills.iter().map(|other| other.path.strip_prefix(root).ok()).collect();
    let stays = |skill: &&Skill| paths.contains(&skill.path.strip_prefix(item.path()).ok());
    item.skills(inventory)
        .iter()
        .filter(|skill| !skill.is_draft() && !stays(skill))
        .map(Item::Skill)
        .collect()
}
