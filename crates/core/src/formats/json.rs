//! JSON as people write it by hand.

use serde_json::Value;

use super::yaml;

/// A JSON object. Whatever is wrong with it goes to `flaws`, also if it could be mended.
pub(crate) fn parse(text: &str, flaws: &mut Vec<String>) -> Option<Value> {
    match serde_json::from_str::<Value>(text) {
        Ok(json) if json.is_object() => return Some(json),
        Ok(_) => flaws.push("it is not a JSON object".to_owned()),
        Err(cause) => flaws.push(format!("it is not valid JSON: {cause}")),
    }
    // A trailing comma or a comment must not change which skills the bundle has. YAML takes the former.
    let lines =
        text.lines().map(str::trim).filter(|line| !line.starts_with("//") && !line.starts_with("```"));
    let mended = lines.collect::<Vec<_>>().join("\n");
    serde_json::to_value(yaml::parse(&mended).ok().filter(|_| mended.starts_with('{'))?).ok()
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
