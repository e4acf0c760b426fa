//! `skillkeep watch`

use serde_json::json;
use skillkeep_core::{Error, ErrorCode, Overview, Result, Update};

use super::Context;
use crate::terminal::{DIM, PLAIN, Terminal, tilde};
use crate::{Exit, report};

pub fn run(context: &Context) -> Result<Exit> {
    if context.options.dry_run {
        return Err(Error::new(ErrorCode::InvalidInput, "`watch` has no dry run")
            .with_help("run `skillkeep scan --dry-run` to see what it would do now"));
    }
    let (keep, terminal) = (context.open()?, context.terminal);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime =
        runtime.map_err(|cause| Error::new(ErrorCode::State, format!("cannot start watching: {cause}")))?;
    runtime.block_on(async {
        let (mut watcher, mut warnings, mut problems, mut is_first) = (keep.watch(), Vec::new(), Vec::new(), true);
        loop {
            let update = watcher.next().await?;
            keep.take_notices().iter().for_each(|notice| terminal.warning(notice));
            problems = update.overview.as_deref().map_or(problems, problems_in);
            let errors = update.error.iter().map(|error| error.message.clone());
            let now: Vec<String> = errors.chain(update.polling.iter().map(|reason| format!("{reason}; checking every 10 seconds"))).chain(problems.clone()).collect();
            let has_news = is_first || now != warnings || !update.events.is_empty() || !update.changes.is_empty() || !update.notes.is_empty() || !update.importable.is_empty() || !update.updates.is_empty() || !update.updated.is_empty() || !update.unapproved.is_empty();
            if terminal.json && has_news {
                terminal.object(&json!({ "events": update.events, "changes": update.changes, "notes": update.notes, "importable": update.importable, "updates": update.updates, "updated": update.updated, "unapproved": update.unapproved, "warnings": now, "error": update.error }));
            } else if has_news {
                if is_first {
                    terminal.note(format!("watching {}; press Ctrl+C to stop", tilde(keep.root())));
                }
                now.iter().filter(|warning| !warnings.contains(*warning)).for_each(|warning| terminal.warning(warning));
                show(terminal, &update);
            }
            if terminal.is_closed() {
                return Ok(Exit::Done);
            }
            (warnings, is_first) = (now, false);
        }
    })
}

fn problems_in(overview: &Overview) -> Vec<String> {
    let of_agent = |agent: &skillkeep_core::Agent| {
        let conflicts = agent.conflicts.iter().map(|conflict| {
            format!("conflict between {} and {}: {}", agent.id, conflict.skill, conflict.message)
        });
        conflicts.chain(agent.error.iter().map(|error| format!("{}: {error}", agent.id))).collect::<Vec<_>>()
    };
    let problems = overview.inventory.problems.iter().filter(|problem| problem.skill.is_none());
    overview
        .agents
        .iter()
        .flat_map(of_agent)
        .chain(problems.map(|problem| format!("{}: {}", tilde(&problem.path), problem.message)))
        .collect()
}

fn show(terminal: &Terminal, update: &Update) {
    let time = jiff::Zoned::now().strftime("%H:%M:%S").to_string();
    let mounts = report::mount_lines(&update.changes).into_iter().map(|line| (DIM, line));
    let news = update
        .events
        .iter()
        .map(|event| event.headline())
        .chain(update.notes.clone())
        .chain(update.importable.iter().map(|path| {
            format!("{} is new; run `skillkeep import` to move it into the library", tilde(path))
        }))
        .chain(
            update
                .updates
                .iter()
                .map(|check| format!("{} has an update; run `skillkeep update` to review it", check.id)),
        )
        .chain(
            update
                .updated
                .iter()
                .map(|id| format!("{id} has updated itself; `skillkeep rollback {id}` takes that back")),
        )
        .chain(update.unapproved.iter().map(|id| {
            format!("the hooks or servers of {id} have changed; run `skillkeep approve` to review them")
        }))
        .map(|line| (PLAIN, line));
    mounts.chain(news).for_each(|(style, line)| terminal.line(style, format!("{time}  {line}")));
}
