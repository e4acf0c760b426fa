//! Makes Linux refuse what the real system would, when a choice is forced. Otherwise it does nothing.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use super::choices::{Choice, is_forced};
use super::{names, open_files};

/// The path that a filesystem which ignores case would find.
pub(crate) fn found(path: &Path) -> Cow<'_, Path> {
    if !is_forced(Choice::CaseBlind) || path.symlink_metadata().is_ok() {
        return path.into();
    }
    let Some((folder, name)) = path.parent().map(found).zip(path.file_name()) else { return path.into() };
    let folded = |name: &std::ffi::OsStr| names::fold_case(&name.to_string_lossy());
    let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let same =
        entries.into_iter().find(|entry: &PathBuf| entry.file_name().map(folded) == Some(folded(name)));
    same.unwrap_or_else(|| folder.join(name)).into()
}

pub(super) fn check_rename(from: &Path) -> io::Result<()> {
    if is_forced(Choice::OpenFiles)
        && from.symlink_metadata()?.is_dir()
        && !open_files::users_of(from).is_empty()
    {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    Ok(())
}

pub(super) fn check_link(needs_right: bool) -> io::Result<()> {
    if is_forced(Choice::NoLinks) && needs_right {
        return Err(io::Error::other("this user does not have the right to make symbolic links"));
    }
    Ok(())
}
