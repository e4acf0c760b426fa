//! Parts for Claude Code that no whole plugin brings: rules, and those of a bundle that is not a plugin.

use serde_json::Value;

use super::format::PartFormat;
use super::hook_format::{HookFormat, HookSource, among};
use super::translation::{Output, Place, Source, Translation};
use super::writing::RULE_FIELDS;
use crate::agents::claude_servers;
use crate::formats::hook_answer::{Answer, HookOutput};
use crate::formats::invocation::MANUAL_FIELD;
use crate::formats::prompt::RuleScope;
use crate::formats::tools::{Tool, ToolRule};
use crate::library::parts::item::PartKind;
use crate::platform::Host;

const FOLDER: &str = ".claude";
/// These are passed on as they are. Outside a plugin it would also obey `hooks`, `mcpServers` and
/// `permissionMode`, so a field that is not known to be harmless stays out.
const COMMAND_FIELDS: [&str; 10] = [
    "argument-hint",
    "arguments",
    "allowed-tools",
    "disable-model-invocation",
    "user-invocable",
    "hide-from-slash-command-tool",
    "when_to_use",
    "context",
    "agent",
    "effort",
];
const SUBAGENT_FIELDS: [&str; 8] =
    ["color", "effort", "skills", "memory", "background", "isolation", "initialPrompt", "maxTurns"];
const MODELS: [&str; 5] = ["haiku", "sonnet", "opus", "fable", "claude-"];
const BUILT_IN_COMMANDS: [&str; 22] = [
    "agents",
    "clear",
    "compact",
    "config",
    "context",
    "cost",
    "doctor",
    "exit",
    "help",
    "hooks",
    "init",
    "login",
    "logout",
    "mcp",
    "memory",
    "model",
    "permissions",
    "plugin",
    "resume",
    "rewind",
    "skills",
    "status",
];

pub(crate) struct Claude;

impl PartFormat for Claude {
    fn command(&self, place: &Place, command: &Source) -> Translation {
        // These mean nothing in a TOML command, so the review of one does not show them.
        let known = if command.prompt.is_toml { &[][..] } else { &COMMAND_FIELDS };
        let (mut fields, kept) = passed_on(command, known, command.prompt.description.clone());
        if command.is_manual {
            fields.retain(|(key, _)| *key != MANUAL_FIELD);
            fields.push((MANUAL_FIELD, true.into()));
        }
        let path = place.folder(FOLDER).join(format!("commands/{}.md", command.name));
        let text = command.markdown(&fields, &command.text());
        Translation {
            notes: command.dropped_fields(&[&kept]),
            rivals: vec![place.folder(FOLDER).join("skills").join(command.name)],
            ..Translation::file(format!("/{}", command.name.replace('/', ":")), path, text)
        }
    }

    fn subagent(&self, place: &Place, subagent: &Source) -> Option<Translation> {
        let (name, limits) = (subagent.name.replace('/', "-"), subagent.limits());
        let (mut fields, kept) = passed_on(subagent, &SUBAGENT_FIELDS, Some(subagent.description()));
        let spelled = |rule: &ToolRule| match (rule.tool.usual_name(), &rule.scope) {
            (Some(usual), None) if !rule.written.starts_with(char::is_uppercase) => usual.to_owned(),
            _ => match &rule.tool {
                Tool::Mcp { server, tool } if subagent.servers.iter().any(|(_, here)| here == server) => {
                    let plugin = claude_servers::plugin_name(place.project.is_some());
                    let tool = tool.iter().map(|tool| format!("__{tool}"));
                    format!("mcp__plugin_{plugin}_{server}{}", String::from_iter(tool))
                }
                _ => rule.written.clone(),
            },
        };
        let list = |rules: &Vec<ToolRule>| Value::from_iter(rules.iter().map(spelled));
        fields.insert(0, ("name", name.as_str().into()));
        fields.push(("tools", limits.allowed.as_ref().map(list).into()));
        fields.push((
            "disallowedTools",
            Some(&limits.denied).filter(|denied| !denied.is_empty()).map(list).into(),
        ));
        let path = place.folder(FOLDER).join(format!("agents/{name}.md"));
        let notes = subagent.dropped_from_subagent(&kept, &[]);
        Some(Translation {
            notes,
            ..Translation::file(name, path, subagent.markdown(&fields, &subagent.text()))
        })
    }

    fn rule(&self, place: &Place, rule: &Source) -> Translation {
        let (paths, text) = match rule.scope {
            RuleScope::Always => (Value::Null, rule.text()),
            RuleScope::Files(globs) => (globs.into(), rule.text()),
            RuleScope::OnRequest => (Value::Null, rule.pointer()),
        };
        let fields = [("description", rule.prompt.description.clone().into()), ("paths", paths)];
        let path = place.folder(FOLDER).join(format!("rules/{}.md", rule.name));
        Translation {
            notes: rule.dropped_fields(&[&RULE_FIELDS]),
            ..Translation::file(rule.name, path, rule.markdown(&fields, &text))
        }
    }

    fn hooks(&self) -> Option<&'static dyn HookFormat> {
        Some(&Self)
    }

    fn reserved_names(&self, kind: PartKind) -> &'static [&'static str] {
        match kind {
            PartKind::Command => &BUILT_IN_COMMANDS,
            PartKind::Subagent => &["general-purpose", "explore", "plan", "statusline-setup"],
            _ => &[],
        }
    }
}

/// The fields to write, and the names of those that they account for.
fn passed_on(
    source: &Source,
    known: &[&'static str],
    description: Option<String>,
) -> (Vec<(&'static str, Value)>, Vec<&'static str>) {
    let model = source.prompt.text("model").filter(|model| MODELS.iter().any(|own| model.starts_with(own)));
    let others = known.iter().filter_map(|key| Some((*key, source.prompt.field(key)?.clone())));
    let fields =
        [("description", description.into())].into_iter().chain(model.map(|model| ("model", model.into())));
    let fields = Vec::from_iter(fields.chain(others));
    let kept = fields.iter().map(|(key, _)| *key).collect();
    (fields, kept)
}

impl HookFormat for Claude {
    fn event(&self, event: &str) -> Option<&'static str> {
        among(&crate::formats::hooks::EVENTS, event)
    }

    fn register(&self, place: &Place, hook: &HookSource) -> Translation {
        // The entry holds paths of this machine, so in a project it goes in the file that is not shared.
        let file = if place.project.is_some() { "settings.local.json" } else { "settings.json" };
        let (path, entry) = (place.folder(FOLDER).join(file), hook.entry(hook.posix_line(), hook.seconds));
        Translation::new(hook.event, Output::HookEntry { path, event: hook.event, entry })
    }

    fn reply(&self, _event: &str, _answer: &Answer) -> Option<HookOutput> {
        None
    }

    /// A server that Skillkeep has registered has the name of a generated plugin in front.
    fn as_server_tool(&self, payload: &Value) -> Vec<(String, String)> {
        match payload["tool_name"]
            .as_str()
            .filter(|name| name.starts_with("mcp__plugin_skillkeep"))
            .map(Tool::named)
        {
            Some(Tool::Mcp { server, tool: Some(tool) }) => vec![(server, tool)],
            _ => Vec::new(),
        }
    }

    fn is_started_by_another(&self, host: &Host) -> bool {
        host.first_variable(&["COPILOT_PROJECT_DIR"]).is_some()
            && host.first_variable(&["CLAUDECODE"]).is_none()
    }
}
