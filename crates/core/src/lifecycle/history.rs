//! The log of operations. Undoing one appends another and erases nothing.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::archive_index::ArchiveRecord;
use super::authorship::{self, Verifier};
use super::history_files::{self, HistoryFile};
use super::{Proposal, archive, plugin_data};
use crate::consent::{Approval, ApprovalChange};
use crate::disk::layout::{ARCHIVE, DISABLED, INCOMING, Layout, PLUGIN_DATA, PLUGINS, SKILL_FILE, id_at};
use crate::disk::lock::WriteLock;
use crate::disk::step::Step;
use crate::disk::{arrival, journal, read, record, write};
use crate::error::{Error, ErrorCode, Result};
use crate::host::Host;
use crate::library::impact;
use crate::library::resolve::Item;
use crate::settings::{AgentChoice, Connection, LibrarySettings};
use crate::stamp;

/// One change that was made to the library or its connections.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Operation {
    /// Never changes.
    pub id: String,
    /// What it did.
    pub summary: String,
    /// ISO 8601, in UTC.
    pub timestamp: String,
    /// False once it has been undone, for a deletion from the archive, and for what another machine did.
    pub can_undo: bool,
    /// The operation that it took back.
    pub undoes: Option<String>,
    /// The operation that took it back.
    pub undone_by: Option<String>,
    /// Whether the watcher did it, rather than the user.
    pub automatic: bool,
}

/// A file in `runtime/history/`, which is first the journal of its operation.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    pub(crate) format: u32,
    pub(crate) id: String,
    pub(crate) summary: String,
    pub(crate) timestamp: String,
    pub(crate) undoes: Option<String>,
    pub(crate) automatic: bool,
    pub(crate) permanent: bool,
    pub(crate) connections: Vec<ConnectionChange>,
    pub(crate) folder: Option<FolderChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) claims: Vec<Claim>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) approvals: Vec<Approval>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) projects: Vec<Membership>,
    pub(crate) steps: Vec<Step>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct FolderChange {
    pub(crate) agent: String,
    pub(crate) before: Option<AgentChoice>,
    pub(crate) after: Option<AgentChoice>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ConnectionChange {
    pub(crate) agent: String,
    pub(crate) before: Option<Connection>,
    pub(crate) after: Option<Connection>,
}

/// That an imported skill is, or is no longer, kept mounted in the folder that it came from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Claim {
    pub(crate) folder: PathBuf,
    pub(crate) skill: String,
    pub(crate) held: bool,
}

/// That a folder is, or is no longer, one of the library's projects.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Membership {
    pub(crate) folder: PathBuf,
    pub(crate) added: bool,
}

impl Record {
    pub(crate) fn changes_settings(&self) -> bool {
        !(self.connections.is_empty()
            && self.claims.is_empty()
            && self.approvals.is_empty()
            && self.projects.is_empty())
    }

    /// Tells this operation, made at `time`, from any other or any edit of its record.
    pub(crate) fn settings_digest(&self, time: &str) -> String {
        let changes = (&self.connections, &self.claims, &self.approvals, &self.projects);
        stamp::digest(&[time, &serde_json::to_string(&changes).unwrap_or_default()])
    }

    /// Whether an import or eject, or the undoing of one, made it.
    pub(crate) fn reaches_agents(&self) -> bool {
        !self.claims.is_empty() || (!self.connections.is_empty() && !self.steps.is_empty())
    }

    /// Changes the settings as its steps imply. A record could have been edited, so only handled folders count.
    pub(crate) fn settle(&self, settings: &mut LibrarySettings) {
        for change in &self.connections {
            settings.connections.remove(&change.agent);
            let is_handled = |connection: &Connection| {
                settings
                    .handled_folders
                    .iter()
                    .any(|folder| read::real_path_so_far(folder) == read::real_path_so_far(&connection.path))
            };
            settings.connections.extend(
                change.after.clone().filter(is_handled).map(|connection| (change.agent.clone(), connection)),
            );
        }
        for claim in self.claims.iter().filter(|claim| settings.handled_folders.contains(&claim.folder)) {
            let skills = settings.imported.entry(claim.folder.clone()).or_default();
            if claim.held {
                skills.insert(claim.skill.clone())
            } else {
                skills.remove(&claim.skill)
            };
        }
        settings.imported.retain(|_, skills| !skills.is_empty());
        self.approvals.iter().for_each(|approval| approval.enter_in(settings));
        for change in self.projects.iter().filter(|change| settings.workplaces.contains(&change.folder)) {
            let project = settings.projects.entry(change.folder.clone()).or_default();
            project.is_leaving = !change.added;
            project.identity = change.folder.metadata().ok().as_ref().and_then(read::identity);
        }
    }
}

