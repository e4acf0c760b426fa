//! `.npmrc`, in which npm's users name their registries and keep their tokens.

use std::collections::HashMap;

/// The settings by key in lower case, with each `${NAME}` replaced by what `variable` gives for it.
pub(crate) fn read(text: &str, variable: impl Fn(&str) -> Option<String>) -> HashMap<String, String> {
    // What follows a `[section]` is no setting of npm's own.
    let lines = text.split(['\n', '\r']).map(str::trim).take_while(|line| !line.starts_with('['));
    lines
        .filter(|line| !line.starts_with([';', '#']))
        .filter_map(|line| line.split_once('='))
        .map(|(key, value)| {
            (expanded(unquoted(key), &variable).to_lowercase(), expanded(unquoted(value), &variable))
        })
        .collect()
}

/// Outside quotes, `;` and `#` start a comment.
fn unquoted(written: &str) -> &str {
    let written = written.trim();
    let quoted = ['"', '\''].into_iter().find_map(|quote| written.strip_prefix(quote)?.split_once(quote));
    quoted.map_or_else(|| written.split([';', '#']).next().unwrap_or(written).trim_end(), |(inner, _)| inner)
}

/// A variable that is not set stays as it is written, unless its name ends in `?`.
fn expanded(mut rest: &str, variable: impl Fn(&str) -> Option<String>) -> String {
    let mut result = String::new();
    while let Some((before, inner)) = rest.split_once("${")
        && let Some((name, after)) = inner.split_once('}')
    {
        let value = match name.strip_suffix('?') {
            Some(optional) => variable(optional).unwrap_or_default(),
            None => variable(name).unwrap_or_else(|| format!("${{{name}}}")),
        };
        result.extend([before, &value]);
        rest = after;
    }
    result + rest
}
