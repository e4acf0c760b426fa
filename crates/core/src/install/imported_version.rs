//! Finds the version of an imported skill in its source, since the installer that fetched it recorded no commit.

use std::path::Path;

use super::prepare;
use crate::disk::layout::{is_junk, is_marker, is_tool_folder};
use crate::error::{Error, Result};
use crate::library::hash::{self, FileHash};
use crate::library::provenance::{self, Origin};
use crate::library::resolve::Item;
use crate::sources::fetcher::{Fetcher, RecordedVersion};
use crate::sources::package::Extent;
use crate::words::listed;

/// Where the source has the imported files now, and the tree hash of what a sync gets from there. That may
/// be more: the other installer leaves some files out, and brings along none from outside the skill's folder.
pub(crate) fn find(fetcher: &mut Fetcher, item: Item) -> Result<(Origin, String)> {
    let receipt = provenance::of_installed(item.id(), item.path())?;
    let origin = fetcher.latest(&receipt.provenance, true)?.origin;
    let version = RecordedVersion {
        plugin_id: &receipt.provenance.plugin_id,
        origin: &origin,
        definition: None,
        is_skill: true,
    };
    // The record has no hash for a file that was written after its install.
    let on_disk = hash::listing(item.path())
        .ok()
        .filter(|files| hash::of_listing(files) == receipt.provenance.tree_hash);
    let mut differing = on_disk.unwrap_or_else(|| receipt.files.clone());
    differing.retain(|path, _| {
        !path.split('/').any(|name| is_junk(name) || is_tool_folder(name) || is_marker(name))
    });

    let whole = fetcher.context.scratch_path()?;
    let staged = prepare::at_version(fetcher, &version, Extent::Whole, Vec::new(), &whole)?;
    differing
        .retain(|path, file| staged.files.get(path) != Some(file) && !has_content(&whole.join(path), file));
    // Bringing a file along rewrites the paths that lead to it.
    let literal = fetcher.context.scratch_path()?;
    if !differing.is_empty()
        && prepare::at_version(fetcher, &version, Extent::Literal, Vec::new(), &literal).is_ok()
    {
        differing.retain(|path, file| !has_content(&literal.join(path), file));
    }
    if differing.is_empty() {
        return Ok((origin, staged.tree_hash));
    }
    let files = Vec::from_iter(differing.keys().map(|path| format!("`{path}`")));
    Err(Error::state(format!("your copy and its source differ in {}", listed(&files)))
        .with_help("update it and use it again, or vendor your copy"))
}

/// A link counts as what it leads to, because that is what the other installer copies.
fn has_content(path: &Path, file: &FileHash) -> bool {
    hash::of_file(path).is_ok_and(|digest| digest == hex::encode(file.digest))
}
