//! The calls that bring skills in from agents' folders, and give them back.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Skillkeep;
use super::report::{Options, Outcome};
use super::transaction::Request;
use crate::agents::{self, Agent};
use crate::error::{Error, Result};
use crate::install::strays::{self, Importable, ManagedPlugin};
use crate::install::{eject, hash, import, pristine};
use crate::library::model::Inventory;
use crate::library::provenance;
use crate::lifecycle::history::{self, Claim, Record};
use crate::mount::connect::is_same_folder;
use crate::settings::Settings;

impl Skillkeep {
    /// The skills in the folders of the agents on this machine that the library does not have.
    pub fn importable(&self) -> Result<Vec<Importable>> {
        Ok(strays::find(&self.host, &self.layout, &*self.inventory()?, &self.known_agents()?))
    }

    /// The plugins that agents installed through their own marketplaces.
    pub fn managed_plugins(&self) -> Vec<ManagedPlugin> {
        strays::managed_plugins(&self.host)
    }

    /// What is missing from those two lists, because another installer's record cannot be read.
    pub fn import_warnings(&self) -> Vec<String> {
        strays::unreadable_records(&self.host)
    }

    /// Moves these skills, each named by id, name or path, into the library and links them back.
    pub fn import(&self, names: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        let import = || {
            let skills = import::choose(&self.host, self.importable()?, names)?;
            let keep = self.entrusted_with(import::folders_touched(&skills), options)?;
            let (known, lock) = (self.known_agents()?, keep.lock_unless_dry(options)?);
            let outcome = keep.change_holding(
                lock.as_ref(),
                &Request::new(options, &|proposal| {
                    import::plan(proposal, &self.host, &skills, |folder| runs_hooks(&known, folder))
                }),
            )?;
            let Some(lock) = &lock else { return Ok(outcome) };
            let inventory = self.scan()?;
            for skill in
                skills.iter().filter(|skill| !skill.merges).filter_map(|skill| inventory.skill(&skill.id))
            {
                let receipt =
                    provenance::load(&skill.path).ok().flatten().filter(|_| skill.provenance.is_some());
                if let Some(receipt) =
                    receipt.filter(|receipt| hash::of_listing(&receipt.files) == receipt.provenance.tree_hash)
                {
                    pristine::keep(lock, &skill.path, &receipt.files)
                        .unwrap_or_else(|failure| tracing::warn!(%failure, "cannot keep a pristine copy"));
                }
            }
            Ok(outcome)
        };
        import().map_err(|failure: Error| failure.during("importing"))
    }

    /// Stops offering these entries of agents' folders unasked. `importable` still lists them.
    pub fn dismiss_importable(&self, paths: &[PathBuf]) -> Result<()> {
        self.update_library_settings(|settings| {
            settings.dismissed.retain(|path| path.exists());
            settings.dismissed.extend(paths.iter().cloned());
        })
    }

    /// Replaces our links with real folders and disconnects these agents, or all if none is named.
    pub fn eject(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        let eject = || {
            let known = self.known_agents()?;
            let named = ids.iter().map(|id| agents::find(&known, id.as_ref())).collect::<Result<Vec<_>>>()?;
            let folders = eject::folders(&self.library_settings()?, &named)?;
            let keep = self.entrusted_with(folders.iter().cloned(), options)?;
            let lock = keep.lock_unless_dry(options)?;
            // The copies must be of what the switches say now.
            lock.iter().try_for_each(|lock| self.update_mounts(lock, &*self.scan()?).map(drop))?;
            let inventory = self.scan()?;
            let scene = self.scene(&inventory)?;
            let mut plans = scene.plan().folders;
            plans.retain(|plan| folders.iter().any(|folder| is_same_folder(folder, &plan.folder)));
            lock.iter()
                .try_for_each(|lock| plans.iter().try_for_each(|plan| eject::copy_views(lock, plan)))?;
            let settings = scene.settings;
            keep.change_holding(
                lock.as_ref(),
                &Request::new(options, &|proposal| eject::plan(proposal, &settings, &known, &folders)),
            )
        };
        eject().map_err(|failure: Error| failure.during("ejecting"))
    }

    /// Undoing an import hands the library's files to the agent as they are, with nothing held back.
    pub(super) fn require_approved_for_handover(&self, inventory: &Inventory, record: &Record) -> Result<()> {
        let (known, settings) = (self.known_agents()?, self.library_settings()?);
        let waits = |claim: &&Claim| {
            let skill = inventory.skill(&claim.skill).filter(|_| claim.held);
            skill.is_some_and(|skill| {
                !settings.is_approved(&skill.bundle, skill.hooks.as_ref().map(|hooks| &hooks.digest))
            }) && runs_hooks(&known, &claim.folder)
        };
        record.claims.iter().find(waits).map_or(Ok(()), |Claim { skill, .. }| {
            let error = history::refusal(
                record,
                &format!("the hooks of `{skill}` wait for approval, and the agent would run them"),
            );
            Err(error.with_help(format!("`skillkeep approve {skill}` shows them")))
        })
    }

    /// A handle whose steps may change these folders. They are saved first, so that recovery and undo may too.
    fn entrusted_with(&self, folders: impl Iterator<Item = PathBuf>, options: Options) -> Result<Self> {
        let folders: BTreeSet<PathBuf> = folders.collect();
        if !options.dry_run && !folders.is_empty() {
            self.update_library_settings(|settings| {
                settings.handled_folders.extend(folders.iter().cloned())
            })?;
        }
        let mut keep = self.reaching_agents()?;
        keep.layout.outposts.extend(folders);
        Ok(keep)
    }

    pub(super) fn known_agents(&self) -> Result<Vec<Agent>> {
        let settings = Settings::load(&self.host)?;
        Ok(agents::all(&self.host, &settings, &settings.of_library(self.root()).connections))
    }
}

/// Only Claude Code runs the hooks in a skill's frontmatter.
fn runs_hooks(known: &[Agent], folder: &Path) -> bool {
    let claude = known.iter().find(|agent| agent.id == agents::CLAUDE);
    claude.and_then(|agent| agent.path.as_ref()).is_some_and(|own| is_same_folder(own, folder))
}
