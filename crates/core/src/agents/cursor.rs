//! Cursor, as its documentation describes it.

use std::path::Path;

use serde_json::{Value, json};

use super::adapter::{ANY_LEVEL, Adapter, Capabilities, ConfigFile, ManualOnly, ProjectConfig};
use super::parts;
use super::parts::format::PartFormat;
use super::server_entry::{EDITOR, LocalServer, RemoteServer};
use crate::formats::agent_config::JsonConfig;
use crate::formats::server_settings::Setting;

pub(super) struct Cursor;

impl Adapter for Cursor {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            grouping_levels: ANY_LEVEL,
            manual_only: ManualOnly::ByField,
            ..Capabilities::default()
        }
    }

    fn parts(&self) -> Option<&'static dyn PartFormat> {
        Some(&parts::cursor::Cursor)
    }

    fn config_file(&self) -> Option<ConfigFile> {
        Some(ConfigFile {
            path: |home| home.join("mcp.json"),
            parse: |text| Ok(Box::new(JsonConfig::parse(text, "mcpServers")?)),
        })
    }

    fn project_config(&self, root: &Path) -> Option<ProjectConfig> {
        Some(ProjectConfig::own(root.join(".cursor").join("mcp.json")))
    }

    fn local_entry(&self, server: &LocalServer) -> Value {
        server.editor_entry()
    }

    /// It finds out the transport by itself.
    fn remote_entry(&self, server: &RemoteServer, notes: &mut Vec<String>) -> Result<Value, String> {
        let mut entry = server.spelled(EDITOR, notes).common_entry()?;
        entry.as_object_mut().map(|keys| keys.shift_remove("type"));
        Ok(entry)
    }

    fn server_setting(&self, _key: &str, setting: &Setting) -> Option<Value> {
        Some(match setting {
            Setting::SignIn(true) => json!({}),
            Setting::ClientId(id) => json!({ "auth": { "CLIENT_ID": EDITOR.exactly(id)? } }),
            Setting::ClientSecret(secret) => json!({ "auth": { "CLIENT_SECRET": EDITOR.exactly(secret)? } }),
            Setting::Scopes(scopes) => json!({ "auth": { "scopes": scopes } }),
            _ => return None,
        })
    }
}
