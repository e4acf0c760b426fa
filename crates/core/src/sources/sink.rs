//! The one way that a source's files reach the disk. It checks every name, and counts as it streams.
//!
//! What could write outside the folder is an error. What only makes its own plugin unfit is a flaw:
//! it is not written, and whoever takes a plugin from the tree must look for flaws inside it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::{Read, Write};
use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use sha2::{Digest, Sha256};

use super::links::{self, Links, PATH_LIMIT, Targets};
use super::paths::rest_of;
use super::progress::Progress;
use crate::disk::file_cache::FileCache;
use crate::disk::layout::is_marker;
use crate::disk::{read, write};
use crate::error::{Error, Result, plain_cause};
use crate::formats::{catalogue, large_files};
use crate::library::hash::{self, FileHash, FileKind, Listing};
use crate::platform::names::{self, fold_case};
use crate::platform::{self, Choice};

pub(super) const SIZE_LIMIT: u64 = 512 * 1024 * 1024;
pub(super) const ENTRY_LIMIT: usize = 100_000;
const DEPTH_LIMIT: usize = 40;
const PIECE_LENGTH: usize = 64 * 1024;
/// How much of what is copied stays in memory for the checks that follow.
pub(crate) const CACHE_LIMIT: usize = 16 * 1024 * 1024;

#[derive(Debug)]
pub(crate) struct Sink {
    root: PathBuf,
    progress: Progress,
    /// By folded path: its spelling, and whether it is a folder.
    names: HashMap<String, (String, bool)>,
    /// Made last, so that nothing is ever written through one.
    links: Targets,
    /// Those of them that have been dealt with, and whether each was made.
    flushed: HashMap<String, bool>,
    /// Where links cannot be made: every file so far, and the copies of them that stand for links.
    originals: Listing,
    copies: BTreeSet<String>,
    /// The folders that are yet to be made, by their depth.
    folders: BTreeMap<usize, Vec<PathBuf>>,
    entries: usize,
    size: AtomicU64,
    written: Written,
}

#[derive(Debug, Default)]
pub(crate) struct Written {
    /// From the source's own bytes and modes.
    pub(crate) listing: Listing,
    /// Each path, and what is wrong with it.
    pub(crate) flaws: Vec<(String, String)>,
    /// Files named like our markers, which a source has no business shipping.
    pub(crate) dropped: Vec<String>,
    /// Files that are only Git LFS's pointer to their content.
    pub(super) pointers: BTreeSet<String>,
    /// The links in whose place there are copies.
    pub(super) copied_links: Targets,
    /// The small ones among the files that were copied.
    pub(super) cache: FileCache,
}

impl Written {
    pub(super) fn append(&mut self, more: Self) {
        self.listing.extend(more.listing);
        self.flaws.extend(more.flaws);
        self.dropped.extend(more.dropped);
        self.pointers.extend(more.pointers);
        self.copied_links.extend(more.copied_links);
    }

    /// Makes the paths start from the one folder that holds everything.
    pub(super) fn enter(&mut self, folder: &str) {
        let inside = |path: String| rest_of(&path, folder).map(str::to_owned).unwrap_or(path);
        self.listing = take(&mut self.listing).into_iter().map(|(path, file)| (inside(path), file)).collect();
        self.flaws = take(&mut self.flaws).into_iter().map(|(path, flaw)| (inside(path), flaw)).collect();
        self.dropped = take(&mut self.dropped).into_iter().map(inside).collect();
        self.pointers = take(&mut self.pointers).into_iter().map(inside).collect();
        self.copied_links =
            take(&mut self.copied_links).into_iter().map(|(path, to)| (inside(path), to)).collect();
    }
}

impl Sink {
    pub(crate) fn create(root: &Path, progress: &Progress) -> Result<Self> {
        write::create_folders(root)?;
        Ok(Self {
            root: root.to_owned(),
            progress: progress.clone(),
            names: HashMap::new(),
            links: BTreeMap::new(),
            flushed: HashMap::new(),
            originals: Listing::new(),
            copies: BTreeSet::new(),
            folders: BTreeMap::new(),
            entries: 0,
            size: AtomicU64::new(0),
            written: Written::default(),
        })
    }

