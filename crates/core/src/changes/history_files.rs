//! The files in `runtime/history/`: their names, and how many are kept. The user's operations and the
//! automatic ones have separate limits, so that a busy program never pushes the user's out of the history.

use std::path::PathBuf;

use crate::disk::delete::{self, Proof};
use crate::disk::layout::Layout;
use crate::disk::lock::WriteLock;
use crate::disk::read;
use crate::error::{Error, Result};
use crate::stamp;

const KEPT: usize = 500;
const AUTOMATIC_KEPT: usize = 100;
const AUTOMATIC_BYTES: u64 = 8 * 1024 * 1024;
const AUTOMATIC: &str = ".auto-";

#[derive(Debug, Clone)]
pub(super) struct HistoryFile {
    pub(super) number: u64,
    pub(super) path: PathBuf,
    /// For an automatic record: a digest of its summary, which its repeats share.
    pub(super) automatic: Option<String>,
}

impl HistoryFile {
    /// `automatic` is the summary of a record that the user did not ask for.
    pub(super) fn new(layout: &Layout, number: u64, id: &str, automatic: Option<&str>) -> Self {
        let automatic = automatic.map(|summary| stamp::digest(&[summary]));
        let tag = automatic.as_ref().map(|digest| format!("{AUTOMATIC}{digest}")).unwrap_or_default();
        Self { number, path: layout.history().join(format!("{number:08}-{id}{tag}.json")), automatic }
    }

    pub(super) fn delete(&self, lock: &WriteLock) -> Result<()> {
        delete::proven(&self.path, Proof::Within(&lock.layout.history()))
    }
}

/// The oldest first.
pub(super) fn all(layout: &Layout) -> Result<Vec<HistoryFile>> {
    let folder = layout.history();
    let parse = |entry: read::Entry| {
        let (number, rest) = entry.name.strip_suffix(".json")?.split_once('-')?;
        let automatic = rest.split_once(AUTOMATIC).map(|(_, digest)| digest.to_owned());
        Some(HistoryFile { number: number.parse().ok()?, path: folder.join(&entry.name), automatic })
    };
    let entries = read::optional(read::entries(&folder)).map_err(|cause| Error::read(&folder, &cause))?;
    Ok(entries.into_iter().flatten().filter_map(parse).collect())
}

/// Deletes the oldest records that are over either limit.
pub(super) fn trim(lock: &WriteLock) -> Result<()> {
    let (automatic, own): (Vec<_>, Vec<_>) =
        all(&lock.layout)?.into_iter().rev().partition(|file| file.automatic.is_some());
    let mut bytes = 0;
    let fits = |file: &&HistoryFile| {
        bytes += file.path.metadata().map_or(0, |metadata| metadata.len());
        bytes <= AUTOMATIC_BYTES
    };
    let fitting = automatic.iter().take(AUTOMATIC_KEPT).take_while(fits).count();
    automatic.iter().skip(fitting).chain(own.iter().skip(KEPT)).try_for_each(|old| old.delete(lock))
}
