//! Plans the folders outside projects, in an order that lets each see what its agents already have elsewhere.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::contents::{self, FolderContents};
use super::inputs::MountInputs;
use super::neighbours::Neighbours;
use super::plan::FolderPlan;
use super::planner;
use super::targets::{self, TargetFolder};
use crate::agents::Agent;
use crate::disk::layout::file_name;
use crate::disk::read::{self, is_same_folder};

type Folder = (TargetFolder, Result<FolderContents, String>);

pub(super) fn plan(inputs: &MountInputs) -> Vec<FolderPlan> {
    let with_contents = |target: TargetFolder| {
        let mut contents = contents::within(inputs.layout, &target.folder, &target.agents, inputs.partial);
        if let Ok(contents) = &mut contents {
            let deeper = originals_below(inputs, &target, &contents.foreign_by_real_path);
            contents.foreign_by_real_path.extend(deeper);
        }
        (target, contents)
    };
    let mut waiting: Vec<Folder> = targets::outside_projects(inputs).into_iter().map(with_contents).collect();
    // A folder for plugins comes late, because the names in it must suit the other agents that read it.
    waiting.sort_by_key(|(target, _)| !target.agents.is_empty() && target.needs.plugin_loader.is_some());
    let mounted = waiting
        .iter()
        .flat_map(|(_, contents)| contents)
        .flat_map(|contents| &contents.ours)
        .filter(|_| !inputs.ignores_existing_mounts);
    let plainly_named: HashSet<String> =
        mounted.filter(|mount| mount.has_plain_name()).map(|mount| mount.item.clone()).collect();
    let mut plans: Vec<FolderPlan> = Vec::new();
    while !waiting.is_empty() {
        // Of two folders whose agents read each other's, either may come first.
        let is_ready = |(target, _): &Folder| !waiting.iter().any(|(other, _)| target.reads(&other.folder));
        let next = waiting.iter().position(is_ready).unwrap_or_default();
        let (target, contents) = waiting.remove(next);
        let also_reads_it = |agent: &&Agent| {
            target.needs.takes_plugins
                && agent.connected
                && agent.also_reads.iter().any(|folder| is_same_folder(folder, &target.folder))
        };
        let other_reader = inputs
            .agents
            .iter()
            .rev()
            .filter(also_reads_it)
            .find_map(|agent| Some((agent, plans.iter().find(|plan| plan.agents.contains(&agent.id))?)));
        let strangers = target.also_read.iter().flat_map(|folder| strangers_in(folder, &plans, &waiting));
        let mut strangers = Vec::from_iter(strangers);
        if depth_of(inputs, &target) > 1 {
            let entries = strangers.iter().map(|entry| (read::real_path_so_far(entry), entry.clone()));
            let deeper = originals_below(inputs, &target, &entries.collect());
            strangers.extend(deeper.into_iter().map(|(_, path)| path));
        }
        let neighbours = Neighbours::new(inputs, &target, &plans, strangers);
        let mut plan =
            planner::plan_folder(inputs, &target, contents, &plainly_named, other_reader, &neighbours);
        let is_ours = |folder: &PathBuf| {
            let all = plans.iter().map(|plan| &plan.folder).chain(waiting.iter().map(|(it, _)| &it.folder));
            all.into_iter().any(|own| is_same_folder(own, folder))
        };
        for folder in target.also_read.iter().filter(|folder| !is_ours(folder)) {
            plan.outside.push(folder.clone());
        }
        plan.outside.extend(neighbours.declaring_files());
        plans.push(plan);
    }
    plans
}

/// How deep all the folder's agents search.
fn depth_of(inputs: &MountInputs, target: &TargetFolder) -> usize {
    let agents = inputs.agents.iter().filter(|agent| target.agents.contains(&agent.id));
    agents.map(|agent| agent.capabilities().skill_depth()).min().unwrap_or(1)
}

/// The skills that the library only links to, and that the folder's agents find further down in one of these
/// entries. Both go by their real path.
fn originals_below(
    inputs: &MountInputs,
    target: &TargetFolder,
    entries: &HashMap<PathBuf, PathBuf>,
) -> Vec<(PathBuf, PathBuf)> {
    let depth = depth_of(inputs, target);
    let found_at = |real: &Path| {
        let is_visible = |path: &&Path| !file_name(path).starts_with('.');
        let mut above = real.ancestors().take(depth).take_while(is_visible).skip(1);
        let (group, entry) = above.find_map(|group| entries.get_key_value(group))?;
        Some((real.to_owned(), entry.join(real.strip_prefix(group).ok()?)))
    };
    let linked = inputs.inventory.skills.iter().filter_map(|skill| skill.linked_to.as_deref().map(Path::new));
    linked.filter(|real| !entries.contains_key(*real)).filter_map(found_at).collect()
}

/// The entries of a folder that are not ours. One that gets no mounts is only listed.
fn strangers_in(folder: &Path, plans: &[FolderPlan], waiting: &[Folder]) -> Vec<PathBuf> {
    if let Some(plan) = plans.iter().find(|plan| is_same_folder(&plan.folder, folder)) {
        return plan.foreign.iter().cloned().collect();
    }
    match waiting.iter().find(|(target, _)| is_same_folder(&target.folder, folder)) {
        Some((_, contents)) => contents.iter().flat_map(|it| it.foreign.values().cloned()).collect(),
        None => {
            read::entries(folder).unwrap_or_default().iter().map(|entry| folder.join(&entry.name)).collect()
        }
    }
}
