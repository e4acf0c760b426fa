//! What a kind of source works with while it fetches.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::address::Source;
use super::git_files::GitFiles;
use super::progress::Progress;
use super::sink::Sink;
use super::tree::Tree;
use crate::disk::layout::Layout;
use crate::disk::{read, write};
use crate::error::Result;
use crate::platform::Host;

pub(super) type FetchedCommit = Rc<RefCell<GitFiles>>;

pub(crate) struct FetchContext<'a> {
    pub(crate) host: &'a Host,
    pub(crate) layout: &'a Layout,
    pub(crate) progress: &'a Progress,
    /// By address and reference, so that several folders of one repository cost one transfer.
    pub(super) commits: HashMap<(String, String), Result<Option<FetchedCommit>>>,
    /// By address, so that the skills of one site cost one download of its index.
    pub(super) indexes: HashMap<String, Rc<super::site_index::SiteIndex>>,
    scratch: PathBuf,
    paths_used: usize,
}

impl<'a> FetchContext<'a> {
    pub(super) fn new(host: &'a Host, layout: &'a Layout, progress: &'a Progress, scratch: PathBuf) -> Self {
        let scratch = read::real_path_so_far(&scratch);
        Self {
            host,
            layout,
            progress,
            commits: HashMap::new(),
            indexes: HashMap::new(),
            scratch,
            paths_used: 0,
        }
    }

    /// An unused path in the scratch folder, which is removed when the work is over.
    pub(crate) fn scratch_path(&mut self) -> Result<PathBuf> {
        write::create_folders(&self.scratch)?;
        self.paths_used += 1;
        Ok(self.scratch.join(self.paths_used.to_string()))
    }

    /// Lets `fill` write a source's files through a sink, into a new scratch folder.
    pub(super) fn write_tree(
        &mut self,
        source: &Source,
        fill: impl FnOnce(&mut Sink) -> Result<()>,
    ) -> Result<Tree> {
        let root = self.scratch_path()?;
        let mut sink = Sink::create(&root, self.progress)?;
        fill(&mut sink)?;
        Ok(Tree::written(root, source.clone(), sink.finish()?))
    }
}
