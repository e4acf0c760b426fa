//! Lists of plugins: marketplaces, and the Eclipse AI Registry's feed.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::json::{items, text};
use super::manifest::BARE_MARKETPLACE;
use super::npm;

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
pub(crate) const ARCHIVE_ENDINGS: [&str; 5] = [".tar.gz", ".tgz", ".tar", ".zip", ".skill"];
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
    Npm(npm::Package),
    /// One skill of a site's index.
    Site {
        index: String,
        skill: String,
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
    marketplace_entries(json, &|_| false)
}

/// Like `read`, for the file at `location` in a folder that is at hand.
pub(crate) fn read_at(json: &Value, location: &str, is_folder: &dyn Fn(&str) -> bool) -> Option<Vec<Entry>> {
    let entries = read_feed(json).or_else(|| marketplace_entries(json, is_folder))?;
    (location != BARE_MARKETPLACE || entries.iter().any(|entry| entry.address.is_ok())).then_some(entries)
}

fn marketplace_entries(json: &Value, is_folder: &dyn Fn(&str) -> bool) -> Option<Vec<Entry>> {
    let paths = Paths { root: json.pointer("/metadata/pluginRoot").and_then(text), is_folder };
    let entries = json["plugins"].as_array()?.iter().enumerate();
    Some(entries.map(|(position, entry)| marketplace_entry(entry, position, &paths)).collect())
}

fn marketplace_entry(entry: &Value, position: usize, paths: &Paths) -> Entry {
    let name = text(&entry["name"]);
    let kept = METADATA
        .iter()
        .chain(&COMPONENTS)
        .filter_map(|key| Some(((*key).to_owned(), entry.get(key)?.clone())));
    let address =
        if name.is_some() { address(&entry["source"], paths) } else { Err("it has no `name`".to_owned()) };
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

/// Where a marketplace's paths start.
struct Paths<'a> {
    /// Its `pluginRoot`.
    root: Option<String>,
    is_folder: &'a dyn Fn(&str) -> bool,
}

impl Paths<'_> {
    /// Agents disagree on whether `pluginRoot` goes before a path as well as before a bare name, so the
    /// other reading is taken if only that one exists.
    fn find(&self, written: &str) -> Result<Address, String> {
        let Some(root) = &self.root else { return below(written).map(Address::Path) };
        let (plain, rooted) = (below(written), below(&format!("{root}/{written}")));
        let is_bare = !written.contains('/') && written != ".";
        let (usual, other) = if is_bare { (rooted?, plain) } else { (plain?, rooted) };
        let other = other.ok().filter(|other| !(self.is_folder)(&usual) && (self.is_folder)(other));
        Ok(Address::Path(other.unwrap_or(usual)))
    }
}

/// Authors write a source in more ways than any one agent reads. All that can mean only one thing are read.
fn address(source: &Value, paths: &Paths) -> Result<Address, String> {
    if let Some(written) = source.as_str() {
        return match written.trim() {
            package if package.starts_with(npm::PREFIX) => npm::Package::parse(package).map(Address::Npm),
            url if is_remote(url) => Ok(remote(url, &Value::Null)),
            _ => paths.find(written),
        };
    }
    let required = |keys: &[&str]| {
        first(source, keys).ok_or_else(|| format!("its source has no `{}`", keys.first().unwrap_or(&"")))
    };
    let implied = [("repo", "github"), ("url", "url"), ("package", "npm"), ("path", "local")];
    let implied =
        implied.iter().find(|(key, _)| source.get(key).is_some()).map(|(_, kind)| (*kind).to_owned());
    let kind = required(&["source", "type"]).or_else(|missing| implied.ok_or(missing))?;
    match kind.to_lowercase().as_str() {
        "local" | "directory" => below(&required(&["path"])?).map(Address::Path),
        "github" => Ok(repository(&required(&["repo", "repository", "url"])?, source)),
        "url" | "git" | "git-subdir" => match required(&["url", "repo", "repository"])? {
            // The marketplace's own repository, or a folder in it.
            own if own == "." || own.starts_with("./") => {
                below(&format!("{own}/{}", first(source, &["path"]).unwrap_or_default())).map(Address::Path)
            }
            url => Ok(remote(&url, source)),
        },
        "archive" => Ok(Address::Archive { url: required(&["url"])?, sha256: first(source, &["sha256"]) }),
        "npm" => match required(&["package"])? {
            url if url.starts_with("https://") => Ok(Address::Archive { url, sha256: None }),
            name => {
                let (version, registry) = (first(source, &["version"]), first(source, &["registry"]));
                npm::Package::new(&name, version.as_deref(), registry.as_deref()).map(Address::Npm)
            }
        },
        "command" => {
            Err("it is fetched by running a command, and Skillkeep runs nothing that you have not reviewed"
                .to_owned())
        }
        _ => Err(format!("its source is of the unknown kind `{kind}`")),
    }
}

