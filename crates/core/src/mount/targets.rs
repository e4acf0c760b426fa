//! The folders that get mounts, each with the agents that it is for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::inputs::MountInputs;
use super::needs::FolderNeeds;
use super::readers::{Readers, imported_in};
use crate::agents::{Agent, Duplicates};
use crate::disk::read;
use crate::words::listed;

/// One real folder, however many agents share it.
#[derive(Debug)]
pub(crate) struct TargetFolder {
    pub(crate) folder: PathBuf,
    /// The ids of the connected agents. With none, the folder keeps `preexisting` and gets nothing else.
    pub(super) agents: Vec<String>,
    /// Who the folder belongs to, for messages.
    pub(crate) owner_names: String,
    pub(super) needs: FolderNeeds,
    /// For a skill with an entry of its own: also what the agents need that rely on this folder besides their own.
    pub(super) entry_needs: FolderNeeds,
    /// The other folders on which all its agents rely. A skill that is in one of those gets no entry here.
    pub(super) also_read: Vec<PathBuf>,
    /// The skills that the folder had before we came. None is hidden in a plugin, so that its `/name` works.
    pub(super) preexisting: BTreeSet<String>,
    /// Those of them that keep their entry here even if the agents also find them in another folder.
    pub(super) pinned: BTreeSet<String>,
    /// Whose switches the folder follows, if it has no `agents`.
    pub(super) readers: Readers,
    /// In a project, the ids of the skills and whole bundles that the project uses.
    pub(super) project_items: Option<BTreeSet<String>>,
}

impl TargetFolder {
    /// `owners` are the connected `agents`, or if there are none, the installed agents whose folder it is.
    pub(super) fn new(inputs: &MountInputs, folder: PathBuf, agents: Vec<String>, owners: &[&Agent]) -> Self {
        let names = listed(&Vec::from_iter(owners.iter().map(|agent| &agent.name)));
        let is_reader = |agent: &&Agent| {
            agent.connected
                && !agents.contains(&agent.id)
                && agent.also_reads.iter().any(|other| {
                    // In a project it is taken to read the folders of the same agents as outside.
                    read::is_same_folder(other, &folder)
                        || owners.iter().any(|owner| owner.owns(other) && !owner.owns(&folder))
                })
        };
        let readers: Vec<&Agent> = inputs.agents.iter().filter(is_reader).collect();
        let mut needs = FolderNeeds::of(owners, !agents.is_empty());
        needs.hides_nested_skills |=
            needs.wants_repairs && readers.iter().any(|agent| agent.capabilities().finds_nested_skills);
        let guests =
            readers.into_iter().filter(|agent| agent.reads(&folder) && relies_on(inputs, agent, &folder));
        let keepers = owners.iter().filter(|agent| agent.connected || agents.is_empty());
        let also_read = keepers.take(1).flat_map(|agent| {
            agent.also_reads.iter().filter(|other| agent.owns(&folder) && relies_on(inputs, agent, other))
        });
        Self {
            entry_needs: needs.with_guests(&Vec::from_iter(guests)),
            also_read: also_read.cloned().collect(),
            owner_names: if names.is_empty() { "an agent".to_owned() } else { names },
            needs,
            preexisting: BTreeSet::new(),
            pinned: BTreeSet::new(),
            readers: Readers::default(),
            project_items: None,
            folder,
            agents,
        }
    }

    pub(super) fn reads(&self, other: &Path) -> bool {
        self.also_read.iter().any(|folder| read::is_same_folder(folder, other))
    }
}

/// Whether an agent goes without its own entry for a skill that is in this other folder. That takes
/// every agent with which it shares its own to find the skill there, and one of them to mind seeing it twice.
fn relies_on(inputs: &MountInputs, agent: &Agent, other: &Path) -> bool {
    let shares = |it: &&Agent| {
        let is_alike = if agent.connected { it.connected } else { it.detected };
        is_alike && it.path.as_ref().is_some_and(|own| agent.owns(own))
    };
    let sharing: Vec<&Agent> = inputs.agents.iter().filter(shares).collect();
    !agent.owns(other)
        && sharing.iter().all(|it| it.follows_links && it.reads(other))
        && sharing.iter().any(|it| it.capabilities().duplicates != Duplicates::Merged)
}

/// The folders of the connected agents, and those that skills were imported from.
pub(crate) fn outside_projects(inputs: &MountInputs) -> Vec<TargetFolder> {
    let settings = &inputs.settings;
    let mut by_real_path: BTreeMap<PathBuf, (PathBuf, Vec<String>)> = BTreeMap::new();
    for (agent, connection) in &settings.connections {
        let (_, agents) = by_real_path
            .entry(read::real_path_so_far(&connection.path))
            .or_insert_with(|| (connection.path.clone(), Vec::new()));
        agents.push(agent.clone());
    }
    for folder in settings.imported.keys().filter(|folder| folder.is_dir()) {
        by_real_path.entry(read::real_path_so_far(folder)).or_insert_with(|| (folder.clone(), Vec::new()));
    }
    let target = |(folder, agents): (PathBuf, Vec<String>)| {
        let is_owner = |agent: &&Agent| match agents.is_empty() {
            true => agent.detected && agent.owns(&folder),
            false => agents.contains(&agent.id),
        };
        let owners: Vec<&Agent> = inputs.agents.iter().filter(is_owner).collect();
        let found = agents.iter().flat_map(|agent| &settings.connections[agent].found).cloned();
        let imported = imported_in(&settings.imported, &folder);
        let preexisting = BTreeSet::from_iter(imported.iter().cloned().chain(found));
        let readers = if agents.is_empty() { Readers::of(inputs, &folder) } else { Readers::default() };
        let target = TargetFolder::new(inputs, folder, agents, &owners);
        // The user's own links stay. So do imported ones, if an agent that gets no mounts could not do without them.
        let would_miss = |agent: &Agent| {
            agent.detected
                && !agent.connected
                && agent.reads(&target.folder)
                && !target.also_read.iter().all(|other| agent.reads(other))
        };
        let pinned =
            if inputs.agents.iter().any(would_miss) { preexisting.clone() } else { &preexisting - &imported };
        TargetFolder { preexisting, pinned, readers, ..target }
    };
    by_real_path.into_values().map(target).collect()
}
