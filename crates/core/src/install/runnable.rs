//! Everything in a plugin or skill that can make a program run.

use std::collections::{BTreeSet, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;

use crate::disk::file_cache::FileCache;
use crate::disk::layout::below;
use crate::disk::{read, text};
use crate::formats::prompt::Prompt;
use crate::formats::template::Piece;
use crate::formats::{frontmatter, hooks, unknown, yaml};
use crate::library::components::Components;
use crate::library::model::{Inventory, Skill};
use crate::library::{files, scan};

/// In lower case, what the name of each field has that can make a prompt run something.
const FIELDS: [&str; 3] = ["tools", "hooks", "servers"];
const EXCERPT_LENGTH: usize = 2000;
/// The keys of a program that runs its command and nothing else.
const PLAIN_PROGRAM: [&str; 5] = ["type", "name", "command", "args", "extensionToLanguage"];

/// One thing that can run.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Runnable {
    /// How it comes to run.
    pub kind: RunnableKind,
    /// The file that holds or declares it.
    pub file: String,
    /// A hook's event, or a server's name.
    pub name: Option<String>,
    /// The command, address or tools. Empty for a script.
    pub detail: String,
    /// Whether the installed version lacks it or has it otherwise, in an update; or the approved one, in an approval.
    pub is_new: bool,
}

/// The kinds, from those that run unasked to those that an agent has to start.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RunnableKind {
    /// Runs by itself on an event.
    Hook,
    /// An MCP server, started or contacted with each session.
    Server,
    /// A key or file that Skillkeep does not know, in a place from which agents run things.
    Unknown,
    /// A language server, monitor or status line.
    Program,
    /// A shell command that runs when its skill or command is loaded.
    Injected,
    /// Tools that the agent may use without asking.
    AllowedTools,
    /// A file that can be executed.
    Script,
}

/// The shell commands in a command that is written in TOML.
fn in_toml_command(path: &Path) -> Vec<String> {
    let prompt = text::read(path).ok().and_then(|text| Prompt::read(&text, true).ok());
    let pieces = prompt.iter().flat_map(|(prompt, body)| prompt.pieces(body));
    pieces.filter_map(|piece| if let Piece::Shell(command) = piece { Some(command) } else { None }).collect()
}

/// Everything that can run in the bundle or lone skill at `root`.
pub(crate) fn all(root: &Path, definition: Option<&Value>) -> Vec<Runnable> {
    // Unlike other walks this one enters `node_modules`: what a source ships there can run too.
    let walk = walkdir::WalkDir::new(root).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    let files = walk.flatten().filter(|entry| entry.path().is_file()).map(walkdir::DirEntry::into_path);
    let scanned = scan::as_bundle(root, "installed", definition);
    among(root, files.collect(), &scanned, &Components::of(root, definition), &FileCache::default())
}

/// The same for a folder whose files are known, and which has been scanned.
pub(super) fn among(
    root: &Path,
    mut files: BTreeSet<PathBuf>,
    scanned: &Inventory,
    components: &Components,
    cache: &FileCache,
) -> Vec<Runnable> {
    // An agent loads these whatever they are called, wherever they lie, and also through links.
    let parts = scanned.parts.iter().filter(|part| part.has_own_file()).map(|part| part.path.clone());
    let prompts: HashSet<PathBuf> = scanned.skills.iter().filter_map(Skill::file).chain(parts).collect();
    files.extend(prompts.iter().cloned());
    let mut found = Vec::new();
    let mut add = |kind, file: &str, name: Option<String>, detail: String| {
        found.push(Runnable { kind, file: file.to_owned(), name, detail, is_new: false })
    };
    components
        .hooks
        .iter()
        .for_each(|(file, hook)| add(RunnableKind::Hook, file, trigger(hook), hook.action()));
    components.servers.iter().for_each(|server| {
        add(RunnableKind::Server, &server.file, Some(server.name.clone()), server.transport.describe())
    });
    components.programs.iter().for_each(|(file, name, entry)| {
        add(RunnableKind::Program, file, Some(name.clone()), command_line(entry))
    });

    components.unread().for_each(|crate::library::components::Flaw { file, message: flaw, .. }| {
        add(
            RunnableKind::Program,
            file,
            Some("unreadable".to_owned()),
            format!("{flaw}\n{}", excerpt(root, file)),
        )
    });
    for (file, (place, value)) in &components.unknown {
        add(RunnableKind::Unknown, file, Some(place.clone()), value.to_string());
    }
    for file in &components.unknown_files {
        add(RunnableKind::Unknown, file, Some(file.clone()), excerpt(root, file));
    }

    found.par_extend(
        files.par_iter().flat_map_iter(|path| in_file(root, path, prompts.contains(path), cache)),
    );
    found.sort();
    found.dedup();
    found
}

