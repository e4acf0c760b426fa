//! What people type or paste to say where something is.

use std::fmt;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::Url;

use super::secret::Secret;
use crate::disk::layout::SKILL_FILE;
use crate::disk::read;
use crate::error::{Error, ErrorCode, Result};
use crate::formats::{catalogue, servers};
use crate::platform::Host;

const ARCHIVE_ENDINGS: [&str; 5] = [".tar.gz", ".tgz", ".tar", ".zip", ".skill"];

/// Its `Display` holds no secret, and parses back to the same place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Source {
    pub(crate) place: Place,
    pub(crate) reference: Option<String>,
    /// A folder within it, or `""`.
    pub(crate) path: String,
    /// The skill that `@` selects.
    pub(crate) skill: Option<String>,
    pub(crate) secret: Secret,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Place {
    /// A folder or file on this machine.
    Disk(PathBuf),
    Git(String),
    /// A file to download, or a repository whose address does not say so.
    Web(Url),
}

impl Source {
    pub(crate) fn parse(typed: &str, host: &Host) -> Result<Self> {
        let typed = typed.trim();
        let (address, fragment) = match split_fragment(typed) {
            Some(parts) if !read::occupied(&host.expand(typed)) => parts,
            _ => (typed, ""),
        };
        let on_disk = host.expand(address);
        let is_path = on_disk.is_absolute() || address.starts_with('.') || read::occupied(&on_disk);
        let is_archive_name = !address.contains(':') && ends_like_archive(address);
        let mut source = if is_path || is_archive_name {
            Self::at(Place::Disk(read::real_path_so_far(
                &std::path::absolute(&on_disk).map_err(|cause| Error::read(&on_disk, &cause))?,
            )))
        } else {
            Self::remote(address, host)?
        };
        let (fragment, skill) = split_skill(fragment);
        let (reference, path) = fragment.split_once(':').unwrap_or((fragment, ""));
        source.skill = skill.filter(|skill| !skill.is_empty()).map(str::to_owned).or(source.skill);
        source.narrowed(Some(reference), Some(path))
    }

    /// An address that is not on this machine, whatever folders there are here.
    pub(crate) fn remote(address: &str, host: &Host) -> Result<Self> {
        let forge = |variable: &str, default: &str| {
            let named = host.first_variable(&[variable]).unwrap_or(default).trim_end_matches('/');
            if named.contains("://") { named.to_owned() } else { format!("https://{named}") }
        };
        if address.starts_with('-')
            || address.contains(char::is_control)
            || (address.contains("::") && !address.contains('['))
        {
            return Err(not_a_source(address));
        }
        if let Some(rest) = address.strip_prefix("gitlab:") {
            let url = format!("{}/{}", forge("GITLAB_HOST", "gitlab.com"), rest.trim_matches('/'));
            return Self::remote(&url, host).map(|source| match source.place {
                Place::Web(url) if !url.path().contains("/-/") => {
                    Self { place: Place::Git(url.into()), ..source }
                }
                _ => source,
            });
        }
        if address.contains("://") {
            return Self::from_url(
                Url::parse(address.trim_start_matches("git+")).map_err(|_| not_a_source(address))?,
            );
        }
        let short = address.strip_prefix("github:").unwrap_or(address);
        let first = short.split('/').next().unwrap_or_default();
        if first.contains(':') {
            return Ok(Self::at(Place::Git(address.to_owned())));
        }
        if first.contains('.') && short.contains('/') {
            return Self::remote(&format!("https://{short}"), host);
        }
        let (short, skill) =
            short.split_once('@').map_or((short, None), |(short, skill)| (short, Some(skill.to_owned())));
        let is_name = |name: &str| {
            !name.trim_matches('.').is_empty()
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
        };
        match short.splitn(3, '/').collect::<Vec<_>>()[..] {
            [owner, repository, ref path @ ..] if is_name(owner) && is_name(repository) => {
                let place = Place::Git(format!("{}/{owner}/{repository}", forge("GH_HOST", "github.com")));
                Self { skill, ..Self::at(place) }.narrowed(None, path.first().copied())
            }
            _ => Err(not_a_source(address)),
        }
    }

