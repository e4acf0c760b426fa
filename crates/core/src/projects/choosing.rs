//! Adds what the user chooses to a project's lock, and takes it out again.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::LocalLibrary;
use super::lock::{FOREIGN_FILE, Lock};
use super::pin::Pin;
use super::pins::{id_now, installed_whole, item_for, members, used};
use crate::error::{Error, Result};
use crate::library::model::{last_part, split_id};
use crate::library::provenance::{self, Origin, Receipt};
use crate::library::resolve::Item;

/// By the id of an imported skill: where its source has those files, and the tree hash that a sync gets there.
pub(crate) type Imports = BTreeMap<String, Result<(Origin, String)>>;

/// The ids of the imported skills among `items` whose source must be asked before they can be locked.
pub(crate) fn imports_to_look_up(
    lock: &Lock,
    items: &[Item],
    project: &Path,
    library: LocalLibrary,
) -> Vec<String> {
    let is_unknown = |item: &Item| {
        receipt_of(*item).filter(|receipt| receipt.imported).is_some_and(|receipt| {
            Pin::of(*item, project).source.is_some()
                && !lock.items.values().any(|pin| pin.commit.is_some() && pin.is_version_of(&receipt))
        })
    };
    singly(items, library).filter(is_unknown).map(|item| item.id().to_owned()).collect()
}

/// Adds items to a lock. An existing pin moves to the library's version only if the user chooses something
/// that the lock already has. Returns the keys of the entries without a source that the new ones replace.
pub(crate) fn choose(
    lock: &mut Lock,
    items: &[Item],
    imports: &Imports,
    project: &Path,
    library: LocalLibrary,
) -> Vec<String> {
    let units = lock
        .items
        .iter()
        .rev()
        .filter_map(|(key, pin)| Some((item_for(key, pin, project, library)?.id(), key.clone())));
    let mut key_of: HashMap<&str, String> = units.collect();
    let found = BTreeSet::from_iter(key_of.values());
    let is_orphan =
        |(key, pin): &(&String, &Pin)| pin.source.is_none() && pin.skills.is_empty() && !found.contains(key);
    let orphans = Vec::from_iter(lock.items.iter().filter(is_orphan).map(|(key, _)| key.clone()));
    let (mut replaced, mut receipts) = (Vec::new(), HashMap::new());
    for item in singly(items, library) {
        let whole = installed_whole(library.inventory, item);
        let receipt = receipts.entry(whole.id()).or_insert_with(|| receipt_of(whole)).as_ref();
        let old = key_of.get(whole.id()).and_then(|key| lock.items.remove_entry(key));
        let listed_alone = take_members(lock, whole);
        let in_library =
            |listed: &String| below(&id_now(library.inventory, whole.id(), listed), whole).map(str::to_owned);
        let earlier = BTreeSet::from_iter(old.iter().flat_map(|(_, old)| &old.skills).filter_map(in_library));
        let skills = match (below(item.id(), whole), &old) {
            (None, _) => BTreeSet::new(),
            (_, Some((_, old))) if old.skills.is_empty() => BTreeSet::new(),
            (Some(below), _) => {
                earlier.iter().cloned().chain(listed_alone).chain([below.to_owned()]).collect()
            }
        };
        let (own, sourced) =
            (Pin::of(whole, project), old.as_ref().map(|(_, old)| old).filter(|old| old.source.is_some()));
        let mut pin = match receipt.is_some_and(|receipt| receipt.imported) {
            true => of_import(own, sourced, imports.get(whole.id()), project),
            // The old version does not have a skill in the folder that it has since moved to.
            false => of_install(Pin { skills, ..own }, sourced.filter(|old| old.skills == earlier)),
        };
        if let Some(receipt) = receipt.filter(|receipt| pin.source.is_some() && pin.is_version_of(receipt)) {
            pin.hash_skills(&receipt.files);
        }
        // The skill got its source by being installed anew, or its bundle was renamed to be adopted.
        let namesakes = item.skills(library.inventory).iter().filter(|_| pin.source.is_some());
        for skill in namesakes {
            let stale = orphans.iter().filter(|key| last_part(key) == skill.folder_name());
            replaced.extend(
                stale
                    .filter(|key| {
                        !key_of.values().any(|new| new == *key) && lock.items.remove(*key).is_some()
                    })
                    .cloned(),
            );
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
    replaced
}

/// A teammate's group of the same name holds other skills, and each may have a source of its own.
fn singly<'a>(items: &[Item<'a>], library: LocalLibrary<'a>) -> impl Iterator<Item = Item<'a>> {
    items.iter().flat_map(move |item| match item {
        Item::Bundle(group)
            if group.provenance.is_none()
                && group.manifest.formats.is_empty()
                && library.inventory.skill(&group.id).is_none() =>
        {
            members(library.inventory, *item).collect()
        }
        _ => vec![*item],
    })
}

fn receipt_of(item: Item) -> Option<Receipt> {
    item.provenance().and_then(|_| provenance::load(item.path()).ok()?)
}

fn below<'a>(id: &'a str, whole: Item) -> Option<&'a str> {
    id.strip_prefix(whole.id())?.strip_prefix('/')
}

/// Takes out the entries that a bundle's skills and parts got while it had no source, and returns their ids in it.
fn take_members(lock: &mut Lock, whole: Item) -> Vec<String> {
    let mut taken = Vec::new();
    if matches!(whole, Item::Bundle(_)) {
        lock.items.retain(|key, pin| {
            let member = below(key, whole).filter(|_| pin.source.is_none());
            taken.extend(member.map(str::to_owned));
            member.is_none()
        });
    }
    taken
}

/// `old` is the lock's entry so far, if that has a source.
fn of_install(own: Pin, old: Option<&Pin>) -> Pin {
    // Equal bytes may have come to this library from a place that others cannot reach.
    let stays = |old: &&Pin| {
        let has_them = old.only.is_empty() || (!own.skills.is_empty() && own.skills.is_subset(&old.only));
        old.tree_hash == own.tree_hash || (old.skills != own.skills && has_them)
    };
    match old.filter(stays) {
        Some(old) => Pin { skills: own.skills, ..old.clone() },
        None => own,
    }
}

/// An import's record has no commit, and its hash is of files that no download need give. So it gets a source
/// only if that was found to have them.
fn of_import(own: Pin, old: Option<&Pin>, found: Option<&Result<(Origin, String)>>, project: &Path) -> Pin {
    match (found, old) {
        (Some(Ok((origin, tree_hash))), _) => own.found_at(origin, tree_hash, project),
        // Earlier releases locked the record as it is.
        (_, Some(old)) if old.commit.is_some() || old.tree_hash != own.tree_hash => old.clone(),
        _ => Pin { tree_hash: own.tree_hash, ..Pin::default() },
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
        } else if let Some(kept) =
            lock.items.get_mut(key).filter(|kept| below.is_some() && !kept.skills.is_empty())
        {
            kept.skills.retain(|listed| Some(&**listed) != below && id_now(inventory, name, listed) != id);
            if kept.skills.is_empty() {
                lock.items.remove(key);
            }
        }
        // Dropping one skill must not move the lock to this library's version.
        if let Some(whole) = whole.filter(|whole| !siblings.is_empty() && whole.provenance().is_some()) {
            let skills = siblings
                .drain(..)
                .filter_map(|skill| self::below(skill.id(), whole).map(str::to_owned))
                .collect();
            lock.items.insert(key.clone(), Pin { skills, ..pin.clone() });
        }
    }
    choose(lock, &siblings, &Imports::new(), project, library);
}
