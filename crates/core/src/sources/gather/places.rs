//! Where the files of one part of a source go in their bundle.

use std::collections::{HashMap, HashSet};

use crate::disk::layout::{SKILLS, file_name};
use crate::library::layouts::SourcePart;
use crate::sources::paths::{joined, rest_of, upwards};
use crate::sources::tree::Tree;

/// A path in the source, and its place in the bundle.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Route {
    pub(super) from: String,
    pub(super) to: String,
}

impl Route {
    pub(super) fn child(&self, name: &str) -> Self {
        Self { from: joined(&self.from, name), to: joined(&self.to, name) }
    }

    pub(super) fn place_of(&self, path: &str) -> Option<String> {
        Some(joined(&self.to, rest_of(path, &self.from)?))
    }
}

pub(super) struct Places {
    pub(super) root: Route,
    /// The folders inside the root that go to a place of their own.
    pub(super) moved: HashMap<String, String>,
    left_out: HashSet<String>,
}

impl Places {
    pub(super) fn of(tree: &Tree, cut: &SourcePart) -> Self {
        let to = match &cut.own_skill {
            Some(name) => joined(SKILLS, name),
            None if cut.loose.is_empty() => String::new(),
            None => SKILLS.to_owned(),
        };
        let beside_own = cut.loose.iter().filter(|skill| cut.own_skill.is_some() && **skill != cut.folder);
        Self {
            root: Route { from: tree.inside(&cut.folder), to },
            moved: beside_own.map(|skill| (tree.inside(skill), joined(SKILLS, &file_name(skill)))).collect(),
            left_out: cut.left_out.iter().map(|path| tree.inside(path)).collect(),
        }
    }

    /// Whether a walk of the folder above must pass this by.
    pub(super) fn is_apart(&self, path: &str) -> bool {
        self.left_out.contains(path) || self.moved.contains_key(path)
    }

    /// `None` if it belongs to something else in the source.
    pub(super) fn of_path(&self, path: &str) -> Option<String> {
        match upwards(path).find(|above| self.is_apart(above)) {
            Some(above) => Some(joined(self.moved.get(above)?, rest_of(path, above)?)),
            None => self.root.place_of(path),
        }
    }

    /// Whether every path of the source has a place, and keeps its way to every other.
    pub(super) fn holds_everything(&self) -> bool {
        self.root.from.is_empty() && self.moved.is_empty() && self.left_out.is_empty()
    }
}
