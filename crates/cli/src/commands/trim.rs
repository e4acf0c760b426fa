//! `skillkeep trim`

use std::collections::BTreeMap;

use serde_json::json;
use skillkeep_core::{Error, ErrorCode, Outcome, Result, Trim, TrimAction, TrimmedList};

use super::Context;
use crate::args::TrimArgs;
use crate::terminal::{BOLD, DIM, GREEN, PLAIN, Terminal, YELLOW, cell};
use crate::{Exit, report};

const BAR_WIDTH: u64 = 30;

pub fn run(context: &Context, arguments: TrimArgs) -> Result<Exit> {
    let (keep, terminal, options) = (context.open()?, context.terminal, context.options);
    let named = [
        (arguments.manual, TrimAction::ManualOnly),
        (arguments.project_only, TrimAction::ProjectOnly),
        (arguments.off, TrimAction::Off),
        (arguments.keep, TrimAction::Keep),
    ];
    let mut choices = BTreeMap::new();
    for (id, action) in
        named.into_iter().flat_map(|(ids, action)| ids.into_iter().map(move |id| (id, action)))
    {
        if choices.insert(id.clone(), action).is_some_and(|other| other != action) {
            return Err(Error::new(
                ErrorCode::InvalidInput,
                format!("`{id}` is named for two different actions"),
            ));
        }
    }
    let trim = keep.propose_trim(arguments.agent.as_deref(), &choices, options)?;
    let changing = trim.steps.iter().filter(|step| step.action != TrimAction::Keep);
    let steps = BTreeMap::from_iter(changing.map(|step| (step.id.clone(), step.action)));
    if terminal.json {
        // The report or the question, with the proposal beside it.
        let outcome = keep.trim(&steps, options)?;
        let mut object = json!(outcome);
        object["proposal"] = json!(trim);
        terminal.object(&object);
        return Ok(match outcome {
            Outcome::Done(done) => report::exit_for(&done),
            Outcome::Undecided(_) => Exit::Undecided,
        });
    }
    show(terminal, &trim);
    match (steps.is_empty(), options.dry_run) {
        (true, _) if trim.lists.is_empty() => {
            terminal.line(PLAIN, "No connected agent is known to have a budget")
        }
        (true, _) if trim.notes.is_empty() => terminal.line(PLAIN, "Nothing to trim"),
        (true, _) => terminal.line(PLAIN, "Nothing more can be trimmed"),
        (false, true) => terminal.line(PLAIN, "Dry run: nothing was changed"),
        (false, false) => {
            return report::with_consent(terminal, options, |options| keep.trim(&steps, options));
        }
    }
    Ok(Exit::Done)
}

fn show(terminal: &Terminal, trim: &Trim) {
    terminal.table(trim.steps.iter().map(|step| {
        let action = match step.action {
            TrimAction::Keep => "keep",
            TrimAction::ProjectOnly => "projects only",
            TrimAction::Off => "off",
            _ => "manual-only",
        };
        vec![cell(PLAIN, &step.id), cell(BOLD, action), cell(DIM, &step.reason)]
    }));
    for list in &trim.lists {
        let place = list.project.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
        terminal.line(BOLD, format!("{}{place}, with a budget of {} characters", list.name, list.budget));
        let rows = [("now", list.before), ("after", list.after)].into_iter();
        terminal.table(rows.take(1 + usize::from(list.after != list.before)).map(|(when, length)| {
            let style = if length > list.budget { YELLOW } else { GREEN };
            let share = (100 * u64::from(length)).div_ceil(u64::from(list.budget.max(1)));
            vec![
                cell(DIM, format!("  {when}")),
                cell(style, bar(list, length)),
                cell(PLAIN, format!("{length} ({share}%)")),
            ]
        }));
    }
    trim.notes.iter().for_each(|note| terminal.warning(note));
    if !trim.knows_usage && !trim.steps.is_empty() {
        terminal.note("run `skillkeep usage --enable` first, and this will start with what you do not use");
    }
}

/// A `|` marks the budget.
fn bar(list: &TrimmedList, length: u32) -> String {
    let width = |length: u32| {
        (u64::from(length) * BAR_WIDTH).div_ceil(u64::from(list.before.max(list.budget).max(1))) as usize
    };
    let (filled, limit) = (width(length), width(list.budget));
    format!("{:.<limit$}|{}", "#".repeat(filled.min(limit)), "#".repeat(filled.saturating_sub(limit)))
}
