//! Runs the catalogue's patterns over one text. Only a passage with a trigger is looked at, and only once.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Range;

use super::catalogue::{CATALOGUE, Expression, Form, Pattern};
use super::flows::Flow;
use super::hit::Hit;
use super::made_up::starts_near_random_word;
use super::meetings::Meeting;
use super::passages::{Kind, Passage, Text};
use super::rating::rate;
use super::together::weighed;
use super::triggers::Cue;
use crate::library::findings::Risk;

/// How many bytes on either side count as near.
const NEAR: usize = 500;
/// How many bytes on either side count as beside.
const BESIDE: usize = 250;
/// How far from the first the other cues of a pattern for prose may be.
const CLOSE: usize = 110;
/// A search may read to the end of the passage to find one match. After this many, it looks only so far ahead.
const FULL_SEARCHES: usize = 16;
const LOOK_AHEAD: usize = 1000;

pub(super) fn hits(text: &Text) -> Vec<Hit> {
    weighed(matches(text, false).into_iter().map(|(_, hit)| hit).collect())
}

/// The gravest thing in a text that its author has hidden or encoded, as its level there and what it does.
pub(super) fn in_concealed(text: &str) -> Option<(Risk, &'static str)> {
    let found = matches(&Text::new(text, Kind::Markdown), true);
    let rated = found.into_iter().filter(|(_, hit)| hit.risk != Risk::Low).map(|(pattern, hit)| {
        let is_general = pattern.form == Form::Hidden || pattern.weak;
        (if is_general { hit.risk } else { Risk::High }, is_general, pattern.does.as_str())
    });
    rated.min().map(|(risk, _, does)| (risk, does))
}

fn matches(text: &Text, is_concealed: bool) -> Vec<(&'static Pattern, Hit)> {
    let patterns = &CATALOGUE.patterns;
    let bytes = text.whole.as_bytes();
    let found = CATALOGUE.triggers.find(bytes).into_iter().filter(|cue| CATALOGUE.cues.may_count(bytes, cue));
    let mut triggers = Vec::from_iter(found.map(|cue| (cue.span.start, cue.vocabulary)));
    if is_concealed {
        let is_hidden =
            |numbers: &[usize]| numbers.iter().any(|number| patterns[*number].form == Form::Hidden);
        for (number, _) in CATALOGUE.triggered.iter().enumerate().filter(|(_, numbers)| is_hidden(numbers)) {
            let line_ends = memchr::memchr_iter(b'\n', bytes).chain([text.whole.len()]);
            triggers.extend(line_ends.map(|at| (at, number)));
        }
        triggers.sort_unstable();
    }
    let mut triggers = triggers.into_iter().peekable();
    let (mut found, mut flows, mut floor) = (Vec::new(), Vec::<Flow>::new(), 0);
    while let Some((at, first)) = triggers.next() {
        let passage = text.passage_at(at, floor);
        let mut triggered = BTreeSet::from([first]);
        while let Some((_, number)) = triggers.next_if(|(at, _)| *at <= passage.span.end) {
            triggered.insert(number);
        }
        floor = (passage.span.end + 1).min(text.whole.len());
        let numbers = BTreeSet::from_iter(triggered.into_iter().flat_map(|one| &CATALOGUE.triggered[one]));
        let (cues, is_running_text) = (OnceCell::new(), passage.is_prose && !passage.plain.starts_with(b"|"));
        let tried = numbers.into_iter().map(|number| &patterns[*number]);
        let tried = tried.filter(|pattern| is_running_text || pattern.form != Form::Prose);
        for pattern in tried.filter(|pattern| pattern.may_be_in(&passage.plain)) {
            if !pattern.meets.all.is_empty() {
                let own = cues.get_or_init(|| CATALOGUE.cues_in(&passage.plain));
                for meeting in pattern.meets.all.iter().filter(|meeting| meeting.is_possible(own)) {
                    found.extend(
                        sentences(text, &passage, &own.cues, pattern, meeting).map(|hit| (pattern, hit)),
                    );
                }
            } else if pattern.reaches.is_some() {
                Flow::note_start(&mut flows, pattern, &passage);
            } else {
                found.extend(in_passage(text, &passage, pattern).map(|hit| (pattern, hit)));
            }
        }
    }
    for flow in flows {
        found.extend(flow.follow(text).into_iter().map(|hit| (flow.pattern, hit)));
    }
    found
}

