//! Searches skills.sh, the public directory of skills, with the request that the `skills` CLI sends.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use url::Url;

use super::http::{Request, Web};
use super::progress::Progress;
use super::urls;
use crate::disk::text;
use crate::error::{Error, ErrorCode, Result};
use crate::formats::json;
use crate::platform::Host;

const ADDRESS_VARIABLE: &str = "SKILLS_API_URL";
/// The directory has no answer to a shorter query.
const SHORTEST_QUERY: usize = 2;
const RESULT_LIMIT: usize = 20;
const ANSWER_LIMIT: u64 = 1024 * 1024;
const TEXT_LIMIT: usize = 140;
const PATIENCE: Duration = Duration::from_secs(10);

/// A skill that the public directory lists. Nothing about it has been checked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct DirectorySkill {
    /// What it is selected by: letters, digits, spaces and `-_.:`, starting with a letter or digit.
    pub name: String,
    /// The HTTPS address of the repository or site that has it, as `stage` takes it.
    pub source: String,
    /// How often the directory has seen it installed.
    pub installs: u32,
    /// Its id in the library, if it is installed from that source.
    pub installed: Option<String>,
}

/// The most installed come first. A result that names no public source is left out.
pub(crate) fn search(host: &Host, query: &str, progress: &Progress) -> Result<Vec<DirectorySkill>> {
    let query = query.trim();
    if query.chars().count() < SHORTEST_QUERY {
        return Ok(Vec::new());
    }
    let address = format!("{}/api/search", urls::base_url(host, ADDRESS_VARIABLE, "skills.sh"));
    let (url, secret) = urls::expand(&address, host)
        .ok()
        .flatten()
        .filter(|(url, _)| urls::is_http(url))
        .ok_or_else(|| {
            Error::new(ErrorCode::InvalidInput, format!("{ADDRESS_VARIABLE} is not an HTTP or HTTPS address"))
        })?;
    // Messages are logged, so they leave out what was searched for.
    let mut request = Request { secret, accept: "application/json", is_listed: true, ..Request::new(url) };
    request.url.query_pairs_mut().append_pair("q", query).append_pair("limit", &RESULT_LIMIT.to_string());
    progress.begin(format!("Searching {}", request.url.host_str().unwrap_or_default()))?;
    let body =
        Web::new(host, progress)?.within(PATIENCE).read(&request, ANSWER_LIMIT).map_err(|failure| {
            match Error::from(failure) {
                failure if failure.code == ErrorCode::Cancelled => failure,
                failure => Error::fetch(failure.message).with_help("try again later"),
            }
        })?;
    let answer: Value = serde_json::from_str(&text::decode(&body.bytes).text).unwrap_or_default();
    let listed = answer["skills"].as_array().ok_or_else(|| {
        Error::fetch(format!("`{}` did not answer with a list of skills", request.shown))
            .with_help("try again later")
    })?;
    let (mut found, mut seen) = (Vec::from_iter(listed.iter().filter_map(skill)), HashSet::new());
    found.sort_by_key(|skill| Reverse(skill.installs));
    found.retain(|skill| seen.insert((skill.source.clone(), skill.name.clone())));
    found.truncate(RESULT_LIMIT);
    Ok(found)
}

fn skill(listed: &Value) -> Option<DirectorySkill> {
    let is_name = |name: &String| {
        name.len() <= TEXT_LIMIT
            && name.starts_with(char::is_alphanumeric)
            && name.chars().all(|letter| letter.is_alphanumeric() || " -_.:".contains(letter))
    };
    let name = ["name", "skillId"].iter().find_map(|key| json::text(&listed[key]).filter(is_name))?;
    // An id is the source and the skill.
    let in_id = || Some(json::text(&listed["id"])?.rsplit_once('/')?.0.to_owned());
    let source = public_address(&json::text(&listed["source"]).or_else(in_id)?)?;
    let installs = listed["installs"].as_u64().map_or(0, |count| u32::try_from(count).unwrap_or(u32::MAX));
    Some(DirectorySkill { name, source, installs, installed: None })
}

/// The address is built here from `owner/repo` or a site's name, so that the directory cannot name a path or
/// an option, and `GH_HOST` does not change its meaning.
fn public_address(source: &str) -> Option<String> {
    let is_word = |word: &str, signs: &str| {
        !word.trim_matches('.').is_empty()
            && word.len() <= TEXT_LIMIT
            && word.chars().all(|letter| letter.is_ascii_alphanumeric() || signs.contains(letter))
    };
    if !source.starts_with(|letter: char| letter.is_ascii_alphanumeric()) {
        return None;
    }
    if let Some((owner, repository)) = source.split_once('/') {
        return (is_word(owner, "-_") && is_word(repository, "-_."))
            .then(|| format!("https://github.com/{source}"));
    }
    let url = Url::parse(&format!("https://{source}")).ok().filter(|_| is_word(source, "-."))?;
    let site = url.domain().filter(|name| name.trim_end_matches('.').contains('.'))?;
    (!urls::is_this_machine(&url)).then(|| format!("https://{site}"))
}
