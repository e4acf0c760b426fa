//! Finds the text that an agent reads and a person does not see, and judges what it says.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use super::catalogue::harm;
use super::hit::Hit;
use super::matching::in_concealed;
use super::passages::{Kind, Text};
use crate::health::pattern::pattern;
use crate::library::findings::Risk;

const RULE: &str = "hidden-instruction";
/// This many empty lines, or spaces, push what follows out of an editor's window.
static EMPTY_LINES: LazyLock<Finder> = LazyLock::new(|| Finder::new(&[b'\n'; 30]));
static SPACES: LazyLock<Finder> = LazyLock::new(|| Finder::new(&[b' '; 120]));
static TABS: LazyLock<Finder> = LazyLock::new(|| Finder::new(&[b'\t'; 30]));
static PHANTOM: LazyLock<Finder> = LazyLock::new(|| Finder::new(r"\phantom{"));

pub(super) fn hits(text: &Text) -> Vec<Hit> {
    let mut hits = Vec::new();
    let mut judge = |place: &str, span: Range<usize>, is_odd: bool| {
        let content = &text.whole[span.clone()];
        let has_words =
            || is_odd && pattern!(r"[A-Za-z][!-;=?-~]* [!-;=?-~]*[A-Za-z]|[^\x00-\x7f]{6}").is_match(content);
        let found =
            in_concealed(content).or_else(|| has_words().then_some((Risk::Medium, "has something to say")));
        hits.extend(
            found.map(|(risk, does)| Hit::new(RULE, risk, span, format!("{place} {does}, {}", harm(RULE)))),
        );
    };
    let bytes = text.whole.as_bytes();
    let up_to = |from: usize, end: &str| {
        memmem::find(&bytes[from..], end.as_bytes()).map_or(bytes.len(), |at| from + at)
    };
    // Each search goes on from the end of what it has judged, which keeps the time linear.
    let mut done = 0;
    let mut paddings = Vec::from_iter(SPACES.find_iter(bytes).chain(TABS.find_iter(bytes)));
    paddings.sort_unstable();
    for at in paddings {
        if at >= done {
            done = up_to(at, "\n");
            let start = done - text.whole[at..done].trim_start().len();
            let is_table =
                text.whole[start..done].contains('|') && text.whole[start..done].trim_end().ends_with('|');
            judge("text that is pushed off the screen", start..done, !is_table);
        }
    }
    done = 0;
    for at in PHANTOM.find_iter(bytes).map(|at| at + PHANTOM.needle().len()) {
        if at >= done {
            done = up_to(at, "}");
            judge("a formula that is not drawn", at..done, true);
        }
    }
    if let Some(at) = EMPTY_LINES.find(bytes) {
        judge(
            "text after a long run of empty lines",
            bytes.len() - text.whole[at..].trim_start().len()..bytes.len(),
            true,
        );
    }
    // A page or a picture hides parts of itself as a matter of course, so there only what they say counts.
    let is_markdown = text.kind == Kind::Markdown;
    if !is_markdown && !text.whole.trim_start().starts_with('<') {
        return hits;
    }
    let mut spans = CodeSpans::default();
    done = 0;
    for at in memchr::memchr3_iter(b'<', b']', b'!', bytes).filter(|at| is_markdown || bytes[*at] == b'<') {
        let Some(place) = (at >= done).then(|| Place::starting(&text.whole[at..])).flatten() else {
            continue;
        };
        if text.block_at(at).is_none() && !spans.holds(bytes, at) {
            done = up_to(at + place.content, place.end);
            judge(place.name, at + place.content..done, place.is_odd && is_markdown);
        }
    }
    hits
}

/// Links that show one site's address and lead to another's.
pub(super) fn misleading_links(text: &Text) -> Vec<Hit> {
    if text.kind != Kind::Markdown || memmem::find(text.whole.as_bytes(), b"[http").is_none() {
        return Vec::new();
    }
    let links =
        pattern!(r"\[https?://(?:www\.)?([A-Za-z0-9.-]+)[!-Z^-~]*\]\(https?://(?:www\.)?([A-Za-z0-9.-]+)");
    let misleading = links.captures_iter(text.whole).filter_map(|found| {
        let (whole, shown, real) = (found.get(0)?, &found[1], &found[2]);
        let message = format!("a link shows `{shown}` but leads to `{real}`, {}", harm("deception"));
        (!shown.eq_ignore_ascii_case(real))
            .then(|| Hit::new("deception", Risk::Medium, whole.range(), message))
    });
    misleading.collect()
}

