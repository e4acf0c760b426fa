//! The switch that keeps a model from starting a skill or command, which the user can still call by name.

use std::collections::BTreeSet;

use crate::disk::layout::MANUAL_ONLY;
use crate::error::{Error, Result};
use crate::library::impact;
use crate::library::model::split_id;
use crate::library::parts::item::PartKind;
use crate::library::resolve::Item;
use crate::plans::Proposal;
use crate::plans::markers::set_marker;
use crate::words::listed;

pub(crate) fn set(proposal: &mut Proposal, ids: &[impl AsRef<str>], is_manual: bool) -> Result<()> {
    let inventory = proposal.inventory;
    let items = inventory.resolve_all(ids)?;
    items.iter().try_for_each(|item| mark(proposal, *item, is_manual))?;
    proposal.ids = items.iter().map(|item| item.id().to_owned()).collect();
    let ids = listed(&proposal.ids);
    proposal.summary = match (is_manual, proposal.plan.is_empty()) {
        (true, false) => format!("Made {ids} manual-only"),
        (true, true) => format!("Already manual-only: {ids}"),
        (false, false) => format!("Let agents start {ids} by themselves"),
        (false, true) => format!("The manual-only switch is already off for {ids}"),
    };
    if is_manual {
        // A skill gets another one through the model, so for its dependents this is like switching it off.
        let changing =
            items.iter().filter(|it| inventory.is_enabled(it.id()) && !it.markers().has(MANUAL_ONLY));
        let changing = Vec::from_iter(changing.copied());
        if !changing.is_empty() {
            proposal.impact = impact::of_losing(inventory, &changing).among_enabled(inventory);
        }
        let skills = items.iter().flat_map(|item| item.skills(inventory));
        let hidden = Vec::from_iter(skills.filter(|skill| skill.is_for_model_only()).map(|skill| &skill.id));
        proposal.notes.extend((!hidden.is_empty()).then(|| {
            format!("nobody can start {} now, because of `user-invocable: false`", listed(&hidden))
        }));
        return Ok(());
    }
    let bundles = items.iter().filter_map(|item| inventory.bundle(split_id(item.id()).0));
    let held = bundles.filter(|bundle| bundle.manual_only && !proposal.ids.contains(&bundle.id));
    let held = BTreeSet::from_iter(held.map(|bundle| &bundle.id));
    proposal.notes.extend(held.into_iter().map(|id| format!("the bundle `{id}` is still manual-only")));
    let skills = items.iter().filter_map(|item| inventory.skill(item.id()));
    proposal.notes.extend(
        skills
            .filter(|skill| skill.says_it_is_manual())
            .map(|skill| format!("`{}` stays manual-only, because its own files say so", skill.id)),
    );
    Ok(())
}

pub(crate) fn mark(proposal: &mut Proposal, item: Item, is_manual: bool) -> Result<()> {
    match item {
        Item::Part(part) if part.kind != PartKind::Command => Err(Error::state(format!(
            "`{}` is one of a bundle's {}s, and only skills and commands can be manual-only",
            part.id,
            part.kind.noun()
        ))
        .with_help("disable it instead")),
        _ => set_marker(&mut proposal.plan, item, MANUAL_ONLY, is_manual),
    }
}
