//! Taking the lock, and dealing first with whatever its last holder left undone.

use std::sync::PoisonError;

use super::Skillkeep;
use crate::disk::lock::{self, WriteLock};
use crate::disk::{arrival, journal, rescue};
use crate::error::Result;
use crate::install::stages;
use crate::lifecycle::archive;
use crate::lifecycle::authorship::Verifier;
use crate::lifecycle::history::{self, Record};

impl Skillkeep {
    /// What was done about interrupted operations since the last call, in lines for the user. Any call may
    /// be the one that finds such an operation. What could not be put back is also in the history.
    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.notices.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// For a process that is about to end: waits until the changes under way in it are complete, and has
    /// every later one refused. Says whether there was one.
    pub fn finish_changes() -> bool {
        lock::stop_locking()
    }

    /// Waits for an operation that is under way, or takes back one that was cut off.
    pub(super) fn require_settled(&self) -> Result<()> {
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
            let settings = self.library_settings().unwrap_or_default();
            lock.layout.outposts.extend(settings.handled_folders);
            lock.layout.workplaces.extend(settings.workplaces);
        }
        let taken_back =
            journal::recover(&lock, |file| Verifier::new(&self.host, &self.layout)?.is_own(file))
                .map_err(|failure| failure.during("taking back an interrupted operation"))?;
        self.settle_settings(&lock)?;
        lock.layout.clone_from(&self.layout);
        let sweeps = [rescue::finish, archive::empty_trash, arrival::sweep, stages::sweep];
        for failure in sweeps.iter().filter_map(|sweep| sweep(&lock).err()) {
            tracing::warn!(%failure, "cannot sweep up");
        }
        self.announce(&lock, taken_back);
        Ok(lock)
    }

    /// Nobody may be watching, as when an agent starts a server. So what was left also goes into the history.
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
        self.notices.lock().unwrap_or_else(PoisonError::into_inner).extend(lines);
    }
}
