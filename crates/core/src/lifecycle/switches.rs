//! Enabling and disabling, which only write and remove markers.

use std::collections::BTreeSet;
use std::path::Path;

use crate::agents::Agent;
use crate::disk::layout::{DISABLED, PROJECT_ONLY, anyway_for, disabled_for};
use crate::disk::plan::Plan;
use crate::error::{Error, Result};
use crate::library::impact;
use crate::library::markers::Markers;
use crate::library::model::{Inventory, SkillStatus, split_id};
use crate::library::needs::Need;
use crate::library::resolve::Item;
use crate::plans::Proposal;
use crate::plans::markers::{remove_marker, set_marker};
use crate::stamp;
use crate::words::listed;

pub(crate) fn disable(proposal: &mut Proposal, ids: &[impl AsRef<str>], reason: Option<&str>) -> Result<()> {
    let inventory = proposal.inventory;
    let items = inventory.resolve_all(ids)?;
    let content = content(proposal.now, reason);
    let mut changed = Vec::new();
    for item in &items {
        let markers: Vec<_> = item.markers().all(DISABLED).collect();
        if markers.is_empty() || !content.is_empty() {
            let place = item.markers().place(item.path(), DISABLED);
            if markers.contains(&place.as_path()) {
                proposal.plan.remove_file(&place)?;
            }
            proposal.plan.create_file(&place, content.as_str())?;
            changed.push(item.id());
        }
    }
    let going_off: Vec<Item> = items.iter().copied().filter(|item| inventory.is_enabled(item.id())).collect();
    if !going_off.is_empty() {
        proposal.impact = impact::of_losing(inventory, &going_off).among_enabled(inventory);
    }
    summarise(proposal, &items, &changed, "Disabled");
    Ok(())
}

/// With `with_needs`, also enables everything that the items require.
pub(crate) fn enable(proposal: &mut Proposal, ids: &[impl AsRef<str>], with_needs: bool) -> Result<()> {
    let inventory = proposal.inventory;
    let mut items = inventory.resolve_all(ids)?;
    let needed = switched_off_needs(inventory, &items);
    if with_needs {
        items.extend(needed);
    } else {
        proposal.needs = needed.iter().map(|item| item.id().to_owned()).collect();
    }
    let mut changed = Vec::new();
    for item in items.iter().filter(|item| item.markers().is_disabled()) {
        remove_marker(&mut proposal.plan, *item, DISABLED)?;
        changed.push(item.id());
    }
    let named = ids_of(&items);
    proposal.notes.extend(items.iter().filter_map(|item| why_still_off(inventory, &named, *item)));
    // Whoever enables a bundle that is on already, perhaps by its tag, may have meant its skills.
    for bundle in items.iter().filter(|item| matches!(item, Item::Bundle(_)) && !item.markers().is_disabled())
    {
        let off = bundle.skills(inventory).iter().filter(|it| it.switched_off && !named.contains(&*it.id));
        let off = Vec::from_iter(off.map(|skill| &skill.id));
        proposal.notes.extend(
            (!off.is_empty())
                .then(|| format!("what was switched off separately stays off: {}", listed(&off))),
        );
    }
    for item in &items {
        let agents: Vec<String> = item.markers().agents_off().collect();
        proposal.notes.extend((!agents.is_empty()).then(|| {
            format!(
                "`{}` stays off for {}, because it was switched off there separately",
                item.id(),
                listed(&agents)
            )
        }));
    }
    summarise(proposal, &items, &changed, "Enabled");
    Ok(())
}

