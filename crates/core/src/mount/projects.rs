//! The mounts in projects: what each lock file asks for, in the connected agents' project folders.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::contents::Mount;
use super::inputs::MountInputs;
use super::neighbours::Neighbours;
use super::plan::{self, FolderPlan, LoadedItem, MountForm};
use super::targets::TargetFolder;
use super::{apply, contents, exclude, folders, mirror, planner};
use crate::agents::{Agent, Duplicates};
use crate::disk::delete::Proof;
use crate::disk::layout::{below, file_name};
use crate::disk::lock::WriteLock;
use crate::disk::{delete, read};
use crate::error::Result;
use crate::library::model::{Skill, split_id};
use crate::platform::Host;

/// The ids of the skills, parts and whole bundles that a project's lock asks for, or why the lock cannot be read.
pub(crate) type ProjectItems = Result<BTreeSet<String>>;

#[derive(Debug, Clone, Default)]
pub(crate) struct ProjectPlan {
    pub(crate) root: PathBuf,
    pub(crate) folders: Vec<FolderPlan>,
    /// Why the project is not as its lock says. None of these makes a change to the library fail.
    pub(crate) faults: Vec<String>,
    /// What it uses. `None` if its lock could not be read, so that its mounts stay as they are.
    pub(super) items: Option<BTreeSet<String>>,
    /// The files in it that are wholly ours.
    pub(super) generated: Vec<PathBuf>,
}

impl ProjectPlan {
    /// The skills that the project gives an agent, by id.
    pub(crate) fn skills_of(&self, agent: &Agent) -> impl Iterator<Item = (&String, &LoadedItem)> {
        self.folders.iter().filter(|plan| plan.agents.contains(&agent.id)).flat_map(|plan| &plan.skills)
    }

    /// Whether its lock asks for this skill or part, or for its whole bundle.
    pub(crate) fn uses(&self, id: &str) -> bool {
        self.items.as_ref().is_some_and(|items| items.contains(id) || items.contains(split_id(id).0))
    }

    /// The entry through which an agent finds a skill that is mounted here for other agents, and why it does.
    pub(crate) fn seen_by(
        &self,
        inputs: &MountInputs,
        agent: &Agent,
        skill: &Skill,
    ) -> Option<(&Path, String)> {
        self.folders.iter().find_map(|plan| {
            let loaded = plan.skills.get(&skill.id).filter(|loaded| loaded.through.is_none())?;
            let is_in_plugin = matches!(loaded.form, MountForm::Plugin | MountForm::PluginCopy);
            let others =
                inputs.agents.iter().filter(|other| other.id != agent.id && plan.agents.contains(&other.id));
            let owners = Vec::from_iter(others.filter(|other| inputs.inventory.is_on_for(skill, &other.id)));
            let first = owners.first()?;
            let is_own = |own: &String| read::is_same_folder(&self.root.join(own), &plan.folder);
            // In a project it is taken to read the folders of the same agents as outside.
            let reads_it = agent.project_folder.as_ref().is_some_and(is_own)
                || owners.iter().filter_map(|owner| owner.path.as_ref()).any(|folder| agent.reads(folder));
            let is_seen = reads_it && (!is_in_plugin || agent.capabilities().finds_skills_in_plugins);
            is_seen.then(|| {
                let reason = format!(
                    "in the project {} it reads `{}`, where {} gets the skill",
                    file_name(&self.root),
                    below(&self.root, &plan.folder),
                    first.name
                );
                (loaded.path.as_path(), reason)
            })
        })
    }
}

/// One real folder of a project from which agents load skills.
pub(crate) struct ProjectFolder<'a> {
    pub(crate) path: PathBuf,
    pub(crate) agents: Vec<&'a Agent>,
}

impl ProjectFolder<'_> {
    pub(crate) fn is_connected(&self) -> bool {
        self.agents.iter().any(|agent| agent.connected)
    }

    pub(crate) fn agent_ids(&self) -> Vec<String> {
        self.agents.iter().map(|agent| agent.id.clone()).collect()
    }
}

/// The connected agents' folders in a project, and any other agent's that exists, since it may hold older mounts.
pub(crate) fn agent_folders<'a>(agents: &'a [Agent], root: &Path) -> Vec<ProjectFolder<'a>> {
    let mut sharing: BTreeMap<PathBuf, Vec<&Agent>> = BTreeMap::new();
    for agent in agents {
        let folder = agent.project_folder.as_ref().map(|below| root.join(below));
        if let Some(folder) = folder.filter(|folder| agent.connected || folder.is_dir()) {
            sharing.entry(read::real_path_so_far(&folder)).or_default().push(agent);
        }
    }
    let connected = agents.iter().filter(|agent| agent.connected).filter_map(|agent| agent.path.as_ref());
    connected.for_each(|user_level| drop(sharing.remove(&read::real_path_so_far(user_level))));
    sharing.into_iter().map(|(path, agents)| ProjectFolder { path, agents }).collect()
}

