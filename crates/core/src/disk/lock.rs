//! Locks shared between processes. The system drops them when their holder dies.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::layout::Layout;
use super::{read, write};
use crate::error::{Error, ErrorCode, Result};
use crate::platform::Host;

const LOCK_TIMEOUT: Duration = Duration::from_secs(30);

/// Proof that this process alone may change the library. Taken once, at the entry point.
#[derive(Debug)]
pub(crate) struct WriteLock {
    pub(crate) layout: Layout,
    pub(crate) host: Arc<Host>,
    /// Notes for the user about work that was done under this lock, outside any plan.
    notes: Mutex<Vec<String>>,
    _held: Held,
    _counted: LockCount,
}

/// How many locks this process holds, and whether it is about to end.
static HELD: Mutex<(usize, bool)> = Mutex::new((0, false));
static RELEASED: Condvar = Condvar::new();

fn held() -> MutexGuard<'static, (usize, bool)> {
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Debug)]
struct LockCount;

impl LockCount {
    fn new() -> Result<Self> {
        match &mut *held() {
            (_, true) => return Err(Error::new(ErrorCode::Cancelled, "Skillkeep was told to stop")),
            (count, false) => *count += 1,
        }
        Ok(Self)
    }
}

impl Drop for LockCount {
    fn drop(&mut self) {
        held().0 -= 1;
        RELEASED.notify_all();
    }
}

/// Gives out no more locks, and waits until this process holds none. Says whether it had to wait.
pub(crate) fn stop_locking() -> bool {
    let mut state = held();
    state.1 = true;
    let was_held = state.0 > 0;
    drop(RELEASED.wait_while(state, |(count, _)| *count > 0));
    was_held
}

impl WriteLock {
    pub(crate) fn acquire(host: &Arc<Host>, layout: &Layout) -> Result<Self> {
        // Without this check, locking would make `runtime/` on the bare mount point of a missing drive.
        layout.require_plugins()?;
        let runtime = layout.runtime();
        if !runtime.is_dir() {
            write::create_folder(&runtime)?;
        }
        let held = hold(&runtime.join("lock"), "the library")?;
        let counted = LockCount::new()?;
        let ignore = runtime.join(".gitignore");
        if !read::occupied(&ignore) {
            write::create_file(&ignore, b"*\n")?;
        }
        let (layout, host) = (layout.clone(), Arc::clone(host));
        Ok(Self { layout, host, notes: Mutex::default(), _held: held, _counted: counted })
    }

    pub(crate) fn note(&self, note: String) {
        tracing::info!(note);
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).push(note);
    }

    pub(crate) fn has_notes(&self) -> bool {
        !self.notes.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    pub(crate) fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// A lock on a file, which lasts until this is dropped.
#[derive(Debug)]
pub(crate) struct Held(File);

impl Drop for Held {
    // Closing would not do: a program that another thread is starting has a copy of the descriptor for a moment.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}

/// Whether somebody holds the lock on `path`.
pub(crate) fn is_held(path: &Path) -> bool {
    File::open(path).map(Held).is_ok_and(|file| file.0.try_lock_shared().is_err())
}

/// Waits for the lock on `path`, which guards `resource`.
pub(crate) fn hold(path: &Path, resource: &str) -> Result<Held> {
    let file = write::attempt(path, || File::options().create(true).truncate(false).write(true).open(path))?;
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Held(file)),
            Err(TryLockError::Error(cause)) => return Err(Error::write(path, &cause)),
            Err(TryLockError::WouldBlock) if started.elapsed() > LOCK_TIMEOUT => {
                let message = format!(
                    "another Skillkeep process has kept {resource} locked for {} seconds (`{}`)",
                    LOCK_TIMEOUT.as_secs(),
                    path.display()
                );
                return Err(Error::new(ErrorCode::Busy, message));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(3)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_ends_although_a_copy_of_its_descriptor_is_still_open() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        let held = hold(&path, "it").unwrap();
        let _inherited = held.0.try_clone().unwrap();
        assert!(is_held(&path));
        drop(held);
        assert!(!is_held(&path));
    }
}
