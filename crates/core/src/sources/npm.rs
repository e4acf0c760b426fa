//! A package in an npm registry. Its tarball is downloaded and unpacked, and neither npm nor a script is run.

use std::path::Path;

use ring::digest;
use serde_json::Value;

use super::address::Source;
use super::context::FetchContext;
use super::http::{DownloadError, Web};
use super::kind::SourceKind;
use super::limits::CATALOGUE_LIMIT;
use super::link::Link;
use super::npm_registry::Registry;
use super::tree::{Fetched, Tree};
use super::{unpack, urls};
use crate::disk::{read, text};
use crate::error::{Error, ErrorCode, Result};
use crate::formats::json;
use crate::formats::npm::{self, Package, Release};
use crate::library::hash;
use crate::library::provenance::Check;
use crate::platform::Host;

pub(super) struct Npm;

impl SourceKind for Npm {
    fn id(&self) -> &'static str {
        "npm"
    }

    fn parse(&self, address: &str, _host: &Host) -> Result<Option<Source>> {
        if !address.starts_with(npm::PREFIX) {
            return Ok(None);
        }
        Ok(Some(Source::new(self.id(), package_at(address)?.to_string())))
    }

    /// The location holds the range that updates follow, and a reference takes its place.
    fn fetch(&self, source: &Source, context: &mut FetchContext) -> Result<Fetched> {
        let package = package_at(&source.location)?;
        let (registry, web) =
            (Registry::of(context.host, &package)?, Web::new(context.host, context.progress)?);
        let release = release(&web, &registry, &package, source.reference.as_deref())?;
        let refused = |fault: &str| Error::refused(format!("`{}` {} {fault}", package.name, release.version));
        let request =
            registry.tarball(release.tarball.as_deref().ok_or_else(|| refused("has no tarball"))?)?;
        let file = context.scratch_path()?;
        web.save(&request, &file).map_err(|failure| explained(failure, ErrorCode::Fetch))?;
        let format = unpack::format_of(&file)?.ok_or_else(|| refused("has a tarball that is no archive"))?;
        context.progress.begin(format!("Unpacking {source}"))?;
        let tree = context.write_tree(source, |sink| unpack::unpack(&file, format, sink))?.enter_wrapper();
        let tree = Tree {
            sha256: Some(hash::of_file(&file)?),
            checks: Vec::from_iter(check(&release, &file)?),
            notes: notes(&release, &tree.root),
            commit: Some(release.version),
            // The folder is always called `package`, which is no name for a skill.
            wrapper: None,
            ..tree
        };
        Ok(tree.enter_source_path()?.into())
    }

    fn versioned(&self, source: &Source) -> Option<Source> {
        Some(source.clone())
    }

    fn linked(&self, source: Source, _link: &Link) -> Result<Source> {
        match package_at(&source.location)?.registry {
            Some(url) if let Some(fault) = urls::fault_as_listed(&url, &url) => {
                Err(Error::refused(format!("its npm registry `{url}` {fault}")))
            }
            _ => Ok(source),
        }
    }

    fn name(&self, source: &Source) -> String {
        let name = package_at(&source.location).map(|package| package.name).unwrap_or_default();
        match source.name_from(&name) {
            (name, Some(scope)) if name == "skills" => format!("{}-skills", scope.trim_start_matches('@')),
            (name, _) => name,
        }
    }
}

fn package_at(address: &str) -> Result<Package> {
    Package::parse(address).map_err(|reason| {
        Error::new(ErrorCode::InvalidInput, reason).with_help("give `npm:NAME`, or `npm:NAME@VERSION`")
    })
}

fn release(web: &Web, registry: &Registry, package: &Package, reference: Option<&str>) -> Result<Release> {
    let request = registry.versions()?;
    let body =
        web.read(&request, CATALOGUE_LIMIT).map_err(|failure| explained(failure, ErrorCode::NotInSource))?;
    let answer = serde_json::from_str::<Value>(&text::decode(&body.bytes).text).ok();
    // A package that was unpublished keeps its name, but has no versions.
    let answer = answer
        .filter(|answer| answer["versions"].is_object() || answer["name"] == package.name)
        .ok_or_else(|| Error::fetch(format!("`{}` did not answer as an npm registry does", request.shown)))?;
    let wanted = reference.or(package.version.as_deref());
    npm::choose(&answer, wanted).ok_or_else(|| {
        let (name, wanted) = (&package.name, wanted.unwrap_or("latest"));
        let failure =
            Error::not_in_source(format!("the npm package `{name}` has no version that fits `{wanted}`"));
        match json::text(&answer["dist-tags"]["latest"]) {
            Some(latest) => failure.with_help(format!("its latest version is {latest}")),
            None => failure,
        }
    })
}

/// `if_missing` is the code for a 404.
fn explained(failure: DownloadError, if_missing: ErrorCode) -> Error {
    match failure {
        DownloadError::Status(failure) => {
            let code = if failure.code == ErrorCode::NotInSource { if_missing } else { failure.code };
            Error::new(code, failure.message).with_help(
                "check the package's name; for a private one, set its registry and token in `~/.npmrc`",
            )
        }
        DownloadError::Other(failure) => failure,
    }
}

fn check(release: &Release, file: &Path) -> Result<Option<Check>> {
    let Some((algorithm, allowed)) = &release.integrity else { return Ok(None) };
    let mut hasher = digest::Context::new(match *algorithm {
        "sha512" => &digest::SHA512,
        "sha384" => &digest::SHA384,
        "sha256" => &digest::SHA256,
        _ => &digest::SHA1_FOR_LEGACY_USE_ONLY,
    });
    read::in_pieces(file, |piece| hasher.update(piece)).map_err(|cause| Error::read(file, &cause))?;
    let actual = hex::encode(hasher.finish());
    let expected = allowed.iter().find(|one| **one == actual).or(allowed.first()).cloned();
    Ok(expected.map(|expected| Check { of: (*algorithm).to_owned(), expected, actual }))
}

/// The tarball's own `package.json` is what counts, since a registry's copy may differ from it.
fn notes(release: &Release, root: &Path) -> Vec<String> {
    let manifest = text::read(&root.join("package.json")).ok();
    let manifest = manifest.and_then(|content| json::parse(&content, &mut Vec::new()));
    let mut notes = npm::left_undone(&manifest.unwrap_or_default());
    notes.extend(
        release.deprecation.iter().map(|reason| format!("its author has deprecated this version: {reason}")),
    );
    notes.extend(
        release.integrity.is_none().then(|| "its npm registry gives no hash to verify it with".to_owned()),
    );
    notes
}
