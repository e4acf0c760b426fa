//! Keeps a private file private when a sync writes a version of it elsewhere, since git carries no such modes.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::files::{Files, is_archived};
use crate::disk::plan::Plan;
use crate::disk::read;
use crate::library::model::last_part;

const OTHERS_READ: u32 = 0o044;

/// For the new files that may be versions of private ones, the mode that each may be no wider than.
///
/// A version is only sure to keep the file's name. In the archive it can be of any file, and in a bundle of one
/// that the sync removes.
pub(super) fn limits(plan: &Plan, now: &Files, merged: &Files) -> BTreeMap<String, u32> {
    let new = Vec::from_iter(merged.keys().filter(|path| !now.contains_key(*path)));
    let names = HashSet::<&str>::from_iter(new.iter().map(|path| name_of(path)));
    let (mut of_any, mut of_removed) = (HashMap::new(), HashMap::new());
    let in_plain_view = plan.layout.plugins().join("any");
    for path in now.keys().filter(|path| names.contains(name_of(path))) {
        let file = plan.layout.absolute(path);
        let mode = plan.mode(&file).map(|mode| mode & read::access_mask(&file, &in_plain_view));
        let Some(mode) = mode.filter(|mode| mode & OTHERS_READ != OTHERS_READ) else { continue };
        *of_any.entry(name_of(path)).or_insert(mode) &= mode;
        if !merged.contains_key(path) {
            *of_removed.entry(name_of(path)).or_insert(mode) &= mode;
        }
    }
    let limit =
        |path: &str| if is_archived(path) { &of_any } else { &of_removed }.get(name_of(path)).copied();
    new.into_iter().filter_map(|path| Some((path.clone(), limit(path)?))).collect()
}

/// The archive drops a leading dot.
fn name_of(path: &str) -> &str {
    last_part(path).trim_start_matches('.')
}
