//! How an agent starts a hook. It starts `skillkeep hook run`, which translates in both directions.

use serde_json::{Value, json};

use super::translation::{Place, Translation};
use crate::formats::command_line::for_powershell;
use crate::formats::hook_answer::{Answer, HookOutput};
use crate::formats::tools::Tool;
use crate::platform::{Host, USES_POWERSHELL};

pub(crate) trait HookFormat: Sync {
    /// What it calls an event, which is given as plugins name it. `None` if it has no such event.
    fn event(&self, event: &str) -> Option<&'static str>;

    /// The entry or file that makes it start the hook.
    fn register(&self, place: &Place, hook: &HookSource) -> Translation;

    /// Puts what the hook has decided in its words. `None` if it understands the hook's own output.
    fn reply(&self, event: &str, answer: &Answer) -> Option<HookOutput>;

    /// The tools whose use it does not show to hooks.
    fn hidden_tools(&self) -> &'static [Tool] {
        &[]
    }

    /// The ways in which the tool in a payload can be read as an MCP server and one of its tools.
    fn as_server_tool(&self, _payload: &Value) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Whether another agent has found the entry and started it, which has an entry of its own.
    fn is_started_by_another(&self, _host: &Host) -> bool {
        false
    }
}

/// A hook as a format is given it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct HookSource<'a> {
    pub(crate) id: &'a str,
    /// A name that no other hook has here.
    pub(crate) name: &'a str,
    /// The event, as plugins and as the agent name it.
    pub(crate) usual_event: &'a str,
    pub(crate) event: &'static str,
    /// The program that runs the hook, and its arguments.
    pub(crate) words: &'a [String],
    pub(crate) seconds: u64,
}

impl HookSource<'_> {
    /// The shape of entry that most agents take. It has no matcher, since `skillkeep hook run` applies that.
    pub(super) fn entry(&self, line: String, timeout: u64) -> Value {
        json!({ "hooks": [{ "type": "command", "command": line, "timeout": timeout }] })
    }

    /// For an agent that uses a POSIX shell on Windows too.
    pub(super) fn posix_line(&self) -> String {
        shell_words::join(self.words)
    }

    pub(super) fn line(&self) -> String {
        if USES_POWERSHELL { for_powershell(self.words, "$LASTEXITCODE") } else { self.posix_line() }
    }

    /// For an agent that takes any failure for a refusal. Without Skillkeep, it could otherwise use no tool.
    pub(super) fn line_that_never_fails(&self) -> String {
        if USES_POWERSHELL {
            for_powershell(self.words, "0")
        } else {
            format!("{} || true", self.posix_line())
        }
    }
}

/// A reply that is one JSON object, without the fields that are empty.
pub(super) fn json_reply(mut reply: Value) -> Option<HookOutput> {
    fn prune(value: &mut Value) -> bool {
        if let Value::Object(fields) = value {
            fields.retain(|_, field| prune(field));
            return !fields.is_empty();
        }
        !value.is_null()
    }

    prune(&mut reply);
    Some(HookOutput { stdout: reply.to_string(), ..HookOutput::default() })
}

/// For an agent that has some of the events under their usual names.
pub(super) fn among(events: &[&'static str], event: &str) -> Option<&'static str> {
    events.iter().copied().find(|own| *own == event)
}
