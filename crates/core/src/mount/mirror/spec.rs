//! What a mirror should hold.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::disk::layout::{is_junk, is_marker, is_tool_folder, slashed};
use crate::disk::{copy, read};
use crate::error::{Error, Result};
use crate::formats::repair::Repair;
use crate::library::drift::folders_above;
use crate::library::markers::is_marker_folder;
use crate::platform::calls::can_link_to;

const ENTRY_LIMIT: usize = 100_000;
const DEPTH_LIMIT: usize = 60;

/// A mirror is its `source`, less what is left out and with some files rewritten. Paths are relative to
/// the source, with `/`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct MirrorSpec {
    pub(crate) source: PathBuf,
    /// False if links to the source will do for everything that is not rewritten.
    pub(crate) copies_files: bool,
    pub(crate) left_out: BTreeSet<String>,
    pub(crate) rewrites: BTreeMap<String, Rewrite>,
    /// The links that get another target.
    pub(crate) relinked: BTreeMap<String, PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Rewrite {
    Skill { from: String, repair: Repair },
    Text(String),
}

#[derive(Debug)]
pub(super) enum Wanted<'a> {
    Folder,
    Link(PathBuf),
    Copy,
    Rewritten(&'a Rewrite),
}

impl MirrorSpec {
    pub(crate) fn is_plain(&self) -> bool {
        self.left_out.is_empty() && self.rewrites.is_empty()
    }

    /// The spec for a copy of one folder in this mirror.
    pub(crate) fn copy_of(&self, folder: &Path) -> Self {
        let within = |path: &String| Some(slashed(Path::new(path).strip_prefix(folder).ok()?));
        let rewrite = |(path, rewrite): (&String, &Rewrite)| match rewrite {
            Rewrite::Skill { from, repair } => {
                Some((within(path)?, Rewrite::Skill { from: within(from)?, repair: repair.clone() }))
            }
            Rewrite::Text(_) => Some((within(path)?, rewrite.clone())),
        };
        Self {
            source: self.source.components().chain(folder.components()).collect(),
            copies_files: true,
            left_out: self.left_out.iter().filter_map(within).collect(),
            rewrites: self.rewrites.iter().filter_map(rewrite).collect(),
            relinked: BTreeMap::new(),
        }
    }

    /// Each link in the mirror, with its target.
    pub(crate) fn links(&self) -> Result<Vec<(String, PathBuf)>> {
        let link =
            |(path, wanted)| if let Wanted::Link(target) = wanted { Some((path, target)) } else { None };
        Ok(self.contents()?.into_iter().filter_map(link).collect())
    }

    /// Parents sort before their children.
    pub(super) fn contents(&self) -> Result<BTreeMap<String, Wanted<'_>>> {
        let with_changes: BTreeSet<&str> =
            self.left_out.iter().chain(self.rewrites.keys()).flat_map(|path| folders_above(path)).collect();
        let (mut contents, mut pending) = (BTreeMap::new(), vec![(String::new(), 0)]);
        while let Some((below, depth)) = pending.pop() {
            let folder = self.source.join(&below);
            if contents.len() > ENTRY_LIMIT || depth > DEPTH_LIMIT {
                return Err(Error::state(format!(
                    "`{}` has over {ENTRY_LIMIT} entries or {DEPTH_LIMIT} levels, too many to copy",
                    self.source.display()
                )));
            }
            for entry in read::entries(&folder).map_err(|cause| Error::read(&folder, &cause))? {
                let (name, path, from) =
                    (&entry.name, format!("{below}{}", entry.name), folder.join(&entry.name));
                if !entry.exact
                    || name == ".git"
                    || is_marker(name)
                    || is_marker_folder(name)
                    || is_junk(name)
                    || self.left_out.contains(&path)
                {
                    continue;
                }
                let is_linked = !self.copies_files || is_tool_folder(name);
                let wanted = match read::link_target(&from).ok().filter(|_| entry.kind.is_symlink()) {
                    _ if with_changes.contains(path.as_str()) && from.is_dir() => Wanted::Folder,
                    _ if !can_link_to(&from) => Wanted::Copy,
                    Some(target)
                        if self.copies_files
                            && target.is_relative()
                            && can_link_to(&target)
                            && !copy::climbs_out(&target, depth) =>
                    {
                        Wanted::Link(target)
                    }
                    Some(_) => Wanted::Link(from),
                    None if is_linked => Wanted::Link(from),
                    None if entry.kind.is_dir() => Wanted::Folder,
                    None if entry.kind.is_file() => Wanted::Copy,
                    None => continue,
                };
                pending.extend(matches!(wanted, Wanted::Folder).then(|| (format!("{path}/"), depth + 1)));
                contents.insert(path, wanted);
            }
        }
        for (path, rewrite) in &self.rewrites {
            if let Rewrite::Skill { from, .. } = rewrite {
                contents.remove(from);
            }
            contents.extend(folders_above(path).map(|folder| (folder.to_owned(), Wanted::Folder)));
            contents.insert(path.clone(), Wanted::Rewritten(rewrite));
        }
        contents
            .extend(self.relinked.iter().map(|(path, target)| (path.clone(), Wanted::Link(target.clone()))));
        Ok(contents)
    }
}

/// Joins a path with `/` to `root`, and gives the result the separators of this system.
pub(crate) fn join(root: &Path, below: &str) -> PathBuf {
    root.join(below).components().collect()
}
