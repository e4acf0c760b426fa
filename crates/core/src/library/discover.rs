//! Finds the folders of one bundle that are skills or drafts.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::de::IgnoredAny;

use super::markers::{Markers, is_marker_folder};
use super::model::{Inventory, Problem};
use super::provenance::{self, Receipt};
use crate::disk::layout::{
    DASHBOARD_FILE, PROVENANCE, SKILL_FILE, SKILLS, TODO_NEW, is_marker, is_tool_folder, slashed,
};
use crate::disk::read::{self, Entry};
use crate::error::plain_cause;
use crate::formats::manifest::{AGENT_PLUGINS, Manifest};

/// How many folders down from `skills/` a skill may be.
const DEPTH_LIMIT: usize = 6;
/// How many folders without a skill are searched below one child of `skills/`.
const SEARCH_LIMIT: usize = 2000;

/// A folder that has been listed.
#[derive(Debug, Clone)]
pub(super) struct Folder {
    pub(super) path: PathBuf,
    /// `path` with links resolved, if there is a link on the way.
    pub(super) real: Option<PathBuf>,
    pub(super) entries: Vec<Entry>,
    pub(super) markers: Markers,
}

impl Folder {
    pub(super) fn skill_file(&self) -> Option<&Entry> {
        read::find(&self.entries, SKILL_FILE)
    }

    pub(super) fn real_path(&self) -> &Path {
        self.real.as_deref().unwrap_or(&self.path)
    }

    pub(super) fn linked_to(&self) -> Option<String> {
        self.markers.link.as_ref().map(|_| self.real_path().to_string_lossy().into_owned())
    }

    /// A provenance marker inside a linked checkout must not let an update replace that checkout.
    pub(super) fn receipt(&self) -> crate::error::Result<Option<Receipt<IgnoredAny>>> {
        if self.markers.link.is_none() && self.markers.has(PROVENANCE) {
            provenance::load_without_files(&self.path)
        } else {
            Ok(None)
        }
    }

    fn has(&self, name: &str) -> bool {
        read::find(&self.entries, name).is_some()
    }
}

/// One bundle's walk, which gathers problems and the folders it depends on as it goes.
pub(super) struct Walk<'a> {
    plugins: &'a Folder,
    pub(super) bundle: &'a str,
    pub(super) notes: Inventory,
    /// The real paths of the linked folders that have been searched.
    searched: HashSet<PathBuf>,
    allowance: usize,
}

impl<'a> Walk<'a> {
    pub(super) fn new(plugins: &'a Folder, bundle: &'a str) -> Self {
        Self {
            plugins,
            bundle,
            notes: Inventory::default(),
            searched: HashSet::new(),
            allowance: SEARCH_LIMIT,
        }
    }

    pub(super) fn problem(&mut self, path: &Path, message: impl Into<String>) {
        self.notes.problems.push(Problem::new(self.bundle, path.to_owned(), message));
    }

    pub(super) fn unreadable(&mut self, path: &Path, message: String) {
        self.problem(path, message);
        self.notes.unreadable.push(path.to_owned());
    }

    /// Lists a child of `parent`, if it is a folder that could hold skills.
    pub(super) fn enter(&mut self, parent: &Folder, entry: &Entry) -> Option<Folder> {
        self.enter_listed(parent, entry, None)
    }

    /// The same for a child that may have been listed already.
    fn enter_listed(
        &mut self,
        parent: &Folder,
        entry: &Entry,
        listing: Option<io::Result<Vec<Entry>>>,
    ) -> Option<Folder> {
        let path = parent.path.join(&entry.name);
        let is_link = entry.kind.is_symlink();
        if !(is_link || entry.kind.is_dir()) || is_tool_folder(&entry.name) || is_marker(&entry.name) {
            return None;
        }
        if is_marker_folder(&entry.name) {
            self.notes.folders.extend(marker_folders(&path));
            return None;
        }
        if !entry.exact {
            self.problem(&path, "the folder's name is not valid Unicode; rename it");
            return None;
        }
        let real = if is_link {
            Some(self.follow(parent, &path)?)
        } else {
            parent.real.as_ref().map(|real| real.join(&entry.name))
        };
        let entries = match listing.unwrap_or_else(|| read::entries(&path)) {
            Ok(entries) => entries,
            Err(cause) if read::is_absent(&cause) => return None,
            Err(cause) => {
                self.unreadable(&path, format!("the folder cannot be read: {}", plain_cause(&cause)));
                return None;
            }
        };
        if entries.iter().any(|entry| entry.name == "pyvenv.cfg" || entry.name == "conda-meta") {
            return None;
        }
        self.notes.folders.push(real.clone().unwrap_or_else(|| parent.real_path().join(&entry.name)));
        let link = parent.markers.link.as_deref().or(is_link.then_some(&path));
        let markers = Markers::find(&path, &entries, link, is_link.then_some(&parent.entries));
        Some(Folder { path, real, entries, markers })
    }

