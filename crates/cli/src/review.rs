//! Shows a stage to a person.

use skillkeep_core::{
    Effect, Failure, FileChangeKind, Offer, Result, Reversal, Risk, Runnable, RunnableKind, Skillkeep, Stage,
    StagedItem, Verdict,
};

use crate::terminal::{BOLD, Cell, DIM, GREEN, PLAIN, RED, Terminal, YELLOW, cell, counted};
use crate::{clashes, review_parts};

/// With more plugins than this, each gets one line, and only what runs by itself is spelled out.
const SHOWN_IN_FULL: usize = 3;
const SCRIPTS_SHOWN: usize = 12;

pub fn stage(terminal: &Terminal, stage: &Stage) {
    if is_shown_in_full(stage) {
        stage.items.iter().for_each(|item| in_full(terminal, item));
    } else {
        terminal.table(stage.items.iter().map(|item| {
            let runs = if item.runnables.is_empty() {
                String::new()
            } else {
                format!("{} that can run", counted(item.runnables.len(), "part"))
            };
            vec![
                cell(PLAIN, headline(item)),
                cell(DIM, review_parts::counts(item.skills.len(), item.parts.iter().map(|part| part.kind))),
                verdict(item.verification),
                cell(YELLOW, runs),
            ]
        }));
        for item in &stage.items {
            let automatic =
                item.runnables.iter().filter(|runnable| runnable.kind < RunnableKind::AllowedTools);
            let risks = item
                .findings
                .iter()
                .filter(|finding| finding.risk.is_some_and(|risk| risk <= Risk::Medium))
                .count();
            if risks > 0 {
                terminal.line(PLAIN, format!("{}: the risk scan found {}", item.id, counted(risks, "risk")));
            }
            if !item.removes.is_empty() {
                terminal.line(RED, format!("{}: takes away {}", item.id, removed_skills(item)));
            }
            clashes::show_all(terminal, item);
            automatic.for_each(|runnable| {
                terminal.line(PLAIN, format!("{}: {} {}", item.id, label(runnable.kind), what_runs(runnable)))
            });
        }
        review_parts::show_caveats(terminal, stage.items.iter().flat_map(|item| &item.parts));
        terminal
            .note(format!("run `skillkeep stages {} --item NAME` to review one plugin in full", stage.stage));
    }
    stage.notes.iter().for_each(|note| terminal.note(note));
    failures(terminal, &stage.failures);
}

/// Whether its review lists each finding.
pub fn is_shown_in_full(stage: &Stage) -> bool {
    stage.items.len() <= SHOWN_IN_FULL
}

pub fn failures(terminal: &Terminal, failures: &[Failure]) {
    failures.iter().for_each(|failure| {
        terminal.warning(format!("{} was left out: {}", failure.name, failure.error.message))
    });
}

fn headline(item: &StagedItem) -> String {
    let verb = match item.effect {
        Effect::Update if item.same_version => "Change",
        Effect::Update => "Update",
        Effect::Repair => "Repair",
        Effect::Unchanged => "Already installed:",
        _ => "Install",
    };
    let versions = match (&item.installed_version, &item.version) {
        (Some(old), Some(new)) if old != new => format!(" {old} -> {new}"),
        (_, new) => new.as_ref().map(|new| format!(" {new}")).unwrap_or_default(),
    };
    format!("{verb} {}{versions}", item.id)
}

pub fn verdict(verdict: Verdict) -> Cell {
    match verdict {
        Verdict::Verified => cell(GREEN, "verified"),
        Verdict::Mismatch => cell(RED, "mismatch"),
        _ => cell(DIM, "not verified"),
    }
}

