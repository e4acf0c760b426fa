//! The calls that bring skills in from agents' folders, and give them back.

use std::path::PathBuf;

use super::Skillkeep;
use super::report::{Options, Outcome};
use crate::agents::{self, Agent};
use crate::error::{Error, Result};
use crate::install::strays::{self, Importable, ManagedPlugin};
use crate::install::{eject, hash, import, pristine};
use crate::library::provenance;
use crate::lifecycle::history::Record;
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
            let lock = keep.lock_unless_dry(options)?;
            let outcome = keep.change_holding(lock.as_ref(), options, Record::default(), |proposal| {
                import::plan(proposal, &self.host, &skills).map(|()| None)
            })?;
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
            keep.change_holding(lock.as_ref(), options, Record::default(), |proposal| {
                eject::plan(proposal, &settings, &known, &folders).map(|()| None)
            })
        };
        eject().map_err(|failure: Error| failure.during("ejecting"))
    }

    /// A handle whose steps may change these folders. They are saved first, so that recovery and undo may too.
    fn entrusted_with(&self, folders: impl Iterator<Item = PathBuf>, options: Options) -> Result<Self> {
        let folders: Vec<PathBuf> = folders.collect();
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
