//! The system's notifications: which folders are watched, and which events are worth a look.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::event::ModifyKind;
use notify::{EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher};
use tokio::sync::mpsc::UnboundedSender;

use crate::disk::layout::{
    Layout, MIRROR_MARKER, TEMPORARY_PREFIX, TODO_BROKEN, TODO_NEW, file_name, is_tool_folder,
};
use crate::disk::read::{self, Signature};
use crate::platform::WATCHES_TREES;

/// Dropping more watches than this is slower than starting over.
const MOST_UNWATCHED: usize = 200;
/// Each request waits for the watcher's thread, so new watches are asked for this many at a time.
const BATCH: usize = 250;

type Folder = Arc<Path>;

#[derive(Debug)]
pub(super) enum Signal {
    Disk(notify::Result<notify::Event>),
    Refresh,
}

#[derive(Debug)]
pub(super) struct Watches {
    signals: UnboundedSender<Signal>,
    watcher: Option<RecommendedWatcher>,
    watched: BTreeSet<Folder>,
    /// Watched paths that were removed or renamed. A new folder of that name needs a new watch.
    stale: BTreeSet<Folder>,
    folders: HashSet<Folder>,
    /// Other files and folders as we last left them, so that our own writes can be told from others'.
    side_files: Vec<(PathBuf, Option<Signature>)>,
    todos: HashSet<PathBuf>,
    /// Why some folders are not watched.
    pub(super) failure: Option<String>,
}

impl Watches {
    pub(super) fn new(signals: UnboundedSender<Signal>) -> Self {
        Self {
            signals,
            watcher: None,
            watched: BTreeSet::new(),
            stale: BTreeSet::new(),
            folders: HashSet::new(),
            side_files: Vec::new(),
            todos: HashSet::new(),
            failure: None,
        }
    }

    /// Forgets every watch, for when notifications may have been lost.
    pub(super) fn start_over(&mut self) {
        self.watcher = None;
        self.watched.clear();
        self.stale.clear();
    }

    pub(super) fn count(&self) -> usize {
        self.folders.len()
    }

    /// The bundles in which, or in whose views, something happened. `None` if that cannot be told.
    pub(super) fn bundles_in(&self, event: &notify::Event, layout: &Layout) -> Option<Vec<String>> {
        let (mut bundles, roots) = (Vec::new(), [(layout.plugins(), 0), (layout.views(), 2)]);
        for path in &event.paths {
            let name = roots
                .iter()
                .find_map(|(root, depth)| path.strip_prefix(root).ok()?.iter().nth(*depth)?.to_str());
            match name {
                Some(name) if !name.starts_with('.') => bundles.push(name.to_owned()),
                _ if self.is_in_library(path) && self.is_users_change(path) => return None,
                _ => {}
            }
        }
        (!event.need_rescan()).then_some(bundles)
    }

    fn is_in_library(&self, path: &Path) -> bool {
        self.folders.contains(path) || path.parent().is_some_and(|parent| self.folders.contains(parent))
    }

