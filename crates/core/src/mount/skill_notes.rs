//! What works differently for a skill in one agent, and that no repair makes up for.

use super::plan::{LoadedItem, MountForm};
use crate::agents::{Agent, ManualOnly};
use crate::formats::invocation::POLICY_FILE;
use crate::library::model::{Inventory, Skill};
use crate::words::listed;

pub(super) fn of(inventory: &Inventory, agent: &Agent, skill: &Skill, loaded: &LoadedItem) -> Vec<String> {
    let (can, is_original) = (agent.capabilities(), loaded.form == MountForm::Original);
    let policy = skill.policy().unwrap_or_default();
    let has_field = skill.source.as_ref().is_some_and(|source| source.frontmatter.is_manual);
    let unheeded = match can.manual_only {
        ManualOnly::Never => Some("but this agent has no such skills, so its model may start it too"),
        ManualOnly::Unknown => {
            Some("but this agent is not known to have such skills, so its model may start it too")
        }
        ManualOnly::ByField if has_field || !is_original => None,
        ManualOnly::ByPolicy if policy.is_manual || !is_original => None,
        _ => Some("but the agent has the original, which does not say so in the agent's own way"),
    };
    let mut notes = Vec::from_iter(
        unheeded.filter(|_| inventory.is_manual(skill)).map(|why| format!("it is manual-only, {why}")),
    );
    if skill.hooks.is_some() && !can.runs_skill_hooks {
        notes.push("the agent does not run the hooks in its frontmatter".to_owned());
    }
    if policy.needs_server && can.manual_only == ManualOnly::ByPolicy {
        notes.push(format!(
            "its `{POLICY_FILE}` asks the agent for an MCP server that Skillkeep does not manage"
        ));
    }
    if is_original && can.finds_nested_skills && !skill.nested_skill_files().is_empty() {
        let files = Vec::from_iter(skill.nested_skill_files().iter().map(|file| format!("`{file}`")));
        notes.push(format!(
            "the agent also loads the skills inside it, which have no switch: {}",
            listed(&files)
        ));
    }
    notes
}
