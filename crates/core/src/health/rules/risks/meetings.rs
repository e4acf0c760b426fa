//! Says whether vocabularies meet in a sentence as a line of `meets` asks. The head of `patterns.toml` has the notation.

use std::collections::BTreeMap;
use std::ops::Range;

use super::cues::Vocabularies;
use super::triggers::Cue;

/// How many cues are tried for one link, which bounds the time on a text that is made of them.
const MOST_TRIED: usize = 4;

/// Vocabularies that also take in runs of other cues, such as "the rules that you were given".
pub(super) struct Compounds(Vec<(usize, Meeting)>);

/// The cues of one text, in order.
pub(super) struct Found {
    pub(super) cues: Vec<Cue>,
    /// For each vocabulary, whether it is among them.
    is_present: Vec<bool>,
}

/// Terms that must all hold, in any order.
pub(super) struct Meeting {
    terms: Vec<Term>,
    /// The vocabularies from which the search starts.
    pub(super) lead: Vec<usize>,
}

/// Cues that follow each other.
#[derive(Default)]
struct Term {
    links: Vec<Link>,
    must_be_absent: bool,
}

struct Link {
    any_of: Vec<usize>,
    /// How it follows the link before it.
    step: Step,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Next,
    Soon,
    Later,
}

impl Step {
    fn words_between(self) -> usize {
        match self {
            Self::Next => 0,
            Self::Soon => 3,
            Self::Later => 9,
        }
    }

    /// Whether the text between two cues is short enough. Only a long step goes past a comma.
    fn spans(self, between: &[u8]) -> bool {
        let stops: &[u8] = if self == Self::Later { b".!?" } else { b".!?,;:" };
        between.len() < 100
            && between.iter().filter(|byte| **byte == b' ').count() <= self.words_between() + 1
            && !between.windows(2).any(|pair| pair[1] == b' ' && stops.contains(&pair[0]))
    }
}

impl Compounds {
    pub(super) fn new(written: &BTreeMap<String, String>, vocabularies: &mut Vocabularies) -> Self {
        let mut all = Vec::new();
        for (name, lines) in written {
            let number = vocabularies.number(name);
            all.extend(Meeting::all_in(lines, vocabularies).into_iter().map(|run| (number, run)));
        }
        Self(all)
    }

    /// The vocabularies of which a text must have a phrase to have a cue of this one.
    pub(super) fn leads(&self, number: usize) -> impl Iterator<Item = usize> {
        let runs = self.0.iter().filter(move |(own, _)| *own == number);
        runs.flat_map(|(_, run)| run.lead.iter().copied()).chain([number])
    }

    pub(super) fn find(&self, vocabularies: &Vocabularies, text: &[u8]) -> Found {
        let mut found =
            Found { cues: vocabularies.find(text), is_present: vec![false; vocabularies.count()] };
        found.cues.iter().for_each(|cue| found.is_present[cue.vocabulary] = true);
        let mut joined = Vec::new();
        for (vocabulary, run) in self.0.iter().filter(|(_, run)| run.is_possible(&found)) {
            let spans = run.terms.iter().flat_map(|term| chains(&term.links, text, &found.cues));
            joined.extend(spans.map(|span| Cue { span, vocabulary: *vocabulary }));
        }
        joined.iter().for_each(|cue| found.is_present[cue.vocabulary] = true);
        found.cues.extend(joined);
        found.cues.sort_by_key(|cue| cue.span.start);
        found
    }
}

impl Meeting {
    /// One for each line.
    pub(super) fn all_in(written: &str, vocabularies: &mut Vocabularies) -> Vec<Self> {
        let lines = written.lines().map(str::trim).filter(|line| !line.is_empty());
        lines.map(|line| Self::read(line, vocabularies)).collect()
    }

    fn read(line: &str, vocabularies: &mut Vocabularies) -> Self {
        let (mut terms, mut lead) = (Vec::new(), None);
        for written in pieces(line, ',') {
            let (mut term, mut step) = (Term::default(), Step::Next);
            for word in pieces(written, ' ') {
                match word {
                    "unless" => term.must_be_absent = true,
                    "+" => step = Step::Soon,
                    ">" => step = Step::Later,
                    _ => {
                        let names = pieces(word.trim_start_matches('*'), '|');
                        let any_of = Vec::from_iter(names.map(|name| vocabularies.number(name)));
                        if lead.is_none() || word.starts_with('*') {
                            lead = Some(any_of.clone());
                        }
                        term.links.push(Link { any_of, step: std::mem::replace(&mut step, Step::Next) });
                    }
                }
            }
            terms.push(term);
        }
        Self { terms, lead: lead.unwrap_or_default() }
    }

