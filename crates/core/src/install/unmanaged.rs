//! Finds the skills in agents' folders that the library does not have, and what importing each would mean.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::naming::PERSONAL;
use super::skill_search::{self, Search};
use crate::agents::Agent;
use crate::disk::layout::{Layout, SKILLS, file_name, is_marker};
use crate::disk::write::parent;
use crate::disk::{copy, read, text};
use crate::formats::frontmatter;
use crate::formats::other_installers::{self, LockedSkill};
use crate::formats::outside_paths::OutsidePaths;
use crate::git;
use crate::library::files;
use crate::library::layouts::{primary_manifest, skill_file};
use crate::library::loose;
use crate::library::model::{Inventory, Skill};
use crate::plans::free_paths::FreePaths;
use crate::platform::Host;

/// The folder that most agents read, whichever of them are installed.
const SHARED_FOLDER: &str = "~/.agents/skills";
const SHARED_BUNDLE: &str = "shared";
const STORED_ELSEWHERE: &str = "it is stored outside the agents' folders";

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
    pub(super) declared_name: Option<String>,
    #[serde(skip)]
    pub(super) original: PathBuf,
    /// The entries of `paths` that become our links, each with the place of its link. Our links are always at the
    /// top of a skills folder.
    #[serde(skip)]
    pub(super) replaced: Vec<(PathBuf, PathBuf)>,
    /// The skills folders that are to keep it, whether or not their agents are connected.
    #[serde(skip)]
    pub(super) folders: Vec<PathBuf>,
    /// The other skills in whose folders it lies. It is imported together with them.
    #[serde(skip)]
    pub(super) holders: Vec<PathBuf>,
    #[serde(skip)]
    pub(super) locked: Option<LockedSkill>,
}

/// A skill in an agent's folder. `real` is where `path` leads, if that is a link.
struct FoundSkill {
    path: PathBuf,
    real: PathBuf,
    /// The bundle that it goes to if a different skill of the same name takes the usual one.
    bundle: String,
    is_tracked: bool,
    /// The skills folder that it is in or below.
    folder: PathBuf,
    /// The outermost skill that it lies in, if any.
    holder: Option<PathBuf>,
    /// Why it cannot move to the top of the skills folder, if it is further down.
    is_bound: Option<&'static str>,
}

impl FoundSkill {
    fn is_at_top(&self) -> bool {
        parent(&self.path) == self.folder
    }

    fn is_link_at_top(&self) -> bool {
        self.is_at_top() && self.path.is_symlink()
    }
}

