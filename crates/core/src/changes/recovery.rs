//! Taking the lock, and dealing first with whatever its last holder left undone.

use std::sync::PoisonError;

use super::Workspace;
use super::history::{self, Record};
use super::report::Options;
use super::signatures::Verifier;
use crate::disk::lock::WriteLock;
use crate::disk::{arrival, journal, rescue};
use crate::error::Result;
use crate::install::stages;
use crate::lifecycle::archive;

impl Workspace {
    pub(crate) fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.notices.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn add_notices(&self, lines: Vec<String>) {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner).extend(lines);
    }

    /// A dry run takes no lock, because taking it would write.
    pub(crate) fn lock_unless_dry(&self, options: Options) -> Result<Option<WriteLock>> {
        (!options.dry_run).then(|| self.lock()).transpose()
    }

    /// Waits for an operation that is under way, or rolls back one that was interrupted.
    pub(crate) fn require_recovered(&self) -> Result<()> {
        if journal::is_pending(&self.layout) {
            return self.lock().map(drop);
        }
        if arrival::is_pending(&self.layout)
            || rescue::is_pending(&self.layout)
            || !stages::leftovers(&self.layout).is_empty()
        {
            self.lock().map(drop).unwrap_or_else(|failure| tracing::debug!(%failure, "cannot sweep up"));
        }
        self.layout.require_plugins()
    }

    pub(crate) fn lock(&self) -> Result<WriteLock> {
        let mut lock = WriteLock::acquire(&self.host, &self.layout)?;
        if journal::is_pending(&self.layout) {
            let settings = self.settings().unwrap_or_default();
            lock.layout.agent_folders.extend(settings.handled_folders);
            lock.layout.user_folders.extend(settings.user_folders);
        }
        let taken_back =
            journal::recover(&lock, |file| Verifier::new(&self.host, &self.layout)?.is_own(file))
                .map_err(|failure| failure.during("taking back an interrupted operation"))?;
        self.apply_pending_settings(&lock)?;
        lock.layout.clone_from(&self.layout);
        let sweeps = [rescue::finish, archive::empty_trash, arrival::sweep, stages::sweep];
        for failure in sweeps.iter().filter_map(|sweep| sweep(&lock).err()) {
            tracing::warn!(%failure, "cannot sweep up");
        }
        self.announce(&lock, taken_back);
        Ok(lock)
    }

    /// The user may not see the notice, as when an agent starts a server, so it is also recorded in the
    /// history.
    fn announce(&self, lock: &WriteLock, taken_back: Option<String>) {
        let left = lock.take_notes();
        let lines = Vec::from_iter(taken_back.into_iter().chain(left.iter().cloned()));
        if !left.is_empty() {
            let summary = format!("Recovered: {}", lines[..lines.len().min(4)].join("; "));
            let record = Record { summary, automatic: true, permanent: true, ..Record::default() };
            if let Err(failure) = history::commit(lock, record, jiff::Timestamp::now()) {
                tracing::warn!(%failure, "cannot record a recovery");
            }
        }
        self.add_notices(lines);
    }
}
