//! The manifests of an exported plugin, and the marketplace that lists it.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::disk::delete::{self, Proof};
use crate::disk::layout::{SKILLS, below};
use crate::disk::write;
use crate::error::{Error, ErrorCode, Result};
use crate::formats::json;
use crate::formats::manifest::{
    AGENT_PLUGINS_1_0, CLAUDE_MANIFEST, EXTENSION_MANIFEST, LOCATIONS, MARKETPLACES,
};
use crate::library::files;
use crate::library::model::Inventory;
use crate::library::parts::mend::{self, Remedy};
use crate::words::listed;

const FIRST_VERSION: &str = "0.1.0";
const STANDARD_MANIFEST: &str = "plugin.json";
/// The keys with which a manifest declares something, rather than describing the plugin.
const DECLARING: [&str; 10] = [
    "commands",
    "agents",
    "rules",
    "hooks",
    "mcpServers",
    "lspServers",
    "outputStyles",
    "workflows",
    "userConfig",
    "settings",
];

pub(super) struct About<'a> {
    pub(super) name: &'a str,
    pub(super) version: Option<&'a str>,
    /// What a marketplace's entry said in place of a manifest.
    pub(super) definition: Option<Value>,
    /// Whether it is all of one bundle, so that the bundle's description still holds.
    pub(super) is_whole: bool,
}

pub(super) fn is_in(folder: &Path) -> bool {
    LOCATIONS.iter().any(|(file, _)| folder.join(file).is_file())
}

/// Takes the manifests out of a bundle that shares its plugin with others. It fails if they declare anything.
pub(super) fn remove_all(bundle: &str, folder: &Path, definition: Option<Value>) -> Result<()> {
    let paths = LOCATIONS.map(|(file, _)| folder.join(file));
    let is_usual = |value: &Value| {
        let usual = ["", "commands", "agents", "rules", "hooks/hooks.json", ".mcp.json"];
        let is_empty = value.as_object().is_some_and(Map::is_empty);
        is_empty
            || value
                .as_str()
                .is_some_and(|path| usual.contains(&path.trim_start_matches("./").trim_end_matches('/')))
    };
    for manifest in paths.iter().filter_map(|path| files::read_json(path)).take(1).chain(definition) {
        let is_special =
            |key: &&str| manifest.get(key).is_some_and(|value| !json::items(value).iter().all(is_usual));
        if let Some(key) = DECLARING.into_iter().find(is_special) {
            return Err(Error::state(format!(
                "`{bundle}` declares its `{key}` in its manifest, which a plugin of several bundles would lose"
            ))
            .with_help("export it as a plugin of its own"));
        }
    }
    paths.iter().try_for_each(|path| {
        delete::proven(path, Proof::Within(folder))?;
        path.ancestors().skip(1).take_while(|above| *above != folder).try_for_each(delete::empty_folder)
    })
}

/// `found` is a scan of `folder`. Returns notes for the user.
pub(super) fn write(folder: &Path, found: &Inventory, about: About) -> Result<Vec<String>> {
    let object = |file: &str| files::read_json(&folder.join(file)).and_then(|json| json.as_object().cloned());
    let known = found.bundles.first().map(|bundle| &bundle.manifest);
    let version = about.version.or(known.and_then(|it| it.version.as_deref())).unwrap_or(FIRST_VERSION);
    if about.version.is_some()
        && nodejs_semver::Version::parse(version).ok().is_none_or(|it| it.to_string() != version)
    {
        return Err(Error::new(ErrorCode::InvalidInput, format!("`{version}` is not a version"))
            .with_help("give three numbers, as in `1.2.0`"));
    }
    let own = known.and_then(|it| it.description.clone()).filter(|_| about.is_whole);
    let description = own.unwrap_or_else(|| description_of(found));
    let basics = json!({ "name": about.name, "version": version, "description": description });
    let with_basics = |mut manifest: Map<String, Value>| {
        manifest.extend(basics.as_object().cloned().unwrap_or_default());
        manifest
    };

    let mut manifest = with_basics(object(CLAUDE_MANIFEST).unwrap_or_default());
    for key in DECLARING {
        if let Some(value) = about.definition.as_ref().and_then(|entry| entry.get(key)) {
            manifest.entry(key).or_insert_with(|| value.clone());
        }
    }
    // An agent looks for skills only directly in `skills/`.
    let places = found.skills.iter().map(|skill| below(folder, &skill.path));
    let deeper = places.filter(|place| place.rsplit_once('/').is_none_or(|(above, _)| above != SKILLS));
    match Vec::from_iter(deeper.map(|place| format!("./{place}"))) {
        deeper if deeper.is_empty() => manifest.shift_remove("skills"),
        deeper => manifest.insert("skills".into(), deeper.into()),
    };
    let faults = mend::mend(folder, &mut manifest);
    let dropped = faults.iter().filter(|fault| fault.remedy == Remedy::LeftOut);
    let notes = dropped
        .map(|fault| format!("an entry of the manifest is left out, because {}", fault.rule))
        .collect();

    // An agent that finds one of these ignores the first manifest, and with it the parts and the deeper skills.
    let is_plain = found.parts.is_empty() && !manifest.contains_key("skills");
    for (file, _) in LOCATIONS.into_iter().filter(|(file, _)| *file != CLAUDE_MANIFEST) {
        let new = match file {
            STANDARD_MANIFEST => Some(Map::from_iter([("$schema".to_owned(), AGENT_PLUGINS_1_0.into())])),
            EXTENSION_MANIFEST => Some(Map::new()),
            _ => None,
        };
        let other = object(file).or(new.filter(|_| is_plain));
        other.map_or(Ok(()), |other| save(folder, file, &with_basics(other).into()))?;
    }
    let author = manifest.get("author").and_then(|author| author["name"].as_str());
    let marketplace = json!({
        "name": about.name,
        "description": description,
        "owner": { "name": author.unwrap_or(about.name) },
        "plugins": [{ "name": about.name, "source": "./", "description": description }],
    });
    save(folder, MARKETPLACES[0], &marketplace)?;
    save(folder, CLAUDE_MANIFEST, &manifest.into()).map(|()| notes)
}

fn description_of(found: &Inventory) -> String {
    let skills = found.skills.iter().map(|skill| (&skill.name, &skill.description));
    match Vec::from_iter(skills.chain(found.parts.iter().map(|part| (&part.name, &part.description))))[..] {
        [(_, Some(description))] => description.clone(),
        ref all => {
            let mut names = Vec::from_iter(all.iter().take(8).map(|(name, _)| (*name).clone()));
            names.extend((all.len() > 8).then(|| format!("{} more", all.len() - 8)));
            format!("Has {}.", listed(&names))
        }
    }
}

fn save(folder: &Path, file: &str, json: &Value) -> Result<()> {
    let path = folder.join(file);
    delete::proven(&path, Proof::Within(folder))?;
    write::create_folders(write::parent(&path))?;
    write::create_file(&path, format!("{json:#}\n").as_bytes())
}
