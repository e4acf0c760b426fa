//! The only code that writes to the filesystem; `delete` is its counterpart. Nothing here overwrites unless its name says so.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tempfile::NamedTempFile;

use super::layout::TEMPORARY_PREFIX;
use super::read;
use crate::error::{Error, Result};

/// From this many files on, it pays to write them on several threads, and to sync them early.
pub(crate) const MANY: usize = 200;
pub(super) const PRIVATE_FILE: u32 = 0o600;
pub(crate) const PRIVATE_FOLDER: u32 = 0o700;

/// Runs one changing call. Every such call passes here, so that tests can fail each in turn.
pub(crate) fn attempt<T>(path: &Path, call: impl FnOnce() -> io::Result<T>) -> Result<T> {
    #[cfg(test)]
    super::fault::check(path).map_err(|cause| Error::write(path, &cause))?;
    call().map_err(|cause| Error::write(path, &cause))
}

/// Makes a file that must not exist yet. It appears whole or not at all.
pub(crate) fn create_file(path: &Path, content: &[u8]) -> Result<()> {
    create_file_with_mode(path, content, None)
}

/// Like `create_file`, but only its owner may read it.
pub(crate) fn create_private_file(path: &Path, content: &[u8]) -> Result<()> {
    create_file_with_mode(path, content, Some(PRIVATE_FILE))
}

/// Here and below, `None` gives the mode that the user's umask asks for.
pub(crate) fn create_file_with_mode(path: &Path, content: &[u8], mode: Option<u32>) -> Result<()> {
    if content.is_empty() {
        return open_with_mode(path, mode).map(drop);
    }
    let temporary = filled_temporary(path, mode, &mut &*content)?;
    attempt(path, || temporary.persist_noclobber(path).map(drop).map_err(|failure| failure.error))
}

/// Opens a new file in a folder that nobody reads yet, and that `sync_tree` will make durable.
pub(crate) fn open_new(path: &Path, executable: bool) -> Result<File> {
    open_new_within(path, executable, None)
}

/// Like `open_new`, but no more open to others than a file of the mode `limit`.
pub(crate) fn open_new_within(path: &Path, executable: bool, limit: Option<u32>) -> Result<File> {
    attempt(path, || open_at_most(path, no_wider_than(if executable { 0o777 } else { 0o666 }, limit)))
}

pub(crate) fn open_private(path: &Path) -> Result<File> {
    open_with_mode(path, Some(PRIVATE_FILE))
}

/// Users whom `mode` denies access cannot open the file at any moment.
pub(crate) fn open_with_mode(path: &Path, mode: Option<u32>) -> Result<File> {
    attempt(path, || open_exactly(path, mode))
}

fn open_exactly(path: &Path, mode: Option<u32>) -> io::Result<File> {
    let file = open_at_most(path, mode.unwrap_or(0o666))?;
    // This only restores the bits that the umask removed, and a filesystem without modes may refuse.
    permissions(mode).map(|wanted| file.set_permissions(wanted));
    Ok(file)
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn open_at_most(path: &Path, mode: u32) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode & 0o777);
    options.write(true).create_new(true).open(path)
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn permissions(mode: Option<u32>) -> Option<fs::Permissions> {
    #[cfg(unix)]
    return mode.map(|mode| std::os::unix::fs::PermissionsExt::from_mode(mode & 0o777));
    #[cfg(not(unix))]
    return None;
}

/// `mode`, without any access that the mode `limit` denies. Read access in `limit` also allows execute
/// access.
pub(crate) fn no_wider_than(mode: u32, limit: Option<u32>) -> u32 {
    mode & limit.map_or(0o777, |limit| limit | 0o700 | (limit & 0o044) >> 2)
}

/// Removes from a file or folder any access that `limit` denies. The owner always keeps access.
pub(crate) fn narrow(path: &Path, limit: Option<u32>) -> Result<()> {
    let narrower = read::mode_at(path).zip(limit).map(|(now, limit)| (now, now & (limit | PRIVATE_FOLDER)));
    let wanted = permissions(narrower.filter(|(now, next)| now != next).map(|(_, next)| next));
    wanted.map_or(Ok(()), |wanted| attempt(path, || fs::set_permissions(path, wanted)))
}

/// For a folder that is about to go. Nothing can be taken out of one that is read-only.
pub(crate) fn let_owner_write(folder: &Path) {
    let locked = read::mode_at(folder).filter(|mode| mode & PRIVATE_FOLDER != PRIVATE_FOLDER);
    if let Some(wanted) = permissions(locked.map(|mode| mode | PRIVATE_FOLDER)) {
        fs::set_permissions(folder, wanted).ok();
    }
}

pub(super) fn let_owner_write_below(folder: &Path) {
    let_owner_write(folder);
    let children = fs::read_dir(folder).into_iter().flatten().flatten();
    children
        .filter(|child| child.file_type().is_ok_and(|kind| kind.is_dir()))
        .for_each(|child| let_owner_write_below(&child.path()));
}

/// Makes or replaces a file in one step, keeping its permissions, and a link that leads to it.
pub(crate) fn replace_file(path: &Path, content: &[u8]) -> Result<()> {
    replace_file_if(path, &mut &*content, None, || Ok(()))
}

/// `check` runs after the slow part, just before the file is replaced. Without a `mode` the file keeps its own.
pub(crate) fn replace_file_if(
    path: &Path,
    content: &mut dyn io::Read,
    mode: Option<u32>,
    check: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let path = &read::real_path(path).unwrap_or_else(|_| path.to_owned());
    let temporary = filled_temporary(path, mode.or_else(|| read::mode_at(path)), content)?;
    check()?;
    attempt(path, || temporary.persist(path).map(drop).map_err(|failure| failure.error))?;
    sync_folder(parent(path));
    Ok(())
}