    fn follow(&mut self, parent: &Folder, link: &Path) -> Option<PathBuf> {
        let target = read::link_target(link).unwrap_or_default();
        // An agent's folder can be linked into the library. What we mounted there is no new skill.
        if parent.markers.link.is_some() && target.starts_with(&self.plugins.path) {
            return None;
        }
        let real = read::real_path(link)
            .inspect_err(|cause| self.unreadable(link, broken_link(&target, cause)))
            .ok()?;
        let here = read::real_path(&parent.path).unwrap_or_default();
        if here.starts_with(&real) || self.plugins.path.starts_with(&real) {
            self.problem(link, "the link points to a folder that contains it, so it is not followed");
            return None;
        }
        Some(real)
    }

    /// The bundle's skills and drafts, each with its id.
    pub(super) fn skills(&mut self, root: &Folder, manifest: &Manifest) -> Vec<(String, Folder)> {
        let listed: Vec<&str> =
            manifest.skills.iter().map(String::as_str).filter(|path| *path != SKILLS).collect();
        let direct_only = !listed.is_empty() || manifest.formats.contains(&AGENT_PLUGINS);
        let mut found = Vec::new();
        let skills = read::find(&root.entries, SKILLS).and_then(|entry| self.enter(root, entry));
        if let Some(skills) = &skills {
            let list =
                |entry: &Entry| entry.kind.is_dir().then(|| read::entries(&skills.path.join(&entry.name)));
            let listings: Vec<_> = skills.entries.par_iter().with_min_len(64).map(list).collect();
            for (entry, listing) in skills.entries.iter().zip(listings) {
                let Some(child) = self.enter_listed(skills, entry, listing) else { continue };
                self.allowance = SEARCH_LIMIT;
                let mut below = Vec::new();
                self.search(child, 1, &mut below);
                found.extend(
                    below
                        .into_iter()
                        .filter(|folder| !direct_only || folder.path.parent() == Some(&skills.path)),
                );
            }
        }
        for path in listed {
            self.add_listed(root, path, &mut found);
        }

        let has_skills = found.iter().any(|folder| folder.skill_file().is_some());
        if !has_skills && root.skill_file().is_some() && !manifest.formats.contains(&AGENT_PLUGINS) {
            found = vec![root.clone()];
        } else if !has_skills && self.may_have_loose_skills(root, manifest) {
            found.extend(self.loose_skills(root));
        } else if !has_skills {
            self.note_misplaced(root);
        }
        if root.markers.has(PROVENANCE) {
            found.retain(|folder| folder.skill_file().is_some());
        }
        self.identify(root, skills.as_ref(), found)
    }

    /// Adds `folder` if it is a skill, else the skills below it, else itself as a draft.
    fn search(&mut self, folder: Folder, depth: usize, found: &mut Vec<Folder>) {
        let is_hidden = folder.path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if folder.skill_file().is_some() {
            found.extend((!is_hidden).then_some(folder));
            return;
        }
        if folder.real.as_ref().is_some_and(|real| !self.searched.insert(real.clone()))
            || folder.path.ends_with("venv")
        {
            return;
        }
        let (mut below, unreadable_before) = (Vec::new(), self.notes.unreadable.len());
        for entry in folder.entries.iter().filter(|entry| !entry.kind.is_file()) {
            if depth == DEPTH_LIMIT || self.allowance == 0 {
                self.note_search_limit(&folder.path);
                break;
            }
            if let Some(child) = self.enter(&folder, entry) {
                self.allowance -= usize::from(child.skill_file().is_none());
                self.search(child, depth + 1, &mut below);
            }
        }
        if below.iter().any(|folder| folder.skill_file().is_some()) {
            found.append(&mut below);
        } else if !is_hidden
            && self.notes.unreadable.len() == unreadable_before
            && (depth == 1 || looks_like_draft(&folder))
        {
            found.push(folder);
        }
    }

    fn note_search_limit(&mut self, folder: &Path) {
        let message = format!(
            "the search for skills stops here, at its limit of {DEPTH_LIMIT} levels or {SEARCH_LIMIT} folders"
        );
        if self.notes.problems.last().is_none_or(|last| last.message != message) {
            self.problem(folder, message);
        }
    }

