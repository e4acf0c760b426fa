//! The values that go into an agent's format for parts, and that come out of it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::formats::prompt::{Prompt, RuleScope};
use crate::formats::template::Piece;
use crate::library::parts::item::PartKind;

/// The folder in an agent's skills folder that holds commands, if it takes those only as skills.
pub(crate) const COMMANDS_AS_SKILLS: &str = "skillkeep-commands";

/// Where parts go: the user's own folders of an agent, or one project.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Place<'a> {
    /// The user's home folder.
    pub(crate) user: &'a Path,
    /// The folder of the agent's configuration.
    pub(crate) home: &'a Path,
    /// The agent's skills folder outside projects.
    pub(crate) skills: &'a Path,
    pub(crate) project: Option<&'a Path>,
    /// A word that names this library, for whatever two libraries must not share.
    pub(crate) tag: &'a str,
}

impl Place<'_> {
    /// The agent's own folder here. `in_project` is what that is called in a project.
    pub(crate) fn folder(&self, in_project: &str) -> PathBuf {
        self.project.map_or_else(|| self.home.to_owned(), |root| root.join(in_project))
    }
}

/// A command, subagent or rule as a format is given it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) id: &'a str,
    pub(crate) kind: PartKind,
    /// The name that it is to have: letters, digits, `-` and `_`, with `/` after a group.
    pub(crate) name: &'a str,
    /// Its file in the library.
    pub(crate) path: &'a Path,
    pub(crate) prompt: &'a Prompt,
    /// Its text, with the plugin's folders filled in. Only a command has pieces other than text.
    pub(crate) pieces: &'a [Piece],
    pub(crate) scope: RuleScope<'a>,
    /// Whether a switch says that only the user may start this command.
    pub(crate) is_manual: bool,
    /// Each server of its bundle: the name that it declares, and the name that it has in this agent.
    pub(crate) servers: &'a [(String, String)],
}

/// A part in one agent's format.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Translation {
    /// What the user types or sees in the agent.
    pub(crate) loaded_as: String,
    pub(crate) output: Output,
    /// Other files that it needs, each with its text. Several parts may ask for the same one.
    pub(crate) companions: Vec<(PathBuf, String)>,
    /// Files that help if they are there, and that the user may have a version of.
    pub(crate) optional: Vec<(PathBuf, String)>,
    /// If one of these exists, the user has something of the same name.
    pub(crate) rivals: Vec<PathBuf>,
    /// What is dropped or works differently, each as a clause.
    pub(crate) notes: Vec<String>,
    /// The limits that the agent cannot keep to. With any, the part is held back.
    pub(crate) widened: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Output {
    /// A file that is wholly ours.
    File { path: PathBuf, text: String },
    /// Text for our block in a file of instructions. Making that file would make an agent pass over `hides`.
    Block { path: PathBuf, text: String, hides: Option<PathBuf> },
    /// An entry under an event in the `hooks` of a JSON file.
    HookEntry { path: PathBuf, event: &'static str, entry: Value },
}

impl Output {
    pub(crate) fn path(&self) -> &Path {
        let (Self::File { path, .. } | Self::Block { path, .. } | Self::HookEntry { path, .. }) = self;
        path
    }
}

impl Translation {
    pub(crate) fn new(loaded_as: impl Into<String>, output: Output) -> Self {
        Self {
            loaded_as: loaded_as.into(),
            output,
            companions: Vec::new(),
            optional: Vec::new(),
            rivals: Vec::new(),
            notes: Vec::new(),
            widened: Vec::new(),
        }
    }

    pub(crate) fn file(loaded_as: impl Into<String>, path: PathBuf, text: String) -> Self {
        Self::new(loaded_as, Output::File { path: path.components().collect(), text })
    }
}