fn filled_temporary(path: &Path, mode: Option<u32>, content: &mut dyn io::Read) -> Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(TEMPORARY_PREFIX);
    let mut temporary = attempt(path, || builder.make_in(parent(path), |name| open_exactly(name, mode)))?;
    attempt(path, || {
        io::copy(content, temporary.as_file_mut()).and_then(|_| temporary.as_file().sync_all())
    })?;
    Ok(temporary)
}

/// Makes one folder, unless it is there.
pub(crate) fn create_folder(path: &Path) -> Result<()> {
    create_folder_with_mode(path, None)
}

/// The umask still applies, and the owner may always write.
#[cfg_attr(not(unix), allow(unused_variables, unused_mut))]
pub(crate) fn create_folder_with_mode(path: &Path, mode: Option<u32>) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, mode.unwrap_or(0o777) & 0o777 | PRIVATE_FOLDER);
    attempt(path, || match builder.create(path) {
        Err(_) if path.is_dir() => Ok(()),
        other => other,
    })
}

/// Makes a folder that must not exist yet.
pub(crate) fn create_new_folder(path: &Path) -> Result<()> {
    attempt(path, || fs::create_dir(path))
}

/// The folders that `create_folders` would make, outermost first.
pub(crate) fn missing_folders(path: &Path) -> Vec<PathBuf> {
    let missing =
        path.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !read::occupied(folder));
    let mut missing: Vec<PathBuf> = missing.map(Path::to_owned).collect();
    missing.reverse();
    missing
}

pub(crate) fn create_folders(path: &Path) -> Result<()> {
    missing_folders(path).iter().try_for_each(|folder| create_folder(folder))
}

/// Renames without replacing. A plain rename would silently take the place of an empty folder.
pub(crate) fn rename(from: &Path, to: &Path) -> Result<()> {
    attempt(to, || {
        #[cfg(any(target_os = "linux", target_os = "macos"))]
        {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            use rustix::io::Errno;
            match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
                // Some network filesystems lack the flag, so the check below is used instead.
                Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
                result => return result.map_err(io::Error::from),
            }
        }
        if read::occupied(to) {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        fs::rename(from, to)
    })
    .map_err(|failure| Error {
        message: format!("{}, when moving `{}` there", failure.message, from.display()),
        ..failure
    })
}

/// Makes two entries change places in one step. False if the system or filesystem cannot.
pub(crate) fn exchange(one: &Path, other: &Path) -> Result<bool> {
    attempt(one, || {
        #[cfg(any(target_os = "linux", target_os = "macos"))]
        {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            use rustix::io::Errno;
            match renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE) {
                Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Ok(false),
                result => Ok(result.map(|()| true)?),
            }
        }
        #[cfg(not(any(target_os = "linux", target_os = "macos")))]
        other.try_exists().map(|_| false)
    })
}

/// Makes everything in a new folder durable. On Linux one call does for thousands of files.
pub(crate) fn sync_tree(folder: &Path) -> Result<()> {
    #[cfg(target_os = "linux")]
    return attempt(folder, || Ok(rustix::fs::syncfs(File::open(folder)?)?));
    #[cfg(not(target_os = "linux"))]
    walkdir::WalkDir::new(folder).into_iter().flatten().try_for_each(|entry| match entry.file_type() {
        kind if kind.is_file() && !entry.metadata().is_ok_and(|file| file.permissions().readonly()) => {
            attempt(entry.path(), || File::options().write(true).open(entry.path())?.sync_all())
        }
        kind => Ok(kind.is_dir().then(|| sync_folder(entry.path())).unwrap_or_default()),
    })
}

/// Has the system start on what a later `sync_tree` would wait for. Nothing depends on its success.
pub(crate) fn start_sync(folder: &Path) {
    #[cfg(target_os = "linux")]
    if let Ok(folder) = File::open(folder) {
        std::thread::spawn(move || rustix::fs::syncfs(folder).ok());
    }
    #[cfg(not(target_os = "linux"))]
    let _ = folder;
}

/// Does `work` for each item, on several threads if there are enough of them for that to pay.
pub(crate) fn for_many<Item: Send, Done: Send>(
    items: Vec<Item>,
    work: impl Fn(Item) -> Result<Done> + Send + Sync,
) -> Result<Vec<Done>> {
    if items.len() < MANY {
        items.into_iter().map(work).collect()
    } else {
        items.into_par_iter().map(work).collect()
    }
}

/// Makes a link to a folder. It fails if the name is taken.
pub(crate) fn create_link(path: &Path, target: &Path) -> Result<()> {
    attempt(path, || {
        #[cfg(unix)]
        return std::os::unix::fs::symlink(target, path);
        // Junctions need no special rights, but cannot be relative.
        #[cfg(windows)]
        return if target.is_absolute() {
            junction::create(target, path)
        } else if parent(path).join(target).is_file() {
            std::os::windows::fs::symlink_file(target, path)
        } else {
            std::os::windows::fs::symlink_dir(target, path)
        };
    })
}

/// Makes a folder's entries durable. Not every filesystem can, and the change itself has
/// happened by now, so a refusal is only logged.
pub(crate) fn sync_folder(folder: &Path) {
    if cfg!(unix)
        && let Err(cause) = read::optional(File::open(folder).and_then(|handle| handle.sync_all()))
    {
        tracing::warn!(folder = %folder.display(), %cause, "cannot sync");
    }
}

pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
