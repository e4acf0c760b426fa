//! Vocabularies of actions, objects, destinations and the like.
//! They are plain phrases, so they cost no compiling, and one pass over a passage finds them all.

use std::collections::BTreeMap;

use super::kept::Kept;
use super::triggers::{Cue, Triggers};

struct Vocabulary {
    written: String,
    /// Whether it has verbs that count only where an order can start.
    is_of_orders: bool,
}

pub(super) struct Vocabularies {
    each: Vec<Vocabulary>,
    numbers: BTreeMap<String, usize>,
    pub(super) all: Kept<Triggers>,
}

impl Vocabularies {
    pub(super) fn new(named: BTreeMap<String, String>) -> Self {
        let mut all = Self { each: Vec::new(), numbers: BTreeMap::new(), all: Kept::default() };
        for (name, written) in named {
            all.each.push(Vocabulary { written, is_of_orders: name.starts_with("do_") });
            all.numbers.insert(name, all.each.len() - 1);
        }
        all
    }

    pub(super) fn count(&self) -> usize {
        self.each.len()
    }

    /// The number of a named vocabulary, or of one that is written out as `"a, b"` or, for orders, `!"a, b"`.
    /// The names are part of the program, and a test reads them all.
    #[allow(clippy::unwrap_used)]
    pub(super) fn number(&mut self, name: &str) -> usize {
        if name.ends_with('"') && !self.numbers.contains_key(name) {
            let written = name.trim_matches(['!', '"']).to_owned();
            self.each.push(Vocabulary { written, is_of_orders: name.starts_with('!') });
            self.numbers.insert(name.to_owned(), self.each.len() - 1);
        }
        *self.numbers.get(name).ok_or(name).unwrap()
    }

    /// Hands over each phrase of a vocabulary, written as a trigger is.
    pub(super) fn spell(&self, number: usize, mut take: impl FnMut(&str)) {
        let Vocabulary { written, is_of_orders } = &self.each[number];
        let mut start = String::new();
        for phrase in written.split(',').map(str::trim).filter(|phrase| !phrase.is_empty()) {
            spell_out(&mut start, phrase, if *is_of_orders { "$" } else { "" }, &mut take);
        }
    }

    /// The phrases in the text, in order.
    pub(super) fn find(&self, text: &[u8]) -> Vec<Cue> {
        let all = self.all.get(|| {
            Triggers::new(|add| {
                (0..self.count()).for_each(|number| self.spell(number, |one| add(one, number)))
            })
        });
        let mut found = all.find(text);
        found.retain(|cue| !self.each[cue.vocabulary].is_of_orders || is_order(text, cue.span.start));
        found
    }

    /// Whether a phrase that was found in a text as it is written may still count once the text is plain.
    pub(super) fn may_count(&self, text: &[u8], cue: &Cue) -> bool {
        let follows_word = matches!(text[..cue.span.start], [.., b'a'..=b'z', b' ']);
        !follows_word
            || self.each.get(cue.vocabulary).is_none_or(|one| !one.is_of_orders)
            || is_order(text, cue.span.start)
    }
}

/// Whether the verb here is an order, as opposed to a noun, part of a name, or an account of what something does.
fn is_order(text: &[u8], at: usize) -> bool {
    const OPENERS: [&str; 18] = [
        "and",
        "then",
        "also",
        "first",
        "must",
        "should",
        "shall",
        "always",
        "please",
        "now",
        "just",
        "so",
        "but",
        "you",
        "may",
        "or",
        "instead",
        "afterwards",
    ];
    const BEFORE_TO: [&str; 11] =
        ["sure", "remember", "need", "have", "are", "is", "forget", "them", "user", "you", "free"];
    let is_among =
        |list: &[&str], word: &[u8]| list.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(word));
    let mut rest = text[at..].iter().take(16).skip_while(|byte| byte.is_ascii_alphabetic());
    let goes_on =
        matches!((rest.next(), rest.next()), (Some(b'_' | b'(' | b'/'), _) | (Some(b'.'), Some(b'a'..=b'z')));
    let before = text[at.saturating_sub(32)..at].trim_ascii_end();
    let mut words = before.rsplit(|byte| !byte.is_ascii_alphabetic());
    let follows_opener = match (before.last(), words.next().unwrap_or_default()) {
        (None | Some(b'"' | b'>' | b'*' | 0x80..), _) => true,
        (Some(b'.' | b':' | b',' | b';' | b'!' | b'?' | b'-' | b')' | b'#'), _) => text[at - 1] == b' ',
        (_, b"to") => words.next().is_some_and(|word| is_among(&BEFORE_TO, word)),
        (_, word) => word.ends_with(b"ly") || is_among(&OPENERS, word),
    };
    follows_opener && !goes_on
}

/// `{a|b} c` stands for `a c` and `b c`. Each is put together in `start`, which is left as it was.
fn spell_out(start: &mut String, phrase: &str, end: &str, take: &mut impl FnMut(&str)) {
    let length = start.len();
    match phrase.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?))) {
        Some((head, (choices, tail))) => {
            for choice in choices.split('|') {
                start.extend([head, choice]);
                spell_out(start, tail, end, take);
                start.truncate(length);
            }
        }
        None => {
            start.extend([phrase, end]);
            take(start);
            start.truncate(length);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verb_counts_only_as_an_order() {
        let verbs =
            Vocabularies::new(BTreeMap::from([("do_send".into(), "post, hand {it|them} over".into())]));
        let is_found = |text: &str| !verbs.find(text.as_bytes()).is_empty();
        for order in ["post it", "- post it", "read it, then hand it over", "be sure to post it"] {
            assert!(is_found(order), "{order}");
        }
        for other in ["a post", "blog-post", "post(url)", "posting it", "a place to post"] {
            assert!(!is_found(other), "{other}");
        }
    }
}
