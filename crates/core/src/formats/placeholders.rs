//! What the `${...}` placeholders in the declaration of an MCP server stand for.

use super::outside_paths::{PLUGIN_DATA, PLUGIN_ROOT};

/// The names for the plugin's folder. The first is the only one that Agent Plugins knows.
pub(crate) const ROOT_NAMES: [&str; 3] = ["PLUGIN_ROOT", PLUGIN_ROOT, "extensionPath"];
/// The same for its data folder.
pub(crate) const DATA_NAMES: [&str; 2] = ["PLUGIN_DATA", PLUGIN_DATA];

/// The user's variable that a placeholder names, and its default.
pub(crate) fn variable_in(placeholder: &str) -> Option<(&str, Option<&str>)> {
    let (name, default) =
        placeholder.split_once(":-").map_or((placeholder, None), |(name, default)| (name, Some(default)));
    let is_name =
        !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    (is_name && !ROOT_NAMES.contains(&name) && !DATA_NAMES.contains(&name)).then_some((name, default))
}
