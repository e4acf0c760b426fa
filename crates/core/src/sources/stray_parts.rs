//! Finds the commands, subagents and rules of a repository that belong to no plugin.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::offers::OfferedPart;
use crate::disk::layout::is_tool_folder;
use crate::disk::read;
use crate::formats::manifest::PART_FOLDERS;
use crate::library::layouts::SourcePart;
use crate::library::scan;

/// The whole repository, if it has such parts at its top. Their text may refer to any of its files.
pub(super) fn at_top(root: &Path) -> Option<SourcePart> {
    (!parts_in(root).is_empty()).then(|| SourcePart::whole(root))
}

/// Just the files of those at its top and in agents' dot-folders, which also hold their authors' settings.
pub(super) fn anywhere(root: &Path) -> Option<SourcePart> {
    let entries = read::entries(root).unwrap_or_default().into_iter();
    let dot_folders = entries
        .filter(|entry| entry.kind.is_dir() && entry.name.starts_with('.') && !is_tool_folder(&entry.name));
    let mut by_id: BTreeMap<String, (PathBuf, String)> = BTreeMap::new();
    for folder in [root.to_owned()].into_iter().chain(dot_folders.map(|entry| root.join(entry.name))) {
        // Each agent's folder usually repeats the same parts.
        for part in parts_in(&folder) {
            if let Some(file) = part.file_and_place() {
                by_id.entry(part.id).or_insert(file);
            }
        }
    }
    (!by_id.is_empty()).then(|| SourcePart { only: by_id.into_values().collect(), ..SourcePart::whole(root) })
}

fn parts_in(folder: &Path) -> Vec<OfferedPart> {
    let entries = read::entries(folder).unwrap_or_default();
    if !PART_FOLDERS.iter().any(|name| read::find(&entries, name).is_some()) {
        return Vec::new();
    }
    scan::as_bundle(folder, "source", None)
        .parts
        .iter()
        .map(OfferedPart::of)
        .filter(|part| part.alone)
        .collect()
}
