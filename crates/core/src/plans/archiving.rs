//! The steps that move something into the archive.

use crate::disk::layout::{ARCHIVE_META, ENTRIES, SKILLS, TRASH, file_name};
use crate::disk::plan::Plan;
use crate::disk::rescue::ArchiveRecord;
use crate::disk::write::parent;
use crate::disk::{read, record};
use crate::error::Result;
use crate::library::archive_index::{self};
use crate::library::markers;
use crate::plans::plugin_data;
use std::path::{Path, PathBuf};

/// Moves a folder to the archive, and with a bundle its data. `folder` may be away from its original path.
pub(crate) fn archive_folder(plan: &mut Plan, folder: &Path, details: &ArchiveRecord) -> Result<()> {
    let (bytes, home) = (record::to_bytes(folder, details)?, plan.layout.absolute(&details.original_path));
    let holder = match plain_path(plan, folder).filter(|_| folder == home) {
        Some(plain) => {
            plan.rename(folder, &plain)?;
            if plan.exists(&plain.join(ARCHIVE_META)) {
                plan.remove_file(&plain.join(ARCHIVE_META))?;
            }
            plan.create_file(&plain.join(ARCHIVE_META), bytes).map(|()| plain)?
        }
        None => {
            let holder = new_holder(plan, details)?;
            move_with_markers(plan, folder, &holder.join(file_name(&home))).map(|()| holder)?
        }
    };
    if details.replaced || parent(&home) != plan.layout.plugins() {
        Ok(())
    } else {
        plugin_data::archive(plan, &file_name(&home), &holder)
    }
}

/// Moves something of which there is a whole copy to the trash.
pub(crate) fn discard(plan: &mut Plan, path: &str) -> Result<()> {
    plan.rename(&plan.layout.absolute(path), &plan.layout.absolute(TRASH).join(crate::stamp::digest(&[path])))
}

/// Makes a folder for one entry in `.entries/`, with its record.
pub(crate) fn new_holder(plan: &mut Plan, details: &ArchiveRecord) -> Result<PathBuf> {
    let holder = plan
        .layout
        .archive()
        .join(ENTRIES)
        .join(archive_index::entry_id(&details.original_path, &details.archived_at));
    plan.create_file(&holder.join(ARCHIVE_META), record::to_bytes(&holder, details)?).map(|()| holder)
}

/// The archive path that matches the folder's own, if it is free and a plain `mv` from it would restore the
/// folder.
fn plain_path(plan: &Plan, folder: &Path) -> Option<PathBuf> {
    let archive = plan.layout.archive();
    let below = folder.strip_prefix(plan.layout.plugins()).ok()?;
    let plain = archive.join(below);
    let own_record = folder.join(ARCHIVE_META);
    let has_foreign_record = read::occupied(&own_record) && archive_index::load(&own_record).is_none();
    let is_read_only = folder.metadata().is_ok_and(|metadata| metadata.permissions().readonly());
    let is_in_entry = plain
        .ancestors()
        .take_while(|above| *above != archive)
        .any(|above| archive_index::is_entry(above) || plan.exists(&above.join(ARCHIVE_META)));
    let is_usual_place = below.iter().nth(1).is_none_or(|second| second == SKILLS);
    (is_usual_place
        && !folder.is_symlink()
        && !has_foreign_record
        && !is_read_only
        && !is_in_entry
        && !plan.exists(&plain))
    .then_some(plain)
}

/// Moves a folder; or a link as it is, with the markers that we keep beside it.
pub(crate) fn move_with_markers(plan: &mut Plan, from: &Path, to: &Path) -> Result<()> {
    let markers_beside = if from.is_symlink() { markers::markers_beside(from) } else { Vec::new() };
    plan.rename(from, to)?;
    markers_beside.iter().try_for_each(|(path, suffix)| {
        plan.rename(path, &to.with_file_name(format!(".{}{suffix}", file_name(to))))
    })
}
