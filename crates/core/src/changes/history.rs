//! The log of operations. Undoing one appends another and erases nothing.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::history_files::{self, HistoryFile};
use super::signatures::{self, Verifier};
use crate::consent::Approval;
use crate::disk::layout::Layout;
use crate::disk::lock::WriteLock;
use crate::disk::step::Step;
use crate::disk::{journal, read, record, write};
use crate::error::{Error, Result};
use crate::plans::settings_changes::{
    ConnectionChange, FolderChange, ImportChange, ProjectChange, TakeoverChange,
};
use crate::platform::Host;
use crate::settings::{Connection, LibrarySettings, Settings};
use crate::stamp;

/// One change that was made to the library or its connections.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Operation {
    /// Its id, which never changes.
    pub id: String,
    /// What it did.
    pub summary: String,
    /// ISO 8601, in UTC.
    pub timestamp: String,
    /// Whether it can be undone. That is false if it was already undone, if it deleted from the archive, or
    /// if another machine made it.
    pub can_undo: bool,
    /// The id of the operation that this one undid.
    pub undoes: Option<String>,
    /// The id of the operation that undid this one.
    pub undone_by: Option<String>,
    /// Whether the watcher did it, rather than the user.
    pub automatic: bool,
}

/// A file in `runtime/history/`. While its operation runs, the same file is the journal.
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
    pub(crate) claims: Vec<ImportChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) approvals: Vec<Approval>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) projects: Vec<ProjectChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) takeovers: Vec<TakeoverChange>,
    pub(crate) steps: Vec<Step>,
}

impl Record {
    pub(crate) fn is_empty(&self) -> bool {
        self.steps.is_empty() && !self.changes_settings()
    }

    pub(crate) fn changes_settings(&self) -> bool {
        !(self.connections.is_empty()
            && self.claims.is_empty()
            && self.approvals.is_empty()
            && self.projects.is_empty()
            && self.takeovers.is_empty())
    }

    /// A digest that identifies this operation, made at `time`. It changes if the record is edited.
    pub(crate) fn settings_digest(&self, time: &str) -> String {
        let changes = (&self.connections, &self.claims, &self.approvals, &self.projects);
        let mut text = serde_json::to_string(&changes).unwrap_or_default();
        // Without any, the digest is the one that an earlier release may have left pending.
        text.extend(self.takeovers.iter().filter_map(|change| serde_json::to_string(change).ok()));
        stamp::digest(&[time, &text])
    }

    /// Whether the operation is an import or an eject, or the undo of one.
    pub(crate) fn reaches_agents(&self) -> bool {
        !self.claims.is_empty() || (!self.connections.is_empty() && !self.steps.is_empty())
    }

    /// Applies the record's changes to the settings. A record could have been edited, so only folders that
    /// Skillkeep already manages are accepted.
    pub(crate) fn apply_to(&self, settings: &mut LibrarySettings) {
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
        for TakeoverChange { takeover, held } in &self.takeovers {
            settings.takeovers.retain(|other| !other.is_of(&takeover.agent, &takeover.key));
            settings.takeovers.extend(held.then(|| takeover.clone()));
        }
        self.approvals.iter().for_each(|approval| approval.apply_to(settings));
        for change in self.projects.iter().filter(|change| settings.user_folders.contains(&change.folder)) {
            let project = settings.projects.entry(change.folder.clone()).or_default();
            project.is_leaving = !change.added;
            project.identity = change.folder.metadata().ok().as_ref().and_then(read::identity);
        }
    }
}

/// Applies the record's steps, adds it to the history, and returns its new id.
pub(crate) fn commit(lock: &WriteLock, mut record: Record, now: jiff::Timestamp) -> Result<String> {
    let (layout, files) = (&lock.layout, history_files::all(&lock.layout)?);
    let number = files.last().map_or(1, |file| file.number.saturating_add(1));
    record.format = record::FORMAT;
    record.timestamp = stamp::iso(now);
    record.id = stamp::stable_id("op", &[&number.to_string(), &record.timestamp, &record.summary]);
    let file = HistoryFile::new(layout, number, &record.id, record.automatic.then_some(&record.summary));
    let bytes = signatures::signed(&lock.host, layout, &file.path, &record)?;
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

/// Merges two automatic records if the later one only edits the file that the earlier one wrote.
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
        signatures::signed(&lock.host, &lock.layout, &file.path, &Record { steps, ..record.clone() })?;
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
    let (verifier, moves) =
        (Verifier::new(host, layout)?, Settings::load(host)?.of_library(&layout.root).moves);
    Ok(history_files::all(layout)?.into_iter().rev().map(move |HistoryFile { path, .. }| {
        let mut record = load(&path)?;
        for later in moves.iter().filter(|it| it.at >= record.timestamp).collect::<Vec<_>>() {
            record = later.rewritten(&record)?;
        }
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
