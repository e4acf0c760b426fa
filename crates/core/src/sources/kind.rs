//! What a kind of source has to provide.

use super::address::Source;
use super::contents::Contents;
use super::context::FetchContext;
use super::link::Link;
use super::tree::Fetched;
use crate::error::Result;
use crate::platform::Host;

/// One kind of source.
///
/// A kind with addresses of its own implements `parse` and `fetch`. A kind that is a list of plugins, and
/// is recognised by its content, implements `list`. A kind may be both.
///
/// Updates need no method: an install records the [`Source`] as text, and an update parses and fetches that
/// again. A repair or a sync does the same, with the recorded commit as the reference if there is one.
pub(super) trait SourceKind {
    /// The value of [`Source::kind`] for its sources. It is never stored.
    fn id(&self) -> &'static str;

    /// The source that `address` means, or `None` if the address is of another kind. The source's
    /// `location` is shown and recorded, so it must hold no secret and must parse to the same source.
    fn parse(&self, _address: &str, _host: &Host) -> Result<Option<Source>> {
        Ok(None)
    }

    /// Gets a source's files. Whatever comes from elsewhere is written by [`FetchContext::write_tree`],
    /// which checks every name and enforces the limits.
    fn fetch(&self, source: &Source, _context: &mut FetchContext) -> Result<Fetched> {
        Err(source.not_installable())
    }

    /// Adds what there is to install to `contents`, and returns true, if this kind can read what was
    /// fetched. Every kind is asked, whichever of them did the fetching.
    fn list(&self, _fetched: &Fetched, _contents: &mut Contents) -> Result<bool> {
        Ok(false)
    }

    /// The source to fetch when a reference such as `#v2` is given, or `None` if this one has no versions.
    fn versioned(&self, _source: &Source) -> Option<Source> {
        None
    }

    /// The source to fetch when it is a list's entry, and not the user, that names this one.
    fn linked(&self, source: Source, _link: &Link) -> Result<Source> {
        Ok(source)
    }

    /// What to call a plugin from this source that has no name of its own.
    fn name(&self, source: &Source) -> String {
        source.name_from(&source.location).0
    }
}
