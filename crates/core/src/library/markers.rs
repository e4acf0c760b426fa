//! Where the markers of a skill or bundle are, and where new ones go.
//!
//! They go inside the folder, unless it belongs to a checkout elsewhere, which must stay clean.
//! For a link they go beside it, as `.<link>.disabled`. For a folder further down they go into
//! `.<link>.markers/`, at the path that the folder has below the link.
//!
//! A part has no folder. Its markers go where its id leads: those of `kit/commands/review` are
//! `kit/commands/.review.disabled` and the like.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::tags;
use crate::disk::layout::{
    ANYWAY, DISABLED, MANUAL_ONLY, PROJECT_ONLY, THIS_MACHINE, file_name, is_marker, is_tag_or_note, tag_of,
};
use crate::disk::read::{self, Entry};
use crate::disk::write::parent;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Markers {
    /// The outermost link on the way from `plugins/` to the folder, which may be the folder itself.
    pub(crate) link: Option<PathBuf>,
    /// Each marker's plain name, and the file. Markers in the checkout count too.
    found: Vec<(String, PathBuf)>,
    /// For a part: the path that its markers are named after, and lie beside.
    named_after: Option<PathBuf>,
}

impl Markers {
    /// `siblings` is given if the folder is itself a link, and lists the folder that holds it.
    pub(super) fn find(
        folder: &Path,
        inside: &[Entry],
        link: Option<&Path>,
        siblings: Option<&[Entry]>,
    ) -> Self {
        let plain = |home: &Path, entries: &[Entry]| -> Vec<(String, PathBuf)> {
            entries
                .iter()
                .filter(|entry| is_marker(&entry.name))
                .map(|entry| (entry.name.clone(), home.join(&entry.name)))
                .collect()
        };
        let mut found = plain(folder, inside);
        if let Some(siblings) = siblings {
            found.extend(beside(folder, siblings));
        }
        if let Some(marker_folder) =
            link.filter(|link| *link != folder).map(|link| marker_folder_of(link, folder))
        {
            found.extend(plain(&marker_folder, &read::entries(&marker_folder).unwrap_or_default()));
        }
        Self { link: link.map(Path::to_owned), found, named_after: None }
    }

    /// `place` is where the part's id leads, and `link` the outermost link on the way there.
    pub(crate) fn of_part<Name: AsRef<str>>(
        place: &Path,
        link: Option<PathBuf>,
        mut list: impl FnMut(&Path) -> Rc<[Name]>,
    ) -> Self {
        let own = link.as_ref().map_or_else(|| place.to_owned(), |link| marker_folder_of(link, place));
        let mut found = beside(&own, &list(parent(&own)));
        if link.is_some() {
            // Only the user may lift a part's limits, and a checkout can be somebody else's.
            let in_checkout = beside(place, &list(parent(place))).into_iter();
            found.extend(in_checkout.filter(|(name, _)| !name.starts_with(ANYWAY)));
        }
        Self { link, found, named_after: Some(own) }
    }

    /// For a folder that is itself a link.
    pub(crate) fn of_link(link: &Path) -> Self {
        Self { link: Some(link.to_owned()), ..Self::default() }
    }

    pub(crate) fn all<'a>(&'a self, marker: &'a str) -> impl Iterator<Item = &'a Path> {
        self.found
            .iter()
            .filter(move |(name, _)| name.eq_ignore_ascii_case(marker))
            .map(|(_, path)| path.as_path())
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.found.iter().map(|(_, path)| path.as_path())
    }

    pub(crate) fn has(&self, marker: &str) -> bool {
        self.all(marker).next().is_some()
    }

    pub(crate) fn is_disabled(&self) -> bool {
        self.has(DISABLED)
    }

    /// The agents that a `.disabled.<agent>` marker names.
    pub(crate) fn agents_off(&self) -> impl Iterator<Item = String> {
        self.agents_named_by(DISABLED)
    }

    /// The agents that follow this marker's name and a dot.
    pub(crate) fn agents_named_by(&self, marker: &'static str) -> impl Iterator<Item = String> {
        self.found
            .iter()
            .filter_map(move |(name, _)| Some(name.strip_prefix(marker)?.strip_prefix('.')?.to_lowercase()))
    }

