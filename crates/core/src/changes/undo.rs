//! Undoing an operation: which one is meant, and the opposite of its steps.

use super::history::{Operation, Record, operations};
use crate::consent::ApprovalChange;
use crate::disk::layout::{ARCHIVE, DISABLED, INCOMING, Layout, PLUGIN_DATA, PLUGINS, SKILL_FILE, id_at};
use crate::disk::layout::{MANUAL_ONLY, PROJECT_ONLY, anyway_for, disabled_for, file_name};
use crate::disk::rescue::ArchiveRecord;
use crate::disk::step::Step;
use crate::disk::{arrival, record};
use crate::error::{Error, ErrorCode, Result};
use crate::install::reversals;
use crate::library::impact;
use crate::library::markers::is_marker_folder;
use crate::library::resolve::Item;
use crate::lifecycle::archive;
use crate::mount::undo_import;
use crate::plans::archiving;
use crate::plans::settings_changes::{ConnectionChange, ImportChange, ProjectChange, TakeoverChange};
use crate::plans::{Proposal, plugin_data};
use crate::platform::Host;
use crate::stamp;
use std::collections::HashSet;
use std::path::Path;

/// What the stored summary of an undo starts with, and that of undoing an undo. They only affect its wording.
const UNDID: &str = "Undid: ";
const REDID: &str = "Redid: ";

/// The operation with this id, or else the user's latest one that has not been undone.
pub(crate) fn to_undo(host: &Host, layout: &Layout, id: Option<&str>) -> Result<Record> {
    let is_wanted = |operation: &Operation| match id {
        Some(id) => operation.id == id,
        None => operation.undone_by.is_none() && operation.undoes.is_none() && !operation.automatic,
    };
    // An unreadable record may be the latest one, and then an earlier one must not be undone by mistake.
    let found = operations(host, layout)?
        .find(|read| read.as_ref().map_or(id.is_none(), |(operation, _)| is_wanted(operation)))
        .transpose()
        .map_err(|failure| {
            failure.with_help("to undo an earlier operation, give its id from `skillkeep history`")
        })?;
    let Some((operation, record)) = found else {
        return Err(match id {
            Some(id) => Error::new(ErrorCode::UnknownResource, format!("no operation has the id `{id}`"))
                .with_help("run `skillkeep history` to list the operations"),
            None => Error::state("there is nothing to undo"),
        });
    };
    match operation.undone_by {
        Some(_) => Err(refusal(&record, "it has been undone already")),
        None if record.permanent && record.steps.is_empty() => {
            Err(refusal(&record, "it is only a notice, so there is nothing to undo"))
        }
        None if record.permanent => Err(refusal(&record, "it deleted files permanently")),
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
        let planned = match archive::adjust_archive_date(&proposal.plan, step.opposite(), proposal.now) {
            Step::Move { from, to, .. } if let Some(home) = arrival::destination_of(&to) => {
                match imported.contains(&home) {
                    // It has just been copied back to where it came from, so it leaves no entry.
                    true => archiving::discard(&mut proposal.plan, &from),
                    false => move_to_archive(proposal, record, &from, home),
                }
            }
            // Other plugins' data may have come to rely on it.
            Step::RemoveFile { path, .. } if path == plugin_data::IGNORE_FILE => Ok(()),
            // It goes to the archive with its plugin.
            Step::RemoveFolder { path, .. } if has_arrival && path.starts_with(PLUGIN_DATA) => Ok(()),
            // The user has since switched on what an import or take-over brought in switched off.
            Step::RemoveFile { path, .. }
                if !(record.takeovers.is_empty() && record.claims.is_empty())
                    && file_name(path.as_ref()).starts_with(DISABLED)
                    && !proposal.plan.exists(&proposal.plan.layout.absolute(&path)) =>
            {
                Ok(())
            }
            opposite if undo_import::replaces_mount(proposal.plan.layout, &opposite) => {
                undo_import::plan(&mut proposal.plan, opposite)
            }
            opposite => proposal.plan.push(opposite),
        };
        planned.map_err(|misfit| refusal(record, &misfit.message))?;
    }
    let losing: Vec<Item> = record.steps.iter().filter_map(|step| lost_by_undoing(proposal, step)).collect();
    if !losing.is_empty() {
        proposal.impact = impact::of_losing(proposal.inventory, &losing).among_enabled(proposal.inventory);
    }
    // The undo of an import gives the folders back to their agents, with any edits.
    if !is_import(record) {
        reversals::of_undo(proposal)?;
    }
    proposal.claims =
        record.claims.iter().map(|claim| ImportChange { held: !claim.held, ..claim.clone() }).collect();
    let released = |change: &TakeoverChange| TakeoverChange { held: !change.held, ..change.clone() };
    proposal.takeovers = record.takeovers.iter().map(released).collect();
    proposal.consent.change(ApprovalChange::Undo(record.approvals.clone()));
    proposal.projects = record
        .projects
        .iter()
        .map(|change| ProjectChange { added: !change.added, ..change.clone() })
        .collect();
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

/// Undoes an install or import by moving the folder to the archive, with any edits.
fn move_to_archive(proposal: &mut Proposal, record: &Record, from: &str, home: String) -> Result<()> {
    let folder = proposal.plan.layout.absolute(from);
    let details = ArchiveRecord {
        format: record::FORMAT,
        archived_at: stamp::iso(proposal.now),
        replaced: from != home,
        original_path: home,
        reason: Some(summary_of_undo(record)),
        ..ArchiveRecord::default()
    };
    archiving::archive_folder(&mut proposal.plan, &folder, &details)
}

/// Whether undoing it deletes copies, so that the undo cannot be undone in turn.
pub(crate) fn is_import(record: &Record) -> bool {
    let has = |wanted: fn(&Step) -> bool| record.steps.iter().any(wanted);
    has(|step| matches!(step, Step::FolderToLink { .. })) && has(|step| matches!(step, Step::Move { .. }))
}

/// The item that is disabled or removed if this step is undone, because the step restored, enabled or created
/// it.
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
    match record.summary.strip_prefix(UNDID) {
        Some(original) => format!("{REDID}{original}"),
        None => format!("{UNDID}{}", record.summary.trim_start_matches(REDID)),
    }
}

pub(crate) fn refusal(record: &Record, reason: &str) -> Error {
    Error::state(format!("cannot undo \"{}\": {reason}", record.summary))
        .with_help("nothing was changed; to undo an earlier operation, give its id from `skillkeep history`")
}

/// Whether all its steps only set or clear switches.
pub(crate) fn only_switches(layout: &Layout, record: &Record) -> bool {
    record.steps.iter().all(|step| {
        let path = step.paths().0;
        !step.is_move()
            && (path.ends_with(DISABLED)
                || path.ends_with(PROJECT_ONLY)
                || path.ends_with(MANUAL_ONLY)
                || [disabled_for(""), anyway_for("")]
                    .iter()
                    .any(|marker| file_name(path.as_ref()).contains(marker))
                || layout.absolute(path).iter().any(|part| is_marker_folder(&part.to_string_lossy())))
    })
}
