//! What is true of each skill and bundle in each agent.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use serde::Serialize;

use super::inputs::MountInputs;
use super::mounts::Mounts;
use super::parts::plan::{PartMount, PartState};
use super::plan::{FolderPlan, LoadedItem, MountForm};
use super::readers::Readers;
use super::servers::listing::{self, RegistrationState};
use super::{handover, plugin, servers, skill_notes};
use crate::agents::{self, Agent, Duplicates, Obstacle};
use crate::formats::manifest::CLAUDE_MANIFEST;
use crate::library::model::{Bundle, Skill};
use crate::library::parts::item::{Part, PartKind};
use crate::words::{counted, listed};

/// Whether one agent has one skill, bundle or part.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Presence {
    /// The agent's id.
    pub agent: String,
    /// The agent's name.
    pub name: String,
    /// Whether it has it.
    pub state: PresenceState,
    /// The entry through which it does, or that is in the way.
    pub path: Option<PathBuf>,
    /// The cause of a conflict, or whose folder it is seen in.
    pub message: Option<String>,
    /// What that entry is.
    pub form: Option<MountForm>,
    /// What the agent calls it.
    pub loaded_as: Option<String>,
    /// Why the agent does not get the library's files as they are.
    pub repairs: Vec<String>,
    /// For a bundle: the parts that the agent cannot use, and whatever else the user should know. For a part:
    /// what is dropped or works differently.
    pub notes: Vec<String>,
    /// Whether it has a marker of its own for this agent.
    pub switched_off: bool,
    /// For a part: whether the user has allowed it here although the agent cannot keep to its limits.
    pub allowed: bool,
}

/// Whether an agent has a skill or bundle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PresenceState {
    /// Through our mount, as it is in the library.
    Mounted,
    /// The skill itself lives in the agent's folder.
    Original,
    /// It is off for the agent, or the agent is not connected, but it reads a folder that has it.
    Shared,
    /// It should have it, and will once the mounts are next updated.
    Pending,
    /// Its folder is not as the switch says.
    Conflict,
    /// It does not have it, and should not.
    Off,
    /// Through our mount, with repairs.
    Repaired,
    /// A hook or server that waits for approval.
    Unapproved,
    /// A part that would lose a limit there. The message says which, and the user can allow it anyway.
    HeldBack,
    /// A part that cannot be given to the agent. The message says why.
    Unsupported,
}

/// Answers for one agent whether it has a skill or bundle.
pub(crate) struct AgentPresence<'a> {
    pub(super) inputs: &'a MountInputs<'a>,
    pub(super) mounts: &'a Mounts,
    pub(crate) agent: &'a Agent,
    /// The plan for its own folder, if it is connected.
    pub(super) own: Option<&'a FolderPlan>,
    /// The plans for the other folders that it reads.
    others: Vec<&'a FolderPlan>,
    obstacles: HashMap<&'a str, &'a Obstacle>,
    pub(super) to_link: HashSet<&'a PathBuf>,
    to_unlink: HashMap<&'a str, &'a PathBuf>,
    managed_plugins: HashSet<String>,
}

/// Covers the connected agents, and the detected ones that read one of their folders.
pub(crate) fn per_agent<'a>(inputs: &'a MountInputs, mounts: &'a Mounts) -> Vec<AgentPresence<'a>> {
    let for_agent = |agent: &'a Agent| {
        let own = mounts.folder_of(agent);
        let is_read = |plan: &&FolderPlan| !plan.agents.contains(&agent.id) && agent.reads(&plan.folder);
        let others: Vec<&FolderPlan> = mounts.folders.iter().filter(is_read).collect();
        (own.is_some() || !others.is_empty()).then(|| AgentPresence {
            obstacles: own
                .iter()
                .flat_map(|plan| &plan.obstacles)
                .map(|obstacle| (obstacle.skill.as_str(), obstacle))
                .collect(),
            to_link: own.iter().chain(&others).flat_map(|plan| &plan.link).map(|mount| &mount.path).collect(),
            to_unlink: own
                .iter()
                .flat_map(|plan| &plan.unlink)
                .map(|mount| (mount.item.as_str(), &mount.path))
                .collect(),
            managed_plugins: handover::rival_names(inputs, &agent.id),
            inputs,
            mounts,
            agent,
            own,
            others,
        })
    };
    inputs.agents.iter().filter(|agent| agent.connected || agent.detected).filter_map(for_agent).collect()
}

