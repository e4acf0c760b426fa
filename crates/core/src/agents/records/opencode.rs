//! OpenCode keeps its conversations in an SQLite database, with a row for each part of a message.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags};
use serde_json::{Value, json};

use super::reader::{Call, Form, Records, Rows, between, seconds, skill_in};
use crate::disk::read;
use crate::library::parts::item::PartKind;
use crate::platform::Host;

/// What it puts after the text of a skill that the user has called.
const SKILL_FOLDER: &str = "Base directory for this skill: ";

/// A fork copies a part under a new id, but keeps the time in its message.
const USES: &str = "
    SELECT part.data, message.data ->> '$.role', message.data ->> '$.time.created', session.directory
    FROM part JOIN message ON message.id = part.message_id JOIN session ON session.id = part.session_id
    WHERE part.time_updated >= ?1 AND length(part.data) < 4000000
      AND (instr(part.data, '\"skill\"') OR instr(part.data, '\"subagent_type\"') OR instr(part.data, ?2))";

pub(in crate::agents) struct OpenCode;

impl Records for OpenCode {
    fn places(&self, host: &Host, _home: &Path) -> Vec<PathBuf> {
        vec![data_folder(host).join("opencode.db")]
    }

    fn files(&self, host: &Host, _home: &Path) -> Vec<(PathBuf, Form)> {
        let folder = data_folder(host);
        let names = read::entries(&folder).unwrap_or_default().into_iter().map(|entry| entry.name);
        let databases = names.filter(|name| name.starts_with("opencode") && name.ends_with(".db"));
        databases.map(|name| (folder.join(name), Form::Database(rows))).collect()
    }

    /// It keeps only the text that a command stands for.
    fn unrecorded(&self) -> &'static [PartKind] {
        &[PartKind::Command]
    }
}

/// It is the same on every system.
fn data_folder(host: &Host) -> PathBuf {
    host.folder_variable("XDG_DATA_HOME").unwrap_or_else(|| host.home().join(".local/share")).join("opencode")
}

/// Even a reader makes SQLite's log files, unless it is told that nothing is writing.
fn open(file: &Path) -> Option<Connection> {
    let mut address = url::Url::from_file_path(file).ok()?;
    address.set_query((!file.with_extension("db-wal").exists()).then_some("immutable=1"));
    Connection::open_with_flags(
        address.as_str(),
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
    )
    .ok()
}

fn rows(file: &Path, cursor: i64) -> Option<Rows> {
    let database = open(file)?;
    let span = "SELECT min(time_created), max(time_updated) FROM part";
    let (first, last): (Option<i64>, Option<i64>) =
        database.query_row(span, [], |row| Ok((row.get(0)?, row.get(1)?))).ok()?;
    let (mut statement, mut calls) = (database.prepare(USES).ok()?, Vec::new());
    let mut found = statement.query((cursor, SKILL_FOLDER)).ok()?;
    while let Some(row) = found.next().ok()? {
        let part: Value = serde_json::from_str(&row.get::<_, String>(0).ok()?).ok()?;
        let (role, created): (String, i64) = (row.get(1).ok()?, row.get(2).ok()?);
        let folder = row.get(3).ok()?;
        calls.extend(call_in(&part, &role, created)?.map(|call| Call { folder, ..call }));
    }
    let span = seconds(&json!(first)).zip(seconds(&json!(last)));
    Some(Rows { calls, cursor: last.unwrap_or(cursor), span })
}

/// `None` if the shape is not known, and `Some(None)` if the part is no use.
fn call_in(part: &Value, role: &str, created: i64) -> Option<Option<Call>> {
    let key = json!(format!("{created} {}", part["callID"]));
    let call = |name: Option<&str>| Call::new(&key, name?, &json!(created));
    let (input, status) = (&part["state"]["input"], &part["state"]["status"]);
    let folder = part["text"].as_str().and_then(|text| between(text, SKILL_FOLDER, "\n"));
    Some(match part["tool"].as_str() {
        Some("skill") if status == "completed" => Some(call(input["name"].as_str())?),
        Some("task") if status == "completed" => Some(call(input["subagent_type"].as_str())?.of_subagent()),
        None if role == "user" && folder.is_some() => Some(call(folder.map(skill_in).as_deref())?.by_user()),
        _ => None,
    })
}
