//! Bounds how many findings one rule lists for one file.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::rule::Rule;
use super::sink::{MOST_LISTED, RawFinding};
use crate::library::findings::{Risk, Severity};

/// Keeps the most severe findings, and replaces the rest with one that counts them. The result is sorted by
/// place.
pub(super) fn capped(mut all: Vec<(&'static Rule, RawFinding)>) -> Vec<(&'static Rule, RawFinding)> {
    all.sort_by(|(_, a), (_, b)| (&a.path, a.line).cmp(&(&b.path, b.line)));
    let (mut is_listed, mut summaries) = (Vec::new(), Vec::new());
    for of_file in all.chunk_by(|(_, a), (_, b)| a.path == b.path) {
        let start = is_listed.len();
        is_listed.resize(start + of_file.len(), true);
        if of_file.len() <= MOST_LISTED {
            continue;
        }
        let mut order: Vec<usize> = (0..of_file.len()).collect();
        order.sort_by_key(|at| (of_file[*at].0.name, severity_rank(of_file[*at].0, &of_file[*at].1)));
        for of_rule in order.chunk_by(|a, b| of_file[*a].0.name == of_file[*b].0.name) {
            let Some(rest @ [first, ..]) = of_rule.get(MOST_LISTED..) else { continue };
            rest.iter().for_each(|at| is_listed[start + at] = false);
            let hidden: Vec<&RawFinding> = rest.iter().map(|at| &of_file[*at].1).collect();
            let (rule, most_severe) = &of_file[*first];
            summaries.push((*rule, summary(most_severe, &hidden)));
        }
    }
    if summaries.is_empty() {
        return all;
    }
    let listed = all.into_iter().zip(is_listed).filter_map(|(found, is_listed)| is_listed.then_some(found));
    let mut kept: Vec<_> = listed.chain(summaries).collect();
    kept.sort_by(|(_, a), (_, b)| (&a.path, a.line).cmp(&(&b.path, b.line)));
    kept
}

fn severity_rank(rule: &Rule, raw: &RawFinding) -> (Option<Risk>, Severity) {
    (raw.risk, raw.severity.unwrap_or(rule.severity))
}

/// The summary is as severe as the worst finding that it replaces. Its id depends on the high risks among
/// them, so an update cannot hide a new one behind those that the user has accepted.
fn summary(most_severe: &RawFinding, hidden: &[&RawFinding]) -> RawFinding {
    let (mut digest, mut previous) = (Sha256::new(), None);
    for raw in hidden.iter().filter(|raw| raw.risk == Some(Risk::High)) {
        // One long line can hold them all.
        let is_same_line = previous.replace(&raw.anchor).is_some_and(|line| Arc::ptr_eq(line, &raw.anchor));
        for part in [if is_same_line { "" } else { &raw.anchor }, &raw.message] {
            digest.update(part.len().to_le_bytes());
            digest.update(part);
        }
    }
    RawFinding {
        path: most_severe.path.clone(),
        line: most_severe.line,
        anchor: hex::encode(digest.finalize()).into(),
        message: format!(
            "only {MOST_LISTED} findings of this rule are listed for one file, and this file has {} more",
            hidden.len()
        ),
        excerpt: None,
        severity: most_severe.severity,
        risk: most_severe.risk,
        fixable: hidden.iter().any(|raw| raw.fixable),
    }
}
