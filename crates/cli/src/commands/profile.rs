//! `skillkeep profile`

use serde_json::json;
use skillkeep_core::{Profile, Result};

use super::Context;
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

fn list(context: &Context) -> Result<Exit> {
    let (profiles, terminal) = (context.open()?.profiles()?, context.terminal);
    let state = |profile: &Profile| match &profile.error {
        Some(error) => cell(YELLOW, &error.message),
        None if profile.active => cell(GREEN, "active"),
        None => {
            cell(DIM, format!("would switch {} on and {} off", profile.enables.len(), profile.disables.len()))
        }
    };
    terminal.either(&json!({ "profiles": profiles }), || {
        terminal.table(profiles.iter().map(|profile| {
            vec![
                cell(BOLD, &profile.name),
                cell(PLAIN, counted(profile.skills as usize, "skill")),
                state(profile),
            ]
        }));
        if profiles.is_empty() {
            terminal.line(PLAIN, "No profiles. `skillkeep profile save NAME` saves what is enabled now.");
        }
    });
    Ok(Exit::Done)
}

/// A person sees the switches first. A script has `--dry-run` and `undo`.
fn apply(context: &Context, name: &str) -> Result<Exit> {
    let (terminal, options) = (context.terminal, context.options);
    let profiles = context.open()?.profiles()?;
    let changing =
        profiles.iter().find(|profile| profile.name == name && !profile.active && profile.error.is_none());
    if let Some(profile) = changing.filter(|_| !terminal.json && !options.dry_run) {
        let rows = [(GREEN, "  on", &profile.enables), (DIM, "  off", &profile.disables)].into_iter();
        terminal.table(rows.flat_map(|(style, word, ids)| {
            ids.iter().map(move |id| vec![cell(style, word), cell(PLAIN, id)])
        }));
        if terminal.can_ask() && !options.consent && !terminal.confirm("Apply it?") {
            return Ok(Exit::Undecided);
        }
    }
    context.change(|keep, options| keep.apply_profile(name, options))
}
