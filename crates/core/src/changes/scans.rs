//! The scan step. It reads the whole library, or of a large one only the bundles that some ids have to do with.

use std::sync::Arc;

use super::Workspace;
use crate::disk::delete::{self, Proof};
use crate::disk::lock::WriteLock;
use crate::disk::{record, write};
use crate::error::Result;
use crate::library::model::{Inventory, split_id};
use crate::library::outline::{LARGE, Outline};
use crate::library::partial::{PartialScan, Scan};
use crate::library::saved_frontmatter::SavedFrontmatter;
use crate::library::scan::{self, Known};
use crate::library::tags;
use crate::mount::parts::ledger::Ledger;
use crate::mount::plan::FolderPlan;
use crate::mount::{MountInputs, Mounts, outline};
use crate::projects::lock;
use crate::settings::LibrarySettings;
use crate::stamp;

impl Workspace {
    pub(crate) fn scan(&self) -> Result<Arc<Inventory>> {
        self.scan_with(None)
    }

    /// A scan for a command that only looks. The first one may go by the saved frontmatter.
    pub(crate) fn scan_to_show(&self) -> Result<Arc<Inventory>> {
        let is_first = self.cache.latest().skills.is_empty();
        self.scan_with(is_first.then(|| SavedFrontmatter::load(&self.layout)).as_ref())
    }

    fn scan_with(&self, saved: Option<&SavedFrontmatter>) -> Result<Arc<Inventory>> {
        let inventory = Arc::new(scan::scan(&self.layout, Known { previous: &self.cache.latest(), saved })?);
        self.cache.remember(&inventory);
        Ok(inventory)
    }

    /// A scan that may leave out the bundles which have nothing to do with these ids.
    pub(crate) fn scan_around(&self, ids: &[impl AsRef<str>]) -> Result<Scan> {
        match self.scan_part(&Vec::from_iter(ids.iter().map(AsRef::as_ref))) {
            Some(part) => Ok(Scan::Partial(Arc::new(part))),
            None => self.scan().map(Scan::Whole),
        }
    }

    /// Returns `None` unless a partial scan would give the same answers about these ids, and the same mounts,
    /// as a full one.
    pub(super) fn scan_part(&self, ids: &[&str]) -> Option<PartialScan> {
        // Any bundle may have a tag.
        if ids.iter().any(|id| id.starts_with(tags::SELECTOR)) {
            return None;
        }
        let watched = self.cache.watched().clone();
        let known = match &watched {
            Some(watched) => Arc::clone(&watched.outline),
            None => Arc::new(Outline::load(&self.layout)?),
        };
        let nothing = Inventory::default();
        let inputs = self
            .mount_inputs(&nothing)
            .ok()
            .filter(|inputs| self.digest_of(&inputs.settings) == known.settings)?;
        let mut changed = match watched {
            Some(watched) => watched.changed,
            None => known.changed(&self.layout, &outline::summary(&inputs)?)?,
        };
        changed.extend(self.planned_as_a_whole(&inputs));
        let part = scan::within(&self.layout, &self.cache.latest(), known.scope(ids, changed)?).ok()?;
        (known.agrees_with(&part.inventory, &part.scope) && part.inventory.resolve_all(ids).is_ok())
            .then_some(part)
    }

    /// Projects, lists of servers and files that several parts share are always planned whole, so the bundles in them must be there.
    fn planned_as_a_whole(&self, inputs: &MountInputs) -> Vec<String> {
        let servers = inputs
            .settings
            .registered
            .values()
            .flat_map(|file| file.entries.values().map(|(id, _)| id.clone()));
        let mounts = outline::in_projects(inputs).into_iter().map(|mount| mount.item);
        let ledger = Ledger::load(&self.host, &self.layout).unwrap_or_default();
        let with_parts = ledger.bundles_planned_together().map(str::to_owned);
        mounts.chain(servers).map(|id| split_id(&id).0.to_owned()).chain(with_parts).collect()
    }

    /// Saves the outline and the frontmatter of the library that was just mounted. If a mount failed, none is saved, so every
    /// change retries all mounts.
    pub(super) fn keep_outline(&self, lock: &WriteLock, inputs: &MountInputs, mounts: &Mounts) -> Result<()> {
        let (file, inventory) = (Outline::file(&lock.layout), inputs.inventory);
        let frontmatter = SavedFrontmatter::file(&lock.layout);
        let forget = || {
            [&file, &frontmatter]
                .iter()
                .try_for_each(|cache| delete::proven(cache, Proof::Within(write::parent(cache))))
        };
        let has_failed =
            |plan: &FolderPlan| plan.error.is_some() || plan.obstacles.iter().any(|obstacle| obstacle.failed);
        if mounts.folders.iter().any(has_failed)
            || !mounts.parts.faults.is_empty()
            || (inputs.partial.is_none() && inventory.skills.len() < LARGE)
        {
            *self.cache.watched() = None;
            return forget();
        }
        if inputs.partial.is_some() {
            return Ok(());
        }
        let old = Outline::load(&lock.layout).unwrap_or_default();
        let mut facts = outline::of(inputs, mounts, self.digest_of(&inputs.settings));
        facts.outside.extend(inputs.settings.projects.keys().flat_map(|root| lock::files(root)));
        let new = old.renewed(inventory, facts);
        if new == old {
            return Ok(());
        }
        // Otherwise a watcher would go on trusting the old outline.
        record::save_compact_cache(&file, &new).inspect_err(|_| drop(forget()))?;
        record::save_compact_cache(&frontmatter, &SavedFrontmatter::of(inventory))
    }

    fn digest_of(&self, settings: &LibrarySettings) -> String {
        let LibrarySettings { connections, imported, projects, approved, .. } = settings;
        stamp::digest(&[&format!("{:?}", (self.root(), connections, imported, projects, approved))])
    }
}