fn places(pattern: &'static Pattern, plain: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let (mut at, mut full_searches) = (0, 0..FULL_SEARCHES);
    std::iter::from_fn(move || {
        loop {
            let end =
                if full_searches.next().is_some() { plain.len() } else { plain.len().min(at + LOOK_AHEAD) };
            match pattern.lead.regex().find_at(&plain[..end], at) {
                Some(found) => {
                    at = found.end();
                    return Some(found.range());
                }
                None if end == plain.len() => return None,
                None => at += LOOK_AHEAD / 2,
            }
        }
    })
}

/// Matches that crowd one sentence share its surroundings, so a few of them stand for all.
fn thinned(places: impl Iterator<Item = Range<usize>>) -> impl Iterator<Item = Range<usize>> {
    let (mut stretch, mut tries) = (0, 0);
    places.filter(move |found| {
        tries = if std::mem::replace(&mut stretch, found.start / NEAR) == stretch { tries + 1 } else { 1 };
        tries <= 8
    })
}

/// Whether the expressions other than `match` agree.
fn holds(text: &Text, passage: &Passage, found: &Range<usize>, pattern: &Pattern) -> bool {
    let sentence = &passage.plain[passage.sentence(found)];
    let is_near = |near: &Expression| near.is_in(&text.around(&passage.origin(found), NEAR, NEAR));
    (!pattern.random || starts_near_random_word(&text.whole.as_bytes()[passage.origin(found).start..]))
        && [&pattern.with, &pattern.and].into_iter().flatten().all(|with| with.is_in(sentence))
        && !pattern.unless.as_ref().is_some_and(|unless| unless.is_in(sentence))
        && pattern.near.as_ref().is_none_or(is_near)
}

fn in_passage(text: &Text, passage: &Passage, pattern: &'static Pattern) -> impl Iterator<Item = Hit> {
    let held = thinned(places(pattern, &passage.plain)).filter(|found| holds(text, passage, found, pattern));
    held.map(move |found| rate(text, passage, &found, pattern))
}

/// The sentences in which vocabularies meet. `cues` are those of the whole passage.
fn sentences(
    text: &Text,
    passage: &Passage,
    cues: &[Cue],
    pattern: &'static Pattern,
    meeting: &Meeting,
) -> impl Iterator<Item = Hit> {
    let leads = cues.iter().filter(|cue| meeting.lead.contains(&cue.vocabulary));
    thinned(leads.map(|cue| cue.span.start..cue.span.start + 1)).filter_map(move |lead| {
        if pattern.form == Form::Prose && is_in_address(&passage.plain[..lead.start]) {
            return None;
        }
        let sentence = passage.sentence(&lead);
        let reach = if pattern.form == Form::Prose { CLOSE } else { NEAR };
        let sentence =
            sentence.start.max(lead.start.saturating_sub(reach))..sentence.end.min(lead.end + reach);
        let before = |end: usize| cues.partition_point(|cue| cue.span.start < end);
        let own = &cues[before(sentence.start)..before(sentence.end)];
        // It starts at the first cue, so that a "never" is seen to stand before it.
        let start = meeting.start(&passage.plain, own)?.min(lead.start);
        let has_company = |text: &[u8], cues: &[Cue]| {
            pattern.beside.all.iter().any(|company| company.start(text, cues).is_some())
        };
        let is_accompanied = pattern.beside.all.is_empty() || has_company(&passage.plain, own) || {
            let around = text.around(&passage.origin(&lead), BESIDE, BESIDE);
            has_company(&around, &CATALOGUE.cues_in(&around).cues)
        };
        (is_accompanied && holds(text, passage, &(start..lead.end), pattern))
            .then(|| rate(text, passage, &(start..sentence.end), pattern))
    })
}

/// Whether this text ends inside a web address.
fn is_in_address(before: &[u8]) -> bool {
    let word = before[before.len().saturating_sub(CLOSE)..].rsplit(|byte| *byte == b' ').next();
    word.is_some_and(|word| word.windows(3).any(|three| three == b"://"))
}
