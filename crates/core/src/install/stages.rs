//! `runtime/stages/<id>/`: what has been fetched and checked, and waits for a decision.
//!
//! Its maker holds `lock` until it has written `stage.json`, so a folder with neither is a crash's leftover.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::staged_takeover::StagedTakeover;
use crate::disk::delete::{self, Proof};
use crate::disk::file_cache::FileCache;
use crate::disk::layout::{Layout, below, file_name};
use crate::disk::lock::{self, WriteLock};
use crate::disk::{read, record, walk, write};
use crate::error::{Error, ErrorCode, Failure, Result};
use crate::library::choice::{self, Choice};
use crate::library::findings::Finding;
use crate::library::hash;
use crate::library::model::Inventory;
use crate::library::provenance::{Check, Listing, Origin, Provenance, Receipt, Verdict};
use crate::sources::sink::CACHE_LIMIT;
use crate::stamp;

const RECORD: &str = "stage.json";
const LOCK: &str = "lock";
const TREE: &str = "tree";
const SCRATCH: &str = "scratch";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct StageRecord {
    pub(crate) format: u32,
    pub(crate) source: String,
    pub(crate) created_at: String,
    pub(crate) items: Vec<Staged>,
    pub(crate) failures: Vec<Failure>,
    pub(crate) notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) takeovers: Vec<StagedTakeover>,
    #[serde(skip)]
    pub(crate) folder: PathBuf,
}

/// One bundle or lone skill in a stage.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Staged {
    pub(crate) number: usize,
    /// Unique in its stage.
    pub(crate) name: String,
    pub(crate) plugin_id: String,
    pub(crate) is_skill: bool,
    /// Whether it is one command, subagent or rule, which becomes a bundle of its own.
    #[serde(default)]
    pub(crate) is_part: bool,
    pub(crate) origin: Origin,
    pub(crate) content_hash: Option<String>,
    pub(crate) tree_hash: String,
    /// As in [`Provenance`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) hash_with_links: Option<String>,
    pub(crate) checks: Vec<Check>,
    pub(crate) definition: Option<Value>,
    /// The folders of the skills that were asked for, unless all were.
    pub(crate) chosen: Option<Vec<String>>,
    /// What it has of its plugin, if that is not all.
    #[serde(default)]
    pub(crate) choice: Option<Choice>,
    /// Whether a submodule or a large file could not be fetched.
    #[serde(default)]
    pub(crate) is_incomplete: bool,
    /// For an update: the recorded location, if its source has moved or renamed it.
    #[serde(default)]
    pub(crate) moved_from: Option<String>,
    pub(crate) notes: Vec<String>,
    /// For an update or repair: the `installedAt` of what it is for, which outlasts a rename.
    pub(crate) replaces: Option<String>,
    pub(crate) is_repair: bool,
    /// For a sync: the id that the project's lock has for it.
    #[serde(default)]
    pub(crate) locked_as: Option<String>,
    pub(crate) files: Listing,
    #[serde(skip)]
    pub(crate) memory: Arc<Memory>,
}

/// What the process that staged an item still knows of its files. It holds as long as they are unaltered,
/// which a commit checks.
#[derive(Debug, Default)]
pub(crate) struct Memory {
    pub(crate) files: FileCache,
    pub(super) found: OnceLock<Arc<Inventory>>,
    pub(super) findings: OnceLock<Vec<Finding>>,
}

impl Staged {
    pub(crate) fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// The one of its tree hashes that is to be compared with this one.
    pub(crate) fn hash_for(&self, expected: &str) -> &str {
        self.hash_with_links.as_ref().filter(|it| *it == expected).unwrap_or(&self.tree_hash)
    }

    /// The same for every choice from one version of a plugin.
    pub(crate) fn version(&self) -> &str {
        let source_hash = self.choice.as_ref().and_then(|choice| choice.source_hash.as_ref());
        choice::version(self.origin.commit.as_ref(), source_hash, &self.tree_hash)
    }

    /// Whether installing it in place of this would change nothing.
    pub(super) fn is_same_as(&self, installed: &Provenance, definition: Option<&Value>) -> bool {
        self.tree_hash == installed.tree_hash
            && self.definition.as_ref() == definition
            && self.moved_from.is_none()
    }

    pub(crate) fn verdict(&self) -> Verdict {
        match &self.checks[..] {
            [] => Verdict::Unchecked,
            checks if checks.iter().all(Check::holds) => Verdict::Verified,
            _ => Verdict::Mismatch,
        }
    }

