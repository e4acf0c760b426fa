//! Copies of the user's own folders, with modes and times, and without our markers.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path, PathBuf};

use super::layout::is_marker;
use super::{digest, read, write};
use crate::error::{Error, Result};
use crate::platform::calls;

/// Following links could make the copy of a small folder endless.
const ENTRY_LIMIT: usize = 500_000;
const DEPTH_LIMIT: usize = 100;

/// Copies a folder so that the copy works anywhere: a relative link that leaves the folder is
/// replaced by what it leads to, and so is any link that this system cannot make.
pub(crate) fn exactly(from: &Path, to: &Path) -> Result<()> {
    let contents = contents(from)?;
    copy_all(from, to, &contents)
}

/// Copies a file, link or folder with everything in it, our markers too, and every link as it is.
pub(crate) fn verbatim(from: &Path, to: &Path) -> Result<()> {
    if !is_real_folder(from) {
        return entry(from, to);
    }
    let mut contents = Vec::new();
    for found in walkdir::WalkDir::new(from).min_depth(1) {
        let found = found.map_err(|cause| Error::read(from, &cause.into()))?;
        let below = found.path().strip_prefix(from).unwrap_or(found.path()).to_owned();
        contents.extend(digest::holds_content(found.file_type()).then(|| (below, found.into_path())));
    }
    copy_all(from, to, &contents)
}

fn copy_all(from: &Path, to: &Path, contents: &[(PathBuf, PathBuf)]) -> Result<()> {
    let folder = |source: &Path, copy: &Path| {
        write::create_new_folder(copy)?;
        write::attempt(copy, || fs::set_permissions(copy, owner_may_write(fs::metadata(source)?)))
    };
    folder(from, to)?;
    write::narrow(to, Some(read::access_mask(from, to)))?;
    contents.iter().try_for_each(|(below, source)| {
        if is_real_folder(source) { folder(source, &to.join(below)) } else { entry(source, &to.join(below)) }
    })
}

/// Copies one file or link.
pub(crate) fn entry(from: &Path, to: &Path) -> Result<()> {
    let metadata = from.symlink_metadata().map_err(|cause| Error::read(from, &cause))?;
    if metadata.is_symlink() {
        return write::create_link(to, &read::link_target(from).map_err(|cause| Error::read(from, &cause))?);
    }
    if !metadata.is_file() {
        return Err(Error::state(format!(
            "`{}` is a pipe, socket or device, and cannot be copied",
            from.display()
        )));
    }
    let mut source = File::open(from).map_err(|cause| Error::read(from, &cause))?;
    let mut copy = write::open_with_mode(to, read::mode(&metadata))?;
    write::attempt(to, || {
        copy.set_permissions(metadata.permissions())?;
        io::copy(&mut source, &mut copy)?;
        copy.set_modified(metadata.modified()?)
    })
}

/// Whether `copy` holds just what `exactly` would make of `original`, to the last dot-file.
pub(crate) fn is_copy_of(copy: &Path, original: &Path) -> bool {
    let has_marker = || {
        walkdir::WalkDir::new(copy)
            .min_depth(1)
            .into_iter()
            .flatten()
            .any(|entry| is_marker(&entry.file_name().to_string_lossy()))
    };
    let Some((ours, theirs)) = contents(copy).ok().zip(contents(original).ok()) else { return false };
    ours.len() == theirs.len()
        && ours
            .iter()
            .zip(&theirs)
            .all(|(one, other)| one.0 == other.0 && is_same(&one.1, &other.1).unwrap_or(false))
        && !has_marker()
}

/// Whether a link, `depth` folders down, is relative and may climb out.
pub(crate) fn climbs_out(target: &Path, depth: usize) -> bool {
    target.is_relative() && target.components().filter(|part| *part == Component::ParentDir).count() > depth
}

/// Each path of the copy, parents first, and the entry that it is made from.
fn contents(root: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
    let (mut found, mut pending) = (Vec::new(), vec![(PathBuf::new(), root.to_owned(), 0)]);
    while let Some((below, folder, depth)) = pending.pop() {
        if found.len() > ENTRY_LIMIT || below.iter().count() > DEPTH_LIMIT {
            return Err(Error::state(format!("`{}` is too large or too deep to copy", root.display())));
        }
        let listed = fs::read_dir(&folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>());
        let mut names = listed.map_err(|cause| Error::read(&folder, &cause))?;
        names.sort();
        for name in names.into_iter().filter(|name| !is_marker(&name.to_string_lossy())) {
            let path = folder.join(&name);
            let outside = read::link_target(&path)
                .ok()
                .filter(|target| climbs_out(target, depth) || !calls::can_link_to(target))
                .and_then(|_| read::real_path(&path).ok());
            let outside = outside.filter(|real| !read::real_path_so_far(&folder).starts_with(real));
            let (source, depth) = outside.map_or((path, depth + 1), |real| (real, 0));
            if is_real_folder(&source) {
                pending.push((below.join(&name), source.clone(), depth));
            }
            found.push((below.join(&name), source));
        }
    }
    Ok(found)
}

fn is_same(one: &Path, other: &Path) -> io::Result<bool> {
    let (first, second) = (one.symlink_metadata()?, other.symlink_metadata()?);
    if first.file_type() != second.file_type() || first.is_dir() {
        return Ok(first.is_dir() && second.is_dir());
    }
    if first.is_symlink() {
        return Ok(read::link_target(one)? == read::link_target(other)?);
    }
    if !first.is_file()
        || first.len() != second.len()
        || read::is_executable(&first) != read::is_executable(&second)
    {
        return Ok(false);
    }
    let (mut first, mut second) = (BufReader::new(File::open(one)?), BufReader::new(File::open(other)?));
    loop {
        let (ours, theirs) = (first.fill_buf()?, second.fill_buf()?);
        let length = ours.len().min(theirs.len());
        if length == 0 || ours[..length] != theirs[..length] {
            return Ok(ours.is_empty() && theirs.is_empty());
        }
        first.consume(length);
        second.consume(length);
    }
}

pub(crate) fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

/// The owner must be able to write to the folder, or we could neither add a marker nor remove the folder.
fn owner_may_write(folder: fs::Metadata) -> fs::Permissions {
    let opened = read::mode(&folder).and_then(|mode| calls::permissions(mode | write::PRIVATE_FOLDER));
    opened.unwrap_or_else(|| folder.permissions())
}
