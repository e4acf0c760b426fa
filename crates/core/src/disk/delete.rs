//! The only code that deletes. The caller gives a proof that nothing is lost, and this module checks it.
//! Clippy keeps the system's deleting calls out of every other file.

#![allow(clippy::disallowed_methods)]

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use super::layout::{SPARE_PREFIX, TEMPORARY_PREFIX, file_name, is_cache};
use super::write::{self, attempt};
use super::{busy, copy, digest, read};
use crate::error::{Error, Result};
use crate::platform::calls;

/// Why something may be deleted.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Proof<'a> {
    /// It has the name of something that we were still putting together.
    Temporary,
    /// It is, or lies in, this folder, which only we fill. No link is followed on the way.
    Within(&'a Path),
    /// It is a cache, which the tool that made it can make again.
    Cache,
    /// It is a file with just these bytes, which we wrote or hold.
    Content(&'a [u8]),
    /// It has the [`digest`] that it had when we wrote or copied it.
    Digest(&'a str),
    /// It is a link to this.
    LinkTo(&'a Path),
    /// It is a folder, and this other one holds all of it.
    CopyOf(&'a Path),
}

/// Deletes `path` if the proof holds, and says whether it is gone. Links are removed, never followed.
pub(crate) fn if_proven(path: &Path, proof: Proof) -> Result<bool> {
    let found = read::optional(path.symlink_metadata()).map_err(|cause| Error::read(path, &cause))?;
    let Some(found) = found else { return Ok(true) };
    if !proof.holds(path, &found)? {
        return Ok(false);
    }
    let mut path = path.to_owned();
    // A half-deleted folder would no longer match its proof. It is first given a temporary name, which is a
    // proof of its own after a crash.
    if found.is_dir() && matches!(proof, Proof::Digest(_) | Proof::CopyOf(_)) {
        let spare = last_name_of(&path);
        proven(&spare, Proof::Temporary).and_then(|()| write::rename(&path, &spare))?;
        path = spare;
    }
    let is_folder = calls::is_deleted_as_folder(&found);
    let remove = || if is_folder { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
    let with_effort = || match remove() {
        Err(cause) if found.is_dir() && cause.kind() == io::ErrorKind::PermissionDenied => {
            write::let_owner_write_below(&path);
            remove()
        }
        result => result,
    };
    attempt(&path, || read::optional(with_effort())).map(|_| true)
}

/// What a folder is called while it is being deleted.
pub(super) fn last_name_of(folder: &Path) -> PathBuf {
    folder.with_file_name(format!("{SPARE_PREFIX}{}", crate::stamp::digest(&[&file_name(folder)])))
}

/// Like [`if_proven`], but a proof that does not hold is an error.
pub(crate) fn proven(path: &Path, proof: Proof) -> Result<()> {
    if if_proven(path, proof)? { Ok(()) } else { Err(changed_meanwhile(path)) }
}

pub(crate) fn changed_meanwhile(path: &Path) -> Error {
    Error::state(format!("`{}` changed while Skillkeep was working", path.display()))
}

/// Removes a folder if it is empty, and leaves anything else as it is.
pub(crate) fn empty_folder(path: &Path) -> Result<()> {
    let first = fs::read_dir(path).and_then(|mut entries| entries.next().transpose());
    let first = read::unless_faulty(first).map_err(|cause| Error::read(path, &cause))?;
    if matches!(first, Some(None)) && !path.is_symlink() {
        attempt(path, || fs::remove_dir(path))
    } else {
        Ok(())
    }
}

/// Removes what a kill left half made in a folder. Needs the lock.
pub(crate) fn temporaries(folder: &Path) -> Result<()> {
    temporaries_in(folder).try_for_each(|left| if_proven(&left, Proof::Temporary).map(drop))
}

pub(crate) fn temporaries_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = read::entries(folder).unwrap_or_default().into_iter();
    entries
        .filter(|entry| is_temporary(&entry.name, entry.kind.is_dir()))
        .map(|entry| folder.join(entry.name))
}

/// Other folders with our prefix are on their way out, and may hold the user's files.
fn is_temporary(name: &str, is_folder: bool) -> bool {
    name.starts_with(if is_folder { SPARE_PREFIX } else { TEMPORARY_PREFIX })
}

impl Proof<'_> {
    fn holds(self, path: &Path, found: &Metadata) -> Result<bool> {
        let unreadable = |cause: io::Error| Error::read(path, &cause);
        Ok(match self {
            Self::Temporary => is_temporary(&file_name(path), found.is_dir()),
            Self::Cache => is_cache(&file_name(path)),
            Self::Within(folder) => path.strip_prefix(folder).is_ok_and(|below| {
                (below.as_os_str().is_empty() || read::stays_below(below))
                    && !path.ancestors().skip(1).take(below.iter().count()).any(Path::is_symlink)
            }),
            Self::LinkTo(target) => {
                found.is_symlink() && read::link_target(path).map_err(unreadable)? == target
            }
            Self::Content(bytes) => {
                let content =
                    read::unless_faulty(read::bytes(path, bytes.len() as u64)).map_err(unreadable)?;
                content.is_some_and(|content| content == bytes) && !busy::is_open_for_writing(path)
            }
            Self::Digest(known) => {
                read::unless_faulty(digest::of(path)).map_err(unreadable)?.is_some_and(|now| now == known)
                    && !busy::is_open_for_writing(path)
            }
            Self::CopyOf(other) => {
                found.is_dir()
                    && !read::real_path_so_far(other).starts_with(read::real_path_so_far(path))
                    && copy::is_copy_of(path, other)
                    && !busy::is_open_for_writing(path)
            }
        })
    }
}

#[cfg(all(test, unix))]
mod tests {
    use skillkeep_testkit::Home;

    use super::*;

    #[test]
    fn nothing_goes_on_a_proof_that_does_not_hold() {
        let home = Home::bare();
        home.file("a/file", "mine").file("b/file", "other").link("own/out", "a").link("link", "a");
        home.file(".skillkeep-tmp-out-a/file", "mine");
        let (before, [b, own]) = (home.tree(""), ["b", "own"].map(|name| home.path(name)));
        let other = digest::of(&b).unwrap();
        let wrong = [
            ("a", Proof::Temporary),
            (".skillkeep-tmp-out-a", Proof::Temporary),
            ("a", Proof::Cache),
            ("a", Proof::Within(&own)),
            ("own/out/file", Proof::Within(&own)),
            ("own/../a", Proof::Within(&own)),
            ("a/file", Proof::Content(b"min")),
            ("a", Proof::Digest(&other)),
            ("link", Proof::LinkTo(&b)),
            ("a", Proof::CopyOf(&b)),
            ("a", Proof::CopyOf(&home.path("link"))),
        ];
        for (path, proof) in wrong {
            assert_eq!(if_proven(&home.path(path), proof), Ok(false), "{path} {proof:?}");
        }
        assert_eq!(home.tree(""), before);
        assert_eq!((if_proven(&b, Proof::Digest(&other)), home.has("b")), (Ok(true), false));
    }
}
