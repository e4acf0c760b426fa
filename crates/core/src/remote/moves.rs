//! Finds the folders that one machine has renamed or moved, so that another's work in them follows.

use std::collections::BTreeMap;

use super::files::{Files, has_folder, is_archived, is_content};
use super::repository::Repository;
use crate::disk::layout::{PLUGINS, SKILL_FILE};
use crate::disk::plan::Plan;
use crate::disk::write;
use crate::error::Result;
use crate::sources::paths::{joined, parent, rest_of, upwards};

/// From the old folder to the new one. One may lie in another, and then has moved on its own too.
#[derive(Debug, Default)]
pub(super) struct Moves(pub(super) BTreeMap<String, String>);

impl Moves {
    pub(super) fn between(repository: &Repository, base: &Files, side: &Files) -> Result<Self> {
        let gone = base.iter().filter(|(path, _)| is_content(path) && !has_folder(side, parent(path)));
        let added = side.iter().filter(|(path, _)| is_content(path) && !base.contains_key(*path));
        let (gone, added) = (Vec::from_iter(gone), Vec::from_iter(added));
        let mut moves = Self::default();
        if gone.is_empty() || added.is_empty() {
            return Ok(moves);
        }
        let trees = (repository.tree(gone.into_iter())?, repository.tree(added.into_iter())?);
        let mut renames = repository.renames(&trees.0, &trees.1)?;
        renames.retain(|(old, new)| old.ends_with(SKILL_FILE) && !is_archived(old) && !is_archived(new));
        for (old, new) in &renames {
            let as_move = |folder: &str| {
                let target = new.strip_suffix(rest_of(old, folder)?)?.strip_suffix('/')?;
                let is_whole = target != PLUGINS && !has_folder(side, folder) && !has_folder(base, target);
                is_whole.then(|| (folder.to_owned(), target.to_owned()))
            };
            let widest = upwards(parent(old)).take_while(|it| *it != PLUGINS).filter_map(as_move).last();
            let is_new = |(from, to): &(String, String)| {
                !moves.0.contains_key(from) && !moves.0.values().any(|taken| taken == to)
            };
            moves.0.extend(widest.filter(is_new));
        }
        Ok(moves)
    }

    /// Whether this folder is, holds or lies in one that moves or is moved to.
    pub(super) fn touches(&self, folder: &str) -> bool {
        let mut ends = self.0.iter().flat_map(|(from, to)| [from, to]);
        ends.any(|end| rest_of(end, folder).or(rest_of(folder, end)).is_some())
    }

    /// Plans the renames. A folder that others are moved into goes first.
    pub(super) fn plan(&self, plan: &mut Plan) -> Result<()> {
        let (mut all, mut done, layout) = (Vec::from_iter(&self.0), Self::default(), plan.layout);
        all.sort_by_key(|(_, to)| to.len());
        for (from, to) in all {
            let source = layout.absolute(&done.new_path(from));
            plan.rename(&source, &layout.absolute(to))?;
            plan.remove_empty_folders(write::parent(&source), &layout.plugins())?;
            done.0.insert(from.clone(), to.clone());
        }
        Ok(())
    }

    pub(super) fn new_path(&self, path: &str) -> String {
        let moved =
            upwards(path).find_map(|folder| Some(joined(self.0.get(folder)?, rest_of(path, folder)?)));
        moved.unwrap_or_else(|| path.to_owned())
    }

    pub(super) fn applied_to(&self, files: &Files) -> Files {
        files.iter().map(|(path, blob)| (self.new_path(path), blob.clone())).collect()
    }
}
