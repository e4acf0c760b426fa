//! npm's formats: a package's address, a registry's list of versions, integrity hashes and `package.json`.

use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use nodejs_semver::{Range, Version};
use serde_json::Value;
use url::Url;

use super::json::{items, text};
use crate::words::listed;

pub(crate) const PREFIX: &str = "npm:";
const NAME_LIMIT: usize = 214;
/// The strongest first.
const ALGORITHMS: [&str; 4] = ["sha512", "sha384", "sha256", "sha1"];
const INSTALL_SCRIPTS: [&str; 3] = ["preinstall", "install", "postinstall"];
const NAMED_DEPENDENCIES: usize = 8;

/// Written as `npm:[REGISTRY/]NAME[@VERSION]`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Package {
    pub(crate) name: String,
    /// A version, a range or a tag.
    pub(crate) version: Option<String>,
    /// `None` means the user's own.
    pub(crate) registry: Option<Url>,
}

impl Package {
    pub(crate) fn parse(address: &str) -> Result<Self, String> {
        let address = address.strip_prefix(PREFIX).unwrap_or(address);
        if !address.starts_with("http") || !address.contains("://") {
            return Self::new(address, None, None);
        }
        let (before, _) = address.rsplit_once('/').unwrap_or_default();
        let scoped = before.rsplit_once('/').filter(|(_, scope)| scope.starts_with('@'));
        let registry = scoped.map_or(before, |(registry, _)| registry);
        Self::new(&address[registry.len() + 1..], None, Some(registry))
    }

    /// `name` may end in a version too.
    pub(crate) fn new(name: &str, version: Option<&str>, registry: Option<&str>) -> Result<Self, String> {
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.username().is_empty()
                && url.password().or(url.query()).or(url.fragment()).is_none()
        };
        let registry = registry.map(|written| {
            Url::parse(written).ok().filter(is_plain).ok_or(
                "an npm registry must be an HTTP or HTTPS address without a login or a query; a login belongs in `~/.npmrc`",
            )
        });
        let registry = registry.transpose()?;
        if name.contains("://") {
            return Err("an npm package is given by its name, and not by a URL".to_owned());
        }
        let (bare, own) = split_version(name);
        if !is_name(bare) {
            return Err(format!("`{name}` is not the name of an npm package"));
        }
        let version = version.or(own).map(str::trim).filter(|version| !version.is_empty());
        let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || " .-_+^~<>=|*".contains(letter);
        if let Some(odd) = version.filter(|version| !version.chars().all(is_allowed)) {
            return Err(format!("`{odd}` is not an npm version, range or tag"));
        }
        Ok(Self { name: bare.to_owned(), version: version.map(str::to_owned), registry })
    }

    /// With its `@`.
    pub(crate) fn scope(&self) -> Option<&str> {
        self.name.split_once('/').map(|(scope, _)| scope)
    }
}

impl fmt::Display for Package {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(PREFIX)?;
        if let Some(registry) = &self.registry {
            write!(formatter, "{}/", registry.as_str().trim_end_matches('/'))?;
        }
        formatter.write_str(&self.name)?;
        self.version.iter().try_for_each(|version| write!(formatter, "@{version}"))
    }
}

/// A name or an address without its version, and that version.
pub(crate) fn split_version(address: &str) -> (&str, Option<&str>) {
    match address.rsplit_once('@') {
        Some((name, version)) if !name.is_empty() && !version.contains('/') => (name, Some(version)),
        _ => (address, None),
    }
}

fn is_name(name: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty()
            && !word.starts_with('.')
            && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    name.len() <= NAME_LIMIT
        && match name.strip_prefix('@') {
            Some(scoped) => scoped.split_once('/').is_some_and(|(scope, own)| is_word(scope) && is_word(own)),
            None => is_word(name),
        }
}

