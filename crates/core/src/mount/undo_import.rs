//! Frees the place of an entry that the undo of an import gives back.
//!
//! The import left a link there. The mounts have since followed the switches, so the link may have gone, or have
//! made way for a view, a copy or another skill of that name.

use std::path::Path;

use super::{contents, mirror};
use crate::disk::layout::Layout;
use crate::disk::lock::WriteLock;
use crate::disk::plan::Plan;
use crate::disk::read;
use crate::disk::step::Step;
use crate::disk::write::parent;
use crate::error::Result;

/// Whether the step takes one of our links out of an agent's folder, or puts a folder in its place.
pub(crate) fn replaces_mount(layout: &Layout, step: &Step) -> bool {
    let fits = match step {
        Step::RemoveLink { target, .. } => is_ours(layout, target),
        step => matches!(step, Step::LinkToFolder { .. }),
    };
    fits && is_in_agent_folder(layout, &layout.absolute(step.paths().0))
}

/// Plans such a step for whichever mount is there now. Anything else in the place makes it fail.
pub(crate) fn plan(plan: &mut Plan, step: Step) -> Result<()> {
    let (layout, place) = (plan.layout, plan.layout.absolute(step.paths().0));
    let link = read::link_target(&place).ok().filter(|target| is_ours(layout, target));
    let swaps = match &step {
        Step::LinkToFolder { target, .. } => Some(layout.absolute(target)),
        _ => None,
    };
    // A swap leaves no moment without the skill, so what it can take over is left to it.
    let is_swapped =
        |target: &Path| swaps.as_ref().is_some_and(|own| own == target || target.starts_with(layout.views()));
    match (link, contents::our_copy(layout, &place)) {
        (Some(target), _) if !is_swapped(&target) => plan.remove_file(&place)?,
        (None, Some(copy)) if !is_swapped(&copy.target) => plan.assume_gone(&place),
        _ => {}
    }
    if swaps.is_some() || plan.exists(&place) { plan.push(step) } else { Ok(()) }
}

/// Removes the copies that `plan` has assumed to be gone. If the steps then fail, the next mount pass makes them again.
pub(crate) fn remove_copies(lock: &WriteLock, layout: &Layout, steps: &[Step]) -> Result<()> {
    for step in steps {
        let swapped = match step {
            Step::LinkToFolder { target, .. } => Some(layout.absolute(target)),
            Step::CreateLink { .. } => None,
            _ => continue,
        };
        let place = layout.absolute(step.paths().0);
        if is_in_agent_folder(layout, &place)
            && !place.is_symlink()
            && contents::our_copy(layout, &place).is_some_and(|copy| Some(copy.target) != swapped)
        {
            mirror::remove(lock, &place)?;
        }
    }
    Ok(())
}

fn is_ours(layout: &Layout, target: &Path) -> bool {
    target.starts_with(layout.plugins()) || target.starts_with(layout.views())
}

fn is_in_agent_folder(layout: &Layout, place: &Path) -> bool {
    layout.agent_folders.iter().any(|folder| folder == parent(place))
}
