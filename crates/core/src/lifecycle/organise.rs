//! Moving skills between bundles, and renaming skills and bundles.

use std::collections::BTreeMap;
use std::path::Path;

use super::archive::{remove_emptied_categories, require_movable};
use super::switches;
use crate::disk::layout::{file_name, slashed};
use crate::disk::plan::Plan;
use crate::disk::write::parent;
use crate::disk::{read, text};
use crate::error::{Error, Result};
use crate::formats::{frontmatter, manifest};
use crate::library::impact;
use crate::library::model::{Skill, SkillStatus, last_part};
use crate::library::new_ids::NewIds;
use crate::library::resolve::Item;
use crate::plans::Proposal;
use crate::plans::archiving::move_with_markers;
use crate::plans::free_paths::{FreePaths, require_free};
use crate::plans::names::Name;
use crate::plans::settings_changes::ImportChange;
use crate::settings::LibrarySettings;
use crate::words::listed;

/// Moves skills into a bundle, which is made if there is none of that name.
pub(crate) fn move_skills(
    proposal: &mut Proposal,
    settings: &LibrarySettings,
    ids: &[impl AsRef<str>],
    bundle: &str,
) -> Result<NewIds> {
    let inventory = proposal.inventory;
    let bundle = inventory
        .bundles
        .iter()
        .map(|known| known.id.as_str())
        .filter(|known| known.eq_ignore_ascii_case(bundle))
        .max_by_key(|known| *known == bundle)
        .unwrap_or(bundle);
    let (mut new_ids, mut free_paths) = (BTreeMap::new(), FreePaths::default());
    for item in inventory.resolve_all(ids)? {
        let Some(skill) = inventory.skill(item.require_folder("moved")?.id()) else {
            return Err(Error::state(format!("`{}` is a bundle, and only skills can be moved", item.id()))
                .with_help("name its skills, or rename the bundle"));
        };
        if skill.bundle == bundle {
            proposal.notes.push(format!("`{}` is already in `{bundle}`", skill.id));
            continue;
        }
        require_movable(item)?;
        let destination = free_paths.folder(proposal, bundle, skill.folder_name())?;
        move_folder(&mut proposal.plan, &skill.path, &destination)?;
        update_manifests(&mut proposal.plan, skill, None)?;
        remove_emptied_categories(&mut proposal.plan, &skill.path)?;
        if let Some(left) = inventory.bundle(&skill.bundle).filter(|_| !skill.is_bundle_root()) {
            switches::inherit(&mut proposal.plan, &left.markers, &destination, skill.path.is_symlink())?;
        }
        proposal.ids.push(format!("{bundle}/{}", skill.folder_name()));
        new_ids.insert(skill.id.clone(), format!("{bundle}/{}", skill.folder_name()));
    }
    let new_ids = NewIds::of_moves(new_ids);
    let moved = Vec::from_iter(new_ids.moves().map(|(old, _)| old));
    if !moved.is_empty() {
        proposal.notes.extend(switches::notes_on_entering(inventory, bundle, "moved"));
    }
    follow_new_ids(proposal, settings, &new_ids);
    proposal.summary = if moved.is_empty() {
        "Nothing to move".to_owned()
    } else {
        format!("Moved {} to {bundle}", listed(&moved))
    };
    Ok(new_ids)
}

pub(crate) fn rename(
    proposal: &mut Proposal,
    settings: &LibrarySettings,
    id: &str,
    name: &str,
) -> Result<NewIds> {
    let inventory = proposal.inventory;
    let (item, name) = (inventory.resolve(id)?.require_folder("renamed")?, Name::parse(name)?.as_str());
    let old_name = file_name(item.path());
    let new_id = format!("{}{name}", item.id().strip_suffix(&old_name).unwrap_or_default());
    proposal.ids = vec![new_id.clone()];
    if old_name == name {
        proposal.summary = format!("Already named {name}");
        return Ok(NewIds::default());
    }
    require_movable(item)?;
    if let Some(skill) = inventory.skill(item.id()) {
        rename_in_frontmatter(proposal, skill, name)?;
    }
    let (mut source, destination) = (item.path().to_owned(), item.path().with_file_name(name));
    if old_name.eq_ignore_ascii_case(name) && !source.is_symlink() {
        // Where case is ignored, the new name is taken until the old one is free.
        source = item.path().with_file_name(format!(".{name}.renaming"));
        proposal.plan.rename(item.path(), &source)?;
    }
    require_free(proposal, &destination)?;
    move_folder(&mut proposal.plan, &source, &destination)?;
    if let Item::Skill(skill) = item {
        update_manifests(&mut proposal.plan, skill, Some(name))?;
    } else {
        crate::plans::plugin_data::rename(&mut proposal.plan, item.id(), name)?;
        super::archive_renames::follow(&mut proposal.plan, item.id(), name)?;
    }
    let new_ids = NewIds::of_rename(item.id(), &new_id);
    follow_new_ids(proposal, settings, &new_ids);
    proposal.summary = format!("Renamed {} to {name}", item.id());
    Ok(new_ids)
}

