//! The steps that take a switch's marker files away, or move them.

use std::path::{Path, PathBuf};

use crate::disk::plan::Plan;
use crate::disk::write::parent;
use crate::error::Result;
use crate::library::resolve::Item;

/// Writes an empty marker of this name, or removes it, unless that is so already.
pub(crate) fn set_marker(plan: &mut Plan, item: Item, marker: &str, is_set: bool) -> Result<()> {
    match (is_set, item.markers().has(marker)) {
        (true, false) => plan.create_file(&item.markers().place(item.path(), marker), ""),
        (false, true) => remove_marker(plan, item, marker),
        _ => Ok(()),
    }
}

/// Removes every marker of this name, and the folders that only held one.
pub(crate) fn remove_marker(plan: &mut Plan, item: Item, marker: &str) -> Result<()> {
    for path in item.markers().all(marker) {
        plan.remove_file(path)?;
        if let Some(link) = item.markers().link_above(item.path()).filter(|link| !path.starts_with(link)) {
            plan.remove_empty_folders(parent(path), parent(link))?;
        } else if let Item::Part(part) = item {
            plan.remove_empty_folders(parent(path), &plan.layout.plugins().join(&part.bundle))?;
        }
    }
    Ok(())
}

/// Removes the `unwanted` markers, and then writes each `wanted` one unless it is there.
pub(crate) fn write_markers(
    plan: &mut Plan,
    unwanted: &[&Path],
    wanted: Vec<(PathBuf, Vec<u8>)>,
) -> Result<()> {
    unwanted.iter().try_for_each(|marker| plan.remove_file(marker))?;
    for (marker, content) in wanted {
        if !plan.exists(&marker) {
            plan.create_file(&marker, content)?;
        }
    }
    Ok(())
}