    /// A listed path is one skill, or a folder of skills.
    fn add_listed(&mut self, root: &Folder, listed: &str, found: &mut Vec<Folder>) {
        let path = root.path.join(listed);
        let mut parts = listed.split('/').filter(|part| !part.is_empty());
        let reached = parts
            .try_fold(root.clone(), |folder, part| self.enter(&folder, read::find(&folder.entries, part)?));
        match reached {
            Some(folder) if folder.skill_file().is_some() => found.push(folder),
            Some(folder) => {
                let children = folder.entries.iter().filter_map(|entry| self.enter(&folder, entry));
                found.extend(children.filter(|child| child.skill_file().is_some()));
            }
            None if self.notes.is_unreadable(&path) => {}
            // Uninstalling a skill cannot take it out of the list in a marketplace's entry.
            None if root.receipt().is_ok_and(|own| own.is_some_and(|own| own.definition.is_some())) => {}
            None => self.problem(&path, "the manifest lists this skill, but its folder does not exist"),
        }
    }

    /// Only a plain folder in the library may. A plugin says where its skills are, and the loose skills of a
    /// source are gathered into `skills/` when they are installed.
    fn may_have_loose_skills(&self, root: &Folder, manifest: &Manifest) -> bool {
        manifest.formats.is_empty()
            && manifest.skills.is_empty()
            && !root.markers.has(PROVENANCE)
            && self.plugins.entries.iter().any(|entry| entry.name == self.bundle)
    }

    /// The skills directly in the bundle's folder, or in a category there.
    fn loose_skills(&mut self, root: &Folder) -> Vec<Folder> {
        let is_searched =
            |entry: &&Entry| !entry.name.starts_with('.') && !entry.name.eq_ignore_ascii_case(SKILLS);
        let mut found = Vec::new();
        for entry in root.entries.iter().filter(is_searched) {
            match self.enter(root, entry) {
                Some(skill) if skill.skill_file().is_some() => found.push(skill),
                Some(category) => {
                    let children = category
                        .entries
                        .iter()
                        .filter(is_searched)
                        .filter_map(|it| self.enter(&category, it));
                    found.extend(children.filter(|child| child.skill_file().is_some()));
                }
                None => {}
            }
        }
        found
    }

    /// Without this, a skill that was put directly in a plugin's folder would be ignored with no message.
    fn note_misplaced(&mut self, root: &Folder) {
        let candidates =
            root.entries.iter().filter(|entry| entry.kind.is_dir() && !entry.name.starts_with('.'));
        for path in
            candidates.map(|entry| root.path.join(&entry.name)).filter(|path| path.join(SKILL_FILE).is_file())
        {
            self.problem(
                &path,
                format!(
                    "this folder has a {SKILL_FILE}, but a skill belongs in `{}/{SKILLS}/<name>/`",
                    self.bundle
                ),
            );
        }
    }

    fn identify(
        &mut self,
        root: &Folder,
        skills: Option<&Folder>,
        found: Vec<Folder>,
    ) -> Vec<(String, Folder)> {
        let id_of = |folder: &Folder| {
            let below = skills
                .and_then(|skills| folder.path.strip_prefix(&skills.path).ok())
                .or_else(|| folder.path.strip_prefix(&root.path).ok());
            match below.map(slashed).unwrap_or_default().as_str() {
                "" => self.bundle.to_owned(),
                below => format!("{}/{below}", self.bundle),
            }
        };
        let mut named: Vec<(String, Folder)> =
            found.into_iter().map(|folder| (id_of(&folder), folder)).collect();
        named.sort_by(|a, b| a.0.cmp(&b.0));
        named.dedup_by(|(id, later), (kept_id, kept)| {
            if id == kept_id && later.path != kept.path {
                self.problem(&later.path, format!("`{id}` is already the id of `{}`", kept.path.display()));
            }
            id == kept_id
        });
        named
    }
}

/// Beside the skills of a category, a folder of other files is shared material rather than a draft.
fn looks_like_draft(folder: &Folder) -> bool {
    folder.has(DASHBOARD_FILE)
        || folder.markers.has(TODO_NEW)
        || folder.entries.iter().all(|entry| is_marker(&entry.name))
}

fn broken_link(target: &Path, cause: &io::Error) -> String {
    let reason =
        if read::is_absent(cause) { "the target does not exist".to_owned() } else { plain_cause(cause) };
    format!("the link to `{}` cannot be followed: {reason}", target.display())
}

pub(super) fn marker_folders(marker_folder: &Path) -> impl Iterator<Item = PathBuf> {
    walkdir::WalkDir::new(marker_folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_dir())
        .map(walkdir::DirEntry::into_path)
}
