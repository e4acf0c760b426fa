//! Edits the table of MCP servers in an agent's own configuration, and no byte outside it.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde::Serialize;
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, Table};

use super::line_of;

/// A parsed file, and the key of its servers.
pub(crate) enum Config {
    Json(CstRootNode, &'static str),
    Toml(DocumentMut, &'static str),
}

const WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

impl Config {
    pub(crate) fn json(text: &str, section: &'static str) -> Result<Self, String> {
        let root = CstRootNode::parse(text, &WITH_COMMENTS)
            .map_err(|cause| format!("it is not valid JSON: {cause}"))?;
        if root.to_serde_value().is_some_and(|json| !json.is_object()) {
            return Err("it is not a JSON object".to_owned());
        }
        Self::Json(root, section).checked()
    }

    pub(crate) fn toml(text: &str, section: &'static str) -> Result<Self, String> {
        // The parser's own message quotes the line, which may hold a secret.
        let document = text.parse().map_err(|cause: toml_edit::TomlError| {
            format!("it is not valid TOML: {} on line {}", cause.message(), line_of(text, cause.span()))
        })?;
        Self::Toml(document, section).checked()
    }

    fn checked(self) -> Result<Self, String> {
        let (Self::Json(_, section) | Self::Toml(_, section)) = &self;
        match self.section() {
            Some(servers) if !servers.is_object() => {
                Err(format!("its `{section}` is not a table of servers"))
            }
            _ => Ok(self),
        }
    }

    pub(crate) fn whole(&self) -> Option<Value> {
        match self {
            Self::Json(root, _) => root.to_serde_value(),
            Self::Toml(document, _) => toml_edit::de::from_document(document.clone()).ok(),
        }
    }

    fn section(&self) -> Option<Value> {
        let (Self::Json(_, section) | Self::Toml(_, section)) = self;
        self.whole()?.get_mut(section).map(Value::take)
    }

    pub(crate) fn has_section(&self) -> bool {
        self.section().is_some()
    }

    pub(crate) fn servers(&self) -> Map<String, Value> {
        match self.section() {
            Some(Value::Object(servers)) => servers,
            _ => Map::new(),
        }
    }

    /// Sets one key of a server, or with `None` removes it.
    pub(crate) fn set(&mut self, server: &str, key: &str, value: Option<&Value>) {
        match self {
            Self::Json(root, section) => {
                let entry =
                    root.object_value_or_set().object_value_or_set(section).object_value_or_set(server);
                match (entry.get(key), value) {
                    (Some(property), Some(value)) => property.set_value(json_input(value)),
                    (Some(property), None) => property.remove(),
                    (None, Some(value)) => drop(entry.append(key, json_input(value))),
                    (None, None) => {}
                }
            }
            Self::Toml(document, section) => {
                let mut implied = Table::new();
                implied.set_implicit(true);
                let servers = document.entry(section).or_insert(Item::Table(implied)).as_table_like_mut();
                let Some(servers) = servers else { return };
                if !servers.contains_key(server) {
                    servers.insert(server, toml_edit::table());
                }
                let Some(entry) = servers.get_mut(server).and_then(Item::as_table_like_mut) else { return };
                match value.and_then(|value| value.serialize(toml_edit::ser::ValueSerializer::new()).ok()) {
                    Some(value) => entry.insert(key, Item::Value(value)),
                    None => entry.remove(key),
                };
            }
        }
    }

    pub(crate) fn remove(&mut self, server: &str) {
        match self {
            Self::Json(root, section) => {
                let found = root.object_value().and_then(|object| object.object_value(section)?.get(server));
                found.into_iter().for_each(|property| property.remove());
            }
            Self::Toml(document, section) => {
                document
                    .get_mut(section)
                    .and_then(Item::as_table_like_mut)
                    .map(|servers| servers.remove(server));
            }
        }
    }

    pub(crate) fn remove_section(&mut self) {
        match self {
            Self::Json(root, section) => {
                root.object_value()
                    .and_then(|object| object.get(section))
                    .into_iter()
                    .for_each(|property| property.remove());
            }
            Self::Toml(document, section) => drop(document.remove(section)),
        }
    }

    pub(crate) fn text(&self) -> String {
        match self {
            Self::Json(root, _) => root.to_string(),
            Self::Toml(document, _) => document.to_string(),
        }
    }
}

fn json_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(json_input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), json_input(value))).collect(),
        ),
    }
}
