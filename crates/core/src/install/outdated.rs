//! Whether what is installed is still what its source has, and the cache of the last answers.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::prepare;
use super::stages::Staged;
use crate::disk::delete::{self, Proof};
use crate::disk::layout::{AUTO_UPDATE, Layout, PROVENANCE, SKILLS};
use crate::disk::{read, record, write};
use crate::error::{Error, ErrorCode, Failure, Result};
use crate::library::model::Inventory;
use crate::library::provenance::Provenance;
use crate::library::resolve::Item;
use crate::library::{detail, scan};
use crate::sources::fetcher::Fetcher;
use crate::stamp;

/// How one installed bundle or skill compares with its source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct UpdateCheck {
    /// Its id.
    pub id: String,
    /// The answer.
    pub status: UpdateStatus,
    /// The installed version, if it states one.
    pub version: Option<String>,
    /// The source's version, if it states one.
    pub latest_version: Option<String>,
    /// Why it is gone, or could not be checked.
    pub error: Option<Error>,
    /// ISO 8601, in UTC.
    pub checked_at: String,
}

/// The answers to a check for updates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum UpdateStatus {
    /// The source has the same files.
    Current,
    /// The source has other files.
    UpdateAvailable,
    /// The source answered, and no longer has it.
    Gone,
    /// The source could not be asked, or what it has cannot be installed.
    CouldNotCheck,
}

impl UpdateCheck {
    pub(crate) fn failure(&self) -> Option<Failure> {
        Some(Failure { name: self.id.clone(), error: self.error.clone()? })
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct CachedChecks {
    format: u32,
    /// Each with the `updatedAt` of the version that it is about.
    checks: Vec<(String, UpdateCheck)>,
}

/// Fails only when cancelled.
pub(crate) fn check(
    fetcher: &mut Fetcher,
    inventory: &Inventory,
    item: Item,
    own: &Provenance,
) -> Result<UpdateCheck> {
    let tree = fetcher.context.scratch_path()?;
    let latest = prepare::latest(fetcher, item, &tree);
    fetcher.context.progress.check()?;
    let answer = compare(inventory, item, own, latest.as_ref(), &tree);
    delete::if_proven(&tree, Proof::Within(write::parent(&tree))).ok();
    Ok(answer)
}

/// Compares an installed item with `latest`, whose files are at `tree`.
pub(crate) fn compare(
    inventory: &Inventory,
    item: Item,
    own: &Provenance,
    latest: Result<&Staged, &Error>,
    tree: &std::path::Path,
) -> UpdateCheck {
    let definition = if let Item::Bundle(bundle) = item { bundle.definition.as_ref() } else { None };
    let status = match latest {
        Ok(staged) if staged.is_same_as(own, definition) => UpdateStatus::Current,
        Ok(_) => UpdateStatus::UpdateAvailable,
        Err(failure) if failure.code == ErrorCode::NotInSource => UpdateStatus::Gone,
        Err(_) => UpdateStatus::CouldNotCheck,
    };
    let latest_version = latest.ok().and_then(|staged| {
        let found = scan::as_bundle(tree, "latest", staged.definition.as_ref());
        detail::version_of(&found, found.skill("latest").map(Item::Skill).or(found.item("latest"))?)
    });
    UpdateCheck {
        id: item.id().to_owned(),
        status,
        version: detail::version_of(inventory, item),
        latest_version,
        error: latest.err().cloned(),
        checked_at: stamp::iso(jiff::Timestamp::now()),
    }
}

/// Looks for the marker alone, because an idle app must not scan the library to find that there is none.
pub(crate) fn any_updates_itself(layout: &Layout) -> bool {
    let children = |folder: PathBuf| {
        read::entries(&folder).unwrap_or_default().into_iter().map(move |entry| folder.join(entry.name))
    };
    children(layout.plugins()).any(|bundle| match bundle.join(PROVENANCE).exists() {
        true => bundle.join(AUTO_UPDATE).exists(),
        false => children(bundle.join(SKILLS)).any(|skill| skill.join(AUTO_UPDATE).exists()),
    })
}

pub(crate) fn file(layout: &Layout) -> PathBuf {
    layout.cache("updates.json")
}

/// The last answers that are still about what is installed.
pub(crate) fn remembered(layout: &Layout, inventory: &Inventory) -> Vec<UpdateCheck> {
    let cached: CachedChecks =
        record::load(&file(layout)).ok().and_then(record::Loaded::found).unwrap_or_default();
    let is_current =
        |(updated_at, check): &(String, UpdateCheck)| version_at(inventory, &check.id) == Some(updated_at);
    cached.checks.into_iter().filter(is_current).map(|(_, check)| check).collect()
}

pub(crate) fn remember(layout: &Layout, inventory: &Inventory, fresh: &[UpdateCheck]) {
    let older =
        remembered(layout, inventory).into_iter().filter(|old| !fresh.iter().any(|check| check.id == old.id));
    let checks = older
        .chain(fresh.iter().cloned())
        .filter_map(|check| Some((version_at(inventory, &check.id)?.clone(), check)));
    record::save_cache(&file(layout), &CachedChecks { format: record::FORMAT, checks: checks.collect() })
        .unwrap_or_else(|failure| tracing::warn!(%failure, "cannot remember a check for updates"));
}

fn version_at<'a>(inventory: &'a Inventory, id: &str) -> Option<&'a String> {
    Some(&inventory.item(id)?.provenance()?.updated_at)
}
