//! Compares two snapshots, and turns their differences into events.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;

use super::events::{Event, EventKind};
use super::snapshot::{SeenSkill, Snapshot};
use crate::library::model::split_id;
use crate::stamp;
use crate::words::count;

/// Removals come first, then renames and additions. `known` holds the events that are already recorded.
pub(super) fn events_between(
    before: &Snapshot,
    after: &Snapshot,
    known: &[Event],
    now: jiff::Timestamp,
) -> Vec<Event> {
    let event = |kind: EventKind, id: &str, old_id: Option<&str>, skills: Option<Vec<String>>| Event {
        id: stamp::stable_id("evt", &[&before.taken_at, &format!("{kind:?}"), id]),
        kind,
        bundle: split_id(id).0.to_owned(),
        skill: id.split_once('/').map(|(_, skill)| skill.to_owned()),
        timestamp: stamp::iso(now),
        acknowledged: false,
        old_id: old_id.map(str::to_owned),
        count: skills.as_ref().map(|skills| count(skills.len())),
        skills,
        impact: None,
    };
    let (left_bundles, new_bundles) =
        (only_in(&before.bundles, &after.bundles), only_in(&after.bundles, &before.bundles));
    let (mut left_skills, mut new_skills) =
        (only_in(&before.skills, &after.skills), only_in(&after.skills, &before.skills));
    // A folder that turns from a draft into a category, or back, has neither come nor gone.
    left_skills.retain(|id, seen| seen.draft.is_none() || !after.has_skills_below(id));
    new_skills.retain(|id, seen| seen.draft.is_none() || !before.has_skills_below(id));
    let renamed_bundles = pairs(&left_bundles, &new_bundles, |seen| seen.identity.as_deref());
    let mut renamed_skills = pairs(&left_skills, &new_skills, |seen: &SeenSkill| seen.likeness.as_deref());
    let moved = pairs(&left_skills, &new_skills, |seen: &SeenSkill| seen.identity.as_deref());
    let moved_from: BTreeSet<&str> = moved.values().copied().collect();
    renamed_skills.retain(|_, old| !moved_from.contains(old));
    renamed_skills.extend(moved);
    let old_ids: BTreeSet<&str> = renamed_skills.values().copied().collect();
    let held_by = |skills: &BTreeMap<&str, &SeenSkill>, bundle: &str| -> Vec<String> {
        skills
            .range::<str, _>((Bound::Included(bundle), Bound::Unbounded))
            .take_while(|(id, _)| id.starts_with(bundle))
            .filter(|(id, seen)| split_id(id).0 == bundle && seen.draft.is_none())
            .map(|(id, _)| (*id).to_owned())
            .collect()
    };

    let mut events = Vec::new();
    for bundle in left_bundles.keys() {
        let is_renamed = renamed_bundles.values().any(|old| old == bundle);
        let mut skills = held_by(&left_skills, bundle);
        skills.retain(|id| is_renamed || !old_ids.contains(id.as_str()));
        // A renamed bundle has not lost anything, so the removal of its old name needs no attention.
        events.push(Event {
            acknowledged: is_renamed,
            ..event(EventKind::BundleRemoved, bundle, None, Some(skills))
        });
    }
    for id in
        left_skills.keys().filter(|id| !old_ids.contains(*id) && !left_bundles.contains_key(split_id(id).0))
    {
        events.push(event(EventKind::SkillRemoved, id, None, None));
    }
    for bundle in new_bundles.keys() {
        events.push(event(
            EventKind::BundleAdded,
            bundle,
            renamed_bundles.get(bundle).copied(),
            Some(held_by(&new_skills, bundle)),
        ));
    }
    for id in new_skills.keys() {
        let bundle = split_id(id).0;
        match renamed_skills.get(id) {
            Some(old) if renamed_bundles.get(bundle) == Some(&split_id(old).0) => {}
            Some(old) => events.push(event(EventKind::SkillRenamed, id, Some(old), None)),
            None if new_bundles.contains_key(bundle) => {}
            None => events.push(event(EventKind::SkillAdded, id, None, None)),
        }
    }
    for (id, seen) in after.skills.iter().filter(|(_, seen)| seen.draft.is_some()) {
        let has_changed =
            before.skills.get(id).is_some_and(|old| old.draft.is_some() && old.draft != seen.draft);
        let is_waiting = |event: &Event| {
            !event.acknowledged && event.kind == EventKind::SkillAdded && event.subject() == *id
        };
        if has_changed && !known.iter().any(is_waiting) {
            events.push(event(EventKind::SkillAdded, id, None, None));
        }
    }
    events
}

fn only_in<'a, T>(these: &'a BTreeMap<String, T>, others: &BTreeMap<String, T>) -> BTreeMap<&'a str, &'a T> {
    these.iter().filter(|(id, _)| !others.contains_key(*id)).map(|(id, seen)| (id.as_str(), seen)).collect()
}

/// Pairs new ids with old ones. A pair is made if exactly one removed item and one added item share a key.
fn pairs<'a, T>(
    left: &BTreeMap<&'a str, &'a T>,
    new: &BTreeMap<&'a str, &'a T>,
    key: impl Fn(&'a T) -> Option<&'a str>,
) -> BTreeMap<&'a str, &'a str> {
    let mut sides: HashMap<&str, [Vec<&str>; 2]> = HashMap::new();
    for (side, items) in [left, new].into_iter().enumerate() {
        for (id, key) in items.iter().filter_map(|(id, seen)| Some((*id, key(seen)?))) {
            sides.entry(key).or_default()[side].push(id);
        }
    }
    sides
        .into_values()
        .filter(|[left, new]| left.len() == 1 && new.len() == 1)
        .map(|[left, new]| (new[0], left[0]))
        .collect()
}
