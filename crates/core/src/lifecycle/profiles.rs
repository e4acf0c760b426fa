//! `profiles/<name>.json`: named sets of switches. Applying one only writes markers.

mod name;
mod stored;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use self::stored::{Limits, Stored};
use crate::disk::layout::{DISABLED, Layout, MANUAL_ONLY, PROFILES, PROJECT_ONLY, disabled_for, file_name};
use crate::disk::read;
use crate::disk::record::{self, Loaded};
use crate::error::{Error, ErrorCode, Result};
use crate::library::impact::{self, Impact};
use crate::library::model::{Inventory, split_id};
use crate::library::new_ids::NewIds;
use crate::library::resolve::Item;
use crate::library::tags;
use crate::plans::Proposal;
use crate::plans::markers::remove_marker;
use crate::words::{counted, listed};

/// A saved set, and what applying it would do now.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Profile {
    /// Its file's name without `.json`.
    pub name: String,
    /// How many of the library's skills it has on.
    pub skills: u32,
    /// Whether the library's switches already match the profile.
    pub active: bool,
    /// The ids of the skills, parts and bundles whose switch would go on.
    pub enables: Vec<String>,
    /// The ids of those that would be switched off.
    pub disables: Vec<String>,
    /// By agent, the ids that would be switched on for that agent.
    pub enables_for: BTreeMap<String, Vec<String>>,
    /// By agent, the ids that would be switched off for that agent.
    pub disables_for: BTreeMap<String, Vec<String>>,
    /// The ids that would be limited to projects.
    pub keeps_to_projects: Vec<String>,
    /// The ids that would no longer be limited to projects.
    pub lets_everywhere: Vec<String>,
    /// The ids that would become manual-only.
    pub makes_manual: Vec<String>,
    /// The ids that would no longer be manual-only.
    pub lets_agents_start: Vec<String>,
    /// The tags whose skills it has on, whichever those are when it is applied.
    pub tags: Vec<String>,
    /// The ids in it that the library lacks.
    pub missing: Vec<String>,
    /// Why it cannot be read.
    pub error: Option<Error>,
}

impl Profile {
    /// Each marker that would be written (true) or removed, with the ids that it is for.
    fn changes(&self) -> impl Iterator<Item = (String, bool, &Vec<String>)> {
        let plain = [
            (DISABLED, false, &self.enables),
            (DISABLED, true, &self.disables),
            (PROJECT_ONLY, false, &self.lets_everywhere),
            (PROJECT_ONLY, true, &self.keeps_to_projects),
            (MANUAL_ONLY, false, &self.lets_agents_start),
            (MANUAL_ONLY, true, &self.makes_manual),
        ];
        let for_agents = [(false, &self.enables_for), (true, &self.disables_for)].into_iter().flat_map(
            |(is_written, by_agent)| {
                by_agent.iter().map(move |(agent, ids)| (disabled_for(agent), is_written, ids))
            },
        );
        plain
            .into_iter()
            .map(|(marker, is_written, ids)| (marker.to_owned(), is_written, ids))
            .chain(for_agents)
    }

    fn switch(&mut self, id: &str, is_on: bool, is_wanted: bool) {
        if is_on != is_wanted {
            if is_wanted { &mut self.enables } else { &mut self.disables }.push(id.to_owned());
        }
    }

    fn limit(&mut self, item: Item, stored: &Stored) {
        let (now, id) = (Limits::of(item), item.id());
        match stored.is_manual(id).filter(|wanted| *wanted != item.markers().has(MANUAL_ONLY)) {
            Some(true) => self.makes_manual.push(id.to_owned()),
            Some(false) => self.lets_agents_start.push(id.to_owned()),
            None => {}
        }
        let Some(wanted) = stored.limits_of(id) else { return };
        for agent in now.off_for.symmetric_difference(&wanted.off_for) {
            let side =
                if now.off_for.contains(agent) { &mut self.enables_for } else { &mut self.disables_for };
            side.entry(agent.clone()).or_default().push(id.to_owned());
        }
        if now.project_only != wanted.project_only {
            if now.project_only { &mut self.lets_everywhere } else { &mut self.keeps_to_projects }
                .push(id.to_owned());
        }
    }
}

pub(crate) fn files(layout: &Layout) -> Vec<PathBuf> {
    let folder = layout.absolute(PROFILES);
    let entries = read::entries(&folder).unwrap_or_default().into_iter();
    entries
        .filter(|entry| entry.name.ends_with(".json") && !entry.name.starts_with('.'))
        .map(|entry| folder.join(entry.name))
        .collect()
}

