//! The calls that only look. They change nothing under `plugins/`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::Skillkeep;
use crate::agents::Agent;
use crate::error::{Error, ErrorCode, Result};
use crate::health::{score, snapshots};
use crate::install::outdated::{self, UpdateCheck};
use crate::install::{stages, strays};
use crate::library::detail::{self, Detail};
use crate::library::files::{self, Document, FileEntry};
use crate::library::impact::{self, Edge, Impact};
use crate::library::model::{Inventory, split_id};
use crate::lifecycle::archive_index::{self, ArchiveEntry};
use crate::lifecycle::events::{self, Event};
use crate::lifecycle::history::{self, Operation};
use crate::lifecycle::kept_edits::{self, KeptEdit};
use crate::lifecycle::migrate;
use crate::lifecycle::profiles::{self, Profile};
use crate::lifecycle::todos::{self, Todo};
use crate::mount::Mounts;
use crate::projects::{self, ProjectEntry, lock};
use crate::settings::Settings;
use crate::words::count;

/// A library at one moment, with everything that a window shows at a glance.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Overview {
    /// Its skills and bundles.
    pub inventory: Arc<Inventory>,
    /// Every known agent.
    pub agents: Vec<Agent>,
    /// The oldest first.
    pub events: Vec<Event>,
    /// What is waiting for the user.
    pub todos: Vec<Todo>,
    /// How many entries of old central on/off lists a migration would take over.
    pub migratable: u32,
    /// The age in days at which the watcher deletes archive entries, if it does.
    pub prune_after_days: Option<u32>,
    /// The last answers of `outdated` that still hold.
    pub updates: Vec<UpdateCheck>,
    /// The ids of the stages that wait for a decision.
    pub stages: Vec<String>,
    /// Skills in connected agents' folders that could be imported, and have not been dismissed.
    pub importable: Vec<PathBuf>,
    /// Folders beside those that may become skills.
    #[serde(skip)]
    pub(crate) unfinished: Vec<PathBuf>,
    /// The ids of the bundles whose hooks or servers wait for approval.
    pub unapproved: Vec<String>,
    /// Edits from agents' folders that wait to be merged.
    pub edits: Vec<KeptEdit>,
    /// The grade when the health was last looked at.
    pub grade: Option<String>,
    /// The projects that have been added.
    pub projects: Vec<ProjectEntry>,
    /// The saved sets of switches.
    pub profiles: Vec<Profile>,
    /// The folders beyond the scan's in which a change matters to the mounts.
    #[serde(skip)]
    pub(crate) watched: Vec<PathBuf>,
    #[serde(skip)]
    pub(crate) configs: Vec<PathBuf>,
}

impl Skillkeep {
    /// One skill or bundle in full. Any unique short form of its id will do, here and elsewhere.
    pub fn show(&self, id: &str) -> Result<Detail> {
        let inventory = self.inventory_around(&[id])?;
        let item = inventory.resolve(id)?;
        detail::of(&inventory, item)
            .ok_or_else(|| Error::new(ErrorCode::UnknownId, format!("no skill or bundle named `{id}`")))
    }

    /// One file of a skill or bundle, of at most 2 MiB. A link that leaves the bundle is refused.
    pub fn read_file(&self, id: &str, file: &str) -> Result<Document> {
        files::open(&self.locate(id, Some(file))?, file)
    }

    /// The path to hand to an editor: the named file, else a skill's `SKILL.md`, else the folder.
    pub fn locate(&self, id: &str, file: Option<&str>) -> Result<PathBuf> {
        let inventory = self.inventory_around(&[id])?;
        let item = inventory.resolve(id)?;
        match file {
            Some(file) => {
                files::locate(item.path(), &self.layout.plugins().join(split_id(item.id()).0), file)
            }
            None => Ok(inventory
                .skill(item.id())
                .and_then(|skill| skill.file())
                .unwrap_or_else(|| item.path().to_owned())),
        }
    }

    /// Who would be affected if these were disabled or removed.
    pub fn impact(&self, ids: &[impl AsRef<str>]) -> Result<Impact> {
        let inventory = self.inventory_around(ids)?;
        Ok(impact::of_losing(&inventory, &inventory.resolve_all(ids)?))
    }

    /// What a skill or bundle depends on or mentions, and what does so to it.
    pub fn neighbourhood(&self, id: &str) -> Result<Vec<Edge>> {
        let inventory = self.inventory()?;
        Ok(impact::neighbourhood(&inventory, inventory.resolve(id)?))
    }

