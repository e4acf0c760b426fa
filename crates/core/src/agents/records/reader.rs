//! The traits behind which the shapes of an agent's records live, and the values that come out of them.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::library::parts::item::PartKind;
use crate::platform::Host;

/// Where one agent keeps its records. `home` is the folder of its configuration.
pub(crate) trait Records: Sync {
    /// The folders and files that are read, to tell the user.
    fn places(&self, host: &Host, home: &Path) -> Vec<PathBuf>;

    /// The files that there are now.
    fn files(&self, host: &Host, home: &Path) -> Vec<(PathBuf, Form)>;

    /// The kinds of part whose use leaves no name in them.
    fn unrecorded(&self) -> &'static [PartKind] {
        &[]
    }
}

/// How one file is read.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    Lines(&'static dyn Transcript),
    /// Takes the cursor of the last read. `None` if the database has a shape that we do not know.
    Database(fn(&Path, i64) -> Option<Rows>),
    /// `None` if the file cannot be understood.
    Counters(fn(&Path) -> Option<Vec<Counter>>),
    /// It holds a conversation in a form that we cannot read.
    Unknown,
}

/// A file with one JSON record on each line, which only ever grows.
pub(crate) trait Transcript: Sync {
    /// Every record of a use has one of these in it. No other line is parsed.
    fn marks(&self) -> &'static [&'static str];

    /// What one of the first records says of the file.
    fn opening(&self, record: &Value, file: &Path) -> Opening;

    /// `None` if it is the record of a use, in a shape that we do not know.
    fn calls(&self, record: &Value) -> Option<Vec<Call>>;
}

pub(crate) enum Opening {
    /// It is a conversation as we know them, held in this folder.
    Known(Option<String>),
    /// A later record must tell.
    Undecided,
    Unknown,
}

/// One use, as the agent has recorded it.
#[derive(Debug, Clone)]
pub(crate) struct Call {
    /// The same in every copy of the record, such as a resumed or forked conversation has.
    pub(crate) key: String,
    pub(crate) name: String,
    pub(crate) is_subagent: bool,
    pub(crate) by: Caller,
    /// In seconds since 1970.
    pub(crate) at: i64,
    /// Where the agent was working, if the record itself says so.
    pub(crate) folder: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Caller {
    User,
    Model,
}

/// What is new in a database.
pub(crate) struct Rows {
    pub(crate) calls: Vec<Call>,
    pub(crate) cursor: i64,
    /// When its first and its last record were made, if it has any.
    pub(crate) span: Option<(i64, i64)>,
}

/// An agent's own count of a skill's or command's uses.
pub(crate) struct Counter {
    pub(crate) name: String,
    pub(crate) count: u32,
    pub(crate) last: i64,
}

impl Call {
    /// The model's call of a skill or command. `None` if a value is missing.
    pub(super) fn new(key: &Value, name: &str, time: &Value) -> Option<Self> {
        Some(Self {
            key: format!("{} {name}", key.as_str()?),
            name: name.to_owned(),
            is_subagent: false,
            by: Caller::Model,
            at: seconds(time)?,
            folder: None,
        })
    }

    pub(super) fn by_user(self) -> Self {
        Self { by: Caller::User, ..self }
    }

    pub(super) fn of_subagent(self) -> Self {
        Self { is_subagent: true, ..self }
    }
}

/// Takes a time in ISO 8601, or in milliseconds since 1970.
pub(crate) fn seconds(time: &Value) -> Option<i64> {
    match time {
        Value::String(text) => text.parse::<jiff::Timestamp>().ok().map(jiff::Timestamp::as_second),
        _ => jiff::Timestamp::from_millisecond(time.as_i64()?).ok().map(jiff::Timestamp::as_second),
    }
}

/// The files down to this depth. An entry of the folder is at depth 1.
pub(super) fn files_below(folder: &Path, depth: usize) -> impl Iterator<Item = walkdir::DirEntry> + use<> {
    let entries = walkdir::WalkDir::new(folder).follow_links(true).max_depth(depth).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file())
}

/// The text between two marks.
pub(super) fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// The name of the skill in this folder. One in a bundle of a library or in a plugin has that in front.
pub(super) fn skill_in(folder: &str) -> String {
    let parts = Vec::from_iter(folder.split(['/', '\\']).filter(|part| !part.is_empty()));
    let name = parts.last().copied().unwrap_or_default();
    let in_bundle = |three: &&[&str]| three[0] == "plugins" && three[2] == "skills";
    parts.windows(3).rfind(in_bundle).map_or_else(|| name.to_owned(), |three| format!("{}:{name}", three[1]))
}
