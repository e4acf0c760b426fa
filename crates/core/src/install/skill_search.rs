//! Finds the skills that agents load from below the top of a skills folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::agents::parts::translation::COMMANDS_AS_SKILLS;
use crate::agents::{self, Agent};
use crate::disk::layout::{file_name, is_tool_folder};
use crate::disk::read;
use crate::library::layouts::skill_file;

/// How many folders are looked at below one entry of a skills folder.
const FOLDER_LIMIT: usize = 2000;

/// How the agents on this machine search one skills folder.
#[derive(Debug, Clone, Default)]
pub(crate) struct Search {
    /// The deepest level at which one of them finds a skill. An entry of the folder is at level 1.
    depth: usize,
    /// Whether a skill inside another counts.
    enters_skills: bool,
    /// Whether one of them loads a plugin there whole, skills and all.
    pub(super) loads_plugins: bool,
    /// The depth of each that gets nothing from the library, and so must find no more than it does now.
    unconnected: Vec<usize>,
}

impl Search {
    pub(crate) fn of(folder: &Path, agents: &[Agent]) -> Self {
        let is_reader = |agent: &&Agent| (agent.detected || agent.connected) && agent.reads(folder);
        let readers = Vec::from_iter(agents.iter().filter(is_reader));
        let depth = |agent: &&Agent| agent.capabilities().skill_depth();
        let has_owner = readers.iter().any(|agent| agent.owns(folder));
        Self {
            depth: readers.iter().map(depth).max().unwrap_or(1),
            enters_skills: readers
                .iter()
                .any(|agent| agent.capabilities().finds_nested_skills && (agent.owns(folder) || !has_owner)),
            loads_plugins: readers.iter().any(|agent| agent.capabilities().loads_plugins),
            unconnected: readers.iter().filter(|agent| !agent.connected).map(depth).collect(),
        }
    }

    /// Whether an agent would start to load a skill of this level if it were moved to the top.
    pub(super) fn would_expose(&self, level: usize) -> bool {
        self.unconnected.iter().any(|depth| *depth < level)
    }

    /// The skills below an entry of the folder, each after any skill that holds it. Links are followed, as the
    /// agents do, unless `is_skipped` says otherwise of where one leads.
    pub(crate) fn below(&self, entry: &Path, is_skipped: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
        let (mut found, mut visited) = (Vec::new(), HashSet::new());
        let mut waiting = Vec::from_iter((self.depth > 1 && is_users(entry)).then(|| (entry.to_owned(), 1)));
        visited.extend(entry.parent().map(read::real_path_so_far));
        while let Some((folder, level)) = waiting.pop().filter(|_| visited.len() <= FOLDER_LIMIT) {
            let Ok(real) = read::real_path(&folder) else { continue };
            if is_tool_folder(&file_name(&folder)) || is_skipped(&real) || !visited.insert(real) {
                continue;
            }
            let is_skill = skill_file(&folder).is_some();
            if level < self.depth && (!is_skill || self.enters_skills) {
                let entries = read::entries(&folder).unwrap_or_default().into_iter().rev();
                let visible =
                    entries.filter(|it| it.exact && !it.name.starts_with('.') && !it.kind.is_file());
                waiting.extend(visible.map(|it| (folder.join(it.name), level + 1)));
            }
            found.extend((is_skill && level > 1).then_some(folder));
        }
        found
    }
}

/// Agents keep their own skills in dot-folders and under reserved names, and those are not offered.
pub(super) fn is_users(entry: &Path) -> bool {
    let name = file_name(entry);
    !name.starts_with('.') && name != COMMANDS_AS_SKILLS && agents::reserved_names().all(|it| it != name)
}
