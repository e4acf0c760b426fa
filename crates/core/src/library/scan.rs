//! Reads a whole library. A part that cannot be read becomes a problem and hides nothing else.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::mem::take;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::Value;

use super::discover::{Folder, Walk, marker_folders};
use super::markers::{Markers, is_marker_folder};
use super::model::{Bundle, Inventory, Problem, ScanStart};
use super::outline::Scope;
use super::partial::PartialScan;
use super::saved_frontmatter::SavedFrontmatter;
use super::{dependencies, find_parts, hubs, skill};
use crate::disk::layout::{Layout, MANUAL_ONLY, PROJECT_ONLY, PROVENANCE, file_name};
use crate::disk::read::{self, Entry};
use crate::disk::text;
use crate::error::Result;
use crate::formats::manifest::{self, Manifest};

/// What is known of files that have not changed, so that they need not be read again.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a> {
    pub(crate) previous: &'a Inventory,
    pub(crate) saved: Option<&'a SavedFrontmatter>,
}

impl<'a> Known<'a> {
    fn from(previous: &'a Inventory) -> Self {
        Self { previous, saved: None }
    }
}

/// Scans the library.
pub(crate) fn scan(layout: &Layout, known: Known) -> Result<Inventory> {
    read_bundles(layout, known, |_| true).map(with_relations)
}

/// Scans only the bundles of a scope.
pub(crate) fn within(layout: &Layout, previous: &Inventory, scope: Scope) -> Result<PartialScan> {
    let inventory = read_bundles(layout, Known::from(previous), |bundle| scope.bundles.contains(bundle))?;
    Ok(PartialScan { inventory: with_relations(inventory), scope })
}

/// Scans one bundle, without what it needs of others.
pub(crate) fn one_bundle(layout: &Layout, id: &str) -> Result<Inventory> {
    read_bundles(layout, Known::from(&Inventory::default()), |bundle| bundle == id)
}

/// Returns `previous` with some bundles read again. Use it only for display, because a problem between two
/// bundles may be out of date.
pub(crate) fn patched(
    layout: &Layout,
    previous: &Inventory,
    changed: &BTreeSet<String>,
) -> Result<Inventory> {
    let mut inventory = read_bundles(layout, Known::from(previous), |bundle| changed.contains(bundle))?;
    inventory.bundles.extend(previous.bundles.iter().filter(|bundle| !changed.contains(&bundle.id)).cloned());
    inventory.bundles.sort_by(|a, b| a.id.cmp(&b.id));
    let of_bundle = |bundle: &Bundle| {
        if changed.contains(&bundle.id) { &inventory } else { previous }.skills_of(&bundle.id).to_vec()
    };
    inventory.skills = inventory.bundles.par_iter().flat_map_iter(of_bundle).collect();
    let kept = previous.parts.iter().filter(|part| !changed.contains(&part.bundle));
    inventory.parts.extend(kept.cloned());
    inventory.parts.sort_by(|a, b| a.bundle.cmp(&b.bundle));
    let mut inventory = with_relations(inventory);
    let others = previous.problems.iter().filter(|problem| !changed.contains(&problem.bundle));
    inventory.problems.retain(|problem| changed.contains(&problem.bundle));
    inventory.problems.extend(others.cloned());
    Ok(inventory)
}

fn with_relations(mut inventory: Inventory) -> Inventory {
    hubs::assign(&mut inventory);
    dependencies::resolve(&mut inventory);
    inventory
}

fn read_bundles(layout: &Layout, known: Known, is_wanted: impl Fn(&str) -> bool + Sync) -> Result<Inventory> {
    let (path, started) = (layout.plugins(), ScanStart(jiff::Timestamp::now().as_nanosecond()));
    #[cfg(test)]
    crate::counters::count_scan();
    let entries = read::entries(&path).map_err(|cause| layout.unavailable(&cause))?;
    let real = read::real_path(&path).map_err(|cause| layout.unavailable(&cause))?;
    let device = read::device(&path);
    if entries.is_empty() && !known.previous.bundles.is_empty() && device != known.previous.device {
        return Err(layout.unavailable(&std::io::Error::other("the drive that held it is no longer mounted")));
    }
    let plugins = Folder { real: (real != path).then_some(real), path, entries, markers: Markers::default() };

    let visible =
        plugins.entries.par_iter().filter(|entry| !entry.name.starts_with('.') && is_wanted(&entry.name));
    let bundles: Vec<Inventory> =
        visible.map(|entry| scan_bundle(&plugins, entry, &entry.name, None, known)).collect();
    let mut inventory =
        Inventory { device, started, folders: vec![plugins.real_path().to_owned()], ..Inventory::default() };
    inventory.skills.reserve_exact(bundles.iter().map(|one| one.skills.len()).sum());
    bundles.into_iter().for_each(|one| inventory.append(one));
    for marker_folder in plugins.entries.iter().filter(|entry| is_marker_folder(&entry.name)) {
        inventory.folders.extend(marker_folders(&plugins.real_path().join(&marker_folder.name)));
    }
    // A drive that went away during the scan would otherwise read as bundles that were removed.
    layout.require_plugins().map(|()| inventory)
}

/// Reads any folder as the bundle `id` that it would be in a library.
pub(crate) fn as_bundle(folder: &Path, id: &str, definition: Option<&Value>) -> Inventory {
    let Ok(metadata) = folder.symlink_metadata() else { return Inventory::default() };
    let above = Folder {
        path: crate::disk::write::parent(folder).to_owned(),
        real: None,
        entries: Vec::new(),
        markers: Markers::default(),
    };
    let entry = Entry { name: file_name(folder), kind: metadata.file_type(), exact: true };
    scan_bundle(&above, &entry, id, definition, Known::from(&Inventory::default()))
}

