//! Noticing what changed outside, and clearing the events and to-dos that this leaves.

use jiff::Timestamp;

use super::Skillkeep;
use crate::changes::history::Record;
use crate::changes::outside::events::{self, Cause, Event};
use crate::changes::outside::todos::Todo;
use crate::changes::outside::{cycle, todos};
use crate::changes::report::{Action, Change, Options, Outcome, Report};
use crate::changes::transaction::Request;
use crate::disk::delete::{self, Proof};
use crate::disk::lock::WriteLock;
use crate::error::{Error, ErrorCode, Result};
use crate::library::archive_index;
use crate::library::model::Inventory;
use crate::lifecycle::{archive, setup};
use crate::plans::Proposal;
use crate::words::counted;

/// # Events and to-dos
impl Skillkeep {
    /// The events on file, the oldest first.
    pub fn events(&self) -> Result<Vec<Event>> {
        self.workspace.layout.require_plugins()?;
        events::read(&self.workspace.layout)
    }

    /// What is waiting for the user.
    pub fn todos(&self) -> Result<Vec<Todo>> {
        Ok(todos::list(&self.workspace.layout, &*self.inventory()?))
    }

    /// One cycle of the watcher: updates the mounts, and reports what has changed since the last
    /// cycle. The first is a silent baseline.
    pub fn run_cycle(&self, options: Options) -> Result<Outcome> {
        if !options.dry_run {
            self.keep_counting();
        }
        let run = || {
            let lock = self.workspace.lock_unless_dry(options)?;
            let ((inventory, mounts), now) = (self.workspace.refresh(lock.as_ref())?, Timestamp::now());
            let mut report = Report { dry_run: options.dry_run, ..Report::default() };
            report.add_mounts(&mounts);
            if let Some(lock) = &lock {
                self.record_events(lock, &inventory, now, &mut report)?;
            } else {
                report.events = cycle::preview(&self.workspace.layout, &inventory, now)?;
            }
            report.note_unreadable(&inventory);
            report.note_unapproved(&inventory, &self.workspace.settings()?);
            let waiting = report.events.iter().filter(|event| !event.acknowledged).count();
            report.summary = format!("Found {}", counted(waiting, "new event"));
            Ok(report.into())
        };
        run().map_err(|failure: Error| failure.during("scanning"))
    }

    /// Records events and does the chores that are due. Returns when the next chore will be.
    pub(crate) fn record_events(
        &self,
        lock: &WriteLock,
        inventory: &Inventory,
        now: Timestamp,
        report: &mut Report,
    ) -> Result<Option<Timestamp>> {
        let cycle = cycle::run(lock, inventory, Cause::Outside, now)?;
        report.notes.extend(cycle.set_aside.iter().map(|file| {
            format!("`{}` was corrupt, so Skillkeep moved it aside and created a new one", file.display())
        }));
        report.events = cycle.events;
        let (due, waiting): (Vec<_>, Vec<_>) =
            cycle.empty_bundles.into_iter().partition(|(_, due)| *due <= now);
        for (bundle, _) in due {
            let add = |proposal: &mut Proposal| match proposal
                .inventory
                .bundle(&bundle)
                .is_some_and(|found| found.is_empty)
            {
                true => setup::add_starter(proposal, &bundle),
                false => Ok(()),
            };
            self.do_chore(lock, false, add, report);
        }
        if let Some(days) = self.workspace.settings()?.prune_after_days.filter(|days| *days > 0) {
            let old = archive::older_than(archive_index::list(&self.workspace.layout)?, days, now);
            if !old.is_empty() {
                self.do_chore(lock, true, |proposal| archive::delete(proposal, &old), report);
            }
        }
        Ok(waiting.into_iter().map(|(_, due)| due).min())
    }

    /// A chore that fails is noted, and tried again by a later cycle.
    fn do_chore(
        &self,
        lock: &WriteLock,
        permanent: bool,
        plan: impl Fn(&mut Proposal) -> Result<()>,
        report: &mut Report,
    ) {
        let (options, record) = (
            Options { seen: true, ..Options::default() },
            Record { automatic: true, permanent, ..Record::default() },
        );
        match self.change_holding(Some(lock), &Request { record, ..Request::new(options, &plan) }) {
            Ok(Outcome::Done(done)) if !done.changes.is_empty() => {
                report.notes.push(done.summary);
                report.changes.extend(done.changes);
            }
            Ok(_) => {}
            Err(failure) => report.notes.push(failure.message),
        }
    }

    /// Marks events as dealt with.
    pub fn acknowledge(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        let mark = |events: &mut Vec<Event>| {
            if let Some(unknown) =
                ids.iter().map(AsRef::as_ref).find(|id| !events.iter().any(|event| event.id == *id))
            {
                return Err(Error::new(
                    ErrorCode::UnknownResource,
                    format!("no event has the id `{unknown}`"),
                )
                .with_help("run `skillkeep events --all` to list the events"));
            }
            let named = events.iter_mut().filter(|event| ids.iter().any(|id| id.as_ref() == event.id));
            named.for_each(|event| event.acknowledged = true);
            Ok(())
        };
        let marked = self.workspace.lock_unless_dry(options).and_then(|lock| match lock {
            Some(lock) => {
                events::update(&lock, mark).and_then(|()| self.workspace.refresh(Some(&lock)).map(drop))
            }
            None => mark(&mut events::read(&self.workspace.layout)?),
        });
        marked.map_err(|failure| failure.during("acknowledging events"))?;
        let ids: Vec<String> = ids.iter().map(|id| id.as_ref().to_owned()).collect();
        Ok(Report {
            summary: format!("Acknowledged {}", counted(ids.len(), "event")),
            dry_run: options.dry_run,
            ids,
            ..Report::default()
        }
        .into())
    }

    /// Cleans up after removed skills or bundles, or with no ids after all: takes out stale mounts,
    /// deletes the removal markers, and acknowledges the removals.
    pub fn clean_up(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        let is_named = |id: &str| {
            ids.is_empty()
                || ids.iter().any(|named| format!("{id}/").starts_with(&format!("{}/", named.as_ref())))
        };
        let run = || {
            let lock = self.workspace.lock_unless_dry(options)?;
            let mut report = Report { dry_run: options.dry_run, ..Report::default() };
            let (_, mounts) = self.workspace.refresh(lock.as_ref())?;
            for todo in todos::removals(&self.workspace.layout).into_iter().filter(|todo| is_named(&todo.id))
            {
                lock.iter().try_for_each(|_| {
                    delete::proven(&todo.path, Proof::Within(&self.workspace.layout.todos()))
                })?;
                report.changes.push(Change {
                    action: Action::Remove,
                    path: todo.path,
                    to: None,
                    agents: Vec::new(),
                });
                report.ids.push(todo.id);
            }
            report.summary = format!("Cleaned up after {}", counted(report.ids.len(), "removed skill"));
            report.add_mounts(&mounts);
            let Some(lock) = lock else { return Ok(report.into()) };
            events::update(&lock, |events| {
                events
                    .iter_mut()
                    .filter(|event| cycle::is_removal(event) && is_named(&event.subject()))
                    .for_each(|event| event.acknowledged = true);
                Ok(())
            })?;
            Ok(report.into())
        };
        run().map_err(|failure: Error| failure.during("cleaning up"))
    }
}