    fn from_url(mut url: Url) -> Result<Self> {
        let secret = Secret::take_from(&mut url);
        match url.scheme() {
            "file" if url.to_file_path().is_ok_and(|path| path.is_file()) => {
                return url
                    .to_file_path()
                    .map(|path| Self::at(Place::Disk(path)))
                    .map_err(|()| not_a_source(url.as_str()));
            }
            "file" | "ssh" | "git" => return Ok(Self::at(Place::Git(url.into()))),
            "http" | "https" => {}
            _ => return Err(not_a_source(url.as_str())),
        }
        let parts: Vec<&str> = url.path().split('/').filter(|part| !part.is_empty()).collect();
        let dash = parts.iter().position(|part| *part == "-");
        let length = match url.host_str().map(|name| name.trim_start_matches("www.")) {
            Some("github.com") if parts.len() >= 2 => Some(2),
            _ if dash.is_some() => dash,
            Some("gitlab.com") if parts.first() != Some(&"api") => Some(parts.len()),
            _ if url.path().trim_end_matches('/').ends_with(".git") || parts.contains(&"_git") => {
                Some(parts.len())
            }
            _ => None,
        };
        let web = || Ok(Self { secret: secret.clone(), ..Self::at(Place::Web(url.clone())) });
        let Some((repository, rest)) = length.map(|length| parts.split_at(length)) else { return web() };
        let query =
            |key: &str| url.query_pairs().find(|(name, _)| name == key).map(|(_, value)| value.into_owned());
        let (reference, path) = match rest.strip_prefix(&["-"]).unwrap_or(rest) {
            // Azure writes a branch as `GBmain`.
            [] => (query("version").and_then(|version| version.get(2..).map(str::to_owned)), query("path")),
            ["tree" | "blob", reference, path @ ..] => {
                (Some(decoded(reference)), Some(decoded(&path.join("/"))))
            }
            _ => return web(),
        };
        let place = Place::Git(format!("{}/{}", url.origin().ascii_serialization(), repository.join("/")));
        Self { secret, ..Self::at(place) }
            .narrowed(reference.as_deref(), path.as_deref().map(|path| path.trim_start_matches('/')))
    }

    pub(crate) fn at(place: Place) -> Self {
        Self { place, reference: None, path: String::new(), skill: None, secret: Secret::default() }
    }

    /// The same source at another reference, or further down.
    pub(crate) fn narrowed(mut self, reference: Option<&str>, path: Option<&str>) -> Result<Self> {
        let invalid = |reason: String| Error::new(ErrorCode::InvalidInput, reason);
        if let Some(reference) = reference.filter(|reference| !reference.is_empty()) {
            let is_odd = |letter: char| letter.is_control() || " :~^?*[\\".contains(letter);
            if reference.starts_with(['-', '+']) || reference.contains(is_odd) || reference.contains("..") {
                return Err(invalid(format!("`{reference}` is not a branch, tag or commit")));
            }
            self.place = match self.place {
                Place::Disk(folder) if folder.is_dir() => Place::Git(file_url(&folder)),
                Place::Web(url) if !ends_like_archive(url.path()) => Place::Git(url.into()),
                Place::Git(url) => Place::Git(url),
                _ => {
                    return Err(invalid(format!(
                        "`{self}` is not a git repository, so it has no `{reference}`"
                    )));
                }
            };
            self.reference = Some(reference.to_owned());
        }
        let below = catalogue::below(path.unwrap_or_default()).map_err(invalid)?;
        let mut parts: Vec<&str> =
            self.path.split('/').chain(below.split('/')).filter(|part| !part.is_empty()).collect();
        parts.pop_if(|last| last.eq_ignore_ascii_case(SKILL_FILE));
        self.path = parts.join("/");
        if let Place::Disk(folder) = &self.place
            && folder.join("objects").is_dir()
            && folder.join("HEAD").is_file()
        {
            self.place = Place::Git(file_url(folder));
        }
        Ok(self)
    }