    pub(super) fn folder(&mut self, name: &str) -> Result<()> {
        self.prepare_entry(name, true).map(drop)
    }

    /// `declared` only lets a file that is too large be refused before it is read.
    pub(super) fn file(
        &mut self,
        name: &str,
        executable: bool,
        declared: u64,
        content: &mut dyn Read,
    ) -> Result<()> {
        self.require_room(declared)?;
        let Some(name) = self.prepare_entry(name, false)? else { return self.count(declared) };
        self.make_folders()?;
        let (file, only_piece) = self.fill(&name, executable, declared, content)?;
        self.record(name, file, only_piece.as_deref());
        Ok(())
    }

    /// Copies files of this machine, several at a time. Each is a name, a path, and whether it is executable
    /// whatever its mode says.
    pub(super) fn copy_files(&mut self, files: Vec<(&str, PathBuf, bool)>) -> Result<()> {
        let mut wanted = Vec::new();
        for (name, path, executable) in files {
            wanted.extend(self.prepare_entry(name, false)?.map(|name| (name, path, executable)));
        }
        self.make_folders()?;
        let copied = write::for_many(wanted, |(name, path, executable)| {
            let (metadata, mut file) = File::open(&path)
                .and_then(|file| Ok((file.metadata()?, file)))
                .map_err(|cause| Error::read(&path, &cause))?;
            self.require_room(metadata.len())?;
            let (hash, only_piece) =
                self.fill(&name, executable || read::is_executable(&metadata), metadata.len(), &mut file)?;
            let has_room = self.size.load(Ordering::Relaxed) <= CACHE_LIMIT as u64;
            Ok((
                name,
                hash,
                only_piece.filter(|piece| has_room || large_files::read_pointer(piece).is_some()),
            ))
        })?;
        for (name, hash, only_piece) in copied {
            let path = self.root.join(&name);
            self.record(name, hash, only_piece.as_deref());
            only_piece.into_iter().for_each(|piece| {
                self.written.cache.insert(path.clone(), piece, hash.kind == FileKind::Executable)
            });
        }
        Ok(())
    }

    fn make_folders(&mut self) -> Result<()> {
        let mut by_depth = take(&mut self.folders).into_values();
        by_depth.try_for_each(|folders| {
            write::for_many(folders, |folder| write::create_folder(&folder)).map(drop)
        })
    }

    /// Returns the file's hash, and its content if that came in one piece.
    fn fill(
        &self,
        name: &str,
        executable: bool,
        declared: u64,
        content: &mut dyn Read,
    ) -> Result<(FileHash, Option<Vec<u8>>)> {
        let path = self.root.join(name);
        let (mut file, mut hasher) = (write::open_new(&path, executable)?, Sha256::new());
        let (mut piece, mut pieces) = (Vec::with_capacity(declared.min(PIECE_LENGTH as u64) as usize + 1), 0);
        while pieces == 0 || piece.len() == PIECE_LENGTH {
            piece.clear();
            (&mut *content)
                .take(PIECE_LENGTH as u64)
                .read_to_end(&mut piece)
                .map_err(|cause| unreadable(name, &cause))?;
            pieces += 1;
            self.count(piece.len() as u64)?;
            hasher.update(&piece);
            write::attempt(&path, || file.write_all(&piece))?;
            self.progress.advance(self.size.load(Ordering::Relaxed), None)?;
        }
        let kind = if executable { FileKind::Executable } else { FileKind::Plain };
        Ok((FileHash::new(kind, hasher), (pieces == 1).then_some(piece)))
    }

    fn record(&mut self, name: String, file: FileHash, content: Option<&[u8]>) {
        self.written.pointers.extend(content.and_then(large_files::read_pointer).map(|_| name.clone()));
        self.written.listing.insert(name, file);
    }

