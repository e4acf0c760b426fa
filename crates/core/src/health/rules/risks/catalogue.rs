//! Reads `patterns.toml`. An expression is compiled only when a text first gives cause to try it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, LazyLock, OnceLock};

use memchr::memmem::Finder;
use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::cues::Vocabularies;
use super::kept::Kept;
use super::meetings::{Compounds, Found, Meeting};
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
    compounds: BTreeMap<String, String>,
    pattern: Vec<Pattern>,
}

pub(super) struct Catalogue {
    harms: HashMap<String, String>,
    words: HashMap<String, Expression>,
    pub(super) patterns: Vec<Pattern>,
    pub(super) cues: Vocabularies,
    compounds: Compounds,
    /// Each stands for a place in `triggered`, where the vocabularies come first.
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
    pub(super) meets: Meetings,
    #[serde(default)]
    pub(super) beside: Meetings,
    #[serde(default)]
    pub(super) weak: bool,
    #[serde(default)]
    pub(super) random: bool,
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
    /// Its expressions other than `match`.
    fn conditions(&self) -> impl Iterator<Item = &Expression> {
        [&self.with, &self.and, &self.near, &self.unless, &self.milder, &self.reaches].into_iter().flatten()
    }

    /// A test that spares most passages the expressions, which are slow to compile.
    pub(super) fn may_be_in(&self, plain: &[u8]) -> bool {
        let finders = || self.needs.split(',').map(|need| Finder::new(need.trim()).into_owned()).collect();
        self.needs.is_empty()
            || self.needed.get_or_init(finders).iter().any(|need| need.find(plain).is_some())
    }
}

/// Ways in which vocabularies can meet, of which one is enough.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub(super) struct Meetings {
    written: String,
    #[serde(skip)]
    pub(super) all: Vec<Meeting>,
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
    compiled: Kept<Regex>,
}

impl Expression {
    #[allow(clippy::unwrap_used)]
    pub(super) fn regex(&self) -> Arc<Regex> {
        self.compiled.get(|| {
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
    /// Frees all that was made on first use.
    pub(super) fn let_go(&self) {
        let own = self.patterns.iter().flat_map(|pattern| pattern.conditions().chain([&pattern.lead]));
        own.chain(self.words.values()).for_each(|expression| expression.compiled.let_go());
        self.cues.all.let_go();
    }

    pub(super) fn cues_in(&self, plain: &[u8]) -> Found {
        self.compounds.find(&self.cues, plain)
    }

    fn new(Written { harms, words, mut cues, compounds, pattern: mut patterns }: Written) -> Self {
        compounds.keys().for_each(|name| _ = cues.entry(name.clone()).or_default());
        let mut cues = Vocabularies::new(cues);
        let compounds = Compounds::new(&compounds, &mut cues);
        for meetings in patterns.iter_mut().flat_map(|pattern| [&mut pattern.meets, &mut pattern.beside]) {
            meetings.all = Meeting::all_in(&std::mem::take(&mut meetings.written), &mut cues);
        }
        let mut triggered = vec![Vec::new(); cues.count()];
        let triggers = Triggers::new(|add| {
            for (number, pattern) in patterns.iter_mut().enumerate() {
                if !pattern.meets.all.is_empty() && pattern.form != Form::Hidden {
                    let leads = pattern.meets.all.iter().flat_map(|meeting| &meeting.lead);
                    let leads = BTreeSet::from_iter(leads.flat_map(|lead| compounds.leads(*lead)));
                    leads.into_iter().for_each(|lead| triggered[lead].push(number));
                    continue;
                }
                let own = expanded(&pattern.triggers, &words);
                let own = own.split(',').map(str::trim).filter(|trigger| !trigger.is_empty());
                own.clone().for_each(|trigger| add(trigger, triggered.len()));
                triggered.push(vec![number]);
                if pattern.lead.written.is_empty() {
                    pattern.lead.written = Vec::from_iter(own.map(as_expression)).join("|");
                }
            }
            for lead in (0..cues.count()).filter(|number| !triggered[*number].is_empty()) {
                cues.spell(lead, |phrase| add(phrase, lead));
            }
        });
        Self { harms, words, patterns, cues, compounds, triggers, triggered }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::health::rule::Rule;

    #[test]
    fn every_pattern_compiles_and_belongs_to_a_rule() {
        for pattern in &CATALOGUE.patterns {
            let has_cues = !pattern.meets.all.is_empty();
            for expression in pattern.conditions().chain((!has_cues).then_some(&pattern.lead)) {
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
