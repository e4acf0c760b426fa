//! `skillkeep profile`

use serde_json::json;
use skillkeep_core::{Profile, Result};

use super::{Context, list};
use crate::Exit;
use crate::args::ProfileAction;
use crate::terminal::{BOLD, DIM, GREEN, PLAIN, YELLOW, cell, counted};

pub fn run(context: &Context, action: Option<ProfileAction>) -> Result<Exit> {
    match action.unwrap_or(ProfileAction::List) {
        ProfileAction::List => list(context),
        ProfileAction::Save { name, ids } => {
            context.change(|keep, options| keep.save_profile(&name, &ids, options))
        }
        ProfileAction::Apply { name } => apply(context, &name),
        ProfileAction::Delete { name } => context.change(|keep, options| keep.delete_profile(&name, options)),
    }
}

/// One switch that a profile would move.
struct Switch<'a> {
    id: &'a str,
    is_on: bool,
    /// Where, unless it is everywhere.
    place: String,
}

fn switches(profile: &Profile) -> impl Iterator<Item = Switch<'_>> {
    let sides = [
        (true, &profile.enables, &profile.enables_for, &profile.lets_everywhere, &profile.lets_agents_start),
        (false, &profile.disables, &profile.disables_for, &profile.keeps_to_projects, &profile.makes_manual),
    ];
    sides.into_iter().flat_map(|(is_on, everywhere, by_agent, outside_projects, for_models)| {
        let for_agents = by_agent.iter().map(|(agent, ids)| (format!(" for {agent}"), ids));
        let groups = [(String::new(), everywhere)].into_iter().chain(for_agents);
        let limits =
            [(" outside projects".to_owned(), outside_projects), (" for models".to_owned(), for_models)];
        groups.chain(limits).flat_map(move |(place, ids)| {
            ids.iter().map(move |id| Switch { id, is_on, place: place.clone() })
        })
    })
}

fn list(context: &Context) -> Result<Exit> {
    let (profiles, terminal) = (context.open()?.profiles()?, context.terminal);
    let state = |profile: &Profile| match &profile.error {
        Some(error) => cell(YELLOW, &error.message),
        None if profile.active => cell(GREEN, "active"),
        None => {
            let count = |is_on: bool| switches(profile).filter(|switch| switch.is_on == is_on).count();
            cell(DIM, format!("would switch {} on and {} off", count(true), count(false)))
        }
    };
    terminal.json_or(&json!({ "profiles": profiles }), || {
        terminal.table(profiles.iter().map(|profile| {
            vec![
                cell(BOLD, &profile.name),
                cell(PLAIN, counted(profile.skills as usize, "skill")),
                cell(DIM, list::hashed(&profile.tags.iter().cloned().collect())),
                state(profile),
            ]
        }));
        if profiles.is_empty() {
            terminal.line(
                PLAIN,
                "There are no profiles. Run `skillkeep profile save NAME` to save the current switches as one.",
            );
        }
    });
    Ok(Exit::Done)
}

/// A person sees the switches first. A script has `--dry-run` and `undo`.
fn apply(context: &Context, name: &str) -> Result<Exit> {
    let (terminal, options) = (context.terminal, context.options);
    let profiles = context.open()?.profiles()?;
    let in_any_case = || profiles.iter().find(|it| it.name.to_lowercase() == name.trim().to_lowercase());
    let named = profiles.iter().find(|profile| profile.name == name).or_else(in_any_case);
    let changing = named.filter(|profile| !profile.active && profile.error.is_none());
    if let Some(profile) = changing.filter(|_| !terminal.json && !options.dry_run) {
        terminal.table(switches(profile).map(|Switch { id, is_on, place }| {
            vec![
                if is_on { cell(GREEN, "  on") } else { cell(DIM, "  off") },
                cell(PLAIN, format!("{id}{place}")),
            ]
        }));
        if terminal.can_ask() && !options.consent && !terminal.confirm("Apply it?") {
            return Ok(Exit::Undecided);
        }
    }
    context.change(|keep, options| keep.apply_profile(name, options))
}
