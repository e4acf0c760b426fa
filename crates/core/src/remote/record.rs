//! How the last sync went.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::disk::layout::Layout;
use crate::disk::record;
use crate::error::Result;

/// `runtime/remote/state.json`
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SyncRecord {
    format: u32,
    pub(crate) synced_at: Option<String>,
    /// Why the last sync did not finish.
    pub(crate) problem: Option<String>,
}

pub(crate) fn folder(layout: &Layout) -> PathBuf {
    layout.runtime().join("remote")
}

impl SyncRecord {
    pub(crate) fn load(layout: &Layout) -> Result<Self> {
        Ok(record::load(&folder(layout).join("state.json"))?.found().unwrap_or_default())
    }

    pub(crate) fn save(layout: &Layout, problem: Option<String>) -> Result<()> {
        let now = problem.is_none().then(|| crate::stamp::iso(jiff::Timestamp::now()));
        let own = Self { format: record::FORMAT, synced_at: now.or(Self::load(layout)?.synced_at), problem };
        record::save(&folder(layout).join("state.json"), &own)
    }
}
