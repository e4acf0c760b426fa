//! Which names and paths this system can hold.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::choices::{Choice, has};

/// Windows counts 260 UTF-16 units, of which the last ends the text.
pub(crate) const SHORT_PATH: usize = 259;

/// Why a file or folder cannot have this name here, as the end of a sentence about it.
pub(crate) fn flaw_of(name: &str) -> Option<&'static str> {
    has(Choice::ReservedNames).then(|| flaw_on_windows(name)).flatten()
}

pub(crate) fn flaw_on_windows(name: &str) -> Option<&'static str> {
    let stem = name.split('.').next().unwrap_or_default().trim_end_matches(' ').to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT")).and_then(|it| it.parse::<char>().ok());
    if name.contains(|letter: char| letter < ' ' || "<>:\"\\|?*".contains(letter)) {
        Some("has a character that Windows does not allow in a name")
    } else if name.ends_with(['.', ' ']) && ![".", ".."].contains(&name) {
        Some("ends in a dot or a space, which Windows does not allow in a name")
    } else if ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
        || port.is_some_and(|number| "0123456789¹²³".contains(number))
    {
        Some("has a name that Windows keeps for a device")
    } else {
        None
    }
}

/// Whether a name could be the short alias of another, as `GIT~1` is of `.git`.
pub(crate) fn may_be_alias(name: &str) -> bool {
    let after_tilde = name.split('~').skip(1);
    has(Choice::ReservedNames)
        && after_tilde.into_iter().any(|it| it.starts_with(|it: char| it.is_ascii_digit()))
}

/// Whether other programs here may be unable to open a path, because of its length.
pub(crate) fn is_too_long(path: &Path) -> bool {
    has(Choice::ShortPaths) && path.to_string_lossy().encode_utf16().count() > SHORT_PATH
}

/// One spelling for all that a case-blind filesystem takes for the same name.
pub(crate) fn fold_case(path: &str) -> String {
    if path.is_ascii() {
        path.to_ascii_lowercase()
    } else {
        path.nfc().flat_map(char::to_lowercase).collect()
    }
}

/// The same for all paths that this system takes for one.
pub(crate) fn key_of(path: &Path) -> Cow<'_, Path> {
    if has(Choice::CaseBlind) {
        PathBuf::from(fold_case(&path.to_string_lossy())).into()
    } else {
        path.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_that_windows_refuses_are_known_and_their_neighbours_are_not() {
        let refused =
            ["aux", "NUL.txt", "nul.tar.gz", "con .md", "Com1", "lpt²", "a:b", "a?", "end.", "end "];
        let allowed = ["auxiliary", "com", "coma", "com10", "my.con", ".nul", "..", "a b", "é~1"];
        assert_eq!(refused.map(|name| flaw_on_windows(name).is_some()), [true; 10]);
        assert_eq!(allowed.map(flaw_on_windows), [None; 9]);
    }
}
