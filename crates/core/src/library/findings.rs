//! What a check says about a skill or bundle.

use serde::{Deserialize, Serialize};

/// How much a finding matters. For a risk these are high, medium and low.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// It is broken, and the check fails.
    Error,
    /// It is likely to cause trouble.
    Warning,
    /// It is worth knowing.
    Info,
}

/// How dangerous something looks. It is a heuristic, never a guarantee.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Risk {
    /// Installing it needs separate consent.
    High,
    /// The user should read it before installing.
    Medium,
    /// Most likely an example.
    Low,
}

/// One thing that a rule found.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Finding {
    /// Its id, which stays the same when unrelated lines move.
    pub id: String,
    /// The rule's name.
    pub rule: String,
    /// How much it matters.
    pub severity: Severity,
    /// Its level, if it comes from the risk scan.
    pub risk: Option<Risk>,
    /// The path, relative to the folder that was checked, or absolute if it is outside.
    pub path: String,
    /// The line number, counted from 1.
    pub line: u32,
    /// What is wrong.
    pub message: String,
    /// For a risk, the line that it is about, with invisible characters spelled out and secrets masked.
    pub excerpt: Option<String>,
    /// The id of the bundle that it is in.
    pub bundle: Option<String>,
    /// The id of the skill that it is in.
    pub skill: Option<String>,
    /// Whether a safe repair of its file fixes it.
    pub fixable: bool,
}
