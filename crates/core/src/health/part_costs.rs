//! How many characters a command, subagent or rule puts in an agent's context.

use super::lists::List;
use crate::agents::part_loading;
use crate::formats::invocation::MANUAL_FIELD;
use crate::formats::prompt::RuleScope;
use crate::library::model::Inventory;
use crate::library::parts::item::{Part, PartKind};
use crate::library::parts::prompt_file::PromptFile;
use crate::words::count;

/// Each entry in an agent's list also has a dash, a colon, two spaces and a line end.
pub(super) const ENTRY_PUNCTUATION: u32 = 5;

pub(super) fn length(text: &str) -> u32 {
    count(text.chars().count())
}

/// What a part adds to every conversation wherever it is listed, and what it adds when it is used.
pub(super) fn of_part(inventory: &Inventory, part: &Part) -> Option<(u32, u32)> {
    let file = part.prompt_file()?;
    let text = count(file.prompt.length);
    Some(match (part.kind, file.scope()) {
        (PartKind::Rule, RuleScope::Always) => (text, 0),
        (PartKind::Rule, RuleScope::Files(_)) => (0, text),
        (PartKind::Command, _)
            if file.prompt.is_set(MANUAL_FIELD) || inventory.is_switched_to_manual(part) =>
        {
            (0, text)
        }
        _ => (entry(&part.name, description(file)), text),
    })
}

/// What it adds to every conversation of an agent that knows it by this name. `None` if it adds nothing.
pub(super) fn in_agent(list: &List, part: &Part, name: &str) -> Option<u32> {
    let file = part.prompt_file()?;
    match (part.kind, file.scope()) {
        (PartKind::Rule, RuleScope::Always) => Some(count(file.prompt.length)),
        (PartKind::Rule, RuleScope::Files(_)) => {
            part_loading::loads_every_rule(list.agent).then(|| count(file.prompt.length))
        }
        (PartKind::Command, _) => list.entries.get(part.id.as_str()).map(|entry| entry.length),
        _ => Some(entry(name, description(file))),
    }
}

fn description(file: &PromptFile) -> u32 {
    length(file.prompt.about().unwrap_or_default())
}

fn entry(name: &str, description: u32) -> u32 {
    (ENTRY_PUNCTUATION + length(name)).saturating_add(description)
}
