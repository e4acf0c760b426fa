//! What one agent folder should hold, and the way there from what it holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Serialize;

use super::mirror::Blueprint;
use super::survey::{self, Mount};
use crate::agents::Obstacle;
use crate::disk::layout::Layout;

/// What an agent's folder holds for a skill or bundle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MountForm {
    /// A link to its folder in the library.
    Link,
    /// A link to a generated folder with a repaired `SKILL.md`.
    View,
    /// A marked copy.
    Copy,
    /// A link to the whole bundle.
    Plugin,
    /// A link to a generated copy of the whole bundle.
    PluginCopy,
    /// An entry of the user's that is the very same folder.
    Original,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Holding {
    pub(crate) path: PathBuf,
    pub(crate) form: MountForm,
    /// What the agents call it.
    pub(crate) name: String,
    pub(crate) repairs: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct FolderPlan {
    pub(crate) folder: PathBuf,
    pub(crate) agents: Vec<String>,
    pub(crate) unlink: Vec<Mount>,
    pub(crate) link: Vec<Mount>,
    /// By their place.
    pub(crate) mirrors: BTreeMap<PathBuf, Blueprint>,
    /// The mounts that there will be.
    pub(crate) mounts: Vec<Mount>,
    /// By skill id, once the plan has been applied.
    pub(crate) holdings: BTreeMap<String, Holding>,
    /// The same for bundles that are mounted whole.
    pub(crate) plugins: BTreeMap<String, Holding>,
    pub(crate) obstacles: Vec<Obstacle>,
    pub(crate) error: Option<String>,
    /// The entries that are not ours.
    pub(crate) foreign: BTreeSet<PathBuf>,
    /// The views of bundles that were not looked at.
    pub(crate) other_views: Vec<PathBuf>,
    /// The entries that the library knows nothing of.
    pub(crate) strangers: Vec<PathBuf>,
    /// Once applied: the folders in which a change matters to a mirror.
    pub(crate) watched: Vec<PathBuf>,
}

/// The plan that takes all our mounts out of a folder.
pub(crate) fn for_emptying(layout: &Layout, folder: PathBuf, agents: Vec<String>) -> FolderPlan {
    match survey::of(layout, &folder, &agents) {
        Ok(survey) => FolderPlan { folder, agents, unlink: survey.ours, ..FolderPlan::default() },
        Err(reason) => FolderPlan { folder, agents, error: Some(reason), ..FolderPlan::default() },
    }
}
