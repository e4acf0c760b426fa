//! Working on only the part of a large library that some skills have to do with.

use std::collections::BTreeSet;
use std::sync::{Arc, MutexGuard, PoisonError};

use super::Skillkeep;
use crate::disk::delete::{self, Proof};
use crate::disk::lock::WriteLock;
use crate::disk::{record, write};
use crate::error::Result;
use crate::library::model::{Inventory, split_id};
use crate::library::outline::{LARGE, Outline};
use crate::library::scan;
use crate::mount::plan::FolderPlan;
use crate::mount::{Mounts, Scene, grounds};
use crate::settings::LibrarySettings;
use crate::stamp;

/// A watcher's word that only these bundles have changed since the outline, which spares a stat of every file.
#[derive(Debug, Clone)]
pub(crate) struct Vouched {
    pub(crate) outline: Arc<Outline>,
    pub(crate) changed: BTreeSet<String>,
}

impl Skillkeep {
    pub(crate) fn vouched(&self) -> MutexGuard<'_, Option<Vouched>> {
        self.vouched.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Like `inventory`, but it may leave out the bundles that have nothing to do with these ids.
    pub(super) fn inventory_around(&self, ids: &[impl AsRef<str>]) -> Result<Arc<Inventory>> {
        self.require_settled()?;
        self.scan_around(ids)
    }

    pub(super) fn scan_around(&self, ids: &[impl AsRef<str>]) -> Result<Arc<Inventory>> {
        let ids: Vec<&str> = ids.iter().map(AsRef::as_ref).collect();
        self.part_around(&ids).map_or_else(|| self.scan(), |part| Ok(Arc::new(part)))
    }

    /// Scans what `earlier` covered.
    pub(super) fn scan_again(&self, earlier: &Inventory) -> Result<Arc<Inventory>> {
        match &earlier.scope {
            Some(scope) => scan::within(&self.layout, earlier, scope.clone()).map(Arc::new),
            None => self.scan(),
        }
    }

    /// `None` unless a part gives the same answers about these ids, and the same mounts, as the whole.
    pub(crate) fn part_around(&self, ids: &[&str]) -> Option<Inventory> {
        let vouched = self.vouched().clone();
        let outline = match &vouched {
            Some(vouched) => Arc::clone(&vouched.outline),
            None => Arc::new(Outline::load(&self.layout)?),
        };
        let nothing = Inventory::default();
        let scene =
            self.scene(&nothing).ok().filter(|scene| self.digest_of(&scene.settings) == outline.settings)?;
        let mut changed = match vouched {
            Some(vouched) => vouched.changed,
            None => outline.changed(&self.layout, &grounds::tally(&scene)?)?,
        };
        changed.extend(self.planned_as_a_whole(&scene));
        let part = scan::within(&self.layout, &self.latest(), outline.scope(ids, changed)?).ok()?;
        (outline.agrees_with(&part) && part.resolve_all(ids).is_ok()).then_some(part)
    }

    /// Projects and lists of servers are always planned whole, so the bundles in them must be there.
    fn planned_as_a_whole(&self, scene: &Scene) -> Vec<String> {
        let servers = scene
            .settings
            .registered
            .values()
            .flat_map(|file| file.entries.values().map(|(id, _)| id.clone()));
        let mounts = grounds::in_projects(scene).into_iter().map(|mount| mount.item);
        mounts.chain(servers).map(|id| split_id(&id).0.to_owned()).collect()
    }

    /// Notes the library whose mounts have just been made. While any has failed, every change tries them all.
    pub(super) fn keep_outline(&self, lock: &WriteLock, scene: &Scene, mounts: &Mounts) -> Result<()> {
        let (file, inventory) = (Outline::file(&lock.layout), scene.inventory);
        let forget = || delete::proven(&file, Proof::Within(write::parent(&file)));
        let has_failed =
            |plan: &FolderPlan| plan.error.is_some() || plan.obstacles.iter().any(|obstacle| obstacle.failed);
        if mounts.folders.iter().any(has_failed)
            || (inventory.scope.is_none() && inventory.skills.len() < LARGE)
        {
            *self.vouched() = None;
            return forget();
        }
        if inventory.scope.is_some() {
            return Ok(());
        }
        let old = Outline::load(&lock.layout).unwrap_or_default();
        let new = old.renewed(inventory, grounds::of(scene, mounts, self.digest_of(&scene.settings)));
        if new == old {
            return Ok(());
        }
        // A watcher would vouch for the old one.
        record::save_compact_cache(&file, &new).inspect_err(|_| drop(forget()))
    }

    fn digest_of(&self, settings: &LibrarySettings) -> String {
        let LibrarySettings { connections, imported, projects, approved, .. } = settings;
        stamp::digest(&[&format!("{:?}", (self.root(), connections, imported, projects, approved))])
    }
}
