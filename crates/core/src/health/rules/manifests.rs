//! Manifests, marketplaces, hooks and MCP files that are invalid, or point at nothing or outside.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use crate::agents;
use crate::disk::read;
use crate::formats::catalogue::{self, Address};
use crate::formats::hooks::Hook;
use crate::formats::servers::Transport;
use crate::formats::{json, manifest, validity};
use crate::health::pattern::pattern;
use crate::health::rule::{Check, Rule};
use crate::health::sink::{Sink, in_file};
use crate::health::subject::{BundleContents, Subject};
use crate::library::components::{Flaw, FlawKind};
use crate::library::parts::mend::Fault;
use crate::words::with_verb;

const PATH_FIELDS: [&str; 8] =
    ["skills", "commands", "agents", "hooks", "mcpServers", "lspServers", "outputStyles", "workflows"];
pub(super) const RULES: &[Rule] = &[
    Rule::error(
        "manifest-invalid",
        Check::Bundle(manifest_invalid),
        "If an agent rejects a plugin's manifest, it loads none of the plugin.",
        "Correct the field that the message names.",
    ),
    Rule::error(
        "manifest-path",
        Check::Bundle(manifest_path),
        "A part does not load if its path does not exist or is outside the plugin.",
        "Correct the path, or remove it.",
    ),
    Rule::error(
        "marketplace-invalid",
        Check::Whole(marketplace),
        "An entry without a name or a usable source cannot be installed.",
        "Correct the entry.",
    ),
    Rule::error(
        "hooks-invalid",
        Check::Bundle(hooks),
        "A hook with a broken file or handler never runs. If no agent is known to have the hook's event, this is a warning.",
        "Correct the handler.",
    ),
    Rule::error(
        "mcp-invalid",
        Check::Bundle(servers),
        "A server with an invalid entry is skipped.",
        "Correct the entry.",
    ),
    Rule::error(
        "command-missing",
        Check::Bundle(command_missing),
        "A hook or server fails every time if it runs a file that is not in the plugin.",
        "Add the file to the plugin, or correct the path.",
    ),
];

fn manifest_invalid(contents: &BundleContents, sink: &mut Sink) {
    let who_rejects = || with_verb(&agents::plugin_loaders(), "rejects", "reject");
    for Fault { rule: fault, .. } in &contents.bundle.parts().mended {
        let key = fault.split('`').nth(1).unwrap_or_default();
        in_file(
            contents,
            sink,
            manifest::CLAUDE_MANIFEST,
            |file| file.key(key),
            format!("{fault}, or {} the plugin", who_rejects()),
        );
    }
    for file in manifest::LOCATIONS.iter().filter_map(|(name, _)| contents.file(name)) {
        if let Err(reason) = validity::check_manifest(&file.text, false) {
            sink.at(file, file.place_of(&reason), reason);
        } else if let Some(name) = file.json().and_then(|json| json::text(&json["name"]))
            && !validity::is_plugin_name(&name)
            && file.name == manifest::CLAUDE_MANIFEST
        {
            let letter = if name.contains(' ') { "a space" } else { "`@`, `:` or a slash" };
            sink.at(file, file.key("name"), format!("{} a name with {letter} in it", who_rejects()));
        }
    }
}

/// Why a path from `root` leads to nothing usable.
fn fault_of(root: &Path, written: &str) -> Option<&'static str> {
    match catalogue::below(written.trim_start_matches("${CLAUDE_PLUGIN_ROOT}/"))
        .map(|below| read::real_path(&root.join(below)))
    {
        Ok(Ok(real)) if real.starts_with(read::real_path_so_far(root)) => None,
        Ok(Err(_)) => Some("does not exist"),
        _ => Some("lies outside"),
    }
}

fn manifest_path(contents: &BundleContents, sink: &mut Sink) {
    for (file, json) in contents.manifests().filter(|(_, json)| !manifest::is_standard(json)) {
        for (key, path) in PATH_FIELDS.iter().flat_map(|key| {
            json::items(&json[key]).iter().filter_map(move |path| Some((key, path.as_str()?)))
        }) {
            if let Some(fault) = fault_of(&contents.bundle.path, path)
                .filter(|_| !path.contains('*') && !path.starts_with("https://"))
            {
                // Generated manifests name `skills/` whether or not there is one, and lose nothing by it.
                let is_default = catalogue::below(path).as_deref() == Ok(*key);
                sink.wherever(
                    file,
                    |file| file.find(&format!("\"{path}\"")),
                    format!("`{key}` names `{path}`, which {fault}"),
                )
                .warning_if(is_default);
            }
        }
    }
}

