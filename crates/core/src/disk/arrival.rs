//! Folders on their way into the library. Each is put together in `plugins/.incoming/`, which is on
//! the library's own filesystem, and made durable there; then one journalled rename lets it in.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::delete::{self, Proof};
use super::layout::{INCOMING, Layout, PLUGINS};
use super::lock::WriteLock;
use super::rescue::Rescue;
use super::write::parent;
use super::{copy, digest, read, record, write};
use crate::error::{Error, Result};

#[derive(Debug, Clone, Default)]
pub(crate) struct Arrival {
    pub(crate) from: PathBuf,
    /// Whether the folder is moved, as a stage's is. Any other folder is copied.
    pub(crate) takes_original: bool,
    pub(crate) edits: Vec<Edit>,
    /// The files that are known to be in it, and that no edit replaces.
    pub(crate) known: digest::KnownFiles,
    /// The folders of its skills, relative to its root, and whether each is free of markers that switch it
    /// off.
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
        /// The mode of the user's file, if it takes the place of one.
        limit: Option<u32>,
    },
    /// A file or link, as it is.
    Copy {
        path: PathBuf,
        from: PathBuf,
    },
}

impl Edit {
    pub(crate) fn path(&self) -> &Path {
        let (Self::Remove(path) | Self::Write { path, .. } | Self::Copy { path, .. }) = self;
        path
    }

    pub(crate) fn plain(path: impl Into<PathBuf>, content: impl Into<Vec<u8>>) -> Self {
        Self::Write { path: path.into(), content: content.into(), executable: false, limit: None }
    }
}

/// Where the arrival with this number waits. The path ends in its destination, which undo needs to know.
pub(super) fn waiting_place(layout: &Layout, number: usize, destination: &Path) -> PathBuf {
    let below = destination.strip_prefix(layout.plugins()).unwrap_or(destination);
    layout.absolute(INCOMING).join(number.to_string()).join(below)
}

/// The number of the arrival to which this path belongs.
pub(super) fn number_at(layout: &Layout, path: &Path) -> Option<usize> {
    path.strip_prefix(&layout.root).ok()?.strip_prefix(INCOMING).ok()?.iter().next()?.to_str()?.parse().ok()
}

/// The destination, as records hold it, of what waits at this recorded path.
pub(crate) fn destination_of(waiting: &str) -> Option<String> {
    Some(format!("{PLUGINS}/{}", waiting.strip_prefix(INCOMING)?.strip_prefix('/')?.split_once('/')?.1))
}

/// What each new folder held before the user could see or edit it, keyed by the path where it waits.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Assembled {
    format: u32,
    arrivals: BTreeMap<String, Contents>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Contents {
    digest: String,
    /// The user's own folder, if it is a copy of one.
    original: Option<PathBuf>,
}

impl Assembled {
    fn file(layout: &Layout) -> PathBuf {
        layout.absolute(INCOMING).join("assembled.json")
    }

    pub(super) fn load(layout: &Layout) -> Result<Self> {
        Ok(record::load(&Self::file(layout))?.found().unwrap_or_default())
    }

    /// A copy of the user's folder may be the last one by now. It then stays in the library.
    pub(super) fn may_go_back(&self, waiting: &str, now_at: &Path) -> bool {
        self.arrivals.get(waiting).is_some_and(|contents| {
            contents
                .original
                .as_ref()
                .is_none_or(|own| copy::is_real_folder(own) && copy::is_copy_of(own, now_at))
        })
    }
}

/// Puts the arrivals together. Whatever it leaves is swept by the lock's next holder.
pub(crate) fn assemble(lock: &WriteLock, arrivals: &[(PathBuf, Arrival)]) -> Result<()> {
    let mut assembled = Assembled { format: record::FORMAT, ..Assembled::default() };
    for (place, arrival) in arrivals {
        write::create_folders(parent(place))?;
        if arrival.takes_original && read::device(&arrival.from) == read::device(parent(place)) {
            // A bind mount shares its device number, and still refuses a rename.
            write::rename(&arrival.from, place).or_else(|_| copy::exactly(&arrival.from, place))?;
        } else {
            copy::exactly(&arrival.from, place)?;
        }
        arrival.edits.iter().try_for_each(|edit| apply(place, edit))?;
        let digest = digest::of_folder(place, &arrival.known).map_err(|cause| Error::read(place, &cause))?;
        let original = (!arrival.takes_original).then(|| arrival.from.clone());
        assembled.arrivals.insert(lock.layout.relative(place), Contents { digest, original });
    }
    if arrivals.is_empty() {
        return Ok(());
    }
    record::save_compact_cache(&Assembled::file(&lock.layout), &assembled)?;
    write::sync_tree(&lock.layout.absolute(INCOMING))
}

fn apply(root: &Path, edit: &Edit) -> Result<()> {
    let below = edit.path();
    let path = root.join(below);
    if !read::stays_below(below)
        || !read::real_path_so_far(parent(&path)).starts_with(read::real_path_so_far(root))
    {
        return Err(Error::state(format!("`{}` points outside its plugin", below.display())));
    }
    delete::if_proven(&path, Proof::Within(root))?;
    match edit {
        Edit::Remove(_) => {
            parent(&path).ancestors().take_while(|folder| *folder != root).try_for_each(delete::empty_folder)
        }
        Edit::Write { content, executable, limit, .. } => {
            write::create_folders(parent(&path))?;
            let mut file = write::open_new_within(&path, *executable, *limit)?;
            write::attempt(&path, || file.write_all(content))
        }
        Edit::Copy { from, .. } => {
            let missing = write::missing_folders(parent(&path));
            for (height, folder) in (1..=missing.len()).rev().zip(&missing) {
                write::create_folder_with_mode(folder, from.ancestors().nth(height).and_then(read::mode_at))?;
            }
            copy::entry(from, &path)
        }
    }
}

/// Removes the folders that never entered the library, or were rolled back. If the user changed one while it
/// was in the library, it goes to the archive. Call this only when no journal is pending, since a rollback
/// may need these folders.
pub(crate) fn sweep(lock: &WriteLock) -> Result<()> {
    let incoming = lock.layout.absolute(INCOMING);
    if copy::is_real_folder(&incoming) {
        for (waiting, Contents { digest, original }) in Assembled::load(&lock.layout)?.arrivals {
            let place = lock.layout.absolute(&waiting);
            // The list may have come with a cloned library, so its paths must stay inside `.incoming/`.
            let is_inside = read::stays_below(waiting.as_ref())
                && read::real_path_so_far(parent(&place)).starts_with(read::real_path_so_far(&incoming));
            let Some(home) = destination_of(&waiting).filter(|_| is_inside) else { continue };
            let proofs = Vec::from_iter(
                [Proof::Digest(&digest)].into_iter().chain(original.as_deref().map(Proof::CopyOf)),
            );
            let reason = "It was edited after the operation that added it was interrupted";
            Rescue { home: &lock.layout.absolute(&home), reason, unmerged: false }
                .unless_proven(lock, &place, &proofs)?;
        }
    }
    delete::proven(&incoming, Proof::Within(&incoming))
}

/// Whether an operation has folders waiting, or has left some behind.
pub(crate) fn is_pending(layout: &Layout) -> bool {
    read::occupied(&Assembled::file(layout))
}
