//! Gemini CLI. It expands `$NAME` as well as `${NAME}` in its settings.

use std::path::Path;

use serde_json::{Value, json};

use super::adapter::{Adapter, Capabilities, ConfigFile, Defect, ManualOnly, ProjectConfig, Tolerates};
use super::own_plugins::store::PluginStore;
use super::parts::format::PartFormat;
use super::records::{self, reader::Records};
use super::server_entry::{LocalServer, RemoteServer, under_own_key};
use super::skill_list::SkillList;
use super::{own_plugins, parts};
use crate::formats::agent_config::JsonConfig;
use crate::formats::server_settings::Setting;
use crate::platform::Host;

const OAUTH_TEXTS: [&str; 5] =
    ["oauth.authorizationUrl", "oauth.tokenUrl", "oauth.issuer", "oauth.redirectUri", "oauth.tokenParamName"];

pub(super) struct Gemini;

impl Adapter for Gemini {
    fn capabilities(&self) -> Capabilities {
        Capabilities { manual_only: ManualOnly::Never, ..Capabilities::default() }
    }

    fn is_tried(&self) -> bool {
        true
    }

    fn skill_list(&self, _host: &Host, _home: &Path) -> SkillList {
        SkillList::XML
    }

    fn records(&self) -> Option<&'static dyn Records> {
        Some(&records::gemini::Gemini)
    }

    fn parts(&self) -> Option<&'static dyn PartFormat> {
        Some(&parts::gemini::Gemini)
    }

    fn plugin_store(&self) -> Option<&'static dyn PluginStore> {
        Some(&own_plugins::gemini::Gemini)
    }

    fn tolerates(&self) -> Tolerates {
        Tolerates { missing_name: false, invalid_name: true, byte_order_mark: true, linked_skill_file: true }
    }

    fn drops_skills_with(&self) -> &'static [Defect] {
        &[
            Defect::FileName,
            Defect::NoFrontmatter,
            Defect::UnclosedFrontmatter,
            Defect::NoName,
            Defect::NoDescription,
        ]
    }

    fn config_file(&self) -> Option<ConfigFile> {
        Some(ConfigFile {
            path: |home| home.join("settings.json"),
            parse: |text| Ok(Box::new(JsonConfig::parse(text, "mcpServers")?)),
        })
    }

    fn project_config(&self, root: &Path) -> Option<ProjectConfig> {
        Some(ProjectConfig::own(root.join(".gemini").join("settings.json")))
    }

    /// The entry names each of the user's variables, so that it is passed on to the server.
    fn local_entry(&self, server: &LocalServer) -> Value {
        let mut server = server.clone();
        server.variables.extend(server.inherited_variables.iter().map(|name| (*name, format!("${name}"))));
        server.common_entry()
    }

    fn remote_entry(&self, server: &RemoteServer, _notes: &mut Vec<String>) -> Result<Value, String> {
        if server.is_literal {
            server.require_no_variable_syntax("$")?;
        }
        server.common_entry()
    }

    fn server_setting(&self, key: &str, setting: &Setting) -> Option<Value> {
        Some(match setting {
            Setting::OnlyTools(names) => json!({ "includeTools": names }),
            Setting::ExceptTools(names) => json!({ "excludeTools": names }),
            Setting::ToolTimeout(time) => json!({ "timeout": time }),
            Setting::SignIn(is_on) => json!({ "oauth": { "enabled": is_on } }),
            Setting::ClientId(id) => json!({ "oauth": { "enabled": true, "clientId": id } }),
            Setting::ClientSecret(secret) => json!({ "oauth": { "clientSecret": secret } }),
            Setting::Scopes(scopes) => json!({ "oauth": { "scopes": scopes } }),
            Setting::Text(text) if OAUTH_TEXTS.contains(&key) => under_own_key(key, text),
            _ => return None,
        })
    }
}
