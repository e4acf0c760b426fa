//! `skillkeep import`

use serde_json::json;
use skillkeep_core::{Importable, ManagedPlugin, Result, Skillkeep};

use super::Context;
use crate::Exit;
use crate::terminal::{DIM, PLAIN, Terminal, cell, counted, tilde};

pub fn run(context: &Context, keep: &Skillkeep, names: Vec<String>, all: bool) -> Result<Exit> {
    if !names.is_empty() {
        return context.change(|keep, options| keep.import(&names, options));
    }
    let (terminal, found) = (context.terminal, keep.importable()?);
    if !all && !context.options.consent {
        let managed = keep.managed_plugins();
        terminal
            .json_or(&json!({ "skills": found, "managed": managed }), || show(terminal, &found, &managed));
        keep.import_warnings().iter().for_each(|warning| terminal.warning(warning));
        if found.is_empty() {
            return Ok(Exit::Done);
        }
        if !terminal.confirm(&format!(
            "Move {} into the library, and leave links behind?",
            counted(found.len(), "skill")
        )) {
            terminal.hint(
                "run `skillkeep import --all` to import them all, or `skillkeep import NAME...` to choose",
            );
            return Ok(Exit::Done);
        }
    }
    let ids: Vec<&String> = found.iter().map(|skill| &skill.id).collect();
    context.change(|keep, options| keep.import(&ids, options))
}

fn show(terminal: &Terminal, found: &[Importable], managed: &[ManagedPlugin]) {
    let skills = found.iter().map(|skill| {
        let folders: Vec<String> = skill.paths.iter().filter_map(|path| path.parent()).map(tilde).collect();
        let remark = match (&skill.stays, &skill.origin) {
            _ if skill.merges => "the library already has an identical skill".to_owned(),
            (Some(reason), _) => format!("stays where it is, because {reason}"),
            (None, origin) => origin.as_ref().map(|origin| format!("from {origin}")).unwrap_or_default(),
        };
        vec![cell(PLAIN, &skill.id), cell(DIM, folders.join(", ")), cell(PLAIN, remark)]
    });
    let plugins = managed.iter().map(|plugin| {
        vec![
            cell(DIM, &plugin.name),
            cell(DIM, plugin.marketplace.as_deref().unwrap_or_default()),
            cell(DIM, format!("is managed by {}, and will be left alone", plugin.managed_by)),
        ]
    });
    terminal.table(skills.chain(plugins));
    if found.is_empty() {
        terminal.note("there are no skills to import in your agents' folders");
    }
}
