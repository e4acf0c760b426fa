//! Turns a fetched package into an item of a stage: copies it, validates it, and checks its hashes.

use std::path::Path;
use std::sync::Arc;

use super::expected_hash::ExpectedHash;
use super::stages::{Memory, Staged, check};
use super::{pristine, validation};
use crate::disk::delete::{self, Proof};
use crate::disk::{text, write};
use crate::error::{ErrorCode, Result};
use crate::formats::outside_paths::{OutsidePaths, PLUGIN_ROOT};
use crate::library::choice::Choice;
use crate::library::hash;
use crate::library::provenance::{self, Receipt};
use crate::library::resolve::Item;
use crate::sources::fetcher::{Fetcher, RecordedVersion};
use crate::sources::package::{Extent, Package};
use crate::sources::progress::Progress;
use crate::words::listed;

/// Copies the package to `to`, which must not exist.
pub(crate) fn copy(
    package: Package,
    hash: Option<&ExpectedHash>,
    to: &Path,
    progress: &Progress,
) -> Result<Staged> {
    progress.begin(format!("Checking {}", package.name))?;
    let Package { name, tree, cut, expected, .. } = &package;
    let mut copied = package.files(progress).copy(to)?;
    validation::require_valid(to, cut, expected.has_manifest && !cut.is_part)?;
    copied
        .choice
        .iter()
        .try_for_each(|choice| validation::require_as_chosen(to, copied.definition.as_ref(), choice))?;
    copied.notes.extend(cut.only.iter().filter_map(|(_, place)| note_on_missing_files(to, place)));
    let content_hash = hash::content_hash_of(to, &copied.files, &copied.cache)?;
    // A list's hash is that of the plugin's folder as the source has it.
    let listed_hash = match expected.content_hash {
        Some(_) if !copied.is_literal => {
            tree.fetch_folder(&cut.folder).and_then(|()| hash::content_hash(&cut.folder))?
        }
        _ => content_hash.clone(),
    };
    let checks = [
        ("contentHash", &expected.content_hash, &listed_hash),
        ("sha256", &expected.sha256, &tree.sha256),
        ("commit", &expected.commit, &tree.commit),
    ];
    let checks = checks
        .into_iter()
        .filter_map(|(of, expected, actual)| Some(check(of, expected.as_ref()?, actual.as_deref())));
    let mut staged = Staged {
        plugin_id: name.clone(),
        name: name.clone(),
        is_skill: cut.is_skill,
        is_part: cut.is_part,
        origin: package.origin.clone(),
        checks: checks.chain(tree.checks.iter().cloned()).collect(),
        content_hash,
        tree_hash: hash::of_listing(&copied.files),
        hash_with_links: copied.hash_with_links,
        definition: copied.definition,
        chosen: copied.asked,
        choice: copied.choice,
        is_incomplete: copied.is_incomplete,
        notes: [&tree.notes[..], &package.notes, &copied.notes].concat(),
        files: copied.files,
        memory: Arc::new(Memory { files: copied.cache, ..Memory::default() }),
        ..Staged::default()
    };
    staged.checks.extend(hash.map(|expected| expected.check(&staged, &package, progress)));
    Ok(staged)
}

/// A part that comes without its plugin may still refer to the plugin's other files.
fn note_on_missing_files(root: &Path, place: &str) -> Option<String> {
    let paths = OutsidePaths::of(&text::read(&root.join(place)).ok()?);
    let named = Vec::from_iter(
        paths.from_root.iter().filter(|path| !path.is_empty()).map(|path| format!("`{path}`")),
    );
    let what = if named.is_empty() { "other files".to_owned() } else { listed(&named) };
    paths.variables.contains(&PLUGIN_ROOT).then(|| {
        format!("`{place}` uses {what} of its plugin, and only the file itself is installed; install the whole plugin if it needs more")
    })
}

/// Copies what the source of something installed holds now.
pub(crate) fn latest(fetcher: &mut Fetcher, item: Item, to: &Path) -> Result<Staged> {
    latest_with(fetcher, item, None, Vec::new(), to)
}

fn latest_with(
    fetcher: &mut Fetcher,
    item: Item,
    extent: Option<Extent>,
    named: Vec<String>,
    to: &Path,
) -> Result<Staged> {
    let Receipt { provenance: installed, choice, .. } = provenance::of_installed(item.id(), item.path())?;
    let package = fetcher.latest(&installed, matches!(item, Item::Skill(_)))?;
    let extent = extent.unwrap_or(Extent::of(choice.as_ref()));
    let package = Package { extent, named, earlier: choice.unwrap_or_default().offered, ..package };
    let mut staged = copy(package, None, to, fetcher.context.progress)?;
    let (old, new) = (&installed.source, &staged.origin);
    let change = match old.entry.as_ref().zip(new.entry.as_ref()) {
        Some((old, new)) if old != new => Some(format!("its source has renamed `{old}` to `{new}`")),
        _ => {
            (old.location != new.location).then(|| format!("its source has moved it from `{}`", old.location))
        }
    };
    staged.moved_from = change.as_ref().map(|_| old.location.clone());
    staged.notes.extend(change);
    Ok(Staged { plugin_id: installed.plugin_id, replaces: Some(installed.installed_at), ..staged })
}

