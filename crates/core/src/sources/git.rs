//! A git repository, named by its URL, by a page of it on the web, or as `owner/repo` on GitHub.

use std::path::Path;
use std::rc::Rc;

use url::Url;

use super::address::{self, Source};
use super::context::{FetchContext, FetchedCommit};
use super::git_files::GitFiles;
use super::git_repository::Repository;
use super::kind::SourceKind;
use super::listing_files;
use super::tree::{Fetched, Tree};
use super::urls::{self, decoded};
use crate::error::{Error, Result};
use crate::platform::Host;

pub(super) const ID: &str = "git";

pub(super) struct Git;

impl SourceKind for Git {
    fn id(&self) -> &'static str {
        ID
    }

    fn parse(&self, address: &str, host: &Host) -> Result<Option<Source>> {
        let Some((url, secret)) = urls::expand(address, host)? else { return parse_shorthand(address, host) };
        if !urls::is_http(&url) {
            return Ok(matches!(url.scheme(), "file" | "ssh" | "git").then(|| Source::new(ID, url)));
        }
        let is_gitlab_project = address.starts_with("gitlab:") && !url.path().contains("/-/");
        let source = parse_web_url(&url)?.or_else(|| is_gitlab_project.then(|| Source::new(ID, url)));
        Ok(source.map(|source| Source { secret, ..source }))
    }

    fn fetch(&self, source: &Source, context: &mut FetchContext) -> Result<Fetched> {
        let (source, files) = find_reference(source, context)?;
        context.progress.begin(format!("Reading {source}"))?;
        let expected_commit = source.reference.clone().filter(|reference| is_full_commit(reference));
        let tree = Tree { expected_commit, ..Tree::of_commit(files, source) }.enter_source_path()?;
        listing_files::fetch(&tree).map(|()| tree.into())
    }

    fn versioned(&self, source: &Source) -> Option<Source> {
        Some(source.clone())
    }

    fn name(&self, source: &Source) -> String {
        match source.name_from(&decoded(&source.location)) {
            // Many repositories are just called `skills`, which says nothing without their owner.
            (name, Some(owner)) if name == "skills" => format!("{owner}-skills"),
            (name, _) => name,
        }
    }
}

/// Makes `source` mean the repository in a folder of this machine.
pub(super) fn in_folder(folder: &Path, source: Source) -> Source {
    let location =
        Url::from_file_path(folder).map_or_else(|()| folder.to_string_lossy().into_owned(), Into::into);
    Source { kind: ID, location, local_path: None, ..source }
}

pub(super) fn is_bare_repository(folder: &Path) -> bool {
    folder.join("objects").is_dir() && folder.join("HEAD").is_file()
}

/// Reads `user@host:path`, and `[github:]owner/repo[/path][@skill]`.
fn parse_shorthand(address: &str, host: &Host) -> Result<Option<Source>> {
    let short = address.strip_prefix("github:").unwrap_or(address);
    if short.split('/').next().is_some_and(|first| first.contains(':')) {
        return Ok(Some(Source::new(ID, address)));
    }
    let (short, skill) =
        short.split_once('@').map_or((short, None), |(short, skill)| (short, Some(skill.to_owned())));
    let is_name = |name: &str| {
        !name.trim_matches('.').is_empty()
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    match short.splitn(3, '/').collect::<Vec<_>>()[..] {
        [owner, repository, ref path @ ..] if is_name(owner) && is_name(repository) => {
            let location = format!("{}/{owner}/{repository}", urls::base_url(host, "GH_HOST", "github.com"));
            Source { skill, ..Source::new(ID, location) }.join(path.first().unwrap_or(&"")).map(Some)
        }
        _ => Ok(None),
    }
}

/// Reads the URL of a repository, or of a folder's page on GitHub, GitLab or Azure DevOps.
fn parse_web_url(url: &Url) -> Result<Option<Source>> {
    let parts: Vec<&str> = url.path().split('/').filter(|part| !part.is_empty()).collect();
    let dash = parts.iter().position(|part| *part == "-");
    let (repository, page) =
        parts.split_at(match (url.host_str().map(|name| name.trim_start_matches("www.")), dash) {
            (Some("github.com"), _) if parts.len() >= 2 => 2,
            (_, Some(dash)) => dash,
            (Some("gitlab.com"), _) if parts.first() != Some(&"api") => parts.len(),
            _ if url.path().trim_end_matches('/').ends_with(".git") || parts.contains(&"_git") => parts.len(),
            _ => return Ok(None),
        });
    let query =
        |key: &str| url.query_pairs().find(|(name, _)| name == key).map(|(_, value)| value.into_owned());
    let (reference, path) = match page.strip_prefix(&["-"]).unwrap_or(page) {
        // Azure writes a branch as `GBmain`.
        [] => (query("version").and_then(|version| version.get(2..).map(str::to_owned)), query("path")),
        ["tree" | "blob", reference, path @ ..] => (Some(decoded(reference)), Some(decoded(&path.join("/")))),
        _ => return Ok(None),
    };
    let reference = reference.filter(|reference| !reference.is_empty());
    reference.as_deref().map(address::require_valid_reference).transpose()?;
    let location = format!("{}/{}", url.origin().ascii_serialization(), repository.join("/"));
    Source { reference, ..Source::new(ID, location) }
        .join(path.unwrap_or_default().trim_start_matches('/'))
        .map(Some)
}

/// Fetches the source's commit. In a page's URL nothing shows where a branch such as `feature/x` ends and
/// the folder begins, so this also returns the source as it turned out to be meant.
fn find_reference(typed: &Source, context: &mut FetchContext) -> Result<(Source, FetchedCommit)> {
    let mut source = typed.clone();
    loop {
        if let Some(commit) = fetch_commit(&source, context)? {
            return Ok((source, commit));
        }
        let (next, rest) = source.path.split_once('/').unwrap_or((&source.path, ""));
        let Some(start) = source.reference.as_ref().filter(|_| !next.is_empty()) else {
            let (address, reference) = (&typed.location, reference_of(typed));
            return Err(Error::not_in_source(format!(
                "`{address}` has no branch, tag or commit `{reference}`"
            )));
        };
        let longer = format!("{start}/{next}");
        address::require_valid_reference(&longer)?;
        source = Source { reference: Some(longer), path: rest.to_owned(), ..source };
    }
}

/// `None` if the repository has no such reference.
fn fetch_commit(source: &Source, context: &mut FetchContext) -> Result<Option<FetchedCommit>> {
    let key = (source.location.clone(), reference_of(source).to_owned());
    if let Some(known) = context.commits.get(&key) {
        return known.clone();
    }
    let (folder, top) = (context.scratch_path()?, context.scratch_path()?);
    let repository = Repository {
        host: context.host.clone(),
        progress: context.progress.clone(),
        folder,
        source: source.clone(),
    };
    let commit = repository.fetch(&key.1).and_then(|commit| {
        commit.map(|commit| Ok(Rc::new(GitFiles::new(repository, commit, top)?.into()))).transpose()
    });
    context.commits.insert(key, commit.clone());
    commit
}

fn reference_of(source: &Source) -> &str {
    source.reference.as_deref().unwrap_or("HEAD")
}

fn is_full_commit(reference: &str) -> bool {
    reference.len() == 40 && reference.bytes().all(|byte| byte.is_ascii_hexdigit())
}
