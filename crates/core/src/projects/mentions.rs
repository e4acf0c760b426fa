//! Whether a skill's text speaks of a package, rather than using an everyday word that is also its name.

use super::dependencies::{Dependency, Ecosystem};

/// Packages that many projects depend on, and that a skill of the same name is seldom about.
const EVERYDAY_WORDS: [&str; 20] = [
    "ai", "async", "build", "config", "coverage", "debug", "diff", "docs", "format", "git", "http", "lint",
    "log", "open", "prompts", "release", "search", "test", "time", "url",
];

/// In lower case, with one space before, between and after its words.
pub(super) fn words(text: &str) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    format!(" {} ", Vec::from_iter(words).join(" ")).replace(" go to ", " ")
}

/// Where a text has this spelling as whole words.
pub(super) fn spelled<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = usize> + 'a {
    text.match_indices(name).map(|(at, _)| at).filter(|at| {
        !text[..*at].ends_with(char::is_alphanumeric)
            && !text[at + name.len()..].starts_with(char::is_alphanumeric)
    })
}

/// A dependency as people and programs write it.
pub(super) struct Package<'a> {
    pub(super) dependency: &'a Dependency,
    /// What people call it, as `words` spells that.
    pub(super) words: String,
    /// The ways in which code imports it.
    imports: Vec<String>,
}

impl<'a> Package<'a> {
    /// `None` for one whose name would say nothing of a skill.
    pub(super) fn of(dependency: &'a Dependency) -> Option<Self> {
        let (name, module) = (dependency.name.as_str(), dependency.name.replace('-', "_"));
        let is_version =
            |part: &&str| part.strip_prefix('v').is_some_and(|major| major.parse::<u32>().is_ok());
        let (called, imports) = match dependency.ecosystem {
            Ecosystem::Python => (
                name,
                vec![
                    format!("import {module}"),
                    format!("from {module}"),
                    format!("install {name}"),
                    format!("add {name}"),
                ],
            ),
            Ecosystem::Cargo => (name, vec![format!("use {module}"), format!("cargo add {name}")]),
            Ecosystem::Go => (name.rsplit('/').find(|part| !is_version(part))?, vec![name.to_owned()]),
            Ecosystem::Npm => {
                // In `@sentry/node` the scope is the product, and in `@tanstack/react-query` the rest is.
                let called = match name.strip_prefix('@').and_then(|scoped| scoped.split_once('/')) {
                    Some(("types", _)) => return None,
                    Some((scope, rest)) => {
                        if rest.contains('-') {
                            rest
                        } else {
                            scope
                        }
                    }
                    None => name,
                };
                let imports = ["from '", "from \"", "require('", "require(\"", "npm install ", "npx "];
                (called, imports.map(|start| format!("{start}{name}")).into())
            }
        };
        (called.len() > 1 && !EVERYDAY_WORDS.contains(&called)).then(|| Self {
            dependency,
            words: words(called),
            imports,
        })
    }

    /// Whether the skill's instructions import or install it.
    pub(super) fn is_imported_in(&self, body: &str) -> bool {
        self.imports
            .iter()
            .any(|import| spelled(body, import).any(|at| !body[at + import.len()..].starts_with(['-', '_'])))
    }

    /// "Search Console" is not the crate `console`. `described` is spelled as `words` spells it.
    pub(super) fn shares_language_with(&self, described: &str) -> bool {
        let languages: &[&str] = match self.dependency.ecosystem {
            Ecosystem::Python => &[" python "],
            Ecosystem::Cargo => &[" rust "],
            Ecosystem::Go => &[" go ", " golang "],
            Ecosystem::Npm => &[" javascript ", " typescript ", " js ", " node ", " react "],
        };
        languages.iter().any(|language| described.contains(language))
    }

    /// Whether a description has it as a name: with a capital inside a sentence, or marked as code.
    pub(super) fn is_named_in(&self, description: &str) -> bool {
        let (lower, name) = (description.to_ascii_lowercase(), self.words.trim());
        spelled(&lower, name).any(|at| {
            let (before, after) = (description[..at].trim_end(), &description[at + name.len()..]);
            // A capital beside another one is part of a title, as in "Rich Text".
            let is_title = after.strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_uppercase));
            let is_capital = description[at..].starts_with(char::is_uppercase) && !is_title;
            before.ends_with('`')
                || (is_capital && !before.is_empty() && !before.ends_with(['.', ':', '!', '?']))
        })
    }
}
