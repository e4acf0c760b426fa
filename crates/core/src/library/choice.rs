//! Which of a plugin's skills and parts are installed, where not all of the plugin is.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::parts::item::PartKind;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Choice {
    /// Everything that this version of the plugin has.
    pub(crate) offered: Vec<Choosable>,
    /// Every skill and part is wanted, also those of later versions. Only the other files are left out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) takes_all: bool,
    /// The tree hash of the whole plugin. It tells the version where no commit does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source_hash: Option<String>,
    /// What the marketplace's entry says of the whole plugin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) definition: Option<Value>,
}

/// A skill or part of a plugin that is installed only in part.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Choosable {
    /// Its id without the bundle's, such as `writing/edit` or `commands/review`.
    pub id: String,
    /// Its name.
    pub name: String,
    /// What kind of part it is. `None` for a skill.
    pub kind: Option<PartKind>,
    /// The start of its description, or of what it runs.
    pub description: Option<String>,
    /// Whether it is taken.
    pub chosen: bool,
    /// In a review: whether it is taken and is in the library already, so that `choose` keeps it.
    #[serde(default)]
    pub installed: bool,
    /// The names of the chosen skills and parts that use it.
    pub needed_by: Vec<String>,
}

impl Choice {
    pub(crate) fn chosen(&self) -> BTreeSet<String> {
        self.offered.iter().filter(|one| one.chosen).map(|one| one.id.clone()).collect()
    }

    /// What a marketplace's entry says of the whole plugin, given what it says of the installed part.
    pub(crate) fn whole_definition<'a>(
        choice: Option<&'a Self>,
        own: Option<&'a Value>,
    ) -> Option<&'a Value> {
        choice.map_or(own, |choice| choice.definition.as_ref())
    }

    /// What the chosen skills and parts use, and is not chosen itself.
    pub(crate) fn needs(&self) -> impl Iterator<Item = &Choosable> {
        self.offered.iter().filter(|one| !one.chosen && !one.needed_by.is_empty())
    }
}

/// What tells one version of a plugin from another, however much of it is taken.
pub(crate) fn version<'a>(
    commit: Option<&'a String>,
    source_hash: Option<&'a String>,
    tree_hash: &'a str,
) -> &'a str {
    commit.or(source_hash).map_or(tree_hash, String::as_str)
}

impl Choosable {
    /// The id that it has, or would have, in the library. A skill that is its bundle's own folder has the bundle's.
    pub(crate) fn id_in(&self, bundle: &str) -> String {
        format!("{bundle}/{}", self.id).trim_end_matches('/').to_owned()
    }
}