fn marketplace(subject: &Subject, sink: &mut Sink) {
    for (folder, file) in subject.marketplaces() {
        let mut flaws = Vec::new();
        let json = json::parse(&file.text, &mut flaws).unwrap_or_default();
        let (entries, needs_owner) = (catalogue::read(&json), file.name.starts_with(manifest::CLAUDE_PLUGIN));
        let lacks = [
            (!json["name"].is_string(), "name"),
            (needs_owner && !json["owner"]["name"].is_string(), "owner.name"),
            (entries.is_none(), "plugins"),
        ];
        flaws.extend(
            lacks
                .iter()
                .filter(|(lacks, _)| *lacks && json.is_object())
                .map(|(_, key)| format!("it has no `{key}`")),
        );
        flaws.into_iter().for_each(|flaw| _ = sink.wherever(&file, |file| file.place_of(&flaw), &flaw));
        let mut names = HashSet::new();
        for (entry, written) in entries.unwrap_or_default().into_iter().zip(json::items(&json["plugins"])) {
            let fault = match &entry.address {
                _ if !names.insert(entry.name.clone()) => Some("another entry has the same name".to_owned()),
                // Valid, although Skillkeep does not install them.
                Err(_) if written["source"]["source"] == "command" => None,
                Err(reason) => Some(reason.clone()),
                // An installed plugin has left its marketplace's other plugins behind.
                Ok(Address::Path(path)) if !subject.is_library && subject.host.is_some() => {
                    fault_of(folder, path).map(|fault| format!("its source `{path}` {fault}"))
                }
                Ok(_) => catalogue::misspelling(&written["source"]).filter(|_| needs_owner),
            };
            fault.into_iter().for_each(|fault| {
                _ = sink.wherever(
                    &file,
                    |file| file.find(&format!("\"{}\"", entry.name)),
                    format!("`{}`: {fault}", entry.name),
                )
            });
        }
    }
}

/// Reports what the reader of components skipped, except the paths in manifests, which have their own rule.
fn report_skipped(contents: &BundleContents, sink: &mut Sink, about_servers: bool) {
    for Flaw { file: name, kind, message } in &contents.bundle.parts().components.flaws {
        let is_manifest = manifest::LOCATIONS.iter().any(|(location, _)| location == name);
        let is_server = matches!(kind, FlawKind::Server(_));
        if (is_server || name.contains("mcp")) == about_servers && (is_server || !is_manifest) {
            in_file(contents, sink, name, |file| file.place_of(message), message);
        }
    }
}

fn servers(contents: &BundleContents, sink: &mut Sink) {
    report_skipped(contents, sink, true);
}

fn hooks(contents: &BundleContents, sink: &mut Sink) {
    report_skipped(contents, sink, false);
    let is_loaded_with_plugin = |name: &str| {
        contents.bundle.parts().plugin_manifest.is_some()
            && ["hooks/hooks.json", manifest::CLAUDE_MANIFEST].contains(&name)
    };
    let declared = contents.bundle.parts().components.hooks.iter().map(|(name, hook)| (name, hook.clone()));
    for (name, hook) in declared.chain(skill_hooks(contents)) {
        let needed = match hook.handler["type"].as_str() {
            Some("command") | None => ["command", "bash", "powershell"].as_slice(),
            Some("http") => &["url"],
            Some("mcp_tool") => &["tool"],
            Some("prompt" | "agent") => &["prompt"],
            Some(_) => &[],
        };
        let locate = |file: &crate::health::subject::File| file.key(&hook.event);
        if !needed.iter().any(|key| hook.handler[key].as_str().is_some_and(|text| !text.trim().is_empty())) {
            let fault = needed.first().map_or_else(
                || format!("the unknown type {}", hook.handler["type"]),
                |key| format!("no `{key}`"),
            );
            in_file(contents, sink, name, locate, format!("a handler of `{}` has {fault}", hook.event));
        } else if let Some(matcher) = hook.matcher.as_ref().filter(|matcher| is_unclosed(matcher)) {
            in_file(
                contents,
                sink,
                name,
                locate,
                format!("the matcher `{matcher}` is not a regular expression"),
            );
        } else if is_loaded_with_plugin(name)
            && agents::names_where(|agent| agent.hook_events().contains(&hook.event.as_str())).is_empty()
        {
            in_file(
                contents,
                sink,
                name,
                locate,
                format!(
                    "`{}` is not an event that {} known to have",
                    hook.event,
                    with_verb(&agents::plugin_loaders(), "is", "are")
                ),
            )
            .warning_if(true);
        }
    }
    if let Some(file) = contents.file("hooks/hooks.json").filter(|file| {
        is_loaded_with_plugin(&file.name)
            && file.json().is_some_and(|json| !matches!(json["hooks"], Value::Object(_)))
    }) {
        sink.at(file, 0, "the events must be in an object under `hooks`");
    }
}

