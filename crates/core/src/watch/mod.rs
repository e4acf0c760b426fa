//! Keeps the mounts and the events current while the disk changes.
//!
//! A notification only means "look again": the truth is always a scan. Each change is handled in
//! two phases. The mounts and the overview follow at once; events wait until the disk is quiet.

mod look;
#[cfg(test)]
mod poll_tests;
pub(crate) mod refresher;
mod schedule;
pub(crate) mod update;
mod update_checks;
mod watches;

use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use self::look::Observer;
use self::refresher::Refresher;
use self::schedule::{Cause, Schedule};
use self::update::Update;
use self::update_checks::UpdateChecks;
use self::watches::Signal;
use crate::error::{Error, ErrorCode, Result};
use crate::keep::Skillkeep;

/// Watches one library for as long as [`Watcher::next`] is called. It needs a tokio runtime with timers.
#[derive(Debug)]
pub struct Watcher {
    /// This is `None` during a look, when a blocking thread has it.
    observer: Option<Observer>,
    schedule: Schedule,
    signals: mpsc::UnboundedReceiver<Signal>,
    refresher: Refresher,
    checks: UpdateChecks,
}

/// # Watching
impl Skillkeep {
    /// A watcher of this library. Its first update comes at once.
    pub fn watch(&self) -> Watcher {
        let (sender, signals) = mpsc::unbounded_channel();
        Watcher {
            observer: Some(Observer::new(self.clone(), sender.clone())),
            schedule: Schedule::new(Instant::now()),
            signals,
            checks: UpdateChecks::new(self.clone(), Refresher(sender.clone())),
            refresher: Refresher(sender),
        }
    }
}

impl Watcher {
    /// A handle with which other tasks can make this watcher look.
    pub fn refresher(&self) -> Refresher {
        self.refresher.clone()
    }

    /// Waits until something has changed on disk, deals with it, and says what it was. It fails only
    /// if an earlier call was dropped or panicked in the middle of a look; make a new watcher then.
    pub async fn next(&mut self) -> Result<Update> {
        loop {
            let cause = self.wait().await;
            let stopped =
                || Error::new(ErrorCode::State, "the watcher has stopped").with_help("start Skillkeep again");
            let mut observer = self.observer.take().ok_or_else(stopped)?;
            let (observer, mut look) = tokio::task::spawn_blocking(move || {
                let look = observer.look(cause);
                (observer, look)
            })
            .await
            .map_err(|_| stopped())?;
            self.observer = Some(observer);
            self.schedule.looked(cause, &look, Instant::now());
            let news = self.checks.poll();
            look.is_news |= !news.available.is_empty() || !news.applied.is_empty();
            (look.update.updates, look.update.updated) = (news.available, news.applied);
            if look.is_news || matches!(cause, Cause::Change) {
                return Ok(look.update);
            }
        }
    }

    async fn wait(&mut self) -> Cause {
        loop {
            let (due, cause) = self.schedule.next();
            // Checked first, or a stream of signals would put the look off for ever.
            if due <= Instant::now() {
                return cause;
            }
            match timeout_at(due, self.signals.recv()).await {
                Ok(Some(Signal::Refresh)) => self.schedule.refresh(Instant::now()),
                Ok(Some(Signal::Disk(event))) => {
                    if self.observer.as_mut().is_some_and(|observer| observer.notice(event)) {
                        self.schedule.notified(Instant::now());
                    }
                }
                Ok(None) | Err(_) => return cause,
            }
        }
    }
}
