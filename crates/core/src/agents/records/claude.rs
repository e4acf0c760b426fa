//! Claude Code has a transcript for each conversation in `projects/`, and counts uses in `.claude.json`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::reader::{Call, Counter, Form, Opening, Records, Transcript, between, files_below, seconds};
use crate::disk::{read, text};
use crate::formats::json;
use crate::platform::Host;

const STATE_LIMIT: u64 = 16 * 1024 * 1024;

pub(in crate::agents) struct Claude;

impl Records for Claude {
    fn places(&self, _host: &Host, home: &Path) -> Vec<PathBuf> {
        vec![home.join("projects"), state_file(home)]
    }

    fn files(&self, _host: &Host, home: &Path) -> Vec<(PathBuf, Form)> {
        // Further down are the conversations of subagents, among other files.
        let is_transcript = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            name.ends_with(".jsonl") && (entry.depth() == 2 || name.starts_with("agent-"))
        };
        let transcripts = files_below(&home.join("projects"), 6).filter(is_transcript);
        let transcripts = transcripts.map(|entry| (entry.into_path(), Form::Lines(&Self)));
        transcripts.chain([(state_file(home), Form::Counters(counters))]).collect()
    }
}

impl Transcript for Claude {
    fn marks(&self) -> &'static [&'static str] {
        &["\"Skill\"", "\"subagent_type\"", "<command-name>"]
    }

    fn opening(&self, record: &Value, _file: &Path) -> Opening {
        let is_whole = record["uuid"].is_string()
            && seconds(&record["timestamp"]).is_some()
            && !record["message"]["content"].is_null();
        match record["type"].as_str() {
            Some("user" | "assistant") if is_whole => Opening::Known(json::text(&record["cwd"])),
            Some("user" | "assistant") | None => Opening::Unknown,
            Some(_) => Opening::Undecided,
        }
    }

    fn calls(&self, record: &Value) -> Option<Vec<Call>> {
        let (content, time) = (&record["message"]["content"], &record["timestamp"]);
        let mut calls = Vec::new();
        for block in json::items(content) {
            let text = block.as_str().or(block["text"].as_str()).filter(|text| text.starts_with("<command-"));
            let input = &block["input"];
            match (record["type"].as_str(), block["name"].as_str()) {
                (Some("user"), _) if let Some(name) = text.and_then(command_name) => {
                    calls.push(Call::new(&record["uuid"], name, time)?.by_user());
                }
                (Some("assistant"), Some("Skill")) => {
                    calls.push(Call::new(&record["uuid"], input["skill"].as_str()?, time)?);
                }
                (Some("assistant"), Some("Agent" | "Task"))
                    if let Some(name) = input["subagent_type"].as_str() =>
                {
                    calls.push(Call::new(&record["uuid"], name, time)?.of_subagent());
                }
                _ => {}
            }
        }
        calls.iter_mut().for_each(|call| call.folder = json::text(&record["cwd"]));
        Some(calls)
    }
}

fn command_name(text: &str) -> Option<&str> {
    between(text, "<command-name>", "</command-name>")
}

/// It lies beside the agent's folder, unless that has been moved.
fn state_file(home: &Path) -> PathBuf {
    let inside = home.join(".claude.json");
    if inside.exists() { inside } else { home.with_file_name(".claude.json") }
}

fn counters(file: &Path) -> Option<Vec<Counter>> {
    #[derive(Deserialize)]
    struct State {
        #[serde(default, rename = "skillUsage")]
        usage: BTreeMap<String, Value>,
    }

    let state: State =
        serde_json::from_str(&text::decode(&read::bytes(file, STATE_LIMIT).ok()?).text).ok()?;
    let counter = |(name, own): (String, Value)| {
        Some(Counter {
            name,
            count: own["usageCount"].as_u64()?.try_into().ok()?,
            last: seconds(&own["lastUsedAt"])?,
        })
    };
    state.usage.into_iter().map(counter).collect()
}
