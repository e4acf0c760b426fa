//! `plugin-data/<bundle>/`: what a plugin keeps for itself. It outlives updates, and follows its bundle.

use std::path::{Path, PathBuf};

use crate::disk::layout::{ARCHIVED_DATA, Layout};
use crate::disk::plan::Plan;
use crate::disk::{copy, read, write};
use crate::error::Result;

pub(crate) const IGNORE_FILE: &str = "plugin-data/.gitignore";
const EVERYTHING: &str = "*\n";

/// Makes a bundle's data folder, and these folders below it.
pub(crate) fn create(plan: &mut Plan, bundle: &str, below: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    let data = plan.layout.data_of(bundle);
    keep_out_of_git(plan)?;
    plan.create_folders(&data)?;
    // The plugin may have put a link or a file at this path. That is left alone.
    let is_plain = |folder: &PathBuf| {
        folder
            .ancestors()
            .take_while(|above| above.starts_with(&data))
            .all(|above| !read::occupied(above) || copy::is_real_folder(above))
    };
    below
        .into_iter()
        .map(|below| data.components().chain(below.components()).collect())
        .filter(is_plain)
        .try_for_each(|folder| plan.create_folders(&folder))
}

/// Makes a bundle's data folder outside any operation, for a server that is about to start.
pub(crate) fn create_now(layout: &Layout, bundle: &str) -> Result<()> {
    let file = layout.absolute(IGNORE_FILE);
    write::create_folders(&layout.data_of(bundle))?;
    if read::occupied(&file) { Ok(()) } else { write::replace_file(&file, EVERYTHING.as_bytes()) }
}

/// Data on another filesystem than the archive stays, and is there when the bundle returns.
pub(crate) fn archive(plan: &mut Plan, bundle: &str, holder: &Path) -> Result<()> {
    let (data, kept) = (plan.layout.data_of(bundle), holder.join(ARCHIVED_DATA));
    if !plan.exists(&data)
        || plan.exists(&kept)
        || read::device(&data) != read::device(&plan.layout.plugins())
    {
        return Ok(());
    }
    plan.create_file(&kept.join(".gitignore"), EVERYTHING)?;
    plan.rename(&data, &kept.join("data"))
}

/// Returns a note if the data has to stay where it is.
pub(crate) fn restore(plan: &mut Plan, bundle: &str, holder: &Path) -> Result<Option<String>> {
    let (data, kept) = (plan.layout.data_of(bundle), holder.join(ARCHIVED_DATA));
    if holder.is_symlink() || !copy::is_real_folder(&kept) || !plan.exists(&kept.join("data")) {
        return Ok(None);
    }
    if plan.exists(&data) {
        return Ok(Some(format!(
            "`{}` already exists, so the archived data was left in `{ARCHIVED_DATA}`",
            data.display()
        )));
    }
    keep_out_of_git(plan)?;
    plan.rename(&kept.join("data"), &data)?;
    if plan.exists(&kept.join(".gitignore")) {
        plan.remove_file(&kept.join(".gitignore"))?;
    }
    plan.remove_empty_folder(&kept).map(|()| None)
}

pub(crate) fn rename(plan: &mut Plan, bundle: &str, name: &str) -> Result<()> {
    let (old, new) = (plan.layout.data_of(bundle), plan.layout.data_of(name));
    if plan.exists(&old) && !plan.exists(&new) { plan.rename(&old, &new) } else { Ok(()) }
}

fn keep_out_of_git(plan: &mut Plan) -> Result<()> {
    let file = plan.layout.absolute(IGNORE_FILE);
    if plan.exists(&file) { Ok(()) } else { plan.create_file(&file, EVERYTHING) }
}