    /// A hard link becomes a file of its own.
    pub(super) fn hard_link(&mut self, name: &str, earlier: &str) -> Result<()> {
        let known = catalogue::below(earlier)
            .ok()
            .and_then(|path| Some((self.root.join(&path), self.written.listing.get(&path)?.kind)));
        let (path, kind) = known.ok_or_else(|| {
            Error::refused(format!(
                "`{name}` is a hard link to `{earlier}`, which is not a file in the archive"
            ))
        })?;
        let mut file = File::open(&path).map_err(|cause| Error::read(&path, &cause))?;
        self.file(name, kind == FileKind::Executable, 0, &mut file)
    }

    pub(super) fn link(&mut self, name: &str, target: &str) -> Result<()> {
        if let Some(name) = self.prepare_entry(name, false)? {
            self.links.insert(name, target.to_owned());
        }
        Ok(())
    }

    /// A link whose target is stored as its content.
    pub(super) fn link_from(&mut self, name: &str, content: &mut dyn Read) -> Result<()> {
        let mut target = String::new();
        content
            .take(PATH_LIMIT as u64 + 1)
            .read_to_string(&mut target)
            .map_err(|cause| unreadable(name, &cause))?;
        self.link(name, &target)
    }

    pub(crate) fn finish(mut self) -> Result<Written> {
        self.flush()
    }

    /// Makes the links, and returns what has been written since the last call.
    pub(super) fn flush(&mut self) -> Result<Written> {
        self.make_folders()?;
        if self.flushed.len() < self.links.len() {
            self.make_links()?;
        }
        if platform::has(Choice::NoLinks) {
            self.copy_for_links()?;
        }
        Ok(take(&mut self.written))
    }

    fn make_links(&mut self) -> Result<()> {
        let links = Links::new(&self.links);
        let flaw =
            |target| format!("is a link to `{target}`, which points outside the source or forms a loop");
        // A new link can change where an earlier one leads.
        let mut made = self.links.iter().filter(|(name, _)| self.flushed.get(*name) == Some(&true));
        if let Some((name, target)) = made.find(|(name, _)| links.end_of(name).is_none()) {
            return Err(Error::refused(format!("`{name}` {}", flaw(target))));
        }
        for (name, target) in &self.links {
            if self.flushed.contains_key(name) {
                continue;
            }
            let is_inside = links.end_of(name).is_some();
            if !is_inside {
                self.written.flaws.push((name.clone(), flaw(target)));
            } else if platform::has(Choice::NoLinks) {
                self.written.copied_links.insert(name.clone(), target.clone());
            } else {
                write::create_link(&self.root.join(name), Path::new(target))?;
                self.written.listing.insert(name.clone(), links::hash_of(target));
            }
            self.flushed.insert(name.clone(), is_inside);
        }
        Ok(())
    }

    /// A repository's files come in batches, so an earlier link may lead to more of them now.
    fn copy_for_links(&mut self) -> Result<()> {
        let mut originals = take(&mut self.originals);
        originals.extend(self.written.listing.clone());
        let copies = Links::new(&self.links).copies(&originals, ENTRY_LIMIT).ok_or_else(too_many)?;
        for (name, original) in copies {
            if self.copies.insert(name.clone()) {
                let (path, kind) = (self.root.join(original), originals[original].kind);
                let mut content = File::open(&path).map_err(|cause| Error::read(&path, &cause))?;
                write::create_folders(write::parent(&self.root.join(&name)))?;
                let (file, _) = self.fill(&name, kind == FileKind::Executable, 0, &mut content)?;
                self.written.listing.insert(name, file);
            }
        }
        self.originals = originals;
        Ok(())
    }

