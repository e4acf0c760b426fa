//! What a project's manifests depend on. Nothing is run, and a file that cannot be read hides no other.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::tree;
use crate::disk::text;
use crate::error::plain_cause;
use crate::formats::{json, yaml};

/// A child folder counts as a part of the project without being listed, unless it has one of these names.
const NOT_PARTS: [&str; 8] =
    ["docs", "example", "examples", "fixtures", "samples", "templates", "test", "tests"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Ecosystem {
    Npm,
    Cargo,
    Python,
    Go,
}

#[derive(Debug)]
pub(super) struct Dependency {
    pub(super) name: String,
    pub(super) ecosystem: Ecosystem,
    /// The manifest, from the project's root.
    pub(super) file: String,
}

#[derive(Debug, Default)]
pub(super) struct Manifests {
    pub(super) dependencies: Vec<Dependency>,
    /// The root as `""`, and each member with a `/` at its end.
    pub(super) packages: BTreeSet<String>,
    pub(super) problems: Vec<String>,
}

impl Dependency {
    /// An enabler matches a whole name or, if it ends in `/`, the start of a name.
    pub(super) fn is_enabled_by(&self, enabler: &str) -> bool {
        match self.ecosystem {
            _ if enabler.ends_with('/') => self.name.starts_with(enabler),
            Ecosystem::Python => self.name == python_name(enabler),
            // A module's major version is a part of its path.
            Ecosystem::Go => self.name.strip_prefix(enabler).is_some_and(|rest| {
                rest.is_empty() || rest.strip_prefix("/v").is_some_and(|major| major.parse::<u32>().is_ok())
            }),
            Ecosystem::Npm | Ecosystem::Cargo => self.name == enabler,
        }
    }
}

type MemberPattern = (bool, Box<dyn Fn(&str) -> bool>);

/// `files` has the shallowest first, so a workspace is read before its members.
pub(super) fn read(root: &Path, files: &[String]) -> Manifests {
    let (mut found, mut members) =
        (Manifests { packages: [String::new()].into(), ..Manifests::default() }, Vec::<MemberPattern>::new());
    for file in files {
        let (folder, name) = file.split_at(file.rfind('/').map_or(0, |slash| slash + 1));
        let Some((ecosystem, reader)) =
            reader_of(&if folder == "requirements/" { file } else { name }.to_lowercase())
        else {
            continue;
        };
        let place = folder.trim_end_matches('/');
        let listed = members.iter().rfind(|(_, fits)| fits(place)).map(|(is_member, _)| *is_member);
        if !(place.is_empty() || listed.unwrap_or(!place.contains('/') && !NOT_PARTS.contains(&place))) {
            continue;
        }
        match text::read(&root.join(file))
            .map_err(|cause| plain_cause(&cause))
            .and_then(|content| reader(&content))
        {
            Ok((names, globs)) => {
                found.packages.insert(folder.to_owned());
                found.dependencies.extend(names.into_iter().map(|name| Dependency {
                    name,
                    ecosystem,
                    file: file.clone(),
                }));
                members.extend(globs.iter().map(|glob| -> MemberPattern {
                    (
                        !glob.starts_with('!'),
                        Box::new(tree::fitting(&format!(
                            "{}{}",
                            glob::Pattern::escape(folder),
                            glob.trim_start_matches('!').trim_start_matches("./")
                        ))),
                    )
                }));
            }
            Err(reason) => found.problems.push(format!("`{file}` cannot be read: {reason}")),
        }
    }
    found
}

/// The names of dependencies, and the globs of workspace members, with `!` before those that are left out.
type ManifestContents = Result<(Vec<String>, Vec<String>), String>;
type Reader = fn(&str) -> ManifestContents;

fn reader_of(name: &str) -> Option<(Ecosystem, Reader)> {
    Some(match name {
        "package.json" => (Ecosystem::Npm, package_json),
        "pnpm-workspace.yaml" => (Ecosystem::Npm, |content| {
            Ok((
                Vec::new(),
                yaml::field(&yaml::parse(content)?, "packages").map(yaml::names).unwrap_or_default(),
            ))
        }),
        "cargo.toml" => (Ecosystem::Cargo, cargo_toml),
        "pyproject.toml" => (Ecosystem::Python, pyproject),
        "go.mod" => (Ecosystem::Go, |content| Ok((go_directive(content, "require"), Vec::new()))),
        "go.work" => (Ecosystem::Go, |content| Ok((Vec::new(), go_directive(content, "use")))),
        _ if name.starts_with("requirements") && name.ends_with(".txt") => {
            (Ecosystem::Python, |content| Ok((content.lines().filter_map(requirement).collect(), Vec::new())))
        }
        _ => return None,
    })
}

fn texts(list: &Value) -> impl Iterator<Item = String> {
    json::items(list).iter().filter_map(json::text)
}

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

fn members(workspace: &Value) -> Vec<String> {
    texts(&workspace["members"]).chain(texts(&workspace["exclude"]).map(|glob| format!("!{glob}"))).collect()
}

fn toml(content: &str) -> Result<Value, String> {
    toml_edit::de::from_str(content).map_err(|cause| cause.message().to_owned())
}

fn package_json(content: &str) -> ManifestContents {
    let mut flaws = Vec::new();
    let package = json::parse(content, &mut flaws).ok_or_else(|| flaws.join("; "))?;
    let mut names = Vec::new();
    for kind in ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"] {
        for (name, range) in entries(&package[kind]) {
            let aliased = range.as_str().and_then(|range| range.strip_prefix("npm:"));
            names.push(name.clone());
            names.extend(aliased.map(|real| {
                real.rsplit_once('@')
                    .filter(|(name, _)| !name.is_empty())
                    .map_or(real, |(name, _)| name)
                    .to_owned()
            }));
        }
    }
    Ok((names, texts(package["workspaces"].get("packages").unwrap_or(&package["workspaces"])).collect()))
}

