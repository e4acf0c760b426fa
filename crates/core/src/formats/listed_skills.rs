//! Takes a skill out of the `skills` list of a plugin's manifest.

use serde_json::Value;

use super::catalogue;
use super::json_entries::{self, Entry, Wanted};

/// The text without the skill at `folder`, and what puts it back. `None` if the list does not name it.
pub(crate) fn take(text: &str, folder: &str) -> Option<(String, Entry)> {
    let names_it = |_: &str, listed: &Value| {
        let path = listed.as_str().and_then(|path| catalogue::below(path).ok());
        path.is_some_and(|path| path.strip_suffix("/SKILL.md").unwrap_or(&path) == folder)
    };
    json_entries::take(text, true, &Wanted::Listed("skills", &names_it)).ok()?
}

/// The text without any of these skills.
pub(crate) fn without<'a>(text: &str, folders: impl IntoIterator<Item = &'a String>) -> String {
    folders
        .into_iter()
        .fold(text.to_owned(), |text, folder| take(&text, folder).map_or(text, |(rest, _)| rest))
}
