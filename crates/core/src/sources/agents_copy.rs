//! A plugin that an agent has fetched already. Its files are taken from the agent's copy, with no download.

use std::path::Path;
use std::rc::Rc;

use super::address::Source;
use super::contents::Files;
use super::fetcher::Fetcher;
use super::package::Package;
use super::tree::Tree;
use super::{narrow, parse, parse_remote};
use crate::error::Result;
use crate::library::layouts::SourcePart;
use crate::library::provenance::Origin;

impl Fetcher<'_> {
    /// The plugin in `folder`, as its entry describes it in `catalogue`, the agent's copy of the marketplace.
    pub(crate) fn agents_copy(
        &mut self,
        name: &str,
        folder: &Path,
        catalogue: Option<&Path>,
        mut origin: Origin,
    ) -> Result<Package> {
        let host = self.context.host;
        let source = parse(&folder.to_string_lossy(), host)?;
        let root = source.local_path.clone().ok_or_else(|| source.not_installable())?;
        let mut cut = SourcePart::whole(&root);
        let listed = catalogue.filter(|path| path.is_absolute() && path.exists());
        let listed = listed.and_then(|path| self.list_recorded(&path.to_string_lossy()).ok());
        let entry = listed.iter().flat_map(|it| &it.candidates).find(|entry| entry.offer.name == name);
        match entry.map(|entry| &entry.files) {
            Some(Files::Fetched(_, listed)) => {
                let of_others = listed.left_out.iter().filter_map(|it| it.strip_prefix(&listed.folder).ok());
                cut.left_out.extend(of_others.map(|below| root.join(below)));
                cut.definition.clone_from(&listed.definition);
            }
            Some(Files::Linked(link)) => {
                let at = |source: Source| narrow(source, link.reference.as_deref(), link.path.as_deref());
                origin.fetched_from =
                    parse_remote(&link.address, host).and_then(at).ok().map(|it| it.to_string());
                cut.definition.clone_from(&link.definition);
            }
            _ => {}
        }
        let tree = Rc::new(Tree::new(root, source));
        Ok(Package { name: name.to_owned(), origin, ..Package::new(tree, cut) })
    }
}
