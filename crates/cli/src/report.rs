//! Shows what a change did, and asks the questions that it raises.

use skillkeep_core::{Action, Change, Decision, Impact, Options, Outcome, Report, Result};

use crate::Exit;
use crate::terminal::{DIM, PLAIN, Terminal, cell, counted, local_time, tilde};

/// Runs a change, and runs it again with consent if it needs that and the user gives it.
pub fn with_consent(
    terminal: &Terminal,
    mut options: Options,
    change: impl Fn(Options) -> Result<Outcome>,
) -> Result<Exit> {
    let decision = match change(options)? {
        Outcome::Done(report) => return Ok(show(terminal, &report)),
        Outcome::Undecided(decision) => decision,
    };
    terminal.json_or(&decision, || show_decision(terminal, &decision));
    if terminal.confirm("Go ahead?") {
        options.consent = true;
        if let Outcome::Done(mut report) = change(options)? {
            // It has just been shown.
            report.impact = Impact::default();
            return Ok(show(terminal, &report));
        }
    }
    if !terminal.json {
        terminal.note("nothing was changed; add --yes to go ahead without being asked");
    }
    Ok(Exit::Undecided)
}

pub fn show_decision(terminal: &Terminal, decision: &Decision) {
    match decision {
        Decision::Dependents { dependents, impact, .. } => {
            terminal.line(
                PLAIN,
                format!(
                    "This would leave {} without a required dependency.",
                    dependents_counted(dependents.len())
                ),
            );
            show_impact(terminal, impact);
        }
        Decision::Delete { entries, .. } => {
            terminal
                .line(PLAIN, "This would permanently delete these archive entries, and cannot be undone:");
            terminal.table(entries.iter().map(|entry| {
                vec![
                    cell(PLAIN, format!("  {}", entry.item)),
                    cell(DIM, format!("archived {}", local_time(&entry.archived_at))),
                ]
            }));
        }
        Decision::Select { source, offers, .. } => {
            terminal.line(PLAIN, format!("{source} has {}:", counted(offers.len(), "plugin")));
            crate::review::offers(terminal, offers);
        }
        Decision::Mismatch { name, of, expected, actual, .. } => {
            terminal.line(PLAIN, format!("The {of} of {name} is not the expected one."));
            terminal.line(PLAIN, format!("  expected  {expected}"));
            terminal.line(PLAIN, format!("  actual    {actual}"));
        }
        Decision::Name { reason, .. } => {
            terminal.line(PLAIN, format!("It cannot be installed under this name: {reason}."))
        }
        Decision::Risk { findings, .. } => {
            terminal.line(PLAIN, format!("The risk scan found {}:", counted(findings.len(), "high risk")));
            crate::findings::show(terminal, findings);
        }
        Decision::Leftovers { files, .. } => {
            terminal.line(PLAIN, "This would remove or change these files, and keep a copy in the archive:");
            files.iter().for_each(|file| terminal.line(PLAIN, format!("  {}", tilde(file))));
        }
        Decision::Sources { sources, .. } => {
            terminal
                .line(PLAIN, "The project's lock file names sources that this library has not used before:");
            sources.iter().for_each(|source| terminal.line(PLAIN, format!("  {source}")));
        }
        Decision::Edits { files, .. } => {
            terminal.line(PLAIN, "This would replace your changes to these files:");
            files.iter().for_each(|file| terminal.line(PLAIN, format!("  {file}")));
        }
        // The command has shown it.
        Decision::Review { .. } => {}
        _ => terminal.line(PLAIN, "This needs a decision from you; add --json to see the details."),
    }
}

fn dependents_counted(count: usize) -> String {
    format!("{count} {}", if count == 1 { "skill or bundle" } else { "skills or bundles" })
}

/// A mount that could not be written fails the command. One that is blocked by the user's own files does not.
pub fn show(terminal: &Terminal, report: &Report) -> Exit {
    terminal.json_or(report, || {
        if report.dry_run {
            terminal.line(PLAIN, format!("Dry run: {}", report.summary));
            terminal.table(report.changes.iter().map(|change| {
                let destination =
                    change.to.as_ref().map(|to| format!(" -> {}", tilde(to))).unwrap_or_default();
                vec![
                    cell(DIM, format!("  {}", format!("{:?}", change.action).to_lowercase())),
                    cell(PLAIN, tilde(&change.path) + &destination),
                    cell(PLAIN, ""),
                ]
            }));
        } else {
            terminal.line(PLAIN, &report.summary);
            mount_lines(&report.changes).iter().for_each(|line| terminal.line(DIM, format!("  {line}")));
        }
        show_impact(terminal, &report.impact);
        report.notes.iter().for_each(|note| terminal.note(note));
        crate::review::failures(terminal, &report.failures);
        let concerns_it =
            |skill: &str| report.ids.iter().any(|id| skill == id || skill.starts_with(&format!("{id}/")));
        let is_about_mounts = report.ids.is_empty()
            || report
                .conflicts
                .iter()
                .any(|conflict| conflict.agents.iter().any(|agent| report.ids.contains(agent)));
        for conflict in report.conflicts.iter().filter(|conflict| {
            is_about_mounts
                || conflict.failed
                || conflict.skill.is_none()
                || conflict.skill.as_deref().is_some_and(concerns_it)
        }) {
            if conflict.agents.is_empty() && conflict.skill.is_none() {
                terminal.warning(format!("{}: {}", tilde(&conflict.path), conflict.message));
                continue;
            }
            let subject = conflict.skill.as_ref().map(|skill| format!(" and {skill}")).unwrap_or_default();
            terminal.warning(format!(
                "conflict between {}{subject}: {} ({})",
                if conflict.agents.is_empty() {
                    "an agent's folder".to_owned()
                } else {
                    conflict.agents.join(", ")
                },
                conflict.message,
                tilde(&conflict.path)
            ));
        }
    });
    if !report.failures.is_empty() || report.conflicts.iter().any(|conflict| conflict.failed) {
        Exit::Failed
    } else {
        Exit::Done
    }
}

/// "codex: 3 links added, 1 removed", for each folder.
pub fn mount_lines(changes: &[Change]) -> Vec<String> {
    let mut folders: Vec<&Vec<String>> =
        changes.iter().map(|change| &change.agents).filter(|agents| !agents.is_empty()).collect();
    folders.sort();
    folders.dedup();
    let line = |agents: &Vec<String>| {
        let count = |action| {
            changes.iter().filter(|change| change.action == action && change.agents == *agents).count()
        };
        let kinds = [
            (Action::Mount, "link", "added"),
            (Action::Replace, "link", "changed"),
            (Action::Unmount, "link", "removed"),
            (Action::Register, "MCP server", "added"),
            (Action::Unregister, "MCP server", "removed"),
        ];
        let parts = kinds
            .into_iter()
            .map(|(action, noun, verb)| (count(action), noun, verb))
            .filter(|(count, ..)| *count > 0);
        format!(
            "{}: {}",
            agents.join(", "),
            parts
                .map(|(count, noun, verb)| format!("{} {verb}", counted(count, noun)))
                .collect::<Vec<_>>()
                .join(", ")
        )
    };
    folders.into_iter().map(line).collect()
}

pub fn show_impact(terminal: &Terminal, impact: &Impact) {
    let groups = [
        ("required by", &impact.required),
        ("required by bundle", &impact.bundles),
        ("optional for", &impact.optional),
        ("mentioned by", &impact.mentions),
    ];
    terminal.table(groups.into_iter().flat_map(|(label, ids)| {
        ids.iter().map(move |id| vec![cell(DIM, format!("  {label}")), cell(PLAIN, id)])
    }));
}
