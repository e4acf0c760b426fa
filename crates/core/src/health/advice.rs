//! The one thing that is most worth doing about a library.

use super::budget::Budget;
use super::overlaps;
use super::score::is_live;
use crate::library::findings::{Finding, Risk, Severity};
use crate::library::model::Inventory;
use crate::words::{counted, listed};

/// What can do harm comes first, then what costs many skills, then what costs one.
pub(crate) fn of_library(
    inventory: &Inventory,
    findings: &[Finding],
    budget: &Budget,
    waiting: usize,
    blocked: &[&str],
) -> String {
    let live = || findings.iter().filter(|finding| is_live(inventory, finding));
    let owner = |finding: &Finding| finding.skill.clone().or(finding.bundle.clone());
    let about = |finding: &Finding, task: &str| match owner(finding) {
        Some(id) => format!("{task} in `{id}`; run `skillkeep health {id}` to see it"),
        None => format!("{task} in `{}`; run `skillkeep check` to see it", finding.path),
    };
    let errors = || live().filter(|finding| finding.severity == Severity::Error);
    if let Some(risk) = errors().find(|finding| finding.risk == Some(Risk::High)) {
        about(risk, "Look at the high risk")
    } else if let Some((_, overrun)) = budget.worst_overrun() {
        format!("Trim your skills, because {overrun}; run `skillkeep trim` to see how")
    } else if let Some(error) = errors().next() {
        about(error, "Fix the error")
    } else if let Some(id) = blocked.first() {
        format!(
            "Resolve the conflict that keeps {} from an agent; run `skillkeep show {id}` to see it",
            listed(blocked)
        )
    } else if waiting > 0 {
        format!(
            "Deal with {} left waiting for over a week; run `skillkeep todos` to start",
            counted(waiting, "item")
        )
    } else if let Some(risk) =
        live().find(|finding| finding.risk.is_some() && finding.severity == Severity::Warning)
    {
        about(risk, "Look at the medium risk")
    } else if let Some([one, other]) = overlaps::first_copy(inventory) {
        format!(
            "Switch off `{one}` or `{other}`, which are the same skill; run `skillkeep overlaps` to see them"
        )
    } else {
        "Nothing needs doing".to_owned()
    }
}
