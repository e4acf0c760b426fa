//! A scan of only some bundles of a large library. It has a type of its own, because what is missing from it
//! has not been removed.

use std::sync::Arc;

use super::model::Inventory;
use super::outline::Scope;

/// The bundles of one scope, as they are on the disk.
#[derive(Debug)]
pub(crate) struct PartialScan {
    pub(crate) inventory: Inventory,
    pub(crate) scope: Scope,
}

/// For code that works with either kind.
#[derive(Debug, Clone)]
pub(crate) enum Scan {
    Whole(Arc<Inventory>),
    Partial(Arc<PartialScan>),
}

impl Scan {
    pub(crate) fn inventory(&self) -> &Inventory {
        match self {
            Self::Whole(inventory) => inventory,
            Self::Partial(part) => &part.inventory,
        }
    }

    pub(crate) fn whole(&self) -> Option<&Inventory> {
        if let Self::Whole(inventory) = self { Some(inventory) } else { None }
    }

    pub(crate) fn partial(&self) -> Option<&PartialScan> {
        if let Self::Partial(part) = self { Some(part) } else { None }
    }

    /// The same bundles with other contents, for a dry run.
    pub(crate) fn replaced_by(&self, inventory: Inventory) -> Self {
        match self {
            Self::Whole(_) => Self::Whole(Arc::new(inventory)),
            Self::Partial(part) => {
                Self::Partial(Arc::new(PartialScan { inventory, scope: part.scope.clone() }))
            }
        }
    }
}

/// Whether this bundle would be in the scan if it existed. `None` stands for a scan of the whole library.
pub(crate) fn covers(part: Option<&PartialScan>, bundle: &str) -> bool {
    part.is_none_or(|part| part.scope.bundles.contains(bundle))
}