/// `is_our_copy` says whether an entry is a copy that we mounted.
pub(crate) fn find(
    host: &Host,
    layout: &Layout,
    inventory: &Inventory,
    agents: &[Agent],
    is_our_copy: impl Fn(&Path) -> bool,
) -> Vec<Importable> {
    let mut by_name: BTreeMap<String, Vec<FoundSkill>> = BTreeMap::new();
    let linked: HashMap<&Path, &Skill> = inventory
        .skills
        .iter()
        .filter_map(|skill| Some((Path::new(skill.linked_to.as_deref()?), skill)))
        .collect();
    let all = find_in_folders(host, layout, &linked, agents, is_our_copy);
    let real_folders: BTreeMap<PathBuf, String> = all
        .iter()
        .filter(|entry| !entry.path.is_symlink())
        .map(|entry| (entry.real.clone(), file_name(&entry.path)))
        .collect();
    for entry in all {
        // A link under another name goes on working through the one that it leads to.
        if real_folders.get(&entry.real).is_none_or(|name| *name == file_name(&entry.path)) {
            by_name.entry(file_name(&entry.path)).or_default().push(entry);
        }
    }
    let lock = skills_lock(host);
    let mut enabled: HashMap<&str, Vec<&Skill>> = HashMap::new();
    for skill in inventory.skills.iter().filter(|skill| skill.enabled) {
        enabled.entry(skill.folder_name()).or_default().push(skill);
    }
    let (mut found, mut on_disk) = (Vec::<Importable>::new(), FreePaths::default());
    let (mut taken_ids, mut new_links) = (HashSet::new(), HashSet::new());
    for (name, candidates) in &by_name {
        for copies in group_identical(candidates) {
            let stays = copies.iter().find_map(|entry| Some((*entry, reason_to_stay(entry, candidates)?)));
            let original = stays.as_ref().map_or(&copies[0].real, |(entry, _)| &entry.real);
            let linking = linked.get(original.as_path()).filter(|skill| skill.folder_name() == name);
            let in_library = linking.or_else(|| {
                let mut same_name = enabled.get(name.as_str()).into_iter().flatten();
                same_name.find(|skill| copy::is_copy_of(original, &skill.path))
            });
            // Our link takes the place of the user's, if it will lead to the same folder through the library.
            let is_relinked = |entry: &FoundSkill| {
                entry.is_link_at_top()
                    && entry.real == *original
                    && (in_library.is_none() || linking.is_some())
            };
            let is_replaceable = |entry: &&&FoundSkill| {
                !entry.is_tracked
                    && entry.holder.is_none()
                    && (is_relinked(entry) || reason_to_stay(entry, candidates).is_none())
            };
            let replaced: Vec<&&FoundSkill> = copies.iter().filter(is_replaceable).collect();
            if in_library.is_some() && replaced.is_empty() {
                continue;
            }
            let is_shared = copies
                .iter()
                .any(|entry| read::is_same_folder(parent(&entry.path), &host.expand(SHARED_FOLDER)));
            let locked = lock
                .get(name)
                .filter(|_| copies.iter().any(|entry| entry.is_at_top()))
                .filter(|_| stays.is_none() && (is_shared || copies.len() == candidates.len()))
                .cloned();
            let content = skill_file(original).and_then(|file| text::read(&file).ok()).unwrap_or_default();
            let declared = frontmatter::read(&content).0;
            let id = in_library.map_or_else(
                || free_id(layout, inventory, &mut on_disk, &taken_ids, name, &copies[0].bundle),
                |skill| skill.id.clone(),
            );
            taken_ids.insert(id.to_ascii_lowercase());
            let mut link_for = |entry: &FoundSkill| {
                let names = [name.clone(), id.replace('/', "-")].map(|name| entry.folder.join(name));
                let mut is_free = |link: &PathBuf| {
                    on_disk.find_ignoring_case(link).is_none()
                        && new_links.insert(link.to_string_lossy().to_lowercase())
                };
                if entry.is_at_top() {
                    Some(entry.path.clone())
                } else {
                    names.into_iter().find(&mut is_free)
                }
            };
            let replaced = replaced.iter().filter_map(|entry| Some((entry.path.clone(), link_for(entry)?)));
            let replaced = Vec::from_iter(replaced);
            let keeps_it = |entry: &&&FoundSkill| {
                entry.is_at_top() || replaced.iter().any(|(own, _)| *own == entry.path)
            };
            found.push(Importable {
                folders: copies.iter().filter(keeps_it).map(|entry| entry.folder.clone()).collect(),
                holders: copies.iter().filter_map(|entry| entry.holder.clone()).collect(),
                id,
                name: name.clone(),
                description: declared.description,
                declared_name: declared.name,
                paths: copies.iter().map(|entry| entry.path.clone()).collect(),
                origin: locked.as_ref().map(|locked| locked.location.clone()),
                merges: in_library.is_some(),
                original: original.clone(),
                stays: stays.filter(|_| in_library.is_none()).map(|(_, reason)| reason.to_owned()),
                replaced,
                locked,
            });
        }
    }
    found
}

