//! The agents we know, from `table.tsv`, with the user's changes and additions.

use std::path::PathBuf;

use serde::Serialize;

use crate::error::{Error, ErrorCode, Result};
use crate::platform::Host;
use crate::settings::{Connections, Settings};

pub(crate) const CLAUDE: &str = "claude-code";
pub(crate) const CODEX: &str = "codex";
pub(crate) const GEMINI: &str = "gemini-cli";
pub(crate) const OPENCODE: &str = "opencode";

const TABLE: &str = include_str!("table.tsv");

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
    let mut agents: Vec<Agent> = TABLE.lines().skip(1).filter_map(|row| from_row(host, row)).collect();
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
        }
    }
    agents.sort_by(|a, b| a.id.cmp(&b.id));
    agents
}

pub(crate) fn find<'a>(agents: &'a [Agent], typed: &str) -> Result<&'a Agent> {
    let found = agents.iter().find(|agent| agent.id.eq_ignore_ascii_case(typed));
    found.ok_or_else(|| {
        Error::new(ErrorCode::UnknownResource, format!("no agent named `{typed}`"))
            .with_help("`skillkeep agents --all` lists them, and `skillkeep agents set` adds one")
            .suggesting(typed, agents.iter().map(|agent| (agent.id.as_str(), agent.id.as_str())))
    })
}

impl Agent {
    /// The agents that seem to be installed and can be connected, whatever the library.
    pub fn detect(host: &Host) -> Result<Vec<Self>> {
        let agents = all(host, &Settings::load(host)?, &Connections::new());
        Ok(agents.into_iter().filter(|agent| agent.detected && agent.path.is_some()).collect())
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
            mounted: 0,
            conflicts: Vec::new(),
            error: None,
            home: None,
            project_folder: None,
        }
    }
}

fn from_row(host: &Host, row: &str) -> Option<Agent> {
    let columns: Vec<&str> = row.split('\t').collect();
    let [id, name, folder, project_folder, moved_by, detected_by, also_reads, follows_links] = columns[..]
    else {
        return None;
    };
    let moved = moved_by
        .split_once('=')
        .and_then(|(variable, default)| Some((default, host.folder_variable(variable)?)));
    let place = |written: &str| -> Option<PathBuf> {
        if let Some((variable, below)) = written.strip_prefix('$').and_then(|rest| rest.split_once('/')) {
            return Some(host.folder_variable(variable)?.join(below));
        }
        let relocated = moved.as_ref().and_then(|(default, root)| {
            Some(root.join(std::path::Path::new(written).strip_prefix(default).ok()?))
        });
        (!written.is_empty())
            .then(|| relocated.unwrap_or_else(|| host.expand(written)).components().collect())
    };
    Some(Agent {
        path: place(folder),
        project_folder: (!project_folder.is_empty()).then(|| project_folder.to_owned()),
        home: place(folder).and_then(|folder| Some(folder.parent()?.to_owned())),
        detected: detected_by.split(';').filter_map(place).any(|path| path.exists()),
        also_reads: also_reads.split(';').filter_map(place).collect(),
        follows_links: follows_links == "yes",
        ..Agent::named(id, name)
    })
}
