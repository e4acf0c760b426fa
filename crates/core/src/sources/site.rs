//! A site that lists its skills below `/.well-known/`. The source is the index, and its path one skill.

use std::rc::Rc;

use sha2::{Digest, Sha256};
use url::Url;

use super::address::Source;
use super::contents::Contents;
use super::context::FetchContext;
use super::http::{DownloadError, Request, Web};
use super::kind::SourceKind;
use super::limits::CATALOGUE_LIMIT;
use super::link::Link;
use super::site_index::{ID, SiteIndex};
use super::site_search::{self, Search};
use super::tree::{Fetched, Tree};
use super::{feed, http, secret, unpack, urls};
use crate::disk::layout::SKILL_FILE;
use crate::disk::text;
use crate::error::{Error, Result};
use crate::formats::catalogue::{Address, Entry, EntryKind};
use crate::formats::skills_index::{self, Delivery, FOLDERS, INDEX_FILE};
use crate::formats::validity;
use crate::library::hash;
use crate::library::provenance::Check;
use crate::platform::Host;

pub(super) struct Site;

impl SourceKind for Site {
    fn id(&self) -> &'static str {
        ID
    }

    /// Takes the address of an index, of its folder, or of a skill's folder in that. A site's own address
    /// may mean other things first, so `Archive` takes it, and comes back to [`instead_of`].
    fn parse(&self, address: &str, host: &Host) -> Result<Option<Source>> {
        let Some((mut url, secret)) = urls::expand(address, host)?.filter(|(url, _)| urls::is_http(url))
        else {
            return Ok(None);
        };
        let path = url.path().trim_end_matches('/').to_owned();
        let is_folder = |path: &str| FOLDERS.iter().any(|folder| path.ends_with(folder));
        let (folder, skill) = match path.rsplit_once('/') {
            Some((folder, INDEX_FILE)) if is_folder(folder) => (folder, ""),
            // On a forge, such an address is a folder of a repository.
            _ if secret::is_forge(host, &url) || path.contains("/-/") => return Ok(None),
            _ if is_folder(&path) => (path.as_str(), ""),
            Some((folder, name)) if is_folder(folder) && validity::is_skill_name(name) => (folder, name),
            _ => return Ok(None),
        };
        url.set_path(&format!("{folder}/{INDEX_FILE}"));
        Source { secret, ..Source::new(ID, url) }.join(skill).map(Some)
    }

    fn fetch(&self, source: &Source, context: &mut FetchContext) -> Result<Fetched> {
        let index = index_of(source, context)?;
        if source.path.is_empty() {
            return Ok(Fetched::Index(index));
        }
        let skill = index.skills.iter().find(|skill| skill.name == source.path).ok_or_else(|| {
            Error::not_in_source(format!("`{}` has no skill named `{}`", source.location, source.path))
        })?;
        let web = Web::new(context.host, context.progress)?;
        let tree = match index.delivery(skill).map_err(Error::refused)? {
            Delivery::OneFile { url, is_archive, digest } => {
                let request = index.request(url).map_err(Error::refused)?;
                let tree = if *is_archive {
                    archive(source, &web, &request, context)?
                } else {
                    let bytes = read_file(&web, &request, SKILL_FILE)?;
                    let tree = context
                        .write_tree(source, |sink| sink.file(SKILL_FILE, false, 0, &mut &bytes[..]))?;
                    Tree { sha256: Some(hex::encode(Sha256::digest(&bytes))), ..tree }
                };
                Tree {
                    checks: vec![check("sha256", digest, tree.sha256.clone().unwrap_or_default())],
                    ..tree
                }
            }
            Delivery::Files { files, digest } => {
                each_file(source, &web, &index, files, digest.as_deref(), context)?
            }
        };
        Ok(Tree { wrapper: Some(skill.name.clone()), ..tree }.into())
    }

    fn list(&self, fetched: &Fetched, contents: &mut Contents) -> Result<bool> {
        let Fetched::Index(index) = fetched else { return Ok(false) };
        // What is recorded is the index itself, so that an update has nothing to look for.
        contents.source = index.source.clone();
        contents.notes.extend(index.note.clone());
        contents.candidates.extend(index.skills.iter().map(|skill| {
            let address = Address::Site { index: index.source.location.clone(), skill: skill.name.clone() };
            feed::candidate(&Entry {
                id: skill.name.clone(),
                name: skill.name.clone(),
                description: skill.description.clone(),
                version: None,
                kind: EntryKind::FeedSkill,
                address: index.delivery(skill).map(|_| address),
                content_hash: None,
                skills: Vec::new(),
            })
        }));
        Ok(true)
    }

    fn linked(&self, source: Source, _link: &Link) -> Result<Source> {
        let url = url_of(&source.location)?;
        match urls::fault_as_listed(&url, &url) {
            Some(fault) => Err(Error::refused(format!("its index `{url}` {fault}"))),
            None => Ok(source),
        }
    }

    fn name(&self, source: &Source) -> String {
        source.name_from(skills_index::site_of(&source.location).unwrap_or(&source.location)).0
    }
}

