//! Builds a list of steps, checking each against the disk as the steps before it will leave it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::arrival::{self, Arrival};
use super::layout::{Layout, MIRROR_MARKER, PROVENANCE};
use super::step::{Content, Step, version_at};
use super::{copy, link_swap, reach, read, record, write};
use crate::error::{Error, Result};
use crate::platform::names::key_of;

/// Steps that fit the disk. Building one writes nothing.
#[derive(Debug)]
pub(crate) struct Plan<'a> {
    pub(crate) layout: &'a Layout,
    steps: Vec<Step>,
    /// The positions of the steps that name each path.
    touched: HashMap<PathBuf, Vec<usize>>,
    /// The new folders, each with the path where it must be waiting when the steps run.
    arrivals: Vec<(PathBuf, Arrival)>,
    gone: HashSet<PathBuf>,
    /// The folders that a step removes if it finds them empty.
    may_be_gone: HashSet<PathBuf>,
}

/// What a path will hold once the planned steps have run.
enum Planned<'a> {
    Nothing,
    Folder,
    File(&'a Content),
    Link(&'a Path),
    /// Whatever is at this path now.
    AsOnDisk(PathBuf),
}

impl<'a> Plan<'a> {
    pub(crate) fn new(layout: &'a Layout) -> Self {
        Self {
            layout,
            steps: Vec::new(),
            touched: HashMap::new(),
            arrivals: Vec::new(),
            gone: HashSet::new(),
            may_be_gone: HashSet::new(),
        }
    }

    pub(crate) fn into_parts(self) -> (Vec<Step>, Vec<(PathBuf, Arrival)>) {
        (self.steps, self.arrivals)
    }

    /// Moves a new folder to `to`. That is its `destination`, or a place on the way there.
    pub(crate) fn add_arrival(&mut self, arrival: Arrival, destination: &Path, to: &Path) -> Result<()> {
        let waiting = arrival::waiting_place(self.layout, self.arrivals.len(), destination);
        let step =
            Step::Move { from: self.layout.relative(&waiting), to: self.layout.relative(to), identity: None };
        self.arrivals.push((waiting, arrival));
        self.create_folders(write::parent(to))?;
        self.push(step)
    }

    /// For a mount that the commit takes away before the first step.
    pub(crate) fn assume_gone(&mut self, path: &Path) {
        self.gone.insert(path.to_owned());
    }

    pub(crate) fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub(crate) fn exists(&self, path: &Path) -> bool {
        match self.planned_at(path, self.steps.len()) {
            Planned::Nothing => false,
            Planned::AsOnDisk(now) => read::occupied(&now),
            Planned::Folder | Planned::File(_) | Planned::Link(_) => true,
        }
    }

    pub(crate) fn content(&self, path: &Path) -> Result<Vec<u8>> {
        let is_record = path.ends_with(PROVENANCE) || path.ends_with(MIRROR_MARKER);
        self.content_within(path, if is_record { record::MARKER_LIMIT } else { read::FILE_LIMIT })
    }

    /// For a file that may be larger than a step can hold.
    pub(crate) fn content_within(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        match self.planned_at(path, self.steps.len()) {
            Planned::File(content) => Ok(content.bytes().to_vec()),
            Planned::AsOnDisk(now) => read::bytes(&now, limit).map_err(|cause| Error::read(&now, &cause)),
            Planned::Nothing | Planned::Folder | Planned::Link(_) => Err(missing(path)),
        }
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        match self.planned_at(path, self.steps.len()) {
            Planned::Link(target) => Some(target.to_owned()),
            Planned::AsOnDisk(now) => read::link_target(&now).ok(),
            Planned::Nothing | Planned::Folder | Planned::File(_) => None,
        }
    }

    fn identity(&self, path: &Path) -> Option<String> {
        let Planned::AsOnDisk(now) = self.planned_at(path, self.steps.len()) else { return None };
        read::identity(&now.symlink_metadata().ok().filter(std::fs::Metadata::is_dir)?)
    }

    /// The mode of what is at `path`, unless it is new.
    pub(crate) fn mode(&self, path: &Path) -> Option<u32> {
        let Planned::AsOnDisk(now) = self.planned_at(path, self.steps.len()) else { return None };
        read::mode_at(&now)
    }

    /// Makes a folder and whatever is missing above it.
    pub(crate) fn create_folders(&mut self, path: &Path) -> Result<()> {
        self.create_folders_like(path, Path::new(""))
    }

    /// Each new folder gets the mode of its counterpart: the innermost gets that of `model`, its parent that
    /// of `model`'s parent, and so on.
    pub(crate) fn create_folders_like(&mut self, path: &Path, model: &Path) -> Result<()> {
        let may_lack = |folder: &&Path| !self.exists(folder) || self.may_be_gone.contains(&*key_of(folder));
        let missing: Vec<&Path> = path.ancestors().take_while(may_lack).collect();
        missing.into_iter().enumerate().rev().try_for_each(|(height, folder)| {
            let mode = self.mode(folder).or_else(|| model.ancestors().nth(height).and_then(read::mode_at));
            self.push(Step::CreateFolder { path: self.layout.relative(folder), mode })
        })
    }

    /// Does nothing unless the folder turns out to be empty.
    pub(crate) fn remove_empty_folder(&mut self, folder: &Path) -> Result<()> {
        self.push(Step::RemoveFolder { path: self.layout.relative(folder), mode: self.mode(folder) })
    }

    /// Removes `folder` and its parents up to, but not including, `kept`. Each is removed only if it is
    /// empty.
    pub(crate) fn remove_empty_folders(&mut self, folder: &Path, kept: &Path) -> Result<()> {
        folder
            .ancestors()
            .take_while(|folder| folder.starts_with(kept) && *folder != kept)
            .try_for_each(|folder| self.remove_empty_folder(folder))
    }

    pub(crate) fn create_file(&mut self, path: &Path, content: impl Into<Vec<u8>>) -> Result<()> {
        self.create_file_with_mode(path, content.into(), None)
    }

    pub(crate) fn create_file_with_mode(
        &mut self,
        path: &Path,
        content: Vec<u8>,
        mode: Option<u32>,
    ) -> Result<()> {
        self.create_folders(write::parent(path))?;
        self.push(Step::CreateFile { path: self.layout.relative(path), content: content.into(), mode })
    }

    /// Removes a file, or a link in its place.
    pub(crate) fn remove_file(&mut self, path: &Path) -> Result<()> {
        let recorded = self.layout.relative(path);
        match self.link_target(path) {
            Some(target) => self.push(Step::RemoveLink { path: recorded, target }),
            None => self.push(Step::RemoveFile {
                path: recorded,
                content: self.content(path)?.into(),
                mode: self.mode(path),
            }),
        }
    }

    pub(crate) fn edit_file(&mut self, path: &Path, after: Vec<u8>) -> Result<()> {
        self.edit_file_with_mode(path, after, self.mode(path))
    }

    pub(crate) fn edit_file_with_mode(
        &mut self,
        path: &Path,
        after: Vec<u8>,
        mode: Option<u32>,
    ) -> Result<()> {
        self.push(Step::EditFile {
            path: self.layout.relative(path),
            before: self.content(path)?.into(),
            after: after.into(),
            modes: self.mode(path).zip(mode).filter(|(before, after)| before != after),
        })
    }

    /// Whether steps may change this file, which they may not in somebody's checkout.
    pub(crate) fn may_change(&self, file: &Path) -> bool {
        let (before, after) = (Vec::new().into(), Vec::new().into());
        let step = Step::EditFile { path: self.layout.relative(file), before, after, modes: None };
        reach::check(&step, self.layout).is_ok()
    }

    pub(crate) fn create_link(&mut self, path: &Path, target: PathBuf) -> Result<()> {
        self.create_folders(write::parent(path))?;
        self.push(Step::CreateLink { path: self.layout.relative(path), target })
    }

    pub(crate) fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        self.create_folders(write::parent(to))?;
        self.push(Step::Move {
            from: self.layout.relative(from),
            to: self.layout.relative(to),
            identity: self.identity(from),
        })
    }

    /// Adds a step as it is, or says why it does not fit.
    pub(crate) fn push(&mut self, step: Step) -> Result<()> {
        reach::check(&step, self.layout)?;
        let path = &self.layout.absolute(step.paths().0);
        match &step {
            Step::CreateFolder { .. } => {
                self.require(write::parent(path))?;
                self.may_be_gone.remove(&*key_of(path));
            }
            Step::RemoveFolder { .. } if !self.exists(path) => return Ok(()),
            Step::RemoveFolder { .. } => _ = self.may_be_gone.insert(key_of(path).into()),
            Step::CreateFile { .. } | Step::CreateLink { .. } => self.require_free(path)?,
            Step::RemoveFile { content, .. } | Step::EditFile { before: content, .. } => {
                self.require(path)?;
                if self.content(path)? != content.bytes() {
                    return Err(changed_since(path));
                }
            }
            Step::RemoveLink { target, .. } => {
                if self.link_target(path).as_ref() != Some(target) {
                    return Err(changed_since(path));
                }
            }
            Step::Move { to, identity, .. } => {
                self.require(path)?;
                if identity
                    .as_ref()
                    .zip(self.identity(path))
                    .is_some_and(|(expected, found)| *expected != found)
                {
                    return Err(Error::state(format!(
                        "`{}` has been replaced by a different folder",
                        path.display()
                    )));
                }
                self.require_free(&self.layout.absolute(to))?;
            }
            Step::Exchange { with, before, .. } => {
                self.require(&self.layout.absolute(with))?;
                if !matches!(self.planned_at(path, self.steps.len()), Planned::AsOnDisk(now) if version_at(&now).as_ref() == Some(before))
                {
                    return Err(changed_since(path));
                }
            }
            Step::FolderToLink { target, .. } => {
                let Planned::AsOnDisk(own) = self.planned_at(path, self.steps.len()) else {
                    return Err(changed_since(path));
                };
                let is_copy = |now: &Path| copy::is_real_folder(&own) && copy::is_copy_of(&own, now);
                let has_copy = match self.planned_at(&self.layout.absolute(target), self.steps.len()) {
                    Planned::AsOnDisk(now) => is_copy(&now),
                    Planned::Link(original) => is_copy(original),
                    _ => false,
                };
                if !has_copy {
                    return Err(changed_since(path));
                }
            }
            Step::LinkToFolder { target, .. } => {
                self.require(&self.layout.absolute(target))?;
                let target = self.layout.absolute(target);
                let is_mount = self.link_target(path).as_ref() == Some(&target)
                    || matches!(self.planned_at(path, self.steps.len()), Planned::AsOnDisk(now) if link_swap::is_mount_of(self.layout, &now, &target));
                if !is_mount {
                    self.require_free(path)?;
                }
            }
        }
        // Making a folder that is there must not hide its contents from later checks, and a
        // removal may find the folder in use, so it counts as still there.
        let changes_outlook = match step {
            Step::CreateFolder { .. } => !self.exists(path),
            Step::RemoveFolder { .. } => false,
            _ => true,
        };
        if changes_outlook {
            for named in step.each_path() {
                self.touched
                    .entry(key_of(&self.layout.absolute(named)).into())
                    .or_default()
                    .push(self.steps.len());
            }
        }
        self.steps.push(step);
        Ok(())
    }

    fn require(&self, path: &Path) -> Result<()> {
        if self.exists(path) { Ok(()) } else { Err(missing(path)) }
    }

    fn require_free(&self, path: &Path) -> Result<()> {
        if self.exists(path) {
            return Err(Error::state(format!("`{}` already exists", path.display())));
        }
        self.require(write::parent(path))
    }

    /// Follows `path` back through the first `count` steps.
    fn planned_at(&self, path: &Path, count: usize) -> Planned<'_> {
        let latest = path
            .ancestors()
            .filter_map(|named| {
                Some((
                    *self.touched.get(&*key_of(named))?.iter().rfind(|position| **position < count)?,
                    named,
                ))
            })
            .max();
        let Some((position, named)) = latest else {
            if self.gone.contains(path) {
                return Planned::Nothing;
            }
            let arrival = arrival::number_at(self.layout, path).and_then(|number| self.arrivals.get(number));
            let source = arrival.and_then(|(waiting, arrival)| {
                Some(arrival.from.components().chain(path.strip_prefix(waiting).ok()?.components()).collect())
            });
            return Planned::AsOnDisk(source.unwrap_or_else(|| path.to_owned()));
        };
        let is_named = |recorded: &str| key_of(&self.layout.absolute(recorded)) == key_of(named);
        let before_it_moved = |from: &str| {
            let below = path.components().skip(named.components().count());
            self.planned_at(
                &self.layout.absolute(from).components().chain(below).collect::<PathBuf>(),
                position,
            )
        };
        match &self.steps[position] {
            Step::Move { from, to, .. } if is_named(to) => before_it_moved(from),
            Step::Exchange { path, with, .. } => before_it_moved(if is_named(path) { with } else { path }),
            Step::FolderToLink { target, .. } | Step::LinkToFolder { target, .. } => before_it_moved(target),
            _ if named != path => Planned::Nothing,
            Step::CreateFolder { .. } => Planned::Folder,
            Step::CreateFile { content, .. } | Step::EditFile { after: content, .. } => {
                Planned::File(content)
            }
            Step::CreateLink { target, .. } => Planned::Link(target),
            Step::Move { .. }
            | Step::RemoveFolder { .. }
            | Step::RemoveFile { .. }
            | Step::RemoveLink { .. } => Planned::Nothing,
        }
    }
}

fn missing(path: &Path) -> Error {
    Error::state(format!("`{}` is no longer there", path.display()))
}

/// The step may be an old one that is being undone, so the change need not be recent.
fn changed_since(path: &Path) -> Error {
    Error::state(format!("`{}` has been changed in the meantime", path.display()))
}
