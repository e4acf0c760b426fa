//! The calls that change which agents get the library.

use std::collections::BTreeSet;

use super::Skillkeep;
use crate::agents::{self, Agent};
use crate::changes::history::Record;
use crate::changes::mounting;
use crate::changes::report::{Options, Outcome, Report};
use crate::changes::undo;
use crate::disk::lock::WriteLock;
use crate::disk::read;
use crate::error::{Error, Result};
use crate::mount::apply::apply;
use crate::mount::{MountInputs, connect, plan};
use crate::settings::{Connections, Settings};
use crate::words::{counted, listed};

/// # Connecting agents
impl Skillkeep {
    /// Links every enabled skill into these agents' folders, now and from now on.
    pub fn connect(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        self.change_agents(ids, options, "Connected", |connections, agent| {
            connect::add(&self.workspace.layout, connections, agent)
        })
        .map_err(|failure| failure.during("connecting"))
    }

    /// Takes our links out of these agents' folders, unless a connected agent shares the folder.
    pub fn disconnect(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        let remove = |connections: &mut Connections, agent: &Agent| {
            connections.remove(&agent.id);
            Ok(())
        };
        self.change_agents(ids, options, "Disconnected", remove)
            .map_err(|failure| failure.during("disconnecting"))
    }

    /// Brings the mounts up to date. With `clean`, first takes our links out of every known
    /// agent's folder, connected or not, so that names are given out afresh.
    pub fn mount(&self, clean: bool, options: Options) -> Result<Outcome> {
        let run = || {
            let lock = self.workspace.lock_unless_dry(options)?;
            let mut report = Report { dry_run: options.dry_run, ..Report::default() };
            lock.as_ref().map(|lock| self.workspace.take_in_edits(lock, None)).transpose()?;
            let inventory = self.workspace.scan()?;
            let inputs =
                MountInputs { ignores_existing_mounts: clean, ..self.workspace.mount_inputs(&inventory)? };
            let (connections, mut emptied) = (&inputs.settings.connections, BTreeSet::new());
            let mut known: Vec<&Agent> = inputs.agents.iter().filter(|_| clean).collect();
            // In a shared folder, links to whole plugins count as ours only for an agent that loads plugins.
            known.sort_by_key(|agent| !agent.capabilities().loads_plugins);
            for agent in known {
                let Some(folder) =
                    agent.path.clone().filter(|folder| emptied.insert(read::real_path_so_far(folder)))
                else {
                    continue;
                };
                let mut removal =
                    plan::remove_all_mounts(&self.workspace.layout, folder, vec![agent.id.clone()]);
                lock.iter().for_each(|lock| apply(lock, &mut removal));
                report.add_folders(&[plan::FolderPlan { error: None, ..removal }]);
            }
            let mounts = lock.as_ref().map_or_else(
                || Ok(mounting::plan(&inputs)),
                |lock| self.workspace.mount(lock, &self.workspace.mount_inputs(&inventory)?),
            )?;
            report.add_mounts(&mounts);
            report.note_unreadable(&inventory);
            report.note_unapproved(&inventory, &inputs.settings);
            report.summary = match mounts
                .folders
                .iter()
                .filter(|plan| !plan.agents.is_empty())
                .map(|plan| plan.skills.len())
                .max()
            {
                Some(skills) => format!(
                    "Mounted {} for {}",
                    counted(skills, "skill"),
                    counted(connections.len(), "agent")
                ),
                None => "No agent is connected, so nothing is mounted".to_owned(),
            };
            Ok(report.into())
        };
        run().map_err(|failure: Error| failure.during("mounting"))
    }

    pub(super) fn undo_connections(&self, lock: Option<&WriteLock>, record: &Record) -> Result<Outcome> {
        let settings = Settings::load(&self.workspace.host)?;
        let before = settings.of_library(self.root()).connections;
        let (known, mut after) =
            (agents::all(&self.workspace.host, &settings, &Connections::new()), before.clone());
        for change in &record.connections {
            if before.get(&change.agent).map(|now| &now.path) != change.after.as_ref().map(|then| &then.path)
            {
                return Err(undo::refusal(
                    record,
                    &format!("the connection of `{}` has changed since then", change.agent),
                ));
            }
            after.remove(&change.agent);
            if let Some(connection) = &change.before {
                // The folder comes from the settings, never from a record that could have been edited.
                let agent = known
                    .iter()
                    .find(|agent| agent.id == change.agent && agent.path.as_ref() == Some(&connection.path));
                let agent = agent.ok_or_else(|| {
                    undo::refusal(record, &format!("`{}` uses a different folder now", change.agent))
                })?;
                connect::add(&self.workspace.layout, &mut after, agent)?;
            }
        }

        self.workspace.reconnect(lock, &before, &after, Some(undo::undo_of(record))).map(Outcome::from)
    }

    fn change_agents(
        &self,
        ids: &[impl AsRef<str>],
        options: Options,
        verb: &str,
        change: impl Fn(&mut Connections, &Agent) -> Result<()>,
    ) -> Result<Outcome> {
        let lock = self.workspace.lock_unless_dry(options)?;
        let settings = Settings::load(&self.workspace.host)?;
        let before = settings.of_library(self.root()).connections;
        let known = agents::all(&self.workspace.host, &settings, &before);
        let named = ids.iter().map(|id| agents::find(&known, id.as_ref())).collect::<Result<Vec<_>>>()?;
        let mut after = before.clone();
        named.iter().try_for_each(|agent| change(&mut after, agent))?;

        let names = listed(&named.iter().map(|agent| &agent.name).collect::<Vec<_>>());
        let summary = if after == before {
            format!("Already {}: {names}", verb.to_lowercase())
        } else {
            format!("{verb} {names}")
        };
        let mut report = self.workspace.reconnect(
            lock.as_ref(),
            &before,
            &after,
            Some(Record { summary, ..Record::default() }),
        )?;
        report.ids = named.iter().map(|agent| agent.id.clone()).collect();
        report.notes.extend(named.iter().filter_map(|agent| note_for(agent, &after)));
        Ok(report.into())
    }
}

/// What the user might not expect after connecting or disconnecting this agent.
fn note_for(agent: &Agent, connections: &Connections) -> Option<String> {
    if connections.contains_key(&agent.id) {
        return (!agent.follows_links).then(|| {
            format!(
                "{} has been reported to ignore linked skills, so it gets copies, which Skillkeep keeps up to date",
                agent.name
            )
        });
    }
    let (other, _) = connections.iter().find(|(_, connection)| agent.reads(&connection.path))?;
    Some(format!(
        "{} still sees the skills, because it reads the folder of `{other}`, which is connected",
        agent.name
    ))
}
