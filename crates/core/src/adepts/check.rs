//! Checks that an adept follows the conventions that let an agent pick it up quickly.

use super::domain::{Domain, HANDOFF, INDEX};
use super::journals;
use crate::formats::frontmatter;
use crate::library::findings::{Finding, Severity};
use crate::stamp;
use crate::words::count;

const INDEX_LINES: usize = 60;
const HANDOFF_LINES: usize = 40;
const DOC_LINES: usize = 200;

pub(super) fn domain(domain: &Domain) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut report = |rule: &str, severity, file: &str, line: usize, message: String| {
        let path = format!("{}/{file}", domain.slug);
        let (id, line) = (stamp::stable_id("fnd", &[rule, &path]), count(line));
        findings.push(Finding {
            id,
            rule: rule.to_owned(),
            severity,
            risk: None,
            path,
            line,
            message,
            excerpt: None,
            bundle: None,
            skill: None,
            fixable: false,
        });
    };
    let index = domain.text(INDEX);
    match &index {
        None => report(
            "adept-index",
            Severity::Error,
            INDEX,
            1,
            "the adept's index is missing or cannot be read".to_owned(),
        ),
        Some(index) if frontmatter::as_written(index, "summary").is_none() => {
            report("adept-index", Severity::Warning, INDEX, 1, "its frontmatter has no `summary`".to_owned())
        }
        Some(_) => {}
    }
    if domain.text(HANDOFF).is_none() {
        report("adept-handoff", Severity::Warning, HANDOFF, 1, "the adept has no handoff file".to_owned());
    }
    for name in domain
        .entries
        .iter()
        .map(|entry| entry.name.as_str())
        .filter(|name| name.to_lowercase().ends_with(".md"))
    {
        let limit = match name {
            _ if journals::is_old(name) => {
                report(
                    "adept-old-journal",
                    Severity::Warning,
                    name,
                    1,
                    "it belongs in `journal/`; run `skillkeep adepts migrate` to move it there".to_owned(),
                );
                continue;
            }
            _ if name.eq_ignore_ascii_case(INDEX) => INDEX_LINES,
            _ if name.eq_ignore_ascii_case(HANDOFF) => HANDOFF_LINES,
            _ => DOC_LINES,
        };
        if limit == DOC_LINES && index.as_ref().is_some_and(|index| !lists(index, name)) {
            report(
                "adept-unlisted",
                Severity::Error,
                name,
                1,
                "the index does not list this file, so agents will not find it".to_owned(),
            );
        }
        // The limits are approximate, so a file that is up to a fifth longer gets only a warning.
        let lines = domain.text(name).map_or(0, |text| text.lines().count());
        if lines > limit {
            let severity = if lines * 5 > limit * 6 { Severity::Error } else { Severity::Warning };
            report(
                "adept-length",
                severity,
                name,
                limit + 1,
                format!("it has {lines} lines, and should stay within about {limit}"),
            );
        }
    }
    findings
}

/// Matches whole names only: a mention of `key-files.md` does not count as one of `files.md`.
fn lists(index: &str, name: &str) -> bool {
    let (body, name) = (frontmatter::read(index).1.to_lowercase().replace("%20", " "), name.to_lowercase());
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '-';
    let stem = name.trim_end_matches(".md");
    body.match_indices(&name).any(|(at, _)| !body[..at].trim_end_matches('_').ends_with(is_in_name))
        || body.contains(&format!("[[{stem}]]"))
}
