//! What takes the place of `skillkeep hook run` for an ejected agent: a script, and a description of each hook.

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use crate::formats::hook_calls::{Filter, INPUT_KEYS, matched_field};
use crate::formats::hooks::Hook;
use crate::formats::json;
use crate::formats::placeholders::{DATA_NAMES, ROOT_NAMES};
use crate::formats::tools::NAMES;

pub(crate) fn script() -> String {
    let usual_names = |usual: &'static str, others: &'static [&'static str]| {
        others.iter().map(move |other| ((*other).to_owned(), Value::from(usual)))
    };
    let tables = json!({
        "tools": Map::from_iter(NAMES.into_iter().flat_map(|(_, usual, others)| usual_names(usual, others))),
        "inputKeys": Map::from_iter(INPUT_KEYS.into_iter().flat_map(|(usual, others)| usual_names(usual, others))),
        "rootNames": ROOT_NAMES,
        "dataNames": DATA_NAMES,
    });
    format!("const tables = {tables};\n\n{}", include_str!("hook_runner.js"))
}

/// `from` and `to` are the bundle's folder and its data folder, in the library and as copies. `servers` has the
/// name that each of its servers declares, and the name that it has in the agent. The error is fit to show.
pub(crate) fn description(
    agent: &str,
    hook: &Hook,
    servers: &[(String, String)],
    from: &[PathBuf; 2],
    to: &[PathBuf; 2],
) -> Result<String, String> {
    let filter = Filter::of(hook)?;
    let [old, new] = [from, to].map(|[root, _]| root.join("").to_string_lossy().into_owned());
    let moved = |text: &str| text.replace(&old, &new);
    let arguments = hook.handler.get("args").map(json::items);
    let description = json!({
        "agent": agent,
        "event": hook.event,
        "matcher": filter.matcher.map(|matcher| matcher.as_str().to_owned()),
        "matchedField": matched_field(&hook.event),
        "condition": filter.condition.map(|rule| json!({ "tool": rule.tool.usual_name(), "scope": rule.scope })),
        "command": hook.plain_command().map(moved),
        "args": arguments.map(|words| Vec::from_iter(words.iter().filter_map(Value::as_str).map(moved))),
        "inBackground": hook.is_in_background(),
        "root": to[0].to_string_lossy(),
        "data": to[1].to_string_lossy(),
        "servers": servers,
    });
    Ok(format!("{description:#}\n"))
}
