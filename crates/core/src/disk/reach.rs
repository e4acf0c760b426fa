//! Limits what a step may touch. Steps are replayed from files that anyone could have edited, so the limits
//! are in the code.

use std::path::Path;

use super::layout::{self, Layout, file_name};
use super::step::Step;
use super::{read, write};
use crate::error::{Error, Result};

/// Allowed are whatever is really in `plugins/` or `plugin-data/`, the few files that we write
/// elsewhere, files in a folder that the user has asked us to work in, and links and the files of parts in the
/// agents' folders that the user has imported from or ejected to.
pub(super) fn check(step: &Step, layout: &Layout) -> Result<()> {
    match step.each_path().find(|recorded| !is_allowed(step, layout, recorded)) {
        None => Ok(()),
        Some(recorded) => Err(Error::state(format!(
            "`{}` is outside the library, so Skillkeep does not change it",
            layout.absolute(recorded).display()
        ))),
    }
}

fn is_allowed(step: &Step, layout: &Layout, recorded: &str) -> bool {
    let is_file_step =
        matches!(step, Step::CreateFile { .. } | Step::RemoveFile { .. } | Step::EditFile { .. });
    let is_folder_step = matches!(step, Step::CreateFolder { .. } | Step::RemoveFolder { .. });
    let path = layout.absolute(recorded);
    let name = file_name(&path);
    let below = |recorded: &str, top: &str| {
        Path::new(recorded)
            .strip_prefix(top)
            .ok()
            .filter(|below| read::stays_below(below))
            .map(|below| below.iter().count())
    };
    let is_in_agent_folder = path.file_name().is_some()
        && layout.agent_folders.iter().any(|folder| folder == write::parent(&path));
    if let Step::FolderToLink { target, .. } | Step::LinkToFolder { target, .. } = step {
        return is_in_agent_folder && below(target, layout::PLUGINS).is_some();
    }
    if is_regrouping(step, layout) {
        return true;
    }
    let is_users_file = match step {
        Step::Move { .. } => step
            .each_path()
            .all(|named| named.ends_with(".md") && is_in_user_folder(layout, &layout.absolute(named))),
        Step::EditFile { .. } => is_in_user_folder(layout, &read::real_path_so_far(&path)),
        _ => !step.is_move() && is_in_user_folder(layout, &path),
    };
    if is_users_file {
        return true;
    }
    match below(recorded, layout::PLUGINS).or_else(|| below(recorded, layout::PLUGIN_DATA)) {
        Some(depth) => {
            let followed = usize::from(!matches!(step, Step::EditFile { .. }));
            let leaves = path.ancestors().take(depth).skip(followed).any(Path::is_symlink);
            !leaves
                || (is_file_step && is_ours_to_write_in_checkout(&path))
                || (is_folder_step && name == layout::DASHBOARD_PAGES)
        }
        None if is_folder_step => recorded == layout::PLUGIN_DATA || recorded == layout::PROFILES,
        None if is_file_step && recorded == layout::ACCEPTED_FINDINGS => !path.is_symlink(),
        None if is_file_step && below(recorded, layout::PROFILES) == Some(1) => name.ends_with(".json"),
        None if is_file_step && name == layout::MIRROR_MARKER => {
            layout.agent_folders.iter().any(|folder| Some(folder.as_path()) == path.ancestors().nth(2))
                && !write::parent(&path).is_symlink()
        }
        None if is_in_agent_folder && is_file_of_part(&name) && is_file_step => {
            !matches!(step, Step::EditFile { .. })
        }
        None if is_file_step => is_legacy_file(&name),
        None => is_in_agent_folder && matches!(step, Step::CreateLink { .. } | Step::RemoveLink { .. }),
    }
}

/// An import moves a skill up from the folders that group it, and removes those once they are empty.
fn is_regrouping(step: &Step, layout: &Layout) -> bool {
    let paths = Vec::from_iter(step.each_path().map(|recorded| layout.absolute(recorded)));
    let depth_below = |folder: &Path, path: &Path| {
        let below = path.strip_prefix(folder).ok().filter(|below| read::stays_below(below))?;
        let depth = below.iter().count();
        (!path.ancestors().take(depth).skip(1).any(Path::is_symlink)).then_some(depth)
    };
    layout.agent_folders.iter().any(|folder| {
        let depths = Vec::from_iter(paths.iter().map(|path| depth_below(folder, path)));
        match step {
            Step::Move { .. } => matches!(depths[..], [Some(1), Some(2..)] | [Some(2..), Some(1)]),
            Step::CreateFolder { .. } | Step::RemoveFolder { .. } => matches!(depths[..], [Some(1..)]),
            _ => false,
        }
    })
}

/// Anyone may have committed a link to a project, so a step never follows one out of the project.
fn is_in_user_folder(layout: &Layout, path: &Path) -> bool {
    layout.user_folders.iter().any(|folder| {
        path.strip_prefix(folder)
            .is_ok_and(|below| read::stays_below(below) && below.iter().all(|part| part != ".git"))
            && read::real_path_so_far(write::parent(path)).starts_with(folder)
    })
}

fn is_file_of_part(name: &str) -> bool {
    [".md", ".mdc", ".toml"].iter().any(|ending| name.to_lowercase().ends_with(ending))
}

pub(super) fn is_legacy_file(name: &str) -> bool {
    let original = name.split_once(".backup").map_or(name, |(original, _)| original);
    [layout::LEGACY_CONFIG, layout::LEGACY_STATE]
        .iter()
        .any(|legacy| legacy.rsplit('/').next() == Some(original))
}

fn is_ours_to_write_in_checkout(path: &Path) -> bool {
    let name = file_name(path);
    let is_page = name.ends_with(".md") && write::parent(path).ends_with(layout::DASHBOARD_PAGES);
    is_page
        || layout::is_marker(&name)
        || name.eq_ignore_ascii_case(layout::SKILL_FILE)
        || name == layout::DASHBOARD_FILE
}
