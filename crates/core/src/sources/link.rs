//! An entry of a list whose files are in another source.

use serde_json::Value;

use crate::formats::catalogue::Address;

/// The other source that a list's entry points at, and what the list says will be found there.
#[derive(Debug, Clone, Default)]
pub(super) struct Link {
    /// An address of any kind.
    pub(super) address: String,
    /// Whether the list says that the address is a git repository.
    pub(super) is_repository: bool,
    pub(super) reference: Option<String>,
    pub(super) path: Option<String>,
    pub(super) is_skill: bool,
    pub(super) needs_manifest: bool,
    /// Replaces the plugin's manifest if it has none, or adds to it.
    pub(super) definition: Option<Value>,
    /// If one of these three differs from what is fetched, the user has to decide.
    pub(super) commit: Option<String>,
    pub(super) sha256: Option<String>,
    pub(super) content_hash: Option<String>,
}

impl Link {
    pub(super) fn to(address: &Address) -> Self {
        match address.clone() {
            Address::Git { url, path, reference, sha } => {
                Self { address: url, is_repository: true, reference, path, commit: sha, ..Self::default() }
            }
            Address::Archive { url, sha256 } => Self { address: url, sha256, ..Self::default() },
            Address::Npm(package) => Self { address: package.to_string(), ..Self::default() },
            Address::Site { index, skill } => Self { address: index, path: Some(skill), ..Self::default() },
            // A path means nothing outside the list's own folder, so this link cannot be followed.
            Address::Path(_) => Self::default(),
        }
    }
}
