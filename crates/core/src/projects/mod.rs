//! Folders with a set of skills of their own, which a lock file shares with a team.

pub(crate) mod choosing;
mod dependencies;
pub(crate) mod detectors;
pub(crate) mod lock;
mod mentions;
pub(crate) mod own;
pub(crate) mod pin;
pub(crate) mod pins;
pub(crate) mod renames;
pub(crate) mod suggest;
pub(crate) mod switching_on;
mod tree;
pub(crate) mod vendor;

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::disk::layout::{Layout, file_name, is_tool_folder};
use crate::disk::read;
use crate::library::model::Inventory;
use crate::platform::Host;
use crate::settings::{LibrarySettings, ProjectSettings};

/// How many folders around its old place are searched for a project that has moved.
const SEARCH_LIMIT: usize = 2000;

/// The library on this machine, with which a project's lock is compared.
#[derive(Clone, Copy)]
pub(crate) struct LocalLibrary<'a> {
    pub(crate) host: &'a Host,
    pub(crate) layout: &'a Layout,
    pub(crate) inventory: &'a Inventory,
}

/// A project's folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct ProjectEntry {
    /// The folder's name.
    pub name: String,
    /// Where it was added, with links resolved.
    pub path: PathBuf,
    /// Whether it is still there.
    pub state: ProjectState,
    /// Where it is now, if it has moved.
    pub moved_to: Option<PathBuf>,
}

/// Whether a project is where it was added.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ProjectState {
    /// The folder is still there.
    Present,
    /// The same folder was found nearby. Adding it there replaces this entry.
    Moved,
    /// It was not found.
    Gone,
}

pub(crate) fn entries(settings: &LibrarySettings) -> Vec<ProjectEntry> {
    settings.projects().map(|(path, project)| entry(path, project)).collect()
}

pub(crate) fn entry(path: &Path, project: &ProjectSettings) -> ProjectEntry {
    let (state, moved_to) = match path.is_dir() {
        true => (ProjectState::Present, None),
        false => search(path, project)
            .map_or((ProjectState::Gone, None), |found| (ProjectState::Moved, Some(found))),
    };
    ProjectEntry { name: file_name(path), path: path.to_owned(), state, moved_to }
}

pub(crate) fn is_same(folder: &Path, project: &ProjectSettings) -> bool {
    project.identity.is_some() && folder.metadata().ok().as_ref().and_then(read::identity) == project.identity
}

fn search(old: &Path, project: &ProjectSettings) -> Option<PathBuf> {
    let nearest = old.ancestors().find(|folder| folder.is_dir())?;
    let is_plain = |entry: &walkdir::DirEntry| {
        entry.file_type().is_dir() && !is_tool_folder(&entry.file_name().to_string_lossy())
    };
    let around = [(nearest, 1), (nearest, 2), (nearest.parent().unwrap_or(nearest), 2)].into_iter();
    let folders = around.flat_map(|(top, depth)| {
        walkdir::WalkDir::new(top).max_depth(depth).into_iter().filter_entry(is_plain).flatten()
    });
    folders.take(SEARCH_LIMIT).map(walkdir::DirEntry::into_path).find(|folder| is_same(folder, project))
}

/// The project that a working folder lies in: the nearest that is added or has a lock or a repository.
pub(crate) fn around<'a>(folder: &'a Path, settings: &LibrarySettings, home: &Path) -> &'a Path {
    let is_root = |above: &&Path| {
        settings.project(above).is_some()
            || [lock::FILE, lock::FOREIGN_FILE, ".git"].iter().any(|name| read::occupied(&above.join(name)))
    };
    folder.ancestors().take_while(|above| *above != home).find(is_root).unwrap_or(folder)
}
