//! The plugins that agents install by themselves: where each records them, and how it is told to leave one out.

pub(super) mod claude;
pub(super) mod codex;
pub(super) mod gemini;
pub(crate) mod store;
