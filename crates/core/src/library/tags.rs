//! What a tag may be called. It becomes part of a marker's name, on any filesystem.

use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, ErrorCode, Result};

/// `tag:NAME` stands for everything that has the tag.
pub(crate) const SELECTOR: &str = "tag:";
const LENGTH_LIMIT: usize = 40;

/// One spelling for all that some filesystem takes for the same name.
pub(crate) fn folded(tag: &str) -> String {
    tag.nfc().flat_map(char::to_lowercase).collect()
}

/// A tag as the user typed it, perhaps with a `#` in front.
pub(crate) fn parse(typed: &str) -> Result<String> {
    let tag = folded(typed.trim().trim_start_matches('#'));
    let is_allowed = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    let fault = match tag.chars().find(|letter| !is_allowed(*letter)) {
        Some(letter) => format!("it contains {letter:?}"),
        None if tag.is_empty() => "it is empty".to_owned(),
        None if tag.chars().count() > LENGTH_LIMIT => "it is too long".to_owned(),
        None => return Ok(tag),
    };
    Err(Error::new(ErrorCode::InvalidInput, format!("`{typed:.60}` is not a valid tag, because {fault}"))
        .with_help(format!("use up to {LENGTH_LIMIT} letters, digits, `-` and `_`, as in `client-a`")))
}