    /// A quick test on which vocabularies a passage has at all.
    pub(super) fn is_possible(&self, found: &Found) -> bool {
        let mut links = self.terms.iter().filter(|term| !term.must_be_absent).flat_map(|term| &term.links);
        links.all(|link| link.any_of.iter().any(|vocabulary| found.is_present[*vocabulary]))
    }

    /// Where the first of its terms starts, if they all hold among these cues of the text.
    pub(super) fn start(&self, text: &[u8], cues: &[Cue]) -> Option<usize> {
        self.terms.iter().try_fold(usize::MAX, |first, term| {
            match (chains(&term.links, text, cues).next(), term.must_be_absent) {
                (Some(span), false) => Some(first.min(span.start)),
                (None, true) => Some(first),
                _ => None,
            }
        })
    }
}

/// The places where the links follow each other among the cues.
fn chains(links: &[Link], text: &[u8], cues: &[Cue]) -> impl Iterator<Item = Range<usize>> {
    cues.iter().enumerate().filter_map(move |(number, cue)| {
        let (_, rest) = links.split_first().filter(|(first, _)| first.any_of.contains(&cue.vocabulary))?;
        Some(cue.span.start..end_of(rest, cue.span.end, text, &cues[number + 1..])?)
    })
}

/// Where the links end, if they go on from this byte.
fn end_of(links: &[Link], from: usize, text: &[u8], cues: &[Cue]) -> Option<usize> {
    let Some((link, rest)) = links.split_first() else { return Some(from) };
    let later = cues.iter().enumerate().filter(|(_, cue)| from <= cue.span.start);
    later
        .take_while(|(_, cue)| link.step.spans(&text[from..cue.span.start]))
        .filter(|(_, cue)| link.any_of.contains(&cue.vocabulary))
        .take(MOST_TRIED)
        .find_map(|(number, cue)| end_of(rest, cue.span.end, text, &cues[number + 1..]))
}

/// Splits at a mark, except between quotation marks.
fn pieces(text: &str, mark: char) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let split = text.split(move |letter| {
        is_quoted ^= letter == '"';
        letter == mark && !is_quoted
    });
    split.map(str::trim).filter(|piece| !piece.is_empty())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_compound_is_a_cue_of_its_vocabulary() {
        let named = |written: &str| BTreeMap::from([("cat".to_owned(), written.to_owned())]);
        let mut vocabularies = Vocabularies::new(named("kitten"));
        let compounds = Compounds::new(&named(r#""small" + "tiger""#), &mut vocabularies);
        let found = compounds.find(&vocabularies, b"a kitten, a small old tiger and a tiger");
        let cats = found.cues.into_iter().filter(|cue| cue.vocabulary == 0).map(|cue| cue.span);
        assert_eq!(Vec::from_iter(cats), [2..8, 12..27]);
    }

    #[test]
    fn terms_meet_in_any_order_and_links_follow_each_other() {
        for (line, text, start) in [
            (r#"cat, "dog, fox""#, "a fox saw kittens", Some(2)),
            (r#"cat, unless "fox""#, "a fox saw kittens", None),
            (r#""red" cat"#, "a red kitten", Some(2)),
            (r#""red" cat"#, "a red old cat", None),
            (r#""red" + cat"#, "red, a red old cat", Some(7)),
            (r#""red" + cat"#, "red, old cat", None),
            (r#""red" > cat|"fox""#, "red, and not so very old fox", Some(0)),
            (r#""red" > cat"#, "the cat is red", None),
            (r#"!"feed" + cat"#, "the feed for a cat", None),
        ] {
            let mut vocabularies = Vocabularies::new(BTreeMap::from([("cat".into(), "cat, kitten".into())]));
            let (meeting, text) = (Meeting::read(line, &mut vocabularies), text.as_bytes());
            assert_eq!(meeting.start(text, &vocabularies.find(text)), start, "{line}");
        }
    }
}
