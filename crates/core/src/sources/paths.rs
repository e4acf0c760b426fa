//! Arithmetic on paths that are written with `/` from the top of a source or a bundle. The top itself is `""`.

use std::collections::BTreeMap;

/// What a path in a source is. A link is not followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    File,
    Folder,
    Link,
    Submodule,
    /// A device, pipe or socket.
    Special,
}

impl Kind {
    pub(super) fn is_folder(self) -> bool {
        matches!(self, Self::Folder | Self::Submodule)
    }
}

pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn joined(folder: &str, below: &str) -> String {
    let slash = if folder.is_empty() || below.is_empty() { "" } else { "/" };
    format!("{folder}{slash}{below}")
}

/// The rest of `path`, if it is `folder` or lies in it.
pub(crate) fn rest_of<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match path.strip_prefix(folder)? {
        rest if rest.is_empty() || folder.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// The entries in a folder other than the top, at any depth.
pub(crate) fn below<'a, T>(
    paths: &'a BTreeMap<String, T>,
    folder: &str,
) -> impl Iterator<Item = (&'a String, &'a T)> + use<'a, T> {
    // `0` is the letter after `/`.
    paths.range(format!("{folder}/")..format!("{folder}0"))
}

/// `path`, and then each folder above it up to the top.
pub(crate) fn upwards(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path)))
}

/// Where a relative path leads from `folder`, going by its letters alone. `None` if that is above the top.
pub(super) fn followed(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    (!relative.starts_with('/')).then(|| parts.join("/"))
}

/// The way from `folder` to `path`. It starts with `./` or `../`, as an import in JavaScript must.
pub(super) fn way(folder: &str, path: &str) -> String {
    let found = upwards(folder).enumerate().find_map(|(steps, above)| Some((steps, rest_of(path, above)?)));
    let (steps, rest) = found.unwrap_or((0, path));
    joined(&if steps == 0 { ".".to_owned() } else { vec![".."; steps].join("/") }, rest)
}
