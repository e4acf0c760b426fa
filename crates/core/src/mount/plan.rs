//! Works out what one agent folder should hold. Writes nothing.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::names;
use crate::disk::layout::{Layout, SKILL_FILE, file_name, id_at};
use crate::disk::read;
use crate::error::{Error, plain_cause};
use crate::library::model::{Inventory, Skill, SkillStatus, last_part};

/// Why an agent's folder is not as one skill's switch says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Obstacle {
    /// The skill's id.
    pub skill: String,
    /// The entry in the agent's folder, which was left as it is.
    pub path: PathBuf,
    /// The cause.
    pub message: String,
    /// True if a write failed; false if something that is not ours is in the way.
    pub failed: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Link {
    pub(crate) skill: String,
    pub(crate) path: PathBuf,
    pub(crate) target: PathBuf,
}

/// How a skill is present in an agent's folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Holding {
    /// Through our link.
    Link(PathBuf),
    /// Through an entry of the user's that is the very same folder.
    Original(PathBuf),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct FolderPlan {
    pub(crate) folder: PathBuf,
    pub(crate) agents: Vec<String>,
    pub(crate) unlink: Vec<Link>,
    pub(crate) link: Vec<Link>,
    /// By skill id, once the plan has been applied.
    pub(crate) holdings: BTreeMap<String, Holding>,
    pub(crate) obstacles: Vec<Obstacle>,
    pub(crate) error: Option<String>,
    /// The entries that the library knows nothing of.
    pub(crate) strangers: Vec<PathBuf>,
}

/// An agent's folder, split into what is provably ours and the rest.
#[derive(Debug, Default)]
struct Survey {
    ours: Vec<Link>,
    /// By name in lower case, since some filesystems do not tell `PDF` from `pdf`.
    foreign: HashMap<String, PathBuf>,
    foreign_by_real_path: HashMap<PathBuf, PathBuf>,
}

pub(super) fn for_folder(
    layout: &Layout,
    inventory: &Inventory,
    folder: PathBuf,
    agents: Vec<String>,
) -> FolderPlan {
    let found = survey(layout, &folder);
    decide(inventory, found, folder, agents, &|_| true)
}

/// A folder that is not connected keeps the skills that came from it, and gets no others.
pub(super) fn for_imports(
    layout: &Layout,
    inventory: &Inventory,
    imported: &BTreeSet<String>,
    folder: PathBuf,
) -> FolderPlan {
    // A skill that was moved to another bundle is known by its name.
    let moved: HashSet<&str> =
        imported.iter().filter(|id| inventory.skill(id).is_none()).map(|id| last_part(id)).collect();
    let is_wanted = |skill: &Skill| imported.contains(&skill.id) || moved.contains(skill.folder_name());
    let found = survey(layout, &folder);
    FolderPlan { strangers: Vec::new(), ..decide(inventory, found, folder, Vec::new(), &is_wanted) }
}

/// The plan for the same folder once all our links have been taken out of it.
pub(crate) fn from_scratch(layout: &Layout, inventory: &Inventory, plan: &FolderPlan) -> FolderPlan {
    let found = survey(layout, &plan.folder).map(|survey| Survey { ours: Vec::new(), ..survey });
    decide(inventory, found, plan.folder.clone(), plan.agents.clone(), &|skill| {
        plan.holdings.contains_key(&skill.id) || !plan.agents.is_empty()
    })
}

fn decide(
    inventory: &Inventory,
    found: Result<Survey, String>,
    folder: PathBuf,
    agents: Vec<String>,
    is_wanted: &dyn Fn(&Skill) -> bool,
) -> FolderPlan {
    let mut plan = FolderPlan { folder, agents, ..FolderPlan::default() };
    let survey = match found {
        Ok(survey) => survey,
        Err(reason) => return FolderPlan { error: Some(reason), ..plan },
    };
    for skill in inventory.skills.iter().filter(|skill| !skill.is_draft() && !survey.foreign.is_empty()) {
        note_original(&mut plan, &survey, skill);
    }

    // Links that are there keep their names, whatever has arrived since.
    let mut taken = HashSet::from([names::RESERVED.to_owned()]);
    for link in &survey.ours {
        if !matches!(plan.holdings.get(&link.skill), Some(Holding::Link(_))) && stays(inventory, link) {
            taken.insert(file_name(&link.path).to_lowercase());
            plan.holdings.insert(link.skill.clone(), Holding::Link(link.path.clone()));
        } else {
            plan.unlink.push(link.clone());
        }
    }
    for skill in inventory.skills.iter().filter(|skill| skill.enabled && skill.status == SkillStatus::Ready) {
        if !plan.holdings.contains_key(&skill.id) && is_wanted(skill) {
            place(&mut plan, &survey, &mut taken, skill);
        }
    }
    let is_held = |path: &PathBuf| {
        plan.holdings.values().any(|holding| matches!(holding, Holding::Original(held) if held == path))
    };
    plan.strangers = survey.foreign.into_values().filter(|path| !is_held(path)).collect();
    plan.strangers.sort();
    plan
}

/// The plan that takes all our links out of a folder.
pub(crate) fn for_emptying(layout: &Layout, folder: PathBuf, agents: Vec<String>) -> FolderPlan {
    for_folder(layout, &Inventory::default(), folder, agents)
}

