//! Puts the library's shared files into the repository, as they are now.

use std::collections::{BTreeSet, HashMap};

use super::files::{self, Blob, EXECUTABLE, FILE, Files, LINK, SIZE_LIMIT};
use super::repository::Repository;
use crate::disk::layout::{
    ARCHIVE, DISABLED, Layout, PLUGINS, PROFILES, PROVENANCE, THIS_MACHINE, is_marker,
};
use crate::disk::read;
use crate::error::{Error, Result};
use crate::library::hash::walk_error;
use crate::library::model::last_part;
use crate::library::provenance;
use crate::sources::paths::{joined, rest_of, upwards};

#[derive(Debug, Default)]
pub(super) struct Snapshot {
    pub(super) files: Files,
    /// The paths at which this machine keeps its own. Nothing there is sent, and nothing arrives there.
    pub(super) own: BTreeSet<String>,
    /// Those of them that the user may have expected to be sent: links out of a bundle, and huge files.
    pub(super) left_out: BTreeSet<String>,
    /// Those of them that a `.gitignore` names.
    pub(super) ignored: BTreeSet<String>,
}

/// Whatever cannot be read is an error, because it would look like a deletion.
pub(super) fn take(repository: &Repository, layout: &Layout, base: &Files) -> Result<Snapshot> {
    layout.require_plugins()?;
    if let Some(link) = [layout.plugins(), layout.absolute(PROFILES)].iter().find(|it| it.is_symlink()) {
        return Err(Error::state(format!(
            "`{}` is a link, and only a real folder can be synced",
            link.display()
        )));
    }
    let (mut snapshot, mut plain) = (Snapshot::default(), Vec::new());
    let mut walk = walkdir::WalkDir::new(&layout.root).min_depth(1).into_iter();
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(|cause| walk_error(&layout.root, cause))?;
        let (path, kind) = (layout.relative(entry.path()), entry.file_type());
        snapshot.own.extend(path.strip_suffix(THIS_MACHINE).map(|start| format!("{start}{DISABLED}")));
        let is_shared = entry.path().to_str().is_some() && files::is_shared(&path);
        if kind.is_dir() && !is_shared && path != PLUGINS && path != PROFILES {
            walk.skip_current_dir();
        } else if is_shared && !kind.is_dir() {
            let metadata = entry.metadata().map_err(|cause| walk_error(&layout.root, cause))?;
            let target = kind.is_symlink().then(|| read::link_target(entry.path()).ok()).flatten();
            match target.as_ref().and_then(|it| it.to_str()).filter(|it| files::is_shared_link(&path, it)) {
                _ if !files::can_hold(&path, if kind.is_symlink() { LINK } else { FILE }) => {
                    _ = snapshot.left_out.insert(path)
                }
                Some(target) => _ = snapshot.files.insert(path, repository.store(LINK, target.as_bytes())?),
                None if kind.is_file() && metadata.len() <= SIZE_LIMIT => {
                    // Windows has no such bit, and must not take it from the other machines.
                    let was_executable = !crate::platform::HAS_MODES
                        && base.get(&path).is_some_and(|it| it.mode == EXECUTABLE);
                    plain.push((
                        path,
                        if was_executable || read::is_executable(&metadata) { EXECUTABLE } else { FILE },
                    ));
                }
                None => _ = snapshot.left_out.insert(path),
            }
        }
    }
    snapshot.own.extend(snapshot.left_out.iter().cloned());
    let new = plain
        .iter()
        .map(|(path, _)| path)
        .filter(|path| !base.contains_key(*path) && !is_marker(last_part(path)));
    // What was ignored in its skill stays so in the archive.
    let at_home =
        |path: &String| rest_of(path, ARCHIVE).map_or_else(|| path.clone(), |rest| joined(PLUGINS, rest));
    let new = Vec::from_iter(new.map(|path| (path.clone(), at_home(path))));
    let asked = BTreeSet::from_iter(new.iter().flat_map(|(path, home)| [path, home]));
    let is_reachable =
        |path: &&String| !upwards(path).skip(1).any(|above| layout.absolute(above).is_symlink());
    let named = BTreeSet::from_iter(
        repository.ignored(&layout.root, &Vec::from_iter(asked.into_iter().filter(is_reachable)))?,
    );
    let ignored = new.into_iter().filter(|(path, home)| named.contains(path) || named.contains(home));
    snapshot.ignored.extend(not_installed(layout, ignored.map(|(path, _)| path).collect()));
    snapshot.own.extend(snapshot.ignored.iter().cloned());
    plain.retain(|(path, _)| !snapshot.own.contains(path));
    let ids = repository.store_files(plain.iter().map(|(path, _)| layout.absolute(path)))?;
    snapshot.files.extend(plain.into_iter().zip(ids).map(|((path, mode), id)| (path, Blob { mode, id })));
    Ok(snapshot)
}

/// A plugin may ship files that its own `.gitignore` names, and would be incomplete without them.
fn not_installed(layout: &Layout, mut paths: Vec<String>) -> Vec<String> {
    let mut listings = HashMap::new();
    paths.retain(|path| {
        let installed = upwards(path).find(|folder| layout.absolute(folder).join(PROVENANCE).is_file());
        !installed.is_some_and(|folder| {
            let receipt = listings
                .entry(folder.to_owned())
                .or_insert_with(|| provenance::load(&layout.absolute(folder)).ok().flatten());
            receipt
                .as_ref()
                .zip(rest_of(path, folder))
                .is_some_and(|(it, below)| it.files.contains_key(below))
        })
    });
    paths
}
