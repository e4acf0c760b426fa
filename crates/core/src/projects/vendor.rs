//! A real copy of a skill in a project, which is committed and needs neither a source nor Skillkeep.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::disk::layout::{below, is_junk, is_marker, is_tool_state};
use crate::disk::plan::Plan;
use crate::disk::{read, text};
use crate::error::{Error, Result};
use crate::formats::manifest::CLAUDE_PLUGIN;
use crate::formats::outside_paths::{OutsidePaths, PLUGIN_ROOT};
use crate::library::hash::walk_error;
use crate::library::model::{Inventory, Skill, SkillStatus};
use crate::library::resolve::Item;
use crate::settings::LibrarySettings;

/// The history keeps every byte, so that the copy can be undone and redone.
const SIZE_LIMIT: usize = 16 * 1024 * 1024;

/// Each file's content and mode, by its path in the skill.
type Files = BTreeMap<PathBuf, (Vec<u8>, Option<u32>)>;

pub(crate) struct SkillCopy<'a> {
    pub(crate) skill: &'a Skill,
    files: Files,
}

/// Reads the skills that these ids stand for.
pub(crate) fn read_all<'a>(
    inventory: &'a Inventory,
    settings: &LibrarySettings,
    items: &[Item<'a>],
) -> Result<Vec<SkillCopy<'a>>> {
    let mut by_name: BTreeMap<String, &Skill> = BTreeMap::new();
    for item in items {
        let all = item.require_folder("copied into a project")?.skills(inventory);
        let ready = Vec::from_iter(all.iter().filter(|skill| skill.status == SkillStatus::Ready));
        if ready.is_empty() {
            return Err(Error::state(format!(
                "`{}` has no skill that is ready for agents, so there is nothing to copy",
                item.id()
            )));
        }
        for skill in ready {
            if let Some(other) =
                by_name.insert(skill.folder_name().to_lowercase(), skill).filter(|other| other.id != skill.id)
            {
                return Err(Error::state(format!(
                    "`{}` and `{}` would get the same folder",
                    other.id, skill.id
                ))
                .with_help("rename one of them first"));
            }
        }
    }
    by_name.into_values().map(|skill| SkillCopy::of(skill, inventory, settings)).collect()
}

impl<'a> SkillCopy<'a> {
    fn of(skill: &'a Skill, inventory: &Inventory, settings: &LibrarySettings) -> Result<Self> {
        // Nothing is held back from a folder of the project's own.
        if !settings.is_approved(&skill.bundle, skill.hooks.as_ref().map(|hooks| &hooks.digest)) {
            return Err(Error::state(format!(
                "the hooks of `{}` are not approved yet, and agents would run them from the copy",
                skill.id
            ))
            .with_help(format!("run `skillkeep approve {}` to review and approve them", skill.bundle)));
        }
        let bundle = inventory.bundle(&skill.bundle).map_or(&skill.path, |bundle| &bundle.path);
        Ok(Self { skill, files: read_files(&skill.path, bundle)? })
    }

    /// Whether a folder of the project's own has just these files.
    pub(crate) fn is_at(&self, entry: &Path) -> bool {
        let contents = |files: &Files| {
            Vec::from_iter(files.iter().map(|(path, (content, _))| (path.clone(), content.clone())))
        };
        !entry.is_symlink()
            && read_files(entry, entry).is_ok_and(|found| contents(&found) == contents(&self.files))
    }

    pub(crate) fn plan(&self, plan: &mut Plan, entry: &Path) -> Result<()> {
        self.files.iter().try_for_each(|(path, (content, mode))| {
            plan.create_file_with_mode(&entry.join(path), content.clone(), *mode)
        })
    }

    /// Says so if the skill relies on files that are not in its folder.
    pub(crate) fn note(&self) -> Option<String> {
        let paths = OutsidePaths::of(&text::read(&self.skill.file()?).ok()?);
        let uses_others = paths.variables.contains(&PLUGIN_ROOT)
            || paths.upward.iter().any(|path| self.skill.path.join(path).exists());
        uses_others.then(|| {
            format!("`{}` refers to files outside its folder, which the copy does not have", self.skill.id)
        })
    }
}

/// A link becomes what it leads to, since not every checkout has links. One that leaves the bundle could
/// publish any file of the user's. Without a plugin's manifest, no agent runs the hooks or servers beside it.
fn read_files(folder: &Path, bundle: &Path) -> Result<Files> {
    let (root, bundle) = (read::real_path_so_far(folder), read::real_path_so_far(bundle));
    let is_content = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(is_marker(&name)
                || is_junk(&name)
                || name.eq_ignore_ascii_case(CLAUDE_PLUGIN)
                || is_tool_state(entry.path(), entry.file_type().is_dir()))
    };
    let (mut files, mut size) = (Files::new(), 0);
    for entry in walkdir::WalkDir::new(&root).follow_links(true).into_iter().filter_entry(is_content) {
        let entry = entry.map_err(|cause| walk_error(&root, cause))?;
        let (path, real) = (entry.path(), read::real_path_so_far(entry.path()));
        if !real.starts_with(&root) && !real.starts_with(&bundle) {
            return Err(Error::refused(format!(
                "`{}` is a link that leads out of its bundle",
                path.display()
            ))
            .with_help("replace the link with a copy of what it leads to, or remove it"));
        }
        if entry.file_type().is_file() {
            let content = read::bytes(&real, read::FILE_LIMIT).map_err(|cause| Error::read(path, &cause))?;
            size += content.len();
            files.insert(below(&root, path).into(), (content, read::mode_at(&real)));
        }
        if size > SIZE_LIMIT {
            return Err(Error::refused(format!(
                "`{}` holds more than {} MiB",
                folder.display(),
                SIZE_LIMIT >> 20
            ))
            .with_help("copy the folder into the project yourself"));
        }
    }
    Ok(files)
}
