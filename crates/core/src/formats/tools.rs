//! The tools that a subagent may use, whichever agent's words its file is written in.

use serde_json::{Map, Value};

/// A tool, by what it does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Tool {
    Read,
    Glob,
    Grep,
    List,
    Write,
    Edit,
    Shell,
    WebFetch,
    WebSearch,
    Todo,
    /// Starts another subagent.
    Delegate,
    Skill,
    Ask,
    /// One tool of an MCP server, or with `None` all of them.
    Mcp {
        server: String,
        tool: Option<String>,
    },
    /// One that has no counterpart in other agents.
    Other,
}

/// The names of each tool, in lower case and without punctuation. The first is the one that plugins use.
pub(crate) const NAMES: [(Tool, &str, &[&str]); 13] = [
    (Tool::Read, "Read", &["read", "readfile", "readmanyfiles", "notebookread", "view"]),
    (Tool::Glob, "Glob", &["glob"]),
    (Tool::Grep, "Grep", &["grep", "grepsearch", "searchfilecontent", "rg", "search"]),
    (Tool::List, "LS", &["ls", "list", "listdirectory"]),
    (Tool::Write, "Write", &["write", "writefile", "create"]),
    (Tool::Edit, "Edit", &["edit", "multiedit", "replace", "patch", "applypatch", "editfiles"]),
    (Tool::Shell, "Bash", &["bash", "shell", "runshellcommand", "execcommand", "shellcommand", "execute"]),
    (Tool::WebFetch, "WebFetch", &["webfetch", "fetch"]),
    (Tool::WebSearch, "WebSearch", &["websearch", "googlewebsearch"]),
    (Tool::Todo, "TodoWrite", &["todowrite", "writetodos", "todo", "updateplan", "updatetodo"]),
    (Tool::Delegate, "Agent", &["agent", "task", "spawnagent", "collaborationspawnagent", "invokeagent"]),
    (Tool::Skill, "Skill", &["skill", "activateskill"]),
    (Tool::Ask, "AskUserQuestion", &["askuserquestion", "askuser", "question"]),
];

impl Tool {
    pub(crate) fn named(name: &str) -> Self {
        if let Some(rest) = name.strip_prefix("mcp__") {
            let (server, tool) = rest.split_once("__").unwrap_or((rest, "*"));
            // A plugin's server has the plugin's name in front only where the plugin is loaded whole.
            let server = server
                .strip_prefix("plugin_")
                .and_then(|own| own.split_once('_'))
                .map_or(server, |(_, own)| own);
            return Self::Mcp { server: server.to_owned(), tool: (tool != "*").then(|| tool.to_owned()) };
        }
        let plain = name.replace(['_', '-'], "").to_lowercase();
        let known = NAMES.into_iter().find(|(_, _, names)| names.contains(&plain.as_str()));
        known.map_or(Self::Other, |(tool, ..)| tool)
    }

    /// The name by which plugins know it, in a list of tools and in a hook's matcher.
    pub(crate) fn usual_name(&self) -> Option<&'static str> {
        NAMES.into_iter().find(|(tool, ..)| tool == self).map(|(_, name, _)| name)
    }
}

/// One entry of a list of tools, such as `Read` or `Bash(git log:*)`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ToolRule {
    pub(crate) tool: Tool,
    /// What stands in the brackets, if it covers only some uses of the tool.
    pub(crate) scope: Option<String>,
    pub(crate) written: String,
}

impl ToolRule {
    pub(crate) fn parse(written: &str) -> Self {
        let (name, scope) = written.split_once('(').unwrap_or((written, "*)"));
        let scope = scope.strip_suffix(')').unwrap_or(scope).trim();
        Self {
            tool: Tool::named(name.trim()),
            scope: (scope != "*").then(|| scope.to_owned()),
            written: written.to_owned(),
        }
    }
}

/// What a subagent is kept from doing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct ToolLimits {
    /// `None` if it gets every tool that is not denied.
    pub(crate) allowed: Option<Vec<ToolRule>>,
    pub(crate) denied: Vec<ToolRule>,
    /// The fields that may limit it in a way that Skillkeep does not understand.
    pub(crate) unreadable: Vec<String>,
}

/// The fields that [`ToolLimits::read`] accounts for.
pub(crate) const LIMIT_FIELDS: [&str; 8] = [
    "tools",
    "allowed-tools",
    "excludeTools",
    "disallowedTools",
    "permission",
    "permissionMode",
    "readonly",
    "sandbox_mode",
];

