//! Writes the first files of a new skill or bundle. Nothing that exists is overwritten.

use std::path::Path;

use crate::disk::layout::{DASHBOARD_FILE, SKILL_FILE, SKILLS, STARTER};
use crate::disk::{read, record};
use crate::error::{Error, ErrorCode, Result};
use crate::formats::{validity, yaml};
use crate::library::dependencies::Names;
use crate::library::resolve::Item;
use crate::library::skill::StarterRecord;
use crate::plans::Proposal;
use crate::plans::free_paths::{free_folder, require_free};
use crate::plans::names::Name;
use crate::stamp;
use crate::words::{listed, title_of};

const STARTER_NAME: &str = "overview";
const PAGE_FILE: &str = "dashboard/overview.md";
const DESCRIPTION_LIMIT: usize = 1024;
pub(crate) const SETUP_SKILL: (&str, &str) =
    ("skill-setup", include_str!("../../skills/skill-setup/SKILL.md"));
pub(crate) const ADEPTS_SKILL: (&str, &str) = ("adepts", include_str!("../../skills/adepts/SKILL.md"));

/// Completes a draft or skill, gives a bundle its starter, or makes `bundle/name` anew.
/// `None` is returned, and nothing planned, if a description is needed and there is none.
pub(crate) fn set_up(proposal: &mut Proposal, id: &str, description: Option<&str>) -> Result<Option<()>> {
    let inventory = proposal.inventory;
    // A new skill may have the name of a command.
    let found = inventory.resolve(id).and_then(|item| match item {
        Item::Part(_) => Err(Error::new(ErrorCode::UnknownId, format!("no skill or bundle named `{id}`"))),
        item => Ok(item),
    });
    let item = match found {
        Ok(item) => inventory.skill(item.id()).map_or(item, Item::Skill),
        Err(unknown) if unknown.code == ErrorCode::UnknownId && id.contains('/') => {
            return add_skill(proposal, id, description);
        }
        Err(unknown) if unknown.code == ErrorCode::UnknownId => {
            return Err(unknown.or_help(format!("to make a new skill, give its bundle too: `personal/{id}`")));
        }
        Err(other) => return Err(other),
    };
    let Item::Skill(skill) = item else { return add_starter(proposal, item.id()).map(Some) };
    if description.is_some() && !skill.is_draft() {
        proposal
            .notes
            .push(format!("`{}` already has a {SKILL_FILE}, so its description was left as it is", skill.id));
    }
    let description = match checked(description)? {
        _ if !skill.is_draft() => skill.description.as_deref().unwrap_or_default(),
        Some(description) => description,
        None => return Ok(None),
    };
    write_missing(proposal, &skill.id, &skill.path, skill_files(skill.folder_name(), description)).map(Some)
}

/// Makes the skill `bundle/name`, and the bundle if there is none.
pub(crate) fn create_skill(
    proposal: &mut Proposal,
    id: &str,
    description: Option<&str>,
) -> Result<Option<()>> {
    // The folder and the `name` in the frontmatter must be the same, and only this form suits both.
    match id.split_once('/').map(|(_, name)| Name::parse(name)).transpose()?.map(Name::as_str) {
        Some(name) if !validity::is_skill_name(name) => Err(Error::new(
            ErrorCode::InvalidInput,
            format!(
                "`{name}` is not a valid name for a skill: only a single `-` may stand between its words"
            ),
        )
        .with_help(format!("try `{}`", valid_name(name)))),
        _ => add_skill(proposal, id, description),
    }
}

fn add_skill(proposal: &mut Proposal, id: &str, description: Option<&str>) -> Result<Option<()>> {
    let (bundle, name) = id.split_once('/').ok_or_else(|| {
        Error::new(ErrorCode::InvalidInput, format!("`{id}` does not say which bundle the skill belongs in"))
            .with_help(format!("give the bundle and the name, as in `personal/{id}`"))
    })?;
    let folder = free_folder(proposal, bundle, Name::parse(name)?.as_str())?;
    let Some(description) = checked(description)? else { return Ok(None) };
    write_missing(proposal, id, &folder, skill_files(name, description))?;
    proposal.summary = format!("Created {id}");
    Ok(Some(()))
}

pub(crate) fn create_bundle(proposal: &mut Proposal, name: &str) -> Result<()> {
    let name = Name::parse(name)?.as_str();
    require_free(proposal, &proposal.plan.layout.plugins().join(name))?;
    add_starter(proposal, name)?;
    proposal.summary = format!("Created the bundle {name}");
    Ok(())
}

/// Gives a bundle the skill `overview`, which agents get only once it has been edited.
pub(crate) fn add_starter(proposal: &mut Proposal, bundle: &str) -> Result<()> {
    if !proposal.inventory.skills_of(bundle).is_empty() {
        let error = Error::state(format!("`{bundle}` already has skills, so it needs no starter skill"));
        return Err(error.with_help(format!("to add a skill to it, run `skillkeep setup {bundle}/NAME`")));
    }
    let folder = free_folder(proposal, bundle, STARTER_NAME)?;
    let is_hub_taken = !Names::of(proposal.inventory).hubs_named(bundle).is_empty();
    let files =
        starter_files(bundle, &if is_hub_taken { format!("{bundle}-bundle") } else { bundle.to_owned() });
    let digests =
        files.iter().map(|(file, content)| ((*file).to_owned(), stamp::digest(&[content]))).collect();
    // The marker goes first, so that a scan in between never mounts the unedited text.
    let marker = folder.join(STARTER);
    proposal.plan.create_file(
        &marker,
        record::to_bytes(&marker, &StarterRecord { format: record::FORMAT, files: digests })?,
    )?;
    write_missing(proposal, &format!("{bundle}/{STARTER_NAME}"), &folder, files)?;
    proposal.summary = format!("Added a starter skill to {bundle}");
    Ok(())
}

