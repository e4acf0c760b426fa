//! Claude Code. It gets MCP servers as part of whole plugins, so we never edit its own configuration.

use std::path::Path;

use serde_json::Value;

use super::adapter::{
    Adapter, Capabilities, ConfigFile, Defect, Duplicates, ManualOnly, ProjectConfig, Tolerates,
};
use super::own_plugins::store::PluginStore;
use super::parts::format::PartFormat;
use super::records::{self, reader::Records};
use super::server_entry::SERVERS_AS_PLUGIN;
use super::skill_list::{SkillList, positive};
use super::{claude_servers, own_plugins, parts};
use crate::formats::agent_config::JsonConfig;
use crate::formats::hooks;
use crate::formats::server_settings::Setting;
use crate::library::components::Server;
use crate::library::files;
use crate::platform::Host;

/// The characters that its own skills take in its list, rounded up. Their descriptions are never cut.
const BUILT_IN_SKILLS: u32 = 6500;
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

    /// A share of the model's context window. Past it, the least used skills are listed by name alone.
    fn skill_list(&self, host: &Host, home: &Path) -> SkillList {
        let settings = files::read_json(&home.join("settings.json")).unwrap_or_default();
        let variable = |name: &str| settings["env"][name].as_str().or(host.first_variable(&[name]));
        let model = variable("ANTHROPIC_MODEL").or(settings["model"].as_str()).unwrap_or_default();
        let share =
            settings["skillListingBudgetFraction"].as_f64().filter(|share| *share > 0.0).unwrap_or(0.01);
        let by_model = (context_characters(model) * share.min(1.0)).round() as u32;
        let limit = settings["skillListingMaxDescChars"].as_u64().and_then(|limit| limit.try_into().ok());
        SkillList {
            budget: Some(positive(variable("SLASH_COMMAND_TOOL_CHAR_BUDGET")).unwrap_or(by_model.max(1))),
            built_in: BUILT_IN_SKILLS,
            description_limit: limit.unwrap_or(DESCRIPTION_LIMIT),
            adds_when_to_use: true,
            commands_folder: Some("commands"),
            ..SkillList::PLAIN
        }
    }

    fn records(&self) -> Option<&'static dyn Records> {
        Some(&records::claude::Claude)
    }
}

/// What it takes a model's context window to hold. Its aliases and its default stand for the current models.
fn context_characters(model: &str) -> f64 {
    let generation = model.split('-').find_map(|part| part.chars().next()?.to_digit(10));
    match generation.filter(|_| model.contains("claude-")) {
        Some(..=4) if model.ends_with("[1m]") => 4_000_000.0,
        Some(..=4) => 800_000.0,
        _ => 3_000_000.0,
    }
}
