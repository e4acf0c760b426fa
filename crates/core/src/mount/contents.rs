//! Splits an agent's folder into what is provably ours and the rest.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{mirror, names};
use crate::agents;
use crate::agents::parts::translation::COMMANDS_AS_SKILLS;
use crate::disk::layout::{Layout, SKILL_FILE, TEMPORARY_PREFIX, file_name, id_at};
use crate::disk::read::{self, Entry};
use crate::error::{Error, plain_cause};
use crate::formats::manifest::CLAUDE_PLUGIN;
use crate::library::model::{last_part, split_id};
use crate::library::partial::{PartialScan, covers};
use crate::library::provenance;

/// An entry of ours in an agent's folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Mount {
    /// The id of a skill, or of a bundle that is mounted whole.
    pub(crate) item: String,
    pub(crate) path: PathBuf,
    /// What it links to, or is a copy of.
    pub(crate) target: PathBuf,
    pub(crate) is_copy: bool,
}

impl Mount {
    /// Whether it is named just like the item's folder, with no prefix.
    pub(super) fn has_plain_name(&self) -> bool {
        file_name(&self.path) == last_part(&self.item).trim_start_matches('.')
    }
}

#[derive(Debug, Default)]
pub(crate) struct FolderContents {
    pub(crate) ours: Vec<Mount>,
    /// The entries that are not ours. They go by name in lower case, since some filesystems do not tell `PDF` from `pdf`.
    pub(crate) foreign: HashMap<String, PathBuf>,
    /// The same entries by the folder that each leads to.
    pub(super) foreign_by_real_path: HashMap<PathBuf, PathBuf>,
}

pub(crate) fn of(layout: &Layout, folder: &Path, agents: &[String]) -> Result<FolderContents, String> {
    within(layout, folder, agents, None)
}

/// A mount of a bundle that the scan does not cover counts as somebody else's, and so stays.
pub(super) fn within(
    layout: &Layout,
    folder: &Path,
    agents: &[String],
    part: Option<&PartialScan>,
) -> Result<FolderContents, String> {
    check_folder(layout, folder)?;
    let mut entries = entries(folder, part).map_err(|cause| Error::read(folder, &cause).message)?;
    entries.retain(|entry| !entry.name.starts_with(TEMPORARY_PREFIX) && entry.name != COMMANDS_AS_SKILLS);
    entries.retain(|entry| entry.name != agents::SERVERS_AS_PLUGIN);
    let (roots, mut contents) = ([layout.plugins(), layout.views()], FolderContents::default());
    let has_plugins = agents.iter().any(|agent| agents::adapter(agent).capabilities().loads_plugins);
    let ours = |entry: &Entry| {
        let path = folder.join(&entry.name);
        let mount = if entry.kind.is_symlink() {
            our_link(layout, &roots, &path, has_plugins)
        } else {
            our_copy(layout, &path)
        };
        mount.filter(|mount| covers(part, split_id(&mount.item).0)).ok_or(path)
    };
    for found in entries.par_iter().map(ours).collect::<Vec<_>>() {
        match found {
            Ok(mount) => contents.ours.push(mount),
            Err(path) => {
                contents.foreign_by_real_path.extend(read::real_path(&path).map(|real| (real, path.clone())));
                contents.foreign.insert(file_name(&path).to_lowercase(), path);
            }
        }
    }
    Ok(contents)
}

/// Lists a folder. For a partial scan it looks only at the entries that are known not to be ours, and at
/// the names that the scanned bundles could be mounted under, which spares listing a large folder.
pub(crate) fn entries(folder: &Path, part: Option<&PartialScan>) -> io::Result<Vec<Entry>> {
    let Some((inventory, foreign)) =
        part.and_then(|part| Some((&part.inventory, part.scope.foreign.get(folder)?)))
    else {
        return read::optional(read::entries(folder)).map(Option::unwrap_or_default);
    };
    let possible = inventory.bundles.iter().flat_map(|bundle| {
        let ids = inventory.skills_of(&bundle.id).iter().map(|skill| &skill.id).chain([&bundle.id]);
        ids.flat_map(|id| names::candidates(id, bundle.qualifier()))
    });
    let entry = |name: String| {
        let found = read::optional(folder.join(&name).symlink_metadata()).transpose()?;
        Some(found.map(|metadata| Entry { name, kind: metadata.file_type(), exact: true }))
    };
    BTreeSet::from_iter(possible.chain(foreign.iter().cloned())).into_iter().filter_map(entry).collect()
}

