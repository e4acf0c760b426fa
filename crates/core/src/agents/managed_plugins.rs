//! How a plugin that an agent installed by itself is shown.

use serde::Serialize;

/// A plugin that an agent installed by itself, from a marketplace or as an extension.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct ManagedPlugin {
    /// Such as `claude-code:kit@shop`.
    pub id: String,
    /// Its name.
    pub name: String,
    /// The marketplace that it came from.
    pub marketplace: Option<String>,
    /// Its version.
    pub version: Option<String>,
    /// The agent that manages it.
    pub managed_by: String,
    /// Where the agent keeps it.
    pub path: Option<String>,
    /// The project that it is for, unless it is for all.
    pub project: Option<String>,
    /// Whether the agent's own copy is switched on.
    pub enabled: bool,
    /// The source that the agent took it from, if that is known.
    pub origin: Option<String>,
    /// The bundle that has taken it over, if one has.
    pub taken_over_by: Option<String>,
    /// Why it cannot be taken over, if it cannot.
    pub obstacle: Option<String>,
    /// What the user should know before taking it over.
    pub notes: Vec<String>,
}

impl ManagedPlugin {
    /// Whether `typed` is its id, its name, or its name with its marketplace.
    pub fn is_called(&self, typed: &str) -> bool {
        let key = self.id.split_once(':').map(|(_, key)| key);
        [Some(self.id.as_str()), Some(self.name.as_str()), key].contains(&Some(typed))
    }

    /// Whether [`crate::Skillkeep::take_over`] would accept it.
    pub fn can_be_taken_over(&self) -> bool {
        self.obstacle.is_none() && self.taken_over_by.is_none()
    }
}
