//! Finds enabled skills that are there twice, or whose descriptions leave a model no way to choose.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayon::prelude::*;
use serde::Serialize;

use crate::disk::layout::SKILL_FILE;
use crate::disk::text;
use crate::formats::frontmatter;
use crate::library::hash;
use crate::library::model::{Inventory, Skill, SkillStatus};
use crate::stamp;

/// The least cosine between the weighted words of two descriptions.
const ALIKE: f64 = 0.35;
/// The skills of one bundle share their author's words, and were written to be told apart.
const ALIKE_IN_ONE_BUNDLE: f64 = 0.45;
/// A word that more skills have than this brings no two of them together, which keeps a large library quick.
const COMMON_WORD: usize = 60;
const MOST_PAIRS: usize = 500;
/// Words that descriptions have whatever they are about. A small library is too little to learn them from.
const FILLERS: &str = "a an and any are as ask asks at be by can for from has have help helps how if in include \
    includes including into is it its like need needs not of on or skill skills should such that the their them \
    they this to trigger triggers use used user users uses using want wants what when whenever which will with you your";

/// Two skills that get in each other's way.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Overlap {
    /// What they have in common.
    pub kind: OverlapKind,
    /// Their ids.
    pub ids: [String; 2],
    /// How alike their names and descriptions are, from 0 to 100.
    pub similarity: u32,
}

/// What two skills have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OverlapKind {
    /// The same description, instructions and other files.
    Identical,
    /// The same name, and most of their instructions.
    Versions,
    /// Descriptions that say nearly the same.
    Alike,
}

struct Text<'a> {
    skill: &'a Skill,
    /// Of its description and its instructions.
    digest: String,
    /// The weight of each word of its name and description. Their squares add up to 1.
    words: BTreeMap<String, f64>,
    /// The proper names that it repeats, such as that of a language or a product.
    subjects: BTreeSet<String>,
}

/// The ids of two skills that are identical, if there are any.
pub(crate) fn first_copy(inventory: &Inventory) -> Option<[String; 2]> {
    originals_and_copies(inventory).1.into_iter().next().map(|overlap| overlap.ids)
}

/// A copy overlaps whatever its original does, so it is left out of the other pairs.
fn originals_and_copies(inventory: &Inventory) -> (Vec<Text<'_>>, Vec<Overlap>) {
    let enabled =
        inventory.skills.par_iter().filter(|skill| skill.enabled && skill.status == SkillStatus::Ready);
    let mut texts: Vec<Text> = enabled.filter_map(Text::of).collect();
    tell_apart_by_files(&mut texts);
    let (mut first_with, mut copies) = (HashMap::new(), Vec::new());
    texts.retain(|text| {
        let first: &Skill = first_with.entry(text.digest.clone()).or_insert(text.skill);
        let is_copy = first.id != text.skill.id;
        let ids = || [first.id.clone(), text.skill.id.clone()];
        copies.extend(is_copy.then(|| Overlap { kind: OverlapKind::Identical, ids: ids(), similarity: 100 }));
        !is_copy
    });
    (texts, copies)
}

/// The surest first.
pub(crate) fn all(inventory: &Inventory) -> Vec<Overlap> {
    let (mut texts, mut found) = originals_and_copies(inventory);
    weigh(&mut texts);
    let mut having: HashMap<&str, Vec<usize>> = HashMap::new();
    for (place, text) in texts.iter().enumerate() {
        text.keys().for_each(|key| having.entry(key).or_default().push(place));
    }
    let with_earlier = |(place, text): (usize, &Text)| {
        let near = text.keys().filter_map(|key| having.get(key)).filter(|all| all.len() <= COMMON_WORD);
        let near = BTreeSet::from_iter(near.flatten().filter(|other| **other < place));
        Vec::from_iter(near.into_iter().filter_map(|other| texts[*other].overlap_with(text, inventory)))
    };
    found.par_extend(texts.par_iter().enumerate().flat_map_iter(with_earlier));
    found.sort_by_key(|overlap| (overlap.kind, std::cmp::Reverse(overlap.similarity)));
    found.truncate(MOST_PAIRS);
    found
}

