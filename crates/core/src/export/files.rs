//! A copy of a bundle that holds nothing of this machine: no switches, repositories, environments or links.

use std::path::{Path, PathBuf};

use crate::disk::layout::{SKILLS, below, file_name, is_junk, is_marker, is_tool_state};
use crate::disk::{copy, read, write};
use crate::error::{Error, Result};
use crate::formats::manifest::MARKETPLACES;
use crate::library::markers::is_marker_folder;
use crate::library::model::{Bundle, Inventory, SkillStatus};
use crate::words::listed;

/// Following links could make the copy of a small folder endless.
const ENTRY_LIMIT: usize = 100_000;

/// What the user would not expect of the copy. The paths are those in the copy.
#[derive(Default)]
pub(super) struct Remarks {
    left_out: Vec<PathBuf>,
    from_elsewhere: Vec<PathBuf>,
}

pub(super) fn copy(inventory: &Inventory, bundle: &Bundle, to: &Path) -> Result<Remarks> {
    let (skills, root) = (inventory.skills_of(&bundle.id), read::real_path_so_far(&bundle.path));
    // Not every installer finds a skill that is the plugin's own folder.
    let inner = match skills.iter().find(|skill| skill.is_bundle_root()) {
        Some(skill) => Path::new(SKILLS).join(skill.folder_name()),
        None => PathBuf::new(),
    };
    let is_unwritten = |path: &Path| {
        skills.iter().any(|skill| {
            skill.path == path && matches!(skill.status, SkillStatus::Draft | SkillStatus::Starter)
        })
    };
    let mut remarks = Remarks::default();
    write::create_folders(&to.join(&inner))?;
    let mut walk =
        walkdir::WalkDir::new(&bundle.path).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    let place_of = |path: &Path| inner.join(path.strip_prefix(&bundle.path).unwrap_or(path));
    for count in 0.. {
        let entry = match walk.next() {
            None => break,
            Some(_) if count > ENTRY_LIMIT => {
                return Err(Error::state(format!(
                    "`{}` has over {ENTRY_LIMIT} files, too many to export",
                    bundle.id
                )));
            }
            Some(Ok(entry)) => entry,
            Some(Err(cause)) => match cause.path().filter(|path| path.is_symlink()) {
                Some(broken) => {
                    remarks.left_out.push(place_of(broken));
                    continue;
                }
                None => {
                    return Err(Error::read(
                        cause.path().unwrap_or(&bundle.path).to_owned().as_ref(),
                        &cause.into(),
                    ));
                }
            },
        };
        let (path, name, kind) = (entry.path(), file_name(entry.path()), entry.file_type());
        let is_catalogue = MARKETPLACES.contains(&below(&bundle.path, path).as_str());
        let is_ours =
            is_marker(&name) || is_marker_folder(&name) || is_junk(&name) || name == ".git" || is_catalogue;
        let is_private =
            is_tool_state(path, kind.is_dir()) || holds_keys(&name) || !(kind.is_dir() || kind.is_file());
        if is_ours || is_private || is_unwritten(path) {
            remarks.left_out.extend((is_private && !is_ours).then(|| place_of(path)));
            if kind.is_dir() {
                walk.skip_current_dir();
            }
            continue;
        }
        let real = if entry.path_is_symlink() { read::real_path_so_far(path) } else { path.to_owned() };
        let is_foreign = entry.path_is_symlink() && !real.starts_with(&root);
        remarks.from_elsewhere.extend(is_foreign.then(|| place_of(path)));
        match kind.is_dir() {
            true => write::create_folders(&to.join(place_of(path)))?,
            false => copy::entry(&real, &to.join(place_of(path)))?,
        }
    }
    Ok(remarks)
}

fn holds_keys(name: &str) -> bool {
    let is_example = [".example", ".sample", ".template"].iter().any(|ending| name.ends_with(ending));
    name == ".env" || (name.starts_with(".env.") && !is_example)
}

impl Remarks {
    /// Mentions only what concerns the part of the copy that was `taken`.
    pub(super) fn notes(&self, bundle: &str, taken: &Path) -> Vec<String> {
        let note = |opening: &str, paths: Vec<&PathBuf>| {
            let names =
                Vec::from_iter(paths.iter().map(|path| format!("`{bundle}/{}`", below(Path::new(""), path))));
            (!names.is_empty()).then(|| format!("{opening} {}", listed(&names)))
        };
        let left_out = self.left_out.iter().filter(|path| write::parent(&taken.join(path)).is_dir());
        let linked = self.from_elsewhere.iter().filter(|path| taken.join(path).exists());
        let notes = [
            note("what only works on this machine, or may hold keys, is left out:", left_out.collect()),
            note("files from outside the bundle are copied in place of the links", linked.collect()),
        ];
        notes.into_iter().flatten().collect()
    }
}
