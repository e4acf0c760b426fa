//! `skillkeep list`

use serde::Serialize;
use skillkeep_core::{Bundle, NeedState, Problem, Result, Skill, SkillStatus};

use super::Context;
use crate::Exit;
use crate::terminal::{BOLD, Cell, DIM, GREEN, PLAIN, YELLOW, cell, counted, tilde};

#[derive(Serialize)]
struct Listing<'a> {
    skills: Vec<&'a Skill>,
    drafts: Vec<&'a Skill>,
    bundles: Vec<&'a Bundle>,
    problems: Vec<&'a Problem>,
}

pub fn run(context: &Context, query: &[String], enabled: Option<bool>) -> Result<Exit> {
    let (keep, terminal) = (context.open()?, context.terminal);
    let inventory = keep.inventory()?;
    let query = query.join(" ").to_lowercase();
    let words: Vec<&str> = query.split_whitespace().collect();
    let fits = |is_enabled: bool, id: &str, name: &str, description: Option<&str>| {
        let has_words = || {
            let text = format!("{id} {name} {}", description.unwrap_or_default()).to_lowercase();
            words.iter().all(|word| text.contains(word))
        };
        enabled.is_none_or(|wanted| wanted == is_enabled) && (words.is_empty() || has_words())
    };
    let skill_fits =
        |skill: &&Skill| fits(skill.enabled, &skill.id, &skill.name, skill.description.as_deref());
    let bundle_fits = |bundle: &&Bundle| {
        inventory.skills_of(&bundle.id).iter().any(|skill| skill_fits(&skill))
            || fits(bundle.enabled, &bundle.id, &bundle.title, None)
    };

    let (drafts, skills): (Vec<&Skill>, Vec<&Skill>) =
        inventory.skills.iter().filter(skill_fits).partition(|skill| skill.status == SkillStatus::Draft);
    let bundles: Vec<&Bundle> = inventory.bundles.iter().filter(bundle_fits).collect();
    let is_unfiltered = words.is_empty() && enabled.is_none();
    let concerns_listed = |problem: &&Problem| match &problem.skill {
        _ if is_unfiltered => true,
        Some(id) => skills.iter().any(|skill| skill.id == *id),
        None => bundles.iter().any(|bundle| bundle.id == problem.bundle),
    };
    let problems = inventory.problems.iter().filter(concerns_listed).collect();
    let listing = Listing { skills, drafts, bundles, problems };

    terminal.json_or(&listing, || {
        terminal.table(listing.bundles.iter().flat_map(|bundle| {
            let heading = vec![cell(
                if bundle.enabled { BOLD } else { DIM },
                format!("{}{}", bundle.id, if bundle.enabled { "" } else { " (disabled)" }),
            )];
            std::iter::once(heading).chain(
                inventory.skills_of(&bundle.id).iter().filter(skill_fits).map(|skill| row(skill, bundle)),
            )
        }));
        if !is_unfiltered && listing.bundles.is_empty() {
            return terminal.line(DIM, "No skill matches");
        }
        let off = listing.skills.iter().filter(|skill| !skill.enabled).count();
        terminal.line(
            DIM,
            format!(
                "{} in {}, {off} off",
                counted(listing.skills.len(), "skill"),
                counted(listing.bundles.len(), "bundle")
            ),
        );
        listing
            .problems
            .iter()
            .for_each(|problem| terminal.warning(format!("{}: {}", tilde(&problem.path), problem.message)));
        if inventory.bundles.is_empty() && inventory.problems.is_empty() {
            terminal.note(format!(
                "the library is empty; run `skillkeep install SOURCE` or `skillkeep setup personal/NAME`, or copy a plugin into {}",
                tilde(&keep.root().join("plugins"))
            ));
        }
    });
    Ok(Exit::Done)
}

fn row(skill: &Skill, bundle: &Bundle) -> Vec<Cell> {
    let name = skill.id.split_once('/').map_or(skill.id.as_str(), |(_, name)| name);
    vec![
        cell(if skill.enabled { PLAIN } else { DIM }, format!("  {name}")),
        state(skill, bundle),
        cell(DIM, skill.description.as_deref().unwrap_or_default()),
    ]
}

pub fn state(skill: &Skill, bundle: &Bundle) -> Cell {
    match skill.status {
        SkillStatus::Draft => cell(YELLOW, "needs setup"),
        _ if !skill.enabled => cell(DIM, "off"),
        SkillStatus::Starter => cell(YELLOW, "unedited starter"),
        SkillStatus::Unreadable => cell(YELLOW, "unreadable"),
        _ if skill
            .needs
            .iter()
            .chain(&bundle.needs)
            .any(|need| need.required && need.state != NeedState::Met) =>
        {
            cell(YELLOW, "on, lacks a dependency")
        }
        _ if skill.project_only || bundle.project_only => cell(GREEN, "on in projects only"),
        _ => cell(GREEN, "on"),
    }
}
