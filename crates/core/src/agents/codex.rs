//! Codex. It expands no variables in its configuration, and has special keys that name them instead.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::adapter::{
    Adapter, Capabilities, ConfigFile, Defect, Duplicates, ManualOnly, ProjectConfig, Tolerates,
};
use super::own_plugins::store::PluginStore;
use super::parts::format::PartFormat;
use super::records::{self, reader::Records};
use super::server_entry::{LocalServer, RemoteServer, lost_default, under_own_key, with_defaults};
use super::skill_list::{PlaceShown, SkillList};
use super::{own_plugins, parts};
use crate::disk::text;
use crate::formats::agent_config::TomlConfig;
use crate::formats::config_value::Syntax;
use crate::formats::placeholders::variable_in;
use crate::formats::server_settings::Setting;
use crate::platform::Host;

/// In tokens, for its default model.
const CONTEXT_WINDOW: u32 = 272_000;

pub(super) struct Codex;

impl Adapter for Codex {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            finds_nested_skills: true,
            grouping_levels: 5,
            manual_only: ManualOnly::ByPolicy,
            duplicates: Duplicates::MergedIfOneFolder,
            ..Capabilities::default()
        }
    }

    fn is_tried(&self) -> bool {
        true
    }

    /// 2% of the model's context window. Past it, descriptions are cut, and then skills are left out.
    fn skill_list(&self, _host: &Host, home: &Path) -> SkillList {
        let config = Syntax::Toml.read(&text::read(&home.join("config.toml")).unwrap_or_default());
        let config = config.unwrap_or_default();
        let number =
            |value: &Value| value.as_u64().and_then(|it| u32::try_from(it).ok()).filter(|it| *it > 0);
        let window = number(&config["model_context_window"]).unwrap_or(CONTEXT_WINDOW);
        let tokens = number(&config["skills"]["max_context_tokens"]).unwrap_or(window / 50);
        let has_descriptions = config["features"]["omit_skill_descriptions"] == false;
        SkillList {
            budget: Some(tokens.max(1).saturating_mul(4)),
            built_in: if has_descriptions { 1830 } else { 300 },
            frame: 25 + u32::from(has_descriptions),
            description_limit: if has_descriptions { 1024 } else { 0 },
            place: PlaceShown::FolderName,
            names_plugins: true,
            counts_tokens: true,
            ..SkillList::PLAIN
        }
    }

    fn records(&self) -> Option<&'static dyn Records> {
        Some(&records::codex::Codex)
    }

    fn parts(&self) -> Option<&'static dyn PartFormat> {
        Some(&parts::codex::Codex)
    }

    fn plugin_store(&self) -> Option<&'static dyn PluginStore> {
        Some(&own_plugins::codex::Codex)
    }

    fn tolerates(&self) -> Tolerates {
        Tolerates { missing_name: true, invalid_name: true, ..Tolerates::default() }
    }

    fn drops_skills_with(&self) -> &'static [Defect] {
        &[
            Defect::FileName,
            Defect::NoFrontmatter,
            Defect::ByteOrderMark,
            Defect::BrokenYaml,
            Defect::NoDescription,
        ]
    }

    fn config_file(&self) -> Option<ConfigFile> {
        Some(ConfigFile {
            path: |home| home.join("config.toml"),
            parse: |text| Ok(Box::new(TomlConfig::parse(text, "mcp_servers")?)),
        })
    }

    fn project_config(&self, root: &Path) -> Option<ProjectConfig> {
        Some(ProjectConfig::own(root.join(".codex").join("config.toml")))
    }

    fn local_entry(&self, server: &LocalServer) -> Value {
        let mut entry = server.common_entry();
        if !server.inherited_variables.is_empty() {
            entry["env_vars"] = json!(server.inherited_variables);
        }
        entry
    }

    fn remote_entry(&self, server: &RemoteServer, notes: &mut Vec<String>) -> Result<Value, String> {
        if server.is_sse {
            return Err("Codex does not support the SSE transport".to_owned());
        }
        if server.is_literal {
            let mut entry = json!({ "url": server.url });
            server.headers.iter().for_each(|(name, value)| entry["http_headers"][name] = json!(value));
            return Ok(entry);
        }
        let url = with_defaults(&server.url, notes);
        if url.contains("${") {
            return Err("Codex cannot fill in a variable in a server's address".to_owned());
        }
        let mut entry = json!({ "url": url });
        for (name, value) in &server.headers {
            let token = value.strip_prefix("Bearer ").filter(|_| name.eq_ignore_ascii_case("authorization"));
            if let Some((variable, default)) = token.and_then(sole_variable) {
                entry["bearer_token_env_var"] = json!(variable);
                notes.extend(default.map(|_| lost_default(variable)));
            } else if let Some((variable, default)) = sole_variable(value) {
                // If the variable is set, its header replaces the fixed one.
                entry["env_http_headers"][name] = json!(variable);
                default.into_iter().for_each(|default| entry["http_headers"][name] = json!(default));
            } else {
                let fixed = with_defaults(value, notes);
                if fixed.contains("${") {
                    return Err(format!("Codex cannot fill in a variable inside the header `{name}`"));
                }
                entry["http_headers"][name] = json!(fixed);
            }
        }
        Ok(entry)
    }

    fn server_setting(&self, key: &str, setting: &Setting) -> Option<Value> {
        let seconds = |milliseconds: &u64| Duration::from_millis(*milliseconds).as_secs_f64();
        Some(match setting {
            Setting::OnlyTools(names) => json!({ "enabled_tools": names }),
            Setting::ExceptTools(names) => json!({ "disabled_tools": names }),
            Setting::StartTimeout(time) => json!({ "startup_timeout_sec": seconds(time) }),
            Setting::ToolTimeout(time) => json!({ "tool_timeout_sec": seconds(time) }),
            Setting::SignIn(true) => json!({}),
            Setting::ClientId(id) if !id.contains("${") => json!({ "oauth": { "client_id": id } }),
            Setting::CallbackPort(port) => json!({ "oauth": { "callback_port": port } }),
            Setting::Scopes(scopes) => json!({ "scopes": scopes }),
            Setting::Text(text) if key == "oauth_resource" && !text.contains("${") => {
                under_own_key(key, text)
            }
            _ => return None,
        })
    }
}

/// The variable and its default, unless that is empty, if the text is one placeholder and nothing else.
fn sole_variable(text: &str) -> Option<(&str, Option<&str>)> {
    let inside = text.strip_prefix("${")?.strip_suffix('}').filter(|inside| !inside.contains('}'))?;
    variable_in(inside).map(|(name, default)| (name, default.filter(|default| !default.is_empty())))
}
