//! Keeps agents' folders, and their lists of MCP servers, in step with the library.
//!
//! Mounts are derived from a scan, so they need no journal or sync: the next run finishes whatever this
//! one could not. What agents edit in views and copies is collected before anything else is done to them.

pub(crate) mod apply;
pub(crate) mod connect;
pub(crate) mod eject;
mod exclude;
pub(crate) mod mirror;
mod names;
pub(crate) mod outline;
pub(crate) mod plan;
mod planner;
pub(crate) mod plugin;
pub(crate) mod presence;
pub(crate) mod projects;
mod readers;
mod repairs;
pub(crate) mod servers;
pub(crate) mod survey;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use self::plan::{Audience, FolderPlan};
use self::projects::ProjectItems;
use self::readers::Readers;
use self::servers::ConfigPlan;
use crate::agents::{self, Agent, CLAUDE};
use crate::disk::layout::Layout;
use crate::disk::read;
use crate::library::model::Inventory;
use crate::library::partial::PartialScan;
use crate::platform::Host;
use crate::settings::{LibrarySettings, Settings};

pub(crate) use self::names::RESERVED;

/// Everything that decides what is mounted.
pub(crate) struct MountInputs<'a> {
    pub(crate) host: &'a Host,
    pub(crate) layout: &'a Layout,
    pub(crate) inventory: &'a Inventory,
    pub(crate) settings: LibrarySettings,
    pub(crate) agents: Vec<Agent>,
    pub(crate) launcher: PathBuf,
    /// Plans as if all our mounts had been taken out first.
    pub(crate) is_afresh: bool,
    /// Set if `inventory` is that of a partial scan. The mounts of other bundles then stay as they are.
    pub(crate) partial: Option<&'a PartialScan>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Mounts {
    pub(crate) folders: Vec<FolderPlan>,
    pub(crate) projects: Vec<projects::ProjectPlan>,
    pub(crate) configs: Vec<ConfigPlan>,
    pub(crate) notes: Vec<String>,
}

impl<'a> MountInputs<'a> {
    pub(crate) fn new(
        host: &'a Host,
        layout: &'a Layout,
        inventory: &'a Inventory,
        all: &Settings,
        settings: LibrarySettings,
    ) -> Self {
        let launcher =
            all.launcher.clone().filter(|program| program.is_file()).or_else(|| host.program.clone());
        Self {
            agents: agents::all(host, all, &settings.connections),
            launcher: launcher.unwrap_or_else(|| "skillkeep".into()),
            is_afresh: false,
            partial: None,
            host,
            layout,
            inventory,
            settings,
        }
    }

    /// `projects` holds what each project's lock asks for, by the project's folder.
    pub(crate) fn plan(&self, projects: Vec<(&Path, ProjectItems)>) -> Mounts {
        let mut folders = self.audiences();
        // Claude Code comes last, because the names in its folder must suit the agents that also read it.
        folders.sort_by_key(|audience| audience.agents.iter().any(|agent| agent == CLAUDE));
        let surveys: Vec<_> = folders
            .iter()
            .map(|audience| survey::within(self.layout, &audience.folder, &audience.agents, self.partial))
            .collect();
        let mounted = surveys.iter().flatten().flat_map(|survey| &survey.ours).filter(|_| !self.is_afresh);
        let seniors: HashSet<String> =
            mounted.filter(|mount| names::is_plainest(mount)).map(|mount| mount.item.clone()).collect();
        let mut plans: Vec<FolderPlan> = Vec::new();
        for (audience, survey) in folders.into_iter().zip(surveys) {
            let reads_it = |agent: &&Agent| {
                agent.connected
                    && agent.also_reads.iter().any(|folder| read::is_same_folder(folder, &audience.folder))
            };
            let guests = self.agents.iter().filter(|_| audience.readers.takes_plugins).filter(reads_it);
            let mut guests = guests.filter_map(|agent| {
                Some((agent, plans.iter().find(|plan| plan.agents.contains(&agent.id))?))
            });
            let plan = planner::decide(self, &audience, survey, &seniors, guests.next_back());
            plans.push(plan);
        }
        Mounts {
            folders: plans,
            projects: projects.into_iter().map(|(root, items)| projects::plan(self, root, items)).collect(),
            configs: servers::plan(self),
            notes: Vec::new(),
        }
    }

    /// One for each real folder, however many connected agents share it.
    pub(crate) fn audiences(&self) -> Vec<Audience> {
        let mut sharing: BTreeMap<PathBuf, (PathBuf, Vec<String>)> = BTreeMap::new();
        for (agent, connection) in &self.settings.connections {
            let (_, agents) = sharing
                .entry(read::real_path_so_far(&connection.path))
                .or_insert_with(|| (connection.path.clone(), Vec::new()));
            agents.push(agent.clone());
        }
        for folder in self.settings.imported.keys().filter(|folder| folder.is_dir()) {
            sharing.entry(read::real_path_so_far(folder)).or_insert_with(|| (folder.clone(), Vec::new()));
        }
        let audience = |(folder, agents): (PathBuf, Vec<String>)| {
            let is_owner = |agent: &&Agent| match agents.is_empty() {
                true => {
                    agent.detected
                        && agent.path.as_ref().is_some_and(|own| read::is_same_folder(own, &folder))
                }
                false => agents.contains(&agent.id),
            };
            let owners: Vec<&Agent> = self.agents.iter().filter(is_owner).collect();
            let found = agents.iter().flat_map(|agent| &self.settings.connections[agent].found).cloned();
            let kept = imported_in(&self.settings.imported, &folder).into_iter().chain(found).collect();
            Audience { readers: Readers::of(&owners, !agents.is_empty()), kept, folder, agents, chosen: None }
        };
        sharing.into_values().map(audience).collect()
    }
}

/// The ids of the skills that were imported from this folder, by whichever path it was reached.
pub(crate) fn imported_in(imported: &BTreeMap<PathBuf, BTreeSet<String>>, folder: &Path) -> BTreeSet<String> {
    imported
        .iter()
        .filter(|(other, _)| read::is_same_folder(other, folder))
        .flat_map(|(_, skills)| skills.clone())
        .collect()
}
