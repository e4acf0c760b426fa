//! Prepares the process of a local MCP server.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::declared::id_of;
use crate::disk::layout::{Layout, file_name};
use crate::disk::{read, write};
use crate::error::{Error, Result};
use crate::formats::outside_paths::{PLUGIN_DATA, PLUGIN_ROOT};
use crate::formats::placeholders::{DATA_NAMES, PROJECT_NAMES, Placeholder, ROOT_NAMES, variable_in};
use crate::formats::servers::{Transport, expand};
use crate::library::components::Server;
use crate::library::model::Bundle;
use crate::plans::plugin_data;
use crate::platform::Host;

/// The agent starts us in the folder that it runs in, which is therefore the project.
///
/// With `makes_folders`, also makes the data folder, and the working folder if it lies in that.
pub(crate) fn command(
    host: &Host,
    layout: &Layout,
    bundle: &Bundle,
    server: &Server,
    makes_folders: bool,
) -> Result<Command> {
    let Transport::Local { command, arguments, variables, folder } = &server.transport else {
        return Err(Error::state(format!(
            "`{}` is a remote server, which agents connect to directly",
            id_of(bundle, server)
        ))
        .with_help("run `skillkeep mcp list` to see its entry"));
    };
    let root = read::real_path(&bundle.path).map_err(|cause| Error::read(&bundle.path, &cause))?;
    let data = layout.data_of(&bundle.id);
    let here = Path::new(".");
    let project = match server.is_standard {
        true => root.clone(),
        false => read::real_path(here).map_err(|cause| Error::read(here, &cause))?,
    };
    let text_of = |folder: &Path| Some(folder.to_string_lossy().into_owned());
    let value_of = |placeholder: &str| match Placeholder::read(placeholder) {
        _ if server.is_standard && ![ROOT_NAMES[0], DATA_NAMES[0]].contains(&placeholder) => None,
        Placeholder::Root => text_of(&root),
        Placeholder::Data => text_of(&data),
        Placeholder::Project => text_of(&project),
        Placeholder::ProjectName => Some(file_name(&project)),
        Placeholder::Home => text_of(host.home()),
        Placeholder::Separator => Some(std::path::MAIN_SEPARATOR.to_string()),
        Placeholder::Variable { name, default } => {
            // An agent may pass on the text `$NAME` itself when that variable is not set.
            let value = host.first_variable(&[name]).filter(|value| value.strip_prefix('$') != Some(name));
            value.or(default).map(str::to_owned)
        }
        Placeholder::Option | Placeholder::Input | Placeholder::Unknown => None,
    };
    let is_unset = |placeholder: &String| {
        !server.is_standard && variable_in(placeholder).is_some() && value_of(placeholder).is_none()
    };
    if let Some(name) = server.transport.placeholders().into_iter().find(is_unset) {
        return Err(Error::state(format!(
            "`{}` needs the variable `{name}`, which is not set",
            id_of(bundle, server)
        ))
        .with_help("set it in the environment in which you start the agent"));
    }
    let expanded = |text: &str| expand(text, value_of);
    let working: PathBuf = match folder {
        Some(folder) => root.join(expanded(folder)).components().collect(),
        None => project.clone(),
    };
    let bounds =
        if folder.as_ref().is_some_and(|folder| folder.contains(DATA_NAMES[0])) { &data } else { &root };
    let is_inside =
        |path: &Path, bounds: &Path| read::real_path_so_far(path).starts_with(read::real_path_so_far(bounds));
    if server.is_standard && !is_inside(&working, bounds) {
        return Err(Error::refused(format!(
            "the working folder `{}` is outside `{}`",
            working.display(),
            bounds.display()
        )));
    }
    if makes_folders {
        plugin_data::create_now(layout, &bundle.id)?;
        [&working]
            .into_iter()
            .filter(|folder| is_inside(folder, &data))
            .try_for_each(|folder| write::create_folders(folder))?;
    }

    let program = if server.is_standard { command.clone() } else { expanded(command) };
    let mut process = host.command(match program.strip_prefix("./") {
        Some(below) => root.join(below),
        // Only a lookup of our own finds `npx.cmd` on Windows.
        None => which::which_in(&program, host.variable("PATH"), &root).unwrap_or_else(|_| program.into()),
    });
    let located = |argument: &String| match own_file(&root, server, argument) {
        Some(below) => root.join(below).into_os_string(),
        None => expanded(argument).into(),
    };
    process.args(arguments.iter().map(located)).current_dir(working);
    process.envs(variables.iter().map(|(name, value)| (name, expanded(value))));
    process.env(ROOT_NAMES[0], &root).env(DATA_NAMES[0], &data);
    if !server.is_standard {
        process.env(PLUGIN_ROOT, &root).env(PLUGIN_DATA, &data).env(PROJECT_NAMES[0], &project);
    }
    Ok(process)
}

/// The bundle's file that an argument names. In `node server.js`, that was approved, and not one in the project.
pub(super) fn own_file<'a>(root: &Path, server: &Server, argument: &'a str) -> Option<&'a Path> {
    let path = Path::new(argument.strip_prefix("./").unwrap_or(argument));
    let runs_in_project =
        !server.is_standard && matches!(server.transport, Transport::Local { folder: None, .. });
    (runs_in_project && read::stays_below(path) && root.join(path).is_file()).then_some(path)
}
