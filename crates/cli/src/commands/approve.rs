//! `skillkeep approve`

use serde_json::json;
use skillkeep_core::{Automation, ChangedFile, Result};

use super::Context;
use crate::terminal::{BOLD, PLAIN, Terminal, YELLOW, counted};
use crate::{Exit, review};

pub fn run(context: &Context, ids: &[String]) -> Result<Exit> {
    let (keep, terminal) = (context.open()?, context.terminal);
    let named = if ids.is_empty() { keep.unapproved()? } else { ids.to_vec() };
    let all = keep.automations(&named)?;
    let waiting: Vec<&Automation> = all.iter().filter(|automation| !automation.approved).collect();
    if ids.is_empty() {
        terminal.json_or(&json!({ "waiting": waiting }), || show(terminal, &waiting));
        terminal.hint(if waiting.is_empty() {
            "nothing needs your approval"
        } else {
            "run `skillkeep approve BUNDLE` to let agents run these"
        });
        return Ok(Exit::Done);
    }
    if !terminal.json {
        show(terminal, &waiting);
    }
    let asks =
        terminal.can_ask() && !waiting.is_empty() && !context.options.consent && !context.options.dry_run;
    if asks && !terminal.confirm("Let agents run these?") {
        terminal.note("nothing was changed");
        return Ok(Exit::Undecided);
    }
    let seen: Vec<String> = all.into_iter().map(|automation| automation.digest).collect();
    context.change(|keep, options| keep.approve(ids, &seen, options))
}

fn show(terminal: &Terminal, waiting: &[&Automation]) {
    for automation in waiting {
        terminal.line(BOLD, &automation.bundle);
        // Not a table, which would cut a long command short.
        for runnable in &automation.runs {
            let (style, prefix) = if runnable.is_new { (YELLOW, "NEW OR CHANGED ") } else { (PLAIN, "") };
            let name = runnable.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
            terminal.line(
                style,
                format!("  {:<10}  {prefix}{name}{}", review::label(runnable.kind), runnable.detail),
            );
        }
        if !automation.changes.is_empty() {
            terminal.line(
                PLAIN,
                format!("Since you approved it, {} changed:", counted(automation.changes.len(), "file")),
            );
        }
        let titled_diff = |change: &ChangedFile| {
            (
                format!("{} ({})", change.path, format!("{:?}", change.kind).to_lowercase()),
                change.diff.clone(),
            )
        };
        review::show_diffs(terminal, &Vec::from_iter(automation.changes.iter().map(titled_diff)));
    }
}
