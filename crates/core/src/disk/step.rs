//! The steps of which every change to a library is made. Each has an exact opposite.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::layout::{self, Layout, file_name};
use super::{read, write};
use crate::error::{Error, Result};

/// One change. Paths are relative to the library, so that records survive its move.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(crate) enum Step {
    /// Does nothing if the folder is there.
    CreateFolder {
        path: String,
    },
    /// Does nothing unless the folder is empty.
    RemoveFolder {
        path: String,
    },
    CreateFile {
        path: String,
        content: Content,
    },
    /// Holds what it removes, so that nothing is lost and an edited file is never removed.
    RemoveFile {
        path: String,
        content: Content,
    },
    EditFile {
        path: String,
        before: Content,
        after: Content,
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

    fn is_at(&self, path: &Path) -> bool {
        read::bytes(path, read::FILE_LIMIT).is_ok_and(|found| found == self.bytes())
    }

    fn require_at(&self, path: &Path) -> Result<()> {
        if self.is_at(path) { Ok(()) } else { Err(changed_meanwhile(path)) }
    }
}

pub(super) fn changed_meanwhile(path: &Path) -> Error {
    Error::state(format!("`{}` has changed in the meantime", path.display()))
}

impl Step {
    pub(crate) fn opposite(&self) -> Self {
        match self.clone() {
            Self::CreateFolder { path } => Self::RemoveFolder { path },
            Self::RemoveFolder { path } => Self::CreateFolder { path },
            Self::CreateFile { path, content } => Self::RemoveFile { path, content },
            Self::RemoveFile { path, content } => Self::CreateFile { path, content },
            Self::EditFile { path, before, after } => Self::EditFile { path, before: after, after: before },
            Self::CreateLink { path, target } => Self::RemoveLink { path, target },
            Self::RemoveLink { path, target } => Self::CreateLink { path, target },
            Self::Move { from, to, identity } => Self::Move { from: to, to: from, identity },
        }
    }

    /// The path acted on, and a move's destination.
    pub(crate) fn paths(&self) -> (&str, Option<&str>) {
        match self {
            Self::Move { from, to, .. } => (from, Some(to)),
            Self::CreateFolder { path }
            | Self::RemoveFolder { path }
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
    pub(super) fn run(&self, layout: &Layout) -> Result<()> {
        self.check_reach(layout)?;
        let path = &layout.absolute(self.paths().0);
        match self {
            Self::CreateFolder { .. } => write::create_folder(path),
            Self::RemoveFolder { .. } => write::remove_empty_folder(path),
            // Another tool's configuration may hold secrets, and so may its backup.
            Self::CreateFile { content, .. } if is_legacy_file(&file_name(path)) => {
                write::create_private_file(path, content.bytes())
            }
            Self::CreateFile { content, .. } => write::create_file(path, content.bytes()),
            Self::RemoveFile { content, .. } => {
                content.require_at(path).and_then(|()| write::remove_file(path))
            }
            Self::EditFile { before, after, .. } => {
                before.require_at(path).and_then(|()| write::replace_file(path, after.bytes()))
            }
            Self::CreateLink { target, .. } => write::create_link(path, target),
            Self::RemoveLink { target, .. } => write::remove_link(path, target),
            Self::Move { to, .. } => write::rename(path, &layout.absolute(to)),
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
        }
    }

    /// Steps are replayed from files that anyone could have edited, so what they may touch is
    /// fixed here: anything that is really in `plugins/`, and elsewhere only files we are known to write.
    pub(super) fn check_reach(&self, layout: &Layout) -> Result<()> {
        let is_file_step =
            matches!(self, Self::CreateFile { .. } | Self::RemoveFile { .. } | Self::EditFile { .. });
        let is_folder_step = matches!(self, Self::CreateFolder { .. } | Self::RemoveFolder { .. });
        for recorded in self.each_path() {
            let path = layout.absolute(recorded);
            let name = file_name(&path);
            let below_plugins = Path::new(recorded)
                .strip_prefix(layout::PLUGINS)
                .ok()
                .filter(|below| read::stays_below(below));
            let allowed = match below_plugins {
                None => is_file_step && is_legacy_file(&name),
                Some(below) => {
                    let followed = if matches!(self, Self::EditFile { .. }) { 0 } else { 1 };
                    let leaves =
                        path.ancestors().take(below.iter().count()).skip(followed).any(Path::is_symlink);
                    !leaves
                        || (is_file_step && is_skill_file(&path))
                        || (is_folder_step && name == layout::DASHBOARD_PAGES)
                }
            };
            if !allowed {
                return Err(Error::state(format!(
                    "`{}` lies outside the library, and Skillkeep does not change it",
                    path.display()
                )));
            }
        }
        Ok(())
    }
}

fn is_legacy_file(name: &str) -> bool {
    let original = name.split_once(".backup").map_or(name, |(original, _)| original);
    [layout::LEGACY_CONFIG, layout::LEGACY_STATE]
        .iter()
        .any(|legacy| legacy.rsplit('/').next() == Some(original))
}

fn is_skill_file(path: &Path) -> bool {
    let name = file_name(path);
    let is_page = name.ends_with(".md") && write::parent(path).ends_with(layout::DASHBOARD_PAGES);
    is_page
        || layout::is_marker(&name)
        || name.eq_ignore_ascii_case(layout::SKILL_FILE)
        || name == layout::DASHBOARD_FILE
}
