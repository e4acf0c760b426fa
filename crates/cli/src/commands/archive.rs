//! `skillkeep archive`

use serde_json::json;
use skillkeep_core::Result;

use super::{Context, show};
use crate::Exit;
use crate::args::ArchiveAction;
use crate::terminal::{DIM, PLAIN, YELLOW, cell, local_time};

pub fn run(context: &Context, action: Option<ArchiveAction>) -> Result<Exit> {
    let terminal = context.terminal;
    match action {
        Some(ArchiveAction::Delete { ids }) => {
            return context.change(|keep, options| keep.delete_archived(&ids, options));
        }
        Some(ArchiveAction::Prune { older_than }) => {
            return context.change(|keep, options| keep.prune_archive(older_than, options));
        }
        Some(ArchiveAction::Show { id, file: Some(file) }) => {
            return show::document(context, &context.open()?.read_archived_file(&id, &file)?);
        }
        Some(ArchiveAction::Show { id, file: None }) => {
            show::files(context, &context.open()?.archived_files(&id)?)
        }
        None => {
            let entries = context.open()?.archive()?;
            terminal.json_or(&json!({ "entries": entries }), || {
                terminal.table(entries.iter().map(|entry| {
                    let item = format!("{}{}", entry.item, if entry.is_bundle { " (bundle)" } else { "" });
                    vec![
                        cell(DIM, &entry.id),
                        cell(DIM, local_time(&entry.archived_at)),
                        cell(PLAIN, item),
                        cell(DIM, entry.version.as_deref().unwrap_or_default()),
                        cell(YELLOW, if entry.has_edits { "has your edits" } else { "" }),
                        cell(DIM, entry.reason.as_deref().unwrap_or_default()),
                    ]
                }));
                if entries.is_empty() {
                    terminal.note("the archive is empty");
                }
            });
        }
    }
    Ok(Exit::Done)
}
