//! Lists a whole folder, on several threads where it is wide.

use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

/// A file, folder or link. A link is not followed.
#[derive(Debug)]
pub(crate) struct Found {
    pub(crate) path: PathBuf,
    pub(crate) kind: FileType,
}

#[derive(Debug, Default)]
pub(crate) struct Below {
    /// In no particular order.
    pub(crate) found: Vec<Found>,
    /// The folders that could not be listed.
    pub(crate) unreadable: Vec<(PathBuf, io::Error)>,
}

/// Everything below `root` that is wanted, and is in wanted folders. It goes no deeper once it has more
/// files than `enough`.
pub(crate) fn below(root: &Path, is_wanted: impl Fn(&Path) -> bool + Sync, enough: usize) -> Below {
    let list = |folder: &PathBuf| -> io::Result<Vec<Found>> {
        let found = |entry: fs::DirEntry| Ok(Found { kind: entry.file_type()?, path: entry.path() });
        let entries = fs::read_dir(folder)?.map(|entry| entry.and_then(found));
        entries.filter(|entry| entry.as_ref().map_or(true, |entry| is_wanted(&entry.path))).collect()
    };
    let (mut all, mut level) = (Below::default(), vec![root.to_owned()]);
    while !level.is_empty() && all.found.iter().filter(|entry| entry.kind.is_file()).count() <= enough {
        let listings: Vec<_> = level.par_iter().with_min_len(32).map(list).collect();
        let known = all.found.len();
        for (folder, listing) in level.into_iter().zip(listings) {
            match listing {
                Ok(entries) => all.found.extend(entries),
                Err(cause) => all.unreadable.push((folder, cause)),
            }
        }
        let folders = all.found[known..].iter().filter(|entry| entry.kind.is_dir());
        level = folders.map(|entry| entry.path.clone()).collect();
    }
    all
}
