//! Gathers all that each connected agent offers its model, from the library and from elsewhere.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::agents::Agent;
use crate::disk::layout::file_name;
use crate::health::lists::{Given, Offered};
use crate::library::files;
use crate::mount::parts::plan::PartState;
use crate::mount::plan::{LoadedItem, MountForm};
use crate::mount::projects::ProjectPlan;
use crate::mount::{MountInputs, Mounts, contents};

/// For each agent: first what it has everywhere, and then what each project adds.
pub(super) fn all<'a>(inputs: &'a MountInputs, mounts: &'a Mounts) -> Vec<Offered<'a>> {
    let of_agent = |agent: &'a Agent| {
        let projects = mounts.projects.iter().filter(|_| agent.project_folder.is_some()).map(Some);
        [None].into_iter().chain(projects).map(move |project| in_place(inputs, mounts, agent, project))
    };
    inputs.agents.iter().filter(|agent| mounts.folder_of(agent).is_some()).flat_map(of_agent).collect()
}

fn in_place<'a>(
    inputs: &'a MountInputs,
    mounts: &'a Mounts,
    agent: &'a Agent,
    project: Option<&'a ProjectPlan>,
) -> Offered<'a> {
    let (inventory, root) = (inputs.inventory, project.map(|project| project.root.as_path()));
    let loaded: Vec<(&String, &LoadedItem)> = match project {
        Some(project) => project.skills_of(agent).collect(),
        None => mounts.skills_of(agent).into_iter().collect(),
    };
    let given = |(id, loaded): &(&String, &'a LoadedItem)| {
        let is_original = loaded.form == MountForm::Original;
        let is_in_plugin = matches!(loaded.form, MountForm::Plugin | MountForm::PluginCopy);
        Some(Given {
            item: inventory.skill(id)?,
            name: &loaded.name,
            path: &loaded.path,
            is_original,
            is_in_plugin,
        })
    };
    let places =
        mounts.parts.places.iter().filter(|it| it.agent == agent.id && it.project.as_deref() == root);
    let (mut parts, mut ours) =
        (Vec::new(), HashSet::<&Path>::from_iter(loaded.iter().map(|(_, it)| &*it.path)));
    for (id, mount) in places.flat_map(|place| &place.parts).filter(|(_, mount)| mount.is_given()) {
        if let PartState::Generated(file) | PartState::Original(file) = &mount.state {
            ours.insert(file);
        }
        parts.extend(inventory.part(id).map(|item| Given {
            item,
            name: mount.loaded_as.as_deref().unwrap_or(&item.name),
            path: &item.path,
            is_original: matches!(mount.state, PartState::Original(_)),
            is_in_plugin: mount.state == PartState::WithPlugin,
        }));
    }
    let folders: Vec<PathBuf> = match root.zip(agent.project_folder.as_ref()) {
        Some((root, below)) => vec![root.join(below)],
        None => agent.path.iter().chain(&agent.also_reads).cloned().collect(),
    };
    // The folder may be another agent's, and hold what is mounted for that one.
    let everyone = Vec::from_iter(inputs.agents.iter().map(|agent| agent.id.clone()));
    let foreign = folders.iter().filter_map(|folder| contents::of(inputs.layout, folder, &everyone).ok());
    // An agent keeps its built-in skills in a folder that starts with a dot.
    let foreign =
        foreign.flat_map(|found| found.foreign.into_values()).filter(|it| !file_name(it).starts_with('.'));
    let commands = folders.first().zip(agent.skill_list(inputs.host).commands_folder);
    let commands = commands
        .into_iter()
        .flat_map(|(skills, name)| files::walk(&skills.with_file_name(name)).collect::<Vec<_>>());
    let commands = commands.map(walkdir::DirEntry::into_path).filter(|file| files::extension(file) == "md");
    let ids =
        inventory.skills.iter().map(|skill| &*skill.id).chain(inventory.parts.iter().map(|part| &*part.id));
    let outside = BTreeSet::from_iter(foreign.chain(own_plugins(inputs, agent, root)));
    Offered {
        agent,
        project: root,
        locked: ids.filter(|id| project.is_some_and(|project| project.uses(id))).collect(),
        skills: loaded.iter().filter_map(given).collect(),
        parts,
        outside: outside.into_iter().filter(|path| !ours.contains(path.as_path())).collect(),
        outside_commands: commands.filter(|file| !ours.contains(file.as_path())).collect(),
    }
}

/// The folders of the plugins that the agent has installed by itself, and loads in this place.
fn own_plugins(inputs: &MountInputs, agent: &Agent, project: Option<&Path>) -> Vec<PathBuf> {
    let installed = agent.plugin_store().and_then(|(store, home)| store.list(home, inputs.host.home()).ok());
    let here = installed
        .into_iter()
        .flatten()
        .filter(|it| it.is_on && it.project.as_deref().map(Path::new) == project);
    here.filter_map(|plugin| plugin.folder).collect()
}
