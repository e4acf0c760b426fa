//! A project's adepts: domains of knowledge that agents keep in `<workpad>/adepts/`. The list of them is derived, never stored.

pub(crate) mod check;
pub(crate) mod create;
pub(crate) mod domain;
pub(crate) mod drift;
pub(crate) mod journals;
pub(crate) mod workpad;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use self::domain::{Domain, FOLDER, HANDOFF, INDEX};
use self::drift::Commit;
use crate::error::Result;
use crate::formats::frontmatter;
use crate::library::findings::Finding;
use crate::platform::Host;
use crate::words::count;

/// A project's domains.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Adepts {
    /// The folder that holds them. It may not exist yet.
    pub folder: PathBuf,
    /// The adepts, sorted by slug.
    pub adepts: Vec<Adept>,
    /// The ways in which they break the conventions. Paths are relative to `folder`.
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
    /// The summary from its index.
    pub summary: Option<String>,
    /// The status from its index, or `unmigrated` if the index's frontmatter cannot be read.
    pub status: Option<String>,
    /// The slugs of related domains.
    pub related: Vec<String>,
    /// The globs of the files that it knows about.
    pub covers: Vec<String>,
    /// The date of its newest journal.
    pub newest: Option<String>,
    /// How many journals it has.
    pub sessions: u32,
    /// How many of those journals are still in its root folder.
    pub old_journals: u32,
    /// The commit that its handoff was checked against.
    pub verified_at: Option<String>,
    /// Whether later commits touch the files that it covers. `None` if that cannot be determined.
    pub stale: Option<bool>,
    /// Why that cannot be determined.
    pub unknown_because: Option<String>,
    /// Those commits, the newest first.
    pub commits: Vec<Commit>,
}

pub(crate) fn list(host: &Host, project: &Path, may_run_just: bool) -> Result<Adepts> {
    let folder = workpad::find(host, project, may_run_just)?.join(FOLDER);
    let domains = Domain::all(&folder)?;
    Ok(Adepts {
        adepts: domains.par_iter().map(|domain| describe(domain, host, project)).collect(),
        findings: domains.iter().flat_map(check::domain).collect(),
        has_recipe: workpad::has_recipe(project),
        folder,
        may_run_just,
    })
}

fn describe(domain: &Domain, host: &Host, project: &Path) -> Adept {
    let (index, handoff) = (domain.text(INDEX).unwrap_or_default(), domain.text(HANDOFF).unwrap_or_default());
    let field = |key| {
        frontmatter::as_written(&index, key).map(|value| Vec::from_iter(value.split_whitespace()).join(" "))
    };
    let (summary, covers, verified_at) = (
        field("summary"),
        frontmatter::list_as_written(&index, "covers"),
        frontmatter::as_written(&handoff, "verified-at"),
    );
    let (drift, dates) =
        (drift::since(host, project, verified_at.as_deref(), &covers), journals::dates(domain));
    Adept {
        slug: domain.slug.clone(),
        status: field("status").or_else(|| summary.is_none().then(|| "unmigrated".to_owned())),
        related: frontmatter::list_as_written(&index, "related"),
        newest: dates.iter().max().cloned(),
        sessions: count(dates.len()),
        old_journals: count(journals::old(domain).count()),
        stale: drift.as_ref().ok().map(|commits| !commits.is_empty()),
        unknown_because: drift.as_ref().err().cloned(),
        commits: drift.unwrap_or_default(),
        summary,
        covers,
        verified_at,
    }
}
