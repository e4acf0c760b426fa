//! How much of a plugin an install takes, given what the user has named and what they have of it already.

use serde::de::IgnoredAny;

use crate::error::Result;
use crate::library::model::Inventory;
use crate::library::provenance::{self, Provenance, Receipt};
use crate::sources::address::is_same_place;
use crate::sources::package::{Extent, Package};

/// The record of the bundle that is an earlier install of this package.
pub(crate) fn earlier(inventory: &Inventory, package: &Package) -> Option<Receipt<IgnoredAny>> {
    let is_it = |own: &Provenance| {
        own.names().any(|name| name == package.name || package.former_names.iter().any(|it| it == name))
            && is_same_place(&own.source.location, &package.origin.location)
    };
    let bundle = inventory.bundles.iter().find(|bundle| bundle.provenance.as_deref().is_some_and(is_it))?;
    provenance::load_without_files(&bundle.path).ok()?
}

/// What is named is added to what is installed. A bundle that is installed whole stays whole.
pub(crate) fn packages(
    inventory: &Inventory,
    mut package: Package,
    named: &[String],
) -> Result<Vec<Package>> {
    if package.cut.is_skill || package.cut.is_part {
        return Ok(vec![package]);
    }
    let installed = earlier(inventory, &package).map(|receipt| {
        let extent = Extent::of(receipt.choice.as_ref());
        (package.name, package.earlier) =
            (receipt.provenance.plugin_id, receipt.choice.unwrap_or_default().offered);
        extent
    });
    if named.is_empty() {
        return Ok(vec![if installed == Some(Extent::Whole) { package } else { package.without_bulk()? }]);
    }
    // A command, subagent or rule becomes a bundle of its own, unless it can join others of its plugin.
    if !matches!(installed, Some(Extent::Only(_)))
        && let Some(parts) = package.lone_parts(named)?
    {
        return Ok(parts);
    }
    let extent = installed.unwrap_or(Extent::Only([].into()));
    Ok(vec![Package { extent, named: named.to_vec(), ..package }])
}