fn name_of(file: &Path) -> String {
    file_name(&file.with_extension(""))
}

pub(crate) fn all(layout: &Layout, inventory: &Inventory) -> Vec<Profile> {
    let read = |file: &PathBuf| {
        compare(file, inventory).unwrap_or_else(|error| Profile {
            name: name_of(file),
            error: Some(error),
            ..Profile::default()
        })
    };
    files(layout).iter().map(read).collect()
}

/// Names that differ only in case are one file on macOS and Windows, so they are one profile everywhere.
fn find(layout: &Layout, name: &str) -> Result<PathBuf> {
    let name = name.trim();
    let files = files(layout);
    let names: Vec<String> = files.iter().map(|file| name_of(file)).collect();
    let position = names
        .iter()
        .position(|own| own == name)
        .or(names.iter().position(|own| own.to_lowercase() == name.to_lowercase()));
    position.map(|position| files[position].clone()).ok_or_else(|| {
        Error::new(ErrorCode::UnknownResource, format!("no profile named `{name}`"))
            .with_help("run `skillkeep profile list` to see your profiles")
            .suggesting(name, names.iter().map(|name| (name.as_str(), name.as_str())))
    })
}

fn compare(file: &Path, inventory: &Inventory) -> Result<Profile> {
    let unreadable = |reason: &str| {
        Error::new(ErrorCode::Config, format!("`{}` cannot be understood: {reason}", file.display()))
            .with_help("correct it, or save the profile again")
    };
    let mut stored = match record::load::<Stored>(file)? {
        Loaded::Found(stored) => stored,
        Loaded::Corrupt(reason) => return Err(unreadable(&reason)),
        Loaded::Missing => return Err(unreadable("it is a broken link")),
    };
    if let Some(agent) = stored.unusable_agent() {
        return Err(unreadable(&format!("{agent:?} cannot be an agent's id")));
    }
    let tags = Vec::from_iter(stored.tags.iter().map(|tag| tags::folded(tag)));
    stored.enabled.extend(tags.iter().flat_map(|tag| inventory.tagged(tag)).map(|item| item.id().to_owned()));
    let (present, missing): (BTreeSet<&String>, _) =
        stored.enabled.iter().partition(|id| inventory.item(id).is_some());
    let mut profile = Profile {
        name: name_of(file),
        missing: missing.into_iter().cloned().collect(),
        tags,
        ..Profile::default()
    };
    let bundles: BTreeSet<&str> = present.iter().map(|id| split_id(id).0).collect();
    for bundle in &inventory.bundles {
        let skills = inventory.skills_of(&bundle.id);
        let is_wanted = bundles.contains(bundle.id.as_str()) || stored.also_on.contains(&bundle.id);
        // An old profile cannot tell a bundle that was off from one whose skills all were.
        let is_unclear = stored.disabled.is_none()
            && !is_wanted
            && !skills.is_empty()
            && skills.iter().all(|skill| skill.switched_off || skill.is_draft());
        profile.switch(&bundle.id, bundle.enabled && !is_unclear, is_wanted);
        profile.limit(Item::Bundle(bundle), &stored);
        for skill in skills.iter().filter(|skill| !skill.is_draft() && (is_wanted || stored.knows(&skill.id)))
        {
            let is_on = present.contains(&skill.id)
                || stored.also_on.contains(&skill.id)
                || (present.contains(&bundle.id) && !stored.has_off(&skill.id));
            profile.skills += u32::from(is_wanted && is_on);
            if !skill.is_bundle_root() {
                profile.switch(&skill.id, !skill.switched_off, is_on);
                profile.limit(Item::Skill(skill), &stored);
            }
        }
        let Some(switches) = &stored.parts else { continue };
        for part in inventory.parts_of(&bundle.id).iter().filter(|part| is_wanted || stored.knows(&part.id)) {
            let is_on = switches.get(&part.id).copied().unwrap_or(present.contains(&bundle.id));
            profile.switch(&part.id, !part.switched_off, is_on);
            profile.limit(Item::Part(part), &stored);
        }
    }
    let lost = stored.parts.iter().flatten().filter(|(id, is_on)| **is_on && inventory.part(id).is_none());
    profile.missing.extend(lost.map(|(id, _)| id.clone()));
    let active = profile.changes().all(|(.., ids)| ids.is_empty());
    Ok(Profile { active, ..profile })
}

