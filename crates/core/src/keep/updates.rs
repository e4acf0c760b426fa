//! The calls about what is installed: drift, updates, rollback, repair and adoption.

use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;

use super::Skillkeep;
use super::installs::supports_exchange;
use crate::changes::report::{Options, Outcome};
use crate::changes::transaction::Request;
use crate::disk::read;
use crate::error::{Error, Result};
use crate::install::outdated::{self, UpdateCheck, UpdateStatus};
use crate::install::prepare;
use crate::install::review::Stage;
use crate::install::{adopt, pristine, resolving, rollback};
use crate::library::archive_index;
use crate::library::drift::{Drift, InstalledFolder};
use crate::library::provenance;
use crate::library::resolve::Item;
use crate::sources;
use crate::sources::progress::Progress;

/// The end of staging updates.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Updates {
    /// The answer for everything that was asked about.
    pub checks: Vec<UpdateCheck>,
    /// What has an update, if anything has.
    pub stage: Option<Stage>,
}

/// # Updating
impl Skillkeep {
    /// Compares installed bundles and skills, or all of them, with what was installed.
    pub fn verify(&self, ids: &[impl AsRef<str>]) -> Result<Vec<Drift>> {
        let (inventory, archive) = (self.inventory()?, archive_index::list(&self.workspace.layout)?);
        let drift = |(item, _): (Item, _)| {
            InstalledFolder::of(&self.workspace.layout, item, &archive, true)
                .map_or_else(|failure| Drift::unknown(item.id(), failure), |local| local.drift)
        };
        let mut drifts: Vec<Drift> = inventory.installed_among(ids)?.into_par_iter().map(drift).collect();
        // A marker that cannot be read must not let its folder pass as untouched.
        let unreadable = inventory
            .problems
            .iter()
            .filter(|problem| ids.is_empty() && problem.path.ends_with(crate::disk::layout::PROVENANCE));
        drifts.extend(unreadable.map(|problem| {
            Drift::unknown(
                problem.skill.as_ref().unwrap_or(&problem.bundle),
                Error::state(problem.message.clone()),
            )
        }));
        Ok(drifts)
    }

    /// Asks the sources of installed bundles and skills, or of all, whether they have something else now.
    pub fn outdated(&self, ids: &[impl AsRef<str>], progress: &Progress) -> Result<Vec<UpdateCheck>> {
        let inventory = self.inventory()?;
        let items = inventory.installed_among(ids)?;
        let builder = self.begin_stage(Options::default(), String::new())?;
        let mut fetcher = self.fetcher(&builder, progress);
        let checks = items
            .into_iter()
            .map(|(item, own)| outdated::check(&mut fetcher, &inventory, item, own))
            .collect::<Result<Vec<_>>>()?;
        outdated::remember(&self.workspace.layout, &inventory, &checks);
        Ok(checks)
    }

    /// Stages the updates of these installed bundles and skills, or of all. `commit` applies them.
    pub fn stage_updates(
        &self,
        ids: &[impl AsRef<str>],
        options: Options,
        progress: &Progress,
    ) -> Result<Updates> {
        let stage = || {
            let inventory = self.inventory()?;
            let items = inventory.installed_among(ids)?;
            let mut builder = self.begin_stage(
                options,
                if let [(_, own)] = &items[..] { own.source.location.clone() } else { "updates".to_owned() },
            )?;
            let mut fetcher = self.fetcher(&builder, progress);
            let mut checks = Vec::new();
            for (item, own) in items {
                builder.add(|tree| {
                    let latest = prepare::latest(&mut fetcher, item, tree);
                    let check = outdated::compare(&inventory, item, own, latest.as_ref(), tree);
                    let is_wanted = check.status == UpdateStatus::UpdateAvailable;
                    checks.push(check);
                    progress
                        .check()
                        .map(|()| latest.ok().filter(|_| is_wanted).map(|staged| staged.named(item.id())))
                })?;
            }
            builder.record.failures = checks.iter().filter_map(UpdateCheck::failure).collect();
            if !options.dry_run {
                outdated::remember(&self.workspace.layout, &inventory, &checks);
            }
            Ok(Updates {
                checks,
                stage: (!builder.record.items.is_empty()).then(|| self.finish_stage(builder)).transpose()?,
            })
        };
        stage().map_err(|failure: Error| failure.during("updating"))
    }

