//! `skillkeep adepts`

use std::path::PathBuf;

use serde_json::json;
use skillkeep_core::{Adept, Adepts, Result, Severity};

use super::{Context, project};
use crate::args::AdeptsAction;
use crate::terminal::{DIM, PLAIN, Terminal, YELLOW, counted, tilde};
use crate::{Exit, findings};

pub fn run(context: &Context, action: Option<AdeptsAction>, named: Option<PathBuf>) -> Result<Exit> {
    let (keep, terminal) = (&context.open()?, context.terminal);
    let folder = |dir: &Option<PathBuf>| project::named_or_current(keep, dir.as_ref().or(named.as_ref()));
    match action {
        None => {
            let found = keep.adepts(&folder(&None)?)?;
            terminal.json_or(&found, || show(terminal, &found));
            Ok(Exit::Done)
        }
        Some(AdeptsAction::Check { dir }) => {
            let found = keep.adepts(&folder(&dir)?)?;
            terminal.json_or(&json!({ "folder": found.folder, "findings": found.findings }), || {
                findings::show(terminal, &found.findings);
                terminal.line(
                    PLAIN,
                    format!(
                        "Checked {} in {}: {}",
                        counted(found.adepts.len(), "domain"),
                        tilde(&found.folder),
                        findings::summary(&found.findings)
                    ),
                );
            });
            Ok(if found.findings.iter().any(|finding| finding.severity == Severity::Error) {
                Exit::Failed
            } else {
                Exit::Done
            })
        }
        Some(AdeptsAction::New { slug, dir, summary, mut covers }) => {
            if covers.is_empty() && !context.options.consent {
                covers
                    .extend(terminal.ask("Which files does it cover (such as src/billing/**, docs/tax.md)?"));
            }
            context.change(|keep, options| {
                keep.create_adept_covering(&folder(&dir)?, &slug, summary.as_deref(), &covers, options)
            })
        }
        Some(AdeptsAction::Migrate { dir }) => {
            context.change(|keep, options| keep.migrate_adepts(&folder(&dir)?, options))
        }
        Some(AdeptsAction::Skill) => context.change(|keep, options| keep.add_adepts_skill(options)),
    }
}

fn show(terminal: &Terminal, found: &Adepts) {
    terminal.line(
        DIM,
        format!("Adepts in {}:{}", tilde(&found.folder), if found.adepts.is_empty() { " none" } else { "" }),
    );
    found.adepts.iter().for_each(|adept| terminal.line(PLAIN, line(adept)));
    for adept in found.adepts.iter().filter(|adept| !adept.commits.is_empty()) {
        terminal
            .line(YELLOW, format!("These commits have touched {} since it was last verified:", adept.slug));
        for commit in &adept.commits {
            terminal.line(PLAIN, format!("  {:.10} {} {}", commit.id, commit.date, commit.subject));
        }
    }
    if found.has_recipe && !found.may_run_just {
        terminal.note("the project's justfile may keep the adepts in another folder; run `skillkeep project allow-just` to let Skillkeep ask it");
    }
}

fn line(adept: &Adept) -> String {
    let facts = [
        adept.status.clone().filter(|_| adept.summary.is_some()),
        (!adept.related.is_empty()).then(|| format!("related: {}", adept.related.join(", "))),
        adept.newest.as_ref().map(|date| format!("newest {date}")),
        Some(counted(adept.sessions as usize, "journal")),
        adept.stale.filter(|is_stale| *is_stale).map(|_| "stale".to_owned()),
        adept.unknown_because.as_ref().map(|reason| format!("cannot tell whether it is stale: {reason}")),
    ];
    let summary = adept.summary.as_ref().or(adept.status.as_ref()).cloned().unwrap_or_default();
    format!("- **{}** — {summary} ({})", adept.slug, Vec::from_iter(facts.into_iter().flatten()).join("; "))
}
