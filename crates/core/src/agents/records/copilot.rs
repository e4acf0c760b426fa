//! GitHub Copilot CLI has a log of events for each conversation in `session-state/`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::reader::{Call, Form, Opening, Records, Transcript};
use crate::disk::read;
use crate::formats::json;
use crate::platform::Host;

const FOLDER: &str = "session-state";

pub(in crate::agents) struct Copilot;

impl Records for Copilot {
    fn places(&self, _host: &Host, home: &Path) -> Vec<PathBuf> {
        vec![home.join(FOLDER)]
    }

    fn files(&self, _host: &Host, home: &Path) -> Vec<(PathBuf, Form)> {
        let log = |entry: read::Entry| match home.join(FOLDER).join(&entry.name) {
            file if entry.name.ends_with(".jsonl") => file,
            folder => folder.join("events.jsonl"),
        };
        let sessions = read::entries(&home.join(FOLDER)).unwrap_or_default();
        sessions.into_iter().map(|entry| (log(entry), Form::Lines(&Self))).collect()
    }
}

impl Transcript for Copilot {
    fn marks(&self) -> &'static [&'static str] {
        &["\"skill.invoked\"", "\"subagent.started\""]
    }

    fn opening(&self, record: &Value, _file: &Path) -> Opening {
        match record["type"] == "session.start" && record["data"]["version"] == 1 {
            true => Opening::Known(json::text(&record["data"]["context"]["cwd"])),
            false => Opening::Unknown,
        }
    }

    fn calls(&self, record: &Value) -> Option<Vec<Call>> {
        let call =
            |field: &str| Call::new(&record["id"], record["data"][field].as_str()?, &record["timestamp"]);
        Some(match record["type"].as_str() {
            Some("skill.invoked") if record["data"]["trigger"] == "user-invoked" => {
                vec![call("name")?.by_user()]
            }
            Some("skill.invoked") => vec![call("name")?],
            Some("subagent.started") => vec![call("agentName")?.of_subagent()],
            _ => Vec::new(),
        })
    }
}
