//! Leaving Skillkeep: agents and projects get copies of all that they have from the library.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Skillkeep;
use crate::agents;
use crate::changes::history::Record;
use crate::changes::report::{Action, Options, Outcome, Report};
use crate::changes::transaction::Request;
use crate::changes::{mounting, undo};
use crate::disk::journal;
use crate::disk::lock::WriteLock;
use crate::error::{Error, Result};
use crate::library::model::Inventory;
use crate::mount::eject::departure::{Departure, require_complete};
use crate::mount::eject::{self, Leaving, place};
use crate::mount::{MountInputs, handover, parts, servers};
use crate::plans::Proposal;
use crate::settings::Ejection;

/// # Ejecting
impl Skillkeep {
    /// Gives these agents, or all if none is named, their own copies of what they have from the library, in
    /// projects too, and disconnects them. They then need neither the library nor Skillkeep.
    pub fn eject(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        let eject = || {
            let known = self.known_agents()?;
            let named = ids.iter().map(|id| agents::find(&known, id.as_ref())).collect::<Result<Vec<_>>>()?;
            self.eject_folders(eject::folders(&self.workspace.settings()?, &named)?, None, options)
        };
        eject().map_err(|failure: Error| failure.during("ejecting"))
    }

    /// Takes back the undo of an eject. Its steps alone would leave the agents without their parts.
    pub(super) fn eject_again(&self, undo: &Record, options: Options) -> Result<Outcome> {
        let connected = undo.connections.iter().filter_map(|change| Some(&change.after.as_ref()?.path));
        let earlier = BTreeSet::from_iter(connected.chain(undo.claims.iter().map(|claim| &claim.folder)));
        let mut folders = eject::folders(&self.workspace.settings()?, &[])?;
        folders.retain(|folder| earlier.contains(folder));
        if folders.is_empty() {
            return Err(undo::refusal(undo, "its agents are no longer connected"));
        }
        self.eject_folders(folders, Some(undo), options)
    }

    fn eject_folders(
        &self,
        folders: Vec<PathBuf>,
        undoes: Option<&Record>,
        options: Options,
    ) -> Result<Outcome> {
        let leaving = Leaving::of(&self.workspace.settings()?, &self.known_agents()?, folders);
        let keep = self.reaching_agent_folders(leaving.all_folders().into_iter(), options)?;
        let lock = keep.workspace.lock_unless_dry(options)?;
        let outcome = keep.eject_holding(lock.as_ref(), &leaving, undoes, options);
        if outcome.is_err() && lock.is_some() && !journal::is_pending(&self.workspace.layout) {
            // The agents are still connected, so this takes back whatever was prepared for them.
            self.workspace.refresh(lock.as_ref()).ok();
        }
        outcome
    }

    fn eject_holding(
        &self,
        lock: Option<&WriteLock>,
        leaving: &Leaving,
        undoes: Option<&Record>,
        options: Options,
    ) -> Result<Outcome> {
        // The copies must be of what the switches say now.
        let (inventory, mounts) = self.workspace.refresh(lock)?;
        require_complete(&mounts, &leaving.agents)?;
        let inputs = self.workspace.mount_inputs(&inventory)?;
        // An agent gets its own copy of a plugin back, instead of copies of the library's.
        let is_leaving = |id: &str| {
            let is_its = |agent: &agents::Agent| leaving.folders.iter().any(|folder| agent.owns(folder));
            inputs.agents.iter().any(|agent| agent.id == id && is_its(agent))
        };
        let returns = handover::due_to(&inputs, is_leaving);
        let given_back = handover::replaced_by(&inputs, &returns);
        let remaining = eject::without(&inventory, &given_back);
        let folder = place::unused(inputs.host, &inputs.settings);
        let ejection = Ejection { folder, agents: leaving.agents.clone(), ..Ejection::default() };
        let ejecting = self.inputs_for_ejecting(&remaining, &ejection)?;
        let mounts = mounting::plan(&ejecting);
        require_complete(&mounts, &leaving.agents)?;
        let departure = Departure::plan(&ejecting, &mounts, &ejection, &leaving.all_folders())?;
        // A dry run gets the same notes from its forecast.
        let notes = lock.map(|lock| handover::give_back(Some(lock), &inputs, &returns));
        lock.map_or(Ok(()), |lock| self.prepare(lock, &remaining, &departure, !given_back.is_empty()))?;
        let plan = |proposal: &mut Proposal| {
            departure.require_approved(proposal.inventory, &inputs.settings)?;
            proposal.notes.extend(notes.iter().flatten().cloned());
            eject::plan(proposal, &inputs.settings, &inputs.agents, leaving, &given_back)?;
            proposal.notes.extend(departure.notes(&inputs));
            if let Some(Record { summary, undoes, .. }) = undoes.map(undo::undo_of) {
                (proposal.summary, proposal.undoes) = (summary, undoes);
            }
            Ok(())
        };
        let mut outcome = self.change_holding(lock, &Request::new(options, &plan))?;
        if let (Outcome::Done(report), None) = (&mut outcome, lock) {
            correct_forecast(report, &departure);
        }
        Ok(outcome)
    }

    fn inputs_for_ejecting<'a>(
        &'a self,
        inventory: &'a Inventory,
        ejection: &'a Ejection,
    ) -> Result<MountInputs<'a>> {
        Ok(MountInputs { ejecting: Some(ejection), ..self.workspace.mount_inputs(inventory)? })
    }

    /// Makes all that the agents have independent of the library, except for the links that steps replace.
    fn prepare(
        &self,
        lock: &WriteLock,
        inventory: &Inventory,
        departure: &Departure,
        loses_plugins: bool,
    ) -> Result<()> {
        let record = &departure.record;
        if departure.needs_folder() || !record.hidden.is_empty() {
            self.workspace.update_settings(|settings| settings.ejections.push(record.clone()))?;
        }
        if departure.needs_folder() {
            departure.write_folder(lock)?;
        }
        if departure.needs_folder() || loses_plugins {
            let mounts = self.workspace.write_mounts(lock, &self.inputs_for_ejecting(inventory, record)?)?;
            require_complete(&mounts, &record.agents)?;
        }
        departure.make_copies(lock)?;
        let (host, layout) = (&self.workspace.host, &self.workspace.layout);
        parts::release(lock, host, layout, &record.agents)?;
        servers::release(lock, host, layout, &record.agents)
    }
}

/// Whether this is the record of undoing an eject.
pub(super) fn is_undo_of_eject(record: &Record) -> bool {
    let only_connects = record.connections.iter().all(|change| change.before.is_none());
    record.undoes.is_some() && record.reaches_agents() && !record.connections.is_empty() && only_connects
}

/// A dry run prepares nothing, so its forecast takes from the agents what they would keep.
fn correct_forecast(report: &mut Report, departure: &Departure) {
    report.changes.retain_mut(|change| {
        if change.action == Action::Unmount && departure.mounts.contains(&change.path) {
            change.action = Action::Replace;
        }
        !(matches!(change.action, Action::Withdraw | Action::Unregister)
            && change.agents.iter().all(|agent| departure.record.agents.contains(agent)))
    });
}
