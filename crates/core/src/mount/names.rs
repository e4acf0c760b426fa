//! The names of mounts, and the names that agents load skills by.
//!
//! A link counts as ours only if it has one of the names that we would give it.

use crate::formats::validity::NAME_LIMIT;

/// The names that the mount of a skill or bundle may have, the plainest first.
pub(super) fn candidates(id: &str, qualifier: &str) -> Vec<String> {
    let parts: Vec<&str> = id.split('/').map(|part| part.trim_start_matches('.')).collect();
    let (bundle, name) = (parts[0], parts[parts.len() - 1]);
    let prefix = if qualifier == bundle { bundle.to_owned() } else { valid(qualifier) };
    let mut names = vec![name.to_owned(), format!("{prefix}-{name}"), format!("{bundle}-{name}")];
    if parts.len() > 2 {
        names.push(parts.join("-"));
    }
    names.dedup();
    names
}

/// The nearest name that the Agent Skills specification allows. Agents also confuse names that share it.
pub(super) fn valid(name: &str) -> String {
    let lower = name.to_lowercase();
    let words: Vec<&str> =
        lower.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let cut: String = words.join("-").chars().take(NAME_LIMIT).collect();
    if cut.is_empty() { "skill".to_owned() } else { cut.trim_end_matches('-').to_owned() }
}

/// The first valid name, made of `qualifier` and `name`, that is free.
pub(super) fn qualified(qualifier: &str, name: &str, is_free: impl Fn(&str) -> bool) -> String {
    let whole = valid(&format!("{qualifier}-{name}"));
    let stem: String = whole.chars().take(NAME_LIMIT - 6).collect();
    let numbered = (2..).map(|number| valid(&format!("{stem}-{number}")));
    [whole].into_iter().chain(numbered).find(|name| is_free(name)).unwrap_or_default()
}
