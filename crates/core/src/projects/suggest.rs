//! Which of the library's skills suit a project, and why. Nothing is applied.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;
use serde_yaml::{Mapping, Value};

use super::dependencies::{self, Manifests};
use super::detectors::{self, Detected, Detector};
use super::mentions::{self, Package};
use super::tree;
use crate::disk::layout::DASHBOARD_FILE;
use crate::disk::text;
use crate::error::Result;
use crate::formats::{dashboard, frontmatter, yaml};
use crate::library::model::{Bundle, Inventory, Skill, SkillStatus};

/// What a project is made with, and what the library has for that.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Suggestions {
    /// Its frameworks, and then its languages.
    pub detected: Vec<Detected>,
    /// The suggestions, the best first. What the project already uses is left out.
    pub suggestions: Vec<Suggestion>,
    /// The manifests that could not be read.
    pub problems: Vec<String>,
}

/// A skill or bundle that suits a project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Suggestion {
    /// Its id.
    pub id: String,
    /// Why it suits the project.
    pub reason: String,
}

/// A language says little of a project, so what has only that in common with it merely fills the list up to this.
const FILLED_UP_TO: usize = 5;
/// What each further skill for one dependency keeps of its score, so that the list starts with several.
const REPEAT_FACTOR: f32 = 0.7;

/// The scores for the ways in which a skill can speak of something that the project uses.
const WHOLE_NAME: f32 = 12.0;
const IN_NAME: f32 = 10.0;
const IN_KEYWORDS: f32 = 5.0;
const IN_DESCRIPTION: f32 = 4.0;
const LANGUAGE: f32 = 2.0;
const IN_CODE: f32 = 0.5;
/// A tool that only a file shows counts for less than what the code depends on.
const FILE_FACTOR: f32 = 0.8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MatchKind {
    Declared,
    Dependency,
    Language,
}

/// One thing that a skill and the project have in common.
struct Match {
    kind: MatchKind,
    score: f32,
    /// The dependency, framework or language.
    subject: String,
    reason: String,
}

/// What a skill or bundle says of itself.
#[derive(Default)]
struct Candidate<'a> {
    enablers: Vec<String>,
    /// These, the keywords and `described` are spelled as `mentions::words` spells them.
    names: Vec<String>,
    keywords: Vec<String>,
    described: String,
    description: &'a str,
    body: &'a str,
}

struct Matcher<'a> {
    manifests: &'a Manifests,
    detectors: Vec<(&'a Detector, Option<Detected>)>,
    /// The dependencies that no detector knows, each once.
    packages: Vec<Package<'a>>,
}

pub(crate) fn of(project: &Path, inventory: &Inventory, used: &BTreeSet<String>) -> Result<Suggestions> {
    let (files, registry) = (tree::files(project), detectors::registry()?);
    let manifests = dependencies::read(project, &files);
    let mut seen = BTreeSet::new();
    let unknown =
        manifests.dependencies.iter().filter(|it| !registry.iter().any(|known| known.is_enabled_by(it)));
    // `@vue/compiler` and Poetry's `python` add nothing to what a detector says.
    let is_known =
        |package: &Package| registry.iter().flat_map(|it| &it.words).any(|word| word == package.words.trim());
    let matcher = Matcher {
        detectors: registry.iter().map(|detector| (detector, detector.detect(&manifests, &files))).collect(),
        packages: unknown
            .filter_map(Package::of)
            .filter(|it| !is_known(it) && seen.insert(&it.dependency.name))
            .collect(),
        manifests: &manifests,
    };
    let skills = inventory.skills.par_iter().filter(|skill| {
        skill.status == SkillStatus::Ready && !used.contains(&skill.id) && !used.contains(&skill.bundle)
    });
    let mut found: Vec<_> = skills.filter_map(|skill| Some((matcher.skill(skill)?, &skill.id))).collect();
    let is_used = |bundle: &Bundle| {
        let skills = inventory.skills_of(&bundle.id);
        used.contains(&bundle.id)
            || (!skills.is_empty() && skills.iter().all(|skill| used.contains(&skill.id)))
    };
    let bundles =
        inventory.bundles.iter().filter(|bundle| !is_used(bundle) && inventory.skill(&bundle.id).is_none());
    found.extend(bundles.filter_map(|bundle| Some((matcher.bundle(bundle, inventory)?, &bundle.id))));
    Ok(Suggestions {
        suggestions: ranked(found),
        detected: matcher.detectors.into_iter().filter_map(|(_, detected)| detected).collect(),
        problems: manifests.problems,
    })
}

