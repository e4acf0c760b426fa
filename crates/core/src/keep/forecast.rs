//! The library as a plan would leave it, so that a dry run can show the mounts that would follow.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::disk::arrival::Arrival;
use crate::disk::layout::{DISABLED, Layout, SKILL_FILE, STARTER, id_at};
use crate::disk::step::Step;
use crate::disk::write::parent;
use crate::library::markers::Markers;
use crate::library::model::{Inventory, Skill, split_id};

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
    let mut switches: BTreeSet<PathBuf> =
        markers.flat_map(|markers| markers.all(DISABLED)).map(Path::to_owned).collect();
    let mut starters = BTreeSet::new();
    for (place, arrival) in arrivals {
        for (below, is_enabled) in &arrival.skills {
            let path: PathBuf = place.join(below).components().collect();
            switches.extend((!is_enabled).then(|| path.join(DISABLED)));
            after.skills.push(Skill::at(&path));
        }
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
                    add_archived(&path, &mut after.skills, &mut switches);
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
                switches = switches.iter().map(|marker| moved(marker)).collect();
            }
            _ => {}
        }
    }

    let plugins = layout.plugins();
    after.skills.retain_mut(|skill| {
        let Some(id) =
            skill.path.strip_prefix(&plugins).ok().and_then(id_at).filter(|id| !id.starts_with('.'))
        else {
            return false;
        };
        skill.bundle = split_id(&id).0.to_owned();
        skill.id = id;
        let is_off = |folder: &Path| {
            let beside = Markers::of_link(folder).place(folder, DISABLED);
            [folder.join(DISABLED), beside].iter().any(|marker| switches.contains(marker))
        };
        skill.enabled = !is_off(&skill.path)
            && !is_off(&plugins.join(&skill.bundle))
            && !switches.contains(&skill.markers.place(&skill.path, DISABLED));
        true
    });
    after.skills.sort_by(|a, b| (&a.bundle, &a.id).cmp(&(&b.bundle, &b.id)));
    after
}

fn add_archived(entry: &Path, skills: &mut Vec<Skill>, switches: &mut BTreeSet<PathBuf>) {
    let mut walk = walkdir::WalkDir::new(entry).into_iter();
    while let Some(Ok(found)) = walk.next() {
        switches.extend(Some(found.path().join(DISABLED)).filter(|marker| marker.exists()));
        switches.extend(found.path().to_string_lossy().ends_with(DISABLED).then(|| found.path().to_owned()));
        if found.path().join(SKILL_FILE).is_file() {
            skills.push(Skill::at(found.path()));
            if found.file_type().is_dir() {
                walk.skip_current_dir();
            }
        }
    }
}
