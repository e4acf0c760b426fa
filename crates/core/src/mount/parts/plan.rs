//! Which parts each agent gets, and the files that this takes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::ledger::{FileRecord, Ledger, Purpose};
use crate::disk::read;

#[derive(Debug, Clone, Default)]
pub(crate) struct PartsPlan {
    pub(crate) places: Vec<PlacePlan>,
    /// Each file that is written or removed.
    pub(crate) changes: Vec<PartChange>,
    pub(crate) faults: Vec<PartFault>,
    /// As it was before the plan, with the paths of moved projects brought up to date, and as it is on the disk.
    pub(super) ledger: Ledger,
    pub(super) saved: Ledger,
    /// The files of ours that there will be. Any other in the ledger goes.
    pub(super) files: BTreeMap<PathBuf, WantedFile>,
    pub(super) shared: BTreeMap<PathBuf, WantedShare>,
    /// False if the ledger could not be read, so that nothing may be touched.
    pub(super) is_usable: bool,
}

/// One agent, in one project or outside all.
#[derive(Debug, Clone, Default)]
pub(crate) struct PlacePlan {
    pub(crate) agent: String,
    pub(crate) project: Option<PathBuf>,
    /// By id, every part other than a server that is on for it here, or that it sees anyway.
    pub(crate) parts: BTreeMap<String, PartMount>,
}

#[derive(Debug, Clone)]
pub(crate) struct PartMount {
    pub(crate) state: PartState,
    pub(crate) loaded_as: Option<String>,
    /// What is dropped or works differently.
    pub(crate) notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum PartState {
    WithPlugin,
    /// In this file.
    Generated(PathBuf),
    /// The library only links to this file of the agent's own.
    Original(PathBuf),
    /// The agent reads this file, which is another agent's.
    Shared(PathBuf),
    Unapproved,
    /// It would lose a limit, for this reason.
    HeldBack(String),
    Unsupported(String),
    Conflict(PathBuf, String),
}

#[derive(Debug, Clone)]
pub(super) struct WantedFile {
    pub(super) record: FileRecord,
    /// What to write. `None` if the file stays as it is.
    pub(super) text: Option<String>,
}

/// What a file of the user's should hold of ours.
#[derive(Debug, Clone, Default)]
pub(super) struct WantedShare {
    pub(super) purpose: Purpose,
    /// The texts for the block, by part id.
    pub(super) texts: BTreeMap<String, String>,
    pub(super) hides: Option<PathBuf>,
    pub(super) entries: Vec<(&'static str, Value)>,
    /// An entry that runs one of these was ejected, and is ours again.
    pub(super) ejected_scripts: BTreeSet<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct PartChange {
    pub(crate) kind: ChangeKind,
    pub(crate) path: PathBuf,
    pub(crate) part: String,
    pub(crate) agents: BTreeSet<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ChangeKind {
    Added,
    Rewritten,
    Removed,
}

/// A file that is not as the switches say.
#[derive(Debug, Clone)]
pub(crate) struct PartFault {
    pub(crate) path: PathBuf,
    pub(crate) part: Option<String>,
    pub(crate) agents: BTreeSet<String>,
    pub(crate) message: String,
    /// True if a write failed; false if something of the user's is in the way.
    pub(crate) failed: bool,
}

impl PartMount {
    pub(super) fn new(state: PartState) -> Self {
        Self { state, loaded_as: None, notes: Vec::new() }
    }

    /// Whether the agent has it.
    pub(crate) fn is_given(&self) -> bool {
        matches!(
            self.state,
            PartState::WithPlugin | PartState::Generated(_) | PartState::Original(_) | PartState::Shared(_)
        )
    }
}

impl PartsPlan {
    /// What an agent gets outside projects.
    pub(crate) fn of_agent(&self, agent: &str) -> Option<&PlacePlan> {
        self.places.iter().find(|place| place.agent == agent && place.project.is_none())
    }

    /// The folders of the generated files whose edits can go back to the library.
    pub(crate) fn editable_folders(&self) -> BTreeSet<PathBuf> {
        let editable = self.files.iter().filter(|(_, file)| file.record.frame.is_some());
        let folders = BTreeSet::from_iter(editable.filter_map(|(path, _)| path.parent()));
        folders.into_iter().filter_map(|folder| read::real_path(folder).ok()).collect()
    }

    /// The files of the user's in which a change matters.
    pub(crate) fn shared_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.shared.keys()
    }

    /// Whether we have put a block or entries in this file of the user's.
    pub(crate) fn has_share_in(&self, file: &Path) -> bool {
        self.ledger.shared.contains_key(file)
    }

    /// Notes that a file cannot be brought up to date, and that the parts in it are therefore not given.
    pub(super) fn add_fault(&mut self, fault: PartFault) {
        self.changes.retain(|change| change.path != fault.path);
        for mount in self.places.iter_mut().flat_map(|place| place.parts.values_mut()) {
            if matches!(&mount.state, PartState::Generated(file) if *file == fault.path) {
                mount.state = PartState::Conflict(fault.path.clone(), fault.message.clone());
            }
        }
        self.faults.push(fault);
    }
}
