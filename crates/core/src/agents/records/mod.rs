//! Reads the uses of skills, commands and subagents out of what agents keep of their conversations.

pub(super) mod claude;
pub(super) mod codex;
pub(super) mod copilot;
pub(super) mod gemini;
pub(super) mod opencode;
pub(crate) mod reader;
