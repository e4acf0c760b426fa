//! Where a source's links lead, and what takes their place on a system that cannot make them.

use std::collections::{BTreeMap, HashMap};

use sha2::{Digest, Sha256};

use super::paths::{below, joined, rest_of, upwards};
use crate::library::hash::{self, FileHash, FileKind, Listing};
use crate::platform::names::fold_case;

pub(super) const HOP_LIMIT: usize = 40;
pub(super) const PATH_LIMIT: usize = 1024;

/// The target of each link, by its path.
pub(super) type Targets = BTreeMap<String, String>;

pub(super) struct Links<'a> {
    all: &'a Targets,
    folded: HashMap<String, &'a str>,
}

impl<'a> Links<'a> {
    pub(super) fn new(all: &'a Targets) -> Self {
        Self { all, folded: all.iter().map(|(name, target)| (fold_case(name), target.as_str())).collect() }
    }

    /// Follows `link` as the system would, through any other links on the way. `None` if it leaves the
    /// source, or loops.
    pub(super) fn end_of(&self, link: &str) -> Option<String> {
        let (mut here, mut ahead, mut hops) = (Vec::new(), link.rsplit('/').collect::<Vec<_>>(), 0);
        while let Some(part) = ahead.pop() {
            match part {
                "" | "." => {}
                ".." => _ = here.pop()?,
                _ => {
                    here.push(part);
                    let Some(target) = self.folded.get(&fold_case(&here.join("/"))) else { continue };
                    hops += 1;
                    let is_invalid = target.is_empty()
                        || target.len() > PATH_LIMIT
                        || target.starts_with('/')
                        || target.contains(['\\', ':', '\0']);
                    if is_invalid || hops > HOP_LIMIT {
                        return None;
                    }
                    here.pop();
                    ahead.extend(target.rsplit('/'));
                }
            }
        }
        Some(here.join("/"))
    }

    /// Each path through a link that leads to one of `files`, with that file. A link to a folder around it
    /// leads to none. `None` if there are more than `limit`.
    pub(super) fn copies<'f>(&self, files: &'f Listing, limit: usize) -> Option<Vec<(String, &'f String)>> {
        let mut pending = Vec::from_iter(self.all.keys().map(|link| (link.clone(), link, Vec::new())));
        let (mut copies, mut followed) = (Vec::new(), 0);
        while let Some((place, link, mut passed)) = pending.pop() {
            passed.push(link);
            let is_no_loop = |end: &String| passed.iter().all(|link| rest_of(link, end).is_none());
            let Some(end) = self.end_of(link).filter(is_no_loop) else { continue };
            let through_link = |path: &str| joined(&place, &path[end.len() + 1..]);
            copies.extend(files.get_key_value(&end).map(|(file, _)| (place.clone(), file)));
            copies.extend(below(files, &end).map(|(file, _)| (through_link(file), file)));
            pending.extend(below(self.all, &end).map(|(link, _)| (through_link(link), link, passed.clone())));
            followed += 1;
            if copies.len() + pending.len() + followed > limit {
                return None;
            }
        }
        Some(copies)
    }
}

pub(super) fn hash_of(target: &str) -> FileHash {
    FileHash::new(FileKind::Link, Sha256::new_with_prefix(target))
}

/// The tree hash of `files`, if these links stood in place of their copies.
pub(super) fn hash_with(links: &Targets, files: &Listing) -> String {
    let mut files = files.clone();
    files.retain(|path, _| !upwards(path).any(|above| links.contains_key(above)));
    files.extend(links.iter().map(|(link, target)| (link.clone(), hash_of(target))));
    hash::of_listing(&files)
}