/// Switches for one agent. `.disabled` still wins.
pub(crate) fn switch_for(
    proposal: &mut Proposal,
    ids: &[impl AsRef<str>],
    agent: &Agent,
    is_on: bool,
    reason: Option<&str>,
) -> Result<()> {
    let (inventory, marker) = (proposal.inventory, disabled_for(&agent.id));
    let items = inventory.resolve_all(ids)?;
    let changed: Vec<Item> =
        items.iter().copied().filter(|item| item.markers().has(&marker) == is_on).collect();
    for item in &changed {
        if is_on {
            remove_marker(&mut proposal.plan, *item, &marker)?;
        } else {
            proposal
                .plan
                .create_file(&item.markers().place(item.path(), &marker), content(proposal.now, reason))?;
        }
    }
    if is_on {
        let named = ids_of(&items);
        let still_off = |item: &Item| {
            let bundle = inventory.bundle(split_id(item.id()).0)?;
            let reason = match inventory.is_enabled(item.id()) {
                false => "it is disabled for every agent".to_owned(),
                true if bundle.off_for.contains(&agent.id) && !named.contains(bundle.id.as_str()) => {
                    format!("its bundle `{}` is disabled for that agent", bundle.id)
                }
                true => return None,
            };
            Some(format!("`{}` is still off for {}, because {reason}", item.id(), agent.name))
        };
        proposal.notes.extend(items.iter().filter_map(still_off));
    } else if changed.iter().any(|item| inventory.is_enabled(item.id())) {
        proposal.impact = impact::of_losing(inventory, &changed).among_enabled(inventory);
        proposal
            .impact
            .required
            .retain(|id| inventory.skill(id).is_none_or(|skill| inventory.is_on_for(skill, &agent.id)));
    }
    summarise(
        proposal,
        &items,
        &Vec::from_iter(changed.iter().map(|item| item.id())),
        if is_on { "Enabled" } else { "Disabled" },
    );
    proposal.summary += &format!(" for {}", agent.name);
    Ok(())
}

/// Gives parts to an agent although it cannot keep to their limits, or takes that back.
pub(crate) fn allow_for(
    proposal: &mut Proposal,
    ids: &[impl AsRef<str>],
    agent: &Agent,
    is_allowed: bool,
) -> Result<()> {
    let (items, marker) = (proposal.inventory.resolve_all(ids)?, anyway_for(&agent.id));
    for item in &items {
        // Allowing it would otherwise report success and give the agent nothing.
        if is_allowed && item.markers().has(&disabled_for(&agent.id)) {
            remove_marker(&mut proposal.plan, *item, &disabled_for(&agent.id))?;
        }
        match (item, is_allowed) {
            (Item::Part(_), _) if item.markers().has(&marker) == is_allowed => {}
            (Item::Part(_), true) => {
                proposal.plan.create_file(&item.markers().place(item.path(), &marker), "")?
            }
            (Item::Part(_), false) => remove_marker(&mut proposal.plan, *item, &marker)?,
            _ => {
                let message =
                    format!("`{}` is a skill or bundle, and only a part can be held back", item.id());
                return Err(
                    Error::state(message).with_help("name each subagent, hook or server that you mean")
                );
            }
        }
    }
    proposal.ids = items.iter().map(|item| item.id().to_owned()).collect();
    let ids = listed(&proposal.ids);
    proposal.summary = match is_allowed {
        true => format!("Allowed {ids} in {}, also without the limits that it cannot keep to", agent.name),
        false => format!("Allowed {ids} in {} only with all limits kept", agent.name),
    };
    Ok(())
}

/// Limits skills or bundles to the projects that use them, or makes them available everywhere again.
pub(crate) fn set_project_only(
    proposal: &mut Proposal,
    ids: &[impl AsRef<str>],
    is_only: bool,
) -> Result<()> {
    let items = proposal.inventory.resolve_all(ids)?;
    items.iter().try_for_each(|item| set_marker(&mut proposal.plan, *item, PROJECT_ONLY, is_only))?;
    proposal.ids = items.iter().map(|item| item.id().to_owned()).collect();
    let bundles = items.iter().filter_map(|item| proposal.inventory.bundle(split_id(item.id()).0));
    let named = ids_of(&items);
    let held = BTreeSet::from_iter(
        bundles
            .filter(|bundle| !is_only && bundle.project_only && !named.contains(bundle.id.as_str()))
            .map(|bundle| &bundle.id),
    );
    proposal
        .notes
        .extend(held.into_iter().map(|id| format!("the bundle `{id}` is still limited to projects")));
    proposal.summary = match is_only {
        true => format!("Limited {} to projects", listed(&proposal.ids)),
        false => format!("Made {} available everywhere", listed(&proposal.ids)),
    };
    Ok(())
}

/// Copies the switches and tags of the bundle that a skill is leaving, with any reasons, to the skill's new
/// `folder`. Moving a skill then never switches it on.
pub(super) fn inherit(plan: &mut Plan, bundle: &Markers, folder: &Path, is_link: bool) -> Result<()> {
    let own = if is_link { Markers::of_link(folder) } else { Markers::default() };
    for (name, marker) in bundle.inherited() {
        let place = own.place(folder, name);
        if !plan.exists(&place) {
            plan.create_file(&place, plan.content(marker).unwrap_or_default())?;
        }
    }
    Ok(())
}

