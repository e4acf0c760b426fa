//! The repairs that are safe: a byte order mark, quoting, and a missing name. No other byte changes.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use crate::disk::layout::file_name;
use crate::disk::write::parent;
use crate::disk::{read, text};
use crate::formats::{frontmatter, validity, yaml};
use crate::library::findings::Finding;

/// The safe repair of one file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Fix {
    /// The file's path, as its findings give it.
    pub path: String,
    /// A unified diff.
    pub diff: String,
    #[serde(skip)]
    pub(crate) content: Vec<u8>,
}

pub(crate) fn all(root: &Path, findings: &[Finding]) -> Vec<Fix> {
    let fixable: BTreeSet<(&String, &str)> = findings
        .iter()
        .filter(|finding| finding.fixable)
        .map(|finding| (&finding.path, finding.rule.as_str()))
        .collect();
    let fix = |path: &String| {
        let (file, wants) = (root.join(path), |rule: &str| fixable.contains(&(path, rule)));
        let bytes = read::bytes(&file, read::FILE_LIMIT).ok()?;
        let decoded = text::decode(&bytes);
        let mut fixed = decoded.text.clone();
        if wants("frontmatter") || wants("description-cut") {
            fixed = frontmatter::quoted_to_strict(&fixed).unwrap_or(fixed);
        }
        if wants("name-missing") {
            fixed = named(&fixed, &file_name(parent(&file))).unwrap_or(fixed);
        }
        let loses_mark = wants("encoding") && decoded.has_mark();
        let before = format!("{}{}", if loses_mark { "<byte order mark>" } else { "" }, decoded.text);
        let diff = text::diff(&text::unix_lines(before), &text::unix_lines(fixed.clone()));
        let as_saved = decoded.encode(&fixed)?;
        let content = if loses_mark { fixed.into_bytes() } else { as_saved };
        (content != bytes).then(|| Fix { path: path.clone(), diff, content })
    };
    BTreeSet::from_iter(fixable.iter().map(|(path, _)| *path)).into_iter().filter_map(fix).collect()
}

fn reading(content: &str) -> frontmatter::Frontmatter {
    frontmatter::read(&text::unix_lines(content.to_owned())).0
}

pub(super) fn named(content: &str, folder: &str) -> Option<String> {
    let (opening, rest) = content
        .split_once('\n')
        .filter(|(opening, _)| opening.trim_end() == "---" && validity::is_skill_name(folder))?;
    let fixed = format!(
        "{opening}\nname: {}{}\n{rest}",
        yaml::scalar(folder),
        if opening.ends_with('\r') { "\r" } else { "" }
    );
    (reading(&fixed).flaws.len() <= reading(content).flaws.len()).then_some(fixed)
}
