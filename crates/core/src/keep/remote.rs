//! The calls that keep a library the same on several machines.

use std::cell::RefCell;

use serde::Serialize;

use super::Skillkeep;
use super::installs::CHECKER;
use crate::changes::history::Record;
use crate::changes::report::{Options, Outcome};
use crate::changes::transaction::Request;
use crate::consent::syncing::SyncAnswers;
use crate::disk::layout::THIS_MACHINE;
use crate::disk::lock;
use crate::error::{Error, ErrorCode, Result};
use crate::library::model::Inventory;
use crate::lifecycle::switches;
use crate::plans::Proposal;
use crate::plans::markers::set_marker;
use crate::remote::address;
use crate::remote::record::{self, SyncRecord};
use crate::remote::repository::Repository;
use crate::remote::sync::{Outgoing, Sync};
use crate::settings::LibrarySettings;
use crate::sources::progress::Progress;
use crate::words::listed;

/// The git repository that a library is synced with.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Remote {
    /// Its address.
    pub url: String,
    /// Whether the app and `skillkeep watch` sync by themselves.
    pub auto: bool,
    /// When a sync last finished.
    pub synced_at: Option<String>,
    /// Why the last sync did not finish.
    pub problem: Option<String>,
    /// The ids of what has a switch for this machine alone.
    pub own_switches: Vec<String>,
}

/// What has changed since the last sync, by the ids of skills and bundles, or in words.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RemoteChanges {
    /// On this machine.
    pub outgoing: Vec<String>,
    /// In the remote.
    pub incoming: Vec<String>,
}

/// Why a sync is made.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Occasion {
    Asked,
    Cloning,
    Automatic,
}

/// # Several machines
impl Skillkeep {
    /// The library's remote, if it has one. It uses no network.
    pub fn remote(&self) -> Result<Option<Remote>> {
        Ok(self.remote_with(&self.workspace.settings()?, &*self.inventory()?))
    }

    /// Sets the git repository to sync with, or forgets it. Nothing is sent until the first sync.
    pub fn set_remote(&self, url: Option<&str>, options: Options) -> Result<Option<String>> {
        let url = url.map(|url| address::parse(&self.workspace.host, url)).transpose()?;
        if !options.dry_run {
            self.workspace.update_settings(|settings| {
                // What was agreed to for one place is not sent to another unasked.
                settings.syncs_by_itself &= settings.remote == url;
                settings.remote.clone_from(&url);
            })?;
        }
        Ok(url)
    }

    /// Lets the app and `skillkeep watch` sync by themselves, or stops that.
    pub fn set_auto_sync(&self, is_on: bool, options: Options) -> Result<()> {
        self.remote_address()?;
        match options.dry_run {
            true => Ok(()),
            false => self.workspace.update_settings(|settings| settings.syncs_by_itself = is_on),
        }
    }

    /// Fetches, and says what a sync would have to bring together.
    pub fn remote_changes(&self, progress: &Progress) -> Result<RemoteChanges> {
        let (address, answers) = (self.remote_address()?, SyncAnswers::default());
        self.with_fetched(&address, &answers, Occasion::Asked, Options::default(), progress, |sync| {
            let [outgoing, incoming] = sync.differences(&self.workspace.layout)?;
            Ok(RemoteChanges { outgoing, incoming })
        })
    }

    /// Fetches, merges what has arrived in one operation, mounts, and sends this machine's changes.
    pub fn sync_remote(
        &self,
        answers: &SyncAnswers,
        options: Options,
        progress: &Progress,
    ) -> Result<Outcome> {
        self.sync_with(&self.remote_address()?, answers, Occasion::Asked, options, progress)
    }

    /// Brings in the library at this address, and makes that the remote. It sends nothing.
    pub fn clone_remote(
        &self,
        url: &str,
        answers: &SyncAnswers,
        options: Options,
        progress: &Progress,
    ) -> Result<Outcome> {
        let address = address::parse(&self.workspace.host, url)?;
        if let Some(other) = self.workspace.settings()?.remote.filter(|own| *own != address) {
            return Err(Error::state(format!("this library is synced with `{other}` already"))
                .with_help("run `skillkeep remote unset` first, or clone into another library"));
        }
        let outcome = self.sync_with(&address, answers, Occasion::Cloning, options, progress)?;
        if matches!(outcome, Outcome::Done(_)) {
            self.set_remote(Some(&address), options)?;
        }
        Ok(outcome)
    }

    /// Gives skills, parts or bundles a switch that a sync neither sends nor changes, or makes their switch
    /// that of every machine again. With `turn`, they are also switched on or off.
    pub fn set_own_switch(
        &self,
        ids: &[impl AsRef<str>],
        is_own: bool,
        turn: Option<bool>,
        options: Options,
    ) -> Result<Outcome> {
        self.switch(ids, options, "switching", |proposal| {
            let items = proposal.inventory.resolve_all(ids)?;
            items.iter().try_for_each(|item| set_marker(&mut proposal.plan, *item, THIS_MACHINE, is_own))?;
            proposal.ids = items.iter().map(|item| item.id().to_owned()).collect();
            match turn {
                Some(true) => switches::enable(proposal, ids, false)?,
                Some(false) => switches::disable(proposal, ids, None)?,
                None => proposal.summary = format!("The switch of {} now holds", listed(&proposal.ids)),
            }
            proposal.summary += if is_own { " on this machine only" } else { " on every machine" };
            Ok(())
        })
    }

