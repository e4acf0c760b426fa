//! `profiles/<name>.json`: named sets of what is enabled. Applying one only writes markers.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::names::Name;
use super::{Proposal, switches};
use crate::disk::layout::{DISABLED, Layout, PROFILES, file_name};
use crate::disk::read;
use crate::disk::record::{self, Loaded};
use crate::error::{Error, ErrorCode, Result};
use crate::library::impact;
use crate::library::model::{Inventory, split_id};
use crate::library::resolve::Item;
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
    /// Whether the switches are as it has them.
    pub active: bool,
    /// The ids of the skills and bundles whose switch would go on.
    pub enables: Vec<String>,
    /// Those whose switch would go off.
    pub disables: Vec<String>,
    /// The ids in it that the library lacks.
    pub missing: Vec<String>,
    /// Why it cannot be read.
    pub error: Option<Error>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Stored {
    #[serde(default)]
    format: u32,
    /// Skills' ids, and those of bundles that stand for all of theirs.
    enabled: BTreeSet<String>,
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

fn find(layout: &Layout, name: &str) -> Result<PathBuf> {
    let files = files(layout);
    let names: Vec<String> = files.iter().map(|file| name_of(file)).collect();
    let position = names
        .iter()
        .position(|own| own == name)
        .or(names.iter().position(|own| own.eq_ignore_ascii_case(name)));
    position.map(|position| files[position].clone()).ok_or_else(|| {
        Error::new(ErrorCode::UnknownResource, format!("no profile named `{name}`"))
            .with_help("`skillkeep profile list` lists them")
            .suggesting(name, names.iter().map(|name| (name.as_str(), name.as_str())))
    })
}

fn compare(file: &Path, inventory: &Inventory) -> Result<Profile> {
    let unreadable = |reason: &str| {
        Error::new(ErrorCode::Config, format!("`{}` cannot be understood: {reason}", file.display()))
            .with_help("correct it, or save the profile again")
    };
    let enabled = match record::load::<Stored>(file)? {
        Loaded::Found(stored) => stored.enabled,
        Loaded::Corrupt(reason) => return Err(unreadable(&reason)),
        Loaded::Missing => return Err(unreadable("it is a link that leads nowhere")),
    };
    let (present, missing): (BTreeSet<&String>, _) =
        enabled.iter().partition(|id| inventory.item(id).is_some());
    let mut profile = Profile {
        name: name_of(file),
        missing: missing.into_iter().cloned().collect(),
        ..Profile::default()
    };
    let bundles: BTreeSet<&str> = present.iter().map(|id| split_id(id).0).collect();
    let mut switch = |id: &String, is_on: bool, is_wanted: bool| match (is_on, is_wanted) {
        (false, true) => profile.enables.push(id.clone()),
        (true, false) => profile.disables.push(id.clone()),
        _ => {}
    };
    let mut count = 0;
    for bundle in &inventory.bundles {
        let (is_wanted, skills) = (bundles.contains(bundle.id.as_str()), inventory.skills_of(&bundle.id));
        // A bundle whose skills are all off by themselves needs no marker of its own.
        let is_idle = !skills.is_empty() && skills.iter().all(|skill| skill.switched_off || skill.is_draft());
        switch(&bundle.id, bundle.enabled && (is_wanted || !is_idle), is_wanted);
        for skill in skills.iter().filter(|skill| is_wanted && !skill.is_draft()) {
            let is_wanted = present.contains(&skill.id) || present.contains(&bundle.id);
            count += u32::from(is_wanted);
            if !skill.is_bundle_root() {
                switch(&skill.id, !skill.switched_off, is_wanted);
            }
        }
    }
    Ok(Profile {
        skills: count,
        active: profile.enables.is_empty() && profile.disables.is_empty(),
        ..profile
    })
}

/// Saves these skills and bundles, or with none, what is enabled now.
pub(crate) fn save(proposal: &mut Proposal, name: &str, ids: &[impl AsRef<str>]) -> Result<()> {
    let inventory = proposal.inventory;
    let file = proposal.plan.layout.absolute(PROFILES).join(format!("{}.json", Name::parse(name)?.as_str()));
    let mut enabled: BTreeSet<String> =
        inventory.resolve_all(ids)?.iter().map(|item| item.id().to_owned()).collect();
    if ids.is_empty() {
        enabled.extend(
            inventory
                .skills
                .iter()
                .filter(|skill| skill.enabled && !skill.is_draft())
                .map(|skill| skill.id.clone()),
        );
        let without_skills = inventory
            .bundles
            .iter()
            .filter(|bundle| bundle.enabled && inventory.skills_of(&bundle.id).is_empty());
        enabled.extend(without_skills.map(|bundle| bundle.id.clone()));
    }
    let bytes = record::to_bytes(&file, &Stored { format: record::FORMAT, enabled })?;
    let is_new = !proposal.plan.exists(&file);
    proposal.summary = format!("{} the profile {name}", if is_new { "Saved" } else { "Replaced" });
    if is_new {
        proposal.plan.create_file(&file, bytes)
    } else {
        record::load::<Stored>(&file).and_then(|_| proposal.plan.edit_file(&file, bytes))
    }
}

pub(crate) fn apply(proposal: &mut Proposal, name: &str) -> Result<()> {
    let inventory = proposal.inventory;
    let profile = compare(&find(proposal.plan.layout, name)?, inventory)?;
    let [on, off]: [Vec<Item>; 2] = [&profile.enables, &profile.disables]
        .map(|ids| ids.iter().filter_map(|id| inventory.item(id)).collect());
    on.iter().try_for_each(|item| switches::remove_markers(&mut proposal.plan, *item))?;
    off.iter()
        .try_for_each(|item| proposal.plan.create_file(&item.markers().place(item.path(), DISABLED), ""))?;
    if !off.is_empty() {
        proposal.impact = impact::of_losing(inventory, &off).among_enabled(inventory);
    }
    proposal.notes.extend(
        (!profile.missing.is_empty()).then(|| format!("the library lacks {}", listed(&profile.missing))),
    );
    proposal.summary = format!(
        "{} the profile {}, with {} on",
        if profile.active { "Already applied:" } else { "Applied" },
        profile.name,
        counted(profile.skills as usize, "skill")
    );
    proposal.ids = [profile.enables, profile.disables].concat();
    Ok(())
}

pub(crate) fn delete(proposal: &mut Proposal, name: &str) -> Result<()> {
    let file = find(proposal.plan.layout, name)?;
    proposal.summary = format!("Deleted the profile {}", name_of(&file));
    proposal.plan.remove_file(&file)
}