    /// Each tag, with the plain name of its marker.
    pub(crate) fn tags(&self) -> impl Iterator<Item = (String, &str)> {
        self.found.iter().filter_map(|(name, _)| Some((tags::folded(tag_of(name)?), name.as_str())))
    }

    /// The markers of a bundle that hold for its skills too, each with its plain name.
    pub(crate) fn inherited(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.found
            .iter()
            .filter(|(name, _)| is_switch(name) || tag_of(name).is_some())
            .map(|(name, path)| (name.as_str(), path.as_path()))
    }

    /// Where a new marker for `folder` goes.
    pub(crate) fn place(&self, folder: &Path, marker: &str) -> PathBuf {
        let beside = |path: &Path| {
            path.with_file_name(format!(".{}.{}", file_name(path), marker.trim_start_matches('.')))
        };
        match &self.link {
            _ if let Some(path) = &self.named_after => beside(path),
            None => folder.join(marker),
            Some(link) if link == folder => beside(folder),
            Some(link) => marker_folder_of(link, folder).join(marker),
        }
    }

    /// The checkout's link, if `folder` lies somewhere below it.
    pub(crate) fn link_above(&self, folder: &Path) -> Option<&Path> {
        self.link.as_deref().filter(|link| *link != folder)
    }
}

/// Whether a marker of this plain name is the user's, and so follows a skill from one version to the next.
pub(crate) fn is_users(name: &str) -> bool {
    is_switch(name) || is_tag_or_note(name)
}

/// Whether a marker of this plain name decides which agents have a skill or bundle, and how.
pub(crate) fn is_switch(name: &str) -> bool {
    [DISABLED, PROJECT_ONLY, MANUAL_ONLY, THIS_MACHINE].iter().any(|switch| name.eq_ignore_ascii_case(switch))
        || name.strip_prefix(DISABLED).is_some_and(|agent| agent.starts_with('.'))
}

const MARKER_FOLDER_SUFFIX: &str = "markers";

fn marker_folder_of(link: &Path, folder: &Path) -> PathBuf {
    let marker_folder = link.with_file_name(format!(".{}.{MARKER_FOLDER_SUFFIX}", file_name(link)));
    marker_folder.join(folder.strip_prefix(link).unwrap_or(Path::new("")))
}

pub(crate) fn is_marker_folder(name: &str) -> bool {
    name.starts_with('.')
        && name.strip_suffix(MARKER_FOLDER_SUFFIX).is_some_and(|rest| rest.len() > 1 && rest.ends_with('.'))
}

/// The markers beside a link, by plain name.
fn beside(link: &Path, siblings: &[impl AsRef<str>]) -> Vec<(String, PathBuf)> {
    let prefix = format!(".{}.", file_name(link));
    let marker = |file: &str| {
        let suffix = file.strip_prefix(&prefix)?;
        let name = if suffix.starts_with("TODO_") { suffix.to_owned() } else { format!(".{suffix}") };
        // `.a.b.disabled` belongs to a link `a.b`, not to `a`.
        let is_own =
            !suffix.contains('.') || ["disabled.", "anyway."].iter().any(|start| suffix.starts_with(start));
        (is_own && is_marker(&name)).then(|| (name, parent(link).join(file)))
    };
    siblings.iter().map(AsRef::as_ref).take_while(|file| *file < "/").filter_map(marker).collect()
}

/// The files that we keep beside a link, which must move with it: each path, and what follows `.<link>` in
/// its name.
pub(crate) fn markers_beside(link: &Path) -> Vec<(PathBuf, String)> {
    let siblings = read::entries(parent(link)).unwrap_or_default();
    let prefix = format!(".{}", file_name(link));
    let marker_folder = link.with_file_name(format!("{prefix}.{MARKER_FOLDER_SUFFIX}"));
    let paths = beside(link, &siblings)
        .into_iter()
        .map(|(_, path)| path)
        .chain(read::occupied(&marker_folder).then_some(marker_folder));
    paths
        .filter_map(|path| Some((path.clone(), file_name(&path).strip_prefix(&prefix)?.to_owned())))
        .collect()
}
