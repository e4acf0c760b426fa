//! One cycle: compare a scan with the snapshot, record the events, then save the snapshot.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::events::{self, Cause, Event, EventKind};
use super::snapshot::Snapshot;
use super::{compare, todos};
use crate::disk::delete::{self, Proof};
use crate::disk::layout::{ARCHIVE_META, Layout, TODO_BROKEN, TODO_NEW};
use crate::disk::lock::WriteLock;
use crate::disk::read::{self, Signature};
use crate::disk::record::{self, Loaded};
use crate::error::Result;
use crate::library::archive_index;
use crate::library::model::{Inventory, Skill};

/// How long a new bundle must stay completely empty before it is given a starter skill.
const STARTER_WAIT: SignedDuration = SignedDuration::from_secs(20);
/// How many entries of a new folder are looked at to tell whether it is still being copied.
const ENTRY_LIMIT: usize = 20_000;

#[derive(Debug, Default)]
pub(crate) struct Cycle {
    /// The events that this cycle found.
    pub(crate) events: Vec<Event>,
    /// Runtime files that were corrupt.
    pub(crate) set_aside: Vec<PathBuf>,
    /// Empty bundles, each with the time at which it should get a starter skill.
    pub(crate) empty_bundles: Vec<(String, Timestamp)>,
}

/// The events that a cycle would find now. Writes nothing.
pub(crate) fn preview(layout: &Layout, inventory: &Inventory, now: Timestamp) -> Result<Vec<Event>> {
    let Some(before) = record::load::<Snapshot>(&layout.snapshot())?.found() else { return Ok(Vec::new()) };
    let after = Snapshot::of(layout, inventory, Some(&before), now);
    Ok(compare::events_between(&before, &after, &events::read(layout)?, now))
}

/// When anything in the folders of these events last changed. A copy in progress writes deeper than we watch.
pub(crate) fn last_change(inventory: &Inventory, events: &[Event]) -> Option<Timestamp> {
    let folders = events.iter().filter_map(|event| inventory.item(&event.subject()));
    let entries =
        folders.flat_map(|item| walkdir::WalkDir::new(item.path()).into_iter().flatten().take(ENTRY_LIMIT));
    let latest = entries
        .filter_map(|entry| entry.metadata().ok())
        .map(|metadata| Signature::of(&metadata).changed)
        .max()?;
    Timestamp::from_nanosecond(latest).ok()
}

/// Events that are no news to the user, given their `cause`, are recorded as acknowledged.
pub(crate) fn run(lock: &WriteLock, inventory: &Inventory, cause: Cause, now: Timestamp) -> Result<Cycle> {
    let layout = &lock.layout;
    let mut set_aside = Vec::new();
    if matches!(record::load::<Vec<Event>>(&layout.events())?, Loaded::Corrupt(_)) {
        set_aside.push(layout.events());
    }
    let had_snapshot = layout.snapshot().exists();
    let before: Option<Snapshot> = record::load_or_set_aside(&layout.snapshot())?;
    set_aside.extend((had_snapshot && before.is_none()).then(|| layout.snapshot()));
    let mut after = Snapshot::of(layout, inventory, before.as_ref(), now);
    let found = events::update(lock, |known| {
        let Some(before) = &before else { return Ok(Vec::new()) };
        let mut found = compare::events_between(before, &after, known, now);
        // A cycle that was interrupted before it saved the snapshot has already recorded these.
        found.retain(|event| !known.iter().any(|other| other.id == event.id));
        for removal in found.iter_mut().filter(|event| is_removal(event)) {
            removal.impact = Some(todos::impact_of_removal(inventory, removal, before));
        }
        update_markers(lock, inventory, (before, &after), &found, cause == Cause::Watched);
        found.iter_mut().for_each(|event| event.acknowledged |= cause.makes_known(event));
        known.iter_mut().for_each(|event| event.acknowledged |= is_resolved(event, &found, before, &after));
        known.extend(found.iter().cloned());
        Ok(found)
    })?;
    if before.as_ref() != Some(&after) || !found.is_empty() {
        after.taken_at = format!("{now:.9}");
        record::save(&layout.snapshot(), &after)?;
    }
    let empty_bundles = after
        .bundles
        .iter()
        .filter_map(|(id, bundle)| Some((id.clone(), bundle.empty_since?.checked_add(STARTER_WAIT).ok()?)));
    Ok(Cycle { events: found, set_aside, empty_bundles: empty_bundles.collect() })
}

