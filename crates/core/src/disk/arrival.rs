//! Folders on their way into the library. Each is put together in `plugins/.incoming/`, which is on
//! the library's own filesystem, and made durable there; then one journalled rename lets it in.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::layout::{INCOMING, Layout, PLUGINS};
use super::lock::WriteLock;
use super::write::parent;
use super::{copy, read, write};
use crate::error::{Error, Result};

#[derive(Debug, Clone, Default)]
pub(crate) struct Arrival {
    pub(crate) from: PathBuf,
    /// A stage's folder is used up. Any other is copied.
    pub(crate) takes_original: bool,
    pub(crate) edits: Vec<Edit>,
    /// The folders of its skills, from its root, and whether each has no marker of its own against it.
    pub(crate) skills: Vec<(PathBuf, bool)>,
}

/// A change to the folder before it comes in. Paths are from its root.
#[derive(Debug, Clone)]
pub(crate) enum Edit {
    Remove(PathBuf),
    Write {
        path: PathBuf,
        content: Vec<u8>,
        executable: bool,
    },
    /// A file or link, as it is.
    Copy {
        path: PathBuf,
        from: PathBuf,
    },
}

impl Edit {
    pub(crate) fn plain(path: impl Into<PathBuf>, content: impl Into<Vec<u8>>) -> Self {
        Self::Write { path: path.into(), content: content.into(), executable: false }
    }
}

/// Where the arrival with this number waits. The path ends in its destination, which undo needs to know.
pub(super) fn waiting_place(layout: &Layout, number: usize, destination: &Path) -> PathBuf {
    let below = destination.strip_prefix(layout.plugins()).unwrap_or(destination);
    layout.absolute(INCOMING).join(number.to_string()).join(below)
}

/// The destination, as records hold it, of what waits at this recorded path.
pub(crate) fn destination_of(waiting: &str) -> Option<String> {
    Some(format!("{PLUGINS}/{}", waiting.strip_prefix(INCOMING)?.strip_prefix('/')?.split_once('/')?.1))
}

/// Puts the arrivals together. Whatever it leaves is swept by the lock's next holder.
pub(crate) fn assemble(lock: &WriteLock, arrivals: &[(PathBuf, Arrival)]) -> Result<()> {
    for (place, arrival) in arrivals {
        write::create_folders(parent(place))?;
        if arrival.takes_original && read::device(&arrival.from) == read::device(parent(place)) {
            // A bind mount shares its device number, and still refuses a rename.
            write::rename(&arrival.from, place).or_else(|_| copy::exactly(&arrival.from, place))?;
        } else {
            copy::exactly(&arrival.from, place)?;
        }
        arrival.edits.iter().try_for_each(|edit| apply(place, edit))?;
    }
    if arrivals.is_empty() { Ok(()) } else { write::sync_tree(&lock.layout.absolute(INCOMING)) }
}

fn apply(root: &Path, edit: &Edit) -> Result<()> {
    let (Edit::Remove(below) | Edit::Write { path: below, .. } | Edit::Copy { path: below, .. }) = edit;
    let path = root.join(below);
    if !read::stays_below(below)
        || !read::real_path_so_far(parent(&path)).starts_with(read::real_path_so_far(root))
    {
        return Err(Error::state(format!("`{}` leads out of its plugin", below.display())));
    }
    if path.is_dir() && !path.is_symlink() { write::delete_tree(&path) } else { write::remove_file(&path) }?;
    match edit {
        Edit::Remove(_) => parent(&path)
            .ancestors()
            .take_while(|folder| *folder != root)
            .try_for_each(write::remove_empty_folder),
        Edit::Write { content, executable, .. } => {
            write::create_folders(parent(&path))?;
            let mut file = write::open_new(&path, *executable)?;
            write::attempt(&path, || file.write_all(content))
        }
        Edit::Copy { from, .. } => {
            write::create_folders(parent(&path)).and_then(|()| copy::entry(from, &path))
        }
    }
}

/// Call only when no journal is pending, since rolling one back may need what waits here.
pub(crate) fn sweep(lock: &WriteLock) -> Result<()> {
    let incoming = lock.layout.absolute(INCOMING);
    if read::occupied(&incoming) { write::delete_tree(&incoming) } else { Ok(()) }
}