    /// The events on file, the oldest first.
    pub fn events(&self) -> Result<Vec<Event>> {
        self.layout.require_plugins()?;
        events::read(&self.layout)
    }

    /// What is waiting for the user.
    pub fn todos(&self) -> Result<Vec<Todo>> {
        Ok(todos::list(&self.layout, &*self.inventory()?))
    }

    /// The archive, the newest first.
    pub fn archive(&self) -> Result<Vec<ArchiveEntry>> {
        self.require_settled()?;
        archive_index::list(&self.layout)
    }

    /// The files of an archive entry.
    pub fn archived_files(&self, entry: &str) -> Result<Vec<FileEntry>> {
        Ok(files::list(&self.archived_folder(entry)?))
    }

    /// One file of an archive entry.
    pub fn read_archived_file(&self, entry: &str, file: &str) -> Result<Document> {
        let folder = self.archived_folder(entry)?;
        files::open(&files::locate(&folder, &folder, file)?, file)
    }

    /// The edits from agents' views and copies that wait to be merged.
    pub fn kept_edits(&self) -> Result<Vec<KeptEdit>> {
        self.require_settled()?;
        Ok(kept_edits::list(&self.layout))
    }

    /// A unified diff from the library's file to one of them.
    pub fn kept_edit_diff(&self, id: &str) -> Result<String> {
        kept_edits::diff(&self.layout, id)
    }

    /// The user's last 500 operations and the latest automatic ones, the newest first.
    pub fn history(&self) -> Result<Vec<Operation>> {
        self.require_settled()?;
        Ok(history::operations(&self.host, &self.layout)?.flatten().map(|(operation, _)| operation).collect())
    }

    /// The age in days at which the watcher deletes archive entries, if it does.
    pub fn pruning(&self) -> Result<Option<u32>> {
        Ok(self.library_settings()?.prune_after_days)
    }

    pub(crate) fn overview(&self, inventory: Arc<Inventory>, mounts: &Mounts) -> Result<Overview> {
        let settings = Settings::load(&self.host)?;
        let own = settings.of_library(self.root());
        let strangers = mounts
            .folders
            .iter()
            .flat_map(|plan| &plan.strangers)
            .filter(|path| !own.dismissed.contains(*path) && path.is_dir());
        let (importable, unfinished) = strangers.cloned().partition(|path| strays::is_stray(path));
        let in_projects = || mounts.projects.iter().flat_map(|project| &project.folders);
        let of_parts = inventory.bundles.iter().flat_map(|bundle| &bundle.parts().folders);
        Ok(Overview {
            importable,
            unfinished,
            updates: outdated::remembered(&self.layout, &inventory),
            stages: stages::ids(&self.layout),
            agents: self.agents_with(&settings, mounts),
            unapproved: super::approvals::unapproved(&inventory, &own),
            grade: snapshots::all(&self.layout).next_back().map(|last| score::grade(last.score).to_owned()),
            edits: kept_edits::list(&self.layout),
            projects: projects::entries(&own),
            profiles: profiles::all(&self.layout, &inventory),
            watched: of_parts
                .chain(mounts.folders.iter().chain(in_projects()).flat_map(|plan| &plan.watched))
                .cloned()
                .collect(),
            configs: mounts
                .configs
                .iter()
                .filter(|plan| plan.is_in_use())
                .map(|plan| plan.file.clone())
                .chain(in_projects().map(|plan| plan.folder.clone()))
                .chain(
                    own.projects
                        .keys()
                        .flat_map(|root| [lock::FILE, lock::FOREIGN_FILE].map(|name| root.join(name))),
                )
                .chain(profiles::files(&self.layout))
                .collect(),
            events: events::read(&self.layout)?,
            todos: todos::list(&self.layout, &inventory),
            migratable: count(migrate::waiting(&inventory, self.root())),
            prune_after_days: own.prune_after_days,
            inventory,
        })
    }

    /// A relative link leads where it did only from the place it had.
    fn archived_folder(&self, entry: &str) -> Result<PathBuf> {
        let entries = self.archive()?;
        let entry = archive_index::find(&entries, entry)?;
        if entry.linked_to.is_none() && entry.path.is_file() {
            return Ok(entry.holder().to_owned());
        }
        let home = self.layout.absolute(&entry.original_path);
        Ok(entry
            .linked_to
            .as_ref()
            .map_or_else(|| entry.path.clone(), |target| home.parent().unwrap_or(Path::new("")).join(target)))
    }
}
