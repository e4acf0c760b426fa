//! Compares a project's lock with the library: which item matches each pin, and whether its files are the
//! same.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use serde::Serialize;

use super::LocalLibrary;
use super::lock::{FOREIGN_FILE, Lock, Pin};
use crate::error::{Error, Result};
use crate::library::archive_index::ArchiveEntry;
use crate::library::drift::InstalledFolder;
use crate::library::hash::skills_cli;
use crate::library::model::{Inventory, Skill, split_id};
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
        let is_equal = Some(&own.tree_hash) == pin.tree_hash.as_ref();
        (is_from_there || is_equal).then_some((is_equal, item.id() == id, is_from_there))
    };
    let is_pinned = pin.plugin_id.is_some() || pin.tree_hash.is_some();
    let installed = is_pinned.then(|| inventory.installed()).into_iter().flatten();
    let best = installed.filter_map(|(item, _)| Some((rank(item)?, item))).max_by_key(|(rank, _)| *rank);
    best.map(|(_, item)| item).or_else(|| inventory.item(id).filter(|_| origin.is_none()))
}

/// The bundle or lone skill that an item was installed as part of. For the user's own item, that is the item
/// itself.
fn installed_whole<'a>(inventory: &'a Inventory, item: Item<'a>) -> Item<'a> {
    inventory.installed_with(item).map_or(item, |(whole, _)| whole)
}

/// The skills and parts that a project gets with an item.
fn members<'a>(inventory: &'a Inventory, item: Item<'a>) -> impl Iterator<Item = Item<'a>> {
    let skills = item.skills(inventory).iter().filter(|skill| !skill.is_draft()).map(Item::Skill);
    skills.chain(item.parts(inventory).iter().map(Item::Part))
}

fn ids_of(found: Item, pin: &Pin) -> Vec<String> {
    match pin.skills.is_empty() {
        true => vec![found.id().to_owned()],
        false => pin.skills.iter().map(|below| format!("{}/{below}", found.id())).collect(),
    }
}

/// The ids of the skills, parts and whole bundles that a project gets.
pub(crate) fn used(lock: &Lock, project: &Path, library: LocalLibrary) -> BTreeSet<String> {
    lock.items
        .iter()
        .filter_map(|(id, pin)| Some(ids_of(item_for(id, pin, project, library)?, pin)))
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
    let (used, absent): (Vec<String>, Vec<String>) =
        ids_of(found, pin).into_iter().partition(|id| library.inventory.item(id).is_some());
    let own = installed_whole(library.inventory, found).provenance();
    let receipt = own.and_then(|_| provenance::load_without_files(found.path()).ok()?);
    let not_chosen = receipt.as_ref().map(|receipt| pin.not_chosen_in(receipt)).unwrap_or_default();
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
        None => receipt.as_ref().map_or(pin.tree_hash.is_some(), |receipt| !pin.is_version_of(receipt)),
    };
    let is_edited = || {
        InstalledFolder::of(library.layout, installed_whole(library.inventory, found), archive, false)
            .map_or(true, |local| local.drift.drifted)
    };
    let (state, message) = match own {
        _ if pin.source.is_none() => (
            LockStatus::Local,
            "it has no source, so `skillkeep sync` cannot install it for other people".to_owned(),
        ),
        _ if (!differs || pin.foreign.is_some()) && is_edited() => (
            LockStatus::Edited,
            format!(
                "you have edited `{0}`; run `skillkeep repair {0}` to get the locked version back",
                found.id()
            ),
        ),
        Some(own) if differs && own.synced && !pinned_elsewhere.contains(&own.tree_hash) => {
            (LockStatus::Outdated, String::new())
        }
        Some(own) if differs && own.synced => (
            LockStatus::Different,
            format!("you have a different version of `{}`, which another project has locked", found.id()),
        ),
        _ if differs => (
            LockStatus::Different,
            format!(
                "you have a different version of `{0}`, which Skillkeep keeps; run `skillkeep project use {0}` to lock your version instead",
                found.id()
            ),
        ),
        _ => (LockStatus::Synced, String::new()),
    };
    match state {
        LockStatus::Local | LockStatus::Synced if !absent.is_empty() => {
            let state = if state == LockStatus::Local { LockStatus::NoSource } else { LockStatus::Edited };
            locked(state, used, Some(format!("the library does not have {}", listed(&absent))))
        }
        _ => locked(state, used, Some(message).filter(|message| !message.is_empty())),
    }
}

/// Adds items to a lock. An existing pin moves to the library's version only if the user chooses something
/// that the lock already has.
pub(crate) fn choose(lock: &mut Lock, items: &[Item], project: &Path, library: LocalLibrary) {
    let singly = items.iter().flat_map(|item| match item {
        // A teammate's group of the same name holds other skills, and each may have a source of its own.
        Item::Bundle(group)
            if group.provenance.is_none()
                && group.manifest.formats.is_empty()
                && library.inventory.skill(&group.id).is_none() =>
        {
            members(library.inventory, *item).collect()
        }
        _ => vec![*item],
    });
    let units = lock
        .items
        .iter()
        .rev()
        .filter_map(|(key, pin)| Some((item_for(key, pin, project, library)?.id(), key.clone())));
    let mut key_of: HashMap<&str, String> = units.collect();
    for item in singly {
        let whole = installed_whole(library.inventory, item);
        let old = key_of.get(whole.id()).and_then(|key| lock.items.remove_entry(key));
        let below = item.id().strip_prefix(whole.id()).and_then(|rest| rest.strip_prefix('/'));
        let skills = match (below, &old) {
            (None, _) => BTreeSet::new(),
            (_, Some((_, old))) if old.skills.is_empty() => BTreeSet::new(),
            (Some(below), _) => {
                old.iter().flat_map(|(_, old)| old.skills.clone()).chain([below.to_owned()]).collect()
            }
        };
        let mut pin = Pin { skills, ..Pin::of(whole, project) };
        // Equal bytes may have come to this library from a place that others cannot reach.
        if let Some((_, old)) = old.as_ref().filter(|(_, old)| {
            let has_them = old.only.is_empty() || (!pin.skills.is_empty() && pin.skills.is_subset(&old.only));
            (old.tree_hash == pin.tree_hash || (old.skills != pin.skills && has_them)) && old.source.is_some()
        }) {
            pin = Pin { skills: pin.skills, ..old.clone() };
        }
        let mut keys = old
            .map(|(key, _)| key)
            .into_iter()
            .chain([whole.id().to_owned()])
            .chain((2..).map(|number| format!("{}-{number}", whole.id())));
        let key = keys.find(|key| !lock.items.contains_key(key)).unwrap_or_default();
        key_of.insert(whole.id(), key.clone());
        lock.items.insert(key, pin);
    }
}

