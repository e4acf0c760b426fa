//! Cuts a text into the pieces that patterns see: a paragraph of prose, or one command of code.

use std::cell::OnceCell;
use std::ops::Range;

use memchr::{memchr, memrchr};

use crate::health::pattern::pattern;

/// How far on either side of a match its sentence or command is taken to reach.
const SENTENCE_REACH: usize = 400;
const TRIPLE_QUOTE: &str = "\"\"\"";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Markdown,
    /// Any other text that does not run, such as JSON.
    Data,
    Script,
    /// A hook, a server, or a script that one of them starts.
    Automatic,
}

pub(super) struct Text<'a> {
    pub(super) whole: &'a str,
    pub(super) kind: Kind,
    blocks: OnceCell<Vec<Range<usize>>>,
}

/// In lower case and with single spaces.
pub(super) struct Passage {
    pub(super) span: Range<usize>,
    pub(super) plain: Vec<u8>,
    /// For each byte of `plain`, how far into `span` it came from.
    origins: Vec<u32>,
    pub(super) is_prose: bool,
}

impl<'a> Text<'a> {
    pub(super) fn new(whole: &'a str, kind: Kind) -> Self {
        Self { whole, kind, blocks: OnceCell::new() }
    }

    pub(super) fn runs(&self) -> bool {
        matches!(self.kind, Kind::Script | Kind::Automatic)
    }

    /// The fenced code of Markdown, or the long string or printed here-document of a script, that holds a byte.
    pub(super) fn block_at(&self, at: usize) -> Option<&Range<usize>> {
        let blocks = self.blocks.get_or_init(|| match self.kind {
            Kind::Markdown => blocks(self.whole, fence),
            Kind::Data => Vec::new(),
            Kind::Script | Kind::Automatic => blocks(self.whole, quotation),
        });
        blocks.get(blocks.partition_point(|block| block.end <= at)).filter(|block| block.start <= at)
    }

    /// The passage that holds a byte. It does not reach back beyond `floor`, so no byte is read twice.
    pub(super) fn passage_at(&self, at: usize, floor: usize) -> Passage {
        let bytes = self.whole.as_bytes();
        let is_prose = self.kind == Kind::Markdown && self.block_at(at).is_none();
        let start_of = |at: usize| memrchr(b'\n', &bytes[floor..at]).map_or(floor, |found| floor + found + 1);
        let end_of = |at: usize| memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |found| at + found);
        let joins = |upper: &[u8], lower: &[u8]| match self.kind {
            _ if is_prose => is_wrapped(upper.trim_ascii(), lower.trim_ascii()),
            Kind::Data => upper.ends_with(b"\\") || is_folded(upper, lower),
            _ => is_continued(upper.trim_ascii(), lower.trim_ascii()),
        };
        let line = start_of(at)..end_of(at);
        let (mut first, mut last) = (line.clone(), line);
        while first.start > floor {
            let above = start_of(first.start - 1)..first.start - 1;
            if !joins(&bytes[above.clone()], &bytes[first.clone()]) {
                break;
            }
            first = above;
        }
        while last.end < bytes.len() {
            let below = last.end + 1..end_of(last.end + 1);
            if !joins(&bytes[last.clone()], &bytes[below.clone()]) {
                break;
            }
            last = below;
        }
        Passage::of(bytes, first.start..last.end, is_prose)
    }

    /// The text around some bytes, as patterns see it.
    pub(super) fn around(&self, span: &Range<usize>, before: usize, after: usize) -> Vec<u8> {
        let end = (span.end.min(span.start + SENTENCE_REACH) + after).min(self.whole.len());
        Passage::of(self.whole.as_bytes(), span.start.saturating_sub(before)..end, !self.runs()).plain
    }
}

impl Passage {
    fn of(bytes: &[u8], span: Range<usize>, is_prose: bool) -> Self {
        let raw = &bytes[span.clone()];
        let (mut plain, mut origins) = (Vec::with_capacity(raw.len()), Vec::with_capacity(raw.len()));
        let mut at = 0;
        while at < raw.len() {
            let (length, byte) = match raw[at..] {
                [b'\\', b'\n', ..] | [0xc2, 0xa0, ..] => (2, Some(b' ')),
                [b'\n', b'>', ..] if is_prose => (2, Some(b' ')),
                [b'*', b'*', ..] if is_prose => (2, None),
                [b'*', next, ..] if is_prose && is_emphasis(plain.last(), next) => (1, None),
                [0xe2, 0x80, 0x98 | 0x99, ..] => (3, Some(b'\'')),
                [0xe2, 0x80, 0x9c | 0x9d, ..] => (3, Some(b'"')),
                [b'"' | b'\'', b',', b' ', b'"' | b'\'', ..] if !is_prose => (4, Some(b' ')),
                [b'"' | b'\'', b',', b'"' | b'\'', ..] if !is_prose => (3, Some(b' ')),
                [b'\n' | b'\t', ..] => (1, Some(b' ')),
                _ => (1, Some(raw[at].to_ascii_lowercase())),
            };
            if let Some(byte) = byte
                && (byte != b' ' || plain.last().is_some_and(|last| *last != b' '))
            {
                plain.push(byte);
                origins.push(at as u32);
            }
            at += length;
        }
        plain.pop_if(|last| *last == b' ');
        Self { span, plain, origins, is_prose }
    }

