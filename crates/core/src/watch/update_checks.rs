//! Looks for updates in the background, if the user has asked for that. Nothing is ever applied.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use super::refresher::Refresher;
use crate::install::outdated::UpdateCheck;
use crate::keep::Skillkeep;
use crate::sources::progress::Progress;

/// How often to see whether a check is due. The check itself is made once a day.
const BETWEEN_LOOKS: Duration = Duration::from_secs(15 * 60);

/// Its thread ends when it is dropped.
#[derive(Debug)]
pub(super) struct UpdateChecks {
    found: Receiver<UpdateCheck>,
    progress: Progress,
    _running: Sender<()>,
}

impl UpdateChecks {
    pub(super) fn new(keep: Skillkeep, refresher: Refresher) -> Self {
        let ((announce, found), (running, stopped), progress) =
            (mpsc::channel(), mpsc::channel(), Progress::default());
        let followed = progress.clone();
        std::thread::spawn(move || {
            loop {
                match keep.check_for_updates_if_due(&followed) {
                    Ok(updates) if updates.is_empty() => {}
                    Ok(updates) => {
                        updates.into_iter().for_each(|update| drop(announce.send(update)));
                        refresher.refresh();
                    }
                    Err(failure) => tracing::info!(%failure, "cannot check for updates"),
                }
                if stopped.recv_timeout(BETWEEN_LOOKS) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        });
        Self { found, progress, _running: running }
    }

    /// The updates found since the last call.
    pub(super) fn poll(&self) -> Vec<UpdateCheck> {
        self.found.try_iter().collect()
    }
}

impl Drop for UpdateChecks {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
