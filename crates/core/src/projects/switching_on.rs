//! Gives a project what is disabled in the library, without giving it to agents anywhere else.

use std::collections::BTreeMap;

use crate::disk::layout::{DISABLED, PROJECT_ONLY};
use crate::error::Result;
use crate::library::model::split_id;
use crate::plans::Proposal;
use crate::plans::markers::remove_marker;
use crate::words::listed;

/// Each `.disabled` that holds one of these back, its own or its bundle's, becomes a `.project-only`.
pub(crate) fn plan(proposal: &mut Proposal, ids: &[String]) -> Result<()> {
    let switches =
        ids.iter().flat_map(|id| [id.as_str(), split_id(id).0]).filter_map(|id| proposal.inventory.item(id));
    let off = BTreeMap::from_iter(
        switches.filter(|item| item.markers().is_disabled()).map(|item| (item.id(), item)),
    );
    for item in off.values() {
        if !item.markers().has(PROJECT_ONLY) {
            proposal.plan.create_file(&item.markers().place(item.path(), PROJECT_ONLY), "")?;
        }
        remove_marker(&mut proposal.plan, *item, DISABLED)?;
    }
    proposal.notes.extend((!off.is_empty()).then(|| {
        format!(
            "what was disabled is now on, but only in the projects that use it: {}",
            listed(&Vec::from_iter(off.keys()))
        )
    }));
    Ok(())
}
