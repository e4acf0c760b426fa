//! Finds the skills in agents' folders that the library does not have, and what importing each would mean.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::naming::PERSONAL;
use crate::agents::{self, Agent};
use crate::disk::layout::{Layout, SKILLS, file_name, is_marker};
use crate::disk::write::parent;
use crate::disk::{copy, read, text};
use crate::formats::frontmatter;
use crate::formats::other_installers::{self, LockedSkill};
use crate::git;
use crate::library::files;
use crate::library::layouts::skill_file;
use crate::library::model::{Inventory, Skill};
use crate::plans::free_paths::FreePaths;
use crate::platform::Host;

/// The folder that most agents read, whichever of them are installed.
const SHARED_FOLDER: &str = "~/.agents/skills";
const SHARED_BUNDLE: &str = "shared";

/// A skill that was found in agents' folders, with all its identical copies.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Importable {
    /// The id that it would have in the library.
    pub id: String,
    /// Its folder's name, by which agents know it.
    pub name: String,
    /// What it is for.
    pub description: Option<String>,
    /// Every place where it was found.
    pub paths: Vec<PathBuf>,
    /// Why it stays where it is and is linked into the library, if it does.
    pub stays: Option<String>,
    /// Where the `skills` CLI took it from.
    pub origin: Option<String>,
    /// Whether the library has an identical skill, which takes its place.
    pub merges: bool,
    #[serde(skip)]
    pub(super) original: PathBuf,
    /// The entries of `paths` that become our links.
    #[serde(skip)]
    pub(super) replaced: Vec<PathBuf>,
    #[serde(skip)]
    pub(super) locked: Option<LockedSkill>,
}

struct Sighting {
    path: PathBuf,
    real: PathBuf,
    /// The bundle for a copy that differs from a namesake.
    bundle: String,
    is_tracked: bool,
}

/// `is_our_copy` says whether an entry is a copy that we mounted.
pub(crate) fn find(
    host: &Host,
    layout: &Layout,
    inventory: &Inventory,
    agents: &[Agent],
    is_our_copy: impl Fn(&Path) -> bool,
) -> Vec<Importable> {
    let mut by_name: BTreeMap<String, Vec<Sighting>> = BTreeMap::new();
    let all = sightings(host, layout, inventory, agents, is_our_copy);
    let homes: BTreeMap<PathBuf, String> = all
        .iter()
        .filter(|seen| !seen.path.is_symlink())
        .map(|seen| (seen.real.clone(), file_name(&seen.path)))
        .collect();
    for seen in all {
        // A link under another name goes on working through the one that it leads to.
        if homes.get(&seen.real).is_none_or(|name| *name == file_name(&seen.path)) {
            by_name.entry(file_name(&seen.path)).or_default().push(seen);
        }
    }
    let lock = skills_lock(host);
    let mut enabled: HashMap<&str, Vec<&Skill>> = HashMap::new();
    for skill in inventory.skills.iter().filter(|skill| skill.enabled) {
        enabled.entry(skill.folder_name()).or_default().push(skill);
    }
    let (mut found, mut on_disk) = (Vec::<Importable>::new(), FreePaths::default());
    let mut given = HashSet::new();
    for (name, sightings) in &by_name {
        for copies in identical(sightings) {
            let staying = copies.iter().find_map(|seen| Some((*seen, why_it_stays(seen, sightings)?)));
            let original = staying.as_ref().map_or(&copies[0].real, |(seen, _)| &seen.real);
            let can_go = |seen: &&&Sighting| !seen.is_tracked && why_it_stays(seen, sightings).is_none();
            let replaced: Vec<PathBuf> = copies.iter().filter(can_go).map(|seen| seen.path.clone()).collect();
            let twin = enabled
                .get(name.as_str())
                .into_iter()
                .flatten()
                .find(|skill| copy::is_copy_of(original, &skill.path));
            if twin.is_some() && replaced.is_empty() {
                continue;
            }
            let is_shared = copies
                .iter()
                .any(|seen| read::is_same_folder(parent(&seen.path), &host.expand(SHARED_FOLDER)));
            let locked = lock
                .get(name)
                .filter(|_| staying.is_none() && (is_shared || copies.len() == sightings.len()))
                .cloned();
            let content = skill_file(original).and_then(|file| text::read(&file).ok()).unwrap_or_default();
            let id = twin.map_or_else(
                || free_id(layout, inventory, &mut on_disk, &given, name, &copies[0].bundle),
                |twin| twin.id.clone(),
            );
            given.insert(id.to_ascii_lowercase());
            found.push(Importable {
                id,
                name: name.clone(),
                description: frontmatter::read(&content).0.description,
                paths: copies.iter().map(|seen| seen.path.clone()).collect(),
                origin: locked.as_ref().map(|locked| locked.location.clone()),
                merges: twin.is_some(),
                original: original.clone(),
                stays: staying.filter(|_| twin.is_none()).map(|(_, reason)| reason.to_owned()),
                replaced,
                locked,
            });
        }
    }
    found
}

