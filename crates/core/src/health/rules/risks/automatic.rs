//! What a file has an agent run, or allow, without being asked.

use super::catalogue::harm;
use super::hit::Hit;
use crate::formats::{frontmatter, hooks, yaml};
use crate::health::pattern::pattern;
use crate::health::rules::manifests::command_lines;
use crate::health::subject::{BundleContents, File};
use crate::library::files;
use crate::library::findings::Risk;

/// Whether the frontmatter may have this key. Parsing it costs more than the rest of the scan.
fn may_declare(file: &File, key: &str) -> bool {
    let text = file.text.trim_start();
    let end = memchr::memmem::find(text.as_bytes(), b"\n---\n").unwrap_or(text.len());
    yaml::may_spell(&text[..end], key)
}

/// The commands in this file that an agent runs by itself.
pub(super) fn commands(contents: &BundleContents, file: &File) -> Vec<String> {
    if !file.is_markdown() {
        let declared = command_lines(contents).filter(|(name, _)| **name == file.name).map(|(_, line)| line);
        let programs =
            contents.bundle.parts().components.programs.iter().filter(|(name, ..)| *name == file.name);
        return declared
            .chain(programs.filter_map(|(_, _, entry)| Some(entry["command"].as_str()?.to_owned())))
            .collect();
    }
    if !files::is_loaded(&file.name) {
        return Vec::new();
    }
    let hooks = may_declare(file, "hooks").then(|| frontmatter::read(&file.text).0.hooks).flatten();
    let declared = hooks.and_then(|hooks| serde_json::from_str(&hooks).ok());
    hooks::injected_commands(&file.text)
        .into_iter()
        .chain(declared.iter().flat_map(hooks::read).map(|hook| hook.action()))
        .collect()
}

pub(super) fn blanket_grant(file: &File) -> Option<Hit> {
    if !file.is_markdown() || !files::is_loaded(&file.name) || !may_declare(file, "allowed-tools") {
        return None;
    }
    let fields = frontmatter::fields(&file.text);
    let tools = yaml::field(&fields, "allowed-tools").map(yaml::names).unwrap_or_default().join(" ");
    let grant =
        pattern!(r"(?:^|[ ,])(Bash|Bash\(:?\*(?::\*)?\)|Bash\((?:sudo|sh|bash|eval)[: ]\*\)|\*)(?:$|[ ,])")
            .captures(&tools)?
            .get(1)?;
    let (at, rule) = (file.key("allowed-tools"), "blanket-grant");
    // A quarter of published skills write this, and the review lists the tools that a skill allows anyway.
    let risk = if grant.as_str() == "Bash" { Risk::Low } else { Risk::Medium };
    Some(Hit::new(rule, risk, at..at, format!("`{}` allows any command, {}", grant.as_str(), harm(rule))))
}
