//! `.registry.json`: where an installed folder came from, and the only proof that it is ours to update.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::choice::{self, Choice};
use crate::disk::layout::PROVENANCE;
use crate::disk::record::{self, Loaded};
use crate::error::{Error, Result};

/// What Skillkeep recorded when it installed a bundle or a lone skill.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Provenance {
    /// Its id in a feed, else its name.
    pub plugin_id: String,
    /// The Eclipse AI Registry's content hash, as Skillkeep computed it.
    pub content_hash: Option<String>,
    /// The prefix that distinguishes its skills from others of the same name. It never changes.
    pub qualifier: String,
    /// ISO 8601, in UTC.
    pub installed_at: String,
    /// When this version was put in place.
    pub updated_at: String,
    /// Where it came from.
    pub source: Origin,
    /// Skillkeep's tree hash of the source's files.
    pub tree_hash: String,
    /// If this system has copies in place of the source's links, the tree hash that other systems get.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) hash_with_links: Option<String>,
    /// Whether it matched the expected hashes.
    pub verification: Verdict,
    /// Whether a project's lock chose this version, so that a sync may replace it.
    #[serde(default)]
    pub synced: bool,
}

/// Where something is fetched from. Each place is written as `skillkeep stage` takes it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Origin {
    /// The source that the user named.
    pub location: String,
    /// The entry that was chosen, if the source is a list or has several plugins. For a part that was
    /// installed without its plugin, `#` and the part's id in the plugin follow.
    pub entry: Option<String>,
    /// Where that entry pointed, if it pointed to another source.
    pub fetched_from: Option<String>,
    /// The commit, if it came from git.
    pub commit: Option<String>,
}

/// Whether files match the hashes that their source, or the user, gave for them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// At least one hash was given, and all of them match.
    Verified,
    /// No hash was given.
    #[serde(rename = "none")]
    Unchecked,
    /// At least one hash does not match.
    Mismatch,
}

/// One expected hash or commit, and the value that was found.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Check {
    /// `contentHash`, `treeHash`, `sha256` or `commit`.
    pub of: String,
    /// The expected value.
    pub expected: String,
    /// The actual value.
    pub actual: String,
}

impl Check {
    /// Whether the actual value is the expected one.
    pub fn holds(&self) -> bool {
        self.expected.eq_ignore_ascii_case(&self.actual)
    }
}

/// The whole file. A scan reads it without `files`, which is most of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Receipt<Files = Listing> {
    pub(crate) format: u32,
    #[serde(flatten)]
    pub(crate) provenance: Provenance,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) accepted_mismatch: Vec<Check>,
    /// What a marketplace's entry says of the plugin, kept here so that its files stay as they came.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) definition: Option<Value>,
    /// All of it is installed although only some skills were wanted, so those that an update adds arrive disabled.
    #[serde(default)]
    pub(crate) partly_chosen: bool,
    /// What was chosen of the plugin, if the rest was not installed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) choice: Option<Choice>,
    /// Where it was in its source before that moved it. A project's lock may still say so.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) moved_from: Vec<String>,
    /// `files` is what an import found, which need not be what the source had.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) imported: bool,
    /// `files` is what the source had when the folder was adopted, which the user has never reviewed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) adopted: bool,
    /// The folders of skills, and the files of parts, that the user uninstalled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) left_out: Vec<String>,
    /// Only ever compared with what is found on disk. No path in it is opened.
    pub(crate) files: Files,
}

impl Provenance {
    /// The tree hash that is the same on every system, as a project's lock needs it.
    pub(crate) fn shared_hash(&self) -> &String {
        self.hash_with_links.as_ref().unwrap_or(&self.tree_hash)
    }

    /// What its source calls it. That is two names once a marketplace has renamed it.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let entry = self.source.entry.as_deref().filter(|entry| *entry != self.plugin_id);
        [self.plugin_id.as_str()].into_iter().chain(entry)
    }
}

impl<Files> Receipt<Files> {
    pub(crate) fn version(&self) -> &str {
        let source_hash = self.choice.as_ref().and_then(|choice| choice.source_hash.as_ref());
        choice::version(self.provenance.source.commit.as_ref(), source_hash, &self.provenance.tree_hash)
    }
}

/// `None` if there is no marker, or only another tool's.
fn load_as<Files: DeserializeOwned>(folder: &Path) -> Result<Option<Receipt<Files>>> {
    let path = folder.join(PROVENANCE);
    match record::load(&path)? {
        Loaded::Found(receipt) => Ok(Some(receipt)),
        Loaded::Missing => Ok(None),
        Loaded::Corrupt(_)
            if record::load::<Value>(&path)?.found().is_some_and(|json| json.get("treeHash").is_none()) =>
        {
            Ok(None)
        }
        Loaded::Corrupt(reason) => Err(Error::state(format!(
            "`{}` cannot be understood, so the folder is not updated: {reason}",
            path.display()
        ))
        .with_help("run `skillkeep adopt` to write the file again")),
    }
}

pub(crate) fn load(folder: &Path) -> Result<Option<Receipt>> {
    load_as(folder)
}

/// The record of what has this id and is known to be installed.
pub(crate) fn of_installed(id: &str, folder: &Path) -> Result<Receipt> {
    load(folder)?.ok_or_else(|| {
        Error::state(format!("`{id}` has lost its `.registry.json`, which records its source"))
    })
}

pub(crate) fn load_without_files(folder: &Path) -> Result<Option<Receipt<IgnoredAny>>> {
    load_as(folder)
}

/// Files and links by their path, in the byte order that the tree hash takes them in.
pub(crate) type Listing = BTreeMap<String, FileHash>;

/// Written as the kind's letter, a colon and the digest in hex.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct FileHash {
    pub(crate) kind: FileKind,
    pub(crate) digest: [u8; 32],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum FileKind {
    Plain = b'f',
    Executable = b'x',
    Link = b'l',
}

impl FileHash {
    /// For a file whose original is not known. Nothing matches it.
    pub(crate) const UNKNOWN: Self = Self { kind: FileKind::Plain, digest: [0; 32] };

    pub(crate) fn new(kind: FileKind, content: Sha256) -> Self {
        Self { kind, digest: content.finalize().into() }
    }

    pub(crate) fn is_of(&self, content: &[u8]) -> bool {
        Sha256::digest(content)[..] == self.digest
    }

    /// Equal, as far as this system can tell: Windows keeps no execute bit.
    pub(crate) fn matches(&self, other: &Self) -> bool {
        let is_link = |file: &Self| file.kind == FileKind::Link;
        self.digest == other.digest
            && if crate::platform::HAS_MODES {
                self.kind == other.kind
            } else {
                is_link(self) == is_link(other)
            }
    }
}

impl From<FileHash> for String {
    fn from(file: FileHash) -> Self {
        format!("{}:{}", char::from(file.kind as u8), hex::encode(file.digest))
    }
}

impl TryFrom<String> for FileHash {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parse = || {
            let (letter, hex) = text.split_once(':').filter(|(_, hex)| hex.len() == 64)?;
            let kind = [FileKind::Plain, FileKind::Executable, FileKind::Link]
                .into_iter()
                .find(|kind| letter.as_bytes() == [*kind as u8])?;
            let mut digest = [0; 32];
            for (position, byte) in digest.iter_mut().enumerate() {
                *byte = u8::from_str_radix(hex.get(position * 2..position * 2 + 2)?, 16).ok()?;
            }
            Some(Self { kind, digest })
        };
        parse().ok_or_else(|| format!("`{text}` is not a file's hash"))
    }
}
