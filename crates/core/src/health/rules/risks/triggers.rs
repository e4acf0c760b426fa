//! Finds thousands of short texts in one pass, whatever their letter case.
//!
//! An Aho-Corasick automaton of that size takes longer to build and run than an install can spare. Nearly every
//! trigger has a word in it, so this looks up the bytes from the start of each word, and compares only what is there.

use std::collections::HashMap;
use std::ops::Range;

const SLOT_BITS: u32 = 16;
/// How many slots share one run of entries.
const SLOTS_IN_BUCKET: usize = 8;
/// A trigger is looked up by the most of these bytes that it fills, so that `every hour` costs nothing at `every`.
const KEY_LENGTHS: [usize; 4] = [8, 6, 4, 3];
/// How many bytes are searched for word starts at once.
const BLOCK: usize = 64;
/// How many folded bytes are compared on either side of a key before the trigger itself is.
const MARGIN: usize = 8;

/// A phrase in a text.
pub(super) struct Cue {
    pub(super) span: Range<usize>,
    pub(super) vocabulary: usize,
}

pub(super) struct Triggers {
    /// The texts of all triggers.
    texts: Vec<u8>,
    /// For each slot, one bit for each length of key that falls in it.
    taken: Box<[u8; 1 << SLOT_BITS]>,
    /// In the order of their slots.
    entries: Vec<Entry>,
    /// Where each bucket starts in `entries`.
    buckets: Vec<u32>,
    /// Those with a character outside ASCII, by the first such character.
    foreign: HashMap<char, Vec<Trigger>>,
    /// Those that have no word, by their first sign.
    signs: Vec<Vec<Trigger>>,
}

struct Entry {
    /// The folded bytes before the anchor, at it and after those, with 0 where the trigger has none.
    window: [u64; 3],
    slot: u16,
    key_length: u8,
    trigger: Trigger,
}

struct Trigger {
    text: Range<u32>,
    /// How far into it the word or character is by which it is looked up.
    anchor: u16,
    is_whole_word: bool,
    /// What it stands for.
    number: u16,
}

/// Letters in lower case and digits. Everything else is 1, and a key's unused bytes are 0.
fn folded(byte: u8) -> u8 {
    let (is_letter, is_digit) = ((byte | 32).wrapping_sub(b'a') < 26, byte.wrapping_sub(b'0') < 10);
    if is_letter | is_digit { byte | 32 } else { 1 }
}

/// The shift drops the bytes past `length` from the product.
fn slot_of(bytes: u64, length: usize) -> usize {
    (bytes.wrapping_mul(0x9e37_79b9_7f4a_7c15 << (64 - 8 * length)) >> (u64::BITS - SLOT_BITS)) as usize
}

fn eight_at(bytes: &[u8], at: usize) -> u64 {
    bytes[at..].first_chunk().map_or(0, |eight| u64::from_le_bytes(*eight))
}

