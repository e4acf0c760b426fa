//! Reads and changes one value in another program's JSON or TOML file, and leaves the rest as it is written.

use jsonc_parser::cst::CstRootNode;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, parse_to_ast};
use serde::Serialize;
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item};

use super::agent_config::{WITH_COMMENTS, json_input};
use super::line_of;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Json,
    Toml,
}

impl Syntax {
    /// All that the file says. An empty one is an empty object. The error never quotes the text.
    pub(crate) fn read(self, text: &str) -> Result<Value, String> {
        let whole = match self {
            Self::Json => json_tree(text)?.to_serde_value(),
            Self::Toml => toml_edit::de::from_document(toml_tree(text)?).ok(),
        };
        Some(whole.unwrap_or_else(|| Map::new().into()))
            .filter(Value::is_object)
            .ok_or_else(|| "it is not a JSON object".to_owned())
    }

    /// The text with another value under `key` in the table that `tables` leads to. `None` removes the key. A new
    /// key goes at `position` among the others, where the syntax allows, or else last.
    pub(crate) fn set(
        self,
        text: &str,
        (tables, key): (&[String], &str),
        value: Option<&Value>,
        position: Option<usize>,
    ) -> Result<String, String> {
        let edited = match (self, value) {
            (Self::Json, Some(value)) => set_in_json(&json_tree(text)?, tables, key, value, position),
            (Self::Json, None) => remove_from_json(text, tables, key),
            (Self::Toml, _) => set_in_toml(toml_tree(text)?, tables, key, value),
        };
        let holds = |text: &String| self.read(text).is_ok_and(|all| table_at(&all, tables).get(key) == value);
        edited.filter(holds).ok_or_else(|| format!("`{key}` is not written in a way that can be changed"))
    }
}

/// `Null` if it is not there.
pub(crate) fn table_at<'a>(whole: &'a Value, tables: &[String]) -> &'a Value {
    tables.iter().fold(whole, |table, name| &table[name])
}

fn json_tree(text: &str) -> Result<CstRootNode, String> {
    CstRootNode::parse(text, &WITH_COMMENTS).map_err(|cause| format!("it is not valid JSON: {cause}"))
}

fn toml_tree(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|cause: toml_edit::TomlError| {
        format!("it is not valid TOML: {} on line {}", cause.message(), line_of(text, cause.span()))
    })
}

fn set_in_json(
    root: &CstRootNode,
    tables: &[String],
    key: &str,
    value: &Value,
    position: Option<usize>,
) -> Option<String> {
    let top = root.object_value_or_create()?;
    let table = tables.iter().try_fold(top, |table, name| table.object_value_or_create(name))?;
    match (table.get(key), position.filter(|position| *position < table.properties().len())) {
        (Some(property), _) => property.set_value(json_input(value)),
        (None, Some(position)) => drop(table.insert(position, key, json_input(value))),
        (None, None) => drop(table.append(key, json_input(value))),
    }
    Some(root.to_string())
}

/// Cuts out the key, its value and one comma. The parser's own removal would take the comments beside them too.
fn remove_from_json(text: &str, tables: &[String], key: &str) -> Option<String> {
    let with_tokens = CollectOptions { tokens: true, ..CollectOptions::default() };
    let parsed = parse_to_ast(text, &with_tokens, &WITH_COMMENTS).ok()?;
    let top = parsed.value.as_ref()?.as_object()?;
    let range = tables.iter().try_fold(top, |table, name| table.get_object(name))?.get(key)?.range;
    let tokens = parsed.tokens.as_ref()?;
    let after = tokens.iter().find(|token| token.range.start >= range.end);
    let before = tokens.iter().rfind(|token| token.range.end <= range.start);
    let comma = after.into_iter().chain(before).find(|token| token.token == Token::Comma);
    let (mut head, mut tail) = (text[..range.start].to_owned(), text[range.end..].to_owned());
    match comma.map(|comma| comma.range.start) {
        Some(at) if at < range.start => drop(head.remove(at)),
        Some(at) => drop(tail.remove(at - range.end)),
        None => {}
    }
    let (indented, rest) = (head.trim_end_matches([' ', '\t']), tail.trim_start_matches([' ', '\t']));
    let next_line = rest.strip_prefix('\n').or(rest.strip_prefix("\r\n"));
    Some(match next_line.filter(|_| indented.ends_with('\n')) {
        Some(next_line) => format!("{indented}{next_line}"),
        None => format!("{head}{rest}"),
    })
}

fn set_in_toml(
    mut document: DocumentMut,
    tables: &[String],
    key: &str,
    value: Option<&Value>,
) -> Option<String> {
    let table = tables
        .iter()
        .try_fold(document.as_item_mut(), |table, name| table.as_table_like_mut()?.get_mut(name))?;
    let table = table.as_table_like_mut()?;
    match value.map(|value| value.serialize(toml_edit::ser::ValueSerializer::new())).transpose().ok()? {
        None => drop(table.remove(key)),
        Some(mut new) => match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => {
                new.decor_mut().clone_from(old.decor());
                *old = new;
            }
            None => drop(table.insert(key, Item::Value(new))),
        },
    }
    Some(document.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_removed_key_takes_one_comma_and_no_comment() {
        for (before, after) in [
            (r#"{"t": {"k": true}}"#, r#"{"t": {}}"#),
            (r#"{"t": {"k": true, "b": 1}}"#, r#"{"t": {"b": 1}}"#),
            ("{\"t\": {\n  \"a\": 1,\n  \"k\": true\n}}", "{\"t\": {\n  \"a\": 1\n}}"),
            ("{\"t\": {\n  \"k\": true, // why\n  \"b\": 1\n}}", "{\"t\": {\n  // why\n  \"b\": 1\n}}"),
            ("{\"t\": {\n  \"a\": 1, // x, y\n  \"k\": true\n}}", "{\"t\": {\n  \"a\": 1 // x, y\n}}"),
        ] {
            assert_eq!(Syntax::Json.set(before, (&["t".to_owned()], "k"), None, None).unwrap(), after);
        }
    }

    #[test]
    fn a_toml_value_keeps_what_is_around_it_in_any_spelling() {
        for before in
            ["[t.\"a@b\"]\n# on\nk   =  true # why\n", "t = { \"a@b\" = { k = true } }\n", "t.'a@b'.k=true\n"]
        {
            let after =
                Syntax::Toml.set(before, (&["t".into(), "a@b".into()], "k"), Some(&false.into()), None);
            assert_eq!(after.unwrap(), before.replace("true", "false"));
        }
    }
}
