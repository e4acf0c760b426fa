//! Who reads a folder that skills were imported from, and that no connected agent owns.
//!
//! No switch belongs to such a folder, so it follows those of the agents that read it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::inputs::MountInputs;
use crate::agents::Agent;
use crate::disk::read;
use crate::library::model::{Inventory, Skill};
use crate::words::listed;

#[derive(Debug, Default)]
pub(super) struct Readers(Vec<Reader>);

#[derive(Debug)]
struct Reader {
    id: String,
    name: String,
    /// It gets a mount of its own for whatever leaves the folder.
    is_connected: bool,
    /// The skills that it would get in its own folder all the same, because they were imported from there too.
    own_imports: BTreeSet<String>,
}

impl Readers {
    pub(super) fn of(inputs: &MountInputs, folder: &Path) -> Self {
        let reader = |agent: &Agent| Reader {
            id: agent.id.clone(),
            name: agent.name.clone(),
            is_connected: agent.connected,
            own_imports: match &agent.path {
                Some(own) if !agent.owns(folder) => imported_in(&inputs.settings.imported, own),
                _ => BTreeSet::new(),
            },
        };
        let present = inputs.agents.iter().filter(|agent| agent.connected || agent.detected);
        Self(present.filter(|agent| agent.reads(folder)).map(reader).collect())
    }

    /// A skill that is off for one reader leaves the folder, unless another would then be without it.
    pub(super) fn keep(&self, inventory: &Inventory, skill: &Skill) -> bool {
        self.0.iter().all(|reader| inventory.is_on_for(skill, &reader.id))
            || !self.relying_on(inventory, skill).is_empty()
    }

    /// Why an agent sees a skill there that it has no mount for.
    pub(super) fn reason(&self, inventory: &Inventory, skill: &Skill, agent: &Agent) -> String {
        let mut others = self.relying_on(inventory, skill);
        others.retain(|name| **name != agent.name);
        let cause = "it was imported from a folder that the agent reads";
        match others.len() {
            _ if inventory.is_on_for(skill, &agent.id) => cause.to_owned(),
            0 => cause.to_owned(),
            count => format!(
                "{cause}, and stays there for {}, which {} not connected",
                listed(&others),
                if count == 1 { "is" } else { "are" }
            ),
        }
    }

    fn relying_on(&self, inventory: &Inventory, skill: &Skill) -> Vec<&String> {
        let relies = |reader: &&Reader| {
            !reader.is_connected
                && !reader.own_imports.contains(&skill.id)
                && inventory.is_on_for(skill, &reader.id)
        };
        self.0.iter().filter(relies).map(|reader| &reader.name).collect()
    }
}

/// The ids of the skills that were imported from this folder, by whichever path it was reached.
pub(super) fn imported_in(imported: &BTreeMap<PathBuf, BTreeSet<String>>, folder: &Path) -> BTreeSet<String> {
    imported
        .iter()
        .filter(|(other, _)| read::is_same_folder(other, folder))
        .flat_map(|(_, skills)| skills.clone())
        .collect()
}
