//! `skillkeep list`

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Serialize;
use skillkeep_core::{Bundle, Inventory, NeedState, Part, PartKind, Problem, Result, Skill, SkillStatus};

use super::Context;
use crate::Exit;
use crate::args::Kind;
use crate::terminal::{BOLD, Cell, DIM, GREEN, PLAIN, YELLOW, cell, counted, listed, tilde};

#[derive(Serialize)]
struct Listing<'a> {
    skills: Vec<&'a Skill>,
    drafts: Vec<&'a Skill>,
    parts: Vec<&'a Part>,
    bundles: Vec<&'a Bundle>,
    problems: Vec<&'a Problem>,
}

/// What the user has asked to see.
struct Filter<'a> {
    /// With a query, the place of each id that it found.
    places: Option<HashMap<&'a str, usize>>,
    enabled: Option<bool>,
    kinds: &'a [Kind],
    /// With tags, the ids of the skills and bundles that have each.
    tagged: Vec<HashSet<&'a str>>,
}

impl Filter<'_> {
    fn is_empty(&self) -> bool {
        self.places.is_none() && self.enabled.is_none() && self.kinds.is_empty() && self.tagged.is_empty()
    }

    fn takes_skill(&self, skill: &Skill) -> bool {
        (self.kinds.is_empty() || self.kinds.contains(&Kind::Skill)) && self.takes(skill.enabled, &skill.id)
    }

    fn takes_part(&self, part: &Part) -> bool {
        (self.kinds.is_empty() || self.kinds.iter().any(|kind| part_kind(*kind) == Some(part.kind)))
            && self.takes(part.enabled, &part.id)
    }

    /// Without `--kind` a part does not bring in its bundle, since scripts rely on what a query gives here.
    fn takes_bundle(&self, inventory: &Inventory, bundle: &Bundle) -> bool {
        inventory.skills_of(&bundle.id).iter().any(|skill| self.takes_skill(skill))
            || match self.kinds {
                [] => self.takes(bundle.enabled, &bundle.id),
                _ => self.takes_part_of(inventory, bundle),
            }
    }

    fn takes_part_of(&self, inventory: &Inventory, bundle: &Bundle) -> bool {
        inventory.parts_of(&bundle.id).iter().any(|part| self.takes_part(part))
    }

    fn takes(&self, is_enabled: bool, id: &str) -> bool {
        let bundle = id.split('/').next().unwrap_or(id);
        self.enabled.is_none_or(|wanted| wanted == is_enabled)
            && self.tagged.iter().all(|ids| ids.contains(id) || ids.contains(bundle))
            && self.places.as_ref().is_none_or(|places| places.contains_key(id))
    }

    fn put_best_first<T>(&self, items: &mut [T], id: impl Fn(&T) -> &str) {
        if let Some(places) = &self.places {
            items.sort_by_cached_key(|item| places.get(id(item)).copied().unwrap_or(usize::MAX));
        }
    }
}

fn part_kind(kind: Kind) -> Option<PartKind> {
    match kind {
        Kind::Skill => None,
        Kind::Command => Some(PartKind::Command),
        Kind::Subagent => Some(PartKind::Subagent),
        Kind::Hook => Some(PartKind::Hook),
        Kind::Server => Some(PartKind::Server),
        Kind::Rule => Some(PartKind::Rule),
    }
}