/// Says why a folder cannot take mounts.
pub(crate) fn check_folder(layout: &Layout, folder: &Path) -> Result<(), String> {
    let real = read::real_path_so_far(folder);
    if real.starts_with(read::real_path_so_far(&layout.plugins())) {
        return Err(format!(
            "`{}` points into the library, where Skillkeep's links would be mistaken for skills",
            folder.display()
        ));
    }
    match folder.ancestors().find(|existing| read::occupied(existing)) {
        Some(existing) if existing.is_symlink() && !existing.exists() => {
            Err(format!("`{}` is a broken link", existing.display()))
        }
        Some(existing) if !existing.is_dir() => Err(format!("`{}` is not a folder", existing.display())),
        _ => Ok(()),
    }
}

/// A link is ours if we would have written it just so: into this library, under a name that we give.
fn our_link(
    layout: &Layout,
    [plugins, views]: &[PathBuf; 2],
    path: &Path,
    has_plugins: bool,
) -> Option<Mount> {
    let (target, name) = (read::link_target(path).ok()?, file_name(path));
    let now = layout.after_move(&target);
    if let Ok(below) = now.strip_prefix(views) {
        let item = id_at(&below.iter().skip(2).collect::<PathBuf>())?;
        return Some(Mount { item, path: path.to_owned(), target, is_copy: false });
    }
    let item = id_at(now.strip_prefix(plugins).ok()?)?;
    let bundle = split_id(&item).0;
    // We link whole plugins only for agents that load them. Elsewhere such a link is the user's.
    let is_users_plugin = !has_plugins
        && bundle == item
        && now.join(CLAUDE_PLUGIN).is_dir()
        && read::entries(&now).is_ok_and(|entries| read::find(&entries, SKILL_FILE).is_none());
    let is_qualified = || match provenance::load_without_files(&plugins.join(bundle)).ok().flatten() {
        Some(receipt) => names::candidates(&item, &receipt.provenance.qualifier).contains(&name),
        // The qualifier has gone with the bundle.
        None => !read::occupied(&plugins.join(bundle)) && name.ends_with(&format!("-{}", last_part(&item))),
    };
    let is_ours = !is_users_plugin
        && !now.is_file()
        && ((name == last_part(&item) && !name.starts_with('.'))
            || names::candidates(&item, bundle).contains(&name)
            || is_qualified());
    is_ours.then(|| Mount { item, path: path.to_owned(), target, is_copy: false })
}

/// A copy that the user has duplicated or renamed is theirs, marker and all.
pub(crate) fn our_copy(layout: &Layout, path: &Path) -> Option<Mount> {
    let target = mirror::copied_from(layout, path)?;
    let item = id_at(target.strip_prefix(layout.plugins()).ok()?)?;
    let is_named_by_us =
        format!("-{}", file_name(path)).ends_with(&format!("-{}", last_part(&item).trim_start_matches('.')));
    is_named_by_us.then(|| Mount { item, path: path.to_owned(), target, is_copy: true })
}

pub(super) fn name_taken_by(entry: &Path) -> String {
    let what = match (read::link_target(entry), std::fs::metadata(entry)) {
        (Ok(target), Ok(_)) => format!("a link to `{}`", target.display()),
        (Ok(target), Err(cause)) => {
            format!("a broken link to `{}` ({})", target.display(), plain_cause(&cause))
        }
        (Err(_), Ok(metadata)) if metadata.is_dir() => "a folder".to_owned(),
        (Err(_), _) => "a file".to_owned(),
    };
    format!("its name is taken by {what} that Skillkeep did not make")
}
