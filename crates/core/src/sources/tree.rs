//! A source's files on the disk, from which plugins are copied.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::address::Source;
use super::progress::Progress;
use super::sink::{Sink, Written, is_git, special_file};
use crate::disk::layout::{SKILLS, file_name, is_junk, slashed};
use crate::disk::read;
use crate::error::{Error, Result};
use crate::library::hash::{FileKind, walk_error};
use crate::library::provenance::Check;

/// What fetching a source yields.
#[derive(Debug, Clone)]
pub(super) enum Fetched {
    Tree(Rc<Tree>),
    /// A list that came as a file of its own.
    Json(Rc<Value>),
}

impl From<Tree> for Fetched {
    fn from(tree: Tree) -> Self {
        Self::Tree(Rc::new(tree))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub(crate) root: PathBuf,
    /// With the reference and folder that it turned out to mean.
    pub(super) source: Source,
    /// The exact version. It is recorded, and given as the reference when this version is fetched again.
    pub(crate) commit: Option<String>,
    /// The commit that the address itself names, if it does.
    pub(super) expected_commit: Option<String>,
    /// The hash of the file that it came as.
    pub(crate) sha256: Option<String>,
    /// What its kind of source has compared itself, such as a download with the hash that a registry gave.
    pub(crate) checks: Vec<Check>,
    /// The folder around everything in an archive.
    pub(super) wrapper: Option<String>,
    pub(super) submodules: Vec<PathBuf>,
    /// The files that the source marks as executable, for systems that keep no such bit.
    pub(super) executables: HashSet<PathBuf>,
    pub(super) flaws: Vec<(PathBuf, String)>,
    /// Files that were not written because they are named like our markers.
    pub(super) dropped: Vec<PathBuf>,
}

/// What was copied, and what the user should know of it.
pub(crate) struct Copied {
    pub(crate) written: Written,
    pub(crate) notes: Vec<String>,
}

impl Tree {
    pub(super) fn new(root: PathBuf, source: Source) -> Self {
        Self { root, source, ..Self::default() }
    }

    pub(super) fn written(root: PathBuf, source: Source, written: Written) -> Self {
        let executables = written.listing.iter().filter(|(_, file)| file.kind == FileKind::Executable);
        Self {
            executables: executables.map(|(path, _)| root.join(path)).collect(),
            flaws: written.flaws.into_iter().map(|(path, flaw)| (root.join(path), flaw)).collect(),
            dropped: written.dropped.iter().map(|path| root.join(path)).collect(),
            ..Self::new(root, source)
        }
    }

    /// Goes into the one folder that an archive has put around its contents.
    pub(super) fn enter_wrapper(mut self) -> Self {
        let mut entries = read::entries(&self.root).unwrap_or_default();
        entries.retain(|entry| !is_junk(&entry.name));
        let is_asked_for = !self.source.path.is_empty() && self.root.join(&self.source.path).is_dir();
        if let [only] = &entries[..]
            && only.kind.is_dir()
            && only.name != SKILLS
            && !only.name.starts_with('.')
            && !is_asked_for
        {
            self.root.push(&only.name);
            self.wrapper = Some(only.name.clone());
        }
        self
    }

    /// Goes into the folder that the source names.
    pub(super) fn enter_source_path(self) -> Result<Self> {
        let wrapper = self.wrapper.clone().filter(|_| self.source.path.is_empty());
        Ok(Self { root: self.folder(&self.source.path)?, wrapper, ..self })
    }

    /// The real path of a folder, which must be inside.
    pub(super) fn folder(&self, below: &str) -> Result<PathBuf> {
        let path = self.root.join(below);
        self.require_no_flaws(|flawed| path.starts_with(flawed))?;
        let real = read::real_path(&path).ok().filter(|real| real.is_dir());
        let real = real.ok_or_else(|| {
            Error::not_in_source(format!("`{}` has no folder `{below}`", self.source.location))
        })?;
        if real.starts_with(read::real_path_so_far(&self.root)) {
            Ok(real)
        } else {
            Err(Error::refused(format!("`{below}` is a link that points outside the source")))
        }
    }