/// Saves these skills, parts, bundles and tags, or with none, every switch as it is now.
pub(crate) fn save(proposal: &mut Proposal, name: &str, ids: &[impl AsRef<str>]) -> Result<()> {
    let inventory = proposal.inventory;
    let (layout, name) = (proposal.plan.layout, name::parse(name)?);
    let file = find(layout, name).unwrap_or_else(|_| layout.absolute(PROFILES).join(format!("{name}.json")));
    let (tags, items): (Vec<&str>, Vec<&str>) =
        ids.iter().map(AsRef::as_ref).partition(|id| inventory.tag_meant(id).is_some());
    let tags = tags.iter().filter_map(|id| inventory.tag_meant(id)).map(|tag| inventory.known_tag(tag));
    let stored = match ids.is_empty() {
        true => Stored::of(inventory),
        false => Stored::only(&inventory.resolve_all(&items)?, tags.collect::<Result<_>>()?),
    };
    let bytes = record::to_bytes(&file, &stored)?;
    let is_new = !proposal.plan.exists(&file);
    proposal.summary =
        format!("{} the profile {}", if is_new { "Saved" } else { "Replaced" }, name_of(&file));
    if is_new {
        proposal.plan.create_file(&file, bytes)
    } else {
        record::load::<Stored>(&file).and_then(|_| proposal.plan.edit_file(&file, bytes))
    }
}

pub(crate) fn apply(proposal: &mut Proposal, name: &str) -> Result<()> {
    let inventory = proposal.inventory;
    let profile = compare(&find(proposal.plan.layout, name)?, inventory)?;
    let (mut seen, mut removed) = (BTreeSet::new(), Vec::new());
    for (marker, is_written, ids) in profile.changes() {
        for item in ids.iter().filter_map(|id| inventory.item(id)) {
            if is_written {
                proposal.plan.create_file(&item.markers().place(item.path(), &marker), "")?;
            } else {
                removed.push((item, marker.clone()));
            }
            proposal.ids.extend(seen.insert(item.id()).then(|| item.id().to_owned()));
        }
    }
    // These come last, because a marker may take with it the folder that another is to go in.
    removed.iter().try_for_each(|(item, marker)| remove_marker(&mut proposal.plan, *item, marker))?;
    proposal.impact = impact_of(&profile, inventory);
    proposal.notes.extend(
        (!profile.missing.is_empty())
            .then(|| format!("the library does not have {}", listed(&profile.missing))),
    );
    let unused = profile.tags.iter().filter(|tag| inventory.tagged(tag).next().is_none());
    proposal.notes.extend(unused.map(|tag| format!("nothing has the profile's tag `{tag}` any more")));
    proposal.summary = format!(
        "{} the profile {}, with {} on",
        if profile.active { "Already applied:" } else { "Applied" },
        profile.name,
        counted(profile.skills as usize, "skill")
    );
    Ok(())
}

/// The skills that stay on but lose a dependency, either everywhere or in one agent.
fn impact_of(profile: &Profile, inventory: &Inventory) -> Impact {
    let losing = |ids: &mut dyn Iterator<Item = &String>| {
        let items: Vec<Item> =
            ids.filter(|id| inventory.is_enabled(id)).filter_map(|id| inventory.item(id)).collect();
        if items.is_empty() {
            Impact::default()
        } else {
            impact::of_losing(inventory, &items).among_enabled(inventory)
        }
    };
    let mut impact = losing(&mut profile.disables.iter().chain(&profile.makes_manual));
    let mut required = BTreeSet::from_iter(impact.required);
    for (agent, ids) in &profile.disables_for {
        let has_it = |id: &String| inventory.skill(id).is_none_or(|skill| inventory.is_on_for(skill, agent));
        required.extend(losing(&mut profile.disables.iter().chain(ids)).required.into_iter().filter(has_it));
    }
    impact.optional.retain(|id| !required.contains(id));
    impact.mentions.retain(|id| !required.contains(id));
    Impact { required: required.into_iter().collect(), ..impact }
}

/// Edits each profile that lists one of the old ids. One that cannot be read stays as it is.
pub(crate) fn follow(proposal: &mut Proposal, new_ids: &NewIds) -> Result<()> {
    for file in files(proposal.plan.layout) {
        let Ok(Loaded::Found(old)) = record::load::<Stored>(&file) else { continue };
        let new = old.following(new_ids);
        if new != old {
            proposal.plan.edit_file(&file, record::to_bytes(&file, &new)?)?;
        }
    }
    Ok(())
}

pub(crate) fn delete(proposal: &mut Proposal, name: &str) -> Result<()> {
    let file = find(proposal.plan.layout, name)?;
    proposal.summary = format!("Deleted the profile {}", name_of(&file));
    proposal.plan.remove_file(&file)
}
