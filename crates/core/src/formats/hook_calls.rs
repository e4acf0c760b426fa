//! An agent's tool call in the words that plugins' hooks expect, and whether a hook is meant to see it.

use std::path::Path;

use regex::Regex;
use serde_json::{Map, Value, json};

use super::hooks::Hook;
use super::tools::{Tool, ToolRule};

/// Each key of a tool's input as plugins know it, and what other agents call it.
pub(crate) const INPUT_KEYS: [(&str, &[&str]); 7] = [
    ("file_path", &["filePath", "absolute_path"]),
    ("content", &["file_text"]),
    ("old_string", &["oldString", "old_str"]),
    ("new_string", &["newString", "new_str"]),
    ("replace_all", &["replaceAll", "allow_multiple"]),
    ("subagent_type", &["agent_type", "agent_name"]),
    ("path", &["dir_path"]),
];
const PATCH_START: &str = "*** Begin Patch";

/// For an event without a tool whose hooks can have a matcher, the field of the payload that it is about.
pub(crate) fn matched_field(event: &str) -> Option<&'static str> {
    Some(match event {
        "SessionStart" => "source",
        "SessionEnd" => "reason",
        "PreCompact" | "PostCompact" => "trigger",
        "Notification" => "notification_type",
        "SubagentStart" | "SubagentStop" => "agent_type",
        _ => return None,
    })
}

/// One use of one tool.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ToolCall {
    /// The names by which a matcher may know the tool, the likeliest first.
    pub(crate) names: Vec<String>,
    pub(crate) input: Value,
}

/// A patch is one call for each file in it. `servers` gives the ways in which a name can be read as a server
/// and one of its tools.
pub(crate) fn tool_calls(
    name: &str,
    input: &Value,
    folder: &Path,
    servers: Vec<(String, String)>,
) -> Vec<ToolCall> {
    let tool = Tool::named(name);
    let texts = [input, &input["command"], &input["patchText"], &input["input"]].map(Value::as_str);
    let patch = texts.into_iter().flatten().find(|text| text.trim_start().starts_with(PATCH_START));
    let mut calls = match (tool.usual_name(), patch.filter(|_| tool == Tool::Edit).map(calls_in_patch)) {
        (_, Some(calls)) if !calls.is_empty() => calls,
        (Some(_), _) => vec![call_of(&tool, renamed(input, &tool))],
        (None, _) => {
            let as_server = servers.iter().map(|(server, tool)| format!("mcp__{server}__{tool}"));
            return vec![ToolCall {
                names: as_server.chain([name.to_owned()]).collect(),
                input: input.clone(),
            }];
        }
    };
    for path in calls.iter_mut().filter_map(|call| call.input.get_mut("file_path")) {
        *path = path.as_str().map_or(path.clone(), |written| folder.join(written).to_string_lossy().into());
    }
    calls
}

/// Every way to split a name such as `server_tool` in two.
pub(crate) fn splits(name: &str, separator: char) -> Vec<(String, String)> {
    name.match_indices(separator).map(|(at, _)| (name[..at].to_owned(), name[at + 1..].to_owned())).collect()
}

fn call_of(tool: &Tool, input: Value) -> ToolCall {
    let older = match tool {
        Tool::Edit => Some("MultiEdit"),
        Tool::Delegate => Some("Task"),
        _ => None,
    };
    ToolCall { names: tool.usual_name().into_iter().chain(older).map(str::to_owned).collect(), input }
}

fn renamed(input: &Value, tool: &Tool) -> Value {
    let Some(fields) = input.as_object() else { return input.clone() };
    let usual = |key: &str| match INPUT_KEYS.iter().find(|(_, others)| others.contains(&key)) {
        Some((usual, _)) => (*usual).to_owned(),
        None if key == "path" && matches!(tool, Tool::Read | Tool::Write | Tool::Edit) => {
            "file_path".to_owned()
        }
        None => key.to_owned(),
    };
    Map::from_iter(fields.iter().map(|(key, value)| (usual(key), value.clone()))).into()
}

fn calls_in_patch(patch: &str) -> Vec<ToolCall> {
    // For each file: whether it is new, its path, and its text before and after.
    let mut files: Vec<(bool, &str, String, String)> = Vec::new();
    for line in patch.lines() {
        let header = line.trim().strip_prefix("*** ").and_then(|header| header.split_once(": "));
        match (header, files.last_mut()) {
            (Some((action, path)), _) => {
                files.push((["Add File", "Move to"].contains(&action), path, String::new(), String::new()))
            }
            (None, Some((_, _, before, after))) => {
                let Some((sign, text)) = line.split_at_checked(1) else { continue };
                before.extend(["-", " "].contains(&sign).then(|| format!("{text}\n")));
                after.extend(["+", " "].contains(&sign).then(|| format!("{text}\n")));
            }
            (None, None) => {}
        }
    }
    let call = |(is_new, path, before, after)| match is_new {
        true => call_of(&Tool::Write, json!({ "file_path": path, "content": after })),
        false => {
            call_of(&Tool::Edit, json!({ "file_path": path, "old_string": before, "new_string": after }))
        }
    };
    files.into_iter().map(call).collect()
}

