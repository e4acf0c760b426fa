//! Makes what was archived from a bundle follow it to a new name, so that it is restored into the same bundle.

use std::path::Path;

use crate::disk::layout::{ARCHIVE_META, PLUGINS, file_name};
use crate::disk::plan::Plan;
use crate::disk::record::{self, Loaded};
use crate::disk::rescue::ArchiveRecord;
use crate::disk::write::parent;
use crate::error::Result;
use crate::library::archive_index::{self, ArchiveEntry, PART_RECORD, PartRecord};
use crate::library::model::split_id;
use crate::plans::archiving::new_holder;

pub(super) fn follow(plan: &mut Plan, old: &str, new: &str) -> Result<()> {
    let entries = archive_index::list(plan.layout)?;
    // The newest come first. From a whole bundle of this name on, they belong to that earlier one.
    let own = entries.iter().filter(|entry| split_id(&entry.item).0 == old);
    for entry in own.take_while(|entry| !entry.is_bundle || entry.replaced) {
        let Some(rest) = entry.original_path.strip_prefix(&format!("{PLUGINS}/{old}")) else { continue };
        let details = entry.record.as_deref().and_then(archive_index::load);
        let details =
            details.map(|it| ArchiveRecord { original_path: format!("{PLUGINS}/{new}{rest}"), ..it });
        if let Some((file, details)) = entry.record.as_ref().zip(details.as_ref()) {
            plan.edit_file(file, record::to_bytes(file, details)?)?;
        }
        if entry.is_part {
            rename_part(plan, entry, new)?;
        } else if entry.holder() == entry.path {
            move_plain(plan, entry, &plan.layout.archive().join(format!("{new}{rest}")), details)?;
        }
    }
    Ok(())
}

fn rename_part(plan: &mut Plan, entry: &ArchiveEntry, bundle: &str) -> Result<()> {
    let file = entry.holder().join(PART_RECORD);
    let Some(own) = record::load::<PartRecord>(&file).ok().and_then(Loaded::found) else { return Ok(()) };
    let renamed = PartRecord { id: format!("{bundle}/{}", split_id(&own.id).1), ..own };
    plan.edit_file(&file, record::to_bytes(&file, &renamed)?)
}

/// Outside `.entries/`, an entry's own path says where it came from.
fn move_plain(
    plan: &mut Plan,
    entry: &ArchiveEntry,
    to: &Path,
    details: Option<ArchiveRecord>,
) -> Result<()> {
    let archive = plan.layout.archive();
    let is_taken =
        plan.exists(to) || to.ancestors().take_while(|above| *above != archive).any(archive_index::is_entry);
    match details {
        _ if !is_taken => plan.rename(&entry.path, to)?,
        Some(details) => {
            let held = new_holder(plan, &details)?.join(file_name(to));
            plan.rename(&entry.path, &held).and_then(|()| plan.remove_file(&held.join(ARCHIVE_META)))?
        }
        None => return Ok(()),
    }
    plan.remove_empty_folders(parent(&entry.path), &archive)
}
