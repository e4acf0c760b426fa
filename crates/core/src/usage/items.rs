//! Tells which item of the library is which of those that have counts, however it was renamed or moved.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::store::{KnownItem, Store};
use crate::disk::read;
use crate::library::model::{Inventory, last_part, split_id};
use crate::library::parts::item::PartKind;
use crate::library::resolve::Item;
use crate::stamp;

/// The skills, commands and subagents.
pub(super) fn countable(inventory: &Inventory) -> impl Iterator<Item = Item<'_>> {
    let skills = inventory.skills.iter().filter(|skill| !skill.is_draft()).map(Item::Skill);
    let parts =
        inventory.parts.iter().filter(|part| matches!(part.kind, PartKind::Command | PartKind::Subagent));
    skills.chain(parts.map(Item::Part))
}

/// Returns whether anything has changed. `arrivals` says when skills and bundles were seen to be added.
pub(super) fn follow(
    store: &mut Store,
    inventory: &Inventory,
    now: i64,
    arrivals: &dyn Fn() -> HashMap<String, i64>,
) -> bool {
    let present = Vec::from_iter(countable(inventory).map(|item| as_known(inventory, item, now)));
    let (places, before) = (matched(&store.items, &present), store.items.clone());
    let arrivals = LazyCell::new(arrivals);
    store.items.iter_mut().for_each(|known| known.is_gone = true);
    for (mut item, place) in present.into_iter().zip(places) {
        match place.map(|place| &before[place]).filter(|known| !known.is_gone) {
            Some(known) => item.since = known.since,
            // A folder keeps its time when it is unpacked or moved in, so that alone may be too early.
            None => {
                let seen = [&*item.id, split_id(&item.id).0].map(|id| arrivals.get(id).copied());
                item.since = seen.into_iter().chain([store.saved]).flatten().fold(item.since, i64::max);
            }
        }
        let Some(known) = place.map(|place| &mut store.items[place]) else {
            store.items.push(item);
            continue;
        };
        item.former_ids = std::mem::take(&mut known.former_ids);
        item.former_ids.push(known.id.clone());
        item.former_ids.retain(|id| *id != item.id);
        *known = item;
    }
    store.items != before
}

fn as_known(inventory: &Inventory, item: Item, now: i64) -> KnownItem {
    let (description, has_own_place) = match item {
        Item::Skill(skill) => (skill.description.as_ref(), true),
        Item::Part(part) => (part.description.as_ref(), part.has_own_file()),
        Item::Bundle(_) => (None, true),
    };
    let metadata = item.path().metadata().ok();
    let times = metadata.iter().flat_map(|metadata| [metadata.created(), metadata.modified()]).flatten();
    let on_disk = times.filter_map(|time| jiff::Timestamp::try_from(time).ok()).min();
    let installed = inventory.installed_with(item).and_then(|(_, own)| own.installed_at.parse().ok());
    KnownItem {
        id: item.id().to_owned(),
        identity: metadata.as_ref().filter(|_| has_own_place).and_then(read::identity),
        about: description.map(|text| stamp::digest(&[text])),
        since: installed.or(on_disk).map_or(now, jiff::Timestamp::as_second).min(now),
        ..KnownItem::default()
    }
}

/// For each present item, its place among the known ones.
fn matched(known: &[KnownItem], present: &[KnownItem]) -> Vec<Option<usize>> {
    // The surest key goes first. An update replaces the folder, and may move it within its bundle.
    let keys: [fn(&KnownItem) -> Option<String>; 5] = [
        |item| item.identity.clone(),
        |item| (!item.is_gone).then(|| item.id.clone()),
        |item| Some(item.id.clone()),
        |item| item.about.clone(),
        |item| Some(format!("{} {}", split_id(&item.id).0, last_part(&item.id))),
    ];
    let (mut places, mut is_taken) = (vec![None; present.len()], vec![false; known.len()]);
    for key in keys {
        let mut groups: HashMap<String, [Vec<usize>; 2]> = HashMap::new();
        let old = known.iter().enumerate().filter(|(place, _)| !is_taken[*place]).map(|entry| (0, entry));
        let new =
            present.iter().enumerate().filter(|(place, _)| places[*place].is_none()).map(|entry| (1, entry));
        for (side, (place, item)) in old.chain(new) {
            key(item).into_iter().for_each(|key| groups.entry(key).or_default()[side].push(place));
        }
        for [old, new] in groups.into_values() {
            if let ([old], [new]) = (&old[..], &new[..]) {
                (places[*new], is_taken[*old]) = (Some(*old), true);
            }
        }
    }
    places
}
