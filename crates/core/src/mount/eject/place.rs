//! The ejected folder, which holds what ejected agents still need of the library, and the places in it.
//!
//! It has `plugins/` and `plugin-data/` as the library does, and the scripts that start hooks and servers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::disk::layout::{Layout, PLUGIN_DATA, PLUGINS, file_name};
use crate::disk::read;
use crate::disk::write::parent;
use crate::library::model::{Inventory, split_id};
use crate::mount::names;
use crate::platform::Host;
use crate::settings::LibrarySettings;
use crate::stamp;

pub(super) const HOOKS: &str = "hooks";
pub(super) const SERVERS: &str = "servers";
/// The program that the scripts for hooks are written for.
pub(super) const NODE: &str = "node";

/// Each eject gets a new folder, so that it changes nothing for an agent that was ejected earlier.
pub(crate) fn unused(host: &Host, settings: &LibrarySettings) -> PathBuf {
    let (above, today) = (host.home().join(".ejected-plugins"), jiff::Zoned::now().date());
    let names = [today.to_string()].into_iter().chain((2..).map(|number| format!("{today}-{number}")));
    let is_free = |folder: &PathBuf| {
        !read::occupied(folder) && settings.ejections.iter().all(|earlier| earlier.folder != *folder)
    };
    names.map(|name| above.join(name)).find(is_free).unwrap_or_default()
}

/// A bundle's folder and its data folder, in a library or in an ejected folder.
pub(crate) fn folders_of(root: &Path, bundle: &str) -> [PathBuf; 2] {
    [PLUGINS, PLUGIN_DATA].map(|top| root.join(top).join(bundle))
}

/// The bundle to which a path in the library belongs, and its counterpart in the ejected folder.
pub(crate) fn counterpart(layout: &Layout, folder: &Path, path: &Path) -> Option<(String, PathBuf)> {
    let below = path.strip_prefix(&layout.root).ok()?;
    let in_top = below.strip_prefix(PLUGINS).or_else(|_| below.strip_prefix(PLUGIN_DATA)).ok()?;
    let bundle = in_top.iter().next()?.to_str().filter(|name| !name.starts_with('.'))?;
    Some((bundle.to_owned(), folder.join(below)))
}

pub(super) fn hook_runner(folder: &Path) -> PathBuf {
    folder.join(HOOKS).join("run.mjs")
}

pub(super) fn hook_file(folder: &Path, agent: &str, id: &str) -> PathBuf {
    folder.join(HOOKS).join(agent).join(name_for(id, "json"))
}

pub(super) fn server_file(folder: &Path, id: &str) -> PathBuf {
    folder.join(SERVERS).join(name_for(id, "sh"))
}

fn name_for(id: &str, extension: &str) -> String {
    format!("{}-{}.{extension}", names::valid(id), &stamp::digest(&[id])[..6])
}

/// The words that run a hook for an agent without Skillkeep.
pub(crate) fn hook_command(folder: &Path, agent: &str, id: &str) -> Vec<String> {
    let files = [hook_runner(folder), hook_file(folder, agent, id)];
    [NODE.to_owned()].into_iter().chain(files.map(|file| file.to_string_lossy().into_owned())).collect()
}

/// The program that starts a server without Skillkeep, and its argument.
pub(crate) fn server_command(folder: &Path, id: &str) -> (&'static str, String) {
    (crate::platform::SHELL, server_file(folder, id).to_string_lossy().into_owned())
}

/// Whether the library has the hook or server with this id. If not, an ejected one is all that the user has.
pub(crate) fn is_in_library(inventory: &Inventory, id: &str) -> bool {
    let (bundle, name) = split_id(id);
    inventory.part(id).or_else(|| inventory.server_part(bundle, name)).is_some()
}

/// The scripts whose entries become ours again once their agent is connected, with the id of what each starts.
pub(crate) fn scripts_taken_back(
    settings: &LibrarySettings,
    inventory: &Inventory,
) -> BTreeMap<String, String> {
    let is_due = |script: &Path| {
        let above = file_name(parent(script));
        above == SERVERS || settings.connections.contains_key(&above)
    };
    let scripts = settings.ejections.iter().flat_map(|ejection| &ejection.scripts);
    scripts
        .filter(|(script, id)| is_due(script) && is_in_library(inventory, id))
        .map(|(script, id)| (script.to_string_lossy().into_owned(), id.clone()))
        .collect()
}

/// The copies and generated files in a project that git must go on ignoring, as they hold this machine's paths.
pub(crate) fn hidden_in(settings: &LibrarySettings, project: &Path) -> Vec<PathBuf> {
    let away = settings.ejections.iter().filter(|ejection| !ejection.is_reconnected(settings));
    let hidden = away.filter_map(|ejection| ejection.hidden.get(project)).flatten();
    hidden.filter(|path| !path.is_symlink() && path.exists()).cloned().collect()
}
