//! Bundles whose skills lie directly in their folder, with no `skills/` level.

use std::path::PathBuf;

use super::model::{Bundle, Inventory};
use crate::disk::layout::SKILLS;

/// The bundle's folder, if it is such a bundle. A new skill must go beside the others, because a skill in
/// `skills/` would hide them.
pub(crate) fn folder_of(inventory: &Inventory, bundle: &Bundle) -> Option<PathBuf> {
    let first = inventory.skills_of(&bundle.id).iter().find(|skill| !skill.is_draft())?;
    let top = first.path.strip_prefix(&bundle.path).ok()?.iter().next()?;
    let is_listed = !bundle.manifest.formats.is_empty() || !bundle.manifest.skills.is_empty();
    (!is_listed && !top.eq_ignore_ascii_case(SKILLS)).then(|| bundle.path.clone())
}
