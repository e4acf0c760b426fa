//! The calls that choose what a project uses from the library.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::Path;

use super::Skillkeep;
use super::project_notes::{caveats, seen_anyway};
use crate::changes::report::{Options, Outcome};
use crate::disk::layout::file_name;
use crate::error::{Error, Result};
use crate::install::imported_version;
use crate::library::model::split_id;
use crate::library::resolve::Item;
use crate::mount::MountInputs;
use crate::plans::Proposal;
use crate::projects::choosing::{self, Imports};
use crate::projects::lock::Lock;
use crate::projects::pins::{LockStatus, Locked};
use crate::projects::switching_on;
use crate::sources::progress::Progress;
use crate::words::listed;

const ADDING: &str = "adding skills to a project";

/// # Choosing a project's skills
impl Skillkeep {
    /// Switches skills, parts or bundles on for a project, and locks the versions that the library has. What
    /// is disabled becomes limited to projects. For an imported skill, its source is asked for the commit.
    pub fn use_in_project(
        &self,
        folder: &Path,
        ids: &[impl AsRef<str>],
        options: Options,
    ) -> Result<Outcome> {
        let unknown = RefCell::new(Vec::new());
        let attempt = |imports: Option<&Imports>| {
            self.change_project(folder, options, ADDING, |proposal, path, inputs| {
                let (items, lock) = (proposal.inventory.resolve_all(ids)?, Lock::load(path, &[])?);
                let library = self.workspace.local_library(inputs.inventory);
                if imports.is_none() {
                    unknown.replace(choosing::imports_to_look_up(&lock, &items, path, library));
                }
                // Nothing is fetched while the library is locked, so this attempt ends here.
                if !unknown.borrow().is_empty() {
                    return Err(Error::state("a source must be asked first"));
                }
                self.plan_use(proposal, lock, &items, imports.unwrap_or(&Imports::new()), path, inputs)
            })
        };
        let outcome = attempt(None);
        match unknown.take() {
            none if none.is_empty() => outcome,
            ids => {
                attempt(Some(&self.look_up_imports(ids, options).map_err(|failure| failure.during(ADDING))?))
            }
        }
    }

    /// Switches skills, parts or bundles off for a project. They need not be in the library.
    pub fn drop_from_project(
        &self,
        folder: &Path,
        ids: &[impl AsRef<str>],
        options: Options,
    ) -> Result<Outcome> {
        self.change_project(folder, options, "removing skills from a project", |proposal, path, inputs| {
            let (mut lock, library) =
                (Lock::load(path, &[])?, self.workspace.local_library(inputs.inventory));
            proposal.ids = ids
                .iter()
                .map(|id| choosing::remove(&mut lock, id.as_ref(), path, library))
                .collect::<Result<_>>()?;
            proposal.summary = format!("Dropped {} from {}", listed(&proposal.ids), file_name(path));
            lock.save(&mut proposal.plan, path)
        })
    }

    fn look_up_imports(&self, ids: Vec<String>, options: Options) -> Result<Imports> {
        let (inventory, progress) = (self.inventory()?, Progress::default());
        let builder = self.begin_stage(options, String::new())?;
        let mut fetcher = self.fetcher(&builder, &progress);
        let look_up = |id: String| {
            let found = inventory.resolve(&id).and_then(|item| imported_version::find(&mut fetcher, item));
            (
                id,
                found.map_err(|failure| {
                    failure.or_help("use it again once its source has it, or vendor your copy")
                }),
            )
        };
        Ok(ids.into_iter().map(look_up).collect())
    }

    fn plan_use(
        &self,
        proposal: &mut Proposal,
        mut lock: Lock,
        items: &[Item],
        imports: &Imports,
        project: &Path,
        inputs: &MountInputs,
    ) -> Result<()> {
        let (before, ids) = (lock.clone(), Vec::from_iter(items.iter().map(|item| item.id().to_owned())));
        let replaced = choosing::choose(
            &mut lock,
            items,
            imports,
            project,
            self.workspace.local_library(inputs.inventory),
        );
        let notes = &mut proposal.notes;
        notes.extend(
            replaced
                .iter()
                .map(|id| format!("this replaces the lock file's entry `{id}`, which had no source")),
        );
        let moved = before.items.iter().filter(|(id, old)| {
            old.tree_hash.as_ref().zip(lock.items.get(*id)).is_some_and(|(old, new)| !new.has_hash(old))
        });
        notes.extend(moved.map(|(id, _)| {
            format!("the lock file named a different version of `{id}`, and now names the one that you have")
        }));
        let failures = imports.iter().filter_map(|(id, found)| Some((id, found.as_ref().err()?)));
        notes.extend(failures.map(|(id, failure)| {
            format!(
                "your version of `{id}` cannot be locked for other people, because {}; {}",
                failure.message, failure.help
            )
        }));
        let named: HashSet<&str> = ids.iter().map(String::as_str).collect();
        let needs_remark = |item: &Locked| {
            item.state != LockStatus::Disabled
                && !item.used.iter().any(|id| imports.contains_key(id) && item.state != LockStatus::Edited)
                && item.used.iter().any(|id| named.contains(id.as_str()) || named.contains(split_id(id).0))
        };
        let remarks = self.compare(&lock, project, inputs)?.into_iter().filter(needs_remark);
        notes.extend(remarks.filter_map(|item| Some(format!("`{}`: {}", item.id, item.message?))));
        switching_on::plan(proposal, &ids)?;
        proposal.notes.extend([caveats(&ids, inputs), seen_anyway(&ids, project, inputs)].concat());
        lock.save(&mut proposal.plan, project)?;
        let verb = if proposal.plan.is_empty() { "Already using" } else { "Using" };
        proposal.summary = format!("{verb} {} in {}", listed(&ids), file_name(project));
        proposal.ids = ids;
        Ok(())
    }
}
