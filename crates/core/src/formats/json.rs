//! JSON as people write it by hand.

use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde_json::Value;

/// Repaired JSON may be stored in a record, so it must not nest deeper than `serde_json` can read back.
const DEPTH_LIMIT: usize = 64;

/// A JSON object. Whatever is wrong with it goes to `flaws`, also if it could be mended.
pub(crate) fn parse(text: &str, flaws: &mut Vec<String>) -> Option<Value> {
    match serde_json::from_str::<Value>(text) {
        Ok(json) if json.is_object() => return Some(json),
        Ok(_) => flaws.push("it is not a JSON object".to_owned()),
        Err(cause) => flaws.push(format!("it is not valid JSON: {cause}")),
    }
    // A comment, an extra comma or a pasted code fence must not make us lose any key.
    let lines = text.lines().filter(|line| !line.trim_start().starts_with("```"));
    let unfenced = lines.collect::<Vec<_>>().join("\n");
    let parsed = parse_to_ast(&unfenced, &CollectOptions::default(), &ParseOptions::default()).ok()?;
    Some(Value::from(parsed.value?)).filter(|json| json.is_object() && fits(json, DEPTH_LIMIT))
}

fn fits(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels > 0 && items.iter().all(|item| fits(item, levels - 1)),
        Value::Object(fields) => levels > 0 && fields.values().all(|field| fits(field, levels - 1)),
        _ => true,
    }
}

/// A field that may be one value or a list of them.
pub(crate) fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

pub(crate) fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}
