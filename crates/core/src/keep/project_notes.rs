//! What a report says of projects beyond what was asked.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Skillkeep;
use crate::agents::Agent;
use crate::consent;
use crate::disk::layout::file_name;
use crate::disk::step::Step;
use crate::error::Result;
use crate::library::model::{Inventory, SkillStatus, split_id};
use crate::library::parts::item::Part;
use crate::lifecycle::profiles;
use crate::mount::{self, MountInputs};
use crate::projects::lock::{self, Lock};
use crate::projects::pins;
use crate::words::listed;

impl Skillkeep {
    /// Names the projects and profiles that list something which a change takes away or renames.
    /// The files that `steps` edit have followed the change.
    pub(super) fn left_behind(
        &self,
        before: &Inventory,
        after: &Inventory,
        steps: &[Step],
    ) -> Result<Vec<String>> {
        let (settings, layout) = (self.workspace.settings()?, &self.workspace.layout);
        let is_edited = |file: &Path| steps.iter().any(|step| layout.absolute(step.paths().0) == file);
        if settings.projects.is_empty() && profiles::files(&self.workspace.layout).is_empty() {
            return Ok(Vec::new());
        }
        let loses = |root: &&PathBuf| {
            let lock = Lock::load(root, &[]).unwrap_or_default();
            let count = |inventory: &Inventory| {
                let used = pins::used(&lock, root, self.workspace.local_library(inventory));
                used.iter().filter(|id| inventory.item(id).is_some()).count()
            };
            !is_edited(&root.join(lock::FILE)) && count(after) < count(before)
        };
        let projects =
            settings.projects.keys().filter(loses).map(|root| format!("the project {}", file_name(root)));
        let profiles = profiles::all(&self.workspace.layout, before)
            .into_iter()
            .zip(profiles::all(&self.workspace.layout, after));
        let profiles = profiles
            .zip(profiles::files(layout))
            .filter(|((old, new), file)| new.missing.len() > old.missing.len() && !is_edited(file))
            .map(|((old, _), _)| format!("the profile {}", old.name));
        Ok(projects
            .chain(profiles)
            .map(|holder| format!("{holder} lists an id that the library no longer has"))
            .collect())
    }
}

/// A note for each agent that finds one of these in the project although it is switched off for that agent.
pub(super) fn seen_anyway(ids: &[String], project: &Path, inputs: &MountInputs) -> Vec<String> {
    let inventory = inputs.inventory;
    let skills = Vec::from_iter(
        ids.iter().filter_map(|id| inventory.item(id)).flat_map(|item| item.skills(inventory)),
    );
    let plan = LazyCell::new(|| mount::projects::plan(inputs, project, Ok(ids.iter().cloned().collect())));
    let note = |agent: &Agent| {
        let off = skills.iter().filter(|skill| skill.enabled && !inventory.is_on_for(skill, &agent.id));
        let seen =
            Vec::from_iter(off.filter_map(|skill| Some((&skill.id, plan.seen_by(inputs, agent, skill)?.1))));
        let ids = listed(&Vec::from_iter(seen.iter().map(|(id, _)| id)));
        let (_, reason) = seen.first()?;
        Some(format!("{} sees {ids} although you switched that off for it, because {reason}", agent.name))
    };
    inputs.agents.iter().filter(|agent| agent.connected).filter_map(note).collect()
}

/// What the user might not expect of a project that uses these.
pub(super) fn caveats(ids: &[String], inputs: &MountInputs) -> Vec<String> {
    let (inventory, mut notes) = (inputs.inventory, Vec::new());
    let in_bundles =
        ids.iter().filter(|id| inventory.skill(id).is_none()).flat_map(|id| inventory.skills_of(id));
    let off = in_bundles.filter(|skill| skill.switched_off && !ids.contains(&skill.id));
    let off = Vec::from_iter(off.map(|skill| &skill.id));
    notes.extend(
        (!off.is_empty())
            .then(|| format!("the project does not get what is disabled in the library: {}", listed(&off))),
    );
    let unready = Vec::from_iter(
        ids.iter().filter(|id| inventory.skill(id).is_some_and(|skill| skill.status != SkillStatus::Ready)),
    );
    notes.extend(
        (!unready.is_empty())
            .then(|| format!("no agent gets these skills until they are ready: {}", listed(&unready))),
    );
    let mut waiting = consent::unapproved(inventory, &inputs.settings);
    waiting.retain(|bundle| ids.iter().any(|id| split_id(id).0 == bundle));
    notes.extend(consent::reminder(&waiting));
    let loads_everywhere = |part: &Part| part.enabled && !inventory.is_part_project_only(part);
    let is_split = |id: &&String| inventory.parts_of(id).iter().any(loads_everywhere);
    let split = Vec::from_iter(ids.iter().filter(is_split));
    notes.extend((!split.is_empty()).then(|| {
        format!(
            "the parts of {} load everywhere until you limit the bundle with `skillkeep project only`",
            listed(&split)
        )
    }));
    let is_everywhere = |id: &&String| inventory.part(id).is_some_and(loads_everywhere);
    let everywhere = Vec::from_iter(ids.iter().filter(is_everywhere));
    notes.extend((!everywhere.is_empty()).then(|| {
        format!(
            "agents load {} everywhere; run `skillkeep project only` to limit a part to its projects",
            listed(&everywhere)
        )
    }));
    let chosen = Vec::from_iter(
        ids.iter().filter_map(|id| inventory.item(id)).flat_map(|item| item.skills(inventory)),
    );
    let is_there = |id: &String| {
        ids.contains(id)
            || chosen.iter().any(|skill| skill.id == *id)
            || !inventory.skill(id).is_some_and(|skill| inventory.is_project_only(skill))
    };
    let lacking = chosen
        .iter()
        .flat_map(|skill| &skill.needs)
        .filter(|need| need.required && !need.providers.iter().any(is_there));
    let lacking = Vec::from_iter(BTreeSet::from_iter(lacking.filter_map(|need| need.providers.first())));
    notes.extend(
        (!lacking.is_empty()).then(|| {
            format!("the chosen skills require {}, which this project does not use", listed(&lacking))
        }),
    );
    if !ids.is_empty() && !inputs.agents.iter().any(|agent| agent.connected && agent.project_folder.is_some())
    {
        notes.push(format!(
            "no connected agent loads skills from a project's folder, so the choice is only recorded in {}",
            lock::FILE
        ));
    }
    notes
}
