//! `runtime/approved/`: the files of each bundle as they were when it last ran with approval, so that the next
//! review can show what has changed. They only serve to explain: the approval itself is in the settings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::signatures::{self, Verifier};
use crate::disk::delete::{self, Proof};
use crate::disk::layout::{Layout, PROVENANCE};
use crate::disk::lock::WriteLock;
use crate::disk::{read, record, text, write};
use crate::error::Result;
use crate::install::merge::FileChangeKind;
use crate::install::runnable::{self, Runnable, RunnableKind};
use crate::library::model::{Bundle, Inventory};
use crate::platform::Host;
use crate::settings::LibrarySettings;
use crate::stamp;

const TEXT_LIMIT: u64 = 256 * 1024;

/// A file that an approval covers, or would cover, and that has changed since it was approved.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct ChangedFile {
    /// Its path, relative to the bundle's root.
    pub path: String,
    /// Whether it was added, changed or removed.
    pub kind: FileChangeKind,
    /// A unified diff from the approved text, or a sentence that says why there is none.
    pub diff: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ApprovedFiles {
    format: u32,
    /// A line for each thing that ran by itself.
    runs: BTreeSet<String>,
    /// Each file's hash, and its text if it has one of moderate size.
    files: BTreeMap<String, (String, Option<String>)>,
}

impl ApprovedFiles {
    /// A record that arrived with a cloned library could hide a change, so only one signed on this machine is
    /// used.
    pub(crate) fn load(host: &Host, layout: &Layout, bundle: &Bundle) -> Option<Self> {
        let file = stored(layout).into_iter().find(|(of, _)| *of == stamp::digest(&[&bundle.id]))?.1;
        Verifier::new(host, layout)
            .ok()?
            .is_signed_here(&file)
            .ok()?
            .then(|| record::load(&file).ok()?.found())?
    }

    pub(crate) fn lacks(&self, runnable: &Runnable) -> bool {
        !self.runs.contains(&line(runnable))
    }

    /// How the bundle's files differ from these now.
    pub(crate) fn changes(&self, inventory: &Inventory, bundle: &Bundle) -> Vec<ChangedFile> {
        let now = files_of(inventory, bundle);
        let change = |path: &String| {
            let (old, new) = (self.files.get(path), now.get(path));
            let kind = match (old, new) {
                (Some((old, _)), Some((new, _))) if old == new => return None,
                (None, _) => FileChangeKind::Added,
                (_, None) => FileChangeKind::Removed,
                _ => FileChangeKind::Changed,
            };
            let diff = match [old, new].map(|side| side.map_or(Some(""), |(_, text)| text.as_deref())) {
                [Some(old), Some(new)] if old == new => {
                    "Only its line endings or encoding differ.\n".to_owned()
                }
                [Some(old), Some(new)] => text::diff(old, new),
                _ => "The file is binary, or too large to compare.\n".to_owned(),
            };
            Some(ChangedFile { path: path.clone(), kind, diff })
        };
        BTreeSet::from_iter(self.files.keys().chain(now.keys())).into_iter().filter_map(change).collect()
    }
}

/// Saves the current files of approved bundles, and deletes the record of a bundle that has no approval left.
pub(crate) fn remember(lock: &WriteLock, inventory: &Inventory, settings: &LibrarySettings) -> Result<()> {
    let (layout, mut current) = (&lock.layout, BTreeMap::new());
    for id in settings.approved.keys() {
        let bundle = inventory.bundle(id).filter(|bundle| settings.approves_all(inventory, bundle));
        let (key, mut file) = (stamp::digest(&[id]), None);
        if let Some(bundle) = bundle {
            let path = folder(layout).join(format!("{key}-{}.json", inventory.digest_of_runs(bundle)));
            if !read::occupied(&path) {
                let runs = running_by_itself(bundle).iter().map(line).collect();
                let kept = ApprovedFiles { format: record::FORMAT, runs, files: files_of(inventory, bundle) };
                write::create_folder(&folder(layout))?;
                write::create_private_file(&path, &signatures::signed(&lock.host, layout, &path, &kept)?)?;
            }
            file = Some(path);
        }
        current.insert(key, file);
    }
    let is_needed = |(key, file): &(String, PathBuf)| {
        current.get(key).is_some_and(|now| now.as_ref().is_none_or(|now| now == file))
    };
    let mut outdated = stored(layout).into_iter().filter(|stored| !is_needed(stored));
    outdated.try_for_each(|(_, file)| delete::proven(&file, Proof::Within(&folder(layout))))
}

pub(crate) fn running_by_itself(bundle: &Bundle) -> Vec<Runnable> {
    let mut runs = runnable::all(&bundle.path, bundle.definition.as_ref());
    runs.retain(|runnable| runnable.kind <= RunnableKind::Program);
    runs
}

fn files_of(inventory: &Inventory, bundle: &Bundle) -> BTreeMap<String, (String, Option<String>)> {
    let with_text = |(file, hash): (&String, &String)| {
        let bytes = read::bytes(&bundle.path.join(file), TEXT_LIMIT)
            .ok()
            .filter(|bytes| stamp::sha256(bytes) == *hash);
        let text = bytes.map(|bytes| text::for_diff(&bytes)).filter(|text| !text.contains('\0'));
        (file.clone(), (hash.clone(), text))
    };
    // The provenance marker changes with every update. What it declares is already listed among the things
    // that run.
    let files = inventory.runs(bundle).flat_map(|runs| &runs.files).filter(|(file, _)| *file != PROVENANCE);
    files.map(with_text).collect()
}

fn line(runnable: &Runnable) -> String {
    format!("{} {}", runnable.name.as_deref().unwrap_or_default(), runnable.detail)
}

/// Lists each record file, keyed by the digest of its bundle's id.
fn stored(layout: &Layout) -> Vec<(String, PathBuf)> {
    let entries = read::entries(&folder(layout)).unwrap_or_default().into_iter();
    entries
        .filter_map(|entry| {
            Some((entry.name.split_once('-')?.0.to_owned(), folder(layout).join(&entry.name)))
        })
        .collect()
}

fn folder(layout: &Layout) -> PathBuf {
    layout.runtime().join("approved")
}