    /// What is installed must be what was reviewed, so even an added marker is an error.
    pub(super) fn require_unaltered(&self, tree: &Path) -> Result<()> {
        let walk::Below { mut found, unreadable } = walk::below(tree, |_| true, usize::MAX);
        if let Some((folder, cause)) = unreadable.first() {
            return Err(Error::read(folder, cause));
        }
        found.retain(|entry| !entry.kind.is_dir());
        let name_if_altered = |walk::Found { path, .. }: &walk::Found| {
            let now = path.symlink_metadata().ok().and_then(|metadata| hash::of_entry(path, &metadata).ok());
            let name = below(tree, path);
            (!now.zip(self.files.get(&name)).is_some_and(|(now, staged)| now.matches(staged))).then_some(name)
        };
        let gone = || self.files.keys().find(|path| !read::occupied(&tree.join(path))).cloned();
        let altered = (found.par_iter().filter_map(name_if_altered).min())
            .or_else(|| (found.len() != self.files.len()).then(|| gone().unwrap_or_default()))
            .or_else(|| (hash::of_listing(&self.files) != self.tree_hash).then(|| RECORD.to_owned()));
        altered.map_or(Ok(()), |file| {
            Err(Error::refused(format!("`{file}` in `{}` has changed since it was staged", self.plugin_id))
                .with_help("nothing was installed; stage it again"))
        })
    }

    /// What to record in the library when it is installed.
    pub(super) fn receipt(&self, qualifier: &str, now: jiff::Timestamp) -> Receipt {
        let provenance = Provenance {
            plugin_id: self.plugin_id.clone(),
            content_hash: self.content_hash.clone(),
            qualifier: qualifier.to_owned(),
            installed_at: stamp::iso(now),
            updated_at: stamp::iso(now),
            source: self.origin.clone(),
            tree_hash: self.tree_hash.clone(),
            hash_with_links: self.hash_with_links.clone(),
            verification: self.verdict(),
            synced: self.locked_as.is_some(),
        };
        Receipt {
            format: record::FORMAT,
            provenance,
            accepted_mismatch: self.checks.iter().filter(|check| !check.holds()).cloned().collect(),
            definition: self.definition.clone(),
            partly_chosen: false,
            choice: self.choice.clone(),
            moved_from: Vec::new(),
            imported: false,
            adopted: false,
            left_out: Vec::new(),
            files: self.files.clone(),
        }
    }
}

/// Compares a hash or commit with the expected one. `of` is its name in the JSON.
pub(crate) fn check(of: &str, expected: &str, actual: Option<&str>) -> Check {
    Check { of: of.to_owned(), expected: expected.to_owned(), actual: actual.unwrap_or("none").to_owned() }
}

impl StageRecord {
    pub(crate) fn id(&self) -> String {
        file_name(&self.folder)
    }

    pub(crate) fn tree(&self, number: usize) -> PathBuf {
        self.folder.join(number.to_string()).join(TREE)
    }

    /// Takes over what is known of the same items from when they were staged.
    pub(crate) fn remembering(mut self, made: &Self) -> Self {
        for (item, same) in self.items.iter_mut().zip(&made.items).filter(|_| self.folder == made.folder) {
            if (&item.tree_hash, &item.definition, item.number)
                == (&same.tree_hash, &same.definition, same.number)
            {
                item.memory = Arc::clone(&same.memory);
            }
        }
        self
    }

    /// Whether its user may take less or more of an item. What a lock pins, what a repair puts back, and what
    /// an agent gives up have to stay as they are, and an update of a whole bundle keeps it whole.
    pub(crate) fn lets_choose(&self, staged: &Staged) -> bool {
        self.takeovers.is_empty()
            && !(staged.is_skill || staged.is_part || staged.is_repair)
            && staged.locked_as.is_none()
            && (staged.replaces.is_none() || staged.choice.is_some())
    }

    pub(crate) fn item(&self, name: &str) -> Result<&Staged> {
        let found = self.items.iter().find(|item| item.name == name);
        found.ok_or_else(|| {
            Error::new(ErrorCode::UnknownResource, format!("the stage `{}` has no `{name}`", self.id()))
                .with_help("run `skillkeep stages` to see what the stage contains")
        })
    }
}

/// A stage in the making. Dropping it removes the folder, unless it was finished.
#[derive(Debug)]
pub(crate) struct StageBuilder {
    pub(crate) record: StageRecord,
    lock_file: Option<lock::Held>,
    is_finished: bool,
    /// The bytes that its items have had in memory.
    cached: usize,
}

impl StageBuilder {
    /// In a library, call it with the lock held, so that no sweep sees the folder before it is guarded.
    pub(crate) fn create(within: &Path, source: String) -> Result<Self> {
        write::create_folders(within)?;
        let now = jiff::Timestamp::now();
        let name = |attempt: u32| {
            stamp::stable_id(
                "stage",
                &[&now.as_nanosecond().to_string(), &std::process::id().to_string(), &attempt.to_string()],
            )
        };
        let folder = (0..)
            .map(|attempt| within.join(name(attempt)))
            .find(|folder| !read::occupied(folder))
            .unwrap_or_default();
        write::create_new_folder(&folder)?;
        let record = StageRecord {
            format: record::FORMAT,
            source,
            created_at: stamp::iso(now),
            folder,
            ..StageRecord::default()
        };
        let mut builder = Self { record, lock_file: None, is_finished: false, cached: 0 };
        builder.lock_file = Some(lock::hold(&builder.record.folder.join(LOCK), "the stage")?);
        Ok(builder)
    }