/// Reads folders that lie anywhere as the bundles of one library. Those of one name are numbered.
pub(crate) fn as_library(folders: impl IntoIterator<Item = PathBuf>) -> Inventory {
    let mut by_id = BTreeMap::new();
    for folder in folders {
        let name = file_name(&folder);
        let numbered = (2..).map(|number| format!("{name}-{number}"));
        let id = [name.clone()].into_iter().chain(numbered).find(|id| !by_id.contains_key(id));
        by_id.insert(id.unwrap_or_default(), folder);
    }
    let mut inventory = Inventory::default();
    by_id.iter().for_each(|(id, folder)| inventory.append(as_bundle(folder, id, None)));
    with_relations(inventory)
}

fn scan_bundle(
    plugins: &Folder,
    entry: &Entry,
    id: &str,
    definition: Option<&Value>,
    Known { previous, saved }: Known,
) -> Inventory {
    let mut walk = Walk::new(plugins, id);
    let Some(root) = walk.enter(plugins, entry) else { return walk.notes };
    let receipt =
        root.receipt().map_err(|failure| walk.problem(&root.path.join(PROVENANCE), failure.message));
    let (provenance, recorded) =
        receipt.ok().flatten().map(|receipt| (Box::new(receipt.provenance), receipt.definition)).unzip();
    let definition = definition.cloned().or(recorded.flatten());
    let mut manifest = read_manifests(&root, &mut walk);
    if let Some(entry) = &definition {
        manifest.fill_in_from(manifest::from_json(entry, "marketplace entry", &mut Vec::new()));
    }
    let found = walk.skills(&root, &manifest);

    let mut bundle = Bundle {
        id: id.to_owned(),
        title: manifest.title.clone().unwrap_or_else(|| id.to_owned()),
        provenance,
        definition,
        description: manifest.description.clone(),
        version: manifest.version.clone(),
        icon: None,
        enabled: !root.markers.is_disabled(),
        off_for: root.markers.agents_off().collect(),
        project_only: root.markers.has(PROJECT_ONLY),
        manual_only: root.markers.has(MANUAL_ONLY),
        tags: root.markers.tags().map(|(tag, _)| tag).collect(),
        parts: super::parts::LazyParts::default(),
        folders: [].into(),
        files: [].into(),
        linked_to: root.linked_to(),
        needs: Vec::new(),
        is_empty: root.entries.is_empty(),
        path: root.path.clone(),
        markers: root.markers.clone(),
        manifest,
    };
    let mut scanned = walk.notes;
    // Listed skills are walked twice, and would have their problems twice.
    let mut seen = HashSet::new();
    scanned.problems.retain(|problem| seen.insert((problem.path.clone(), problem.message.clone())));
    let skills: Vec<Inventory> = found
        .into_par_iter()
        .map(|(id, folder)| {
            skill::read(&bundle, previous.skill(&id), saved.and_then(|saved| saved.get(&id)), id, folder)
        })
        .collect();
    skills.into_iter().for_each(|skill| scanned.append(skill));
    find_parts::add(&bundle, &root, previous, &mut scanned);
    (bundle.folders, bundle.files) = (take(&mut scanned.folders).into(), take(&mut scanned.files).into());
    scanned.bundles.push(bundle);
    scanned
}

fn read_manifests(root: &Folder, walk: &mut Walk) -> Manifest {
    let mut merged = Manifest::default();
    for (location, format) in manifest::LOCATIONS {
        let read = |text: &str, flaws: &mut Vec<String>| manifest::read(text, format, flaws);
        if let Some(manifest) = read_file(root, location, walk, read) {
            merged.fill_in_from(manifest);
        }
    }
    for location in manifest::MARKETPLACES {
        let entries =
            read_file(root, location, walk, |text, flaws| Some(manifest::read_own_entries(text, flaws)))
                .unwrap_or_default();
        // Several entries share out one folder's skills, and none of them describes the whole.
        let describes_bundle = entries.len() == 1;
        for entry in entries {
            merged.fill_in_from(if describes_bundle {
                entry
            } else {
                Manifest { skills: entry.skills, ..Manifest::default() }
            });
        }
    }
    merged
}

fn read_file<T>(
    root: &Folder,
    location: &str,
    walk: &mut Walk,
    parse: impl FnOnce(&str, &mut Vec<String>) -> Option<T>,
) -> Option<T> {
    let (first, rest) = location.split_once('/').unwrap_or((location, ""));
    let first = &read::find(&root.entries, first)?.name;
    let relative: std::path::PathBuf =
        Path::new(first).components().chain(Path::new(rest).components()).collect();
    if let Some(folder) = relative.parent().filter(|_| !rest.is_empty()) {
        walk.notes.folders.push(root.real_path().join(folder));
    }
    let path = root.path.join(relative);
    let mut flaws = Vec::new();
    let parsed = match read::optional(text::read(&path)) {
        Ok(text) => {
            let text = text?;
            walk.notes.files.push(path.clone());
            parse(&text, &mut flaws)
        }
        Err(cause) => {
            walk.notes.problems.push(Problem::unreadable(walk.bundle, path.clone(), &cause));
            None
        }
    };
    flaws.into_iter().for_each(|flaw| walk.problem(&path, flaw));
    parsed
}
