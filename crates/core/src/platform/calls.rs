//! The system calls that differ. Those that change something are for `disk` alone.

use std::borrow::Cow;
use std::fs::{self, File, Metadata, Permissions};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Component, Path, PathBuf, Prefix};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use super::choices::{Choice, has};
use super::forced;

/// Virus scanners and indexers open new files for a moment.
const PATIENCE: Duration = Duration::from_secs(2);

/// What only Unix keeps of a file.
pub(crate) struct Inode {
    pub(crate) number: u64,
    pub(crate) device: u64,
    pub(crate) mode: u32,
    /// When it last changed, in nanoseconds since 1970.
    pub(crate) changed: i128,
}

pub(crate) fn inode(metadata: &Metadata) -> Option<Inode> {
    cfg_select! {
        unix => Some(Inode {
            number: metadata.ino(),
            device: metadata.dev(),
            mode: metadata.mode() & 0o777,
            changed: i128::from(metadata.ctime()) * 1_000_000_000 + i128::from(metadata.ctime_nsec()),
        }),
        _ => { _ = metadata; None }
    }
}

pub(crate) fn permissions(mode: u32) -> Option<Permissions> {
    cfg_select! {
        unix => Some(Permissions::from_mode(mode & 0o777)),
        _ => { _ = mode; None }
    }
}

/// Opens a file that must not exist yet. The umask applies to the mode.
#[cfg_attr(not(unix), allow(unused_variables))]
pub(crate) fn create_file(path: &Path, mode: u32) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    options.mode(mode & 0o777);
    options.write(true).create_new(true).open(path)
}

#[cfg_attr(not(unix), allow(unused_variables, unused_mut))]
pub(crate) fn create_folder(path: &Path, mode: u32) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    builder.mode(mode & 0o777);
    builder.create(path)
}

/// Whether every user can make a link to this.
pub(crate) fn can_link_to(target: &Path) -> bool {
    !has(Choice::NoLinks) || (target.is_absolute() && !target.is_file())
}

pub(crate) fn create_link(path: &Path, target: &Path) -> io::Result<()> {
    forced::check_link(!can_link_to(target))?;
    cfg_select! {
        unix => std::os::unix::fs::symlink(target, path),
        _ => {
            if can_link_to(target) {
                // It makes a folder first, and leaves that if the filesystem has no junctions.
                let was_free = path.symlink_metadata().is_err();
                #[allow(clippy::disallowed_methods, reason = "it is empty, and was made just now")]
                junction::create(target, of_any_length(path))
                    .inspect_err(|_| _ = was_free.then(|| fs::remove_dir(path)))
            } else if path.with_file_name(target).is_file() {
                std::os::windows::fs::symlink_file(target, path)
            } else {
                std::os::windows::fs::symlink_dir(target, path)
            }
        }
    }
}

/// Whether an entry is deleted as a folder is. On Windows that holds for a link to one too.
pub(crate) fn is_deleted_as_folder(entry: &Metadata) -> bool {
    cfg_select! {
        windows => entry.is_dir() || std::os::windows::fs::FileTypeExt::is_symlink_dir(&entry.file_type()),
        _ => entry.is_dir(),
    }
}

/// Renames without replacing. A plain rename would silently take the place of an empty folder.
pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    patiently(|| {
        forced::check_rename(from)?;
        if rename_with(from, to, false)? {
            return Ok(());
        }
        if to.symlink_metadata().is_ok() {
            Err(io::ErrorKind::AlreadyExists.into())
        } else {
            fs::rename(from, to)
        }
    })
}

/// Renames a file, in place of another if there is one.
pub(crate) fn replace(from: &Path, to: &Path) -> io::Result<()> {
    patiently(|| fs::rename(from, to))
}

/// Makes two entries change places in one step. False if the system or filesystem cannot.
pub(crate) fn exchange(one: &Path, other: &Path) -> io::Result<bool> {
    if has(Choice::NoSwap) {
        return Ok(false);
    }
    patiently(|| forced::check_rename(one))?;
    rename_with(one, other, true)
}

