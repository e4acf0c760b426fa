//! Compiled expressions and tables take tens of megabytes, so they are kept only while scans follow each other.

use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

/// How long they are kept after a scan, at least.
const PAUSE: Duration = Duration::from_secs(20);

const IDLE: u8 = 0;
const WAITING: u8 = 1;
const USED: u8 = 2;
static STATE: AtomicU8 = AtomicU8::new(IDLE);

/// A value that is made on first use, and again after it has been let go.
pub(super) struct Kept<T>(RwLock<Option<Arc<T>>>);

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self(RwLock::new(None))
    }
}

impl<T> Kept<T> {
    pub(super) fn get(&self, make: impl FnOnce() -> T) -> Arc<T> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).clone();
        known.unwrap_or_else(|| {
            let mut place = self.0.write().unwrap_or_else(PoisonError::into_inner);
            Arc::clone(place.get_or_insert_with(|| Arc::new(make())))
        })
    }

    pub(super) fn let_go(&self) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

/// Runs `let_go` once this has not been called for a while. A command line has ended long before.
pub(super) fn after_a_pause(let_go: fn()) {
    let wait = move || {
        while STATE.compare_exchange(USED, WAITING, SeqCst, SeqCst).is_ok() {
            std::thread::sleep(PAUSE);
            if STATE.compare_exchange(WAITING, IDLE, SeqCst, SeqCst).is_ok() {
                return let_go();
            }
        }
    };
    if STATE.swap(USED, SeqCst) == IDLE && std::thread::Builder::new().spawn(wait).is_err() {
        STATE.store(IDLE, SeqCst);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_freed_when_it_is_let_go_and_made_again() {
        let kept = Kept::default();
        let first = Arc::downgrade(&kept.get(|| 1));
        assert_eq!(*kept.get(|| 2), 1);
        kept.let_go();
        assert_eq!((first.upgrade(), *kept.get(|| 3)), (None, 3));
    }
}
