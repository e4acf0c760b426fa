//! Markers that tell terminal users and their agents what is left to do.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::events::Event;
use super::snapshot::Snapshot;
use crate::disk::delete::{self, Proof};
use crate::disk::layout::{Layout, TODO_BROKEN, TODO_NEW};
use crate::disk::lock::WriteLock;
use crate::disk::{read, record, text, write};
use crate::error::Result;
use crate::library::dependencies::Names;
use crate::library::impact::{self, Impact};
use crate::library::model::{Inventory, Skill, split_id};
use crate::words::listed;

const REMOVED_PREFIX: &str = "TODO_SKILL_REMOVED_";

/// What a marker says before and after its indented lines. Other text in it is the user's.
const NEW_TEXT: (&str, &str) = (
    "This folder has no SKILL.md yet, so no agent loads it.\n\nWrite one, or let Skillkeep start it:\n\n",
    "\nThis file goes away once the skill is set up. Delete it to dismiss the reminder.\n",
);
const BROKEN_TEXT: (&str, &str) = (
    "This skill requires what is no longer in the library:\n\n",
    "\n`skillkeep archive` shows what `skillkeep restore` can bring back.\n\
     This file goes away when the dependency returns, or is no longer declared.\n",
);
const INDENT: &str = "    ";

/// Something that is waiting for the user.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Todo {
    /// What it asks for.
    pub kind: TodoKind,
    /// The id of the skill that it is about.
    pub id: String,
    /// The marker. Deleting it dismisses the todo.
    pub path: PathBuf,
    /// One line for a person.
    pub message: String,
}

/// What a todo asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TodoKind {
    /// A draft needs setting up.
    NewSkill,
    /// A skill was removed, and the removal has not been cleaned up yet.
    SkillRemoved,
    /// A required dependency has gone.
    BrokenDependency,
}

/// The todos whose markers exist and still apply.
pub(crate) fn list(layout: &Layout, inventory: &Inventory) -> Vec<Todo> {
    let mut todos = Vec::new();
    for skill in &inventory.skills {
        let todo =
            |kind, path: &Path, message| Todo { kind, id: skill.id.clone(), path: path.to_owned(), message };
        if let Some(path) = skill.markers.all(TODO_NEW).next().filter(|_| skill.is_draft()) {
            todos.push(todo(TodoKind::NewSkill, path, "needs setup".to_owned()));
        }
        if let Some(path) = skill.markers.all(TODO_BROKEN).next() {
            let missing = inventory.missing_for(skill);
            todos.extend((!missing.is_empty()).then(|| {
                todo(
                    TodoKind::BrokenDependency,
                    path,
                    format!("requires {}, which the library no longer has", listed(&missing)),
                )
            }));
        }
    }
    todos.extend(removals(layout).into_iter().filter(|todo| inventory.skill(&todo.id).is_none()));
    todos
}

/// The markers in `runtime/todos/`. Each holds its skill's id, since `_` makes the file name ambiguous.
pub(crate) fn removals(layout: &Layout) -> Vec<Todo> {
    let parse = |entry: read::Entry| {
        let path = layout.todos().join(&entry.name);
        let content = text::read(&path).ok().filter(|_| entry.name.starts_with(REMOVED_PREFIX))?;
        let field = |key: &str| content.lines().find_map(|line| line.strip_prefix(key));
        let message = field("required by: ")
            .filter(|ids| *ids != "none")
            .map_or_else(|| "was removed".to_owned(), |ids| format!("was removed, and is required by {ids}"));
        Some(Todo { kind: TodoKind::SkillRemoved, id: field("skill: ")?.to_owned(), path, message })
    };
    read::entries(&layout.todos()).unwrap_or_default().into_iter().filter_map(parse).collect()
}

