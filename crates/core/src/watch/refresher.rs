//! The handle with which other tasks wake a watcher.

use tokio::sync::mpsc;

use super::watches::Signal;

/// Asks a [`Watcher`](crate::Watcher) to look now.
#[derive(Debug, Clone)]
pub struct Refresher(pub(super) mpsc::UnboundedSender<Signal>);

impl Refresher {
    /// Does nothing once the watcher is gone.
    pub fn refresh(&self) {
        self.0.send(Signal::Refresh).ok();
    }
}
