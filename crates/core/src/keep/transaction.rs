//! The one path that every change to the library takes: lock, scan, plan, ask, apply, mount.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::report::{Options, Outcome, Report};
use super::{Skillkeep, approvals, forecast};
use crate::consent::Answers;
use crate::consent::decision::Decision;
use crate::disk::arrival::{self, Arrival};
use crate::disk::journal;
use crate::disk::layout::{DISABLED, Layout, PROJECT_ONLY, disabled_for, file_name};
use crate::disk::lock::WriteLock;
use crate::disk::step::Step;
use crate::error::Result;
use crate::library::model::{Inventory, split_id};
use crate::lifecycle::history::{self, Record};
use crate::lifecycle::{Proposal, archive, cycle};
use crate::settings::Settings;
use crate::{adepts, stamp};

/// A change that has been asked for.
pub(super) struct Request<'a> {
    pub(super) options: Options,
    pub(super) answers: Answers,
    /// What the history should say beyond the plan.
    pub(super) record: Record,
    pub(super) planner: &'a dyn Fn(&mut Proposal) -> Result<()>,
}

impl<'a> Request<'a> {
    pub(super) fn new(options: Options, planner: &'a dyn Fn(&mut Proposal) -> Result<()>) -> Self {
        Self { options, answers: options.answers(), record: Record::default(), planner }
    }
}

/// A plan that has passed the consent gate. Nothing else is ever applied.
struct Agreed {
    record: Record,
    arrivals: Vec<(PathBuf, Arrival)>,
    report: Report,
    now: Timestamp,
}

impl Skillkeep {
    /// A dry run takes no lock, because taking it would write.
    pub(super) fn lock_unless_dry(&self, options: Options) -> Result<Option<WriteLock>> {
        (!options.dry_run).then(|| self.lock()).transpose()
    }

    pub(super) fn change(
        &self,
        options: Options,
        activity: &str,
        plan: impl Fn(&mut Proposal) -> Result<()>,
    ) -> Result<Outcome> {
        let outcome = self
            .lock_unless_dry(options)
            .and_then(|lock| self.change_holding(lock.as_ref(), &Request::new(options, &plan)));
        outcome.map_err(|failure| failure.during(activity))
    }

    /// A change to the markers of these skills or bundles, for which a large library is read only in part.
    pub(super) fn switch(
        &self,
        ids: &[impl AsRef<str>],
        options: Options,
        activity: &str,
        plan: impl Fn(&mut Proposal) -> Result<()>,
    ) -> Result<Outcome> {
        let switch = || {
            let lock = self.lock_unless_dry(options)?;
            self.change_from(self.scan_around(ids)?, lock.as_ref(), &Request::new(options, &plan))
        };
        switch().map_err(|failure| failure.during(activity))
    }

    pub(super) fn change_holding(&self, lock: Option<&WriteLock>, request: &Request) -> Result<Outcome> {
        self.change_from(self.scan()?, lock, request)
    }

    fn change_from(
        &self,
        mut before: Arc<Inventory>,
        lock: Option<&WriteLock>,
        request: &Request,
    ) -> Result<Outcome> {
        let (mut planned, mut notes) = (self.plan(&before, request)?, Vec::new());
        // What happened outside must not be taken for part of this operation, and an edit in a view belongs to
        // the folder that is about to be moved. Both are taken in once: a busy program would never let us finish.
        if let (Some(lock), Ok(agreed)) = (lock, &planned)
            && self.raises_events(&agreed.record)
        {
            let whole = if before.scope.is_some() { self.scan()? } else { Arc::clone(&before) };
            let events = cycle::run(lock, &whole, false, agreed.now)?.events;
            notes = self.collect_edits(lock)?;
            if before.scope.is_some() || !events.is_empty() || !notes.is_empty() {
                before = self.scan()?;
                planned = self.plan(&before, request)?;
            }
        }
        let mut report = match (planned, lock) {
            (Err(question), _) => return Ok(Outcome::Undecided(*question)),
            (Ok(agreed), None) => self.foresee(&before, agreed)?,
            (Ok(agreed), Some(lock)) => self.apply(lock, &before, agreed, request.options.seen)?,
        };
        report.notes.extend(notes);
        Ok(report.into())
    }

    /// Makes the plan, and puts it to the consent gate.
    fn plan(&self, before: &Inventory, request: &Request) -> Result<Result<Agreed, Box<Decision>>> {
        // Read first: settings that cannot be understood must stop us before anything is written.
        let (settings, now) = (self.library_settings()?, Timestamp::now());
        let mut proposal = Proposal::new(&self.layout, before, now);
        (request.planner)(&mut proposal)?;
        let Proposal {
            plan,
            summary,
            ids,
            impact,
            notes,
            needs,
            undoes,
            failures,
            connections,
            claims,
            projects,
            mut stakes,
            ..
        } = proposal;
        stakes.add_impact(&impact, before);
        Ok(stakes.decide(request.answers, &settings).map(|approvals| {
            let ((steps, arrivals), dry_run) = (plan.into_parts(), request.options.dry_run);
            let mut report = Report {
                summary: summary.clone(),
                failures,
                dry_run,
                ids,
                impact,
                notes,
                needs,
                ..Report::default()
            };
            report.add_steps(&self.layout, &steps);
            let record = Record {
                summary,
                undoes,
                steps,
                connections,
                claims,
                approvals,
                projects,
                ..request.record.clone()
            };
            Agreed { record, arrivals, report, now }
        }))
    }

