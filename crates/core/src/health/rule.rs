//! What a lint rule is. The rules themselves are in `rules/`.

use serde::Serialize;

use super::config::RuleGroup;
use super::sink::Sink;
use super::subject::{BundleContents, File, SkillFile, Subject};
use crate::library::findings::Severity;

/// One thing that is checked.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Rule {
    /// Its name in findings and in `skillkeep.toml`.
    pub name: &'static str,
    /// When it runs.
    pub group: RuleGroup,
    /// The severity of its most severe findings.
    pub severity: Severity,
    /// Why it matters.
    pub reason: &'static str,
    /// What to do about it.
    pub fix: &'static str,
    #[serde(skip)]
    pub(super) check: Check,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Check {
    Whole(fn(&Subject, &mut Sink)),
    Bundle(fn(&BundleContents, &mut Sink)),
    Skill(fn(&BundleContents, &SkillFile, &mut Sink)),
    File(fn(&BundleContents, &File, &mut Sink)),
    /// Its findings come from the one pass that the risk scan makes over each text.
    Scanned,
}

impl Rule {
    pub(super) const fn error(
        name: &'static str,
        check: Check,
        reason: &'static str,
        fix: &'static str,
    ) -> Self {
        Self { name, group: RuleGroup::Default, severity: Severity::Error, reason, fix, check }
    }

    pub(super) const fn warning(
        name: &'static str,
        check: Check,
        reason: &'static str,
        fix: &'static str,
    ) -> Self {
        Self { severity: Severity::Warning, ..Self::error(name, check, reason, fix) }
    }

    pub(super) const fn of(self, group: RuleGroup) -> Self {
        Self { group, ..self }
    }
}
