//! The plan of a whole mount pass: every agent's folder, every project and every configuration file.

use std::collections::BTreeMap;
use std::path::Path;

use super::eject::place;
use super::folders;
use super::inputs::MountInputs;
use super::parts::plan::PartsPlan;
use super::parts::{self, ProjectUse};
use super::plan::{FolderPlan, LoadedItem, MountForm};
use super::projects::{self, ProjectItems, ProjectPlan};
use super::servers::{self, ConfigPlan};
use crate::agents::Agent;

#[derive(Debug, Clone, Default)]
pub(crate) struct Mounts {
    pub(crate) folders: Vec<FolderPlan>,
    pub(crate) projects: Vec<ProjectPlan>,
    pub(crate) configs: Vec<ConfigPlan>,
    pub(crate) parts: PartsPlan,
    pub(crate) notes: Vec<String>,
}

impl Mounts {
    /// `projects` holds what each project's lock asks for, by the project's folder.
    pub(crate) fn plan(inputs: &MountInputs, projects: Vec<(&Path, ProjectItems)>) -> Self {
        let folders = folders::plan(inputs);
        let mut projects = Vec::from_iter(
            projects.into_iter().map(|(root, items)| projects::plan_beside(inputs, root, items, &folders)),
        );
        let uses = projects.iter().map(|project| ProjectUse {
            root: &project.root,
            items: project.items.as_ref(),
            folders: &project.folders,
        });
        let uses = Vec::from_iter(uses);
        let configs = servers::plan(inputs, &folders, &uses);
        let parts = parts::plan(inputs, &folders, &configs, &uses);
        for project in &mut projects {
            project.generated.extend(parts::files_in(&parts, &project.root));
            for config in configs.iter().filter(|config| config.project() == Some(&project.root)) {
                project
                    .generated
                    .extend(config.generated_file().filter(|file| !project.generated.contains(file)));
                project.faults.extend(config.refusals.iter().cloned());
            }
            for path in place::hidden_in(&inputs.settings, &project.root) {
                project.generated.extend((!project.generated.contains(&path)).then_some(path));
            }
        }
        Self { folders, projects, parts, configs, notes: Vec::new() }
    }

    /// The plan for the folder of a connected agent.
    pub(crate) fn folder_of(&self, agent: &Agent) -> Option<&FolderPlan> {
        self.folders.iter().find(|plan| plan.agents.contains(&agent.id))
    }

    /// The skills that an agent finds outside projects, by id: in its own folder, and in others that it reads.
    pub(crate) fn skills_of(&self, agent: &Agent) -> BTreeMap<&String, &LoadedItem> {
        let others =
            self.folders.iter().filter(|plan| !plan.agents.contains(&agent.id) && agent.reads(&plan.folder));
        let is_found = |(_, loaded): &(&String, &LoadedItem)| {
            let is_in_plugin = matches!(loaded.form, MountForm::Plugin | MountForm::PluginCopy);
            loaded.through.is_none() && (!is_in_plugin || agent.capabilities().finds_skills_in_plugins)
        };
        let own = self.folder_of(agent).into_iter().flat_map(|plan| &plan.skills);
        others.flat_map(|plan| &plan.skills).filter(is_found).chain(own).collect()
    }
}
