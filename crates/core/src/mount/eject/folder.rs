//! Writes an ejected folder, and removes it once nothing uses it any more.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::copies::links_into_library;
use super::place;
use crate::disk::delete::{self, Proof};
use crate::disk::layout::{Layout, PLUGIN_DATA, PLUGINS, SPARE_PREFIX, file_name};
use crate::disk::lock::WriteLock;
use crate::disk::write::{self, parent};
use crate::disk::{copy, read, replace};
use crate::error::Result;
use crate::mount::inputs::MountInputs;
use crate::mount::mirror;
use crate::mount::parts::ledger::Ledger;
use crate::settings::{Ejection, Settings};

/// The folder appears whole or not at all. `files` go by their final paths.
pub(super) fn write(
    lock: &WriteLock,
    folder: &Path,
    bundles: &BTreeSet<String>,
    files: &BTreeMap<PathBuf, String>,
) -> Result<()> {
    let partial = folder.with_file_name(format!("{SPARE_PREFIX}{}", file_name(folder)));
    let fill = || {
        write::create_folders(&partial)?;
        copy_bundles(&lock.layout, folder, &partial, bundles)?;
        for (path, text) in files {
            let path = partial.join(path.strip_prefix(folder).unwrap_or(path));
            // A server's declaration may hold a key.
            write::create_folders(parent(&path))
                .and_then(|()| write::create_private_file(&path, text.as_bytes()))?;
        }
        write::sync_tree(&partial).and_then(|()| write::rename(&partial, folder))
    };
    delete::proven(&partial, Proof::Temporary)?;
    fill().inspect_err(|_| drop(delete::proven(&partial, Proof::Temporary)))
}

/// A link to another bundle brings that one along.
fn copy_bundles(layout: &Layout, folder: &Path, partial: &Path, bundles: &BTreeSet<String>) -> Result<()> {
    let (mut known, mut pending) = (bundles.clone(), Vec::from_iter(bundles.iter().cloned()));
    while let Some(bundle) = pending.pop() {
        let ([files, data], copies) =
            (place::folders_of(&layout.root, &bundle), place::folders_of(partial, &bundle));
        if files.is_dir() {
            write::create_folders(parent(&copies[0])).and_then(|()| copy::exactly(&files, &copies[0]))?;
        }
        if data.is_dir() {
            write::create_folders(parent(&copies[1]))
                .and_then(|()| copy::verbatim(&read::real_path_so_far(&data), &copies[1]))?;
        }
        for (link, old) in Vec::from_iter(copies.iter().flat_map(|copy| links_into_library(layout, copy))) {
            let Some((other, new)) = place::counterpart(layout, folder, &old) else { continue };
            replace::link_target(&link, &old, &new)?;
            pending.extend(known.insert(other.clone()).then_some(other));
        }
    }
    Ok(())
}

/// Forgets each eject whose agents have the library's hooks and servers again. Call it after a mount pass.
pub(crate) fn tidy(lock: &WriteLock, inputs: &MountInputs) -> Result<()> {
    let MountInputs { host, layout, settings, .. } = inputs;
    let is_used = |ejection: &Ejection| {
        let is_ours_again = |copy: &PathBuf| copy.is_symlink() || mirror::copied_from(layout, copy).is_some();
        !ejection.copies.iter().all(is_ours_again) && ejection.folder.exists()
    };
    for ejection in settings.ejections.iter().filter(|it| it.is_reconnected(settings) && !is_used(it)) {
        let registered = Settings::load(host)?.of_library(&layout.root).registered;
        if registered.values().any(|record| record.is_ejected && ejection.agents.contains(&record.agent))
            || Ledger::load(host, layout)?.has_ejected(&ejection.agents)
        {
            continue;
        }
        if !remove_if_unchanged(layout, &ejection.folder)? {
            lock.note(format!(
                "`{}` differs from the library, so it was kept; it has the data that hooks and servers wrote while they were ejected",
                ejection.folder.display()
            ));
        }
        Settings::update(host, |all| {
            let own = all.libraries.entry(layout.root.clone()).or_default();
            own.ejections.retain(|other| other.folder != ejection.folder);
            Ok(())
        })?;
    }
    Ok(())
}

/// It stays whole if anything differs, because a hook or server that the library has lost may still run from it.
fn remove_if_unchanged(layout: &Layout, folder: &Path) -> Result<bool> {
    let in_top = |top: &'static str| {
        let entries = read::entries(&folder.join(top)).unwrap_or_default().into_iter();
        entries.map(move |entry| [folder, &layout.root].map(|root| root.join(top).join(&entry.name)))
    };
    let pairs = Vec::from_iter([PLUGINS, PLUGIN_DATA].into_iter().flat_map(in_top));
    let is_empty = |copy: &Path| read::entries(copy).is_ok_and(|entries| entries.is_empty());
    if !pairs.iter().all(|[copy, original]| is_empty(copy) || copy::is_copy_of(copy, original)) {
        return Ok(false);
    }
    for [copy, original] in &pairs {
        delete::empty_folder(copy).and_then(|()| delete::proven(copy, Proof::CopyOf(original)))?;
    }
    for scripts in [place::HOOKS, place::SERVERS].map(|name| folder.join(name)) {
        delete::proven(&scripts, Proof::Within(&scripts))?;
    }
    let emptied = [&folder.join(PLUGINS), &folder.join(PLUGIN_DATA), folder, parent(folder)];
    emptied.into_iter().try_for_each(delete::empty_folder).map(|()| true)
}