    pub(super) fn matters(&mut self, event: notify::Result<notify::Event>) -> bool {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            self.start_over();
            return true;
        };
        let mut lost_watch = false;
        if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
            for path in &event.paths {
                let gone: Vec<Folder> = self
                    .watched
                    .range(Folder::from(path.as_path())..)
                    .take_while(|watched| watched.starts_with(path))
                    .cloned()
                    .collect();
                lost_watch |= !gone.is_empty();
                self.stale.extend(gone);
            }
        }
        lost_watch
            || match event.paths.iter().find(|path| self.is_in_library(path)) {
                Some(_) => event.paths.iter().any(|path| self.is_users_change(path)),
                None => self.has_side_file_changed(),
            }
    }

    pub(super) fn has_side_file_changed(&self) -> bool {
        self.side_files.iter().any(|(path, left)| Signature::at(path) != *left)
    }

    fn is_users_change(&self, path: &Path) -> bool {
        let name = file_name(path);
        if name.ends_with(TODO_NEW) || name.ends_with(TODO_BROKEN) {
            return self.todos.contains(path) && !read::occupied(path);
        }
        !name.starts_with(TEMPORARY_PREFIX) && name != MIRROR_MARKER && !is_tool_folder(&name)
    }

    /// Watches what the last scan read, and says whether any watch is new.
    pub(super) fn update(
        &mut self,
        folders: &[&PathBuf],
        side_files: Vec<PathBuf>,
        todos: HashSet<PathBuf>,
    ) -> bool {
        // Reuse the paths of the existing watches, since a large library has megabytes of them.
        let shared = |folder: &Path| self.folders.get(folder).cloned().unwrap_or_else(|| folder.into());
        self.folders = folders.iter().map(|folder| shared(folder)).collect();
        self.todos = todos;
        let is_top = |folder: &&Folder| {
            WATCHES_TREES && folder.parent().is_none_or(|parent| !self.folders.contains(parent))
        };
        let tops: HashSet<Folder> = self.folders.iter().filter(is_top).cloned().collect();
        // Where each folder needs its own watch, we watch only those that a scan read, which leaves out dependency
        // trees. Elsewhere a watch on each folder would block renames.
        let mut wanted = if WATCHES_TREES { tops.clone() } else { self.folders.clone() };
        let surroundings = side_files.iter().flat_map(|path| [Some(path.as_path()), path.parent()]).flatten();
        let existing = surroundings
            .filter_map(|path| read::real_path(path.ancestors().find(|folder| folder.is_dir())?).ok());
        wanted.extend(existing.map(Folder::from).filter(|folder| !self.folders.contains(folder)));
        self.side_files = side_files.into_iter().map(|path| (path.clone(), Signature::at(&path))).collect();

        self.register(&wanted, &tops).unwrap_or_else(|cause| {
            self.failure = Some(match cause.kind {
                notify::ErrorKind::MaxFilesWatch => {
                    "the system's limit on watched folders has been reached".to_owned()
                }
                _ => format!("the system does not report file changes: {cause}"),
            });
            false
        })
    }

    fn register(&mut self, wanted: &HashSet<Folder>, trees: &HashSet<Folder>) -> notify::Result<bool> {
        let mut unwanted = std::mem::take(&mut self.stale);
        unwanted.extend(self.watched.iter().filter(|folder| !wanted.contains(*folder)).cloned());
        if unwanted.len() > MOST_UNWATCHED {
            self.start_over();
            unwanted.clear();
        }
        let watcher = match &mut self.watcher {
            Some(watcher) => watcher,
            none => {
                let signals = self.signals.clone();
                // The default mask reports opened files, so each scan would cause the next.
                let config = notify::Config::default()
                    .with_follow_symlinks(false)
                    .with_event_kinds(EventKindMask::CORE);
                none.insert(RecommendedWatcher::new(
                    move |event| drop(signals.send(Signal::Disk(event))),
                    config,
                )?)
            }
        };
        for folder in unwanted {
            // The watch of a deleted folder has gone with it.
            watcher.unwatch(&folder).ok();
            self.watched.remove(&folder);
        }
        let known = self.watched.len();
        // Outermost first, in case the system's limit is reached.
        let new: BTreeSet<&Folder> = wanted.iter().filter(|folder| !self.watched.contains(*folder)).collect();
        let request = |folder: &&Folder| match trees.contains(*folder) {
            true => PathOp::watch_recursive(folder.to_path_buf()),
            false => PathOp::watch_non_recursive(folder.to_path_buf()),
        };
        let mut waiting = &Vec::from_iter(new)[..];
        while !waiting.is_empty() {
            let batch = &waiting[..waiting.len().min(BATCH)];
            let failure = watcher.update_paths(batch.iter().map(request).collect()).err();
            let untried = failure.as_ref().map_or(0, |failure| failure.remaining.len());
            let tried = batch.len() - untried;
            match failure {
                Some(failure) if failure.origin.is_none() => return Err(failure.source),
                Some(failure) => {
                    self.watched.extend(batch[..tried - 1].iter().copied().cloned());
                    // Otherwise it has gone since the scan, or may not be read; its parent's watch and the poll cover it.
                    if matches!(failure.source.kind, notify::ErrorKind::MaxFilesWatch) {
                        return Err(failure.source);
                    }
                }
                None => self.watched.extend(batch.iter().copied().cloned()),
            }
            waiting = &waiting[tried..];
        }
        self.failure = None;
        Ok(self.watched.len() > known)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(target_os = "linux")]
    fn a_folder_that_has_gone_costs_no_other_its_watch() {
        let root = tempfile::tempdir().unwrap();
        let folders = Vec::from_iter((0..BATCH + 9).map(|number| root.path().join(format!("{number:04}"))));
        let gone = [0, 7, 8, BATCH - 1, BATCH + 8].map(|number| &folders[number]);
        let there = Vec::from_iter(folders.iter().filter(|folder| !gone.contains(folder)));
        there.iter().for_each(|folder| std::fs::create_dir(folder).unwrap());

        let mut watches = Watches::new(tokio::sync::mpsc::unbounded_channel().0);
        assert!(watches.update(&Vec::from_iter(&folders), Vec::new(), HashSet::new()));
        assert!(
            watches.watched.iter().map(|folder| &**folder).eq(there.iter().map(|folder| folder.as_path()))
        );
        assert_eq!(watches.watcher.as_ref().unwrap().watched_paths().unwrap().len(), there.len());
        assert!(!watches.update(&Vec::from_iter(&folders), Vec::new(), HashSet::new()));
        assert_eq!(watches.failure, None);
    }
}