/// The entries of a project's agent folders that are not ours.
pub(crate) fn foreign_entries(inputs: &MountInputs, root: &Path) -> Vec<PathBuf> {
    let all_contents = agent_folders(&inputs.agents, root)
        .into_iter()
        .filter_map(|found| contents::of(inputs.layout, &found.path, &found.agent_ids()).ok());
    all_contents.flat_map(|contents| contents.foreign.into_values()).collect()
}

/// Plans one project on its own.
pub(crate) fn plan(inputs: &MountInputs, root: &Path, items: ProjectItems) -> ProjectPlan {
    let minds_duplicates =
        |agent: &Agent| agent.connected && agent.capabilities().duplicates != Duplicates::Merged;
    let everywhere =
        if inputs.agents.iter().any(minds_duplicates) { folders::plan(inputs) } else { Vec::new() };
    plan_beside(inputs, root, items, &everywhere)
}

/// `everywhere` are the plans for the folders outside projects.
pub(super) fn plan_beside(
    inputs: &MountInputs,
    root: &Path,
    items: ProjectItems,
    everywhere: &[FolderPlan],
) -> ProjectPlan {
    let mut project = ProjectPlan { root: root.to_owned(), ..ProjectPlan::default() };
    let items = match items {
        Ok(items) => items,
        Err(failure) => {
            return ProjectPlan { faults: vec![failure.message], ..project };
        }
    };
    for found in agent_folders(&inputs.agents, root) {
        let (folder, is_wanted) = (found.path.clone(), found.is_connected() && !items.is_empty());
        let connected: Vec<&Agent> = found.agents.iter().copied().filter(|agent| agent.connected).collect();
        let agents: Vec<String> = connected.iter().map(|agent| agent.id.clone()).collect();
        let plan = if !folder.starts_with(root) || folder.iter().any(|part| part == ".git") {
            let reason = format!(
                "`{}` is outside the project, although a link in the project points to it",
                folder.display()
            );
            FolderPlan { error: Some(reason), ..FolderPlan::default() }
        } else if is_wanted {
            let contents = contents::of(inputs.layout, &folder, &found.agent_ids());
            let target = TargetFolder {
                project_items: Some(items.clone()),
                ..TargetFolder::new(inputs, folder, agents, &connected)
            };
            let neighbours = Neighbours::in_project(&connected, everywhere);
            planner::plan_folder(inputs, &target, contents, &HashSet::new(), None, &neighbours)
        } else {
            let removal = plan::remove_all_mounts(inputs.layout, folder, found.agent_ids());
            FolderPlan {
                agents: if agents.is_empty() {
                    found.agent_ids().into_iter().take(1).collect()
                } else {
                    agents
                },
                ..removal
            }
        };
        match plan.error {
            Some(reason) => project.faults.extend(is_wanted.then_some(reason)),
            None => project.folders.push(plan),
        }
    }
    ProjectPlan { items: Some(items), ..project }
}

/// Makes room for a folder of the project's own. Unless that follows, the next mount pass brings the mount back.
pub(crate) fn unmount(lock: &WriteLock, mount: &Mount) -> Result<()> {
    match mount.is_copy {
        true => mirror::remove(lock, &mount.path),
        false => delete::proven(&mount.path, Proof::LinkTo(&mount.target)),
    }
}

/// Git is told first, so that it never sees a mount.
pub(crate) fn apply(lock: &WriteLock, host: &Host, project: &mut ProjectPlan) {
    if project.items.is_none() {
        return;
    }
    let mounts = project.folders.iter().flat_map(|plan| &plan.mounts).map(|mount| mount.path.as_path());
    let mounts = mounts.chain(project.generated.iter().map(PathBuf::as_path));
    if let Err(failure) = exclude::update(&lock.layout, &project.root, mounts) {
        project.faults.push(format!("Skillkeep could not hide its links from git: {}", failure.message));
    }
    for plan in &mut project.folders {
        apply::apply(lock, plan);
        if let Some(seen) =
            plan.link.first().filter(|mount| exclude::is_overruled(host, &project.root, &mount.path))
        {
            project.faults.push(format!(
                "git does not ignore `{}`, perhaps because a `.gitignore` includes it again; do not commit it",
                seen.path.display()
            ));
        }
        if plan.mounts.is_empty() && !plan.unlink.is_empty() {
            let mut above = plan.folder.ancestors().take_while(|folder| *folder != project.root);
            above
                .try_for_each(delete::empty_folder)
                .unwrap_or_else(|failure| tracing::debug!(%failure, "cannot tidy a project"));
        }
    }
}