/// What a bundle's switches mean for skills that come into it. `verb` says how they came: "moved".
pub(super) fn notes_on_entering(inventory: &Inventory, bundle: &str, verb: &str) -> Vec<String> {
    let Some(bundle) = inventory.bundle(bundle) else { return Vec::new() };
    let agents = Vec::from_iter(bundle.off_for.iter().map(String::as_str)).join(", ");
    let effects = [
        (!bundle.enabled, "disabled".to_owned(), "off".to_owned()),
        (!agents.is_empty(), format!("disabled for {agents}"), format!("off for {agents}")),
        (bundle.project_only, "limited to projects".to_owned(), "limited to projects too".to_owned()),
        (bundle.manual_only, "manual-only".to_owned(), "manual-only too".to_owned()),
    ];
    let held = effects.into_iter().filter(|(holds, ..)| *holds);
    held.map(|(_, state, effect)| format!("`{}` is {state}, so what was {verb} there is {effect}", bundle.id))
        .collect()
}

/// Without a reason a marker is empty, so that git merges it.
fn content(now: jiff::Timestamp, reason: Option<&str>) -> String {
    let reason = reason.map(str::trim).filter(|reason| !reason.is_empty());
    reason.map(|reason| format!("{}\n{reason}\n", stamp::iso(now))).unwrap_or_default()
}

fn summarise(proposal: &mut Proposal, items: &[Item], changed: &[&str], verb: &str) {
    proposal.ids = items.iter().map(|item| item.id().to_owned()).collect();
    proposal.summary = match changed {
        [] => format!("Already {}: {}", verb.to_lowercase(), listed(&proposal.ids)),
        changed => format!("{verb} {}", listed(changed)),
    };
}

fn ids_of<'a>(items: &[Item<'a>]) -> BTreeSet<&'a str> {
    items.iter().map(|item| item.id()).collect()
}

fn why_still_off(inventory: &Inventory, enabled: &BTreeSet<&str>, item: Item) -> Option<String> {
    let bundle = inventory.bundle(split_id(item.id()).0)?;
    if !bundle.enabled && !enabled.contains(bundle.id.as_str()) {
        return Some(format!("`{}` is still off, because its bundle `{}` is disabled", item.id(), bundle.id));
    }
    let Item::Skill(skill) = item else { return None };
    let reason = match skill.status {
        SkillStatus::Draft => "is not given to any agent until it is set up".to_owned(),
        SkillStatus::Starter => "is not given to any agent until you edit it".to_owned(),
        SkillStatus::Unreadable => "is not given to any agent until its SKILL.md can be read".to_owned(),
        SkillStatus::Ready => return None,
    };
    Some(format!("`{}` {reason}", skill.id))
}

/// The switches that must also go on for every requirement of `items` to be met, transitively.
fn switched_off_needs<'a>(inventory: &'a Inventory, items: &[Item<'a>]) -> Vec<Item<'a>> {
    let needs_of = |item: Item<'a>| -> Vec<&'a Need> {
        match item {
            Item::Skill(skill) => inventory.needs_of(skill).collect(),
            Item::Part(_) => Vec::new(),
            Item::Bundle(bundle) => {
                let coming_on = item
                    .skills(inventory)
                    .iter()
                    .filter(|skill| !skill.switched_off || skill.is_bundle_root());
                coming_on.flat_map(|skill| &skill.needs).chain(&bundle.needs).collect()
            }
        }
    };
    let mut seen = ids_of(items);
    let own_bundles: BTreeSet<&str> = items.iter().map(|item| split_id(item.id()).0).collect();
    let (mut pending, mut found) = (items.to_vec(), Vec::new());
    while let Some(item) = pending.pop() {
        for need in needs_of(item).into_iter().filter(|need| need.required) {
            let is_coming_on = |id: &&String| inventory.is_enabled(id) || seen.contains(id.as_str());
            let Some(provider) = need.providers.iter().find(is_coming_on).or(need.providers.first()) else {
                continue;
            };
            // An item's own bundle being off is said in a note, not as something that it requires.
            let bundle = inventory
                .item(split_id(provider).0)
                .filter(|bundle| bundle.markers().is_disabled() && !own_bundles.contains(bundle.id()));
            for next in
                inventory.item(provider).into_iter().chain(bundle).filter(|next| seen.insert(next.id()))
            {
                pending.push(next);
                found.extend(next.markers().is_disabled().then_some(next));
            }
        }
    }
    found
}
