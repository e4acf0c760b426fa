//! What is affected when skills go away, and the graph around one of them.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::dependencies::Names;
use super::model::{Inventory, Skill};
use super::needs::Need;
use super::resolve::Item;
use crate::disk::text;
use crate::formats::mentions::{self, Mention};

/// The skills and bundles that depend on some skills. Each list is sorted, and no id is in two of them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Impact {
    /// Skills that cannot do without them, directly or through one another.
    pub required: Vec<String>,
    /// Skills that use them, or one of the above, when it is there.
    pub optional: Vec<String>,
    /// Skills whose text names them.
    pub mentions: Vec<String>,
    /// Bundles whose manifest requires them. Their skills are in `required`.
    pub bundles: Vec<String>,
}

/// One line of the dependency graph: `from` depends on or mentions `to`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Edge {
    /// A skill's or bundle's id.
    pub from: String,
    /// An id, or the name as written if nothing has it.
    pub to: String,
    /// How strong the dependency is.
    pub kind: EdgeKind,
}

/// How one skill depends on another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EdgeKind {
    /// Declared as required.
    Required,
    /// Declared as optional.
    Optional,
    /// Named in the text.
    Mention,
}

impl Impact {
    /// Whether something would stop working.
    pub fn breaks_something(&self) -> bool {
        !self.required.is_empty() || !self.bundles.is_empty()
    }

    /// Whether nothing at all is affected.
    pub fn is_empty(&self) -> bool {
        !self.breaks_something() && self.optional.is_empty() && self.mentions.is_empty()
    }

    /// Only the dependents that are switched on.
    pub(crate) fn among_enabled(mut self, inventory: &Inventory) -> Self {
        for ids in [&mut self.required, &mut self.optional, &mut self.mentions, &mut self.bundles] {
            ids.retain(|id| inventory.is_enabled(id));
        }
        self
    }
}

