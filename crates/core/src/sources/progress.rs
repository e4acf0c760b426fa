//! How long work reports on itself, and is told to stop.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::error::{Error, ErrorCode, Result};

const BETWEEN_REPORTS: Duration = Duration::from_millis(80);

/// What long work is doing now.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Status {
    /// Such as "Fetching https://example.org/kit.zip".
    pub activity: String,
    /// How many bytes have come or been unpacked.
    pub bytes: u64,
    /// How far it is, if that is known.
    pub percent: Option<u8>,
}

type Listener = dyn Fn(&Status) + Send + Sync;

/// Follows and cancels one piece of long work. Its clones are the same handle.
#[derive(Clone, Default)]
pub struct Progress {
    is_cancelled: Arc<AtomicBool>,
    listener: Option<Arc<Listener>>,
    latest: Arc<Mutex<(Status, Option<Instant>)>>,
}

impl Progress {
    /// `listener` is called on a working thread, a dozen times a second at most within one activity.
    pub fn new(listener: impl Fn(&Status) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..Self::default() }
    }

    /// Makes the work stop soon, clean up after itself, and fail with E014.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled.load(Ordering::Relaxed) {
            Err(Error::new(ErrorCode::Cancelled, "it was cancelled"))
        } else {
            Ok(())
        }
    }

    pub(crate) fn begin(&self, activity: String) -> Result<()> {
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) =
            (Status { activity, ..Status::default() }, None);
        self.advance(0, None)
    }

    pub(crate) fn advance(&self, bytes: u64, percent: Option<u8>) -> Result<()> {
        if let Some(listener) = &self.listener {
            let (status, reported) = &mut *self.latest.lock().unwrap_or_else(PoisonError::into_inner);
            if reported.is_none_or(|then| then.elapsed() >= BETWEEN_REPORTS) {
                (status.bytes, status.percent) = (bytes, percent);
                *reported = (bytes > 0).then(Instant::now);
                listener(status);
            }
        }
        self.check()
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Progress").field("is_cancelled", &self.is_cancelled).finish_non_exhaustive()
    }
}
