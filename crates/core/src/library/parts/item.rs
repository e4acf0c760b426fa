//! One command, subagent, hook, MCP server or rule.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::prompt_file::PromptFile;
use crate::disk::layout::{ANYWAY, MANUAL_ONLY, PROJECT_ONLY};
use crate::formats::hooks::Hook;
use crate::library::markers::Markers;

/// Something other than a skill that a bundle gives to agents.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Part {
    /// The bundle's id, the folder of its kind and its name, such as `kit/commands/review`.
    pub id: String,
    /// The id of its bundle.
    pub bundle: String,
    /// What it is.
    pub kind: PartKind,
    /// The name that a subagent declares, else the end of its id.
    pub name: String,
    /// Its description, the start of its text, or what it runs.
    pub description: Option<String>,
    /// Whether neither it nor its bundle has a `.disabled` marker.
    pub enabled: bool,
    /// Whether it has a `.disabled` marker of its own.
    pub switched_off: bool,
    /// The agents for which it has a `.disabled.<agent>` marker of its own.
    pub off_for: BTreeSet<String>,
    /// The agents that get it although they cannot keep to its limits, because the user said so.
    pub allowed_for: BTreeSet<String>,
    /// Whether it has a `.project-only` marker of its own.
    pub project_only: bool,
    /// Whether it has a `.manual-only` marker of its own.
    pub manual_only: bool,
    /// Its file. A hook or a server shares that with others.
    pub path: PathBuf,
    #[serde(skip)]
    pub(crate) content: Content,
    #[serde(skip)]
    pub(crate) markers: Markers,
}

/// The kinds of part.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PartKind {
    /// A prompt that the user starts by its name.
    Command,
    /// A helper with instructions and tools of its own.
    Subagent,
    /// Something that an agent runs by itself when an event occurs.
    Hook,
    /// An MCP server.
    Server,
    /// Standing instructions.
    Rule,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Content {
    Prompt(Arc<PromptFile>),
    Hook(Box<Hook>),
    /// The bundle's `Components` have the server of the part's name.
    Server,
}

impl PartKind {
    pub(crate) const ALL: [Self; 5] = [Self::Command, Self::Subagent, Self::Hook, Self::Server, Self::Rule];

    /// What one is called in a sentence, such as "subagent".
    pub fn noun(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Subagent => "subagent",
            Self::Hook => "hook",
            Self::Server => "MCP server",
            Self::Rule => "rule",
        }
    }

    /// The middle of a part's id, which is also the folder of the bundle that its markers go in.
    pub(crate) fn folder(self) -> &'static str {
        match self {
            Self::Command => "commands",
            Self::Subagent => "agents",
            Self::Hook => "hooks",
            Self::Server => "servers",
            Self::Rule => "rules",
        }
    }
}

impl Part {
    /// Its id without the bundle's, such as `commands/git/commit`.
    pub(crate) fn below_bundle(&self) -> &str {
        self.id.split_once('/').map_or("", |(_, below)| below)
    }

    /// Its id without the bundle's and the folder of its kind, such as `git/commit`.
    pub(crate) fn own_name(&self) -> &str {
        self.below_bundle().split_once('/').map_or("", |(_, name)| name)
    }

    pub(crate) fn prompt_file(&self) -> Option<&PromptFile> {
        if let Content::Prompt(file) = &self.content { Some(file) } else { None }
    }

    pub(crate) fn hook(&self) -> Option<&Hook> {
        if let Content::Hook(hook) = &self.content { Some(hook) } else { None }
    }

    /// Whether `path` holds nothing but this part.
    pub(crate) fn has_own_file(&self) -> bool {
        self.prompt_file().is_some_and(|file| file.inline.is_none())
    }

    /// Sets its switches from its markers.
    pub(crate) fn with_markers(self, markers: Markers, is_bundle_enabled: bool) -> Self {
        let switched_off = markers.is_disabled();
        Self {
            enabled: is_bundle_enabled && !switched_off,
            switched_off,
            off_for: markers.agents_off().collect(),
            allowed_for: markers.agents_named_by(ANYWAY).collect(),
            project_only: markers.has(PROJECT_ONLY),
            manual_only: markers.has(MANUAL_ONLY),
            markers,
            ..self
        }
    }
}
