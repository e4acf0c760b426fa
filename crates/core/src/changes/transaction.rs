//! The path that every change to the library takes.

use std::collections::HashSet;
use std::path::PathBuf;

use jiff::Timestamp;

use super::history::Record;
use super::outside::cycle;
use super::outside::events::Cause;
use super::report::{Options, Report};
use super::{Workspace, forecast, mounting};
use crate::consent::Answers;
use crate::consent::decision::Decision;
use crate::disk::arrival::Arrival;
use crate::disk::journal;
use crate::disk::lock::WriteLock;
use crate::disk::step::Step;
use crate::error::Result;
use crate::library::partial::Scan;
use crate::lifecycle::archive;
use crate::mount::{MountInputs, handover};
use crate::plans::Proposal;

const LAGGING: &str =
    "the change was made, but agents' folders and events may be out of date until the next change";

/// A change that has been asked for.
pub(crate) struct Request<'a> {
    pub(crate) options: Options,
    pub(crate) extent: Extent<'a>,
    pub(crate) answers: Answers,
    pub(crate) cause: Cause,
    /// What the history should say beyond the plan.
    pub(crate) record: Record,
    pub(crate) planner: &'a dyn Fn(&mut Proposal) -> Result<()>,
}

/// What a change may touch, which decides how much is read for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent<'a> {
    /// Files and folders, so that it may raise events.
    Content,
    /// Only switches and settings.
    Switches,
    /// Only the switches of these skills or bundles. A large library is read in part.
    SwitchesOf(&'a [&'a str]),
}

impl<'a> Request<'a> {
    pub(crate) fn new(options: Options, planner: &'a dyn Fn(&mut Proposal) -> Result<()>) -> Self {
        Self {
            options,
            extent: Extent::Content,
            answers: options.answers(),
            cause: if options.seen { Cause::Watched } else { Cause::User },
            record: Record::default(),
            planner,
        }
    }
}

/// A plan that has passed the consent gate. Nothing else is ever committed.
pub(super) struct Agreed {
    pub(super) record: Record,
    pub(super) arrivals: Vec<(PathBuf, Arrival)>,
    pub(super) now: Timestamp,
}

/// A change that was made, or in a dry run, would be.
pub(crate) struct Applied {
    pub(crate) report: Report,
    pub(crate) steps: Vec<Step>,
    pub(crate) before: Scan,
    /// `None` if the change was committed, but the library could not be read or mounted afterwards.
    pub(crate) after: Option<Scan>,
}

impl Workspace {
    /// Makes one change, with two scans and one mount pass, or returns the question that the user must answer
    /// first. The caller has taken the lock, unless it is a dry run.
    pub(crate) fn change(
        &self,
        lock: Option<&WriteLock>,
        request: &Request,
    ) -> Result<Result<Applied, Box<Decision>>> {
        let changed = self.run_steps(lock, request);
        lock.inspect(|lock| self.mount_after_early_stop(lock));
        changed
    }

    fn run_steps(
        &self,
        lock: Option<&WriteLock>,
        request: &Request,
    ) -> Result<Result<Applied, Box<Decision>>> {
        let before = self.take_in_and_scan(lock, request.extent)?;
        let mut proposal = Proposal::new(&self.layout, before.inventory(), Timestamp::now());
        (request.planner)(&mut proposal)?;
        let (agreed, mut report) = match self.ask(proposal, request)? {
            Ok(agreed) => agreed,
            Err(question) => return Ok(Err(question)),
        };
        let Some(lock) = lock else {
            let after = Some(self.forecast(&before, &agreed, &mut report)?);
            return Ok(Ok(Applied { report, steps: agreed.record.steps, before, after }));
        };
        report.operation = self.commit(lock, before.inventory(), &agreed)?;
        let after = match self.mount_and_report(lock, &before, request, &mut report) {
            Ok(after) => Some(after),
            Err(failure) if agreed.record.is_empty() => return Err(failure),
            // What has been committed must not be reported as a failure.
            Err(failure) => {
                report.notes.push(format!("{LAGGING}: {failure}"));
                None
            }
        };
        Ok(Ok(Applied { report, steps: agreed.record.steps, before, after }))
    }

