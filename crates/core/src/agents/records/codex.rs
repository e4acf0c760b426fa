//! Codex has a transcript for each conversation in `sessions/`. Its model uses a skill by reading the file.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::reader::{Call, Form, Opening, Records, Transcript, between, files_below, skill_in};
use crate::formats::json;
use crate::platform::Host;

pub(in crate::agents) struct Codex;

impl Records for Codex {
    fn places(&self, _host: &Host, home: &Path) -> Vec<PathBuf> {
        vec![home.join("sessions"), home.join("archived_sessions")]
    }

    fn files(&self, host: &Host, home: &Path) -> Vec<(PathBuf, Form)> {
        let with_form = |entry: walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let form = if name.ends_with(".jsonl") { Form::Lines(&Self) } else { Form::Unknown };
            name.starts_with("rollout-").then(|| (entry.path().to_owned(), form))
        };
        self.places(host, home)
            .iter()
            .flat_map(|folder| files_below(folder, 4))
            .filter_map(with_form)
            .collect()
    }
}

impl Transcript for Codex {
    fn marks(&self) -> &'static [&'static str] {
        &["<skill>", "SKILL.md", "spawn_agent"]
    }

    fn opening(&self, record: &Value, _file: &Path) -> Opening {
        match json::text(&record["payload"]["cwd"]).filter(|_| record["type"] == "session_meta") {
            Some(folder) => Opening::Known(Some(folder)),
            None => Opening::Unknown,
        }
    }

    fn calls(&self, record: &Value) -> Option<Vec<Call>> {
        let (item, time) = (&record["payload"], &record["timestamp"]);
        // A model may read one file in several pieces, so a skill counts once in each turn.
        let keys = [&item["internal_chat_message_metadata_passthrough"]["turn_id"], &item["call_id"], time];
        let key = keys.into_iter().find(|key| key.is_string()).unwrap_or(time);
        match item["type"].as_str().filter(|_| record["type"] == "response_item") {
            Some("message") if item["role"] == "user" => {
                let texts = json::items(&item["content"]).iter().filter_map(|part| part["text"].as_str());
                let call =
                    |text: &str| Some(Call::new(key, between(text, "<name>", "</name>")?, time)?.by_user());
                texts.filter(|text| text.starts_with("<skill>")).map(call).collect()
            }
            Some("function_call") if item["name"] == "spawn_agent" => {
                let arguments: Value = serde_json::from_str(item["arguments"].as_str()?).unwrap_or_default();
                let call = |name: &str| Some(Call::new(&item["call_id"], name, time)?.of_subagent());
                arguments["agent_type"].as_str().into_iter().map(call).collect()
            }
            Some("function_call" | "custom_tool_call") => {
                let input = item["input"].as_str().or(item["arguments"].as_str())?;
                skills_read_by(input).map(|name| Call::new(key, &name, time)).collect()
            }
            _ => Some(Vec::new()),
        }
    }
}

/// To edit a skill is not to use it.
fn skills_read_by(input: &str) -> impl Iterator<Item = String> {
    let paths = input.split(|letter: char| letter.is_whitespace() || "\"'`;=()".contains(letter));
    let folders = paths.filter_map(|path| path.trim_end_matches('\\').strip_suffix("SKILL.md"));
    let is_edit = input.contains("*** Begin Patch");
    folders.filter(move |folder| !is_edit && folder.ends_with(['/', '\\'])).map(skill_in)
}
