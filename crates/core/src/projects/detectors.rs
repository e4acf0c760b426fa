//! Detects a project's frameworks with the rules in `detectors.toml`.

use serde::{Deserialize, Serialize};

use super::dependencies::{Dependency, Ecosystem, Manifests};
use super::tree;
use crate::error::{Error, Result};

/// A framework or language that a project uses.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Detected {
    /// Such as `Next.js`.
    pub name: String,
    /// The file or dependency that shows that the project uses it.
    pub evidence: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Detector {
    pub(super) name: String,
    ecosystem: Option<Ecosystem>,
    enablers: Vec<String>,
    configs: Vec<String>,
    entries: Vec<String>,
    pub(super) words: Vec<String>,
    pub(super) is_language: bool,
}

pub(super) fn registry() -> Result<Vec<Detector>> {
    #[derive(Deserialize)]
    struct Registry {
        detectors: Vec<Detector>,
    }

    let registry: Registry = toml_edit::de::from_str(include_str!("detectors.toml"))
        .map_err(|cause| Error::state(format!("Skillkeep has a bug: {cause}")))?;
    Ok(registry.detectors)
}

impl Detector {
    pub(super) fn is_enabled_by(&self, dependency: &Dependency) -> bool {
        self.ecosystem.is_none_or(|own| own == dependency.ecosystem)
            && self.enablers.iter().any(|enabler| dependency.is_enabled_by(enabler))
    }

    pub(super) fn detect(&self, manifests: &Manifests, files: &[String]) -> Option<Detected> {
        let first_fitting = |globs: &[String]| {
            let tests = Vec::from_iter(globs.iter().map(|glob| tree::fitting(glob)));
            let fits = |file: &&String| {
                let starts = [0].into_iter().chain(file.match_indices('/').map(|(slash, _)| slash + 1));
                starts
                    .filter(|start| manifests.packages.contains(&file[..*start]))
                    .any(|start| tests.iter().any(|fits| fits(&file[start..])))
            };
            files.iter().take_while(|_| !tests.is_empty()).find(fits)
        };
        let mut evidence =
            match manifests.dependencies.iter().find(|dependency| self.is_enabled_by(dependency)) {
                Some(dependency) => format!("`{}` in {}", dependency.name, dependency.file),
                None => first_fitting(&self.configs)?.clone(),
            };
        evidence.extend(first_fitting(&self.entries).map(|entry| format!(", with {entry}")));
        Some(Detected { name: self.name.clone(), evidence })
    }
}
