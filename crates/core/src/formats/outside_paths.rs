//! How a skill's text refers to files outside its own folder.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

pub(crate) const PLUGIN_ROOT: &str = "CLAUDE_PLUGIN_ROOT";
pub(crate) const PLUGIN_DATA: &str = "CLAUDE_PLUGIN_DATA";
pub(crate) const SKILL_FOLDER: &str = "CLAUDE_SKILL_DIR";
pub(super) const PATH_LIMIT: usize = 200;
/// A line with one of these words is about putting the skill in that place, not about using it.
const INSTALLING: [&str; 9] = ["cp", "mv", "ln", "rm", "rmdir", "mkdir", "clone", "unzip", "rsync"];

/// An agent's skills folder, at home, in a project or through a variable, and the path that follows.
static INSTALLED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let start = r"(?:~|\.|\$\{?(?:HOME|[A-Z_]+_DIR)\}?)/";
    let hidden = r"\.[a-z][a-z-]*(?:/[a-z-]+)?";
    let variable = r"\$[A-Z_]+_(?:HOME|CONFIG_DIR)|\$\{[A-Z_]+_(?:HOME|CONFIG_DIR)(?::-[^} ]*)?\}";
    Regex::new(&format!("(?:(?:{start})?{hidden}|{variable})/skills/")).ok()
});

/// Most skills have none, and the app keeps this for each, so it then takes no room.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct OutsidePaths(Option<Box<Paths>>);

impl Deref for OutsidePaths {
    type Target = Paths;

    fn deref(&self) -> &Paths {
        static NONE: LazyLock<Paths> = LazyLock::new(Paths::default);
        self.0.as_deref().unwrap_or(&NONE)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Paths {
    /// Which of the variables that not every agent fills in it uses.
    pub(crate) variables: Vec<&'static str>,
    /// Paths that start with `../`.
    pub(crate) upward: BTreeSet<String>,
    /// Paths that follow the plugin's root.
    pub(crate) from_root: BTreeSet<String>,
    /// Paths through one agent's skills folder, such as `~/.claude/skills/pdf/fill.py`.
    pub(crate) installed: BTreeSet<String>,
}

impl OutsidePaths {
    pub(crate) fn of(text: &str) -> Self {
        let mut reach = Paths::default();
        reach.upward.extend(upward_paths(text).take(PATH_LIMIT).map(|(_, path)| path.to_owned()));
        reach.installed.extend(installed_paths(text).take(PATH_LIMIT).map(|(_, path)| path.to_owned()));
        if memmem::find(text.as_bytes(), b"CLAUDE_").is_some() {
            let is_used = |name: &&str| spellings(name).iter().any(|spelling| text.contains(spelling));
            reach.variables.extend([PLUGIN_ROOT, PLUGIN_DATA, SKILL_FOLDER].into_iter().filter(is_used));
            let rests = text.split(PLUGIN_ROOT).skip(1).map(|rest| rest.trim_start_matches(['}', '"', '/']));
            reach.from_root.extend(rests.take(PATH_LIMIT).map(|rest| leading_path(rest).to_owned()));
        }
        Self((reach != Paths::default()).then(|| Box::new(reach)))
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

/// Each path through an agent's skills folder, and where.
pub(crate) fn installed_paths(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let pattern = memmem::find(text.as_bytes(), b"/skills/").and_then(|_| INSTALLED.as_ref());
    let found = pattern.into_iter().flat_map(|pattern| pattern.find_iter(text));
    let is_in_use = |at: usize| {
        let before = text[text.floor_char_boundary(at.saturating_sub(PATH_LIMIT))..at].rsplit('\n').next();
        let mut words = before.unwrap_or_default().split(|letter: char| !is_path_letter(letter));
        !text[..at].ends_with(is_path_letter) && !words.any(|word| INSTALLING.contains(&word))
    };
    let mut end = 0;
    found.filter(move |found| is_in_use(found.start())).filter_map(move |found| {
        let start = Some(found.start()).filter(|start| *start >= end)?;
        end = found.end() + leading_path(&text[found.end()..]).len();
        Some((start, &text[start..end]))
    })
}

/// Such a path as the skill's folder, that folder's name, and the rest, which is empty or starts with `/`.
pub(crate) fn split_installed(path: &str) -> (&str, &str, &str) {
    let start = path.find("/skills/").map_or(0, |at| at + "/skills/".len());
    let end = path[start..].find('/').map_or(path.len(), |at| start + at);
    (&path[..end], &path[start..end], &path[end..])
}

pub(super) fn leading_path(text: &str) -> &str {
    let path = text.split(|letter| !is_path_letter(letter)).next().unwrap_or_default();
    // A full stop ends the sentence, not the path.
    path.strip_suffix('.').filter(|rest| !rest.ends_with(['.', '/'])).unwrap_or(path)
}

pub(super) fn is_path_letter(letter: char) -> bool {
    letter.is_alphanumeric() || "-_./@+".contains(letter)
}
