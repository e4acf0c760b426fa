//! The steps of which every change to a library is made. Each has an exact opposite.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::delete::{self, Proof, changed_meanwhile};
use super::layout::{Layout, PROVENANCE, file_name};
use super::lock::WriteLock;
use super::reach::{self, is_legacy_file};
use super::{copy, link_swap, read, record, write};
use crate::error::{Error, Result};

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
        /// Before and after. Without them the file keeps its mode.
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
        /// Tells the folder that was moved from a later one of the same name.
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

    fn require_at(&self, path: &Path) -> Result<()> {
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

    /// Checks the disk once more, then makes the change.
    pub(super) fn run(&self, lock: &WriteLock) -> Result<()> {
        let layout = &lock.layout;
        reach::check(self, layout)?;
        let path = &layout.absolute(self.paths().0);
        match self {
            Self::CreateFolder { mode, .. } => write::create_folder_with_mode(path, *mode),
            Self::RemoveFolder { .. } => delete::empty_folder(path),
            // Another tool's configuration may hold secrets, and so may its backup.
            Self::CreateFile { content, mode: None, .. } if is_legacy_file(&file_name(path)) => {
                write::create_private_file(path, content.bytes())
            }
            Self::CreateFile { content, mode, .. } => {
                write::create_file_with_mode(path, content.bytes(), *mode)
            }
            Self::RemoveFile { content, .. } => delete::proven(path, Proof::Content(content.bytes())),
            Self::EditFile { before, after, modes, .. } => {
                let mode = modes.map(|(_, after)| after);
                write::replace_file_if(path, &mut after.bytes(), mode, || before.require_at(path))
            }
            Self::CreateLink { target, .. } => write::create_link(path, target),
            Self::RemoveLink { target, .. } => delete::proven(path, Proof::LinkTo(target)),
            Self::Move { to, .. } => write::rename(path, &layout.absolute(to)),
            Self::Exchange { with, before, after, .. } => {
                let with = &layout.absolute(with);
                if version_at(path).as_ref() != Some(before) || version_at(with).as_ref() != Some(after) {
                    return Err(changed_meanwhile(path));
                }
                write::exchange(path, with)?
                    .then_some(())
                    .ok_or_else(|| Error::state("this filesystem cannot swap two folders"))
            }
            Self::FolderToLink { target, .. } => {
                link_swap::folder_to_link(lock, path, &layout.absolute(target))
            }
            Self::LinkToFolder { target, .. } => {
                link_swap::link_to_folder(lock, path, &layout.absolute(target))
            }
        }
    }

    /// Whether the disk shows this step's result. Meaningful only when no later step has run.
    pub(super) fn is_done(&self, layout: &Layout) -> bool {
        let path = &layout.absolute(self.paths().0);
        match self {
            Self::CreateFolder { .. } => path.is_dir(),
            Self::RemoveFolder { .. } | Self::RemoveFile { .. } | Self::RemoveLink { .. } => {
                !read::occupied(path)
            }
            Self::CreateFile { content, .. } | Self::EditFile { after: content, .. } => content.is_at(path),
            Self::CreateLink { target, .. } => read::link_target(path).is_ok_and(|found| &found == target),
            Self::Move { to, .. } => !read::occupied(path) && read::occupied(&layout.absolute(to)),
            Self::Exchange { after, .. } => version_at(path).as_ref() == Some(after),
            Self::FolderToLink { target, .. } => {
                read::link_target(path).is_ok_and(|found| found == layout.absolute(target))
            }
            Self::LinkToFolder { target, .. } => {
                copy::is_real_folder(path) && copy::is_copy_of(path, &layout.absolute(target))
            }
        }
    }
}
