//! Finds the configuration files that get servers, and those that still hold entries of ours.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::agents::Agent;
use crate::disk::read;
use crate::mount::inputs::MountInputs;
use crate::mount::parts::ProjectUse;
use crate::mount::plan::FolderPlan;
use crate::settings::Registered;

/// The file from which a connected agent takes its servers, for the user or in one project.
pub(super) struct Place<'a> {
    pub(super) agent: &'a Agent,
    pub(super) file: PathBuf,
    pub(super) project: Option<&'a Path>,
    /// The ids that the project's lock lists.
    pub(super) items: Option<&'a BTreeSet<String>>,
    /// The plan for the agent's skills folder here.
    pub(super) skills: Option<&'a FolderPlan>,
    /// Whether other agents read the file too.
    pub(super) is_shared: bool,
}

pub(super) fn current<'a>(
    inputs: &'a MountInputs,
    folders: &'a [FolderPlan],
    projects: &[ProjectUse<'a>],
) -> Vec<Place<'a>> {
    let agents = || inputs.agents.iter().filter(|agent| agent.connected);
    let skills =
        |folders: &'a [FolderPlan], id: &String| folders.iter().find(|plan| plan.agents.contains(id));
    let mut places = Vec::from_iter(agents().filter_map(|agent| {
        let file = (agent.adapter().config_file()?.path)(agent.home.as_ref()?);
        let skills = skills(folders, &agent.id);
        Some(Place { agent, file, project: None, items: None, skills, is_shared: false })
    }));
    for project in projects.iter().filter(|project| project.items.is_some()) {
        for agent in agents() {
            let Some(config) = agent.adapter().project_config(project.root) else { continue };
            // If the project is the home folder, its file is the user's.
            if places.iter().all(|place| place.file != config.path) {
                places.push(Place {
                    agent,
                    file: config.path,
                    project: Some(project.root),
                    items: project.items,
                    skills: skills(project.folders, &agent.id),
                    is_shared: config.is_shared,
                });
            }
        }
    }
    places
}

/// Whether a file stays as it is, because it has been ejected, or its project or the lock cannot be read.
pub(super) fn is_on_hold(inputs: &MountInputs, projects: &[ProjectUse], record: &Registered) -> bool {
    if !inputs.settings.connections.contains_key(&record.agent) {
        return record.is_ejected;
    }
    record.project.as_deref().is_some_and(|root| {
        inputs.settings.project(root).is_some()
            && !projects.iter().any(|project| project.root == root && project.items.is_some())
    })
}

/// What we know of a file. One that has been renamed, or has moved with its project, keeps its record.
pub(super) fn record_of<'a>(inputs: &'a MountInputs, place: &Place) -> Option<&'a Registered> {
    let identity = |root: &Path| inputs.settings.project(root).map(|project| &project.identity);
    let is_earlier_name = |file: &Path, record: &Registered| match (&record.project, place.project) {
        (Some(old), Some(new)) if old != new => {
            inputs.settings.project(old).is_none_or(|_| identity(old) == identity(new))
                && file.strip_prefix(old) == place.file.strip_prefix(new)
        }
        _ => file.with_extension("") == place.file.with_extension(""),
    };
    let registered = &inputs.settings.registered;
    registered.get(&place.file).or_else(|| {
        let mut own = registered.iter().filter(|(_, record)| record.agent == place.agent.id);
        let earlier = own.find(|(file, record)| is_earlier_name(file, record) && !read::occupied(file));
        earlier.map(|(_, record)| record).filter(|_| read::occupied(&place.file))
    })
}

/// Says why a file must not be edited, wherever its links lead.
pub(super) fn check(inputs: &MountInputs, file: &Path, project: Option<&Path>) -> Result<(), String> {
    let real = read::real_path_so_far(file);
    let is_in = |root: &Path| {
        let below = real.strip_prefix(read::real_path_so_far(root));
        below.is_ok_and(|below| below.iter().all(|part| part != ".git"))
    };
    if project.is_some_and(|root| !is_in(root)) {
        return Err("it is outside the project, although a link in the project points to it".to_owned());
    }
    if is_in(&inputs.layout.plugins()) {
        return Err("it is part of the library".to_owned());
    }
    Ok(())
}
