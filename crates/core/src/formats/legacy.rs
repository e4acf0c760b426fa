//! The central on/off lists of an earlier tool, and how to take entries out of them.

use serde_json::{Map, Value as Json};
use serde_yaml::{Mapping, Value};

use super::yaml;

const SECTION: &str = "skills_state";
const LIST: &str = "disabled";

/// `plugin_state.json`: each name, and whether it is on. Other values are not switches and are left out.
pub(crate) fn read_state(text: &str) -> Result<Vec<(String, bool)>, String> {
    Ok(parse_state(text)?.into_iter().filter_map(|(name, value)| Some((name, value.as_bool()?))).collect())
}

pub(crate) fn state_without(text: &str, names: &[String]) -> Result<String, String> {
    let mut state = parse_state(text)?;
    state.retain(|name, _| !names.contains(name));
    Ok(format!("{:#}\n", Json::Object(state)))
}

fn parse_state(text: &str) -> Result<Map<String, Json>, String> {
    if text.trim().is_empty() {
        return Ok(Map::new());
    }
    serde_json::from_str(text).map_err(|cause| format!("it is not a JSON object: {cause}"))
}

/// The names under `skills_state.disabled` in `config.yaml`.
pub(crate) fn read_config(text: &str) -> Result<Vec<String>, String> {
    if !text.contains(SECTION) {
        return Ok(Vec::new());
    }
    Ok(take_disabled(&mut parse_config(text)?))
}

/// `text` without `names` in that list. The edit is made on the text, so comments and layout
/// stay, and is then proved by parsing: everything else must mean what it meant.
pub(crate) fn config_without(text: &str, names: &[String]) -> Result<String, String> {
    let mut before = parse_config(text)?;
    let mut kept = take_disabled(&mut before);
    kept.retain(|name| !names.contains(name));
    let is_faithful = |edited: &String| {
        parse_config(edited).is_ok_and(|mut after| take_disabled(&mut after) == kept && after == before)
    };
    edit(text, names, &kept)
        .filter(is_faithful)
        .ok_or_else(|| format!("`{SECTION}.{LIST}` is written in a form that cannot be edited safely"))
}

fn parse_config(text: &str) -> Result<Mapping, String> {
    yaml::parse(text).or_else(|reason| {
        yaml::parse(&yaml::mend(text)).map_err(|_| format!("it is not valid YAML: {reason}"))
    })
}

/// Takes the list out of the document, and its section too if nothing else is in it.
fn take_disabled(document: &mut Mapping) -> Vec<String> {
    let section = document.get_mut(SECTION).and_then(Value::as_mapping_mut);
    let list = section.and_then(|section| section.remove(LIST));
    if document
        .get(SECTION)
        .is_some_and(|section| section.is_null() || section.as_mapping().is_some_and(Mapping::is_empty))
    {
        document.remove(SECTION);
    }
    list.as_ref().map(yaml::names).unwrap_or_default()
}

fn edit(text: &str, removed: &[String], kept: &[String]) -> Option<String> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let section = lines.iter().position(|line| line.starts_with(SECTION) && is_key(line, SECTION))?;
    let section_end = block_end(&lines, section);
    if code(lines[section]).contains('{') {
        return edit_flow(&lines, section, section_end, kept);
    }
    let list = (section + 1..section_end).find(|line| is_key(lines[*line], LIST))?;
    let list_end = block_end(&lines, list);
    let has_siblings =
        (section + 1..list).chain(list_end..section_end).any(|line| !code(lines[line]).trim().is_empty());
    if !kept.is_empty() && lines[list..list_end].iter().any(|line| code(line).contains('[')) {
        return edit_flow(&lines, list, list_end, kept);
    }

    let is_removed_item = |line: &str| {
        let item = code(line).trim().strip_prefix('-').map(|item| item.trim().trim_matches(['"', '\'']));
        item.is_some_and(|item| removed.iter().any(|name| name == item))
    };
    let goes = |number: usize| match (list..list_end).contains(&number) {
        true => kept.is_empty() || is_removed_item(lines[number]),
        false => number == section && kept.is_empty() && !has_siblings,
    };
    Some(
        lines
            .iter()
            .enumerate()
            .map(|(number, line)| if goes(number) { comment_only(line) } else { (*line).to_owned() })
            .collect(),
    )
}

