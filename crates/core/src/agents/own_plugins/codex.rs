//! Codex lists its plugins and marketplaces in `config.toml`, and keeps each plugin in `plugins/cache/`.

use std::path::{Path, PathBuf};

use nodejs_semver::Version;
use serde_json::Value;

use super::store::{OwnPlugin, OwnSource, PluginStore, PluginSwitch, named, read_record};
use crate::disk::read;
use crate::formats::config_value::Syntax;
use crate::formats::json;
use crate::library::files;
use crate::library::parts::item::PartKind;

pub(in crate::agents) struct Codex;

impl PluginStore for Codex {
    fn list(&self, home: &Path, _user: &Path) -> Result<Vec<OwnPlugin>, String> {
        let cache = home.join("plugins/cache");
        if !cache.is_dir() {
            return Ok(Vec::new());
        }
        let config = read_record(&home.join("config.toml"), Syntax::Toml)?;
        let installed = |(key, table): (&String, &Value)| {
            let plugin = named(key);
            let shop = plugin.marketplace.clone()?;
            let below = Some(Path::new(&shop).join(&plugin.name)).filter(|below| read::stays_below(below))?;
            let version = version_in_use(&cache.join(&below))?;
            let (folder, marketplace) = (cache.join(below).join(&version), &config["marketplaces"][&shop]);
            let address = json::text(&marketplace["source"]);
            Some(OwnPlugin {
                version: Some(version),
                is_on: table["enabled"] != false,
                catalogue: match marketplace["source_type"].as_str() {
                    Some("local") => address.clone().map(PathBuf::from),
                    _ => Some(home.join(".tmp/marketplaces").join(&shop)),
                },
                source: address.map(|address| OwnSource {
                    address,
                    reference: json::text(&marketplace["ref"]),
                    path: None,
                }),
                data: Some(home.join("plugins/data").join(format!("{}-{shop}", plugin.name))),
                needs_own_copy: reason_for_own_copy(&config, table, &plugin.name, &folder).map(str::to_owned),
                folder: Some(folder),
                ..plugin
            })
        };
        Ok(config["plugins"].as_object().into_iter().flatten().filter_map(installed).collect())
    }

    fn switch(&self, home: &Path, key: &str) -> PluginSwitch {
        PluginSwitch {
            file: home.join("config.toml"),
            syntax: Syntax::Toml,
            tables: vec!["plugins".to_owned(), key.to_owned()],
            key: "enabled".to_owned(),
            on: Some(true.into()),
            off: Some(false.into()),
        }
    }

    fn loads(&self, kind: PartKind) -> bool {
        !matches!(kind, PartKind::Subagent | PartKind::Rule)
    }
}

/// It takes the version called `local`, or else the highest.
fn version_in_use(versions: &Path) -> Option<String> {
    let folders = read::entries(versions).ok()?.into_iter().filter(|entry| entry.kind.is_dir());
    let names = folders.map(|entry| entry.name).filter(|name| !name.starts_with('.'));
    names.max_by_key(|name| (name == "local", Version::parse(name).ok(), name.clone()))
}

fn reason_for_own_copy(config: &Value, table: &Value, name: &str, folder: &Path) -> Option<&'static str> {
    let manifest = files::read_json(&folder.join(".codex-plugin/plugin.json")).unwrap_or_default();
    let is_about_it = |rule: &Value| {
        rule["name"].as_str().is_some_and(|skill| skill.starts_with(&format!("{name}:")))
            || rule["path"].as_str().is_some_and(|path| Path::new(path).starts_with(folder))
    };
    if manifest.get("apps").is_some() || folder.join(".app.json").is_file() {
        Some("its apps work only in that copy")
    } else if table.as_object().is_some_and(|keys| keys.keys().any(|key| key != "enabled"))
        || json::items(&config["skills"]["config"]).iter().any(is_about_it)
    {
        Some("your settings for it belong to that copy")
    } else {
        None
    }
}
