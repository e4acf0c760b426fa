//! Is a skill broken, is it dangerous, and what does it cost? Checking only reads.

pub(crate) mod budget;
mod cap;
pub(crate) mod config;
pub(crate) mod fixes;
pub(crate) mod leftovers;
mod probes;
pub(crate) mod rules;
pub(crate) mod score;
pub(crate) mod snapshots;
pub(crate) mod subject;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use self::rules::{Check, Rule, RuleGroup};
use self::subject::{File, Subject, Unit};
use crate::disk::layout::slashed;
use crate::library::findings::{Finding, Risk, Severity};
use crate::library::model::Inventory;
use crate::stamp;
use crate::words::count;

/// A finding as a rule gives it.
#[derive(Debug)]
pub(crate) struct Raw {
    path: PathBuf,
    line: usize,
    /// The text of that line.
    anchor: Arc<str>,
    message: String,
    severity: Option<Severity>,
    risk: Option<Risk>,
    fixable: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Sink {
    found: Vec<Raw>,
    /// How many each file has.
    counts: HashMap<PathBuf, usize>,
}

impl Sink {
    /// At a byte offset in a file's text.
    fn at(&mut self, file: &File, offset: usize, message: impl Into<String>) -> &mut Raw {
        let raw = self.about(&file.path, message);
        (raw.line, raw.anchor) = (file.line_number(offset), file.anchor_at(offset));
        raw
    }

    /// At the place that `locate` searches the file for. Once the list is sure to be capped, the
    /// search is spared, and the place is the file's end.
    fn wherever(
        &mut self,
        file: &File,
        locate: impl FnOnce(&File) -> usize,
        message: impl Into<String>,
    ) -> &mut Raw {
        let offset = if self.is_full_for(file) { file.text.len() } else { locate(file) };
        self.at(file, offset, message)
    }

    fn is_full_for(&self, file: &File) -> bool {
        self.counts.get(&file.path).is_some_and(|count| *count > 2 * cap::MOST_LISTED)
    }

    fn about(&mut self, path: &Path, message: impl Into<String>) -> &mut Raw {
        let raw = Raw {
            path: path.to_owned(),
            line: 1,
            anchor: Arc::default(),
            message: message.into(),
            severity: None,
            risk: None,
            fixable: false,
        };
        *self.counts.entry(path.to_owned()).or_default() += 1;
        self.found.push_mut(raw)
    }
}

impl Raw {
    /// Makes it less grave than its rule's other findings, if `condition` holds.
    fn warning_if(&mut self, condition: bool) -> &mut Self {
        self.severity = self.severity.or(condition.then_some(Severity::Warning));
        self
    }
}

/// The gravest first, then by place.
pub(crate) fn check(subject: &Subject, wanted: impl Fn(&Rule) -> bool + Sync) -> Vec<Finding> {
    let rules: Vec<&Rule> = Rule::all().filter(|rule| wanted(rule) && subject.config.runs(rule)).collect();
    let run = |rule: &'static Rule, apply: &dyn Fn(&mut Sink)| {
        let mut sink = Sink::default();
        apply(&mut sink);
        sink.found.into_iter().map(move |raw| (rule, raw))
    };
    let reads_files = rules.iter().any(|rule| !matches!(rule.check, Check::Whole(_)));
    let of_bundles = subject.inventory.bundles.par_iter().filter(|_| reads_files).flat_map_iter(|bundle| {
        let unit = Unit::read(subject, bundle);
        let of_rule = |rule: &&'static Rule| -> Vec<_> {
            match rule.check {
                Check::Bundle(check) => run(rule, &|sink| check(&unit, sink)).collect(),
                Check::File(check) => unit
                    .files
                    .par_iter()
                    .flat_map_iter(|file| run(rule, &|sink| check(&unit, file, sink)))
                    .collect(),
                Check::Skill(check) => unit
                    .pages
                    .par_iter()
                    .flat_map_iter(|page| run(rule, &|sink| check(&unit, &unit.skill(page), sink)))
                    .collect(),
                Check::Whole(_) => Vec::new(),
            }
        };
        rules.iter().flat_map(of_rule).collect::<Vec<_>>()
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
            severity: subject.config.severity_of(rule).or(of_risk).or(raw.severity).unwrap_or(rule.severity),
            risk: raw.risk,
            path: if path.is_empty() { ".".to_owned() } else { path },
            line: count(raw.line),
            message: raw.message,
            bundle,
            skill,
            fixable: raw.fixable,
        }));
    }
    findings.sort_by_key(|finding| (finding.severity, finding.risk.is_none()));
    findings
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