pub fn run(
    context: &Context,
    query: &[String],
    enabled: Option<bool>,
    kinds: &[Kind],
    tags: &[String],
) -> Result<Exit> {
    let (keep, terminal) = (context.open()?, context.terminal);
    let inventory = keep.inventory()?;
    let query = query.join(" ");
    let places = (!query.trim().is_empty()).then(|| inventory.search(&query).into_iter().zip(0..).collect());
    let having = |tag: &String| {
        Ok(inventory.tags().remove(&inventory.known_tag(tag)?).into_iter().flatten().collect())
    };
    let filter = Filter { places, enabled, kinds, tagged: tags.iter().map(having).collect::<Result<_>>()? };
    let listing = Listing::of(&inventory, &filter);

    terminal.json_or(&listing, || {
        let is_shown = |bundle: &&Bundle| {
            filter.takes_bundle(&inventory, bundle) || filter.takes_part_of(&inventory, bundle)
        };
        let shown = Vec::from_iter(inventory.bundles.iter().filter(is_shown));
        if !filter.is_empty() && shown.is_empty() {
            return terminal.line(DIM, "No skill or part matches");
        }
        match filter.places {
            Some(_) => terminal.table(ranked_rows(&inventory, &filter, &shown)),
            None => terminal.table(shown.iter().flat_map(|bundle| rows(&inventory, &filter, bundle))),
        }
        terminal.line(DIM, listing.summary(shown.len()));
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

impl<'a> Listing<'a> {
    fn of(inventory: &'a Inventory, filter: &Filter) -> Self {
        let found = inventory.skills.iter().filter(|skill| filter.takes_skill(skill));
        let (mut drafts, mut skills): (Vec<&Skill>, Vec<&Skill>) =
            found.partition(|skill| skill.status == SkillStatus::Draft);
        let mut parts = Vec::from_iter(inventory.parts.iter().filter(|part| filter.takes_part(part)));
        let mut bundles =
            Vec::from_iter(inventory.bundles.iter().filter(|bundle| filter.takes_bundle(inventory, bundle)));
        filter.put_best_first(&mut skills, |skill| &skill.id);
        filter.put_best_first(&mut drafts, |draft| &draft.id);
        filter.put_best_first(&mut parts, |part| &part.id);
        filter.put_best_first(&mut bundles, |bundle| &bundle.id);
        let concerns_listed = |problem: &&Problem| match &problem.skill {
            _ if filter.is_empty() => true,
            Some(id) => skills.iter().any(|skill| skill.id == *id),
            None => bundles.iter().any(|bundle| bundle.id == problem.bundle),
        };
        let problems = inventory.problems.iter().filter(concerns_listed).collect();
        Self { skills, drafts, parts, bundles, problems }
    }

    /// "3 skills and 2 parts in 1 bundle, 0 off"
    fn summary(&self, bundles: usize) -> String {
        let off = self.skills.iter().filter(|skill| !skill.enabled).count()
            + self.parts.iter().filter(|part| !part.enabled).count();
        let skills =
            (!self.skills.is_empty() || self.parts.is_empty()).then(|| counted(self.skills.len(), "skill"));
        let parts = (!self.parts.is_empty()).then(|| counted(self.parts.len(), "part"));
        let contents = listed(&Vec::from_iter(skills.into_iter().chain(parts)));
        format!("{contents} in {}, {off} off", counted(bundles, "bundle"))
    }
}

/// A bundle's heading, its skills and its parts.
fn rows(inventory: &Inventory, filter: &Filter, bundle: &Bundle) -> Vec<Vec<Cell>> {
    let heading = match bundle.enabled {
        true => cell(BOLD, &bundle.id),
        false => cell(DIM, format!("{} (disabled)", bundle.id)),
    };
    let below = entries(inventory, filter, bundle).map(|entry| {
        let name = entry.id.split_once('/').map_or(entry.id, |(_, name)| name);
        entry.row(format!("  {name}"))
    });
    let is_one_skill = inventory.skills_of(&bundle.id).iter().any(|skill| skill.id == bundle.id);
    let tags = (!bundle.tags.is_empty() && !is_one_skill)
        .then(|| [cell(PLAIN, ""), cell(DIM, hashed(&bundle.tags))]);
    [[heading].into_iter().chain(tags.into_iter().flatten()).collect()].into_iter().chain(below).collect()
}

/// What a query found, whatever bundle it is in. A bundle has a row only if it was found itself.
fn ranked_rows(inventory: &Inventory, filter: &Filter, bundles: &[&Bundle]) -> Vec<Vec<Cell>> {
    let mut found = Vec::new();
    for bundle in bundles {
        let is_one_skill = inventory.skills_of(&bundle.id).iter().any(|skill| skill.id == bundle.id);
        let is_found = filter.kinds.is_empty() && filter.takes(bundle.enabled, &bundle.id);
        found.extend((is_found && !is_one_skill).then(|| Entry {
            id: &bundle.id,
            is_enabled: bundle.enabled,
            state: if bundle.enabled { cell(GREEN, "bundle, on") } else { cell(DIM, "bundle, off") },
            tags: hashed(&bundle.tags),
            description: bundle.description.as_deref(),
        }));
        found.extend(entries(inventory, filter, bundle));
    }
    filter.put_best_first(&mut found, |entry| entry.id);
    found.into_iter().map(|entry| (entry.id.to_owned(), entry)).map(|(id, entry)| entry.row(id)).collect()
}

/// What a row says of a skill, part or bundle.
struct Entry<'a> {
    id: &'a str,
    is_enabled: bool,
    state: Cell,
    tags: String,
    description: Option<&'a str>,
}

impl Entry<'_> {
    fn row(self, name: String) -> Vec<Cell> {
        let name = cell(if self.is_enabled { PLAIN } else { DIM }, name);
        let about = format!("{} {}", self.tags, self.description.unwrap_or_default());
        vec![name, self.state, cell(DIM, about.trim())]
    }
}

/// The bundle's skills and parts that pass the filter.
fn entries<'a>(
    inventory: &'a Inventory,
    filter: &'a Filter,
    bundle: &'a Bundle,
) -> impl Iterator<Item = Entry<'a>> {
    let skills = inventory.skills_of(&bundle.id).iter().filter(|skill| filter.takes_skill(skill));
    let parts = inventory.parts_of(&bundle.id).iter().filter(|part| filter.takes_part(part));
    let skills = skills.map(|skill| Entry {
        id: &skill.id,
        is_enabled: skill.enabled,
        state: state(skill, bundle),
        tags: hashed(&skill.tags),
        description: skill.description.as_deref(),
    });
    skills.chain(parts.map(|part| Entry {
        id: &part.id,
        is_enabled: part.enabled,
        state: part_state(part, bundle),
        tags: String::new(),
        description: part.description.as_deref(),
    }))
}

pub fn part_state(part: &Part, bundle: &Bundle) -> Cell {
    let is_manual = part.kind == PartKind::Command && (part.manual_only || bundle.manual_only);
    if part.enabled { on(part.project_only || bundle.project_only, is_manual) } else { cell(DIM, "off") }
}

fn on(is_project_only: bool, is_manual: bool) -> Cell {
    let (place, starter) = (
        if is_project_only { " in projects only" } else { "" },
        if is_manual { ", manual-only" } else { "" },
    );
    cell(GREEN, format!("on{place}{starter}"))
}

/// "#career #writing"
pub fn hashed(tags: &BTreeSet<String>) -> String {
    Vec::from_iter(tags.iter().map(|tag| format!("#{tag}"))).join(" ")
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
        _ => on(skill.project_only || bundle.project_only, skill.manual_only || bundle.manual_only),
    }
}
