//! The calls that only look. They change nothing under `plugins/`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::Skillkeep;
use crate::agents::{self, Agent};
use crate::error::{Error, ErrorCode, Result};
use crate::install::outdated::{self, UpdateCheck};
use crate::install::{stages, strays};
use crate::library::detail::{self, Detail};
use crate::library::files::{self, Document, FileEntry};
use crate::library::impact::{self, Edge, Impact};
use crate::library::model::{Inventory, split_id};
use crate::lifecycle::archive_index::{self, ArchiveEntry};
use crate::lifecycle::events::{self, Event};
use crate::lifecycle::history::{self, Operation};
use crate::lifecycle::migrate;
use crate::lifecycle::todos::{self, Todo};
use crate::mount::plan::{FolderPlan, Holding};
use crate::mount::{self, connect};
use crate::settings::Settings;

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
}

/// Whether one agent has one skill.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Presence {
    /// The agent's id.
    pub agent: String,
    /// The agent's name.
    pub name: String,
    /// Whether it has the skill.
    pub state: PresenceState,
    /// The entry through which it does, or that is in the way.
    pub path: Option<PathBuf>,
    /// The cause of a conflict.
    pub message: Option<String>,
}

/// Whether an agent has a skill.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PresenceState {
    /// Through our link.
    Mounted,
    /// The skill itself lives in the agent's folder.
    Original,
    /// The agent is not connected, but reads the folder of one that is.
    Shared,
    /// It should have it, and will once the mounts are next updated.
    Pending,
    /// Its folder is not as the switch says.
    Conflict,
    /// It does not have it, and should not.
    Off,
}

impl Skillkeep {
    /// One skill or bundle in full. Any unique short form of its id will do, here and elsewhere.
    pub fn show(&self, id: &str) -> Result<Detail> {
        let inventory = self.inventory()?;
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
        let inventory = self.inventory()?;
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
        let inventory = self.inventory()?;
        Ok(impact::of_losing(&inventory, &inventory.resolve_all(ids)?))
    }

    /// What a skill or bundle depends on or mentions, and what does so to it.
    pub fn neighbourhood(&self, id: &str) -> Result<Vec<Edge>> {
        let inventory = self.inventory()?;
        Ok(impact::neighbourhood(&inventory, inventory.resolve(id)?))
    }

    /// Every known agent, with what its folder holds now.
    pub fn agents(&self) -> Result<Vec<Agent>> {
        let (settings, mut plans) = self.mount_plans(&*self.inventory()?)?;
        for plan in &mut plans {
            plan.link.iter().for_each(|waiting| drop(plan.holdings.remove(&waiting.skill)));
        }
        Ok(self.agents_with(&settings, &plans))
    }

