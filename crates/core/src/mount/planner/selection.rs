//! Which skills and plugins a folder gets.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::state::Planner;
use crate::library::model::{Bundle, Skill, SkillStatus, last_part};
use crate::mount::mirror::MirrorSpec;
use crate::mount::plan::{LoadedItem, MountForm};
use crate::mount::plugin;
use crate::mount::repairs::RepairRequest;
use crate::mount::targets::TargetFolder;

impl<'a> Planner<'a> {
    /// Finds the skills and plugins that really live in the agent's folder, and that the library only
    /// links to. They need no mount.
    pub(super) fn add_originals(&mut self) {
        let (inventory, contents) = (self.inputs.inventory, self.contents);
        let entry_for = |path: &Path, linked_to: &Option<String>| {
            contents.foreign_by_real_path.get(linked_to.as_ref().map_or(path, Path::new))
        };
        let original = |entry: &PathBuf, name: &str| LoadedItem::new(entry, MountForm::Original, name);
        for bundle in inventory.bundles.iter().filter(|_| !contents.foreign.is_empty()) {
            let whole = entry_for(&bundle.path, &bundle.linked_to)
                .filter(|_| self.target.needs.takes_plugins && bundle.parts().plugin_manifest.is_some());
            self.plan.plugins.extend(
                whole.map(|entry| (bundle.id.clone(), original(entry, plugin::declared_name(bundle)))),
            );
            for skill in inventory.skills_of(&bundle.id).iter().filter(|skill| !skill.is_draft()) {
                let Some(entry) = entry_for(&skill.path, &skill.linked_to).or(whole) else { continue };
                self.plan.skills.insert(skill.id.clone(), original(entry, &skill.name));
                if !self.is_on(skill) && self.target.project_items.is_none() {
                    self.add_obstacle(&skill.id, entry, "it is disabled, but the agent still finds it here, in a folder or link that Skillkeep did not make");
                }
            }
        }
    }

    /// The bundles to mount whole.
    pub(super) fn wanted_plugins(&mut self) -> Vec<&'a Bundle> {
        let (inventory, TargetFolder { agents, needs, .. }) = (self.inputs.inventory, self.target);
        let has_content = |bundle: &Bundle| {
            inventory.skills_of(&bundle.id).iter().any(|skill| self.is_on(skill) && !skill.is_draft())
                || bundle.parts().has_any()
                || inventory.skills_of(&bundle.id).is_empty()
        };
        let belongs = |bundle: &Bundle| match &self.target.project_items {
            // The agent would otherwise have the plugin twice, or wait for trust to load mere skills.
            Some(items) => items.contains(&bundle.id) && bundle.project_only && bundle.parts().has_any(),
            None => !bundle.project_only,
        };
        let is_whole = |bundle: &&Bundle| {
            belongs(bundle)
                && agents.iter().any(|agent| bundle.is_on_for(agent))
                && plugin::is_plugin(bundle)
                && has_content(bundle)
        };
        let candidates = inventory
            .bundles
            .iter()
            .filter(|bundle| needs.takes_plugins && !self.plan.plugins.contains_key(&bundle.id));
        let mut plugins: Vec<&Bundle> = candidates.filter(is_whole).collect();
        plugins.retain(|bundle| {
            let Some(fault) = plugin::fatal_fault(self.inputs, bundle, |part| self.is_part_on(part)) else {
                return true;
            };
            let message = format!("the plugin is broken, so the agent gets its contents one by one: {fault}");
            self.add_obstacle(&bundle.id, &bundle.path, message);
            false
        });
        plugins
    }

    /// The skills to mount one by one.
    pub(super) fn wanted_skills(&self, plugins: &[&Bundle]) -> Vec<&'a Skill> {
        let (inventory, TargetFolder { agents, preexisting, .. }) = (self.inputs.inventory, self.target);
        let whole: HashSet<&str> = plugins.iter().map(|bundle| bundle.id.as_str()).collect();
        // A skill that was moved to another bundle is known by its name.
        let moved: HashSet<&str> =
            preexisting.iter().filter(|id| inventory.item(id).is_none()).map(|id| last_part(id)).collect();
        let mounted: HashSet<&str> = self.contents.ours.iter().map(|mount| mount.item.as_str()).collect();
        let is_wanted = |skill: &&Skill| {
            let was_there_before = preexisting.contains(&skill.id) || moved.contains(skill.folder_name());
            let gets_own_entry = match whole.contains(skill.bundle.as_str()) {
                true => was_there_before && !skill.is_bundle_root(),
                false => was_there_before || !agents.is_empty() || mounted.contains(skill.id.as_str()),
            };
            let has_original =
                self.plan.skills.contains_key(&skill.id) && !mounted.contains(skill.id.as_str());
            skill.status == SkillStatus::Ready && self.is_on(skill) && gets_own_entry && !has_original
        };
        inventory.skills.iter().filter(is_wanted).collect()
    }

    /// Returns whether the skill gets no entry, because the agents find it or its namesake in another folder.
    pub(super) fn add_if_found_elsewhere(&mut self, skill: &'a Skill) -> bool {
        let (inputs, target) = (self.inputs, self.target);
        if target.pinned.contains(&skill.id) {
            return false;
        }
        let is_plain = || {
            let entry = target.folder.join(skill.folder_name());
            let request = RepairRequest {
                skill,
                name: skill.name.clone(),
                renamed_because: None,
                entry: Some(&entry),
                has_other_reader: false,
            };
            request.add_to(&mut MirrorSpec::default(), &skill.path, inputs, &target.entry_needs).is_empty()
        };
        if let Some(loaded) = self.neighbours.offer(inputs, skill, is_plain) {
            self.plan.skills.insert(skill.id.clone(), loaded);
        } else if let Some(rival) = self.neighbours.rival(skill)
            && !target.preexisting.contains(&skill.id)
            && !target.agents.is_empty()
        {
            let message = "the agent also reads another folder, where a skill that Skillkeep did not put there has its name";
            self.add_obstacle(&skill.id, rival, message);
        } else {
            return false;
        }
        true
    }
}
