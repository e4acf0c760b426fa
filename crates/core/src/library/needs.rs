//! One declared dependency, and whether it is met.

use serde::Serialize;

/// One declared dependency of a skill or bundle.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Need {
    /// The dependency's name, as it is written.
    pub name: String,
    /// The versions that will do, as a node-semver range.
    pub range: Option<String>,
    /// False for an optional dependency.
    pub required: bool,
    /// The ids of the skills or bundles that have this name. Any one of them meets the need.
    pub providers: Vec<String>,
    /// Whether it is met.
    pub state: NeedState,
}

/// Whether a dependency is met.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NeedState {
    /// It is there and enabled.
    Met,
    /// It is there, but disabled.
    Disabled,
    /// It is there, but its version is outside the range.
    WrongVersion,
    /// Nothing in the library has that name.
    Missing,
}
