//! Compares a project's lock with the library: which item matches each pin, and whether its files are the
//! same.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use super::LocalLibrary;
use super::lock::Lock;
use super::pin::Pin;
use crate::disk::layout::id_at;
use crate::library::archive_index::ArchiveEntry;
use crate::library::drift::InstalledFolder;
use crate::library::hash::{self, skills_cli};
use crate::library::model::{Inventory, Skill, last_part, split_id};
use crate::library::parts::item::PartKind;
use crate::library::provenance::{self, Origin};
use crate::library::resolve::Item;
use crate::sources;
use crate::sources::address::{address_and_path, is_same_place};
use crate::words::listed;

/// One thing that a project's lock lists.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Locked {
    /// Its id in the lock.
    pub id: String,
    /// The ids of the skills and parts, or of the whole bundle, that the project gets from this library.
    pub used: Vec<String>,
    /// Where it comes from.
    pub source: Option<String>,
    /// How the library compares.
    pub state: LockStatus,
    /// What differs, and what to do.
    pub message: Option<String>,
}

/// How what the library has compares with what a lock lists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LockStatus {
    /// The library has exactly the locked files.
    Synced,
    /// It has no source, and the library has something of that id.
    Local,
    /// It is in `skills-lock.json`, and the project has a copy of its own.
    InProject,
    /// The library does not have it yet. A sync installs it.
    Missing,
    /// An earlier sync installed another version, which a sync replaces.
    Outdated,
    /// The user has another version, which is used and never replaced.
    Different,
    /// It is the locked version, with local edits.
    Edited,
    /// It has no source, and the library lacks it.
    NoSource,
    /// The library has it, but it is disabled there. A sync switches it on for projects.
    Disabled,
}

impl LockStatus {
    /// Whether `sync --check` passes it.
    pub fn is_in_sync(self) -> bool {
        matches!(self, Self::Synced | Self::Local | Self::InProject)
    }
}

/// Finds the item that matches a pin. It goes by source, since the item may have another name in this
/// library.
pub(crate) fn item_for<'a>(
    id: &str,
    pin: &Pin,
    project: &Path,
    library: LocalLibrary<'a>,
) -> Option<Item<'a>> {
    let inventory = library.inventory;
    let origin = pin.origin(project);
    if let Some(foreign) = &pin.foreign {
        let location =
            sources::parse(&origin.filter(|_| !foreign.is_there)?.location, library.host).ok()?.to_string();
        let is_it = |skill: &&Skill| {
            (skill.name == id || skill.folder_name() == id)
                && installed_whole(inventory, Item::Skill(skill)).provenance().is_some_and(|own| {
                    address_and_path(&own.source.location).0 == address_and_path(&location).0
                })
        };
        return inventory.item(&inventory.skills.iter().find(is_it)?.id);
    }
    let rank = |item: Item| {
        let own = item.provenance()?;
        let was_there = |origin: &Origin| {
            let is_it = |location: &String| is_same_place(location, &origin.location);
            is_it(&own.source.location)
                || provenance::load_without_files(item.path())
                    .ok()
                    .flatten()
                    .is_some_and(|it| it.moved_from.iter().any(is_it))
        };
        let is_from_there = own.names().any(|name| Some(name) == pin.plugin_id.as_deref())
            && origin.as_ref().is_some_and(was_there);
        let is_equal = pin.has_hash(own.shared_hash());
        (is_from_there || is_equal).then_some((is_equal, item.id() == id, is_from_there))
    };
    let is_pinned = pin.plugin_id.is_some() || pin.tree_hash.is_some();
    let installed = is_pinned.then(|| inventory.installed()).into_iter().flatten();
    let best = installed.filter_map(|(item, _)| Some((rank(item)?, item))).max_by_key(|(rank, _)| *rank);
    best.map(|(_, item)| item).or_else(|| inventory.item(id).filter(|_| origin.is_none()))
}

/// The bundle or lone skill that an item was installed as part of. For the user's own item, that is the item
/// itself.
pub(super) fn installed_whole<'a>(inventory: &'a Inventory, item: Item<'a>) -> Item<'a> {
    inventory.installed_with(item).map_or(item, |(whole, _)| whole)
}

/// The skills and parts that a project gets with an item.
pub(super) fn members<'a>(inventory: &'a Inventory, item: Item<'a>) -> impl Iterator<Item = Item<'a>> {
    let skills = item.skills(inventory).iter().filter(|skill| !skill.is_draft()).map(Item::Skill);
    skills.chain(item.parts(inventory).iter().map(Item::Part))
}

pub(super) fn ids_of(inventory: &Inventory, found: Item, pin: &Pin) -> Vec<String> {
    match pin.skills.is_empty() {
        true => vec![found.id().to_owned()],
        false => pin.skills.iter().map(|below| id_now(inventory, found.id(), below)).collect(),
    }
}

/// The id of what a pin lists as `below`. The library's version may have that skill in another folder.
pub(super) fn id_now(inventory: &Inventory, bundle: &str, below: &str) -> String {
    let listed = format!("{bundle}/{below}");
    if inventory.item(&listed).is_some()
        || PartKind::ALL.iter().any(|kind| kind.folder() == split_id(below).0)
    {
        return listed;
    }
    let namesakes =
        inventory.skills_of(bundle).iter().filter(|skill| skill.folder_name() == last_part(below));
    match Vec::from_iter(namesakes)[..] {
        [only] => only.id.clone(),
        _ => listed,
    }
}

