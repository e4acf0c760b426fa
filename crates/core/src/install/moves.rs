//! Tells which skill of one version is which of another, when its folder is not the same.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use crate::disk::layout::SKILL_FILE;
use crate::disk::text;
use crate::formats::frontmatter;
use crate::library::drift::folders_above;
use crate::library::layouts;
use crate::library::model::last_part;

/// Fewer shared lines than this say nothing about two skills.
const LEAST_SHARED_LINES: usize = 3;

/// The skills of one version.
pub(super) struct SkillFolders<'a> {
    pub(super) root: &'a Path,
    /// From the root. One that is no longer there is known by its folder's name.
    pub(super) folders: BTreeSet<&'a str>,
}

struct Identity<'a> {
    folder: &'a str,
    name: String,
    description: String,
    /// The lines of its instructions.
    lines: BTreeSet<String>,
}

/// The folders of those of these files that are a `SKILL.md`.
pub(super) fn skill_folders<'a>(files: impl IntoIterator<Item = &'a String>) -> BTreeSet<&'a str> {
    let split = files.into_iter().map(|path| path.rsplit_once('/').unwrap_or(("", path)));
    split.filter(|(_, name)| name.eq_ignore_ascii_case(SKILL_FILE)).map(|(folder, _)| folder).collect()
}

/// The new folder of each skill that has another, by its old one.
pub(super) fn between(from: &SkillFolders, to: &SkillFolders) -> BTreeMap<String, String> {
    // The root's markers are the bundle's, and stay there.
    let gone: Vec<&str> = from.folders.difference(&to.folders).copied().filter(|it| !it.is_empty()).collect();
    let new: Vec<&str> = to.folders.difference(&from.folders).copied().collect();
    if gone.is_empty() || new.is_empty() {
        return BTreeMap::new();
    }
    let (mut gone, mut new) = (read(from.root, &gone), read(to.root, &new));
    // The strictest key goes first, so that skills of the same name are told apart.
    let keys: [for<'a> fn(&'a Identity) -> Vec<&'a str>; 6] = [
        |skill| skill.folder.rsplit('/').take(2).chain([skill.name.as_str()]).collect(),
        |skill| vec![&skill.name, &skill.description],
        |skill| vec![&skill.name, last_part(skill.folder)],
        |skill| vec![&skill.name],
        |skill| vec![last_part(skill.folder)],
        // One that declares no name has a new one in a renamed folder.
        |skill| vec![if skill.description.is_empty() { skill.folder } else { &skill.description }],
    ];
    let mut moves = BTreeMap::new();
    for key in keys {
        let mut unmatched: HashMap<Vec<&str>, Vec<&str>> = HashMap::new();
        new.iter().rev().for_each(|skill| unmatched.entry(key(skill)).or_default().push(skill.folder));
        for skill in &gone {
            let folder = unmatched.get_mut(&key(skill)).and_then(Vec::pop);
            moves.extend(folder.map(|folder| (skill.folder.to_owned(), folder.to_owned())));
        }
        let taken: BTreeSet<&str> = moves.values().map(String::as_str).collect();
        gone.retain(|skill| !moves.contains_key(skill.folder));
        new.retain(|skill| !taken.contains(skill.folder));
    }
    if !gone.is_empty() && !new.is_empty() {
        moves.extend(by_instructions(
            &gone,
            &new,
            &read(to.root, &Vec::from_iter(to.folders.iter().copied())),
        ));
    }
    moves
}

/// A skill with a new name and description is still known by most of its instructions. Lines that several of
/// `all` have come from a template, and do not count.
fn by_instructions(gone: &[Identity], new: &[Identity], all: &[Identity]) -> Vec<(String, String)> {
    let mut uses: HashMap<&String, usize> = HashMap::new();
    all.iter().flat_map(|skill| &skill.lines).for_each(|line| *uses.entry(line).or_default() += 1);
    let is_telling = |line: &&String| uses.get(line).is_none_or(|count| *count == 1);
    let mut unmatched = Vec::from_iter(new.iter().map(|it| (it, it.lines.iter().filter(is_telling).count())));
    let find = |old: &Identity| {
        let own = Vec::from_iter(old.lines.iter().filter(is_telling));
        let position = unmatched.iter().position(|(skill, size)| {
            let shared = own.iter().filter(|line| skill.lines.contains(**line)).count();
            shared >= LEAST_SHARED_LINES && shared * 2 > own.len().max(*size)
        })?;
        Some((old.folder.to_owned(), unmatched.remove(position).0.folder.to_owned()))
    };
    gone.iter().filter_map(find).collect()
}

/// Where a file belongs once the skill that it is in has moved, if that has.
pub(super) fn follow(moves: &BTreeMap<String, String>, file: &str) -> Option<String> {
    let moved = |folder: &str| Some(format!("{}{}", moves.get(folder)?, &file[folder.len()..]));
    folders_above(file).filter_map(moved).last().map(|path| path.trim_start_matches('/').to_owned())
}

fn read<'a>(root: &Path, folders: &[&'a str]) -> Vec<Identity<'a>> {
    let describe = |folder: &&'a str| {
        let content = layouts::skill_file(&root.join(folder)).and_then(|file| text::read(&file).ok());
        let (declared, body) = frontmatter::read(content.as_deref().unwrap_or_default());
        Identity {
            folder,
            name: declared.name.unwrap_or_else(|| last_part(folder).to_owned()),
            description: declared.description.unwrap_or_default(),
            lines: body.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect(),
        }
    };
    folders.iter().map(describe).collect()
}
