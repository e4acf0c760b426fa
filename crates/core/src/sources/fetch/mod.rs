//! Brings a source onto the disk, in a scratch folder, once however often it is asked for.

mod git;
mod git_process;
mod http;
pub(crate) mod sink;
pub(crate) mod tree;
pub(crate) mod unpack;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;
use url::Url;

use self::git::Repository;
pub(crate) use self::git::is_full_commit;
use self::sink::Sink;
use self::tree::Tree;
use super::address::{Place, Source, ends_like_archive};
use super::progress::Progress;
use crate::disk::layout::{Layout, SKILL_FILE, file_name};
use crate::disk::{read, text, write};
use crate::error::{Error, ErrorCode, Result};
use crate::formats::{frontmatter, json, manifest};
use crate::library::hash;
use crate::platform::Host;

const DOWNLOAD_LIMIT: u64 = 256 * 1024 * 1024;
pub(crate) const CATALOGUE_LIMIT: u64 = 32 * 1024 * 1024;
const DEFAULT_PATIENCE: Duration = Duration::from_secs(60);
/// How often waiting is interrupted to look for a cancel.
const HEARTBEAT: Duration = Duration::from_millis(100);

#[derive(Debug, Clone)]
pub(crate) enum Fetched {
    Tree(Rc<Tree>),
    /// A marketplace or feed that came as a file of its own.
    Json(Rc<Value>),
}

pub(crate) struct Fetcher<'a> {
    pub(crate) host: &'a Host,
    pub(crate) layout: &'a Layout,
    pub(crate) progress: &'a Progress,
    scratch: PathBuf,
    used: usize,
    fetched: HashMap<String, Result<Fetched>>,
    /// By address and reference.
    commits: HashMap<(String, String), Result<Option<Commit<'a>>>>,
}

type Commit<'a> = Rc<(Repository<'a>, String)>;

impl<'a> Fetcher<'a> {
    pub(crate) fn new(host: &'a Host, layout: &'a Layout, progress: &'a Progress, scratch: PathBuf) -> Self {
        Self {
            host,
            layout,
            progress,
            scratch: read::real_path_so_far(&scratch),
            used: 0,
            fetched: HashMap::new(),
            commits: HashMap::new(),
        }
    }

    pub(crate) fn fetch(&mut self, source: &Source) -> Result<Fetched> {
        if let Some(known) = self.fetched.get(&source.to_string()) {
            return known.clone();
        }
        self.progress.begin(format!("Fetching {source}"))?;
        let fetched = match &source.place {
            Place::Disk(path) => self.take_from_disk(source, path),
            Place::Git(address) => self.take_from_git(source, address),
            Place::Web(url) => self.take_from_web(source, url),
        };
        self.fetched.insert(source.to_string(), fetched.clone());
        fetched
    }

    /// A path in the scratch folder that nothing has.
    pub(crate) fn spare_path(&mut self) -> Result<PathBuf> {
        write::create_folders(&self.scratch)?;
        self.used += 1;
        Ok(self.scratch.join(self.used.to_string()))
    }

    fn take_from_disk(&mut self, source: &Source, path: &Path) -> Result<Fetched> {
        let metadata = std::fs::metadata(path).map_err(|cause| {
            // A drive that is away has lost more than the last part of the path.
            let is_gone = read::is_absent(&cause) && write::parent(path).is_dir();
            if is_gone {
                Error::not_in_source(format!("`{}` does not exist", path.display()))
                    .with_help("check the path")
            } else {
                Error::read(path, &cause)
            }
        })?;
        let marketplace = manifest::MARKETPLACES.iter().find(|location| path.ends_with(location));
        let folder = match marketplace {
            _ if metadata.is_dir() => Some(path),
            Some(location) => path.ancestors().nth(location.split('/').count()),
            None if file_name(path).eq_ignore_ascii_case(SKILL_FILE) => path.parent(),
            None if metadata.is_file() => {
                return self.take_from_file(source, path)?.ok_or_else(|| not_installable(source));
            }
            None => return Err(sink::special(&path.to_string_lossy())),
        };
        let tree = Tree::new(folder.unwrap_or(path).to_owned(), source.clone()).narrowed()?;
        let plugins = read::real_path_so_far(&self.layout.plugins());
        let places = [&plugins, &read::real_path_so_far(&self.layout.runtime())];
        if places.iter().any(|place| place.starts_with(&tree.root) || tree.root.starts_with(place)) {
            let relation = if plugins.starts_with(&tree.root) { "holds" } else { "is in" };
            return Err(Error::refused(format!(
                "`{}` {relation} the library, so it would be its own destination",
                tree.root.display()
            ))
            .with_help("name a folder outside the library; `skillkeep adopt` manages one that is in it"));
        }
        Ok(Fetched::Tree(Rc::new(tree)))
    }

