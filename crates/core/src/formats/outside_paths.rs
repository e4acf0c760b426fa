//! How a skill's text refers to files outside its own folder.

use std::collections::BTreeSet;

use memchr::memmem;

pub(crate) const PLUGIN_ROOT: &str = "CLAUDE_PLUGIN_ROOT";
pub(crate) const PLUGIN_DATA: &str = "CLAUDE_PLUGIN_DATA";
pub(crate) const SKILL_FOLDER: &str = "CLAUDE_SKILL_DIR";
const PATH_LIMIT: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct OutsidePaths {
    /// Which of the variables that not every agent fills in it uses.
    pub(crate) variables: Vec<&'static str>,
    /// Paths that start with `../`.
    pub(crate) upward: BTreeSet<String>,
    /// Paths that follow the plugin's root.
    pub(crate) from_root: BTreeSet<String>,
}

impl OutsidePaths {
    pub(crate) fn of(text: &str) -> Self {
        let mut reach = Self::default();
        reach.upward.extend(upward_paths(text).take(PATH_LIMIT).map(|(_, path)| path.to_owned()));
        if memmem::find(text.as_bytes(), b"CLAUDE_").is_some() {
            let is_used = |name: &&str| spellings(name).iter().any(|spelling| text.contains(spelling));
            reach.variables.extend([PLUGIN_ROOT, PLUGIN_DATA, SKILL_FOLDER].into_iter().filter(is_used));
            let rests = text.split(PLUGIN_ROOT).skip(1).map(|rest| rest.trim_start_matches(['}', '"', '/']));
            reach.from_root.extend(rests.take(PATH_LIMIT).map(|rest| leading_path(rest).to_owned()));
        }
        reach
    }
}

pub(crate) fn spellings(variable: &str) -> [String; 2] {
    [format!("${{{variable}}}"), format!("${variable}")]
}

/// Each path that starts with `../`, and where.
pub(crate) fn upward_paths(text: &str) -> impl Iterator<Item = (usize, &str)> {
    memmem::find_iter(text.as_bytes(), b"../")
        .filter(|at| !text[..*at].ends_with(is_path_letter))
        .map(|at| (at, leading_path(&text[at..])))
}

fn leading_path(text: &str) -> &str {
    let path = text.split(|letter| !is_path_letter(letter)).next().unwrap_or_default();
    // A full stop ends the sentence, not the path.
    path.strip_suffix('.').filter(|rest| !rest.ends_with(['.', '/'])).unwrap_or(path)
}

fn is_path_letter(letter: char) -> bool {
    letter.is_alphanumeric() || "-_./@+".contains(letter)
}