    /// Whether what it lists may name files on this machine.
    pub(crate) fn is_local(&self) -> bool {
        match &self.place {
            Place::Disk(_) => true,
            Place::Git(address) => {
                Url::parse(address).is_ok_and(|url| url.scheme() == "file" || servers::is_loopback(&url))
            }
            Place::Web(url) => servers::is_loopback(url),
        }
    }

    /// Its repository, folder or file by name, for what has no name of its own.
    pub(crate) fn name(&self) -> String {
        let whole = match &self.place {
            Place::Disk(path) => path.to_string_lossy().into_owned(),
            Place::Git(address) => decoded(address),
            Place::Web(url) => decoded(
                url.path()
                    .split("/-/")
                    .next()
                    .unwrap_or_default()
                    .split("/archive/")
                    .next()
                    .unwrap_or_default(),
            ),
        };
        let parts: Vec<&str> = whole.split(['/', '\\', ':']).chain(self.path.split('/')).collect();
        // Many repositories are just called `skills`, which says nothing without their owner.
        let is_vague =
            |part: &str| part.is_empty() || part.starts_with('.') || part.eq_ignore_ascii_case(SKILL_FILE);
        let mut named = parts.into_iter().rev().filter(|part| !is_vague(part)).map(stem);
        match (named.next(), named.next()) {
            (Some("skills"), Some(above)) if self.path.is_empty() && matches!(self.place, Place::Git(_)) => {
                format!("{above}-skills")
            }
            (Some("skills"), Some(above)) if !self.path.is_empty() => above.to_owned(),
            (name, _) => name.unwrap_or("skills").to_owned(),
        }
    }
}

/// A folder on this machine may have a `#` in its name, and so may the folder within any source.
fn split_fragment(source: &str) -> Option<(&str, &str)> {
    let is_path = Path::new(source).has_root() || source.starts_with(['.', '~']);
    if !is_path && source.contains([':', '/']) {
        return source.split_once('#');
    }
    let within = source.rfind(':').filter(|colon| source[..*colon].contains('#'));
    let at = source[..within.unwrap_or(source.len())].rfind('#')?;
    Some((&source[..at], &source[at + 1..]))
}