    /// Checks an entry's name and makes its folders. Returns the path to write, or `None` if it is skipped.
    fn prepare_entry(&mut self, written: &str, is_folder: bool) -> Result<Option<String>> {
        self.progress.check()?;
        let name = catalogue::below(written).map_err(Error::refused)?;
        let parts: Vec<&str> = name.split('/').collect();
        self.entries += 1;
        if self.entries.max(self.names.len()) > ENTRY_LIMIT {
            return Err(too_many());
        }
        if parts.len() > DEPTH_LIMIT || name.len() > PATH_LIMIT {
            let start = &name[..name.floor_char_boundary(60)];
            return Err(limit_error(&format!(
                "`{start}…` is more than {DEPTH_LIMIT} folders deep or {PATH_LIMIT} bytes long"
            )));
        }
        if name.is_empty() || parts.iter().any(|part| is_ignored(part)) {
            return Ok(None);
        }
        if parts.iter().any(|part| is_reserved(part)) {
            self.written.dropped.push(name);
            return Ok(None);
        }
        let is_odd = written.contains(|letter: char| letter.is_control() || letter == '\\');
        let flaw = is_odd.then_some("has a character that not every system allows in a name");
        if let Some(flaw) = flaw.or_else(|| parts.iter().find_map(|part| names::flaw_of(part))) {
            self.written.flaws.push((name, flaw.to_owned()));
            return Ok(None);
        }
        for length in 1..=parts.len() {
            let (path, is_folder) = (parts[..length].join("/"), is_folder || length < parts.len());
            match self.names.get(&fold_case(&path)) {
                Some((known, _)) if *known != path => {
                    let reason = format!(
                        "differs from `{known}` only in letter case or accents, so some systems cannot hold both"
                    );
                    self.written.flaws.push((path, reason));
                    return Ok(None);
                }
                Some((_, true)) if is_folder => {}
                Some(_) if self.links.contains_key(&path) => {
                    return Err(Error::refused(format!(
                        "`{name}` would be written through the link `{path}`"
                    )));
                }
                Some(_) => return Err(Error::refused(format!("`{path}` occurs twice"))),
                None => {
                    if is_folder {
                        self.folders.entry(length).or_default().push(self.root.join(&path));
                    }
                    self.names.insert(fold_case(&path), (path, is_folder));
                }
            }
        }
        Ok(Some(name))
    }

    /// Counts bytes against the limit.
    pub(super) fn count(&self, more: u64) -> Result<()> {
        self.require_room(more).map(|()| _ = self.size.fetch_add(more, Ordering::Relaxed))
    }

    pub(super) fn require_room(&self, more: u64) -> Result<()> {
        if self.size.load(Ordering::Relaxed).saturating_add(more) > SIZE_LIMIT {
            Err(limit_error(&format!("it unpacks to more than {} MiB", SIZE_LIMIT >> 20)))
        } else {
            Ok(())
        }
    }
}

/// Whether a name is left out without a word.
pub(super) fn is_ignored(name: &str) -> bool {
    is_git(name) || name == "__MACOSX"
}

/// Whether a name is that of one of our markers.
pub(super) fn is_reserved(name: &str) -> bool {
    is_marker(name) || is_marker(&name.to_lowercase()) || hash::is_marker(name)
}

/// Windows ignores dots and spaces at the end of a name.
pub(super) fn is_git(name: &str) -> bool {
    name.trim_end_matches(['.', ' ']).eq_ignore_ascii_case(".git")
}

pub(super) fn too_many() -> Error {
    limit_error(&format!("it has more than {ENTRY_LIMIT} files and folders"))
}

pub(super) fn limit_error(reason: &str) -> Error {
    Error::refused(format!("{reason}, which is the limit"))
        .with_help("choose less of it with --select, or if the plugin is only one folder of the source, give that folder with --path")
}

pub(super) fn special_file(name: &str) -> Error {
    Error::refused(format!(
        "`{name}` is a device, pipe or socket, but a plugin may contain only files, folders and links"
    ))
}

fn unreadable(name: &str, cause: &std::io::Error) -> Error {
    Error::refused(format!("`{name}` is damaged or cut short: {}", plain_cause(cause)))
}
