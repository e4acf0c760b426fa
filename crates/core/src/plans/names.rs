//! The names that we accept for new skills and bundles.

use crate::error::{Error, ErrorCode, Result};

const LENGTH_LIMIT: usize = 64;

/// One folder name that works on every system and as a skill's name in every agent.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Name<'a>(&'a str);

impl<'a> Name<'a> {
    pub(crate) fn parse(typed: &'a str) -> Result<Self> {
        let is_allowed =
            |letter: char| (letter.is_alphanumeric() && !letter.is_uppercase()) || "-_.".contains(letter);
        let fault = if typed.is_empty() {
            "it is empty"
        } else if typed.chars().count() > LENGTH_LIMIT {
            "it is longer than 64 characters"
        } else if !typed.chars().all(is_allowed) {
            "only lower-case letters, digits, `-`, `_` and `.` are allowed"
        } else if !typed.starts_with(char::is_alphanumeric) || !typed.ends_with(char::is_alphanumeric) {
            "it must start and end with a letter or digit"
        } else if crate::platform::names::flaw_on_windows(typed).is_some()
            || typed == "venv"
            || crate::disk::layout::is_tool_folder(typed)
        {
            "it is reserved"
        } else {
            return Ok(Self(typed));
        };
        let error = Error::new(ErrorCode::InvalidInput, format!("`{typed}` is not a valid name: {fault}"));
        let words: Vec<String> = typed
            .split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect();
        let suggestion = words.join("-");
        let is_usable = suggestion != typed && Name::parse(&suggestion).is_ok();
        Err(error.with_help(format!(
            "try a name like `{}`",
            if is_usable { &suggestion } else { "release-notes" }
        )))
    }

    pub(crate) fn as_str(self) -> &'a str {
        self.0
    }
}
