//! Every MCP server in the library, and which agents have it.

use serde::Serialize;
use serde_json::json;

use super::declared::{self, Declared};
use super::{entries, in_plugin};
use crate::agents::{self, Agent, DefaultAdapter, ServerTranslation};
use crate::formats::servers::Transport;
use crate::library::components::Server;
use crate::library::model::{Bundle, Problem};
use crate::mount::inputs::MountInputs;
use crate::mount::mounts::Mounts;
use crate::mount::plan::MountForm;

/// The library's MCP servers.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct McpServers {
    /// By bundle.
    pub servers: Vec<McpServer>,
    /// What is wrong with the servers and hooks that are skipped.
    pub problems: Vec<Problem>,
}

/// One MCP server.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct McpServer {
    /// `BUNDLE/NAME`
    pub id: String,
    /// The id of its bundle.
    pub bundle: String,
    /// Its name in the bundle.
    pub name: String,
    /// Its id as a part, which its switches go by.
    pub part: String,
    /// Whether it is a program on this machine, rather than an address.
    pub local: bool,
    /// Its command or address.
    pub detail: String,
    /// Whether it and its bundle are enabled.
    pub enabled: bool,
    /// Whether the user has approved it.
    pub approved: bool,
    /// For each connected agent.
    pub agents: Vec<Registration>,
    /// JSON to paste into the configuration of an agent that Skillkeep does not edit.
    pub entry: Option<String>,
    /// What that entry lacks of the declaration.
    pub entry_notes: Vec<String>,
}

/// Whether one agent has one server.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Registration {
    /// The agent's id.
    pub agent: String,
    /// The agent's name.
    pub name: String,
    /// Whether it has the server.
    pub state: RegistrationState,
    /// The name that it has there, or why it is not there.
    pub message: Option<String>,
    /// What is dropped or works differently there.
    pub notes: Vec<String>,
}

/// Whether an agent has a server.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RegistrationState {
    /// In its configuration file.
    Registered,
    /// It comes with the whole plugin.
    WithPlugin,
    /// It will be registered when the mounts are next updated.
    Pending,
    /// The user has to paste the entry.
    Manual,
    /// It waits for approval.
    Unapproved,
    /// It or its bundle is disabled, for all or for this agent, or is only for projects.
    Off,
    /// The agent cannot use it, or its configuration cannot be edited.
    Unusable,
    /// The agent would ignore one of its limits. The message says which, and the user can allow it anyway.
    HeldBack,
}

pub(crate) fn all(inputs: &MountInputs, mounts: &Mounts) -> McpServers {
    let mut found = McpServers::default();
    for bundle in &inputs.inventory.bundles {
        let approved = inputs.settings.approves_parts(bundle);
        let describe = |Declared { server, part, .. }: Declared| {
            let id = declared::id_of(bundle, server);
            let pasted = agents::translate_server(&DefaultAdapter, bundle.components(), server, false);
            let form = pasted.form.ok().filter(|_| approved);
            McpServer {
                bundle: bundle.id.clone(),
                name: server.name.clone(),
                part: part.id.clone(),
                local: matches!(server.transport, Transport::Local { .. }),
                detail: server.transport.describe(),
                enabled: part.enabled,
                approved,
                agents: inputs
                    .agents
                    .iter()
                    .filter(|agent| agent.connected)
                    .map(|agent| registration(inputs, mounts, bundle, server, agent))
                    .collect(),
                entry: form
                    .and_then(|form| entries::entry(&DefaultAdapter, inputs, None, &id, form))
                    .map(|entry| format!("{:#}", json!({ "mcpServers": { &server.name: entry } }))),
                entry_notes: [pasted.widened, pasted.notes].concat(),
                id,
            }
        };
        found.servers.extend(declared::with_parts(inputs.inventory, bundle).into_iter().map(describe));
        found.problems.extend(
            bundle
                .parts()
                .components
                .flaws
                .iter()
                .map(|flaw| Problem::new(&bundle.id, bundle.path.join(&flaw.file), &flaw.message)),
        );
    }
    found
}

/// What an agent has outside projects.
pub(crate) fn registration(
    inputs: &MountInputs,
    mounts: &Mounts,
    bundle: &Bundle,
    server: &Server,
    agent: &Agent,
) -> Registration {
    let answer = |state, message, notes| Registration {
        agent: agent.id.clone(),
        name: agent.name.clone(),
        state,
        message,
        notes,
    };
    let part = inputs.inventory.server_part(&bundle.id, &server.name);
    let Some(part) = part.filter(|part| inputs.inventory.is_part_on_for(part, &agent.id)) else {
        return answer(RegistrationState::Off, None, Vec::new());
    };
    let is_project_only = inputs.inventory.is_part_project_only(part);
    let plugin = match is_project_only {
        _ if !agent.capabilities().loads_plugins => None,
        true => {
            let mut folders = mounts.projects.iter().flat_map(|project| &project.folders);
            folders.find_map(|plan| plan.plugins.get(&bundle.id))
        }
        false => mounts.folder_of(agent).and_then(|plan| plan.plugins.get(&bundle.id)),
    };
    let is_whole = plugin.is_some();
    let ServerTranslation { form, mut notes, widened } = match is_whole {
        true => in_plugin::translate(agent.adapter(), bundle, server),
        false => agents::translate_server(agent.adapter(), bundle.components(), server, false),
    };
    let (widened, is_allowed) = (widened.join("; "), part.allowed_for.contains(&agent.id));
    if !widened.is_empty() && is_allowed {
        notes.push(format!("{widened}, and you have allowed it anyway"));
    }
    let id = declared::id_of(bundle, server);
    let config = mounts
        .configs
        .iter()
        .find(|plan| plan.agent == agent.id && plan.is_current && plan.project().is_none());
    let (state, message) = match config {
        _ if !inputs.settings.approves_parts(bundle) && !is_project_only => {
            (RegistrationState::Unapproved, None)
        }
        // The plugin lives in the agent's own folder, so nothing can be kept out of it.
        _ if plugin.is_some_and(|plugin| plugin.form == MountForm::Original) => {
            notes.extend((!widened.is_empty() && !is_allowed).then_some(widened));
            (RegistrationState::WithPlugin, None)
        }
        _ if let Err(reason) = form => (RegistrationState::Unusable, Some(reason)),
        _ if !widened.is_empty() && !is_allowed => (RegistrationState::HeldBack, Some(widened)),
        _ if is_project_only => {
            (RegistrationState::Off, Some("the agent gets it only in the projects that use it".to_owned()))
        }
        _ if is_whole => (RegistrationState::WithPlugin, None),
        None => (RegistrationState::Manual, None),
        Some(plan) if let Some(error) = &plan.error => {
            (RegistrationState::Unusable, Some(format!("`{}`: {error}", plan.file.display())))
        }
        Some(plan) if plan.added.contains(&id) => (RegistrationState::Pending, None),
        Some(plan) => (
            RegistrationState::Registered,
            plan.name_of(&id).filter(|name| **name != server.name).map(|name| format!("as `{name}`")),
        ),
    };
    answer(state, message, notes)
}
