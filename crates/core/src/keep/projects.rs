//! The calls that add projects, and say how they stand.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Skillkeep;
use super::project_notes::{caveats, seen_anyway};
use crate::changes::mounting;
use crate::changes::report::{Conflict, Options, Outcome, Report};
use crate::disk::layout::file_name;
use crate::disk::read;
use crate::error::{Error, ErrorCode, Result};
use crate::health;
use crate::health::subject::Subject;
use crate::library::archive_index;
use crate::library::findings::Finding;
use crate::mount::{self, MountInputs, Mounts};
use crate::plans::Proposal;
use crate::plans::settings_changes::ProjectChange;
use crate::projects::lock::Lock;
use crate::projects::own::{self, OwnSkill};
use crate::projects::pins::{self, Locked};
use crate::projects::suggest::{self, Suggestions};
use crate::projects::{self, ProjectEntry};
use crate::words::counted;

/// One project in full.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Project {
    /// The folder's name.
    pub name: String,
    /// The folder, with links resolved.
    pub path: PathBuf,
    /// Whether it is one of the library's projects, and so gets mounts.
    pub added: bool,
    /// Whether the library has all that its locks list, and the mounts are up to date.
    pub in_sync: bool,
    /// What its locks list.
    pub items: Vec<Locked>,
    /// Why a lock or its `skillkeep.toml` cannot be read.
    pub errors: Vec<Error>,
    /// The folders that hold its mounts.
    pub folders: Vec<PathBuf>,
    /// Where those are not as the lock says.
    pub conflicts: Vec<Conflict>,
    /// Why something that it uses does not load, or not wholly.
    pub notes: Vec<String>,
    /// The skills that it has in folders of its own.
    pub own: Vec<OwnSkill>,
    /// What is wrong with those, and what it has left of things that plugins have retired.
    pub findings: Vec<Finding>,
}

/// # Projects
impl Skillkeep {
    /// The projects that have been added.
    pub fn projects(&self) -> Result<Vec<ProjectEntry>> {
        Ok(projects::entries(&self.workspace.settings()?))
    }

    /// The project that a working folder lies in: the nearest that is added, or has a lock or a git repository.
    pub fn project_around(&self, folder: &Path) -> Result<PathBuf> {
        let folder = super::health::real_folder(&self.workspace.host, folder)?;
        Ok(projects::around(
            &folder,
            &self.workspace.settings()?,
            &read::real_path_so_far(self.workspace.host.home()),
        )
        .to_owned())
    }

    /// How a project stands, added or not. It only reads.
    pub fn project(&self, folder: &Path) -> Result<Project> {
        let (path, inventory) = (self.project_root(folder)?, self.inventory()?);
        let inputs = self.workspace.mount_inputs(&inventory)?;
        let (foreign, settings) =
            (mount::projects::foreign_entries(&inputs, &path), inputs.settings.project(&path));
        let (lock, mut errors) = match Lock::load(&path, &[]) {
            Ok(lock) => {
                let (lock, failure) = lock.with_foreign(&path, || own::names(foreign.clone()));
                (lock, Vec::from_iter(failure))
            }
            Err(failure) => (Lock::default(), vec![failure]),
        };
        let items = self.compare(&lock, &path, &inputs)?;
        let mut plan = mount::projects::plan(&inputs, &path, mounting::project_items(&inputs, &path, &[]));
        plan.faults.retain(|fault| errors.iter().all(|error| error.message != *fault));
        let folders = plan
            .folders
            .iter()
            .filter(|plan| !plan.mounts.is_empty())
            .map(|plan| plan.folder.clone())
            .collect();
        let mut pending = Report::default();
        pending.add_mounts(&Mounts { projects: vec![plan], ..Mounts::default() });
        let stale_files = stale_part_files(&inputs, &path, &items);
        let in_sync = errors.is_empty()
            && stale_files == 0
            && pending.changes.is_empty()
            && pending.conflicts.is_empty()
            && items.iter().all(|item| item.state.is_in_sync());

        let (own, mut findings) =
            check_own_skills(&path, foreign).map_err(|failure| errors.push(failure)).unwrap_or_default();
        let library = Subject {
            host: Some(&self.workspace.host),
            project: Some(path.clone()),
            ..Subject::new(&path, &inventory)
        };
        findings.extend(health::check(&library, |rule| rule.name == "retired-leftover"));
        let used = Vec::from_iter(items.iter().flat_map(|item| item.used.clone()));
        let mut notes = [caveats(&used, &inputs), seen_anyway(&used, &path, &inputs)].concat();
        notes.extend((!pending.changes.is_empty()).then(|| {
            format!("run `skillkeep sync` to bring {} up to date", counted(pending.changes.len(), "link"))
        }));
        notes.extend((stale_files > 0).then(|| {
            format!("run `skillkeep sync` to bring {} up to date", counted(stale_files, "generated file"))
        }));
        Ok(Project {
            notes,
            name: file_name(&path),
            added: settings.is_some(),
            conflicts: pending.conflicts,
            path,
            in_sync,
            items,
            errors,
            folders,
            own,
            findings,
        })
    }

    /// The library's skills that suit a folder's dependencies and frameworks. It only reads.
    pub fn suggest(&self, folder: &Path) -> Result<Suggestions> {
        let (path, inventory) = (self.project_root(folder)?, self.inventory()?);
        let used = pins::used(
            &Lock::load(&path, &[]).unwrap_or_default(),
            &path,
            self.workspace.local_library(&inventory),
        );
        let own =
            own::names(mount::projects::foreign_entries(&self.workspace.mount_inputs(&inventory)?, &path));
        let copied = inventory.skills.iter().filter(|skill| own.contains(skill.folder_name()));
        suggest::of(
            &path,
            &inventory,
            &used.into_iter().chain(copied.map(|skill| skill.id.clone())).collect(),
        )
    }

