//! The record of what has been generated in agents' folders for one library. It is the proof of what is ours.
//!
//! It lies beside the settings: losing `runtime/` must not orphan the files, and no marker that comes with a
//! cloned project may steer what is deleted.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk::delete::{self, Proof};
use crate::disk::layout::Layout;
use crate::disk::{record, write};
use crate::error::Result;
use crate::library::model::split_id;
use crate::mount::mirror::version::FileVersion;
use crate::platform::Host;
use crate::settings::ProjectSettings;
use crate::stamp;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ledger {
    format: u32,
    /// The files that are wholly ours.
    pub(crate) files: BTreeMap<PathBuf, FileRecord>,
    /// The files in which we have a block or hook entries.
    pub(crate) shared: BTreeMap<PathBuf, SharedRecord>,
    /// The folders that go once they are empty.
    pub(super) folders: BTreeSet<PathBuf>,
    /// What tells each project with such files again after it has been moved.
    pub(super) projects: BTreeMap<PathBuf, String>,
}

/// What a file, or our share of one, is there for.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Purpose {
    pub(crate) agents: BTreeSet<String>,
    /// The ids of the parts in it. For a file that parts only need beside them, the ids of their bundles.
    pub(crate) items: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) project: Option<PathBuf>,
    /// Whether it has been handed over to the user. It becomes ours again only if its agent is connected again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_ejected: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FileRecord {
    #[serde(flatten)]
    pub(crate) purpose: Purpose,
    /// The name that its part was given, which it keeps. `None` if it holds no part.
    pub(crate) name: Option<String>,
    /// A digest of all that it was made from, which spares reading the part again.
    pub(crate) inputs: Option<String>,
    /// `None` until it has been written.
    pub(crate) written: Option<FileVersion>,
    /// The hash of what is about to be written. After a kill, that is still ours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) writing: Option<String>,
    /// The library's file that it was made from.
    pub(crate) source: Option<PathBuf>,
    /// Set if it holds that file's text word for word, so that an edit of the text can go back there.
    pub(crate) frame: Option<Frame>,
}

/// What stands around a part's own text in a generated file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Frame {
    /// How many bytes come before the text, and after it.
    before: usize,
    after: usize,
    /// The digests of those bytes, and of the text.
    digest: String,
    pub(crate) text: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SharedRecord {
    #[serde(flatten)]
    pub(crate) purpose: Purpose,
    /// Whether it holds hook entries rather than a block.
    pub(super) is_json: bool,
    pub(crate) made_file: bool,
    /// The keys that were added for our entries.
    pub(super) made_keys: BTreeSet<String>,
    /// The file as it was, if adding an entry changed the spacing around it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) original: Option<String>,
    /// What was put between the user's text and our block.
    pub(super) gap: String,
    /// The digests of the block as we wrote it. There are two while it is being replaced.
    pub(super) blocks: BTreeSet<String>,
}

impl Purpose {
    pub(crate) fn bundles(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|id| split_id(id).0)
    }
}

impl Frame {
    pub(super) fn around(text: &str, whole: &str) -> Option<Self> {
        let before = whole.rfind(text).filter(|_| !text.trim().is_empty())?;
        let (head, tail) = (&whole[..before], &whole[before + text.len()..]);
        Some(Self {
            before,
            after: tail.len(),
            digest: stamp::digest(&[head, tail]),
            text: stamp::digest(&[text]),
        })
    }

    /// The text in an edited file, unless what stands around it was edited too.
    pub(crate) fn text_in<'a>(&self, edited: &'a str) -> Option<&'a str> {
        let (head, rest) = edited.split_at_checked(self.before)?;
        let (text, tail) = rest.split_at_checked(rest.len().checked_sub(self.after)?)?;
        (stamp::digest(&[head, tail]) == self.digest).then_some(text)
    }
}

impl FileRecord {
    /// Whether a file with this hash is as we wrote it.
    pub(crate) fn is_ours(&self, hash: &str) -> bool {
        self.hashes().any(|ours| ours == hash)
    }

    pub(super) fn hashes(&self) -> impl Iterator<Item = &String> {
        self.written.iter().map(|written| &written.hash).chain(&self.writing)
    }
}

