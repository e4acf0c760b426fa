//! Finds the parts of one bundle.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::discover::Folder;
use super::markers::Markers;
use super::model::{Bundle, Inventory, Problem};
use super::parts::item::{Content, Part, PartKind};
use super::parts::names;
use super::parts::prompt_file::PromptFile;
use crate::disk::layout::{PROVENANCE, file_name, is_tool_folder};
use crate::disk::read::{self, Entry};
use crate::disk::write::parent;
use crate::formats::manifest::{CLAUDE_MANIFEST, DECLARATIONS};
use crate::formats::servers::Transport;
use crate::formats::{catalogue, json, yaml};

/// How many folders down from `commands/` and the like a part may be.
const DEPTH_LIMIT: usize = 6;
/// How many entries of those folders are looked at in one bundle.
const ENTRY_LIMIT: usize = 5000;

/// A folder, and what the names of the parts' files in it must end in.
type UsualFolder = (&'static str, &'static str);

/// Each kind that has files of its own, the manifest key that can name them, and where they usually are.
const PLACES: [(PartKind, &str, &[UsualFolder]); 3] = [
    (PartKind::Command, "commands", &[("commands", ""), ("prompts", ".prompt.md")]),
    (PartKind::Subagent, "agents", &[("agents", "")]),
    (PartKind::Rule, "rules", &[("rules", ""), ("instructions", ".instructions.md")]),
];

/// Adds the bundle's parts to `found`, which has its skills, with their problems and the places they depend on.
pub(super) fn add(bundle: &Bundle, root: &Folder, previous: &Inventory, found: &mut Inventory) {
    let listings = HashMap::from([(root.path.clone(), Rc::from(root.entries.as_slice()))]);
    let mut finder =
        Finder { bundle, previous, found, listings, parts: BTreeMap::new(), allowance: ENTRY_LIMIT };
    // In a bundle that is one skill, `rules/` and `agents/` are that skill's own material.
    let is_one_skill = finder.found.skills.first().is_some_and(|skill| skill.is_bundle_root());
    for (kind, key, usual) in PLACES {
        let is_searched = match kind {
            PartKind::Rule => !is_one_skill,
            _ if bundle.manifest.parts.iter().any(|(own, _)| *own == key) => false,
            _ => !is_one_skill || !bundle.manifest.formats.is_empty(),
        };
        for (folder, ending) in usual.iter().filter(|_| is_searched) {
            if let Some(entry) = read::find(&root.entries, folder) {
                finder.search(kind, &root.path.join(&entry.name), "", ending);
            }
        }
        for (_, listed) in bundle.manifest.parts.iter().filter(|(own, _)| *own == key) {
            json::items(listed).iter().for_each(|listed| finder.add_listed(kind, listed));
        }
    }
    for entry in root.entries.iter().filter(|entry| !is_one_skill && !entry.kind.is_dir()) {
        let is_rule = [".instructions.md", ".mdc"].iter().any(|end| entry.name.to_lowercase().ends_with(end));
        if let Some(name) = names::of_file(PartKind::Rule, &entry.name).filter(|_| is_rule) {
            finder.add_file(PartKind::Rule, name, root.path.join(&entry.name), None);
        }
    }
    if DECLARATIONS.iter().any(|name| read::find(&root.entries, name).is_some())
        || bundle.manifest.parts.iter().any(|(key, _)| ["hooks", "mcpServers"].contains(key))
    {
        finder.add_hooks_and_servers();
    }
    finder.found.parts.extend(finder.parts.into_values());
}

struct Finder<'a> {
    bundle: &'a Bundle,
    previous: &'a Inventory,
    found: &'a mut Inventory,
    listings: HashMap<PathBuf, Rc<[Entry]>>,
    parts: BTreeMap<String, Part>,
    allowance: usize,
}

