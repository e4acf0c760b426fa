//! Taking more or less of a staged plugin, and pointing at what else an installed one has.

use std::collections::BTreeMap;

use skillkeep_core::{Error, ErrorCode, Report, Result, Skillkeep, Stage, StagedItem};

use super::Context;
use crate::progress;

/// Fewer disabled skills than this are not worth a hint.
const WORTH_SLIMMING: usize = 10;

/// Asks whether to add what the chosen skills use, until nothing more is wanted.
pub fn offer_needs(context: &Context, keep: &Skillkeep, mut stage: Stage) -> Result<Stage> {
    if context.options.consent {
        return Ok(stage);
    }
    let mut declined = Vec::new();
    loop {
        let mut chosen = BTreeMap::new();
        for item in &stage.items {
            let is_wanted = |one: &&skillkeep_core::Choosable| {
                let key = (item.name.clone(), one.id.clone());
                if one.chosen || one.needed_by.is_empty() || declined.contains(&key) {
                    return one.chosen;
                }
                let question = format!("{} uses {}. Install that too?", one.needed_by.join(", "), one.name);
                context.terminal.confirm(&question) || {
                    declined.push(key);
                    false
                }
            };
            let wanted = Vec::from_iter(item.choices.iter().filter(is_wanted));
            if wanted.iter().any(|one| !one.chosen) {
                chosen.insert(item.name.clone(), wanted.iter().map(|one| one.id.clone()).collect());
            }
        }
        if chosen.is_empty() {
            return Ok(stage);
        }
        stage = choose(context, keep, &stage, &chosen)?;
    }
}

/// The stage with only these skills and parts, and whether all that it has was in the old one.
pub fn narrowed(
    context: &Context,
    keep: &Skillkeep,
    stage: Stage,
    names: &[String],
) -> Result<(Stage, bool)> {
    if names.is_empty() {
        return Ok((stage, true));
    }
    let mut chosen = BTreeMap::from_iter(stage.items.iter().map(|item| (item.name.clone(), Vec::new())));
    for typed in names {
        let below =
            |item: &StagedItem| Some((item.name.clone(), typed.strip_prefix(&item.name)?.strip_prefix('/')?));
        let only = (stage.items.len() == 1).then(|| (stage.items[0].name.clone(), typed.as_str()));
        let (item, name) = stage.items.iter().find_map(below).or(only).ok_or_else(|| {
            Error::new(
                ErrorCode::InvalidInput,
                format!("`{typed}` does not say which plugin of the stage it is in"),
            )
            .with_help("write it as PLUGIN/NAME, or leave whole plugins out with --skip")
        })?;
        chosen.entry(item).or_default().push(name.to_owned());
    }
    let new = choose(context, keep, &stage, &chosen)?;
    let was_staged = |item: &StagedItem| {
        let mut old = stage.items.iter().filter(|old| old.name == item.name).flat_map(|old| &old.choices);
        old.all(|old| old.chosen || !item.choices.iter().any(|one| one.chosen && one.id == old.id))
    };
    let is_seen = new.items.iter().all(was_staged);
    Ok((new, is_seen))
}

fn choose(
    context: &Context,
    keep: &Skillkeep,
    stage: &Stage,
    chosen: &BTreeMap<String, Vec<String>>,
) -> Result<Stage> {
    progress::with_spinner(context.terminal, |progress| {
        keep.choose(&stage.stage, chosen, context.options, progress)
    })
}

/// After an install or update: how to get what it needs, and how to shed what is not used.
pub fn hint_at_more_and_less(context: &Context, report: &Report, items: &[StagedItem]) {
    let terminal = context.terminal;
    if terminal.json || report.dry_run {
        return;
    }
    if !report.needs.is_empty() {
        terminal.hint(format!("to get what it uses too, run `skillkeep enable {}`", report.needs.join(" ")));
    }
    for StagedItem { id, skills, .. } in items.iter().filter(|item| report.ids.contains(&item.id)) {
        let unused = skills.iter().filter(|skill| !skill.enabled).count();
        if unused < WORTH_SLIMMING || unused == skills.len() {
            continue;
        }
        terminal.hint(format!("`{id}` has {unused} disabled skills; `skillkeep slim {id}` takes them out"));
    }
}
