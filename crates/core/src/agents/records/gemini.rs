//! Gemini CLI has a transcript for each conversation in `tmp/PROJECT/chats/`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::reader::{Call, Form, Opening, Records, Transcript, files_below};
use crate::disk::{read, text};
use crate::formats::json;
use crate::platform::Host;

const CHATS: &str = "chats";

pub(in crate::agents) struct Gemini;

impl Records for Gemini {
    fn places(&self, _host: &Host, home: &Path) -> Vec<PathBuf> {
        vec![home.join("tmp")]
    }

    fn files(&self, _host: &Host, home: &Path) -> Vec<(PathBuf, Form)> {
        let (top, mut files) = (home.join("tmp"), Vec::new());
        for project in read::entries(&top).unwrap_or_default() {
            for file in files_below(&top.join(project.name).join(CHATS), 2).map(walkdir::DirEntry::into_path)
            {
                match file.extension().and_then(|extension| extension.to_str()) {
                    Some("jsonl") => files.push((file, Form::Lines(&Self))),
                    // Earlier versions wrote a conversation as one object.
                    Some("json") => files.push((file, Form::Unknown)),
                    _ => {}
                }
            }
        }
        files
    }
}

impl Transcript for Gemini {
    fn marks(&self) -> &'static [&'static str] {
        &["\"activate_skill\"", "\"invoke_agent\"", "\"displayContent\""]
    }

    fn opening(&self, record: &Value, file: &Path) -> Opening {
        let root = file.ancestors().find(|folder| folder.ends_with(CHATS));
        let root = root.and_then(|chats| text::read(&chats.with_file_name(".project_root")).ok());
        match record["sessionId"].is_string() && record["projectHash"].is_string() {
            true => Opening::Known(root.map(|root| root.trim().to_owned())),
            false => Opening::Unknown,
        }
    }

    fn calls(&self, record: &Value) -> Option<Vec<Call>> {
        // It has `displayContent` only if it has replaced what the user typed.
        let typed = record["displayContent"][0]["text"].as_str().filter(|_| record["type"] == "user");
        if let Some(name) = typed.and_then(|text| text.strip_prefix('/')?.split_whitespace().next()) {
            return Some(vec![Call::new(&record["id"], name, &record["timestamp"])?.by_user()]);
        }
        let mut calls = Vec::new();
        for tool in json::items(&record["toolCalls"]).iter().filter(|tool| tool["status"] == "success") {
            let call =
                |argument: &str| Call::new(&tool["id"], tool["args"][argument].as_str()?, &tool["timestamp"]);
            match tool["name"].as_str() {
                Some("activate_skill") => calls.push(call("name")?),
                Some("invoke_agent") => calls.push(call("agent_name")?.of_subagent()),
                _ => {}
            }
        }
        Some(calls)
    }
}
