//! A folder that is laid out as a bundle, read as a source so that some of it can be taken with what that needs.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::address::Source;
use super::gather::copy::{Copied, Extent, Request};
use super::progress::Progress;
use super::tree::Tree;
use crate::error::Result;
use crate::library::layouts::SourcePart;

/// Copies the skills and parts with these `ids`, which lack the bundle's name, just as an install of them would.
pub(crate) fn copy_some(
    folder: &Path,
    name: &str,
    definition: Option<Value>,
    ids: BTreeSet<String>,
    to: &Path,
) -> Result<Copied> {
    let (tree, progress) = (Tree::new(folder.to_owned(), Source::default()), Progress::default());
    let (cut, extent) = (SourcePart { definition, ..SourcePart::whole(folder) }, Extent::Only(ids));
    Request { tree: &tree, cut: &cut, name, extent: &extent, named: &[], earlier: &[], progress: &progress }
        .copy(to)
}