fn cargo_toml(content: &str) -> ManifestContents {
    let manifest = toml(content)?;
    let scopes = [&manifest, &manifest["workspace"]]
        .into_iter()
        .chain(entries(&manifest["target"]).map(|(_, target)| target));
    let tables = scopes.flat_map(|scope| {
        ["dependencies", "dev-dependencies", "build-dependencies"].map(|kind| &scope[kind])
    });
    let names = tables
        .flat_map(entries)
        .map(|(name, details)| json::text(&details["package"]).unwrap_or_else(|| name.clone()));
    Ok((names.collect(), members(&manifest["workspace"])))
}

fn pyproject(content: &str) -> ManifestContents {
    let manifest = toml(content)?;
    let (project, tool) = (&manifest["project"], &manifest["tool"]);
    let groups =
        [&project["optional-dependencies"], &manifest["dependency-groups"], &tool["pdm"]["dev-dependencies"]]
            .into_iter()
            .flat_map(entries)
            .map(|(_, list)| list);
    let listed =
        [&project["dependencies"], &tool["uv"]["dev-dependencies"]].into_iter().chain(groups).flat_map(texts);
    let poetry = [&tool["poetry"]["dependencies"], &tool["poetry"]["dev-dependencies"]]
        .into_iter()
        .chain(entries(&tool["poetry"]["group"]).map(|(_, group)| &group["dependencies"]));
    let names = listed.chain(poetry.flat_map(entries).map(|(name, _)| name.clone()));
    Ok((names.filter_map(|line| requirement(&line)).collect(), members(&tool["uv"]["workspace"])))
}

fn requirement(line: &str) -> Option<String> {
    let line = line.trim();
    let (name, rest) = line.split_at(
        line.find(|letter: char| !letter.is_ascii_alphanumeric() && !"-_.".contains(letter))
            .unwrap_or(line.len()),
    );
    (name.starts_with(char::is_alphanumeric) && !rest.starts_with([':', '+', '/'])).then(|| python_name(name))
}

fn python_name(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

/// The first word of each line of a directive, be it single or a block.
fn go_directive(content: &str, keyword: &str) -> Vec<String> {
    let (mut found, mut is_in_block) = (Vec::new(), false);
    for line in content.lines().map(str::trim).filter(|line| !line.ends_with("// indirect")) {
        let line = line.split("//").next().unwrap_or_default();
        let rest = if is_in_block { Some(line) } else { line.strip_prefix(keyword) };
        match rest.and_then(|rest| rest.split_whitespace().next()) {
            Some(bracket @ ("(" | ")")) => is_in_block = bracket == "(",
            word => found.extend(word.map(|word| word.trim_matches('"').to_owned())),
        }
    }
    found
}
