//! The calls that change which agents get the library.

use std::collections::BTreeSet;
use std::path::Path;

use super::Skillkeep;
use super::report::{Options, Outcome, Report};
use crate::agents::{self, Agent};
use crate::disk::lock::WriteLock;
use crate::error::{Error, ErrorCode, Result};
use crate::lifecycle::history::{self, ConnectionChange, Record};
use crate::mount::{self, connect, plan};
use crate::settings::{Connections, LibrarySettings, Settings};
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
            let (inventory, settings) = (self.scan()?, Settings::load(&self.host)?);
            let connections = settings.of_library(self.root()).connections;
            let mut report = Report { dry_run: options.dry_run, ..Report::default() };
            let mut swept = BTreeSet::new();
            for agent in agents::all(&self.host, &settings, &connections).into_iter().filter(|_| clean) {
                let Some(folder) =
                    agent.path.filter(|folder| swept.insert(crate::disk::read::real_path_so_far(folder)))
                else {
                    continue;
                };
                let mut emptying = plan::FolderPlan {
                    error: None,
                    ..plan::for_emptying(&self.layout, folder, vec![agent.id])
                };
                lock.iter().for_each(|lock| mount::apply(lock, &mut emptying));
                report.add_mounts(&[emptying]);
            }
            let mut plans = mount::plan_all(&self.layout, &inventory, &settings.of_library(self.root()));
            for plan in &mut plans {
                match &lock {
                    Some(lock) => mount::apply(lock, plan),
                    None if clean => *plan = plan::from_scratch(&self.layout, &inventory, plan),
                    None => {}
                }
            }
            report.add_mounts(&plans);
            report.note_unreadable(&inventory);
            report.summary = match plans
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
        let inventory = self.scan()?;
        let mut report = Report { dry_run: lock.is_none(), ..Report::default() };
        report.summary = record.as_ref().map(|record| record.summary.clone()).unwrap_or_default();
        let mut leaving = connect::plan_leaving(&self.layout, before, after);
        let imported = self.library_settings()?.imported;
        for plan in &mut leaving {
            let own = mount::imported_in(&imported, &plan.folder);
            plan.unlink.retain(|link| !own.contains(&link.skill));
        }
        let Some(lock) = lock else {
            report.add_mounts(&leaving);
            report.add_mounts(&mount::plan_all(
                &self.layout,
                &inventory,
                &LibrarySettings { connections: after.clone(), ..self.library_settings()? },
            ));
            return Ok(report);
        };
        leaving.iter_mut().for_each(|plan| mount::apply(lock, plan));
        report.add_mounts(&leaving);
        if let Some(stuck) = report.conflicts.first() {
            return Err(Error::new(ErrorCode::Write, &stuck.message)
                .with_help("the agent stays connected until all our links can be removed"));
        }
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
            format!("{} has been reported to ignore linked skills, so check that it lists them", agent.name)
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