/// `linked` has the skills that the library only links to, by their real folder.
fn find_in_folders(
    host: &Host,
    layout: &Layout,
    linked: &HashMap<&Path, &Skill>,
    agents: &[Agent],
    is_our_copy: impl Fn(&Path) -> bool,
) -> Vec<FoundSkill> {
    let mut present: Vec<&Agent> = agents.iter().filter(|agent| agent.detected || agent.connected).collect();
    present.sort_by_key(|agent| (!agent.connected, !agent.adapter().is_imported_first()));
    let shared = host.expand(SHARED_FOLDER);
    let own = present.iter().filter_map(|agent| Some((agent.path.as_ref()?, agent.id.as_str())));
    let others =
        present.iter().flat_map(|agent| agent.also_reads.iter().map(|folder| (folder, agent.id.as_str())));
    let (plugins, mut visited) = (read::real_path_so_far(&layout.plugins()), HashSet::new());
    let mut found = Vec::new();
    let folders = own.chain([(&shared, SHARED_BUNDLE)]).chain(others);
    let folders =
        Vec::from_iter(folders.filter(|(folder, _)| visited.insert(read::real_path_so_far(folder))));
    for (folder, agent) in folders {
        let entries = read::entries(folder)
            .unwrap_or_default()
            .into_iter()
            .filter(|entry| entry.exact)
            .map(|entry| folder.join(entry.name));
        let is_known = |real: &Path| {
            real.starts_with(&plugins)
                || real.starts_with(layout.views())
                || plugins.starts_with(real)
                || linked.contains_key(real)
        };
        // Such a link of the user's goes round the library, and so round the skill's switch.
        let is_shortcut = |entry: &Path, real: &Path| {
            linked.get(real).is_some_and(|skill| skill.folder_name() == file_name(entry))
                && read::link_target(entry).is_ok_and(|target| !target.starts_with(layout.plugins()))
        };
        let (search, bundle) =
            (Search::of(folder, agents), if *folder == shared { SHARED_BUNDLE } else { agent });
        let mut tracked: HashMap<PathBuf, BTreeSet<String>> = HashMap::new();
        for entry in entries.filter(|entry| !is_our_copy(entry)) {
            let is_offered = |real: &PathBuf| !is_known(real) || is_shortcut(&entry, real);
            let Some(real) = read::real_path(&entry).ok().filter(is_offered) else { continue };
            let itself = is_importable(&entry).then(|| (real, entry.clone()));
            let below = search.below(&entry, &|real| is_known(real) || visited.contains(real)).into_iter();
            let (first, below) = (found.len(), below.map(|path| (read::real_path_so_far(&path), path)));
            for (real, path) in itself.into_iter().chain(below) {
                let in_plugin = groups_above(folder, &path).any(|group| primary_manifest(group).is_some());
                if in_plugin && search.loads_plugins {
                    continue;
                }
                let holder = found[first..].iter().find(|it: &&FoundSkill| path.starts_with(&it.path));
                let is_bound = match holder {
                    Some(_) => None,
                    None if in_plugin => Some("it is part of a plugin"),
                    None => reason_to_stay_below(folder, &path, &search),
                };
                let beside = tracked.entry(parent(&path).to_owned());
                let beside = beside.or_insert_with(|| tracked_in(host, parent(&path)));
                found.push(FoundSkill {
                    is_tracked: beside.contains(&file_name(&path)),
                    holder: holder.map(|holder| holder.path.clone()),
                    bundle: bundle.to_owned(),
                    folder: folder.clone(),
                    is_bound,
                    path,
                    real,
                });
            }
        }
    }
    // A skill stays with the one that holds it.
    for position in 0..found.len() {
        let Some(holder) = &found[position].holder else { continue };
        let holder = found.iter().find(|it| it.path == *holder);
        found[position].is_bound = holder.and_then(|holder| reason_to_stay(holder, &found));
    }
    found
}

/// The folders between a skills folder and a skill.
fn groups_above<'a>(folder: &'a Path, skill: &'a Path) -> impl Iterator<Item = &'a Path> {
    skill.ancestors().skip(1).take_while(move |group| *group != folder)
}

/// Why a skill that is below the top of its skills folder cannot be moved there.
fn reason_to_stay_below(folder: &Path, skill: &Path, search: &Search) -> Option<&'static str> {
    let groups = Vec::from_iter(groups_above(folder, skill));
    let refers_upward = || {
        let content = skill_file(skill).and_then(|file| text::read(&file).ok()).unwrap_or_default();
        !OutsidePaths::of(&content).upward.is_empty()
    };
    if groups.is_empty() {
        None
    } else if groups.iter().any(|group| group.is_symlink()) {
        Some(STORED_ELSEWHERE)
    } else if search.would_expose(groups.len() + 1) {
        Some("another agent reads that folder less deeply, and would start to load it")
    } else {
        refers_upward().then_some("it refers to files beside its folder")
    }
}

