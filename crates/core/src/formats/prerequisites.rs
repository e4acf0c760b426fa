//! `prerequisites.json`: the tools that a plugin needs on the machine.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    #[serde(rename = "session_probe")]
    _session_probe: Option<Value>,
    requires: Vec<Prerequisite>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Prerequisite {
    pub(crate) id: String,
    pub(crate) kind: Kind,
    pub(crate) need: Need,
    #[serde(rename = "for")]
    pub(crate) scopes: Vec<String>,
    pub(crate) detect: Detect,
    pub(crate) degrade: String,
    pub(crate) install: BTreeMap<String, String>,
    #[serde(rename = "check")]
    _check: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Cli,
    Runtime,
    SystemLib,
    PythonPkg,
    NodePkg,
    Env,
    Mcp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Need {
    Required,
    Optional,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Detect {
    pub(crate) any: Vec<String>,
    pub(crate) local_bin: Value,
    pub(crate) reject_store_alias: bool,
    pub(crate) version: Option<Probe>,
    pub(crate) probe: Option<Probe>,
    pub(crate) import: Option<String>,
    pub(crate) module: Option<String>,
    pub(crate) paths: Vec<String>,
    pub(crate) name: Option<String>,
    pub(crate) server: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Probe {
    pub(crate) args: Vec<String>,
    pub(crate) pattern: String,
    pub(crate) min: Option<String>,
    pub(crate) below: Option<String>,
}

pub(crate) fn read(text: &str) -> Result<Vec<Prerequisite>, String> {
    let file: File = serde_json::from_str(text).map_err(|cause| cause.to_string())?;
    if file.requires.is_empty() {
        return Err("`requires` must have at least one entry".to_owned());
    }
    let mut seen = HashSet::new();
    for Prerequisite { id, kind, scopes, detect, .. } in &file.requires {
        let is_plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit();
        let is_scope = |scope: &String| {
            scope == "plugin"
                || scope
                    .split_once(':')
                    .is_some_and(|(kind, name)| ["skill", "hook", "mcp"].contains(&kind) && !name.is_empty())
        };
        let (can_detect, keys) = match kind {
            Kind::Cli | Kind::Runtime => (!detect.any.is_empty(), "`any`"),
            Kind::SystemLib => (detect.probe.as_ref().is_some_and(|probe| !probe.args.is_empty()), "`probe`"),
            Kind::PythonPkg => (!detect.any.is_empty() && detect.import.is_some(), "`any` and `import`"),
            Kind::NodePkg => (detect.module.is_some(), "`module`"),
            Kind::Env => (detect.name.is_some(), "`name`"),
            Kind::Mcp => (detect.server.is_some(), "`server`"),
        };
        let fault = if !id.starts_with(is_plain)
            || !id.chars().all(|letter| is_plain(letter) || "._+-".contains(letter))
        {
            "an id may contain only a-z, 0-9 and `._+-`".to_owned()
        } else if !seen.insert(id) {
            "the id is used twice".to_owned()
        } else if scopes.is_empty() || !scopes.iter().all(is_scope) {
            "`for` must list `plugin`, `skill:x`, `hook:x` or `mcp:x`".to_owned()
        } else if !can_detect {
            format!("its `detect` needs {keys}")
        } else {
            continue;
        };
        return Err(format!("`{id}`: {fault}"));
    }
    Ok(file.requires)
}

impl Probe {
    /// Versions compare as dotted numbers. `None` if one cannot be read.
    pub(crate) fn accepts(&self, version: &str) -> Option<bool> {
        let numbers = |version: &str| {
            let mut numbers = version
                .trim_start_matches('v')
                .split('.')
                .map(|part| part.parse().ok())
                .collect::<Option<Vec<u64>>>()?;
            numbers.resize(numbers.len().max(4), 0);
            Some(numbers)
        };
        let found = numbers(version)?;
        let is_new_enough = self.min.as_ref().map_or(Some(true), |min| Some(found >= numbers(min)?))?;
        Some(is_new_enough && self.below.as_ref().map_or(Some(true), |below| Some(found < numbers(below)?))?)
    }
}
