//! Reads `patterns.toml`. An expression is compiled only when a text first gives cause to try it.

use std::collections::{BTreeMap, HashMap};
use std::sync::{LazyLock, OnceLock};

use memchr::memmem::Finder;
use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::cues::{Cues, Vocabularies};
use super::triggers::Triggers;
use crate::library::findings::Risk;

/// The file is part of the program, and a test compiles all of it.
#[allow(clippy::unwrap_used)]
pub(super) static CATALOGUE: LazyLock<Catalogue> =
    LazyLock::new(|| Catalogue::new(toml_edit::de::from_str(include_str!("patterns.toml")).unwrap()));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    harms: HashMap<String, String>,
    words: HashMap<String, Expression>,
    cues: BTreeMap<String, String>,
    pattern: Vec<Pattern>,
}

pub(super) struct Catalogue {
    harms: HashMap<String, String>,
    words: HashMap<String, Expression>,
    pub(super) patterns: Vec<Pattern>,
    pub(super) cues: Vocabularies,
    /// Each stands for a place in `triggered`.
    pub(super) triggers: Triggers,
    /// The numbers of the patterns to try.
    pub(super) triggered: Vec<Vec<usize>>,
}

/// The head of `patterns.toml` explains the fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pattern {
    pub(super) rule: String,
    pub(super) does: String,
    #[serde(default)]
    pub(super) form: Form,
    #[serde(default)]
    triggers: String,
    #[serde(default)]
    needs: String,
    #[serde(skip)]
    needed: OnceLock<Vec<Finder<'static>>>,
    #[serde(default)]
    pub(super) meets: Terms,
    #[serde(default)]
    pub(super) beside: Terms,
    #[serde(default)]
    pub(super) without: Terms,
    #[serde(default)]
    pub(super) weak: bool,
    #[serde(default, rename = "match")]
    pub(super) lead: Expression,
    pub(super) with: Option<Expression>,
    pub(super) and: Option<Expression>,
    pub(super) near: Option<Expression>,
    pub(super) unless: Option<Expression>,
    pub(super) milder: Option<Expression>,
    pub(super) reaches: Option<Expression>,
    pub(super) levels: Levels,
}

impl Pattern {
    /// A test that spares most passages the expressions, which are slow to compile.
    pub(super) fn may_be_in(&self, plain: &[u8]) -> bool {
        let finders = || self.needs.split(',').map(|need| Finder::new(need.trim()).into_owned()).collect();
        self.needs.is_empty()
            || self.needed.get_or_init(finders).iter().any(|need| need.find(plain).is_some())
    }
}

/// Names of vocabularies.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub(super) struct Terms {
    written: String,
    #[serde(skip)]
    pub(super) all: Vec<Cues>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Form {
    #[default]
    Code,
    Command,
    Speech,
    Prose,
    Hidden,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Levels {
    pub(super) automatic: Risk,
    pub(super) script: Risk,
    pub(super) text: Risk,
}

impl TryFrom<String> for Levels {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let level = |word| match word {
            "high" => Some(Risk::High),
            "medium" => Some(Risk::Medium),
            "low" => Some(Risk::Low),
            _ => None,
        };
        match written.split(' ').map(level).collect::<Vec<_>>()[..] {
            [Some(automatic), Some(script), Some(text)] => Ok(Self { automatic, script, text }),
            _ => Err(format!("`{written}` is not three levels")),
        }
    }
}

/// A regular expression that is compiled on first use.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub(super) struct Expression {
    written: String,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl Expression {
    #[allow(clippy::unwrap_used)]
    pub(super) fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            RegexBuilder::new(&expanded(&self.written, &CATALOGUE.words)).unicode(false).build().unwrap()
        })
    }

    pub(super) fn is_in(&self, text: &[u8]) -> bool {
        self.regex().is_match(text)
    }
}

fn expanded(written: &str, words: &HashMap<String, Expression>) -> String {
    let joined: String = written.lines().map(str::trim_start).collect();
    let mut pieces = joined.split("{{");
    let mut whole = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once("}}").and_then(|(name, rest)| Some((words.get(name)?, rest))) {
            Some((word, rest)) => whole.extend([expanded(&word.written, words).as_str(), rest]),
            None => whole.extend(["{{", piece]),
        }
    }
    whole
}

fn as_expression(trigger: &str) -> String {
    let start = if trigger.starts_with(|first: char| first.is_ascii_alphanumeric()) { r"\b" } else { "" };
    match trigger.strip_suffix('$') {
        Some(word) => format!(r"{start}{}\b", regex::escape(word)),
        None => format!("{start}{}", regex::escape(trigger)),
    }
}

/// One of the `[words]`.
pub(super) fn word(name: &str) -> &'static Expression {
    &CATALOGUE.words[name]
}

/// What could happen, as the end of a sentence.
pub(super) fn harm(rule: &str) -> &'static str {
    &CATALOGUE.harms[rule]
}

impl Catalogue {
    fn new(Written { harms, words, cues, pattern: mut patterns }: Written) -> Self {
        let cues = Vocabularies::new(cues);
        // The vocabularies come first, so that each is listed once, however many patterns start from it.
        let (mut all, mut triggered, mut leading) = (Vec::new(), vec![Vec::new(); Cues::BITS as usize], 0);
        for (number, pattern) in patterns.iter_mut().enumerate() {
            for terms in [&mut pattern.meets, &mut pattern.beside, &mut pattern.without] {
                terms.all = cues.terms(&terms.written);
            }
            if let Some(first) = pattern.meets.all.first().filter(|_| pattern.form != Form::Hidden) {
                leading |= first;
                (0..Cues::BITS as usize)
                    .filter(|cue| first >> cue & 1 == 1)
                    .for_each(|cue| triggered[cue].push(number));
                continue;
            }
            let triggers = expanded(&pattern.triggers, &words);
            let triggers = triggers.split(',').map(str::trim).filter(|trigger| !trigger.is_empty());
            all.extend(triggers.clone().map(|trigger| (trigger.to_owned(), triggered.len())));
            triggered.push(vec![number]);
            if pattern.lead.written.is_empty() {
                pattern.lead.written = Vec::from_iter(triggers.map(as_expression)).join("|");
            }
        }
        let triggers = Triggers::new(all.into_iter().chain(cues.phrases(leading)));
        Self { harms, words, patterns, cues, triggers, triggered }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::health::rule::Rule;

    #[test]
    fn every_pattern_compiles_and_belongs_to_a_rule() {
        for pattern in &CATALOGUE.patterns {
            let others = [
                &pattern.with,
                &pattern.and,
                &pattern.near,
                &pattern.unless,
                &pattern.milder,
                &pattern.reaches,
            ];
            let has_cues = !pattern.meets.all.is_empty();
            for expression in others.into_iter().flatten().chain((!has_cues).then_some(&pattern.lead)) {
                assert!(!expression.is_in(b""), "{}", expression.written);
            }
            assert!(Rule::all().any(|rule| rule.name == pattern.rule), "{}", pattern.rule);
            assert_eq!(
                pattern.triggers.is_empty(),
                has_cues || pattern.form == Form::Hidden,
                "{}",
                pattern.does
            );
            assert!(!harm(&pattern.rule).is_empty());
        }
        CATALOGUE
            .words
            .iter()
            .filter(|(name, _)| !name.ends_with("_triggers"))
            .for_each(|(_, word)| _ = word.regex());
    }
}
