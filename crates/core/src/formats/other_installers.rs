//! The lock files in which the `skills` CLI records its installs.

use std::collections::BTreeMap;

use serde_json::Value;

use super::json::text;

/// Where the `skills` CLI took a skill from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct LockedSkill {
    pub(crate) location: String,
    pub(crate) reference: Option<String>,
    /// The skill's folder within the source.
    pub(crate) path: Option<String>,
    pub(crate) updated_at: Option<jiff::Timestamp>,
    /// In a project's lock, the hash of the skill's folder.
    pub(crate) hash: Option<String>,
}

/// The folder that the `skills` CLI installs a skill in. Its locks go by the name that the skill declares.
pub(crate) fn folder_of_skill(name: &str) -> String {
    let (lower, is_kept) = (name.to_lowercase(), |it: char| it.is_ascii_alphanumeric() || "._".contains(it));
    let words = Vec::from_iter(lower.split(|letter| !is_kept(letter)).filter(|word| !word.is_empty()));
    let folder = String::from_iter(words.join("-").trim_matches(['.', '-']).chars().take(255));
    if folder.is_empty() { "unnamed-skill".to_owned() } else { folder }
}

/// The skills of a global or project lock that come from git or a folder, by name.
pub(crate) fn read_skills_lock(json: &Value) -> BTreeMap<String, LockedSkill> {
    let locked = |entry: &Value| {
        let location = match (entry["sourceType"].as_str()?, text(&entry["sourceUrl"])) {
            ("local", _) => text(&entry["source"])?,
            ("github" | "gitlab" | "git", Some(url)) => url,
            (forge @ ("github" | "gitlab"), None) => text(&entry["source"]).map(|source| {
                if source.contains(':') { source } else { format!("https://{forge}.com/{source}") }
            })?,
            ("git", None) => text(&entry["source"])?,
            _ => return None,
        };
        let folder =
            |file: String| file.rsplit_once('/').map_or_else(String::new, |(folder, _)| folder.to_owned());
        Some(LockedSkill {
            location,
            reference: text(&entry["ref"]).or_else(|| text(&entry["pinnedRef"])),
            path: text(&entry["skillPath"]).map(folder),
            hash: text(&entry["computedHash"]),
            updated_at: text(&entry["updatedAt"]).and_then(|time| time.parse().ok()),
        })
    };
    let skills = json["skills"].as_object().into_iter().flatten();
    skills.filter_map(|(name, entry)| Some((name.clone(), locked(entry)?))).collect()
}
