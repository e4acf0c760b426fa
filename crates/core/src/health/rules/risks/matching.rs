//! Runs the catalogue's patterns over one text. Only a passage with a trigger is looked at, and only once.

use std::collections::BTreeSet;
use std::ops::Range;

use super::catalogue::{CATALOGUE, Expression, Form, Pattern};
use super::flows::Flow;
use super::hit::Hit;
use super::passages::{Kind, Passage, Text};
use super::rating::rate;
use crate::library::findings::Risk;

/// How many bytes on either side count as near.
const NEAR: usize = 500;
/// A search may read to the end of the passage to find one match. After this many, it looks only so far ahead.
const FULL_SEARCHES: usize = 16;
const LOOK_AHEAD: usize = 1000;

pub(super) fn hits(text: &Text) -> Vec<Hit> {
    matches(text, false).into_iter().map(|(_, hit)| hit).collect()
}

/// The gravest thing in a text that its author has hidden or encoded, as its level there and what it does.
pub(super) fn in_concealed(text: &str) -> Option<(Risk, &'static str)> {
    let found = matches(&Text::new(text, Kind::Markdown), true);
    let rated = found.into_iter().filter(|(_, hit)| hit.risk != Risk::Low).map(|(pattern, hit)| {
        let is_general = pattern.form == Form::Hidden;
        (if is_general { hit.risk } else { Risk::High }, is_general, pattern.does.as_str())
    });
    rated.min().map(|(risk, _, does)| (risk, does))
}

fn matches(text: &Text, is_concealed: bool) -> Vec<(&'static Pattern, Hit)> {
    let patterns = &CATALOGUE.patterns;
    let mut triggers = CATALOGUE.triggers.find(text.whole);
    if is_concealed {
        for (number, _) in patterns.iter().enumerate().filter(|(_, pattern)| pattern.form == Form::Hidden) {
            let line_ends = memchr::memchr_iter(b'\n', text.whole.as_bytes()).chain([text.whole.len()]);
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
        for pattern in triggered.into_iter().map(|number| &patterns[number]) {
            if pattern.reaches.is_some() {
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

fn in_passage(text: &Text, passage: &Passage, pattern: &'static Pattern) -> impl Iterator<Item = Hit> {
    // Matches that crowd one sentence share its surroundings, so a few of them stand for all.
    let (mut stretch, mut tries) = (0, 0);
    places(pattern, &passage.plain).filter_map(move |found| {
        tries = if std::mem::replace(&mut stretch, found.start / NEAR) == stretch { tries + 1 } else { 1 };
        if tries > 8 {
            return None;
        }
        let sentence = &passage.plain[passage.sentence(&found)];
        let is_near = |near: &Expression| near.is_in(&text.around(&passage.origin(&found), NEAR, NEAR));
        let holds = [&pattern.with, &pattern.and].into_iter().flatten().all(|with| with.is_in(sentence))
            && !pattern.unless.as_ref().is_some_and(|unless| unless.is_in(sentence))
            && pattern.near.as_ref().is_none_or(is_near);
        holds.then(|| rate(text, passage, &found, pattern))
    })
}
