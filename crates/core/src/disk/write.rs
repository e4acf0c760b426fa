//! The only code that writes to the filesystem; `delete` is its counterpart. Nothing here overwrites unless its name says so.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tempfile::TempPath;

use super::layout::{TEMPORARY_PREFIX, file_name};
use super::read;
use crate::error::{Error, Result};
use crate::platform::{calls, forced, names, open_files};
use crate::words::listed;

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

/// Runs a call that gives something the name `path`. Windows would take some names for a device, and
/// whatever was written there would vanish.
fn make<T>(path: &Path, call: impl FnOnce(&Path) -> io::Result<T>) -> Result<T> {
    attempt(path, || match names::flaw_of(&file_name(path)) {
        Some(flaw) => Err(io::Error::new(io::ErrorKind::InvalidFilename, format!("it {flaw}"))),
        None => call(&forced::found(path)),
    })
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
    make(path, |path| Ok(temporary.persist_noclobber(calls::of_any_length(path))?))
}

/// Opens a new file in a folder that nobody reads yet, and that `sync_tree` will make durable.
pub(crate) fn open_new(path: &Path, executable: bool) -> Result<File> {
    open_new_within(path, executable, None)
}

/// Like `open_new`, but no more open to others than a file of the mode `limit`.
pub(crate) fn open_new_within(path: &Path, executable: bool, limit: Option<u32>) -> Result<File> {
    make(path, |path| calls::create_file(path, no_wider_than(if executable { 0o777 } else { 0o666 }, limit)))
}

pub(crate) fn open_private(path: &Path) -> Result<File> {
    open_with_mode(path, Some(PRIVATE_FILE))
}

/// Users whom `mode` denies access cannot open the file at any moment.
pub(crate) fn open_with_mode(path: &Path, mode: Option<u32>) -> Result<File> {
    make(path, |path| open_exactly(path, mode))
}

fn open_exactly(path: &Path, mode: Option<u32>) -> io::Result<File> {
    let file = calls::create_file(path, mode.unwrap_or(0o666))?;
    // This only restores the bits that the umask removed, and a filesystem without modes may refuse.
    mode.and_then(calls::permissions).map(|wanted| file.set_permissions(wanted));
    Ok(file)
}

/// `mode`, without any access that the mode `limit` denies. Read access in `limit` also allows execute
/// access.
pub(crate) fn no_wider_than(mode: u32, limit: Option<u32>) -> u32 {
    mode & limit.map_or(0o777, |limit| limit | 0o700 | (limit & 0o044) >> 2)
}

/// Removes from a file or folder any access that `limit` denies. The owner always keeps access.
pub(crate) fn narrow(path: &Path, limit: Option<u32>) -> Result<()> {
    let narrower = read::mode_at(path).zip(limit).map(|(now, limit)| (now, now & (limit | PRIVATE_FOLDER)));
    let wanted = narrower.filter(|(now, next)| now != next).and_then(|(_, next)| calls::permissions(next));
    wanted.map_or(Ok(()), |wanted| attempt(path, || fs::set_permissions(path, wanted)))
}

/// For a folder that is about to go. Nothing can be taken out of one that is read-only.
pub(crate) fn let_owner_write(folder: &Path) {
    let locked = read::mode_at(folder).filter(|mode| mode & PRIVATE_FOLDER != PRIVATE_FOLDER);
    if let Some(wanted) = locked.and_then(|mode| calls::permissions(mode | PRIVATE_FOLDER)) {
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
    let mut temporary = filled_temporary(path, mode.or_else(|| read::mode_at(path)), content)?;
    check()?;
    make(path, |path| calls::replace(&temporary, path))?;
    temporary.disable_cleanup(true);
    sync_folder(parent(path));
    Ok(())
}

fn filled_temporary(path: &Path, mode: Option<u32>, content: &mut dyn io::Read) -> Result<TempPath> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(TEMPORARY_PREFIX);
    let mut temporary = make(path, |path| {
        builder.make_in(parent(&calls::of_any_length(path)), |name| open_exactly(name, mode))
    })?;
    attempt(path, || {
        io::copy(content, temporary.as_file_mut()).and_then(|_| temporary.as_file().sync_all())
    })?;
    Ok(temporary.into_temp_path())
}

/// Makes one folder, unless it is there.
pub(crate) fn create_folder(path: &Path) -> Result<()> {
    create_folder_with_mode(path, None)
}

/// The umask still applies, and the owner may always write.
pub(crate) fn create_folder_with_mode(path: &Path, mode: Option<u32>) -> Result<()> {
    make(path, |path| match calls::create_folder(path, mode.unwrap_or(0o777) | PRIVATE_FOLDER) {
        Err(_) if path.is_dir() => Ok(()),
        other => other,
    })
}

/// Makes a folder that must not exist yet.
pub(crate) fn create_new_folder(path: &Path) -> Result<()> {
    make(path, |path| fs::create_dir(path))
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

/// Renames without replacing.
pub(crate) fn rename(from: &Path, to: &Path) -> Result<()> {
    let mut is_in_use = false;
    let renamed =
        make(to, |to| calls::rename(from, to).inspect_err(|cause| is_in_use = calls::may_be_in_use(cause)));
    renamed.map_err(|failure| {
        let message = format!("{}, when moving `{}` there", failure.message, from.display());
        if is_in_use { in_use(from, Error::new(failure.code, message)) } else { Error { message, ..failure } }
    })
}

/// The system gives the same answer for a missing right, so the cause is certain only if a program is found.
fn in_use(path: &Path, failure: Error) -> Error {
    let users =
        Vec::from_iter(open_files::users_of(path).iter().map(|(name, id)| format!("{name} (process {id})")));
    if users.is_empty() {
        return failure.with_help("if a program has it or a file in it open, close that and try again");
    }
    let message = format!("`{}` cannot be moved while it is in use by {}", path.display(), listed(&users));
    Error::new(failure.code, message)
        .with_help("end that program, or quit the agent that started it as an MCP server, and try again")
}

/// Makes two entries change places in one step. False if the system or filesystem cannot.
pub(crate) fn exchange(one: &Path, other: &Path) -> Result<bool> {
    attempt(one, || calls::exchange(one, other))
}

/// Makes everything in a new folder durable. On Linux one call does for thousands of files.
pub(crate) fn sync_tree(folder: &Path) -> Result<()> {
    if let Some(sync) = calls::SYNC_FILESYSTEM {
        return attempt(folder, || sync(File::open(folder)?));
    }
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries
        .filter(|entry| entry.file_type().is_file() || entry.file_type().is_dir())
        .try_for_each(|entry| attempt(entry.path(), || calls::flush(entry.path())))?;
    sync_folder(folder);
    Ok(())
}

/// Has the system start on what a later `sync_tree` would wait for. Nothing depends on its success.
pub(crate) fn start_sync(folder: &Path) {
    if let Some(sync) = calls::SYNC_FILESYSTEM
        && let Ok(folder) = File::open(folder)
    {
        std::thread::spawn(move || sync(folder).ok());
    }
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
    make(path, |path| calls::create_link(path, target))
}

/// Makes a folder's entries durable. Not every filesystem can, and the change itself has
/// happened by now, so a refusal is only logged.
pub(crate) fn sync_folder(folder: &Path) {
    if let Err(cause) = read::optional(calls::sync_folder(folder)) {
        tracing::warn!(folder = %folder.display(), %cause, "cannot sync");
    }
}

pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
