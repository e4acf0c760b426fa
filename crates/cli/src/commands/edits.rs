//! `skillkeep edits`

use serde_json::json;
use skillkeep_core::Result;

use super::Context;
use crate::args::EditsAction;
use crate::terminal::{DIM, PLAIN, cell, local_time, tilde};
use crate::{Exit, review};

pub fn run(context: &Context, action: Option<EditsAction>) -> Result<Exit> {
    let (keep, terminal) = (context.open()?, context.terminal);
    let edits = keep.kept_edits()?;
    match action {
        Some(EditsAction::Take { id }) => {
            return context.change(|keep, options| keep.resolve_edit(&id, true, options));
        }
        Some(EditsAction::Dismiss { id }) => {
            return context.change(|keep, options| keep.resolve_edit(&id, false, options));
        }
        Some(EditsAction::Show { id }) => {
            let diff = keep.kept_edit_diff(&id)?;
            for edit in edits.iter().filter(|edit| edit.id == id) {
                terminal.json_or(&json!({ "edit": edit, "diff": diff }), || {
                    review::show_diffs(terminal, &[(edit.file.clone(), diff.clone())])
                });
                terminal.hint(format!(
                    "if you would rather merge it by hand, the edited file is `{}`",
                    tilde(&edit.path)
                ));
            }
        }
        None => {
            terminal.json_or(&json!({ "edits": edits }), || {
                terminal.table(edits.iter().map(|edit| {
                    vec![
                        cell(PLAIN, &edit.id),
                        cell(DIM, local_time(&edit.kept_at)),
                        cell(PLAIN, &edit.file),
                        cell(DIM, &edit.reason),
                    ]
                }));
            });
            terminal.hint(if edits.is_empty() {
                "there are no conflicting edits"
            } else {
                "run `skillkeep edits show ID` to see one, and then `edits take ID` to use it or `edits dismiss ID` to keep the library's file"
            });
        }
    }
    Ok(Exit::Done)
}
