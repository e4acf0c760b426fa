//! Findings as SARIF 2.1.0, the format that code scanning services and editors read.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use url::Url;

use super::accepted::AcceptedFinding;
use super::config::{RuleGroup, repository_of};
use super::rule::Rule;
use crate::disk::layout::slashed;
use crate::library::findings::{Finding, Risk, Severity};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const BASE: &str = "%SRCROOT%";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Paths start from the top of the git repository, where there is one, because that is how GitHub finds a file.
pub(crate) fn log(root: &Path, findings: &[Finding], accepted: &[AcceptedFinding]) -> Value {
    let top = repository_of(root);
    let suppressed = accepted.iter().map(|accepted| {
        let mut suppression = json!({ "kind": "external", "status": "accepted" });
        accepted.reason.iter().for_each(|reason| suppression["justification"] = json!(reason));
        result(top, root, &accepted.finding, &[suppression])
    });
    let results = findings.iter().map(|finding| result(top, root, finding, &[])).chain(suppressed);
    let mut run = json!({
        "tool": { "driver": {
            "name": "Skillkeep",
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": Vec::from_iter(Rule::all().map(|rule| descriptor(rule, findings))),
        }},
        "results": Vec::from_iter(results),
    });
    if let Ok(folder) = Url::from_directory_path(top) {
        run["originalUriBaseIds"] = json!({ BASE: { "uri": folder.as_str() } });
    }
    json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}

fn descriptor(rule: &Rule, findings: &[Finding]) -> Value {
    let properties = if rule.group == RuleGroup::Risk {
        // GitHub has one security severity for all of a rule's results, so it is that of the gravest.
        let risks =
            findings.iter().filter(|finding| finding.rule == rule.name).filter_map(|finding| finding.risk);
        let score = match risks.min() {
            Some(Risk::High) => "8.0",
            Some(Risk::Medium) | None => "5.0",
            Some(Risk::Low) => "2.0",
        };
        json!({ "tags": ["security"], "security-severity": score })
    } else {
        json!({ "tags": ["correctness"] })
    };
    json!({
        "id": rule.name,
        "shortDescription": { "text": crate::words::title_of(rule.name) },
        "fullDescription": { "text": literal(rule.reason) },
        "help": { "text": literal(&format!("{} {}", rule.reason, rule.fix)) },
        "defaultConfiguration": { "level": level(rule.severity) },
        "properties": properties,
    })
}

fn result(top: &Path, root: &Path, finding: &Finding, suppressions: &[Value]) -> Value {
    let path = root.join(&finding.path);
    let artifact = match path.strip_prefix(top).map(slashed) {
        Ok(below) if below.is_empty() => json!({ "uri": ".", "uriBaseId": BASE }),
        Ok(below) => json!({ "uri": utf8_percent_encode(&below, ESCAPED).to_string(), "uriBaseId": BASE }),
        Err(_) => json!({ "uri": Url::from_file_path(&path).map(String::from).unwrap_or_default() }),
    };
    let mut region = json!({ "startLine": finding.line.max(1) });
    finding.excerpt.iter().for_each(|line| region["snippet"] = json!({ "text": line }));
    // In a result's message, brackets would make a link out of a skill's text.
    let message = literal(&finding.message).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    let mut result = json!({
        "ruleId": finding.rule,
        "ruleIndex": Rule::all().position(|rule| rule.name == finding.rule),
        "level": level(finding.severity),
        "message": { "text": message },
        "locations": [{ "physicalLocation": { "artifactLocation": artifact, "region": region } }],
        "partialFingerprints": { "skillkeepFinding/v1": finding.id },
        "suppressions": suppressions,
    });
    finding.risk.iter().for_each(|risk| result["properties"] = json!({ "risk": risk }));
    result
}

/// A single brace starts a placeholder.
fn literal(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}
