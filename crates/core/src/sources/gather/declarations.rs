//! Makes a plugin's manifests, and its files of hooks and servers, declare what was chosen and nothing else.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use serde_json::Value;

use crate::disk::layout::{PROVENANCE, SKILL_FILE, SKILLS, below};
use crate::disk::text;
use crate::error::{Error, Result};
use crate::formats::json_entries::{self, Wanted};
use crate::formats::manifest::{DECLARATIONS, OTHER_COMPONENTS, PART_FOLDERS};
use crate::formats::outside_paths::PLUGIN_ROOT;
use crate::formats::{json, manifest, references};
use crate::library::components::Components;
use crate::library::model::last_part;
use crate::library::parts::item::{Part, PartKind};
use crate::library::parts::names;
use crate::library::{layouts, scan};
use crate::sources::paths::{followed, rest_of};

/// The keys of a manifest that give an agent nothing to load. Any key that is not known may.
const DESCRIBING_KEYS: [&str; 17] = [
    "$schema",
    "name",
    "displayName",
    "version",
    "description",
    "author",
    "publisher",
    "homepage",
    "repository",
    "license",
    "keywords",
    "category",
    "interface",
    "dependencies",
    "defaultEnabled",
    "userConfig",
    "excludeTools",
];

pub(super) struct Declarations<'a> {
    root: &'a Path,
    components: Components,
    /// Each with its file from the root, and whether it is chosen.
    parts: Vec<(Part, String, bool)>,
    /// The folders of the chosen skills.
    skills: Vec<String>,
    /// The files that hold or declare any part.
    declaring: HashSet<String>,
}

impl<'a> Declarations<'a> {
    pub(super) fn of(
        root: &'a Path,
        definition: Option<&Value>,
        skills: Vec<String>,
        is_chosen: impl Fn(&str) -> bool,
    ) -> Self {
        let (found, components) =
            (scan::as_bundle(root, "source", definition), Components::of(root, definition));
        let parts = Vec::from_iter(found.parts.into_iter().map(|part| {
            let (file, is_chosen) = (below(root, &part.path), is_chosen(part.below_bundle()));
            (part, file, is_chosen)
        }));
        let declaring = (parts.iter().map(|(_, file, _)| file))
            .chain(components.hooks.iter().map(|(file, _)| file))
            .chain(components.all_servers().map(|server| &server.file))
            .cloned()
            .collect();
        Self { root, components, parts, skills, declaring }
    }

    fn chosen(&self, kind: PartKind) -> impl Iterator<Item = (&Part, &String)> {
        let own = self.parts.iter().filter(move |(part, _, is_chosen)| part.kind == kind && *is_chosen);
        own.map(|(part, file, _)| (part, file))
    }

    /// The files of the chosen commands, subagents and rules.
    pub(super) fn prompts(&self) -> impl Iterator<Item = &String> {
        self.parts
            .iter()
            .filter(|(part, _, is_chosen)| *is_chosen && part.has_own_file())
            .map(|(_, file, _)| file)
    }

    /// The files that declare the chosen hooks or servers. Those for other agents repeat all of them, so
    /// they come only if all are chosen.
    fn files_of(&self, kind: PartKind) -> BTreeSet<&String> {
        let mut files = BTreeSet::from_iter(self.chosen(kind).map(|(_, file)| file));
        if !files.is_empty() && self.parts.iter().all(|(part, _, is_chosen)| part.kind != kind || *is_chosen)
        {
            match kind {
                PartKind::Hook => files.extend(self.components.hooks.iter().map(|(file, _)| file)),
                _ => files.extend(self.components.all_servers().map(|server| &server.file)),
            }
        }
        files
    }

    /// If a chosen hook or server starts code of the plugin, which may then load any other: the files that
    /// they name. A repository's files are not on the disk yet, so `is_file` is asked.
    pub(super) fn started_code(&self, is_file: impl Fn(&str) -> bool) -> Option<Vec<String>> {
        let hooks =
            self.chosen(PartKind::Hook).filter_map(|(part, _)| Some(part.hook()?.handler.to_string()));
        let is_chosen = |name: &String| self.chosen(PartKind::Server).any(|(part, _)| part.name == *name);
        let servers = self.components.all_servers().filter(|server| is_chosen(&server.name));
        let lines =
            Vec::from_iter(hooks.chain(servers.map(|server| server.declaration.to_string()))).join("\n");
        let from_root = references::find(&lines).into_iter().filter_map(|it| followed("", it.path));
        let named = Vec::from_iter(
            from_root.filter(|path| is_file(path) && !self.is_loaded(path) && !path.ends_with(SKILL_FILE)),
        );
        let has_root = ["PLUGIN_ROOT", "extensionPath", "./"].iter().any(|mark| lines.contains(mark));
        (has_root || !named.is_empty()).then_some(named)
    }

