//! Everything about one skill or bundle that a scan does not keep.

use std::path::PathBuf;

use serde::Serialize;

use super::files::{self, Document, FileEntry};
use super::hubs;
use super::model::{Bundle, Inventory, Problem, Skill};
use super::parts::item::Part;
use super::resolve::Item;
use crate::disk::layout::{DASHBOARD_PAGES, DISABLED, NOTE, below};
use crate::disk::text;
use crate::words::title_of;

/// One skill, bundle or part in full.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Detail {
    /// The full id.
    pub id: String,
    /// Its folder in the library, or the file of a part.
    pub path: PathBuf,
    /// The skill, unless a bundle of several skills, or none, was asked for.
    pub skill: Option<Skill>,
    /// The part, if one was asked for.
    pub part: Option<Part>,
    /// The bundle, or the one that holds the skill.
    pub bundle: Bundle,
    /// The skill's version, else the bundle's.
    pub version: Option<String>,
    /// The author, from the bundle's manifests.
    pub author: Option<String>,
    /// The homepage, from the bundle's manifests.
    pub homepage: Option<String>,
    /// The licence, from the bundle's manifests.
    pub license: Option<String>,
    /// The keywords, from the bundle's manifests.
    pub keywords: Vec<String>,
    /// The names of the formats of the bundle's manifests.
    pub manifests: Vec<String>,
    /// The reason written in the `.disabled` marker that keeps it off.
    pub reason: Option<String>,
    /// The user's own note on it.
    pub note: Option<String>,
    /// A skill's `SKILL.md`, a bundle's README, or the file of a part.
    pub document: Option<Document>,
    /// Its dashboard tabs. A bundle has those of its hub.
    pub pages: Vec<Page>,
    /// Its files, up to 5,000.
    pub files: Vec<FileEntry>,
    /// Its own problems.
    pub problems: Vec<Problem>,
}

/// A dashboard tab.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Page {
    /// The tab's id.
    pub id: String,
    /// The tab's caption.
    pub label: String,
    /// The name of a Lucide icon.
    pub icon: Option<String>,
    /// Whether it is the tab to open first.
    pub is_default: bool,
    /// The id of the skill that holds it.
    pub skill: String,
    /// Its file within that skill, if it has been written.
    pub file: Option<String>,
}

pub(crate) fn of(inventory: &Inventory, item: Item) -> Option<Detail> {
    let skill = inventory.skill(item.id());
    let bundle = inventory.bundle(super::model::split_id(item.id()).0)?;
    let part = inventory.part(item.id());
    let files = if part.is_some() { Vec::new() } else { files::list(item.path()) };
    let document = match skill {
        _ if part.is_some() => files::open(item.path(), &below(&bundle.path, item.path())).ok(),
        Some(skill) => {
            skill.source.as_ref().and_then(|source| files::open(&skill.file()?, &source.file_name).ok())
        }
        None => files.iter().find(|file| file.path.eq_ignore_ascii_case("README.md")).and_then(|readme| {
            files::open(&files::locate(&bundle.path, &bundle.path, &readme.path).ok()?, &readme.path).ok()
        }),
    };
    let is_own = |problem: &&Problem| match &problem.skill {
        _ if part.is_some() => problem.path == item.path(),
        Some(id) => id == item.id(),
        None => problem.bundle == item.id(),
    };
    let manifest = bundle.manifest.clone();
    Some(Detail {
        id: item.id().to_owned(),
        path: item.path().to_owned(),
        version: version_of(inventory, item),
        author: manifest.author,
        homepage: manifest.homepage,
        license: manifest.license,
        keywords: manifest.keywords,
        manifests: manifest.formats.into_iter().map(str::to_owned).collect(),
        reason: item
            .markers()
            .all(DISABLED)
            .chain(bundle.markers.all(DISABLED))
            .find_map(|marker| reason_in(&text::read(marker).ok()?)),
        note: note_of(item),
        part: part.cloned(),
        pages: skill
            .or_else(|| hubs::primary_of(inventory, &bundle.id).filter(|_| part.is_none()))
            .map(pages_of)
            .unwrap_or_default(),
        problems: inventory.problems.iter().filter(is_own).cloned().collect(),
        skill: skill.cloned(),
        bundle: bundle.clone(),
        document,
        files,
    })
}

pub(crate) fn note_of(item: Item) -> Option<String> {
    let texts = item.markers().all(NOTE).filter_map(|file| text::read(file).ok());
    Some(Vec::from_iter(texts).join("\n").trim().to_owned()).filter(|note| !note.is_empty())
}

/// A skill's own version, else its bundle's.
pub(crate) fn version_of(inventory: &Inventory, item: Item) -> Option<String> {
    let own = inventory.skill(item.id()).and_then(|skill| skill.source.as_ref()?.frontmatter.version.clone());
    own.or_else(|| inventory.bundle(super::model::split_id(item.id()).0)?.version.clone())
}

/// We write the time and then the reason; a marker written by hand may hold only a reason.
fn reason_in(marker: &str) -> Option<String> {
    let (first, rest) = marker.split_once('\n').unwrap_or((marker, ""));
    let reason = if first.trim().parse::<jiff::Timestamp>().is_ok() { rest } else { marker }.trim();
    (!reason.is_empty()).then(|| reason.to_owned())
}

/// The declared tabs in their order, then the pages that no tab declares.
fn pages_of(skill: &Skill) -> Vec<Page> {
    let page = |id: &str, file: Option<String>| Page {
        id: id.to_owned(),
        label: title_of(id),
        icon: None,
        is_default: false,
        skill: skill.id.clone(),
        file,
    };
    let mut written: Vec<Page> = skill
        .pages
        .iter()
        .filter_map(|name| page_file(skill, name))
        .map(|(id, file)| page(id, Some(file)))
        .collect();
    let mut pages = Vec::new();
    for tab in skill.dashboard.iter().flat_map(|dashboard| &dashboard.tabs) {
        // `page.tsx` is the front page of a dashboard made for the web.
        let is_its_page =
            |page: &Page| page.id.eq_ignore_ascii_case(&tab.id) || (tab.is_default && page.id == "page");
        let file = written.iter().position(is_its_page).and_then(|position| written.remove(position).file);
        let label = tab.label.clone().unwrap_or_else(|| title_of(&tab.id));
        pages.push(Page { label, icon: tab.icon.clone(), is_default: tab.is_default, ..page(&tab.id, file) });
    }
    pages.append(&mut written);
    pages
}

/// The id and file of the page that an entry of `dashboard/` is: `ID.md`, `ID.tsx` or `ID/page.*`.
fn page_file<'a>(skill: &Skill, name: &'a str) -> Option<(&'a str, String)> {
    if matches!(files::extension(name).as_str(), "md" | "tsx") {
        return Some((name.rsplit_once('.')?.0, format!("{DASHBOARD_PAGES}/{name}")));
    }
    let inner = ["page.md", "page.tsx"].map(|file| format!("{DASHBOARD_PAGES}/{name}/{file}"));
    Some((name, inner.into_iter().find(|file| skill.path.join(file).is_file())?))
}
