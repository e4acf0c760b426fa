//! Uninstalling into the archive, restoring from it, and the one way to delete for good.

use std::path::{Path, PathBuf};

use super::{listings, parts, switches};
use crate::disk::delete::{self, Proof};
use crate::disk::layout::{ARCHIVE, ARCHIVE_META, ARCHIVED_DATA, TRASH, id_at, is_junk, is_marker};
use crate::disk::lock::WriteLock;
use crate::disk::plan::Plan;
use crate::disk::rescue::ArchiveRecord;
use crate::disk::step::{Content, Step};
use crate::disk::write::parent;
use crate::disk::{read, record};
use crate::error::{Error, Result};
use crate::library::archive_index::{self, ArchiveEntry};
use crate::library::model::{Inventory, split_id};
use crate::library::parts::item::Part;
use crate::library::resolve::Item;
use crate::library::{detail, files, impact, scan};
use crate::plans::archiving::{archive_folder, move_with_markers};
use crate::plans::{Proposal, plugin_data};
use crate::settings::LibrarySettings;
use crate::stamp;
use crate::words::listed;

pub(crate) fn uninstall(
    proposal: &mut Proposal,
    ids: &[impl AsRef<str>],
    reason: Option<&str>,
    settings: &LibrarySettings,
) -> Result<()> {
    let (inventory, reason) = (proposal.inventory, reason.map(str::trim).filter(|reason| !reason.is_empty()));
    let (broken, readable): (Vec<&str>, Vec<&str>) =
        ids.iter().map(AsRef::as_ref).partition(|id| broken_link(proposal, id).is_some());
    let widened = inventory
        .resolve_all(&readable)?
        .into_iter()
        .map(|item| lone_bundle(inventory, item).unwrap_or(item));
    let named = inventory.resolve_all(&Vec::from_iter(widened.map(Item::id)))?;
    let named_ids: std::collections::HashSet<&str> = named.iter().map(|item| item.id()).collect();
    let goes_with_bundle =
        |item: &Item| !matches!(item, Item::Bundle(_)) && named_ids.contains(split_id(item.id()).0);
    let items: Vec<Item> = named.iter().copied().filter(|item| !goes_with_bundle(item)).collect();
    items.iter().try_for_each(|item| require_movable(*item))?;

    let links: Vec<_> =
        broken.iter().filter_map(|id| Some((*id, broken_link(proposal, id)?, None))).collect();
    let folders = items.iter().filter(|item| !matches!(item, Item::Part(_)));
    for (id, folder, version) in
        folders.map(|item| (item.id(), item.path(), detail::version_of(inventory, *item))).chain(links)
    {
        let bundle = proposal.plan.layout.plugins().join(split_id(id).0);
        let listings = if folder == bundle {
            Vec::new()
        } else {
            listings::take_out(&mut proposal.plan, &bundle, folder)?
        };
        let record = ArchiveRecord {
            format: record::FORMAT,
            archived_at: stamp::iso(proposal.now),
            original_path: proposal.plan.layout.relative(folder),
            reason: reason.map(str::to_owned),
            version,
            listings,
            ..ArchiveRecord::default()
        };
        archive_folder(&mut proposal.plan, folder, &record)?;
        remove_emptied_categories(&mut proposal.plan, folder)?;
        proposal.ids.push(id.to_owned());
    }
    let single = Vec::from_iter(
        items.iter().filter_map(|item| if let Item::Part(part) = item { Some(*part) } else { None }),
    );
    for bundle in &inventory.bundles {
        let own: Vec<&Part> = single.iter().copied().filter(|part| part.bundle == bundle.id).collect();
        if !own.is_empty() {
            parts::uninstall::plan(proposal, bundle, &own, reason, settings)?;
        }
    }
    proposal.ids.extend(single.iter().map(|part| part.id.clone()));
    proposal.impact = impact::of_losing(inventory, &items);
    proposal.summary = format!("Uninstalled {}", listed(&proposal.ids));
    Ok(())
}

/// The bundle that was installed for nothing but this part, and that goes with it.
fn lone_bundle<'a>(inventory: &'a Inventory, item: Item) -> Option<Item<'a>> {
    let Item::Part(part) = item else { return None };
    let bundle = inventory.bundle(&part.bundle).filter(|bundle| bundle.provenance.is_some())?;
    is_only_content(&bundle.path, part).then_some(Item::Bundle(bundle))
}

