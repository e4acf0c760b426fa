//! `skillkeep sources` and `skillkeep search`

use serde_json::json;
use skillkeep_core::{DirectorySkill, ErrorCode, Found, KnownSource, Preferences, Result, Skillkeep};

use super::Context;
use crate::args::SourcesAction;
use crate::terminal::{Cell, DIM, GREEN, PLAIN, Terminal, YELLOW, cell, counted, local_time};
use crate::{Exit, progress};

/// How many matching skills are shown below a plugin, and how many parts.
const MEMBERS_SHOWN: usize = 3;

pub fn sources(context: &Context, keep: &Skillkeep, action: Option<SourcesAction>) -> Result<Exit> {
    let (terminal, options) = (context.terminal, context.options);
    let (verb, source) = match action {
        Some(SourcesAction::Add { source }) => (
            "Added",
            progress::with_spinner(terminal, |progress| keep.add_source(&source, options, progress))?,
        ),
        Some(SourcesAction::Remove { source }) => ("Removed", keep.remove_source(&source, options)?),
        Some(SourcesAction::Refresh { sources }) if !options.dry_run => {
            let refreshed =
                progress::with_spinner(terminal, |progress| keep.refresh_sources(&sources, progress))?;
            show(terminal, &refreshed);
            return Ok(if refreshed.iter().any(|source| source.error.is_some()) {
                Exit::Failed
            } else {
                Exit::Done
            });
        }
        _ => {
            show(terminal, &keep.sources()?);
            return Ok(Exit::Done);
        }
    };
    terminal.json_or(&json!({ "source": source, "dry_run": options.dry_run }), || {
        terminal.line(PLAIN, format!("{}{verb} {source}", if options.dry_run { "Dry run: " } else { "" }));
    });
    Ok(Exit::Done)
}

fn show(terminal: &Terminal, known: &[KnownSource]) {
    let (added, suggested): (Vec<&KnownSource>, Vec<&KnownSource>) =
        known.iter().partition(|source| source.added);
    terminal.json_or(&json!({ "sources": added, "suggested": suggested }), || {
        let own = added.iter().map(|source| {
            let fetched = source
                .fetched_at
                .as_deref()
                .map_or_else(|| "not fetched yet".to_owned(), |time| format!("fetched {}", local_time(time)));
            vec![
                cell(PLAIN, &source.source),
                cell(PLAIN, counted(source.offers as usize, "plugin")),
                cell(DIM, fetched),
            ]
        });
        let others = suggested.iter().map(|source| {
            vec![
                cell(DIM, &source.source),
                cell(DIM, "suggested"),
                cell(DIM, source.description.as_deref().unwrap_or_default()),
            ]
        });
        terminal.table(own.chain(others));
        added
            .iter()
            .filter_map(|source| source.error.as_ref())
            .for_each(|error| terminal.warning(&error.message));
    });
}

pub fn search(context: &Context, keep: &Skillkeep, query: &str) -> Result<Exit> {
    let (terminal, results) = (context.terminal, keep.search(query)?);
    let has_sources = keep.sources()?.iter().any(|source| source.added);
    let asks_directory = Preferences::load(&context.host)?.search_directory;
    // These do not wait for the directory.
    if !terminal.json {
        show_results(terminal, &results);
    }
    let answer = asks_directory
        .then(|| progress::with_spinner(terminal, |progress| keep.search_directory(query, progress)));
    let (listed, failure) = match answer.transpose() {
        Ok(listed) => (listed.unwrap_or_default(), None),
        Err(failure) if failure.code == ErrorCode::Cancelled => return Err(failure),
        Err(failure) => (Vec::new(), Some(failure)),
    };
    terminal.json_or(&json!({ "results": results, "directory": listed, "directory_error": failure }), || {
        show_directory(terminal, &listed);
        if let Some(failure) = &failure {
            terminal.warning(format!("skills.sh could not be searched: {}", failure.message));
        }
        let note = match (&results[..], &listed[..]) {
            ([], [_, ..]) => return,
            ([], []) if has_sources => {
                "nothing matches; run `skillkeep sources refresh` to download the sources' latest lists"
            }
            ([], []) if asks_directory && failure.is_none() && !query.trim().is_empty() => {
                "nothing on skills.sh matches; run `skillkeep sources` for other sources to search"
            }
            ([], []) => "you have not added a source to search yet; run `skillkeep sources` for suggestions",
            _ => "run `skillkeep install SOURCE --select NAME` to install one of these",
        };
        terminal.note(note);
        if results.is_empty() && !asks_directory {
            terminal.note(
                "to search the public directory too, run `skillkeep config set search-directory on`; your words are then sent to skills.sh",
            );
        }
    });
    Ok(Exit::Done)
}

/// The best match comes first, so a source may be named more than once.
fn show_results(terminal: &Terminal, results: &[Found]) {
    for from_one in results.chunk_by(|one, next| one.source == next.source) {
        terminal.line(DIM, &from_one[0].source);
        terminal.table(from_one.iter().flat_map(result_rows));
    }
}

/// The plugin, and below it the skills and parts of it that fit best.
fn result_rows(found: &Found) -> Vec<Vec<Cell>> {
    let offer = &found.offer;
    let row = |name: String, state: Cell, description: &Option<String>| {
        vec![cell(PLAIN, name), state, cell(DIM, description.as_deref().unwrap_or_default())]
    };
    let state = match found.installed {
        Some(_) if found.has_update => cell(YELLOW, "update available"),
        Some(_) => cell(GREEN, "installed"),
        None => cell(PLAIN, ""),
    };
    let skills = found.matching_skills.iter().take(MEMBERS_SHOWN).filter_map(|name| {
        offer.skills.iter().find(|skill| skill.name == *name).map(|skill| (name, &skill.description))
    });
    let parts =
        found.matching_parts.iter().take(MEMBERS_SHOWN).filter_map(|id| {
            offer.parts.iter().find(|part| part.id == *id).map(|part| (id, &part.description))
        });
    let mut rows = vec![row(format!("  {}", offer.name), state, &offer.description)];
    // A skill that is offered by itself is not repeated.
    let members = skills.chain(parts).filter(|member| *member != (&offer.name, &offer.description));
    rows.extend(members.map(|(name, description)| row(format!("    {name}"), cell(PLAIN, ""), description)));
    let more: usize = [&found.matching_skills, &found.matching_parts]
        .map(|matching| matching.len().saturating_sub(MEMBERS_SHOWN))
        .iter()
        .sum();
    rows.extend((more > 0).then(|| vec![cell(DIM, format!("    and {more} more"))]));
    rows
}

/// Each row ends in the command that installs the skill, which must not be cut short.
fn show_directory(terminal: &Terminal, listed: &[DirectorySkill]) {
    if listed.is_empty() {
        return;
    }
    terminal.line(DIM, "skills.sh");
    terminal.whole_table(listed.iter().map(
        |DirectorySkill { name, source, installs, installed, .. }| {
            let quote = if name.contains(' ') { "\"" } else { "" };
            let action = match installed {
                Some(_) => cell(GREEN, "installed"),
                None => cell(PLAIN, format!("skillkeep install {source} --select {quote}{name}{quote}")),
            };
            vec![cell(PLAIN, format!("  {name}")), cell(DIM, counted(*installs as usize, "install")), action]
        },
    ));
}
