//! Applies steps so that a failure or a kill leaves the library wholly before or wholly after.
//!
//! The operation's record is written to `runtime/journal.json` before the first step, and renamed
//! into the history after the last. That rename is the commit: a journal that is still there at
//! the next start is rolled back. The length of `runtime/journal.progress` counts finished steps.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::layout::Layout;
use super::lock::WriteLock;
use super::step::Step;
use super::{reach, read, record, stand_in, write};
use crate::error::{Error, Result};

/// Runs `steps`, and files `record`, which must hold them under `steps`, at `destination`.
pub(crate) fn apply(lock: &WriteLock, steps: &[Step], record: &[u8], destination: &Path) -> Result<()> {
    let layout = &lock.layout;
    write::create_folder(write::parent(destination))?;
    let progress = Progress::open(layout)?;
    progress.set(0)?;
    // It holds the contents of the files that it changes.
    write::create_private_file(&journal_path(layout), record)?;
    write::sync_folder(&layout.runtime());

    let mut finished = 0;
    let committed = run(layout, steps, &progress, &mut finished)
        .and_then(|()| write::rename(&journal_path(layout), destination));
    if let Err(failure) = committed {
        return Err(match roll_back(layout, &steps[..finished], &progress) {
            Ok(()) => failure,
            Err(_) => failure.with_help("fix the cause; the next start takes back what was half done"),
        });
    }
    write::sync_folder(write::parent(destination));
    write::sync_folder(&layout.runtime());
    Ok(())
}

/// Whether an operation is under way, or was cut off.
pub(crate) fn is_pending(layout: &Layout) -> bool {
    read::occupied(&journal_path(layout))
}

/// Takes back an operation that was cut off. Safe to repeat, and to be cut off itself.
pub(crate) fn recover(lock: &WriteLock) -> Result<()> {
    #[derive(Deserialize)]
    struct Journal {
        steps: Vec<Step>,
    }

    let layout = &lock.layout;
    let Some(Journal { steps }) = record::load_or_set_aside(&journal_path(layout))? else { return Ok(()) };
    if let Some(refusal) = steps.iter().find_map(|step| reach::check(step, layout).err()) {
        return record::set_aside(&journal_path(layout), &refusal.message);
    }
    let folders: BTreeSet<PathBuf> =
        steps.iter().flat_map(|step| folders_of(layout, step)).chain([layout.runtime()]).collect();
    folders.iter().try_for_each(|folder| write::remove_temporaries(folder))?;
    for step in
        steps.iter().filter(|step| matches!(step, Step::FolderToLink { .. } | Step::LinkToFolder { .. }))
    {
        stand_in::tidy(&layout.absolute(step.paths().0))?;
    }
    let progress = Progress::open(layout)?;
    // The count can lag: it is written after its step, and synced only around moves.
    let mut finished = progress.get()?.min(steps.len());
    while steps.get(finished).map_or(Ok(false), |step| stands(layout, step))? {
        finished += 1;
    }
    tracing::warn!(finished, of = steps.len(), "rolling back an interrupted operation");
    roll_back(layout, &steps[..finished], &progress)
}

fn run(layout: &Layout, steps: &[Step], progress: &Progress, finished: &mut usize) -> Result<()> {
    let mut unsynced = BTreeSet::new();
    for step in steps {
        // A move hides the results of the steps before it, so these must be on record first.
        if step.is_move() && !unsynced.is_empty() {
            sync_all(&mut unsynced);
            progress.sync()?;
        }
        step.run(layout)?;
        *finished += 1;
        unsynced.extend(folders_of(layout, step));
        progress.set(*finished)?;
    }
    sync_all(&mut unsynced);
    Ok(())
}

fn roll_back(layout: &Layout, finished: &[Step], progress: &Progress) -> Result<()> {
    let mut unsynced = BTreeSet::new();
    for (position, step) in finished.iter().enumerate().rev() {
        // Set first, so that a kill in the middle of this leaves the step to be looked at again.
        progress.set(position)?;
        // What the user has changed since the interruption is theirs, and stays.
        let has_home = || folders_of(layout, step).all(|folder| folder.is_dir());
        if surely(layout, step, || has_home() && step.is_done(layout))? {
            step.opposite().run(layout)?;
            unsynced.extend(folders_of(layout, step));
        }
    }
    sync_all(&mut unsynced);
    write::remove_file(&journal_path(layout))?;
    write::sync_folder(&layout.runtime());
    Ok(())
}

fn stands(layout: &Layout, step: &Step) -> Result<bool> {
    surely(layout, step, || step.is_done(layout))
}

/// A failing disk looks like a step that was never made, so a "no" counts only if its paths can be read.
fn surely(layout: &Layout, step: &Step, holds: impl Fn() -> bool) -> Result<bool> {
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
            write::remove_file(&path)?;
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
