//! One look at the library, on a blocking thread.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::mpsc::UnboundedSender;

use super::schedule::{Cause, QUIET_PERIOD};
use super::update::{Look, Update};
use super::watches::{Signal, Watches};
use crate::changes::outside::{cycle, events};
use crate::changes::report::Report;
use crate::changes::scan_cache::WatchedChanges;
use crate::disk::layout::{LEGACY_CONFIG, LEGACY_STATE, PROFILES, SKILL_FILE};
use crate::disk::lock::WriteLock;
use crate::disk::read;
use crate::error::{Error, Result};
use crate::keep::Skillkeep;
use crate::keep::overview::Overview;
use crate::library::model::{Inventory, Skill};
use crate::library::outline::{LARGE, Outline};
use crate::library::scan;
use crate::platform::memory;

/// A new folder that never stops changing gets its event after this many waits.
const MOST_POSTPONEMENTS: u32 = 200;

/// What the watcher remembers between looks.
#[derive(Debug)]
pub(super) struct Observer {
    keep: Skillkeep,
    watches: Watches,
    /// As of the last whole look.
    overview: Option<Arc<Overview>>,
    has_had_quick_look: bool,
    trouble: (Option<Error>, Option<String>),
    was_unreadable: bool,
    /// Why events cannot be recorded. It holds until they can.
    events_failure: Option<Error>,
    announced: Option<HashSet<String>>,
    postponements: u32,
}

impl Observer {
    pub(super) fn new(keep: Skillkeep, signals: UnboundedSender<Signal>) -> Self {
        Self {
            keep,
            watches: Watches::new(signals),
            overview: None,
            has_had_quick_look: false,
            trouble: (None, None),
            was_unreadable: false,
            events_failure: None,
            announced: None,
            postponements: 0,
        }
    }

    /// Whether a notification is worth a look.
    pub(super) fn notice(&mut self, event: notify::Result<notify::Event>) -> bool {
        let touched =
            event.as_ref().ok().and_then(|event| self.watches.bundles_in(event, &self.keep.workspace.layout));
        let matters = self.watches.matters(event);
        if matters {
            let mut watched = self.keep.workspace.cache.watched();
            match (&mut *watched, touched) {
                (Some(watched), Some(touched)) => watched.changed.extend(touched),
                _ => *watched = None,
            }
        }
        matters
    }

    pub(super) fn look(&mut self, cause: Cause) -> Look {
        // Held to the end, so that no other Skillkeep writes after we read and before we record what we read.
        let lock = self.keep.workspace.lock();
        let short = match (&lock, cause) {
            (Ok(lock), Cause::Change) => self.quick_look(lock),
            (Ok(_), Cause::Poll) => self.is_unchanged().then(Look::default),
            _ => None,
        };
        let mut look = short.unwrap_or_else(|| self.whole_look(&lock, cause));
        drop(lock);
        look.has_slow_chores = self.events_failure.is_some()
            || self.overview.iter().any(|overview| {
                overview.prune_after_days.is_some() || overview.inventory.skills.iter().any(Skill::is_draft)
            });
        look.folders = self.watches.count();
        if matches!(cause, Cause::Quiet | Cause::Poll | Cause::Recheck) {
            memory::release_freed_memory();
        }
        look
    }

    /// Whether a large library is unchanged, going by a stat of everything that the last full look read.
    /// Links are not read, because a link cannot change unless its folder does.
    pub(super) fn is_unchanged(&self) -> bool {
        let watched =
            self.keep.workspace.cache.watched().clone().filter(|watched| watched.changed.is_empty());
        !self.watches.has_side_file_changed()
            && watched
                .and_then(|watched| watched.outline.changed_files(&self.keep.workspace.layout))
                .is_some_and(|changed| changed.is_empty())
    }