    fn raises_events(&self, record: &Record) -> bool {
        !record.steps.iter().all(|step| is_switch(&self.layout, step))
    }

    fn foresee(
        &self,
        before: &Inventory,
        Agreed { record, arrivals, mut report, .. }: Agreed,
    ) -> Result<Report> {
        let after = forecast::after(&self.layout, before, &record.steps, &arrivals);
        let mut scene = self.scene_with(&after, |settings| {
            settings.workplaces.extend(self.layout.workplaces.iter().cloned());
            settings.handled_folders.extend(self.layout.outposts.iter().cloned());
            record.settle(settings);
        })?;
        scene.foreseen = &record.steps;
        if record.steps.iter().any(Step::is_move) {
            report.notes.extend(self.left_behind(before, &after)?);
        }
        report.add_mounts(&scene.plan());
        // What the steps themselves replace is in nobody's way.
        let replaced: HashSet<PathBuf> =
            record.steps.iter().map(|step| self.layout.absolute(step.paths().0)).collect();
        report.conflicts.retain(|conflict| !replaced.contains(&conflict.path));
        Ok(report)
    }

    fn apply(&self, lock: &WriteLock, before: &Inventory, agreed: Agreed, seen: bool) -> Result<Report> {
        let Agreed { record, arrivals, mut report, now } = agreed;
        if record.steps.is_empty() && !record.changes_settings() {
            report.add_mounts(&self.update_mounts(lock, before)?);
            return Ok(report);
        }
        if record.changes_settings() {
            self.update_library_settings(|settings| {
                settings.pending = Some(record.settings_digest(&stamp::iso(now)))
            })?;
        }
        let committed =
            arrival::assemble(lock, &arrivals).and_then(|()| history::commit(lock, record.clone(), now));
        if !journal::is_pending(&self.layout) {
            arrival::sweep(lock)
                .unwrap_or_else(|failure| tracing::warn!(%failure, "cannot sweep up after an install"));
        }
        report.operation = Some(committed?).filter(|_| !record.permanent);
        report.notes.extend(adepts::journals::follow_in_git(&self.host, &record.steps));
        let events_seen = self.raises_events(&record).then_some(seen);
        if let Err(failure) =
            self.settle_settings(lock).and_then(|()| self.follow_up(lock, before, events_seen, &mut report))
        {
            report.notes.push(format!(
                "it is done, but the mounts and events may lag until the next change: {failure}"
            ));
        }
        Ok(report)
    }

    /// The settings are outside the journal, so they follow the history: at once, or after a kill at the next lock.
    pub(super) fn settle_settings(&self, lock: &WriteLock) -> Result<()> {
        let Some(pending) = self.library_settings().ok().and_then(|settings| settings.pending) else {
            Settings::sweep(&self.host);
            return Ok(());
        };
        let done = history::newest(&lock.layout)?
            .filter(|record| record.settings_digest(&record.timestamp) == pending);
        self.update_library_settings(|settings| {
            settings.pending = None;
            done.iter().for_each(|record| record.settle(settings));
        })
    }

    fn follow_up(
        &self,
        lock: &WriteLock,
        before: &Inventory,
        events_seen: Option<bool>,
        report: &mut Report,
    ) -> Result<()> {
        let after = self.scan_again(before)?;
        report.add_mounts(&self.update_mounts(lock, &after)?);
        if let Some(seen) = events_seen {
            report.notes.extend(self.left_behind(before, &after)?);
            let touched: HashSet<&str> = report.ids.iter().map(|id| split_id(id).0).collect();
            let (settings, bundles) = (self.library_settings()?, after.bundles.iter());
            let waiting = bundles.filter(|bundle| {
                touched.contains(bundle.id.as_str()) && !settings.approves_all(&after, bundle)
            });
            let reminder = approvals::reminder(&Vec::from_iter(waiting.map(|bundle| bundle.id.clone())));
            report.notes.extend(reminder);
            report.events = cycle::run(lock, &after, seen, Timestamp::now())?.events;
        }
        archive::empty_trash(lock)
    }
}

/// Switches are the everyday change and raise no event, so they skip the cycle.
fn is_switch(layout: &Layout, step: &Step) -> bool {
    let path = step.paths().0;
    !step.is_move()
        && (path.ends_with(DISABLED)
            || path.ends_with(PROJECT_ONLY)
            || file_name(path.as_ref()).contains(&disabled_for(""))
            || layout
                .absolute(path)
                .iter()
                .any(|part| crate::library::markers::is_shadow(&part.to_string_lossy())))
}
