//! Puts a link, or a file that can be made again, in the place of another, and cleans up if that fails.

use std::path::Path;
use std::{fs, io};

use super::delete::{self, Proof};
use super::layout::{SPARE_PREFIX, TEMPORARY_PREFIX};
use super::read;
use super::write::{self, attempt, create_folders, create_link, exchange, open_with_mode};
use crate::error::{Error, Result};
use crate::platform::{self, Choice, calls};

/// Points a link elsewhere, with no moment at which the name is missing where the system allows.
pub(crate) fn link_target(path: &Path, old: &Path, new: &Path) -> Result<()> {
    if platform::has(Choice::NoSwap) || !read::link_target(path).is_ok_and(|found| found == old) {
        return delete::proven(path, Proof::LinkTo(old)).and_then(|()| create_link(path, new));
    }
    let spare = path.with_file_name(SPARE_PREFIX);
    delete::proven(&spare, Proof::Temporary)?;
    create_link(&spare, new)?;
    attempt(path, || fs::rename(&spare, path)).inspect_err(|_| drop(delete::proven(&spare, Proof::Temporary)))
}

/// Makes, replaces or removes a file of the user's, but only if it is still as it was read. `None` stands for
/// no file.
pub(crate) fn users_file(path: &Path, before: Option<&[u8]>, after: Option<&[u8]>) -> Result<()> {
    let require_unchanged = || {
        let limit = before.map_or(0, <[u8]>::len) as u64;
        match read::unless_faulty(read::bytes(path, limit)).map_err(|cause| Error::read(path, &cause))? {
            now if now.as_deref() == before => Ok(()),
            _ => Err(Error::state("another program changed the file at the same time")),
        }
    };
    match (after, before) {
        (None, _) => delete::proven(path, Proof::Content(before.unwrap_or_default())),
        (Some(after), None) => {
            create_folders(write::parent(path)).and_then(|()| write::create_private_file(path, after))
        }
        (Some(after), Some(_)) => write::replace_file_if(path, &mut &*after, None, require_unchanged),
    }
}

/// Makes or replaces a file that can be made again, so it is not synced. A link in its place is replaced too.
pub(crate) fn derived_file(path: &Path, mode: Option<u32>, content: &[u8]) -> Result<()> {
    derived_file_by(path, |spare| {
        let mut file = open_with_mode(spare, mode)?;
        attempt(path, || io::Write::write_all(&mut file, content))
    })
}

/// `make` writes it at a place that nobody else sees yet.
pub(crate) fn derived_file_by<T>(path: &Path, make: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let spare = path.with_file_name(format!("{TEMPORARY_PREFIX}file"));
    delete::proven(&spare, Proof::Temporary)?;
    make(&spare)
        .and_then(|made| attempt(path, || calls::replace(&spare, path)).map(|()| made))
        .inspect_err(|_| drop(delete::proven(&spare, Proof::Temporary)))
}

/// Whether `exchange` works for children of `folder`, which must be one of our own.
pub(crate) fn can_exchange_in(folder: &Path) -> Result<bool> {
    let probes = ["probe-a", "probe-b"].map(|name| folder.join(name));
    probes.iter().try_for_each(|probe| create_folders(probe))?;
    let can = exchange(&probes[0], &probes[1])?;
    probes.iter().try_for_each(|probe| delete::empty_folder(probe)).map(|()| can)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_while_we_worked_is_not_replaced() {
        let home = skillkeep_testkit::Home::bare();
        home.file("config.toml", "theirs");
        for before in [None, Some(b"as it was".to_vec())] {
            let replace = |after| users_file(&home.path("config.toml"), before.as_deref(), after);
            assert!(replace(Some(b"ours")).is_err() && replace(None).is_err());
        }
        assert_eq!((home.names(""), home.read("config.toml")), (vec!["config.toml".into()], "theirs".into()));
    }
}
