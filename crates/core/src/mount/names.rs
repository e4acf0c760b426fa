//! The names we give to links, which are also part of the proof that a link is ours.

/// Claude Code keeps this name in its skills folder for itself.
pub(crate) const RESERVED: &str = "synced";

/// The names that the link to a skill may have, the plainest first.
pub(super) fn candidates(id: &str) -> Vec<String> {
    let parts: Vec<&str> = id.split('/').map(|part| part.trim_start_matches('.')).collect();
    let (bundle, name) = (parts[0], parts[parts.len() - 1]);
    let mut names = vec![name.to_owned(), format!("{bundle}-{name}")];
    if parts.len() > 2 {
        names.push(parts.join("-"));
    }
    names
}