/// One published version.
pub(crate) struct Release {
    pub(crate) version: String,
    pub(crate) tarball: Option<String>,
    /// The strongest algorithm that the registry gives, and each digest that it allows, in hex.
    pub(crate) integrity: Option<(&'static str, Vec<String>)>,
    pub(crate) deprecation: Option<String>,
}

/// The version that npm would take from a registry's answer: a tag's, or else `latest` if that is in the
/// range, or else the highest in the range. Within a range it avoids deprecated ones.
pub(crate) fn choose(answer: &Value, wanted: Option<&str>) -> Option<Release> {
    let (versions, tags) = (answer["versions"].as_object()?, &answer["dist-tags"]);
    let latest = tags["latest"].as_str();
    let in_range = || {
        let range = Range::parse(wanted.unwrap_or("*")).ok()?;
        let fitting = versions.iter().filter_map(|(written, about)| {
            let version = Version::parse(written).ok().filter(|version| range.satisfies(version))?;
            Some((text(&about["deprecated"]).is_none(), latest == Some(written), version, written.as_str()))
        });
        fitting.max().map(|(.., written)| written)
    };
    let named = tags[wanted.unwrap_or("latest")].as_str().or(wanted);
    let version = named.filter(|named| versions.contains_key(*named)).or_else(in_range)?;
    // The version is recorded, and later read back as a reference.
    Version::parse(version).ok().filter(|_| version.starts_with(|letter: char| letter.is_ascii_digit()))?;
    let about = versions.get(version)?;
    Some(Release {
        version: version.to_owned(),
        tarball: text(&about["dist"]["tarball"]),
        integrity: integrity(&about["dist"]),
        deprecation: text(&about["deprecated"]),
    })
}

fn integrity(dist: &Value) -> Option<(&'static str, Vec<String>)> {
    let written = dist["integrity"].as_str().unwrap_or_default();
    let of = |algorithm: &'static str| {
        let own =
            written.split_whitespace().filter_map(|hash| hash.strip_prefix(algorithm)?.strip_prefix('-'));
        // A digest that cannot be decoded stays as it is, and so matches nothing.
        let digests = Vec::from_iter(own.map(|digest| {
            let digest = digest.split('?').next().unwrap_or(digest);
            BASE64_STANDARD.decode(digest).map_or_else(|_| digest.to_owned(), hex::encode)
        }));
        (!digests.is_empty()).then_some((algorithm, digests))
    };
    ALGORITHMS.into_iter().find_map(of).or_else(|| Some(("sha1", vec![text(&dist["shasum"])?])))
}

/// What npm would do for this `package.json` and Skillkeep does not, as notes for the review.
pub(crate) fn left_undone(manifest: &Value) -> Vec<String> {
    let bundled = manifest.get("bundleDependencies").unwrap_or(&manifest["bundledDependencies"]);
    let is_bundled = |name: &str| *bundled == true || items(bundled).iter().any(|own| own == name);
    let lists = ["dependencies", "optionalDependencies", "peerDependencies"];
    let names = lists.iter().filter_map(|key| manifest[key].as_object()).flat_map(|list| list.keys());
    let mut needed = Vec::from_iter(names.filter(|name| !is_bundled(name)).map(|name| format!("`{name}`")));
    needed.sort();
    needed.dedup();
    if needed.len() > NAMED_DEPENDENCIES {
        let more = needed.split_off(NAMED_DEPENDENCIES).len();
        needed.push(format!("{more} more"));
    }
    let scripts = INSTALL_SCRIPTS.iter().filter(|name| text(&manifest["scripts"][name]).is_some());
    let scripts = Vec::from_iter(scripts.map(|name| format!("`{name}`")));
    let notes = [
        (!needed.is_empty()).then(|| {
            format!("its npm dependencies are not installed, so what uses {} may not work", listed(&needed))
        }),
        (!scripts.is_empty()).then(|| {
            format!(
                "its npm install scripts are not run, so what {} would set up is missing",
                listed(&scripts)
            )
        }),
    ];
    notes.into_iter().flatten().collect()
}
