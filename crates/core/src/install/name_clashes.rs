//! Different skills that an import would bring together under one name: how they differ, and which one agents get.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::diffs;
use super::unmanaged::Importable;
use crate::disk::layout::{DISABLED, SKILL_FILE};
use crate::disk::read;
use crate::error::{Error, ErrorCode, Result};
use crate::library::markers::Markers;
use crate::library::model::{Inventory, Skill};
use crate::library::resolve::Item;
use crate::library::{hash, impact};
use crate::plans::Proposal;
use crate::plans::settings_changes::ImportChange;
use crate::settings::LibrarySettings;
use crate::words::listed;

/// Different skills that agents know by one name. At least one of them is not in the library yet.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct NameClash {
    /// The name.
    pub name: String,
    /// Two or more skills. Those of the library come first.
    pub skills: Vec<Namesake>,
}

/// One of the skills that share a name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Namesake {
    /// The id that it has in the library, or would have.
    pub id: String,
    /// Whether the library has it already.
    pub in_library: bool,
    /// Where it was found in agents' folders, if the library does not have it.
    pub paths: Vec<PathBuf>,
    /// The files in which it differs from the first skill of the clash.
    pub differences: Vec<FileDifference>,
}

/// How one file differs between two skills.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct FileDifference {
    /// Its path in the skill's folder.
    pub path: String,
    /// A unified diff, or a sentence that says why there is none.
    pub diff: String,
}

#[derive(Clone, Copy)]
enum Member<'a> {
    Library(&'a Skill),
    Found(&'a Importable),
}

impl<'a> Member<'a> {
    fn id(self) -> &'a str {
        match self {
            Self::Library(skill) => &skill.id,
            Self::Found(skill) => &skill.id,
        }
    }

    /// Some agents go by the folder's name, and others by the declared one.
    fn names(self) -> [String; 2] {
        match self {
            Self::Library(skill) => [skill.folder_name(), &skill.name],
            Self::Found(skill) => {
                [&skill.name, skill.declared_name.as_ref().unwrap_or(&skill.name)].map(String::as_str)
            }
        }
        .map(str::to_lowercase)
    }

    fn folder(self) -> PathBuf {
        read::real_path_so_far(match self {
            Self::Library(skill) => &skill.path,
            Self::Found(skill) => &skill.original,
        })
    }
}

/// Each shared name, with the skills that have it.
fn groups<'a>(inventory: &'a Inventory, found: &'a [Importable]) -> Vec<(String, Vec<Member<'a>>)> {
    let is_given = |skill: &&Skill| skill.enabled && !skill.is_draft() && !inventory.is_project_only(skill);
    let of_library = inventory.skills.iter().filter(is_given).map(Member::Library);
    let (mut groups, mut positions) = (Vec::<(String, Vec<Member>)>::new(), HashMap::<String, usize>::new());
    for member in of_library.chain(found.iter().filter(|skill| !skill.merges).map(Member::Found)) {
        let names = member.names();
        let shared = names.iter().find_map(|name| Some((name.clone(), *positions.get(name)?)));
        let position = shared.as_ref().map_or(groups.len(), |(_, position)| *position);
        match groups.get_mut(position).zip(shared) {
            Some((group, (name, _))) => {
                group.0 = name;
                group.1.push(member);
            }
            None => groups.push((String::new(), vec![member])),
        }
        names.into_iter().for_each(|name| _ = positions.entry(name).or_insert(position));
    }
    groups.retain(|(_, members)| matches!(members[..], [_, .., Member::Found(_)]));
    groups
}

pub(crate) fn find(inventory: &Inventory, found: &[Importable]) -> Vec<NameClash> {
    let clash = |(name, members): (String, Vec<Member>)| {
        let first = members[0].folder();
        let namesake = |member: &Member| Namesake {
            id: member.id().to_owned(),
            in_library: matches!(member, Member::Library(_)),
            paths: if let Member::Found(skill) = member { skill.paths.clone() } else { Vec::new() },
            differences: differences(&first, &member.folder()),
        };
        NameClash { name, skills: members.iter().map(namesake).collect() }
    };
    groups(inventory, found).into_iter().map(clash).collect()
}

