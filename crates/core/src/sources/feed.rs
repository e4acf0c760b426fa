//! The feed of the Eclipse AI Registry: a JSON list of plugins and skills in git repositories, with the
//! content hash of each.

use super::contents::{Candidate, Contents, Files};
use super::kind::SourceKind;
use super::link::Link;
use super::offers::{Offer, OfferedSkill};
use super::tree::Fetched;
use crate::error::{Error, Result};
use crate::formats::catalogue::{self, Entry, EntryKind};

pub(super) struct Feed;

impl SourceKind for Feed {
    fn id(&self) -> &'static str {
        "feed"
    }

    fn list(&self, fetched: &Fetched, contents: &mut Contents) -> Result<bool> {
        let Fetched::Json(json) = fetched else { return Ok(false) };
        let Some(entries) = catalogue::read_feed(json) else { return Ok(false) };
        contents.candidates.extend(entries.iter().map(candidate));
        Ok(true)
    }
}

pub(super) fn candidate(entry: &Entry) -> Candidate {
    let files = match &entry.address {
        Ok(address) => Files::Linked(Box::new(Link {
            is_skill: entry.kind == EntryKind::FeedSkill,
            needs_manifest: entry.kind == EntryKind::FeedPlugin,
            content_hash: entry.content_hash.clone(),
            ..Link::to(address)
        })),
        Err(reason) => Files::Unavailable(Error::refused(reason.clone())),
    };
    let skills = entry.skills.iter().cloned().map(|(name, description)| OfferedSkill {
        name,
        description,
        folder: None,
    });
    let offer = Offer {
        name: entry.id.clone(),
        description: entry.description.clone(),
        version: entry.version.clone(),
        skills: skills.collect(),
        ..Offer::default()
    };
    Candidate::entry(offer, files)
}
