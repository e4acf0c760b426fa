//! `skillkeep import`

use serde_json::json;
use skillkeep_core::{
    Acceptance, Decision, Error, ErrorCode, Importable, ImportablePart, ManagedPlugin, Outcome, Result,
    Skillkeep,
};

use super::{Context, install, name_clashes};
use crate::terminal::{DIM, PLAIN, Terminal, YELLOW, cell, counted, tilde};
use crate::{Exit, report};

/// `all` stands for the skills alone, as scripts that are older than parts expect.
pub fn run(
    context: &Context,
    keep: &Skillkeep,
    names: Vec<String>,
    all: bool,
    with_parts: bool,
    preferred: Vec<String>,
) -> Result<Exit> {
    if !names.is_empty() {
        return by_name(context, keep, &names, preferred);
    }
    let (terminal, found, parts) = (context.terminal, keep.importable()?, keep.importable_parts()?);
    if !all && !with_parts && !context.options.consent {
        let (managed, clashes) = (keep.managed_plugins(), keep.name_clashes(&found)?);
        let listing = json!({ "skills": found, "parts": parts, "managed": managed, "clashes": clashes });
        terminal.json_or(&listing, || {
            show(terminal, &found, &parts, &managed);
            // A person sees each difference with its question.
            clashes.iter().filter(|_| !terminal.can_ask()).for_each(|it| name_clashes::show(terminal, it));
        });
        keep.import_warnings().iter().for_each(|warning| terminal.warning(warning));
        let question =
            format!("Move {} into the library, and leave links behind?", counted(found.len(), "skill"));
        if found.is_empty() || !terminal.confirm(&question) {
            if !found.is_empty() {
                terminal.hint(
                    "run `skillkeep import --all` to import them all, or `skillkeep import NAME...` to choose",
                );
            }
            if !clashes.is_empty() {
                terminal.hint("add `--prefer ID` to give agents only one of the skills that share a name");
            }
            mention(terminal, &parts, false);
            let open = managed.iter().filter(|plugin| plugin.can_be_taken_over()).count();
            if open > 0 {
                terminal.hint(format!(
                    "run `skillkeep import --plugins` to review and take over {}",
                    counted(open, "plugin")
                ));
            }
            return Ok(Exit::Done);
        }
    }
    let skills = found.iter().filter(|_| all || !with_parts).map(|skill| &skill.id);
    let unchanged = parts.iter().filter(|part| with_parts && part.in_all).map(|part| &part.id);
    let ids: Vec<&String> = skills.chain(unchanged).collect();
    let exit = import(context, keep, &ids, preferred)?;
    mention(terminal, &parts, with_parts);
    Ok(exit)
}

/// Asks about each shared name that `preferred` does not settle. With nobody to ask, all its skills stay on.
fn import(
    context: &Context,
    keep: &Skillkeep,
    names: &[impl AsRef<str>],
    mut preferred: Vec<String>,
) -> Result<Exit> {
    let terminal = context.terminal;
    if terminal.can_ask() && !context.options.consent {
        for clash in keep.name_clashes(&keep.importable_among(names)?)? {
            if !clash.skills.iter().any(|skill| preferred.contains(&skill.id)) {
                name_clashes::show(terminal, &clash);
                preferred.extend(name_clashes::ask(terminal, &clash));
            }
        }
    }
    context.change(|keep, options| keep.import_preferring(names, &preferred, options))
}

/// A name that fits a skill or a part never means a plugin.
fn by_name(context: &Context, keep: &Skillkeep, names: &[String], preferred: Vec<String>) -> Result<Exit> {
    let managed = keep.managed_plugins();
    let mut plugins = Vec::from_iter(names.iter().filter(|name| managed.iter().any(|it| it.is_called(name))));
    if !plugins.is_empty() {
        let (skills, parts) = (keep.importable()?, keep.importable_parts()?);
        let others = Vec::from_iter(skills.iter().map(|it| &it.name).chain(parts.iter().map(|it| &it.name)));
        plugins.retain(|name| !others.contains(name));
    }
    match plugins[..] {
        [] => import(context, keep, names, preferred),
        _ if plugins.len() == names.len() => take_over(context, keep, &plugins),
        [plugin, ..] => Err(Error::new(
            ErrorCode::InvalidInput,
            format!("`{plugin}` is a plugin, which has a review, so it cannot be imported together with skills or parts"),
        )
        .with_help("name the plugins in one command, and the rest in another")),
    }
}

