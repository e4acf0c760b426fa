//! The one error type, with the stable codes that both front ends show.

use std::fmt;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, while doing what, and what to try.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type), serde(rename = "Failure"))]
#[non_exhaustive]
pub struct Error {
    /// The kind of failure. Programs branch on this, never on the message.
    pub code: ErrorCode,
    /// The cause.
    pub message: String,
    /// What was being done, as in "while disabling".
    pub context: Option<String>,
    /// What to try next.
    pub help: String,
}

/// One part of a request that failed while the rest went ahead.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type), serde(rename = "PartFailure"))]
#[non_exhaustive]
pub struct Failure {
    /// The plugin or skill.
    pub name: String,
    /// Why.
    pub error: Error,
}

/// The kinds of failure. A code keeps its meaning in every release.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub enum ErrorCode {
    /// Something could not be read.
    #[serde(rename = "E001")]
    Read,
    /// Something could not be written.
    #[serde(rename = "E002")]
    Write,
    /// No skill or bundle has that id.
    #[serde(rename = "E003")]
    UnknownId,
    /// The request is not possible in the present state.
    #[serde(rename = "E004")]
    State,
    /// A setting, or the choice of library, is wrong.
    #[serde(rename = "E005")]
    Config,
    /// No such agent, event, archive entry or operation.
    #[serde(rename = "E006")]
    UnknownResource,
    /// Another process holds the library's lock.
    #[serde(rename = "E007")]
    Busy,
    /// A short id fits several skills.
    #[serde(rename = "E008")]
    Ambiguous,
    /// A newer release wrote the file.
    #[serde(rename = "E009")]
    NewerFormat,
    /// An editor, file manager or MCP server could not be started.
    #[serde(rename = "E010")]
    Launch,
    /// A name or value given by the user cannot be used.
    #[serde(rename = "E011")]
    InvalidInput,
    /// A source could not be reached, or did not answer as it should.
    #[serde(rename = "E012")]
    Fetch,
    /// What a source holds is unsafe, invalid or past a limit.
    #[serde(rename = "E013")]
    Refused,
    /// The user cancelled it.
    #[serde(rename = "E014")]
    Cancelled,
    /// The source answered, and does not have what was asked for.
    #[serde(rename = "E015")]
    NotInSource,
}

impl ErrorCode {
    fn code_and_help(self) -> (&'static str, &'static str) {
        match self {
            Self::Read => ("E001", "check that it exists and that you have permission to read it"),
            Self::Write => ("E002", "check the folder's permissions and the free disk space"),
            Self::UnknownId => ("E003", "run `skillkeep list` to see every id"),
            Self::State => ("E004", "nothing was changed"),
            Self::Config => ("E005", "run `skillkeep config` to see the settings and where they are stored"),
            Self::UnknownResource => ("E006", "check the spelling"),
            Self::Busy => ("E007", "try again when the other Skillkeep process has finished"),
            Self::Ambiguous => ("E008", "give the full id"),
            Self::NewerFormat => ("E009", "update Skillkeep; the file was left as it is"),
            Self::Launch => {
                ("E010", "choose an editor in Settings or with `skillkeep config set editor COMMAND`")
            }
            Self::InvalidInput => ("E011", "choose another value"),
            Self::Fetch => ("E012", "check the address, your connection and your credentials"),
            Self::Refused => ("E013", "none of it was installed; report this to its author"),
            Self::Cancelled => ("E014", "nothing was changed"),
            Self::NotInSource => ("E015", "check the spelling, and that the source still has it"),
        }
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.code_and_help().0)
    }
}

impl Error {
    /// An error with its code's default help.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        let help = code.code_and_help().1.to_owned();
        Self { code, message: message.into(), context: None, help }
    }

    /// Replaces the help line.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = help.into();
        self
    }

    /// Says what was being done, unless an inner step already has.
    #[must_use]
    pub fn during(mut self, activity: &str) -> Self {
        self.context.get_or_insert_with(|| format!("while {activity}"));
        self
    }

    pub(crate) fn read(path: &Path, cause: &io::Error) -> Self {
        Self::new(ErrorCode::Read, format!("cannot read `{}`: {}", path.display(), plain_cause(cause)))
    }

    pub(crate) fn write(path: &Path, cause: &io::Error) -> Self {
        Self::new(ErrorCode::Write, format!("cannot write `{}`: {}", path.display(), plain_cause(cause)))
    }

    pub(crate) fn state(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::State, message)
    }

    pub(crate) fn fetch(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Fetch, message)
    }

    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Refused, message)
    }

    pub(crate) fn not_in_source(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::NotInSource, message)
    }

    /// Replaces the help line, unless it already says something more useful than its code's default.
    pub(crate) fn or_help(self, help: impl Into<String>) -> Self {
        if self.help == self.code.code_and_help().1 { self.with_help(help) } else { self }
    }

    /// Makes the closest of `known` the help, if any is close. Each pair is a spelling and its id.
    pub(crate) fn suggesting<'a>(
        self,
        typed: &str,
        known: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        let typed = typed.to_lowercase();
        let closest = known
            .into_iter()
            .map(|(spelling, id)| {
                let spelling = spelling.to_lowercase();
                let likeness = strsim::normalized_damerau_levenshtein(&typed, &spelling);
                let is_beginning = typed.len() >= 3 && spelling.starts_with(&typed);
                (if is_beginning { likeness.max(0.7) } else { likeness }, id)
            })
            .filter(|(likeness, _)| *likeness >= 0.6)
            .min_by(|a, b| b.0.total_cmp(&a.0));
        match closest {
            Some((_, id)) => self.with_help(format!("did you mean `{id}`?")),
            None => self,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// An I/O error in words, without its "(os error 13)" tail.
pub(crate) fn plain_cause(cause: &io::Error) -> String {
    let text = cause.to_string();
    match text.split_once(" (os error") {
        Some((words, _)) => words.to_lowercase(),
        None => text,
    }
}
