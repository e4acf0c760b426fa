//! `skillkeep overlaps`

use std::collections::HashMap;

use serde_json::json;
use skillkeep_core::{OverlapKind, Result};

use super::{Context, usage};
use crate::Exit;
use crate::terminal::{BOLD, DIM, PLAIN, cell};

const DAYS: u32 = 30;

pub fn run(context: &Context) -> Result<Exit> {
    let (keep, terminal) = (context.open()?, context.terminal);
    let (overlaps, inventory) = (keep.overlaps()?, keep.inventory()?);
    let mut counts = keep.usage(None, DAYS, context.options)?.items;
    counts.retain(|item| overlaps.iter().any(|overlap| overlap.ids.contains(&item.id)));
    terminal.json_or(&json!({ "overlaps": overlaps, "usage": counts }), || {
        let skills = HashMap::<_, _>::from_iter(inventory.skills.iter().map(|skill| (&skill.id, skill)));
        for overlap in &overlaps {
            let heading = match overlap.kind {
                OverlapKind::Identical => "The same skill twice".to_owned(),
                OverlapKind::Versions => "Two versions of one skill".to_owned(),
                _ => format!("Descriptions that are {}% alike", overlap.similarity),
            };
            terminal.line(BOLD, heading);
            terminal.table(overlap.ids.iter().map(|id| {
                let uses =
                    counts.iter().find(|item| item.id == *id).map_or_else(|| cell(DIM, ""), usage::uses);
                let description = skills.get(id).and_then(|skill| skill.description.as_deref());
                vec![cell(PLAIN, format!("  {id}")), uses, cell(DIM, description.unwrap_or_default())]
            }));
        }
        match overlaps.is_empty() {
            true => terminal.line(PLAIN, "No two enabled skills overlap"),
            false => {
                terminal.note("run `skillkeep disable ID` or `skillkeep manual ID` for one skill of a pair")
            }
        }
    });
    Ok(Exit::Done)
}
