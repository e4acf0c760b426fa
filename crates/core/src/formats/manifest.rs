//! Plugin manifests of every agent, read into one shape.

use std::path::{Component, Path};

use serde_json::Value;

use super::json::{items, parse, text};

pub(crate) const CLAUDE_PLUGIN: &str = ".claude-plugin";
pub(crate) const CLAUDE_MANIFEST: &str = ".claude-plugin/plugin.json";
pub(crate) const EXTENSION_MANIFEST: &str = "gemini-extension.json";

/// Where manifests are found, and the name of each format. Earlier ones win on metadata.
pub(crate) const LOCATIONS: [(&str, &str); 7] = [
    (CLAUDE_MANIFEST, "Claude Code"),
    ("plugin.json", "Copilot"),
    (".codex-plugin/plugin.json", "Codex"),
    (".cursor-plugin/plugin.json", "Cursor"),
    (".plugin/plugin.json", "VS Code"),
    (EXTENSION_MANIFEST, "Gemini CLI"),
    (".github/plugin/plugin.json", "Copilot CLI"),
];

/// Catalogues, which may describe the very folder they are in.
pub(crate) const MARKETPLACES: [&str; 5] = [
    ".claude-plugin/marketplace.json",
    ".cursor-plugin/marketplace.json",
    ".agents/plugins/marketplace.json",
    ".github/plugin/marketplace.json",
    ".plugin/marketplace.json",
];
/// Those that list all that their repository offers. Beside one of Copilot's, as in github/awesome-copilot,
/// there are also skills that belong to no plugin.
pub(crate) const WHOLE_LISTS: &[&str] = MARKETPLACES.split_at(3).0;
/// Copilot CLI reads this too. Other things go by the same name, so it counts only in a source, and only if
/// it has an entry that can be followed.
pub(crate) const BARE_MARKETPLACE: &str = "marketplace.json";

/// The folders of a plugin in which commands, subagents and rules are looked for.
pub(crate) const PART_FOLDERS: [&str; 5] = ["commands", "prompts", "agents", "rules", "instructions"];
/// The entries of a plugin's root that can declare a hook or a server.
pub(crate) const DECLARATIONS: [&str; 5] =
    ["hooks", "hooks.json", "com.github.copilot", "mcp.json", ".mcp.json"];
/// What else agents load from a plugin's root unasked.
pub(crate) const OTHER_COMPONENTS: [&str; 8] = [
    ".app.json",
    ".lsp.json",
    "GEMINI.md",
    "monitors",
    "output-styles",
    "settings.json",
    "themes",
    "workflows",
];

const PART_KEYS: [&str; 5] = ["commands", "agents", "rules", "hooks", "mcpServers"];

pub(crate) const AGENT_PLUGINS: &str = "Agent Plugins";
pub(super) const AGENT_PLUGINS_SCHEMAS: &str = "https://agent-plugins.org/schemas/";
pub(crate) const AGENT_PLUGINS_1_0: &str = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";

/// What manifests say about a bundle.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Manifest {
    pub(crate) formats: Vec<&'static str>,
    pub(crate) name: Option<String>,
    pub(crate) title: Option<String>,
    pub(crate) version: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) author: Option<String>,
    pub(crate) homepage: Option<String>,
    pub(crate) license: Option<String>,
    pub(crate) keywords: Vec<String>,
    /// Listed skills or folders of skills, from the bundle's root. The root itself is `""`.
    pub(crate) skills: Vec<String>,
    pub(crate) dependencies: Vec<PluginDependency>,
    /// The keys that name or hold parts, each with its value.
    pub(crate) parts: Vec<(&'static str, Value)>,
}

/// Another plugin that this one needs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PluginDependency {
    pub(crate) name: String,
    /// A node-semver range.
    pub(crate) range: Option<String>,
}

/// Reads a manifest of the given format. Whatever is wrong with it goes to `flaws`.
pub(crate) fn read(text: &str, format: &'static str, flaws: &mut Vec<String>) -> Option<Manifest> {
    let json = parse(text, flaws)?;
    let schema = json["$schema"]
        .as_str()
        .filter(|schema| format == "Copilot" && schema.starts_with(AGENT_PLUGINS_SCHEMAS));
    let Some(schema) = schema else { return Some(from_json(&json, format, flaws)) };
    if schema != AGENT_PLUGINS_1_0 {
        flaws.push(format!("`{schema}` is not Agent Plugins 1.0.0, the version that Skillkeep reads"));
    }
    // That specification gives these fields no meaning, and forbids honouring them.
    Some(Manifest {
        skills: Vec::new(),
        dependencies: Vec::new(),
        parts: Vec::new(),
        ..from_json(&json, AGENT_PLUGINS, &mut Vec::new())
    })
}

/// Whether a `plugin.json` or `mcp.json` says that it follows Agent Plugins.
pub(crate) fn is_standard(json: &Value) -> bool {
    json["$schema"].as_str().is_some_and(|schema| schema.starts_with(AGENT_PLUGINS_SCHEMAS))
}

