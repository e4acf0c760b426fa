//! The ids that a rename or a move changes.

use std::collections::BTreeMap;

/// Each new id by the old one. What is inside a renamed item is renamed with it.
#[derive(Debug, Default)]
pub(crate) struct NewIds {
    moved: BTreeMap<String, String>,
    renamed: Option<(String, String)>,
}

impl NewIds {
    pub(crate) fn of_moves(moved: BTreeMap<String, String>) -> Self {
        Self { moved, renamed: None }
    }

    pub(crate) fn of_rename(old: &str, new: &str) -> Self {
        Self { renamed: Some((old.to_owned(), new.to_owned())), ..Self::default() }
    }

    /// The id that this one becomes, which may be the same.
    pub(crate) fn of(&self, id: &str) -> String {
        let renamed = self.renamed.as_ref().and_then(|(old, new)| {
            let rest = id.strip_prefix(old).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some(format!("{new}{rest}"))
        });
        renamed.or_else(|| self.moved.get(id).cloned()).unwrap_or_else(|| id.to_owned())
    }

    /// The old and new ids of the skills that go to another bundle.
    pub(crate) fn moves(&self) -> impl Iterator<Item = (&String, &String)> {
        self.moved.iter()
    }
}
