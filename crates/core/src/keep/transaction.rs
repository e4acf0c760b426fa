//! The one path that every change to the library takes: lock, scan, plan, ask, apply, mount.

use jiff::Timestamp;

use super::report::{Decision, Options, Outcome, Report};
use super::{Skillkeep, forecast};
use crate::disk::layout::{DISABLED, Layout, PROJECT_ONLY, disabled_for, file_name};
use crate::disk::lock::WriteLock;
use crate::disk::step::Step;
use crate::disk::{arrival, journal};
use crate::error::Result;
use crate::library::model::Inventory;
use crate::lifecycle::history::{self, Record};
use crate::lifecycle::{Proposal, archive, cycle};
use crate::settings::Settings;
use crate::{adepts, stamp};

impl Skillkeep {
    /// A dry run takes no lock, because taking it would write.
    pub(super) fn lock_unless_dry(&self, options: Options) -> Result<Option<WriteLock>> {
        (!options.dry_run).then(|| self.lock()).transpose()
    }

    pub(super) fn change(
        &self,
        options: Options,
        activity: &str,
        plan: impl Fn(&mut Proposal) -> Result<Option<Decision>>,
    ) -> Result<Outcome> {
        let outcome = self
            .lock_unless_dry(options)
            .and_then(|lock| self.change_holding(lock.as_ref(), options, Record::default(), plan));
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
        self.switch_or_ask(ids, options, activity, |proposal| plan(proposal).map(|()| None))
    }

    pub(super) fn switch_or_ask(
        &self,
        ids: &[impl AsRef<str>],
        options: Options,
        activity: &str,
        plan: impl Fn(&mut Proposal) -> Result<Option<Decision>>,
    ) -> Result<Outcome> {
        let switch = || {
            let lock = self.lock_unless_dry(options)?;
            let before = self.scan_around(ids)?;
            self.change_from(&before, lock.as_ref(), options, Record::default(), &plan)
        };
        switch().map_err(|failure| failure.during(activity))
    }

    /// `record` holds what the history should say beyond the plan.
    pub(super) fn change_holding(
        &self,
        lock: Option<&WriteLock>,
        options: Options,
        record: Record,
        planner: impl Fn(&mut Proposal) -> Result<Option<Decision>>,
    ) -> Result<Outcome> {
        self.change_from(&*self.scan()?, lock, options, record, &planner)
    }

    fn change_from(
        &self,
        before: &Inventory,
        lock: Option<&WriteLock>,
        options: Options,
        record: Record,
        planner: &dyn Fn(&mut Proposal) -> Result<Option<Decision>>,
    ) -> Result<Outcome> {
        // Read first: settings that cannot be understood must stop us before anything is written.
        let settings = self.library_settings()?;
        let now = Timestamp::now();
        let mut proposal = Proposal::new(&self.layout, before, now);
        if let Some(question) = planner(&mut proposal)? {
            return Ok(Outcome::Undecided(question));
        }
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
            mut approvals,
            projects,
            ..
        } = proposal;
        approvals.retain(|approval| {
            approval.granted != settings.is_approved(&approval.bundle, Some(&approval.digest))
        });
        if impact.breaks_something() && !options.consent && !options.dry_run {
            let empty_bundles = impact.bundles.iter().filter(|bundle| before.skills_of(bundle).is_empty());
            let dependents = impact.required.iter().chain(empty_bundles).cloned().collect();
            return Ok(Outcome::Undecided(Decision::Dependents { dependents, impact }));
        }

        let (steps, arrivals) = plan.into_parts();
        let planned =
            Record { summary, undoes, steps, connections, claims, approvals, projects, ..record.clone() };
        let (steps, changes_settings) = (&planned.steps, planned.changes_settings());
        let mut report = Report {
            summary: planned.summary.clone(),
            failures,
            dry_run: options.dry_run,
            ids,
            impact,
            notes,
            needs,
            ..Report::default()
        };
        report.add_steps(&self.layout, steps);
        let Some(lock) = lock else {
            let after = forecast::after(&self.layout, before, steps, &arrivals);
            let mut scene = self.scene_with(&after, |settings| {
                settings.workplaces.extend(self.layout.workplaces.iter().cloned());
                settings.handled_folders.extend(self.layout.outposts.iter().cloned());
                planned.settle(settings);
            })?;
            scene.foreseen = steps;
            if steps.iter().any(Step::is_move) {
                report.notes.extend(self.left_behind(before, &after)?);
            }
            report.add_mounts(&scene.plan());
            // What the steps themselves replace is in nobody's way.
            report.conflicts.retain(|conflict| {
                !steps.iter().any(|step| self.layout.absolute(step.paths().0) == conflict.path)
            });
            return Ok(report.into());
        };
        if steps.is_empty() && !changes_settings {
            report.add_mounts(&self.update_mounts(lock, before)?);
            return Ok(report.into());
        }

        let raises_events = !steps.iter().all(|step| is_switch(&self.layout, step));
        // What happened outside must not be taken for part of this operation. Recording it needs
        // the whole library and moves markers, so the plan is then made again.
        if raises_events
            && (before.scope.is_some() || !cycle::run(lock, before, false, now)?.events.is_empty())
        {
            return self.change_from(&*self.scan()?, Some(lock), options, record, planner);
        }
        // An edit in a view belongs to the folder that is about to be moved or replaced.
        if raises_events && let notes @ [_, ..] = &self.collect_edits(lock)?[..] {
            let mut outcome = self.change_from(&*self.scan()?, Some(lock), options, record, planner)?;
            if let Outcome::Done(report) = &mut outcome {
                report.notes.extend_from_slice(notes);
            }
            return Ok(outcome);
        }
        if changes_settings {
            self.update_library_settings(|settings| {
                settings.pending = Some(planned.settings_digest(&stamp::iso(now)))
            })?;
        }
        let committed =
            arrival::assemble(lock, &arrivals).and_then(|()| history::commit(lock, planned.clone(), now));
        if !journal::is_pending(&self.layout) {
            arrival::sweep(lock)
                .unwrap_or_else(|failure| tracing::warn!(%failure, "cannot sweep up after an install"));
        }
        report.operation = Some(committed?).filter(|_| !planned.permanent);
        report.notes.extend(adepts::journals::follow_in_git(&self.host, steps));
        if let Err(failure) = self
            .settle_settings(lock)
            .and_then(|()| self.follow_up(lock, before, raises_events.then_some(options.seen), &mut report))
        {
            report.notes.push(format!(
                "it is done, but the mounts and events may lag until the next change: {failure}"
            ));
        }
        Ok(report.into())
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
