//! The agents that we know, with the user's changes and additions.
//!
//! Every agent is a row of `table.tsv`. One that needs code also has a file here that implements
//! [`Adapter`], and a line in [`ADAPTERS`]. Code outside this folder asks what an agent can do, and
//! never which agent it is.

mod adapter;
mod claude;
mod claude_servers;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod managed_plugins;
mod opencode;
pub(crate) mod own_parts;
pub(crate) mod own_plugins;
mod own_servers;
pub(crate) mod part_loading;
pub(crate) mod parts;
pub(crate) mod records;
mod server_entry;
mod server_translation;
pub(crate) mod skill_list;
mod table;
mod vscode;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub(crate) use self::adapter::{
    Adapter, Capabilities, Defect, Duplicates, ManualOnly, ParseConfig, Tolerates,
};
pub use self::managed_plugins::ManagedPlugin;
use self::own_plugins::store::PluginStore;
pub(crate) use self::server_entry::{LocalServer, SERVERS_AS_PLUGIN, merge};
pub(crate) use self::server_translation::{ServerForm, ServerTranslation, translate_server};
use self::skill_list::SkillList;
use crate::disk::read::is_same_folder;
use crate::error::{Error, ErrorCode, Result};
use crate::library::parts::item::PartKind;
use crate::platform::Host;
use crate::settings::{Connections, Settings};

/// The agents that need code, by their id in the table.
const ADAPTERS: &[(&str, &dyn Adapter)] = &[
    ("claude-code", &claude::Claude),
    ("codex", &codex::Codex),
    ("cursor", &cursor::Cursor),
    ("gemini-cli", &gemini::Gemini),
    ("github-copilot", &copilot::Copilot),
    ("opencode", &opencode::OpenCode),
    ("vscode", &vscode::VsCode),
];

/// The adapter of every other agent.
pub(crate) struct DefaultAdapter;

impl Adapter for DefaultAdapter {}

/// A program that loads skills.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Agent {
    /// Such as `claude-code`.
    pub id: String,
    /// The name to show.
    pub name: String,
    /// Whether it seems to be installed.
    pub detected: bool,
    /// Whether this library's skills are mounted for it.
    pub connected: bool,
    /// The folder it loads the user's skills from. Some agents read only projects, and have none.
    pub path: Option<PathBuf>,
    /// Whether the user chose that folder.
    pub custom: bool,
    /// Other agents' folders from which it also loads skills.
    pub also_reads: Vec<PathBuf>,
    /// False if it has been reported to ignore linked skills, and so gets copies.
    pub follows_links: bool,
    /// Whether Skillkeep has been checked with the real program. Otherwise it follows the agent's documentation.
    pub tried: bool,
    /// The kinds of part that Skillkeep can give it.
    pub parts: Vec<PartKind>,
    /// How many of this library's skills are in its folder.
    pub mounted: u32,
    /// Skills for which its folder is not as the switches say.
    pub conflicts: Vec<Obstacle>,
    /// Why its folder cannot be used at all.
    pub error: Option<String>,
    /// The folder above its default one, where it keeps its configuration.
    #[serde(skip)]
    pub(crate) home: Option<PathBuf>,
    /// Where it looks for skills, from a project's root.
    #[serde(skip)]
    pub(crate) project_folder: Option<String>,
    /// False if a variable has changed `also_reads`.
    #[serde(skip)]
    pub(crate) has_usual_other_folders: bool,
}

/// Why an agent's folder is not as one skill's switch says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Obstacle {
    /// The id of the skill, or of the bundle that is mounted whole.
    pub skill: String,
    /// The entry in the agent's folder, which was left as it is.
    pub path: PathBuf,
    /// The cause.
    pub message: String,
    /// True if a write failed; false if something that is not ours is in the way.
    pub failed: bool,
}

