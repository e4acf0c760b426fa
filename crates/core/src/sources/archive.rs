//! A single file, downloaded over HTTP or read from the disk. It is usually a zip or tar archive, but it
//! may be a lone `SKILL.md`, the file of one part, or the JSON of a list.

use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use url::Url;

use super::address::{Source, ends_like_archive};
use super::context::FetchContext;
use super::git::{self, Git};
use super::http::{self, DownloadError};
use super::kind::SourceKind;
use super::limits::{CATALOGUE_LIMIT, idle_timeout};
use super::link::Link;
use super::part_file::PartFile;
use super::tree::{Fetched, Tree};
use super::{site, unpack, urls};
use crate::disk::layout::SKILL_FILE;
use crate::disk::{read, text};
use crate::error::{Error, ErrorCode, Result};
use crate::formats::{catalogue, frontmatter, json, servers};
use crate::library::hash;
use crate::platform::Host;

pub(super) struct Archive;

impl SourceKind for Archive {
    fn id(&self) -> &'static str {
        "archive"
    }

    fn parse(&self, address: &str, host: &Host) -> Result<Option<Source>> {
        let url = urls::expand(address, host)?.filter(|(url, _)| urls::is_http(url));
        Ok(url.map(|(url, secret)| Source { secret, ..Source::new(self.id(), url) }))
    }

    /// A URL that yields no file to install may be a repository whose address does not say so, or else a site
    /// with a skills index.
    fn fetch(&self, source: &Source, context: &mut FetchContext) -> Result<Fetched> {
        let (url, file) = (url_of(source)?, context.scratch_path()?);
        let path = url.path().to_lowercase();
        let names_file = ends_like_archive(&path)
            || path.ends_with(".json")
            || path.ends_with(".md")
            || PartFile::named_by(source).is_some();
        let download = http::download(context.host, context.progress, &url, &source.secret, &file);
        let (as_file, is_page) = match download {
            Ok(()) => match read_file(source, &file, context)? {
                // The front page of a service may be JSON.
                Some(Fetched::Json(json)) if !names_file && catalogue::read(&json).is_none() => {
                    return site::instead_of(Ok(Fetched::Json(json)), source, &url, true, context);
                }
                Some(fetched) => return Ok(fetched),
                None => (source.not_installable(), true),
            },
            Err(DownloadError::Status(failure)) => (failure, false),
            Err(DownloadError::Other(failure)) => return Err(failure),
        };
        if names_file {
            return Err(as_file);
        }
        let started = Instant::now();
        let as_git = Git.fetch(source, context).map_err(|as_git| match as_git.code {
            ErrorCode::Fetch => {
                Error { message: format!("{}; and {}", as_file.message, as_git.message), ..as_git }
            }
            _ => as_git,
        });
        // A server that has kept git waiting is not asked for more.
        if as_git.is_ok() || started.elapsed() >= idle_timeout(context.host) {
            return as_git;
        }
        site::instead_of(as_git, source, &url, is_page, context)
    }

    fn versioned(&self, source: &Source) -> Option<Source> {
        let is_archive = ends_like_archive(url_of(source).ok()?.path());
        (!is_archive).then(|| Source { kind: git::ID, ..source.clone() })
    }

    fn linked(&self, source: Source, link: &Link) -> Result<Source> {
        if link.is_repository {
            return Ok(Source { kind: git::ID, ..source });
        }
        let url = url_of(&source)?;
        if url.scheme() != "https" && !servers::is_loopback(&url) {
            return Err(Error::refused(format!("its archive `{source}` is not served over HTTPS")));
        }
        Ok(source)
    }

    /// An archive that GitHub or GitLab makes is named after its repository, and not after its version.
    fn name(&self, source: &Source) -> String {
        let url = url_of(source).ok();
        let path = url.as_ref().map_or("", Url::path);
        let path =
            ["/-/", "/archive/"].iter().fold(path, |path, mark| path.split(mark).next().unwrap_or(path));
        source.name_from(&urls::decoded(path)).0
    }
}

/// Unpacks or reads a file on the disk, going by its content. `None` if it is nothing that can be installed.
pub(super) fn read_file(source: &Source, file: &Path, context: &mut FetchContext) -> Result<Option<Fetched>> {
    let tree = if let Some(format) = unpack::format_of(file)? {
        context.progress.begin(format!("Unpacking {source}"))?;
        context.write_tree(source, |sink| unpack::unpack(file, format, sink))?
    } else {
        let Ok(bytes) = read::bytes(file, CATALOGUE_LIMIT) else { return Ok(None) };
        let content = text::unix_lines(text::decode(&bytes).text);
        let part = PartFile::named_by(source).filter(|_| !http::is_web_page(&content));
        if part.is_none() && content.trim_start().starts_with('{') {
            let mut flaws = Vec::new();
            let json = json::parse(&content, &mut flaws)
                .ok_or_else(|| Error::refused(format!("`{source}` cannot be read: {}", flaws.join("; "))))?;
            return Ok(Some(Fetched::Json(Rc::new(json))));
        }
        if part.is_none() && frontmatter::read(&content).0.description.is_none() {
            return Ok(None);
        }
        let name = part.as_ref().map_or(SKILL_FILE, |part| &part.name);
        context.write_tree(source, |sink| sink.file(name, false, 0, &mut bytes.as_slice()))?
    };
    let tree = Tree { sha256: Some(hash::of_file(file)?), ..tree };
    Ok(Some(tree.enter_wrapper().enter_source_path()?.into()))
}

fn url_of(source: &Source) -> Result<Url> {
    Url::parse(&source.location).map_err(|_| urls::not_a_source(&source.location))
}
