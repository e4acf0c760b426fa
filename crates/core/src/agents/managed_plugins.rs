//! The plugins that agents install by themselves.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;

use crate::library::files;

/// A plugin that an agent installed through its own marketplace, and that Skillkeep leaves alone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct ManagedPlugin {
    /// Its name.
    pub name: String,
    /// The marketplace that it came from.
    pub marketplace: Option<String>,
    /// Its version.
    pub version: Option<String>,
    /// The agent that manages it.
    pub managed_by: String,
    /// Where the agent keeps it.
    pub path: Option<String>,
    /// The project that it is for, unless it is for all.
    pub project: Option<String>,
}

/// The JSON file in which an agent lists those plugins.
pub(crate) struct PluginRecord {
    pub(crate) file: PathBuf,
    pub(super) parse: fn(&Value) -> Vec<ManagedPlugin>,
}

impl PluginRecord {
    /// A record that is missing or unreadable lists nothing.
    pub(crate) fn plugins(self) -> Vec<ManagedPlugin> {
        files::read_json(&self.file).map(|json| (self.parse)(&json)).unwrap_or_default()
    }
}