/// Applies the record's steps and files it, giving it its id, which is returned.
pub(crate) fn commit(lock: &WriteLock, mut record: Record, now: jiff::Timestamp) -> Result<String> {
    let (layout, files) = (&lock.layout, history_files::all(&lock.layout)?);
    let number = files.last().map_or(1, |file| file.number.saturating_add(1));
    record.format = record::FORMAT;
    record.timestamp = stamp::iso(now);
    record.id = stamp::stable_id("op", &[&number.to_string(), &record.timestamp, &record.summary]);
    let file = HistoryFile::new(layout, number, &record.id, record.automatic.then_some(&record.summary));
    let bytes = authorship::signed(&lock.host, layout, &file.path, &record)?;
    journal::apply(lock, &record.steps, &bytes, &file.path)?;
    tracing::info!(id = record.id, summary = ?record.summary, "applied");
    let mut since_the_users = files.iter().rev().take_while(|earlier| earlier.automatic.is_some());
    let repeated = since_the_users.find(|earlier| earlier.automatic == file.automatic);
    repeated
        .map_or(Ok(()), |earlier| merge(lock, earlier, &file, &record))
        .and(history_files::trim(lock))
        .unwrap_or_else(|failure| tracing::warn!(%failure, "cannot trim the history"));
    Ok(record.id)
}

/// Makes one record of two automatic ones, if the later only edits again the file that the earlier wrote.
fn merge(lock: &WriteLock, earlier: &HistoryFile, file: &HistoryFile, record: &Record) -> Result<()> {
    let [Step::EditFile { path, before, after, modes: None }] = &record.steps[..] else { return Ok(()) };
    let mut steps = load(&earlier.path)?.steps;
    match steps.last_mut() {
        Some(
            Step::CreateFile { path: same, content, .. } | Step::EditFile { path: same, after: content, .. },
        ) if same == path
            && content == before
            && Verifier::new(&lock.host, &lock.layout)?.is_own(&earlier.path)? =>
        {
            content.clone_from(after)
        }
        _ => return Ok(()),
    }
    let merged =
        authorship::signed(&lock.host, &lock.layout, &file.path, &Record { steps, ..record.clone() })?;
    write::replace_file(&file.path, &merged).and_then(|()| earlier.delete(lock))
}

pub(crate) fn newest(layout: &Layout) -> Result<Option<Record>> {
    history_files::all(layout)?
        .last()
        .map_or(Ok(None), |file| record::load(&file.path).map(record::Loaded::found))
}

fn load(path: &Path) -> Result<Record> {
    let damaged = || Error::state(format!("`{}` is damaged", path.display()));
    record::load(path)?.found().ok_or_else(damaged)
}

/// The newest first, with an error in place of each record that cannot be read.
pub(crate) fn operations<'a>(
    host: &Host,
    layout: &'a Layout,
) -> Result<impl Iterator<Item = Result<(Operation, Record)>> + use<'a>> {
    let mut undone_by: HashMap<String, String> = HashMap::new();
    let verifier = Verifier::new(host, layout)?;
    Ok(history_files::all(layout)?.into_iter().rev().map(move |HistoryFile { path, .. }| {
        let record = load(&path)?;
        let taken_back = undone_by.remove(&record.id);
        // An undo that was itself undone no longer counts.
        if let Some(undone) = record.undoes.clone().filter(|_| taken_back.is_none()) {
            undone_by.insert(undone, record.id.clone());
        }
        let operation = Operation {
            id: record.id.clone(),
            summary: record.summary.clone(),
            timestamp: record.timestamp.clone(),
            can_undo: !record.permanent && taken_back.is_none() && verifier.is_own(&path)?,
            undoes: record.undoes.clone(),
            undone_by: taken_back,
            automatic: record.automatic,
        };
        Ok((operation, record))
    }))
}

/// The operation with this id, or else the user's latest that still stands.
pub(crate) fn to_undo(host: &Host, layout: &Layout, id: Option<&str>) -> Result<Record> {
    let is_wanted = |operation: &Operation| match id {
        Some(id) => operation.id == id,
        None => operation.undone_by.is_none() && operation.undoes.is_none() && !operation.automatic,
    };
    // What cannot be read may be the latest, and then an earlier one must not be undone in its place.
    let found = operations(host, layout)?
        .find(|read| read.as_ref().map_or(id.is_none(), |(operation, _)| is_wanted(operation)))
        .transpose()
        .map_err(|failure| {
            failure.with_help("an earlier operation can be undone by its id, from the history")
        })?;
    let Some((operation, record)) = found else {
        return Err(match id {
            Some(id) => Error::new(ErrorCode::UnknownResource, format!("no operation has the id `{id}`"))
                .with_help("`skillkeep history` lists them"),
            None => Error::state("there is nothing to undo"),
        });
    };
    match operation.undone_by {
        Some(_) => Err(refusal(&record, "it has been undone already")),
        None if record.permanent && record.steps.is_empty() => Err(refusal(&record, "it is only a notice")),
        None if record.permanent => Err(refusal(&record, "what it deleted is gone for good")),
        None if !operation.can_undo => Err(refusal(
            &record,
            "its record was edited, or was not written on this machine for this library",
        )),
        None => Ok(record),
    }
}

