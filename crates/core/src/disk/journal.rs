//! Applies steps so that a failure or a kill leaves the library wholly before or wholly after.
//!
//! The operation's record is written to `runtime/journal.json` before the first step, and renamed
//! into the history after the last. That rename is the commit: a journal that is still there at
//! the next start is rolled back. The length of `runtime/journal.progress` counts finished steps.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::delete::{self, Proof};
use super::layout::Layout;
use super::lock::WriteLock;
use super::step::Step;
use super::take_back::{Rollback, holds_for_certain};
use super::{link_swap, reach, read, record, write};
use crate::error::{Error, Result};
use crate::words::listed;

/// Runs `steps`, then stores `record` at `destination`. The record must hold the steps under its `steps` key.
pub(crate) fn apply(lock: &WriteLock, steps: &[Step], record: &[u8], destination: &Path) -> Result<()> {
    let layout = &lock.layout;
    write::create_folder(write::parent(destination))?;
    let progress = Progress::open(layout)?;
    progress.set(0)?;
    // It holds the contents of the files that it changes.
    write::create_private_file(&journal_path(layout), record)?;
    write::sync_folder(&layout.runtime());

    let mut finished = 0;
    let committed = run(lock, steps, &progress, &mut finished)
        .and_then(|()| write::rename(&journal_path(layout), destination));
    if let Err(failure) = committed {
        return Err(match roll_back(lock, &steps[..finished], None, &progress) {
            Ok(_) => failure,
            Err(_) => failure.with_help(
                "fix the cause; Skillkeep will undo the unfinished change the next time it starts",
            ),
        });
    }
    write::sync_folder(write::parent(destination));
    write::sync_folder(&layout.runtime());
    Ok(())
}

/// Whether an operation is under way, or was interrupted.
pub(crate) fn is_pending(layout: &Layout) -> bool {
    read::occupied(&journal_path(layout))
}

/// Rolls back an interrupted operation, and returns a line that says so. Whatever cannot be put back is noted
/// on the lock. It is safe to repeat this, and to interrupt it.
pub(crate) fn recover(
    lock: &WriteLock,
    is_own: impl FnOnce(&Path) -> Result<bool>,
) -> Result<Option<String>> {
    #[derive(Deserialize)]
    struct Journal {
        #[serde(default)]
        summary: String,
        steps: Vec<Step>,
    }

    let (layout, file) = (&lock.layout, &journal_path(&lock.layout));
    let Some(Journal { summary, steps }) = record::load_or_set_aside(file)? else { return Ok(None) };
    let refusal = match is_own(file)? {
        true => steps.iter().find_map(|step| reach::check(step, layout).err()).map(|refusal| refusal.message),
        false => Some("this machine did not write it for this library".to_owned()),
    };
    if let Some(refusal) = refusal {
        record::set_aside(file, &refusal)?;
        return Ok(Some(format!(
            "an unfinished operation was not undone, and its journal was moved aside, because {refusal}"
        )));
    }
    for step in &steps {
        if let Step::FolderToLink { path, target } | Step::LinkToFolder { path, target } = step {
            link_swap::tidy(lock, &layout.absolute(path), &layout.absolute(target))?;
        }
    }
    let folders: BTreeSet<PathBuf> =
        steps.iter().flat_map(|step| folders_of(layout, step)).chain([layout.runtime()]).collect();
    folders.iter().try_for_each(|folder| delete::temporaries(folder))?;
    let progress = Progress::open(layout)?;
    // The count can lag: it is written after its step, and synced only around moves.
    let mut finished = progress.get()?.min(steps.len());
    while steps
        .get(finished)
        .map_or(Ok(false), |step| holds_for_certain(layout, step, || step.is_done(layout)))?
    {
        finished += 1;
    }
    tracing::warn!(finished, of = steps.len(), "rolling back an interrupted operation");
    let left = roll_back(lock, &steps[..finished], steps.get(finished), &progress)?;
    if !left.is_empty() {
        let left = listed(&Vec::from_iter(left.iter().rev().map(|path| format!("`{path}`"))));
        lock.note(format!(
            "files were changed after the interruption, so Skillkeep did not undo its changes to {left}"
        ));
    }
    Ok(Some(format!("\"{summary}\" was interrupted, and has been undone")))
}

fn run(lock: &WriteLock, steps: &[Step], progress: &Progress, finished: &mut usize) -> Result<()> {
    let mut unsynced = BTreeSet::new();
    for step in steps {
        // A move hides the results of the steps before it, so these must be on record first.
        if step.is_move() && !unsynced.is_empty() {
            sync_all(&mut unsynced);
            progress.sync()?;
        }
        step.run(lock)?;
        *finished += 1;
        unsynced.extend(folders_of(&lock.layout, step));
        progress.set(*finished)?;
    }
    sync_all(&mut unsynced);
    Ok(())
}

/// `doubtful` is a step that may also have run before the user changed its result. Returns the paths that
/// were left alone.
fn roll_back(
    lock: &WriteLock,
    finished: &[Step],
    possibly_run: Option<&Step>,
    progress: &Progress,
) -> Result<Vec<String>> {
    let (layout, mut rollback, mut unsynced) = (&lock.layout, Rollback::new(lock)?, BTreeSet::new());
    possibly_run.iter().try_for_each(|step| rollback.keep_content(step))?;
    for (position, step) in finished.iter().enumerate().rev() {
        // Set first, so that a kill in the middle of this leaves the step to be looked at again.
        progress.set(position)?;
        rollback.step(step)?;
        unsynced.extend(folders_of(layout, step));
    }
    sync_all(&mut unsynced);
    delete::proven(&journal_path(layout), Proof::Within(&layout.runtime()))?;
    write::sync_folder(&layout.runtime());
    Ok(rollback.left)
}

fn folders_of(layout: &Layout, step: &Step) -> impl Iterator<Item = PathBuf> {
    step.each_path().map(|path| write::parent(&layout.absolute(path)).to_owned())
}

fn sync_all(folders: &mut BTreeSet<PathBuf>) {
    std::mem::take(folders).iter().for_each(|folder| write::sync_folder(folder));
}

fn journal_path(layout: &Layout) -> PathBuf {
    layout.runtime().join("journal.json")
}

/// A count kept as a file's length, which needs no free space and cannot be half written.
struct Progress {
    path: PathBuf,
    file: File,
}

impl Progress {
    fn open(layout: &Layout) -> Result<Self> {
        let path = layout.runtime().join("journal.progress");
        // Setting the length through a link would cut off whatever file it leads to.
        if path.is_symlink() {
            delete::proven(&path, Proof::Within(&layout.runtime()))?;
        }
        let file =
            write::attempt(&path, || File::options().create(true).truncate(false).write(true).open(&path))?;
        Ok(Self { path, file })
    }

    fn get(&self) -> Result<usize> {
        let metadata = self.file.metadata().map_err(|cause| Error::read(&self.path, &cause))?;
        Ok(usize::try_from(metadata.len()).unwrap_or(0))
    }

    fn set(&self, finished: usize) -> Result<()> {
        write::attempt(&self.path, || self.file.set_len(finished as u64))
    }

    fn sync(&self) -> Result<()> {
        write::attempt(&self.path, || self.file.sync_all())
    }
}
