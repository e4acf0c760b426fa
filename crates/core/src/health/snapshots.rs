//! `runtime/health/`: one file for each time that the result changed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::disk::delete::{self, Proof};
use crate::disk::layout::Layout;
use crate::disk::lock::WriteLock;
use crate::disk::{read, record};
use crate::error::Result;

const KEPT: usize = 200;
const METRICS: [&str; 7] = ["score", "errors", "warnings", "risks", "dependencies", "waiting", "listing"];

/// The library's health at one time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct HealthSnapshot {
    pub(crate) format: u32,
    /// ISO 8601, in UTC.
    pub timestamp: String,
    /// The library's git commit, if it is in a repository.
    pub commit: Option<String>,
    /// The score then.
    pub score: u32,
    /// Each metric by name.
    pub metrics: BTreeMap<String, u32>,
}

/// How one metric has moved since the snapshot before.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Delta {
    /// Its name.
    pub metric: String,
    /// What it is now.
    pub value: u32,
    /// What it was, if there is an earlier snapshot.
    pub previous: Option<u32>,
    /// Whether it got better or worse.
    pub trend: Trend,
}

/// Which way a metric is going.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Trend {
    /// For the better.
    Improving,
    /// It has not moved.
    Stable,
    /// For the worse.
    Degrading,
}

pub(crate) fn folder(layout: &Layout) -> PathBuf {
    layout.runtime().join("health")
}

fn files(layout: &Layout) -> Vec<(u64, PathBuf)> {
    let numbered = |entry: read::Entry| {
        Some((entry.name.strip_suffix(".json")?.parse().ok()?, folder(layout).join(&entry.name)))
    };
    read::entries(&folder(layout)).unwrap_or_default().into_iter().filter_map(numbered).collect()
}

/// The oldest first. One that cannot be read is passed over.
pub(crate) fn all(layout: &Layout) -> impl DoubleEndedIterator<Item = HealthSnapshot> {
    files(layout).into_iter().filter_map(|(_, path)| record::load(&path).ok()?.found())
}

pub(crate) fn add(lock: &WriteLock, snapshot: &HealthSnapshot) -> Result<()> {
    let files = files(&lock.layout);
    let number = files.last().map_or(1, |(number, _)| number + 1);
    record::save_cache(&folder(&lock.layout).join(format!("{number:08}.json")), snapshot)?;
    files
        .iter()
        .rev()
        .skip(KEPT - 1)
        .try_for_each(|(_, old)| delete::proven(old, Proof::Within(&folder(&lock.layout))))
}

/// The last snapshot against the one before it.
pub(crate) fn deltas(history: &[HealthSnapshot]) -> Vec<Delta> {
    let value = |back: usize, metric: &str| history.iter().nth_back(back)?.metrics.get(metric).copied();
    let delta = |metric: &str| {
        let (now, previous) = (value(0, metric)?, value(1, metric));
        let trend = match previous.filter(|previous| *previous != now) {
            None => Trend::Stable,
            Some(previous) if (now > previous) == (metric == "score") => Trend::Improving,
            Some(_) => Trend::Degrading,
        };
        Some(Delta { metric: metric.to_owned(), value: now, previous, trend })
    };
    METRICS.into_iter().filter_map(delta).collect()
}
