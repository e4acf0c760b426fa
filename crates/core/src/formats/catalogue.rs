//! Lists of plugins: marketplaces, and the Eclipse AI Registry's feed.

use serde_json::{Map, Value};

use super::json::{items, text};

/// The fields of a marketplace entry that give a plugin something to load.
pub(crate) const COMPONENTS: [&str; 8] =
    ["skills", "commands", "agents", "hooks", "mcpServers", "lspServers", "outputStyles", "userConfig"];
/// The files and folders from which agents load something although no manifest names them.
pub(crate) const COMPONENT_PATHS: [&str; 7] =
    ["skills", "commands", "agents", "hooks", "output-styles", ".mcp.json", ".lsp.json"];
const METADATA: [&str; 9] = [
    "name",
    "displayName",
    "version",
    "description",
    "author",
    "homepage",
    "license",
    "keywords",
    "dependencies",
];
const ID_LIMIT: usize = 100;

/// One plugin or skill in a list.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Entry {
    /// What it is selected by, and its `pluginId`.
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) description: Option<String>,
    pub(crate) version: Option<String>,
    pub(crate) kind: EntryKind,
    /// Where it is, or why it cannot be installed.
    pub(crate) address: Result<Address, String>,
    pub(crate) content_hash: Option<String>,
    /// The names and descriptions of the skills that the list says it holds.
    pub(crate) skills: Vec<(String, Option<String>)>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum EntryKind {
    /// Holds what the entry says about the plugin, which replaces a missing manifest or adds to one.
    MarketplacePlugin(Value),
    FeedPlugin,
    FeedSkill,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Address {
    /// From the marketplace's folder, which is `""`.
    Path(String),
    Git {
        url: String,
        path: Option<String>,
        reference: Option<String>,
        sha: Option<String>,
    },
    Archive {
        url: String,
        sha256: Option<String>,
    },
}

/// The entries of a marketplace or feed, or `None` if it is neither.
pub(crate) fn read(json: &Value) -> Option<Vec<Entry>> {
    read_feed(json).or_else(|| read_marketplace(json))
}

pub(crate) fn read_feed(json: &Value) -> Option<Vec<Entry>> {
    let has = |list: &str, key: &str| items(&json[list]).iter().any(|entry| entry.get(key).is_some());
    let is_feed = has("plugins", "pluginId") || has("skills", "skillId") || json["organizations"].is_array();
    let plugins =
        items(&json["plugins"]).iter().map(|entry| feed_entry(entry, "pluginId", EntryKind::FeedPlugin));
    let skills =
        items(&json["skills"]).iter().map(|entry| feed_entry(entry, "skillId", EntryKind::FeedSkill));
    is_feed.then(|| plugins.chain(skills).flatten().collect())
}

/// A feed has a `plugins` list too, so ask `read_feed` first.
pub(crate) fn read_marketplace(json: &Value) -> Option<Vec<Entry>> {
    let root = json.pointer("/metadata/pluginRoot").and_then(text);
    let entries = json["plugins"].as_array()?.iter().enumerate();
    Some(entries.map(|(position, entry)| marketplace_entry(entry, position, root.as_deref())).collect())
}

fn marketplace_entry(entry: &Value, position: usize, root: Option<&str>) -> Entry {
    let name = text(&entry["name"]);
    let kept = METADATA
        .iter()
        .chain(&COMPONENTS)
        .filter_map(|key| Some(((*key).to_owned(), entry.get(key)?.clone())));
    let address =
        if name.is_some() { address(&entry["source"], root) } else { Err("it has no `name`".to_owned()) };
    let name = name.unwrap_or_else(|| format!("entry {}", position + 1));
    Entry {
        id: name.clone(),
        name,
        description: text(&entry["description"]),
        version: text(&entry["version"]),
        kind: EntryKind::MarketplacePlugin(Value::Object(kept.collect::<Map<_, _>>())),
        address,
        content_hash: None,
        skills: Vec::new(),
    }
}

fn address(source: &Value, root: Option<&str>) -> Result<Address, String> {
    let field = |key: &str| text(&source[key]);
    let required = |key: &str| field(key).ok_or_else(|| format!("its source has no `{key}`"));
    let git =
        |url: String| Address::Git { url, path: field("path"), reference: field("ref"), sha: field("sha") };
    if let Some(path) = source.as_str() {
        let is_bare = !path.contains('/') && path != ".";
        return below(
            &root.filter(|_| is_bare).map_or_else(|| path.to_owned(), |root| format!("{root}/{path}")),
        )
        .map(Address::Path);
    }
    match required("source")?.as_str() {
        "local" => below(&required("path")?).map(Address::Path),
        "github" => required("repo").map(git),
        "url" | "git" | "git-subdir" => required("url").map(git),
        "archive" => Ok(Address::Archive { url: required("url")?, sha256: field("sha256") }),
        "npm" => {
            Err("it comes from npm, which runs code during an install, before you could review it".to_owned())
        }
        "command" => {
            Err("it is fetched by running a command, and Skillkeep runs nothing that you have not reviewed"
                .to_owned())
        }
        other => Err(format!("its source is of the unknown kind `{other}`")),
    }
}

/// Normalises a relative path. It fails if the path is absolute or leaves its folder with `..`.
pub(crate) fn below(written: &str) -> Result<String, String> {
    let parts: Vec<&str> = written.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    let has_drive = matches!(written.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic());
    if written.starts_with(['/', '\\']) || has_drive {
        Err(format!("`{written}` is an absolute path"))
    } else if parts.contains(&"..") {
        Err(format!("`{written}` uses `..` to point outside its folder"))
    } else {
        Ok(parts.join("/"))
    }
}

fn feed_entry(entry: &Value, key: &str, kind: EntryKind) -> Option<Entry> {
    let id = text(&entry[key])?;
    let is_segment = |segment: &str| {
        segment.starts_with(|letter: char| letter.is_ascii_alphanumeric())
            && segment.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter))
    };
    let address = match text(&entry["source"]["url"]) {
        _ if id.len() > ID_LIMIT || !id.split('/').all(is_segment) => {
            Err("its id is not one that the registry allows".to_owned())
        }
        Some(url) => {
            Ok(Address::Git { url, path: text(&entry["source"]["path"]), reference: None, sha: None })
        }
        None => Err("its source has no `url`".to_owned()),
    };
    let skills = items(&entry["containedSkills"]).iter();
    Some(Entry {
        name: text(&entry["name"]).unwrap_or_else(|| id.clone()),
        id,
        description: text(&entry["description"]),
        version: text(&entry["version"]),
        kind,
        address,
        content_hash: text(&entry["contentHash"]),
        skills: skills
            .filter_map(|skill| Some((text(&skill["name"])?, text(&skill["description"]))))
            .collect(),
    })
}