impl AgentPresence<'_> {
    pub(crate) fn of_skill(&self, skill: &Skill) -> Presence {
        let off = Presence { switched_off: skill.off_for.contains(&self.agent.id), ..self.off() };
        let is_on = self.inputs.inventory.is_on_for(skill, &self.agent.id);
        let loaded = self.own.and_then(|plan| plan.skills.get(&skill.id));
        let obstacle = self
            .obstacles
            .get(skill.id.as_str())
            .or(self.obstacles.get(skill.bundle.as_str()).filter(|_| is_on && loaded.is_none()));
        match (obstacle, loaded, self.own) {
            (Some(obstacle), ..) => conflict(off, &obstacle.path, &obstacle.message),
            (_, Some(loaded), Some(plan)) if !is_on => self.shared(off, skill, plan, loaded),
            (_, Some(loaded), _) => {
                let mut notes = skill_notes::of(self.inputs.inventory, self.agent, skill, loaded);
                notes.extend(self.seen_twice(skill, loaded));
                Presence { notes, ..self.present(off, loaded) }
            }
            (.., Some(FolderPlan { folder, error: Some(reason), .. })) => conflict(off, folder, reason),
            _ if let Some(path) = self.to_unlink.get(skill.id.as_str()) => {
                Presence { state: PresenceState::Mounted, path: Some((*path).clone()), ..off }
            }
            _ => {
                let is_seen = |loaded: &&LoadedItem| {
                    !self.to_link.contains(&loaded.path)
                        && loaded.through.is_none()
                        && (self.agent.capabilities().finds_skills_in_plugins
                            || !matches!(loaded.form, MountForm::Plugin | MountForm::PluginCopy))
                };
                match self
                    .others
                    .iter()
                    .find_map(|plan| Some((*plan, plan.skills.get(&skill.id).filter(is_seen)?)))
                {
                    Some((plan, loaded)) => self.shared(off, skill, plan, loaded),
                    None if is_on && self.inputs.inventory.is_project_only(skill) => Presence {
                        message: Some("the agent gets it only in the projects that use it".to_owned()),
                        ..off
                    },
                    None if is_on => off,
                    None => self.seen_in_project(skill, off),
                }
            }
        }
    }

    pub(crate) fn of_bundle(&self, bundle: &Bundle) -> Presence {
        let skills = self.inputs.inventory.skills_of(&bundle.id);
        let whole = self.own.and_then(|plan| plan.plugins.get(&bundle.id));
        let off = Presence { switched_off: bundle.off_for.contains(&self.agent.id), ..self.off() };
        let mut presence = match (self.obstacles.get(bundle.id.as_str()), whole, skills) {
            (Some(obstacle), ..) => conflict(off, &obstacle.path, &obstacle.message),
            (_, Some(loaded), _) => self.present(off, loaded),
            (_, _, [only]) if only.is_bundle_root() => self.of_skill(only),
            _ => {
                let states: Vec<PresenceState> =
                    skills.iter().map(|skill| self.of_skill(skill).state).collect();
                let has_any = states.iter().any(|state| {
                    !matches!(state, PresenceState::Off | PresenceState::Shared | PresenceState::Conflict)
                });
                let has_part = self.part_mounts(bundle).any(|(_, mount)| mount.is_given())
                    || self.servers(bundle).any(|(_, state, _)| state == RegistrationState::Registered);
                let fallback = [PresenceState::Conflict, PresenceState::Shared]
                    .into_iter()
                    .find(|state| states.contains(state));
                Presence {
                    state: if has_any || has_part {
                        PresenceState::Mounted
                    } else {
                        fallback.unwrap_or(PresenceState::Off)
                    },
                    ..off
                }
            }
        };
        if self.own.is_some()
            && self.agent.capabilities().loads_plugins
            && bundle.project_only
            && plugin::is_plugin(bundle)
            && bundle.parts().has_any()
        {
            presence.notes.push(trust_note(&self.agent.id, &bundle.id));
        }
        if self.own.is_none() || !bundle.is_everywhere_for(&self.agent.id) {
            return presence;
        }
        let kinds = bundle.parts().kinds_for_whole_plugins();
        if whole.is_none() && !kinds.is_empty() {
            let cause = match self.agent.capabilities().loads_plugins {
                true if self.obstacles.contains_key(bundle.id.as_str()) => "",
                true if plugin::is_plugin(bundle) => ", because another agent shares its folder",
                true => &format!(", because the bundle has no `{CLAUDE_MANIFEST}`"),
                false => "",
            };
            presence.notes.push(format!("the agent cannot use the bundle's {}{cause}", kinds.join(", ")));
        }
        presence.notes.extend(self.parts_not_given(bundle));
        let manual: Vec<String> = self
            .servers(bundle)
            .filter(|(_, state, _)| *state == RegistrationState::Manual)
            .map(|(name, ..)| format!("`{name}`"))
            .collect();
        presence.notes.extend((!manual.is_empty()).then(|| {
            format!(
                "to give the agent the MCP server {}, paste the entry that `skillkeep mcp entry` prints",
                listed(&manual)
            )
        }));
        let unusable = self.servers(bundle).filter(|(_, state, _)| {
            matches!(state, RegistrationState::Unusable | RegistrationState::HeldBack)
        });
        presence.notes.extend(
            unusable
                .map(|(name, _, reason)| format!("the agent cannot use the MCP server `{name}`: {reason}")),
        );
        if self.managed_plugins.contains(plugin::declared_name(bundle)) {
            presence.notes.push(installed_twice_note(&self.agent.id, bundle));
        }
        presence
    }

    /// Several agents have one folder in a project, so a switch for one of them may not hold there.
    fn seen_in_project(&self, skill: &Skill, off: Presence) -> Presence {
        match self.mounts.projects.iter().find_map(|project| project.seen_by(self.inputs, self.agent, skill))
        {
            Some((path, reason)) => Presence {
                state: PresenceState::Shared,
                path: Some(path.to_owned()),
                message: Some(reason),
                ..off
            },
            None => off,
        }
    }

    /// Two entries remain if the user had both, or if another agent needs the one in this agent's folder.
    fn seen_twice(&self, skill: &Skill, loaded: &LoadedItem) -> Option<String> {
        let duplicates = self.agent.capabilities().duplicates;
        let is_second = |other: &&LoadedItem| {
            let is_plain = |it: &LoadedItem| matches!(it.form, MountForm::Link | MountForm::Original);
            other.path != loaded.path
                && other.through.is_none()
                && !matches!(other.form, MountForm::Plugin | MountForm::PluginCopy)
                && !(duplicates == Duplicates::MergedIfOneFolder && is_plain(other) && is_plain(loaded))
        };
        let minds = duplicates != Duplicates::Merged && self.agent.follows_links;
        let second = self
            .others
            .iter()
            .filter(|_| minds)
            .find_map(|plan| plan.skills.get(&skill.id).filter(is_second))?;
        Some(format!("the agent finds it a second time at `{}`", second.path.display()))
    }

    fn part_mounts<'b>(&'b self, bundle: &'b Bundle) -> impl Iterator<Item = (&'b Part, &'b PartMount)> {
        let place = self.mounts.parts.of_agent(&self.agent.id);
        let parts = self.inputs.inventory.parts_of(&bundle.id).iter();
        parts.filter_map(move |part| Some((part, place?.parts.get(&part.id)?)))
    }

    /// One note for each kind of part and each reason.
    fn parts_not_given(&self, bundle: &Bundle) -> Vec<String> {
        let mut counts: BTreeMap<_, usize> = BTreeMap::new();
        for (part, mount) in self.part_mounts(bundle) {
            if let PartState::HeldBack(reason) | PartState::Unsupported(reason) = &mount.state {
                *counts.entry((part.kind, reason)).or_default() += 1;
            }
        }
        let note = |((kind, reason), count): ((PartKind, _), _)| {
            format!("the agent does not get {}: {reason}", counted(count, kind.noun()))
        };
        counts.into_iter().map(note).collect()
    }

    fn servers<'b>(
        &'b self,
        bundle: &'b Bundle,
    ) -> impl Iterator<Item = (&'b str, RegistrationState, String)> {
        servers::of(bundle).into_iter().filter(|_| self.own.is_some()).map(|server| {
            let found = listing::registration(self.inputs, self.mounts, bundle, server, self.agent);
            (server.name.as_str(), found.state, found.message.unwrap_or_default())
        })
    }

    pub(super) fn off(&self) -> Presence {
        Presence {
            agent: self.agent.id.clone(),
            name: self.agent.name.clone(),
            state: PresenceState::Off,
            path: None,
            message: None,
            form: None,
            loaded_as: None,
            repairs: Vec::new(),
            notes: Vec::new(),
            switched_off: false,
            allowed: false,
        }
    }

    fn present(&self, off: Presence, loaded: &LoadedItem) -> Presence {
        let state = match loaded.form {
            MountForm::Original => PresenceState::Original,
            _ if self.to_link.contains(&loaded.path) => PresenceState::Pending,
            _ if loaded.repairs.is_empty() => PresenceState::Mounted,
            _ => PresenceState::Repaired,
        };
        Presence {
            state,
            path: Some(loaded.path.clone()),
            form: Some(loaded.form),
            loaded_as: Some(loaded.name.clone()),
            repairs: loaded.repairs.clone(),
            notes: loaded.notes.clone(),
            message: loaded.through.as_ref().map(|folder| format!("the agent has it through {folder}")),
            ..off
        }
    }

    fn shared(&self, off: Presence, skill: &Skill, plan: &FolderPlan, loaded: &LoadedItem) -> Presence {
        let owners = self
            .inputs
            .agents
            .iter()
            .filter(|agent| plan.agents.contains(&agent.id) && agent.id != self.agent.id);
        let message = match listed(&Vec::from_iter(owners.map(|agent| &agent.name))) {
            owners if owners.is_empty() => {
                Readers::of(self.inputs, &plan.folder).reason(self.inputs.inventory, skill, self.agent)
            }
            owners => format!("it also reads the folder of {owners}"),
        };
        Presence {
            state: PresenceState::Shared,
            path: Some(loaded.path.clone()),
            message: Some(message),
            ..off
        }
    }
}

