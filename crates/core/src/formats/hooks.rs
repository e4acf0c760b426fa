//! Hooks: what an agent runs by itself when something happens.

use serde_json::Value;

use super::json::{items, text};
use super::unknown;

/// The keys of a handler that runs its command and nothing else. The later ones say only when, and how it is awaited.
const PLAIN_COMMAND: [&str; 12] = [
    "type",
    "command",
    "args",
    "matcher",
    "if",
    "once",
    "timeout",
    "statusMessage",
    "async",
    "asyncRewake",
    "rewakeMessage",
    "rewakeSummary",
];

/// One handler of one event.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Hook {
    pub(crate) event: String,
    pub(crate) matcher: Option<String>,
    pub(crate) handler: Value,
}

/// Reads `{hooks: {Event: [...]}}`, or the events alone. Some agents put handlers straight under the event.
pub(crate) fn read(json: &Value) -> Vec<Hook> {
    let events = json.get("hooks").unwrap_or(json).as_object().into_iter().flatten();
    let mut hooks = Vec::new();
    for (event, groups) in events {
        for group in items(groups).iter().filter(|group| group.is_object()) {
            hooks.extend(items(group.get("hooks").unwrap_or(group)).iter().map(|handler| Hook {
                event: event.clone(),
                matcher: text(&group["matcher"]).filter(|matcher| matcher != "*"),
                handler: handler.clone(),
            }));
        }
    }
    hooks
}

impl Hook {
    /// What it does, in full. Whatever is not plainly a command is shown as it is written.
    pub(crate) fn action(&self) -> String {
        let command = self.handler["command"]
            .as_str()
            .filter(|_| !unknown::has_more_than(&self.handler, &PLAIN_COMMAND));
        let Some(command) = command else { return self.handler.to_string() };
        let arguments = items(&self.handler["args"]).iter().filter_map(Value::as_str).map(shell_words::quote);
        std::iter::once(command.into()).chain(arguments).collect::<Vec<_>>().join(" ")
    }
}

/// There are two forms: `` !`command` `` and a fence opened with `!`.
pub(crate) fn injected_commands(content: &str) -> Vec<String> {
    let mut commands = Vec::new();
    let mut lines = if content.contains('!') { content } else { "" }.lines();
    while let Some(line) = lines.next() {
        if line.trim_start().starts_with("```") && line.trim().trim_start_matches('`').trim_start() == "!" {
            commands.push(
                lines
                    .by_ref()
                    .take_while(|line| !line.trim_start().starts_with("```"))
                    .collect::<Vec<_>>()
                    .join("\n"),
            );
            continue;
        }
        let starts = line
            .match_indices("!`")
            .filter(|(at, _)| line[..*at].chars().next_back().is_none_or(char::is_whitespace));
        commands.extend(starts.filter_map(|(at, _)| Some(line[at + 2..].split_once('`')?.0.to_owned())));
    }
    commands.retain(|command| !command.trim().is_empty());
    commands
}