/// Copies the very version that was installed.
pub(crate) fn repair(fetcher: &mut Fetcher, receipt: &Receipt, is_skill: bool, to: &Path) -> Result<Staged> {
    let (installed, choice) = (&receipt.provenance, receipt.choice.as_ref());
    let version = version_of(receipt, is_skill);
    let staged = match restored(fetcher, &version, &installed.tree_hash, to)? {
        Some(staged) => Staged { definition: receipt.definition.clone(), choice: choice.cloned(), ..staged },
        None => recorded(fetcher, &version, Extent::of(choice), &installed.tree_hash, to)?,
    };
    Ok(Staged { replaces: Some(installed.installed_at.clone()), is_repair: true, ..staged })
}

/// Copies more or less of the installed version: the `named`, and by default all that is installed.
pub(crate) fn installed(
    fetcher: &mut Fetcher,
    item: Item,
    extent: Option<Extent>,
    named: Vec<String>,
    to: &Path,
) -> Result<Staged> {
    let receipt = provenance::of_installed(item.id(), item.path())?;
    let version = version_of(&receipt, matches!(item, Item::Skill(_)));
    // A rewritten history no longer has that commit.
    if fetcher.recorded(&version).is_err_and(|failure| failure.code == ErrorCode::NotInSource) {
        return latest_with(fetcher, item, extent, named, to);
    }
    let staged =
        at_version(fetcher, &version, extent.unwrap_or(Extent::of(receipt.choice.as_ref())), named, to)?;
    Ok(Staged { replaces: Some(receipt.provenance.installed_at.clone()), ..staged })
}

/// How to fetch the installed version again.
fn version_of<Files>(receipt: &Receipt<Files>, is_skill: bool) -> RecordedVersion<'_> {
    RecordedVersion {
        plugin_id: &receipt.provenance.plugin_id,
        origin: &receipt.provenance.source,
        definition: Choice::whole_definition(receipt.choice.as_ref(), receipt.definition.as_ref()),
        is_skill,
    }
}

/// Copies a version from its pristine copy, if there is one.
pub(crate) fn restored(
    fetcher: &Fetcher,
    version: &RecordedVersion,
    tree_hash: &str,
    to: &Path,
) -> Result<Option<Staged>> {
    let Some(files) = pristine::restore(fetcher.context.layout, tree_hash, to, fetcher.context.progress)?
    else {
        return Ok(None);
    };
    let (content_hash, own_hash) = (hash::content_hash(to)?, hash::of_listing(&files));
    let staged =
        Staged { is_skill: version.is_skill, content_hash, tree_hash: own_hash, files, ..Staged::default() };
    Ok(Some(checked(as_version(staged, version), tree_hash)))
}

/// Copies a recorded version from its source, and compares its hash.
pub(crate) fn recorded(
    fetcher: &mut Fetcher,
    version: &RecordedVersion,
    extent: Extent,
    tree_hash: &str,
    to: &Path,
) -> Result<Staged> {
    // The record does not say whether anything was brought along, and without that less is fetched.
    if extent == Extent::Whole {
        match at_version(fetcher, version, Extent::Literal, Vec::new(), to) {
            Ok(staged) if staged.hash_for(tree_hash) == tree_hash => return Ok(checked(staged, tree_hash)),
            Err(failure) if failure.code != ErrorCode::Refused => return Err(failure),
            _ => delete::proven(to, Proof::Within(write::parent(to)))?,
        }
    }
    at_version(fetcher, version, extent, Vec::new(), to).map(|staged| checked(staged, tree_hash))
}

/// Copies this much of a recorded version. A source without commits gives what it has now.
pub(crate) fn at_version(
    fetcher: &mut Fetcher,
    version: &RecordedVersion,
    extent: Extent,
    named: Vec<String>,
    to: &Path,
) -> Result<Staged> {
    let package = Package { extent, named, ..fetcher.recorded(version)? };
    copy(package, None, to, fetcher.context.progress).map(|staged| as_version(staged, version))
}

fn as_version(staged: Staged, version: &RecordedVersion) -> Staged {
    let definition = if staged.choice.is_some() { staged.definition } else { version.definition.cloned() };
    Staged { plugin_id: version.plugin_id.to_owned(), origin: version.origin.clone(), definition, ..staged }
}

fn checked(staged: Staged, tree_hash: &str) -> Staged {
    Staged { checks: vec![check("treeHash", tree_hash, Some(staged.hash_for(tree_hash)))], ..staged }
}
