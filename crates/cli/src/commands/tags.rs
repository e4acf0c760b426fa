//! `skillkeep tag` and `skillkeep note`, when they only show.

use serde_json::json;
use skillkeep_core::Result;

use super::Context;
use crate::Exit;
use crate::terminal::{BOLD, PLAIN, cell};

pub fn list(context: &Context) -> Result<Exit> {
    let (inventory, terminal) = (context.open()?.inventory()?, context.terminal);
    let tags = inventory.tags();
    terminal.json_or(&json!({ "tags": tags }), || {
        terminal.table(tags.iter().map(|(tag, ids)| vec![cell(BOLD, tag), cell(PLAIN, ids.join(", "))]));
        if tags.is_empty() {
            terminal.line(PLAIN, "There are no tags. Run `skillkeep tag ID TAG` to add one.");
        }
    });
    Ok(Exit::Done)
}

pub fn show_note(context: &Context, id: &str) -> Result<Exit> {
    let (detail, terminal) = (context.open()?.show(id)?, context.terminal);
    terminal.json_or(&json!({ "id": detail.id, "note": detail.note }), || match &detail.note {
        Some(note) => terminal.text(note),
        None => terminal.note(format!("`{}` has no note", detail.id)),
    });
    Ok(Exit::Done)
}
