//! The library as a plan would leave it, so that a dry run can show the mounts that would follow.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::disk::arrival::{Arrival, Edit};
use crate::disk::layout::{
    DISABLED, Layout, MANUAL_ONLY, PROJECT_ONLY, SKILL_FILE, SKILLS, STARTER, disabled_for, file_name, id_at,
    is_marker,
};
use crate::disk::step::Step;
use crate::disk::write::parent;
use crate::library::archive_index::PART_RECORD;
use crate::library::markers::Markers;
use crate::library::model::{Bundle, Inventory, Skill, split_id};
use crate::library::parts::item::Part;
use crate::library::{files, scan};
use crate::plans::rehearsal;

/// Predicts only what mounting needs: ids, paths, status and switches.
pub(crate) fn after(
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
        .chain(before.bundles.iter().map(|bundle| &bundle.markers))
        .chain(before.parts.iter().map(|part| &part.markers));
    // Read these now, while the files are still at their old paths.
    before.bundles.iter().for_each(|bundle| _ = bundle.parts());
    let mut places = Places {
        skills: after.skills.drain(..).map(|skill| (skill.path.clone(), skill)).collect(),
        bundles: after.bundles.drain(..).map(|bundle| (bundle.path.clone(), bundle)).collect(),
        parts: after.parts.drain(..).map(|part| (key_of(&part), part)).collect(),
        switches: markers.flat_map(Markers::paths).map(|path| (path.to_owned(), ())).collect(),
    };
    arrivals.iter().for_each(|(place, arrival)| places.add_arrival(layout, place, arrival));
    let mut starters = BTreeSet::new();
    for step in steps {
        let path = layout.absolute(step.paths().0);
        match step {
            Step::CreateFile { .. } if path.ends_with(STARTER) => starters.extend([parent(&path).to_owned()]),
            Step::CreateFile { .. } if path.ends_with(SKILL_FILE) && !starters.contains(parent(&path)) => {
                places.skills.insert(parent(&path).to_owned(), Skill::at(parent(&path)));
            }
            Step::CreateFile { .. } | Step::RemoveFile { .. } if path.ends_with(SKILL_FILE) => {
                places.skills.remove(parent(&path));
            }
            Step::CreateFile { .. } => places.switches.extend([(path, ())]),
            Step::RemoveFile { .. } | Step::RemoveLink { .. } => _ = places.switches.remove(&path),
            Step::CreateLink { target, .. } if target.join(SKILL_FILE).is_file() => {
                let skill =
                    Skill { linked_to: Some(target.to_string_lossy().into_owned()), ..Skill::at(&path) };
                places.skills.insert(path, skill);
            }
            Step::Move { to, .. } | Step::Exchange { with: to, .. } => {
                let to = layout.absolute(to);
                if path.starts_with(layout.archive()) {
                    places.add_folder(&path, &path);
                    let archived =
                        files::walk(&path).filter(|entry| is_marker(&entry.file_name().to_string_lossy()));
                    places.switches.extend(archived.map(|entry| (entry.into_path(), ())));
                }
                let (going, coming) = (places.take(&path, &to), places.take(&to, &path));
                places.extend(going);
                if matches!(step, Step::Exchange { .. }) {
                    places.extend(coming);
                }
            }
            _ => {}
        }
    }
    places.follow_single_parts(layout, steps);
    let Places { skills, bundles, parts, switches } = places;
    after.skills = skills.into_iter().map(|(path, skill)| skill.moved_to(path)).collect();
    after.bundles = bundles.into_iter().map(|(path, bundle)| Bundle { path, ..bundle }).collect();

    let plugins = layout.plugins();
    let id_of =
        |path: &Path| path.strip_prefix(&plugins).ok().and_then(id_at).filter(|id| !id.starts_with('.'));
    let is_off = |folder: &Path, markers: &Markers, marker: &str| {
        let places = [
            folder.join(marker),
            Markers::of_link(folder).place(folder, marker),
            markers.place(folder, marker),
        ];
        places.iter().any(|place| switches.contains_key(place))
    };
    let agents: BTreeSet<String> = switches
        .keys()
        .filter_map(|marker| Some(file_name(marker).split_once(&disabled_for(""))?.1.to_owned()))
        .collect();
    let off_for = |folder: &Path, markers: &Markers| {
        agents.iter().filter(|agent| is_off(folder, markers, &disabled_for(agent))).cloned().collect()
    };
    after.bundles.retain_mut(|bundle| {
        let Some(id) = id_of(&bundle.path).filter(|id| !id.contains('/')) else { return false };
        (bundle.id, bundle.enabled) = (id, !is_off(&bundle.path, &bundle.markers, DISABLED));
        bundle.project_only = is_off(&bundle.path, &bundle.markers, PROJECT_ONLY);
        bundle.manual_only = is_off(&bundle.path, &bundle.markers, MANUAL_ONLY);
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
        skill.manual_only = is_off(&skill.path, &skill.markers, MANUAL_ONLY);
        skill.off_for = off_for(&skill.path, &skill.markers);
        true
    });
    let switch_files = |folder: &Path| -> Rc<[String]> {
        let below = switches.range(folder.to_owned()..).map(|(path, ())| path);
        below
            .take_while(|path| path.starts_with(folder))
            .filter(|path| parent(path) == folder)
            .map(|path| file_name(path))
            .collect()
    };
    let in_its_place = |(key, part): (PathBuf, Part)| {
        let bundle = after.bundles.iter().find(|bundle| key.starts_with(&bundle.path))?;
        let (id, place) =
            (format!("{}/{}", bundle.id, part.below_bundle()), bundle.path.join(part.below_bundle()));
        let link = part.markers.link.clone().filter(|link| place.starts_with(link));
        let markers = Markers::of_part(&place, link, switch_files);
        let moved = Part { id, bundle: bundle.id.clone(), path: parent(&key).to_owned(), ..part };
        Some(moved.with_markers(markers, bundle.enabled))
    };
    after.parts = parts.into_iter().filter_map(in_its_place).collect();
    after.parts.sort_by(|a, b| (&a.bundle, &a.id).cmp(&(&b.bundle, &b.id)));
    after.bundles.sort_by(|a, b| a.id.cmp(&b.id));
    after.skills.sort_by(|a, b| (&a.bundle, &a.id).cmp(&(&b.bundle, &b.id)));
    after
}

