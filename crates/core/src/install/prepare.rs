//! Turns a fetched package into an item of a stage: copies it, validates it, and checks its hashes.

use std::path::Path;

use super::expected_hash::ExpectedHash;
use super::pristine;
use super::stages::{Staged, check};
use crate::disk::layout::{SKILL_FILE, below};
use crate::disk::text;
use crate::error::{Error, Result, plain_cause};
use crate::formats::outside_paths::{OutsidePaths, PLUGIN_ROOT};
use crate::formats::{catalogue, validity};
use crate::library::layouts::{self, SourcePart};
use crate::library::provenance::{Origin, Provenance, Receipt};
use crate::library::{hash, scan};
use crate::sources::contents;
use crate::sources::fetcher::{Fetcher, Package, RecordedVersion};
use crate::sources::progress::Progress;
use crate::words::listed;

/// Copies the package to `to`, which must not exist.
pub(crate) fn copy(
    package: Package,
    hash: Option<&ExpectedHash>,
    to: &Path,
    progress: &Progress,
) -> Result<Staged> {
    let Package { name, tree, cut, origin, expected } = package;
    progress.begin(format!("Checking {name}"))?;
    let prefix = if cut.loose.is_empty() { "" } else { "skills/" };
    let mut copied = match cut.only[..] {
        [] => tree.copy(&cut.folder, &cut.left_out, to, prefix, progress)?,
        _ => tree.copy_files(&cut.only, to, progress)?,
    };
    validate(to, &cut, expected.has_manifest && !cut.is_part)?;
    copied.notes.extend(cut.only.iter().filter_map(|(_, place)| note_on_missing_files(to, place)));
    let content_hash = hash::content_hash(to)?;
    // A list's hash is that of the whole plugin.
    let listed_hash = match expected.content_hash {
        Some(_) if cut.is_part => hash::content_hash(&cut.folder)?,
        _ => content_hash.clone(),
    };
    let checks = [
        ("contentHash", expected.content_hash, &listed_hash),
        ("sha256", expected.sha256, &tree.sha256),
        ("commit", expected.commit, &tree.commit),
    ];
    let checks = checks
        .into_iter()
        .filter_map(|(of, expected, actual)| Some(check(of, &expected?, actual.as_deref())));
    let mut staged = Staged {
        plugin_id: name.clone(),
        name,
        is_skill: cut.is_skill,
        is_part: cut.is_part,
        origin,
        checks: checks.chain(tree.checks.iter().cloned()).collect(),
        content_hash,
        tree_hash: hash::of_listing(&copied.written.listing),
        definition: cut.definition,
        notes: copied.notes,
        files: copied.written.listing,
        ..Staged::default()
    };
    staged.checks.extend(hash.map(|expected| expected.check(&staged, &tree)));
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
pub(crate) fn latest(fetcher: &mut Fetcher, installed: &Provenance, to: &Path) -> Result<Staged> {
    let staged = copy(fetcher.latest(installed)?, None, to, fetcher.context.progress)?;
    Ok(Staged {
        plugin_id: installed.plugin_id.clone(),
        origin: Origin { location: installed.source.location.clone(), ..staged.origin },
        replaces: Some(installed.installed_at.clone()),
        ..staged
    })
}

/// Copies the very version that was installed.
pub(crate) fn repair(fetcher: &mut Fetcher, receipt: &Receipt, is_skill: bool, to: &Path) -> Result<Staged> {
    let installed = &receipt.provenance;
    let version = RecordedVersion {
        plugin_id: &installed.plugin_id,
        origin: &installed.source,
        tree_hash: &installed.tree_hash,
        definition: receipt.definition.as_ref(),
        is_skill,
    };
    Ok(Staged {
        replaces: Some(installed.installed_at.clone()),
        is_repair: true,
        ..recorded(fetcher, &version, to)?
    })
}

/// Copies a recorded version from its pristine copy, or else from its source.
pub(crate) fn recorded(fetcher: &mut Fetcher, version: &RecordedVersion, to: &Path) -> Result<Staged> {
    let progress = fetcher.context.progress;
    let staged = match pristine::restore(fetcher.context.layout, version.tree_hash, to, progress)? {
        Some(files) => Staged {
            is_skill: version.is_skill,
            content_hash: hash::content_hash(to)?,
            tree_hash: hash::of_listing(&files),
            files,
            ..Staged::default()
        },
        None => copy(fetcher.recorded(version)?, None, to, progress)?,
    };
    Ok(Staged {
        plugin_id: version.plugin_id.to_owned(),
        origin: version.origin.clone(),
        checks: vec![check("treeHash", version.tree_hash, Some(&staged.tree_hash))],
        definition: version.definition.cloned(),
        ..staged
    })
}

/// The folders of the skills with these names in an item that was copied to `root`. `None` means all.
pub(crate) fn skill_folders(staged: &Staged, root: &Path, names: &[String]) -> Result<Option<Vec<String>>> {
    if names.is_empty() || staged.is_skill {
        return Ok(None);
    }
    let (found, plugin) = (scan::as_bundle(root, "staged", staged.definition.as_ref()), &staged.plugin_id);
    let mut chosen = Vec::new();
    for name in names {
        let skills = found
            .skills
            .iter()
            .filter(|skill| !skill.is_draft() && contents::is_called(&skill.name, Some(&skill.path), name));
        let before = chosen.len();
        chosen.extend(skills.map(|skill| below(root, &skill.path)));
        if chosen.len() == before {
            let known =
                found.skills.iter().map(|skill| &skill.name).chain(found.parts.iter().map(|part| &part.name));
            let known = known.map(|name| (name.as_str(), name.as_str()));
            return Err(Error::not_in_source(format!("`{plugin}` has no skill named `{name}`"))
                .suggesting(name, known));
        }
    }
    Ok(Some(chosen))
}

fn validate(root: &Path, cut: &SourcePart, needs_manifest: bool) -> Result<()> {
    let refuse = |reason: String| {
        Err(Error::refused(reason).with_help("nothing was installed; its author has to correct it"))
    };
    if cut.is_skill {
        return match layouts::skill_file(root).map(|file| text::read(&file)) {
            None => refuse(format!("it is listed as a skill, but has no {SKILL_FILE}")),
            Some(Err(cause)) => refuse(format!("its {SKILL_FILE} cannot be read: {}", plain_cause(&cause))),
            Some(Ok(_)) => Ok(()),
        };
    }
    if let Some(location) = layouts::primary_manifest(root) {
        let checked = text::read(&root.join(location))
            .map_err(|cause| plain_cause(&cause))
            .and_then(|content| validity::check_manifest(&content, false));
        return checked.or_else(|reason| refuse(format!("its manifest `{location}` is invalid: {reason}")));
    }
    if needs_manifest {
        return refuse("it is listed as a plugin, but has no manifest (`plugin.json`)".to_owned());
    }
    // A marketplace's entry may replace the manifest, if there is anything for it to describe.
    let Some(definition) = &cut.definition else { return Ok(()) };
    let declares = catalogue::COMPONENTS.iter().any(|key| definition.get(key).is_some());
    let holds = catalogue::COMPONENT_PATHS.iter().any(|part| root.join(part).exists());
    if declares || holds || layouts::skill_file(root).is_some() {
        Ok(())
    } else {
        refuse("it is listed as a plugin, but has no manifest and nothing for an agent to load".to_owned())
    }
}