fn is_only_content(root: &Path, part: &Part) -> bool {
    let data = root.join(ARCHIVED_DATA);
    let is_other = |entry: walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !entry.file_type().is_dir() && !is_marker(&name) && !is_junk(&name) && entry.path() != part.path
    };
    part.has_own_file() && !files::walk(root).filter(|entry| !entry.path().starts_with(&data)).any(is_other)
}

/// The archived bundle that holds nothing but the part with this id.
fn archived_lone_bundle<'a>(entries: &'a [ArchiveEntry], id: &str) -> Option<&'a ArchiveEntry> {
    let entry = entries.iter().find(|entry| entry.item == split_id(id).0 && !entry.replaced)?;
    let found = scan::as_bundle(&entry.path, &entry.item, None);
    found.parts.iter().any(|part| part.id == id && is_only_content(&entry.path, part)).then_some(entry)
}

/// A category that has lost its last skill would otherwise turn into a draft.
pub(super) fn remove_emptied_categories(plan: &mut Plan, skill: &Path) -> Result<()> {
    let plugins = plan.layout.plugins();
    let skills: PathBuf = skill.components().take(plugins.components().count() + 2).collect();
    plan.remove_empty_folders(parent(skill), &skills)
}

/// A link that leads nowhere is in no scan, but can still be uninstalled by the id that it would have.
fn broken_link<'a>(proposal: &Proposal<'a>, id: &str) -> Option<&'a Path> {
    let plugins = proposal.plan.layout.plugins();
    let has_id = |link: &&PathBuf| link.strip_prefix(&plugins).ok().and_then(id_at).as_deref() == Some(id);
    proposal.inventory.unreadable.iter().filter(|place| place.is_symlink()).find(has_id).map(PathBuf::as_path)
}

/// Adjusts the date in an archive record when a step is undone. An item that returns to the archive is dated
/// now, or pruning could delete it at once. A record that is to be removed or edited may therefore have a later date
/// than the step expects.
pub(crate) fn adjust_archive_date(plan: &Plan, step: Step, now: jiff::Timestamp) -> Step {
    let is_record = |path: &str| path.starts_with(ARCHIVE) && path.ends_with(ARCHIVE_META);
    match step {
        Step::CreateFile { path, content, mode } if is_record(&path) => Step::CreateFile {
            content: dated(&path, &content, stamp::iso(now)).unwrap_or(content),
            path,
            mode,
        },
        Step::RemoveFile { path, content, mode } if is_record(&path) => Step::RemoveFile {
            content: plan.content(&plan.layout.absolute(&path)).map_or(content, Into::into),
            path,
            mode,
        },
        Step::EditFile { path, before, after, modes } if is_record(&path) => {
            let now = plan.content(&plan.layout.absolute(&path)).unwrap_or_default();
            let redated = |record: &Content| {
                let date = serde_json::from_slice::<ArchiveRecord>(&now).ok()?.archived_at;
                dated(&path, record, date)
            };
            let (before, after) = redated(&before).zip(redated(&after)).unwrap_or((before, after));
            Step::EditFile { path, before, after, modes }
        }
        other => other,
    }
}

fn dated(path: &str, record: &Content, archived_at: String) -> Option<Content> {
    let old: ArchiveRecord = serde_json::from_slice(record.bytes()).ok()?;
    record::to_bytes(path.as_ref(), &ArchiveRecord { archived_at, ..old }).ok().map(Into::into)
}

/// We never take a folder out of somebody's checkout.
pub(super) fn require_movable(item: Item) -> Result<()> {
    let Some(link) = item.markers().link_above(item.path()) else { return Ok(()) };
    let error = Error::state(format!(
        "`{}` is in the checkout that `{}` links to, and Skillkeep does not change a checkout",
        item.id(),
        link.display()
    ));
    Err(error.with_help("disable it instead, or uninstall its whole bundle"))
}

