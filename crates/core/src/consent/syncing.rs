//! What a sync with a remote may have to ask, and the user's answers.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// A file or an installed folder that this machine and another have both changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct SyncClash {
    /// It changes with either side, so an answer counts only for what was shown.
    pub id: String,
    /// From the library's root.
    pub path: String,
    /// Where they differ. A file that is not text has none.
    pub places: Vec<ClashingLines>,
}

/// Both versions of one place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct ClashingLines {
    /// Where it starts in this machine's file, from 1. It is 0 for two versions of an installed folder.
    pub line: u32,
    /// This machine's lines, or a sentence about its version.
    pub mine: String,
    /// The same for the remote.
    pub theirs: String,
}

/// Something that looks like a secret, and would leave this machine. Its value is never shown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Secret {
    /// It changes with the file.
    pub id: String,
    /// From the library's root.
    pub path: String,
    /// From 1.
    pub line: u32,
    /// What was found.
    pub message: String,
}

/// The version that wins a clash. The other goes to the archive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Side {
    /// This machine's.
    Mine,
    /// The remote's.
    Theirs,
}

/// The user's answers to a sync's questions. Ordinary consent answers none of them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(default)]
#[non_exhaustive]
pub struct SyncAnswers {
    /// By the clash's id.
    pub sides: BTreeMap<String, Side>,
    /// For every other clash.
    pub other_sides: Option<Side>,
    /// The ids of the high risks that may arrive, and of the secrets that may leave.
    pub accepted: BTreeSet<String>,
    /// Any high risk may arrive.
    pub all_risks: bool,
    /// Any secret may leave.
    pub all_secrets: bool,
}
