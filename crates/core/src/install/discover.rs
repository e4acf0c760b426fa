//! The sources that the user follows, and searching what they last held. Only a refresh fetches.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::outdated::{UpdateCheck, UpdateStatus};
use crate::disk::layout::Layout;
use crate::disk::record;
use crate::error::{Error, Result};
use crate::library::model::Inventory;
use crate::library::search::{Query, Rank, Searched};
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
    /// The names of its skills that fit the query, the best first.
    pub matching_skills: Vec<String>,
    /// The ids, within the offer, of its parts that fit the query, the best first.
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

/// Every word must occur in the offer or in one of its skills or parts, and the best of those ranks it.
pub(crate) fn search(
    layout: &Layout,
    inventory: &Inventory,
    sources: &[String],
    checks: &[UpdateCheck],
    query: &str,
) -> Vec<Found> {
    let query = Query::new(query);
    let rank_of = |id: &str, name: &str, description: &Option<String>, is_skill: bool| {
        query.rank(&Searched { id, name, label: None, description: description.as_deref(), is_skill })
    };
    let best_first = |mut found: Vec<(Rank, &String)>| -> (Vec<Rank>, Vec<String>) {
        found.retain(|_| !query.is_empty());
        found.sort_by_key(|(rank, _)| *rank);
        found.into_iter().map(|(rank, name)| (rank, name.clone())).unzip()
    };
    let mut ranked = Vec::new();
    for (position, source) in sources.iter().enumerate() {
        for offer in cached(layout, source).offers {
            let skills = offer.skills.iter().filter_map(|skill| {
                Some((rank_of(&skill.name, &skill.name, &skill.description, true)?, &skill.name))
            });
            let parts = offer.parts.iter().filter_map(|part| {
                Some((rank_of(&part.name, &part.name, &part.description, false)?, &part.id))
            });
            let (skill_ranks, matching_skills) = best_first(skills.collect());
            let (part_ranks, matching_parts) = best_first(parts.collect());
            // The plugin is what gets installed, so it does not give way to a skill of the same name.
            let own = rank_of(&offer.name, &offer.name, &offer.description, true);
            let Some(rank) = own.into_iter().chain(skill_ranks).chain(part_ranks).min() else { continue };
            let installed = inventory
                .installed()
                .find(|(_, own)| own.plugin_id == offer.name && is_same_place(&own.source.location, source))
                .map(|(item, _)| item.id().to_owned());
            let has_update = checks.iter().any(|check| {
                Some(&check.id) == installed.as_ref() && check.status == UpdateStatus::UpdateAvailable
            });
            ranked.push((
                (rank, own != Some(rank), position),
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
