//! What a copy must be like to be installed.

use std::path::Path;

use serde_json::Value;

use super::stages::Staged;
use crate::disk::layout::SKILL_FILE;
use crate::disk::text;
use crate::error::{Error, Result, plain_cause};
use crate::formats::{catalogue, manifest, validity};
use crate::library::choice::Choice;
use crate::library::components::Components;
use crate::library::layouts::{self, SourcePart};
use crate::library::scan;

pub(super) fn require_valid(root: &Path, cut: &SourcePart, needs_manifest: bool) -> Result<()> {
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

/// A plugin can declare things in more ways than are known, so what the copy would load is counted.
pub(super) fn require_as_chosen(root: &Path, definition: Option<&Value>, choice: &Choice) -> Result<()> {
    let found = scan::as_bundle(root, "staged", definition);
    let chosen = |is_skill: bool| {
        choice.offered.iter().filter(|one| one.chosen && one.kind.is_none() == is_skill).count()
    };
    if found.skills.iter().filter(|skill| !skill.is_draft()).count() == chosen(true)
        && found.parts.len() == chosen(false)
    {
        return Ok(());
    }
    Err(Error::refused("what was chosen of it cannot be separated from the rest")
        .with_help("install the whole plugin, and disable what you do not want"))
}

/// Fails if no agent would get anything from it. Its notes may say why.
pub(crate) fn require_usable(root: &Path, staged: &Staged) -> Result<()> {
    let found = scan::as_bundle(root, "staged", staged.definition.as_ref());
    let Components { hooks, servers, programs, unknown, .. } =
        Components::of(root, staged.definition.as_ref());
    if found.skills.iter().any(|skill| !skill.is_draft())
        || !(found.parts.is_empty()
            && hooks.is_empty()
            && servers.is_empty()
            && programs.is_empty()
            && unknown.is_empty())
        || found.bundles.iter().any(|bundle| !bundle.manifest.dependencies.is_empty())
        || manifest::OTHER_COMPONENTS.iter().chain(&["bin"]).any(|name| root.join(name).exists())
    {
        return Ok(());
    }
    let problems = found.problems.iter().take(1).map(|problem| &problem.message);
    let causes: String = staged.notes.iter().chain(problems).map(|cause| format!("; {cause}")).collect();
    Err(Error::refused(format!(
        "`{}` has no skill and nothing else for an agent to load{causes}",
        staged.name
    ))
    .with_help("nothing was installed; if its skills are in another folder, give that with --path"))
}