/// Which calls a hook is for.
#[derive(Debug)]
pub(crate) struct Filter {
    pub(crate) matcher: Option<Regex>,
    /// Its `if`, such as `Bash(git commit:*)`.
    pub(crate) condition: Option<ToolRule>,
}

impl Filter {
    /// The error is fit to show.
    pub(crate) fn of(hook: &Hook) -> Result<Self, String> {
        let compile = |matcher: &String| {
            // A plugin's server has the plugin's name in front only where the plugin is loaded whole.
            let mut pieces = matcher.split("mcp__plugin_");
            let first = pieces.next().unwrap_or_default().to_owned();
            let pattern = pieces.fold(first, |pattern, rest| {
                format!("{pattern}mcp__{}", rest.split_once('_').map_or(rest, |(_, own)| own))
            });
            let is_list = pattern.chars().all(|letter| letter.is_alphanumeric() || "_-|".contains(letter));
            Regex::new(&if is_list { format!("^(?:{pattern})$") } else { pattern })
                .map_err(|_| format!("Skillkeep cannot read its matcher, `{matcher}`"))
        };
        Ok(Self {
            matcher: hook.matcher.as_ref().map(compile).transpose()?,
            condition: hook.handler["if"].as_str().map(ToolRule::parse),
        })
    }

    /// Whether its matcher fits a tool's name, or the source of a session.
    pub(crate) fn matches(&self, word: &str) -> bool {
        self.matcher.as_ref().is_none_or(|matcher| matcher.is_match(word))
    }

    /// Whether it picks this tool out, rather than taking every tool.
    pub(crate) fn singles_out(&self, tool: &Tool) -> bool {
        tool.usual_name().is_some_and(|name| self.matches(name)) && !self.matches("AnyOtherTool")
    }

    /// The name under which the hook gets this call, if it is for it.
    pub(crate) fn name_for<'a>(&self, call: &'a ToolCall) -> Option<&'a str> {
        let name = call.names.iter().find(|name| self.matches(name))?;
        self.condition.as_ref().is_none_or(|rule| holds(rule, name, &call.input)).then_some(name)
    }
}

/// In doubt the hook runs, as a guard that is skipped does more harm than one that runs for nothing.
fn holds(rule: &ToolRule, name: &str, input: &Value) -> bool {
    let changes_files = |tool: &Tool| matches!(tool, Tool::Write | Tool::Edit);
    let tool = Tool::named(name);
    let is_same = rule.tool == tool || (changes_files(&rule.tool) && changes_files(&tool));
    if rule.tool.usual_name().is_some() && !is_same {
        return false;
    }
    let subject = input["command"].as_str().or(input["file_path"].as_str());
    let Some((scope, subject)) = rule.scope.as_ref().zip(subject) else { return true };
    let words = scope.split(['*', ':', ' ', '/']).filter(|word| !["", ".", "~"].contains(word));
    let mut rest = subject;
    scope.contains(['{', '[', '?'])
        || words.into_iter().all(|word| rest.split_once(word).map(|(_, after)| rest = after).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(hook: Value, name: &str, input: Value) -> Value {
        let hook = super::super::hooks::read(&json!({ "PreToolUse": [hook] })).remove(0);
        let (filter, calls) =
            (Filter::of(&hook).unwrap(), tool_calls(name, &input, Path::new("/p"), splits(name, '_')));
        calls.iter().filter_map(|call| Some(json!([filter.name_for(call)?, call.input]))).collect()
    }

    #[cfg(unix)]
    #[test]
    fn a_guard_on_files_sees_each_file_of_a_patch() {
        let patch =
            "*** Begin Patch\n*** Add File: a\n+hi\n*** Update File: .env\n@@\n x\n-old\n+new\n*** End Patch";
        let expected = json!([
            ["Write", {"file_path": "/p/a", "content": "hi\n"}],
            ["Edit", {"file_path": "/p/.env", "old_string": "x\nold\n", "new_string": "x\nnew\n"}]
        ]);
        for input in [json!(patch), json!({"command": patch}), json!({"patchText": patch})] {
            assert_eq!(seen(json!({"matcher": "Edit|Write"}), "apply_patch", input), expected);
        }
        let expected = json!([["Write", {"file_path": "/p/a", "content": "b"}]]);
        assert_eq!(
            seen(json!({"matcher": "Write"}), "create", json!({"path": "a", "file_text": "b"})),
            expected
        );
    }

    #[test]
    fn a_hook_sees_only_the_calls_that_it_asks_for() {
        let count = |hook: &Value, name, command| {
            seen(hook.clone(), name, json!({"command": command})).as_array().unwrap().len()
        };
        let commits = json!({"matcher": "Bash", "if": "Bash(git commit:*)"});
        assert_eq!(count(&commits, "run_shell_command", "cd x && git commit -m hi"), 1);
        assert_eq!((count(&commits, "bash", "git push"), count(&commits, "read", "git commit")), (0, 0));
        let server = json!({"matcher": "mcp__plugin_kit_web__.*|mcp__plugin_kit_my_db__.*"});
        assert_eq!((count(&server, "my_db_run_query", ""), count(&server, "other_query", "")), (1, 0));
    }
}
