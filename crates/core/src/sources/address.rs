//! A source's address, and how it is written down.

use std::fmt;
use std::path::{Path, PathBuf};

use url::Url;

use super::secret::Secret;
use super::urls;
use crate::disk::layout::SKILL_FILE;
use crate::error::{Error, ErrorCode, Result};
use crate::formats::catalogue::{self, ARCHIVE_ENDINGS};
use crate::formats::{npm, skills_index};

/// Where something is installed from. Its `Display` holds no secret, and parses back to the same source.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Source {
    /// The id of the kind that fetches it.
    pub(super) kind: &'static str,
    /// The repository, folder or file.
    pub(super) location: String,
    /// The exact path, if it is read straight from this machine's disk.
    pub(crate) local_path: Option<PathBuf>,
    /// A branch, tag or commit.
    pub(crate) reference: Option<String>,
    /// A folder within it, or `""`.
    pub(crate) path: String,
    /// The skill that `@` selects.
    pub(crate) skill: Option<String>,
    pub(crate) secret: Secret,
    /// Whether a lone file there is a skill, even if its address is like that of a command or another part.
    pub(super) holds_no_part: bool,
}

impl Source {
    pub(super) fn new(kind: &'static str, location: impl Into<String>) -> Self {
        Self { kind, location: location.into(), ..Self::default() }
    }

    /// The same source, in a folder further down. A `SKILL.md` stands for its folder.
    pub(super) fn join(self, path: &str) -> Result<Self> {
        let below = catalogue::below(path).map_err(|reason| Error::new(ErrorCode::InvalidInput, reason))?;
        let mut parts: Vec<&str> =
            self.path.split('/').chain(below.split('/')).filter(|part| !part.is_empty()).collect();
        parts.pop_if(|last| last.eq_ignore_ascii_case(SKILL_FILE));
        Ok(Self { path: parts.join("/"), ..self })
    }

    /// Whether it is on this machine. Only such a source's list may point at another that is.
    pub(super) fn is_local(&self) -> bool {
        self.local_path.is_some()
            || Url::parse(self.location.trim_start_matches(npm::PREFIX))
                .is_ok_and(|url| url.scheme() == "file" || urls::is_this_machine(&url))
    }

    /// A list or a repository from elsewhere must not be able to point at files or servers on this machine.
    pub(super) fn require_reachable_from(&self, above: &Self) -> Result<()> {
        if self.is_local() && !above.is_local() {
            return Err(Error::refused(format!(
                "it points to `{self}` on this machine, which a remote marketplace, feed or repository may not do"
            )));
        }
        Ok(())
    }

    /// The last part of `location` and the source's path that can serve as a name, and the part before it.
    pub(super) fn name_from(&self, location: &str) -> (String, Option<String>) {
        let is_name = |part: &&str| {
            !(part.is_empty() || part.starts_with('.') || part.eq_ignore_ascii_case(SKILL_FILE))
        };
        let parts = location.split(['/', '\\', ':']).chain(self.path.split('/'));
        let mut names = parts.rev().filter(is_name).map(stem);
        match (names.next(), names.next()) {
            (Some("skills"), Some(parent)) if !self.path.is_empty() => (parent.to_owned(), None),
            (name, parent) => (name.unwrap_or("skills").to_owned(), parent.map(str::to_owned)),
        }
    }

    pub(super) fn not_installable(&self) -> Error {
        Error::refused(format!(
            "`{self}` is not a zip or tar archive, a marketplace, a feed or a {SKILL_FILE}"
        ))
        .with_help(
            "check that the address is of the file itself, and not of a web page about it; a lone command, subagent or rule must be in a folder named `commands`, `agents` or `rules`",
        )
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.location)?;
        let fragment = match (self.reference.as_deref().unwrap_or_default(), self.path.as_str()) {
            ("", "") => return Ok(()),
            (reference, "") => reference.to_owned(),
            (reference, path) => format!("{reference}:{path}"),
        };
        // An empty selection keeps the end of a folder such as `@scope/kit` from being read as a skill.
        let needs_end = split_skill(&fragment).1.is_some() || fragment.ends_with(char::is_whitespace);
        write!(formatter, "#{fragment}{}", if needs_end { "@" } else { "" })
    }
}

/// Refuses what git would read as an option, a range or a refspec.
pub(super) fn require_valid_reference(reference: &str) -> Result<()> {
    let is_forbidden = |letter: char| letter.is_control() || " :~^?*[\\".contains(letter);
    if reference.starts_with(['-', '+']) || reference.contains(is_forbidden) || reference.contains("..") {
        return Err(Error::new(
            ErrorCode::InvalidInput,
            format!("`{reference}` is not a branch, tag or commit"),
        ));
    }
    Ok(())
}

/// A folder on this machine may have a `#` in its name, and so may the folder within any source.
pub(super) fn split_fragment(source: &str) -> Option<(&str, &str)> {
    let is_path = Path::new(source).has_root() || source.starts_with(['.', '~']);
    if !is_path && source.contains([':', '/']) {
        return source.split_once('#');
    }
    let within = source.rfind(':').filter(|colon| source[..*colon].contains('#'));
    let at = source[..within.unwrap_or(source.len())].rfind('#')?;
    Some((&source[..at], &source[at + 1..]))
}

pub(super) fn split_skill(fragment: &str) -> (&str, Option<&str>) {
    match fragment.rsplit_once('@') {
        // Release tags such as `kit@1.2.0` are references too.
        Some((before, skill))
            if !skill.trim_start_matches('v').starts_with(|letter: char| letter.is_ascii_digit()) =>
        {
            (before, Some(skill))
        }
        _ => (fragment, None),
    }
}

/// Whether two recorded sources are the same, perhaps at different references.
pub(crate) fn is_same_place(one: &str, other: &str) -> bool {
    address_and_path(one) == address_and_path(other)
}

/// A recorded source's repository, folder or file, and the folder within that.
pub(crate) fn address_and_path(source: &str) -> (&str, &str) {
    let (address, fragment) = split_fragment(source).unwrap_or((source, ""));
    // A package is the same at any version, and a site the same wherever it keeps its index.
    let address = if address.starts_with(npm::PREFIX) { npm::split_version(address).0 } else { address };
    let address = skills_index::site_of(address).unwrap_or(address);
    (
        address.trim_end_matches('/').trim_end_matches(".git"),
        fragment.split_once(':').map_or("", |(_, path)| path.strip_suffix('@').unwrap_or(path)),
    )
}

pub(super) fn ends_like_archive(name: &str) -> bool {
    ARCHIVE_ENDINGS.iter().any(|ending| name.to_ascii_lowercase().ends_with(ending))
}

fn stem(name: &str) -> &str {
    let ending = ARCHIVE_ENDINGS
        .iter()
        .chain(&[".git", ".json"])
        .find(|ending| name.to_ascii_lowercase().ends_with(*ending));
    &name[..name.len() - ending.map_or(0, |ending| ending.len())]
}
