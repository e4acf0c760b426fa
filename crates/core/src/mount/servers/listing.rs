//! Every MCP server in the library, and which agents have it.

use serde::Serialize;
use serde_json::json;

use super::{declared, entries};
use crate::agents::{Agent, DefaultAdapter};
use crate::formats::servers::Transport;
use crate::library::components::Server;
use crate::library::model::{Bundle, Problem};
use crate::mount::inputs::MountInputs;
use crate::mount::mounts::Mounts;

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
    /// Whether it is a program on this machine, rather than an address.
    pub local: bool,
    /// Its command or address.
    pub detail: String,
    /// Whether its bundle is enabled.
    pub enabled: bool,
    /// Whether the user has approved it.
    pub approved: bool,
    /// For each connected agent.
    pub agents: Vec<Registration>,
    /// JSON to paste into the configuration of an agent that Skillkeep does not edit.
    pub entry: Option<String>,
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
    /// Its bundle is disabled, for all or for this agent.
    Off,
    /// The agent cannot use it, or its configuration cannot be edited.
    Unusable,
}

pub(crate) fn all(inputs: &MountInputs, mounts: &Mounts) -> McpServers {
    let mut found = McpServers::default();
    for bundle in &inputs.inventory.bundles {
        let approved = inputs.settings.approves_parts(bundle);
        let describe = |server: &Server| McpServer {
            id: declared::id_of(bundle, server),
            bundle: bundle.id.clone(),
            name: server.name.clone(),
            local: matches!(server.transport, Transport::Local { .. }),
            detail: server.transport.describe(),
            enabled: bundle.enabled,
            approved,
            agents: inputs
                .agents
                .iter()
                .filter(|agent| agent.connected)
                .map(|agent| registration(inputs, mounts, bundle, server, agent))
                .collect(),
            entry: entries::entry(&DefaultAdapter, inputs, bundle, server)
                .ok()
                .filter(|_| approved)
                .map(|entry| format!("{:#}", json!({ "mcpServers": { &server.name: entry } }))),
        };
        found.servers.extend(declared::of(bundle).into_iter().map(describe));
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

pub(crate) fn registration(
    inputs: &MountInputs,
    mounts: &Mounts,
    bundle: &Bundle,
    server: &Server,
    agent: &Agent,
) -> Registration {
    let id = declared::id_of(bundle, server);
    let config = mounts.configs.iter().find(|plan| {
        plan.agent == agent.id
            && (plan.is_current || plan.name_of(&id).is_some() || plan.file.parent() == agent.home.as_deref())
    });
    let is_whole = mounts.folder_of(agent).is_some_and(|plan| plan.plugins.contains_key(&bundle.id));
    let (state, message) = match config {
        _ if !bundle.is_everywhere_for(&agent.id) => (RegistrationState::Off, None),
        _ if !inputs.settings.approves_parts(bundle) => (RegistrationState::Unapproved, None),
        None if is_whole => (RegistrationState::WithPlugin, None),
        None => (RegistrationState::Manual, None),
        Some(plan) if let Some(reason) = plan.unusable.get(&id) => {
            (RegistrationState::Unusable, Some(reason.clone()))
        }
        Some(plan) if let Some(error) = &plan.error => {
            (RegistrationState::Unusable, Some(format!("`{}`: {error}", plan.file.display())))
        }
        Some(plan) if plan.added.contains(&id) => (RegistrationState::Pending, None),
        Some(plan) => (
            RegistrationState::Registered,
            plan.name_of(&id).filter(|name| **name != server.name).map(|name| format!("as `{name}`")),
        ),
    };
    Registration { agent: agent.id.clone(), name: agent.name.clone(), state, message }
}
