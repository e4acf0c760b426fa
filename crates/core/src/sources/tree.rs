//! A source's files, from which plugins are copied. A path that is a string starts at the source's top.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::address::Source;
use super::git_files::GitFiles;
use super::links::HOP_LIMIT;
use super::paths::{Kind, joined, parent, rest_of};
use super::sink::{Written, is_git};
use crate::disk::layout::{SKILLS, below, is_junk};
use crate::disk::read;
use crate::error::{Error, Result};
use crate::library::hash::FileKind;
use crate::library::model::last_part;
use crate::library::provenance::Check;
use crate::platform::{names, with_slashes};

/// What fetching a source yields.
#[derive(Debug, Clone)]
pub(super) enum Fetched {
    Tree(Rc<Tree>),
    /// A list that came as a file of its own.
    Json(Rc<Value>),
    Index(Rc<super::site_index::SiteIndex>),
}

impl From<Tree> for Fetched {
    fn from(tree: Tree) -> Self {
        Self::Tree(Rc::new(tree))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Tree {
    /// The repository, archive or folder as a whole. Nothing outside it is ever read.
    pub(super) top: PathBuf,
    /// The folder in it that the source names.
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
    /// What its kind of source wants the review to say.
    pub(crate) notes: Vec<String>,
    /// The folder around everything in an archive.
    pub(super) wrapper: Option<String>,
    /// What a sink has written of it, unless it was on this machine already.
    pub(super) written: Rc<RefCell<Written>>,
    /// A repository's files are on the disk only once they have been [fetched](Self::fetch).
    pub(super) git: Option<Rc<RefCell<GitFiles>>>,
}

impl Tree {
    pub(super) fn new(root: PathBuf, source: Source) -> Self {
        Self { top: root.clone(), root, source, ..Self::default() }
    }

    pub(super) fn written(root: PathBuf, source: Source, written: Written) -> Self {
        Self { written: Rc::new(written.into()), ..Self::new(root, source) }
    }

    pub(super) fn of_commit(files: Rc<RefCell<GitFiles>>, source: Source) -> Self {
        let (commit, written) = (Some(files.borrow().commit.clone()), Rc::clone(&files.borrow().written));
        let whole = Self::new(files.borrow().top.clone(), source);
        Self { commit, written, git: Some(files), ..whole }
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
            self.top.clone_from(&self.root);
            self.written.borrow_mut().enter(&only.name);
            self.wrapper = Some(only.name.clone());
        }
        self
    }

    /// Goes into the folder that the source names.
    pub(super) fn enter_source_path(self) -> Result<Self> {
        let wrapper = self.wrapper.clone().filter(|_| self.source.path.is_empty());
        Ok(Self { root: self.folder(&self.source.path)?, wrapper, ..self })
    }

    pub(super) fn inside(&self, path: &Path) -> String {
        below(&self.top, path)
    }

    /// The real path of a folder below the root. A link may lead to it, but not out of the source.
    pub(super) fn folder(&self, below: &str) -> Result<PathBuf> {
        let path = joined(&self.inside(&self.root), below);
        self.require_no_flaws(|flawed| rest_of(&path, flawed).is_some())?;
        let real = self.resolve(&path)?.ok_or_else(|| self.leads_outside(&path))?;
        if !self.kind(&real).is_some_and(Kind::is_folder) {
            return Err(Error::not_in_source(format!("`{}` has no folder `{below}`", self.source.location)));
        }
        if let Some(git) = &self.git {
            git.borrow_mut().open(&real)?;
            git.borrow_mut().write_folder(&real)?;
        }
        Ok(self.path(&real))
    }

    pub(super) fn path(&self, inside: &str) -> PathBuf {
        self.top.join(inside).components().collect()
    }

    /// Where a path leads once its links are followed. `None` if that is outside the source, or a loop.
    pub(super) fn resolve(&self, path: &str) -> Result<Option<String>> {
        let mut ahead = Vec::from_iter(path.rsplit('/').map(str::to_owned));
        let (mut here, mut hops) = (String::new(), 0);
        while let Some(part) = ahead.pop() {
            match part.as_str() {
                "" | "." => {}
                ".." if here.is_empty() => return Ok(None),
                ".." => here.truncate(parent(&here).len()),
                _ if is_git(&part) || part.contains('\\') || names::flaw_of(&part).is_some() => {
                    return Ok(None);
                }
                _ => {
                    self.git.iter().try_for_each(|git| git.borrow_mut().open(&here))?;
                    let next = joined(&here, &part);
                    if self.kind(&next) != Some(Kind::Link) {
                        here = next;
                        continue;
                    }
                    hops += 1;
                    match self.link_target(&next) {
                        Ok(target) if hops <= HOP_LIMIT && !target.starts_with('/') => {
                            ahead.extend(target.rsplit('/').map(str::to_owned))
                        }
                        _ => return Ok(None),
                    }
                }
            }
        }
        Ok(Some(here))
    }

    pub(super) fn link_target(&self, link: &str) -> Result<String> {
        self.require_no_flaws(|flawed| flawed == link)?;
        if let Some(target) = self.written.borrow().copied_links.get(link) {
            return Ok(target.clone());
        }
        let path = self.path(link);
        read::link_target(&path).map(with_slashes).map_err(|cause| Error::read(&path, &cause))
    }

    /// `path` must have no link above it.
    pub(super) fn kind(&self, path: &str) -> Option<Kind> {
        match &self.git {
            Some(git) => git.borrow().kind(path),
            None if self.written.borrow().copied_links.contains_key(path) => Some(Kind::Link),
            None => Some(kind_of(self.path(path).symlink_metadata().ok()?.file_type())),
        }
    }

    /// What a folder holds, in the order of the names. A submodule is fetched for it.
    pub(super) fn children(&self, folder: &str) -> Result<Vec<(String, Kind)>> {
        if let Some(git) = &self.git {
            git.borrow_mut().open(folder)?;
            return Ok(git.borrow().children(folder));
        }
        let path = self.path(folder);
        let entries = read::entries(&path).map_err(|cause| Error::read(&path, &cause))?;
        let mut children = BTreeMap::from_iter(entries.into_iter().map(|it| (it.name, kind_of(it.kind))));
        let written = self.written.borrow();
        let links = written.copied_links.keys().filter(|link| parent(link) == folder);
        children.extend(links.map(|link| (last_part(link).to_owned(), Kind::Link)));
        Ok(children.into_iter().collect())
    }

    /// The files below a folder, but not behind links or in submodules. `None` if there are over `limit`.
    pub(super) fn files_below(
        &self,
        folder: &str,
        limit: usize,
        is_skipped: impl Fn(&str) -> bool,
    ) -> Result<Option<Vec<String>>> {
        let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
        while let Some(folder) = pending.pop().filter(|_| files.len() <= limit) {
            for (name, kind) in self.children(&folder)? {
                match (kind, joined(&folder, &name)) {
                    (_, path) if is_git(&name) || is_skipped(&path) => {}
                    (Kind::Folder, path) => pending.push(path),
                    (Kind::File, path) => files.push(path),
                    _ => {}
                }
            }
        }
        Ok((files.len() <= limit).then_some(files))
    }

    /// Makes sure that these files are on the disk.
    pub(super) fn fetch(&self, files: &[String]) -> Result<()> {
        self.git.iter().try_for_each(|git| git.borrow_mut().write(files))
    }

    /// Makes sure that all of a folder is on the disk, so that it can be hashed.
    pub(crate) fn fetch_folder(&self, folder: &Path) -> Result<()> {
        let files = self.git.as_ref().map(|_| self.files_below(&self.inside(folder), usize::MAX, |_| false));
        self.fetch(&files.transpose()?.flatten().unwrap_or_default())
    }

    /// Whether these files together are larger than `limit`. No more than that is downloaded to find out.
    pub(super) fn is_larger(&self, files: &[String], limit: u64) -> Result<bool> {
        let size = match &self.git {
            Some(git) => git.borrow().download(files, limit)?,
            None => Some(files.iter().filter_map(|file| Some(self.path(file).metadata().ok()?.len())).sum()),
        };
        Ok(size.is_none_or(|size| size > limit))
    }

    /// Whether the source says so, which matters on a system that keeps no such bit.
    pub(super) fn is_executable(&self, file: &str) -> bool {
        self.written.borrow().listing.get(file).is_some_and(|file| file.kind == FileKind::Executable)
    }

    /// Fails on the first flaw at a path that matters.
    pub(super) fn require_no_flaws(&self, matters: impl Fn(&str) -> bool) -> Result<()> {
        let written = self.written.borrow();
        let flaw = written.flaws.iter().find(|(path, _)| matters(path));
        flaw.map_or(Ok(()), |(path, flaw)| Err(Error::refused(format!("`{}` {flaw}", self.shown(path)))))
    }

    pub(super) fn leads_outside(&self, link: &str) -> Error {
        let target = self.link_target(link).map(|target| format!(" to `{target}`")).unwrap_or_default();
        let help = "if the target is in the same repository, give the repository as the source, and the folder with --path";
        Error::refused(format!(
            "`{}` is a link{target}, which points outside the source or forms a loop",
            self.shown(link)
        ))
        .with_help(help)
    }

    /// From the root, if it is in there.
    pub(super) fn shown<'a>(&self, path: &'a str) -> &'a str {
        rest_of(path, &self.inside(&self.root)).filter(|rest| !rest.is_empty()).unwrap_or(path)
    }

    /// A sentence on each submodule that matters, and whether it was fetched.
    pub(super) fn notes_on_submodules(&self, matters: impl Fn(&str) -> bool) -> Vec<(String, bool)> {
        let Some(git) = &self.git else {
            let listed = crate::disk::text::read(&self.top.join(super::submodules::FILE)).unwrap_or_default();
            let paths =
                listed.lines().filter_map(|line| line.trim().strip_prefix("path")?.trim().strip_prefix('='));
            let is_empty = |path: &&str| {
                read::stays_below(path.as_ref())
                    && matters(path)
                    && self.children(path).unwrap_or_default().is_empty()
            };
            let note = |path| {
                format!(
                    "`{path}` is a git submodule that this copy of the repository does not have; install from the repository's address to get it"
                )
            };
            return paths.map(str::trim).filter(is_empty).map(|path| (note(path), false)).collect();
        };
        let note = |(path, result): (&String, &Result<String>)| match result {
            Ok(origin) => (format!("`{path}` is a git submodule, and comes from {origin}"), true),
            Err(failure) => (format!("the git submodule `{path}` is left out: {}", failure.message), false),
        };
        git.borrow().submodules.iter().filter(|(path, _)| matters(path)).map(note).collect()
    }
}

fn kind_of(kind: std::fs::FileType) -> Kind {
    match () {
        () if kind.is_symlink() => Kind::Link,
        () if kind.is_dir() => Kind::Folder,
        () if kind.is_file() => Kind::File,
        () => Kind::Special,
    }
}
