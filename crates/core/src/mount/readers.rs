//! What the agents of one folder can load. Four are known from trying them; any other is taken to be strict.

use crate::agents::{Agent, CLAUDE, CODEX, GEMINI, OPENCODE};
use crate::words::listed;

#[derive(Debug, Clone, Default)]
pub(crate) struct Readers {
    ids: Vec<String>,
    /// Their names, for messages.
    pub(crate) names: String,
    /// A folder that is not connected keeps its imported skills as they were.
    pub(super) wants_repairs: bool,
    /// Other agents would not find the skills inside a plugin.
    pub(super) takes_plugins: bool,
    pub(super) needs_copies: bool,
}

impl Readers {
    pub(super) fn of(agents: &[&Agent], are_connected: bool) -> Self {
        let names = listed(&Vec::from_iter(agents.iter().map(|agent| &agent.name)));
        Self {
            ids: agents.iter().map(|agent| agent.id.clone()).collect(),
            names: if names.is_empty() { "an agent".to_owned() } else { names },
            wants_repairs: are_connected,
            takes_plugins: are_connected && agents.iter().all(|agent| agent.id == CLAUDE),
            needs_copies: agents.iter().any(|agent| !agent.follows_links),
        }
    }

    pub(super) fn include(&self, id: &str) -> bool {
        self.ids.iter().any(|own| own == id)
    }

    /// Claude Code names a skill after its link, and fills in its own variables.
    pub(super) fn go_by_declared_name(&self) -> bool {
        self.any_but(&[CLAUDE])
    }

    pub(super) fn need_a_name(&self) -> bool {
        self.any_but(&[CLAUDE, CODEX])
    }

    pub(super) fn trip_on_byte_order_mark(&self) -> bool {
        self.any_but(&[CLAUDE, GEMINI, OPENCODE])
    }

    pub(super) fn trip_on_linked_file(&self) -> bool {
        self.needs_copies || self.any_but(&[CLAUDE, GEMINI, OPENCODE])
    }

    pub(super) fn need_a_valid_name(&self) -> bool {
        self.any_but(&[CLAUDE, CODEX, GEMINI, OPENCODE])
    }

    fn any_but(&self, lenient: &[&str]) -> bool {
        self.wants_repairs && self.ids.iter().any(|id| !lenient.contains(&id.as_str()))
    }
}
