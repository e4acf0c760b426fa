//! Which bundles of a large library have to do with each other, so that a switch need read only those.
//!
//! It is a cache, and never the truth: a bundle whose files or mounts have changed is read too. If that shows
//! other names than the outline has, or what is not ours in an agent's folder has changed, it is not used.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::fingerprint::Fingerprint;
use super::impact::text_of;
use super::model::{Bundle, Inventory, Skill};
use crate::disk::layout::{Layout, PROVENANCE};
use crate::disk::{read, record};
use crate::formats::dashboard::Role;
use crate::formats::mentions::{self, Mention};
use crate::formats::validity::NAME_LIMIT;

/// With fewer skills than this, reading them all is quick enough.
pub(crate) const LARGE: usize = 500;

/// The part of a library that is looked at.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Scope {
    pub(crate) bundles: BTreeSet<String>,
    pub(crate) foreign: Foreign,
}

/// By agent folder, the names of the entries that are not ours.
pub(crate) type Foreign = BTreeMap<PathBuf, BTreeSet<String>>;

/// What agents' folders hold.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FolderSummary {
    pub(crate) foreign: Foreign,
    /// By bundle, the sum of its mounts' hashes.
    pub(crate) mounts: BTreeMap<String, u64>,
}

/// What the mounts were made from, besides the files that a scan reads.
#[derive(Debug, Default)]
pub(crate) struct MountFacts {
    pub(crate) settings: String,
    pub(crate) summary: FolderSummary,
    /// Files outside the library.
    pub(crate) outside: Vec<PathBuf>,
    /// By bundle, the files and folders whose change would affect it.
    pub(crate) trees: BTreeMap<String, Vec<PathBuf>>,
    /// Every report names the conflicts, so their bundles are always read.
    pub(crate) in_conflict: BTreeSet<String>,
}

/// A library as it was when all its mounts were last brought up to date.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outline {
    format: u32,
    /// A digest of the settings that the mounts were made under.
    pub(crate) settings: String,
    summary: FolderSummary,
    outside: Fingerprint,
    bundles: BTreeMap<String, BundleOutline>,
}

