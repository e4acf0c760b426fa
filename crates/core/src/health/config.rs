//! `skillkeep.toml`: how one library or repository wants to be checked.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::accepted::Accepted;
use crate::disk::{read, text};
use crate::error::{Error, ErrorCode, Result};
use crate::library::findings::Severity;

const FILE: &str = "skillkeep.toml";
const MARKETPLACE: &str = "marketplace";

/// The sets of rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RuleGroup {
    /// Rules that find what is really broken.
    Default,
    /// The risk scan.
    Risk,
    /// Rules that run only with the policy `marketplace`.
    Marketplace,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: u32,
    check: Config,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Config {
    policy: Option<String>,
    ignore: Vec<String>,
    rules: BTreeMap<String, Level>,
    pub(super) publishers: Vec<String>,
    pub(super) name_exceptions: Vec<String>,
    pub(super) stamp_days: Option<u32>,
    /// What lies between the file and the folder that is checked.
    #[serde(skip)]
    prefix: std::path::PathBuf,
    /// From a file of its own.
    #[serde(skip)]
    pub(super) accepted: Accepted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Level {
    Off,
    Info,
    Warning,
    Error,
}

/// The top of the git repository that holds a folder, or else the folder.
pub(super) fn repository_of(root: &Path) -> &Path {
    root.ancestors().find(|folder| read::occupied(&folder.join(".git"))).unwrap_or(root)
}

impl Config {
    /// The file in `root`, or the nearest above it within the same git repository. `rules` are the names it may use.
    pub(super) fn load(root: &Path, policy: Option<&str>, rules: &[&str]) -> Result<Self> {
        let top = repository_of(root);
        let folder = root
            .ancestors()
            .take_while(|folder| folder.starts_with(top))
            .find(|folder| read::occupied(&folder.join(FILE)));
        let mut config =
            folder.map(|folder| Self::read(&folder.join(FILE), rules)).transpose()?.unwrap_or_default();
        config.prefix =
            folder.and_then(|folder| root.strip_prefix(folder).ok()).map(Path::to_owned).unwrap_or_default();
        config.accepted = Accepted::load(root)?;
        config.policy = policy.map(str::to_owned).or(config.policy);
        match &config.policy {
            Some(other) if other != MARKETPLACE => {
                Err(Error::new(ErrorCode::Config, format!("there is no policy named `{other}`"))
                    .with_help("the only policy is `marketplace`"))
            }
            _ => Ok(config),
        }
    }

    fn read(path: &Path, rules: &[&str]) -> Result<Self> {
        let invalid = |reason: String| {
            Error::new(ErrorCode::Config, format!("`{}`: {reason}", path.display()))
                .with_help("correct the file; run `skillkeep check --rules` to list the rules")
        };
        let content = text::read(path).map_err(|cause| Error::read(path, &cause))?;
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        if let Ok(Header { format }) = toml_edit::de::from_str(&content)
            && format > crate::disk::record::FORMAT
        {
            return Err(Error::new(
                ErrorCode::NewerFormat,
                format!("`{}` has format {format}", path.display()),
            ));
        }
        let file: File = toml_edit::de::from_str(&content).map_err(|cause| {
            invalid(format!(
                "{} on line {}",
                cause.message(),
                crate::formats::line_of(&content, cause.span())
            ))
        })?;
        match file.check.rules.keys().find(|name| !rules.contains(&name.as_str())) {
            Some(unknown) => Err(invalid(format!("there is no rule named `{unknown}`"))
                .suggesting(unknown, rules.iter().map(|name| (*name, *name)))),
            None => Ok(file.check),
        }
    }

    pub(super) fn has_policy(&self) -> bool {
        self.policy.is_some()
    }

    /// Giving a rule of the policy a level turns that one on.
    pub(super) fn runs(&self, rule: &str, group: RuleGroup) -> bool {
        self.rules
            .get(rule)
            .map_or(group != RuleGroup::Marketplace || self.has_policy(), |level| *level != Level::Off)
    }

    pub(super) fn severity_of(&self, rule: &str) -> Option<Severity> {
        match self.rules.get(rule)? {
            Level::Error => Some(Severity::Error),
            Level::Warning => Some(Severity::Warning),
            Level::Info | Level::Off => Some(Severity::Info),
        }
    }

    pub(super) fn ignores(&self, path: &str) -> bool {
        let (path, options) = (
            self.prefix.join(path),
            glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() },
        );
        self.ignore.iter().any(|ignored| {
            let ignored = ignored.replace('\\', "/");
            let ignored = ignored.trim_start_matches("./").trim_matches('/');
            path.starts_with(ignored)
                || glob::Pattern::new(ignored)
                    .is_ok_and(|glob| path.ancestors().any(|above| glob.matches_path_with(above, options)))
        })
    }
}
