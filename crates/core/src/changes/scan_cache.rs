//! What one scan leaves for the next.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::library::model::Inventory;
use crate::library::outline::Outline;

/// The cached data that lets a scan skip unchanged files.
#[derive(Debug, Default)]
pub(crate) struct ScanCache {
    latest: Mutex<Arc<Inventory>>,
    watched: Mutex<Option<WatchedChanges>>,
}

/// The only bundles that a watcher has seen change since the outline was made. Knowing them saves a stat of
/// every file.
#[derive(Debug, Clone)]
pub(crate) struct WatchedChanges {
    pub(crate) outline: Arc<Outline>,
    pub(crate) changed: BTreeSet<String>,
}

impl ScanCache {
    pub(crate) fn watched(&self) -> MutexGuard<'_, Option<WatchedChanges>> {
        self.watched.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn remember(&self, inventory: &Arc<Inventory>) {
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = Arc::clone(inventory);
    }

    pub(super) fn latest(&self) -> Arc<Inventory> {
        Arc::clone(&self.latest.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
