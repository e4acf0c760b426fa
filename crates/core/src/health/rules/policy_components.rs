//! The marketplace policy on what a plugin is made of: its components, hooks and setup.

use serde_json::Value;
use serde_yaml::Mapping;

use super::machine::PREREQUISITES;
use crate::formats::manifest::CLAUDE_MANIFEST;
use crate::formats::{frontmatter, json, yaml};
use crate::health::config::RuleGroup;
use crate::health::pattern::pattern;
use crate::health::rule::{Check, Rule};
use crate::health::sink::{Sink, in_file};
use crate::health::subject::{BundleContents, File, Subject};
use crate::library::files;

const POLICY: RuleGroup = RuleGroup::Marketplace;

pub(super) const RULES: &[Rule] = &[
    Rule::error("commands-folder", Check::Bundle(|contents, sink| forbid_folder(contents, sink, "commands")), "Skills can do everything that commands do, and more agents support them.", "Make each command a skill.").of(POLICY),
    Rule::error("bin-folder", Check::Bundle(|contents, sink| forbid_folder(contents, sink, "bin")), "A top-level `bin/` folder is added to the agent's `PATH`.", "Put scripts elsewhere, and start them by their path.").of(POLICY),
    Rule::error("default-agent", Check::Bundle(default_agent), "`agent` in `settings.json` takes over every session.", "Remove the setting.").of(POLICY),
    Rule::warning("experimental-component", Check::Bundle(experimental), "The format of an experimental component may change in any release.", "If you accept that risk, turn this rule off.").of(POLICY),
    Rule::error("version-place", Check::Whole(version_place), "A version that is written twice soon differs, and only the manifest's version is used.", "Keep `version` only in `plugin.json`.").of(POLICY),
    Rule::error("agent-field", Check::File(agent_field), "`hooks`, `mcpServers` and `permissionMode` have no effect in a plugin's subagent.", "Remove the field.").of(POLICY),
    Rule::error("agent-model", Check::File(agent_model), "A full model id stops working when the model is retired, and a subagent without a model may run on any.", "Set `model` to `opus`, `sonnet` or `haiku`.").of(POLICY),
    Rule::error("agent-effort", Check::File(agent_effort), "A subagent that does not set `effort` inherits whatever effort the session has.", "Set `effort` to `medium` or higher.").of(POLICY),
    Rule::error("hook-user-config", Check::Bundle(hook_user_config), "`${user_config.*}` is refused in commands that a shell runs.", "Read `CLAUDE_PLUGIN_OPTION_<KEY>` instead.").of(POLICY),
    Rule::error("hook-executable", Check::Bundle(hook_executable), "A hook with `args` runs without a shell, so on Windows it cannot start a script, `bash`, `sh` or `python`.", "Name a real executable such as `node`, and give the script as an argument.").of(POLICY),
    Rule::error("hook-npx", Check::Bundle(hook_npx), "`npx` may download and run a package each time.", "Use an installed tool, and declare it as a prerequisite.").of(POLICY),
    Rule::error("setup-skill", Check::Bundle(setup_skill), "A plugin with prerequisites, or with options that the user must choose, needs one `setup` skill that only the user can start.", "Give it `disable-model-invocation: true`, a `check` action, and `apply` or the words \"check-only\".").of(POLICY),
    Rule::error("secret-option", Check::Bundle(secret_option), "An option that is not marked `sensitive` is saved in the settings as plain text.", "Set `sensitive: true`.").of(POLICY),
];

fn manifest<'a>(contents: &'a BundleContents) -> &'a Value {
    contents.bundle.parts().plugin_manifest.as_ref().map_or(&Value::Null, |(json, _)| json)
}

fn forbid_folder(contents: &BundleContents, sink: &mut Sink, name: &str) {
    if contents.bundle.path.join(name).is_dir() {
        sink.about(&contents.bundle.path.join(name), format!("the plugin has `{name}/`"));
    }
}

