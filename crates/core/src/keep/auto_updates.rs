//! Updates that apply themselves, and the daily look for updates.

use super::Skillkeep;
use crate::changes::report::{Options, Outcome};
use crate::disk::layout::AUTO_UPDATE;
use crate::error::{Error, Result};
use crate::install::commit::{Acceptance, Occasion};
use crate::install::outdated::{self, UpdateCheck, UpdateStatus};
use crate::library::provenance::Provenance;
use crate::library::resolve::Item;
use crate::plans::markers::remove_marker;
use crate::settings::Preferences;
use crate::sources::progress::Progress;
use crate::words::listed;

const BETWEEN_CHECKS: jiff::SignedDuration = jiff::SignedDuration::from_hours(24);
const BETWEEN_RETRIES: jiff::SignedDuration = jiff::SignedDuration::from_hours(1);

/// What a look in the background has come to.
#[derive(Debug, Default)]
pub(crate) struct UpdateNews {
    /// The updates that wait, and were not known before.
    pub(crate) available: Vec<UpdateCheck>,
    /// The ids of what has updated itself.
    pub(crate) applied: Vec<String>,
}

/// # Updating without asking
impl Skillkeep {
    /// Lets installed bundles and lone skills take the updates that need no review, or stops that.
    pub fn set_auto_update(&self, ids: &[impl AsRef<str>], is_on: bool, options: Options) -> Result<Outcome> {
        self.change_switches(options, "switching automatic updates", |proposal| {
            for (item, _) in proposal.inventory.installed_among(ids)? {
                let marker = item.path().join(AUTO_UPDATE);
                match is_on {
                    true if proposal.plan.exists(&marker) => {}
                    true => proposal.plan.create_file(&marker, "")?,
                    false => remove_marker(&mut proposal.plan, item, AUTO_UPDATE)?,
                }
                proposal.ids.push(item.id().to_owned());
            }
            let state = if is_on { "on" } else { "off" };
            proposal.summary = format!("Turned automatic updates {state} for {}", listed(&proposal.ids));
            Ok(())
        })
    }

    /// Among these installed bundles and skills, or among all, updates those that are set to update themselves,
    /// if the update needs no review. The report's notes say why each of the others waits.
    pub fn apply_auto_updates(
        &self,
        ids: &[impl AsRef<str>],
        options: Options,
        progress: &Progress,
    ) -> Result<Outcome> {
        let (inventory, options) = (self.inventory()?, Options { consent: false, ..options });
        let items =
            inventory.installed_among(ids)?.into_iter().filter(|(item, _)| item.markers().has(AUTO_UPDATE));
        let ids = Vec::from_iter(items.map(|(item, _)| item.id()));
        let updates = (!ids.is_empty()).then(|| self.stage_updates(&ids, options, progress)).transpose()?;
        let Some(stage) = updates.as_ref().and_then(|updates| updates.stage.as_ref()) else {
            return self.change_switches(options, "updating", |proposal| {
                proposal
                    .failures
                    .extend(updates.iter().flat_map(|it| &it.checks).filter_map(UpdateCheck::failure));
                proposal.summary = "Nothing was updated".to_owned();
                proposal.notes.extend(ids.is_empty().then(|| {
                    "nothing is set to update itself; run `skillkeep auto-update ID` first".to_owned()
                }));
                Ok(())
            });
        };
        match self.commit_with(&stage.stage, &Acceptance::default(), options, Occasion::Unattended) {
            done @ Ok(Outcome::Done(_)) => done,
            other => {
                self.discard(&stage.stage, options).ok();
                other
                    .and(Err(Error::state("the updates need a decision").with_help("run `skillkeep update`")))
            }
        }
    }

    /// Checks what has not been checked for a day, if the user has asked for background checks or it updates
    /// itself, and applies what may be applied.
    pub(crate) fn check_for_updates_if_due(&self, progress: &Progress) -> Result<UpdateNews> {
        let checks_all = Preferences::load(&self.workspace.host)?.check_updates;
        if !checks_all && !outdated::any_updates_itself(&self.workspace.layout) {
            return Ok(UpdateNews::default());
        }
        let (inventory, now) = (self.inventory()?, jiff::Timestamp::now());
        let known = outdated::remembered(&self.workspace.layout, &inventory);
        let is_due = |item: Item, own: &Provenance| {
            let last = known.iter().find(|check| check.id == item.id());
            let has_failed = last.is_some_and(|check| check.status == UpdateStatus::CouldNotCheck);
            let wait = if has_failed { BETWEEN_RETRIES } else { BETWEEN_CHECKS };
            let then = last.map_or(&own.updated_at, |check| &check.checked_at).parse().ok();
            then.is_none_or(|then| now.duration_since(then).abs() >= wait)
        };
        let wanted = inventory.installed().filter(|(item, _)| checks_all || item.markers().has(AUTO_UPDATE));
        let due: Vec<&str> =
            wanted.filter(|(item, own)| is_due(*item, own)).map(|(item, _)| item.id()).collect();
        let mut available = if due.is_empty() { Vec::new() } else { self.outdated(&due, progress)? };
        available.retain(|check| check.status == UpdateStatus::UpdateAvailable);
        let updates_itself =
            |id: &&String| inventory.item(id).is_some_and(|item| item.markers().has(AUTO_UPDATE));
        let ids = Vec::from_iter(available.iter().map(|check| &check.id).filter(updates_itself));
        let applied =
            match (!ids.is_empty()).then(|| self.apply_auto_updates(&ids, Options::default(), progress)) {
                Some(Ok(Outcome::Done(report))) => report.ids,
                other => {
                    other
                        .and_then(Result::err)
                        .inspect(|failure| tracing::info!(%failure, "cannot apply updates"));
                    Vec::new()
                }
            };
        let was_known = |check: &UpdateCheck| {
            known.iter().any(|old| {
                (&old.id, old.status, &old.latest_version) == (&check.id, check.status, &check.latest_version)
            })
        };
        available.retain(|check| !applied.contains(&check.id) && !was_known(check));
        Ok(UpdateNews { available, applied })
    }
}