    pub(crate) fn scratch(&self) -> PathBuf {
        self.record.folder.join(SCRATCH)
    }

    /// Lets `fill` make the next item's folder. What it leaves when it fails, or wants nothing kept, is removed.
    pub(crate) fn add(&mut self, fill: impl FnOnce(&Path) -> Result<Option<Staged>>) -> Result<()> {
        let number = self.record.items.len();
        let tree = self.record.tree(number);
        write::create_folders(write::parent(&tree))?;
        match fill(&tree) {
            Ok(Some(staged)) => {
                self.cached += staged.memory.files.size();
                let memory = if self.cached > CACHE_LIMIT { Arc::default() } else { staged.memory };
                self.record.items.push(Staged { number, memory, ..staged });
            }
            unwanted => delete::proven(write::parent(&tree), Proof::Within(&self.record.folder))
                .and(unwanted.map(drop))?,
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<StageRecord> {
        delete::proven(&self.scratch(), Proof::Within(&self.record.folder))?;
        record::save(&self.record.folder.join(RECORD), &self.record)?;
        self.is_finished = true;
        Ok(std::mem::take(&mut self.record))
    }
}

impl Drop for StageBuilder {
    fn drop(&mut self) {
        self.lock_file = None;
        if !self.is_finished {
            delete::proven(&self.record.folder, Proof::Within(&self.record.folder))
                .unwrap_or_else(|failure| tracing::warn!(%failure, "cannot remove a stage"));
        }
    }
}

pub(crate) fn load(within: &Path, id: &str) -> Result<StageRecord> {
    let folder = folders(within).find(|folder| file_name(folder) == id && !is_used_up(folder));
    let found = folder
        .as_ref()
        .map(|folder| record::load::<StageRecord>(&folder.join(RECORD)))
        .transpose()?
        .and_then(record::Loaded::found);
    let stage = found.zip(folder).map(|(stage, folder)| StageRecord { folder, ..stage });
    stage.ok_or_else(|| unknown(id))
}

/// The oldest first.
pub(crate) fn waiting(layout: &Layout) -> Vec<StageRecord> {
    let within = layout.stages();
    let mut stages: Vec<StageRecord> =
        folders(&within).filter_map(|folder| load(&within, &file_name(&folder)).ok()).collect();
    stages.sort_by(|a, b| a.created_at.cmp(&b.created_at));
    stages
}

pub(crate) fn ids(layout: &Layout) -> Vec<String> {
    folders(&layout.stages())
        .filter(|folder| folder.join(RECORD).exists())
        .map(|folder| file_name(&folder))
        .collect()
}

/// The record goes first, so that a kill leaves a leftover and not half a stage.
pub(crate) fn discard(lock: &WriteLock, id: &str) -> Result<()> {
    let folder = folders(&lock.layout.stages())
        .find(|folder| file_name(folder) == id && folder.join(RECORD).exists())
        .ok_or_else(|| unknown(id))?;
    [folder.join(RECORD), folder]
        .iter()
        .try_for_each(|part| delete::proven(part, Proof::Within(&lock.layout.stages())))
}

pub(crate) fn leftovers(layout: &Layout) -> Vec<PathBuf> {
    let is_being_made = |folder: &Path| lock::is_held(&folder.join(LOCK));
    folders(&layout.stages())
        .filter(|folder| !is_being_made(folder) && (!folder.join(RECORD).exists() || is_used_up(folder)))
        .collect()
}

pub(crate) fn sweep(lock: &WriteLock) -> Result<()> {
    leftovers(&lock.layout)
        .iter()
        .try_for_each(|folder| delete::proven(folder, Proof::Within(&lock.layout.stages())))
}

/// A commit takes the trees, and may have been cut off before it removed the rest.
fn is_used_up(stage: &Path) -> bool {
    folders(stage).any(|item| !item.join(TREE).is_dir())
}

fn folders(within: &Path) -> impl Iterator<Item = PathBuf> {
    read::entries(within)
        .unwrap_or_default()
        .into_iter()
        .filter(|entry| entry.kind.is_dir())
        .map(move |entry| within.join(entry.name))
}

fn unknown(id: &str) -> Error {
    Error::new(ErrorCode::UnknownResource, format!("no stage has the id `{id}`"))
        .with_help("run `skillkeep stages` to list the stages that are waiting")
}