/// Plans the opposite of each step, last first, and refuses if any no longer fits the disk.
pub(crate) fn plan_undo(proposal: &mut Proposal, record: &Record) -> Result<()> {
    let has_arrival = record.steps.iter().any(|step| step.paths().0.starts_with(INCOMING));
    let imported = record.steps.iter().filter_map(|step| match step {
        Step::FolderToLink { target, .. } => Some(target),
        _ => None,
    });
    let imported: HashSet<&String> = imported.collect();
    for step in record.steps.iter().rev() {
        let planned = match archive::refit(&proposal.plan, step.opposite(), proposal.now) {
            Step::Move { from, to, .. } if let Some(home) = arrival::destination_of(&to) => {
                match imported.contains(&home) {
                    // It has just been copied back to where it came from, so it leaves no entry.
                    true => archive::discard(&mut proposal.plan, &from),
                    false => send_away(proposal, record, &from, home),
                }
            }
            // Other plugins' data may have come to rely on it.
            Step::RemoveFile { path, .. } if path == plugin_data::IGNORE_FILE => Ok(()),
            // It goes to the archive with its plugin.
            Step::RemoveFolder { path, .. } if has_arrival && path.starts_with(PLUGIN_DATA) => Ok(()),
            // The link has since been turned to a view of the same skill.
            Step::RemoveLink { path, .. }
                if let Ok(target) = read::link_target(&proposal.plan.layout.absolute(&path))
                    && target.starts_with(proposal.plan.layout.views()) =>
            {
                proposal.plan.push(Step::RemoveLink { path, target })
            }
            opposite => proposal.plan.push(opposite),
        };
        planned.map_err(|misfit| refusal(record, &misfit.message))?;
    }
    let losing: Vec<Item> = record.steps.iter().filter_map(|step| lost_by_undoing(proposal, step)).collect();
    if !losing.is_empty() {
        proposal.impact = impact::of_losing(proposal.inventory, &losing).among_enabled(proposal.inventory);
    }
    proposal.claims =
        record.claims.iter().map(|claim| Claim { held: !claim.held, ..claim.clone() }).collect();
    proposal.stakes.change(ApprovalChange::Undo(record.approvals.clone()));
    proposal.projects =
        record.projects.iter().map(|change| Membership { added: !change.added, ..change.clone() }).collect();
    let reversed = |change: &ConnectionChange| ConnectionChange {
        agent: change.agent.clone(),
        before: change.after.clone(),
        after: change.before.clone(),
    };
    proposal.connections = record.connections.iter().map(reversed).collect();
    proposal.summary = summary_of_undo(record);
    proposal.undoes = Some(record.id.clone());
    Ok(())
}

/// What came in from outside goes to the archive, with any edits.
fn send_away(proposal: &mut Proposal, record: &Record, from: &str, home: String) -> Result<()> {
    let folder = proposal.plan.layout.absolute(from);
    let details = ArchiveRecord {
        format: record::FORMAT,
        archived_at: stamp::iso(proposal.now),
        replaced: from != home,
        original_path: home,
        reason: Some(summary_of_undo(record)),
        ..ArchiveRecord::default()
    };
    archive::put_away(&mut proposal.plan, &folder, &details)
}

/// Whether undoing it deletes copies, so that the undo cannot be undone in turn.
pub(crate) fn is_import(record: &Record) -> bool {
    let has = |wanted: fn(&Step) -> bool| record.steps.iter().any(wanted);
    has(|step| matches!(step, Step::FolderToLink { .. })) && has(|step| matches!(step, Step::Move { .. }))
}

/// What goes off or away if this step is taken back: something it restored, enabled or made.
fn lost_by_undoing<'a>(proposal: &Proposal<'a>, step: &Step) -> Option<Item<'a>> {
    let folder = match step {
        Step::Move { from, to, .. } if from.starts_with(ARCHIVE) || from.starts_with(INCOMING) => to,
        Step::RemoveFile { path, .. } => path.strip_suffix(DISABLED)?,
        Step::CreateFile { path, .. } => path.strip_suffix(SKILL_FILE)?,
        _ => return None,
    };
    proposal.inventory.item(&id_at(Path::new(folder).strip_prefix(PLUGINS).ok()?)?)
}

/// The start of the record of undoing `record`.
pub(crate) fn undo_of(record: &Record) -> Record {
    Record { summary: summary_of_undo(record), undoes: Some(record.id.clone()), ..Record::default() }
}

fn summary_of_undo(record: &Record) -> String {
    match record.summary.strip_prefix("Undid: ") {
        Some(original) => format!("Redid: {original}"),
        None => format!("Undid: {}", record.summary.trim_start_matches("Redid: ")),
    }
}

pub(crate) fn refusal(record: &Record, reason: &str) -> Error {
    Error::state(format!("cannot undo \"{}\": {reason}", record.summary))
        .with_help("nothing was changed; an earlier operation can be undone by its id, from the history")
}
