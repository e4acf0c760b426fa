//! A whole home, without what differs from one run to the next.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use skillkeep_testkit::{Home, Node};

/// Times, ids, folders' identities, and digests of any of them.
static DATED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\d{4}-\d\d-\d\dT[\d:.]+Z|\b[a-z]+-[0-9a-z]{12}\b|\d+:\d{19}[\d:]*").unwrap()
});

/// One line for each file and link, and for each folder that would count as a bundle, skill or mount.
#[derive(Clone, PartialEq, Eq)]
pub struct State(BTreeSet<String>);

impl State {
    pub fn of(home: &Home) -> Self {
        let line = |(path, node): (std::path::PathBuf, Node)| {
            let path = path.to_str().unwrap();
            let is_derived = [".skillkeep/runtime", "other/runtime", ".config/skillkeep/backups", "trace"]
                .iter()
                .any(|folder| path.starts_with(folder))
                || path.ends_with(".skillkeep-mirror.json")
                // A sync notes what it has sent after its operation, and the next one does so again.
                || path.ends_with("plugins/.sent")
                || path.ends_with("machine.json");
            let described = match node {
                _ if is_derived => return None,
                _ if path.ends_with("settings.json") => settings(home, path),
                Node::Folder { .. } if !path.contains("plugins/") || path.contains(".archive") => {
                    return None;
                }
                node => format!("{node:?}"),
            };
            Some(DATED.replace_all(&format!("{path} {described}"), "…").into_owned())
        };
        Self(home.tree("").into_iter().filter_map(line).collect())
    }

    /// Whether the library is as in one of the two, and whatever else both have is there.
    pub fn is_between(&self, before: &Self, after: &Self) -> bool {
        let library = |state: &Self| {
            Vec::from_iter(state.0.iter().filter(|line| line.starts_with(".skillkeep/")).cloned())
        };
        [before, after].map(library).contains(&library(self))
            && before.0.intersection(&after.0).all(|line| self.0.contains(line))
    }

    pub fn differences(&self, other: &Self) -> String {
        let side = |sign: char, one: &Self, other: &Self| {
            String::from_iter(one.0.difference(&other.0).map(|line| format!("  {sign} {line:.700}\n")))
        };
        side('+', self, other) + &side('-', other, self)
    }
}

/// The folders that undo may reach are noted before an operation begins, and stay if it fails.
fn settings(home: &Home, path: &str) -> String {
    let mut json: serde_json::Value = serde_json::from_str(&home.read(path)).unwrap();
    json["former_folders"].take();
    for library in json["libraries"].as_object_mut().unwrap().values_mut() {
        ["workplaces", "handled_folders"].iter().for_each(|key| _ = library[key].take());
    }
    json.to_string()
}
