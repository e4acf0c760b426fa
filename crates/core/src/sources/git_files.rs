//! The files of one commit and of its submodules. All their names are known, but a file is written to the
//! disk only once it is asked for, so that the limits count what is installed.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use super::git_repository::{Entry, Repository};
use super::limits::{DOWNLOAD_LIMIT, too_large};
use super::paths::{Kind, joined, parent, rest_of};
use super::sink::{Sink, Written};
use super::submodules;
use crate::disk::text;
use crate::error::{Error, ErrorCode, Result};
use crate::formats::large_files;
use crate::library::hash;
use crate::library::model::last_part;

const SUBMODULE_LIMIT: usize = 100;

#[derive(Debug)]
pub(super) struct GitFiles {
    pub(super) top: PathBuf,
    pub(super) commit: String,
    pub(super) written: Rc<RefCell<Written>>,
    /// For each submodule that was asked for: its address and commit, or why it could not be fetched.
    pub(super) submodules: BTreeMap<String, Result<String>>,
    sink: Sink,
    /// The outermost comes first.
    checkouts: Vec<Checkout>,
    /// What each folder holds.
    folders: HashMap<String, BTreeMap<String, Listed>>,
    large_files: HashMap<String, Result<PathBuf>>,
}

#[derive(Debug)]
struct Checkout {
    /// Where its files are, from the top.
    folder: String,
    repository: Repository,
    commit: String,
}

#[derive(Debug)]
struct Listed {
    entry: Entry,
    checkout: usize,
    is_written: bool,
}

impl GitFiles {
    pub(super) fn new(repository: Repository, commit: String, top: PathBuf) -> Result<Self> {
        let mut files = Self {
            sink: Sink::create(&top, &repository.progress)?,
            top,
            commit: commit.clone(),
            written: Rc::default(),
            submodules: BTreeMap::new(),
            checkouts: Vec::new(),
            folders: HashMap::new(),
            large_files: HashMap::new(),
        };
        files.add(Checkout { folder: String::new(), repository, commit }).map(|()| files)
    }

