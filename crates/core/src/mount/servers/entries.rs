//! Makes an agent's entry for a server, and recognises the entries that we made.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::agents::{Adapter, LocalServer, ServerForm, merge};
use crate::disk::layout::Layout;
use crate::mount::eject::place;
use crate::mount::inputs::MountInputs;

const SETTINGS_VARIABLE: &str = "XDG_CONFIG_HOME";

/// `None` if the agent needs no entry. `ejected_to` is set if it must do without Skillkeep.
pub(super) fn entry(
    adapter: &dyn Adapter,
    inputs: &MountInputs,
    ejected_to: Option<&Path>,
    id: &str,
    form: ServerForm,
) -> Option<Value> {
    let (keys, variables) = match form {
        ServerForm::AsWritten => return None,
        ServerForm::Mended(entry) | ServerForm::Remote(entry) => return Some(entry),
        ServerForm::Local { keys, variables } => (keys, variables),
    };
    let library = inputs.layout.root.to_string_lossy();
    // The approval is in the settings, which the launcher must find.
    let settings = inputs.host.moved_configuration().filter(|_| ejected_to.is_none());
    let (launcher, script) =
        (inputs.launcher.to_string_lossy(), ejected_to.map(|folder| place::server_command(folder, id)));
    let mut entry = adapter.local_entry(&LocalServer {
        program: script.as_ref().map_or(&launcher, |(shell, _)| shell),
        arguments: match &script {
            Some((_, file)) => vec![file],
            None if id.starts_with('-') => vec!["mcp", "run", "--library", &library, "--", id],
            None => vec!["mcp", "run", id, "--library", &library],
        },
        variables: BTreeMap::from_iter(
            settings.map(|folder| (SETTINGS_VARIABLE, folder.display().to_string())),
        ),
        inherited_variables: variables.iter().map(String::as_str).collect(),
    });
    merge(&mut entry, keys);
    Some(entry)
}

/// The id of the server of this library that a command starts.
pub(super) fn server_started_by(layout: &Layout, command: &[&str]) -> Option<String> {
    match *command {
        [_, "mcp", "run", id, "--library", library] | [_, "mcp", "run", "--library", library, "--", id]
            if layout.is_or_was_at(library) =>
        {
            Some(id.to_owned())
        }
        _ => None,
    }
}
