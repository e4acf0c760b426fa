//! Puts real copies of skills in a project, in place of its links and its lock's entries.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Skillkeep;
use crate::agents;
use crate::changes::report::{Action, Change, Options, Outcome};
use crate::changes::transaction::Request;
use crate::disk::layout::{below, file_name};
use crate::disk::lock::WriteLock;
use crate::disk::read;
use crate::error::{Error, Result};
use crate::git::{ask, git};
use crate::mount::contents::{self, Mount};
use crate::mount::{self, MountInputs};
use crate::plans::Proposal;
use crate::projects::lock::Lock;
use crate::projects::vendor::{self, SkillCopy};
use crate::projects::{choosing, pins};
use crate::words::listed;

/// Where one copy goes.
struct Place<'a> {
    copy: &'a SkillCopy<'a>,
    entry: PathBuf,
    /// The skill's mount, if that is in the way.
    mount: Option<Mount>,
}

/// # Copying skills into a project
impl Skillkeep {
    /// Copies skills, or those of bundles, into a project's folder for each connected agent and for those in
    /// `also_for`. The copies are the project's own from then on, so its lock no longer lists the skills.
    pub fn vendor_in_project(
        &self,
        folder: &Path,
        ids: &[impl AsRef<str>],
        also_for: &[impl AsRef<str>],
        options: Options,
    ) -> Result<Outcome> {
        let vendor = || {
            let project = self.project_root(folder)?;
            let keep = self.reaching_folder(Some(project.clone()), options)?;
            let lock = keep.workspace.lock_unless_dry(options)?;
            lock.iter().try_for_each(|lock| keep.workspace.take_in_edits(lock, None).map(drop))?;
            let outcome = keep.vendor_holding(lock.as_ref(), &project, ids, also_for, options);
            // That brings back the mounts which made room, and mounts the edits that were taken in.
            if let Some(lock) = lock.as_ref().filter(|_| outcome.is_err()) {
                keep.workspace
                    .refresh(Some(lock))
                    .map(drop)
                    .unwrap_or_else(|failure| tracing::warn!(%failure, "cannot mount again"));
            }
            outcome
        };
        vendor().map_err(|failure: Error| failure.during("copying skills into a project"))
    }

    fn vendor_holding(
        &self,
        lock: Option<&WriteLock>,
        project: &Path,
        ids: &[impl AsRef<str>],
        also_for: &[impl AsRef<str>],
        options: Options,
    ) -> Result<Outcome> {
        let inventory = self.inventory()?;
        let (inputs, library) =
            (self.workspace.mount_inputs(&inventory)?, self.workspace.local_library(&inventory));
        let items = inventory.resolve_all(ids)?;
        let copies = vendor::read_all(&inventory, &inputs.settings, &items)?;
        let places = places(&inputs, project, &folders(&inputs, project, also_for)?, &copies)?;
        let mut pinned = Lock::load(project, &[])?;
        for SkillCopy { skill, .. } in &copies {
            let used = pins::used(&pinned, project, library);
            if used.contains(&skill.id) || used.contains(&skill.bundle) {
                choosing::remove(&mut pinned, &skill.id, project, library)?;
            }
        }
        let mounts = Vec::from_iter(places.iter().filter_map(|place| place.mount.as_ref()));
        lock.iter()
            .try_for_each(|lock| mounts.iter().try_for_each(|it| mount::projects::unmount(lock, it)))?;
        let plan = |proposal: &mut Proposal| {
            // A dry run still finds the mounts there, and no step can lead through those.
            for place in places.iter().filter(|place| lock.is_some() || place.mount.is_none()) {
                place.copy.plan(&mut proposal.plan, &place.entry)?;
            }
            pinned.clone().save(&mut proposal.plan, project)?;
            proposal.ids = copies.iter().map(|copy| copy.skill.id.clone()).collect();
            let verb = if places.is_empty() { "Already copied" } else { "Copied" };
            proposal.summary = format!("{verb} {} into {}", listed(&proposal.ids), file_name(project));
            proposal.notes.extend(copies.iter().filter_map(SkillCopy::note));
            let by_switch = copies.iter().map(|copy| copy.skill);
            let by_switch = by_switch.filter(|it| inventory.is_manual(it) && !it.says_it_is_manual());
            proposal.notes.extend(by_switch.map(|skill| {
                format!("`{}` is manual-only by a switch of yours, which the copy does not have", skill.id)
            }));
            let with_parts = items.iter().filter(|item| !item.parts(&inventory).is_empty());
            proposal.notes.extend(
                with_parts.map(|item| {
                    format!("only the skills of `{}` are copied, and none of its parts", item.id())
                }),
            );
            Ok(())
        };
        let mut outcome = self.change_and_then(lock, &Request::new(options, &plan), |_| {
            Ok(Vec::from_iter(lock.and_then(|_| self.note_on_git(project, &places))))
        })?;
        if let (Outcome::Done(report), None) = (&mut outcome, lock) {
            let created = |mount: &&Mount| Change {
                action: Action::Create,
                path: mount.path.clone(),
                to: None,
                agents: Vec::new(),
            };
            report.changes.extend(mounts.iter().map(created));
        }
        Ok(outcome)
    }