    /// The file in which the user can write their own lines for a clash of the item `name` in a stage. It starts
    /// with both sides between conflict markers, and counts once those are gone.
    pub fn clash_draft(&self, stage: &str, name: &str, clash: &str, options: Options) -> Result<PathBuf> {
        let inventory = self.inventory()?;
        let _lock = self.workspace.lock_unless_dry(options)?;
        resolving::draft(&self.workspace.layout, &inventory, &self.load_stage(stage)?, name, clash)
    }

    /// The name of the version that `rollback` would go back to, if the archive has one.
    pub fn earlier_version(&self, id: &str) -> Result<Option<String>> {
        rollback::earlier_version(&self.workspace.layout, &*self.inventory()?, id)
    }

    /// Stages the very version that was installed. `commit` puts it back.
    pub fn stage_repair(&self, id: &str, options: Options, progress: &Progress) -> Result<Stage> {
        let stage = || {
            let inventory = self.inventory()?;
            let (item, own) = inventory.resolve_installed(id)?;
            let receipt = provenance::of_installed(item.id(), item.path())?;
            let mut builder = self.begin_stage(options, own.source.location.clone())?;
            let mut fetcher = self.fetcher(&builder, progress);
            builder.add(|tree| {
                prepare::repair(&mut fetcher, &receipt, matches!(item, Item::Skill(_)), tree)
                    .map(|staged| Some(staged.named(item.id())))
            })?;
            self.finish_stage(builder)
        };
        stage().map_err(|failure| failure.during("repairing"))
    }

    /// Swaps in the version before the installed one, or the archive entry with this id. If `attended`, it needs
    /// consent when work of the user's would leave the library.
    pub fn rollback(&self, id: &str, options: Options) -> Result<Outcome> {
        self.rollback_from(id, None, options)
    }

    /// Like `rollback`, but refuses unless `leaving` is the `updatedAt` of the installed version. A request that
    /// arrives twice then goes back only once.
    pub fn rollback_from(&self, id: &str, leaving: Option<&str>, options: Options) -> Result<Outcome> {
        let rollback = || {
            let lock = self.workspace.lock_unless_dry(options)?;
            let can_exchange = supports_exchange(lock.as_ref())?;
            self.change_holding(
                lock.as_ref(),
                &Request::new(options, &|proposal| rollback::plan(proposal, id, leaving, can_exchange)),
            )
        };
        rollback().map_err(|failure| failure.during("rolling back"))
    }

    /// Records that a folder which the user placed comes from `source`. Only the marker is written.
    pub fn adopt(&self, id: &str, source: &str, options: Options, progress: &Progress) -> Result<Outcome> {
        let adopt = || {
            let inventory = self.inventory()?;
            let (item, source) = (
                inventory.resolve(id)?.require_folder("given a source")?,
                sources::parse(source, &self.workspace.host)?,
            );
            adopt::require_adoptable(item)?;
            let builder = self.begin_stage(options, source.to_string())?;
            let mut fetcher = self.fetcher(&builder, progress);
            let tree = fetcher.context.scratch_path()?;
            let staged = adopt::prepare_matching(&mut fetcher, &source, item, &tree)?;
            let lock = self.workspace.lock_unless_dry(options)?;
            lock.iter().try_for_each(|lock| {
                pristine::keep(lock, &read::real_path_so_far(&tree), &staged.files, &staged.memory.files)
            })?;
            self.change_holding(
                lock.as_ref(),
                &Request::new(options, &|proposal| adopt::adopt(proposal, item.id(), &staged)),
            )
        };
        adopt().map_err(|failure| failure.during("adopting"))
    }

    /// Removes the provenance marker, so that the folder is the user's own.
    pub fn unlink(&self, id: &str, options: Options) -> Result<Outcome> {
        self.change(options, "unlinking", |proposal| adopt::unlink(proposal, id))
    }
}
