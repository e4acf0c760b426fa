//! Which of the library's skills suit a project, and why. Nothing is applied.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;
use serde_yaml::{Mapping, Value};

use super::dependencies::{self, Manifests};
use super::detectors::{self, Detected, Detector};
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
    /// The suggestions, the most certain first. What the project already uses is left out.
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MatchKind {
    Declared,
    Framework,
    Language,
}

struct Matcher<'a> {
    manifests: &'a Manifests,
    detectors: Vec<(&'a Detector, Option<Detected>)>,
}

pub(crate) fn of(project: &Path, inventory: &Inventory, used: &BTreeSet<String>) -> Result<Suggestions> {
    let (files, registry) = (tree::files(project), detectors::registry()?);
    let manifests = dependencies::read(project, &files);
    let matcher = Matcher {
        detectors: registry.iter().map(|detector| (detector, detector.detect(&manifests, &files))).collect(),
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
    found.sort_by_key(|((ground, _), id)| (*ground, *id));
    Ok(Suggestions {
        suggestions: found
            .into_iter()
            .map(|((_, reason), id)| Suggestion { id: id.clone(), reason })
            .collect(),
        detected: matcher.detectors.into_iter().filter_map(|(_, detected)| detected).collect(),
        problems: manifests.problems,
    })
}

impl Matcher<'_> {
    fn skill(&self, skill: &Skill) -> Option<(MatchKind, String)> {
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
        self.verdict(&enablers, &[&skill.name, skill.folder_name()], &Vec::from_iter(keywords))
    }

    fn bundle(&self, bundle: &Bundle, inventory: &Inventory) -> Option<(MatchKind, String)> {
        let enablers = text::read(&bundle.path.join(DASHBOARD_FILE))
            .map(|content| dashboard::read(&content).enablers)
            .unwrap_or_default();
        let is_mixed =
            || inventory.skills_of(&bundle.id).iter().any(|skill| self.is_for_another(&skill.name));
        self.verdict(&enablers, &[&bundle.id], &bundle.manifest.keywords)
            .filter(|(ground, _)| *ground == MatchKind::Declared || !is_mixed())
    }

    /// An item that declares enablers is matched only by those, and never by its name.
    fn verdict(
        &self,
        enablers: &[String],
        names: &[&str],
        keywords: &[String],
    ) -> Option<(MatchKind, String)> {
        if !enablers.is_empty() {
            let found = self
                .manifests
                .dependencies
                .iter()
                .find(|dependency| enablers.iter().any(|enabler| dependency.is_enabled_by(enabler)))?;
            return Some((
                MatchKind::Declared,
                format!("it is made for `{}`, which is in {}", found.name, found.file),
            ));
        }
        if names.iter().any(|name| self.is_for_another(name)) {
            return None;
        }
        self.detectors.iter().find_map(|(detector, detected)| {
            let (Detected { name, evidence }, ground) = (
                detected.as_ref()?,
                if detector.is_language { MatchKind::Language } else { MatchKind::Framework },
            );
            let by_name = names.iter().find_map(|own| Some(("its name contains", mention(own, detector)?)));
            let (how, word) = by_name.or_else(|| {
                keywords
                    .iter()
                    .find_map(|keyword| Some(("its keywords include", mention(keyword, detector)?)))
            })?;
            Some((ground, format!("{how} \"{word}\", and the project uses {name} ({evidence})")))
        })
    }

    /// `react-native-architecture` is not for a project that has only React.
    fn is_for_another(&self, name: &str) -> bool {
        self.detectors
            .iter()
            .any(|(detector, detected)| detected.is_none() && mention(name, detector).is_some())
    }
}

fn mention<'a>(name: &str, detector: &'a Detector) -> Option<&'a String> {
    let words = format!(" {} ", name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), " "))
        .replace(" go to ", " ");
    detector.words.iter().find(|word| words.contains(&format!(" {word} ")))
}