    /// Links are written at once, since any path may lead through one.
    fn add(&mut self, checkout: Checkout) -> Result<()> {
        let mut links = Vec::new();
        for (path, entry) in checkout.repository.list(&checkout.commit)? {
            let path = joined(&checkout.folder, &path);
            // git makes no such names, and here they would make a folder its own child.
            if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
                return Err(Error::refused(format!("`{path}` uses `..` or `.` to point outside its folder")));
            }
            links.extend((entry.kind == Kind::Link).then(|| path.clone()));
            let listed = Listed { entry, checkout: self.checkouts.len(), is_written: false };
            self.folders
                .entry(parent(&path).to_owned())
                .or_default()
                .insert(last_part(&path).to_owned(), listed);
        }
        self.checkouts.push(checkout);
        self.write(&links)
    }

    fn listed(&self, path: &str) -> Option<&Listed> {
        self.folders.get(parent(path))?.get(last_part(path))
    }

    pub(super) fn kind(&self, path: &str) -> Option<Kind> {
        if path.is_empty() { Some(Kind::Folder) } else { Some(self.listed(path)?.entry.kind) }
    }

    pub(super) fn children(&self, folder: &str) -> Vec<(String, Kind)> {
        let children = self.folders.get(folder).into_iter().flatten();
        children.map(|(name, listed)| (name.clone(), listed.entry.kind)).collect()
    }

    /// Fetches the submodule at this path, if there is one. One that cannot be fetched stays an empty folder.
    pub(super) fn open(&mut self, path: &str) -> Result<()> {
        let unopened = |it: &&Listed| it.entry.kind == Kind::Submodule && !self.submodules.contains_key(path);
        let Some(listed) = self.listed(path).filter(unopened) else { return Ok(()) };
        match self.fetch_submodule(path, listed.checkout, listed.entry.object.clone()) {
            Err(failure) if failure.code == ErrorCode::Cancelled => return Err(failure),
            result => self.submodules.insert(path.to_owned(), result),
        };
        Ok(())
    }

    fn fetch_submodule(&mut self, path: &str, within: usize, commit: String) -> Result<String> {
        if self.submodules.len() >= SUBMODULE_LIMIT {
            return Err(Error::refused(format!("{SUBMODULE_LIMIT} submodules are the limit")));
        }
        let list = joined(&self.checkouts[within].folder, submodules::FILE);
        self.write(std::slice::from_ref(&list))?;
        let Checkout { folder, repository: above, .. } = &self.checkouts[within];
        let source = submodules::source(above, &self.top.join(list), rest_of(path, folder).unwrap_or(path))?;
        above.progress.begin(format!("Fetching {source}"))?;
        let repository = Repository {
            host: above.host.clone(),
            progress: above.progress.clone(),
            folder: self.top.with_extension(format!("submodule-{}", self.submodules.len())),
            source,
        };
        let shown = format!("`{}` at {commit}", repository.source);
        if repository.fetch(&commit)?.as_ref() != Some(&commit) {
            return Err(Error::fetch(format!("`{}` has no commit {commit}", repository.source)));
        }
        self.add(Checkout { folder: path.to_owned(), repository, commit }).map(|()| shown)
    }

    /// The size of these files together. `None` if more than `limit` would have to be downloaded.
    pub(super) fn download(&self, paths: &[String], limit: u64) -> Result<Option<u64>> {
        let mut total = 0_u64;
        for (checkout, files) in self.by_checkout(paths, |_| true) {
            let Checkout { repository, commit, .. } = &self.checkouts[checkout];
            let objects = Vec::from_iter(files.iter().map(|(_, entry)| entry.object.as_str()));
            let Some(size) = repository.download(commit, &objects, limit)? else { return Ok(None) };
            total = total.saturating_add(size);
        }
        Ok(Some(total))
    }

    /// Puts these files and links on the disk, unless they are there.
    pub(super) fn write(&mut self, paths: &[String]) -> Result<()> {
        for (checkout, files) in self.by_checkout(paths, |listed| !listed.is_written) {
            let Checkout { repository, commit, .. } = &self.checkouts[checkout];
            let objects = Vec::from_iter(files.iter().map(|(_, entry)| entry.object.as_str()));
            let size = repository.download(commit, &objects, DOWNLOAD_LIMIT)?;
            self.sink.require_room(size.ok_or_else(|| too_large(&repository.source.location))?)?;
            repository.read(&objects, |position, size, content| {
                let (path, entry) = files[position].clone();
                let folder = self.folders.get_mut(parent(path));
                folder
                    .and_then(|it| it.get_mut(last_part(path)))
                    .into_iter()
                    .for_each(|it| it.is_written = true);
                match entry.kind {
                    Kind::Link => self.sink.link_from(path, content),
                    _ => self.sink.file(path, entry.is_executable, size, content),
                }
            })?;
            self.written.borrow_mut().append(self.sink.flush()?);
        }
        Ok(())
    }

    fn by_checkout<'a>(
        &self,
        paths: &'a [String],
        is_wanted: impl Fn(&Listed) -> bool,
    ) -> BTreeMap<usize, Vec<(&'a str, Entry)>> {
        let mut grouped = BTreeMap::<usize, Vec<_>>::new();
        for path in std::collections::BTreeSet::from_iter(paths) {
            if let Some(listed) = self.listed(path).filter(|it| !it.entry.kind.is_folder() && is_wanted(it)) {
                grouped.entry(listed.checkout).or_default().push((path.as_str(), listed.entry.clone()));
            }
        }
        grouped
    }

    pub(super) fn write_folder(&mut self, path: &str) -> Result<()> {
        self.sink.folder(path)?;
        self.written.borrow_mut().append(self.sink.flush()?);
        Ok(())
    }

    /// The file that the Git LFS pointer at this path stands for. The pointer itself stays as it is.
    pub(super) fn large_file(&mut self, path: &str) -> Result<PathBuf> {
        if let Some(known) = self.large_files.get(path) {
            return known.clone();
        }
        let to = self.top.with_extension(format!("large-{}", self.large_files.len()));
        let download = || {
            let file = self.top.join(path);
            let pointer = text::read(&file).map_err(|cause| Error::read(&file, &cause))?;
            let ((digest, size), listed) = large_files::read_pointer(pointer.as_bytes())
                .zip(self.listed(path))
                .ok_or_else(|| Error::state("it is no pointer"))?;
            let checkout = listed.checkout;
            self.sink.count(size)?;
            self.checkouts[checkout].repository.download_large_file(&pointer, &to)?;
            match hash::of_file(&to)? == digest {
                true => Ok(to.clone()),
                false => Err(Error::fetch("what Git LFS gave does not have the hash that the pointer names")),
            }
        };
        let result = download();
        self.large_files.entry(path.to_owned()).or_insert(result).clone()
    }
}
