//! Finds what we do not know in a declaration that an agent runs things from. Agents add ways to run code faster
//! than we learn them, so these lists name what is understood, and everything else waits for approval.

use serde_json::{Map, Value};

use super::json::items;

/// The place of an unknown value in its file, and the value.
pub(crate) type Unknown = (String, Value);

/// Keys that only describe, wherever they appear.
const NOTES: [&str; 3] = ["$schema", "description", "version"];
const LOCAL_SERVER: [&str; 6] = ["type", "command", "args", "env", "cwd", "timeout"];
const REMOTE_SERVER: [&str; 5] = ["type", "url", "httpUrl", "headers", "timeout"];
/// The keys of `.claude-plugin/plugin.json` that start nothing by themselves.
const INERT_IN_MANIFEST: &str = "name displayName homepage repository license author keywords category tags strict \
    metadata icon logo defaultEnabled dependencies userConfig skills agents workflows outputStyles themes";
/// The keys that do start something, and that other code reads. A channel only names one of the servers.
const RUNNING_IN_MANIFEST: [&str; 5] = ["hooks", "mcpServers", "lspServers", "monitors", "channels"];

/// Finds what `hooks::read` ignores. That function keeps each handler whole.
pub(crate) fn in_hooks(json: &Value) -> Vec<Unknown> {
    let mut found = if json.get("hooks").is_some() { others("", json, &["hooks"]) } else { Vec::new() };
    let events = json.get("hooks").unwrap_or(json);
    let Some(events) = events.as_object() else { return [found, whole("hooks", events)].concat() };
    for (event, groups) in events.iter().filter(|(event, _)| !NOTES.contains(&event.as_str())) {
        if !items(groups).iter().all(Value::is_object) {
            found.push((event.clone(), groups.clone()));
        }
        for group in items(groups).iter().filter(|group| group.get("hooks").is_some()) {
            found.extend(others(&format!("{event}: "), group, &["matcher", "hooks"]));
        }
    }
    found
}

/// Finds what `servers::read_loose` ignores.
pub(crate) fn in_servers(json: &Value) -> Vec<Unknown> {
    let mut found =
        if json.get("mcpServers").is_some() { others("", json, &["mcpServers"]) } else { Vec::new() };
    let servers = json.get("mcpServers").unwrap_or(json);
    let Some(servers) = servers.as_object() else { return [found, whole("mcpServers", servers)].concat() };
    for (name, entry) in servers {
        let known: &[&str] = if entry.get("command").is_some() { &LOCAL_SERVER } else { &REMOTE_SERVER };
        found.extend(others(&format!("{name}: "), entry, known));
    }
    found
}

/// Each language server's entry is taken whole.
pub(crate) fn in_language_servers(json: &Value) -> Vec<Unknown> {
    if json.is_object() { Vec::new() } else { whole("lspServers", json) }
}

/// A plugin's `settings.json`, whose status line is read elsewhere.
pub(crate) fn in_settings(json: &Value) -> Vec<Unknown> {
    others("", json, &["agent", "subagentStatusLine"])
}

pub(crate) fn in_manifest(json: &Value) -> Vec<Unknown> {
    let fields = json.as_object().into_iter().flatten();
    let unread =
        fields.filter(|(key, value)| !is_inert(key, value) && !RUNNING_IN_MANIFEST.contains(&key.as_str()));
    let describe = |(key, value): (&String, &Value)| match key.as_str() {
        "experimental" if value.is_object() => others("experimental: ", value, &["themes", "monitors"]),
        _ => whole(key, value),
    };
    unread.flat_map(describe).collect()
}

/// Leaves in a manifest only what is known to start nothing.
pub(crate) fn keep_inert(manifest: &mut Map<String, Value>) {
    if let Some(Value::Object(experimental)) = manifest.get_mut("experimental") {
        experimental.retain(|key, _| key == "themes");
    }
    manifest.retain(|key, value| is_inert(key, value) || (key == "experimental" && value.is_object()));
}

/// Whether an entry says more than these keys of it do, so that a review must show it as it is written.
pub(crate) fn has_more_than(entry: &Value, keys: &[&str]) -> bool {
    !others("", entry, keys).is_empty()
}

fn is_inert(key: &str, value: &Value) -> bool {
    // A command that is written into the manifest may have hooks, as one in a file may.
    let names_commands = key == "commands" && items(value).iter().all(Value::is_string);
    names_commands || NOTES.contains(&key) || INERT_IN_MANIFEST.split_whitespace().any(|known| known == key)
}

fn others(place: &str, json: &Value, known: &[&str]) -> Vec<Unknown> {
    let fields = json.as_object().into_iter().flatten();
    let unknown = fields.filter(|(key, _)| !known.contains(&key.as_str()) && !NOTES.contains(&key.as_str()));
    unknown.flat_map(|(key, value)| whole(&format!("{place}{key}"), value)).collect()
}

fn whole(place: &str, value: &Value) -> Vec<Unknown> {
    Vec::from_iter((!items(value).is_empty()).then(|| (place.to_owned(), value.clone())))
}
