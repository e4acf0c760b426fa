//! Carries out the plans of agents' folders.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::contents::Mount;
use super::plan::FolderPlan;
use super::{mirror, views};
use crate::agents::Obstacle;
use crate::disk::delete::{self, Proof};
use crate::disk::lock::WriteLock;
use crate::disk::replace;
use crate::disk::write;
use crate::error::Result;

/// Carries out the plans of several folders. A folder takes one new link at a time, so if there are many, each
/// folder first gets its own on a thread of its own.
pub(crate) fn apply_all(lock: &WriteLock, plans: &mut [FolderPlan]) {
    let large = plans.par_iter().filter(|plan| plan.link.len() >= write::MANY && plan.error.is_none());
    let made = large.flat_map_iter(|plan| make_plain_links(lock, plan)).collect();
    plans.iter_mut().for_each(|plan| apply_rest(lock, plan, &made));
}

/// Makes the links that wait for nothing else, and returns those that it could make.
fn make_plain_links(lock: &WriteLock, plan: &FolderPlan) -> Vec<PathBuf> {
    if write::create_folders(&plan.folder).is_err() {
        return Vec::new();
    }
    let (views, leaving) =
        (lock.layout.views(), HashSet::<_>::from_iter(plan.unlink.iter().map(|old| &old.path)));
    let is_plain =
        |new: &&Mount| !(new.is_copy || new.target.starts_with(&views) || leaving.contains(&new.path));
    let made =
        plan.link.iter().filter(is_plain).filter(|new| write::create_link(&new.path, &new.target).is_ok());
    made.map(|new| new.path.clone()).collect()
}

/// Leaves in the plan only what was done. What fails becomes a conflict.
pub(crate) fn apply(lock: &WriteLock, plan: &mut FolderPlan) {
    apply_rest(lock, plan, &HashSet::new());
}

fn apply_rest(lock: &WriteLock, plan: &mut FolderPlan, made: &HashSet<PathBuf>) {
    if plan.error.is_some() {
        return;
    }
    if !plan.link.is_empty()
        && let Err(failure) = write::create_folders(&plan.folder)
    {
        plan.error = Some(failure.message);
        plan.link.clear();
        plan.skills.clear();
        plan.plugins.clear();
        return;
    }
    let mut failures: Vec<(Mount, String)> = Vec::new();
    let mut broken: HashSet<PathBuf> = HashSet::new();
    for (view, spec) in plan.mirrors.iter().filter(|(path, _)| path.starts_with(lock.layout.views())) {
        match mirror::refresh(lock, view, spec) {
            Ok(folders) => plan.watched.extend(folders),
            Err(failure) => {
                let users = plan.mounts.iter().filter(|mount| mount.target.starts_with(view));
                failures.extend(users.map(|mount| (mount.clone(), failure.message.clone())));
            }
        }
    }
    // A view that is out of date may hold what has been switched off, so no link leads to it.
    for (mount, _) in failures.iter().filter(|(mount, _)| !plan.link.contains(mount)) {
        plan.unlink.push(mount.clone());
    }
    broken.extend(failures.iter().map(|(mount, _)| mount.path.clone()));
    plan.link.retain(|new| !broken.contains(&new.path));

    let new_targets: HashMap<PathBuf, PathBuf> = plan
        .link
        .iter()
        .filter(|new| !new.is_copy)
        .map(|new| (new.path.clone(), new.target.clone()))
        .collect();
    let (mut retargeted, mut used_views) = (HashSet::new(), Vec::new());
    plan.unlink.retain(|old| {
        let done = match new_targets.get(&old.path) {
            _ if old.is_copy => mirror::remove(lock, &old.path),
            Some(target) => replace::link_target(&old.path, &old.target, target)
                .map(|()| retargeted.extend([old.path.clone()])),
            None => delete::proven(&old.path, Proof::LinkTo(&old.target)),
        };
        if let Err(failure) = &done {
            failures.push((old.clone(), failure.message.clone()));
            broken.insert(old.path.clone());
            used_views.push(old.target.clone());
        }
        done.is_ok()
    });
    let new: HashSet<&PathBuf> =
        plan.link.iter().map(|mount| &mount.path).filter(|path| !made.contains(*path)).collect();
    for mount in
        plan.mounts.iter().filter(|mount| !broken.contains(&mount.path) && !retargeted.contains(&mount.path))
    {
        let made: Result<()> = match plan.mirrors.get(&mount.path).filter(|_| mount.is_copy) {
            Some(spec) => {
                mirror::refresh(lock, &mount.path, spec).map(|folders| plan.watched.extend(folders))
            }
            None if new.contains(&mount.path) => write::create_link(&mount.path, &mount.target),
            None => Ok(()),
        };
        failures.extend(made.err().map(|failure| (mount.clone(), failure.message)));
    }
    for (mount, message) in failures {
        tracing::warn!(message, "cannot update a mount");
        plan.link.retain(|new| new.path != mount.path);
        plan.skills.retain(|_, loaded| loaded.path != mount.path);
        plan.plugins.retain(|_, loaded| loaded.path != mount.path);
        plan.obstacles.push(Obstacle { skill: mount.item, path: mount.path, message, failed: true });
    }
    used_views.extend(
        plan.mounts
            .iter()
            .map(|mount| mount.target.clone())
            .filter(|target| target.starts_with(lock.layout.views())),
    );
    used_views.extend(plan.other_views.iter().cloned());
    remove_unused_views(lock, &plan.folder, &used_views);
}

fn remove_unused_views(lock: &WriteLock, folder: &Path, targets: &[PathBuf]) {
    let used: HashSet<&Path> = targets.iter().flat_map(|target| target.ancestors()).collect();
    for view in views::list(&lock.layout, folder).into_iter().filter(|view| !used.contains(view.as_path())) {
        mirror::remove(lock, &view)
            .and_then(|()| view.ancestors().skip(1).take(2).try_for_each(delete::empty_folder))
            .unwrap_or_else(|failure| tracing::warn!(%failure, "cannot remove a view"));
    }
}
