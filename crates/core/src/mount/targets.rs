//! The folders that get mounts, each with the agents that it is for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::inputs::MountInputs;
use super::needs::FolderNeeds;
use crate::agents::Agent;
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
    /// The skills that the folder had before we came. Each keeps an entry of its own, so that its `/name` works.
    pub(super) preexisting: BTreeSet<String>,
    /// In a project, the ids of the skills and whole bundles that the project uses.
    pub(super) project_items: Option<BTreeSet<String>>,
}

impl TargetFolder {
    /// `owners` are the connected `agents`, or if there are none, the installed agents whose folder it is.
    pub(super) fn new(folder: PathBuf, agents: Vec<String>, owners: &[&Agent]) -> Self {
        let names = listed(&Vec::from_iter(owners.iter().map(|agent| &agent.name)));
        Self {
            owner_names: if names.is_empty() { "an agent".to_owned() } else { names },
            needs: FolderNeeds::of(owners, !agents.is_empty()),
            preexisting: BTreeSet::new(),
            project_items: None,
            folder,
            agents,
        }
    }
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
        let preexisting = imported_in(&settings.imported, &folder).into_iter().chain(found).collect();
        TargetFolder { preexisting, ..TargetFolder::new(folder, agents, &owners) }
    };
    by_real_path.into_values().map(target).collect()
}

/// The ids of the skills that were imported from this folder, by whichever path it was reached.
pub(super) fn imported_in(imported: &BTreeMap<PathBuf, BTreeSet<String>>, folder: &Path) -> BTreeSet<String> {
    imported
        .iter()
        .filter(|(other, _)| read::is_same_folder(other, folder))
        .flat_map(|(_, skills)| skills.clone())
        .collect()
}
