//! Finds the words in a text or a script that may be the path of another file. The caller looks whether
//! there is such a file.

use std::ops::Range;

use super::outside_paths::{PATH_LIMIT, PLUGIN_ROOT, is_path_letter, leading_path};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Reference<'a> {
    pub(crate) path: &'a str,
    /// Where `path` is in the text.
    pub(crate) at: Range<usize>,
    pub(crate) start: Start,
    /// All that stands between its quotes or brackets, if that goes on after a space or a `%`.
    pub(crate) with_spaces: Option<&'a str>,
    /// Whether a wildcard or a placeholder follows, so that only the folder is known.
    pub(crate) is_unfinished: bool,
}

/// How a path begins.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Start {
    /// With `../`.
    Upward,
    /// After the variable for the plugin's root, whose name is at this place in the text.
    PluginRoot(Range<usize>),
    /// With a name, or with `./`.
    Plain,
}

/// In the order of the text.
pub(crate) fn find(text: &str) -> Vec<Reference<'_>> {
    let (mut found, mut next) = (Vec::new(), 0);
    while let Some(skipped) = text[next..].find(is_path_letter) {
        let from = next + skipped;
        let word = leading_path(&text[from..]);
        let (start, offset) = match text[from..].strip_prefix(PLUGIN_ROOT) {
            Some(rest) => {
                let default = rest.strip_prefix(":-").and_then(|it| Some(&it[it.find(['}', '\n'])?..]));
                let path = default.unwrap_or(rest).trim_start_matches(['}', '"']);
                let offset = PLUGIN_ROOT.len() + rest.len() - path.len() + usize::from(path.starts_with('/'));
                (Some(Start::PluginRoot(from..from + PLUGIN_ROOT.len())), offset)
            }
            None => start_of(word, text[..from].ends_with('$')),
        };
        let path = if offset == 0 { word } else { leading_path(&text[from + offset..]) };
        let at = from + offset..from + offset + path.len();
        next = at.end.max(text.ceil_char_boundary(from + 1));
        let is_unfinished = text[at.end..].starts_with(['*', '{', '<', '$']);
        let goes_on = start == Some(Start::Upward) && text[at.end..].starts_with([' ', '%']);
        let with_spaces = goes_on.then(|| enclosed(text, at.start)).flatten();
        found.extend(start.map(|start| Reference { path, at, start, with_spaces, is_unfinished }));
    }
    found
}

/// The text from `start` up to the mark that closes the one just before it.
fn enclosed(text: &str, start: usize) -> Option<&str> {
    let closing = match text[..start].chars().next_back()? {
        '(' => ')',
        '<' => '>',
        quote @ ('`' | '"' | '\'') => quote,
        _ => return None,
    };
    let near = &text[start..text.floor_char_boundary(start + PATH_LIMIT)];
    Some(near.lines().next()?.split_once(closing)?.0)
}

/// Also returns where the path begins. In a script that is often after its own folder, as in `$HERE/../lib`.
fn start_of(word: &str, is_variable: bool) -> (Option<Start>, usize) {
    let offset = match word.find('/') {
        Some(slash) if is_variable || slash == 0 => slash + 1,
        _ => usize::from(word.starts_with('@')),
    };
    let path = &word[offset..];
    match path.trim_start_matches("./") {
        rest if rest.starts_with("../") => (Some(Start::Upward), offset),
        rest if rest.contains(['.', '/']) && !path.starts_with('/') => (Some(Start::Plain), offset),
        _ => (None, 0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_found_in_prose_and_in_scripts() {
        let text = "See [x](../a/b.md#top), @../c.md and d/e.md. Plain words, https://x.example/y.\n\
            . \"$(dirname \"$0\")/../../f.sh\"; $HERE/../g; \"${CLAUDE_PLUGIN_ROOT}\"/h/é.py ../i/*.md $CLAUDE_PLUGIN_ROOT";
        let found = find(text);
        assert!(found.iter().all(|reference| &text[reference.at.clone()] == reference.path));
        let of = |is_wanted: fn(&Reference) -> bool| {
            Vec::from_iter(found.iter().filter(|it| is_wanted(it)).map(|it| it.path))
        };
        assert_eq!(
            of(|it| it.start == Start::Upward),
            ["../a/b.md", "../c.md", "../../f.sh", "../g", "../i/"]
        );
        assert_eq!(of(|it| matches!(it.start, Start::PluginRoot(_))), ["h/é.py", ""]);
        assert_eq!(of(|it| it.start == Start::Plain), ["d/e.md", ".md"]);
        assert_eq!(of(|it| it.is_unfinished), ["../i/"]);
    }
}
