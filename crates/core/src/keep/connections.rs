//! The calls that change which agents get the library.

use std::collections::BTreeSet;
use std::path::Path;

use super::Skillkeep;
use super::report::{Options, Outcome, Report};
use crate::agents::{self, Agent};
use crate::disk::lock::WriteLock;
use crate::error::{Error, ErrorCode, Result};
use crate::lifecycle::history::{self, ConnectionChange, Record};
use crate::mount::apply::apply;
use crate::mount::{Mounts, Scene, connect, plan, servers};
use crate::settings::{Connections, Settings};
use crate::words::{counted, listed};

impl Skillkeep {
    /// Links every enabled skill into these agents' folders, now and from now on.
    pub fn connect(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        self.change_agents(ids, options, "Connected", |connections, agent| {
            connect::add(&self.layout, connections, agent)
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
            let lock = self.lock_unless_dry(options)?;
            let mut report = Report { dry_run: options.dry_run, ..Report::default() };
            report.notes =
                lock.as_ref().map(|lock| self.collect_edits(lock)).transpose()?.unwrap_or_default();
            let inventory = self.scan()?;
            let scene = Scene { is_afresh: clean, ..self.scene(&inventory)? };
            let (connections, mut swept) = (&scene.settings.connections, BTreeSet::new());
            let mut known: Vec<&Agent> = scene.agents.iter().filter(|_| clean).collect();
            known.sort_by_key(|agent| agent.id != agents::CLAUDE);
            for agent in known {
                let Some(folder) = agent
                    .path
                    .clone()
                    .filter(|folder| swept.insert(crate::disk::read::real_path_so_far(folder)))
                else {
                    continue;
                };
                let mut emptying = plan::for_emptying(&self.layout, folder, vec![agent.id.clone()]);
                lock.iter().for_each(|lock| apply(lock, &mut emptying));
                report.add_folders(&[plan::FolderPlan { error: None, ..emptying }]);
            }
            let mounts = lock
                .as_ref()
                .map_or_else(|| Ok(scene.plan()), |lock| self.update_mounts(lock, &inventory))?;
            report.add_mounts(&mounts);
            report.note_unreadable(&inventory);
            report.note_unapproved(&inventory, &scene.settings);
            report.summary = match mounts
                .folders
                .iter()
                .filter(|plan| !plan.agents.is_empty())
                .map(|plan| plan.holdings.len())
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
        let settings = Settings::load(&self.host)?;
        let before = settings.of_library(self.root()).connections;
        let (known, mut after) = (agents::all(&self.host, &settings, &Connections::new()), before.clone());
        for change in &record.connections {
            if before.get(&change.agent).map(|now| &now.path) != change.after.as_ref().map(|then| &then.path)
            {
                return Err(history::refusal(
                    record,
                    &format!("the connection of `{}` has changed since", change.agent),
                ));
            }
            after.remove(&change.agent);
            if let Some(connection) = &change.before {
                // The folder comes from the settings, never from a record that could have been edited.
                let agent = known
                    .iter()
                    .find(|agent| agent.id == change.agent && agent.path.as_ref() == Some(&connection.path));
                let agent = agent.ok_or_else(|| {
                    history::refusal(record, &format!("`{}` has another folder now", change.agent))
                })?;
                connect::add(&self.layout, &mut after, agent)?;
            }
        }

        self.reconnect(lock, &before, &after, Some(history::undo_of(record))).map(Outcome::from)
    }

    fn change_agents(
        &self,
        ids: &[impl AsRef<str>],
        options: Options,
        verb: &str,
        change: impl Fn(&mut Connections, &Agent) -> Result<()>,
    ) -> Result<Outcome> {
        let lock = self.lock_unless_dry(options)?;
        let settings = Settings::load(&self.host)?;
        let before = settings.of_library(self.root()).connections;
        let known = agents::all(&self.host, &settings, &before);
        let named = ids.iter().map(|id| agents::find(&known, id.as_ref())).collect::<Result<Vec<_>>>()?;
        let mut after = before.clone();
        named.iter().try_for_each(|agent| change(&mut after, agent))?;

        let names = listed(&named.iter().map(|agent| &agent.name).collect::<Vec<_>>());
        let summary = if after == before {
            format!("Already {}: {names}", verb.to_lowercase())
        } else {
            format!("{verb} {names}")
        };
        let mut report =
            self.reconnect(lock.as_ref(), &before, &after, Some(Record { summary, ..Record::default() }))?;
        report.ids = named.iter().map(|agent| agent.id.clone()).collect();
        report.notes.extend(named.iter().filter_map(|agent| caveat(agent, &after)));
        Ok(report.into())
    }

    /// Goes from one set of connections to another. Links go before their connection is forgotten
    /// and come after it is saved, so that a kill in between strands none. With a `record`, it enters the history.
    pub(super) fn reconnect(
        &self,
        lock: Option<&WriteLock>,
        before: &Connections,
        after: &Connections,
        record: Option<Record>,
    ) -> Result<Report> {
        let mut report = Report { dry_run: lock.is_none(), ..Report::default() };
        report.notes = lock.map(|lock| self.collect_edits(lock)).transpose()?.unwrap_or_default();
        report.summary = record.as_ref().map(|record| record.summary.clone()).unwrap_or_default();
        let inventory = self.scan()?;
        let scene_for = |connections: &Connections| {
            self.scene_with(&inventory, |settings| settings.connections.clone_from(connections))
        };
        let (mut leaving, coming) = (connect::plan_leaving(&scene_for(before)?, after), scene_for(after)?);
        if after.keys().any(|agent| !before.contains_key(agent)) {
            report.note_unapproved(&inventory, &coming.settings);
        }
        let Some(lock) = lock else {
            report.add_folders(&leaving);
            report.add_mounts(&coming.plan());
            return Ok(report);
        };
        leaving.iter_mut().for_each(|plan| apply(lock, plan));
        report.add_folders(&leaving);
        if let Some(stuck) = report.conflicts.first() {
            return Err(Error::new(ErrorCode::Write, &stuck.message)
                .with_help("the agent stays connected until all our links can be removed"));
        }
        // The servers go too before the connection is forgotten, and before the folders that held their file.
        let departing = coming.plan().configs.into_iter().filter(|config| !after.contains_key(&config.agent));
        let mut departing = Mounts { configs: departing.collect(), ..Mounts::default() };
        departing.configs.iter_mut().for_each(|config| servers::apply(lock, &coming, config));
        departing.configs.retain(|config| config.error.is_none());
        report.add_mounts(&departing);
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
            self.update_library_settings(|settings| settings.connections.clone_from(after))?;
            let commit =
                |record| history::commit(lock, Record { connections, ..record }, jiff::Timestamp::now());
            report.operation = record.map(commit).transpose()?;
        }
        report.add_mounts(&self.update_mounts(lock, &inventory)?);
        Ok(report)
    }
}

/// What the user might not expect after connecting or disconnecting this agent.
fn caveat(agent: &Agent, connections: &Connections) -> Option<String> {
    if connections.contains_key(&agent.id) {
        return (!agent.follows_links).then(|| {
            format!(
                "{} has been reported to ignore linked skills, so it gets copies, which follow the library",
                agent.name
            )
        });
    }
    let reads = |folder: &Path| {
        agent.path.iter().chain(&agent.also_reads).any(|own| connect::is_same_folder(own, folder))
    };
    let (other, _) = connections.iter().find(|(_, connection)| reads(&connection.path))?;
    Some(format!(
        "{} still sees the skills, because it reads the folder of `{other}`, which is connected",
        agent.name
    ))
}