fn default_agent(contents: &BundleContents, sink: &mut Sink) {
    if let Some(file) = contents
        .file("settings.json")
        .filter(|file| file.json().is_some_and(|json| json.get("agent").is_some()))
    {
        sink.at(file, file.key("agent"), "`settings.json` sets `agent`");
    }
}

fn experimental(contents: &BundleContents, sink: &mut Sink) {
    for key in ["experimental", "themes", "monitors"] {
        if manifest(contents).get(key).is_some() {
            in_file(
                contents,
                sink,
                CLAUDE_MANIFEST,
                |file| file.key(key),
                format!("`{key}` is experimental"),
            );
        } else if key != "experimental" && contents.bundle.path.join(key).is_dir() {
            sink.about(&contents.bundle.path.join(key), format!("`{key}/` is experimental"));
        }
    }
}

fn version_place(subject: &Subject, sink: &mut Sink) {
    for (_, file) in subject.marketplaces() {
        let json = file.json().unwrap_or_default();
        for name in json::items(&json["plugins"])
            .iter()
            .filter(|entry| entry.get("version").is_some())
            .filter_map(|entry| entry["name"].as_str())
        {
            sink.at(&file, file.find(&format!("\"{name}\"")), format!("the entry `{name}` has a `version`"));
        }
    }
    for skill in subject
        .inventory
        .skills
        .iter()
        .filter(|skill| skill.source.as_ref().is_some_and(|source| source.frontmatter.version.is_some()))
    {
        if let Some(file) = skill.file().and_then(|path| File::read(&skill.path, &path)) {
            sink.at(&file, file.find("version:"), "the skill has a `version` of its own");
        }
    }
}

fn agent_fields(file: &File) -> Option<Mapping> {
    (file.name.starts_with("agents/") && file.is_markdown())
        .then(|| frontmatter::fields(&file.text))
        .filter(|fields| !fields.is_empty())
}

fn agent_field(_: &BundleContents, file: &File, sink: &mut Sink) {
    let fields = agent_fields(file).unwrap_or_default();
    for key in ["hooks", "mcpServers", "permissionMode"].into_iter().filter(|key| fields.contains_key(key)) {
        sink.at(file, file.key(key), format!("a plugin's agent cannot have `{key}`"));
    }
}

fn require_pin(file: &File, sink: &mut Sink, key: &str, allowed: &[&str]) {
    match agent_fields(file).map(|fields| yaml::text_field(&fields, key)) {
        Some(None) => _ = sink.at(file, 0, format!("the agent does not set `{key}`")),
        Some(Some(value)) if !allowed.contains(&value.as_str()) => {
            _ = sink.at(
                file,
                file.key(key),
                format!("`{key}` is `{value}`, and should be one of {}", allowed.join(", ")),
            )
        }
        _ => {}
    }
}

fn agent_model(_: &BundleContents, file: &File, sink: &mut Sink) {
    require_pin(file, sink, "model", &["opus", "sonnet", "haiku"]);
}

fn agent_effort(_: &BundleContents, file: &File, sink: &mut Sink) {
    require_pin(file, sink, "effort", &["medium", "high", "xhigh", "max"]);
}

/// `judge` gets a handler and its whole command line, and gives the text at fault and a message.
fn each_hook(
    contents: &BundleContents,
    sink: &mut Sink,
    judge: impl Fn(&Value, &str) -> Option<(String, String)>,
) {
    for (name, hook) in &contents.bundle.parts().components.hooks {
        if let Some((text, message)) = judge(&hook.handler, &hook.action()) {
            in_file(contents, sink, name, |file| file.find(&text), message);
        }
    }
}

fn hook_user_config(contents: &BundleContents, sink: &mut Sink) {
    each_hook(contents, sink, |handler, _| {
        let found = pattern!(r"\$\{user_config\.[^}]*\}").find(&handler.to_string())?.as_str().to_owned();
        Some((found.clone(), format!("a hook uses `{found}`")))
    });
}

