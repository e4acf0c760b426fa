//! What committing a staged item would do to the text of its files.

use std::collections::HashMap;
use std::path::Path;

use super::assessment::Assessment;
use super::clashes::{Resolution, Resolutions};
use super::stages::StageRecord;
use crate::disk::layout::Layout;
use crate::disk::{read, text};
use crate::error::Result;
use crate::library::model::Inventory;

/// For each file, a unified diff from what is installed to what it would become. A clash is shown as if the
/// source's side were taken.
pub(crate) fn of_files(
    layout: &Layout,
    inventory: &Inventory,
    stage: &StageRecord,
    name: &str,
    files: &[impl AsRef<str>],
) -> Result<Vec<String>> {
    let mut assessment = Assessment::named(layout, inventory, stage, name)?;
    assessment
        .resolve(layout, Resolutions { by_id: None, others: Some(Resolution::Theirs) })
        .unwrap_or_else(|failure| tracing::debug!(%failure, "showing the source's whole files"));
    let Assessment { staged, tree, installed, .. } = assessment;
    let changes = installed.iter().flat_map(|(.., merge)| &merge.changes);
    let moved: HashMap<&str, &str> =
        changes.filter_map(|it| Some((&*it.path, it.moved_from.as_deref()?))).collect();
    let diff = |file: &str| {
        let here = moved.get(file).unwrap_or(&file);
        let old = installed
            .as_ref()
            .filter(|(_, local, _)| local.files.contains_key(*here))
            .map(|(_, local, _)| read_text(&local.root.join(here)));
        let as_staged = || staged.files.contains_key(file).then(|| read_text(&tree.join(file)));
        let new = installed
            .as_ref()
            .and_then(|(.., merge)| merge.result(file))
            .map_or_else(as_staged, |merged| merged.map(|bytes| as_text(&bytes)));
        of_texts(old, new)
    };
    Ok(files.iter().map(|file| diff(file.as_ref())).collect())
}

/// Each side is `None` if it lacks the file, and holds `None` if the file is no text.
pub(super) fn of_texts(old: Option<Option<String>>, new: Option<Option<String>>) -> String {
    match [old, new].map(|side| side.unwrap_or(Some(String::new()))) {
        [Some(old), Some(new)] if old == new => "The text is unchanged.\n".to_owned(),
        [Some(old), Some(new)] => text::diff(&old, &new),
        _ => "The file is binary, or too large to compare.\n".to_owned(),
    }
}

pub(super) fn read_text(path: &Path) -> Option<String> {
    match read::link_target(path) {
        Ok(target) => Some(format!("a link to {}\n", target.display())),
        Err(_) => as_text(&read::bytes(path, read::FILE_LIMIT).ok()?),
    }
}

fn as_text(bytes: &[u8]) -> Option<String> {
    Some(text::for_diff(bytes)).filter(|text| !text.contains('\0'))
}
