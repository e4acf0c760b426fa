//! Ejecting: our links in agents' folders become real folders, which Skillkeep no longer manages.

mod copies;
pub(crate) mod departure;
pub(crate) mod folder;
pub(crate) mod place;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{plan, projects};
use crate::agents::Agent;
use crate::disk::layout::MIRROR_MARKER;
use crate::disk::read::is_same_folder;
use crate::disk::step::Step;
use crate::error::{Error, Result};
use crate::library::model::{Inventory, split_id};
use crate::plans::Proposal;
use crate::plans::settings_changes::{ConnectionChange, ImportChange};
use crate::settings::LibrarySettings;
use crate::words::{counted, listed};

/// The folders that we keep for these agents, or for any if none is named.
pub(crate) fn folders(settings: &LibrarySettings, named: &[&Agent]) -> Result<Vec<PathBuf>> {
    let mut folders: Vec<PathBuf> = Vec::new();
    for folder in
        settings.connections.values().map(|connection| &connection.path).chain(settings.imported.keys())
    {
        if !folders.iter().any(|known| is_same_folder(known, folder)) {
            folders.push(folder.clone());
        }
    }
    if let Some(agent) = named.iter().find(|agent| !folders.iter().any(|folder| agent.owns(folder))) {
        return Err(Error::state(format!(
            "{} is not connected, so it has no links from Skillkeep",
            agent.name
        ))
        .with_help("run `skillkeep agents` to see which agents are connected"));
    }
    folders.retain(|folder| named.is_empty() || named.iter().any(|agent| agent.owns(folder)));
    Ok(folders)
}

/// The library as if each of these bundles were switched off for its agent.
pub(crate) fn without(inventory: &Inventory, given_back: &[(String, String)]) -> Inventory {
    let mut inventory = inventory.clone();
    for bundle in &mut inventory.bundles {
        let agents = given_back.iter().filter(|(_, id)| *id == bundle.id).map(|(agent, _)| agent.clone());
        bundle.off_for.extend(Vec::from_iter(agents));
    }
    inventory
}

/// The agents that are ejected, and their skills folders.
pub(crate) struct Leaving {
    pub(crate) agents: BTreeSet<String>,
    pub(crate) folders: Vec<PathBuf>,
    /// Each of their folders in projects, with the ids of the agents that use it.
    in_projects: Vec<(PathBuf, Vec<String>)>,
    /// Those that they share with an agent that stays, each with that agent's name. These keep their links.
    shared: Vec<(PathBuf, String)>,
}

impl Leaving {
    pub(crate) fn of(settings: &LibrarySettings, known: &[Agent], folders: Vec<PathBuf>) -> Self {
        let agents = BTreeSet::from_iter(folders.iter().flat_map(|folder| connected_to(settings, folder)));
        let (mut in_projects, mut shared) = (Vec::new(), Vec::new());
        for (root, _) in settings.projects() {
            let found = projects::agent_folders(known, root).into_iter();
            for found in found.filter(|found| found.path.starts_with(root) && found.path.is_dir()) {
                match found.agents.iter().find(|agent| agent.connected && !agents.contains(&agent.id)) {
                    _ if !found.agents.iter().any(|agent| agents.contains(&agent.id)) => {}
                    Some(staying) => shared.push((found.path.clone(), staying.name.clone())),
                    None => in_projects.push((found.path.clone(), found.agent_ids())),
                }
            }
        }
        Self { agents, folders, in_projects, shared }
    }

    pub(crate) fn all_folders(&self) -> Vec<PathBuf> {
        self.folders.iter().chain(self.in_projects.iter().map(|(folder, _)| folder)).cloned().collect()
    }
}

fn connected_to(settings: &LibrarySettings, folder: &Path) -> Vec<String> {
    let sharing =
        settings.connections.iter().filter(|(_, connection)| is_same_folder(&connection.path, folder));
    sharing.map(|(agent, _)| agent.clone()).collect()
}

