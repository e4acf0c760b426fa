//! Which bundles of a large library have to do with each other, so that a switch need read only those.
//!
//! It is a cache, and never the truth: a bundle whose files have changed is read too, and if that shows
//! other names than the outline has, the outline is not used.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::impact::text_of;
use super::model::{Bundle, Inventory, Skill};
use crate::disk::layout::{Layout, PROVENANCE};
use crate::disk::read::{self, SETTLING_NANOSECONDS, Signature};
use crate::disk::record;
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
pub(crate) type Foreign = BTreeMap<PathBuf, Vec<String>>;

/// A library as it was when all its mounts were last brought up to date.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outline {
    format: u32,
    /// A digest of the settings that the mounts were made under.
    pub(crate) settings: String,
    foreign: Foreign,
    bundles: BTreeMap<String, Sketch>,
}

/// A name without its letter case and punctuation, hashed. Two that collide only widen a scope.
type Key = u32;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Sketch {
    /// The folders and files that it was read from, each on a line.
    witnesses: String,
    /// Of their signatures. `None` if these cannot be trusted to show a change.
    stamp: Option<u64>,
    ties: Ties,
    mentions: Vec<Key>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Ties {
    /// What it and its skills are called, or could be mounted as.
    names: Vec<Key>,
    needs: Vec<Key>,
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
    pub(crate) fn renewed(&self, inventory: &Inventory, settings: String, foreign: Foreign) -> Self {
        let sketch = |bundle: &Bundle| {
            let (skills, mut sketch) = (inventory.skills_of(&bundle.id), Sketch::default());
            let files = skills.iter().filter_map(Skill::file).chain([bundle.path.join(PROVENANCE)]);
            for path in bundle.folders.iter().chain(&*bundle.files).cloned().chain(files) {
                sketch
                    .witnesses
                    .extend([&*path.strip_prefix(&bundle.path).unwrap_or(&path).to_string_lossy(), "\n"]);
            }
            let (stamp, latest) = sketch.stamp_now(&bundle.path);
            // A link's markers lie outside it.
            let is_sound = bundle.linked_to.is_none()
                && !inventory.unreadable.iter().any(|path| path.starts_with(&bundle.path));
            sketch.stamp = (is_sound && latest < inventory.started.0 - SETTLING_NANOSECONDS).then_some(stamp);
            let known = self.bundles.get(&bundle.id).filter(|known| known.stamp == Some(stamp));
            sketch.mentions = known
                .map_or_else(|| sorted(skills.iter().flat_map(mentions_in)), |known| known.mentions.clone());
            (bundle.id.clone(), Sketch { ties: Ties::of(bundle, skills), ..sketch })
        };
        Self {
            format: record::FORMAT,
            settings,
            foreign,
            bundles: inventory.bundles.par_iter().map(sketch).collect(),
        }
    }

    /// The bundles that may differ from it, by a stat of everything that they were read from.
    pub(crate) fn changed(&self, layout: &Layout) -> Option<BTreeSet<String>> {
        let plugins = layout.plugins();
        let differs =
            |(id, sketch): &(&String, &Sketch)| sketch.stamp != Some(sketch.stamp_now(&plugins.join(id)).0);
        let entries = read::entries(&plugins).ok()?.into_iter();
        let new = entries.filter(|entry| {
            !(entry.kind.is_file() || entry.name.starts_with('.') || self.bundles.contains_key(&entry.name))
        });
        let known: Vec<String> = self.bundles.par_iter().filter(differs).map(|(id, _)| id.clone()).collect();
        Some(new.map(|entry| entry.name).chain(known).collect())
    }

    /// The bundles that `typed` may mean and those that mention them, with `others`, and then all that
    /// share a name or a dependency with any of these. `None` if that is no saving.
    pub(crate) fn scope(&self, typed: &[&str], mut others: BTreeSet<String>) -> Option<Scope> {
        let meant = sorted(typed.iter().map(|id| key(&[last_word(id)])));
        let of_meant = self.bundles.values().filter(|sketch| meets(&sketch.ties.names, &meant));
        let named = sorted(of_meant.flat_map(|sketch| sketch.ties.names.clone()));
        let (mut names, mut needs, mut count) = (Vec::new(), Vec::new(), 0);
        let mut outside: Vec<(&String, &Sketch)> = self.bundles.iter().collect();
        loop {
            let is_drawn_in = |(id, sketch): &mut (&String, &Sketch)| {
                others.contains(*id)
                    || sketch.stamp.is_none()
                    || [&named, &names, &needs].into_iter().any(|keys| meets(&sketch.ties.names, keys))
                    || meets(&sketch.mentions, &named)
                    || meets(&sketch.ties.needs, &names)
            };
            let drawn: Vec<_> = outside.extract_if(.., is_drawn_in).collect();
            count += drawn.len();
            if count * 2 > self.bundles.len() {
                return None;
            } else if drawn.is_empty() {
                return Some(Scope { bundles: others, foreign: self.foreign.clone() });
            }
            for (id, sketch) in drawn {
                others.insert(id.clone());
                names.extend(&sketch.ties.names);
                needs.extend(&sketch.ties.needs);
            }
            (names, needs) = (sorted(names), sorted(needs));
        }
    }

    /// Whether a scan of a scope has the names and needs by which that scope was chosen.
    pub(crate) fn agrees_with(&self, part: &Inventory) -> bool {
        part.scope.iter().flat_map(|scope| &scope.bundles).all(|id| {
            let now = part.bundle(id).map(|bundle| Ties::of(bundle, part.skills_of(id)));
            now.as_ref() == self.bundles.get(id).map(|sketch| &sketch.ties)
        })
    }
}

impl Sketch {
    /// Also says when any witness last changed.
    fn stamp_now(&self, bundle: &Path) -> (u64, i128) {
        let (mut hasher, mut latest) = (DefaultHasher::new(), 0);
        for signature in self.witnesses.lines().map(|path| Signature::at(&bundle.join(path))) {
            signature.hash(&mut hasher);
            latest = signature.map_or(latest, |signature| signature.changed.max(latest));
        }
        (hasher.finish(), latest)
    }
}

impl Ties {
    fn of(bundle: &Bundle, skills: &[Skill]) -> Self {
        let mut names =
            vec![key(&[&bundle.id]), key(&[bundle.qualifier(), &bundle.id]), key(&[&bundle.id, &bundle.id])];
        names.extend(bundle.manifest.name.iter().map(|name| key(&[name])));
        let mut needs = Vec::from_iter(bundle.manifest.dependencies.iter().map(|need| key(&[&need.name])));
        for skill in skills {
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
        Self { names: sorted(names), needs: sorted(needs) }
    }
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

/// FNV-1a, which is the same in every release. Mounted names are cut short, so only the start counts.
fn key(parts: &[&str]) -> Key {
    let letters = parts.iter().flat_map(|part| part.chars()).filter(|letter| letter.is_alphanumeric());
    letters
        .flat_map(char::to_lowercase)
        .take(NAME_LIMIT / 2)
        .fold(0x811c_9dc5, |hash, letter| (hash ^ Key::from(letter)).wrapping_mul(0x0100_0193))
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
