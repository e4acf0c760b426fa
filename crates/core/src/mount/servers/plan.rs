//! The planned change to one agent's configuration file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::settings::Registered;

/// What one configuration file should hold.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ConfigPlan {
    pub(crate) agent: String,
    pub(crate) file: PathBuf,
    /// False if the agent has been disconnected or has moved to another file, so that our entries only go.
    pub(super) is_current: bool,
    /// Its bytes as they were read, if it was there.
    pub(super) before: Option<Vec<u8>>,
    /// What to write, if anything. `Some(None)` removes the file, which we made.
    pub(super) after: Option<Option<Vec<u8>>>,
    /// What the settings will say that we wrote in it.
    pub(super) record: Registered,
    /// The ids of the servers that come, or are rewritten, and of those that go.
    pub(crate) added: Vec<String>,
    pub(crate) removed: Vec<String>,
    /// The names of the entries that go, and that the user had added to.
    pub(crate) customised: Vec<String>,
    /// By server id: why this agent cannot have it.
    pub(crate) unusable: BTreeMap<String, String>,
    pub(crate) error: Option<String>,
}

impl ConfigPlan {
    pub(crate) fn is_in_use(&self) -> bool {
        self.error.is_some() || !self.record.entries.is_empty()
    }

    pub(crate) fn name_of(&self, server: &str) -> Option<&String> {
        self.record.entries.iter().find(|(_, (id, _))| id == server).map(|(name, _)| name)
    }
}
