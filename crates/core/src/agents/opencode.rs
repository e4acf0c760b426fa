//! OpenCode. It writes a variable as `{env:NAME}`, and a command as one list of words.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::adapter::{
    ANY_LEVEL, Adapter, Capabilities, ConfigFile, Defect, Duplicates, ManualOnly, ProjectConfig, Tolerates,
};
use super::parts;
use super::parts::format::PartFormat;
use super::records::{self, reader::Records};
use super::server_entry::{LocalServer, RemoteServer, Syntax, under_own_key};
use super::skill_list::SkillList;
use crate::formats::agent_config::JsonConfig;
use crate::formats::server_settings::Setting;
use crate::platform::Host;

const VARIABLES: Syntax = Syntax("{env:", "}");
/// It replaces what starts like this anywhere in the file.
const OPENINGS: [&str; 2] = ["{env:", "{file:"];

pub(super) struct OpenCode;

impl Adapter for OpenCode {
    fn reads_other_folder(&self, host: &Host, folder: &Path) -> bool {
        let is_set = |name: &str| {
            host.first_variable(&[name])
                .is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
        };
        let skips_claude =
            is_set("OPENCODE_DISABLE_CLAUDE_CODE") || is_set("OPENCODE_DISABLE_CLAUDE_CODE_SKILLS");
        !(is_set("OPENCODE_DISABLE_EXTERNAL_SKILLS") || (skips_claude && folder.ends_with(".claude/skills")))
    }

    fn is_tried(&self) -> bool {
        true
    }

    fn skill_list(&self, _host: &Host, _home: &Path) -> SkillList {
        SkillList::XML
    }

    fn records(&self) -> Option<&'static dyn Records> {
        Some(&records::opencode::OpenCode)
    }

    fn parts(&self) -> Option<&'static dyn PartFormat> {
        Some(&parts::opencode::OpenCode)
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            finds_skills_in_plugins: true,
            finds_nested_skills: true,
            grouping_levels: ANY_LEVEL,
            manual_only: ManualOnly::Never,
            duplicates: Duplicates::Merged,
            ..Capabilities::default()
        }
    }

    fn tolerates(&self) -> Tolerates {
        Tolerates { missing_name: false, invalid_name: true, byte_order_mark: true, linked_skill_file: true }
    }

    fn drops_skills_with(&self) -> &'static [Defect] {
        &[
            Defect::FileName,
            Defect::NoFrontmatter,
            Defect::ReservedCharacter,
            Defect::BrokenYaml,
            Defect::NoName,
        ]
    }

    fn config_file(&self) -> Option<ConfigFile> {
        Some(ConfigFile { path: config_in, parse: |text| Ok(Box::new(JsonConfig::parse(text, "mcp")?)) })
    }

    fn project_config(&self, root: &Path) -> Option<ProjectConfig> {
        Some(ProjectConfig::own(config_in(root)))
    }

    /// It would add this line itself.
    fn new_config(&self, _is_for_project: bool) -> &'static str {
        "{\n  \"$schema\": \"https://opencode.ai/config.json\"\n}\n"
    }

    fn local_entry(&self, server: &LocalServer) -> Value {
        let command = [&[server.program], &server.arguments[..]].concat();
        let mut entry = json!({ "type": "local", "command": command });
        if !server.variables.is_empty() {
            entry["environment"] = json!(server.variables);
        }
        entry
    }

    fn remote_entry(&self, server: &RemoteServer, notes: &mut Vec<String>) -> Result<Value, String> {
        OPENINGS.iter().try_for_each(|opening| server.require_no_variable_syntax(opening))?;
        let server = server.spelled(VARIABLES, notes);
        let mut entry = json!({ "type": "remote", "url": server.url });
        server.headers.iter().for_each(|(name, value)| entry["headers"][name] = json!(value));
        Ok(entry)
    }

    /// A server's entry cannot limit its tools.
    fn server_setting(&self, key: &str, setting: &Setting) -> Option<Value> {
        let spelled = |text: &str| {
            VARIABLES.exactly(text).filter(|_| !OPENINGS.iter().any(|opening| text.contains(opening)))
        };
        Some(match setting {
            Setting::StartTimeout(time) => json!({ "timeout": time }),
            Setting::SignIn(true) => json!({}),
            Setting::SignIn(false) => json!({ "oauth": false }),
            Setting::ClientId(id) => json!({ "oauth": { "clientId": spelled(id)? } }),
            Setting::ClientSecret(secret) => json!({ "oauth": { "clientSecret": spelled(secret)? } }),
            Setting::Scopes(scopes) => json!({ "oauth": { "scope": spelled(&scopes.join(" "))? } }),
            Setting::CallbackPort(port) => json!({ "oauth": { "callbackPort": port } }),
            Setting::Text(text) if key == "oauth.redirectUri" => under_own_key(key, &spelled(text)?),
            _ => return None,
        })
    }
}

fn config_in(folder: &Path) -> PathBuf {
    let (plain, with_comments) = (folder.join("opencode.json"), folder.join("opencode.jsonc"));
    if with_comments.exists() && !plain.exists() { with_comments } else { plain }
}
