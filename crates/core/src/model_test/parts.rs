//! The commands, subagents, rules and hooks in the model.

use std::collections::BTreeMap;
use std::path::PathBuf;

use skillkeep_testkit::Home;

use super::observe::{self, Words};

/// Each one's id in its bundle, and its file.
pub const PROMPTS: [(&str, &str); 3] = [
    ("commands/go", "commands/go.md"),
    ("agents/helper", "agents/helper.md"),
    ("rules/style", "rules/style.md"),
];
const HOOK: (&str, &str) = ("hooks/Stop", "hooks/hooks.json");

/// The plain names of each part's markers, by its id.
pub type PartMarkers = BTreeMap<String, Words>;

pub fn read(home: &Home) -> PartMarkers {
    let mut found = PartMarkers::new();
    for bundle in bundles(home) {
        for (id, file) in PROMPTS.into_iter().chain([HOOK]) {
            let text = std::fs::read_to_string(home.path(&format!("@{bundle}/{file}"))).unwrap_or_default();
            if text.contains("PART-") || text.contains("\"Stop\"") {
                let (folder, name) = id.split_once('/').unwrap();
                let names = home.names(&format!("@{bundle}/{folder}"));
                let markers = names.iter().filter_map(|file| file.strip_prefix(&format!(".{name}")));
                found.insert(format!("{bundle}/{id}"), markers.map(str::to_owned).collect());
            }
        }
    }
    found
}

pub fn files(home: &Home) -> Vec<PathBuf> {
    let all =
        bundles(home).flat_map(|bundle| PROMPTS.map(|(_, file)| home.path(&format!("@{bundle}/{file}"))));
    all.filter(|file| file.is_file()).collect()
}

/// The bundles whose hook has an entry. Claude Code gets one for a bundle that is no plugin.
fn hooked_bundles(home: &Home) -> Vec<String> {
    let read = |file| std::fs::read_to_string(home.path(file)).unwrap_or_default();
    let entries = [".codex/hooks.json", ".claude/settings.json"].map(read).concat();
    let ids = entries.split(|letter: char| letter.is_whitespace() || "\"'\\".contains(letter));
    ids.filter_map(|id| Some(id.split_once("/hooks/")?.0.to_owned())).collect()
}

/// What those hooks run.
pub fn running(home: &Home) -> Words {
    let files = |bundle: String| [HOOK.1, "run.sh"].map(|file| home.path(&format!("@{bundle}/{file}")));
    hooked_bundles(home)
        .into_iter()
        .flat_map(files)
        .flat_map(|file| observe::words_in(&file, "RUN"))
        .collect()
}

fn bundles(home: &Home) -> impl Iterator<Item = String> {
    home.names("@").into_iter().filter(|name| !name.starts_with('.'))
}
