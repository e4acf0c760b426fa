//! `skillkeep-accepted.json`: the findings that the user has read and accepted, each for one version of its file.
//!
//! Only the file at the top of what is checked counts, so a bundle cannot bring one that speaks for it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::disk::layout::ACCEPTED_FINDINGS;
use crate::disk::record::{self, Loaded};
use crate::disk::{digest, read, text};
use crate::error::{Error, ErrorCode, Result};
use crate::library::findings::Finding;
use crate::plans::Proposal;
use crate::stamp;
use crate::words::counted;

/// A finding that does not count, because the user has accepted it and its file has not changed since.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct AcceptedFinding {
    /// The finding.
    #[serde(flatten)]
    pub finding: Finding,
    /// Why the user accepted it.
    pub reason: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Accepted {
    format: u32,
    accepted: Vec<Entry>,
    /// What a later release has added.
    #[serde(flatten)]
    other: Map<String, Value>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    id: String,
    rule: String,
    path: String,
    /// The digest of the file that was accepted.
    content: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

impl Accepted {
    pub(crate) fn load(root: &Path) -> Result<Self> {
        let path = root.join(ACCEPTED_FINDINGS);
        match record::load(&path)? {
            Loaded::Found(accepted) => Ok(accepted),
            Loaded::Missing => Ok(Self::default()),
            Loaded::Corrupt(reason) => {
                Err(Error::new(ErrorCode::Config, format!("`{}`: {reason}", path.display()))
                    .with_help("correct the file, or delete it and accept the findings again"))
            }
        }
    }

    /// The findings that count, and those that do not.
    pub(super) fn split(&self, root: &Path, findings: Vec<Finding>) -> (Vec<Finding>, Vec<AcceptedFinding>) {
        let entries: HashMap<&String, &Entry> =
            self.accepted.iter().map(|entry| (&entry.id, entry)).collect();
        let (mut counting, mut accepted, mut contents) = (Vec::new(), Vec::new(), Contents::of(root));
        for finding in findings {
            match entries.get(&finding.id).filter(|entry| contents.at(&finding.path) == Some(&entry.content))
            {
                Some(entry) => accepted.push(AcceptedFinding { finding, reason: entry.reason.clone() }),
                None => counting.push(finding),
            }
        }
        (counting, accepted)
    }

    /// Plans to accept those of the present findings that have these ids.
    pub(crate) fn plan_accepting(
        mut self,
        proposal: &mut Proposal,
        root: &Path,
        present: &[&Finding],
        ids: &[&str],
        reason: Option<&str>,
    ) -> Result<()> {
        let (mut contents, reason) =
            (Contents::of(root), reason.map(str::trim).filter(|reason| !reason.is_empty()));
        for id in ids {
            let finding = present.iter().find(|finding| finding.id == *id).ok_or_else(|| {
                Error::new(ErrorCode::UnknownId, format!("there is no finding with the id `{id}`")).with_help(
                    "check again with the same folder and options; an id changes when its line does",
                )
            })?;
            let content = contents.at(&finding.path).cloned().ok_or_else(|| {
                Error::state(format!("`{}` cannot be read, so its content cannot be accepted", finding.path))
            })?;
            let earlier = self.accepted.extract_if(.., |entry| entry.id == *id).last();
            let (earlier_reason, other) =
                earlier.map(|entry| (entry.reason, entry.other)).unwrap_or_default();
            self.accepted.push(Entry {
                id: finding.id.clone(),
                rule: finding.rule.clone(),
                path: finding.path.clone(),
                content,
                reason: reason.map(str::to_owned).or(earlier_reason),
                other,
            });
        }
        proposal.summary = format!("Accepted {}", counted(ids.len(), "finding"));
        self.plan_saving(proposal, root)
    }

    /// Plans to take acceptances back, also those whose finding is gone.
    pub(crate) fn plan_revoking(mut self, proposal: &mut Proposal, root: &Path, ids: &[&str]) -> Result<()> {
        if let Some(id) = ids.iter().find(|id| !self.accepted.iter().any(|entry| entry.id == **id)) {
            return Err(Error::new(
                ErrorCode::UnknownId,
                format!("no finding with the id `{id}` has been accepted"),
            )
            .with_help("add --accepted to `skillkeep check` to list those that have"));
        }
        self.accepted.retain(|entry| !ids.contains(&entry.id.as_str()));
        proposal.summary = format!("Took back the acceptance of {}", counted(ids.len(), "finding"));
        self.plan_saving(proposal, root)
    }

    fn plan_saving(mut self, proposal: &mut Proposal, root: &Path) -> Result<()> {
        let (path, plan) = (root.join(ACCEPTED_FINDINGS), &mut proposal.plan);
        if path.is_symlink() {
            return Err(Error::state(format!(
                "`{}` is a link, so Skillkeep does not write to it",
                path.display()
            ))
            .with_help("replace the link with the file that it points to"));
        }
        self.format = record::FORMAT;
        self.accepted.sort_by(|a, b| (&a.path, &a.id).cmp(&(&b.path, &b.id)));
        let bytes = record::to_bytes(&path, &self)?;
        match plan.exists(&path) {
            false => plan.create_file(&path, bytes),
            true if self.accepted.is_empty() && self.other.is_empty() => plan.remove_file(&path),
            true if plan.content(&path)? == bytes => Ok(()),
            true => plan.edit_file(&path, bytes),
        }
    }
}

/// The digests of files, each worked out once.
struct Contents<'a> {
    root: &'a Path,
    known: HashMap<PathBuf, Option<String>>,
}

impl<'a> Contents<'a> {
    fn of(root: &'a Path) -> Self {
        Self { root, known: HashMap::new() }
    }

    fn at(&mut self, below: &str) -> Option<&String> {
        // The checked folder holds the acceptances themselves, and a missing file has no content to go by.
        let is_unbound = |path: &Path| below == "." || !path.exists();
        let digest = |path: &PathBuf| if is_unbound(path) { Some(String::new()) } else { digest_of(path) };
        self.known.entry(self.root.join(below)).or_insert_with_key(digest).as_ref()
    }
}

/// Text has the same digest with any line ends, so that an acceptance holds in every checkout.
pub(super) fn digest_of(path: &Path) -> Option<String> {
    if !path.is_file() {
        return digest::of(path).ok();
    }
    match read::bytes(path, read::FILE_LIMIT).map(|bytes| text::decode(&bytes)) {
        Ok(decoded) if !decoded.is_malformed && !decoded.text.contains('\0') => {
            Some(stamp::sha256(decoded.text.replace("\r\n", "\n").as_bytes()))
        }
        _ => {
            let mut hasher = Sha256::new();
            read::in_pieces(path, |piece| hasher.update(piece)).ok()?;
            Some(hex::encode(hasher.finalize()))
        }
    }
}