/// Whether an event no longer needs attention, because the draft was set up or the removed item is back.
fn is_resolved(event: &Event, found: &[Event], before: &Snapshot, after: &Snapshot) -> bool {
    let subject = event.subject();
    let is_draft = |snapshot: &Snapshot| snapshot.skills.get(&subject).map(|seen| seen.draft.is_some());
    match event.kind {
        EventKind::SkillAdded => {
            is_draft(before) == Some(true)
                && (is_draft(after) == Some(false) || after.has_skills_below(&subject))
        }
        EventKind::SkillRemoved | EventKind::BundleRemoved => {
            found.iter().any(|newer| newer.subject() == subject && !is_removal(newer))
        }
        EventKind::SkillRenamed | EventKind::BundleAdded => false,
    }
}

pub(crate) fn is_removal(event: &Event) -> bool {
    matches!(event.kind, EventKind::SkillRemoved | EventKind::BundleRemoved)
}

/// Markers are written only when something changes, so deleting one dismisses it. A marker that cannot be
/// written, as in a read-only folder, must not block the events.
fn update_markers(
    lock: &WriteLock,
    inventory: &Inventory,
    (before, after): (&Snapshot, &Snapshot),
    found: &[Event],
    seen: bool,
) {
    let mut results = Vec::new();
    for event in found.iter().filter(|event| !event.acknowledged) {
        if let Some(impact) = &event.impact {
            let was_skill = |id: &String| before.skills.get(id).is_some_and(|skill| skill.draft.is_none());
            let ids = todos::removed_ids(event)
                .into_iter()
                .filter(|id| was_skill(id) && (!seen || impact.breaks_something()));
            results.extend(ids.map(|id| todos::write_removal(lock, &id, event, impact)));
        } else if let Some(item) = inventory.item(&event.subject()).filter(|_| event.old_id.is_none()) {
            results.push(remove_stale_record(item.path()));
            results.extend(
                item.skills(inventory)
                    .iter()
                    .filter(|skill| skill.is_draft() && !is_checkout(skill))
                    .map(todos::write_new),
            );
        }
    }
    for skill in &inventory.skills {
        let missing = after.skills.get(&skill.id).map_or(&[][..], |now| &now.missing);
        let was_missing = before.skills.get(&skill.id).map_or(&[][..], |then| &then.missing);
        if missing.is_empty() {
            results.push(todos::clear(skill, TODO_BROKEN));
        } else if missing.iter().any(|name| !was_missing.contains(name)) {
            results.push(todos::write_broken(skill, missing));
        }
        if !skill.is_draft() {
            results.push(todos::clear(skill, TODO_NEW));
        }
    }
    for (id, _) in
        before.skills.iter().filter(|(id, seen)| seen.draft.is_some() && after.has_skills_below(id))
    {
        let inner = inventory
            .skills
            .iter()
            .find(|skill| skill.id.starts_with(&format!("{id}/")) && skill.linked_to.is_none());
        let category =
            inner.and_then(|skill| skill.path.ancestors().nth(skill.id[id.len()..].matches('/').count()));
        results.extend(category.map(|folder| todos::remove_or_rename(&folder.join(TODO_NEW))));
    }
    let returned =
        todos::removals(&lock.layout).into_iter().filter(|todo| inventory.skill(&todo.id).is_some());
    results.extend(returned.map(|todo| delete::proven(&todo.path, Proof::Within(&lock.layout.todos()))));
    results
        .into_iter()
        .filter_map(Result::err)
        .for_each(|failure| tracing::warn!(%failure, "cannot update a marker"));
}

/// A clone looks like a draft until its files are checked out, and must stay clean.
fn is_checkout(skill: &Skill) -> bool {
    skill.markers.link.is_none() && skill.path.join(".git").exists()
}

/// A folder that was moved back from the archive by hand still holds its record.
fn remove_stale_record(folder: &Path) -> Result<()> {
    let record = folder.join(ARCHIVE_META);
    if !folder.is_symlink() && archive_index::load(&record).is_some() {
        delete::proven(&record, Proof::Content(&read::bytes(&record, read::FILE_LIMIT).unwrap_or_default()))
    } else {
        Ok(())
    }
}
