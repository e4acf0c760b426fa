//! Merges two versions of one of our JSON files, in which every list is a set.

use serde_json::Value;

/// Where both have changed one value, this machine's stays.
pub(super) fn merged(base: &Value, mine: &Value, theirs: &Value) -> Value {
    match (mine, theirs) {
        _ if mine == base => theirs.clone(),
        (Value::Array(mine), Value::Array(theirs)) => {
            let was_there = |item: &Value| base.as_array().is_some_and(|base| base.contains(item));
            let kept = mine.iter().filter(|item| theirs.contains(item) || !was_there(item));
            let added = theirs.iter().filter(|item| !mine.contains(item) && !was_there(item));
            let mut items = Vec::from_iter(kept.chain(added).cloned());
            items.sort_by(|one, other| one.as_str().cmp(&other.as_str()));
            Value::Array(items)
        }
        (Value::Object(own), Value::Object(other)) => {
            let each = own
                .keys()
                .chain(other.keys())
                .map(|key| (key.clone(), merged(&base[key], &mine[key], &theirs[key])));
            Value::Object(each.filter(|(_, value)| !value.is_null()).collect())
        }
        _ => mine.clone(),
    }
}