/// The index of the site at `url`, or else `otherwise`, which is what came of reading the URL in other ways.
pub(super) fn instead_of(
    otherwise: Result<Fetched>,
    source: &Source,
    url: &Url,
    is_page: bool,
    context: &mut FetchContext,
) -> Result<Fetched> {
    context.progress.check()?;
    if secret::is_forge(context.host, url) {
        return otherwise;
    }
    match site_search::run(context.host, context.progress, url, &source.secret, is_page)? {
        Search::Found(index) => {
            let found = Source { path: source.path.clone(), ..index.source.clone() };
            context.indexes.insert(found.location.clone(), Rc::from(index));
            Site.fetch(&found, context)
        }
        Search::AtRoot(site) => otherwise.map_err(|failure| {
            failure.with_help(format!(
                "check the address; to choose from the skills that the site lists, give `{site}`"
            ))
        }),
        Search::NoAnswer(failure) if url.path() == "/" => Err(failure),
        Search::Nothing if url.path() == "/" => otherwise.map_err(|failure| {
            let message =
                format!("`{url}` has no skills index, and is not a git repository or a file to install");
            let places = FOLDERS.map(|folder| format!("`{folder}/{INDEX_FILE}`")).join(" or ");
            let help =
                format!("a site lists its skills in {places}; the other tries gave: {}", failure.message);
            Error::fetch(message).with_help(help)
        }),
        Search::NoAnswer(_) | Search::Nothing => otherwise,
    }
}

/// A site may have moved its index to the other folder since it was recorded.
fn index_of(source: &Source, context: &mut FetchContext) -> Result<Rc<SiteIndex>> {
    if let Some(known) = context.indexes.get(&source.location) {
        return Ok(Rc::clone(known));
    }
    let web = Web::new(context.host, context.progress)?;
    let index = match SiteIndex::download(&web, &url_of(&source.location)?, &source.secret) {
        Err(DownloadError::Status(failure)) => {
            let site = skills_index::site_of(&source.location);
            let places = FOLDERS.iter().filter_map(|folder| Some(format!("{}{folder}/{INDEX_FILE}", site?)));
            let mut others = places.filter(|place| *place != source.location);
            let moved = others
                .find_map(|place| SiteIndex::download(&web, &url_of(&place).ok()?, &source.secret).ok());
            context.progress.check()?;
            moved.ok_or(failure)?
        }
        index => index?,
    };
    let index = Rc::new(index);
    for location in [&source.location, &index.source.location] {
        context.indexes.insert(location.clone(), Rc::clone(&index));
    }
    Ok(index)
}

fn archive(source: &Source, web: &Web, request: &Request, context: &mut FetchContext) -> Result<Tree> {
    let file = context.scratch_path()?;
    web.save(request, &file).map_err(still_listed)?;
    let format = unpack::format_of(&file)?
        .ok_or_else(|| Error::refused(format!("`{}` is not a zip or tar archive", request.shown)))?;
    // The source's path names the skill, and no folder in its archive.
    let whole = Source { path: String::new(), ..source.clone() };
    let tree = context.write_tree(&whole, |sink| unpack::unpack(&file, format, sink))?.enter_wrapper();
    Ok(Tree { source: source.clone(), sha256: Some(hash::of_file(&file)?), ..tree })
}

fn each_file(
    source: &Source,
    web: &Web,
    index: &SiteIndex,
    files: &[(String, Option<String>)],
    digest: Option<&str>,
    context: &mut FetchContext,
) -> Result<Tree> {
    let mut found = Vec::new();
    let tree = context.write_tree(source, |sink| {
        files.iter().try_for_each(|(path, expected)| {
            let name = if path.eq_ignore_ascii_case(SKILL_FILE) { SKILL_FILE } else { path.as_str() };
            let request = index.request_file(&source.path, name).map_err(Error::refused)?;
            let bytes = read_file(web, &request, name)?;
            found.push((path, expected, hex::encode(Sha256::digest(&bytes))));
            sink.file(name, false, 0, &mut &bytes[..])
        })
    })?;
    found.sort();
    let mut checks = Vec::from_iter(found.iter().filter_map(|(path, expected, actual)| {
        Some(check(&format!("sha256 of {path}"), expected.as_ref()?, actual.clone()))
    }));
    // Digests for some files only must not make the whole skill count as verified.
    let is_covered = checks.len() == found.len();
    checks.retain(|check| !check.holds() || (is_covered && digest.is_none()));
    let lines = String::from_iter(found.iter().map(|(path, _, actual)| format!("{path}\0{actual}\n")));
    checks.extend(digest.map(|digest| check("sha256", digest, hex::encode(Sha256::digest(lines)))));
    Ok(Tree { checks, ..tree })
}

fn read_file(web: &Web, request: &Request, name: &str) -> Result<Vec<u8>> {
    let bytes = web.read(request, CATALOGUE_LIMIT).map_err(still_listed)?.bytes;
    if name.to_lowercase().ends_with(".md") && http::is_web_page(&text::decode(&bytes).text) {
        return Err(Error::fetch(format!("`{}` is a web page, and not the file `{name}`", request.shown)));
    }
    Ok(bytes)
}

/// A file that is missing is a fault of the site. The skill is gone only when the index no longer has it.
fn still_listed(failure: DownloadError) -> Error {
    match failure {
        DownloadError::Status(failure) => Error::fetch(failure.message),
        DownloadError::Other(failure) => failure,
    }
}

fn check(of: &str, expected: &str, actual: String) -> Check {
    Check { of: of.to_owned(), expected: expected.to_owned(), actual }
}

fn url_of(location: &str) -> Result<Url> {
    Url::parse(location).map_err(|_| urls::not_a_source(location))
}
