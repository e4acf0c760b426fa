//! Turns an earlier tool's central on/off lists into markers.

use std::path::{Path, PathBuf};

use super::organise::edit_text;
use crate::disk::layout::{DISABLED, LEGACY_CONFIG, LEGACY_STATE};
use crate::disk::{read, record, text};
use crate::error::{Error, ErrorCode, Result};
use crate::formats::legacy;
use crate::library::dependencies::Names;
use crate::library::model::Inventory;
use crate::library::resolve::Item;
use crate::plans::Proposal;
use crate::words::{counted, listed};

/// One of the two files, with each name in it and whether that is on.
struct List {
    path: PathBuf,
    entries: Vec<(String, bool)>,
    without: fn(&str, &[String]) -> Result<String, String>,
}

/// Entries whose name is unknown or ambiguous stay in their file, for a later run.
pub(crate) fn migrate(proposal: &mut Proposal, folder: &Path) -> Result<()> {
    let (inventory, mut moved) = (proposal.inventory, 0);
    let names = Names::of(inventory);
    for list in read_lists(folder)? {
        let mut done = Vec::new();
        for (name, is_on) in &list.entries {
            match meaning(inventory, &names, name).as_slice() {
                [] => proposal.notes.push(format!(
                    "`{name}` is unknown: no skill, hub or bundle has that name, so its entry was kept"
                )),
                [item] => {
                    if !is_on {
                        switch_off(proposal, *item)?;
                    }
                    done.push(name.clone());
                }
                several => {
                    let ids: Vec<&str> = several.iter().map(|item| item.id()).collect();
                    proposal.notes.push(format!(
                        "`{name}` is ambiguous ({}), so its entry was kept; replace it with the full id and migrate again",
                        listed(&ids)
                    ));
                }
            }
        }
        if !done.is_empty() {
            moved += done.len();
            take_out(proposal, &list, &done)?;
        }
    }
    proposal.summary = match moved {
        0 => "Nothing to migrate".to_owned(),
        _ => format!("Migrated {}, disabling {}", counted(moved, "setting"), proposal.ids.len()),
    };
    Ok(())
}

/// How many entries a migration of this folder would take over.
pub(crate) fn waiting(inventory: &Inventory, folder: &Path) -> usize {
    let entries: Vec<(String, bool)> =
        read_lists(folder).into_iter().flatten().flat_map(|list| list.entries).collect();
    let names = if entries.is_empty() { Names::default() } else { Names::of(inventory) };
    entries.iter().filter(|(name, _)| meaning(inventory, &names, name).len() == 1).count()
}

fn read_lists(folder: &Path) -> Result<Vec<List>> {
    let read = |file: &str| {
        let path: PathBuf = folder.join(file).components().collect();
        read::optional(text::read(&path))
            .map(|text| text.map(|text| (path.clone(), text)))
            .map_err(|cause| Error::read(&path, &cause))
    };
    let mut lists = Vec::new();
    if let Some((path, text)) = read(LEGACY_STATE)? {
        let entries = legacy::read_state(&text).map_err(|reason| unusable(&path, &reason))?;
        lists.push(List { path, entries, without: legacy::state_without });
    }
    if let Some((path, text)) = read(LEGACY_CONFIG)? {
        let disabled = legacy::read_config(&text).map_err(|reason| unusable(&path, &reason))?;
        lists.push(List {
            path,
            entries: disabled.into_iter().map(|name| (name, false)).collect(),
            without: legacy::config_without,
        });
    }
    Ok(lists)
}

/// A name is a skill's, else a bundle's, else a hub's.
fn meaning<'a>(inventory: &'a Inventory, names: &Names, name: &str) -> Vec<Item<'a>> {
    let candidates =
        [names.skills_named(name, ""), names.bundles_named(name).to_vec(), names.hubs_named(name).to_vec()];
    candidates
        .iter()
        .find(|ids| !ids.is_empty())
        .into_iter()
        .flatten()
        .filter_map(|id| inventory.item(id))
        .collect()
}

fn switch_off(proposal: &mut Proposal, item: Item) -> Result<()> {
    let marker = item.markers().place(item.path(), DISABLED);
    if item.markers().is_disabled() || proposal.plan.exists(&marker) {
        return Ok(());
    }
    proposal.ids.push(item.id().to_owned());
    proposal.plan.create_file(&marker, "")
}

fn take_out(proposal: &mut Proposal, list: &List, names: &[String]) -> Result<()> {
    let original = proposal.plan.content(&list.path)?;
    let edited = (list.without)(&text::decode(&original).text, names)
        .map_err(|reason| unusable(&list.path, &reason))?;
    let backup = record::unused_name(&list.path, "backup");
    proposal.plan.create_file(&backup, original)?;
    proposal.notes.push(format!("the old file is kept as `{}`", backup.display()));
    match edit_text(&mut proposal.plan, &list.path, |_| Some(edited))? {
        true => Ok(()),
        false => Err(unusable(&list.path, "it mixes text encodings")),
    }
}

fn unusable(path: &Path, reason: &str) -> Error {
    Error::new(ErrorCode::Config, format!("`{}` cannot be migrated: {reason}", path.display()))
        .with_help("nothing was changed; correct the file and migrate again")
}