    /// Makes a folder a project. It gets the mounts for what its lock lists and the library has.
    pub fn add_project(&self, folder: &Path, options: Options) -> Result<Outcome> {
        self.change_project(folder, options, "adding a project", |proposal, path, _| {
            let verb = if proposal.projects.is_empty() { "Already added:" } else { "Added" };
            proposal.summary = format!("{verb} the project {}", file_name(path));
            Ok(())
        })
    }

    /// Takes our mounts out of a project, which may be gone, and forgets it. Its lock stays.
    pub fn remove_project(&self, folder: &Path, options: Options) -> Result<Outcome> {
        let path = self.added_project(folder).map_err(|failure| failure.during("removing a project"))?;
        self.change_switches(options, "removing a project", |proposal| {
            proposal.summary = format!("Removed the project {}", file_name(&path));
            proposal.projects.push(ProjectChange { folder: path.clone(), added: false });
            Ok(())
        })
    }

    /// A change that may write in a project, which is added if it is not yet.
    pub(super) fn change_project(
        &self,
        folder: &Path,
        options: Options,
        activity: &str,
        plan: impl Fn(&mut Proposal, &Path, &MountInputs) -> Result<()>,
    ) -> Result<Outcome> {
        let path = self.project_root(folder).map_err(|failure| failure.during(activity))?;
        let keep = self.reaching_folder(Some(path.clone()), options)?;
        keep.change(options, activity, |proposal| {
            let inputs = keep.workspace.mount_inputs(proposal.inventory)?;
            if inputs.settings.project(&path).is_none() {
                let former = inputs
                    .settings
                    .projects()
                    .filter(|(old, project)| !old.is_dir() && projects::is_same(&path, project));
                proposal
                    .projects
                    .extend(former.map(|(old, _)| ProjectChange { folder: old.clone(), added: false }));
                proposal.projects.push(ProjectChange { folder: path.clone(), added: true });
            }
            plan(proposal, &path, &inputs)
        })
    }

    pub(super) fn project_root(&self, folder: &Path) -> Result<PathBuf> {
        let path = read::real_path(&self.workspace.host.expand(folder))
            .map_err(|cause| Error::read(folder, &cause))?;
        let fault = match () {
            () if !path.is_dir() => "it is not a folder",
            () if path.to_str().is_none() => "its path is not valid Unicode",
            () if read::real_path_so_far(self.workspace.host.home()).starts_with(&path) => {
                "it is your home folder, or contains it"
            }
            () if path.starts_with(self.workspace.layout.plugins())
                || path.starts_with(self.workspace.layout.runtime()) =>
            {
                "it is inside the library"
            }
            () => return Ok(path),
        };
        Err(Error::new(ErrorCode::InvalidInput, format!("`{}` cannot be a project: {fault}", path.display()))
            .with_help("give the folder of a repository"))
    }

    pub(super) fn added_project(&self, folder: &Path) -> Result<PathBuf> {
        let path = read::real_path_so_far(
            &std::path::absolute(self.workspace.host.expand(folder))
                .map_err(|cause| Error::read(folder, &cause))?,
        );
        match self.workspace.settings()?.project(&path) {
            Some(_) => Ok(path),
            None => Err(Error::new(
                ErrorCode::UnknownResource,
                format!("`{}` has not been added as a project", path.display()),
            )
            .with_help("run `skillkeep project list` to see your projects")),
        }
    }

    pub(super) fn compare(&self, lock: &Lock, project: &Path, inputs: &MountInputs) -> Result<Vec<Locked>> {
        let others = inputs
            .settings
            .projects()
            .filter(|(other, _)| *other != project)
            .filter_map(|(other, _)| Lock::load(other, &[]).ok());
        let elsewhere: BTreeSet<String> =
            others.flat_map(|lock| lock.items.into_values().filter_map(|pin| pin.tree_hash)).collect();
        let archive = archive_index::list(&self.workspace.layout)?;
        Ok(lock
            .items
            .iter()
            .map(|(id, pin)| {
                pins::compare(
                    id,
                    pin,
                    project,
                    self.workspace.local_library(inputs.inventory),
                    &archive,
                    &elsewhere,
                )
            })
            .collect())
    }
}

/// How many of the files that are generated for a project's parts are not as they should be.
fn stale_part_files(inputs: &MountInputs, project: &Path, items: &[Locked]) -> usize {
    let inventory = inputs.inventory;
    let used = items.iter().flat_map(|item| &item.used).filter_map(|id| inventory.item(id));
    // Parts are planned for all agents and projects at once, which most projects can be spared.
    if !used.flat_map(|item| item.parts(inventory)).any(|part| inventory.is_part_project_only(part)) {
        return 0;
    }
    let changes = mounting::plan(inputs).parts.changes;
    BTreeSet::from_iter(changes.iter().map(|change| &change.path).filter(|path| path.starts_with(project)))
        .len()
}

fn check_own_skills(project: &Path, entries: Vec<PathBuf>) -> Result<(Vec<OwnSkill>, Vec<Finding>)> {
    let (skills, inventory) = own::read(project, entries);
    let subject = Subject { config: health::config_of(project, None)?, ..Subject::new(project, &inventory) };
    // Many projects keep a copy of a skill for each agent.
    Ok((skills, health::check(&subject, |rule| rule.name != "duplicate-name")))
}
