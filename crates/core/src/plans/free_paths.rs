//! Finds a place in the library that nothing has yet, in any letter case.

use crate::disk::layout::{SKILLS, file_name};
use crate::disk::read;
use crate::disk::write::parent;
use crate::error::{Error, Result};
use crate::library::loose;
use crate::plans::Proposal;
use crate::plans::names::Name;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Where the skill `name` would go in `bundle`, provided that it can go there.
pub(crate) fn free_folder(proposal: &Proposal, bundle: &str, name: &str) -> Result<PathBuf> {
    FreePaths::default().folder(proposal, bundle, name)
}

/// Names that differ only in case are one name on macOS and Windows.
pub(crate) fn require_free(proposal: &Proposal, path: &Path) -> Result<()> {
    FreePaths::default().require(proposal, path)
}

/// Finds free places for many skills of one plan, and lists each folder only once for that.
#[derive(Default)]
pub(crate) struct FreePaths {
    /// By folder: the names in it, by their lower case.
    listed: HashMap<PathBuf, HashMap<String, Vec<String>>>,
}

impl FreePaths {
    /// Where the skill `name` would go in `bundle`, provided that it can go there.
    pub(crate) fn folder(&mut self, proposal: &Proposal, bundle: &str, name: &str) -> Result<PathBuf> {
        let path = proposal.plan.layout.plugins().join(bundle);
        match proposal.inventory.bundle(bundle) {
            None if proposal.plan.exists(&path) && !read::occupied(&path) => {}
            None => Name::parse(bundle).and_then(|_| self.require(proposal, &path))?,
            Some(_) if proposal.inventory.skill(bundle).is_some() => {
                return Err(Error::state(format!("`{bundle}` is a single skill, and cannot hold others"))
                    .with_help("choose another bundle"));
            }
            Some(_) => {}
        }
        let loose =
            proposal.inventory.bundle(bundle).and_then(|own| loose::folder_of(proposal.inventory, own));
        // Beside loose skills, a folder of that name would not be taken for one.
        if loose.is_some() && name.eq_ignore_ascii_case(SKILLS) {
            return Err(Error::state(format!("a skill in `{bundle}` cannot be called `{name}`"))
                .with_help("choose another name"));
        }
        let skills = loose
            .or_else(|| self.find_ignoring_case(&path.join(SKILLS)))
            .unwrap_or_else(|| path.join(SKILLS));
        if path.is_symlink() || skills.is_symlink() {
            let error = Error::state(format!(
                "`{bundle}` is a link to a checkout elsewhere, and Skillkeep adds no folders there"
            ));
            return Err(error.with_help("make the folder in the checkout, or choose another bundle"));
        }
        self.require(proposal, &skills.join(name)).map(|()| skills.join(name))
    }

    /// What is on the disk under this path's name, in any letter case. The exact spelling wins.
    pub(crate) fn find_ignoring_case(&mut self, path: &Path) -> Option<PathBuf> {
        let (folder, name) = (parent(path), file_name(path));
        let names = self.listed.entry(folder.to_owned()).or_insert_with(|| {
            let mut names: HashMap<String, Vec<String>> = HashMap::new();
            for entry in read::entries(folder).unwrap_or_default() {
                names.entry(entry.name.to_ascii_lowercase()).or_default().push(entry.name);
            }
            names
        });
        let spellings = names.get(&name.to_ascii_lowercase())?;
        Some(folder.join(spellings.iter().find(|own| **own == name).or(spellings.first())?))
    }

    fn require(&mut self, proposal: &Proposal, path: &Path) -> Result<()> {
        match self
            .find_ignoring_case(path)
            .into_iter()
            .chain([path.to_owned()])
            .find(|path| proposal.plan.exists(path))
        {
            Some(taken) => Err(Error::state(format!("`{}` already exists", taken.display()))
                .with_help("nothing was changed; choose another name")),
            None => Ok(()),
        }
    }
}
