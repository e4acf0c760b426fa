//! A library as git lists it, and which of its files are shared at all.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::disk::layout::{
    self, ACCEPTED_FINDINGS, ARCHIVE, ARCHIVE_META, ARCHIVED_DATA, INCOMING, MIRROR_MARKER, NOTE, PLUGINS,
    PROFILES, SENT, SKILL_FILE, SYNCED, THIS_MACHINE, TODO_BROKEN, TODO_NEW, TRASH,
};
use crate::library::model::last_part;
use crate::platform::{self, Choice, names};
use crate::sources::paths::{below, joined, parent, rest_of, upwards};

pub(super) const FILE: u32 = 0o100_644;
pub(super) const EXECUTABLE: u32 = 0o100_755;
pub(super) const LINK: u32 = 0o120_000;
/// Hosts refuse files that are much larger.
pub(super) const SIZE_LIMIT: u64 = 50 * 1024 * 1024;

const THE_ARCHIVE: &str = "the archive";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Blob {
    pub(super) mode: u32,
    pub(super) id: String,
}

/// By their paths from the library's root.
pub(super) type Files = BTreeMap<String, Blob>;

/// Whether machines share what is at this path. The same rule holds for what leaves and what arrives.
pub(super) fn is_shared(path: &str) -> bool {
    let is_plain = |name: &str| {
        let is_odd = |letter: char| letter.is_control() || letter == '\\';
        !matches!(name, "" | "." | "..") && !name.contains(is_odd)
    };
    let is_this_machines = |name: &str| {
        let lower = name.to_lowercase();
        layout::is_tool_folder(lower.trim_end_matches(['.', ' ']))
            || layout::is_junk(name)
            || ["venv", ARCHIVED_DATA, MIRROR_MARKER].contains(&lower.as_str())
            || [THIS_MACHINE, TODO_NEW, TODO_BROKEN].iter().any(|marker| name.ends_with(marker))
    };
    let is_in_place = match path.split_once('/') {
        Some((PROFILES, name)) => name.ends_with(".json") && !name.contains('/'),
        Some((PLUGINS, _)) => {
            ![INCOMING, TRASH, SYNCED, SENT].iter().any(|own| rest_of(&path.to_lowercase(), own).is_some())
        }
        _ => path == ACCEPTED_FINDINGS,
    };
    is_in_place && path.split('/').all(|name| is_plain(name) && !is_this_machines(name))
}

/// Whether this system can hold what another has at a path. What it cannot hold stays in the remote.
pub(super) fn can_hold(path: &str, mode: u32) -> bool {
    !(mode == LINK && platform::has(Choice::NoLinks))
        && path.split('/').all(|name| names::flaw_of(name).is_none() && !names::may_be_alias(name))
}

/// A link is shared only if it stays in its bundle. It may climb only at its start, or it could leave
/// through another link.
pub(super) fn is_shared_link(path: &str, target: &str) -> bool {
    let parts = Vec::from_iter(target.split('/').filter(|part| *part != "."));
    let climbs = parts.iter().take_while(|part| **part == "..").count();
    let above = if is_archived(path) { 4 } else { 3 };
    path.split('/').count() >= above + climbs
        && !target.is_empty()
        && !target.starts_with('/')
        && !target.contains(['\\', ':', '\0'])
        && !parts[climbs..].contains(&"..")
}

pub(super) fn is_archived(path: &str) -> bool {
    rest_of(path, ARCHIVE).is_some()
}

/// Whether somebody wrote it, unlike a switch or a record of ours.
pub(super) fn is_content(path: &str) -> bool {
    !layout::is_marker(last_part(path)) || path.ends_with(NOTE)
}

pub(super) fn has_folder(files: &Files, folder: &str) -> bool {
    below(files, folder).next().is_some()
}

/// The folder of the bundle that a path lies in.
pub(super) fn bundle_of(path: &str) -> Option<&str> {
    let (name, _) = rest_of(path, PLUGINS)?.split_once('/').filter(|(name, _)| !name.starts_with('.'))?;
    Some(&path[..PLUGINS.len() + 1 + name.len()])
}

/// The bundle or the archive's entry that a path lies in. Either can reach an agent.
pub(super) fn package_of<'a>(files: &Files, path: &'a str) -> Option<&'a str> {
    let inside =
        Vec::from_iter(upwards(parent(path)).take_while(|folder| is_archived(folder) && *folder != ARCHIVE));
    let entry = inside.iter().find(|folder| files.contains_key(&joined(folder, ARCHIVE_META)));
    entry.or(inside.last()).copied().or(bundle_of(path))
}

/// The paths at which the two differ.
pub(super) fn differing<'a>(one: &'a Files, other: &'a Files) -> BTreeSet<&'a String> {
    one.keys().chain(other.keys()).filter(|path| one.get(*path) != other.get(*path)).collect()
}

/// What differs, as the user knows it: by the id of each skill or bundle, or by the file outside those.
pub(super) fn changed_items(one: &Files, other: &Files) -> Vec<String> {
    let is_skill =
        |folder: &&str| [one, other].iter().any(|it| it.contains_key(&format!("{folder}/{SKILL_FILE}")));
    let item = |path: &String| match bundle_of(path) {
        _ if is_archived(path) => Some(THE_ARCHIVE.to_owned()),
        Some(bundle) => {
            let is_whole = has_folder(one, bundle) != has_folder(other, bundle);
            let folder = upwards(path).find(is_skill).filter(|_| !is_whole).unwrap_or(bundle);
            layout::id_at(Path::new(rest_of(folder, PLUGINS)?))
        }
        None => Some(path.clone()),
    };
    let mut items = BTreeSet::from_iter(differing(one, other).into_iter().filter_map(item));
    // Most changes to the archive only go with another change.
    if items.len() > 1 {
        items.remove(THE_ARCHIVE);
    }
    items.into_iter().collect()
}
