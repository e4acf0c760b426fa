//! What the steps of planning one folder share.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::agents::{Agent, Obstacle};
use crate::library::model::{Bundle, Skill, split_id};
use crate::library::parts::item::Part;
use crate::mount::contents::{FolderContents, Mount};
use crate::mount::inputs::MountInputs;
use crate::mount::neighbours::Neighbours;
use crate::mount::plan::{FolderPlan, MountForm};
use crate::mount::targets::TargetFolder;

pub(super) struct Planner<'a> {
    pub(super) inputs: &'a MountInputs<'a>,
    pub(super) target: &'a TargetFolder,
    pub(super) contents: &'a FolderContents,
    /// An agent that reads this folder besides its own, and the plan for its own. A skill that it sees
    /// in both must have one name.
    pub(super) other_reader: Option<(&'a Agent, &'a FolderPlan)>,
    pub(super) neighbours: &'a Neighbours<'a>,
    /// The folder that this one's views go in.
    pub(super) views: PathBuf,
    pub(super) plan: FolderPlan,
    /// The names of entries that are given out, in lower case.
    pub(super) taken_entries: HashSet<String>,
    /// The names that skills declare, as `names::valid` spells them.
    pub(super) taken_names: HashSet<String>,
}

/// By item id: the path of its entry, and the mount that is there now.
pub(super) type ChosenEntries<'a> = HashMap<&'a str, (PathBuf, Option<&'a Mount>)>;

impl<'a> Planner<'a> {
    pub(super) fn is_on(&self, skill: &Skill) -> bool {
        let agents = &self.target.agents;
        let belongs = match &self.target.project_items {
            Some(items) => items.contains(&skill.id) || items.contains(&skill.bundle),
            None => !self.inputs.inventory.is_project_only(skill),
        };
        let is_wanted = match agents.is_empty() {
            true => self.target.readers.keep(self.inputs.inventory, skill),
            false => agents.iter().any(|agent| self.inputs.inventory.is_on_for(skill, agent)),
        };
        skill.enabled && belongs && is_wanted
    }

    /// For a part of a bundle that is mounted whole here.
    pub(super) fn is_part_on(&self, part: &Part) -> bool {
        (self.target.project_items.is_some() || !part.project_only)
            && self.target.agents.iter().any(|agent| self.inputs.inventory.is_part_on_for(part, agent))
    }

    pub(super) fn add_obstacle(&mut self, item: &str, path: &Path, message: impl Into<String>) {
        self.plan.obstacles.push(Obstacle {
            skill: item.to_owned(),
            path: path.to_owned(),
            message: message.into(),
            failed: false,
        });
    }

    pub(super) fn originals(&self) -> impl Iterator<Item = &PathBuf> {
        let all = self.plan.skills.values().chain(self.plan.plugins.values());
        all.filter(|loaded| loaded.form == MountForm::Original).map(|loaded| &loaded.path)
    }

    pub(super) fn qualifier(&self, item: &'a str) -> &'a str {
        let bundle = split_id(item).0;
        self.inputs.inventory.bundle(bundle).map_or(bundle, Bundle::qualifier)
    }
}