/// Rewrites the `[...]` after `disabled` within these lines. Comments inside it move above them.
fn edit_flow(lines: &[&str], start: usize, end: usize, kept: &[String]) -> Option<String> {
    let find =
        |from: usize, sign: &str| (from..end).find_map(|line| Some((line, code(lines[line]).find(sign)?)));
    let (key_line, key) = find(start, LIST)?;
    let (first, open) = code(lines[key_line])[key..]
        .find('[')
        .map(|open| (key_line, key + open))
        .or_else(|| find(key_line + 1, "["))?;
    let (last, close) = code(lines[first])[open..]
        .find(']')
        .map(|close| (first, open + close))
        .or_else(|| find(first + 1, "]"))?;
    let comments: String = lines[first..last].iter().map(|line| comment_only(line)).collect();
    let items = kept.iter().map(|name| yaml::scalar(name)).collect::<Vec<_>>().join(", ");
    Some(format!(
        "{}{comments}{}[{items}{}{}",
        lines[..first].concat(),
        &lines[first][..open],
        &lines[last][close..],
        lines[last + 1..].concat()
    ))
}

fn is_key(line: &str, key: &str) -> bool {
    line.split_once(':').is_some_and(|(name, _)| name.trim().trim_matches(['"', '\'']) == key)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// The line after the last one that belongs to the key on line `start`.
fn block_end(lines: &[&str], start: usize) -> usize {
    let level = indent(lines[start]);
    let belongs = |line: &str| {
        indent(line) > level || (indent(line) == level && line.trim_start().starts_with(['-', ']', '}']))
    };
    let with_code = (start + 1..lines.len()).filter(|line| !code(lines[*line]).trim().is_empty());
    with_code.take_while(|line| belongs(lines[*line])).last().unwrap_or(start) + 1
}

/// A line up to its comment.
fn code(line: &str) -> &str {
    let comment = line.match_indices('#').find(|(at, _)| *at == 0 || line[..*at].ends_with([' ', '\t']));
    comment.map_or(line, |(at, _)| &line[..at])
}

/// What is left of a line when its code goes.
fn comment_only(line: &str) -> String {
    match &line[code(line).len()..] {
        "" if line.trim().is_empty() => line.to_owned(),
        "" => String::new(),
        comment => format!("{}{comment}", &line[..indent(line)]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(before: &str, removed: &[&str], after: &str) {
        let removed: Vec<String> = removed.iter().map(|name| name.to_string()).collect();
        assert_eq!(config_without(before, &removed).unwrap(), after);
        assert_eq!(
            config_without(&before.replace('\n', "\r\n"), &removed).unwrap(),
            after.replace('\n', "\r\n")
        );
    }

    #[test]
    fn entries_go_and_comments_stay() {
        let block =
            "# top\nskills_state:\n  disabled:\n    - a # why\n    # between\n    - 'b'\n\n# next\nport: 1\n";
        check(
            block,
            &["a"],
            "# top\nskills_state:\n  disabled:\n    # why\n    # between\n    - 'b'\n\n# next\nport: 1\n",
        );
        check(block, &["a", "b"], "# top\n    # why\n    # between\n\n# next\nport: 1\n");
        check("skills_state:\n  disabled:\n  - a\n  other: 1\n", &["a"], "skills_state:\n  other: 1\n");
    }

    #[test]
    fn bracketed_lists_are_edited_in_place() {
        check("skills_state:\n  disabled: [a, b] # off\n", &["a"], "skills_state:\n  disabled: [b] # off\n");
        check("skills_state:\n  disabled: [a] # off\nx: [a]\n", &["a"], "  # off\nx: [a]\n");
        check(
            "skills_state: {on: [z], disabled: [a, b]}\n",
            &["b"],
            "skills_state: {on: [z], disabled: [a]}\n",
        );
        check(
            "skills_state:\n  disabled: [\n    a, # one\n    b\n  ]\n",
            &["a"],
            "skills_state:\n    # one\n  disabled: [b]\n",
        );
    }

    #[test]
    fn an_edit_that_would_change_other_keys_is_refused() {
        let shared = "skills_state:\n  disabled: &off [a, b]\nhidden: *off\n";
        assert!(config_without(shared, &["a".to_owned()]).unwrap_err().contains("safely"));
    }
}
