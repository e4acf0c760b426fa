//! Which commit of the remote the library last agreed with. That is the base of the next merge.
//!
//! A base that is too new would turn what the library never had into a deletion. So it is recorded in
//! `plugins/`, where a backup keeps it together with the files. One that is too old or missing can only raise
//! a needless clash.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::repository::Repository;
use crate::disk::layout::{Layout, SENT, SYNCED};
use crate::disk::plan::Plan;
use crate::disk::record;
use crate::error::Result;

/// How many syncs can be undone before their pushes are forgotten.
const MOST_REMEMBERED: usize = 10;

/// `plugins/.synced`. A step writes it, so a kill or an undo takes it back together with what arrived.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Synced {
    pub(super) format: u32,
    /// It is empty before the first sync.
    pub(super) at: String,
    /// `None` if the remote was empty.
    pub(super) commit: Option<String>,
    /// The links and huge files that stayed on this machine, and so hid what the commit has in their place.
    pub(super) left_out: BTreeSet<String>,
    /// The same for the files that a `.gitignore` named.
    pub(super) ignored: BTreeSet<String>,
}

/// `plugins/.sent`. It changes after the operation, since a push cannot be undone.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Sent {
    format: u32,
    /// By the `at` of a marker: a commit that the library may have agreed with since, and one that it surely has.
    since: BTreeMap<String, [Option<String>; 2]>,
}

pub(super) struct Base {
    pub(super) commit: Option<String>,
    /// The remote no longer has the history that the library knew.
    pub(super) is_rewritten: bool,
}

impl Synced {
    pub(super) fn load(layout: &Layout) -> Result<Self> {
        Ok(record::load(&layout.absolute(SYNCED))?.found().unwrap_or_default())
    }

    pub(super) fn plan(&self, plan: &mut Plan) -> Result<()> {
        let file = plan.layout.absolute(SYNCED);
        let bytes = record::to_bytes(&file, self)?;
        if plan.exists(&file) { plan.edit_file(&file, bytes) } else { plan.create_file(&file, bytes) }
    }

    pub(super) fn base(&self, repository: &Repository, layout: &Layout, tip: Option<&str>) -> Result<Base> {
        let [perhaps, surely] = Sent::load(layout)?.since.remove(&self.at).unwrap_or_default();
        let in_common = |commit: &Option<String>| {
            commit
                .as_ref()
                .zip(tip)
                .map(|(commit, tip)| repository.common(commit, tip))
                .transpose()
                .map(Option::flatten)
        };
        if perhaps.is_some() && in_common(&perhaps)? == perhaps {
            return Ok(Base { commit: perhaps, is_rewritten: false });
        }
        let known = surely.or(self.commit.clone());
        let commit = in_common(&known)?;
        Ok(Base { is_rewritten: commit != known, commit })
    }

    pub(super) fn note(&self, layout: &Layout, perhaps: Option<&str>, surely: Option<&str>) -> Result<()> {
        let before = Sent::load(layout)?;
        let mut sent = Sent { format: record::FORMAT, ..before.clone() };
        sent.since.insert(self.at.clone(), [perhaps, surely].map(|commit| commit.map(str::to_owned)));
        if sent.since.len() > MOST_REMEMBERED {
            sent.since.pop_first();
        }
        if sent == before { Ok(()) } else { record::save(&layout.absolute(SENT), &sent) }
    }
}

impl Sent {
    fn load(layout: &Layout) -> Result<Self> {
        Ok(record::load(&layout.absolute(SENT))?.found().unwrap_or_default())
    }
}
