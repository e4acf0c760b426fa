//! Changing which agents get the library. It has no steps and raises no question, but its order matters.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::history::{self, Record};
use super::report::Report;
use super::{Workspace, mounting};
use crate::disk::lock::WriteLock;
use crate::error::{Error, ErrorCode, Result};
use crate::mount::apply::apply;
use crate::mount::{Mounts, connect, handover, parts, servers};
use crate::plans::settings_changes::ConnectionChange;
use crate::settings::Connections;

impl Workspace {
    /// Changes the set of connected agents. Links are removed before a connection is forgotten, and added
    /// after it is saved, so a crash in between leaves no link that Skillkeep does not know about. If a
    /// `record` is given, it is added to the history.
    pub(crate) fn reconnect(
        &self,
        lock: Option<&WriteLock>,
        before: &Connections,
        after: &Connections,
        record: Option<Record>,
    ) -> Result<Report> {
        let mut report = Report { dry_run: lock.is_none(), ..Report::default() };
        lock.map(|lock| self.take_in_edits(lock, None)).transpose()?;
        report.summary = record.as_ref().map(|record| record.summary.clone()).unwrap_or_default();
        let inventory = self.scan()?;
        let mount_inputs_for = |connections: &Connections| {
            self.mount_inputs_with(&inventory, |settings| settings.connections.clone_from(connections))
        };
        let (mut removals, next) =
            (connect::plan_disconnecting(&mount_inputs_for(before)?, after), mount_inputs_for(after)?);
        if after.keys().any(|agent| !before.contains_key(agent)) {
            report.note_unapproved(&inventory, &next.settings);
        }
        let Some(lock) = lock else {
            report.add_folders(&removals);
            let mounts = mounting::plan(&next);
            report.add_mounts(&mounts);
            report.notes.extend(handover::forecast(&next, &mounts));
            return Ok(report);
        };
        report.notes.extend(handover::give_back(Some(lock), &next, &handover::due_back(&next)));
        removals.iter_mut().for_each(|plan| apply(lock, plan));
        report.add_folders(&removals);
        if let Some(stuck) = report.conflicts.first() {
            return Err(Error::new(ErrorCode::Write, &stuck.message)
                .with_help("the agent stays connected until all of Skillkeep's links can be removed"));
        }
        // Server entries and parts are also removed before the connection is forgotten, and before the folders that
        // held their file.
        let configs =
            servers::plan(&next, &[], &[]).into_iter().filter(|config| !after.contains_key(&config.agent));
        let mut removals = Mounts { configs: configs.collect(), ..Mounts::default() };
        removals.configs.iter_mut().for_each(|config| servers::apply(lock, &next, config));
        let staying = Connections::from_iter(
            before.clone().into_iter().filter(|(agent, old)| after.get(agent) == Some(old)),
        );
        if staying.len() < before.len() {
            let inputs = mount_inputs_for(&staying)?;
            removals.parts = mounting::plan(&inputs).parts;
            parts::apply(lock, &inputs, &mut removals.parts);
            removals.parts.faults.clear();
        }
        servers::tidy(lock, &next, &removals.configs);
        removals.configs.retain(|config| config.error.is_none());
        report.add_mounts(&removals);
        connect::remove_created(before, after)?;

        let agents: BTreeSet<&String> =
            before.keys().chain(after.keys()).filter(|id| before.get(*id) != after.get(*id)).collect();
        let connections: Vec<ConnectionChange> = agents
            .into_iter()
            .map(|id| ConnectionChange {
                agent: id.clone(),
                before: before.get(id).cloned(),
                after: after.get(id).cloned(),
            })
            .collect();
        if !connections.is_empty() {
            self.update_settings(|settings| settings.connections.clone_from(after))?;
            let commit =
                |record| history::commit(lock, Record { connections, ..record }, jiff::Timestamp::now());
            report.operation = record.map(commit).transpose()?;
        }
        // A folder that has just been connected may hold copies from an earlier time, with edits in them.
        let inventory = if self.take_in_edits(lock, None)? { self.scan()? } else { Arc::clone(&inventory) };
        report.add_mounts(&self.mount(lock, &self.mount_inputs(&inventory)?)?);
        Ok(report)
    }
}