fn ranked(mut found: Vec<(Match, &String)>) -> Vec<Suggestion> {
    let order = |(one, id): &(Match, &String), (other, other_id): &(Match, &String)| {
        one.kind.cmp(&other.kind).then(other.score.total_cmp(&one.score)).then(id.cmp(other_id))
    };
    found.sort_by(order);
    let mut factors = HashMap::new();
    for (best, _) in &mut found {
        let factor = factors.entry(best.subject.clone()).or_insert(1.0);
        (best.score, *factor) = (best.score * *factor, *factor * REPEAT_FACTOR);
    }
    found.sort_by(order);
    let certain = found.iter().filter(|(best, _)| best.kind != MatchKind::Language).count();
    found.truncate(certain.max(FILLED_UP_TO));
    found.into_iter().map(|(best, id)| Suggestion { id: id.clone(), reason: best.reason }).collect()
}

impl Matcher<'_> {
    fn skill(&self, skill: &Skill) -> Option<Match> {
        let content = text::read(&skill.file()?).ok()?;
        let fields = frontmatter::fields(&content);
        let metadata =
            yaml::field(&fields, "metadata").and_then(Value::as_mapping).cloned().unwrap_or_default();
        let listed = |fields: &Mapping, key| yaml::field(fields, key).map(yaml::names).unwrap_or_default();
        let mut enablers = listed(&metadata, "enablers");
        if enablers.is_empty() && content.contains("enablers") {
            // A scope's `@` is not valid YAML without quotes.
            enablers = frontmatter::list_as_written(
                &content.replacen("\n  enablers:", "\nenablers:", 1).replacen(
                    "\n    enablers:",
                    "\nenablers:",
                    1,
                ),
                "enablers",
            );
            enablers.retain(|enabler| !enabler.contains(": "));
        }
        enablers.extend(skill.dashboard.iter().flat_map(|dashboard| dashboard.enablers.clone()));
        let keywords = [&fields, &metadata]
            .into_iter()
            .flat_map(|fields| [listed(fields, "keywords"), listed(fields, "tags")].concat());
        let description = skill.description.as_deref().unwrap_or_default();
        self.verdict(&Candidate {
            enablers,
            names: [&skill.name, skill.folder_name()].map(mentions::words).into(),
            keywords: keywords.map(|keyword| mentions::words(&keyword)).collect(),
            described: mentions::words(description),
            description,
            body: &content,
        })
    }

    fn bundle(&self, bundle: &Bundle, inventory: &Inventory) -> Option<Match> {
        let enablers = text::read(&bundle.path.join(DASHBOARD_FILE))
            .map(|content| dashboard::read(&content).enablers)
            .unwrap_or_default();
        let keywords = bundle.manifest.keywords.iter().map(|keyword| mentions::words(keyword)).collect();
        let is_mixed = || {
            inventory
                .skills_of(&bundle.id)
                .iter()
                .any(|skill| self.is_for_another(&mentions::words(&skill.name)))
        };
        self.verdict(&Candidate {
            enablers,
            names: vec![mentions::words(&bundle.id)],
            keywords,
            ..Candidate::default()
        })
        .filter(|best| best.kind == MatchKind::Declared || !is_mixed())
    }

    /// The best match, with a share of the others' scores. An item that declares enablers is matched only by those.
    fn verdict(&self, candidate: &Candidate) -> Option<Match> {
        if !candidate.enablers.is_empty() {
            let mut all = self.manifests.dependencies.iter();
            let found = all.find(|it| candidate.enablers.iter().any(|enabler| it.is_enabled_by(enabler)))?;
            let reason = format!("it is made for `{}`, which is in {}", found.name, found.file);
            return Some(Match { kind: MatchKind::Declared, score: 0.0, subject: String::new(), reason });
        }
        if candidate.names.iter().any(|name| self.is_for_another(name)) {
            return None;
        }
        let detected = self
            .detectors
            .iter()
            .filter_map(|(detector, found)| self.by_detector(candidate, detector, found.as_ref()?));
        let packages = self.packages.iter().filter_map(|package| by_package(candidate, package));
        let mut all = Vec::from_iter(detected.chain(packages));
        all.sort_by(|one, other| one.kind.cmp(&other.kind).then(other.score.total_cmp(&one.score)));
        let mut subjects = BTreeSet::new();
        all.retain(|one| subjects.insert(one.subject.clone()));
        let mut all = all.into_iter();
        let best = all.next()?;
        let further: f32 = all.take(2).map(|other| other.score / 2.0).sum();
        // Examples that import a dependency do not make the skill one about it, but they do break a tie.
        let imported = self.packages.iter().filter(|package| package.is_imported_in(candidate.body)).take(3);
        Some(Match { score: best.score + further + imported.map(|_| IN_CODE).sum::<f32>(), ..best })
    }

    fn by_detector(&self, candidate: &Candidate, detector: &Detector, detected: &Detected) -> Option<Match> {
        let among = |texts: &[String]| texts.iter().find_map(|text| mention(text, detector));
        let (score, how) = match (among(&candidate.names), among(&candidate.keywords)) {
            (Some(word), _) => {
                let is_whole = candidate.names.iter().any(|name| name.trim() == word);
                (if is_whole { WHOLE_NAME } else { IN_NAME }, format!("its name contains \"{word}\""))
            }
            (_, Some(word)) => (IN_KEYWORDS, format!("its keywords include \"{word}\"")),
            _ if !detector.is_language
                && mentions::spelled(candidate.description, &detector.name).next().is_some() =>
            {
                (IN_DESCRIPTION, format!("its description names {}", detector.name))
            }
            _ => return None,
        };
        let (kind, score) = match () {
            () if detector.is_language => (MatchKind::Language, LANGUAGE * score / IN_NAME),
            () if self.manifests.dependencies.iter().any(|it| detector.is_enabled_by(it)) => {
                (MatchKind::Dependency, score)
            }
            () => (MatchKind::Dependency, score * FILE_FACTOR),
        };
        let reason = format!("{how}, and the project uses {} ({})", detected.name, detected.evidence);
        Some(Match { kind, score, subject: detected.name.clone(), reason })
    }

    /// `react-native-architecture` is not for a project that has only React.
    fn is_for_another(&self, name: &str) -> bool {
        let is_used = |word: &String| {
            self.detectors
                .iter()
                .any(|(detector, detected)| detected.is_some() && detector.words.contains(word))
        };
        self.detectors.iter().filter_map(|(detector, _)| mention(name, detector)).any(|word| !is_used(word))
    }
}