    /// `None` if it is none of the kinds of file that can be installed.
    fn take_from_file(&mut self, source: &Source, path: &Path) -> Result<Option<Fetched>> {
        let root = self.spare_path()?;
        let mut sink = Sink::create(&root, self.progress)?;
        if let Some(packing) = unpack::packing_of(path)? {
            self.progress.begin(format!("Unpacking {source}"))?;
            unpack::unpack(path, packing, &mut sink)?;
        } else {
            let Ok(bytes) = read::bytes(path, CATALOGUE_LIMIT) else { return Ok(None) };
            let content = text::unix_lines(text::decode(&bytes).text);
            if content.trim_start().starts_with('{') {
                let mut flaws = Vec::new();
                let parsed = json::parse(&content, &mut flaws).map(|json| Fetched::Json(Rc::new(json)));
                return parsed.map(Some).ok_or_else(|| {
                    Error::refused(format!("`{source}` cannot be read: {}", flaws.join("; ")))
                });
            }
            if frontmatter::read(&content).0.description.is_none() {
                return Ok(None);
            }
            sink.file(SKILL_FILE, false, 0, &mut bytes.as_slice())?;
        }
        let tree = Tree {
            sha256: Some(hash::of_file(path)?),
            ..Tree::written(root, source.clone(), sink.finish()?)
        };
        Ok(Some(Fetched::Tree(Rc::new(tree.unwrapped().narrowed()?))))
    }

    fn take_from_web(&mut self, source: &Source, url: &Url) -> Result<Fetched> {
        let file = self.spare_path()?;
        let downloaded = http::download(self.host, self.progress, url, &source.secret, &file);
        let is_file = ends_like_archive(url.path())
            || [".json", ".md"].iter().any(|ending| url.path().to_lowercase().ends_with(ending));
        let failure = match downloaded {
            Ok(()) => match self.take_from_file(source, &file)? {
                Some(fetched) => return Ok(fetched),
                None => not_installable(source),
            },
            Err(failure) if failure.message.contains("the server answered") => failure,
            Err(failure) => return Err(failure),
        };
        if is_file {
            return Err(failure);
        }
        self.take_from_git(source, url.as_str()).map_err(|as_git| match as_git.code {
            ErrorCode::Fetch => {
                Error { message: format!("{}; and {}", failure.message, as_git.message), ..as_git }
            }
            _ => as_git,
        })
    }

    fn take_from_git(&mut self, source: &Source, address: &str) -> Result<Fetched> {
        let mut source = source.clone();
        let typed = source.reference.clone().unwrap_or_else(|| "HEAD".to_owned());
        let commit = loop {
            if let Some(commit) = self.commit(&source, address)? {
                break commit;
            }
            // In a tree URL nothing shows where a branch such as `feature/x` ends and the folder begins.
            let (next, rest) = source.path.split_once('/').unwrap_or((&source.path, ""));
            let Some(longer) =
                source.reference.as_ref().filter(|_| !next.is_empty()).map(|start| format!("{start}/{next}"))
            else {
                return Err(Error::not_in_source(format!(
                    "`{address}` has no branch, tag or commit `{typed}`"
                )));
            };
            source = Source { path: rest.to_owned(), ..source.clone() }.narrowed(Some(&longer), None)?;
        };
        let ((repository, commit), root) = (&*commit, self.spare_path()?);
        self.progress.begin(format!("Unpacking {source}"))?;
        let mut sink = Sink::create(&root, self.progress)?;
        let submodules =
            repository.export(commit, &source.path, &mut sink)?.iter().map(|path| root.join(path)).collect();
        Ok(Fetched::Tree(Rc::new(Tree {
            commit: Some(commit.clone()),
            submodules,
            ..Tree::written(root, source, sink.finish()?)
        })))
    }

    fn commit(&mut self, source: &Source, address: &str) -> Result<Option<Commit<'a>>> {
        let key = (address.to_owned(), source.reference.clone().unwrap_or_else(|| "HEAD".to_owned()));
        if !self.commits.contains_key(&key) {
            let repository =
                Repository::create(self.host, self.progress, self.spare_path()?, address, &source.secret)?;
            let commit =
                repository.fetch(&key.1).map(|commit| commit.map(|commit| Rc::new((repository, commit))));
            self.commits.insert(key.clone(), commit);
        }
        self.commits[&key].clone()
    }
}

/// How long a source may stay silent.
fn patience(host: &Host) -> Duration {
    let seconds = host.first_variable(&["SKILLKEEP_TIMEOUT"]).and_then(|seconds| seconds.parse().ok());
    seconds.filter(|seconds| *seconds > 0).map_or(DEFAULT_PATIENCE, Duration::from_secs)
}

fn timed_out(address: &str, patience: Duration) -> Error {
    Error::fetch(format!("`{address}` timed out: it sent nothing for {} seconds", patience.as_secs()))
        .with_help("try again, or allow more seconds with SKILLKEEP_TIMEOUT")
}

fn too_large(address: &str) -> Error {
    Error::refused(format!("`{address}` is larger than the download limit of {} MiB", DOWNLOAD_LIMIT >> 20))
        .with_help("fetch it yourself, and install the folder that you want")
}

fn not_installable(source: &Source) -> Error {
    Error::refused(format!("`{source}` is not a zip or tar archive, a marketplace, a feed or a {SKILL_FILE}"))
        .with_help("check that it is the file itself, and not a page about it")
}