impl Ledger {
    fn path(host: &Host, root: &Path) -> PathBuf {
        let name = format!("{}.json", stamp::digest(&[&root.to_string_lossy()]));
        host.settings_file().with_file_name("generated").join(name)
    }

    /// One that is damaged counts as empty: a file is then recognised by being just what we would write.
    pub(crate) fn load(host: &Host, layout: &Layout) -> Result<Self> {
        Self::of_root(host, &layout.root)
    }

    pub(crate) fn of_root(host: &Host, root: &Path) -> Result<Self> {
        let found: Self = record::load(&Self::path(host, root))?.found().unwrap_or_default();
        Ok(Self { format: 0, ..found })
    }

    pub(crate) fn save(&self, host: &Host, layout: &Layout) -> Result<()> {
        self.save_for(host, &layout.root)
    }

    /// It is private, because it may hold a copy of an agent's settings.
    pub(crate) fn save_for(&self, host: &Host, root: &Path) -> Result<()> {
        let path = Self::path(host, root);
        let folder = write::parent(&path);
        delete::temporaries(folder)?;
        if *self == Self::default() {
            return delete::proven(&path, Proof::Within(folder)).and_then(|()| delete::empty_folder(folder));
        }
        let bytes = record::to_bytes(&path, &Self { format: record::FORMAT, ..self.clone() })?;
        write::create_folders(folder)?;
        write::replace_file_if(&path, &mut bytes.as_slice(), Some(0o600), || Ok(()))
    }

    /// The ledger with the files of each project that has been moved at their new paths.
    pub(super) fn following(&self, projects: &BTreeMap<PathBuf, ProjectSettings>) -> Self {
        let mut ledger = self.clone();
        for (old, identity) in self.projects.iter().filter(|(old, _)| !old.is_dir()) {
            let is_it = |(root, project): &(&PathBuf, &ProjectSettings)| {
                *root != old && project.identity.as_ref() == Some(identity)
            };
            let Some((new, _)) = projects.iter().find(is_it) else { continue };
            let moved = |path: PathBuf| {
                path.strip_prefix(old)
                    .map_or(path.clone(), |below| new.components().chain(below.components()).collect())
            };
            let in_files = ledger.files.values_mut().map(|file| &mut file.purpose);
            for purpose in in_files.chain(ledger.shared.values_mut().map(|file| &mut file.purpose)) {
                purpose.project = purpose.project.take().map(moved);
            }
            ledger.files = ledger.files.into_iter().map(|(path, file)| (moved(path), file)).collect();
            ledger.shared = ledger.shared.into_iter().map(|(path, file)| (moved(path), file)).collect();
            ledger.folders = ledger.folders.into_iter().map(moved).collect();
        }
        ledger
    }

    /// Notes the identity of each project that has a file of ours.
    pub(super) fn note_projects(&mut self, projects: &BTreeMap<PathBuf, ProjectSettings>) {
        let roots = self.purposes().filter_map(|purpose| purpose.project.as_ref());
        self.projects =
            roots.filter_map(|root| Some((root.clone(), projects.get(root)?.identity.clone()?))).collect();
    }

    /// Whether a file or entry that was handed over for one of these agents has not been taken back.
    pub(crate) fn has_ejected(&self, agents: &BTreeSet<String>) -> bool {
        self.purposes().any(|purpose| purpose.is_ejected && !purpose.agents.is_disjoint(agents))
    }

    fn purposes(&self) -> impl Iterator<Item = &Purpose> {
        self.files.values().map(|file| &file.purpose).chain(self.shared.values().map(|file| &file.purpose))
    }

    /// Whether Skillkeep has generated this file.
    pub(crate) fn has(&self, file: &Path) -> bool {
        self.files.contains_key(file)
    }

    /// The bundles that a scan must cover for the mounts to be planned, because their parts share a file with
    /// others or are in a project.
    pub(crate) fn bundles_planned_together(&self) -> impl Iterator<Item = &str> {
        let in_projects =
            self.files.values().map(|file| &file.purpose).filter(|purpose| purpose.project.is_some());
        self.shared.values().map(|file| &file.purpose).chain(in_projects).flat_map(Purpose::bundles)
    }
}
