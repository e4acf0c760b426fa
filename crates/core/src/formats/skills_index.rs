//! The index of skills that a site publishes below `/.well-known/`, in the three forms that the Agent Skills
//! discovery RFC has had: a list of file names, a list of files with digests, and one file or archive.

use serde_json::Value;

use super::catalogue::below;
use super::json::text;
use super::validity::is_skill_name;

/// The current one first.
pub(crate) const FOLDERS: [&str; 2] = ["/.well-known/agent-skills", "/.well-known/skills"];
pub(crate) const INDEX_FILE: &str = "index.json";
const SKILL_FILE: &str = "SKILL.md";
const SCHEMAS: [&str; 2] = [
    "https://schemas.agentskills.io/discovery/0.2.0/schema.json",
    "https://schemas.agentskills.io/discovery/0.1.0/schema.json",
];
const FILE_LIMIT: usize = 1000;

#[derive(Debug)]
pub(crate) struct ListedSkill {
    pub(crate) name: String,
    pub(crate) description: Option<String>,
    /// How it comes, or why it cannot be installed.
    pub(crate) delivery: Result<Delivery, String>,
}

/// Every digest is a SHA-256, in hex.
#[derive(Debug)]
pub(crate) enum Delivery {
    /// A `SKILL.md` or an archive, at a URL that may be relative to the index.
    OneFile { url: String, is_archive: bool, digest: String },
    /// Paths in the folder that is beside the index and named after the skill.
    Files { files: Vec<(String, Option<String>)>, digest: Option<String> },
}

/// The site, or part of a site, whose index is at `address`.
pub(crate) fn site_of(address: &str) -> Option<&str> {
    let folder = address.strip_suffix(INDEX_FILE)?.strip_suffix('/')?;
    FOLDERS.iter().find_map(|known| folder.strip_suffix(known))
}

/// `None` if it is no index at all, and an error if it is one of an unknown version.
pub(crate) fn read(json: &Value) -> Option<Result<Vec<ListedSkill>, String>> {
    let entries = json["skills"].as_array()?;
    if let Some(schema) = text(&json["$schema"]).filter(|schema| !SCHEMAS.contains(&schema.as_str())) {
        return Some(Err(format!("it follows `{schema}`, a version that Skillkeep does not know")));
    }
    let skills = entries.iter().enumerate().map(|(position, entry)| {
        let name = text(&entry["name"]);
        let delivery = match &name {
            Some(name) if is_skill_name(name) => delivery(entry),
            Some(_) => Err("its name is not one that a skill may have".to_owned()),
            None => Err("it has no `name`".to_owned()),
        };
        let name = name.unwrap_or_else(|| format!("entry {}", position + 1));
        ListedSkill { name, description: text(&entry["description"]), delivery }
    });
    Some(Ok(skills.collect()))
}

fn delivery(entry: &Value) -> Result<Delivery, String> {
    let own = digest(entry)?;
    let Some(listed) =
        entry["files"].as_array().filter(|_| entry.get("type").and(entry.get("url")).is_none())
    else {
        let url = text(&entry["url"]).ok_or("it has neither a `url` nor `files`")?;
        let is_archive = match text(&entry["type"]).ok_or("it has no `type`")?.as_str() {
            "skill-md" => false,
            "archive" => true,
            other => return Err(format!("it is of the unknown type `{other}`")),
        };
        return Ok(Delivery::OneFile { url, is_archive, digest: own.ok_or("it has no `digest`")? });
    };
    if listed.len() > FILE_LIMIT {
        return Err(format!("it lists more than {FILE_LIMIT} files, which is the limit"));
    }
    let mut files: Vec<(String, Option<String>)> = Vec::new();
    for file in listed {
        let path = file.as_str().or(file["path"].as_str()).ok_or("one of its `files` has no path")?;
        let file = (below(path)?, digest(file)?);
        if !file.0.is_empty() && !files.contains(&file) {
            files.push(file);
        }
    }
    if !files.iter().any(|(path, _)| path.eq_ignore_ascii_case(SKILL_FILE)) {
        return Err(format!("its `files` have no {SKILL_FILE}"));
    }
    Ok(Delivery::Files { files, digest: own })
}

fn digest(entry: &Value) -> Result<Option<String>, String> {
    let Some(written) = text(&entry["digest"]) else { return Ok(None) };
    let lower = written.to_lowercase();
    match lower.strip_prefix("sha256:") {
        Some(hex) if hex.len() == 64 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            Ok(Some(hex.to_owned()))
        }
        _ => Err(format!("its digest `{written}` is not `sha256:` and 64 hex digits")),
    }
}
