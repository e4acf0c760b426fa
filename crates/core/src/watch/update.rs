//! What the watcher hands to a front end.

use std::sync::Arc;
use std::time::Duration;

use crate::changes::outside::events::Event;
use crate::changes::report::Change;
use crate::error::Error;
use crate::keep::overview::Overview;

/// What the watcher found when it looked.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Update {
    /// The library now, if it differs from the last update's.
    pub overview: Option<Arc<Overview>>,
    /// Unacknowledged events that no earlier update had, whichever process recorded them.
    pub events: Vec<Event>,
    /// Skills that have just appeared in a connected agent's folder.
    pub importable: Vec<std::path::PathBuf>,
    /// Updates that a background check has just found.
    pub updates: Vec<crate::install::outdated::UpdateCheck>,
    /// The ids of the bundles and skills that have just updated themselves.
    pub updated: Vec<String>,
    /// Bundles that were there before, and whose hooks or servers have just come to need approval.
    pub unapproved: Vec<String>,
    /// Edits that have just been kept for the user to merge.
    pub edits: Vec<crate::lifecycle::kept_edits::KeptEdit>,
    /// What the watcher wrote.
    pub changes: Vec<Change>,
    /// What it did by itself, such as adding a starter skill.
    pub notes: Vec<String>,
    /// Why the library cannot be read or kept current. The watcher keeps trying.
    pub error: Option<Error>,
    /// Why changes are found only by polling, if they are.
    pub polling: Option<String>,
}

/// What one look found, and what that means for the next.
#[derive(Debug, Default)]
pub(super) struct Look {
    pub(super) update: Update,
    /// Whether the update says anything that the last one did not.
    pub(super) is_news: bool,
    pub(super) is_unreadable: bool,
    pub(super) watches_grew: bool,
    pub(super) events_due_in: Option<Duration>,
    pub(super) has_slow_chores: bool,
    /// Whether it only showed what has changed, and left the mounts to a whole look.
    pub(super) is_unfinished: bool,
    pub(super) folders: usize,
}
