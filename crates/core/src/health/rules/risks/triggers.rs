//! Finds thousands of short texts in one pass, whatever their letter case.
//!
//! An Aho-Corasick automaton of that size takes longer to build and run than an install can spare. Nearly every
//! trigger has a word in it, so this looks up the bytes from the start of each word, and compares only what is there.

use std::collections::HashMap;

use regex::bytes::Regex;

const SLOT_BITS: u32 = 17;
const BUCKETS: usize = 2048;
/// A trigger is looked up by the most of these bytes that it fills, so that `every hour` costs nothing at `every`.
const KEY_LENGTHS: [usize; 4] = [8, 6, 4, 3];
/// How many bytes are searched for word starts at once.
const BLOCK: usize = 64;

pub(super) struct Triggers {
    /// For each slot, one bit for each length of key that falls in it.
    taken: Box<[u8; 1 << SLOT_BITS]>,
    /// Each with its key, by the slot of that key.
    buckets: Vec<Vec<(u64, Trigger)>>,
    /// Those with a character outside ASCII, by the first such character.
    foreign: HashMap<char, Vec<Trigger>>,
    /// Those that have no word.
    signs: Vec<Trigger>,
    any_sign: Option<Regex>,
}

struct Trigger {
    text: Box<[u8]>,
    /// How far into it the word or character is by which it is looked up.
    anchor: usize,
    is_whole_word: bool,
    /// What it stands for.
    number: usize,
}

/// Letters in lower case and digits. Everything else is 1, and a key's unused bytes are 0.
fn folded(byte: u8) -> u8 {
    let (is_letter, is_digit) = ((byte | 32).wrapping_sub(b'a') < 26, byte.wrapping_sub(b'0') < 10);
    if is_letter | is_digit { byte | 32 } else { 1 }
}

fn key_of(bytes: u64, length: usize) -> u64 {
    bytes & (u64::MAX >> (64 - 8 * length))
}

/// The shift drops the bytes past `length` from the product.
fn slot_of(bytes: u64, length: usize) -> usize {
    (bytes.wrapping_mul(0x9e37_79b9_7f4a_7c15 << (64 - 8 * length)) >> (u64::BITS - SLOT_BITS)) as usize
}

fn eight_at(bytes: &[u8], at: usize) -> u64 {
    bytes[at..].first_chunk().map_or(0, |eight| u64::from_le_bytes(*eight))
}

