//! The plan of a whole mount pass: every agent's folder, every project and every configuration file.

use std::collections::HashMap;
use std::path::Path;

use super::eject::place;
use super::folders;
use super::inputs::MountInputs;
use super::parts::plan::PartsPlan;
use super::parts::{self, ProjectUse};
use super::plan::FolderPlan;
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

    /// Each connected agent, with the name under which it loads each of its skills, by skill id.
    pub(crate) fn skill_names<'a>(
        &'a self,
        agents: &'a [Agent],
    ) -> Vec<(&'a Agent, HashMap<&'a str, &'a str>)> {
        let names = |agent: &'a Agent| {
            let skills = self.folder_of(agent)?.skills.iter();
            Some((agent, skills.map(|(id, loaded)| (id.as_str(), loaded.name.as_str())).collect()))
        };
        agents.iter().filter_map(names).collect()
    }
}