/// Agents' regular expressions can do more than ours, so only this fault is certain.
fn is_unclosed(matcher: &str) -> bool {
    regex::Regex::new(matcher).is_err_and(|fault| fault.to_string().contains("unclosed"))
}

/// Each hook's and local server's command line, with the file that declares it.
pub(super) fn command_lines<'a>(contents: &'a BundleContents) -> impl Iterator<Item = (&'a String, String)> {
    let components = &contents.bundle.parts().components;
    let hooks = components
        .hooks
        .iter()
        .filter(|(_, hook)| hook.handler["command"].is_string())
        .map(|(file, hook)| (file, hook.action()));
    let servers = components.servers.iter().filter_map(|server| match &server.transport {
        Transport::Local { command, arguments, .. } => Some((
            &server.file,
            [command].into_iter().chain(arguments).cloned().collect::<Vec<_>>().join(" "),
        )),
        Transport::Remote { .. } => None,
    });
    hooks.chain(servers)
}

/// The hooks in skills' frontmatter, each with its file.
fn skill_hooks<'a>(contents: &'a BundleContents) -> impl Iterator<Item = (&'a String, Hook)> {
    let declared = contents.skills().filter_map(|page| {
        Some((&page.file.name, serde_json::from_str::<Value>(page.front.hooks.as_ref()?).ok()?))
    });
    declared
        .flat_map(|(name, json)| crate::formats::hooks::read(&json).into_iter().map(move |hook| (name, hook)))
}

/// Whether the path after this text is written to or tested for, and so need not be there.
fn is_optional(before: &str) -> bool {
    pattern!(r#"(?:>|\s-[defrsx]|\b(?:touch|tee(?: -a)?|mkdir(?: -p)?))\s*["']?$"#).is_match(before)
}

fn command_missing(contents: &BundleContents, sink: &mut Sink) {
    let mut seen = HashSet::new();
    let of_skills = skill_hooks(contents).map(|(name, hook)| (name, hook.action()));
    for (name, line) in command_lines(contents).chain(of_skills) {
        let is_standard = contents
            .bundle
            .parts()
            .components
            .servers
            .iter()
            .any(|server| server.is_standard && server.file == *name);
        let rooted = pattern!(r#"\$\{?(?:CLAUDE_)?PLUGIN_ROOT\}?["']?/([\w./@+-]+)"#)
            .captures_iter(&line)
            .filter(|found| !is_optional(&line[..found.get_match().start()]))
            .filter_map(|found| Some(found.get(1)?.as_str()));
        let relative =
            line.strip_prefix("./").and_then(|rest| rest.split(' ').next()).filter(|_| is_standard);
        for path in
            rooted.chain(relative).filter(|path| !path.contains("node_modules") && !path.contains("venv"))
        {
            if let Some(fault) =
                fault_of(&contents.bundle.path, path).filter(|_| seen.insert((name, path.to_owned())))
            {
                in_file(
                    contents,
                    sink,
                    name,
                    |file| file.find(path),
                    format!("it runs `{path}`, which {fault}"),
                );
            }
        }
    }
}
