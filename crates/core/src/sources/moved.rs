//! Finds a skill or plugin whose folder is no longer where it was in its source.

use std::path::Path;

use crate::disk::layout::{below, file_name, is_tool_folder};
use crate::library::layouts::{self, SourcePart};
use crate::library::model::last_part;
use crate::sources::offers::Offer;

const DEPTH_LIMIT: usize = 10;

/// The one folder below `root` that has the name of the folder `old`, or declares the name `name`.
pub(super) fn find(root: &Path, old: &str, name: &str, is_skill: bool) -> Option<String> {
    let is_searched = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || (entry.file_type().is_dir() && !is_tool_folder(&entry.file_name().to_string_lossy()))
    };
    let rank = |folder: &Path| {
        let is_of_kind = if is_skill {
            layouts::skill_file(folder).is_some()
        } else {
            layouts::primary_manifest(folder).is_some()
        };
        let declared = is_of_kind
            .then(|| Offer::of(&SourcePart { is_skill, ..SourcePart::whole(folder) }, String::new()));
        let has_name = declared.is_some_and(|offer| offer.name == name);
        let has_folder_name = file_name(folder) == last_part(old) && (is_of_kind || !is_skill);
        // Copies for the repository's own agents are in dot-folders.
        let is_visible = !below(root, folder).split('/').any(|part| part.starts_with('.'));
        (has_name || has_folder_name).then_some((is_visible, has_name, has_folder_name))
    };
    let folders =
        walkdir::WalkDir::new(root).max_depth(DEPTH_LIMIT).into_iter().filter_entry(is_searched).flatten();
    let mut found = Vec::from_iter(folders.filter_map(|it| Some((rank(it.path())?, below(root, it.path())))));
    found.sort();
    let (best, folder) = found.pop()?;
    (folder != old && found.last().is_none_or(|(next, _)| *next != best)).then_some(folder)
}
