//! What skills and parts cost of an agent's context: in every conversation, and when one is used.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::lists::{Given, List, Offered, SkillTexts};
use super::part_costs::{self, ENTRY_PUNCTUATION, length};
use crate::disk::layout::file_name;
use crate::library::model::{Inventory, Skill};
use crate::library::parts::item::{Part, PartKind};
use crate::settings::LibrarySettings;
use crate::words::count;

const CHARACTERS_PER_TOKEN: u32 = 4;

/// An amount of context.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Cost {
    /// The exact number of characters.
    pub characters: u32,
    /// The number of tokens, estimated at four characters each.
    pub tokens: u32,
}

/// What one skill, one part, or the skills of one bundle cost.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct ItemCost {
    /// Its id.
    pub id: String,
    /// Whether it is enabled. A bundle's cost counts its enabled skills or, while it is off, those that
    /// enabling it would turn on.
    pub enabled: bool,
    /// What is always loaded: its name and description unless it is manual-only, or all of a rule that always holds.
    pub listing: Cost,
    /// Its instructions, which are loaded when it is used.
    pub invoked: Cost,
}

/// What one agent loads in every conversation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct AgentCost {
    /// The agent's id.
    pub agent: String,
    /// The agent's name.
    pub name: String,
    /// How many of this library's skills it lists.
    pub skills: u32,
    /// Their entries in its list.
    pub listing: Cost,
    /// The characters that it has room for in that list, where a limit is known.
    pub budget: Option<u32>,
    /// What the library's parts add to every conversation.
    pub parts: PartsCost,
    /// How many entries of the list come from outside the library.
    pub outside: u32,
    /// The length of those entries.
    pub outside_listing: Cost,
    /// What the agent's built-in skills take of the list.
    pub built_in: Cost,
    /// The whole list, with any commands in it. This is what counts against the budget.
    pub counted: Cost,
    /// That, with subagents and rules, which the agent lists apart.
    pub total: Cost,
    /// The projects in which the list is longer.
    pub projects: Vec<ProjectCost>,
}

/// One agent's list of skills in one project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct ProjectCost {
    /// The name of the project's folder.
    pub name: String,
    /// That folder.
    pub path: PathBuf,
    /// The whole list there.
    pub counted: Cost,
}

/// What the library's parts add to every conversation of one agent. Hooks add nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct PartsCost {
    /// How many commands its model is offered.
    pub commands: u32,
    /// How many subagents its model is offered.
    pub subagents: u32,
    /// How many rules it loads, or points its model to.
    pub rules: u32,
    /// The names and descriptions of all those, and the whole text of the rules that it always loads.
    pub listing: Cost,
    /// How many MCP servers it gets. Only a running server tells what its tools cost, so none is counted.
    pub uncounted_servers: u32,
}

/// One hook of an enabled bundle.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct HookUse {
    /// The id of its bundle.
    pub bundle: String,
    /// The matcher that limits when it runs.
    pub matcher: Option<String>,
    /// What it runs.
    pub action: String,
    /// Whether agents have it yet.
    pub approved: bool,
}

/// What the library costs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Budget {
    /// The connected agents.
    pub agents: Vec<AgentCost>,
    /// The cost of each bundle, the highest first.
    pub bundles: Vec<ItemCost>,
    /// The cost of each skill, the highest first.
    pub skills: Vec<ItemCost>,
    /// The cost of each command, subagent and rule, the highest first.
    pub parts: Vec<ItemCost>,
    /// The hooks, grouped by event.
    pub hooks: BTreeMap<String, Vec<HookUse>>,
}

impl Budget {
    /// In words, the list that is furthest over its budget, with the share of it that it takes.
    pub(crate) fn worst_overrun(&self) -> Option<(f64, String)> {
        let loads = self.agents.iter().filter_map(|agent| Some((agent.load()?, &agent.name)));
        let ((load, project), agent) =
            loads.filter(|((load, _), _)| *load > 1.0).max_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
        let place = project.map(|project| format!(" in the project {}", project.name)).unwrap_or_default();
        Some((
            load,
            format!("the list of skills takes {:.0}% of the budget of {agent}{place}", (load * 100.0).ceil()),
        ))
    }
}

impl Cost {
    fn of(characters: u32) -> Self {
        Self { characters, tokens: characters.div_ceil(CHARACTERS_PER_TOKEN) }
    }
}

impl PartsCost {
    fn of(list: &List, given: &[Given<Part>], servers: usize) -> Self {
        let cost = |it: &Given<Part>| Some((it.item.kind, part_costs::in_agent(list, it.item, it.name)?));
        let loaded = Vec::from_iter(given.iter().filter_map(cost));
        let number = |kind| count(loaded.iter().filter(|(own, _)| *own == kind).count());
        Self {
            commands: number(PartKind::Command),
            subagents: number(PartKind::Subagent),
            rules: number(PartKind::Rule),
            listing: Cost::of(loaded.iter().map(|(_, length)| *length).fold(0, u32::saturating_add)),
            uncounted_servers: count(servers),
        }
    }
}

