//! How much of a part each agent puts in every conversation.

use super::Agent;

/// The agents that cannot keep a rule for only some files out of a conversation.
const LOAD_EVERY_RULE: [&str; 3] = ["codex", "gemini-cli", "opencode"];

pub(crate) fn loads_every_rule(agent: &Agent) -> bool {
    LOAD_EVERY_RULE.contains(&agent.id.as_str())
}
