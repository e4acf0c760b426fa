//! Looks for the skills index of a site, in the places where the `skills` CLI looks.

use std::time::Duration;

use url::Url;

use super::http::{DownloadError, Request, Web};
use super::limits::CATALOGUE_LIMIT;
use super::progress::Progress;
use super::secret::Secret;
use super::site_index::SiteIndex;
use crate::error::{Error, ErrorCode, Result};
use crate::formats::skills_index::{FOLDERS, INDEX_FILE};
use crate::platform::Host;

/// The address may be just a mistyped repository, whose failure must not wait for the usual timeout.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) enum Search {
    Found(Box<SiteIndex>),
    /// Only the whole site has an index, and the address does not seem to mean that.
    AtRoot(String),
    /// The site wants a login, failed or was too slow, so it may have one.
    NoAnswer(Error),
    Nothing,
}

/// `is_page` says whether the server has anything at `url` itself.
pub(super) fn run(
    host: &Host,
    progress: &Progress,
    url: &Url,
    secret: &Secret,
    is_page: bool,
) -> Result<Search> {
    let web = Web::new(host, progress)?.within(PATIENCE);
    let secret = Secret { query: None, ..secret.clone() };
    let (root, path) = (url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
    let sites = [format!("{root}{path}")].into_iter().chain((!path.is_empty()).then(|| root.clone()));
    let places = sites.flat_map(|site| FOLDERS.map(|folder| format!("{site}{folder}/{INDEX_FILE}")));
    let places = Vec::from_iter(places.filter_map(|place| Url::parse(&place).ok()));
    let mut answers = std::thread::scope(|scope| {
        let (web, secret) = (&web, &secret);
        let ask = |place| scope.spawn(move || SiteIndex::download(web, place, secret));
        let asked = Vec::from_iter(places.iter().map(ask));
        Vec::from_iter(asked.into_iter().map(|answer| answer.join().ok()))
    })
    .into_iter();
    progress.check()?;
    match best(answers.by_ref().take(FOLDERS.len()).flatten()) {
        Ok(Some(own)) => return Ok(Search::Found(Box::new(own))),
        Ok(None) => {}
        Err(failure) if failure.code == ErrorCode::Fetch => return Ok(Search::NoAnswer(failure)),
        Err(failure) => return Err(failure),
    }
    let Ok(Some(mut whole)) = best(answers.flatten()) else { return Ok(Search::Nothing) };
    if !is_page || may_be_repository(&web, &format!("{root}{path}"), secret) {
        return Ok(Search::AtRoot(root));
    }
    whole.note = Some(format!("`{url}` has no skills index of its own, so that of the whole site is used"));
    Ok(Search::Found(Box::new(whole)))
}

/// The first index with a usable skill, or else the first at all, or else why one cannot be read.
fn best(answers: impl Iterator<Item = Result<SiteIndex, DownloadError>>) -> Result<Option<SiteIndex>> {
    let mut fallback = Ok(None);
    for answer in answers {
        match (answer, &fallback) {
            (Ok(index), _) if index.skills.iter().any(|skill| skill.delivery.is_ok()) => {
                return Ok(Some(index));
            }
            (Ok(index), Ok(None)) => fallback = Ok(Some(index)),
            (Err(DownloadError::Other(failure)), Ok(None)) => fallback = Err(failure),
            (Err(DownloadError::Status(failure)), Ok(None)) if failure.code == ErrorCode::Fetch => {
                fallback = Err(failure)
            }
            _ => {}
        }
    }
    fallback
}

/// A repository that wants a login, or is down just now, must not turn into the site around it.
fn may_be_repository(web: &Web, address: &str, secret: Secret) -> bool {
    let Ok(url) = Url::parse(&format!("{address}/info/refs?service=git-upload-pack")) else { return true };
    match web.read(&Request { secret, ..Request::new(url) }, CATALOGUE_LIMIT) {
        Ok(body) => body.bytes.get(4..).is_some_and(|rest| rest.starts_with(b"# service=git")),
        Err(DownloadError::Status(failure)) => failure.code != ErrorCode::NotInSource,
        Err(DownloadError::Other(_)) => true,
    }
}