pub(crate) fn restore(proposal: &mut Proposal, typed: &str, settings: &LibrarySettings) -> Result<()> {
    let entries = archive_index::list(proposal.plan.layout)?;
    let entry = archive_index::find(&entries, typed)
        .or_else(|failure| archived_lone_bundle(&entries, typed).ok_or(failure))?;
    if entry.is_part {
        let id = parts::restore::plan(proposal, entry, &entries, settings)?;
        proposal.notes.extend(switches::notes_on_entering(proposal.inventory, split_id(&id).0, "restored"));
        (proposal.summary, proposal.ids) = (format!("Restored {id}"), vec![id]);
        return Ok(());
    }
    let plan = &mut proposal.plan;
    let home = plan.layout.absolute(&entry.original_path);
    if plan.exists(&home) {
        let error = Error::state(format!(
            "`{}` already exists, so the archived `{}` was not restored",
            home.display(),
            entry.item
        ));
        if entry.replaced {
            return Err(error.with_help(format!(
                "it is an earlier version; run `skillkeep rollback {}` to go back to it",
                entry.item
            )));
        }
        return Err(error.with_help(format!(
            "nothing was changed; rename or uninstall the one in the library, then restore `{}`",
            entry.id
        )));
    }
    let mut listed = Vec::new();
    if let Some(record) = entry.record.as_ref().filter(|record| read::occupied(record)) {
        // A record from a newer release may mean more than we know.
        listed = record::load::<ArchiveRecord>(record)?.found().unwrap_or_default().listings;
        plan.remove_file(record)?;
    }
    let bundle = split_id(&entry.item).0;
    if !entry.is_bundle
        && proposal.inventory.bundle(bundle).is_none()
        && entries.iter().any(|other| other.item == bundle)
    {
        proposal.notes.push(format!("the rest of `{bundle}` is still in the archive; to have both, undo this and restore the bundle first"));
    }
    if entry.is_bundle {
        proposal.notes.extend(plugin_data::restore(plan, &entry.item, entry.holder())?);
    }
    move_with_markers(plan, &entry.path, &home)?;
    if !entry.is_bundle {
        proposal.notes.extend(listings::put_back(plan, &plan.layout.plugins().join(bundle), &home, &listed)?);
        proposal.notes.extend(switches::notes_on_entering(proposal.inventory, bundle, "restored"));
        let is_its_bundle = |other: &&ArchiveEntry| other.item == bundle && !other.replaced;
        let archived =
            entries.iter().find(is_its_bundle).filter(|_| proposal.inventory.bundle(bundle).is_none());
        for left in archived.into_iter().flat_map(|other| scan::as_bundle(&other.path, bundle, None).bundles)
        {
            switches::inherit(plan, &left.markers, &home, entry.path.is_symlink())?;
        }
    }
    plan.remove_empty_folders(parent(&entry.path), &plan.layout.plugins())?;
    proposal.ids = vec![entry.item.clone()];
    proposal.summary = format!("Restored {}", entry.item);
    Ok(())
}

/// Plans to move entries to the trash, which `empty_trash` deletes once that has been committed.
pub(crate) fn delete(proposal: &mut Proposal, entries: &[ArchiveEntry]) -> Result<()> {
    let plan = &mut proposal.plan;
    for entry in entries {
        plan.rename(entry.holder(), &plan.layout.absolute(TRASH).join(&entry.id))?;
        plan.remove_empty_folders(parent(entry.holder()), &plan.layout.archive())?;
    }
    proposal.ids = entries.iter().map(|entry| entry.id.clone()).collect();
    let items: Vec<&str> = entries.iter().map(|entry| entry.item.as_str()).collect();
    proposal.summary = if items.is_empty() {
        "Nothing in the archive is that old".to_owned()
    } else {
        format!("Deleted {} from the archive", listed(&items))
    };
    Ok(())
}

/// The entries archived more than `days` ago. One without a readable date never counts as old.
pub(crate) fn older_than(entries: Vec<ArchiveEntry>, days: u32, now: jiff::Timestamp) -> Vec<ArchiveEntry> {
    let is_old = |entry: &ArchiveEntry| {
        let archived_at = entry
            .record
            .as_deref()
            .and_then(archive_index::load)
            .and_then(|record| record.archived_at.parse::<jiff::Timestamp>().ok());
        archived_at.is_some_and(|time| {
            now.duration_since(time) >= jiff::SignedDuration::from_hours(i64::from(days) * 24)
        })
    };
    entries.into_iter().filter(|entry| !entry.unmerged && is_old(entry)).collect()
}

/// Only a committed operation leaves anything there. Call only when no journal is pending.
pub(crate) fn empty_trash(lock: &WriteLock) -> Result<()> {
    let trash = lock.layout.absolute(TRASH);
    if !read::occupied(&trash) || lock.layout.archive().is_symlink() {
        return Ok(());
    }
    delete::proven(&trash, Proof::Within(&trash)).and_then(|()| delete::empty_folder(&lock.layout.archive()))
}