pub(crate) fn plan(
    proposal: &mut Proposal,
    settings: &LibrarySettings,
    agents: &[Agent],
    leaving: &Leaving,
    given_back: &[(String, String)],
) -> Result<()> {
    let (layout, mut copies) = (proposal.plan.layout, 0);
    let own = leaving.folders.iter().map(|folder| (folder.clone(), connected_to(settings, folder)));
    for (folder, users) in own.chain(leaving.in_projects.iter().cloned()) {
        let folder = &folder;
        let removal = plan::remove_all_mounts(layout, folder.clone(), users);
        if let Some(reason) = removal.error {
            return Err(Error::state(reason));
        }
        // The agent has its own copy of these again. Only a dry run still finds their links.
        let is_given_back = |item: &str| {
            given_back
                .iter()
                .any(|(agent, bundle)| removal.agents.contains(agent) && bundle == split_id(item).0)
        };
        for link in removal.unlink.iter().filter(|link| !is_given_back(&link.item)) {
            let skills =
                proposal.inventory.item(&link.item).map_or(&[][..], |item| item.skills(proposal.inventory));
            copies += skills.iter().filter(|skill| skill.enabled && !skill.is_draft()).count();
            if link.is_copy {
                // Without its marker the copy is the agent's own. Undo brings the marker back.
                proposal.plan.remove_file(&link.path.join(MIRROR_MARKER))?;
            } else if link.target.starts_with(layout.views()) {
                // Only a dry run gets here, because a real one has made copies of its views.
            } else if link.target.is_dir() {
                proposal.plan.push(Step::LinkToFolder {
                    path: layout.relative(&link.path),
                    target: layout.relative(&link.target),
                })?;
            } else {
                proposal.plan.remove_file(&link.path)?;
            }
        }
        let sharing =
            settings.connections.iter().filter(|(_, connection)| is_same_folder(&connection.path, folder));
        proposal.connections.extend(sharing.map(|(agent, connection)| ConnectionChange {
            agent: agent.clone(),
            before: Some(connection.clone()),
            after: None,
        }));
        for (folder, skills) in settings.imported.iter().filter(|(other, _)| is_same_folder(other, folder)) {
            proposal.claims.extend(skills.iter().map(|skill| ImportChange {
                folder: folder.clone(),
                skill: skill.clone(),
                held: false,
            }));
        }
    }
    proposal.ids = proposal.connections.iter().map(|change| change.agent.clone()).collect();
    let names: Vec<&String> =
        agents.iter().filter(|agent| proposal.ids.contains(&agent.id)).map(|agent| &agent.name).collect();
    proposal.summary = match (&names[..], copies) {
        ([], 0) => "No agent's folder has links from Skillkeep".to_owned(),
        ([], _) => format!("Ejected {}", counted(copies, "skill")),
        _ => format!("Ejected {} and disconnected {}", counted(copies, "skill"), listed(&names)),
    };
    // Copies of its own would make such an agent see each skill twice.
    for agent in agents.iter().filter(|agent| proposal.ids.contains(&agent.id)) {
        let mut staying = settings.connections.iter().filter(|(other, _)| !proposal.ids.contains(other));
        if let Some((other, _)) = staying.find(|(_, connection)| agent.reads(&connection.path)) {
            proposal.notes.push(format!(
                "{} still gets skills from the folder of `{other}`, which is connected; eject that too to keep them as copies",
                agent.name
            ));
        }
    }
    proposal.notes.extend(leaving.shared.iter().map(|(folder, staying)| {
        format!(
            "`{}` keeps its links, because {staying} uses it too and is still connected; eject that too to get copies there",
            folder.display()
        )
    }));
    proposal.notes.extend(
        (copies > 0)
            .then(|| "an ejected agent has its own copies, and the library stays as it is".to_owned()),
    );
    Ok(())
}
