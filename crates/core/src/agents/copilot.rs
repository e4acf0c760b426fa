//! GitHub Copilot CLI.

use std::path::Path;

use serde_json::{Value, json};

use super::adapter::{
    ANY_LEVEL, Adapter, Capabilities, ConfigFile, Defect, Duplicates, ManualOnly, ProjectConfig, Tolerates,
};
use super::parts;
use super::parts::format::PartFormat;
use super::records::{self, reader::Records};
use super::server_entry::{RemoteServer, under_own_key};
use super::skill_list::{SkillList, positive};
use crate::formats::agent_config::{JsonConfig, ServerConfig};
use crate::formats::server_settings::Setting;
use crate::platform::Host;

pub(super) struct Copilot;

impl Adapter for Copilot {
    /// With its own folder moved, it reads no other.
    fn reads_other_folder(&self, host: &Host, _folder: &Path) -> bool {
        host.folder_variable("COPILOT_HOME").is_none()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            grouping_levels: ANY_LEVEL,
            manual_only: ManualOnly::ByField,
            duplicates: Duplicates::Merged,
            ..Capabilities::default()
        }
    }

    fn tolerates(&self) -> Tolerates {
        Tolerates { missing_name: true, invalid_name: false, byte_order_mark: true, linked_skill_file: true }
    }

    fn drops_skills_with(&self) -> &'static [Defect] {
        &[
            Defect::FileName,
            Defect::NoFrontmatter,
            Defect::UnclosedFrontmatter,
            Defect::ReservedCharacter,
            Defect::UnquotedColon,
            Defect::BrokenYaml,
            Defect::LongDescription,
            Defect::ForeignLetters,
            Defect::MistypedField,
        ]
    }

    fn is_tried(&self) -> bool {
        true
    }

    /// Past its budget, the remaining skills are listed by name alone.
    fn skill_list(&self, host: &Host, _home: &Path) -> SkillList {
        let budget = positive(host.first_variable(&["SKILL_CHAR_BUDGET"])).unwrap_or(15_000);
        SkillList { budget: Some(budget), frame: 91, escapes_xml: true, ..SkillList::PLAIN }
    }

    fn records(&self) -> Option<&'static dyn Records> {
        Some(&records::copilot::Copilot)
    }

    fn parts(&self) -> Option<&'static dyn PartFormat> {
        Some(&parts::copilot::Copilot)
    }

    fn config_file(&self) -> Option<ConfigFile> {
        Some(ConfigFile { path: |home| home.join("mcp-config.json"), parse })
    }

    /// A `.mcp.json` hides the other file, so we never make one, and use it if it is there.
    fn project_config(&self, root: &Path) -> Option<ProjectConfig> {
        Some(match root.join(".mcp.json") {
            path if path.exists() => ProjectConfig { path, is_shared: true },
            _ => ProjectConfig::own(root.join(".github").join("mcp.json")),
        })
    }

    /// It expands `$NAME` as well as `${NAME}`.
    fn remote_entry(&self, server: &RemoteServer, _notes: &mut Vec<String>) -> Result<Value, String> {
        if server.is_literal {
            server.require_no_variable_syntax("$")?;
        }
        server.common_entry()
    }

    fn server_setting(&self, key: &str, setting: &Setting) -> Option<Value> {
        Some(match setting {
            Setting::OnlyTools(names) => json!({ "tools": names }),
            Setting::ExceptTools(names) => json!({ "excludeTools": names }),
            Setting::ToolTimeout(time) => json!({ "timeout": time }),
            Setting::SignIn(true) => json!({}),
            Setting::ClientId(id) => json!({ "oauthClientId": id }),
            Setting::Scopes(scopes) => json!({ "oauthScopes": scopes }),
            Setting::CallbackPort(port) => json!({ "auth": { "redirectPort": port } }),
            Setting::Text(text) if key == "oauthGrantType" => under_own_key(key, text),
            _ => return None,
        })
    }
}

/// A project's file may list its servers at the top level, where a section of ours would hide them.
fn parse(text: &str) -> Result<Box<dyn ServerConfig>, String> {
    let config = JsonConfig::parse(text, "mcpServers")?;
    let is_server = |entry: &Value| entry["command"].is_string() || entry["url"].is_string();
    let is_bare = |whole: Value| whole.as_object().is_some_and(|keys| keys.values().any(is_server));
    if config.section().is_none() && config.whole().is_some_and(is_bare) {
        return Err("its servers are not inside `mcpServers`".to_owned());
    }
    Ok(Box::new(config))
}