/// Takes one id out of a lock, and returns it in full. It need not be in the library.
pub(crate) fn remove(lock: &mut Lock, typed: &str, project: &Path, library: LocalLibrary) -> Result<String> {
    // A skill of the user's own is listed under its id, or with its bundle, and nowhere else.
    if let Some(own @ Item::Skill(skill)) = library.inventory.item(typed)
        && library.inventory.installed_with(own).is_none()
        && !lock.items.contains_key(&skill.bundle)
        && lock
            .items
            .get(typed)
            .and_then(|pin| item_for(typed, pin, project, library))
            .is_some_and(|it| it.id() == typed)
    {
        lock.items.remove(typed);
        return Ok(typed.to_owned());
    }
    let (id, before) = (&meant(lock, typed, project, library), lock.clone());
    // A lock has no way to name such a skill without its bundle's parts.
    if let Some(part) = library.inventory.part(id)
        && library.inventory.skill(&part.bundle).is_some()
        && used(lock, project, library).contains(&part.bundle)
    {
        let error =
            Error::state(format!("`{id}` comes with the skill `{}`, which the project uses", part.bundle));
        return Err(error.with_help("disable the part instead, or drop the skill"));
    }
    take_out(lock, id, project, library);
    if *lock != before {
        return Ok(id.to_owned());
    }
    let is_foreign =
        used(&Lock::default().with_foreign(project, BTreeSet::new).0, project, library).contains(id);
    let id = library.inventory.resolve(typed)?.id();
    Err(match is_foreign {
        true => Error::state(format!("`{id}` is listed in {FOREIGN_FILE}, which Skillkeep does not change"))
            .with_help("remove it from that file yourself"),
        false => Error::state(format!("the project does not use `{id}`"))
            .with_help("run `skillkeep project show` to see what the project uses"),
    })
}

fn meant(lock: &Lock, typed: &str, project: &Path, library: LocalLibrary) -> String {
    let resolved = library.inventory.resolve(typed).ok().map(|item| item.id().to_owned());
    let name_of = |(key, pin): (&String, &Pin)| {
        item_for(key, pin, project, library).map_or_else(|| key.clone(), |found| found.id().to_owned())
    };
    // The library's names win, then the lock's keys, then the short forms of what the library lacks.
    let is_used = |id: &str| lock.items.iter().map(name_of).any(|name| split_id(&name).0 == split_id(id).0);
    let listed = lock.items.iter().flat_map(|entry| {
        let name = name_of(entry);
        Vec::from_iter(entry.1.skills.iter().map(|below| format!("{name}/{below}")).chain([name.clone()]))
    });
    let mut fitting = Vec::from_iter(listed.filter(|id| id.ends_with(&format!("/{typed}"))));
    resolved
        .clone()
        .filter(|id| is_used(id))
        .or_else(|| lock.items.get_key_value(typed).map(name_of))
        .or_else(|| fitting.pop().filter(|_| fitting.is_empty()))
        .or(resolved)
        .unwrap_or_else(|| typed.to_owned())
}

/// Where the lock has a whole bundle, its other skills and parts stay.
fn take_out(lock: &mut Lock, id: &str, project: &Path, library: LocalLibrary) {
    let (inventory, before) = (library.inventory, lock.clone());
    let mut siblings = Vec::new();
    for (key, pin) in &before.items {
        let whole = item_for(key, pin, project, library);
        let name = whole.map_or(key.as_str(), Item::id);
        let below = id.strip_prefix(name).and_then(|rest| rest.strip_prefix('/'));
        let is_all = name == id || split_id(name).0 == id;
        if is_all || (below.is_some() && pin.skills.is_empty() && whole.is_some()) {
            lock.items.remove(key);
            let all = whole.iter().flat_map(|whole| members(inventory, *whole));
            siblings.extend(all.filter(|member| !is_all && member.id() != id));
        } else if let Some((below, kept)) = below.zip(lock.items.get_mut(key))
            && kept.skills.remove(below)
            && kept.skills.is_empty()
        {
            lock.items.remove(key);
        }
        // Dropping one skill must not move the lock to this library's version.
        if let Some(whole) = whole.filter(|whole| !siblings.is_empty() && whole.provenance().is_some()) {
            let skills = siblings
                .drain(..)
                .filter_map(|skill| Some(skill.id().strip_prefix(whole.id())?.strip_prefix('/')?.to_owned()))
                .collect();
            lock.items.insert(key.clone(), Pin { skills, ..pin.clone() });
        }
    }
    choose(lock, &siblings, project, library);
}
