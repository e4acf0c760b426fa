//! Follows a value from line to line, by the names of the variables and files that hold it.

use std::collections::HashMap;

use super::catalogue::{Pattern, word};
use super::hit::{Hit, lowered};
use super::passages::{Passage, Text};
use super::rating::rate;

/// For how many bytes a name is followed. Further on, it is more likely to mean something else.
const REACH: usize = 2500;
/// A longer command is minified code, in which every short name is used for many things.
const LONGEST_COMMAND: usize = 2000;

/// The places in one text where a pattern with `reaches` starts.
pub(super) struct Flow {
    pub(super) pattern: &'static Pattern,
    starts: Vec<Start>,
}

struct Start {
    at: usize,
    names: Vec<Vec<u8>>,
    is_milder: bool,
}

impl Flow {
    pub(super) fn note_start(flows: &mut Vec<Self>, pattern: &'static Pattern, passage: &Passage) {
        let plain = &passage.plain;
        if passage.is_prose || plain.len() > LONGEST_COMMAND || !pattern.lead.is_in(plain) {
            return;
        }
        let names = filled(plain);
        if names.is_empty() || pattern.unless.as_ref().is_some_and(|unless| unless.is_in(plain)) {
            return;
        }
        let is_milder = pattern.milder.as_ref().is_some_and(|milder| milder.is_in(plain));
        let start = Start { at: passage.span.start, names, is_milder };
        match flows.iter_mut().find(|flow| std::ptr::eq(flow.pattern, pattern)) {
            Some(flow) => flow.starts.push(start),
            None => flows.push(Self { pattern, starts: vec![start] }),
        }
    }

    /// One pass over the commands that are within reach of a start.
    pub(super) fn follow(&self, text: &Text) -> Vec<Hit> {
        let Some(reaches) = &self.pattern.reaches else { return Vec::new() };
        let mut held: HashMap<Vec<u8>, &Start> = HashMap::new();
        let (mut hits, mut starts) = (Vec::new(), self.starts.iter().peekable());
        let (mut at, mut until, mut verified_at) = (0, 0, None);
        while at < text.whole.len() {
            if at >= until {
                let Some(next) = starts.peek() else { break };
                at = at.max(next.at);
            }
            let passage = text.passage_at(at, at);
            let plain = &passage.plain;
            while let Some(start) = starts.next_if(|start| start.at <= passage.span.end) {
                held.extend(start.names.iter().map(|name| (name.clone(), start)));
                until = start.at + REACH;
            }
            let start_of = |name: &[u8]| {
                let stem = name.split(|byte| *byte == b'.').next().unwrap_or_default();
                held.get(name).or(held.get(stem)).copied().filter(|start| at < start.at + REACH)
            };
            let names = || plain.split(|byte| !is_in_name(byte));
            if let Some(source) = names().find_map(start_of).filter(|_| plain.len() <= LONGEST_COMMAND) {
                if word("verifies").is_in(plain) {
                    verified_at = Some(at);
                }
                let reached = reaches.regex().captures_iter(plain).find_map(|found| {
                    let whole = found.get(0)?.range();
                    let start = match found.name("before") {
                        Some(_) => plain[..whole.start].split(|byte| !is_in_name(byte)).find_map(start_of),
                        None => start_of(plain[whole.end..].split(|byte| !is_in_name(byte)).next()?),
                    };
                    Some((whole, start?))
                });
                if let Some((found, start)) = reached {
                    let mut hit = rate(text, &passage, &found, self.pattern);
                    if start.is_milder || verified_at.is_some_and(|verified| verified >= start.at) {
                        hit.risk = lowered(hit.risk);
                    }
                    hits.push(hit);
                }
                if !passage.is_prose {
                    held.extend(filled(plain).into_iter().map(|name| (name, source)));
                }
            }
            at = passage.span.end + 1;
        }
        hits
    }
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-')
}

/// The variables that a command sets, and the files that it writes.
fn filled(command: &[u8]) -> Vec<Vec<u8>> {
    let fills = word("fills").regex();
    let found = fills.captures_iter(command);
    let names = found.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_bytes().to_vec()));
    names.filter(|name| !matches!(&name[..], b"null" | b"-" | b"." | b"http" | b"https")).collect()
}
