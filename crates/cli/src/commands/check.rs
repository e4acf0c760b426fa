//! `skillkeep check`

use std::path::PathBuf;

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
    request.folder = request.folder.map(|named| folder_meant(context, named));
    if arguments.clean {
        return context.change(|keep, options| keep.clear_leftovers(&request, options));
    }
    if !arguments.accept.is_empty() {
        let reason = arguments.reason.as_deref();
        return context
            .change(|keep, options| keep.accept_findings(&request, &arguments.accept, reason, options));
    }
    if !arguments.unaccept.is_empty() {
        return context
            .change(|keep, options| keep.unaccept_findings(&request, &arguments.unaccept, options));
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
    let fails = checked.findings.iter().any(|finding| finding.severity == Severity::Error);
    let exit = if fails { Exit::Failed } else { Exit::Done };
    if arguments.format.as_deref() == Some("sarif") {
        terminal.object(&checked.sarif());
        return Ok(exit);
    }
    let mut object = json!(checked);
    object["fixed"] = json!(fixed);
    terminal.json_or(&object, || {
        findings::show_with_ids(terminal, &checked.findings);
        if arguments.accepted {
            findings::show_accepted(terminal, &checked.accepted);
        }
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
            terminal.note("if you have read a finding and it is harmless, add --accept and its id");
        }
        // In a folder from elsewhere, it was the author who accepted them.
        if !checked.accepted.is_empty() && !arguments.accepted {
            let number = counted(checked.accepted.len(), "finding");
            terminal.note(format!("skillkeep-accepted.json accepts {number}; add --accepted to see which"));
        }
        if !checked.fixes.is_empty() && !arguments.fix {
            terminal
                .note(format!("add --fix to repair {} automatically", counted(checked.fixes.len(), "file")));
        }
    });
    Ok(exit)
}

/// A path that exists wins. Any other may be the id of something in the library, which a check must not create.
fn folder_meant(context: &Context, named: PathBuf) -> PathBuf {
    let in_library = || context.open_existing()?.locate(named.to_str()?, None).ok();
    if context.host.expand(&named).exists() { named } else { in_library().unwrap_or(named) }
}
