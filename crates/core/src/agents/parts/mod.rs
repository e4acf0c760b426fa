//! How each agent is given commands, subagents, rules and hooks that it does not get as part of a whole plugin.

pub(super) mod claude;
pub(super) mod codex;
pub(super) mod copilot;
pub(super) mod cursor;
pub(crate) mod format;
pub(super) mod gemini;
pub(crate) mod hook_format;
pub(crate) mod hook_runner;
pub(super) mod opencode;
pub(crate) mod translation;
pub(super) mod vscode;
mod writing;
