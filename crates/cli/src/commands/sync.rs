//! `skillkeep sync`

use std::path::PathBuf;

use serde_json::json;
use skillkeep_core::{Outcome, Result, Syncing};

use super::{Context, install, project};
use crate::args::{AcceptArgs, DestinationArgs};
use crate::terminal::PLAIN;
use crate::{Exit, progress, report, review};

pub fn run(
    context: &Context,
    named: Option<PathBuf>,
    only_checks: bool,
    accept: &AcceptArgs,
) -> Result<Exit> {
    let (keep, terminal, mut options) = (&context.open()?, context.terminal, context.options);
    let folder = &project::named_or_current(keep, named.as_ref())?;
    let (mut object, mut has_failed) = (json!({}), false);
    if !only_checks {
        let (stage, failures, notes) = loop {
            match progress::with_spinner(terminal, |progress| keep.stage_sync(folder, options, progress))? {
                Syncing::Prepared { stage, failures, notes, .. } => break (stage, failures, notes),
                Syncing::Undecided(decision) => {
                    terminal.json_or(&decision, || report::show_decision(terminal, &decision))
                }
            }
            options.consent = terminal.confirm("Download from these sources?");
            if !options.consent {
                terminal.hint("nothing was downloaded; add --yes to go ahead without being asked");
                return Ok(Exit::Undecided);
            }
        };
        if !terminal.json {
            notes.iter().for_each(|note| terminal.note(note));
        }
        let done = match stage {
            Some(stage) => {
                let accepted = install::acceptance(&stage, DestinationArgs::default(), accept)?;
                let Some(done) =
                    install::decide_and_commit(context, keep, &stage, accepted, install::Seen::Nothing)?
                else {
                    return Ok(Exit::Undecided);
                };
                Some(done)
            }
            None if options.dry_run
                && let Outcome::Done(done) = keep.add_project(folder, options)? =>
            {
                Some(done)
            }
            None => None,
        };
        if !terminal.json {
            done.iter().for_each(|done| _ = report::show(terminal, done));
            review::failures(terminal, &failures);
        }
        has_failed = !failures.is_empty();
        object = json!({ "installed": done, "failures": failures, "sync_notes": notes });
    }
    let state = keep.project(folder)?;
    if only_checks && state.items.is_empty() && state.errors.is_empty() {
        // Says that there is no lock, so that a check in the wrong folder cannot pass.
        options.dry_run = true;
        progress::with_spinner(terminal, |progress| keep.stage_sync(folder, options, progress))?;
    }
    let mut whole = json!(state);
    whole
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.extend(object.as_object().cloned().unwrap_or_default()));
    let is_dry_run = options.dry_run && !only_checks;
    terminal.json_or(&whole, || {
        project::show_lock_state(terminal, &state);
        if !is_dry_run {
            terminal.line(
                PLAIN,
                format!(
                    "{} {} its lock file",
                    state.name,
                    if state.in_sync { "matches" } else { "does not match" }
                ),
            );
        }
    });
    Ok(if !has_failed && (state.in_sync || is_dry_run) { Exit::Done } else { Exit::Failed })
}
