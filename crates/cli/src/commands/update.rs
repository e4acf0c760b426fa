//! `skillkeep verify`, `outdated`, `update` and `repair`

use serde_json::json;
use skillkeep_core::{Result, Skillkeep, UpdateCheck, UpdateStatus};

use super::{Context, install};
use crate::args::{AcceptArgs, DestinationArgs};
use crate::terminal::{DIM, GREEN, PLAIN, Terminal, YELLOW, cell, counted};
use crate::{Exit, progress, review};

const NOTHING_INSTALLED: &str = "nothing in the library was installed from a source; `skillkeep adopt` records the source of a folder that you copied in";

pub fn verify(context: &Context, keep: &Skillkeep, ids: &[String]) -> Result<Exit> {
    let (terminal, drifts) =
        (context.terminal, keep.verify(ids).map_err(|failure| failure.during("verifying"))?);
    let drifted = drifts.iter().filter(|drift| drift.drifted).count();
    terminal.json_or(&json!({ "drifted": drifted > 0, "items": drifts }), || {
        for drift in &drifts {
            let groups = [
                (YELLOW, "changed", &drift.changed),
                (YELLOW, "added", &drift.added),
                (YELLOW, "removed", &drift.removed),
                (DIM, "line endings", &drift.line_endings),
                (DIM, "uninstalled", &drift.uninstalled),
            ];
            let mut rows: Vec<_> = groups
                .iter()
                .flat_map(|(style, label, files)| {
                    files.iter().map(move |file| vec![cell(*style, format!("  {label}")), cell(PLAIN, file)])
                })
                .collect();
            rows.extend(
                drift
                    .error
                    .iter()
                    .map(|error| vec![cell(YELLOW, "  not checked"), cell(PLAIN, &error.message)]),
            );
            if !rows.is_empty() {
                terminal.line(PLAIN, &drift.id);
                terminal.table(rows);
            }
        }
        match (drifts.len(), drifted) {
            (0, _) => terminal.note(NOTHING_INSTALLED),
            (all, 0) => {
                terminal.line(GREEN, format!("Checked {}: nothing has changed", counted(all, "install")))
            }
            (all, _) => terminal
                .line(PLAIN, format!("Checked {}: found changes in {drifted}", counted(all, "install"))),
        }
    });
    Ok(if drifted > 0 { Exit::Failed } else { Exit::Done })
}

pub fn outdated(context: &Context, keep: &Skillkeep, ids: &[String]) -> Result<Exit> {
    let checks = progress::with_spinner(context.terminal, |progress| keep.outdated(ids, progress))
        .map_err(|failure| failure.during("checking for updates"))?;
    context.terminal.json_or(&json!({ "items": checks }), || show_checks(context.terminal, &checks));
    Ok(exit_for(&checks))
}

fn exit_for(checks: &[UpdateCheck]) -> Exit {
    if checks.iter().any(|check| check.status == UpdateStatus::CouldNotCheck) {
        Exit::Failed
    } else {
        Exit::Done
    }
}

fn show_checks(terminal: &Terminal, checks: &[UpdateCheck]) {
    terminal.table(checks.iter().map(|check| {
        let status = match check.status {
            UpdateStatus::Current => cell(DIM, "up to date"),
            UpdateStatus::UpdateAvailable => cell(GREEN, "update available"),
            UpdateStatus::Gone => cell(YELLOW, "gone from its source"),
            _ => cell(YELLOW, "could not check"),
        };
        let detail = match (&check.error, &check.version, &check.latest_version) {
            (Some(error), ..) => error.message.clone(),
            (None, Some(old), Some(new)) if old != new => format!("{old} -> {new}"),
            (None, old, _) => old.clone().unwrap_or_default(),
        };
        vec![cell(PLAIN, &check.id), status, cell(DIM, detail)]
    }));
    if checks.is_empty() {
        terminal.note(NOTHING_INSTALLED);
    }
}

pub fn update(
    context: &Context,
    keep: &Skillkeep,
    ids: &[String],
    diff: bool,
    accept: &AcceptArgs,
) -> Result<Exit> {
    let terminal = context.terminal;
    let updates =
        progress::with_spinner(terminal, |progress| keep.stage_updates(ids, context.options, progress))?;
    let Some(stage) = &updates.stage else {
        let failure = updates.checks.iter().find_map(|check| check.error.clone());
        if let Some(failure) = failure.filter(|_| updates.checks.len() == 1) {
            return Err(failure.during("updating"));
        }
        terminal.json_or(
            &json!({ "summary": "Nothing was updated", "ids": [], "items": updates.checks }),
            || show_checks(terminal, &updates.checks),
        );
        return Ok(if updates.checks.iter().any(|check| check.error.is_some()) {
            Exit::Failed
        } else {
            Exit::Done
        });
    };
    let review_and_commit = || {
        if !terminal.json {
            review::stage(terminal, stage);
            for item in stage.items.iter().filter(|_| diff) {
                review::show_diffs(terminal, &review::diffs(keep, stage, item, None)?);
            }
        }
        install::commit(
            context,
            keep,
            stage,
            install::acceptance(stage, DestinationArgs::default(), accept)?,
            install::Seen::Review,
        )
    };
    install::discarding_on_failure(context, keep, stage, review_and_commit())
}

pub fn repair(context: &Context, keep: &Skillkeep, id: &str, accept: &AcceptArgs) -> Result<Exit> {
    let stage = progress::with_spinner(context.terminal, |progress| {
        keep.stage_repair(id, context.options, progress)
    })?;
    install::review_and_commit_or_discard(context, keep, &stage, accept)
}