/// Every agent in id order, with nothing filled in about mounts.
pub(crate) fn all(host: &Host, settings: &Settings, connections: &Connections) -> Vec<Agent> {
    let mut agents: Vec<Agent> = table::rows().map(|row| Agent::from_row(host, &row)).collect();
    for id in settings.agents.keys().chain(connections.keys()) {
        if !agents.iter().any(|agent| agent.id == *id) {
            agents.push(Agent::named(id, id));
        }
    }
    for agent in &mut agents {
        if let Some(choice) = settings.agents.get(&agent.id) {
            let path = host.expand(&choice.path);
            agent.detected |= path.is_dir();
            agent.path = Some(path);
            agent.custom = true;
            agent.name = choice.name.clone().unwrap_or_else(|| agent.name.clone());
        }
        if let Some(connection) = connections.get(&agent.id) {
            agent.connected = true;
            agent.path = Some(connection.path.clone());
            agent.home = connection.home.clone().or(agent.home.take());
            agent.has_usual_other_folders = connection.also_reads.is_none();
            agent.also_reads = connection.also_reads.clone().unwrap_or_else(|| {
                let row = table::rows().find(|row| row.id == agent.id);
                row.map(|row| row.usual_other_folders(host)).unwrap_or_default()
            });
        }
    }
    agents.sort_by(|a, b| a.id.cmp(&b.id));
    agents
}

pub(crate) fn find<'a>(agents: &'a [Agent], typed: &str) -> Result<&'a Agent> {
    let found = agents.iter().find(|agent| agent.id.eq_ignore_ascii_case(typed));
    found.ok_or_else(|| {
        Error::new(ErrorCode::UnknownResource, format!("no agent named `{typed}`"))
            .with_help(
                "run `skillkeep agents --all` to list the agents, or `skillkeep agents set` to add one",
            )
            .suggesting(typed, agents.iter().map(|agent| (agent.id.as_str(), agent.id.as_str())))
    })
}

pub(crate) fn adapter(id: &str) -> &'static dyn Adapter {
    ADAPTERS.iter().find(|(own, _)| *own == id).map_or(&DefaultAdapter, |(_, adapter)| *adapter)
}

pub(crate) fn kinds_of_part(adapter: &dyn Adapter) -> Vec<PartKind> {
    let takes = |kind: &PartKind| match kind {
        PartKind::Server => adapter.config_file().is_some() || adapter.capabilities().loads_plugins,
        _ => adapter.parts().is_some_and(|format| format.kinds().contains(kind)),
    };
    PartKind::ALL.into_iter().filter(takes).collect()
}

/// The name in the table, whatever the user calls the agent.
pub(crate) fn product_name(id: &str) -> &str {
    table::rows().find(|row| row.id == id).map_or(id, |row| row.name)
}

/// The names of the agents that load whole plugins.
pub(crate) fn plugin_loaders() -> Vec<&'static str> {
    names_where(|adapter| adapter.capabilities().loads_plugins)
}

/// The names of the agents with an adapter of which this holds.
pub(crate) fn names_where(holds: impl Fn(&dyn Adapter) -> bool) -> Vec<&'static str> {
    ADAPTERS.iter().filter(|(_, adapter)| holds(*adapter)).map(|(id, _)| product_name(id)).collect()
}

/// The names that any agent reserves. They count in every folder, because agents can share one.
pub(crate) fn reserved_names() -> impl Iterator<Item = &'static str> {
    ADAPTERS.iter().flat_map(|(_, adapter)| adapter.reserved_names()).copied()
}

impl Agent {
    /// The agents that seem to be installed and can be connected, whatever the library.
    pub fn detect(host: &Host) -> Result<Vec<Self>> {
        let agents = all(host, &Settings::load(host)?, &Connections::new());
        Ok(agents.into_iter().filter(|agent| agent.detected && agent.path.is_some()).collect())
    }