/// A name without its letter case and punctuation, hashed. Two that collide only widen a scope.
type Key = u32;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct BundleOutline {
    fingerprint: Fingerprint,
    relations: Relations,
    mentions: Vec<Key>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Relations {
    /// The names of the bundle, its skills and its parts, and those that they could be mounted under.
    names: Vec<Key>,
    needs: Vec<Key>,
    /// A hash of those names with their exact spelling.
    spelling: u64,
}

impl Outline {
    pub(crate) fn file(layout: &Layout) -> PathBuf {
        layout.cache("outline.json")
    }

    pub(crate) fn load(layout: &Layout) -> Option<Self> {
        let bytes = read::bytes(&Self::file(layout), record::RECORD_LIMIT).ok()?;
        serde_json::from_slice(&bytes).ok().filter(|outline: &Self| outline.format == record::FORMAT)
    }

    /// Only the bundles that have changed since `self` are searched for mentions.
    pub(crate) fn renewed(&self, inventory: &Inventory, facts: MountFacts) -> Self {
        let outline = |bundle: &Bundle| {
            let skills = inventory.skills_of(&bundle.id);
            let files = skills.iter().flat_map(files_of).chain([bundle.path.join(PROVENANCE)]);
            let paths = bundle.folders.iter().chain(&*bundle.files).cloned().chain(files);
            let trees = facts.trees.get(&bundle.id).cloned().unwrap_or_default();
            let mut fingerprint = Fingerprint::of(&bundle.path, paths, trees, &inventory.started);
            // A link's markers lie outside it.
            let is_sound = bundle.linked_to.is_none()
                && !facts.in_conflict.contains(&bundle.id)
                && !inventory.unreadable.iter().any(|path| path.starts_with(&bundle.path));
            let known = self.bundles.get(&bundle.id);
            fingerprint.stamp.take_if(|_| !is_sound);
            let mentions = match known {
                // A bundle without a stamp is in every scope anyway.
                _ if fingerprint.stamp.is_none() => Vec::new(),
                Some(known) if known.fingerprint.stamp == fingerprint.stamp => known.mentions.clone(),
                _ => sorted(skills.par_iter().flat_map_iter(mentions_in).collect::<Vec<_>>()),
            };
            (
                bundle.id.clone(),
                BundleOutline { fingerprint, relations: Relations::of(bundle, inventory), mentions },
            )
        };
        Self {
            format: record::FORMAT,
            bundles: inventory.bundles.par_iter().map(outline).collect(),
            outside: Fingerprint::of(Path::new(""), facts.outside, Vec::new(), &inventory.started),
            settings: facts.settings,
            summary: facts.summary,
        }
    }

    /// The bundles that may have changed since the outline was made, found with a stat of their files. `None`
    /// if any bundle may have.
    pub(crate) fn changed(&self, layout: &Layout, now: &FolderSummary) -> Option<BTreeSet<String>> {
        if now.foreign != self.summary.foreign {
            return None;
        }
        let mounted = now.mounts.keys().chain(self.summary.mounts.keys());
        let remounted = mounted.filter(|id| now.mounts.get(*id) != self.summary.mounts.get(*id)).cloned();
        Some(self.changed_files(layout)?.into_iter().chain(remounted).collect())
    }

    /// Finds the changed bundles without reading the links in agents' folders.
    pub(crate) fn changed_files(&self, layout: &Layout) -> Option<Vec<String>> {
        if !self.outside.is_unchanged(Path::new("")) {
            return None;
        }
        let plugins = layout.plugins();
        let differs =
            |(id, outline): &(&String, &BundleOutline)| !outline.fingerprint.is_unchanged(&plugins.join(id));
        let entries = read::entries(&plugins).ok()?.into_iter();
        let new = entries.filter(|entry| {
            !(entry.kind.is_file() || entry.name.starts_with('.') || self.bundles.contains_key(&entry.name))
        });
        let known: Vec<String> = self.bundles.par_iter().filter(differs).map(|(id, _)| id.clone()).collect();
        Some(new.map(|entry| entry.name).chain(known).collect())
    }

    /// Chooses the bundles to read: those that `typed` may mean, those that mention them, `others`, and every
    /// bundle that shares a name or a dependency with any of these. `None` if that would save nothing.
    pub(crate) fn scope(&self, typed: &[&str], mut others: BTreeSet<String>) -> Option<Scope> {
        let meant = sorted(typed.iter().map(|id| key(&[last_word(id)])));
        let of_meant = self.bundles.values().filter(|outline| meets(&outline.relations.names, &meant));
        let named = sorted(of_meant.flat_map(|outline| outline.relations.names.clone()));
        let (mut names, mut needs, mut count) = (Vec::new(), Vec::new(), 0);
        let mut outside: Vec<(&String, &BundleOutline)> = self.bundles.iter().collect();
        loop {
            let is_drawn_in = |(id, outline): &mut (&String, &BundleOutline)| {
                others.contains(*id)
                    || outline.fingerprint.stamp.is_none()
                    || [&named, &names, &needs].into_iter().any(|keys| meets(&outline.relations.names, keys))
                    || meets(&outline.mentions, &named)
                    || meets(&outline.relations.needs, &names)
            };
            let drawn: Vec<_> = outside.extract_if(.., is_drawn_in).collect();
            count += drawn.len();
            if count * 2 > self.bundles.len() {
                return None;
            } else if drawn.is_empty() {
                return Some(Scope { bundles: others, foreign: self.summary.foreign.clone() });
            }
            for (id, outline) in drawn {
                others.insert(id.clone());
                names.extend(&outline.relations.names);
                needs.extend(&outline.relations.needs);
            }
            (names, needs) = (sorted(names), sorted(needs));
        }
    }

    /// Whether a scan of a scope has the names and needs by which that scope was chosen.
    pub(crate) fn agrees_with(&self, inventory: &Inventory, scope: &Scope) -> bool {
        scope.bundles.iter().all(|id| {
            let now = inventory.bundle(id).map(|bundle| Relations::of(bundle, inventory));
            now.as_ref() == self.bundles.get(id).map(|outline| &outline.relations)
        })
    }
}

impl Relations {
    fn of(bundle: &Bundle, inventory: &Inventory) -> Self {
        let mut names =
            vec![key(&[&bundle.id]), key(&[bundle.qualifier(), &bundle.id]), key(&[&bundle.id, &bundle.id])];
        names.extend(bundle.manifest.name.iter().map(|name| key(&[name])));
        let mut needs = Vec::from_iter(bundle.manifest.dependencies.iter().map(|need| key(&[&need.name])));
        let mut spelling = DefaultHasher::new();
        bundle.qualifier().hash(&mut spelling);
        for part in inventory.parts_of(&bundle.id) {
            names.extend([&part.id, &part.name].map(|name| key(&[last_word(name)])));
        }
        for skill in inventory.skills_of(&bundle.id) {
            (&skill.id, &skill.name).hash(&mut spelling);
            let prefixes = ["", bundle.qualifier(), &bundle.id];
            names.extend(
                [skill.folder_name(), &skill.name]
                    .into_iter()
                    .flat_map(|name| prefixes.map(|prefix| key(&[prefix, name]))),
            );
            names.push(key(&[&skill.id]));
            let Some(dashboard) = &skill.dashboard else { continue };
            names.extend(dashboard.hub.iter().map(|hub| key(&[hub])));
            needs.extend(
                dashboard
                    .required
                    .iter()
                    .chain(&dashboard.optional)
                    .flat_map(|name| [key(&[name]), key(&[last_word(name)])]),
            );
            if let Role::Extension { extends: Some(hub), .. } = &dashboard.role {
                needs.push(key(&[hub]));
            }
        }
        Self { names: sorted(names), needs: sorted(needs), spelling: spelling.finish() }
    }
}

/// Its `SKILL.md`, and the outside paths that the file names. If one of those appears, the skill needs a
/// repair.
fn files_of(skill: &Skill) -> impl Iterator<Item = PathBuf> {
    let named = skill.source.iter().flat_map(|source| &source.frontmatter.outside_paths.upward);
    skill
        .file()
        .into_iter()
        .chain(named.filter(|path| path.contains(char::is_alphanumeric)).map(|path| skill.path.join(path)))
}

fn mentions_in(skill: &Skill) -> Vec<Key> {
    let name_in = |(Mention::Qualified { skill: name, .. }
                   | Mention::Command(name)
                   | Mention::Sibling(name))| key(&[name]);
    mentions::find(&text_of(skill)).into_iter().map(name_in).collect()
}

fn last_word(name: &str) -> &str {
    name.trim_end_matches('/').rsplit(['/', ':', '\\']).next().unwrap_or(name)
}

/// Mounted names are cut short, so only the start counts. A release with another hasher also finds every
/// fingerprint changed, and so never compares its keys with these.
fn key(parts: &[&str]) -> Key {
    let letters = parts.iter().flat_map(|part| part.chars()).filter(|letter| letter.is_alphanumeric());
    let mut hasher = DefaultHasher::new();
    letters.flat_map(char::to_lowercase).take(NAME_LIMIT / 2).for_each(|letter| letter.hash(&mut hasher));
    hasher.finish() as Key
}

fn sorted(keys: impl IntoIterator<Item = Key>) -> Vec<Key> {
    BTreeSet::from_iter(keys).into_iter().collect()
}

/// Both are in order.
fn meets(these: &[Key], those: &[Key]) -> bool {
    let mut those = those.iter().peekable();
    these.iter().any(|key| {
        while those.next_if(|other| *other < key).is_some() {}
        those.peek() == Some(&key)
    })
}