fn sightings(
    host: &Host,
    layout: &Layout,
    inventory: &Inventory,
    agents: &[Agent],
    is_our_copy: impl Fn(&Path) -> bool,
) -> Vec<Sighting> {
    let mut present: Vec<&Agent> = agents.iter().filter(|agent| agent.detected || agent.connected).collect();
    present.sort_by_key(|agent| (!agent.connected, !agent.adapter().is_imported_first()));
    let shared = host.expand(SHARED_FOLDER);
    let own = present.iter().filter_map(|agent| Some((agent.path.as_ref()?, agent.id.as_str())));
    let others =
        present.iter().flat_map(|agent| agent.also_reads.iter().map(|folder| (folder, agent.id.as_str())));
    let (plugins, mut seen) = (read::real_path_so_far(&layout.plugins()), HashSet::new());
    let linked: HashSet<&Path> =
        inventory.skills.iter().filter_map(|skill| skill.linked_to.as_deref().map(Path::new)).collect();
    let mut found = Vec::new();
    for (folder, agent) in own
        .chain([(&shared, SHARED_BUNDLE)])
        .chain(others)
        .filter(|(folder, _)| seen.insert(read::real_path_so_far(folder)))
    {
        let entries = read::entries(folder)
            .unwrap_or_default()
            .into_iter()
            .filter(|entry| entry.exact)
            .map(|entry| folder.join(entry.name));
        let is_known = |real: &PathBuf| {
            real.starts_with(&plugins)
                || real.starts_with(layout.views())
                || plugins.starts_with(real)
                || linked.contains(real.as_path())
        };
        let strays: Vec<(PathBuf, PathBuf)> = entries
            .filter_map(|path| Some((read::real_path(&path).ok().filter(|real| !is_known(real))?, path)))
            .filter(|(_, path)| is_stray(path) && !is_our_copy(path))
            .collect();
        let tracked = if strays.is_empty() { BTreeSet::new() } else { tracked_in(host, folder) };
        let bundle = if *folder == shared { SHARED_BUNDLE } else { agent };
        found.extend(strays.into_iter().map(|(real, path)| Sighting {
            is_tracked: tracked.contains(&file_name(&path)),
            path,
            real,
            bundle: bundle.to_owned(),
        }));
    }
    found
}

/// Agents keep their own skills in dot-folders and under reserved names, and those are not offered.
pub(crate) fn is_stray(path: &Path) -> bool {
    let name = file_name(path);
    !name.starts_with('.')
        && agents::reserved_names().all(|reserved| reserved != name)
        && skill_file(path).is_some()
}

/// The entries of a folder that git tracks something in. Without git, all of those in a repository.
fn tracked_in(host: &Host, folder: &Path) -> BTreeSet<String> {
    if !read::real_path_so_far(folder).ancestors().any(|above| above.join(".git").exists()) {
        return BTreeSet::new();
    }
    match git::ask(git::git(host, folder).args(["ls-files", "-z"])) {
        Ok(Some(files)) => {
            files.split('\0').filter_map(|file| file.split('/').next()).map(str::to_owned).collect()
        }
        _ => read::entries(folder).unwrap_or_default().into_iter().map(|entry| entry.name).collect(),
    }
}

