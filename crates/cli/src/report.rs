//! Shows what a change did, and asks the questions that it raises.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use skillkeep_core::{Action, Change, Decision, Impact, Options, Outcome, Report, Result};

use crate::Exit;
use crate::terminal::{DIM, PLAIN, Terminal, cell, counted, local_time, noun_of_part, tilde};

/// A plan names up to this many parts of one kind for one agent, and counts them if there are more.
const MOST_PARTS_LISTED: usize = 5;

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
        Decision::LaterWork { reversals, impact, .. } => {
            reversals.iter().for_each(|reversal| crate::review::reversal(terminal, reversal));
            show_impact(terminal, impact);
        }
        Decision::Trim { impact, .. } => show_impact(terminal, impact),
        // The command has shown it.
        Decision::Review { .. } => {}
        _ => terminal.line(PLAIN, "This needs a decision from you; add --json to see the details."),
    }
}

fn dependents_counted(count: usize) -> String {
    format!("{count} {}", if count == 1 { "skill or bundle" } else { "skills or bundles" })
}

pub fn show(terminal: &Terminal, report: &Report) -> Exit {
    terminal.json_or(report, || {
        if report.dry_run {
            terminal.line(PLAIN, format!("Dry run: {}", report.summary));
            show_plan(terminal, &report.changes);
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
    exit_for(report)
}

/// A mount that could not be written fails the command. One that is blocked by the user's own files does not.
pub fn exit_for(report: &Report) -> Exit {
    if !report.failures.is_empty() || report.conflicts.iter().any(|conflict| conflict.failed) {
        Exit::Failed
    } else {
        Exit::Done
    }
}

/// One line for each write, except that many parts of one kind for one agent share a line.
fn show_plan(terminal: &Terminal, changes: &[Change]) {
    let mut groups: Vec<Vec<&Change>> = Vec::new();
    let mut positions = HashMap::new();
    for change in changes {
        let key = part_noun(change).map(|noun| (verb(change.action), &change.agents, noun));
        let position = key.map_or(groups.len(), |key| *positions.entry(key).or_insert(groups.len()));
        match groups.get_mut(position) {
            Some(group) => group.push(change),
            None => groups.push(vec![change]),
        }
    }
    let row = |change: &Change, text: String| {
        let action = format!("{:?}", change.action).to_lowercase();
        vec![cell(DIM, format!("  {action}")), cell(PLAIN, text)]
    };
    let own_row = |change: &&Change| {
        let destination = change.to.as_ref().map(|to| format!(" -> {}", tilde(to))).unwrap_or_default();
        row(change, tilde(&change.path) + &destination)
    };
    terminal.whole_table(groups.iter().flat_map(|group| match group.as_slice() {
        [first, ..] if group.len() > MOST_PARTS_LISTED => {
            let holds_all = |place: &&Path| group.iter().all(|change| change.path.starts_with(place));
            let place = first.path.ancestors().find(holds_all).unwrap_or(&first.path);
            let parts = counted(group.len(), part_noun(first).unwrap_or("part"));
            vec![row(first, format!("{parts} in {}", tilde(place)))]
        }
        few => few.iter().map(own_row).collect(),
    }));
    if groups.iter().any(|group| group.len() > MOST_PARTS_LISTED) {
        terminal.note("add --json to see the file of each part");
    }
}

/// The kind of part that is written or taken away, if the change is of that sort.
fn part_noun(change: &Change) -> Option<&'static str> {
    let is_generated = matches!(change.action, Action::Generate | Action::Regenerate | Action::Withdraw);
    change.to.as_ref().filter(|_| is_generated).map(|id| noun_of_part(&id.to_string_lossy()))
}

/// What became of something that an agent has.
fn verb(action: Action) -> Option<&'static str> {
    match action {
        Action::Mount | Action::Register | Action::Generate => Some("added"),
        Action::Replace | Action::Regenerate => Some("changed"),
        Action::Unmount | Action::Unregister | Action::Withdraw => Some("removed"),
        _ => None,
    }
}

/// "codex: 3 links added, 1 command removed", for each folder.
pub fn mount_lines(changes: &[Change]) -> Vec<String> {
    let mut folders: BTreeMap<_, BTreeMap<_, usize>> = BTreeMap::new();
    for change in changes.iter().filter(|change| !change.agents.is_empty()) {
        let Some(verb) = verb(change.action) else { continue };
        let is_server = matches!(change.action, Action::Register | Action::Unregister);
        let (rank, noun) = match part_noun(change) {
            Some(noun) => (1, noun),
            None if is_server => (2, "MCP server"),
            None => (0, "link"),
        };
        *folders.entry(&change.agents).or_default().entry((rank, noun, verb)).or_default() += 1;
    }
    let lines = folders.into_iter().map(|(agents, counts)| {
        let counts =
            counts.into_iter().map(|((_, noun, verb), count)| format!("{} {verb}", counted(count, noun)));
        format!("{}: {}", agents.join(", "), Vec::from_iter(counts).join(", "))
    });
    lines.collect()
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
