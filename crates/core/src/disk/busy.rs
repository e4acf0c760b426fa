//! Tells whether another program is still writing to a file.

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::read::Signature;
use crate::platform::open_files::{KNOWS_WRITERS, has_writer};

/// A file that has not changed for this long is quiet.
const QUIET: Duration = Duration::from_millis(250);

/// Whether a program has the file open for writing, or keeps changing it. A recently changed file is watched
/// for a moment.
pub(crate) fn is_being_written(file: &Path) -> bool {
    let Some(metadata) = file.symlink_metadata().ok().filter(std::fs::Metadata::is_file) else {
        return false;
    };
    let age = metadata.modified().ok().and_then(|time| SystemTime::now().duration_since(time).ok());
    let until = Instant::now() + QUIET.saturating_sub(age.unwrap_or_default());
    while Signature::at(file) == Some(Signature::of(&metadata)) {
        if Instant::now() >= until {
            return is_open_for_writing(file);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    true
}

/// Whether a program has this file, or one in this folder, open for writing. What it wrote after a
/// deletion would vanish.
pub(crate) fn is_open_for_writing(path: &Path) -> bool {
    let mut entries = walkdir::WalkDir::new(path).follow_root_links(false).into_iter().flatten();
    KNOWS_WRITERS && entries.any(|entry| entry.file_type().is_file() && keeps_a_writer(entry.path()))
}

/// A program that another of our threads is starting has every file of ours open for a moment.
fn keeps_a_writer(file: &Path) -> bool {
    let until = Instant::now() + QUIET;
    while has_writer(file) {
        if Instant::now() >= until {
            return true;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    false
}