/// What agents reject in the spelling of a source, although its meaning is clear.
pub(crate) fn misspelling(source: &Value) -> Option<String> {
    let needed = match (source.as_str(), source["source"].as_str()) {
        (Some(written), _) => {
            let message =
                "its source is an address, which must be written as an object with `source` and `url`";
            return (is_remote(written) || written.starts_with(npm::PREFIX)).then(|| message.to_owned());
        }
        (_, None) => "source",
        (_, Some("github")) => "repo",
        (_, Some("url" | "git" | "git-subdir")) => "url",
        (_, Some("local" | "archive" | "npm" | "command")) => return None,
        (_, Some(other)) => return Some(format!("its source is of the unknown kind `{other}`")),
    };
    source.get(needed).is_none().then(|| format!("its source has no `{needed}`"))
}

fn first(source: &Value, keys: &[&str]) -> Option<String> {
    keys.iter().find_map(|key| text(&source[key]))
}

fn is_remote(written: &str) -> bool {
    written.contains("://") || ["github:", "gitlab:", "git@"].iter().any(|start| written.starts_with(start))
}

/// An archive or a repository, going by its URL. A repository may be called `writing.skill`.
fn remote(url: &str, source: &Value) -> Address {
    let file = url.split(['?', '#']).next().unwrap_or(url).to_lowercase();
    let is_archive = ARCHIVE_ENDINGS.iter().any(|ending| *ending != ".skill" && file.ends_with(ending));
    if is_archive && file.starts_with("http") && first(source, &["path", "ref", "sha"]).is_none() {
        return Address::Archive { url: url.to_owned(), sha256: first(source, &["sha256"]) };
    }
    repository(url, source)
}

/// `owner/repo` in a list is on the public forge, whichever the user's own is.
fn repository(written: &str, source: &Value) -> Address {
    let split = written.split_once('#').filter(|_| !Path::new(written).has_root());
    let (written, fragment) =
        split.map_or((written, None), |(url, fragment)| (url, Some(fragment.to_owned())));
    let mut path = first(source, &["path", "subdir"]);
    let short = written.strip_prefix("github:").unwrap_or(written);
    let url = match (written.strip_prefix("gitlab:"), short.split_once('/')) {
        (Some(project), _) => format!("https://gitlab.com/{}", project.trim_matches('/')),
        (_, Some((owner, rest))) if !owner.is_empty() && !owner.contains(['.', ':', '~', '\\']) => {
            let rest = rest.split('@').next().unwrap_or(rest);
            let (name, folder) = rest.split_once(['/', ':']).unwrap_or((rest, ""));
            if !folder.is_empty() {
                path = Some(format!("{folder}/{}", path.unwrap_or_default()));
            }
            format!("https://github.com/{owner}/{name}")
        }
        _ => written.to_owned(),
    };
    let reference = first(source, &["ref", "branch", "tag"]).or(fragment);
    Address::Git { url, path, reference, sha: first(source, &["sha", "commit"]) }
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
        Some(url) => Ok(repository(&url, &json!({ "path": entry["source"]["path"] }))),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_that_only_we_can_read_is_still_a_misspelling() {
        for (source, is_misspelled) in [
            (json!("./kit"), false),
            (json!({ "source": "github", "repo": "o/r" }), false),
            (json!({ "source": "npm", "package": "kit" }), false),
            (json!("github:o/r"), true),
            (json!({ "type": "github", "repo": "o/r" }), true),
            (json!({ "source": "github", "url": "o/r" }), true),
            (json!({ "source": "directory", "path": "kit" }), true),
        ] {
            let entries = read(&json!({ "plugins": [{ "name": "kit", "source": source }] })).unwrap();
            assert!(entries[0].address.is_ok(), "{source}");
            assert_eq!(misspelling(&source).is_some(), is_misspelled, "{source}");
        }
    }
}
