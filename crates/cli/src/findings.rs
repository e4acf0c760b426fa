//! Shows findings, in the form that editors and CI logs link. A risk is followed by the line that it is about.

use skillkeep_core::{AcceptedFinding, Finding, Risk, Severity};

use crate::terminal::{Cell, DIM, PLAIN, RED, Terminal, YELLOW, cell, counted};

pub const RISK_SCAN_NOTE: &str =
    "the risk scan only looks for patterns, so it can miss harmful code and flag harmless code";

pub fn show<'a>(terminal: &Terminal, findings: impl IntoIterator<Item = &'a Finding>) {
    findings.into_iter().for_each(|finding| show_one(terminal, finding, level(finding), ""));
}

/// With the id by which each can be accepted.
pub fn show_with_ids(terminal: &Terminal, findings: &[Finding]) {
    findings.iter().for_each(|finding| show_one(terminal, finding, level(finding), &finding.id));
}

pub fn show_accepted(terminal: &Terminal, accepted: &[AcceptedFinding]) {
    for AcceptedFinding { finding, reason, .. } in accepted {
        show_one(terminal, finding, cell(DIM, "accepted"), &finding.id);
        reason.iter().for_each(|reason| terminal.line(DIM, format!("    reason: {reason}")));
    }
}

fn show_one(terminal: &Terminal, finding: &Finding, level: Cell, id: &str) {
    terminal.whole_table([vec![
        cell(DIM, format!("{}:{}:", finding.path, finding.line)),
        level,
        cell(PLAIN, format!("{} [{}]", finding.message, finding.rule)),
        cell(DIM, id),
    ]]);
    finding.excerpt.iter().for_each(|line| terminal.line(PLAIN, format!("    > {line}")));
}

pub fn show_for_review(terminal: &Terminal, findings: &[Finding]) {
    let matters =
        |finding: &&Finding| finding.severity == Severity::Error || finding.risk == Some(Risk::Medium);
    show(terminal, findings.iter().filter(matters));
    if findings.iter().filter(matters).any(|finding| finding.risk.is_some()) {
        terminal.note(RISK_SCAN_NOTE);
    }
}

fn level(finding: &Finding) -> Cell {
    let (style, word) = match finding.severity {
        Severity::Error => (RED, "error"),
        Severity::Warning => (YELLOW, "warning"),
        _ => (DIM, "info"),
    };
    cell(
        style,
        finding.risk.map_or_else(|| word.to_owned(), |risk| format!("{word}, {risk:?} risk").to_lowercase()),
    )
}

pub fn summary(findings: &[Finding]) -> String {
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    format!(
        "{}, {} and {}",
        counted(count(Severity::Error), "error"),
        counted(count(Severity::Warning), "warning"),
        counted(count(Severity::Info), "note")
    )
}