    /// Whether an agent, or a scan, would load a file that is put in this place.
    pub(super) fn is_loaded(&self, place: &str) -> bool {
        let (lower, is_one_skill) = (place.to_lowercase(), self.skills.iter().any(String::is_empty));
        let first = lower.split('/').next().unwrap_or_default();
        let has_hooks = self.chosen(PartKind::Hook).next().is_some();
        let is_prompt = || PartKind::ALL.iter().any(|kind| names::of_file(*kind, last_part(place)).is_some());
        self.declaring.contains(place)
            || is_manifest(place)
            || manifest::MARKETPLACES.contains(&place)
            || OTHER_COMPONENTS.iter().any(|name| name.eq_ignore_ascii_case(first))
            || (DECLARATIONS.contains(&first)
                && !(first == "hooks" && has_hooks && !lower.ends_with(".json")))
            || (!is_one_skill && PART_FOLDERS.contains(&first) && is_prompt())
            || (!is_one_skill && place.eq_ignore_ascii_case(SKILL_FILE))
    }

    /// Whether the plugin has something to load that cannot be chosen.
    pub(super) fn has_more(&self) -> bool {
        !self.components.programs.is_empty()
            || ["output-styles", "themes"].iter().any(|folder| self.root.join(folder).is_dir())
    }

    /// Each manifest, and each file of a chosen hook or server, with its new text if it needs one.
    pub(super) fn files(&self) -> Result<Vec<(String, Option<String>)>> {
        let manifests = manifest::LOCATIONS.map(|(location, _)| location);
        let others = [PartKind::Hook, PartKind::Server].into_iter().flat_map(|kind| self.files_of(kind));
        let mut files = Vec::new();
        for file in BTreeSet::from_iter(others.map(String::as_str).chain(manifests)) {
            let Ok(before) = text::read(&self.root.join(file)) else { continue };
            match json::parse(&before, &mut Vec::new()) {
                Some(json) => {
                    let after = self.narrowed(file, &json)?;
                    files.push((file.to_owned(), (after != json).then(|| format!("{after:#}\n"))));
                }
                // The install then fails, and names the flaw.
                None if layouts::primary_manifest(self.root) == Some(file) => {
                    files.push((file.to_owned(), None))
                }
                None => {}
            }
        }
        Ok(files)
    }

    /// The same for what a marketplace's entry says.
    pub(super) fn definition(&self, whole: &Value) -> Result<Value> {
        self.narrowed(PROVENANCE, whole)
    }

    fn narrowed(&self, file: &str, whole: &Value) -> Result<Value> {
        let (mut json, has_keys) = (whole.clone(), is_manifest(file) || file == PROVENANCE);
        if let Some(fields) = json.as_object_mut().filter(|_| has_keys) {
            fields.retain(|key, value| self.keeps(file, key, value));
        }
        let mut text = json.to_string();
        for (part, ..) in self.parts.iter().filter(|(_, own, is_chosen)| !is_chosen && own == file) {
            let wanted = match part.hook() {
                Some(hook) => Wanted::Hook(hook),
                None if part.kind == PartKind::Server => Wanted::Server(&part.name),
                None => continue,
            };
            let taken = json_entries::take(&text, has_keys, &wanted).map_err(|reason| {
                Error::refused(format!("`{}` cannot be left out of `{file}`: {reason}", part.below_bundle()))
            })?;
            text = taken.map_or(text, |(rest, _)| rest);
        }
        Ok(serde_json::from_str(&text).unwrap_or(json))
    }

    /// Narrows one key of a manifest, and says whether anything is left of it.
    fn keeps(&self, file: &str, key: &str, value: &mut Value) -> bool {
        let kind = match key {
            SKILLS => return retain(value, |listed| leads_to(listed, self.skills.iter())),
            "mcpServers" => Some(PartKind::Server),
            // An extension's list of the variables that its servers need.
            "settings" => return value.is_array() && self.chosen(PartKind::Server).next().is_some(),
            _ => PartKind::ALL.into_iter().find(|kind| kind.folder() == key && *kind != PartKind::Server),
        };
        let Some(kind) = kind else { return DESCRIBING_KEYS.contains(&key) };
        if matches!(kind, PartKind::Hook | PartKind::Server) {
            let files = self.files_of(kind);
            let is_here = files.iter().any(|own| *own == file);
            return retain(
                value,
                |it| if it.is_string() { leads_to(it, files.iter().copied()) } else { is_here },
            );
        }
        let is_chosen = |listed: &Value| leads_to(listed, self.chosen(kind).map(|(_, file)| file));
        let Value::Object(table) = value else { return retain(value, is_chosen) };
        table.retain(|name, _| self.chosen(kind).any(|(part, _)| part.own_name() == names::plain(name)));
        !table.is_empty()
    }
}

fn is_manifest(file: &str) -> bool {
    manifest::LOCATIONS.iter().any(|(location, _)| *location == file)
}

/// For a list, or one value in place of a list. Says whether anything is left.
fn retain(value: &mut Value, keeps: impl Fn(&Value) -> bool) -> bool {
    let Value::Array(items) = value else { return keeps(value) };
    items.retain(keeps);
    !items.is_empty()
}

/// Whether a listed path is one of these, or a folder above one.
fn leads_to<'a>(listed: &Value, mut paths: impl Iterator<Item = &'a String>) -> bool {
    let written = listed.as_str().map(|path| path.replace('\\', "/"));
    let path = written.and_then(|path| {
        followed("", path.trim_start_matches(&format!("${{{PLUGIN_ROOT}}}/")).trim_end_matches(SKILL_FILE))
    });
    path.is_some_and(|path| paths.any(|own| rest_of(own, &path).is_some()))
}
