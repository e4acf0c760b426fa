//! Reads one skill's folder.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::discover::Folder;
use super::inside::Inside;
use super::model::{Bundle, Inventory, Skill, SkillStatus, last_part};
use super::runs::Runs;
use super::skill_file::{self, PlainFile};
use crate::disk::layout::{
    DASHBOARD_FILE, DASHBOARD_PAGES, MANUAL_ONLY, PROJECT_ONLY, PROVENANCE, SKILL_FILE, STARTER,
};
use crate::disk::read::{self, Entry};
use crate::disk::{record, text};
use crate::formats::dashboard;
use crate::formats::invocation::{POLICY_FILE, POLICY_FOLDER};
use crate::formats::manifest::CLAUDE_PLUGIN;
use crate::stamp;

/// The `.starter` marker: a digest of each file as we wrote it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct StarterRecord {
    pub(crate) format: u32,
    pub(crate) files: BTreeMap<String, String>,
}

/// The skill, with its problems and the folders it depends on.
pub(super) fn read(
    bundle: &Bundle,
    previous: Option<&Skill>,
    saved: Option<&PlainFile>,
    id: String,
    folder: Folder,
) -> Inventory {
    let mut part = Inventory::default();
    let switched_off = folder.markers.is_disabled();
    let mut skill = Skill {
        name: last_part(&id).to_owned(),
        id,
        bundle: bundle.id.clone(),
        enabled: bundle.enabled && !switched_off,
        switched_off,
        off_for: folder.markers.agents_off().collect(),
        project_only: folder.markers.has(PROJECT_ONLY),
        manual_only: folder.markers.has(MANUAL_ONLY),
        tags: folder.markers.tags().map(|(tag, _)| tag).collect(),
        holds_plugin: read::find(&folder.entries, CLAUDE_PLUGIN).is_some(),
        inside: Inside::of(&folder.entries),
        status: SkillStatus::Draft,
        linked_to: folder.linked_to(),
        markers: folder.markers.clone(),
        ..Skill::at(&folder.path)
    };
    if let Some(entry) = folder.skill_file() {
        describe(&mut skill, entry, previous, saved, &mut part);
        if entry.kind.is_symlink() {
            part.folders.extend(
                read::real_path(&folder.path.join(&entry.name))
                    .ok()
                    .and_then(|real| Some(real.parent()?.to_owned())),
            );
        }
    }
    if let Some(source) = &skill.source
        && let Some(hooks) = &source.frontmatter.hooks
    {
        let runs = Runs::of_skill(&bundle.path, &skill.path, &source.file_name, hooks);
        part.folders.extend(runs.folders(&bundle.path));
        part.files.extend(runs.files.keys().map(|file| bundle.path.join(file)));
        skill.hooks = Some(Box::new(runs));
    }
    if skill.inside.has_policy_folder {
        part.folders.push(folder.real_path().join(POLICY_FOLDER));
        part.files.push(folder.path.join(POLICY_FILE));
    }
    read_dashboard(&mut skill, &folder, &mut part);
    if !skill.is_bundle_root() {
        let receipt = folder
            .receipt()
            .map_err(|failure| part.problems.push(skill.problem(PROVENANCE, failure.message)));
        skill.provenance = receipt.ok().flatten().map(|receipt| Box::new(receipt.provenance));
    }
    if skill.status == SkillStatus::Ready && skill.markers.has(STARTER) && is_unedited_starter(&skill.path) {
        skill.status = SkillStatus::Starter;
    }
    part.skills.push(skill);
    part
}

fn describe(
    skill: &mut Skill,
    entry: &Entry,
    previous: Option<&Skill>,
    saved: Option<&PlainFile>,
    part: &mut Inventory,
) {
    let file_name = &entry.name;
    let previous = previous.and_then(|skill| Some((skill.source.as_ref()?, &skill.description)));
    let (source, description) = match skill_file::read(&skill.path, entry, previous, saved) {
        Ok(read) => read,
        Err(cause) => {
            skill.status = SkillStatus::Unreadable;
            part.problems.push(skill.unreadable(file_name, &cause));
            return;
        }
    };
    if source.is_malformed {
        let message = "it is not saved as UTF-8, so some of its letters cannot be read; save it as UTF-8";
        part.problems.push(skill.problem(file_name, message));
    }
    if file_name != SKILL_FILE {
        part.problems.push(skill.problem(
            file_name,
            format!("agents look only for a file named `{SKILL_FILE}`, with exactly that capitalisation"),
        ));
    }
    part.problems
        .extend(source.frontmatter.flaws.iter().map(|flaw| skill.problem(file_name, flaw.to_string())));
    if let Some(name) = &source.frontmatter.name {
        skill.name.clone_from(name);
    }
    skill.description = description;
    skill.status = SkillStatus::Ready;
    skill.source = Some(source);
}

fn read_dashboard(skill: &mut Skill, folder: &Folder, part: &mut Inventory) {
    if folder.entries.iter().any(|entry| entry.name == DASHBOARD_PAGES && entry.kind.is_dir()) {
        let pages = read::entries(&folder.path.join(DASHBOARD_PAGES)).unwrap_or_default();
        skill.pages = pages.into_iter().map(|page| page.name).filter(|name| !name.starts_with('.')).collect();
        part.folders.push(folder.real_path().join(DASHBOARD_PAGES));
    }
    let Some(entry) =
        read::find(&folder.entries, DASHBOARD_FILE).or_else(|| read::find(&folder.entries, "dashboard.yml"))
    else {
        return;
    };
    part.files.push(folder.path.join(&entry.name));
    match text::read(&folder.path.join(&entry.name)) {
        Ok(text) => {
            let dashboard = dashboard::read(&text);
            part.problems.extend(dashboard.flaws.iter().map(|flaw| skill.problem(&entry.name, flaw)));
            part.problems.extend(dashboard.unknown_role.iter().map(|role| {
                let message = format!("`hub.role` is `{role}`, but must be `primary` or `extension`");
                skill.hub_problem(&entry.name, "role", message)
            }));
            skill.title.clone_from(&dashboard.title);
            skill.icon.clone_from(&dashboard.icon);
            skill.dashboard = Some(Box::new(dashboard));
        }
        Err(cause) => part.problems.push(skill.unreadable(&entry.name, &cause)),
    }
}

fn is_unedited_starter(folder: &Path) -> bool {
    let Some(starter) =
        record::load::<StarterRecord>(&folder.join(STARTER)).ok().and_then(record::Loaded::found)
    else {
        return false;
    };
    let is_as_written = |(file, digest): (&String, &String)| {
        read::stays_below(file.as_ref())
            && text::read(&folder.join(file)).is_ok_and(|text| stamp::digest(&[&text]) == *digest)
    };
    starter.files.iter().all(is_as_written)
}
