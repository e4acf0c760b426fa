//! Which commit of the remote the library last agreed with. That is the base of the next merge.
//!
//! A marker in the library names the commit that last brought changes. It is written by a step, so a kill or
//! an undo takes it back together with the files. What has been sent since is noted in `runtime/`. Without
//! either, the base is older or missing, which can raise a needless clash but deletes nothing.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::repository::Repository;
use crate::disk::layout::{Layout, SYNCED};
use crate::disk::plan::Plan;
use crate::disk::{record, text};
use crate::error::Result;
use crate::stamp;

/// `runtime/remote/state.json`
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SyncRecord {
    format: u32,
    /// By the marker's text: later commits that the library has, the newest first. One may never have been taken.
    since: BTreeMap<String, Vec<String>>,
    pub(crate) synced_at: Option<String>,
    /// Why the last sync did not finish.
    pub(crate) problem: Option<String>,
}

pub(super) struct Base {
    pub(super) commit: Option<String>,
    /// The remote no longer has the history that the library knew.
    pub(super) is_rewritten: bool,
}

pub(crate) fn folder(layout: &Layout) -> PathBuf {
    layout.runtime().join("remote")
}

/// The time, and then the commit unless the remote was empty.
pub(super) fn marker(layout: &Layout) -> Option<String> {
    text::read(&layout.absolute(SYNCED)).ok()
}

/// Returns the marker's new text.
pub(super) fn plan_marker(plan: &mut Plan, commit: Option<&str>, now: jiff::Timestamp) -> Result<String> {
    let (file, text) =
        (plan.layout.absolute(SYNCED), format!("{} {}\n", stamp::iso(now), commit.unwrap_or("")));
    match plan.exists(&file) {
        true => plan.edit_file(&file, text.clone().into_bytes()),
        false => plan.create_file(&file, text.as_str()),
    }
    .map(|()| text)
}

impl SyncRecord {
    pub(crate) fn load(layout: &Layout) -> Result<Self> {
        Ok(record::load(&folder(layout).join("state.json"))?.found().unwrap_or_default())
    }

    pub(crate) fn update(layout: &Layout, change: impl FnOnce(&mut Self)) -> Result<()> {
        let mut own = Self { format: record::FORMAT, ..Self::load(layout)? };
        change(&mut own);
        record::save(&folder(layout).join("state.json"), &own)
    }

    pub(super) fn base(
        &self,
        repository: &Repository,
        marker: Option<&str>,
        tip: Option<&str>,
    ) -> Result<Base> {
        let later =
            marker.and_then(|marker| self.since.get(marker)).into_iter().flatten().map(String::as_str);
        let known = Vec::from_iter(later.chain(marker.and_then(|text| text.split_whitespace().nth(1))));
        // Only the newest can be one whose push failed, so a history without the next has been rewritten.
        for (place, commit) in known.iter().enumerate() {
            let common = tip.map(|tip| repository.common(commit, tip)).transpose()?.flatten();
            if common.as_deref() == Some(commit) || (place > 0 && common.is_some()) {
                return Ok(Base {
                    is_rewritten: common.as_deref() != Some(commit) || place > 1,
                    commit: common,
                });
            }
        }
        Ok(Base { commit: None, is_rewritten: known.len() > 1 || (tip.is_some() && !known.is_empty()) })
    }

    /// Keeps what an undo of the latest few syncs needs.
    pub(super) fn note(&mut self, marker: &str, commits: Vec<String>) {
        self.since.insert(marker.to_owned(), commits);
        while self.since.len() > 10 {
            self.since.pop_first();
        }
    }
}