/// Adds one of the skills that come with Skillkeep.
pub(crate) fn add_own_skill(proposal: &mut Proposal, (name, text): (&str, &str)) -> Result<()> {
    let id = &format!("skillkeep/{name}");
    let folder = proposal.plan.layout.plugins().join("skillkeep").join(SKILLS).join(name);
    write_missing(proposal, id, &folder, vec![(SKILL_FILE, text.to_owned())])?;
    proposal.summary = if proposal.plan.is_empty() {
        format!("Already in the library: {id}")
    } else {
        format!("Added {id}")
    };
    Ok(())
}

fn checked(description: Option<&str>) -> Result<Option<&str>> {
    let description = description.map(str::trim).filter(|description| !description.is_empty());
    if description.is_some_and(|description| description.chars().count() > DESCRIPTION_LIMIT) {
        let error = Error::new(
            ErrorCode::InvalidInput,
            format!("the description is longer than the {DESCRIPTION_LIMIT} characters that agents accept"),
        );
        return Err(error.with_help("say what the skill does and when to use it; the details go in its body"));
    }
    Ok(description)
}

fn write_missing(proposal: &mut Proposal, id: &str, folder: &Path, files: Vec<(&str, String)>) -> Result<()> {
    let entries = read::entries(folder).unwrap_or_default();
    let has_pages = proposal.inventory.skill(id).is_some_and(|skill| !skill.pages.is_empty());
    let has_dashboard = proposal.inventory.skill(id).is_some_and(|skill| skill.dashboard.is_some());
    let mut written = Vec::new();
    for (file, content) in files {
        let is_there = match file {
            PAGE_FILE => has_pages || read::occupied(&folder.join(file)),
            DASHBOARD_FILE if has_dashboard => true,
            _ => read::find(&entries, file).is_some(),
        };
        if !is_there {
            // A tab for a page that is not written would be an empty one.
            let content = if file == DASHBOARD_FILE && has_pages {
                content.split("tabs:").next().unwrap_or_default().to_owned()
            } else {
                content
            };
            proposal.plan.create_file(&folder.join(file), content)?;
            written.push(file);
        }
    }
    proposal.ids = vec![id.to_owned()];
    proposal.summary = if written.is_empty() {
        format!("Already set up: {id}")
    } else {
        format!("Set up {id} with {}", listed(&written))
    };
    Ok(())
}

/// `SKILL.md` comes last, so that agents never see a skill that is half made.
fn skill_files(name: &str, description: &str) -> Vec<(&'static str, String)> {
    let title = title_of(name);
    let dashboard = format!(
        "title: {}\ndependencies:\n  required: []\n  optional: []\ntabs:\n  - {{ id: overview, label: Notes, icon: NotebookPen }}\n",
        yaml::quoted(&title)
    );
    let page = format!(
        "# {title}\n\n{description}\n\nThis page is for people. Each Markdown file in `dashboard/` is a tab here; agents follow `SKILL.md`.\n"
    );
    vec![
        (DASHBOARD_FILE, dashboard),
        (PAGE_FILE, page),
        (SKILL_FILE, skill_text(name, description, &format!("# {title}\n\n{description}\n"))),
    ]
}

fn starter_files(bundle: &str, hub: &str) -> Vec<(&'static str, String)> {
    let title = title_of(bundle);
    let dashboard = format!(
        "hub:\n  id: {}\n  role: primary\n  title: {}\n  icon: Package\ntabs:\n  - {{ id: overview, label: Start here, icon: Compass, default: true }}\n",
        yaml::scalar(hub),
        yaml::quoted(&title)
    );
    let page = format!(
        "# {title}\n\n\
         1. **Add a skill.** Use New skill, or make a folder in this bundle's `skills/`.\n\
         2. **Say what the bundle is for** in the `SKILL.md` of `overview`. Agents get that skill once you have edited it.\n\
         3. **Replace this page**, which is `{PAGE_FILE}`.\n"
    );
    let body =
        format!("# {title}\n\nSay here what the skills of this bundle are for, and which to use when.\n");
    vec![
        (DASHBOARD_FILE, dashboard),
        (PAGE_FILE, page),
        (SKILL_FILE, skill_text(STARTER_NAME, &format!("Explains what the {title} skills are for."), &body)),
    ]
}

/// A folder made by hand can have any name, but agents accept only this form.
fn valid_name(name: &str) -> String {
    let words: Vec<String> = name
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect();
    if words.is_empty() { "skill".to_owned() } else { words.join("-") }
}

fn skill_text(name: &str, description: &str, body: &str) -> String {
    let name = valid_name(name);
    format!("---\nname: {}\ndescription: {}\n---\n\n{body}", yaml::scalar(&name), yaml::quoted(description))
}
