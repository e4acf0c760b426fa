//! The calls that bring skills in from agents' folders.

use std::path::{Path, PathBuf};

use super::{Skillkeep, part_imports};
use crate::agents::{self, Agent};
use crate::changes::history::Record;
use crate::changes::report::{Options, Outcome};
use crate::changes::transaction::Request;
use crate::changes::undo;
use crate::disk::lock::WriteLock;
use crate::error::{Error, Result};
use crate::install::name_clashes::{self, NameClash};
use crate::install::unmanaged::{self, Importable};
use crate::install::{import, own_entries, own_plugins, pristine};
use crate::library::model::Inventory;
use crate::library::{hash, provenance};
use crate::mount::contents;
use crate::plans::Proposal;
use crate::plans::settings_changes::ImportChange;
use crate::settings::Settings;

/// # Importing
impl Skillkeep {
    /// The skills in the folders of the agents on this machine that the library does not have.
    pub fn importable(&self) -> Result<Vec<Importable>> {
        let (host, layout) = (&self.workspace.host, &self.workspace.layout);
        let is_our_copy = |path: &Path| contents::our_copy(layout, path).is_some();
        Ok(unmanaged::find(host, layout, &*self.inventory()?, &self.known_agents()?, is_our_copy))
    }

    /// Those of them that [`Skillkeep::import`] would take for these names.
    pub fn importable_among(&self, names: &[impl AsRef<str>]) -> Result<Vec<Importable>> {
        self.choose_imports(names).map(|chosen| chosen.skills)
    }

    /// The names that these skills share with each other or with enabled skills of the library, and how they differ.
    pub fn name_clashes(&self, found: &[Importable]) -> Result<Vec<NameClash>> {
        Ok(name_clashes::find(&*self.inventory()?, found))
    }

    /// What is missing from the lists of what can be imported, because another program's file cannot be read.
    pub fn import_warnings(&self) -> Vec<String> {
        let (host, agents) = (&self.workspace.host, self.known_agents().unwrap_or_default());
        [
            unmanaged::unreadable_records(host),
            own_plugins::unreadable_records(host, &agents),
            own_entries::unreadable_files(host, &agents),
        ]
        .concat()
    }

    /// Moves these skills, each named by id, name or path, into the library and links them back. A name that
    /// fits no skill may be that of one of [`Skillkeep::importable_parts`]. Skills that share a name all stay on.
    pub fn import(&self, names: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        self.import_preferring(names, &[], options)
    }

    /// Like `import`, but agents get each skill whose id is in `preferred` instead of the others in its
    /// [`NameClash`], which are switched off. Needs consent if an enabled skill requires one of those.
    pub fn import_preferring(
        &self,
        names: &[impl AsRef<str>],
        preferred: &[String],
        options: Options,
    ) -> Result<Outcome> {
        let import = || {
            let chosen = import::Chosen { preferred: preferred.to_vec(), ..self.choose_imports(names)? };
            let keep = self.reaching_agent_folders(import::folders_touched(&chosen), options)?;
            let (known, lock) = (self.known_agents()?, keep.workspace.lock_unless_dry(options)?);
            lock.iter().try_for_each(|_| self.remember_stand_ins(&chosen.parts))?;
            let plan = |proposal: &mut Proposal| {
                let settings = self.workspace.settings()?;
                import::plan(proposal, &self.workspace.host, &settings, &chosen, |folder| {
                    runs_hooks(&known, folder)
                })
            };
            let mut outcome =
                keep.change_and_then(lock.as_ref(), &Request::new(options, &plan), |applied| {
                    if let Some((lock, after)) = lock.as_ref().zip(applied.after.as_ref()) {
                        keep_pristine_copies(lock, after.inventory(), &chosen.skills);
                    }
                    Ok(Vec::new())
                })?;
            if let Outcome::Done(report) = &mut outcome
                && options.dry_run
            {
                part_imports::add_forecast(report, &chosen.parts);
            }
            Ok(outcome)
        };
        import().map_err(|failure: Error| failure.during("importing"))
    }

    fn choose_imports(&self, names: &[impl AsRef<str>]) -> Result<import::Chosen> {
        let found = self.importable()?;
        import::choose(&self.workspace.host, &found, || self.importable_parts_beside(&found), names)
    }

    /// Stops offering these entries of agents' folders unasked. `importable` still lists them.
    pub fn dismiss_importable(&self, paths: &[PathBuf]) -> Result<()> {
        self.workspace.update_settings(|settings| {
            settings.dismissed.retain(|path| path.exists());
            settings.dismissed.extend(paths.iter().cloned());
        })
    }

    /// Undoing an import hands the library's files to the agent as they are, with nothing held back.
    pub(super) fn require_approved_for_handover(&self, inventory: &Inventory, record: &Record) -> Result<()> {
        let (known, settings) = (self.known_agents()?, self.workspace.settings()?);
        // A rename moves its claims too, but leaves the agent's folder to the mounts.
        let is_reached = |folder: &Path| {
            record.steps.iter().any(|step| self.workspace.layout.absolute(step.paths().0).starts_with(folder))
        };
        let waits = |claim: &&ImportChange| {
            let skill = inventory.skill(&claim.skill).filter(|_| claim.held);
            skill.is_some_and(|skill| {
                !settings.is_approved(&skill.bundle, skill.hooks.as_ref().map(|hooks| &hooks.digest))
            }) && runs_hooks(&known, &claim.folder)
                && is_reached(&claim.folder)
        };
        record.claims.iter().find(waits).map_or(Ok(()), |ImportChange { skill, .. }| {
            let error = undo::refusal(
                record,
                &format!("the hooks of `{skill}` are not approved yet, and the agent would run them"),
            );
            Err(error.with_help(format!("run `skillkeep approve {skill}` to review and approve them")))
        })
    }

    pub(super) fn known_agents(&self) -> Result<Vec<Agent>> {
        let settings = Settings::load(&self.workspace.host)?;
        Ok(agents::all(&self.workspace.host, &settings, &settings.of_library(self.root()).connections))
    }
}

/// Whether the folder belongs to an agent that runs the hooks in a skill's frontmatter.
fn runs_hooks(known: &[Agent], folder: &Path) -> bool {
    known.iter().any(|agent| agent.capabilities().runs_skill_hooks && agent.owns(folder))
}

/// Keeps an unedited copy of each imported skill that is still as its installer left it, for later updates.
fn keep_pristine_copies(lock: &WriteLock, inventory: &Inventory, imported: &[Importable]) {
    for skill in imported.iter().filter(|skill| !skill.merges).filter_map(|skill| inventory.skill(&skill.id))
    {
        let receipt = provenance::load(&skill.path).ok().flatten().filter(|_| skill.provenance.is_some());
        if let Some(receipt) =
            receipt.filter(|receipt| hash::of_listing(&receipt.files) == receipt.provenance.tree_hash)
        {
            pristine::keep(lock, &skill.path, &receipt.files, &Default::default())
                .unwrap_or_else(|failure| tracing::warn!(%failure, "cannot keep a pristine copy"));
        }
    }
}