/// Nothing here is cut to the terminal's width: the end of a command matters as much as its start.
pub fn in_full(terminal: &Terminal, item: &StagedItem) {
    let row = |label: &str, (style, text): Cell| terminal.line(style, format!("  {label:<14}{text}"));
    terminal.line(BOLD, headline(item));
    row("source", cell(PLAIN, &item.source.location));
    item.source.fetched_from.iter().for_each(|place| row("fetched from", cell(PLAIN, place)));
    item.source.commit.iter().for_each(|commit| row("commit", cell(PLAIN, commit)));
    row("tree hash", cell(DIM, &item.tree_hash));
    item.content_hash.iter().for_each(|hash| row("content hash", cell(DIM, hash)));
    if item.checks.is_empty() {
        row("not verified", cell(PLAIN, "there is no hash to compare it with; you can give one with --hash"));
    }
    for check in &item.checks {
        if check.holds() {
            row("verified", cell(GREEN, format!("its {} is the expected one", check.of)));
        } else {
            row(
                "mismatch",
                cell(RED, format!("its {} should be {}, but is {}", check.of, check.expected, check.actual)),
            );
        }
    }
    let names = |enabled: bool| {
        item.skills
            .iter()
            .filter(|skill| skill.enabled == enabled)
            .map(|skill| skill.name.as_str())
            .collect::<Vec<_>>()
    };
    for (label, names) in [("skills", names(true)), ("disabled", names(false))]
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
    {
        row(label, cell(PLAIN, names.join(", ")));
    }
    if !item.removes.is_empty() {
        row("takes away", cell(RED, removed_skills(item)));
    }
    review_parts::rows(&item.parts).into_iter().for_each(|(label, names)| row(&label, cell(PLAIN, names)));
    let left = Vec::from_iter(item.choices.iter().filter(|one| !one.chosen));
    if !left.is_empty() {
        let skills = left.iter().filter(|one| one.kind.is_none()).count();
        row("left on offer", cell(DIM, review_parts::counts(skills, left.iter().filter_map(|one| one.kind))));
    }
    for one in left.iter().filter(|one| !one.needed_by.is_empty()) {
        row(
            "needs",
            cell(
                YELLOW,
                format!("{}, which is not chosen, is used by {}", one.name, one.needed_by.join(", ")),
            ),
        );
    }
    let (scripts, others): (Vec<&Runnable>, Vec<&Runnable>) =
        item.runnables.iter().partition(|runnable| runnable.kind == RunnableKind::Script);
    let mut shown: Vec<&Runnable> =
        others.into_iter().chain(scripts.iter().copied().take(SCRIPTS_SHOWN)).collect();
    shown.sort_by_key(|runnable| !runnable.is_new);
    for runnable in shown {
        let (style, prefix) = if runnable.is_new { (YELLOW, "NEW OR CHANGED ") } else { (PLAIN, "") };
        row(label(runnable.kind), cell(style, format!("{prefix}{}", what_runs(runnable))));
    }
    match scripts.len().checked_sub(SCRIPTS_SHOWN) {
        Some(more @ 1..) => row("script", cell(DIM, format!("and {more} more; add --json to list them all"))),
        _ if item.runnables.is_empty() => {
            row("can run", cell(PLAIN, "nothing: it has no hooks, servers, scripts or shell commands"))
        }
        _ => {}
    }
    // Slimming a large plugin removes thousands of files.
    let (removed, changes): (Vec<_>, Vec<_>) =
        item.changes.iter().partition(|change| item.same_version && change.kind == FileChangeKind::Removed);
    if !removed.is_empty() {
        let skills =
            removed.iter().filter_map(|change| change.path.strip_suffix("/SKILL.md")?.rsplit('/').next());
        let names = Vec::from_iter(
            skills.map(str::to_owned).chain([format!("{} in all", counted(removed.len(), "file"))]),
        );
        row("removed", cell(PLAIN, names.join(", ")));
    }
    for change in changes {
        let style = match change.kind {
            FileChangeKind::Conflict => RED,
            _ if change.runs => YELLOW,
            _ => PLAIN,
        };
        let origin = change.moved_from.as_ref().map(|old| format!(" (from {old})")).unwrap_or_default();
        row(&format!("{:?}", change.kind).to_lowercase(), cell(style, format!("{}{origin}", change.path)));
    }
    clashes::show_all(terminal, item);
    review_parts::show_caveats(terminal, &item.parts);
    item.notes.iter().for_each(|note| terminal.note(note));
    crate::findings::show_for_review(terminal, &item.findings);
}

fn removed_skills(item: &StagedItem) -> String {
    format!("{}, which {} on", item.removes.join(", "), if item.removes.len() == 1 { "is" } else { "are" })
}

/// Where a rollback or an undo would take a bundle, and the work that would leave with its present version.
pub fn reversal(terminal: &Terminal, Reversal { id, version, skills, files, .. }: &Reversal) {
    let destination =
        version.as_ref().map_or_else(|| "out of the library".to_owned(), |it| format!("to {it}"));
    terminal.line(
        PLAIN,
        format!("This would take {id} {destination}, and move this work of yours to the archive:"),
    );
    let work = skills.iter().map(|id| ("skill", id)).chain(files.iter().map(|file| ("file", file)));
    terminal.whole_table(work.map(|(kind, name)| vec![cell(DIM, format!("  {kind}")), cell(PLAIN, name)]));
}

pub fn label(kind: RunnableKind) -> &'static str {
    match kind {
        RunnableKind::Hook => "hook",
        RunnableKind::Server => "MCP server",
        RunnableKind::Injected => "runs on load",
        RunnableKind::AllowedTools => "pre-approved",
        RunnableKind::Script => "script",
        RunnableKind::Unknown => "unknown",
        _ => "program",
    }
}

fn what_runs(runnable: &Runnable) -> String {
    match (&runnable.name, runnable.detail.as_str()) {
        (_, "") => runnable.file.clone(),
        (Some(name), detail) => format!("{name}: {detail}"),
        (None, detail) => format!("{detail} ({})", runnable.file),
    }
}

/// Each file that an update touches, with its diff.
pub fn diffs(
    keep: &Skillkeep,
    stage: &Stage,
    item: &StagedItem,
    only: Option<&str>,
) -> Result<Vec<(String, String)>> {
    let changed = item
        .changes
        .iter()
        .filter(|change| change.kind != FileChangeKind::Kept)
        .map(|change| change.path.clone());
    let files: Vec<String> = only.map_or_else(|| changed.collect(), |file| vec![file.to_owned()]);
    let diffs = keep.staged_diffs(&stage.stage, &item.name, &files)?;
    Ok(files.iter().map(|file| format!("{}/{file}", item.id)).zip(diffs).collect())
}

pub fn show_diffs(terminal: &Terminal, diffs: &[(String, String)]) {
    for (file, diff) in diffs {
        terminal.line(BOLD, file);
        for line in diff.lines() {
            let style = match line.chars().next() {
                Some('+') => GREEN,
                Some('-') => RED,
                Some('@') => DIM,
                _ => PLAIN,
            };
            terminal.line(style, line.replace('\t', "    "));
        }
    }
}

pub fn offers(terminal: &Terminal, offers: &[Offer]) {
    terminal.table(offers.iter().map(|offer| {
        let skills = if offer.remote && offer.skills.is_empty() {
            "hosted elsewhere".to_owned()
        } else {
            review_parts::counts(offer.skills.len(), offer.parts.iter().map(|part| part.kind))
        };
        let about = offer.refusal.as_ref().map_or_else(
            || cell(DIM, offer.description.as_deref().unwrap_or_default()),
            |reason| cell(YELLOW, reason),
        );
        vec![cell(PLAIN, format!("  {}", offer.name)), cell(DIM, skills), about]
    }));
}
