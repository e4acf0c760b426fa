//! `retirements.yaml`: what a plugin once put in projects and no longer wants there.
//! It only looks like YAML: nothing in it is unescaped, so it has a reader of its own.

use std::collections::{BTreeMap, HashSet};

use regex::Regex;

const REQUIRED: [&str; 7] = ["id", "retired", "plugin_version", "kind", "path", "action", "note"];
const OPTIONAL: [&str; 5] = ["match", "heading", "content_match", "successor", "status"];

#[derive(Debug)]
pub(crate) struct Retirement {
    pub(crate) id: String,
    pub(crate) kind: String,
    pub(crate) path: String,
    pub(crate) action: String,
    pub(crate) note: String,
    /// `match`, or `content_match`.
    pub(crate) pattern: Option<Regex>,
    pub(crate) heading: Option<String>,
    pub(crate) successor: Option<String>,
    pub(crate) is_report_only: bool,
}

/// Each record with the offset at which it starts, or what is wrong with it.
pub(crate) fn read(text: &str, plugin: &str) -> Vec<(usize, Result<Retirement, String>)> {
    let (mut records, mut offset): (Vec<(usize, Vec<&str>)>, _) = (vec![(0, Vec::new())], 0);
    for line in text.split_inclusive('\n') {
        match (line.trim(), records.last_mut()) {
            ("---", _) => records.push((0, Vec::new())),
            (trimmed, Some((start, lines))) if !trimmed.is_empty() && !trimmed.starts_with('#') => {
                *start = if lines.is_empty() { offset } else { *start };
                lines.push(line.trim_end());
            }
            _ => {}
        }
        offset += line.len();
    }
    let mut ids = HashSet::new();
    let mut unique = |record: Retirement| {
        if ids.insert(record.id.clone()) {
            Ok(record)
        } else {
            Err(format!("the id `{}` is used twice", record.id))
        }
    };
    records
        .into_iter()
        .filter(|(_, lines)| !lines.is_empty())
        .map(|(start, lines)| (start, record(&lines, plugin).and_then(&mut unique)))
        .collect()
}

fn record(lines: &[&str], plugin: &str) -> Result<Retirement, String> {
    let mut fields = BTreeMap::new();
    for line in lines {
        let (key, value) = line
            .split_once(':')
            .filter(|_| !line.starts_with([' ', '\t', '-']))
            .ok_or_else(|| format!("`{line}` is not a flat `key: value` line"))?;
        let value = value.trim();
        let unquoted =
            ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        if !REQUIRED.contains(&key) && !OPTIONAL.contains(&key) {
            return Err(format!("`{key}` is not allowed in a record"));
        }
        if fields.insert(key, unquoted.unwrap_or(value)).is_some() {
            return Err(format!("`{key}` is given twice"));
        }
    }
    let field = |key: &str| fields.get(key).copied().unwrap_or_default();
    let has = |key: &str| !field(key).is_empty();
    if let Some(key) = REQUIRED.iter().find(|key| !has(key)) {
        return Err(format!("the record has no `{key}`"));
    }
    let (kind, action, path) = (field("kind"), field("action"), field("path"));
    let number = field("id").strip_prefix(plugin).and_then(|rest| rest.strip_prefix("-r"));
    let is_inside = !path.starts_with(['/', '~'])
        && !path.contains(['\\', ':'])
        && path.split('/').all(|part| part != ".." && !part.eq_ignore_ascii_case(".git"))
        && path.split('/').any(|part| !matches!(part, "" | "."));
    let rules = [
        (
            number.is_some_and(|number| {
                number.len() >= 3 && number.bytes().all(|digit| digit.is_ascii_digit())
            }),
            "`id` must be the plugin's name, `-r` and three digits",
        ),
        (field("retired").parse::<jiff::civil::Date>().is_ok(), "`retired` must be a date"),
        (
            nodejs_semver::Version::parse(field("plugin_version")).is_ok(),
            "`plugin_version` must be a semantic version",
        ),
        (is_inside, "`path` must be inside the repository, with no `..`, `~` or backslash"),
        (
            matches!(
                (kind, action),
                ("file" | "dir", "delete")
                    | ("line", "remove-line")
                    | ("file" | "dir" | "line" | "block", "migrate")
            ),
            "the action must be `migrate`, or `delete` for a file or dir, or `remove-line` for a line",
        ),
        (
            has("match") == matches!(kind, "line" | "block"),
            "a line or block must have `match`, and other kinds must not",
        ),
        (!has("heading") || kind == "line", "`heading` is only for a line"),
        (!has("content_match") || kind == "file", "`content_match` is only for a file"),
        (has("successor") || action != "migrate", "`migrate` needs a `successor`"),
        (
            matches!(field("status"), "" | "active" | "report-only"),
            "`status` must be `active` or `report-only`",
        ),
    ];
    if let Some((_, fault)) = rules.iter().find(|(holds, _)| !holds) {
        return Err(format!("`{}`: {fault}", field("id")));
    }
    let optional = |key: &str| has(key).then(|| field(key).to_owned());
    let pattern = optional("match")
        .or(optional("content_match"))
        .map(|pattern| Regex::new(&pattern).map_err(|_| format!("`{pattern}` is not a regular expression")));
    Ok(Retirement {
        id: field("id").to_owned(),
        kind: kind.to_owned(),
        path: path.trim_end_matches('/').to_owned(),
        action: action.to_owned(),
        note: field("note").to_owned(),
        pattern: pattern.transpose()?,
        heading: optional("heading"),
        successor: optional("successor"),
        is_report_only: field("status") == "report-only",
    })
}