/// A note for each plugin that has just been mounted, but that the agent may not load: one in a project, and
/// one that the agent has also installed by itself.
pub(crate) fn of_new_plugins(inputs: &MountInputs, mounts: &Mounts) -> Vec<String> {
    let mut notes = Vec::new();
    for plan in mounts.projects.iter().flat_map(|project| &project.folders) {
        notes.extend(new_plugins(plan).filter_map(|id| Some(trust_note(plan.agents.first()?, id))));
    }
    for plan in &mounts.folders {
        let new: Vec<&Bundle> = new_plugins(plan).filter_map(|item| inputs.inventory.bundle(item)).collect();
        for agent in plan.agents.iter().filter(|_| !new.is_empty()) {
            let managed = handover::rival_names(inputs, agent);
            let twice = new.iter().filter(|bundle| managed.contains(plugin::declared_name(bundle)));
            notes.extend(twice.map(|bundle| installed_twice_note(agent, bundle)));
        }
    }
    notes
}

fn new_plugins(plan: &FolderPlan) -> impl Iterator<Item = &String> {
    let is_new = |item: &&String| {
        plan.plugins.contains_key(*item) && !plan.unlink.iter().any(|old| old.item == **item)
    };
    plan.link.iter().map(|mount| &mount.item).filter(is_new)
}

fn trust_note(agent: &str, bundle: &str) -> String {
    format!(
        "in a project, {} loads the plugin `{bundle}` only if you trust the project and start the agent in its top folder",
        agents::product_name(agent)
    )
}

fn installed_twice_note(agent: &str, bundle: &Bundle) -> String {
    format!(
        "`{}` is also installed through {}'s own marketplace, so the agent may load that copy instead",
        plugin::declared_name(bundle),
        agents::product_name(agent)
    )
}

fn conflict(off: Presence, path: &std::path::Path, message: &str) -> Presence {
    Presence {
        state: PresenceState::Conflict,
        path: Some(path.to_owned()),
        message: Some(message.to_owned()),
        ..off
    }
}