/// The ids of the items, and of the skills in those that are bundles.
pub(crate) fn ids_within<'a>(inventory: &'a Inventory, items: &[Item<'a>]) -> BTreeSet<&'a str> {
    let skills = items.iter().flat_map(|item| item.skills(inventory)).map(|skill| skill.id.as_str());
    skills.chain(items.iter().map(|item| item.id())).collect()
}

/// The impact of disabling or removing `items`.
pub(crate) fn of_losing(inventory: &Inventory, items: &[Item]) -> Impact {
    let lost = ids_within(inventory, items);
    let mut impact = collect_dependents(inventory, &lost, |_, _| false);
    let names = Names::of(inventory);
    add_mentions(&mut impact, inventory, &lost, |skill, mention| {
        meaning(&names, skill, mention).iter().any(|id| lost.contains(id.as_str()))
    });
    impact
}

/// The impact of changing ids: whoever refers to something by a name that it will no longer have.
pub(crate) fn of_renaming(inventory: &Inventory, new_id: impl Fn(&str) -> String + Sync) -> Impact {
    let (before, after) = (Names::of(inventory), Names::after(inventory, &new_id));
    let new_home = |id: &str| super::model::split_id(&new_id(id)).0.to_owned();
    let is_cut = |holder: Item, need: &Need| {
        let providers = match holder {
            Item::Skill(skill) => after.providers(&need.name, &new_home(&skill.id)),
            _ => after.bundles_named(&need.name).to_vec(),
        };
        !need.providers.is_empty() && !need.providers.iter().any(|id| providers.contains(&new_id(id)))
    };
    let mut impact = collect_dependents(inventory, &BTreeSet::new(), is_cut);
    // A cycle leads back to what is being renamed, which is not its own dependent.
    let is_cut_itself = |skill: &Skill| skill.needs.iter().any(|need| is_cut(Item::Skill(skill), need));
    impact.required.retain(|id| new_id(id) == *id || inventory.skill(id).is_some_and(is_cut_itself));
    add_mentions(&mut impact, inventory, &BTreeSet::new(), |skill, mention| {
        let meant = meaning(&before, skill, mention);
        let still = skills_meant(&after, &new_home(&skill.id), mention);
        meant.iter().any(|id| *id != skill.id && !still.contains(&new_id(id)))
    });
    impact
}

/// The impact of items that have already been removed, given the names that they had.
pub(crate) fn of_missing(inventory: &Inventory, gone: &Names) -> Impact {
    let is_cut = |holder: Item, need: &Need| {
        need.providers.is_empty()
            && match holder {
                Item::Skill(skill) => !gone.providers(&need.name, &skill.bundle).is_empty(),
                _ => !gone.bundles_named(&need.name).is_empty(),
            }
    };
    collect_dependents(inventory, &BTreeSet::new(), is_cut)
}

/// Follows required dependencies outwards until nothing more breaks, which also ends cycles.
fn collect_dependents<'a>(
    inventory: &'a Inventory,
    lost: &BTreeSet<&'a str>,
    is_cut: impl Fn(Item, &Need) -> bool,
) -> Impact {
    let skills = inventory
        .skills
        .iter()
        .flat_map(|skill| skill.needs.iter().map(move |need| (Item::Skill(skill), need)));
    let bundles = inventory
        .bundles
        .iter()
        .flat_map(|bundle| bundle.needs.iter().map(move |need| (Item::Bundle(bundle), need)));
    let needs: Vec<(Item, &Need)> = skills.chain(bundles).collect();
    let is_unmet = |holder: Item, need: &Need, down: &BTreeSet<&str>| {
        let is_down = |id: &String| down.contains(id.as_str());
        is_cut(holder, need)
            || (need.providers.iter().any(is_down)
                && need.providers.iter().all(|id| is_down(id) || !inventory.is_enabled(id)))
    };

    let mut down = lost.clone();
    loop {
        let breaking = needs.iter().filter(|(holder, need)| {
            need.required && !down.contains(holder.id()) && is_unmet(*holder, need, &down)
        });
        let breaking: Vec<Item> = breaking.map(|(holder, _)| *holder).collect();
        if breaking.is_empty() {
            break;
        }
        down.extend(ids_within(inventory, &breaking));
    }
    let optional = needs.iter().filter(|(holder, need)| {
        !need.required && !down.contains(holder.id()) && is_unmet(*holder, need, &down)
    });
    let optional: BTreeSet<&str> = optional.map(|(holder, _)| holder.id()).collect();
    let broken = || down.difference(lost).map(|id| (*id).to_owned());
    Impact {
        required: broken().filter(|id| inventory.skill(id).is_some()).collect(),
        bundles: broken().filter(|id| inventory.skill(id).is_none()).collect(),
        optional: optional.into_iter().map(str::to_owned).collect(),
        mentions: Vec::new(),
    }
}

fn add_mentions(
    impact: &mut Impact,
    inventory: &Inventory,
    excluded: &BTreeSet<&str>,
    counts: impl Fn(&Skill, Mention) -> bool + Sync,
) {
    let listed: BTreeSet<&String> = impact.required.iter().chain(&impact.optional).collect();
    let is_listed = |id: &String| excluded.contains(id.as_str()) || listed.contains(id);
    let mentioning = inventory.skills.par_iter().filter(|skill| {
        !is_listed(&skill.id)
            && mentions::find(&text_of(skill)).into_iter().any(|mention| counts(skill, mention))
    });
    impact.mentions = mentioning.map(|skill| skill.id.clone()).collect();
}

pub(super) fn text_of(skill: &Skill) -> String {
    skill.file().and_then(|file| text::read(&file).ok()).unwrap_or_default()
}

fn meaning(names: &Names, skill: &Skill, mention: Mention) -> Vec<String> {
    skills_meant(names, &skill.bundle, mention)
}