    /// Fails on the first flaw at a path that matters.
    pub(super) fn require_no_flaws(&self, matters: impl Fn(&Path) -> bool) -> Result<()> {
        self.flaws
            .iter()
            .find(|(path, _)| matters(path))
            .map_or(Ok(()), |(path, flaw)| Err(Error::refused(format!("`{}` {flaw}", self.shown(path)))))
    }

    /// Copies `folder`, but for `left_out`, to `prefix` below `to`. Any flaw in it is an error.
    pub(crate) fn copy(
        &self,
        folder: &Path,
        left_out: &[PathBuf],
        to: &Path,
        prefix: &str,
        progress: &Progress,
    ) -> Result<Copied> {
        let is_taken =
            |path: &Path| path.starts_with(folder) && !left_out.iter().any(|out| path.starts_with(out));
        self.require_no_flaws(is_taken)?;
        let (mut sink, mut notes) = (Sink::create(to, progress)?, Vec::new());
        let mut walk = walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(|cause| walk_error(folder, cause))?;
            let (path, kind) = (entry.path(), entry.file_type());
            let below = path.strip_prefix(folder).unwrap_or(path);
            below.to_str().ok_or_else(|| {
                Error::refused(format!("the name `{}` is not valid Unicode", below.display()))
            })?;
            let name = format!("{prefix}{}", slashed(below));
            let is_virtualenv = kind.is_dir() && path.join("pyvenv.cfg").is_file();
            if is_virtualenv || is_git(&entry.file_name().to_string_lossy()) || !is_taken(path) {
                notes.extend(is_virtualenv.then(|| {
                    format!("`{name}` is a virtualenv, which works only where it was made; it is left out")
                }));
                if kind.is_dir() {
                    walk.skip_current_dir();
                }
            } else if kind.is_dir() {
                sink.folder(&name)?;
            } else if kind.is_symlink() {
                let target = read::link_target(path).map_err(|cause| Error::read(path, &cause))?;
                sink.link(&name, &target.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))?;
            } else if kind.is_file() {
                let (metadata, mut file) = File::open(path)
                    .and_then(|file| Ok((file.metadata()?, file)))
                    .map_err(|cause| Error::read(path, &cause))?;
                sink.file(
                    &name,
                    read::is_executable(&metadata) || self.executables.contains(path),
                    metadata.len(),
                    &mut file,
                )?;
            } else {
                return Err(special_file(&name));
            }
        }
        let written = sink.finish()?;
        if let Some((path, flaw)) = written.flaws.first() {
            return Err(Error::refused(format!("`{path}` {flaw}")));
        }
        let dropped: Vec<String> = self
            .dropped
            .iter()
            .filter(|path| is_taken(path))
            .map(|path| self.shown(path))
            .chain(written.dropped.clone())
            .map(|path| format!("`{path}`"))
            .collect();
        notes.extend((!dropped.is_empty()).then(|| {
            format!(
                "left out {}, because only Skillkeep may write marker files with such names",
                crate::words::listed(&dropped)
            )
        }));
        notes.extend(
            self.submodules
                .iter()
                .filter(|path| is_taken(path))
                .map(|path| format!("`{}` is a git submodule, and is not fetched", self.shown(path))),
        );
        Ok(Copied { written, notes })
    }

    /// Copies just these files, each to its path below `to`. A link is followed if it stays in the source.
    pub(crate) fn copy_files(
        &self,
        files: &[(PathBuf, String)],
        to: &Path,
        progress: &Progress,
    ) -> Result<Copied> {
        let mut sink = Sink::create(to, progress)?;
        for (path, name) in files {
            let real = read::real_path(path).map_err(|cause| Error::read(path, &cause))?;
            if !real.starts_with(read::real_path_so_far(&self.root)) {
                return Err(Error::refused(format!(
                    "`{}` is a link that points outside the source",
                    self.shown(path)
                )));
            }
            let bytes = read::bytes(&real, read::FILE_LIMIT).map_err(|cause| Error::read(path, &cause))?;
            sink.file(name, false, 0, &mut bytes.as_slice())?;
        }
        let written = sink.finish()?;
        match written.flaws.first() {
            Some((path, flaw)) => Err(Error::refused(format!("`{path}` {flaw}"))),
            None => Ok(Copied { written, notes: Vec::new() }),
        }
    }

    fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).map_or_else(|_| file_name(path), slashed)
    }
}
