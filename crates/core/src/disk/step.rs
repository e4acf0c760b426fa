//! The steps of which every change to a library is made. Each has an exact opposite.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::delete::changed_meanwhile;
use super::layout::PROVENANCE;
use super::{read, record};
use crate::error::Result;

/// One change. Paths are relative to the library, so that records survive its move.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(crate) enum Step {
    /// Does nothing if the folder is there.
    CreateFolder {
        path: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mode: Option<u32>,
    },
    /// Does nothing unless the folder is empty.
    RemoveFolder {
        path: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mode: Option<u32>,
    },
    CreateFile {
        path: String,
        content: Content,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mode: Option<u32>,
    },
    /// Holds what it removes, so that nothing is lost and an edited file is never removed.
    RemoveFile {
        path: String,
        content: Content,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mode: Option<u32>,
    },
    EditFile {
        path: String,
        before: Content,
        after: Content,
        /// The modes before and after. Without them the file keeps its mode.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        modes: Option<(u32, u32)>,
    },
    CreateLink {
        path: String,
        target: PathBuf,
    },
    RemoveLink {
        path: String,
        target: PathBuf,
    },
    Move {
        from: String,
        to: String,
        /// Distinguishes the folder that was moved from a later one of the same name.
        #[serde(default)]
        identity: Option<String>,
    },
    /// Two versions of an installed folder change places at once. Each is known by its provenance marker.
    Exchange {
        path: String,
        with: String,
        before: String,
        after: String,
    },
    /// A folder of an agent's becomes a link to its copy in the library.
    FolderToLink {
        path: String,
        target: String,
    },
    /// A link of ours, if it is there, becomes a copy of what it leads to.
    LinkToFolder {
        path: String,
        target: String,
    },
}

/// A file's bytes, kept readable in records when they are text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Content {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes).map_or_else(|invalid| Self::Bytes(invalid.into_bytes()), Self::Text)
    }
}

impl Content {
    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }

    pub(super) fn is_at(&self, path: &Path) -> bool {
        read::bytes(path, self.bytes().len() as u64).is_ok_and(|found| found == self.bytes())
    }

    pub(super) fn require_at(&self, path: &Path) -> Result<()> {
        if self.is_at(path) { Ok(()) } else { Err(changed_meanwhile(path)) }
    }
}

/// What tells this version of an installed folder from any other.
pub(crate) fn version_at(folder: &Path) -> Option<String> {
    read::bytes(&folder.join(PROVENANCE), record::MARKER_LIMIT).ok().map(|marker| version_of(&marker))
}

pub(crate) fn version_of(marker: &[u8]) -> String {
    crate::stamp::digest(&[&String::from_utf8_lossy(marker)])
}

impl Step {
    /// Whether it hides the results of the steps before it.
    pub(crate) fn is_move(&self) -> bool {
        matches!(
            self,
            Self::Move { .. } | Self::Exchange { .. } | Self::FolderToLink { .. } | Self::LinkToFolder { .. }
        )
    }

    pub(crate) fn opposite(&self) -> Self {
        match self.clone() {
            Self::CreateFolder { path, mode } => Self::RemoveFolder { path, mode },
            Self::RemoveFolder { path, mode } => Self::CreateFolder { path, mode },
            Self::CreateFile { path, content, mode } => Self::RemoveFile { path, content, mode },
            Self::RemoveFile { path, content, mode } => Self::CreateFile { path, content, mode },
            Self::EditFile { path, before, after, modes } => {
                let modes = modes.map(|(before, after)| (after, before));
                Self::EditFile { path, before: after, after: before, modes }
            }
            Self::CreateLink { path, target } => Self::RemoveLink { path, target },
            Self::RemoveLink { path, target } => Self::CreateLink { path, target },
            Self::Move { from, to, identity } => Self::Move { from: to, to: from, identity },
            Self::Exchange { path, with, before, after } => {
                Self::Exchange { path, with, before: after, after: before }
            }
            Self::FolderToLink { path, target } => Self::LinkToFolder { path, target },
            Self::LinkToFolder { path, target } => Self::FolderToLink { path, target },
        }
    }

    /// The path acted on, and a move's destination.
    pub(crate) fn paths(&self) -> (&str, Option<&str>) {
        match self {
            Self::Move { from, to, .. } | Self::Exchange { path: from, with: to, .. } => (from, Some(to)),
            Self::FolderToLink { path, .. }
            | Self::LinkToFolder { path, .. }
            | Self::CreateFolder { path, .. }
            | Self::RemoveFolder { path, .. }
            | Self::CreateFile { path, .. }
            | Self::RemoveFile { path, .. }
            | Self::EditFile { path, .. }
            | Self::CreateLink { path, .. }
            | Self::RemoveLink { path, .. } => (path, None),
        }
    }

    pub(crate) fn each_path(&self) -> impl Iterator<Item = &str> {
        let (path, destination) = self.paths();
        std::iter::once(path).chain(destination)
    }
}
