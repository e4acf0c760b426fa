//! The two ways in which a skill says that only the user may start it: a field of its frontmatter, and a policy
//! in a file beside it. Each agent knows one of them at most.

use serde_yaml::{Mapping, Value};

use super::yaml;

pub(crate) const MANUAL_FIELD: &str = "disable-model-invocation";
/// From the skill's folder.
pub(crate) const POLICY_FOLDER: &str = "agents";
pub(crate) const POLICY_FILE: &str = "agents/openai.yaml";
/// A whole file that says so.
pub(crate) const MANUAL_POLICY: &str = "policy:\n  allow_implicit_invocation: false\n";
const SECTION: &str = "policy";
const KEY: &str = "allow_implicit_invocation";

/// What a skill's policy file says.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Policy {
    pub(crate) is_manual: bool,
    /// Whether it asks the agent for an MCP server.
    pub(crate) needs_server: bool,
}

impl Policy {
    pub(crate) fn read(text: &str) -> Self {
        let file = Value::Mapping(fields(text));
        let mut tools = file["dependencies"]["tools"].as_sequence().into_iter().flatten();
        Self {
            is_manual: yaml::flag(&file[SECTION][KEY]) == Some(false),
            needs_server: tools.any(|tool| tool["type"] == "mcp"),
        }
    }
}

pub(crate) fn is_manual(frontmatter: &Mapping) -> bool {
    yaml::field(frontmatter, MANUAL_FIELD).and_then(yaml::flag) == Some(true)
}

pub(crate) fn is_for_model_only(frontmatter: &Mapping) -> bool {
    yaml::field(frontmatter, "user-invocable").and_then(yaml::flag) == Some(false)
}

/// A policy file that makes its skill manual-only. Where it can, it changes one line and keeps the rest.
pub(crate) fn made_manual(original: &str) -> String {
    let mut wanted = fields(original);
    let mut policy = wanted.get(SECTION).and_then(Value::as_mapping).cloned().unwrap_or_default();
    policy.insert(KEY.into(), false.into());
    wanted.insert(SECTION.into(), policy.into());
    let (start, old, new) = change(original);
    let changed = format!("{}{new}{}", &original[..start], &original[start + old.len()..]);
    match yaml::parse(&changed) {
        Ok(found) if found == wanted => changed,
        _ => serde_yaml::to_string(&wanted).unwrap_or_else(|_| MANUAL_POLICY.to_owned()),
    }
}

/// `edited` without what `made_manual` added to `original`, unless the edit builds on that.
pub(crate) fn as_before(original: &str, edited: &str) -> String {
    let (_, old, new) = change(original);
    let restored = edited.replacen(&new, old, 1);
    let is_same =
        yaml::parse(&restored).is_ok() && yaml::parse(&made_manual(&restored)) == yaml::parse(edited);
    if is_same { restored } else { edited.to_owned() }
}

fn fields(text: &str) -> Mapping {
    yaml::parse(text).or_else(|_| yaml::parse(&yaml::mend(text))).unwrap_or_default()
}

/// Where to change the text, what is there, and what takes its place.
fn change(text: &str) -> (usize, &str, String) {
    let (mut start, mut lines) = (0, Vec::new());
    for line in text.split_inclusive('\n') {
        lines.push((start, line));
        start += line.len();
    }
    let line_like = |line: &str| format!("{}{KEY}: false\n", &line[..line.len() - line.trim_start().len()]);
    let own = lines.iter().find(|(_, line)| line.trim_start().starts_with(KEY));
    let first_in_section = lines.iter().skip_while(|(_, line)| !line.starts_with(SECTION)).nth(1);
    match (own, first_in_section) {
        (Some((start, line)), _) => (*start, line, line_like(line)),
        (None, Some((start, line))) => (*start, "", line_like(line)),
        (None, None) if text.is_empty() || text.ends_with('\n') => (text.len(), "", MANUAL_POLICY.to_owned()),
        (None, None) => (text.len(), "", format!("\n{MANUAL_POLICY}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_policy_is_added_in_place_and_taken_out_of_an_edit() {
        for (original, expected) in [
            ("a: 1 # note", "a: 1 # note\npolicy:\n  allow_implicit_invocation: false\n"),
            ("policy:\n    b: 2\na: 1\n", "policy:\n    allow_implicit_invocation: false\n    b: 2\na: 1\n"),
            (
                "policy:\n  allow_implicit_invocation: true\na: 1\n",
                "policy:\n  allow_implicit_invocation: false\na: 1\n",
            ),
        ] {
            assert_eq!(made_manual(original), expected);
            assert_eq!(
                as_before(original, &expected.replace("a: 1", "a: 3")),
                original.replace("a: 1", "a: 3")
            );
        }
    }

    #[test]
    fn any_file_ends_up_manual() {
        for original in
            ["", "policy: {b: 2}\n", "policy:\n", "policy: 5\na: 1\n", "a: [", "- a\n", "a: b: c\n"]
        {
            let manual = made_manual(original);
            assert!(yaml::parse(&manual).is_ok() && Policy::read(&manual).is_manual, "{manual}");
        }
    }

    #[test]
    fn an_edit_that_builds_on_the_policy_keeps_it() {
        let edited = made_manual("a: 1\n") + "  b: 2\n";
        assert_eq!(as_before("a: 1\n", &edited), edited);
    }
}
