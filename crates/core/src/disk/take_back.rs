//! Rolls back the steps of an operation that failed or was interrupted. People may edit their files before
//! the next start, so a step is reversed only if the disk is as the step left it. Anything else stays where
//! it is, or goes to the archive if the user would not find it there.

use std::path::Path;

use super::arrival::Assembled;
use super::layout::{INCOMING, Layout, PLUGINS, file_name, is_marker};
use super::lock::WriteLock;
use super::rescue::Rescue;
use super::step::Step;
use super::{read, write};
use crate::error::{Error, ErrorCode, Result};

const REASON: &str = "It could not be put back after an operation was interrupted";

pub(super) struct Rollback<'a> {
    lock: &'a WriteLock,
    assembled: Assembled,
    /// The paths that were not rolled back, the latest first.
    pub(super) left: Vec<String>,
}

impl<'a> Rollback<'a> {
    pub(super) fn new(lock: &'a WriteLock) -> Result<Self> {
        Ok(Self { lock, assembled: Assembled::load(&lock.layout)?, left: Vec::new() })
    }

    /// Fails only if the disk does, and may then be tried again.
    pub(super) fn step(&mut self, step: &Step) -> Result<()> {
        let layout = &self.lock.layout;
        if holds_for_certain(layout, step, || self.fits(step))? {
            match step.opposite().run(self.lock) {
                Err(misfit) if misfit.code == ErrorCode::State => tracing::info!(%misfit, "left a step"),
                result => return result,
            }
        }
        match step {
            Step::CreateFolder { .. } | Step::RemoveFolder { .. } | Step::RemoveLink { .. } => {}
            Step::RemoveFile { .. } | Step::EditFile { .. } => self.keep_content(step)?,
            Step::Move { from, to, .. } if !from.starts_with(INCOMING) && is_hidden(layout, to) => {
                let rescue = Rescue { home: &layout.absolute(from), reason: REASON, unmerged: false };
                rescue.unless_proven(self.lock, &layout.absolute(to), &[])?;
            }
            Step::Move { to: result, .. }
            | Step::FolderToLink { target: result, .. }
            | Step::Exchange { path: result, .. }
            | Step::LinkToFolder { path: result, .. }
            | Step::CreateFile { path: result, .. }
            | Step::CreateLink { path: result, .. } => {
                if self.left.last() != Some(result) {
                    self.left.push(result.clone());
                }
            }
        }
        Ok(())
    }

    /// The journal is about to go, and may hold the only copy of what this step removed or replaced.
    pub(super) fn keep_content(&self, step: &Step) -> Result<()> {
        let (content, mode) = match step {
            Step::RemoveFile { content, mode, .. } => (content, *mode),
            Step::EditFile { before, modes, .. } => {
                (before, modes.map(|(before, _)| before).or(Some(write::PRIVATE_FILE)))
            }
            _ => return Ok(()),
        };
        let home = &self.lock.layout.absolute(step.paths().0);
        if content.bytes().is_empty() || is_marker(&file_name(home)) || content.is_at(home) {
            return Ok(());
        }
        Rescue { home, reason: REASON, unmerged: false }.write(self.lock, content.bytes(), mode)?;
        self.lock.note(format!("the earlier `{}` is in the archive. {REASON}", step.paths().0));
        Ok(())
    }

    fn fits(&self, step: &Step) -> bool {
        let layout = &self.lock.layout;
        let has_home = step.each_path().all(|path| write::parent(&layout.absolute(path)).is_dir());
        let has_way_back = || match step {
            Step::Move { from, to, .. } if from.starts_with(INCOMING) => {
                self.assembled.may_go_back(from, &layout.absolute(to))
            }
            Step::FolderToLink { target, .. } => layout.absolute(target).is_dir(),
            _ => true,
        };
        has_home && step.is_done(layout) && has_way_back()
    }
}

/// Whether the path is in a place that scans skip, such as the archive or a temporary name.
fn is_hidden(layout: &Layout, recorded: &str) -> bool {
    let path = Path::new(recorded);
    path.starts_with(PLUGINS)
        && path.iter().any(|part| part.to_string_lossy().starts_with('.'))
        && !is_marker(&file_name(path))
        && read::occupied(&layout.absolute(recorded))
}

/// A failing disk looks like a step that never ran, so "not done" is trusted only if the step's paths can be
/// read.
pub(super) fn holds_for_certain(layout: &Layout, step: &Step, holds: impl Fn() -> bool) -> Result<bool> {
    if holds() {
        return Ok(true);
    }
    for path in step.each_path().map(|path| layout.absolute(path)) {
        let probe = || match path.symlink_metadata()? {
            found if found.is_file() => read::in_pieces(&path, |_| {}),
            found if found.is_dir() => read::entries(&path).map(drop),
            found if found.is_symlink() => read::link_target(&path).map(drop),
            _ => Ok(()),
        };
        read::unless_faulty(probe()).map_err(|cause| Error::read(&path, &cause))?;
    }
    Ok(holds())
}