/// The entries of a marketplace whose source is the marketplace's own folder.
pub(crate) fn read_own_entries(text: &str, flaws: &mut Vec<String>) -> Vec<Manifest> {
    let Some(json) = parse(text, flaws) else { return Vec::new() };
    let is_own = |entry: &&Value| {
        let source = &entry["source"];
        let path =
            source.as_str().or_else(|| source["path"].as_str().filter(|_| source["source"] == "local"));
        matches!(path, Some("." | "./"))
    };
    items(&json["plugins"])
        .iter()
        .filter(is_own)
        .map(|entry| from_json(entry, "marketplace entry", flaws))
        .collect()
}

/// `text` with the listed skill `old` renamed, or taken out of its list, and all else as it was.
/// The last entry of a list stays, since an empty list would bring in every unlisted skill.
pub(crate) fn relisted(text: &str, old: &str, new: Option<&str>) -> Option<String> {
    let mut edited = text.to_owned();
    for (start, key) in text.rmatch_indices("\"skills\"") {
        let Some(rest) = text[start + key.len()..].trim_start().strip_prefix(':') else { continue };
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        let Some(Ok(list)) = values.next() else { continue };
        let Some(entry) =
            items(&list).iter().find(|entry| skill_path(entry, &mut Vec::new()).as_deref() == Some(old))
        else {
            continue;
        };
        let Some((before, after)) = rest[..values.byte_offset()].split_once(&entry.to_string()) else {
            continue;
        };
        let replacement =
            match (new, before.trim_end().strip_suffix(','), after.trim_start().strip_prefix(',')) {
                (Some(new), ..) => format!("{before}{}{after}", Value::from(format!("./{new}"))),
                (None, Some(earlier), _) => format!("{earlier}{after}"),
                (None, None, Some(later)) => format!("{before}{}", later.trim_start()),
                (None, None, None) => continue,
            };
        let offset = text.len() - rest.len();
        edited.replace_range(offset..offset + values.byte_offset(), &replacement);
    }
    (edited != text).then_some(edited)
}

impl Manifest {
    /// Fills in the fields that this manifest lacks from another manifest of the same bundle.
    pub(crate) fn fill_in_from(&mut self, mut other: Self) {
        // These two take the place of the usual folders, and later manifests name other agents' versions.
        other.parts.retain(|(key, _)| self.formats.is_empty() || !["commands", "agents"].contains(key));
        self.name = self.name.take().or(other.name);
        self.title = self.title.take().or(other.title);
        self.version = self.version.take().or(other.version);
        self.description = self.description.take().or(other.description);
        self.author = self.author.take().or(other.author);
        self.homepage = self.homepage.take().or(other.homepage);
        self.license = self.license.take().or(other.license);
        add_new(&mut self.formats, other.formats);
        add_new(&mut self.keywords, other.keywords);
        add_new(&mut self.skills, other.skills);
        add_new(&mut self.dependencies, other.dependencies);
        add_new(&mut self.parts, other.parts);
    }
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, more: Vec<T>) {
    let new: Vec<T> = more.into_iter().filter(|item| !known.contains(item)).collect();
    known.extend(new);
}

pub(crate) fn from_json(json: &Value, format: &'static str, flaws: &mut Vec<String>) -> Manifest {
    let first = |pointers: &[&str]| pointers.iter().find_map(|pointer| text(json.pointer(pointer)?));
    Manifest {
        formats: vec![format],
        name: first(&["/name"]),
        title: first(&["/displayName", "/interface/displayName", "/presentation/displayName"]),
        version: first(&["/version"]),
        description: first(&["/description", "/interface/shortDescription"]),
        author: first(&["/author/name", "/author", "/publisher"]),
        homepage: first(&["/homepage", "/repository", "/repository/url"]),
        license: first(&["/license"]),
        keywords: items(&json["keywords"]).iter().filter_map(text).collect(),
        skills: items(&json["skills"]).iter().filter_map(|listed| skill_path(listed, flaws)).collect(),
        dependencies: items(&json["dependencies"]).iter().filter_map(dependency).collect(),
        parts: PART_KEYS
            .into_iter()
            .filter_map(|key| Some((key, json.get(key).filter(|value| !value.is_null())?.clone())))
            .collect(),
    }
}

fn skill_path(listed: &Value, flaws: &mut Vec<String>) -> Option<String> {
    let Some(written) = listed.as_str() else {
        flaws.push("`skills` must be a path or a list of paths".to_owned());
        return None;
    };
    let mut parts: Vec<&str> = written.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    parts.pop_if(|last| last.eq_ignore_ascii_case("SKILL.md"));
    let path = parts.join("/");
    if written.starts_with(['/', '\\'])
        || !Path::new(&path).components().all(|part| matches!(part, Component::Normal(_)))
    {
        flaws.push(format!("`skills` lists `{written}`, which is outside the bundle"));
        return None;
    }
    Some(path)
}

fn dependency(listed: &Value) -> Option<PluginDependency> {
    let name = text(listed).or_else(|| text(&listed["name"]))?;
    // `name@marketplace` names the same plugin.
    let name = name
        .split_once('@')
        .filter(|(plugin, _)| !plugin.is_empty())
        .map_or(name.as_str(), |(plugin, _)| plugin);
    Some(PluginDependency { name: name.to_owned(), range: text(&listed["version"]) })
}