/// One bit for each of the first 64 folded bytes, set for a letter or digit. Only those have the bit 32.
fn in_words(block: &[u8; BLOCK + 8]) -> u64 {
    let bits =
        |at| (eight_at(block, at) >> 5 & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    (0..8).fold(0, |all, eighth| all | bits(eighth * 8) << (eighth * 8))
}

/// Whether the folded bytes are the wanted ones wherever those are not 0.
fn fits(seen: u64, wanted: u64) -> bool {
    let used = ((wanted | wanted >> 5) & 0x0101_0101_0101_0101) * 0xff;
    seen & used == wanted
}

impl Triggers {
    /// `list` adds each trigger with the number that it stands for.
    pub(super) fn new(list: impl FnOnce(&mut dyn FnMut(&str, usize))) -> Self {
        let mut all = Self {
            texts: Vec::new(),
            taken: Box::new([0; 1 << SLOT_BITS]),
            entries: Vec::new(),
            buckets: Vec::new(),
            foreign: HashMap::new(),
            signs: Vec::from_iter((0..128).map(|_| Vec::new())),
        };
        let mut bytes = Vec::new();
        list(&mut |written, number| all.add(written, number, &mut bytes));
        all.entries.sort_unstable_by_key(|entry| entry.slot);
        all.entries.shrink_to_fit();
        let mut start = 0;
        for first in (0..=1 << SLOT_BITS).step_by(SLOTS_IN_BUCKET) {
            start += all.entries[start..].iter().take_while(|entry| usize::from(entry.slot) < first).count();
            all.buckets.push(start as u32);
        }
        all
    }

    /// `bytes` is room to work in.
    fn add(&mut self, written: &str, number: usize, bytes: &mut Vec<u8>) {
        let text = written.strip_suffix('$').unwrap_or(written);
        let is_short_word = text.len() < 4 && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_whole_word = text.len() < written.len() || is_short_word;
        let place = self.texts.len() as u32..(self.texts.len() + text.len()) as u32;
        self.texts.extend(text.bytes());
        let trigger =
            |at: usize| Trigger { text: place, anchor: at as u16, is_whole_word, number: number as u16 };
        if let Some((at, letter)) = text.char_indices().find(|(_, letter)| !letter.is_ascii()) {
            return self.foreign.entry(letter).or_default().push(trigger(at));
        }
        bytes.clear();
        bytes.extend(
            [0; MARGIN].into_iter().chain(text.bytes().map(folded)).chain(is_whole_word.then_some(1)),
        );
        let starts = (MARGIN..MARGIN + text.len()).filter(|at| bytes[*at] > 1 && bytes[at - 1] <= 1);
        let keys = starts.filter_map(|at| {
            let length = KEY_LENGTHS.into_iter().find(|length| at + length <= bytes.len())?;
            Some((length, bytes[at..].iter().take_while(|byte| **byte != 1).count(), at))
        });
        match keys.max() {
            Some((length, _, at)) => {
                bytes.extend([0; 2 * MARGIN]);
                let window = [at - MARGIN, at, at + MARGIN].map(|from| eight_at(bytes, from));
                let slot = slot_of(window[1], length);
                self.taken[slot] |= 1 << (length - 1);
                let (slot, key_length) = (slot as u16, length as u8);
                self.entries.push(Entry { window, slot, key_length, trigger: trigger(at - MARGIN) });
            }
            None => {
                let at = text.bytes().position(|byte| byte.is_ascii_punctuation());
                debug_assert!(at.is_some(), "`{text}` is too short to be looked up");
                let at = at.unwrap_or(0);
                self.signs[usize::from(text.as_bytes()[at])].push(trigger(at));
            }
        }
    }

    /// The triggers in the text, in order, each with its number.
    pub(super) fn find(&self, text: &[u8]) -> Vec<Cue> {
        let mut found = Vec::new();
        let mut compare = |trigger: &Trigger, at| {
            let span = trigger.span_in(&self.texts, text, at);
            found.extend(span.map(|span| Cue { span, vocabulary: trigger.number.into() }))
        };
        let mut plain = vec![1; MARGIN + text.len() + BLOCK + 2 * MARGIN];
        plain[MARGIN..].iter_mut().zip(text).for_each(|(place, byte)| *place = folded(*byte));
        let mut carried = 0;
        for (offset, own) in (0..).step_by(BLOCK).zip(text.chunks(BLOCK)) {
            let Some(block) = plain[MARGIN + offset..].first_chunk() else { break };
            let letters = in_words(block);
            for at in ones(self.with_taken_slot(block, letters & !(letters << 1 | carried))) {
                self.fitting(&plain[offset + at..], |trigger| compare(trigger, offset + at));
            }
            carried = letters >> 63;
            for at in ones(signs_among(own)) {
                self.signs[usize::from(own[at] & 127)].iter().for_each(|sign| compare(sign, offset + at));
            }
        }
        if !text.is_ascii() {
            let mut offset = 0;
            for chunk in text.utf8_chunks() {
                for (at, letter) in chunk.valid().char_indices().filter(|(_, letter)| !letter.is_ascii()) {
                    self.foreign.get(&letter).into_iter().flatten().for_each(|one| compare(one, offset + at));
                }
                offset += chunk.valid().len() + chunk.invalid().len();
            }
        }
        found.sort_by_key(|cue| cue.span.start);
        found
    }

    fn is_taken(&self, bytes: u64, length: usize) -> u8 {
        self.taken[slot_of(bytes, length)] & 1 << (length - 1)
    }

    /// Nearly all the time goes here, so it has no branch that depends on a word.
    fn with_taken_slot(&self, block: &[u8; BLOCK + 8], starts: u64) -> u64 {
        ones(starts).fold(0, |all, at| {
            let bytes = eight_at(block, at);
            let lengths = KEY_LENGTHS.iter().fold(0, |all, length| all | self.is_taken(bytes, *length));
            all | u64::from(lengths != 0) << at
        })
    }

    /// The triggers that fit the word which starts after the margin of these folded bytes.
    fn fitting(&self, plain: &[u8], mut take: impl FnMut(&Trigger)) {
        let [before, key, after] = [0, MARGIN, 2 * MARGIN].map(|from| eight_at(plain, from));
        let lengths = KEY_LENGTHS.iter().fold(0, |all, length| all | self.is_taken(key, *length));
        for length in ones(lengths.into()).map(|bit| bit + 1) {
            let bucket = slot_of(key, length) / SLOTS_IN_BUCKET;
            for entry in &self.entries[self.buckets[bucket] as usize..self.buckets[bucket + 1] as usize] {
                let [one, two, three] = entry.window;
                if fits(before, one)
                    & fits(key, two)
                    & fits(after, three)
                    & (usize::from(entry.key_length) == length)
                {
                    take(&entry.trigger);
                }
            }
        }
    }
}

/// The places of the bits that are set.
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (bits != 0).then(|| bits.trailing_zeros() as usize % BLOCK)?;
        bits &= bits - 1;
        Some(at)
    })
}

