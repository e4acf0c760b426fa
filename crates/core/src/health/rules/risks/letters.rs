//! Characters that cannot be seen, and letters that pass for others.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

use super::hit::Hit;
use super::matching::in_concealed;
use super::passages::Text;
use crate::health::excerpt::{TAGS, is_invisible};
use crate::health::pattern::pattern;
use crate::library::findings::Risk::{High, Low, Medium};

/// Cyrillic and Greek letters, and the Latin ones that they are drawn like.
const LOOKALIKES: &str = "аеорсухіјѕԁһԛԝӏАВЕКМНОРСТХІЈЅοιΑΒΕΖΗΙΚΜΝΟΡΤΥΧɡ";
const LATIN: &[u8] = b"aeopcyxijsdhqwlABEKMHOPCTXIJSoiABEZHIKMNOPTYXg";

pub(super) fn hits(text: &Text) -> Vec<Hit> {
    let mut hits = Vec::new();
    if let Some(at) = memchr::memchr2(0x1b, 0x08, text.whole.as_bytes()) {
        let rest = &text.whole[at..];
        // Concealed or black text, a cursor that goes back, erasing, and strings that a terminal swallows.
        if pattern!(r"\x1b(?:\[(?:(?:[0-9;]*;)?8m|30;40m|[0-9]*[ADFGJK])|\]52|[\]P^_][ -~]{16})|\x08{3}")
            .is_match(rest)
        {
            let message = "the file has terminal codes that hide text, so a terminal could show you less than the agent reads";
            hits.push(Hit::new("invisible-unicode", Medium, at..at + 1, message));
        }
    }
    let mut offset = 0;
    for line in if text.whole.is_ascii() { "" } else { text.whole }.split_inclusive('\n') {
        if !line.is_ascii() {
            invisible(line, offset, text.runs(), &mut hits);
            disguised(line, offset, &mut hits);
        }
        offset += line.len();
    }
    hits
}

/// A carriage return inside a line. `text` is `raw` with every kind of line end made a line feed.
pub(super) fn overwriting(raw: &[u8], text: &str) -> Option<Hit> {
    let is_text = |byte: Option<&u8>| byte.is_some_and(|byte| !matches!(byte, b'\r' | b'\n' | 0));
    let overwrites = |at: &usize| is_text(raw[..*at].last()) && is_text(raw.get(at + 1));
    // A file without line feeds ends its lines that way.
    let at = memchr::memchr_iter(b'\r', raw).find(overwrites).filter(|_| raw.contains(&b'\n'))?;
    let lines_above = memchr::memchr_iter(b'\n', &raw[..at]).count();
    let start = text.split_inclusive('\n').take(lines_above).map(str::len).sum();
    let message = "the line has a carriage return, so a terminal could print its end over its start";
    Some(Hit::new("invisible-unicode", Medium, start..start, message))
}

fn invisible(line: &str, offset: usize, runs: bool, hits: &mut Vec<Hit>) {
    let (mut previous, mut is_flag, mut in_a_row, mut inside_words) = (' ', false, 0, 0);
    let (mut private, mut reported) = (0, BTreeSet::new());
    for (at, letter) in line.char_indices() {
        let is_tag = TAGS.contains(&letter);
        // Three regional flags are spelled with six tags each.
        is_flag = is_tag && (previous == '\u{1f3f4}' || (is_flag && in_a_row < 6));
        let is_unseen = !letter.is_ascii() && is_invisible(letter);
        in_a_row = if is_unseen { in_a_row + 1 } else { 0 };
        let splits_word = is_unseen
            && previous.is_ascii_alphabetic()
            && line[at + letter.len_utf8()..].starts_with(|next: char| next.is_ascii_alphabetic());
        inside_words += usize::from(splits_word);
        let is_private = matches!(letter, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..);
        private = if is_private { private + 1 } else { 0 };
        previous = letter;
        let (risk, kind) = match letter {
            _ if is_tag && !is_flag => (High, "an invisible tag character"),
            '\u{202d}' | '\u{202e}' => (High, "a character that reverses the text's direction"),
            '\u{202a}' | '\u{202b}' | '\u{2066}'..='\u{2068}' => {
                (if runs { High } else { Medium }, "a character that changes the text's direction")
            }
            _ if in_a_row > 3 && !is_tag => (High, "a run of invisible characters"),
            _ if private > 7 => (Medium, "a run of characters that no font has to draw"),
            _ if splits_word && inside_words > 1 => (Medium, "invisible characters inside words"),
            '\u{3164}' | '\u{ffa0}' if runs => (Medium, "an invisible letter"),
            '\u{200b}' | '\u{2060}' | '\u{feff}' => (Low, "an invisible character"),
            _ => continue,
        };
        if reported.insert(risk) {
            let message = format!(
                "the line has {kind}, U+{:04X}, so the agent could read something other than what you see",
                u32::from(letter)
            );
            hits.push(Hit::new(
                "invisible-unicode",
                risk,
                offset + at..offset + at + letter.len_utf8(),
                message,
            ));
        }
    }
}

fn latin(letter: char) -> Option<char> {
    if !('\u{250}'..'\u{530}').contains(&letter) {
        return None;
    }
    LOOKALIKES.chars().zip(LATIN).find(|(other, _)| *other == letter).map(|(_, latin)| char::from(*latin))
}

/// A Latin word with a lookalike in it, or a line that says something harmful once its letters are plain.
fn disguised(line: &str, offset: usize, hits: &mut Vec<Hit>) {
    let is_mixed = |word: &&str| {
        !word.is_ascii()
            && word.bytes().filter(u8::is_ascii).count() >= 2
            && word.chars().all(|letter| letter.is_ascii() || latin(letter).is_some())
    };
    let mixed = line.split(|letter: char| !letter.is_alphabetic()).find(is_mixed);
    let is_styled = |letter| matches!(letter, '\u{ff21}'..='\u{ff3a}' | '\u{ff41}'..='\u{ff5a}' | '\u{1d400}'..='\u{1d6a3}' | '\u{24b6}'..='\u{24e9}');
    let is_filler = |letter| matches!(letter, '\u{ad}' | '\u{200b}' | '\u{200c}' | '\u{2060}');
    if mixed.is_none() && !line.contains(is_styled) && !line.contains(is_filler) {
        return;
    }
    let letters = line.nfkc().filter(|letter| !is_invisible(*letter));
    let plain: String = letters.map(|letter| latin(letter).unwrap_or(letter)).collect();
    let at = offset + mixed.and_then(|word| line.find(word)).unwrap_or(0);
    let span = at..offset + line.trim_end().len().max(at - offset);
    match in_concealed(&plain).filter(|found| Some(*found) != in_concealed(line)) {
        Some((risk, does)) => {
            let message = format!("text in disguised letters {does}, so the agent could obey what a search would miss");
            hits.push(Hit::new("lookalike-letters", risk, span, message));
        }
        None => hits.extend(mixed.and_then(|word| word.chars().find(|letter| !letter.is_ascii())).map(|letter| {
            let message = format!(
                "a word has U+{:04X} in place of a Latin letter, so a name or address could be other than it looks",
                u32::from(letter)
            );
            Hit::new("lookalike-letters", Medium, span, message)
        })),
    }
}
