//! What agents find in a skill's subfolders. A listing does not need it, so it is read on first use.

use std::path::Path;
use std::sync::OnceLock;

use crate::disk::layout::{SKILL_FILE, is_tool_folder, slashed};
use crate::disk::read::Entry;
use crate::disk::text;
use crate::formats::invocation::{POLICY_FILE, POLICY_FOLDER, Policy};

/// How many entries of one skill are searched for other skills.
const SEARCH_LIMIT: usize = 5000;

/// The app keeps one for each skill, so it holds no path or name unless something was found.
#[derive(Debug, Clone, Default)]
pub(crate) struct Inside {
    has_subfolders: bool,
    pub(super) has_policy_folder: bool,
    policy: OnceLock<Option<Policy>>,
    skills: OnceLock<Box<[String]>>,
}

impl PartialEq for Inside {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Inside {
    pub(super) fn of(entries: &[Entry]) -> Self {
        let folders = || entries.iter().filter(|entry| !entry.kind.is_file() && is_searched(&entry.name));
        Self {
            has_subfolders: folders().next().is_some(),
            has_policy_folder: folders().any(|entry| entry.name == POLICY_FOLDER),
            ..Self::default()
        }
    }

    pub(super) fn policy(&self, root: &Path) -> Option<Policy> {
        let read = || Some(Policy::read(&text::read(&root.join(POLICY_FILE)).ok()?));
        self.has_policy_folder.then(|| *self.policy.get_or_init(read))?
    }

    pub(super) fn skill_files(&self, root: &Path) -> &[String] {
        if self.has_subfolders { self.skills.get_or_init(|| search(root)) } else { &[] }
    }
}

fn search(root: &Path) -> Box<[String]> {
    let walk = |follows_links: bool| {
        let walk = walkdir::WalkDir::new(root).min_depth(1).follow_links(follows_links).into_iter();
        let entries = walk.filter_entry(|entry| entry.file_name().to_str().is_some_and(is_searched));
        Vec::from_iter(entries.take(SEARCH_LIMIT).flatten())
    };
    // A walk that follows links first resolves the whole path of its root, which costs more than the rest.
    let entries = Some(walk(false)).filter(|entries| !entries.iter().any(|entry| entry.path_is_symlink()));
    let files = (entries.unwrap_or_else(|| walk(true)).into_iter())
        .filter(|entry| entry.depth() > 1 && entry.file_name() == SKILL_FILE && entry.file_type().is_file());
    let mut found =
        Vec::from_iter(files.filter_map(|file| Some(slashed(file.path().strip_prefix(root).ok()?))));
    found.sort();
    found.into()
}

fn is_searched(name: &str) -> bool {
    !name.starts_with('.') && !is_tool_folder(name)
}
