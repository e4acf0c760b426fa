//! The planned change to one agent's configuration file.

use std::path::{Path, PathBuf};

use crate::disk::read;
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
    pub(crate) record: Registered,
    /// What they say now.
    pub(super) saved: Option<Registered>,
    /// The file as it was before our entries, if this edit is the first and could not be undone exactly.
    pub(super) original: Option<Vec<u8>>,
    /// Whether we made the file, and it will hold nothing of the user's.
    pub(super) holds_only_ours: bool,
    /// The ids of the servers that come, or are rewritten, and of those that go.
    pub(crate) added: Vec<String>,
    pub(crate) removed: Vec<String>,
    /// The names of the entries that go, and that the user had added to.
    pub(crate) customised: Vec<String>,
    /// A sentence for each server that cannot go in this file.
    pub(crate) refusals: Vec<String>,
    pub(crate) error: Option<String>,
}

impl ConfigPlan {
    pub(crate) fn is_in_use(&self) -> bool {
        self.error.is_some() || !self.record.entries.is_empty()
    }

    /// Whether the file has entries of ours, as far as the settings know.
    pub(crate) fn has_entries(&self) -> bool {
        self.saved.as_ref().is_some_and(|saved| !saved.entries.is_empty())
    }

    pub(crate) fn project(&self) -> Option<&Path> {
        self.record.project.as_deref()
    }

    /// Its real path, if it is wholly ours and git should not see it.
    pub(crate) fn generated_file(&self) -> Option<PathBuf> {
        self.holds_only_ours.then(|| read::real_path_so_far(&self.file))
    }

    pub(crate) fn name_of(&self, server: &str) -> Option<&String> {
        self.record.entries.iter().find(|(_, (id, _))| id == server).map(|(name, _)| name)
    }
}
