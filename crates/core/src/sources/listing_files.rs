//! Fetches those files of a repository that tell what it has to offer, and no others.

use std::collections::HashSet;

use serde_json::Value;

use super::paths::{Kind, followed, joined, rest_of, upwards};
use super::tree::Tree;
use crate::disk::layout::{DASHBOARD_FILE, SKILL_FILE, SKILLS, is_tool_folder};
use crate::error::Result;
use crate::formats::manifest::{self, PART_FOLDERS};
use crate::formats::outside_paths::PLUGIN_ROOT;
use crate::library::files;
use crate::library::model::last_part;

/// In lower case.
const NAMES: [&str; 9] = [
    "skill.md",
    DASHBOARD_FILE,
    "hooks.json",
    "mcp.json",
    ".mcp.json",
    ".lsp.json",
    "monitors.json",
    "settings.json",
    "pyvenv.cfg",
];
/// The keys under which a manifest names files of parts, and those under which it names plugins and skills.
const PART_KEYS: [&str; 6] = ["commands", "agents", "rules", "hooks", "mcpServers", "lspServers"];
const FOLDER_KEYS: [&str; 2] = ["source", SKILLS];

/// A path, and the one that it was reached by, which differs behind a link.
type Reached = (String, String);

#[derive(Default)]
struct Search {
    pending: Vec<Reached>,
    entered: HashSet<String>,
    /// Files and submodules that count only if a manifest names them.
    files: Vec<Reached>,
    submodules: Vec<Reached>,
    part_paths: HashSet<String>,
    folder_names: HashSet<String>,
}

pub(super) fn fetch(tree: &Tree) -> Result<()> {
    let root = tree.inside(&tree.root);
    let (mut search, mut has_offers) =
        (Search { pending: vec![(root.clone(), root)], ..Search::default() }, false);
    while !search.pending.is_empty() {
        search.walk(tree)?;
        let wanted = Vec::from_iter(search.files.extract_if(.., |(_, shown)| describes(shown)));
        tree.fetch(&Vec::from_iter(wanted.iter().map(|(path, _)| path.clone())))?;
        for (path, shown) in &wanted {
            has_offers |= is_manifest(shown) || last_part(shown).eq_ignore_ascii_case(SKILL_FILE);
            if let Some(json) = is_manifest(shown).then(|| files::read_json(&tree.top.join(path))).flatten() {
                collect_paths(&json, &PART_KEYS, false, &mut |path| _ = search.part_paths.insert(path));
                collect_paths(&json, &FOLDER_KEYS, false, &mut |path| {
                    search.folder_names.extend(path.split('/').map(str::to_owned))
                });
            }
        }
        // Other submodules are mostly libraries, and are fetched only if something that is installed has them.
        let may_hold_skills = |(_, shown): &mut Reached| {
            !has_offers
                || search.folder_names.contains(last_part(shown))
                || shown.split('/').any(|part| [SKILLS, "plugins"].contains(&part))
                || last_part(shown).contains("skill")
        };
        search.pending.extend(search.submodules.extract_if(.., may_hold_skills));
    }
    let is_named = |shown: &str| {
        let mut endings =
            upwards(shown).flat_map(|path| upwards(path).filter_map(|above| rest_of(path, above)));
        endings.any(|ending| search.part_paths.contains(ending))
    };
    let named = search.files.iter().filter(|(_, shown)| !search.part_paths.is_empty() && is_named(shown));
    tree.fetch(&Vec::from_iter(named.map(|(path, _)| path.clone())))
}

impl Search {
    fn walk(&mut self, tree: &Tree) -> Result<()> {
        while let Some((folder, shown)) = self.pending.pop() {
            let children = tree.children(&folder)?;
            let is_skill = children.iter().any(|(name, _)| name.eq_ignore_ascii_case(SKILL_FILE));
            let is_root = tree.top.join(&folder) == tree.root;
            for (name, kind) in children.into_iter().filter(|(name, _)| !is_tool_folder(name)) {
                let (path, shown) = (joined(&folder, &name), joined(&shown, &name));
                // What a skill has in its folders is fetched with the skill.
                if is_skill && !is_root && !describes(&shown) && !may_hold_parts(&name) {
                    continue;
                }
                let target = if kind == Kind::Link { tree.resolve(&path)? } else { Some(path.clone()) };
                let Some(target) = target else { continue };
                match tree.kind(&target) {
                    Some(Kind::File) if is_declaration(&shown) => self.files.push((target, shown)),
                    Some(Kind::Submodule) if kind == Kind::Submodule => self.submodules.push((target, shown)),
                    Some(Kind::Folder) if kind == Kind::Folder => self.pending.push((target, shown)),
                    Some(Kind::Folder | Kind::Submodule)
                        if rest_of(&path, &target).is_none() && self.entered.insert(target.clone()) =>
                    {
                        self.pending.push((target, shown))
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

/// A plugin's own folder may have a `SKILL.md` too.
fn may_hold_parts(name: &str) -> bool {
    name.starts_with('.') || [SKILLS, "hooks"].contains(&name) || PART_FOLDERS.contains(&name)
}

fn is_manifest(path: &str) -> bool {
    let locations = manifest::LOCATIONS.iter().map(|(location, _)| location).chain(&manifest::MARKETPLACES);
    locations.into_iter().any(|location| last_part(location).eq_ignore_ascii_case(last_part(path)))
}

fn is_declaration(path: &str) -> bool {
    matches!(files::extension(path).as_str(), "md" | "mdc" | "toml" | "json") || describes(path)
}

fn describes(path: &str) -> bool {
    let (path, extension) = (path.to_lowercase(), files::extension(path));
    let is_in_part_folder = || path.split('/').any(|part| PART_FOLDERS.contains(&part));
    NAMES.contains(&last_part(&path))
        || is_manifest(&path)
        || extension == "mdc"
        || path.ends_with(".instructions.md")
        || (matches!(extension.as_str(), "md" | "toml") && is_in_part_folder())
}

/// Every string below one of these keys, as a path.
fn collect_paths(json: &Value, keys: &[&str], is_below: bool, add: &mut impl FnMut(String)) {
    match json {
        Value::String(text) if is_below => {
            let path = followed("", text.trim_start_matches(&format!("${{{PLUGIN_ROOT}}}/")));
            path.filter(|path| !path.is_empty()).into_iter().for_each(add)
        }
        Value::Array(items) => items.iter().for_each(|item| collect_paths(item, keys, is_below, add)),
        Value::Object(fields) => {
            for (key, value) in fields {
                collect_paths(value, keys, is_below || keys.contains(&key.as_str()), add);
            }
        }
        _ => {}
    }
}