    /// Which agents have a skill. A bundle has no presence of its own.
    pub fn presence(&self, id: &str) -> Result<Vec<Presence>> {
        let inventory = self.inventory()?;
        let Some(skill) = inventory.skill(inventory.resolve(id)?.id()) else { return Ok(Vec::new()) };
        let (settings, plans) = self.mount_plans(&inventory)?;
        let presence = |agent: Agent| {
            let reads = |plan: &&FolderPlan| {
                agent
                    .path
                    .iter()
                    .chain(&agent.also_reads)
                    .any(|folder| connect::is_same_folder(folder, &plan.folder))
            };
            let (state, path, message) = match plans.iter().find(|plan| plan.agents.contains(&agent.id)) {
                Some(plan) => presence_in(plan, &skill.id),
                None if agent.detected => {
                    let mut elsewhere = plans.iter().filter(reads).map(|plan| presence_in(plan, &skill.id));
                    (
                        PresenceState::Shared,
                        elsewhere.find(|found| found.0 == PresenceState::Mounted)?.1,
                        None,
                    )
                }
                None => return None,
            };
            Some(Presence { agent: agent.id, name: agent.name, state, path, message })
        };
        Ok(self.agents_with(&settings, &[]).into_iter().filter_map(presence).collect())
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

    /// The last 500 operations, the newest first.
    pub fn history(&self) -> Result<Vec<Operation>> {
        self.require_settled()?;
        Ok(history::operations(&self.layout).map(|(operation, _)| operation).collect())
    }

    /// The age in days at which the watcher deletes archive entries, if it does.
    pub fn pruning(&self) -> Result<Option<u32>> {
        Ok(self.library_settings()?.prune_after_days)
    }

    pub(crate) fn overview(&self, inventory: Arc<Inventory>, plans: &[FolderPlan]) -> Result<Overview> {
        let settings = Settings::load(&self.host)?;
        let dismissed = settings.of_library(self.root()).dismissed;
        let strangers = plans
            .iter()
            .flat_map(|plan| &plan.strangers)
            .filter(|path| !dismissed.contains(*path) && path.is_dir());
        let (importable, unfinished) = strangers.cloned().partition(|path| strays::is_stray(path));
        Ok(Overview {
            importable,
            unfinished,
            updates: outdated::remembered(&self.layout, &inventory),
            stages: stages::ids(&self.layout),
            agents: self.agents_with(&settings, plans),
            events: events::read(&self.layout)?,
            todos: todos::list(&self.layout, &inventory),
            migratable: u32::try_from(migrate::waiting(&inventory, self.root())).unwrap_or(u32::MAX),
            prune_after_days: settings.of_library(self.root()).prune_after_days,
            inventory,
        })
    }

    pub(crate) fn mount_plans(&self, inventory: &Inventory) -> Result<(Settings, Vec<FolderPlan>)> {
        let settings = Settings::load(&self.host)?;
        let plans = mount::plan_all(&self.layout, inventory, &settings.of_library(self.root()));
        Ok((settings, plans))
    }

    fn agents_with(&self, settings: &Settings, plans: &[FolderPlan]) -> Vec<Agent> {
        let mut agents = agents::all(&self.host, settings, &settings.of_library(self.root()).connections);
        for agent in &mut agents {
            let Some(plan) = plans.iter().find(|plan| plan.agents.contains(&agent.id)) else { continue };
            agent.mounted = u32::try_from(plan.holdings.len()).unwrap_or(u32::MAX);
            agent.conflicts.clone_from(&plan.obstacles);
            agent.error.clone_from(&plan.error);
        }
        agents
    }

    /// A relative link leads where it did only from the place it had.
    fn archived_folder(&self, entry: &str) -> Result<PathBuf> {
        let entries = self.archive()?;
        let entry = archive_index::find(&entries, entry)?;
        let home = self.layout.absolute(&entry.original_path);
        Ok(entry
            .linked_to
            .as_ref()
            .map_or_else(|| entry.path.clone(), |target| home.parent().unwrap_or(Path::new("")).join(target)))
    }
}

fn presence_in(plan: &FolderPlan, skill: &str) -> (PresenceState, Option<PathBuf>, Option<String>) {
    if let Some(obstacle) = plan.obstacles.iter().find(|obstacle| obstacle.skill == skill) {
        return (PresenceState::Conflict, Some(obstacle.path.clone()), Some(obstacle.message.clone()));
    }
    match plan.holdings.get(skill) {
        Some(Holding::Link(path)) if plan.link.iter().any(|waiting| waiting.skill == skill) => {
            (PresenceState::Pending, Some(path.clone()), None)
        }
        Some(Holding::Link(path)) => (PresenceState::Mounted, Some(path.clone()), None),
        Some(Holding::Original(path)) => (PresenceState::Original, Some(path.clone()), None),
        None if plan.error.is_some() => {
            (PresenceState::Conflict, Some(plan.folder.clone()), plan.error.clone())
        }
        None => match plan.unlink.iter().find(|stale| stale.skill == skill) {
            Some(stale) => (PresenceState::Mounted, Some(stale.path.clone()), None),
            None => (PresenceState::Off, None, None),
        },
    }
}
