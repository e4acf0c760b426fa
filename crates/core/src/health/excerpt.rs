//! The line that a risk is about, made safe to show anywhere: nothing in it is invisible, secret or a control code.

use std::fmt::Write;
use std::ops::{Range, RangeInclusive};

use super::pattern::pattern;

/// Invisible copies of ASCII.
pub(super) const TAGS: RangeInclusive<char> = '\u{e0000}'..='\u{e007f}';
/// In characters.
const LIMIT: usize = 240;
/// How many bytes of a long line are shown before the place that matters.
const LEAD: usize = 80;

pub(super) fn is_invisible(letter: char) -> bool {
    (letter.is_control() && !matches!(letter, '\n' | '\t'))
        || matches!(
            letter,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}'..='\u{200f}'
                | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}'
                | '\u{feff}' | '\u{ffa0}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e01ef}'
        )
}

/// The whole lines that some bytes lie on.
pub(super) fn lines_of(text: &str, span: &Range<usize>) -> Range<usize> {
    let (bytes, last) = (text.as_bytes(), span.end.saturating_sub(1).max(span.start));
    let start = memchr::memrchr(b'\n', &bytes[..span.start]).map_or(0, |at| at + 1);
    start..memchr::memchr(b'\n', &bytes[last..]).map_or(bytes.len(), |at| last + at)
}

pub(super) fn of(text: &str, span: &Range<usize>) -> String {
    let lines = lines_of(text, span);
    let mut start = lines.start;
    if lines.len() > LIMIT && span.start - start > LEAD {
        // It starts between two words, so that a secret keeps the beginning by which it is known.
        let from = text.floor_char_boundary(span.start - LEAD);
        let place = text.floor_char_boundary(span.start);
        start = text[from..place].find([' ', ',', ';', '(']).map_or(place, |at| from + at + 1);
    }
    let end = text.floor_char_boundary(lines.end.min(start + 8 * LIMIT));
    let shown = visible(&masked(&text[start..end]));
    let shown = shown.split_whitespace().collect::<Vec<_>>().join(" ");
    let (before, is_cut) = (if start > lines.start { "…" } else { "" }, shown.chars().count() > LIMIT);
    let after = if is_cut || end < lines.end { "…" } else { "" };
    format!("{before}{}{after}", String::from_iter(shown.chars().take(LIMIT)))
}

fn masked(text: &str) -> String {
    let secrets = pattern!(concat!(
        r#"(?i:key|token|secret|passw(?:or)?d)["']? ?[:=] ?["']?([A-Za-z0-9][!#%&*+\--:=?-Z^_a-z~]{7,})|(?i:bearer) ([A-Za-z0-9._+/-]{12,})"#,
        r"|://[A-Za-z0-9._-]*:([!-#%-.0-?A-~]+)@|([A-Za-z0-9+/]{40,}|[A-Za-z0-9+_-]{20,})",
    ));
    let (mut shown, mut done) = (String::new(), 0);
    for found in secrets.captures_iter(text) {
        let Some(value) = found.iter().skip(1).flatten().next() else { continue };
        let has = |kind: fn(&u8) -> bool| value.as_str().bytes().filter(kind).count();
        let (digits, capitals) = (has(u8::is_ascii_digit), has(u8::is_ascii_uppercase));
        // Names, paths and code stay readable.
        let is_random = match found.get(4) {
            Some(_) => {
                digits >= 3
                    || (capitals >= 5 && !value.as_str().contains('_'))
                    || (capitals >= 5 && has(u8::is_ascii_lowercase) >= 5)
            }
            None => found.get(3).is_some() || digits > 0 || capitals >= 5,
        };
        if is_random {
            shown.extend([&text[done..value.start() + if value.len() >= 20 { 4 } else { 0 }], "****"]);
            done = value.end();
        }
    }
    shown + &text[done..]
}

fn visible(text: &str) -> String {
    let (mut shown, mut letters) = (String::new(), text.chars().peekable());
    while let Some(letter) = letters.next() {
        if TAGS.contains(&letter) {
            let run = [letter]
                .into_iter()
                .chain(std::iter::from_fn(|| letters.next_if(|next| TAGS.contains(next))));
            let spelled = run
                .filter_map(|tag| char::from_u32(u32::from(tag) & 0x7f))
                .filter(|letter| !letter.is_control());
            _ = write!(shown, "<invisible: {}>", masked(&String::from_iter(spelled)));
        } else if is_invisible(letter) {
            let more =
                std::iter::from_fn(|| letters.next_if(|next| is_invisible(*next) && !TAGS.contains(next)))
                    .count();
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            _ = write!(shown, "<U+{:04X}{more}>", u32::from(letter));
        } else {
            shown.push(letter);
        }
    }
    shown
}
