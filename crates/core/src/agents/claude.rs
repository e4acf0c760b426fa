//! Claude Code. It gets MCP servers as part of whole plugins, so we never edit its own configuration.

use std::path::Path;

use serde_json::Value;
use serde_yaml::Mapping;

use super::adapter::{
    Adapter, Capabilities, ConfigFile, Defect, Duplicates, ManualOnly, ProjectConfig, Tolerates,
};
use super::own_plugins::store::PluginStore;
use super::parts::format::PartFormat;
use super::server_entry::SERVERS_AS_PLUGIN;
use super::{claude_servers, own_plugins, parts};
use crate::formats::agent_config::JsonConfig;
use crate::formats::server_settings::Setting;
use crate::formats::{hooks, invocation, yaml};
use crate::library::components::Server;
use crate::platform::Host;
use crate::words::count;

/// The budget that it falls back on when it does not know the model's context window.
const DEFAULT_BUDGET: u32 = 8000;
/// The most characters that it lists of one skill.
const DESCRIPTION_LIMIT: u32 = 1536;
pub(super) struct Claude;

impl Adapter for Claude {
    fn is_tried(&self) -> bool {
        true
    }

    fn parts(&self) -> Option<&'static dyn PartFormat> {
        Some(&parts::claude::Claude)
    }

    /// It keeps the skills of the user's account in the first.
    fn reserved_names(&self) -> &'static [&'static str] {
        &["synced", SERVERS_AS_PLUGIN]
    }

    fn plugin_store(&self) -> Option<&'static dyn PluginStore> {
        Some(&own_plugins::claude::Claude)
    }

    fn is_imported_first(&self) -> bool {
        true
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            loads_plugins: true,
            runs_skill_hooks: true,
            names_skills_by_folder: true,
            fills_in_variables: true,
            manual_only: ManualOnly::ByField,
            duplicates: Duplicates::Merged,
            ..Capabilities::default()
        }
    }

    fn tolerates(&self) -> Tolerates {
        Tolerates { missing_name: true, invalid_name: true, byte_order_mark: true, linked_skill_file: true }
    }

    fn drops_skills_with(&self) -> &'static [Defect] {
        &[Defect::FileName, Defect::NoFrontmatter, Defect::BrokenYaml, Defect::NoDescription]
    }

    fn hook_events(&self) -> &'static [&'static str] {
        &hooks::EVENTS
    }

    fn config_file(&self) -> Option<ConfigFile> {
        Some(ConfigFile {
            path: claude_servers::manifest_in,
            parse: |text| Ok(Box::new(JsonConfig::parse(text, "mcpServers")?)),
        })
    }

    fn project_config(&self, root: &Path) -> Option<ProjectConfig> {
        Some(ProjectConfig::own(claude_servers::manifest_in(&root.join(".claude"))))
    }

    fn new_config(&self, is_for_project: bool) -> &'static str {
        claude_servers::new_manifest(is_for_project)
    }

    fn server_setting(&self, key: &str, setting: &Setting) -> Option<Value> {
        claude_servers::setting(key, setting)
    }

    fn reads_as_written(&self, server: &Server) -> bool {
        claude_servers::reads_as_written(server)
    }

    fn listing_budget(&self, host: &Host) -> Option<u32> {
        let chosen = host.first_variable(&["SLASH_COMMAND_TOOL_CHAR_BUDGET"]);
        Some(chosen.and_then(|text| text.parse().ok()).filter(|number| *number > 0).unwrap_or(DEFAULT_BUDGET))
    }

    /// It appends `when_to_use`, and leaves out a skill that only the user may start.
    fn listed_length(&self, description_length: u32, frontmatter: &Mapping) -> Option<u32> {
        let appended =
            yaml::text_field(frontmatter, "when_to_use").map_or(0, |text| count(text.chars().count()) + 1);
        (!invocation::is_manual(frontmatter))
            .then_some((description_length + appended).min(DESCRIPTION_LIMIT))
    }
}
