//! Gemini CLI keeps each extension in `extensions/`, with a note of its source, and switches them by folder.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::store::{OwnPlugin, OwnSource, PluginStore, PluginSwitch, read_record};
use crate::agents::parts::gemini::GENERATED;
use crate::disk::read;
use crate::formats::config_value::Syntax;
use crate::formats::json;
use crate::library::files;

const SWITCHES: &str = "extensions/extension-enablement.json";
const INSTALL_RECORD: &str = ".gemini-extension-install.json";
/// The rule that switches an extension off in every folder.
const NOWHERE: &str = "!/*";

/// What only an installed extension can give: the key of its manifest, its file or folder, and its name.
const ONLY_IN_EXTENSIONS: [(&str, &str, &str); 7] = [
    ("contextFileName", "GEMINI.md", "context file"),
    ("settings", ".env", "settings"),
    ("hooks", "hooks/hooks.json", "hooks"),
    ("excludeTools", "", "limits on tools"),
    ("", "policies", "policies"),
    ("themes", "", "themes"),
    ("plan", "", "planning folder"),
];

pub(in crate::agents) struct Gemini;

impl PluginStore for Gemini {
    fn list(&self, home: &Path, user: &Path) -> Result<Vec<OwnPlugin>, String> {
        let (extensions, switches) =
            (home.join("extensions"), read_record(&home.join(SWITCHES), Syntax::Json)?);
        let entries = read::entries(&extensions).unwrap_or_default();
        Ok(entries
            .iter()
            .filter_map(|entry| extension(extensions.join(&entry.name), &switches, user))
            .collect())
    }

    fn switch(&self, home: &Path, key: &str) -> PluginSwitch {
        PluginSwitch {
            file: home.join(SWITCHES),
            syntax: Syntax::Json,
            tables: Vec::new(),
            key: key.to_owned(),
            on: None,
            off: Some(json!({ "overrides": [NOWHERE] })),
        }
    }
}

fn extension(entry: PathBuf, switches: &Value, user: &Path) -> Option<OwnPlugin> {
    let record = files::read_json(&entry.join(INSTALL_RECORD)).unwrap_or_default();
    let address = json::text(&record["source"]);
    let folder = address.as_ref().filter(|_| record["type"] == "link").map_or(entry, PathBuf::from);
    let manifest = files::read_json(&folder.join("gemini-extension.json"))?;
    let name = json::text(&manifest["name"]).filter(|_| manifest["description"] != GENERATED)?;
    // The last rule that fits a folder decides. `extensions disable` writes one for the user's home.
    let at_home = format!("/{}/*", user.to_string_lossy().replace('\\', "/").trim_matches('/'));
    let is_general = |rule: &&str| [&at_home, &NOWHERE[1..]].contains(&rule.trim_start_matches('!'));
    let rules = json::items(&switches[&name]["overrides"]).iter().filter_map(Value::as_str);
    let (general, by_folder): (Vec<&str>, Vec<&str>) = rules.partition(is_general);
    let has = |(key, entry, _): &&(&str, &str, &str)| {
        manifest.get(key).is_some() || (!entry.is_empty() && read::occupied(&folder.join(entry)))
    };
    let needs_own_copy = match ONLY_IN_EXTENSIONS.iter().find(has) {
        Some((.., what)) => Some(format!("only that copy can give it the extension's {what}")),
        None => {
            by_folder.first().map(|_| "you have switched that copy on or off for certain folders".to_owned())
        }
    };
    let from_release = "it came from a GitHub release, and its updates will come from the repository";
    Some(OwnPlugin {
        key: name.clone(),
        name,
        version: json::text(&manifest["version"]),
        // The second holds the values of its settings.
        bookkeeping: &[INSTALL_RECORD, ".env"],
        is_on: general.last().is_none_or(|rule| !rule.starts_with('!')),
        source: address.map(|address| OwnSource {
            address,
            reference: json::text(&record["ref"]),
            path: None,
        }),
        notes: Vec::from_iter((record["type"] == "github-release").then(|| from_release.to_owned())),
        folder: Some(folder),
        needs_own_copy,
        ..OwnPlugin::default()
    })
}