/// False if there is no such call, as on Windows and some network filesystems.
fn rename_with(from: &Path, to: &Path, exchanges: bool) -> io::Result<bool> {
    cfg_select! {
        any(target_os = "linux", target_os = "macos") => {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            use rustix::io::Errno;
            let flag = if exchanges { RenameFlags::EXCHANGE } else { RenameFlags::NOREPLACE };
            match renameat_with(CWD, from, CWD, to, flag) {
                Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Ok(false),
                result => Ok(result.map(|()| true)?),
            }
        }
        _ => { _ = (from, to, exchanges); Ok(false) }
    }
}

/// Whether a call may have failed because a program is using the file or folder.
pub(crate) fn may_be_in_use(cause: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    has(Choice::OpenFiles)
        && (cause.kind() == io::ErrorKind::PermissionDenied
            || (cfg!(windows) && cause.raw_os_error() == Some(SHARING_VIOLATION)))
}

/// Windows has an error of its own for a path at which nothing could ever be.
pub(crate) fn is_impossible_name(cause: &io::Error) -> bool {
    const INVALID_NAME: i32 = 123;
    cfg!(windows) && cause.raw_os_error() == Some(INVALID_NAME)
}

fn patiently(call: impl Fn() -> io::Result<()>) -> io::Result<()> {
    let started = Instant::now();
    loop {
        match call() {
            Err(cause) if may_be_in_use(&cause) && started.elapsed() < PATIENCE => {
                std::thread::sleep(Duration::from_millis(50));
            }
            result => return result,
        }
    }
}

/// The call that makes a whole filesystem durable, which only Linux has.
pub(crate) const SYNC_FILESYSTEM: Option<fn(File) -> io::Result<()>> = cfg_select! {
    target_os = "linux" => Some(|folder| Ok(rustix::fs::syncfs(folder)?)),
    _ => None,
};

/// Hands a file or folder to the drive. On macOS the standard library would also wait for the drive's cache, each
/// time, which one `sync_folder` afterwards does for all. Windows can flush only a file that may be written.
pub(crate) fn flush(path: &Path) -> io::Result<()> {
    let entry = path.metadata()?;
    cfg_select! {
        unix => match File::open(path).and_then(|opened| Ok(rustix::fs::fsync(opened)?)) {
            // Not every filesystem can flush a folder.
            Err(_) if entry.is_dir() => Ok(()),
            result => result,
        },
        _ => match entry.is_file() && !entry.permissions().readonly() {
            true => File::options().write(true).open(path)?.sync_all(),
            false => Ok(()),
        },
    }
}

/// Makes a folder's entries durable. Windows has no call for that.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// A path for a library that hands it to Windows as it is. The standard library does this by itself.
pub(crate) fn of_any_length(path: &Path) -> Cow<'_, Path> {
    let parts = path.parent().zip(path.file_name()).filter(|_| cfg!(windows));
    parts
        .and_then(|(folder, name)| Some(folder.canonicalize().ok()?.join(name).into()))
        .unwrap_or(path.into())
}

/// A path without the `\\?\` that Windows puts before a drive, however long it is, so that paths can be compared.
pub(crate) fn plain(path: PathBuf) -> PathBuf {
    let first = path.components().next();
    let is_marked =
        matches!(first, Some(Component::Prefix(it)) if matches!(it.kind(), Prefix::VerbatimDisk(_)));
    path.to_str().filter(|_| is_marked).and_then(|text| text.get(4..)).map(PathBuf::from).unwrap_or(path)
}

/// Keeps Windows from opening a console for a program that the app starts.
#[cfg_attr(not(windows), allow(unused_variables))]
pub(crate) fn hide_console(command: &mut Command) {
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(command, 0x0800_0000);
}

/// Starts a program so that `end_group` can end its helpers too, where the system allows.
pub(crate) fn start_group(command: &mut Command) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command.spawn()
}

pub(crate) fn end_group(leader: &mut Child) {
    #[cfg(unix)]
    rustix::process::kill_process_group(
        rustix::process::Pid::from_child(leader),
        rustix::process::Signal::KILL,
    )
    .ok();
    leader.kill().ok();
}