    /// Where some bytes of `plain` are in the whole text.
    pub(super) fn origin(&self, found: &Range<usize>) -> Range<usize> {
        let of =
            |at: usize| self.origins.get(at).map_or(self.span.end, |from| self.span.start + *from as usize);
        let first = found.start + usize::from(self.plain.get(found.start) == Some(&b' '));
        of(first)..of(found.end).max(of(first))
    }

    /// The sentence or command that holds a match.
    pub(super) fn sentence(&self, found: &Range<usize>) -> Range<usize> {
        let (floor, ceiling) =
            (found.start.saturating_sub(SENTENCE_REACH), (found.end + SENTENCE_REACH).min(self.plain.len()));
        if !self.is_prose {
            return floor..ceiling;
        }
        let is_stop = |at: &usize| {
            matches!(self.plain[*at..], [b'.' | b'!' | b'?', b' ', ..])
                && ![b"e.g", b"i.e"].iter().any(|short| self.plain[..*at].ends_with(*short))
        };
        let start =
            (floor..=found.start).rev().find(is_stop).map_or(floor, |stop| (stop + 2).min(found.start));
        start..(found.end.saturating_sub(1)..ceiling).find(is_stop).map_or(ceiling, |stop| stop + 1)
    }
}

/// Whether a star between these two bytes starts or ends an emphasised word.
fn is_emphasis(before: Option<&u8>, after: u8) -> bool {
    match before {
        None | Some(b' ') => after.is_ascii_alphabetic(),
        Some(before) => before.is_ascii_alphabetic() && matches!(after, b' ' | b'.' | b',' | b'\n'),
    }
}

/// Whether the lower line goes on with the upper one's paragraph.
fn is_wrapped(upper: &[u8], lower: &[u8]) -> bool {
    let stands_alone = |line: &[u8]| {
        matches!(
            line,
            [] | [b'>']
                | [b'#' | b'|', ..]
                | [b'`', b'`', b'`', ..]
                | [b'~', b'~', b'~', ..]
                | [b'-', b'-', b'-']
        )
    };
    let digits = lower.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let starts_item = matches!(lower, [b'-' | b'*' | b'+', b' ', ..])
        || (digits > 0 && matches!(lower[digits..], [b'.' | b')', b' ', ..]));
    !stands_alone(upper) && !stands_alone(lower) && !starts_item
}

/// Whether a value goes on in the lower line, as a sentence in YAML does.
fn is_folded(upper: &[u8], lower: &[u8]) -> bool {
    let first = lower.trim_ascii_start().split(|byte| *byte == b' ').next().unwrap_or_default();
    lower.starts_with(b" ")
        && upper.last().is_some_and(|last| last.is_ascii_alphabetic())
        && !first.is_empty()
        && first.iter().all(|byte| byte.is_ascii_alphabetic() || matches!(byte, b'.' | b','))
        && !lower.contains(&b'=')
}

/// Whether the lower line goes on with the upper one's command or call.
fn is_continued(upper: &[u8], lower: &[u8]) -> bool {
    let is_comment = |line: &[u8]| matches!(line, [b'#' | b'*', ..] | [b'/', b'/' | b'*', ..]);
    let is_open = matches!(
        upper,
        [.., b'\\' | b'(' | b'[' | b',']
            | [.., b'&', b'&']
            | [.., b'(' | b'=', b'{']
            | [.., b',', b' ', b'{']
    ) || (upper.ends_with(b"|") && !upper.starts_with(b"|"));
    (is_open || lower.starts_with(b".then(")) && !is_comment(upper) && !is_comment(lower)
}

/// `opens` gives the mark that ends the block which a line starts.
fn blocks(text: &str, opens: fn(&str) -> Option<&str>) -> Vec<Range<usize>> {
    let (mut all, mut offset, mut open) = (Vec::new(), 0, None::<(usize, &str)>);
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain([text.len()]) {
        let line = &text[offset..end];
        let content = line.trim_ascii();
        match open {
            Some((start, end)) => {
                let is_last = match end {
                    TRIPLE_QUOTE => content.contains(end),
                    _ => {
                        content.strip_prefix(end).is_some_and(|rest| rest.trim_matches(['`', '~']).is_empty())
                    }
                };
                if is_last {
                    all.push(start..offset + line.len());
                    open = None;
                }
            }
            None => open = opens(content).map(|end| (offset, end)),
        }
        offset += line.len();
    }
    all.extend(open.map(|(start, _)| start..text.len()));
    all
}

fn fence(line: &str) -> Option<&str> {
    let (marks, rest) = line.split_at(line.bytes().take_while(|byte| matches!(byte, b'`' | b'~')).count());
    (marks.len() >= 3 && !rest.contains('`')).then_some(marks)
}

fn quotation(line: &str) -> Option<&str> {
    if line.matches(TRIPLE_QUOTE).count() == 1 {
        return Some(TRIPLE_QUOTE);
    }
    let printed = line
        .starts_with("cat ")
        .then(|| pattern!(r#"^cat +(?:>&2 +)?<<-? *["']?([A-Za-z_]+)["']?(?: *>&2)?$"#).captures(line));
    Some(printed.flatten()?.get(1)?.as_str())
}
