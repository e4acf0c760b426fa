//! How an operation changes the settings. They lie outside the library, so no step can reach them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::settings::{AgentChoice, Connection, Takeover};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct FolderChange {
    pub(crate) agent: String,
    pub(crate) before: Option<AgentChoice>,
    pub(crate) after: Option<AgentChoice>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ConnectionChange {
    pub(crate) agent: String,
    pub(crate) before: Option<Connection>,
    pub(crate) after: Option<Connection>,
}

/// Records that an imported skill is, or is no longer, kept mounted in the folder that it came from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ImportChange {
    pub(crate) folder: PathBuf,
    pub(crate) skill: String,
    pub(crate) held: bool,
}

/// Records that a bundle does, or no longer does, take the place of an agent's own plugin.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TakeoverChange {
    pub(crate) takeover: Takeover,
    pub(crate) held: bool,
}

/// Records that a folder is, or is no longer, one of the library's projects.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ProjectChange {
    pub(crate) folder: PathBuf,
    pub(crate) added: bool,
}
