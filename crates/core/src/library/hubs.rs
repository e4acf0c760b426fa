//! Hubs: one primary skill, and the extensions shown under it.

use std::collections::BTreeMap;

use super::model::{Inventory, Skill};
use crate::disk::layout::DASHBOARD_FILE;
use crate::formats::dashboard::Role;

/// Links extensions to their primaries, and reports what breaks the rules of ownership.
pub(super) fn assign(inventory: &mut Inventory) {
    let Inventory { skills, problems, .. } = inventory;
    let mut primaries: BTreeMap<String, usize> = BTreeMap::new();
    for position in 0..skills.len() {
        let skill = &skills[position];
        let Some(dashboard) = skill.dashboard.as_ref().filter(|dashboard| dashboard.role == Role::Primary)
        else {
            continue;
        };
        let hub = dashboard.hub.clone().unwrap_or_else(|| skill.bundle.clone());
        if let Some(owner) = primaries.get(&hub) {
            problems.push(skill.hub_problem(
                DASHBOARD_FILE,
                "id",
                format!("`hub.id`: the hub `{hub}` already has a primary, `{}`", skills[*owner].id),
            ));
        } else {
            primaries.insert(hub.clone(), position);
            skills[position].hub = Some(hub);
        }
    }

    let mut routes = BTreeMap::new();
    for position in 0..skills.len() {
        let skill = &skills[position];
        let Some(Role::Extension { extends, route }) =
            skill.dashboard.as_ref().map(|dashboard| &dashboard.role)
        else {
            continue;
        };
        let primary = extends.as_ref().and_then(|hub| primaries.get(hub)).map(|primary| &skills[*primary]);
        let violation = match (extends, primary) {
            (None, _) => Some("`hub.extends` is missing: an extension must name its hub".to_owned()),
            (Some(hub), None) => Some(format!("`hub.extends`: the hub `{hub}` has no primary")),
            (Some(_), Some(primary)) => claim_route(skill, primary, route.as_deref(), &mut routes).err(),
        };
        let key = if primary.is_some() { "routePrefix" } else { "extends" };
        problems.extend(violation.map(|message| skill.hub_problem(DASHBOARD_FILE, key, message)));
        skills[position].extends = primary.map(|primary| primary.id.clone());
    }
    name_bundles(inventory);
}

fn claim_route(
    extension: &Skill,
    primary: &Skill,
    route: Option<&str>,
    routes: &mut BTreeMap<(String, String), String>,
) -> Result<(), String> {
    let route = route
        .map(|route| route.trim_matches('/'))
        .ok_or("`hub.routePrefix` is missing: an extension needs one")?;
    if route.is_empty() || route.contains('/') {
        return Err(format!("`hub.routePrefix`: `{route}` must be one path segment"));
    }
    let tabs = primary.dashboard.iter().flat_map(|dashboard| &dashboard.tabs).map(|tab| tab.id.as_str());
    let pages =
        primary.pages.iter().map(|page| page.rsplit_once('.').map_or(page.as_str(), |(stem, _)| stem));
    if tabs.chain(pages).any(|taken| taken.eq_ignore_ascii_case(route)) {
        return Err(format!(
            "`hub.routePrefix`: `{route}` is already a tab or page of the primary, `{}`",
            primary.id
        ));
    }
    let owner =
        routes.entry((primary.id.clone(), route.to_lowercase())).or_insert_with(|| extension.id.clone());
    if *owner == extension.id {
        Ok(())
    } else {
        Err(format!("`hub.routePrefix`: `{route}` is already taken by `{owner}`"))
    }
}

/// The primary that stands for a bundle: the one whose hub has the bundle's name, or its only one.
pub(super) fn primary_of<'a>(inventory: &'a Inventory, bundle: &str) -> Option<&'a Skill> {
    let primaries: Vec<&Skill> =
        inventory.skills_of(bundle).iter().filter(|skill| skill.hub.is_some()).collect();
    let same_name = primaries.iter().find(|skill| skill.hub.as_deref() == Some(bundle));
    same_name.or(primaries.first().filter(|_| primaries.len() == 1)).copied()
}

fn name_bundles(inventory: &mut Inventory) {
    for position in 0..inventory.bundles.len() {
        let face = primary_of(inventory, &inventory.bundles[position].id);
        let Some(dashboard) = face.and_then(|skill| skill.dashboard.clone()) else { continue };
        let bundle = &mut inventory.bundles[position];
        bundle.title = dashboard.title.unwrap_or_else(|| bundle.title.clone());
        bundle.description = bundle.description.take().or(dashboard.subtitle);
        bundle.icon = dashboard.icon;
    }
}
