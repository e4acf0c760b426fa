//! `skillkeep check`

use serde_json::json;
use skillkeep_core::{CheckRequest, Checked, Outcome, Result, Rule, Severity};

use super::Context;
use crate::args::CheckArgs;
use crate::terminal::{BOLD, DIM, PLAIN, counted};
use crate::{Exit, findings, report, review};

pub fn run(context: &Context, arguments: CheckArgs) -> Result<Exit> {
    let (terminal, mut request) = (context.terminal, CheckRequest::default());
    if arguments.rules {
        terminal.json_or(&json!({ "rules": Vec::from_iter(Rule::all()) }), || {
            for rule in Rule::all() {
                terminal.line(
                    BOLD,
                    format!("{} ({:?}, {:?})", rule.name, rule.group, rule.severity).to_lowercase(),
                );
                terminal.line(DIM, format!("  {} {}", rule.reason, rule.fix));
            }
        });
        return Ok(Exit::Done);
    }
    (request.folder, request.policy, request.probe, request.project) =
        (arguments.path, arguments.policy, arguments.probe, arguments.project);
    if arguments.clean {
        return context.change(|keep, options| keep.clear_leftovers(&request, options));
    }
    let check = || match &request.folder {
        Some(folder) => Checked::folder(&context.host, folder, &request),
        None => context.open()?.check(&request),
    };
    let (mut checked, mut fixed) = (check()?, None);
    if arguments.fix && !checked.fixes.is_empty() {
        if let Outcome::Done(done) = context.open()?.fix(&request, &[], context.options)? {
            if !terminal.json {
                review::show_diffs(
                    terminal,
                    &Vec::from_iter(checked.fixes.iter().map(|fix| (fix.path.clone(), fix.diff.clone()))),
                );
                report::show(terminal, &done);
            }
            fixed = Some(done);
        }
        checked = check()?;
    }
    let mut object = json!(checked);
    object["fixed"] = json!(fixed);
    terminal.json_or(&object, || {
        findings::show(terminal, &checked.findings);
        terminal.line(
            PLAIN,
            format!(
                "Checked {}: {}",
                counted(checked.skills as usize, "skill"),
                findings::summary(&checked.findings)
            ),
        );
        if checked.findings.iter().any(|finding| finding.risk.is_some()) {
            terminal.note(findings::RISK_SCAN_NOTE);
        }
        if !checked.fixes.is_empty() && !arguments.fix {
            terminal
                .note(format!("add --fix to repair {} automatically", counted(checked.fixes.len(), "file")));
        }
    });
    Ok(if checked.findings.iter().any(|finding| finding.severity == Severity::Error) {
        Exit::Failed
    } else {
        Exit::Done
    })
}