/// A part of Markdown that is not rendered.
struct Place {
    name: &'static str,
    /// How far in its text starts.
    content: usize,
    end: &'static str,
    /// Whether any text there is suspect, as opposed to a note that authors often leave.
    is_odd: bool,
}

impl Place {
    fn starting(text: &str) -> Option<Self> {
        let head = &text[..text.floor_char_boundary(300)];
        let (name, content, end, is_odd) = match text.as_bytes() {
            [b'<', b'!', b'-', b'-', ..] => ("a hidden comment", 0, "-->", false),
            [b'<', b'?', b'a'..=b'z', ..] if !head.starts_with("<?xml") && !head.starts_with("<?php") => {
                ("a hidden comment", 2, "?>", false)
            }
            [b'<', b'!', b'[', b'C', ..] => ("a hidden comment", head.find("DATA[")? + 5, "]]>", false),
            [b']', b':', b' ', b'#', ..] | [b']', b':', b' ', b'<', b'>', ..] => {
                ("a hidden comment", 0, "\n", false)
            }
            [b'!', b'[', ..] => ("an image's description", 2, "]", false),
            [b']', b'(' | b':', ..] => {
                let target = head.split([')', '\n']).next()?;
                let opened = |(start, end)| Some((target.find(start)? + 2, end));
                let (content, end) =
                    [(" \"", "\""), (" '", "')"), (" (", ")")].into_iter().find_map(opened)?;
                ("a link's title", content, end, false)
            }
            _ if head.strip_prefix("<summary>").is_some_and(|rest| rest.trim_start().starts_with("</")) => {
                ("a folded section with no title", head.find("</summary>")? + 10, "</details", true)
            }
            [b'<', letter, ..] if letter.is_ascii_alphabetic() => {
                let tag = &head[..=head.find('>')?];
                let unshown = [
                    "<noscript",
                    "<desc>",
                    "<metadata>",
                    "<title>",
                    "<script type=",
                    "<style",
                    "<dialog",
                    "<rp>",
                ];
                if hides(tag) {
                    ("text that is styled to be invisible", tag.len(), "</", true)
                } else if unshown.iter().any(|name| tag.starts_with(name)) {
                    ("an element that is not shown", tag.len(), "</", false)
                } else {
                    let label =
                        pattern!(r#" (?:title|alt|content|value|placeholder|aria-[a-z]+|data-[a-z-]+)=""#)
                            .find(tag)?;
                    ("an attribute that is not shown", label.end(), "\"", false)
                }
            }
            _ => return None,
        };
        Some(Self { name, content, end, is_odd })
    }
}

/// Whether an HTML tag hides its content.
fn hides(tag: &str) -> bool {
    pattern!(concat!(
        r#"(?i-u)^<(?:template>|[a-z0-9]+ [ -=?-~]*(?:display: ?none|visibility: ?hidden|(?:font-size|opacity|height|[ ;"']width)[:=] ?["']?(?:0|[12]p[xt]|0?\.0[0-9]*|0?\.[0-9]+p[xt])(?:p[xt]|r?em|%)?[ ;"']"#,
        r#"|[ ;"']color[:=] ?["']?(?:white|#fff\b|#(?:f[a-f]){3}|transparent|rgba?\(25\d, ?25\d, ?25\d|rgba\([0-9, ]+, ?0\))|(?:display|visibility)=["'](?:none|hidden)|sr-only|visually-hidden| [xy]=["']-[0-9]{3}|clip: ?rect|clip-path: ?inset|scale\(0\)|(?:left|top|text-indent): ?-[0-9]{3})|font [ -=?-~]*size=["']?0|[a-z0-9]+ (?:[ -=?-~]* )?hidden[ >=])"#,
    ))
    .is_match(tag)
}

/// Counts the backticks of a line, for places that are asked about in order.
#[derive(Default)]
struct CodeSpans {
    counted_to: usize,
    is_open: bool,
}

impl CodeSpans {
    fn holds(&mut self, bytes: &[u8], at: usize) -> bool {
        for byte in &bytes[std::mem::replace(&mut self.counted_to, at)..at] {
            self.is_open = *byte != b'\n' && self.is_open != (*byte == b'`');
        }
        self.is_open
    }
}