/// One bit for each byte that is neither part of a word nor a space.
fn signs_among(text: &[u8]) -> u64 {
    let mut marks = [0; BLOCK + 8];
    marks
        .iter_mut()
        .zip(text)
        .for_each(|(mark, byte)| *mark = u8::from((folded(*byte) == 1) & (*byte > b' ')) << 5);
    in_words(&marks)
}

impl Trigger {
    fn span_in(&self, texts: &[u8], text: &[u8], anchor_at: usize) -> Option<Range<usize>> {
        let own = &texts[self.text.start as usize..self.text.end as usize];
        let start = anchor_at.checked_sub(self.anchor.into())?;
        let end = start + own.len();
        // A line may be wrapped between two words.
        let is_same =
            |(seen, own): (&u8, &u8)| seen.to_ascii_lowercase() == *own || (*seen, *own) == (b'\n', b' ');
        let goes_on = || self.is_whole_word && text.get(end).is_some_and(u8::is_ascii_alphanumeric);
        let is_inside_word = || start > 0 && folded(own[0]) != 1 && folded(text[start - 1]) != 1;
        (text.get(start..end)?.iter().zip(own).all(is_same) && !goes_on() && !is_inside_word())
            .then_some(start..end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn starts(triggers: &[&str], text: &str) -> Vec<usize> {
        let triggers = Triggers::new(|add| triggers.iter().for_each(|trigger| add(trigger, 1)));
        triggers.find(text.as_bytes()).iter().map(|cue| cue.span.start).collect()
    }

    #[test]
    fn every_form_of_trigger_is_found_at_either_end_and_in_any_case() {
        for (trigger, text) in [
            ("rm$", "RM"),
            ("pip", "pip"),
            ("ignor", "Ignore"),
            (".ssh", ".ssh"),
            ("at now", "at\nnow"),
            ("![", "!["),
            ("_0x", "_0x1f"),
            ("as a yes$", "as a yes"),
            ("without reading the rest", "without reading the rest"),
            ("tâche", "Tâches"),
        ] {
            assert_eq!(starts(&[trigger], &format!("{text} a ({text}")), [0, text.len() + 4], "{trigger}");
            for at in 50..70 {
                assert_eq!(starts(&[trigger], &(" ".repeat(at) + text)), [at], "{trigger}");
            }
        }
        assert_eq!(starts(&["rm$", "ignor", "tell$"], "form rmdir signore teller"), [0; 0]);
    }
}