    /// In a large library, reads only the bundles that notifications have named. A whole look follows.
    fn quick_look(&mut self, lock: &WriteLock) -> Option<Look> {
        let changed = self.keep.workspace.cache.watched().clone()?.changed;
        let earlier = self.overview.as_deref().filter(|_| !changed.is_empty())?;
        let inventory = Arc::new(scan::patched(&lock.layout, &earlier.inventory, &changed).ok()?);
        let mounts = self.keep.workspace.refresh_watched(lock);
        let mut report = Report::default();
        mounts.iter().for_each(|mounts| report.add_mounts(mounts));
        let overview = Some(Arc::new(Overview { inventory, ..earlier.clone() }));
        self.has_had_quick_look = true;
        let update = Update { overview, changes: report.changes, notes: report.notes, ..Update::default() };
        Some(Look { update, is_news: true, is_unfinished: mounts.is_none(), ..Look::default() })
    }

    fn whole_look(&mut self, lock: &Result<WriteLock>, cause: Cause) -> Look {
        let mut look = Look::default();
        match self.scan_and_mount(lock.as_ref().ok(), cause, &mut look) {
            Ok(overview) => {
                look.update.error = self.events_failure.clone().or_else(|| lock.as_ref().err().cloned());
                self.record_differences(overview, &mut look);
            }
            Err(failure) => (look.update.error, look.is_unreadable) = (Some(failure), true),
        }
        let has_recovered =
            std::mem::replace(&mut self.was_unreadable, look.is_unreadable) && !look.is_unreadable;
        if has_recovered || (cause == Cause::Poll && look.update.overview.is_some()) {
            self.watches.start_over();
        }
        let folders = self
            .overview
            .iter()
            .flat_map(|overview| overview.inventory.all_folders().chain(&overview.watched));
        let todos = self.overview.iter().flat_map(|overview| &overview.todos);
        look.watches_grew = self.watches.update(
            &Vec::from_iter(folders),
            self.side_files(),
            todos.map(|todo| todo.path.clone()).collect(),
        );
        // Its first look after a quiet time is soon enough to catch what changed before the watches were there.
        look.watches_grew &= !(cause == Cause::Start && self.is_large() && look.events_due_in.is_some());
        look.update.polling = self.watches.failure.clone();

        let trouble = (look.update.error.clone(), look.update.polling.clone());
        let outline = (trouble == (None, None)).then(|| Outline::load(&self.keep.workspace.layout)).flatten();
        *self.keep.workspace.cache.watched() =
            outline.map(|outline| WatchedChanges { outline: Arc::new(outline), changed: BTreeSet::new() });
        if trouble != self.trouble {
            tracing::info!(error = ?trouble.0, polling = ?trouble.1, "the watcher's state changed");
            (self.trouble, look.is_news) = (trouble, true);
        }
        look
    }

    fn is_large(&self) -> bool {
        self.overview.iter().any(|overview| overview.inventory.skills.len() >= LARGE)
    }

    /// Without the lock, as in a read-only library, it only reads.
    fn scan_and_mount(
        &mut self,
        lock: Option<&WriteLock>,
        cause: Cause,
        look: &mut Look,
    ) -> Result<Overview> {
        let keep = self.keep.clone();
        if self.announced.is_none() {
            self.announced =
                Some(events::read(&keep.workspace.layout)?.into_iter().map(|event| event.id).collect());
        }
        let (mut inventory, mut plans) = keep.workspace.refresh(lock)?;
        let Some(lock) = lock else { return keep.overview(inventory, &plans) };

        let mut report = Report::default();
        report.add_mounts(&plans);
        // A large library is shown first. What changed while nobody watched is found a moment later.
        if cause == Cause::Start && inventory.skills.len() >= LARGE && lock.layout.snapshot().exists() {
            look.events_due_in = Some(QUIET_PERIOD);
        } else if matches!(cause, Cause::Start | Cause::Quiet) {
            (look.events_due_in, self.events_failure) =
                match self.record_events(lock, &inventory, &mut report) {
                    Ok(wait) => (wait, None),
                    Err(failure) => (None, Some(failure)),
                };
            // The cycle may have written markers, and its chores may have changed the mounts.
            if keep.workspace.scan()? != inventory {
                // Nothing is watched yet, so no notification would make an event of what came meanwhile.
                if cause == Cause::Start {
                    look.events_due_in = Some(look.events_due_in.unwrap_or(QUIET_PERIOD).min(QUIET_PERIOD));
                }
                (inventory, plans) = keep.workspace.refresh(Some(lock))?;
                report.add_mounts(&plans);
            }
        }
        (look.update.changes, look.update.notes) = (report.changes, report.notes);
        keep.overview(inventory, &plans)
    }