impl<'a> Text<'a> {
    fn of(skill: &'a Skill) -> Option<Self> {
        let description = skill.description.as_deref()?;
        let mut words = BTreeMap::new();
        let lower = format!("{} {description}", skill.name).to_lowercase();
        let all = lower.split(|letter: char| !letter.is_alphanumeric()).filter(|word| word.len() > 1);
        for word in all.filter(|word| !FILLERS.split(' ').any(|filler| filler == *word)) {
            *words.entry(stem(word).to_owned()).or_default() += 1.0;
        }
        let within_sentences =
            description.split(". ").flat_map(|it| it.split(|letter: char| !letter.is_alphanumeric()).skip(1));
        let proper = within_sentences.filter(|word| word.contains(char::is_uppercase));
        let stems = proper.map(|word| stem(&word.to_lowercase()).to_owned());
        let subjects = stems.filter(|stem| words.get(stem).is_some_and(|times| *times >= 2.0)).collect();
        Some(Self {
            skill,
            digest: stamp::digest(&[description, &lines_of(skill).join("\n")]),
            words,
            subjects,
        })
    }

    /// What brings it together with another skill.
    fn keys(&self) -> impl Iterator<Item = &str> {
        self.words.keys().map(String::as_str).chain([self.skill.name.as_str()])
    }

    fn overlap_with(&self, other: &Self, inventory: &Inventory) -> Option<Overlap> {
        // One for Rust and one for Python are easy to tell apart, however much else they share.
        let has_own_subject =
            |one: &Self, other: &Self| one.subjects.iter().any(|it| !other.words.contains_key(it));
        if has_own_subject(self, other) && has_own_subject(other, self) {
            return None;
        }
        let least = if self.skill.bundle == other.skill.bundle { ALIKE_IN_ONE_BUNDLE } else { ALIKE };
        let shared = self.words.iter().filter_map(|(word, weight)| Some(weight * other.words.get(word)?));
        let (cosine, skills) = (shared.sum::<f64>(), [self.skill, other.skill]);
        let kind = if self.skill.name.eq_ignore_ascii_case(&other.skill.name) && share_most_lines(skills) {
            OverlapKind::Versions
        } else if cosine >= least && !skills.iter().any(|skill| inventory.is_manual(skill)) {
            OverlapKind::Alike
        } else {
            return None;
        };
        Some(Overlap {
            kind,
            ids: skills.map(|skill| skill.id.clone()),
            similarity: (cosine * 100.0).round() as u32,
        })
    }
}

/// The same instructions may run different scripts. Only skills that could be copies are hashed.
fn tell_apart_by_files(texts: &mut [Text]) {
    let mut times: HashMap<String, usize> = HashMap::new();
    texts.iter().for_each(|text| *times.entry(text.digest.clone()).or_default() += 1);
    texts.par_iter_mut().filter(|text| times[&text.digest] > 1).for_each(|text| {
        let others = hash::listing_of_content(&text.skill.path).map(|mut files| {
            files.retain(|path, _| !path.eq_ignore_ascii_case(SKILL_FILE));
            hash::of_listing(&files)
        });
        text.digest += others.as_ref().unwrap_or(&text.skill.id);
    });
}

/// A word weighs the more, the fewer skills have it.
fn weigh(texts: &mut [Text]) {
    let mut spread: HashMap<String, f64> = HashMap::new();
    texts
        .iter()
        .flat_map(|text| text.words.keys())
        .for_each(|word| *spread.entry(word.clone()).or_default() += 1.0);
    // In a handful of skills, the words of a pair would otherwise count as common.
    let all = texts.len().max(200) as f64;
    for text in texts {
        text.words
            .iter_mut()
            .for_each(|(word, weight)| *weight = (1.0 + weight.ln()) * (1.0 + all / spread[word]).ln());
        let length = text.words.values().map(|weight| weight * weight).sum::<f64>().sqrt();
        text.words.values_mut().for_each(|weight| *weight /= length);
    }
}

/// Enough to bring "test", "tests" and "testing" together.
fn stem(word: &str) -> &str {
    let mut shortened = ["ing", "ed", "es", "s", "e"].iter().filter_map(|ending| word.strip_suffix(ending));
    shortened.find(|stem| stem.len() >= 3).unwrap_or(word)
}

fn lines_of(skill: &Skill) -> Vec<String> {
    let content = skill.file().and_then(|file| text::read(&file).ok()).unwrap_or_default();
    frontmatter::read(&content)
        .1
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map(str::to_owned)
        .collect()
}

fn share_most_lines(skills: [&Skill; 2]) -> bool {
    let [one, other] = skills.map(|skill| BTreeSet::from_iter(lines_of(skill)));
    let shared = one.intersection(&other).count();
    shared >= 3 && 2 * shared > one.len().max(other.len())
}
