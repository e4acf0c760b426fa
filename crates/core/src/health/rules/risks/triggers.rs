//! Finds a thousand short texts in one pass, whatever their letter case.
//!
//! An Aho-Corasick automaton of that size takes longer to build and run than an install can spare. Nearly every
//! trigger has a word in it, so this looks up how each word of the text begins, and compares only what is there.

use std::collections::HashMap;

use memchr::memmem;

const SLOT_BITS: u32 = 15;
/// Letters in lower case and digits. Everything else is zero.
const FOLDED: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = if byte.is_ascii_alphanumeric() { byte.to_ascii_lowercase() } else { 0 };
        byte += 1;
    }
    table
};

pub(super) struct Triggers {
    /// For the first four bytes of a word, hashed: its place in `buckets`, whose first entry is empty.
    slots: Box<[u16; 1 << SLOT_BITS]>,
    buckets: Vec<Vec<Trigger>>,
    /// Those with a character outside ASCII, by the first such character.
    foreign: HashMap<char, Vec<Trigger>>,
    /// Those that have no word.
    signs: Vec<Trigger>,
}

#[derive(Clone)]
struct Trigger {
    text: Box<[u8]>,
    /// How far into it the word or character is by which it is looked up.
    anchor: usize,
    is_whole_word: bool,
    /// The number of the pattern that it stands for.
    pattern: usize,
}

fn slot_of(start: u32) -> usize {
    (start.wrapping_mul(0x9e37_79b1) >> (u32::BITS - SLOT_BITS)) as usize
}

impl Triggers {
    /// Each trigger comes with the number of its pattern.
    pub(super) fn new(all: impl IntoIterator<Item = (String, usize)>) -> Self {
        let (slots, buckets) = (Box::new([0; 1 << SLOT_BITS]), vec![Vec::new()]);
        let mut triggers = Self { slots, buckets, foreign: HashMap::new(), signs: Vec::new() };
        for (written, pattern) in all {
            let text = written.strip_suffix('$').unwrap_or(&written);
            let is_whole_word = text != written;
            let trigger = |anchor| Trigger { text: text.as_bytes().into(), anchor, is_whole_word, pattern };
            let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
            let longest = words.max_by_key(|word| word.len()).unwrap_or_default();
            match text.char_indices().find(|(_, letter)| !letter.is_ascii()) {
                Some((at, letter)) => triggers.foreign.entry(letter).or_default().push(trigger(at)),
                None if longest.len() < 2 || text.starts_with('_') => triggers.signs.push(trigger(0)),
                None => triggers.add(longest.as_bytes(), &trigger(text.find(longest).unwrap_or(0))),
            }
        }
        triggers
    }

    fn add(&mut self, word: &[u8], trigger: &Trigger) {
        let mut start = [0; 4];
        start.iter_mut().zip(word).for_each(|(place, byte)| *place = *byte);
        // Anything can follow a word of two letters and the gap after it.
        let fourths =
            if word.len() == 2 { &b"\0abcdefghijklmnopqrstuvwxyz0123456789"[..] } else { &start[3..] };
        for fourth in fourths {
            let slot = &mut self.slots[slot_of(u32::from_be_bytes([start[0], start[1], start[2], *fourth]))];
            if *slot == 0 {
                *slot = self.buckets.len() as u16;
                self.buckets.push(Vec::new());
            }
            self.buckets[usize::from(*slot)].push(trigger.clone());
        }
    }

    /// Where each trigger in the text starts, in order, with the number of its pattern.
    pub(super) fn find(&self, text: &str) -> Vec<(usize, usize)> {
        let (bytes, mut found) = (text.as_bytes(), Vec::new());
        let mut compare = |candidates: &[Trigger], at: usize| {
            found.extend(
                candidates.iter().filter_map(|trigger| Some((trigger.start_in(bytes, at)?, trigger.pattern))),
            );
        };
        // The last five bytes: a gap and the four after it, when a word started four bytes ago.
        let mut window = 0u64;
        for (offset, part) in [(0, bytes), (bytes.len(), &[0; 3][..])] {
            for (at, byte) in part.iter().enumerate() {
                window = window << 8 | u64::from(FOLDED[usize::from(*byte)]);
                let follows_gap = u16::from((window >> 32) as u8 == 0);
                let bucket = self.slots[slot_of(window as u32)] * follows_gap;
                if bucket != 0 {
                    compare(&self.buckets[usize::from(bucket)], (offset + at).saturating_sub(3));
                }
            }
        }
        for sign in &self.signs {
            memmem::find_iter(bytes, &sign.text).for_each(|at| compare(std::slice::from_ref(sign), at));
        }
        if !text.is_ascii() {
            for (at, letter) in text.char_indices().filter(|(_, letter)| !letter.is_ascii()) {
                compare(self.foreign.get(&letter).map_or(&[], Vec::as_slice), at);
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
        let goes_on = || self.is_whole_word && text.get(end).is_some_and(u8::is_ascii_alphanumeric);
        (text.get(start..end)?.eq_ignore_ascii_case(&self.text) && !goes_on()).then_some(start)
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
            ("at now", "at now"),
            ("![", "!["),
            ("tâche", "Tâches"),
        ] {
            let triggers = Triggers::new([(trigger.to_owned(), 1)]);
            assert_eq!(
                triggers.find(&format!("{text} a ({text}")),
                [(0, 1), (text.len() + 4, 1)],
                "{trigger}"
            );
        }
        let triggers = Triggers::new(["rm$", "ignor", "tell$"].map(|trigger| (trigger.to_owned(), 1)));
        assert_eq!(triggers.find("form rmdir signore teller"), []);
    }
}
