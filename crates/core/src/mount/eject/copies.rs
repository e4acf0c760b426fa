//! The skills and plugins that cannot be ejected as plain copies, because they are repaired or lead into the library.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::place;
use crate::disk::delete::{self, Proof};
use crate::disk::layout::Layout;
use crate::disk::lock::WriteLock;
use crate::disk::read;
use crate::error::Result;
use crate::formats::repair::Repair;
use crate::mount::contents::Mount;
use crate::mount::mirror::{self, MirrorSpec, Rewrite};
use crate::mount::plan::FolderPlan;

/// A mount that becomes a marked copy first. Ejecting then only has to take its marker away.
pub(super) struct Copy {
    pub(super) mount: Mount,
    pub(super) spec: MirrorSpec,
    /// The bundles in the ejected folder that it refers to.
    pub(super) needs: BTreeSet<String>,
}

pub(super) fn of(layout: &Layout, folder: &Path, plan: &FolderPlan) -> Result<Vec<Copy>> {
    let spec_of = |mount: &Mount| {
        let in_view = mount
            .target
            .ancestors()
            .find_map(|view| Some(plan.mirrors.get(view)?.copy_of(mount.target.strip_prefix(view).ok()?)));
        let own = plan.mirrors.get(&mount.path).filter(|_| mount.is_copy).cloned();
        let plain =
            || MirrorSpec { source: mount.target.clone(), copies_files: true, ..MirrorSpec::default() };
        own.or(in_view).or_else(|| links_into_library(layout, &mount.target).next().map(|_| plain()))
    };
    let copy = |(mount, mut spec): (&Mount, MirrorSpec)| {
        let mut needs = BTreeSet::new();
        let mut moved = |path: PathBuf| match place::counterpart(layout, folder, &path) {
            Some((bundle, counterpart)) => {
                needs.insert(bundle);
                counterpart
            }
            None => path,
        };
        for (path, target) in spec.links()?.into_iter().filter(|(_, target)| target.is_absolute()) {
            spec.relinked.insert(path, moved(read::real_path_so_far(&target)));
        }
        for rewrite in spec.rewrites.values_mut() {
            if let Rewrite::Skill { repair, .. } = rewrite {
                move_paths(repair, &mut moved);
            }
        }
        Ok(Copy { mount: mount.clone(), spec, needs })
    };
    plan.mounts.iter().filter_map(|mount| Some((mount, spec_of(mount)?))).map(copy).collect()
}

fn move_paths(repair: &mut Repair, moved: &mut impl FnMut(PathBuf) -> PathBuf) {
    let names_its_folder = repair.hides_skills || !repair.anchored.is_empty() || !repair.relocated.is_empty();
    let variables = repair.variables.iter_mut().map(|(_, folder)| folder);
    for text in variables.chain(names_its_folder.then_some(&mut repair.folder)) {
        *text = crate::platform::with_slashes(moved(PathBuf::from(&*text)));
    }
}

/// The links in a folder that name a place in the library by its full path, each with that path.
pub(super) fn links_into_library<'a>(
    layout: &'a Layout,
    folder: &Path,
) -> impl Iterator<Item = (PathBuf, PathBuf)> + use<'a> {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter().flatten();
    entries.filter(|entry| entry.path_is_symlink()).filter_map(|entry| {
        let target =
            read::link_target(entry.path()).ok().filter(|target| target.starts_with(&layout.root))?;
        Some((entry.into_path(), target))
    })
}

impl Copy {
    pub(super) fn make(&self, lock: &WriteLock) -> Result<()> {
        if !self.mount.is_copy {
            delete::proven(&self.mount.path, Proof::LinkTo(&self.mount.target))?;
        }
        mirror::refresh(lock, &self.mount.path, &self.spec).map(drop)
    }
}
