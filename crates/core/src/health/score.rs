//! A score is 100 less named penalties.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use super::budget::Budget;
use crate::library::findings::{Finding, Risk, Severity};
use crate::library::model::{Inventory, SkillStatus};
use crate::words::{count, counted};

/// The least that is taken off for anything that keeps an enabled skill from working.
const RULES_OUT_AN_A: usize = 11;
const DEPENDENCY: &str = "dependency-broken";

/// A score and how it came about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Score {
    /// From 0 to 100.
    pub score: u32,
    /// A from 90, B from 70, C from 50, D from 30, else F.
    pub grade: String,
    /// What was taken off.
    pub penalties: Vec<Penalty>,
}

/// Points that are taken off a score.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Penalty {
    /// What kind it is.
    pub name: String,
    /// The number of points.
    pub points: u32,
    /// The reason, in words.
    pub reason: String,
}

impl Score {
    fn less(penalties: impl IntoIterator<Item = (&'static str, usize, String)>) -> Self {
        let penalty = |(name, points, reason): (&str, usize, String)| {
            Some(Penalty {
                name: name.to_owned(),
                points: u32::try_from(points).ok().filter(|points| *points > 0)?,
                reason,
            })
        };
        let penalties: Vec<Penalty> = penalties.into_iter().filter_map(penalty).collect();
        let score = 100u32.saturating_sub(penalties.iter().map(|penalty| penalty.points).sum());
        Self { score, grade: grade(score).to_owned(), penalties }
    }
}

pub(crate) fn grade(score: u32) -> &'static str {
    [(90, "A"), (70, "B"), (50, "C"), (30, "D")]
        .into_iter()
        .find(|(least, _)| score >= *least)
        .map_or("F", |(_, grade)| grade)
}

/// How many findings of each kind there are. A risk or a dependency counts only as that.
#[derive(Debug, Default)]
struct FindingCounts {
    errors: usize,
    warnings: usize,
    high: usize,
    medium: usize,
    dependencies: usize,
}

/// Whether a finding is about something that is enabled.
pub(super) fn is_live(inventory: &Inventory, finding: &Finding) -> bool {
    finding.skill.as_ref().or(finding.bundle.as_ref()).is_none_or(|id| inventory.is_enabled(id))
}

fn is_plain_error(finding: &Finding) -> bool {
    finding.severity == Severity::Error && finding.risk.is_none() && finding.rule != DEPENDENCY
}

impl FindingCounts {
    fn add(&mut self, finding: &Finding) {
        *match (finding.severity, finding.risk) {
            (Severity::Info, _) => return,
            (Severity::Error, Some(Risk::High)) => &mut self.high,
            (_, Some(_)) => &mut self.medium,
            _ if finding.rule == DEPENDENCY => &mut self.dependencies,
            (Severity::Error, _) => &mut self.errors,
            (Severity::Warning, _) => &mut self.warnings,
        } += 1;
    }

    fn score(&self) -> Score {
        Score::less([
            ("errors", (self.errors * 20).min(60), counted(self.errors, "error")),
            ("warnings", (self.warnings * 3).min(15), counted(self.warnings, "warning")),
            ("risks", (self.high * 55 + self.medium.min(3) * 5).min(80), self.risks()),
            (
                "dependencies",
                (self.dependencies * 20).min(40),
                counted(self.dependencies, "broken requirement"),
            ),
        ])
    }

    fn risks(&self) -> String {
        format!("{} high and {}", self.high, counted(self.medium, "medium risk"))
    }
}

/// By id: those of bundles, and those of skills.
pub(crate) fn of_items(inventory: &Inventory, findings: &[Finding]) -> [BTreeMap<String, Score>; 2] {
    let scores = |ids: &mut dyn Iterator<Item = &String>, owner: fn(&Finding) -> Option<&String>| {
        let mut tallies: HashMap<&String, FindingCounts> = HashMap::new();
        findings
            .iter()
            .filter_map(|finding| Some((owner(finding)?, finding)))
            .for_each(|(id, finding)| tallies.entry(id).or_default().add(finding));
        ids.map(|id| (id.clone(), tallies.get(id).unwrap_or(&FindingCounts::default()).score())).collect()
    };
    [
        scores(&mut inventory.bundles.iter().map(|bundle| &bundle.id), |finding| finding.bundle.as_ref()),
        scores(
            &mut inventory.skills.iter().filter(|skill| !skill.is_draft()).map(|skill| &skill.id),
            |finding| finding.skill.as_ref(),
        ),
    ]
}

/// The library's score, and the metrics that are tracked over time. Disabled skills do not count.
/// `blocked` are the ids of the skills that a conflict keeps from an agent.
pub(crate) fn of_library(
    inventory: &Inventory,
    findings: &[Finding],
    budget: &Budget,
    waiting: usize,
    blocked: &[&str],
) -> (Score, BTreeMap<String, u32>) {
    let is_live = |finding: &&Finding| is_live(inventory, finding);
    let mut tally = FindingCounts::default();
    findings.iter().filter(is_live).for_each(|finding| tally.add(finding));
    let faulty: HashSet<&String> = findings
        .iter()
        .filter(is_live)
        .filter(|finding| is_plain_error(finding))
        .filter_map(|finding| finding.skill.as_ref())
        .collect();
    let enabled = inventory
        .skills
        .iter()
        .filter(|skill| skill.enabled && matches!(skill.status, SkillStatus::Ready | SkillStatus::Unreadable))
        .count();
    let share = faulty.len() as f64 / enabled.max(1) as f64;
    let about_errors = match faulty.len() {
        0 => format!("enabled bundles have {}", counted(tally.errors, "error")),
        1 => format!("1 of {} has an error", counted(enabled, "enabled skill")),
        number => format!("{number} of {} have errors", counted(enabled, "enabled skill")),
    };
    let (load, about_load) = budget.worst_overrun().unwrap_or_default();
    let grave = |is_so: bool, points: usize| if is_so { points.max(RULES_OUT_AN_A) } else { 0 };
    let score = Score::less([
        ("errors", grave(tally.errors > 0, (share * 50.0).round() as usize), about_errors),
        ("waiting", (waiting * 5).min(15), format!("{} waiting for you", counted(waiting, "item"))),
        ("budget", grave(load > 1.0, 10 + ((load - 1.0).clamp(0.0, 1.0) * 20.0).ceil() as usize), about_load),
        (
            "conflicts",
            grave(!blocked.is_empty(), 0),
            format!("a conflict keeps {} from an agent", counted(blocked.len(), "enabled skill")),
        ),
        ("risks", (tally.high * 15).min(45) + tally.medium.min(5), tally.risks()),
        (
            "dependencies",
            grave(tally.dependencies > 0, (tally.dependencies * 5).min(15)),
            counted(tally.dependencies, "broken requirement"),
        ),
    ]);
    let listing = budget
        .skills
        .iter()
        .filter(|skill| skill.enabled)
        .map(|skill| skill.listing.characters as usize)
        .sum();
    let metrics = [
        ("score", score.score as usize),
        ("errors", tally.errors),
        ("warnings", tally.warnings),
        ("risks", tally.high + tally.medium),
        ("dependencies", tally.dependencies),
        ("waiting", waiting),
        ("listing", listing),
    ];
    (score, metrics.into_iter().map(|(name, value)| (name.to_owned(), count(value))).collect())
}
