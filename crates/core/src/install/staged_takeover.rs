//! What a stage remembers of the agents whose plugins it takes over.

use serde::{Deserialize, Serialize};

/// One agent's install of one plugin.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct StagedTakeover {
    pub(super) agent: String,
    pub(super) key: String,
    pub(super) plugin: String,
    pub(super) successor: Successor,
    pub(super) is_on: bool,
    pub(super) keeps_own_copy: bool,
    pub(super) notes: Vec<String>,
}

/// What takes the place of the agent's copy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Successor {
    /// The item of the stage that has this name.
    Staged(String),
    /// A bundle that the library had already.
    Bundle(String),
}
