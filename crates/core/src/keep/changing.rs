//! How the methods enter the path of a change, and what features add to its report.

use std::collections::HashSet;

use super::Skillkeep;
use crate::adepts::journals;
use crate::changes::report::{Options, Outcome};
use crate::changes::transaction::{Applied, Extent, Request};
use crate::consent;
use crate::disk::lock::WriteLock;
use crate::disk::step::Step;
use crate::error::Result;
use crate::library::model::{Inventory, split_id};
use crate::library::partial::Scan;
use crate::plans::Proposal;

impl Skillkeep {
    /// A change to files and folders. `activity` names it in an error, as in "renaming".
    pub(super) fn change(
        &self,
        options: Options,
        activity: &str,
        plan: impl Fn(&mut Proposal) -> Result<()>,
    ) -> Result<Outcome> {
        self.lock_and_change(activity, &Request::new(options, &plan))
    }

    /// A change to nothing but switches and settings.
    pub(super) fn change_switches(
        &self,
        options: Options,
        activity: &str,
        plan: impl Fn(&mut Proposal) -> Result<()>,
    ) -> Result<Outcome> {
        self.lock_and_change(activity, &Request { extent: Extent::Switches, ..Request::new(options, &plan) })
    }

    /// A change to the switches of these skills or bundles alone.
    pub(super) fn switch(
        &self,
        ids: &[impl AsRef<str>],
        options: Options,
        activity: &str,
        plan: impl Fn(&mut Proposal) -> Result<()>,
    ) -> Result<Outcome> {
        let ids = Vec::from_iter(ids.iter().map(AsRef::as_ref));
        self.lock_and_change(
            activity,
            &Request { extent: Extent::SwitchesOf(&ids), ..Request::new(options, &plan) },
        )
    }

    pub(super) fn lock_and_change(&self, activity: &str, request: &Request) -> Result<Outcome> {
        let lock = self.workspace.lock_unless_dry(request.options);
        let outcome = lock.and_then(|lock| self.change_holding(lock.as_ref(), request));
        outcome.map_err(|failure| failure.during(activity))
    }

    /// For a caller that needs the lock for something else first.
    pub(super) fn change_holding(&self, lock: Option<&WriteLock>, request: &Request) -> Result<Outcome> {
        self.change_and_then(lock, request, |_| Ok(Vec::new()))
    }

    /// `then` gets the change once it is made, while the lock is still held, and returns more notes for its report.
    pub(super) fn change_and_then(
        &self,
        lock: Option<&WriteLock>,
        request: &Request,
        then: impl FnOnce(&Applied) -> Result<Vec<String>>,
    ) -> Result<Outcome> {
        let mut applied = match self.workspace.change(lock, request)? {
            Ok(applied) => applied,
            Err(question) => return Ok(Outcome::Undecided(*question)),
        };
        if lock.is_some() {
            applied.report.notes.extend(journals::follow_in_git(&self.workspace.host, &applied.steps));
        }
        for notes in [self.consequences(&applied, request), then(&applied)] {
            applied.report.notes.extend(notes.unwrap_or_else(|failure| vec![failure.message]));
        }
        Ok(applied.report.into())
    }

    /// What a change to content means for projects, profiles and approvals.
    fn consequences(&self, applied: &Applied, request: &Request) -> Result<Vec<String>> {
        let after = applied.after.as_ref().and_then(Scan::whole);
        let Some((before, after)) = applied.before.whole().zip(after) else { return Ok(Vec::new()) };
        match (request.extent, request.options.dry_run) {
            (Extent::Content, false) if !applied.steps.is_empty() => {
                let mut notes = self.left_behind(before, after, &applied.steps)?;
                notes.extend(self.approval_reminder(&applied.report.ids, after)?);
                Ok(notes)
            }
            (Extent::Content, true) if applied.steps.iter().any(Step::is_move) => {
                self.left_behind(before, after, &applied.steps)
            }
            _ => Ok(Vec::new()),
        }
    }

    fn approval_reminder(&self, ids: &[String], inventory: &Inventory) -> Result<Option<String>> {
        let (touched, settings) =
            (HashSet::<&str>::from_iter(ids.iter().map(|id| split_id(id).0)), self.workspace.settings()?);
        let waiting = inventory.bundles.iter().filter(|bundle| {
            touched.contains(bundle.id.as_str()) && !settings.approves_all(inventory, bundle)
        });
        Ok(consent::reminder(&Vec::from_iter(waiting.map(|bundle| bundle.id.clone()))))
    }
}
