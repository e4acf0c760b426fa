//! The commit step: the plan's steps run under the journal, and the settings follow them.

use super::history::Record;
use super::transaction::Agreed;
use super::{Workspace, history};
use crate::disk::layout::ARCHIVE;
use crate::disk::lock::WriteLock;
use crate::disk::step::Step;
use crate::disk::{arrival, journal};
use crate::error::Result;
use crate::library::model::Inventory;
use crate::mount::handover::{self, Return};
use crate::mount::parts::stand_ins;
use crate::mount::undo_import;
use crate::settings::Settings;
use crate::stamp;

impl Workspace {
    /// Returns the operation's id, if there was anything to do and it can be undone.
    pub(super) fn commit(
        &self,
        lock: &WriteLock,
        inventory: &Inventory,
        agreed: &Agreed,
    ) -> Result<Option<String>> {
        let Agreed { record, arrivals, now } = agreed;
        if record.is_empty() {
            return Ok(None);
        }
        if record.changes_settings() {
            let digest = record.settings_digest(&stamp::iso(*now));
            self.update_settings(|settings| settings.pending = Some(digest))?;
        }
        stand_ins::give_up(lock, &self.host, &self.layout, &record.steps)?;
        undo_import::remove_copies(lock, &self.layout, &record.steps)?;
        self.give_back_before(lock, inventory, record)?;
        let committed =
            arrival::assemble(lock, arrivals).and_then(|()| history::commit(lock, record.clone(), *now));
        if !journal::is_pending(&self.layout) {
            arrival::sweep(lock)
                .unwrap_or_else(|failure| tracing::warn!(%failure, "cannot sweep up after an install"));
        }
        Ok(Some(committed?).filter(|_| !record.permanent))
    }

    /// An agent gets its own copy of a plugin back before the library's goes, so that it is never without one.
    /// If the steps then fail, the next mount pass takes the plugin over again.
    fn give_back_before(&self, lock: &WriteLock, inventory: &Inventory, record: &Record) -> Result<()> {
        let is_archiving = |step: &Step| matches!(step, Step::Move { to, .. } if to.starts_with(ARCHIVE));
        if !record.steps.iter().any(is_archiving) {
            return Ok(());
        }
        let inputs = self.mount_inputs(inventory)?;
        let due = inputs.settings.switched_off.iter().filter_map(|copy| {
            let claim = handover::claim_on(&inputs.settings, copy)?;
            let folder = self.layout.relative(&claim.bundle_in(inventory)?.path);
            let last = record.steps.iter().rfind(|step| step.each_path().any(|path| path == folder))?;
            let is_undone = record.takeovers.iter().any(|it| it.takeover.is_of(&copy.agent, &copy.key));
            is_archiving(last).then(|| Return { copy: copy.clone(), is_undone })
        });
        let notes = handover::give_back(Some(lock), &inputs, &Vec::from_iter(due));
        notes.into_iter().for_each(|note| lock.note(note));
        Ok(())
    }

    /// The journal does not cover the settings, so they are updated from the history. That happens right
    /// after a commit or, after a crash, when the lock is next taken.
    pub(super) fn apply_pending_settings(&self, lock: &WriteLock) -> Result<()> {
        let Some(pending) = self.settings().ok().and_then(|settings| settings.pending) else {
            Settings::sweep(&self.host);
            return Ok(());
        };
        let done = history::newest(&lock.layout)?
            .filter(|record| record.settings_digest(&record.timestamp) == pending);
        self.update_settings(|settings| {
            settings.pending = None;
            done.iter().for_each(|record| record.apply_to(settings));
        })
    }
}
