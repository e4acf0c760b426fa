//! Shows findings, one to a line, in the form that editors and CI logs link.

use skillkeep_core::{Finding, Risk, Severity};

use crate::terminal::{Cell, DIM, PLAIN, RED, Terminal, YELLOW, cell, counted};

pub const RISK_SCAN_NOTE: &str =
    "the risk scan only looks for patterns, so it can miss harmful code and flag harmless code";

pub fn show<'a>(terminal: &Terminal, findings: impl IntoIterator<Item = &'a Finding>) {
    for finding in findings {
        let text = format!("{} [{}]", finding.message, finding.rule);
        terminal.table([vec![
            cell(DIM, format!("{}:{}:", finding.path, finding.line)),
            level(finding),
            cell(PLAIN, text),
            cell(PLAIN, ""),
        ]]);
    }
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
