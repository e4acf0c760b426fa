//! What committing a staged item would do to the text of its files.

use std::path::Path;

use super::assessment::Assessment;
use super::naming::Placer;
use super::stages::StageRecord;
use crate::disk::layout::Layout;
use crate::disk::{read, text};
use crate::error::Result;
use crate::library::archive_index;
use crate::library::model::Inventory;

/// For each file, a unified diff from what is installed to what it would become.
pub(crate) fn of_files(
    layout: &Layout,
    inventory: &Inventory,
    stage: &StageRecord,
    name: &str,
    files: &[impl AsRef<str>],
) -> Result<Vec<String>> {
    let staged = stage.item(name)?;
    let placement = Placer::new(layout, inventory).place(staged, None, None)?;
    let Assessment { tree, installed, .. } =
        Assessment::of(layout, stage, staged, placement, &archive_index::list(layout)?)?;
    let diff = |file: &str| {
        let old = installed
            .as_ref()
            .filter(|(_, local, _)| local.files.contains_key(file))
            .map(|(_, local, _)| read_text(&local.root.join(file)));
        let as_staged = || staged.files.contains_key(file).then(|| read_text(&tree.join(file)));
        let new = installed
            .as_ref()
            .and_then(|(.., merge)| merge.result(file))
            .map_or_else(as_staged, |merged| merged.map(|bytes| as_text(&bytes)));
        match [old, new].map(|side| side.unwrap_or(Some(String::new()))) {
            [Some(old), Some(new)] if old == new => "The text is unchanged.\n".to_owned(),
            [Some(old), Some(new)] => text::diff(&old, &new),
            _ => "The file is binary, or too large to compare.\n".to_owned(),
        }
    };
    Ok(files.iter().map(|file| diff(file.as_ref())).collect())
}

fn read_text(path: &Path) -> Option<String> {
    match read::link_target(path) {
        Ok(target) => Some(format!("a link to {}\n", target.display())),
        Err(_) => as_text(&read::bytes(path, read::FILE_LIMIT).ok()?),
    }
}

fn as_text(bytes: &[u8]) -> Option<String> {
    Some(text::for_diff(bytes)).filter(|text| !text.contains('\0'))
}
