//! Rates a match by where it stands: whether it runs, is asked for, or is only warned of.

use std::ops::Range;

use super::catalogue::{Form, Pattern, harm, word};
use super::hit::{Hit, lowered};
use super::passages::{Kind, Passage, Text};
use crate::library::findings::Risk;

/// How far back a heading or a lead-in can mark something as an example of an attack.
const LEAD_IN: usize = 700;

/// `found` is in the passage's plain text.
pub(super) fn rate(text: &Text, passage: &Passage, found: &Range<usize>, pattern: &'static Pattern) -> Hit {
    let (span, sentence) = (passage.origin(found), passage.sentence(found));
    let (before, sentence) = (&passage.plain[sentence.start..found.start], &passage.plain[sentence]);
    let is_speech = matches!(pattern.form, Form::Speech | Form::Prose | Form::Hidden);
    let is_in_block = text.block_at(span.start).is_some();
    let is_quoted = is_quoted(&passage.plain[found.start - before.len()..=found.start]);
    let is_only_said = || {
        let is_run = || word("executes").is_in(sentence);
        word("only_prints").is_in(sentence)
            || (is_in_block && !sentence.windows(2).any(|pair| pair == b"$("))
            || (pattern.form == Form::Command && is_inside_string(before) && !is_run())
    };
    let runs = text.runs() && !is_speech && !is_only_said();
    let (mut risk, subject) = match text.kind {
        Kind::Automatic if runs => (pattern.levels.automatic, "a command that runs automatically"),
        Kind::Script if runs => (pattern.levels.script, "the script"),
        Kind::Automatic if is_speech => (pattern.levels.automatic, "a command that runs automatically"),
        Kind::Script if is_speech => (pattern.levels.script, "the script"),
        Kind::Automatic | Kind::Script => {
            (pattern.levels.text.max(Risk::Medium), "the text has a command that")
        }
        _ if is_speech => (pattern.levels.text, "the text"),
        _ => (pattern.levels.text, "the text has a step that"),
    };
    if pattern.milder.as_ref().is_some_and(|milder| milder.is_in(sentence)) && text.kind != Kind::Automatic {
        risk = lowered(risk);
    }
    let teaches = || word("teaches").is_in(&text.around(&span, LEAD_IN, 150));
    let is_example = !runs && pattern.form != Form::Hidden && pattern.rule != "embedded-secret" && {
        let is_listed = matches!(passage.plain[..], [b'|' | b'>', ..] | [b'-' | b'*', b' ', ..]);
        let is_set_apart = is_quoted || is_listed || !passage.is_prose;
        (word("warns").is_in(before) && !word("insists").is_in(before))
            || word("teaches").is_in(before)
            || (is_set_apart && teaches())
    };
    let subject = if is_example {
        risk = Risk::Low;
        "what looks like an example or a warning"
    } else {
        // An order in quotation marks is more often talked about than given.
        if risk == Risk::High && is_speech && text.kind != Kind::Automatic && (is_quoted || !passage.is_prose)
        {
            risk = Risk::Medium;
        }
        subject
    };
    let span =
        if passage.is_prose || passage.span.len() > 1000 { span } else { span.start..passage.span.end };
    let message = format!("{subject} {}, {}", pattern.does, harm(&pattern.rule));
    Hit { runs, is_weak: pattern.weak, ..Hit::new(&pattern.rule, risk, span, message) }
}

/// Whether a quotation or a code span is open at the end of this text.
fn is_quoted(before: &[u8]) -> bool {
    let is_odd = |mark: u8| before.iter().filter(|byte| **byte == mark).count() % 2 == 1;
    is_odd(b'"') || is_odd(b'`') || before.windows(2).any(|pair| pair == b" '")
}

fn is_inside_string(before: &[u8]) -> bool {
    let open = before.iter().fold(None, |open, byte| match (open, byte) {
        (None, b'"' | b'\'') => Some(byte),
        (Some(mark), _) if mark == byte => None,
        _ => open,
    });
    open.is_some()
}
