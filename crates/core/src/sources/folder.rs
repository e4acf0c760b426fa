//! A folder on this machine. It is read where it is, and only what is installed is copied.

use std::path::{Path, PathBuf};

use super::address::{Source, ends_like_archive};
use super::contents::Contents;
use super::context::FetchContext;
use super::kind::SourceKind;
use super::tree::{Fetched, Tree};
use super::{archive, git, sink, urls};
use crate::disk::layout::{Layout, SKILL_FILE, file_name};
use crate::disk::{read, write};
use crate::error::{Error, Result};
use crate::formats::manifest;
use crate::library::layouts;
use crate::platform::Host;

const ID: &str = "folder";

pub(super) struct Folder;

impl SourceKind for Folder {
    fn id(&self) -> &'static str {
        ID
    }

    /// Takes the `file:` URL of a file. That of a folder means a git repository.
    fn parse(&self, address: &str, host: &Host) -> Result<Option<Source>> {
        let url = urls::expand(address, host)?.map(|(url, _)| url).filter(|url| url.scheme() == "file");
        Ok(url.and_then(|url| url.to_file_path().ok()).filter(|path| path.is_file()).map(at))
    }

    fn fetch(&self, source: &Source, context: &mut FetchContext) -> Result<Fetched> {
        let path = source.local_path.as_deref().ok_or_else(|| source.not_installable())?;
        let metadata = std::fs::metadata(path).map_err(|cause| {
            // If the parent is missing too, the drive may only be disconnected.
            if read::is_absent(&cause) && write::parent(path).is_dir() {
                Error::not_in_source(format!("`{}` does not exist", path.display()))
                    .with_help("check the path")
            } else {
                Error::read(path, &cause)
            }
        })?;
        // A marketplace's file and a `SKILL.md` stand for the folder that they describe.
        let folder = match manifest::MARKETPLACES.iter().find(|location| path.ends_with(location)) {
            _ if metadata.is_dir() => Some(path),
            Some(location) => path.ancestors().nth(location.split('/').count()),
            None if file_name(path).eq_ignore_ascii_case(SKILL_FILE) => path.parent(),
            None if metadata.is_file() => {
                return archive::read_file(source, path, context)?.ok_or_else(|| source.not_installable());
            }
            None => return Err(sink::special_file(&path.to_string_lossy())),
        };
        let tree = Tree::new(folder.unwrap_or(path).to_owned(), source.clone()).enter_source_path()?;
        require_outside_library(&tree.root, context.layout)?;
        Ok(tree.into())
    }

    /// Any files that no other kind can read are searched for plugins and skills.
    fn list(&self, fetched: &Fetched, contents: &mut Contents) -> Result<bool> {
        let Fetched::Tree(tree) = fetched else { return Ok(false) };
        contents.add_unlisted(tree, layouts::source_parts(&tree.root)).map(|()| true)
    }

    fn versioned(&self, source: &Source) -> Option<Source> {
        let folder = source.local_path.as_ref().filter(|path| path.is_dir())?;
        Some(git::in_folder(folder, source.clone()))
    }
}

/// The source at `address`, if that exists on this machine or can only be meant as a path.
pub(super) fn parse_path(address: &str, host: &Host) -> Result<Option<Source>> {
    let path = host.expand(address);
    let is_path = path.is_absolute() || address.starts_with('.') || read::occupied(&path);
    let is_archive_name = !address.contains(':') && ends_like_archive(address);
    if !is_path && !is_archive_name {
        return Ok(None);
    }
    let path =
        read::real_path_so_far(&std::path::absolute(&path).map_err(|cause| Error::read(&path, &cause))?);
    Ok(Some(if git::is_bare_repository(&path) { git::in_folder(&path, Source::default()) } else { at(path) }))
}

fn at(path: PathBuf) -> Source {
    let source = Source::new(ID, path.to_string_lossy());
    Source { local_path: Some(path), ..source }
}

fn require_outside_library(root: &Path, layout: &Layout) -> Result<()> {
    let [plugins, runtime] =
        [layout.plugins(), layout.runtime()].map(|folder| read::real_path_so_far(&folder));
    if ![&plugins, &runtime].iter().any(|ours| ours.starts_with(root) || root.starts_with(ours)) {
        return Ok(());
    }
    let relation = if plugins.starts_with(root) { "contains" } else { "is inside" };
    Err(Error::refused(format!(
        "`{}` {relation} the library, so it cannot be installed into the library",
        root.display()
    ))
    .with_help(
        "give a folder outside the library, or run `skillkeep adopt` to give a source to one inside it",
    ))
}