    pub(crate) fn adapter(&self) -> &'static dyn Adapter {
        adapter(&self.id)
    }

    pub(crate) fn capabilities(&self) -> Capabilities {
        self.adapter().capabilities()
    }

    pub(crate) fn skill_list(&self, host: &Host) -> SkillList {
        self.home.as_ref().map_or(SkillList::PLAIN, |home| self.adapter().skill_list(host, home))
    }

    /// Whether it can keep a skill that only the user may start out of that list.
    pub(crate) fn hides_manual_skills(&self) -> bool {
        matches!(self.capabilities().manual_only, ManualOnly::ByField | ManualOnly::ByPolicy)
    }

    /// How it keeps the plugins that it installs by itself, and the folder in which it does.
    pub(crate) fn plugin_store(&self) -> Option<(&'static dyn PluginStore, &Path)> {
        self.adapter().plugin_store().zip(self.home.as_deref())
    }

    /// Whether it loads skills from this folder, be it its own or another agent's.
    pub(crate) fn reads(&self, folder: &Path) -> bool {
        self.path.iter().chain(&self.also_reads).any(|own| is_same_folder(own, folder))
    }

    /// Whether this is its own skills folder.
    pub(crate) fn owns(&self, folder: &Path) -> bool {
        self.path.as_ref().is_some_and(|own| is_same_folder(own, folder))
    }

    fn from_row(host: &Host, row: &table::Row) -> Self {
        let resolve = |written: &str| row.resolve(host, written);
        let (path, own_home) = (resolve(row.folder), adapter(row.id).home(host));
        let is_read = |folder: &PathBuf| adapter(row.id).reads_other_folder(host, folder);
        let also_reads = Vec::from_iter(row.also_reads.split(';').filter_map(resolve).filter(is_read));
        Self {
            has_usual_other_folders: also_reads == row.usual_other_folders(host),
            project_folder: (!row.project_folder.is_empty()).then(|| row.project_folder.to_owned()),
            detected: row
                .detected_by
                .split(';')
                .filter_map(resolve)
                .chain(own_home.clone())
                .any(|path| path.exists()),
            home: own_home.or_else(|| Some(path.as_deref()?.parent()?.to_owned())),
            also_reads,
            follows_links: row.follows_links,
            path,
            ..Self::named(row.id, row.name)
        }
    }

    fn named(id: &str, name: &str) -> Self {
        Self {
            id: id.to_owned(),
            name: name.to_owned(),
            detected: false,
            connected: false,
            path: None,
            custom: false,
            also_reads: Vec::new(),
            follows_links: true,
            tried: adapter(id).is_tried(),
            parts: kinds_of_part(adapter(id)),
            mounted: 0,
            conflicts: Vec::new(),
            error: None,
            home: None,
            project_folder: None,
            has_usual_other_folders: true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_adapter_has_a_row_in_the_table() {
        for (id, _) in ADAPTERS {
            assert!(table::rows().any(|row| row.id == *id), "`{id}` needs a row of eight cells in table.tsv");
        }
    }

    /// Otherwise we would take our own entries for the user's, and add each server again.
    #[test]
    fn every_adapter_reads_back_the_entries_that_it_writes() {
        let local = LocalServer {
            program: "skillkeep",
            arguments: vec!["mcp", "run"],
            variables: [("HOME", "/home".to_owned())].into(),
            inherited_variables: ["KEY"].into(),
        };
        let (url, headers) = ("https://example.invalid", Default::default());
        let remote = server_entry::RemoteServer { url: url.into(), headers, is_sse: false, is_literal: true };
        for (id, adapter) in ADAPTERS {
            assert_eq!(adapter.command_in(&adapter.local_entry(&local)), ["skillkeep", "mcp", "run"], "{id}");
            if let Ok(entry) = adapter.remote_entry(&remote, &mut Vec::new()) {
                assert_eq!(adapter.url_in(&entry), Some(&url.into()), "{id}");
            }
        }
    }
}