/// The skills that a mention in the bundle `home` refers to. Most mentions refer to none.
fn skills_meant(names: &Names, home: &str, mention: Mention) -> Vec<String> {
    match mention {
        Mention::Qualified { plugin, skill } if !names.bundles_named(plugin).is_empty() => {
            names.skills_named(&format!("{plugin}:{skill}"), home)
        }
        Mention::Qualified { .. } => Vec::new(),
        Mention::Command(name) => names.skills_named(name, home),
        Mention::Sibling(name) => names.skills_named(&format!("{home}/{name}"), home),
    }
}

/// The ids of the skills that an enabled skill or bundle depends on or mentions, each with the strongest such tie.
pub(crate) fn relied_on(inventory: &Inventory) -> BTreeMap<String, EdgeKind> {
    let names = Names::of(inventory);
    let of_skill = |skill: &Skill| {
        let text = text_of(skill);
        let mentioned = mentions::find(&text).into_iter().flat_map(|mention| meaning(&names, skill, mention));
        Vec::from_iter(mentioned.filter(|id| *id != skill.id).map(|id| (id, EdgeKind::Mention)))
    };
    let mut ties: Vec<_> =
        inventory.skills.par_iter().filter(|skill| skill.enabled).flat_map_iter(of_skill).collect();
    let of_skills = inventory.skills.iter().filter(|skill| skill.enabled).flat_map(|skill| &skill.needs);
    let of_bundles =
        inventory.bundles.iter().filter(|bundle| bundle.enabled).flat_map(|bundle| &bundle.needs);
    for need in of_skills.chain(of_bundles) {
        let kind = if need.required { EdgeKind::Required } else { EdgeKind::Optional };
        let providers = need.providers.iter().filter_map(|id| inventory.item(id));
        ties.extend(providers.flat_map(|item| item.skills(inventory)).map(|skill| (skill.id.clone(), kind)));
    }
    // Of two entries for one id, the later stays.
    ties.sort_by_key(|(_, kind)| std::cmp::Reverse(*kind));
    ties.into_iter().collect()
}

/// The edges that start or end at `item`, the strongest for each pair.
pub(crate) fn neighbourhood(inventory: &Inventory, item: Item) -> Vec<Edge> {
    let declared = |from: &str, need: &Need| {
        let kind = if need.required { EdgeKind::Required } else { EdgeKind::Optional };
        let targets =
            if need.providers.is_empty() { std::slice::from_ref(&need.name) } else { &need.providers };
        targets.iter().map(|to| Edge { from: from.to_owned(), to: to.clone(), kind }).collect::<Vec<_>>()
    };
    let (names, within) = (Names::of(inventory), ids_within(inventory, &[item]));
    let of_skill = |skill: &Skill| {
        let text = text_of(skill);
        let mentioned = mentions::find(&text).into_iter().flat_map(|mention| meaning(&names, skill, mention));
        let mut edges: Vec<Edge> =
            mentioned.map(|to| Edge { from: skill.id.clone(), to, kind: EdgeKind::Mention }).collect();
        // A skill shows its bundle's needs as its own; elsewhere the bundle stands for its skills.
        let needs: Vec<&Need> = if item.id() == skill.id {
            inventory.needs_of(skill).collect()
        } else {
            skill.needs.iter().collect()
        };
        edges.extend(needs.into_iter().flat_map(|need| declared(&skill.id, need)));
        edges
    };
    let mut edges: Vec<Edge> = inventory.skills.par_iter().flat_map_iter(of_skill).collect();
    edges.extend(
        inventory
            .bundles
            .iter()
            .flat_map(|bundle| bundle.needs.iter().flat_map(|need| declared(&bundle.id, need))),
    );

    edges.retain(|edge| within.contains(edge.from.as_str()) != within.contains(edge.to.as_str()));
    for end in edges
        .iter_mut()
        .flat_map(|edge| [&mut edge.from, &mut edge.to])
        .filter(|end| within.contains(end.as_str()))
    {
        item.id().clone_into(end);
    }
    edges.sort();
    edges.dedup_by(|later, kept| (&later.from, &later.to) == (&kept.from, &kept.to));
    edges
}
