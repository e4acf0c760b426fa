//! Puts the files of several bundles in one plugin.

use std::path::Path;

use serde_json::Value;

use crate::disk::layout::{SKILL_FILE, below, file_name};
use crate::disk::{digest, read, write};
use crate::error::{Error, Result};
use crate::library::files;

/// The files in which the declarations of several bundles add up, each with the key that they are under.
const ADDING_UP: [(&str, &str); 2] = [("hooks/hooks.json", "hooks"), (".mcp.json", "mcpServers")];
/// Each bundle keeps its own of these, under another name if need be.
const ABOUT_THE_BUNDLE: [&str; 5] = ["readme", "license", "licence", "notice", "changelog"];

/// Moves all of `from` into `plugin`. It fails if two bundles have different things at one path.
pub(super) fn into(plugin: &Path, bundle: &str, from: &Path) -> Result<()> {
    let mut pending = vec![from.to_owned()];
    while let Some(folder) = pending.pop() {
        for entry in read::entries(&folder).map_err(|cause| Error::read(&folder, &cause))? {
            let source = folder.join(&entry.name);
            let place = below(from, &source);
            let (target, lower) = (plugin.join(&place), place.to_lowercase());
            let is_skill = |path: &Path| path.join(SKILL_FILE).is_file();
            let is_same =
                || digest::of(&source).is_ok_and(|own| digest::of(&target).is_ok_and(|other| other == own));
            match ADDING_UP.iter().find(|(file, _)| *file == place) {
                _ if !read::occupied(&target) => write::rename(&source, &target)?,
                _ if source.is_dir() && target.is_dir() && !is_skill(&source) && !is_skill(&target) => {
                    pending.push(source)
                }
                _ if is_same() || entry.name == ".gitignore" => {}
                Some((_, key)) => add_up(&source, &target, key).map_err(|what| clash(bundle, &what))?,
                None if ABOUT_THE_BUNDLE.iter().any(|start| lower.starts_with(start)) && folder == from => {
                    write::rename(&source, &plugin.join(format!("{bundle}-{}", file_name(&source))))?
                }
                None => return Err(clash(bundle, &format!("`{place}`"))),
            }
        }
    }
    Ok(())
}

/// Lists under one name are joined. The error names what both have.
fn add_up(source: &Path, target: &Path, key: &str) -> Result<(), String> {
    let table = |file: &Path| {
        let json = files::read_json(file);
        let table = json.and_then(|json| json.get(key).unwrap_or(&json).as_object().cloned());
        table.ok_or_else(|| format!("`{}`", file_name(file)))
    };
    let mut all = table(target)?;
    for (name, new) in table(source)? {
        match (all.get_mut(&name), new) {
            (None, new) => drop(all.insert(name, new)),
            (Some(Value::Array(list)), Value::Array(more)) => list.extend(more),
            (Some(known), new) if *known == new => {}
            _ => return Err(format!("`{name}` in `{}`", file_name(target))),
        }
    }
    let text = format!("{:#}\n", serde_json::json!({ key: all }));
    write::replace_file(target, text.as_bytes()).map_err(|failure| failure.message)
}

fn clash(bundle: &str, what: &str) -> Error {
    Error::state(format!("`{bundle}` and another of the bundles each have their own {what}"))
        .with_help("rename one of the two, or export them as separate plugins")
}