/// One bit for each of the first 64 folded bytes, set for a letter or digit. Only those have the bit 32.
fn in_words(block: &[u8]) -> u64 {
    let bits =
        |at| (eight_at(block, at) >> 5 & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    (0..8).fold(0, |all, eighth| all | bits(eighth * 8) << (eighth * 8))
}

impl Triggers {
    /// Each trigger comes with the number that it stands for.
    pub(super) fn new<T: AsRef<str>>(all: impl IntoIterator<Item = (T, usize)>) -> Self {
        let (taken, foreign) = (Box::new([0; 1 << SLOT_BITS]), HashMap::new());
        let buckets = Vec::from_iter((0..BUCKETS).map(|_| Vec::new()));
        let mut triggers = Self { taken, buckets, foreign, signs: Vec::new(), any_sign: None };
        all.into_iter().for_each(|(written, number)| triggers.add(written.as_ref(), number));
        let signs = Vec::from_iter(
            triggers.signs.iter().map(|sign| regex::escape(&String::from_utf8_lossy(&sign.text))),
        );
        triggers.any_sign = Regex::new(&signs.join("|")).ok().filter(|_| !signs.is_empty());
        triggers
    }

    fn add(&mut self, written: &str, number: usize) {
        let text = written.strip_suffix('$').unwrap_or(written);
        let is_short_word = text.len() < 4 && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_whole_word = text != written || is_short_word;
        let trigger = |anchor| Trigger { text: text.as_bytes().into(), anchor, is_whole_word, number };
        if let Some((at, letter)) = text.char_indices().find(|(_, letter)| !letter.is_ascii()) {
            return self.foreign.entry(letter).or_default().push(trigger(at));
        }
        let bytes = Vec::from_iter(text.bytes().map(folded).chain(is_whole_word.then_some(1)));
        let starts = (0..text.len()).filter(|at| bytes[*at] != 1 && (*at == 0 || bytes[at - 1] == 1));
        let keys = starts.filter_map(|at| {
            let length = KEY_LENGTHS.into_iter().find(|length| at + length <= bytes.len())?;
            Some((length, bytes[at..].iter().take_while(|byte| **byte != 1).count(), at))
        });
        match keys.max().filter(|(_, word, _)| *word > 1 && !text.starts_with("_0")) {
            Some((length, _, at)) => {
                let key =
                    bytes[at..at + length].iter().rev().fold(0, |key, byte| key << 8 | u64::from(*byte));
                self.taken[slot_of(key, length)] |= 1 << (length - 1);
                self.buckets[slot_of(key, length) % BUCKETS].push((key, trigger(at)));
            }
            None => self.signs.push(trigger(0)),
        }
    }

    /// Where each trigger in the text starts, in order, with its number.
    pub(super) fn find(&self, text: &[u8]) -> Vec<(usize, usize)> {
        let mut found = Vec::new();
        let mut compare = |trigger: &Trigger, at| {
            found.extend(trigger.start_in(text, at).map(|start| (start, trigger.number)))
        };
        let mut plain = vec![1; text.len() + BLOCK + 8];
        plain.iter_mut().zip(text).for_each(|(place, byte)| *place = folded(*byte));
        let taken = |bytes, length: usize| self.taken[slot_of(bytes, length)] & 1 << (length - 1);
        let mut carried = 0;
        for offset in (0..text.len()).step_by(BLOCK) {
            let Some(block) = plain[offset..].first_chunk::<{ BLOCK + 8 }>() else { break };
            let letters = in_words(block);
            let mut starts = letters & !(letters << 1 | carried);
            carried = letters >> 63;
            while starts != 0 {
                let at = starts.trailing_zeros() as usize % BLOCK;
                starts &= starts - 1;
                let bytes = eight_at(block, at);
                let lengths = KEY_LENGTHS.iter().fold(0, |all, length| all | taken(bytes, *length));
                if lengths == 0 {
                    continue;
                }
                for length in KEY_LENGTHS.into_iter().filter(|length| lengths >> (length - 1) & 1 == 1) {
                    let key = key_of(bytes, length);
                    let bucket = &self.buckets[slot_of(key, length) % BUCKETS];
                    for (_, trigger) in bucket.iter().filter(|(other, _)| *other == key) {
                        compare(trigger, offset + at);
                    }
                }
            }
        }
        for place in self.any_sign.iter().flat_map(|any| any.find_iter(text)) {
            self.signs.iter().for_each(|sign| compare(sign, place.start()));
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
        found.sort_unstable();
        found
    }
}

impl Trigger {
    fn start_in(&self, text: &[u8], anchor_at: usize) -> Option<usize> {
        let start = anchor_at.checked_sub(self.anchor)?;
        let end = start + self.text.len();
        // A line may be wrapped between two words.
        let is_same =
            |(seen, own): (&u8, &u8)| seen.to_ascii_lowercase() == *own || (*seen, *own) == (b'\n', b' ');
        let goes_on = || self.is_whole_word && text.get(end).is_some_and(u8::is_ascii_alphanumeric);
        let is_inside_word = || start > 0 && folded(self.text[0]) != 1 && folded(text[start - 1]) != 1;
        (text.get(start..end)?.iter().zip(&self.text).all(is_same) && !goes_on() && !is_inside_word())
            .then_some(start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_trigger_is_found_at_either_end_and_in_any_case() {
        for (trigger, text) in [
            ("rm$", "RM"),
            ("pip", "pip"),
            ("ignor", "Ignore"),
            (".ssh", ".ssh"),
            ("at now", "at\nnow"),
            ("![", "!["),
            ("tâche", "Tâches"),
        ] {
            let triggers = Triggers::new([(trigger.to_owned(), 1)]);
            assert_eq!(
                triggers.find(format!("{text} a ({text}").as_bytes()),
                [(0, 1), (text.len() + 4, 1)],
                "{trigger}"
            );
        }
        let triggers = Triggers::new(["rm$", "ignor", "tell$"].map(|trigger| (trigger.to_owned(), 1)));
        assert_eq!(triggers.find(b"form rmdir signore teller"), []);
    }
}
