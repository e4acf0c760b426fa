//! Tells whether another program is still writing to a file.

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::read::Signature;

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
/// deletion would vanish. Only Linux can tell; Windows refuses to delete such a file.
pub(crate) fn is_open_for_writing(path: &Path) -> bool {
    let mut entries = walkdir::WalkDir::new(path).follow_root_links(false).into_iter().flatten();
    cfg!(target_os = "linux") && entries.any(|entry| entry.file_type().is_file() && has_writer(entry.path()))
}

/// Linux refuses a read lease on a file that is open for writing. Closing the file gives the lease back.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn has_writer(file: &Path) -> bool {
    use std::os::fd::AsRawFd;

    const F_SETSIG: libc::c_int = 10;
    let Ok(file) = std::fs::File::open(file) else { return false };
    // SAFETY: the descriptor is open, and both calls take only integers.
    let is_refused = unsafe {
        // A writer that comes during the lease raises a signal, and the default one would end this process.
        libc::fcntl(file.as_raw_fd(), F_SETSIG, libc::SIGURG) == 0
            && libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_RDLCK) != 0
    };
    // NFS answers the same for every file of which it holds no delegation.
    is_refused
        && std::io::Error::last_os_error().kind() == std::io::ErrorKind::WouldBlock
        && rustix::fs::fstatfs(&file).is_ok_and(|system| !is_remote(&system))
}

#[cfg(target_os = "linux")]
fn is_remote(system: &rustix::fs::StatFs) -> bool {
    const NFS_AND_SMB: [u32; 3] = [0x6969, 0xff53_4d42, 0xfe53_4d42];
    NFS_AND_SMB.contains(&(system.f_type as u32))
}

#[cfg(not(target_os = "linux"))]
fn has_writer(_: &Path) -> bool {
    false
}
