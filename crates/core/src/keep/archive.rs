//! Uninstalling into the archive, looking into it, restoring from it and emptying it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Skillkeep;
use crate::changes::history::Record;
use crate::changes::report::{Options, Outcome};
use crate::changes::transaction::Request;
use crate::consent::decision::Decision;
use crate::error::{Error, ErrorCode, Result};
use crate::install::own_work;
use crate::library::archive_index::{self, ArchiveEntry};
use crate::library::files::{self, Document, FileEntry};
use crate::lifecycle::archive;
use crate::plans::Proposal;

/// # The archive
impl Skillkeep {
    /// Moves skills, bundles or parts to the archive. Needs consent if another skill requires one of them.
    pub fn uninstall(
        &self,
        ids: &[impl AsRef<str>],
        reason: Option<&str>,
        options: Options,
    ) -> Result<Outcome> {
        self.change(options, "uninstalling", |proposal| {
            archive::uninstall(proposal, ids, reason, &self.workspace.settings()?)
        })
    }

    /// Brings back an archive entry, named by its id or as the newest of a skill, bundle or part.
    pub fn restore(&self, id: &str, options: Options) -> Result<Outcome> {
        self.change(options, "restoring", |proposal| {
            archive::restore(proposal, id, &self.workspace.settings()?)
        })
    }

    /// The archive, the newest first.
    pub fn archive(&self) -> Result<Vec<ArchiveEntry>> {
        self.workspace.require_recovered()?;
        self.marked_entries()
    }

    fn marked_entries(&self) -> Result<Vec<ArchiveEntry>> {
        let mut entries = archive_index::list(&self.workspace.layout)?;
        own_work::mark(&self.workspace.layout, &mut entries);
        Ok(entries)
    }

    /// The files of an archive entry.
    pub fn archived_files(&self, entry: &str) -> Result<Vec<FileEntry>> {
        Ok(files::list(&self.archived_folder(entry)?))
    }

    /// One file of an archive entry.
    pub fn read_archived_file(&self, entry: &str, file: &str) -> Result<Document> {
        let folder = self.archived_folder(entry)?;
        files::open(&files::locate(&folder, &folder, file)?, file)
    }

    /// Deletes archive entries for good. Needs consent, and cannot be undone.
    pub fn delete_archived(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        self.delete_entries(options, |_| {
            let all = self.marked_entries()?;
            let named = ids.iter().map(|id| Ok(&archive_index::find(&all, id.as_ref())?.id));
            let named = named.collect::<Result<HashSet<_>>>()?;
            Ok(all.iter().filter(|entry| named.contains(&entry.id)).cloned().collect())
        })
    }

    /// Deletes the entries archived at least `days` ago for good. Needs consent, and cannot be undone.
    pub fn prune_archive(&self, days: u32, options: Options) -> Result<Outcome> {
        self.delete_entries(options, |now| Ok(archive::older_than(self.marked_entries()?, days, now)))
    }

    /// The age in days at which the watcher deletes archive entries, if it does.
    pub fn pruning(&self) -> Result<Option<u32>> {
        Ok(self.workspace.settings()?.prune_after_days)
    }

    /// Lets the watcher prune entries older than this many days, or with `None` stops it.
    pub fn set_pruning(&self, days: Option<u32>) -> Result<()> {
        if days == Some(0) {
            return Err(Error::new(
                ErrorCode::InvalidInput,
                "pruning after 0 days would delete everything as it is uninstalled",
            )
            .with_help("give at least one day"));
        }
        self.workspace.update_settings(|settings| settings.prune_after_days = days)
    }

    fn delete_entries(
        &self,
        options: Options,
        choose: impl Fn(jiff::Timestamp) -> Result<Vec<ArchiveEntry>>,
    ) -> Result<Outcome> {
        let plan = |proposal: &mut Proposal| {
            let entries = choose(proposal.now)?;
            archive::delete(proposal, &entries)?;
            if !entries.is_empty() {
                proposal.consent.ask(Decision::Delete { entries });
            }
            Ok(())
        };
        let request = Request {
            record: Record { permanent: true, ..Record::default() },
            ..Request::new(options, &plan)
        };
        self.lock_and_change("deleting from the archive", &request)
    }

    /// A relative link leads where it did only from the place it had.
    fn archived_folder(&self, entry: &str) -> Result<PathBuf> {
        let entries = self.archive()?;
        let entry = archive_index::find(&entries, entry)?;
        if entry.linked_to.is_none() && entry.path.is_file() {
            return Ok(entry.holder().to_owned());
        }
        let home = self.workspace.layout.absolute(&entry.original_path);
        Ok(entry
            .linked_to
            .as_ref()
            .map_or_else(|| entry.path.clone(), |target| home.parent().unwrap_or(Path::new("")).join(target)))
    }
}
