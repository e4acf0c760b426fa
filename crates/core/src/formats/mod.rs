//! Readers for the formats that other people write. They take text and never touch the disk.

pub(crate) mod agent_config;
pub(crate) mod catalogue;
pub(crate) mod command_line;
pub(crate) mod config_value;
pub(crate) mod dashboard;
pub(crate) mod frontmatter;
pub(crate) mod guards;
pub(crate) mod hook_answer;
pub(crate) mod hook_calls;
pub(crate) mod hook_entries;
pub(crate) mod hooks;
pub(crate) mod invocation;
pub(crate) mod json;
pub(crate) mod json_entries;
pub(crate) mod large_files;
pub(crate) mod legacy;
pub(crate) mod line_merge;
pub(crate) mod listed_skills;
pub(crate) mod manifest;
pub(crate) mod markdown;
pub(crate) mod mentions;
pub(crate) mod npm;
pub(crate) mod npmrc;
pub(crate) mod other_installers;
pub(crate) mod outside_paths;
pub(crate) mod placeholders;
pub(crate) mod prerequisites;
pub(crate) mod prompt;
pub(crate) mod references;
pub(crate) mod repair;
pub(crate) mod retirements;
pub(crate) mod secrets;
pub(crate) mod server_settings;
pub(crate) mod servers;
pub(crate) mod skills_index;
pub(crate) mod template;
pub(crate) mod text_block;
pub(crate) mod tools;
pub(crate) mod unknown;
pub(crate) mod user_config;
pub(crate) mod validity;
pub(crate) mod yaml;

/// The line, from 1, on which a parser's error starts.
pub(crate) fn line_of(text: &str, span: Option<std::ops::Range<usize>>) -> usize {
    span.and_then(|span| text.get(..span.start)).map_or(0, |before| before.matches('\n').count()) + 1
}
