//! Finds what might be the names of other skills in a skill's text. The library decides which are.

use std::collections::BTreeSet;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mention<'a> {
    /// `plugin:skill`
    Qualified { plugin: &'a str, skill: &'a str },
    /// `/skill`
    Command(&'a str),
    /// `../skill/`
    Sibling(&'a str),
}

/// Words that follow a slash as a folder or route far more often than as a command.
const PLACES: [&str; 22] = [
    "api", "app", "bin", "data", "dev", "etc", "home", "lib", "mnt", "opt", "proc", "root", "run", "src",
    "srv", "sys", "tmp", "usr", "var", "users", "health", "graphql",
];
const HTTP_METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

pub(crate) fn find(text: &str) -> BTreeSet<Mention<'_>> {
    let found = memchr::memchr2_iter(b':', b'/', text.as_bytes()).filter_map(|at| {
        let (before, rest) = (&text[..at], &text[at + 1..]);
        let name = rest[..rest.find(|letter| !is_name_letter(letter)).unwrap_or(rest.len())]
            .trim_end_matches(['-', '_']);
        let after = &rest[name.len()..];
        if name.is_empty() {
            None
        } else if text[at..].starts_with(':') {
            let plugin = &before[before.trim_end_matches(is_name_letter).len()..];
            (!plugin.is_empty()).then_some(Mention::Qualified { plugin, skill: name })
        } else if before.ends_with("..") {
            (!has_extension(after)).then_some(Mention::Sibling(name))
        } else {
            is_command(before, name, after).then_some(Mention::Command(name))
        }
    });
    found.collect()
}

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '-' || letter == '_'
}

fn has_extension(after: &str) -> bool {
    after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
}

fn is_command(before: &str, name: &str, after: &str) -> bool {
    let stands_alone = before.is_empty()
        || before.ends_with(|letter: char| letter.is_whitespace() || "`(\"'*[".contains(letter));
    let is_link_target = before.ends_with("](");
    let continues = after.starts_with(['/', '='])
        || has_extension(after)
        || after.strip_prefix([':', '?']).is_some_and(|rest| rest.starts_with(is_name_letter));
    let is_route = HTTP_METHODS.iter().any(|method| before.trim_end_matches([' ', '`']).ends_with(method));
    stands_alone && !is_link_target && !continues && !is_route && !PLACES.contains(&name)
}

#[cfg(test)]
mod tests {
    use super::Mention::*;
    use super::*;

    #[test]
    fn the_three_forms_are_found() {
        let found = find("Use `kit:edit`, then run /review. See ../style/guide.md or /kit:plan.");
        let expected = [
            Qualified { plugin: "kit", skill: "edit" },
            Qualified { plugin: "kit", skill: "plan" },
            Command("review"),
            Sibling("style"),
        ];
        assert_eq!(found, BTreeSet::from(expected));
    }

    #[test]
    fn paths_and_routes_are_not_commands() {
        let prose = "Write /tmp/x, call /api or GET /review, open https://e.example/plan, and/or </review> /notes.md [a](/plan) ../x.md";
        assert_eq!(find(prose), BTreeSet::new());
    }
}
