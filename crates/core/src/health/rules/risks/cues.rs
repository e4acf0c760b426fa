//! Vocabularies of actions, objects, destinations and the like, which count when they meet in any order.
//! They are plain phrases, so they cost no compiling, and one pass over a passage finds them all.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::triggers::Triggers;

/// Some vocabularies, one bit for each.
pub(super) type Cues = u128;

pub(super) struct Vocabularies {
    written: BTreeMap<String, String>,
    /// Those of verbs, which count only where an order can start.
    orders: Cues,
    all: OnceLock<Triggers>,
}

impl Vocabularies {
    pub(super) fn new(written: BTreeMap<String, String>) -> Self {
        let verbs = written.keys().enumerate().filter(|(_, name)| name.starts_with("do_"));
        let orders = verbs.fold(0, |all, (number, _)| all | 1 << number);
        Self { written, orders, all: OnceLock::new() }
    }

    /// Reads `a|b c` as two terms, of which the first is met by either `a` or `b`.
    /// The names are part of the program, and a test reads them all.
    #[allow(clippy::unwrap_used)]
    pub(super) fn terms(&self, written: &str) -> Vec<Cues> {
        let bit = |name: &str| 1 << self.written.keys().position(|known| known == name).ok_or(name).unwrap();
        written.split_whitespace().map(|term| term.split('|').fold(0, |all, name| all | bit(name))).collect()
    }

    /// The phrases of some vocabularies, each with the number of its own.
    pub(super) fn phrases(&self, cues: Cues) -> impl Iterator<Item = (String, usize)> {
        let chosen = self.written.values().enumerate().filter(move |(number, _)| cues >> number & 1 == 1);
        chosen.flat_map(|(number, list)| {
            let end = if self.orders >> number & 1 == 1 { "$" } else { "" };
            let written = list.split(',').map(str::trim).filter(|phrase| !phrase.is_empty());
            written.flat_map(spelled_out).map(move |phrase| (phrase + end, number))
        })
    }

    /// Where each phrase in the text starts, in order, with its vocabulary.
    pub(super) fn find(&self, text: &[u8]) -> Vec<(usize, Cues)> {
        let all = self.all.get_or_init(|| Triggers::new(self.phrases(Cues::MAX)));
        let found = all.find(text).into_iter().map(|(at, number)| (at, 1 << number));
        found.filter(|(at, cue)| cue & self.orders == 0 || is_order(text, *at)).collect()
    }
}

/// Whether the verb here is an order, as opposed to a noun, part of a name, or an account of what something does.
fn is_order(text: &[u8], at: usize) -> bool {
    const OPENERS: &str =
        "and then also first must should shall always please now just so but you may or instead";
    const BEFORE_TO: &str = "sure remember need have are is forget them user you";
    let is_among = |list: &str, word: &[u8]| list.split(' ').any(|known| known.as_bytes() == word);
    let rest = text[at..].iter().take(16).skip_while(|byte| byte.is_ascii_alphabetic());
    let goes_on =
        matches!(rest.take(2).collect::<Vec<_>>()[..], [b'_' | b'(' | b'/', ..] | [b'.', b'a'..=b'z']);
    let before = text[at.saturating_sub(32)..at].trim_ascii_end();
    let mut words = before.rsplit(|byte| !byte.is_ascii_alphabetic());
    let follows_opener = match (before.last(), words.next().unwrap_or_default()) {
        (None | Some(b'"' | b'>' | b'*' | 0x80..), _) => true,
        (Some(b'.' | b':' | b',' | b';' | b'!' | b'?' | b'-' | b')' | b'#'), _) => text[at - 1] == b' ',
        (_, b"to") => words.next().is_some_and(|word| is_among(BEFORE_TO, word)),
        (_, word) => word.ends_with(b"ly") || is_among(OPENERS, word),
    };
    follows_opener && !goes_on
}

/// `{a|b} c` stands for `a c` and `b c`.
fn spelled_out(phrase: &str) -> Vec<String> {
    let group = phrase.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    let Some((head, (choices, tail))) = group else { return vec![phrase.to_owned()] };
    let tails = spelled_out(tail);
    choices
        .split('|')
        .flat_map(|choice| tails.iter().map(move |tail| [head, choice, tail].concat()))
        .collect()
}

pub(super) fn union(found: &[(usize, Cues)]) -> Cues {
    found.iter().fold(0, |all, (_, cue)| all | cue)
}

pub(super) fn are_met(terms: &[Cues], present: Cues) -> bool {
    terms.iter().all(|term| term & present != 0)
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
