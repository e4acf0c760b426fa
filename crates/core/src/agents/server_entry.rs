//! An MCP server as an adapter is given it, and the shape of entry that most agents take.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

/// A server that the agent starts through `skillkeep mcp run`.
#[derive(Debug, Clone)]
pub(crate) struct LocalServer<'a> {
    pub(crate) program: &'a str,
    pub(crate) arguments: Vec<&'a str>,
    /// The variables that the entry must set.
    pub(crate) variables: BTreeMap<&'a str, String>,
    /// The user's variables that the server refers to. Some agents pass on only those that an entry names.
    pub(crate) inherited_variables: BTreeSet<&'a str>,
}

impl LocalServer<'_> {
    pub(super) fn common_entry(&self) -> Value {
        let mut entry = json!({ "command": self.program, "args": self.arguments });
        if !self.variables.is_empty() {
            entry["env"] = json!(self.variables);
        }
        entry
    }
}

/// A server that the agent reaches by itself.
#[derive(Debug)]
pub(crate) struct RemoteServer<'a> {
    pub(crate) url: &'a str,
    pub(crate) headers: &'a BTreeMap<String, String>,
    pub(crate) is_sse: bool,
    /// Whether its address and headers must arrive as they are, even if they hold a `$`.
    pub(crate) is_literal: bool,
    /// Whether they hold a `${NAME}` that the agent is meant to fill in.
    pub(crate) has_variables: bool,
}

impl RemoteServer<'_> {
    pub(super) fn common_entry(&self) -> Result<Value, String> {
        if self.is_literal {
            self.require_no_variable_syntax("${")?;
        }
        let mut entry = json!({ "type": if self.is_sse { "sse" } else { "http" }, "url": self.url });
        if !self.headers.is_empty() {
            entry["headers"] = json!(self.headers);
        }
        Ok(entry)
    }

    /// Fails if the address or a header holds `opening`, with which the agent's own variables start.
    pub(super) fn require_no_variable_syntax(&self, opening: &str) -> Result<(), String> {
        if self.url.contains(opening) || self.headers.values().any(|value| value.contains(opening)) {
            return Err(
                "the agent would mistake part of the server's address or headers for a variable".to_owned()
            );
        }
        Ok(())
    }
}
