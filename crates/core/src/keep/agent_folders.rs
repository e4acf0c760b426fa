//! Giving an agent a folder of the user's choosing.

use std::path::Path;

use super::Skillkeep;
use crate::agents;
use crate::changes::history::{self, Record};
use crate::changes::report::{Options, Outcome, Report};
use crate::changes::undo;
use crate::disk::lock::WriteLock;
use crate::error::{Error, ErrorCode, Result};
use crate::mount::{connect, contents};
use crate::plans::names::Name;
use crate::plans::settings_changes::FolderChange;
use crate::settings::{AgentChoice, Connections, Settings};

/// # Agents' folders
impl Skillkeep {
    /// Gives an agent another folder, or adds an agent. With no folder, the agent goes back to its
    /// default, and one that the user added is forgotten. Mounts move along.
    pub fn set_agent(
        &self,
        id: &str,
        folder: Option<&Path>,
        name: Option<&str>,
        options: Options,
    ) -> Result<Outcome> {
        let set = || {
            let lock = self.workspace.lock_unless_dry(options)?;
            let settings = Settings::load(&self.workspace.host)?;
            let known =
                agents::all(&self.workspace.host, &settings, &settings.of_library(self.root()).connections);
            let choice = folder.map(|folder| self.agent_choice(&settings, id, folder, name)).transpose()?;
            let summary = match (&choice, agents::find(&known, id)) {
                (Some(choice), Ok(agent)) => {
                    format!("Set the folder of {} to `{}`", agent.name, choice.path.display())
                }
                (Some(_), Err(_)) => format!("Added the agent {}", name.unwrap_or(id)),
                (None, agent) => format!("Forgot the folder chosen for {}", agent?.name),
            };
            self.choose_folder(lock.as_ref(), id, choice, Record { summary, ..Record::default() })
        };
        set().map_err(|failure: Error| failure.during("setting an agent's folder"))
    }

    fn choose_folder(
        &self,
        lock: Option<&WriteLock>,
        id: &str,
        choice: Option<AgentChoice>,
        mut record: Record,
    ) -> Result<Outcome> {
        let mut settings = Settings::load(&self.workspace.host)?;
        let former = settings.agents.get(id).cloned();
        let choose = |settings: &mut Settings| {
            settings.agents.remove(id);
            settings.agents.extend(choice.clone().map(|choice| (id.to_owned(), choice)));
            settings.former_folders.extend(former.iter().map(|former| former.path.clone()));
        };
        choose(&mut settings);

        let before = settings.of_library(self.root()).connections;
        let mut after = before.clone();
        let known = agents::all(&self.workspace.host, &settings, &Connections::new());
        match known.iter().find(|agent| agent.id == id && agent.path.is_some()) {
            Some(agent) if before.contains_key(id) => {
                connect::add(&self.workspace.layout, &mut after, agent)?
            }
            _ => drop(after.remove(id)),
        }
        let mut report = Report {
            summary: record.summary.clone(),
            ids: vec![id.to_owned()],
            ..self.workspace.reconnect(lock, &before, &after, None)?
        };
        if let Some(lock) = lock.filter(|_| former != choice) {
            Settings::update(&self.workspace.host, |settings| {
                choose(settings);
                Ok(())
            })?;
            record.folder =
                Some(FolderChange { agent: id.to_owned(), before: former.clone(), after: choice.clone() });
            report.operation = Some(history::commit(lock, record, jiff::Timestamp::now())?);
        }
        Ok(report.into())
    }

    pub(super) fn undo_folder(
        &self,
        lock: Option<&WriteLock>,
        record: &Record,
        change: &FolderChange,
    ) -> Result<Outcome> {
        let settings = Settings::load(&self.workspace.host)?;
        let was_chosen =
            change.before.as_ref().is_none_or(|before| settings.former_folders.contains(&before.path));
        if !was_chosen || settings.agents.get(&change.agent) != change.after.as_ref() {
            return Err(undo::refusal(
                record,
                &format!("the folder of `{}` has changed since then", change.agent),
            ));
        }
        self.choose_folder(lock, &change.agent, change.before.clone(), undo::undo_of(record))
    }

    fn agent_choice(
        &self,
        settings: &Settings,
        id: &str,
        folder: &Path,
        name: Option<&str>,
    ) -> Result<AgentChoice> {
        Name::parse(id)?;
        let path = self.workspace.host.expand(folder);
        if !path.is_absolute() || path.to_str().is_none() {
            return Err(Error::new(
                ErrorCode::InvalidInput,
                format!("`{}` is not a full path", path.display()),
            )
            .with_help("start it with `~` or at the root of the disk"));
        }
        contents::check_folder(&self.workspace.layout, &path).map_err(|reason| {
            Error::new(ErrorCode::InvalidInput, reason).with_help("choose another folder")
        })?;
        let name = name.map(str::to_owned).or_else(|| settings.agents.get(id)?.name.clone());
        Ok(AgentChoice { path, name })
    }
}