    /// A copy that git ignores would never reach a teammate.
    fn note_on_git(&self, project: &Path, places: &[Place]) -> Option<String> {
        let entries = Vec::from_iter(places.iter().map(|place| below(project, &place.entry)));
        entries.first()?;
        let mut check = git(&self.workspace.host, project);
        let ignored =
            ask(check.args(["check-ignore", "--"]).args(&entries)).ok().flatten().unwrap_or_default();
        let quoted = |paths: Vec<&str>| listed(&Vec::from_iter(paths.iter().map(|path| format!("`{path}`"))));
        Some(match ignored.is_empty() {
            true => format!(
                "commit {} to share the copy; updates in your library do not reach it",
                quoted(entries.iter().map(String::as_str).collect())
            ),
            false => format!(
                "git ignores {}, so add it with `git add --force` to share it",
                quoted(ignored.lines().collect())
            ),
        })
    }
}

/// The project's skills folders of the connected agents and the named ones, with links resolved.
fn folders(inputs: &MountInputs, project: &Path, also_for: &[impl AsRef<str>]) -> Result<BTreeSet<PathBuf>> {
    let connected = inputs.agents.iter().filter(|agent| agent.connected);
    let mut wanted = Vec::from_iter(connected.filter_map(|agent| agent.project_folder.as_ref()));
    for id in also_for {
        let agent = agents::find(&inputs.agents, id.as_ref())?;
        let lacks_one = || Error::state(format!("{} loads no skills from a project's folder", agent.name));
        wanted.push(agent.project_folder.as_ref().ok_or_else(lacks_one)?);
    }
    if wanted.is_empty() {
        return Err(Error::state("no connected agent loads skills from a project's folder")
            .with_help("name the agent that the copy is for"));
    }
    let real = |own: &String| match read::real_path_so_far(&project.join(own)) {
        folder if folder.starts_with(project) => Ok(folder),
        _ => Err(Error::state(format!("`{own}` is a link that leads out of the project"))),
    };
    wanted.into_iter().map(real).collect()
}

/// The copies that the folders lack. It fails if anything but the skill's own mount has a copy's name.
fn places<'a>(
    inputs: &MountInputs,
    project: &Path,
    folders: &BTreeSet<PathBuf>,
    copies: &'a [SkillCopy<'a>],
) -> Result<Vec<Place<'a>>> {
    let (mut places, agents) =
        (Vec::new(), Vec::from_iter(inputs.agents.iter().map(|agent| agent.id.clone())));
    for folder in folders {
        let found = contents::of(inputs.layout, folder, &agents).map_err(Error::state)?;
        for copy in copies {
            let entry = folder.join(copy.skill.folder_name().trim_start_matches('.'));
            let mount =
                found.ours.iter().find(|mount| mount.path == entry && mount.item == copy.skill.id).cloned();
            if mount.is_some() || !read::occupied(&entry) {
                places.push(Place { copy, entry, mount });
            } else if !copy.is_at(&entry) {
                let message = format!(
                    "the project already has a `{}` that differs from `{}`",
                    below(project, &entry),
                    copy.skill.id
                );
                return Err(
                    Error::state(message).with_help("to replace it, remove it from the project first")
                );
            }
        }
    }
    Ok(places)
}