pub(crate) fn is_importable(path: &Path) -> bool {
    skill_search::is_users(path) && skill_file(path).is_some()
}

/// The entries of a folder that git tracks something in. Without git, all of those in a repository.
pub(super) fn tracked_in(host: &Host, folder: &Path) -> BTreeSet<String> {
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

fn group_identical(candidates: &[FoundSkill]) -> Vec<Vec<&FoundSkill>> {
    let mut groups: Vec<Vec<&FoundSkill>> = Vec::new();
    for entry in candidates {
        let is_same =
            |other: &&FoundSkill| other.real == entry.real || copy::is_copy_of(&entry.real, &other.real);
        match groups.iter_mut().find(|group| group.iter().any(is_same)) {
            Some(group) => group.push(entry),
            None => groups.push(vec![entry]),
        }
    }
    groups
}

fn reason_to_stay(entry: &FoundSkill, same_name: &[FoundSkill]) -> Option<&'static str> {
    let Some(original) = same_name.iter().find(|other| other.real == entry.real && !other.path.is_symlink())
    else {
        return Some(STORED_ELSEWHERE);
    };
    if let Some(reason) = same_name.iter().filter(|it| it.real == entry.real).find_map(|it| it.is_bound) {
        return Some(reason);
    }
    if original.is_tracked || read::occupied(&original.real.join(".git")) {
        return Some("it is tracked in git");
    }
    walkdir::WalkDir::new(&original.real).min_depth(1).into_iter().find_map(|entry| match entry {
        Err(_) => Some("part of it cannot be read"),
        Ok(entry) if is_marker(&entry.file_name().to_string_lossy()) => {
            Some("it holds another tool's marker files")
        }
        Ok(entry) if entry.path_is_symlink() => read::link_target(entry.path())
            .is_ok_and(|target| copy::climbs_out(&target, entry.depth() - 1))
            .then_some("it contains links to files outside its folder"),
        Ok(entry) => (!entry.file_type().is_dir() && !entry.file_type().is_file())
            .then_some("it holds a pipe or socket"),
    })
}

fn free_id(
    layout: &Layout,
    inventory: &Inventory,
    on_disk: &mut FreePaths,
    taken_ids: &HashSet<String>,
    name: &str,
    fallback: &str,
) -> String {
    let is_free = |bundle: &String| {
        let folder = layout.plugins().join(bundle);
        let skills = inventory.bundle(bundle).and_then(|own| loose::folder_of(inventory, own));
        let can_hold = inventory.bundle(bundle).map_or(!read::occupied(&folder), |own| {
            own.linked_to.is_none() && own.provenance.is_none() && inventory.skill(bundle).is_none()
        });
        can_hold
            && on_disk.find_ignoring_case(&skills.unwrap_or_else(|| folder.join(SKILLS)).join(name)).is_none()
            && !taken_ids.contains(&format!("{bundle}/{name}").to_ascii_lowercase())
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

/// A line for each lock of the `skills` CLI that is there and cannot be understood.
pub(crate) fn unreadable_records(host: &Host) -> Vec<String> {
    let effect = "the skills in it have no source and get no updates";
    lock_files(host)
        .filter(|file| read::occupied(file) && files::read_json(file).is_none())
        .map(|file| format!("`{}` cannot be read as JSON, so {effect}", file.display()))
        .collect()
}

/// By the name of the skill's folder. Of two names that share a folder, the later install has written it.
fn skills_lock(host: &Host) -> BTreeMap<String, LockedSkill> {
    let locks = lock_files(host).filter_map(|file| files::read_json(&file));
    let by_name = BTreeMap::from_iter(locks.flat_map(|lock| other_installers::read_skills_lock(&lock)));
    let mut by_time = Vec::from_iter(by_name.clone());
    by_time.sort_by_key(|(_, skill)| skill.updated_at);
    let by_folder =
        by_time.into_iter().map(|(name, skill)| (other_installers::folder_of_skill(&name), skill));
    by_name.into_iter().chain(by_folder).collect()
}