    /// Records events, unless a copy is still in progress. Returns when to do so again.
    fn record_events(
        &mut self,
        lock: &WriteLock,
        inventory: &Inventory,
        report: &mut Report,
    ) -> Result<Option<Duration>> {
        let now = Timestamp::now();
        let stillness = cycle::last_change(inventory, &cycle::preview(&lock.layout, inventory, now)?)
            .and_then(|last| Duration::try_from(now.duration_since(last)).ok());
        if let Some(wait) = stillness
            .and_then(|still| QUIET_PERIOD.checked_sub(still))
            .filter(|_| self.postponements < MOST_POSTPONEMENTS)
        {
            self.postponements += 1;
            return Ok(Some(wait));
        }
        self.postponements = 0;
        let next_chore = self.keep.record_events(lock, inventory, now, report)?;
        Ok(next_chore.map(|due| due.duration_since(now).unsigned_abs()))
    }

    fn record_differences(&mut self, overview: Overview, look: &mut Look) {
        let announced = self
            .announced
            .replace(overview.events.iter().map(|event| event.id.clone()).collect())
            .unwrap_or_default();
        look.update.events = overview
            .events
            .iter()
            .filter(|event| !event.acknowledged && !announced.contains(&event.id))
            .cloned()
            .collect();
        if let Some(earlier) = &self.overview {
            // The skills that an agent had before it was connected are not reported as new.
            let was_watched = |path: &&PathBuf| {
                earlier.agents.iter().any(|agent| agent.connected && agent.path.as_deref() == path.parent())
            };
            look.update.importable = overview
                .importable
                .iter()
                .filter(was_watched)
                .filter(|path| !earlier.importable.contains(path))
                .cloned()
                .collect();
        }
        if let Some(earlier) = &self.overview {
            let is_new =
                |id: &&String| !earlier.unapproved.contains(id) && earlier.inventory.bundle(id).is_some();
            look.update.unapproved = overview.unapproved.iter().filter(is_new).cloned().collect();
            look.update.edits =
                overview.edits.iter().filter(|edit| !earlier.edits.contains(edit)).cloned().collect();
        }
        if std::mem::take(&mut self.has_had_quick_look) || self.overview.as_deref() != Some(&overview) {
            self.overview = Some(Arc::new(overview));
            look.update.overview.clone_from(&self.overview);
        }
        // Otherwise two equal scans would stay in memory.
        self.overview.iter().for_each(|overview| self.keep.workspace.cache.remember(&overview.inventory));
        look.is_news = look.update.overview.is_some()
            || !look.update.changes.is_empty()
            || !look.update.notes.is_empty();
    }

    /// What matters besides the library's own folders. We write some of these ourselves.
    fn side_files(&self) -> Vec<PathBuf> {
        let layout = &self.keep.workspace.layout;
        let connected =
            self.overview.iter().flat_map(|overview| &overview.agents).filter(|agent| agent.connected);
        let unreadable = self.overview.iter().flat_map(|overview| &overview.inventory.unreadable);
        let missing_targets =
            unreadable.filter_map(|link| Some(link.parent()?.join(read::link_target(link).ok()?)));
        let fixed = [
            layout.root.clone(),
            layout.plugins(),
            layout.archive(),
            layout.events(),
            layout.history(),
            layout.todos(),
            layout.stages(),
            layout.absolute(PROFILES),
            crate::health::snapshots::folder(layout),
            crate::install::outdated::file(layout),
            self.keep.workspace.host.settings_file(),
        ];
        fixed
            .into_iter()
            .chain([LEGACY_CONFIG, LEGACY_STATE].map(|file| layout.absolute(file)))
            .chain(connected.filter_map(|agent| agent.path.clone()))
            .chain(missing_targets)
            .chain(self.overview.iter().flat_map(|overview| overview.configs.clone()))
            .chain(
                self.overview
                    .iter()
                    .flat_map(|overview| &overview.unfinished)
                    .map(|folder| folder.join(SKILL_FILE)),
            )
            .collect()
    }
}

impl Drop for Observer {
    fn drop(&mut self) {
        *self.keep.workspace.cache.watched() = None;
    }
}
