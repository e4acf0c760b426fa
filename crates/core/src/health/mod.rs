//! Is a skill broken, is it dangerous, and what does it cost? Checking only reads.

pub(crate) mod accepted;
pub(crate) mod advice;
pub(crate) mod budget;
mod cap;
pub(crate) mod config;
mod excerpt;
pub(crate) mod fixes;
pub(crate) mod leftovers;
pub(crate) mod lists;
pub(crate) mod overlaps;
mod part_costs;
mod pattern;
mod probes;
pub(crate) mod rule;
mod rules;
pub(crate) mod sarif;
pub(crate) mod score;
mod sink;
pub(crate) mod snapshots;
pub(crate) mod subject;
pub(crate) mod trim;

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;

use self::accepted::AcceptedFinding;
use self::config::{Config, RuleGroup};
use self::rule::{Check, Rule};
use self::sink::Sink;
use self::subject::{BundleContents, Subject};
use crate::disk::layout::slashed;
use crate::library::findings::{Finding, Severity};
use crate::library::model::Inventory;
use crate::stamp;
use crate::words::count;

/// Returns the findings that count, the most severe first and then by place.
pub(crate) fn check(subject: &Subject, wanted: impl Fn(&Rule) -> bool + Sync) -> Vec<Finding> {
    check_with_accepted(subject, wanted).0
}

/// Returns the findings that count, and those that the user has accepted.
pub(crate) fn check_with_accepted(
    subject: &Subject,
    wanted: impl Fn(&Rule) -> bool + Sync,
) -> (Vec<Finding>, Vec<AcceptedFinding>) {
    let rules: Vec<&'static Rule> =
        Rule::all().filter(|rule| wanted(rule) && subject.config.runs(rule.name, rule.group)).collect();
    let run = |rule: &'static Rule, apply: &dyn Fn(&mut Sink)| {
        let mut sink = Sink::default();
        apply(&mut sink);
        sink.found.into_iter().map(move |raw| (rule, raw))
    };
    let reads_files = rules.iter().any(|rule| !matches!(rule.check, Check::Whole(_)));
    let scans = rules.iter().any(|rule| matches!(rule.check, Check::Scanned));
    let of_bundles = subject.inventory.bundles.par_iter().filter(|_| reads_files).flat_map_iter(|bundle| {
        let contents = BundleContents::read(subject, bundle);
        let of_rule = |rule: &&'static Rule| -> Vec<_> {
            match rule.check {
                Check::Bundle(check) => run(rule, &|sink| check(&contents, sink)).collect(),
                Check::File(check) => contents
                    .files
                    .par_iter()
                    .flat_map_iter(|file| run(rule, &|sink| check(&contents, file, sink)))
                    .collect(),
                Check::Skill(check) => contents
                    .pages
                    .par_iter()
                    .flat_map_iter(|page| run(rule, &|sink| check(&contents, &contents.skill(page), sink)))
                    .collect(),
                Check::Whole(_) | Check::Scanned => Vec::new(),
            }
        };
        let (risks, of_rules): (_, Vec<_>) = rayon::join(
            || if scans { rules::scan(&contents) } else { Vec::new() },
            || rules.iter().flat_map(of_rule).collect(),
        );
        let risks = risks
            .into_iter()
            .filter_map(|(name, raw)| Some((*rules.iter().find(|rule| rule.name == name)?, raw)));
        of_rules.into_iter().chain(risks).collect::<Vec<_>>()
    });
    let mut raw: Vec<_> = of_bundles.collect();
    for rule in &rules {
        if let Check::Whole(check) = rule.check {
            raw.extend(run(rule, &|sink| check(subject, sink)));
        }
    }

    let (owners, mut repeats) = (Owners::of(subject.inventory), HashMap::new());
    let mut findings = Vec::new();
    for (rule, raw) in cap::capped(raw) {
        let path = raw
            .path
            .strip_prefix(&subject.root)
            .map_or_else(|_| raw.path.to_string_lossy().into_owned(), slashed);
        // Parsers' messages hold line numbers.
        let stem = stamp::digest(&[
            rule.name,
            &path,
            &raw.anchor,
            &raw.message.replace(|letter: char| letter.is_ascii_digit(), ""),
        ]);
        let repeat = *repeats.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(0u32);
        let (bundle, skill) = owners.at(&raw.path);
        let of_risk =
            raw.risk.map(|risk| [Severity::Error, Severity::Warning, Severity::Info][risk as usize]);
        findings.extend((!subject.config.ignores(&path)).then(|| Finding {
            id: stamp::stable_id("fnd", &[&stem, &repeat.to_string()]),
            rule: rule.name.to_owned(),
            severity:
                subject.config.severity_of(rule.name).or(of_risk).or(raw.severity).unwrap_or(rule.severity),
            risk: raw.risk,
            path: if path.is_empty() { ".".to_owned() } else { path },
            line: count(raw.line),
            message: raw.message,
            excerpt: raw.excerpt,
            bundle,
            skill,
            fixable: raw.fixable,
        }));
    }
    findings.sort_by_key(|finding| (finding.severity, finding.risk.is_none()));
    subject.config.accepted.split(&subject.root, findings)
}

/// The `skillkeep.toml` that holds for a folder.
pub(crate) fn config_of(root: &Path, policy: Option<&str>) -> crate::error::Result<Config> {
    Config::load(root, policy, &Vec::from_iter(Rule::all().map(|rule| rule.name)))
}

pub(crate) fn is_risk(rule: &Rule) -> bool {
    rule.group == RuleGroup::Risk
}

struct Owners<'a> {
    bundles: HashMap<&'a Path, &'a String>,
    skills: HashMap<&'a Path, &'a String>,
}

impl<'a> Owners<'a> {
    fn of(inventory: &'a Inventory) -> Self {
        Self {
            bundles: inventory.bundles.iter().map(|bundle| (bundle.path.as_path(), &bundle.id)).collect(),
            skills: inventory.skills.iter().map(|skill| (skill.path.as_path(), &skill.id)).collect(),
        }
    }

    fn at(&self, path: &Path) -> (Option<String>, Option<String>) {
        let nearest = |ids: &HashMap<&Path, &String>| {
            path.ancestors().find_map(|folder| Some((*ids.get(folder)?).clone()))
        };
        (nearest(&self.bundles), nearest(&self.skills))
    }
}
