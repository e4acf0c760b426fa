//! The calls about a project's adepts.

use std::path::Path;

use super::Skillkeep;
use crate::adepts::{self, Adepts, create, journals, workpad};
use crate::changes::report::{Options, Outcome, Report};
use crate::disk::layout::file_name;
use crate::error::{Error, Result};
use crate::lifecycle::setup;
use crate::plans::Proposal;

/// # Adepts
impl Skillkeep {
    /// A project's domains, their drift, and what breaks the conventions. The project need not be added.
    pub fn adepts(&self, folder: &Path) -> Result<Adepts> {
        let project = self.project_root(folder)?;
        adepts::list(&self.workspace.host, &project, self.may_run_just(&project)?)
    }

    /// Creates an adept, and writes the conventions and the template if they are missing.
    pub fn create_adept(
        &self,
        folder: &Path,
        slug: &str,
        summary: Option<&str>,
        options: Options,
    ) -> Result<Outcome> {
        self.create_adept_covering(folder, slug, summary, &[""; 0], options)
    }

    /// Like `create_adept`, and records the globs of the files that it is about, which tell when it is stale.
    pub fn create_adept_covering(
        &self,
        folder: &Path,
        slug: &str,
        summary: Option<&str>,
        covers: &[impl AsRef<str>],
        options: Options,
    ) -> Result<Outcome> {
        let summary = summary.map(str::trim).filter(|summary| !summary.is_empty());
        self.change_adepts(folder, options, "creating an adept", |proposal, project, adepts| {
            let new = create::NewAdept { slug, summary, covers: &create::globs(covers)? };
            create::plan(proposal, &self.workspace.host, project, adepts, new)
        })
    }

    /// Moves the journals in domains' roots into `journal/`, and stages those that git tracks as renames.
    pub fn migrate_adepts(&self, folder: &Path, options: Options) -> Result<Outcome> {
        self.change_adepts(folder, options, "moving journals", |proposal, _, adepts| {
            journals::migrate(proposal, adepts)
        })
    }

    /// Adds the skill that teaches an agent to found, take over and wrap up a domain.
    pub fn add_adepts_skill(&self, options: Options) -> Result<Outcome> {
        self.change(options, "adding the adepts skill", |proposal| {
            setup::add_own_skill(proposal, setup::ADEPTS_SKILL)
        })
    }

    /// Says whether `just workpad-folder`, which is the project's own code, may be run in an added project.
    pub fn allow_just(&self, folder: &Path, is_allowed: bool, options: Options) -> Result<Outcome> {
        let project = self.added_project(folder)?;
        if !options.dry_run {
            self.workspace.update_settings(|settings| {
                settings.projects.entry(project.clone()).or_default().may_run_just = is_allowed
            })?;
        }
        let summary = format!(
            "{} `just workpad-folder` in {}",
            if is_allowed { "Allowed" } else { "No longer running" },
            file_name(&project)
        );
        Ok(Report { summary, dry_run: options.dry_run, ..Report::default() }.into())
    }

    fn may_run_just(&self, project: &Path) -> Result<bool> {
        Ok(self.workspace.settings()?.project(project).is_some_and(|project| project.may_run_just))
    }

    fn change_adepts(
        &self,
        folder: &Path,
        options: Options,
        activity: &str,
        plan: impl Fn(&mut Proposal, &Path, &Path) -> Result<()>,
    ) -> Result<Outcome> {
        let project = self.project_root(folder)?;
        let may_run_just = self.may_run_just(&project)?;
        let adepts =
            workpad::find(&self.workspace.host, &project, may_run_just)?.join(adepts::domain::FOLDER);
        // Whoever wrote the repository must not be able to choose a place outside it.
        let is_users_choice = self.workspace.host.variable("WORKPAD_FOLDER").is_some() || may_run_just;
        let user_folder = match adepts.starts_with(&project) {
            true => Some(project.as_path()),
            false => adepts.ancestors().find(|above| above.is_dir()).filter(|_| is_users_choice),
        };
        let user_folder = user_folder.ok_or_else(|| {
            Error::state(format!(
                "the project keeps its adepts outside its own folder, in `{}`",
                adepts.display()
            ))
            .with_help("to let Skillkeep write there, set WORKPAD_FOLDER to the workpad's path")
            .during(activity)
        })?;
        self.reaching_folder(Some(user_folder.to_owned()), options)?
            .change(options, activity, |proposal| plan(proposal, &project, &adepts))
    }
}
