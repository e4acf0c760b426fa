//! The folder or zip file that an export makes. Nothing that is there is ever replaced.

use std::fs::File;
use std::path::{Path, PathBuf};

use zip::write::SimpleFileOptions;

use crate::disk::delete::{self, Proof};
use crate::disk::layout::{Layout, SPARE_PREFIX, below, file_name};
use crate::disk::write::{self, parent};
use crate::disk::{copy, read};
use crate::error::{Error, ErrorCode, Result};
use crate::platform::Host;

pub(crate) struct Destination {
    pub(crate) path: PathBuf,
    is_zip: bool,
}

impl Destination {
    /// A folder may exist if it has no more than a new repository does.
    pub(crate) fn at(host: &Host, layout: &Layout, typed: &Path) -> Result<Self> {
        let refuse =
            |reason: String, help: &str| Err(Error::new(ErrorCode::InvalidInput, reason).with_help(help));
        let Ok(path) = std::path::absolute(host.expand(typed)).map(|path| read::real_path_so_far(&path))
        else {
            return refuse(
                "the export has no destination".to_owned(),
                "give a new folder, or a file that ends in `.zip`",
            );
        };
        let shown = path.display();
        if path.starts_with(&layout.root) {
            return refuse(format!("`{shown}` is inside the library"), "choose a place outside it");
        }
        let is_zip = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip"));
        if read::occupied(&path) && (is_zip || !path.is_dir()) {
            return refuse(format!("`{shown}` already exists"), "choose another name, or remove it first");
        }
        let entries = read::optional(read::entries(&path)).map_err(|cause| Error::read(&path, &cause))?;
        match entries.into_iter().flatten().find(|entry| !is_of_new_repository(&entry.name)) {
            Some(entry) => refuse(
                format!("`{shown}` is not empty: it has `{}`", entry.name),
                "choose a new folder, or remove the earlier export from this one",
            ),
            None => Ok(Self { path, is_zip }),
        }
    }

    /// The paths that writing the plugin in `folder` makes.
    pub(crate) fn paths_for(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        if self.is_zip {
            return Ok(vec![self.path.clone()]);
        }
        let is_new = |name: &String| !read::occupied(&self.path.join(name.split('/').next().unwrap_or(name)));
        Ok(files_in(folder)?.into_iter().filter(is_new).map(|name| self.path.join(name)).collect())
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<()> {
        let is_new = !self.path.is_dir();
        let beside = if is_new { parent(&self.path) } else { &self.path };
        let partial = beside.join(format!("{SPARE_PREFIX}{}", file_name(&self.path)));
        write::create_folders(beside).and_then(|()| delete::proven(&partial, Proof::Temporary))?;
        let filled = if self.is_zip { pack(folder, &partial) } else { copy_files(folder, &partial) };
        let placed = filled.and_then(|()| {
            if is_new {
                return write::rename(&partial, &self.path);
            }
            let entries = read::entries(&partial).map_err(|cause| Error::read(&partial, &cause))?;
            let mut new = entries.iter().filter(|entry| !read::occupied(&self.path.join(&entry.name)));
            new.try_for_each(|entry| write::rename(&partial.join(&entry.name), &self.path.join(&entry.name)))
        });
        placed.and(delete::proven(&partial, Proof::Temporary))
    }
}

fn is_of_new_repository(name: &str) -> bool {
    [".git", ".ds_store", "readme", "license", "licence"]
        .iter()
        .any(|start| name.to_lowercase().starts_with(start))
}

fn files_in(folder: &Path) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.map_err(|cause| Error::read(folder, &cause.into()))?;
        files.extend(entry.file_type().is_file().then(|| below(folder, entry.path())));
    }
    Ok(files)
}

fn copy_files(folder: &Path, to: &Path) -> Result<()> {
    write::create_new_folder(to)?;
    files_in(folder)?.iter().try_for_each(|name| {
        write::create_folders(parent(&to.join(name)))
            .and_then(|()| copy::entry(&folder.join(name), &to.join(name)))
    })
}

/// The same files always give the same bytes, so that a published hash can be checked.
fn pack(folder: &Path, file: &Path) -> Result<()> {
    let (names, mut zip) = (files_in(folder)?, zip::ZipWriter::new(write::open_new(file, false)?));
    write::attempt(file, || {
        for name in names {
            let mut source = File::open(folder.join(&name))?;
            let mode = if read::is_executable(&source.metadata()?) { 0o755 } else { 0o644 };
            let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
            zip.start_file(name, options.unix_permissions(mode))?;
            std::io::copy(&mut source, &mut zip)?;
        }
        zip.finish()?.sync_all()
    })
}
