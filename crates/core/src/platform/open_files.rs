//! What the system can tell about the files and folders that programs are using.

use std::path::Path;

/// Only Linux can tell that a file is open for writing. Windows itself refuses to delete such a file.
pub(crate) const KNOWS_WRITERS: bool = cfg!(target_os = "linux");

/// The name and id of each process that works in this folder, or was started from it.
#[cfg(windows)]
pub(crate) fn users_of(folder: &Path) -> Vec<(String, u32)> {
    use sysinfo::{ProcessRefreshKind, RefreshKind, System, UpdateKind::Always};

    let wanted = ProcessRefreshKind::nothing().with_cwd(Always).with_exe(Always);
    let system = System::new_with_specifics(RefreshKind::nothing().with_processes(wanted));
    let is_inside = |path: &Path| super::names::key_of(path).starts_with(super::names::key_of(folder));
    let users = system.processes().values().filter(|it| it.cwd().into_iter().chain(it.exe()).any(is_inside));
    users.map(|it| (it.name().to_string_lossy().into_owned(), it.pid().as_u32())).collect()
}

/// The same for a forced choice, with those that have a file in it open.
#[cfg(not(windows))]
pub(crate) fn users_of(folder: &Path) -> Vec<(String, u32)> {
    let inside =
        |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    let user = |process: std::path::PathBuf| {
        let id = process.file_name()?.to_str()?.parse().ok()?;
        let mut used = inside(&process.join("fd")).chain([process.join("cwd")]);
        used.find(|link| link.read_link().is_ok_and(|path| path.starts_with(folder)))?;
        Some((std::fs::read_to_string(process.join("comm")).ok()?.trim().to_owned(), id))
    };
    inside(Path::new("/proc")).filter_map(user).collect()
}

/// Linux refuses a read lease on a file that is open for writing. Closing the file gives the lease back.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub(crate) fn has_writer(file: &Path) -> bool {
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
pub(crate) fn has_writer(_: &Path) -> bool {
    false
}
