//! The library as a plan would leave it, so that a dry run can show the mounts that would follow.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::disk::arrival::{Arrival, Edit};
use crate::disk::layout::{
    DISABLED, Layout, PROJECT_ONLY, SKILL_FILE, STARTER, disabled_for, file_name, id_at, is_marker,
};
use crate::disk::step::Step;
use crate::disk::write::parent;
use crate::library::markers::Markers;
use crate::library::model::{Bundle, Inventory, Skill, split_id};
use crate::library::{files, scan};

/// Only what mounting looks at is foreseen: ids, paths, status and switches.
pub(super) fn after(
    layout: &Layout,
    before: &Inventory,
    steps: &[Step],
    arrivals: &[(PathBuf, Arrival)],
) -> Inventory {
    let mut after = before.clone();
    let markers = before
        .skills
        .iter()
        .map(|skill| &skill.markers)
        .chain(before.bundles.iter().map(|bundle| &bundle.markers));
    let mut switches: BTreeSet<PathBuf> = markers.flat_map(Markers::paths).map(Path::to_owned).collect();
    // Read now, while they are where their paths say.
    before.bundles.iter().for_each(|bundle| _ = bundle.parts());
    let mut starters = BTreeSet::new();
    for (place, arrival) in arrivals {
        add_folder(&mut after, &arrival.from, place);
        let is_mark = |edit: &Edit| matches!(edit, Edit::Write { path, .. } | Edit::Copy { path, .. } if path == Path::new(PROJECT_ONLY));
        switches.extend(arrival.edits.iter().any(is_mark).then(|| place.join(PROJECT_ONLY)));
        let off = arrival.skills.iter().filter(|(_, is_enabled)| !is_enabled);
        switches.extend(off.map(|(below, _)| place.join(below).join(DISABLED).components().collect()));
    }
    for step in steps {
        let path = layout.absolute(step.paths().0);
        match step {
            Step::CreateFile { .. } if path.ends_with(STARTER) => starters.extend([parent(&path).to_owned()]),
            Step::CreateFile { .. } | Step::RemoveFile { .. } if path.ends_with(SKILL_FILE) => {
                after.skills.retain(|skill| skill.path != parent(&path));
                let is_mountable =
                    matches!(step, Step::CreateFile { .. }) && !starters.contains(parent(&path));
                after.skills.extend(is_mountable.then(|| Skill::at(parent(&path))));
            }
            Step::CreateFile { .. } => switches.extend([path]),
            Step::RemoveFile { .. } | Step::RemoveLink { .. } => switches.retain(|marker| *marker != path),
            Step::CreateLink { target, .. } if target.join(SKILL_FILE).is_file() => after
                .skills
                .push(Skill { linked_to: Some(target.to_string_lossy().into_owned()), ..Skill::at(&path) }),
            Step::Move { to, .. } | Step::Exchange { with: to, .. } => {
                let to = layout.absolute(to);
                if path.starts_with(layout.archive()) {
                    add_folder(&mut after, &path, &path);
                    let archived =
                        files::walk(&path).filter(|entry| is_marker(&entry.file_name().to_string_lossy()));
                    switches.extend(archived.map(walkdir::DirEntry::into_path));
                }
                let moved = |old: &Path| {
                    let carried = |from: &Path, to: &Path| {
                        Some(to.components().chain(old.strip_prefix(from).ok()?.components()).collect())
                    };
                    let back = || carried(&to, &path).filter(|_| matches!(step, Step::Exchange { .. }));
                    carried(&path, &to).or_else(back).unwrap_or_else(|| old.to_owned())
                };
                for skill in &mut after.skills {
                    skill.path = moved(&skill.path);
                    skill.markers.link = skill.markers.link.as_deref().map(moved);
                }
                after.bundles.iter_mut().for_each(|bundle| bundle.path = moved(&bundle.path));
                switches = switches.iter().map(|marker| moved(marker)).collect();
            }
            _ => {}
        }
    }

    let plugins = layout.plugins();
    let id_of =
        |path: &Path| path.strip_prefix(&plugins).ok().and_then(id_at).filter(|id| !id.starts_with('.'));
    let is_off = |folder: &Path, markers: &Markers, marker: &str| {
        let places = [
            folder.join(marker),
            Markers::of_link(folder).place(folder, marker),
            markers.place(folder, marker),
        ];
        places.iter().any(|place| switches.contains(place))
    };
    let agents: BTreeSet<String> = switches
        .iter()
        .filter_map(|marker| Some(file_name(marker).split_once(&disabled_for(""))?.1.to_owned()))
        .collect();
    let off_for = |folder: &Path, markers: &Markers| {
        agents.iter().filter(|agent| is_off(folder, markers, &disabled_for(agent))).cloned().collect()
    };
    after.bundles.retain_mut(|bundle| {
        let Some(id) = id_of(&bundle.path).filter(|id| !id.contains('/')) else { return false };
        (bundle.id, bundle.enabled) = (id, !is_off(&bundle.path, &bundle.markers, DISABLED));
        bundle.project_only = is_off(&bundle.path, &bundle.markers, PROJECT_ONLY);
        bundle.off_for = off_for(&bundle.path, &bundle.markers);
        true
    });
    after.skills.retain_mut(|skill| {
        let Some(id) = id_of(&skill.path) else { return false };
        (skill.bundle, skill.id) = (split_id(&id).0.to_owned(), id);
        if skill.source.as_ref().is_none_or(|source| source.frontmatter.name.is_none()) {
            skill.name = skill.folder_name().to_owned();
        }
        skill.enabled = !is_off(&skill.path, &skill.markers, DISABLED)
            && !is_off(&plugins.join(&skill.bundle), &Markers::default(), DISABLED);
        skill.project_only = is_off(&skill.path, &skill.markers, PROJECT_ONLY);
        skill.off_for = off_for(&skill.path, &skill.markers);
        true
    });
    after.bundles.sort_by(|a, b| a.id.cmp(&b.id));
    after.skills.sort_by(|a, b| (&a.bundle, &a.id).cmp(&(&b.bundle, &b.id)));
    after
}

/// Adds what is in `folder` as if it were at `place`. A lone skill's bundle is dropped once its id is known.
fn add_folder(inventory: &mut Inventory, folder: &Path, place: &Path) {
    let found = scan::as_bundle(folder, &file_name(place), None);
    let rebased = |path: &Path| {
        place.components().chain(path.strip_prefix(folder).unwrap_or(path).components()).collect()
    };
    inventory
        .skills
        .extend(found.skills.into_iter().map(|skill| Skill { path: rebased(&skill.path), ..skill }));
    for bundle in found.bundles {
        bundle.parts();
        inventory.bundles.push(Bundle { path: place.to_owned(), ..bundle });
    }
}