    /// Syncs, if the user has asked for that. Returns whether it tried.
    pub(crate) fn sync_by_itself(&self, progress: &Progress) -> bool {
        let wanted = self.workspace.settings().ok().filter(|settings| settings.syncs_by_itself);
        let Some(address) = wanted.and_then(|settings| settings.remote) else { return false };
        _ = self
            .sync_with(&address, &SyncAnswers::default(), Occasion::Automatic, Options::default(), progress)
            .inspect_err(|failure| tracing::info!(%failure, "cannot sync"));
        true
    }

    pub(super) fn remote_with(&self, settings: &LibrarySettings, inventory: &Inventory) -> Option<Remote> {
        let url = settings.remote.clone()?;
        let SyncRecord { synced_at, problem, .. } =
            SyncRecord::load(&self.workspace.layout).unwrap_or_default();
        let all = inventory.items().chain(inventory.parts.iter().map(crate::library::resolve::Item::Part));
        let own = all.filter(|item| item.markers().has(THIS_MACHINE)).map(|item| item.id().to_owned());
        let own_switches = std::collections::BTreeSet::from_iter(own).into_iter().collect();
        Some(Remote { url, auto: settings.syncs_by_itself, synced_at, problem, own_switches })
    }

    fn remote_address(&self) -> Result<String> {
        self.workspace.settings()?.remote.ok_or_else(|| {
            Error::new(ErrorCode::Config, "this library has no remote")
                .with_help("run `skillkeep remote set URL` first")
        })
    }

    fn sync_with(
        &self,
        address: &str,
        answers: &SyncAnswers,
        occasion: Occasion,
        options: Options,
        progress: &Progress,
    ) -> Result<Outcome> {
        let outcome = self.with_fetched(address, answers, occasion, options, progress, |sync| {
            let outgoing = RefCell::new(Outgoing::default());
            let plan =
                |proposal: &mut Proposal| sync.plan(proposal).map(|planned| *outgoing.borrow_mut() = planned);
            let record = Record { automatic: occasion == Occasion::Automatic, ..Record::default() };
            let mut outcome =
                self.lock_and_change("syncing", &Request { record, ..Request::new(options, &plan) })?;
            let (Outcome::Done(report), outgoing) = (&mut outcome, outgoing.take()) else {
                return Ok(outcome);
            };
            if let Some(Err(mut failure)) =
                (!options.dry_run).then(|| sync.send(&self.workspace.layout, &outgoing, progress))
            {
                if !outgoing.received.is_empty() {
                    failure.message = format!(
                        "changes to {} have arrived, but {}",
                        listed(&outgoing.received),
                        failure.message
                    );
                    self.workspace.add_notices(std::mem::take(&mut report.notes));
                }
                return Err(failure);
            }
            report.summary = summary(&outgoing.received, &outgoing.items);
            Ok(outcome)
        });
        let problem = match &outcome {
            Ok(Outcome::Done(_)) => None,
            Ok(Outcome::Undecided(_)) => Some("it waits for a decision of yours".to_owned()),
            Err(failure) => Some(failure.message.clone()),
        };
        if !options.dry_run && record::folder(&self.workspace.layout).is_dir() {
            _ = self.hold_remote().and_then(|_held| SyncRecord::save(&self.workspace.layout, problem));
        }
        outcome
    }

    /// The network can be slow, so it has a lock of its own, and holds up no change to the library.
    fn hold_remote(&self) -> Result<lock::Held> {
        lock::hold(&self.workspace.layout.runtime().join("remote.lock"), "the sync with the remote")
    }

    fn with_fetched<T>(
        &self,
        address: &str,
        answers: &SyncAnswers,
        occasion: Occasion,
        options: Options,
        progress: &Progress,
        work: impl FnOnce(&Sync) -> Result<T>,
    ) -> Result<T> {
        // The library's lock sets up `runtime/`, and takes back a sync that was killed.
        let is_real = self.workspace.lock_unless_dry(options)?.is_some();
        let _held = is_real.then(|| self.hold_remote()).transpose()?;
        let scratch = (!is_real).then(tempfile::tempdir).transpose();
        let scratch = scratch.map_err(|cause| Error::write(&std::env::temp_dir(), &cause))?;
        let folder = scratch
            .as_ref()
            .map_or_else(|| record::folder(&self.workspace.layout), |it| it.path().join("remote"));
        let repository = &Repository::open(&self.workspace.host, &folder)?;
        work(&Sync {
            tip: repository.fetch(address, progress)?,
            repository,
            address,
            answers,
            sends: occasion != Occasion::Cloning,
            risks_in: CHECKER.risks,
        })
    }
}

fn summary(received: &[String], sent: &[String]) -> String {
    match (received, sent) {
        ([], []) => "The library is in sync".to_owned(),
        (received, []) => format!("Received changes to {}", listed(received)),
        ([], sent) => format!("Sent changes to {}", listed(sent)),
        (received, sent) => {
            format!("Received changes to {}, and sent changes to {}", listed(received), listed(sent))
        }
    }
}
