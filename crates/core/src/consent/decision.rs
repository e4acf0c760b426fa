//! The questions that a front end may have to show.

use std::path::PathBuf;

use serde::Serialize;

use super::syncing::{Secret, SyncClash};
use crate::library::archive_index::ArchiveEntry;
use crate::library::findings::Finding;
use crate::library::impact::Impact;
use crate::sources::offers::Offer;

/// A question for the user.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(tag = "decision", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Decision {
    /// Other skills require what would be disabled or removed. Call again with consent.
    #[non_exhaustive]
    Dependents {
        /// The ids of the skills that would break, or of their bundles if they have no skills.
        dependents: Vec<String>,
        /// Everything that would be affected.
        impact: Impact,
    },
    /// The items require something that is disabled. Call `enable` or `enable_with_needs`.
    #[non_exhaustive]
    Needs {
        /// The ids of the disabled requirements.
        needs: Vec<String>,
    },
    /// These archive entries would be deleted permanently. Call again with consent.
    #[non_exhaustive]
    Delete {
        /// The entries.
        entries: Vec<ArchiveEntry>,
    },
    /// A new `SKILL.md` needs a description. Call again with one.
    #[non_exhaustive]
    Description {
        /// The skill, as it was named.
        id: String,
    },
    /// The source has several things to install. Call again with a selection.
    #[non_exhaustive]
    Select {
        /// The source.
        source: String,
        /// The plugins and skills that it offers.
        offers: Vec<Offer>,
    },
    /// The fetched files do not match the expected hash or commit. Commit again accepting that, or discard.
    #[non_exhaustive]
    Mismatch {
        /// The stage's id.
        stage: String,
        /// The staged item.
        name: String,
        /// `contentHash`, `treeHash`, `sha256` or `commit`.
        of: String,
        /// The expected value.
        expected: String,
        /// The actual value.
        actual: String,
    },
    /// The name is already taken. Commit again with another name or bundle.
    #[non_exhaustive]
    Name {
        /// The stage's id.
        stage: String,
        /// The staged item.
        name: String,
        /// The id that is taken.
        id: String,
        /// A sentence that says what has that id.
        reason: String,
    },
    /// The risk scan has high findings. Commit again accepting the risk, or discard.
    #[non_exhaustive]
    Risk {
        /// The stage's id.
        stage: String,
        /// The high findings that the installed version does not have.
        findings: Vec<Finding>,
    },
    /// Retired files or lines would be taken out of a project. Call again with consent.
    #[non_exhaustive]
    Leftovers {
        /// The files that would go or change.
        files: Vec<PathBuf>,
    },
    /// A project's lock names sources that this library has not used. Call again with consent.
    #[non_exhaustive]
    Sources {
        /// What would be fetched.
        sources: Vec<String>,
    },
    /// The user has not seen what a stage holds. Show its review, then commit or discard it.
    #[non_exhaustive]
    Review {
        /// The stage's id.
        stage: String,
    },
    /// Local edits cannot be kept as they are. Commit again with an answer to each clash in the review, or
    /// accepting that the files are replaced; or discard.
    #[non_exhaustive]
    Edits {
        /// The stage's id.
        stage: String,
        /// The files, relative to `plugins/`.
        files: Vec<String>,
    },
    /// A rollback or an undo would move work of the user's to the archive. Call again with consent.
    #[non_exhaustive]
    LaterWork {
        /// Each bundle or lone skill that has such work.
        reversals: Vec<Reversal>,
        /// What depends on the skills that would go.
        impact: Impact,
    },
    /// A sync with the remote has questions. Call again with the answers.
    #[non_exhaustive]
    Sync {
        /// What both machines have changed. The rest is asked once these are decided.
        clashes: Vec<SyncClash>,
        /// The high risks that would arrive.
        findings: Vec<Finding>,
        /// What would leave, and looks like a secret.
        secrets: Vec<Secret>,
    },
    /// A trim would take these out of the agents' lists. Show its steps, and call again with consent.
    #[non_exhaustive]
    Trim {
        /// The ids of the skills and commands.
        ids: Vec<String>,
        /// What depends on them.
        impact: Impact,
    },
}

/// What a rollback or an undo does to one installed bundle or skill.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Reversal {
    /// Its id.
    pub id: String,
    /// The name of the version that it goes to, unless it leaves the library altogether.
    pub version: Option<String>,
    /// The ids of the skills that the user added to it, and that would leave.
    pub skills: Vec<String>,
    /// Its other files with edits or additions that would leave.
    pub files: Vec<String>,
}

impl Decision {
    /// The id of the stage that it is about, if it is about one.
    pub fn stage(&self) -> Option<&str> {
        match self {
            Self::Mismatch { stage, .. }
            | Self::Name { stage, .. }
            | Self::Risk { stage, .. }
            | Self::Review { stage }
            | Self::Edits { stage, .. } => Some(stage),
            _ => None,
        }
    }
}
