//! What the outline of a large library must know of the mounts, to tell when they are no longer up to date.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use super::survey::{self, Mount};
use super::{Mounts, Scene, plugin, projects};
use crate::disk::layout::{SKILL_FILE, SKILLS, file_name, is_tool_folder};
use crate::disk::read;
use crate::formats::manifest::CLAUDE_MANIFEST;
use crate::library::model::{Bundle, split_id};
use crate::library::outline::{Grounds, Tally};
use crate::projects::lock;

/// For mounts that have just been made.
pub(crate) fn of(scene: &Scene, mounts: &Mounts, settings: String) -> Grounds {
    let mut grounds = Grounds { settings, ..Grounds::default() };
    for plan in &mounts.folders {
        add(&mut grounds.tally, &plan.folder, &plan.mounts, &plan.foreign);
        // The names that these declare are taken.
        let declaring =
            plan.foreign.iter().flat_map(|entry| [SKILL_FILE, CLAUDE_MANIFEST].map(|file| entry.join(file)));
        grounds.outside.extend(declaring);
        let in_conflict = plan.obstacles.iter().map(|obstacle| split_id(&obstacle.skill).0.to_owned());
        grounds.in_conflict.extend(in_conflict);
        for (place, blueprint) in &plan.mirrors {
            let below = blueprint.source.strip_prefix(scene.layout.plugins()).ok();
            let Some(bundle) = below.and_then(|below| below.iter().next()?.to_str()) else { continue };
            grounds
                .trees
                .entry(bundle.to_owned())
                .or_default()
                .extend([place.clone(), blueprint.source.clone()]);
        }
    }
    for bundle in &scene.inventory.bundles {
        grounds.trees.entry(bundle.id.clone()).or_default().extend(other_parts(bundle));
    }
    for project in &mounts.projects {
        project.folders.iter().for_each(|plan| count(&mut grounds.tally, &plan.mounts));
    }
    let roots = scene.settings.projects.keys();
    grounds
        .outside
        .extend(roots.flat_map(|root| [lock::FILE, lock::FOREIGN_FILE].map(|file| root.join(file))));
    grounds
}

/// What the agents' folders hold now. `None` if one cannot be read.
pub(crate) fn tally(scene: &Scene) -> Option<Tally> {
    let mut tally = Tally::default();
    for audience in scene.audiences() {
        let survey = survey::of(scene.layout, &audience.folder, &audience.agents).ok()?;
        add(&mut tally, &audience.folder, &survey.ours, survey.foreign.values());
    }
    count(&mut tally, &in_projects(scene));
    Some(tally)
}

pub(crate) fn in_projects(scene: &Scene) -> Vec<Mount> {
    let places = scene.settings.projects.keys().flat_map(|root| projects::places(&scene.agents, root));
    let surveys = places.filter_map(|place| survey::of(scene.layout, &place.folder, &place.ids()).ok());
    surveys.flat_map(|survey| survey.ours).collect()
}

/// Where a hook, a server or a command may come or change.
fn other_parts(bundle: &Bundle) -> Vec<PathBuf> {
    if bundle.parts().runs.is_some() {
        return vec![bundle.path.clone()];
    }
    let entries = plugin::is_plugin(bundle).then(|| read::entries(&bundle.path).ok()).flatten();
    let others =
        entries.into_iter().flatten().filter(|entry| entry.name != SKILLS && !is_tool_folder(&entry.name));
    others.map(|entry| bundle.path.join(entry.name)).collect()
}

fn add<'a>(tally: &mut Tally, folder: &Path, ours: &[Mount], foreign: impl IntoIterator<Item = &'a PathBuf>) {
    tally.foreign.insert(folder.to_owned(), foreign.into_iter().map(|path| file_name(path)).collect());
    count(tally, ours);
}

fn count(tally: &mut Tally, mounts: &[Mount]) {
    for mount in mounts {
        let hash =
            BuildHasherDefault::<DefaultHasher>::new().hash_one((mount.path.file_name(), &mount.target));
        let sum = tally.mounts.entry(split_id(&mount.item).0.to_owned()).or_default();
        *sum = sum.wrapping_add(hash);
    }
}
