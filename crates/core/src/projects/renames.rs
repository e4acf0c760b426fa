//! Keeps a project's skills when they are renamed or moved in the library.

use std::path::Path;

use super::LocalLibrary;
use super::lock::{FILE, Lock};
use super::pin::Pin;
use super::pins::{ids_of, item_for};
use crate::disk::layout::file_name;
use crate::error::Result;
use crate::library::new_ids::NewIds;
use crate::plans::Proposal;

/// An entry with a source is found by that, and other people rely on its names, so it stays as it is. A skill
/// that leaves it, or gets another name in it, gains an entry of its own.
pub(crate) fn follow(
    proposal: &mut Proposal,
    project: &Path,
    library: LocalLibrary,
    new_ids: &NewIds,
) -> Result<()> {
    let Ok(old) = Lock::load(project, &[]) else { return Ok(()) };
    let (mut lock, inventory) = (old.clone(), library.inventory);
    let (mut rekeyed, mut loose, mut covered) = (Vec::new(), Vec::new(), Vec::new());
    for (key, pin) in &old.items {
        let Some(found) = item_for(key, pin, project, library) else { continue };
        let whole = new_ids.of(found.id());
        let is_covered =
            |id: &String| match id.strip_prefix(&whole).map(|rest| (rest, rest.strip_prefix('/'))) {
                Some((_, Some(below))) => pin.skills.is_empty() || pin.skills.contains(below),
                other => other.is_some_and(|(rest, _)| rest.is_empty()),
            };
        let used = ids_of(inventory, found, pin).into_iter().filter_map(|id| inventory.item(&id));
        for skill in used.flat_map(|item| item.skills(inventory)) {
            let new = new_ids.of(&skill.id);
            loose.extend((new != skill.id && !is_covered(&new)).then_some(new));
        }
        if pin.source.is_some() {
            covered.extend(pin.skills.iter().map(|below| format!("{whole}/{below}")));
        } else if key == found.id() && whole != *key {
            rekeyed.extend(lock.items.remove(key).map(|pin| (whole, pin)));
        }
    }
    for (key, pin) in rekeyed.into_iter().chain(loose.into_iter().map(|id| (id, Pin::default()))) {
        if !covered.contains(&key) {
            lock.items.entry(key).or_insert(pin);
        }
    }
    if lock == old {
        return Ok(());
    }
    proposal.notes.push(format!("this also changes `{FILE}` in the project {}", file_name(project)));
    lock.save(&mut proposal.plan, project)
}