fn identical(sightings: &[Sighting]) -> Vec<Vec<&Sighting>> {
    let mut groups: Vec<Vec<&Sighting>> = Vec::new();
    for seen in sightings {
        let is_same =
            |other: &&Sighting| other.real == seen.real || copy::is_copy_of(&seen.real, &other.real);
        match groups.iter_mut().find(|group| group.iter().any(is_same)) {
            Some(group) => group.push(seen),
            None => groups.push(vec![seen]),
        }
    }
    groups
}

fn why_it_stays(seen: &Sighting, namesakes: &[Sighting]) -> Option<&'static str> {
    let Some(home) = namesakes.iter().find(|other| other.real == seen.real && !other.path.is_symlink())
    else {
        return Some("it lives outside the agents' folders");
    };
    if home.is_tracked || read::occupied(&home.real.join(".git")) {
        return Some("it is tracked in git");
    }
    walkdir::WalkDir::new(&home.real).min_depth(1).into_iter().find_map(|entry| match entry {
        Err(_) => Some("part of it cannot be read"),
        Ok(entry) if is_marker(&entry.file_name().to_string_lossy()) => {
            Some("it holds another tool's marker files")
        }
        Ok(entry) if entry.path_is_symlink() => read::link_target(entry.path())
            .is_ok_and(|target| copy::climbs_out(&target, entry.depth() - 1))
            .then_some("it has links to files beside it"),
        Ok(entry) => (!entry.file_type().is_dir() && !entry.file_type().is_file())
            .then_some("it holds a pipe or socket"),
    })
}

fn free_id(
    layout: &Layout,
    inventory: &Inventory,
    on_disk: &mut FreePaths,
    given: &HashSet<String>,
    name: &str,
    fallback: &str,
) -> String {
    let is_free = |bundle: &String| {
        let folder = layout.plugins().join(bundle);
        let can_hold = inventory.bundle(bundle).map_or(!read::occupied(&folder), |own| {
            own.linked_to.is_none() && own.provenance.is_none() && inventory.skill(bundle).is_none()
        });
        can_hold
            && on_disk.namesake(&folder.join(SKILLS).join(name)).is_none()
            && !given.contains(&format!("{bundle}/{name}").to_ascii_lowercase())
    };
    let mut bundles = [PERSONAL.to_owned(), fallback.to_owned()]
        .into_iter()
        .chain((2..).map(|number| format!("{fallback}-{number}")));
    format!("{}/{name}", bundles.find(is_free).unwrap_or_default())
}

fn lock_files(host: &Host) -> impl Iterator<Item = PathBuf> {
    let in_state = host.folder_variable("XDG_STATE_HOME").map(|state| state.join("skills/.skill-lock.json"));
    [host.expand("~/.agents/.skill-lock.json")].into_iter().chain(in_state)
}

/// A line for each record of another installer that is there and cannot be understood.
pub(crate) fn unreadable_records(host: &Host) -> Vec<String> {
    let locks =
        lock_files(host).map(|file| (file, "the skills in it have no source and get no updates".into()));
    let plugins = agents::plugin_records(host)
        .map(|(agent, record)| (record.file, format!("the plugins that {agent} manages are not listed")));
    locks
        .chain(plugins)
        .filter(|(file, _)| read::occupied(file) && files::read_json(file).is_none())
        .map(|(file, effect)| format!("`{}` cannot be read as JSON, so {effect}", file.display()))
        .collect()
}

fn skills_lock(host: &Host) -> BTreeMap<String, LockedSkill> {
    lock_files(host)
        .filter_map(|file| files::read_json(&file))
        .flat_map(|lock| other_installers::read_skills_lock(&lock))
        .collect()
}