/// `hypothesis-generation` is not about the package `hypothesis`, so a mere word needs more to back it.
fn by_package(candidate: &Candidate, package: &Package) -> Option<Match> {
    let (Package { words, dependency, .. }, Candidate { names, keywords, description, described, body, .. }) =
        (package, candidate);
    let is_named = || package.is_named_in(description) && package.shares_language_with(described);
    let is_meant = || is_named() || package.is_imported_in(body);
    let (score, how) = match () {
        () if names.contains(words) => (WHOLE_NAME, "it is named after"),
        () if names.iter().any(|name| name.contains(words)) && is_meant() => (IN_NAME, "its name contains"),
        () if keywords.contains(words) && is_meant() => (IN_KEYWORDS, "its keywords include"),
        () if described.contains(words) && is_meant() => (IN_DESCRIPTION, "its description names"),
        () => return None,
    };
    let reason = format!(
        "{how} \"{}\", and the project depends on `{}` in {}",
        words.trim(),
        dependency.name,
        dependency.file
    );
    Some(Match { kind: MatchKind::Dependency, score, subject: words.clone(), reason })
}

/// `words` is a name or keyword, as `mentions::words` spells it.
fn mention<'a>(words: &str, detector: &'a Detector) -> Option<&'a String> {
    detector.words.iter().find(|word| mentions::spelled(words, word).next().is_some())
}
