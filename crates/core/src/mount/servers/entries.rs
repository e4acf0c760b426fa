//! How each agent wants a server written.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::launch;
use crate::agents::{CODEX, GEMINI, OPENCODE};
use crate::disk::layout::Layout;
use crate::formats::agent_config::Config;
use crate::formats::json::items;
use crate::formats::servers::{Transport, expand};
use crate::library::components::Server;
use crate::library::model::Bundle;
use crate::mount::MountInputs;

const SETTINGS_VARIABLE: &str = "XDG_CONFIG_HOME";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// Also what most other agents take.
    Claude,
    Codex,
    Gemini,
    OpenCode,
}

impl Dialect {
    /// For the agents whose configuration we edit.
    pub(super) fn of(agent: &str) -> Option<Self> {
        [(CODEX, Self::Codex), (GEMINI, Self::Gemini), (OPENCODE, Self::OpenCode)]
            .into_iter()
            .find_map(|(id, dialect)| (id == agent).then_some(dialect))
    }

    pub(super) fn file(self, home: &Path) -> PathBuf {
        home.join(match self {
            Self::Codex => "config.toml",
            Self::OpenCode
                if home.join("opencode.jsonc").exists() && !home.join("opencode.json").exists() =>
            {
                "opencode.jsonc"
            }
            Self::OpenCode => "opencode.json",
            Self::Claude | Self::Gemini => "settings.json",
        })
    }

    pub(super) fn parse(self, text: &str) -> Result<Config, String> {
        match self {
            Self::Codex => Config::toml(text, "mcp_servers"),
            Self::OpenCode => Config::json(text, "mcp"),
            Self::Claude | Self::Gemini => Config::json(text, "mcpServers"),
        }
    }

    /// The error says why this agent cannot use the server.
    pub(super) fn entry(
        self,
        inputs: &MountInputs,
        bundle: &Bundle,
        server: &Server,
    ) -> Result<Value, String> {
        let placeholders = if server.is_standard { BTreeSet::new() } else { server.transport.placeholders() };
        if placeholders.iter().any(|name| name.starts_with("user_config.")) {
            return Err("it needs options that only Claude Code asks for".to_owned());
        }
        match &server.transport {
            Transport::Local { .. } => {
                let variables =
                    placeholders.iter().filter_map(|placeholder| launch::variable_in(placeholder));
                Ok(self.local(
                    inputs,
                    &super::id_of(bundle, server),
                    variables.map(|(name, _)| name).collect(),
                ))
            }
            Transport::Remote { url, headers, is_sse } => {
                let texts = || [url].into_iter().chain(headers.values());
                let would_expand = |text: &String| match self {
                    Self::Codex => false,
                    Self::OpenCode => text.contains("{env:") || text.contains("{file:"),
                    Self::Gemini => server.is_standard && text.contains('$'),
                    Self::Claude => server.is_standard && text.contains("${"),
                };
                if texts().any(would_expand) {
                    return Err(
                        "the agent would take part of its address or headers for a variable".to_owned()
                    );
                }
                self.remote(url, headers, *is_sse, !placeholders.is_empty())
            }
        }
    }

    /// `needed` are the user's variables that the server refers to. Some agents pass on only those named.
    fn local(self, inputs: &MountInputs, id: &str, needed: BTreeSet<&str>) -> Value {
        let (program, library) = (inputs.launcher.to_string_lossy(), inputs.layout.root.to_string_lossy());
        let arguments = match id.starts_with('-') {
            true => vec!["mcp", "run", "--library", &library, "--", id],
            false => vec!["mcp", "run", id, "--library", &library],
        };
        let mut variables: BTreeMap<&str, String> = BTreeMap::new();
        // The approval is in the settings, which the launcher must find.
        let settings = inputs
            .host
            .folder_variable(SETTINGS_VARIABLE)
            .filter(|folder| *folder != inputs.host.home().join(".config"));
        variables.extend(settings.map(|folder| (SETTINGS_VARIABLE, folder.to_string_lossy().into_owned())));
        variables
            .extend(needed.iter().filter(|_| self == Self::Gemini).map(|name| (*name, format!("${name}"))));
        let (mut entry, key) = match self {
            Self::OpenCode => (
                json!({ "type": "local", "command": Vec::from_iter([&*program].into_iter().chain(arguments)) }),
                "environment",
            ),
            _ => (json!({ "command": program, "args": arguments }), "env"),
        };
        if !variables.is_empty() {
            entry[key] = json!(variables);
        }
        if self == Self::Codex && !needed.is_empty() {
            entry["env_vars"] = json!(needed);
        }
        entry
    }

    fn remote(
        self,
        url: &str,
        headers: &BTreeMap<String, String>,
        is_sse: bool,
        has_variables: bool,
    ) -> Result<Value, String> {
        let spelled = |text: &str| match self {
            Self::OpenCode if has_variables => {
                expand(text, |placeholder| Some(format!("{{env:{}}}", launch::variable_in(placeholder)?.0)))
            }
            _ => text.to_owned(),
        };
        let mut entry = match self {
            Self::Codex if is_sse => return Err("Codex does not speak the SSE transport".to_owned()),
            Self::Codex if has_variables && url.contains("${") => {
                return Err("Codex cannot put a variable in an address".to_owned());
            }
            Self::Codex => json!({ "url": url }),
            Self::OpenCode => json!({ "type": "remote", "url": spelled(url) }),
            Self::Claude | Self::Gemini => json!({ "type": if is_sse { "sse" } else { "http" }, "url": url }),
        };
        for (name, value) in headers {
            let variable =
                |text: &str| Some(json!(launch::variable_in(text.strip_prefix("${")?.strip_suffix('}')?)?.0));
            let token = value
                .strip_prefix("Bearer ")
                .filter(|_| name.eq_ignore_ascii_case("authorization"))
                .and_then(variable);
            match (self, token, variable(value)) {
                (Self::Codex, ..) if !has_variables || !value.contains("${") => {
                    entry["http_headers"][name] = json!(value)
                }
                (Self::Codex, Some(token), _) => entry["bearer_token_env_var"] = token,
                (Self::Codex, _, Some(variable)) => entry["env_http_headers"][name] = variable,
                (Self::Codex, ..) => {
                    return Err(format!("Codex cannot put a variable inside the header `{name}`"));
                }
                _ => entry["headers"][name] = json!(spelled(value)),
            }
        }
        Ok(entry)
    }
}

/// The server of this library that an entry starts.
pub(super) fn started_by(layout: &Layout, entry: &Value) -> Option<String> {
    let words: Vec<&str> =
        items(&entry["command"]).iter().chain(items(&entry["args"])).filter_map(Value::as_str).collect();
    match words[..] {
        [_, "mcp", "run", id, "--library", library] | [_, "mcp", "run", "--library", library, "--", id]
            if Path::new(library) == layout.root =>
        {
            Some(id.to_owned())
        }
        _ => None,
    }
}