impl AgentCost {
    /// The largest share of its budget that the list takes, and the project in which it does if that is larger there.
    fn load(&self) -> Option<(f64, Option<&ProjectCost>)> {
        let (budget, everywhere) = (f64::from(self.budget?), self.counted.characters);
        let largest = self.projects.iter().max_by_key(|project| project.counted.characters);
        let project = largest.filter(|_| f64::from(everywhere) <= budget);
        Some((f64::from(project.map_or(everywhere, |project| project.counted.characters)) / budget, project))
    }

    /// `servers` has an agent's id once for each server that it gets.
    fn of(list: &List, offered: &Offered, all: &[List], servers: &[String]) -> Self {
        let sum = |lengths: &mut dyn Iterator<Item = u32>| lengths.fold(0, u32::saturating_add);
        let of_kind = |is_command| {
            list.entries.values().filter(move |it| it.is_command == is_command).map(|it| it.length)
        };
        let parts =
            PartsCost::of(list, &offered.parts, servers.iter().filter(|id| **id == list.agent.id).count());
        let apart = parts.listing.characters.saturating_sub(sum(&mut of_kind(true)));
        let in_project = |other: &List| {
            let path = other
                .project
                .filter(|_| other.agent.id == list.agent.id && other.length() > list.length())?;
            Some(ProjectCost {
                name: file_name(path),
                path: path.to_owned(),
                counted: Cost::of(other.length()),
            })
        };
        Self {
            agent: list.agent.id.clone(),
            name: list.agent.name.clone(),
            skills: count(of_kind(false).count()),
            listing: Cost::of(sum(&mut of_kind(false))),
            budget: list.format.budget,
            parts,
            outside: count(list.outside.len()),
            outside_listing: Cost::of(sum(&mut list.outside.iter().copied())),
            built_in: Cost::of(list.format.built_in),
            counted: Cost::of(list.length()),
            total: Cost::of(sum(&mut [list.length(), apart, list.outside_subagents].into_iter())),
            projects: all.iter().filter_map(in_project).collect(),
        }
    }
}

/// The lengths of one skill's texts, in characters.
struct SkillLengths<'a> {
    skill: &'a Skill,
    listing: u32,
    body: u32,
}

/// `lists` has one list for each of `offers`, and `servers` an agent's id once for each server that it gets.
pub(crate) fn of(
    inventory: &Inventory,
    settings: &LibrarySettings,
    texts: &SkillTexts,
    (offers, lists): (&[Offered], &[List]),
    servers: &[String],
) -> Budget {
    let lengths = Vec::from_iter(inventory.skills.iter().filter_map(|skill| {
        let entry = ENTRY_PUNCTUATION
            + length(&skill.name)
            + length(skill.description.as_deref().unwrap_or_default());
        let listing = if inventory.is_manual(skill) { 0 } else { entry };
        Some(SkillLengths { skill, listing, body: texts.get(skill.id.as_str())?.body_length })
    }));
    let total = |id: &str, enabled: bool, parts: &mut dyn Iterator<Item = &SkillLengths>| {
        let (listing, body) = parts.fold((0u32, 0u32), |(listing, body), item| {
            (listing.saturating_add(item.listing), body.saturating_add(item.body))
        });
        ItemCost { id: id.to_owned(), enabled, listing: Cost::of(listing), invoked: Cost::of(body) }
    };
    let of_bundle = |parts: &[SkillLengths]| {
        let bundle = inventory.bundle(&parts.first()?.skill.bundle)?;
        Some(total(
            &bundle.id,
            bundle.enabled,
            &mut parts.iter().filter(|item| !item.skill.switched_off || item.skill.is_bundle_root()),
        ))
    };
    let mut bundles: Vec<ItemCost> =
        lengths.chunk_by(|a, b| a.skill.bundle == b.skill.bundle).filter_map(of_bundle).collect();
    let mut skills: Vec<ItemCost> = lengths
        .iter()
        .map(|item| total(&item.skill.id, item.skill.enabled, &mut [item].into_iter()))
        .collect();
    let of_part = |part: &Part| {
        let (listing, invoked) = part_costs::of_part(inventory, part)?;
        let (listing, invoked) = (Cost::of(listing), Cost::of(invoked));
        Some(ItemCost { id: part.id.clone(), enabled: part.enabled, listing, invoked })
    };
    let mut parts: Vec<ItemCost> = inventory.parts.iter().filter_map(of_part).collect();
    [&mut bundles, &mut skills, &mut parts]
        .into_iter()
        .for_each(|items| items.sort_by_key(|item| std::cmp::Reverse(item.listing.characters)));

    let everywhere = lists.iter().zip(offers).filter(|(list, _)| list.project.is_none());
    let agents = everywhere.map(|(list, offered)| AgentCost::of(list, offered, lists, servers)).collect();
    let mut hooks: BTreeMap<String, Vec<HookUse>> = BTreeMap::new();
    for bundle in inventory.bundles.iter().filter(|bundle| bundle.enabled) {
        let approved = settings.approves_parts(bundle);
        for (_, hook) in &bundle.parts().components.hooks {
            let used = HookUse {
                bundle: bundle.id.clone(),
                matcher: hook.matcher.clone(),
                action: hook.action(),
                approved,
            };
            hooks.entry(hook.event.clone()).or_default().push(used);
        }
    }
    Budget { agents, bundles, skills, parts, hooks }
}