impl ToolLimits {
    pub(crate) fn read(fields: &Map<String, Value>) -> Self {
        let mut limits = Self::default();
        for (key, value) in fields {
            let is_read_only = match (key.replace(['-', '_'], "").to_lowercase().as_str(), value) {
                // An agent that loads the plugin whole gives it no tool then.
                ("tools", Value::Null) => {
                    limits.allowed = Some(Vec::new());
                    false
                }
                (_, Value::Null) => false,
                ("features", features) if features["shell_tool"] == false => {
                    limits.denied.push(ToolRule::parse("Bash"));
                    false
                }
                ("tools" | "permission", Value::Object(each)) => {
                    each.iter().for_each(|(tool, setting)| limits.add_setting(key, tool, setting));
                    false
                }
                ("tools" | "allowedtools", Value::String(_) | Value::Array(_)) => {
                    let listed = rules_in(value);
                    let is_all = listed.iter().any(|rule| rule.written == "*");
                    limits.allowed = limits.allowed.take().or((!is_all).then_some(listed));
                    false
                }
                ("disallowedtools" | "excludetools", Value::String(_) | Value::Array(_)) => {
                    let listed = rules_in(value);
                    let is_pattern = |rule: &ToolRule| rule.tool == Tool::Other && rule.written.contains('*');
                    limits.unreadable.extend(listed.iter().any(is_pattern).then(|| key.clone()));
                    limits.denied.extend(listed);
                    false
                }
                ("permissionmode", mode) => mode == "plan",
                ("sandboxmode", mode) => mode == "read-only",
                ("readonly", flag) => flag != false,
                ("tools" | "allowedtools" | "disallowedtools" | "excludetools" | "permission", _) => {
                    limits.unreadable.push(key.clone());
                    false
                }
                _ => false,
            };
            if is_read_only {
                limits.denied.extend(["Write", "Edit", "Bash"].map(ToolRule::parse));
            }
        }
        limits
    }

    /// One line of a table such as `tools: {write: false}` or `permission: {bash: ask}`.
    fn add_setting(&mut self, field: &str, tool: &str, setting: &Value) {
        let rule = ToolRule::parse(tool);
        match rule.tool {
            _ if setting == true || setting == "allow" => {}
            Tool::Other => self.unreadable.push(format!("{field}.{tool}")),
            // In such a table, `edit` stands for every way of changing a file.
            Tool::Edit | Tool::Write => self.denied.extend(["Write", "Edit"].map(ToolRule::parse)),
            _ => self.denied.push(rule),
        }
    }

    pub(crate) fn is_unlimited(&self) -> bool {
        *self == Self::default()
    }

    /// Whether every use of the tool is allowed.
    pub(crate) fn permits(&self, tool: &Tool) -> bool {
        let is_whole = |rule: &ToolRule| rule.tool == *tool && rule.scope.is_none();
        let is_listed = self.allowed.as_ref().is_none_or(|allowed| allowed.iter().any(is_whole));
        is_listed && !self.denied.iter().any(|rule| rule.tool == *tool)
    }

    /// The allowed entries, as they are written, that an agent loses if it has only the tools of `has`.
    pub(crate) fn lost(&self, has: impl Fn(&Tool) -> bool) -> Vec<&str> {
        let is_lost = |rule: &&ToolRule| {
            let is_given = has(&rule.tool) && self.permits(&rule.tool);
            !is_given && !self.denied.iter().any(|denied| denied.tool == rule.tool && denied.scope.is_none())
        };
        self.allowed.iter().flatten().filter(is_lost).map(|rule| rule.written.as_str()).collect()
    }
}

/// A list, or text with commas or spaces between the entries. Neither counts inside brackets.
pub(crate) fn rules_in(value: &Value) -> Vec<ToolRule> {
    let mut depth = 0;
    let mut is_between = |letter: char| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth <= 0 && (letter == ',' || letter.is_whitespace())
    };
    let mut rules = Vec::new();
    for text in super::json::items(value).iter().filter_map(Value::as_str) {
        let entries = text.split(&mut is_between).map(|entry| entry.trim_matches(['"', '\'', '[', ']']));
        rules.extend(entries.filter(|entry| !entry.is_empty()).map(ToolRule::parse));
    }
    rules
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn check(fields: Value, expected: &str) {
        let limits = ToolLimits::read(fields.as_object().unwrap());
        let some = [Tool::Read, Tool::Write, Tool::Edit, Tool::Shell].into_iter();
        let permitted = some.filter(|tool| limits.permits(tool)).filter_map(|tool| tool.usual_name());
        assert_eq!(Vec::from_iter(permitted).join(" "), expected);
    }

    #[test]
    fn a_limit_is_read_in_every_spelling() {
        check(json!({}), "Read Write Edit Bash");
        check(json!({"tools": "Read, Bash"}), "Read Bash");
        check(json!({"Tools": "Read Bash(git log:*, git diff)"}), "Read");
        check(json!({"tools": ["read_file", "run_shell_command"]}), "Read Bash");
        check(json!({"tools": []}), "");
        check(json!({"tools": null}), "");
        check(json!({"features": {"shell_tool": false}}), "Read Write Edit");
        check(json!({"tools": ["*"], "disallowedTools": "Bash(rm:*)"}), "Read Write Edit");
        check(json!({"tools": {"write": false, "bash": true}}), "Read Bash");
        check(json!({"permission": {"bash": {"*": "ask"}}}), "Read Write Edit");
        check(json!({"permissionMode": "plan"}), "Read");
        check(json!({"sandbox_mode": "read-only"}), "Read");
    }

    #[test]
    fn a_limit_that_is_not_understood_is_not_taken_for_none() {
        for fields in [
            json!({"tools": 3}),
            json!({"disallowedTools": "*"}),
            json!({"permission": "deny"}),
            json!({"permission": {"*": "deny"}}),
        ] {
            assert!(!ToolLimits::read(fields.as_object().unwrap()).unreadable.is_empty(), "{fields}");
        }
    }
}
