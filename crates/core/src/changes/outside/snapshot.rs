//! `runtime/plugin_watcher_snapshot.json`: the library as the last cycle saw it.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::disk::layout::{Layout, is_marker};
use crate::disk::read::{self, Signature};
use crate::disk::record;
use crate::library::dependencies::Names;
use crate::library::files;
use crate::library::model::{Bundle, Inventory, Skill, split_id};
use crate::stamp;

/// How many entries of a draft are looked at to tell whether it has changed.
const DRAFT_ENTRIES: usize = 500;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub(super) format: u32,
    /// When it was saved. Event ids derive from it, so that a cycle that is run again makes the same ones.
    pub(super) taken_at: String,
    pub(super) bundles: BTreeMap<String, SeenBundle>,
    pub(super) skills: BTreeMap<String, SeenSkill>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SeenBundle {
    pub(super) path: String,
    /// The name in its manifest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) name: Option<String>,
    pub(super) identity: Option<String>,
    /// Set while a bundle that arrived empty has stayed so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) empty_since: Option<jiff::Timestamp>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SeenSkill {
    pub(super) path: String,
    pub(super) name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) hub: Option<String>,
    /// When its `SKILL.md` was last modified, in milliseconds since 1970.
    pub(super) mtime: Option<i64>,
    /// Identifies the folder, and stays the same when it is renamed on this disk.
    pub(super) identity: Option<String>,
    /// Identifies the skill after a rename that came through git, which creates a new folder.
    pub(super) likeness: Option<String>,
    /// For a draft: a digest of what the user has put in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) draft: Option<String>,
    /// Its required dependencies that are not in the library.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) missing: Vec<String>,
}

impl Snapshot {
    pub(super) fn has_skills_below(&self, id: &str) -> bool {
        let prefix = format!("{id}/");
        self.skills.range(prefix.clone()..).next().is_some_and(|(next, _)| next.starts_with(&prefix))
    }

    /// The library now. What cannot be read at present is carried over from `previous`.
    pub(super) fn of(
        layout: &Layout,
        inventory: &Inventory,
        previous: Option<&Self>,
        now: jiff::Timestamp,
    ) -> Self {
        let bundles = inventory
            .bundles
            .iter()
            .map(|bundle| (bundle.id.clone(), see_bundle(layout, bundle, previous, now)));
        let skills =
            inventory.skills.par_iter().map(|skill| (skill.id.clone(), see_skill(layout, inventory, skill)));
        let mut snapshot = Self {
            format: record::FORMAT,
            taken_at: String::new(),
            bundles: bundles.collect(),
            skills: skills.collect(),
        };
        let Some(previous) = previous else { return snapshot };
        snapshot.taken_at.clone_from(&previous.taken_at);
        let is_hidden =
            |path: &str| !inventory.unreadable.is_empty() && inventory.is_unreadable(&layout.absolute(path));
        let mut hidden = Names::default();
        for (id, seen) in previous.bundles.iter().filter(|(_, seen)| is_hidden(&seen.path)) {
            hidden.add_bundle(id, seen.name.as_deref());
            snapshot.bundles.insert(id.clone(), seen.clone());
        }
        for (id, seen) in previous.skills.iter().filter(|(_, seen)| is_hidden(&seen.path)) {
            hidden.add_skill(id, Some(&seen.name), seen.hub.as_deref());
            snapshot.skills.insert(id.clone(), seen.clone());
        }
        for (id, seen) in &mut snapshot.skills {
            seen.missing.retain(|name| hidden.providers(name, split_id(id).0).is_empty());
        }
        snapshot
    }
}

fn see_bundle(
    layout: &Layout,
    bundle: &Bundle,
    previous: Option<&Snapshot>,
    now: jiff::Timestamp,
) -> SeenBundle {
    let identity = identity(&bundle.path);
    let is_renamed = |previous: &Snapshot| {
        identity.is_some()
            && previous.bundles.values().any(|seen| seen.identity == identity && seen.empty_since.is_none())
    };
    let empty_since = previous.filter(|_| bundle.is_empty && bundle.linked_to.is_none()).and_then(
        |previous| match previous.bundles.get(&bundle.id) {
            Some(seen) => seen.empty_since,
            None => (!is_renamed(previous)).then_some(now),
        },
    );
    SeenBundle {
        path: layout.relative(&bundle.path),
        name: bundle.manifest.name.clone(),
        identity,
        empty_since,
    }
}

fn see_skill(layout: &Layout, inventory: &Inventory, skill: &Skill) -> SeenSkill {
    let source = skill.source.as_ref();
    let likeness = source.and_then(|source| {
        let (name, description) = (source.frontmatter.name.as_ref()?, skill.description.as_ref()?);
        Some(stamp::digest(&[name, description, &source.signature.size.to_string()]))
    });
    SeenSkill {
        path: layout.relative(&skill.path),
        name: skill.name.clone(),
        hub: skill.hub.clone(),
        mtime: source.and_then(|source| i64::try_from(source.signature.modified / 1_000_000).ok()),
        identity: identity(&skill.path),
        likeness,
        draft: skill.is_draft().then(|| digest_of_contents(&skill.path)),
        missing: inventory.missing_for(skill),
    }
}

fn identity(folder: &Path) -> Option<String> {
    read::identity(&folder.symlink_metadata().ok()?)
}

/// Our markers are left out, and with them the folders' own times, which markers change.
fn digest_of_contents(folder: &Path) -> String {
    let entries = files::walk(folder)
        .filter(|entry| !is_marker(&entry.file_name().to_string_lossy()))
        .take(DRAFT_ENTRIES);
    let describe = |entry: walkdir::DirEntry| {
        let version = entry
            .metadata()
            .ok()
            .filter(|metadata| !metadata.is_dir())
            .map(|metadata| Signature::of(&metadata));
        format!(
            "{:?} {:?}",
            entry.path().strip_prefix(folder).ok(),
            version.map(|version| (version.size, version.modified))
        )
    };
    let lines: Vec<String> = entries.map(describe).collect();
    stamp::digest(&[&lines.join("\n")])
}