/// Works out who is affected, and keeps each imported skill in the folders that it came from.
fn follow_new_ids(proposal: &mut Proposal, settings: &LibrarySettings, new_ids: &NewIds) {
    let inventory = proposal.inventory;
    proposal.impact = impact::of_renaming(inventory, |id| new_ids.of(id));
    let changed = inventory.skills.iter().map(|skill| (skill, new_ids.of(&skill.id)));
    for (skill, new) in changed.filter(|(skill, new)| skill.id != *new) {
        // A skill that was moved to another bundle by hand is known by its name.
        let is_it = |id: &&String| last_part(id) == skill.folder_name() && inventory.item(id).is_none();
        for (folder, ids) in &settings.imported {
            let Some(old) = ids.get(&skill.id).or_else(|| ids.iter().find(is_it)) else { continue };
            let claim =
                |skill: &String, held| ImportChange { folder: folder.clone(), skill: skill.clone(), held };
            proposal.claims.extend((*old != new).then(|| claim(old, false)));
            proposal.claims.extend((!ids.contains(&new)).then(|| claim(&new, true)));
        }
    }
}

/// A relative link would lead elsewhere from its new place, so it is made absolute.
fn move_folder(plan: &mut Plan, from: &Path, to: &Path) -> Result<()> {
    move_with_markers(plan, from, to)?;
    if parent(from) != parent(to) && read::link_target(from).is_ok_and(|target| target.is_relative()) {
        plan.remove_file(to)?;
        plan.create_link(to, read::real_path(from).map_err(|cause| Error::read(from, &cause))?)?;
    }
    Ok(())
}

/// Most agents go by the declared name, so a rename that left it would change nothing for them.
fn rename_in_frontmatter(proposal: &mut Proposal, skill: &Skill, name: &str) -> Result<()> {
    let Some((file, declared)) =
        skill.file().zip(skill.source.as_ref().and_then(|source| source.frontmatter.name.as_deref()))
    else {
        return Ok(());
    };
    // Editing a starter would count as the user's edit, and give its placeholder text to agents.
    let is_ours_to_edit = declared == skill.folder_name()
        && skill.status != SkillStatus::Starter
        && skill.linked_to.is_none()
        && !file.is_symlink();
    if !(is_ours_to_edit
        && edit_text(&mut proposal.plan, &file, |text| frontmatter::with_name(text, declared, name))?)
        && declared != name
    {
        proposal.notes.push(format!(
            "its SKILL.md still says `name: {declared}`, which is the name that most agents show"
        ));
    }
    Ok(())
}

/// Updates the manifests' lists of skills after a skill is renamed or leaves the bundle.
fn update_manifests(plan: &mut Plan, skill: &Skill, name: Option<&str>) -> Result<()> {
    let bundle = plan.layout.plugins().join(&skill.bundle);
    let Some(old) = skill.path.strip_prefix(&bundle).ok().filter(|_| !skill.is_bundle_root()) else {
        return Ok(());
    };
    let new = name.map(|name| slashed(&old.with_file_name(name)));
    let locations = manifest::LOCATIONS.iter().map(|(location, _)| location).chain(&manifest::MARKETPLACES);
    for path in
        locations.map(|location| bundle.join(location)).filter(|path| path.is_file() && !path.is_symlink())
    {
        edit_text(plan, &path, |text| manifest::relisted(text, &slashed(old), new.as_deref()))?;
    }
    Ok(())
}

/// Plans an edit that keeps the file's encoding, and says whether there was one to make.
pub(super) fn edit_text(
    plan: &mut Plan,
    path: &Path,
    edit: impl FnOnce(&str) -> Option<String>,
) -> Result<bool> {
    let bytes = plan.content(path)?;
    let decoded = text::decode(&bytes);
    // Bytes that do not survive decoding must not be rewritten.
    let Some(edited) = edit(&decoded.text).and_then(|edited| decoded.encode(&edited)) else {
        return Ok(false);
    };
    plan.edit_file(path, edited).map(|()| true)
}