pub fn all_plugins(context: &Context, keep: &Skillkeep) -> Result<Exit> {
    let managed = keep.managed_plugins();
    keep.import_warnings().iter().for_each(|warning| context.terminal.warning(warning));
    for plugin in &managed {
        if let Some(reason) = &plugin.obstacle {
            context.terminal.warning(format!("`{}` is left out, because {reason}", plugin.id));
        }
    }
    let open = managed.iter().filter(|plugin| plugin.can_be_taken_over());
    take_over(context, keep, &Vec::from_iter(open.map(|plugin| &plugin.id)))
}

fn take_over(context: &Context, keep: &Skillkeep, names: &[&String]) -> Result<Exit> {
    match keep.take_over(names, context.options)? {
        Outcome::Done(done) => Ok(report::show(context.terminal, &done)),
        Outcome::Undecided(Decision::Review { stage, .. }) => {
            let stage = keep.review(&stage)?;
            let result = install::review_and_commit(context, keep, &stage, Acceptance::default());
            install::discarding_on_failure(context, keep, &stage, result)
        }
        Outcome::Undecided(decision) => {
            context.terminal.json_or(&decision, || report::show_decision(context.terminal, &decision));
            Ok(Exit::Undecided)
        }
    }
}

/// Says how to get the parts that have not been imported.
fn mention(terminal: &Terminal, parts: &[ImportablePart], has_taken_all: bool) {
    let unchanged = parts.iter().filter(|part| part.in_all).count();
    if unchanged > 0 && !has_taken_all {
        terminal.hint(format!("run `skillkeep import --parts` to import {}", counted(unchanged, "part")));
    }
    if parts.len() > unchanged {
        terminal.hint(format!(
            "`--parts` leaves out {}; `skillkeep import` says why, and `skillkeep import ID` takes one",
            counted(parts.len() - unchanged, "part")
        ));
    }
}

/// Not a table, which would cut a long reason short.
fn show_part(terminal: &Terminal, part: &ImportablePart) {
    let paths: Vec<String> = part.paths.iter().map(|path| tilde(path)).collect();
    terminal.line(PLAIN, format!("{}  {}", part.id, paths.join(", ")));
    if let Some(reason) = &part.obstacle {
        terminal.line(YELLOW, format!("  cannot be imported, because {reason}"));
    }
    if part.merges {
        terminal.line(DIM, format!("  the library already has an identical {}", part.kind.noun()));
    }
    part.changes.iter().for_each(|change| terminal.line(YELLOW, format!("  {change}")));
    part.notes.iter().for_each(|note| terminal.line(DIM, format!("  {note}")));
}

fn show_plugin(terminal: &Terminal, plugin: &ManagedPlugin) {
    let version = plugin.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    let origin =
        plugin.origin.as_ref().map(|it| format!(", from {}", tilde(it.as_ref()))).unwrap_or_default();
    terminal.line(PLAIN, format!("{}  plugin{version}, managed by {}{origin}", plugin.id, plugin.managed_by));
    if let Some(reason) = &plugin.obstacle {
        terminal.line(YELLOW, format!("  cannot be taken over, because {reason}"));
    }
    plugin.notes.iter().for_each(|note| terminal.line(DIM, format!("  {note}")));
}

fn show(terminal: &Terminal, found: &[Importable], parts: &[ImportablePart], managed: &[ManagedPlugin]) {
    let skills = found.iter().map(|skill| {
        let folders: Vec<String> = skill.paths.iter().filter_map(|path| path.parent()).map(tilde).collect();
        let remark = match (&skill.stays, &skill.origin) {
            _ if skill.merges => "the library already has an identical skill".to_owned(),
            (Some(reason), _) => format!("stays where it is, because {reason}"),
            (None, origin) => origin.as_ref().map(|origin| format!("from {origin}")).unwrap_or_default(),
        };
        vec![cell(PLAIN, &skill.id), cell(DIM, folders.join(", ")), cell(PLAIN, remark)]
    });
    terminal.table(skills);
    parts.iter().for_each(|part| show_part(terminal, part));
    managed.iter().filter(|it| it.taken_over_by.is_none()).for_each(|plugin| show_plugin(terminal, plugin));
    if found.is_empty() {
        terminal.note("there are no skills to import in your agents' folders");
    }
}