impl Finder<'_> {
    fn list(&mut self, folder: &Path) -> Rc<[Entry]> {
        if let Some(known) = self.listings.get(folder) {
            return Rc::clone(known);
        }
        let entries = match read::entries(folder) {
            Ok(entries) => {
                self.found.folders.push(read::real_path_so_far(folder));
                entries
            }
            Err(cause) if read::is_absent(&cause) => Vec::new(),
            Err(cause) => {
                self.found.problems.push(Problem::unreadable(&self.bundle.id, folder.to_owned(), &cause));
                Vec::new()
            }
        };
        Rc::clone(self.listings.entry(folder.to_owned()).or_insert(entries.into()))
    }

    fn problem(&mut self, path: &Path, message: String) {
        if !self.found.problems.iter().any(|known| known.path == path && known.message == message) {
            self.found.problems.push(Problem::new(&self.bundle.id, path.to_owned(), message));
        }
    }

    /// `prefix` holds the folders that lead here, each followed by `/`.
    fn search(&mut self, kind: PartKind, folder: &Path, prefix: &str, ending: &str) {
        let entries = self.list(folder);
        if prefix.matches('/').count() > DEPTH_LIMIT || entries.len() > self.allowance {
            let limits = format!("{DEPTH_LIMIT} levels or {ENTRY_LIMIT} entries");
            return self.problem(
                folder,
                format!("the search for {}s stops here, at its limit of {limits}", kind.noun()),
            );
        }
        self.allowance -= entries.len();
        let is_visible =
            |entry: &&Entry| entry.exact && !entry.name.starts_with('.') && !is_tool_folder(&entry.name);
        for entry in entries.iter().filter(is_visible) {
            let path = folder.join(&entry.name);
            if entry.kind.is_dir() || (entry.kind.is_symlink() && path.is_dir()) {
                self.search(kind, &path, &format!("{prefix}{}/", entry.name), ending);
            } else if let Some(name) = names::of_file(kind, &entry.name)
                && entry.name.to_lowercase().ends_with(ending)
            {
                self.add_file(kind, &format!("{prefix}{name}"), path, None);
            }
        }
    }

    /// A manifest lists a file or a folder, or has a table of commands by their names.
    fn add_listed(&mut self, kind: PartKind, listed: &Value) {
        let root = &self.bundle.path;
        let inside = |path: &Value| {
            Some(root.join(catalogue::below(path.as_str()?).ok().filter(|path| !path.is_empty())?))
        };
        match inside(listed) {
            Some(folder) if folder.is_dir() => self.search(kind, &folder, "", ""),
            Some(file) => {
                if let Some(name) = names::of_file(kind, &file_name(&file)).filter(|_| file.is_file()) {
                    self.add_file(kind, name, file.clone(), None);
                }
            }
            None => {}
        }
        for (name, entry) in listed.as_object().into_iter().flatten().filter(|_| kind == PartKind::Command) {
            if let Some(file) = inside(&entry["source"]).filter(|file| file.is_file()) {
                self.add_file(kind, &names::plain(name), file, None);
            } else if let Some(content) = entry["content"].as_str() {
                let head = json::text(&entry["description"])
                    .map(|about| format!("---\ndescription: {}\n---\n", yaml::quoted(&about)));
                let files = [CLAUDE_MANIFEST, "plugin.json", PROVENANCE].map(|file| root.join(file));
                let text = head.unwrap_or_default() + content;
                if let Some(file) = files.into_iter().find(|file| file.is_file()) {
                    self.add_file(kind, &names::plain(name), file, Some(text));
                }
            }
        }
    }

    fn add_file(&mut self, kind: PartKind, name: &str, path: PathBuf, inline: Option<String>) {
        if inline.is_none() && self.parts.values().any(|known| known.kind == kind && known.path == path) {
            return;
        }
        // Plugins for several agents have one command in a Markdown and a TOML file.
        let is_twin = |known: &Part| parent(&known.path) == parent(&path) && inline.is_none();
        if self.parts.get(&self.id(kind, name)).is_some_and(is_twin) {
            return;
        }
        let id = self.free_id(kind, name);
        let previous = self.previous.part(&id).and_then(|part| match &part.content {
            Content::Prompt(file) => Some(file),
            _ => None,
        });
        self.found.files.push(path.clone());
        if path.is_symlink() {
            self.found.folders.push(parent(&read::real_path_so_far(&path)).to_owned());
        }
        match PromptFile::read(&path, inline, kind == PartKind::Command, previous) {
            Ok(file) => {
                let name = file.prompt.name.clone().filter(|_| kind == PartKind::Subagent);
                let description = file.prompt.about().map(str::to_owned);
                self.insert(id, kind, name, description, path, Content::Prompt(file));
            }
            Err(reason) => self.problem(&path, format!("this {} is skipped, because {reason}", kind.noun())),
        }
    }

    fn add_hooks_and_servers(&mut self) {
        let bundle = self.bundle;
        let components = bundle.components();
        let mut files = BTreeSet::new();
        let hooks = Vec::from_iter(components.own_hooks());
        for ((file, hook), name) in hooks.iter().zip(names::of_hooks(hooks.iter().map(|(_, hook)| hook))) {
            let id = self.free_id(PartKind::Hook, &name);
            let matcher = hook.matcher.iter().map(|matcher| format!(" ({matcher})"));
            let about = format!("On {}{}: {}", hook.event, String::from_iter(matcher), hook.action());
            let content = Content::Hook(Box::new(hook.clone()));
            self.insert(id, PartKind::Hook, None, Some(about), bundle.path.join(file), content);
            files.insert(file);
        }
        for server in components.own_servers() {
            let id = self.free_id(PartKind::Server, &names::plain(&server.name));
            // Variables and headers can hold keys, and a listing is often pasted elsewhere.
            let about = match &server.transport {
                Transport::Local { command, arguments, .. } => {
                    shell_words::join([command].into_iter().chain(arguments))
                }
                Transport::Remote { url, .. } => url.clone(),
            };
            let (name, path) = (Some(server.name.clone()), bundle.path.join(&server.file));
            self.insert(id, PartKind::Server, name, Some(about), path, Content::Server);
            files.insert(&server.file);
        }
        for file in files.into_iter().map(|file| bundle.path.join(file)) {
            self.list(parent(&file));
            self.found.files.push(file);
        }
    }

    fn id(&self, kind: PartKind, name: &str) -> String {
        format!("{}/{}/{name}", self.bundle.id, kind.folder())
    }

    /// A number is added if another part has the id, or a skill in a category such as `agents`.
    fn free_id(&self, kind: PartKind, name: &str) -> String {
        let plain = self.id(kind, name);
        let is_free = |id: &String| {
            !self.parts.contains_key(id)
                && self.found.skills.binary_search_by(|skill| skill.id.cmp(id)).is_err()
        };
        let numbered = (2..).map(|number| format!("{plain}-{number}"));
        [plain.clone()].into_iter().chain(numbered).find(is_free).unwrap_or(plain)
    }

    fn insert(
        &mut self,
        id: String,
        kind: PartKind,
        name: Option<String>,
        description: Option<String>,
        path: PathBuf,
        content: Content,
    ) {
        let mut part = Part {
            bundle: self.bundle.id.clone(),
            name: String::new(),
            enabled: true,
            switched_off: false,
            off_for: BTreeSet::new(),
            allowed_for: BTreeSet::new(),
            project_only: false,
            manual_only: false,
            markers: Markers::default(),
            id,
            kind,
            description,
            path,
            content,
        };
        part.name = name.unwrap_or_else(|| part.own_name().to_owned());
        let place: PathBuf = self.bundle.path.join(part.below_bundle()).components().collect();
        let is_link = |folder: &&Path| {
            let siblings = self.listings.get(parent(folder));
            siblings
                .and_then(|all| read::find(all, &file_name(folder)))
                .is_some_and(|own| own.kind.is_symlink())
        };
        let inner_link = place.ancestors().skip(1).filter(is_link).last().map(Path::to_owned);
        let link = self.bundle.markers.link.clone().or(inner_link);
        let markers = Markers::of_part(&place, link, |folder| self.list(folder));
        self.parts.insert(part.id.clone(), part.with_markers(markers, self.bundle.enabled));
    }
}
