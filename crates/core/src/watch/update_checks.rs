//! Looks for updates in the background, if the user has asked for that, and applies those that may apply themselves.
//! The same thread counts uses once a day, and syncs with the remote if that is wanted.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use super::refresher::Refresher;
use crate::keep::Skillkeep;
use crate::keep::auto_updates::UpdateNews;
use crate::sources::progress::Progress;

/// How often to see whether a check is due. The check itself is made once a day.
const BETWEEN_LOOKS: Duration = Duration::from_secs(15 * 60);
const LOOKS_A_DAY: u32 = 96;

/// Its thread ends when it is dropped.
#[derive(Debug)]
pub(super) struct UpdateChecks {
    found: Receiver<UpdateNews>,
    progress: Progress,
    _running: Sender<()>,
}

impl UpdateChecks {
    pub(super) fn new(keep: Skillkeep, refresher: Refresher) -> Self {
        let ((announce, found), (running, stopped), progress) =
            (mpsc::channel(), mpsc::channel(), Progress::default());
        let followed = progress.clone();
        std::thread::spawn(move || {
            for look in 0u32.. {
                if look % LOOKS_A_DAY == 0 {
                    keep.keep_counting();
                }
                if keep.sync_by_itself(&followed) {
                    refresher.refresh();
                }
                match keep.check_for_updates_if_due(&followed) {
                    Ok(news) if news.available.is_empty() && news.applied.is_empty() => {}
                    Ok(news) => {
                        announce.send(news).ok();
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

    /// The next of what has been found or applied.
    pub(super) fn poll(&self) -> UpdateNews {
        self.found.try_recv().unwrap_or_default()
    }
}

impl Drop for UpdateChecks {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
