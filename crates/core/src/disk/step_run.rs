//! Carries out one step, and tells whether the disk shows its result.

use super::delete::{self, Proof, changed_meanwhile};
use super::layout::{Layout, file_name};
use super::lock::WriteLock;
use super::reach::{self, is_legacy_file};
use super::step::{Step, version_at};
use super::{copy, link_swap, read, write};
use crate::error::{Error, Result};

impl Step {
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
