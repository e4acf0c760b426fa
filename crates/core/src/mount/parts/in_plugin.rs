//! The parts that come with a whole plugin, and how one of them is left out of it.

use serde_json::{Map, Value};

use crate::disk::layout::{PROVENANCE, below};
use crate::formats::invocation::MANUAL_FIELD;
use crate::formats::manifest::CLAUDE_MANIFEST;
use crate::formats::repair::Repair;
use crate::formats::tools::ToolLimits;
use crate::formats::{catalogue, hooks, json};
use crate::library::drift::is_within;
use crate::library::files;
use crate::library::model::{Bundle, Inventory};
use crate::library::parts::item::{Content, Part, PartKind};
use crate::mount::mirror::{MirrorSpec, Rewrite};

/// Whether an agent that loads the bundle whole gets this part with it. Any other is generated for it.
pub(crate) fn is_loaded_with_plugin(bundle: &Bundle, part: &Part) -> bool {
    let file = below(&bundle.path, &part.path);
    match &part.content {
        Content::Prompt(_) if part.kind == PartKind::Rule => false,
        Content::Prompt(own) => {
            // It passes over links, and a command with a space in its name.
            let is_passed_over = own.is_link || (part.kind == PartKind::Command && file.contains(' '));
            let is_found = file.ends_with(".md") && !file.starts_with("prompts/") && !is_passed_over;
            own.inline.is_some() || (is_found && !would_lose_limits(part))
        }
        Content::Hook(_) => bundle.components().is_usual_hook_file(&file),
        Content::Server => true,
    }
}

/// The agent gives a subagent every tool if it cannot parse its frontmatter, and in a plugin it knows no
/// limit but these two.
fn would_lose_limits(part: &Part) -> bool {
    let Some(file) = part.prompt_file().filter(|_| part.kind == PartKind::Subagent) else { return false };
    let (limits, mut known) = (ToolLimits::read(&file.prompt.fields), file.prompt.fields.clone());
    known.retain(|key, value| ["tools", "disallowedTools"].contains(&key.as_str()) && !value.is_object());
    !limits.is_unlimited() && (file.prompt.is_loose || limits != ToolLimits::read(&known))
}

/// Makes the copy of a plugin, and its manifest, lack the parts that are `off`, and those that are generated
/// instead. Returns how many of the former it leaves out.
pub(crate) fn leave_out(
    bundle: &Bundle,
    parts: &[Part],
    is_off: impl Fn(&Part) -> bool,
    spec: &mut MirrorSpec,
    manifest: &mut Map<String, Value>,
) -> usize {
    let is_unwanted =
        |part: &&Part| would_lose_limits(part) || (is_off(part) && is_loaded_with_plugin(bundle, part));
    let unwanted: Vec<&Part> = parts.iter().filter(is_unwanted).collect();
    for part in unwanted.iter().filter(|part| part.prompt_file().is_some()) {
        let file = below(&bundle.path, &part.path);
        let names_it =
            |path: &Value| path.as_str().and_then(|path| catalogue::below(path).ok()).as_ref() == Some(&file);
        match manifest.get_mut(part.kind.folder()) {
            Some(Value::Object(table)) => table.retain(|name, entry| {
                !names_it(&entry["source"]) && crate::library::parts::names::plain(name) != part.own_name()
            }),
            // An empty list stays, because without the key the agent would look in the usual folder.
            Some(listed) if json::items(listed).iter().any(names_it) => {
                *listed = json::items(listed).iter().filter(|path| !names_it(path)).cloned().collect();
            }
            _ => {}
        }
        spec.left_out.extend(part.has_own_file().then_some(file));
    }

    let components = bundle.components();
    let is_unwanted_hook = |hook: &hooks::Hook| unwanted.iter().any(|part| part.hook() == Some(hook));
    let hook_files = components.hooks.iter().filter(|(_, hook)| is_unwanted_hook(hook)).map(|(file, _)| file);
    rewrite(bundle, hook_files, "hooks", spec, manifest, |json| hooks::remove(json, is_unwanted_hook));

    let is_unwanted_server =
        |name: &str| unwanted.iter().any(|part| part.kind == PartKind::Server && part.name == name);
    let server_files =
        components.all_servers().filter(|server| is_unwanted_server(&server.name)).map(|server| &server.file);
    rewrite(bundle, server_files, "mcpServers", spec, manifest, |json| {
        let servers = if json.get("mcpServers").is_some() { &mut json["mcpServers"] } else { json };
        servers
            .as_object_mut()
            .into_iter()
            .for_each(|servers| servers.retain(|name, _| !is_unwanted_server(name)));
    });
    unwanted.iter().filter(|part| is_off(part)).count()
}

/// Makes the copy of a plugin say which commands only the user may start, and returns how many it must.
pub(crate) fn make_manual(inventory: &Inventory, bundle: &Bundle, spec: &mut MirrorSpec) -> usize {
    let must_say_so = |part: &&Part| {
        inventory.is_switched_to_manual(part)
            && part.has_own_file()
            && is_loaded_with_plugin(bundle, part)
            && part.prompt_file().is_some_and(|file| !file.prompt.is_set(MANUAL_FIELD))
    };
    let files =
        inventory.parts_of(&bundle.id).iter().filter(must_say_so).map(|it| below(&bundle.path, &it.path));
    let files = Vec::from_iter(files.filter(|file| !spec.left_out.iter().any(|gone| is_within(file, gone))));
    for file in &files {
        let repair = Repair { is_of_command: true, ..Repair::default() };
        spec.rewrites.insert(file.clone(), Rewrite::Skill { from: file.clone(), repair });
    }
    files.len()
}

/// Applies `edit` to the declarations in these files, and to those that the manifest holds under `key`.
fn rewrite<'a>(
    bundle: &Bundle,
    declaring: impl Iterator<Item = &'a String>,
    key: &str,
    spec: &mut MirrorSpec,
    manifest: &mut Map<String, Value>,
    edit: impl Fn(&mut Value),
) {
    let declaring = std::collections::BTreeSet::from_iter(declaring);
    match manifest.get_mut(key).filter(|_| !declaring.is_empty()) {
        Some(Value::Array(each)) => each.iter_mut().filter(|one| one.is_object()).for_each(&edit),
        Some(one @ Value::Object(_)) => edit(one),
        _ => {}
    }
    for file in declaring.into_iter().filter(|file| ![CLAUDE_MANIFEST, PROVENANCE].contains(&file.as_str())) {
        // What waits for approval is left out already.
        if spec
            .left_out
            .iter()
            .any(|path| std::path::Path::new(&file.to_lowercase()).starts_with(path.to_lowercase()))
        {
            continue;
        }
        match files::read_json(&bundle.path.join(file)) {
            Some(mut json) => {
                edit(&mut json);
                spec.rewrites.insert(file.clone(), Rewrite::Text(format!("{json:#}\n")));
            }
            None => drop(spec.left_out.insert(file.clone())),
        }
    }
}