/// The ids of the skills, parts and whole bundles that a project gets.
pub(crate) fn used(lock: &Lock, project: &Path, library: LocalLibrary) -> BTreeSet<String> {
    lock.items
        .iter()
        .filter_map(|(id, pin)| Some(ids_of(library.inventory, item_for(id, pin, project, library)?, pin)))
        .flatten()
        .collect()
}

/// `pinned_elsewhere` are the tree hashes that other projects have locked.
pub(crate) fn compare(
    id: &str,
    pin: &Pin,
    project: &Path,
    library: LocalLibrary,
    archive: &[ArchiveEntry],
    pinned_elsewhere: &BTreeSet<String>,
) -> Locked {
    let locked = |state, used, message: Option<String>| Locked {
        id: id.to_owned(),
        source: pin.source.clone(),
        state,
        used,
        message,
    };
    let Some(found) = item_for(id, pin, project, library) else {
        return match (&pin.source, &pin.foreign) {
            (_, Some(foreign)) if foreign.is_there => locked(LockStatus::InProject, Vec::new(), Some("the project has its own copy, which is not verified; only agents that read its folder get it".to_owned())),
            (Some(_), _) => locked(LockStatus::Missing, Vec::new(), None),
            (None, _) => {
                locked(LockStatus::NoSource, Vec::new(), Some("it has no source, so ask the person who added it for a copy".to_owned()))
            }
        };
    };
    let (used, absent): (Vec<String>, Vec<String>) = ids_of(library.inventory, found, pin)
        .into_iter()
        .partition(|id| library.inventory.item(id).is_some());
    let own = installed_whole(library.inventory, found).provenance();
    let receipt = own.and_then(|_| provenance::load_without_files(found.path()).ok()?);
    let not_chosen =
        receipt.as_ref().map(|receipt| pin.not_chosen_in(receipt, found.path())).unwrap_or_default();
    if !not_chosen.is_empty() && pin.source.is_some() {
        return locked(
            LockStatus::Missing,
            used,
            Some(format!("the library does not have {} yet", listed(&not_chosen))),
        );
    }
    let differs = match pin.foreign.as_ref().map(|foreign| &foreign.hash) {
        Some(hash) => {
            hash.as_ref().is_some_and(|hash| skills_cli::of(found.path()).is_ok_and(|found| found != *hash))
        }
        None => receipt
            .as_ref()
            .map_or(pin.tree_hash.is_some(), |receipt| !pin.is_served_by(receipt, found.path())),
    };
    let whole = installed_whole(library.inventory, found);
    let is_compared = pin.source.is_some() && (!differs || pin.foreign.is_some());
    let local = is_compared.then(|| InstalledFolder::of(library.layout, whole, archive, false));
    // An import does not know the original of a file that was merely touched.
    let is_edited =
        |local: &InstalledFolder| local.drift.drifted && !pin.has_hash(&hash::of_listing(&local.files));
    // Where the lock names no skills, the project uses every one that the version has.
    let uninstalled =
        local.iter().flatten().filter(|_| pin.skills.is_empty()).flat_map(|local| &local.drift.uninstalled);
    let uninstalled = uninstalled.filter_map(|path| id_at(&Path::new(found.id()).join(path)));
    let is_used = |id: &String| {
        pin.only.is_empty()
            || pin.only.iter().any(|one| id.trim_end_matches(".md") == format!("{}/{one}", found.id()))
    };
    let absent = Vec::from_iter(absent.into_iter().chain(uninstalled.filter(is_used)));
    // Naming the bundle would give the project all of it.
    let to_use = if used.is_empty() { found.id().to_owned() } else { used.join(" ") };
    let (state, message) = match own {
        _ if pin.source.is_none() && Pin::of(whole, project).source.is_some() => (
            LockStatus::Local,
            format!(
                "the lock file has no source for it; `skillkeep project use {to_use}` records one if it can"
            ),
        ),
        _ if pin.source.is_none() => (
            LockStatus::Local,
            "it has no source, so other people get it only if you copy it in with `skillkeep project vendor`"
                .to_owned(),
        ),
        _ if local.as_ref().is_some_and(|local| local.as_ref().map_or(true, is_edited)) => (
            LockStatus::Edited,
            format!(
                "you have edited `{0}`; run `skillkeep repair {0}` to get the locked version back",
                found.id()
            ),
        ),
        Some(own) if differs && own.synced && !pinned_elsewhere.contains(own.shared_hash()) => {
            (LockStatus::Outdated, String::new())
        }
        Some(own) if differs && own.synced => (
            LockStatus::Different,
            format!("you have a different version of `{}`, which another project has locked", found.id()),
        ),
        _ if differs => (
            LockStatus::Different,
            format!(
                "you have a different version of `{0}`, which Skillkeep keeps; run `skillkeep project use {to_use}` to lock your version instead",
                found.id()
            ),
        ),
        _ => (LockStatus::Synced, String::new()),
    };
    let off = Vec::from_iter(used.iter().filter(|id| !library.inventory.is_enabled(id)).cloned());
    match state {
        LockStatus::Local | LockStatus::Synced if !absent.is_empty() => {
            let state = if state == LockStatus::Local { LockStatus::NoSource } else { LockStatus::Edited };
            locked(
                state,
                used,
                Some(format!(
                    "the library does not have {}; restore it, or drop it from the project",
                    listed(&absent)
                )),
            )
        }
        LockStatus::Local | LockStatus::Synced if !off.is_empty() => {
            let message = format!(
                "the project does not get {}; run `skillkeep sync` to switch it on for projects",
                listed(&off)
            );
            locked(LockStatus::Disabled, used, Some(message))
        }
        _ => locked(state, used, Some(message).filter(|message| !message.is_empty())),
    }
}