    /// An edit that was taken in stays so, even if the change then fails or waits for an answer. It may have
    /// added a hook, so the mounts must follow it. Its note is still on the lock only if no mount pass has run.
    fn mount_after_early_stop(&self, lock: &WriteLock) {
        if lock.has_notes() && !journal::is_pending(&self.layout) {
            let notes = self.refresh(Some(lock)).map(|(_, mounts)| mounts.notes);
            self.add_notices(notes.unwrap_or_else(|failure| vec![failure.message]));
        }
        self.add_notices(lock.take_notes());
    }

    /// Edits are collected first, because their folder may be about to move. Outside changes are recorded
    /// first, so that they are not mistaken for part of this change. A switch moves nothing and raises no
    /// event, so it skips both.
    fn take_in_and_scan(&self, lock: Option<&WriteLock>, extent: Extent) -> Result<Scan> {
        match (extent, lock) {
            (Extent::SwitchesOf(ids), _) => self.scan_around(ids),
            (Extent::Switches, _) | (Extent::Content, None) => self.scan().map(Scan::Whole),
            (Extent::Content, Some(lock)) => {
                self.take_in_edits(lock, None)?;
                let inventory = self.scan()?;
                cycle::run(lock, &inventory, Cause::Outside, Timestamp::now())?;
                Ok(Scan::Whole(inventory))
            }
        }
    }

    /// Puts a proposal to the consent gate.
    fn ask(&self, proposal: Proposal, request: &Request) -> Result<Result<(Agreed, Report), Box<Decision>>> {
        let Proposal {
            inventory, plan, now, summary, ids, impact, notes, needs, failures, mut consent, ..
        } = proposal;
        consent.add_impact(&impact, inventory);
        Ok(consent.decide(request.answers, &self.settings()?).map(|approvals| {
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
                steps,
                approvals,
                undoes: proposal.undoes,
                connections: proposal.connections,
                claims: proposal.claims,
                projects: proposal.projects,
                takeovers: proposal.takeovers,
                ..request.record.clone()
            };
            (Agreed { record, arrivals, now }, report)
        }))
    }

    fn mount_and_report(
        &self,
        lock: &WriteLock,
        before: &Scan,
        request: &Request,
        report: &mut Report,
    ) -> Result<Scan> {
        self.apply_pending_settings(lock)?;
        let (after, mounts) = self.refresh_like(lock, before)?;
        report.add_mounts(&mounts);
        if let (Extent::Content, Some(inventory)) = (request.extent, after.whole()) {
            report.events = cycle::run(lock, inventory, request.cause, Timestamp::now())?.events;
        }
        archive::empty_trash(lock).map(|()| after)
    }

    /// What committing and mounting would do.
    fn forecast(&self, before: &Scan, agreed: &Agreed, report: &mut Report) -> Result<Scan> {
        let Agreed { record, arrivals, .. } = agreed;
        let after =
            before.replaced_by(forecast::after(&self.layout, before.inventory(), &record.steps, arrivals));
        let inputs = self.mount_inputs_with(after.inventory(), |settings| {
            settings.user_folders.extend(self.layout.user_folders.iter().cloned());
            settings.handled_folders.extend(self.layout.agent_folders.iter().cloned());
            record.apply_to(settings);
        })?;
        let inputs = MountInputs { partial: after.partial(), ..inputs };
        let mounts = mounting::plan_after(&inputs, &record.steps);
        report.add_mounts(&mounts);
        report.notes.extend(handover::forecast(&inputs, &mounts));
        // Something that the steps themselves replace is not a conflict.
        let replaced: HashSet<PathBuf> =
            record.steps.iter().map(|step| self.layout.absolute(step.paths().0)).collect();
        report.conflicts.retain(|conflict| !replaced.contains(&conflict.path));
        Ok(after)
    }
}