fn split_skill(fragment: &str) -> (&str, Option<&str>) {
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

/// Whether two recorded sources are one place, perhaps at different references.
pub(crate) fn is_same_place(one: &str, other: &str) -> bool {
    address_and_path(one) == address_and_path(other)
}

/// A recorded source's repository, folder or file, and the folder within that.
pub(crate) fn address_and_path(source: &str) -> (&str, &str) {
    let (address, fragment) = split_fragment(source).unwrap_or((source, ""));
    (
        address.trim_end_matches('/').trim_end_matches(".git"),
        fragment.split_once(':').map_or("", |(_, path)| path.strip_suffix('@').unwrap_or(path)),
    )
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Place::Disk(path) => write!(formatter, "{}", path.display())?,
            Place::Git(address) => formatter.write_str(address)?,
            Place::Web(url) => formatter.write_str(url.as_str())?,
        }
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

pub(crate) fn ends_like_archive(name: &str) -> bool {
    ARCHIVE_ENDINGS.iter().any(|ending| name.to_ascii_lowercase().ends_with(ending))
}

fn stem(name: &str) -> &str {
    let ending = ARCHIVE_ENDINGS
        .iter()
        .chain(&[".git", ".json"])
        .find(|ending| name.to_ascii_lowercase().ends_with(*ending));
    &name[..name.len() - ending.map_or(0, |ending| ending.len())]
}

fn file_url(folder: &Path) -> String {
    Url::from_file_path(folder).map_or_else(|()| folder.to_string_lossy().into_owned(), Into::into)
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn not_a_source(typed: &str) -> Error {
    // What precedes an `@` may be a password.
    let shown = typed.rsplit_once('@').filter(|_| typed.contains("://")).map_or(typed, |(_, rest)| rest);
    Error::new(ErrorCode::InvalidInput, format!("`{shown}` is not a source"))
        .with_help("give a folder, an archive, a URL or `owner/repo`")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(typed: &str) -> Result<Source> {
        Source::parse(typed, &Host::new("/nowhere", []))
    }

    #[test]
    fn a_folder_and_the_folder_within_it_may_both_have_a_hash_sign() {
        assert_eq!(address_and_path("/code/f#/kit#:skills/c#"), ("/code/f#/kit", "skills/c#"));
        assert_eq!(parse("/code/f#/kit#:skills/c#").unwrap().path, "skills/c#");
    }

    #[test]
    fn every_spelling_has_one_meaning_that_reads_back() {
        let hub = "https://github.com/o/r";
        for (typed, meant, is_git, skill, name) in [
            ("o/r", hub.to_owned(), true, None, "r"),
            (" github:o/r ", hub.to_owned(), true, None, "r"),
            ("github.com/o/r/", hub.to_owned(), true, None, "r"),
            ("o/r@pdf", hub.to_owned(), true, Some("pdf"), "r"),
            ("o/r#v2@pdf", format!("{hub}#v2"), true, Some("pdf"), "r"),
            ("o/r#kit@1.2.0", format!("{hub}#kit@1.2.0"), true, None, "r"),
            ("o/r/a/b", format!("{hub}#:a/b"), true, None, "b"),
            ("o/r/.claude/skills", format!("{hub}#:.claude/skills"), true, None, "r"),
            ("o/skills", "https://github.com/o/skills".into(), true, None, "o-skills"),
            ("https://github.com/o/r/tree/main/a%20b", format!("{hub}#main:a b"), true, None, "a b"),
            ("https://github.com/o/r/blob/main/a/SKILL.md", format!("{hub}#main:a"), true, None, "a"),
            ("https://github.com/o/r/archive/v1.zip", format!("{hub}/archive/v1.zip"), false, None, "r"),
            ("gitlab:g/s/r", "https://gitlab.com/g/s/r".into(), true, None, "r"),
            ("https://git.example/g/r/-/tree/dev/a", "https://git.example/g/r#dev:a".into(), true, None, "a"),
            (
                "https://h.example/p/_git/r?path=/a&version=GBdev",
                "https://h.example/p/_git/r#dev:a".into(),
                true,
                None,
                "a",
            ),
            ("git@h.example:o/r.git#dev", "git@h.example:o/r.git#dev".into(), true, None, "r"),
            ("ssh://git@h.example/r", "ssh://git@h.example/r".into(), true, None, "r"),
            ("https://me:pw@h.example/r.git", "https://h.example/r.git".into(), true, None, "r"),
            ("https://h.example/k.ZIP?v=1&token=pw", "https://h.example/k.ZIP?v=1".into(), false, None, "k"),
        ] {
            let source = parse(typed).unwrap();
            assert_eq!(
                (
                    source.to_string(),
                    matches!(source.place, Place::Git(_)),
                    source.skill.as_deref(),
                    source.name().as_str()
                ),
                (meant.clone(), is_git, skill, name),
                "{typed}"
            );
            assert_eq!(parse(&meant).unwrap().to_string(), meant);
            assert!(!format!("{source:?}").contains("pw"));
        }
    }

    #[test]
    fn nothing_becomes_an_option_a_command_or_a_way_out() {
        for typed in [
            "",
            "word",
            "--upload-pack=x:y",
            "ext::sh -c x",
            "o/r#--exec=x",
            "o/r#a:../b",
            "o/r/../x",
            "ftp://me:pw@h/x",
        ] {
            let refusal = parse(typed).unwrap_err();
            assert!(refusal.code == ErrorCode::InvalidInput && !refusal.message.contains("pw"), "{typed}");
        }
    }
}