/// The skills that lose a dependency through a removal event.
pub(super) fn impact_of_removal(inventory: &Inventory, event: &Event, before: &Snapshot) -> Impact {
    let mut gone = Names::default();
    for id in removed_ids(event) {
        let seen = before.skills.get(&id);
        gone.add_skill(&id, seen.map(|seen| seen.name.as_str()), seen.and_then(|seen| seen.hub.as_deref()));
    }
    gone.add_bundle(&event.bundle, before.bundles.get(&event.bundle).and_then(|seen| seen.name.as_deref()));
    impact::of_missing(inventory, &gone)
}

pub(crate) fn removed_ids(event: &Event) -> Vec<String> {
    event.skills.clone().unwrap_or_else(|| vec![event.subject()])
}

pub(super) fn write_removal(lock: &WriteLock, id: &str, event: &Event, impact: &Impact) -> Result<()> {
    let (bundle, skill) = split_id(id);
    let ids = |ids: &[String]| if ids.is_empty() { "none".to_owned() } else { ids.join(", ") };
    let content = format!(
        "skill: {id}\nremoved: {}\nrequired by: {}\noptional for: {}\n\n\
         If it is in the archive, `skillkeep restore` brings it back.\n\
         `skillkeep todos clear`, or deleting this file, dismisses this.\n",
        event.timestamp,
        ids(&impact.required),
        ids(&impact.optional)
    );
    write::create_folder(&lock.layout.todos())?;
    let path = lock.layout.todos().join(format!("{REMOVED_PREFIX}{bundle}_{}", skill.replace('/', "_")));
    delete::proven(&path, Proof::Within(&lock.layout.todos()))?;
    write::create_file(&path, content.as_bytes())
}

pub(super) fn write_new(skill: &Skill) -> Result<()> {
    let command = format!(
        "skillkeep setup {} --description \"What it does, and when to use it\"",
        shell_words::quote(&skill.id)
    );
    if skill.markers.has(TODO_NEW) { Ok(()) } else { put(skill, TODO_NEW, &fill(NEW_TEXT, &[command])) }
}

pub(super) fn write_broken(skill: &Skill, missing: &[String]) -> Result<()> {
    clear(skill, TODO_BROKEN)?;
    put(skill, TODO_BROKEN, &fill(BROKEN_TEXT, missing))
}

fn fill((opening, closing): (&str, &str), lines: &[String]) -> String {
    let indented: String =
        lines.iter().map(|line| format!("{INDENT}{}\n", line.replace(char::is_control, " "))).collect();
    format!("{opening}{indented}{closing}")
}

/// Removes a marker. If the user has written in it, it is renamed instead of deleted.
pub(super) fn remove_or_rename(marker: &Path) -> Result<()> {
    let is_as_written = |text: &String| {
        let middle = |(opening, closing): &(&str, &str)| text.strip_prefix(opening)?.strip_suffix(closing);
        text.trim().is_empty()
            || [NEW_TEXT, BROKEN_TEXT]
                .iter()
                .filter_map(middle)
                .any(|middle| middle.lines().all(|line| line.starts_with(INDENT)))
    };
    match read::optional(read::bytes(marker, read::FILE_LIMIT)).map(Option::unwrap_or_default) {
        Ok(bytes) if is_as_written(&text::unix_lines(text::decode(&bytes).text)) => {
            delete::proven(marker, Proof::Content(&bytes))
        }
        _ => write::rename(marker, &record::unused_name(marker, "notes")),
    }
}

fn put(skill: &Skill, marker: &str, content: &str) -> Result<()> {
    let path = skill.markers.place(&skill.path, marker);
    // Making folders here could bring back a skill that has just been deleted.
    if !path.starts_with(&skill.path) {
        write::create_folders(write::parent(&path))?;
    }
    write::create_file(&path, content.as_bytes())
}

/// Removes a marker from the place where we put it.
pub(super) fn clear(skill: &Skill, marker: &'static str) -> Result<()> {
    let path = skill.markers.place(&skill.path, marker);
    if skill.markers.has(marker) { remove_or_rename(&path) } else { Ok(()) }
}