fn hook_executable(contents: &BundleContents, sink: &mut Sink) {
    each_hook(contents, sink, |handler, _| {
        let command = handler["command"].as_str().filter(|_| handler.get("args").is_some())?;
        let extension = files::extension(command);
        let is_script = (extension != "exe" && files::SCRIPT_EXTENSIONS.contains(&extension.as_str()))
            || contents
                .files
                .iter()
                .any(|file| command.ends_with(&format!("/{}", file.name)) && file.is_script());
        (is_script || ["bash", "sh", "python", "python3"].contains(&command))
            .then(|| (command.to_owned(), format!("`{command}` is not a real executable on every system")))
    });
}

fn hook_npx(contents: &BundleContents, sink: &mut Sink) {
    let npx = pattern!(r"(?m)^[^#\n]*?(?:^|[\s;&|(])npx(?:\s|$)");
    each_hook(contents, sink, |_, line| {
        npx.is_match(line).then(|| ("npx".to_owned(), "a hook uses `npx`".to_owned()))
    });
    for file in contents.files.iter().filter(|file| file.name.starts_with("hooks/") && file.is_script()) {
        npx.find_iter(&file.text)
            .for_each(|found| _ = sink.at(file, found.start(), "a hook's script uses `npx`"));
    }
}

fn options<'a>(contents: &'a BundleContents) -> impl Iterator<Item = (&'a String, &'a Value)> {
    manifest(contents)["userConfig"].as_object().into_iter().flatten()
}

fn looks_secret(key: &str, option: &Value) -> bool {
    !matches!(option["type"].as_str(), Some("number" | "boolean" | "file" | "directory"))
        && pattern!(r"(?i)token$|(?:^|[_-])(?:pat|pass|pwd)$|secret|passw(?:or)?d|credential|(?:api|private|access)[_-]?key")
            .is_match(key)
}

fn setup_skill(contents: &BundleContents, sink: &mut Sink) {
    let needs_thought = |(key, option): (&String, &Value)| {
        matches!(option["type"].as_str(), Some("file" | "directory"))
            || pattern!(r"(?i)(?:^|[_-])(?:path|dir|folder|file)$").is_match(key)
            || option["sensitive"] == true
            || looks_secret(key, option)
            || option.get("default").is_none()
    };
    let setups: Vec<_> = contents.skills().filter(|page| page.skill.folder_name() == "setup").collect();
    let cause = [
        (contents.file(PREREQUISITES).is_some(), PREREQUISITES),
        (options(contents).any(needs_thought), CLAUDE_MANIFEST),
    ]
    .into_iter()
    .find(|(holds, _)| *holds);
    if let Some((_, name)) = cause.filter(|_| setups.len() != 1) {
        in_file(
            contents,
            sink,
            name,
            |file| file.key("userConfig"),
            format!("the plugin needs setting up, and has {} `setup` skills", setups.len()),
        );
    }
    for page in setups {
        let is_for_user =
            yaml::text_field(page.fields, "disable-model-invocation").is_some_and(|flag| flag == "true");
        let faults = [
            (is_for_user, "`setup` must set `disable-model-invocation: true`"),
            (pattern!(r"(?i)\bcheck\b").is_match(&page.file.text), "`setup` must offer `check`"),
            (
                pattern!(r"(?i)\bapply\b|\bcheck[- ]only\b").is_match(&page.file.text),
                "`setup` must offer `apply`, or say that it is check-only",
            ),
        ];
        faults
            .into_iter()
            .filter(|(holds, _)| !holds)
            .for_each(|(_, message)| _ = sink.at(page.file, 0, message));
    }
}

fn secret_option(contents: &BundleContents, sink: &mut Sink) {
    for (key, _) in
        options(contents).filter(|(key, option)| looks_secret(key, option) && option["sensitive"] != true)
    {
        in_file(
            contents,
            sink,
            CLAUDE_MANIFEST,
            |file| file.key(key),
            format!("`{key}` looks like a secret, but is not marked `sensitive`"),
        );
    }
}
