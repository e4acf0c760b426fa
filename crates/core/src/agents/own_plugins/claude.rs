//! Claude Code lists its installs in `plugins/installed_plugins.json`, and switches them in `settings.json`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::store::{OwnPlugin, OwnSource, PluginStore, PluginSwitch, named, read_record};
use crate::formats::config_value::Syntax;
use crate::formats::manifest::CLAUDE_MANIFEST;
use crate::formats::{catalogue, json};
use crate::library::files;

const SWITCHES: &str = "enabledPlugins";

pub(in crate::agents) struct Claude;

impl PluginStore for Claude {
    fn list(&self, home: &Path, _user: &Path) -> Result<Vec<OwnPlugin>, String> {
        let record = read_record(&home.join("plugins/installed_plugins.json"), Syntax::Json)?;
        let Some(installs) = record["plugins"].as_object() else { return Ok(Vec::new()) };
        let settings = read_record(&home.join("settings.json"), Syntax::Json);
        let (settings, fault) = (settings.clone().unwrap_or_default(), settings.err());
        let known = files::read_json(&home.join("plugins/known_marketplaces.json")).unwrap_or_default();
        let mut plugins = Vec::new();
        for (key, installs) in installs {
            let marketplace = &known[named(key).marketplace.unwrap_or_default()];
            let is_configured = settings["pluginConfigs"].get(key).is_some();
            let data = key.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_', "-");
            plugins.extend(json::items(installs).iter().map(|install| OwnPlugin {
                version: json::text(&install["version"]),
                folder: folder(install, marketplace),
                bookkeeping: &[".orphaned_at", ".in_use"],
                project: json::text(&install["projectPath"]),
                is_on: settings[SWITCHES][key] == true || settings[SWITCHES][key].is_array(),
                source: source(&marketplace["source"]),
                commit: json::text(&install["gitCommitSha"]),
                catalogue: json::text(&marketplace["installLocation"]).map(PathBuf::from),
                data: Some(home.join("plugins/data").join(&data)),
                obstacle: fault.clone().or_else(|| {
                    (install["scope"] == "managed").then(|| "your organisation has installed it".to_owned())
                }),
                needs_own_copy:
                    is_configured.then(|| "the options that you set belong to that copy".to_owned()),
                ..named(key)
            }));
        }
        note_dependents(&mut plugins);
        Ok(plugins)
    }

    /// Even with `false`, the key keeps a plugin of that name in the skills folder from loading. So it is removed.
    fn switch(&self, home: &Path, key: &str) -> PluginSwitch {
        PluginSwitch {
            file: home.join("settings.json"),
            syntax: Syntax::Json,
            tables: vec![SWITCHES.to_owned()],
            key: key.to_owned(),
            on: Some(true.into()),
            off: None,
        }
    }
}

/// A plugin in a marketplace on this machine is loaded from where it is, and its cached copy goes stale.
fn folder(install: &Value, marketplace: &Value) -> Option<PathBuf> {
    let in_place = || {
        let below = catalogue::below(install["entryDeclarations"]["relativeSource"].as_str()?).ok()?;
        let root = marketplace["source"]["path"].as_str()?;
        Some(Path::new(root).join(below)).filter(|path| path.is_dir())
    };
    let in_place = (marketplace["source"]["source"] == "directory").then(in_place).flatten();
    in_place.or_else(|| json::text(&install["installPath"]).map(PathBuf::from))
}

fn source(source: &Value) -> Option<OwnSource> {
    let field = |key: &str| json::text(&source[key]);
    let repository = |address: String| {
        let file = field("path").unwrap_or_default();
        let folder = file.strip_suffix("/.claude-plugin/marketplace.json").map(str::to_owned);
        OwnSource { address, reference: field("ref"), path: folder }
    };
    let whole = |address: String| OwnSource { address, ..OwnSource::default() };
    match source["source"].as_str()? {
        "github" => field("repo").map(|repo| repository(format!("https://github.com/{repo}"))),
        "git" => field("url").map(repository),
        "url" => field("url").map(whole),
        "directory" | "file" => field("path").map(whole),
        _ => None,
    }
}

/// A plugin does not load once one that it depends on is gone from the settings.
fn note_dependents(plugins: &mut [OwnPlugin]) {
    let mut needs: Vec<(String, String)> = Vec::new();
    for plugin in plugins.iter().filter(|plugin| plugin.is_on) {
        let manifest = plugin.folder.as_ref().and_then(|it| files::read_json(&it.join(CLAUDE_MANIFEST)));
        let manifest = manifest.unwrap_or_default();
        let needed = json::items(&manifest["dependencies"]).iter();
        let needed = needed.filter_map(|needed| needed.as_str().or(needed["name"].as_str()));
        needs.extend(needed.filter_map(|it| Some((it.split('@').next()?.to_owned(), plugin.name.clone()))));
    }
    for plugin in plugins {
        if let Some((_, dependent)) = needs.iter().find(|(needed, _)| *needed == plugin.name) {
            plugin.needs_own_copy = Some(format!("its plugin `{dependent}` depends on that copy"));
        } else if needs.iter().any(|(_, dependent)| *dependent == plugin.name) {
            plugin.notes.push("it depends on other plugins, which are not taken over with it".to_owned());
        }
    }
}
