//! What skills cost of an agent's context: in every conversation, and when one is used.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use serde::Serialize;

use crate::agents::Agent;
use crate::disk::text;
use crate::formats::frontmatter;
use crate::library::model::{Inventory, Skill, SkillStatus};
use crate::platform::Host;
use crate::settings::LibrarySettings;
use crate::words::count;

const CHARACTERS_PER_TOKEN: u32 = 4;
/// Each entry in an agent's list of skills also has a dash, a colon, two spaces and a line end.
const ENTRY_PUNCTUATION: u32 = 5;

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

/// What one skill or bundle costs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct ItemCost {
    /// Its id.
    pub id: String,
    /// Whether it is enabled. A bundle's cost counts its enabled skills or, while it is off, those that
    /// enabling it would turn on.
    pub enabled: bool,
    /// Its name and description, which are always loaded.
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
    /// Their names and descriptions.
    pub listing: Cost,
    /// The characters that it has room for, where that is known.
    pub budget: Option<u32>,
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
    /// The hooks, grouped by event.
    pub hooks: BTreeMap<String, Vec<HookUse>>,
}

impl Cost {
    fn of(characters: u32) -> Self {
        Self { characters, tokens: characters.div_ceil(CHARACTERS_PER_TOKEN) }
    }
}

/// A connected agent, with the name under which it loads each of its skills, by skill id.
type AgentSkills<'a> = (&'a Agent, HashMap<&'a str, &'a str>);

/// The lengths of one skill's texts, in characters.
struct SkillLengths<'a> {
    skill: &'a Skill,
    description: u32,
    /// The length of its description as each agent lists it, or `None` for an agent that leaves it out.
    listed: Vec<Option<u32>>,
    body: u32,
}

fn length(text: &str) -> u32 {
    count(text.chars().count())
}

impl<'a> SkillLengths<'a> {
    fn of(skill: &'a Skill, agents: &[AgentSkills]) -> Option<Self> {
        let content = text::read(&skill.file()?).ok()?;
        let fields = frontmatter::fields(&content);
        let description = length(skill.description.as_deref().unwrap_or_default());
        let listed =
            agents.iter().map(|(agent, _)| agent.adapter().listed_length(description, &fields)).collect();
        Some(Self { skill, description, listed, body: length(frontmatter::read(&content).1) })
    }

    fn listing(&self) -> u32 {
        ENTRY_PUNCTUATION + length(&self.skill.name) + self.description
    }
}

pub(crate) fn of(
    host: &Host,
    inventory: &Inventory,
    settings: &LibrarySettings,
    agents: &[AgentSkills],
) -> Budget {
    let lengths: Vec<SkillLengths> = inventory
        .skills
        .par_iter()
        .filter(|skill| skill.status == SkillStatus::Ready)
        .filter_map(|skill| SkillLengths::of(skill, agents))
        .collect();
    let total = |id: &str, enabled: bool, parts: &mut dyn Iterator<Item = &SkillLengths>| {
        let (listing, body) = parts.fold((0u32, 0u32), |(listing, body), item| {
            (listing.saturating_add(item.listing()), body.saturating_add(item.body))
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
    [&mut bundles, &mut skills]
        .into_iter()
        .for_each(|items| items.sort_by_key(|item| std::cmp::Reverse(item.listing.characters)));

    let of_agent = |(index, (agent, names)): (usize, &AgentSkills)| {
        let entry = |item: &SkillLengths| {
            Some(ENTRY_PUNCTUATION + length(names.get(item.skill.id.as_str())?) + item.listed[index]?)
        };
        let entries: Vec<u32> = lengths.iter().filter_map(entry).collect();
        AgentCost {
            agent: agent.id.clone(),
            name: agent.name.clone(),
            skills: count(entries.len()),
            listing: Cost::of(entries.into_iter().fold(0, u32::saturating_add)),
            budget: agent.adapter().listing_budget(host),
        }
    };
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
    Budget { agents: agents.iter().enumerate().map(of_agent).collect(), bundles, skills, hooks }
}
