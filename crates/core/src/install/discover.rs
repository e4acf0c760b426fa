//! The sources that the user follows, and searching what they last held. Only a refresh fetches.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::outdated::{UpdateCheck, UpdateStatus};
use crate::disk::layout::Layout;
use crate::disk::record;
use crate::error::{Error, Result};
use crate::library::model::Inventory;
use crate::platform::Host;
use crate::sources;
use crate::sources::address::{address_and_path, is_same_place};
use crate::sources::directory::DirectorySkill;
use crate::sources::offers::Offer;
use crate::stamp;
use crate::words::count;

/// Well-known sources: an address, a tab and a description on each line.
const SUGGESTED: &str = include_str!("suggested_sources.tsv");

/// A place to find plugins and skills.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct KnownSource {
    /// As `stage` takes it.
    pub source: String,
    /// False for a suggestion, from which nothing has been fetched.
    pub added: bool,
    /// What a well-known source is.
    pub description: Option<String>,
    /// How many plugins and lone skills it had.
    pub offers: u32,
    /// When it was last fetched with success. ISO 8601, in UTC.
    pub fetched_at: Option<String>,
    /// Why the last refresh failed.
    pub error: Option<Error>,
}

/// An offer that a search found.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Found {
    /// The source that has it.
    pub source: String,
    /// What it is.
    #[serde(flatten)]
    pub offer: Offer,
    /// The names of its skills that fit the query.
    pub matching_skills: Vec<String>,
    /// The ids, within the offer, of its parts that fit the query.
    pub matching_parts: Vec<String>,
    /// Its id in the library, if it is installed from this source.
    pub installed: Option<String>,
    /// Whether the last check found an update for it.
    pub has_update: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Cached {
    format: u32,
    fetched_at: Option<String>,
    error: Option<Error>,
    offers: Vec<Offer>,
}

pub(crate) fn file(layout: &Layout, source: &str) -> PathBuf {
    layout.cache("sources").join(format!("{}.json", stamp::digest(&[source])))
}

fn cached(layout: &Layout, source: &str) -> Cached {
    record::load(&file(layout, source)).ok().and_then(record::Loaded::found).unwrap_or_default()
}

/// A failure leaves what was known before.
pub(crate) fn remember(layout: &Layout, source: &str, offers: Result<Vec<Offer>>) -> Result<()> {
    let entry = match offers {
        Ok(offers) => {
            Cached { offers, fetched_at: Some(stamp::iso(jiff::Timestamp::now())), ..Cached::default() }
        }
        Err(failure) => Cached { error: Some(failure), ..cached(layout, source) },
    };
    record::save_cache(&file(layout, source), &Cached { format: record::FORMAT, ..entry })
}

pub(crate) fn known(host: &Host, layout: &Layout, added: &[String]) -> Vec<KnownSource> {
    let suggestions = || SUGGESTED.lines().filter_map(|line| line.split_once('\t'));
    let meaning = |suggested: &str, host: &Host| {
        sources::parse_remote(suggested, host).map_or_else(|_| suggested.to_owned(), |it| it.to_string())
    };
    // The suggestions are on github.com, so they are spelled out for a user whose `owner/repo` is elsewhere.
    let public = Host::new(host.home(), []);
    let spelled = |suggested: &str| match meaning(suggested, &public) {
        meant if meant == meaning(suggested, host) => suggested.to_owned(),
        meant => meant,
    };
    let is_same = |suggested: &str, source: &str| is_same_place(&meaning(suggested, &public), source);
    let own = added.iter().map(|source| {
        let Cached { fetched_at, error, offers, .. } = cached(layout, source);
        let description = suggestions()
            .find(|(suggested, _)| is_same(suggested, source))
            .map(|(_, description)| description.to_owned());
        KnownSource {
            source: source.clone(),
            added: true,
            description,
            offers: count(offers.len()),
            fetched_at,
            error,
        }
    });
    let others =
        suggestions().filter(|(suggested, _)| !added.iter().any(|source| is_same(suggested, source)));
    own.chain(others.map(|(source, description)| KnownSource {
        source: spelled(source),
        description: Some(description.to_owned()),
        ..KnownSource::default()
    }))
    .collect()
}

/// Every word must occur in the offer or in one of its skills or parts. Matches in names come first.
pub(crate) fn search(
    layout: &Layout,
    inventory: &Inventory,
    sources: &[String],
    checks: &[UpdateCheck],
    query: &str,
) -> Vec<Found> {
    let words: Vec<String> = query.split_whitespace().map(str::to_lowercase).collect();
    let matches = |parts: &[&str]| {
        let text = parts.join(" ").to_lowercase();
        words.iter().all(|word| text.contains(word))
    };
    let mut ranked = Vec::new();
    for source in sources {
        for offer in cached(layout, source).offers {
            let skills = offer.skills.iter().filter(|skill| {
                !words.is_empty() && matches(&[&skill.name, skill.description.as_deref().unwrap_or_default()])
            });
            let matching_skills: Vec<String> = skills.map(|skill| skill.name.clone()).collect();
            let parts = offer.parts.iter().filter(|part| {
                !words.is_empty() && matches(&[&part.name, part.description.as_deref().unwrap_or_default()])
            });
            let has_named_part = parts.clone().any(|part| matches(&[&part.name]));
            let matching_parts: Vec<String> = parts.map(|part| part.id.clone()).collect();
            let tests = [
                offer.name.eq_ignore_ascii_case(query.trim()),
                matches(&[&offer.name]),
                matching_skills.iter().any(|name| matches(&[name])) || has_named_part,
                matches(&[&offer.name, offer.description.as_deref().unwrap_or_default()]),
                !matching_skills.is_empty() || !matching_parts.is_empty(),
            ];
            let Some(rank) = tests.iter().position(|passed| *passed) else { continue };
            let installed = inventory
                .installed()
                .find(|(_, own)| own.plugin_id == offer.name && is_same_place(&own.source.location, source))
                .map(|(item, _)| item.id().to_owned());
            let has_update = checks.iter().any(|check| {
                Some(&check.id) == installed.as_ref() && check.status == UpdateStatus::UpdateAvailable
            });
            ranked.push((
                rank,
                Found {
                    source: source.clone(),
                    offer,
                    matching_skills,
                    matching_parts,
                    installed,
                    has_update,
                },
            ));
        }
    }
    ranked.sort_by_cached_key(|(rank, found)| (*rank, found.offer.name.to_lowercase()));
    ranked.into_iter().map(|(_, found)| found).collect()
}

/// Marks the directory's skills that the library has from the same source.
pub(crate) fn mark_installed(inventory: &Inventory, found: &mut [DirectorySkill]) {
    for listed in found {
        let mut from_there = inventory
            .installed()
            .filter(|(_, own)| is_same_place_or_within(&own.source.location, &listed.source));
        listed.installed = from_there.find_map(|(item, _)| {
            let mut named =
                inventory.skills.iter().filter(|skill| skill.name.eq_ignore_ascii_case(&listed.name));
            Some(named.find(|skill| skill.id == item.id() || skill.bundle == item.id())?.id.clone())
        });
    }
}

fn is_same_place_or_within(location: &str, source: &str) -> bool {
    address_and_path(location).0.eq_ignore_ascii_case(address_and_path(source).0)
}