fn in_file(root: &Path, path: &Path, is_prompt: bool, cache: &FileCache) -> Vec<Runnable> {
    let (mut found, file) = (Vec::new(), below(root, path));
    let mut add = |kind, file: &str, name: Option<String>, detail: String| {
        found.push(Runnable { kind, file: file.to_owned(), name, detail, is_new: false })
    };
    let extension = files::extension(path);
    if extension == "toml" {
        in_toml_command(path)
            .into_iter()
            .for_each(|command| add(RunnableKind::Injected, &file, None, command));
    }
    // Markdown that has come from Windows is often marked as executable.
    let is_script = files::SCRIPT_EXTENSIONS.contains(&extension.as_str())
        || (extension != "md" && path.metadata().is_ok_and(|metadata| read::is_executable(&metadata)))
        || cache.get(path).map_or_else(|| has_shebang(path), |content| content.starts_with(b"#!"));
    if is_script {
        add(RunnableKind::Script, &file, None, String::new());
    }
    if extension == "md"
        && (is_prompt || files::is_loaded(&file))
        && let Ok((bytes, _)) = cache.read(path)
    {
        let content = text::unix_lines(text::decode(&bytes).text);
        hooks::injected_commands(&content)
            .into_iter()
            .for_each(|command| add(RunnableKind::Injected, &file, None, command));
        let lower = content.to_ascii_lowercase();
        // Few have one of these, and parsing costs more than all the rest.
        let has_fields = FIELDS.iter().any(|key| yaml::may_spell(&lower, key));
        let fields = if has_fields { frontmatter::fields(&content) } else { Default::default() };
        let tools = yaml::field(&fields, "allowed-tools")
            .map(|tools| yaml::text(tools).unwrap_or_else(|| yaml::names(tools).join(", ")));
        tools
            .into_iter()
            .filter(|tools| !tools.is_empty())
            .for_each(|tools| add(RunnableKind::AllowedTools, &file, None, tools));
        let json = |key| yaml::field(&fields, key).and_then(|value| serde_json::to_value(value).ok());
        json("hooks")
            .iter()
            .flat_map(hooks::read)
            .for_each(|hook| add(RunnableKind::Hook, &file, trigger(&hook), hook.action()));
        for (place, value) in json("hooks").iter().flat_map(unknown::in_hooks) {
            add(RunnableKind::Unknown, &file, Some(place), value.to_string());
        }
        json("mcpServers")
            .into_iter()
            .for_each(|servers| add(RunnableKind::Server, &file, None, servers.to_string()));
    }
    found
}

fn trigger(hook: &hooks::Hook) -> Option<String> {
    Some(
        hook.matcher
            .as_ref()
            .map_or_else(|| hook.event.clone(), |matcher| format!("{} ({matcher})", hook.event)),
    )
}

fn command_line(entry: &Value) -> String {
    let words = [&entry["command"]].into_iter().chain(entry["args"].as_array().into_iter().flatten());
    Some(words.filter_map(Value::as_str).collect::<Vec<_>>().join(" "))
        .filter(|line| !line.is_empty() && !unknown::has_more_than(entry, &PLAIN_PROGRAM))
        .unwrap_or_else(|| entry.to_string())
}

/// The start of a file's text. The review can open the whole file.
fn excerpt(root: &Path, file: &str) -> String {
    let text = files::locate(root, root, file).ok().and_then(|path| files::open(&path, file).ok()?.text);
    match text.as_deref().map(str::trim) {
        None => "(not text)".to_owned(),
        Some(text) if text.chars().count() > EXCERPT_LENGTH => {
            format!("{text:.EXCERPT_LENGTH$}… (the file goes on)")
        }
        Some(text) => text.to_owned(),
    }
}

fn has_shebang(path: &Path) -> bool {
    let mut start = [0; 2];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}