/// The instructions come first.
fn differences(first: &Path, other: &Path) -> Vec<FileDifference> {
    if first == other {
        return Vec::new();
    }
    let (old, new) =
        match hash::listing_of_content(first).and_then(|old| Ok((old, hash::listing_of_content(other)?))) {
            Ok(listings) => listings,
            Err(failure) => {
                let diff = format!("The skills cannot be compared: {}.\n", failure.message);
                return vec![FileDifference { path: SKILL_FILE.to_owned(), diff }];
            }
        };
    let differing = old.keys().chain(new.keys()).filter(|path| old.get(*path) != new.get(*path));
    let mut paths = Vec::from_iter(BTreeSet::from_iter(differing));
    paths.sort_by_key(|path| !path.eq_ignore_ascii_case(SKILL_FILE));
    let difference = |path: &String| {
        let side = |folder: &Path| Some(folder.join(path)).filter(|file| read::occupied(file));
        let [before, after] = [first, other].map(|folder| side(folder).map(|file| diffs::read_text(&file)));
        FileDifference { path: path.clone(), diff: diffs::of_texts(before, after) }
    };
    paths.into_iter().map(difference).collect()
}

/// Switches off the namesakes of each preferred skill, and gives it their places. A clash in which none is
/// preferred is kept, and noted. `homes` has the folder in the library of each skill that arrives.
pub(super) fn settle(
    proposal: &mut Proposal,
    settings: &LibrarySettings,
    arriving: &[Importable],
    homes: &HashMap<&str, PathBuf>,
    preferred: &[String],
) -> Result<()> {
    let inventory = proposal.inventory;
    let groups = groups(inventory, arriving);
    let all_ids = || groups.iter().flat_map(|(_, members)| members).map(|member| member.id());
    if let Some(id) = preferred.iter().find(|id| all_ids().all(|known| known != *id)) {
        let message =
            format!("`{id}` is not the id of a skill that shares its name with another in this import");
        return Err(Error::new(ErrorCode::UnknownId, message)
            .with_help("run `skillkeep import` to see the skills that share a name")
            .suggesting(id, all_ids().map(|id| (id, id))));
    }
    let mut going_off = Vec::new();
    for (name, members) in &groups {
        let quoted =
            |members: &[Member]| listed(&Vec::from_iter(members.iter().map(|it| format!("`{}`", it.id()))));
        let (winners, others): (Vec<Member>, Vec<Member>) =
            members.iter().partition(|member| preferred.iter().any(|id| id == member.id()));
        let winner = match winners[..] {
            [winner] => winner.id(),
            [] => {
                proposal.notes.push(format!(
                    "{} share the name `{name}`; in an agent that gets more than one of them, only one keeps it",
                    quoted(members)
                ));
                continue;
            }
            _ => {
                let message =
                    format!("{} share the name `{name}`, so only one can be preferred", quoted(&winners));
                return Err(Error::new(ErrorCode::InvalidInput, message)
                    .with_help("prefer one, or none to keep them all"));
            }
        };
        for other in &others {
            let (marker, folders) = match *other {
                Member::Library(skill) => {
                    going_off.push(Item::Skill(skill));
                    let sources = settings.imported.iter().filter(|(_, ids)| ids.contains(&skill.id));
                    (
                        skill.markers.place(&skill.path, DISABLED),
                        sources.map(|(folder, _)| folder.clone()).collect(),
                    )
                }
                Member::Found(skill) => {
                    let Some(home) = homes.get(skill.id.as_str()) else { continue };
                    let markers =
                        if skill.stays.is_some() { Markers::of_link(home) } else { Markers::default() };
                    (markers.place(home, DISABLED), skill.folders.clone())
                }
            };
            proposal.plan.create_file(&marker, "")?;
            let is_new =
                |folder: &PathBuf| settings.imported.get(folder).is_none_or(|ids| !ids.contains(winner));
            let claim = |folder: PathBuf| ImportChange { folder, skill: winner.to_owned(), held: true };
            proposal.claims.extend(folders.into_iter().filter(is_new).map(claim));
        }
        let verb = if others.len() == 1 { "is" } else { "are" };
        proposal.notes.push(format!(
            "agents get `{winner}` as `{name}`; {} {verb} in the library, switched off",
            quoted(&others)
        ));
    }
    if !going_off.is_empty() {
        proposal.impact = impact::of_losing(inventory, &going_off).among_enabled(inventory);
    }
    Ok(())
}
