//! The one registry of rules. `docs/rules.md` is generated from it.

mod files;
mod library;
mod machine;
mod manifests;
mod policy_components;
mod policy_content;
mod risk_lines;
mod risks;
mod skills;

use serde::Serialize;

use super::Sink;
use super::subject::{File, SkillFile, Subject, Unit};
use crate::library::findings::Severity;

/// A regular expression that is compiled on first use. Every one is written in this crate, and run by a test.
macro_rules! pattern {
    ($text:expr) => {{
        #[allow(clippy::unwrap_used)]
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).unwrap());
        &*PATTERN
    }};
}
use pattern;

/// One thing that is checked.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Rule {
    /// What findings and `skillkeep.toml` call it.
    pub name: &'static str,
    /// When it runs.
    pub group: RuleGroup,
    /// That of its gravest findings.
    pub severity: Severity,
    /// Why it matters.
    pub reason: &'static str,
    /// What to do about it.
    pub fix: &'static str,
    #[serde(skip)]
    pub(super) check: Check,
}

/// The sets of rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RuleGroup {
    /// What is really broken.
    Default,
    /// The risk scan.
    Risk,
    /// Only with the policy `marketplace`.
    Marketplace,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Check {
    Whole(fn(&Subject, &mut Sink)),
    Bundle(fn(&Unit, &mut Sink)),
    Skill(fn(&Unit, &SkillFile, &mut Sink)),
    File(fn(&Unit, &File, &mut Sink)),
}

impl Rule {
    /// Every rule, by group.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        [
            skills::RULES,
            manifests::RULES,
            files::RULES,
            library::RULES,
            machine::RULES,
            risks::RULES,
            policy_content::RULES,
            policy_components::RULES,
        ]
        .into_iter()
        .flatten()
    }

    const fn error(name: &'static str, check: Check, reason: &'static str, fix: &'static str) -> Self {
        Self { name, group: RuleGroup::Default, severity: Severity::Error, reason, fix, check }
    }

    const fn warning(name: &'static str, check: Check, reason: &'static str, fix: &'static str) -> Self {
        Self { severity: Severity::Warning, ..Self::error(name, check, reason, fix) }
    }

    const fn of(self, group: RuleGroup) -> Self {
        Self { group, ..self }
    }
}

/// Reports in one of the bundle's files, at the place that `locate` finds.
fn in_file<'a>(
    unit: &Unit,
    sink: &'a mut Sink,
    name: &str,
    locate: impl Fn(&File) -> usize,
    message: impl Into<String>,
) -> &'a mut super::Raw {
    match unit.file(name) {
        Some(file) => sink.wherever(file, locate, message),
        None => sink.about(&unit.bundle.path.join(name), message),
    }
}
