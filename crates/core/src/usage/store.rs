//! `runtime/usage/counts.json`. Counting is on while its folder exists.
//!
//! A name in a record may be anything that the user typed, so only its digest is kept.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::agents::records::reader::Caller;
use crate::disk::delete::{self, Proof};
use crate::disk::layout::Layout;
use crate::disk::{lock, record, write};
use crate::error::{Error, Result};

/// Raise it when a reader learns a new shape, so that every file is read again.
const READERS: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Store {
    format: u32,
    readers: u32,
    /// When it was last written, in seconds since 1970 like every time here.
    pub(super) saved: Option<i64>,
    /// Whatever has been in the library. A use names its item by its place here, which outlasts a rename.
    pub(super) items: Vec<KnownItem>,
    /// The projects' folders, which a use also names by their place.
    pub(super) projects: Vec<String>,
    pub(super) agents: BTreeMap<String, AgentStore>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct KnownItem {
    pub(super) id: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) former_ids: Vec<String>,
    /// What tells its folder or file again after a move.
    pub(super) identity: Option<String>,
    /// A digest of its description, which tells it again after a move and an update.
    pub(super) about: Option<String>,
    /// When it came into the library.
    pub(super) since: i64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_gone: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct AgentStore {
    /// By a digest of the path.
    pub(super) files: BTreeMap<String, FileState>,
    /// The times of the oldest and the newest record that has been read.
    pub(super) span: Option<(i64, i64)>,
    /// By a digest of the record's key.
    pub(super) uses: BTreeMap<String, Use>,
    /// The agent's own counts, by a digest of the name.
    pub(super) counters: BTreeMap<String, Count>,
}

/// How far one file has been read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct FileState {
    /// Changes whenever the file does. It is empty if the file must be looked at again regardless.
    pub(super) signature: String,
    pub(super) modified: i64,
    /// An offset in a transcript, or a database's cursor.
    pub(super) position: i64,
    /// A digest of the bytes before that offset. Another one means that the file has been rewritten.
    pub(super) tail: String,
    pub(super) shape: Shape,
    pub(super) folder: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Shape {
    #[default]
    Undecided,
    Known,
    Unknown,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Use {
    /// The digest of the name.
    pub(super) name: String,
    pub(super) means: Meaning,
    pub(super) at: i64,
    pub(super) by: Caller,
    pub(super) project: Option<usize>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Count {
    pub(super) means: Meaning,
    pub(super) count: u32,
    pub(super) last: i64,
}

/// What a name stands for. Both are empty while nothing in the library has that name.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Meaning {
    pub(super) item: Option<usize>,
    /// The items that share the name, if there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) one_of: Vec<usize>,
}

fn folder(layout: &Layout) -> PathBuf {
    layout.runtime().join("usage")
}

fn file(layout: &Layout) -> PathBuf {
    folder(layout).join("counts.json")
}

pub(crate) fn is_on(layout: &Layout) -> bool {
    folder(layout).is_dir()
}

/// Reading can take seconds, so it has a lock of its own and holds up no change to the library.
pub(crate) fn hold(layout: &Layout) -> Result<lock::Held> {
    lock::hold(&layout.runtime().join("usage.lock"), "the counts of uses")
}

pub(crate) fn switch(layout: &Layout, is_on: bool, _held: &lock::Held) -> Result<()> {
    match is_on {
        true => write::create_folders(&folder(layout)),
        false => delete::proven(&folder(layout), Proof::Within(&layout.runtime())),
    }
}

impl Store {
    /// With the lock, a damaged file is set aside, and counting starts again from the records that are left.
    pub(crate) fn load(layout: &Layout, held: Option<&lock::Held>) -> Result<Self> {
        let found = match held {
            Some(_) => record::load_or_set_aside::<Self>(&file(layout))?,
            None => record::load(&file(layout))?.found(),
        };
        let mut store = found.unwrap_or_default();
        if store.readers != READERS {
            store.agents.values_mut().for_each(|agent| agent.files.clear());
        }
        Ok(store)
    }

    pub(crate) fn save(&mut self, layout: &Layout, now: i64, _held: &lock::Held) -> Result<()> {
        (self.format, self.readers, self.saved) = (record::FORMAT, READERS, Some(now));
        let bytes = serde_json::to_vec(self).map_err(|cause| Error::write(&file(layout), &cause.into()))?;
        write::replace_file(&file(layout), &bytes)
    }
}
