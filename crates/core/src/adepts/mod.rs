//! A project's adepts: domains of knowledge that agents keep in `<workpad>/adepts/`. The roster is derived, never stored.

pub(crate) mod check;
pub(crate) mod create;
pub(crate) mod drift;
pub(crate) mod journals;
pub(crate) mod workpad;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use self::drift::Commit;
use crate::disk::{read, text};
use crate::error::{Error, Result};
use crate::formats::frontmatter;
use crate::library::findings::Finding;
use crate::platform::Host;
use crate::words::count;

pub(crate) const FOLDER: &str = "adepts";
const INDEX: &str = "CLAUDE.md";
const HANDOFF: &str = "handoff.md";
const TEMPLATE: &str = "_template";

/// A project's domains.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Roster {
    /// The folder that holds them, or would.
    pub folder: PathBuf,
    /// In the order of their slugs.
    pub adepts: Vec<Adept>,
    /// What breaks the conventions. Paths are from `folder`.
    pub findings: Vec<Finding>,
    /// Whether the project's justfile has a `workpad-folder` recipe.
    pub has_recipe: bool,
    /// Whether the user allows running it.
    pub may_run_just: bool,
}

/// One domain.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Adept {
    /// Its folder's name.
    pub slug: String,
    /// From its index.
    pub summary: Option<String>,
    /// From its index, or `unmigrated` if the frontmatter of that cannot be read.
    pub status: Option<String>,
    /// The slugs of related domains.
    pub related: Vec<String>,
    /// The globs of the files that it knows about.
    pub covers: Vec<String>,
    /// The date of its newest journal.
    pub newest: Option<String>,
    /// How many journals it has.
    pub sessions: u32,
    /// How many of those are still in its root.
    pub old_journals: u32,
    /// The commit that its handoff was checked against.
    pub verified_at: Option<String>,
    /// Whether later commits touch what it covers. `None` if that cannot be told.
    pub stale: Option<bool>,
    /// Why it cannot.
    pub unknown_because: Option<String>,
    /// Those commits, the newest first.
    pub commits: Vec<Commit>,
}

/// A domain's folder, listed.
struct Domain {
    slug: String,
    path: PathBuf,
    entries: Vec<read::Entry>,
}

impl Domain {
    fn all(folder: &Path) -> Result<Vec<Self>> {
        let entries = read::optional(read::entries(folder)).map_err(|cause| Error::read(folder, &cause))?;
        let domain = |entry: read::Entry| {
            let path = folder.join(&entry.name);
            (path.is_dir() && !entry.name.starts_with('.') && !entry.name.eq_ignore_ascii_case(TEMPLATE))
                .then(|| Self { entries: read::entries(&path).unwrap_or_default(), slug: entry.name, path })
        };
        Ok(entries.unwrap_or_default().into_iter().filter_map(domain).collect())
    }

    fn text(&self, name: &str) -> Option<String> {
        text::read(&self.path.join(&read::find(&self.entries, name)?.name)).ok()
    }

    fn adept(&self, host: &Host, project: &Path) -> Adept {
        let (index, handoff) = (self.text(INDEX).unwrap_or_default(), self.text(HANDOFF).unwrap_or_default());
        let field = |key| {
            frontmatter::as_written(&index, key)
                .map(|value| Vec::from_iter(value.split_whitespace()).join(" "))
        };
        let (summary, covers, verified_at) = (
            field("summary"),
            frontmatter::list_as_written(&index, "covers"),
            frontmatter::as_written(&handoff, "verified-at"),
        );
        let (drift, dates) =
            (drift::since(host, project, verified_at.as_deref(), &covers), journals::dates(self));
        Adept {
            slug: self.slug.clone(),
            status: field("status").or_else(|| summary.is_none().then(|| "unmigrated".to_owned())),
            related: frontmatter::list_as_written(&index, "related"),
            newest: dates.iter().max().cloned(),
            sessions: count(dates.len()),
            old_journals: count(journals::old(self).count()),
            stale: drift.as_ref().ok().map(|commits| !commits.is_empty()),
            unknown_because: drift.as_ref().err().cloned(),
            commits: drift.unwrap_or_default(),
            summary,
            covers,
            verified_at,
        }
    }
}

pub(crate) fn roster(host: &Host, project: &Path, may_run_just: bool) -> Result<Roster> {
    let folder = workpad::find(host, project, may_run_just)?.join(FOLDER);
    let domains = Domain::all(&folder)?;
    Ok(Roster {
        adepts: domains.par_iter().map(|domain| domain.adept(host, project)).collect(),
        findings: domains.iter().flat_map(check::domain).collect(),
        has_recipe: workpad::has_recipe(project),
        folder,
        may_run_just,
    })
}
