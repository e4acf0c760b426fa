//! The one registry of rules. `docs/reference/rules.md` is generated from it.

mod files;
mod library;
mod machine;
mod manifests;
mod policy_components;
mod policy_content;
mod risks;
mod skills;

pub(super) use self::risks::scan::scan;
use super::rule::Rule;

impl Rule {
    /// Every rule, by group.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        [
            skills::RULES,
            manifests::RULES,
            files::RULES,
            library::RULES,
            machine::RULES,
            risks::rules::RULES,
            policy_content::RULES,
            policy_components::RULES,
        ]
        .into_iter()
        .flatten()
    }
}
