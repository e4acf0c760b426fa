//! Locks shared between processes. The system drops them when their holder dies.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use super::layout::Layout;
use super::{read, write};
use crate::error::{Error, ErrorCode, Result};

const PATIENCE: Duration = Duration::from_secs(30);

/// Proof that this process alone may change the library. Taken once, at the entry point.
#[derive(Debug)]
pub(crate) struct WriteLock {
    pub(crate) layout: Layout,
    _held: File,
}

impl WriteLock {
    pub(crate) fn acquire(layout: &Layout) -> Result<Self> {
        // Without this check, locking would make `runtime/` on the bare mount point of a missing drive.
        layout.require_plugins()?;
        let runtime = layout.runtime();
        if !runtime.is_dir() {
            write::create_folder(&runtime)?;
        }
        let held = hold(&runtime.join("lock"), "the library")?;
        let ignore = runtime.join(".gitignore");
        if !read::occupied(&ignore) {
            write::create_file(&ignore, b"*\n")?;
        }
        Ok(Self { layout: layout.clone(), _held: held })
    }
}

/// Waits for the lock on `path`, which guards `resource`, and holds it until the file is dropped.
pub(crate) fn hold(path: &Path, resource: &str) -> Result<File> {
    let file = write::attempt(path, || File::options().create(true).truncate(false).write(true).open(path))?;
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(cause)) => return Err(Error::write(path, &cause)),
            Err(TryLockError::WouldBlock) if started.elapsed() > PATIENCE => {
                let message = format!(
                    "another Skillkeep has kept {resource} locked for {} seconds (`{}`)",
                    PATIENCE.as_secs(),
                    path.display()
                );
                return Err(Error::new(ErrorCode::Busy, message));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(3)),
        }
    }
}
