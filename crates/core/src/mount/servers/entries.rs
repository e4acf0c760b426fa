//! Makes an agent's entry for a server, and recognises the entries that we made.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Map, Value};

use super::declared;
use crate::agents::{self, Adapter, DefaultAdapter, LocalServer, RemoteServer};
use crate::disk::layout::Layout;
use crate::formats::placeholders::variable_in;
use crate::formats::servers::Transport;
use crate::library::components::Server;
use crate::library::model::Bundle;
use crate::mount::inputs::MountInputs;
use crate::words::listed;

const SETTINGS_VARIABLE: &str = "XDG_CONFIG_HOME";

/// The error says why this agent cannot use the server.
pub(super) fn entry(
    adapter: &dyn Adapter,
    inputs: &MountInputs,
    bundle: &Bundle,
    server: &Server,
) -> Result<Value, String> {
    let placeholders = if server.is_standard { BTreeSet::new() } else { server.transport.placeholders() };
    if placeholders.iter().any(|name| name.starts_with("user_config.")) {
        return Err(format!(
            "it needs options that only {} can ask you for",
            listed(&agents::plugin_loaders())
        ));
    }
    if let Transport::Remote { url, headers, is_sse } = &server.transport {
        let (is_literal, has_variables) = (server.is_standard, !placeholders.is_empty());
        return adapter.remote_entry(&RemoteServer {
            url,
            headers,
            is_sse: *is_sse,
            is_literal,
            has_variables,
        });
    }
    let (id, library) = (declared::id_of(bundle, server), inputs.layout.root.to_string_lossy());
    // The approval is in the settings, which the launcher must find.
    let settings = inputs
        .host
        .folder_variable(SETTINGS_VARIABLE)
        .filter(|folder| *folder != inputs.host.home().join(".config"));
    Ok(adapter.local_entry(&LocalServer {
        program: &inputs.launcher.to_string_lossy(),
        arguments: match id.starts_with('-') {
            true => vec!["mcp", "run", "--library", &library, "--", &id],
            false => vec!["mcp", "run", &id, "--library", &library],
        },
        variables: BTreeMap::from_iter(
            settings.map(|folder| (SETTINGS_VARIABLE, folder.display().to_string())),
        ),
        inherited_variables: placeholders.iter().filter_map(|text| Some(variable_in(text)?.0)).collect(),
    }))
}

/// The id of the server of this library that a command starts.
pub(super) fn server_started_by(layout: &Layout, command: &[&str]) -> Option<String> {
    match *command {
        [_, "mcp", "run", id, "--library", library] | [_, "mcp", "run", "--library", library, "--", id]
            if Path::new(library) == layout.root =>
        {
            Some(id.to_owned())
        }
        _ => None,
    }
}

/// The entries to add to a plugin's manifest for the servers that are in none of the `files` that the agent reads by itself.
pub(crate) fn for_manifest(
    inputs: &MountInputs,
    bundle: &Bundle,
    files: &BTreeSet<String>,
) -> Map<String, Value> {
    let all = &bundle.parts().components.servers;
    let is_found = |name: &str| all.iter().any(|server| server.name == name && files.contains(&server.file));
    let named_entry =
        |server: &Server| Some((server.name.clone(), entry(&DefaultAdapter, inputs, bundle, server).ok()?));
    declared::of(bundle)
        .into_iter()
        .filter(|server| !is_found(&server.name))
        .filter_map(named_entry)
        .collect()
}