/// The files that mounting looks at, keyed by their future paths. A folder's contents sort together, so a
/// move touches only those.
struct Places {
    skills: BTreeMap<PathBuf, Skill>,
    bundles: BTreeMap<PathBuf, Bundle>,
    parts: BTreeMap<PathBuf, Part>,
    switches: BTreeMap<PathBuf, ()>,
}

/// A path below the part's file, so that it moves with the file even if other parts share that.
fn key_of(part: &Part) -> PathBuf {
    part.path.join(part.below_bundle().replace('/', " "))
}

impl Places {
    /// A part that goes to the archive, or comes back, can change the ids and the approval of the others.
    fn follow_single_parts(&mut self, layout: &Layout, steps: &[Step]) {
        if !steps.iter().any(|step| step.paths().0.ends_with(PART_RECORD)) {
            return;
        }
        let plugins = layout.plugins();
        let bundle_of = |recorded: &str| {
            let path = layout.absolute(recorded);
            let mut below = path.strip_prefix(&plugins).ok()?.iter();
            let name = below.next().filter(|name| !name.to_string_lossy().starts_with('.'))?;
            below.next().map(|_| plugins.join(name))
        };
        for root in BTreeSet::from_iter(steps.iter().flat_map(Step::each_path).filter_map(bundle_of)) {
            let Ok(Some((bundle, parts))) = rehearsal::of_bundle(layout, &root, steps) else { continue };
            self.replace_bundle(&root, bundle, parts);
        }
    }

    fn replace_bundle(&mut self, place: &Path, bundle: Bundle, parts: Vec<Part>) {
        self.parts.retain(|key, _| !key.starts_with(place));
        self.parts.extend(parts.into_iter().map(|part| (rebased(&key_of(&part), &bundle.path, place), part)));
        self.bundles.insert(place.to_owned(), bundle);
    }

    fn add_arrival(&mut self, layout: &Layout, place: &Path, arrival: &Arrival) {
        self.add_folder(&arrival.from, place);
        // An update keeps the user's own parts, and leaves out those that they uninstalled.
        let is_users = |edit: &Edit| {
            let (Edit::Remove(path) | Edit::Write { path, .. } | Edit::Copy { path, .. }) = edit;
            !is_marker(&file_name(path)) && !path.starts_with(SKILLS)
        };
        if arrival.edits.iter().any(is_users)
            && let Ok(Some((bundle, parts))) =
                rehearsal::of_arrival(layout, &arrival.from, &arrival.edits, None)
        {
            self.replace_bundle(place, bundle, parts);
        }
        let written = arrival.edits.iter().filter_map(|edit| match edit {
            Edit::Write { path, .. } | Edit::Copy { path, .. } => {
                is_marker(&file_name(path)).then(|| path.clone())
            }
            Edit::Remove(_) => None,
        });
        let off = arrival
            .skills
            .iter()
            .filter(|(_, is_enabled)| !is_enabled)
            .map(|(below, _)| below.join(DISABLED));
        self.switches.extend(written.chain(off).map(|below| (place.join(below).components().collect(), ())));
    }

    /// Adds what is in `folder` as if it were at `place`. A lone skill's bundle is dropped once its id is known.
    fn add_folder(&mut self, folder: &Path, place: &Path) {
        let found = scan::as_bundle(folder, &file_name(place), None);
        self.skills
            .extend(found.skills.into_iter().map(|skill| (rebased(&skill.path, folder, place), skill)));
        self.parts.extend(found.parts.into_iter().map(|part| (rebased(&key_of(&part), folder, place), part)));
        for bundle in found.bundles {
            bundle.parts();
            self.bundles.insert(place.to_owned(), bundle);
        }
    }

    /// Removes everything at or below `from`, and returns it with the paths that it would have at `to`.
    fn take(&mut self, from: &Path, to: &Path) -> Self {
        fn below<T>(all: &mut BTreeMap<PathBuf, T>, from: &Path, to: &Path) -> BTreeMap<PathBuf, T> {
            let paths =
                all.range(from.to_owned()..).map(|(path, _)| path).take_while(|path| path.starts_with(from));
            let paths = Vec::from_iter(paths.cloned());
            paths.iter().filter_map(|path| Some((rebased(path, from, to), all.remove(path)?))).collect()
        }

        let mut skills = below(&mut self.skills, from, to);
        for link in skills.values_mut().filter_map(|skill| skill.markers.link.as_mut()) {
            *link = rebased(link, from, to);
        }
        Self {
            skills,
            bundles: below(&mut self.bundles, from, to),
            parts: below(&mut self.parts, from, to),
            switches: below(&mut self.switches, from, to),
        }
    }

    fn extend(&mut self, other: Self) {
        self.skills.extend(other.skills);
        self.bundles.extend(other.bundles);
        self.parts.extend(other.parts);
        self.switches.extend(other.switches);
    }
}

fn rebased(path: &Path, from: &Path, to: &Path) -> PathBuf {
    path.strip_prefix(from)
        .map_or_else(|_| path.to_owned(), |below| to.components().chain(below.components()).collect())
}