/// Says why a folder cannot take mounts.
pub(crate) fn check_folder(layout: &Layout, folder: &Path) -> Result<(), String> {
    let real = read::real_path_so_far(folder);
    if real.starts_with(read::real_path_so_far(&layout.plugins())) {
        return Err(format!(
            "`{}` leads into the library, where links would be taken for skills",
            folder.display()
        ));
    }
    match folder.ancestors().find(|existing| read::occupied(existing)) {
        Some(existing) if existing.is_symlink() && !existing.exists() => {
            Err(format!("`{}` is a link that leads nowhere", existing.display()))
        }
        Some(existing) if !existing.is_dir() => Err(format!("`{}` is not a folder", existing.display())),
        _ => Ok(()),
    }
}

fn survey(layout: &Layout, folder: &Path) -> Result<Survey, String> {
    check_folder(layout, folder)?;
    let entries =
        read::optional(read::entries(folder)).map_err(|cause| Error::read(folder, &cause).message)?;
    let (plugins, mut survey) = (layout.plugins(), Survey::default());
    for entry in entries.unwrap_or_default() {
        let path = folder.join(&entry.name);
        match entry.kind.is_symlink().then(|| our_link(&plugins, &path, &entry.name)).flatten() {
            Some(link) => survey.ours.push(link),
            None => {
                survey.foreign_by_real_path.extend(read::real_path(&path).map(|real| (real, path.clone())));
                survey.foreign.insert(entry.name.to_lowercase(), path);
            }
        }
    }
    Ok(survey)
}

/// A link is ours if we would have written it just so: into this library, under a name that we give.
fn our_link(plugins: &Path, path: &Path, name: &str) -> Option<Link> {
    let target = read::link_target(path).ok()?;
    let skill = id_at(target.strip_prefix(plugins).ok()?)?;
    // We link a bundle only when it is one skill. A link to a whole Claude Code plugin is the user's.
    let is_whole_plugin = !skill.contains('/')
        && target.join(".claude-plugin").is_dir()
        && read::entries(&target).is_ok_and(|entries| read::find(&entries, SKILL_FILE).is_none());
    let is_ours = !is_whole_plugin
        && !target.is_file()
        && names::candidates(&skill).iter().any(|candidate| candidate == name);
    is_ours.then(|| Link { skill, path: path.to_owned(), target })
}

fn stays(inventory: &Inventory, link: &Link) -> bool {
    match inventory.skill(&link.skill) {
        Some(skill) => {
            skill.enabled
                && skill.path == link.target
                && matches!(skill.status, SkillStatus::Ready | SkillStatus::Unreadable)
        }
        // What cannot be looked at has not vanished, unless the way to it is plainly gone.
        None => {
            let is_bundle_off = inventory
                .bundle(crate::library::model::split_id(&link.skill).0)
                .is_some_and(|bundle| !bundle.enabled);
            !is_bundle_off
                && inventory.is_unreadable(&link.target)
                && !std::fs::metadata(&link.target).is_err_and(|cause| read::is_absent(&cause))
        }
    }
}

/// The library may only link to a skill that really lives in the agent's folder.
fn note_original(plan: &mut FolderPlan, survey: &Survey, skill: &Skill) {
    let real = skill.linked_to.as_ref().map_or(skill.path.as_path(), Path::new);
    let Some(entry) = survey.foreign_by_real_path.get(real) else { return };
    plan.holdings.insert(skill.id.clone(), Holding::Original(entry.clone()));
    if !skill.enabled {
        let message =
            "it is disabled, but the agent still finds it here, in an entry that Skillkeep did not make"
                .to_owned();
        plan.obstacles.push(Obstacle {
            skill: skill.id.clone(),
            path: entry.clone(),
            message,
            failed: false,
        });
    }
}

fn place(plan: &mut FolderPlan, survey: &Survey, taken: &mut HashSet<String>, skill: &Skill) {
    let is_held_for_another = |entry: &PathBuf| {
        plan.holdings.values().any(|holding| matches!(holding, Holding::Original(path) if path == entry))
    };
    let is_free = |name: &String| {
        !taken.contains(&name.to_lowercase())
            && !survey.foreign.get(&name.to_lowercase()).is_some_and(is_held_for_another)
    };
    let obstacle =
        |path: PathBuf, message: String| Obstacle { skill: skill.id.clone(), path, message, failed: false };
    let Some(name) = names::candidates(&skill.id).into_iter().find(is_free) else {
        plan.obstacles.push(obstacle(
            plan.folder.join(skill.folder_name()),
            "other skills have every name that it could take".to_owned(),
        ));
        return;
    };
    if let Some(entry) = survey.foreign.get(&name.to_lowercase()) {
        plan.obstacles.push(obstacle(entry.clone(), describe(entry)));
        return;
    }
    let path = plan.folder.join(&name);
    taken.insert(name.to_lowercase());
    plan.holdings.insert(skill.id.clone(), Holding::Link(path.clone()));
    plan.link.push(Link { skill: skill.id.clone(), path, target: skill.path.clone() });
}

fn describe(entry: &Path) -> String {
    let what = match (read::link_target(entry), std::fs::metadata(entry)) {
        (Ok(target), Ok(_)) => format!("a link to `{}`", target.display()),
        (Ok(target), Err(cause)) => {
            format!("a broken link to `{}` ({})", target.display(), plain_cause(&cause))
        }
        (Err(_), Ok(metadata)) if metadata.is_dir() => "a folder".to_owned(),
        (Err(_), _) => "a file".to_owned(),
    };
    format!("its name is taken by {what} that Skillkeep did not make")
}
