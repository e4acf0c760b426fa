//! A site's skills index, once it has been downloaded.

use url::Url;

use super::address::Source;
use super::http::{self, DownloadError, Request, Web};
use super::limits::CATALOGUE_LIMIT;
use super::secret::Secret;
use super::urls;
use crate::disk::text;
use crate::error::{Error, Result};
use crate::formats::json;
use crate::formats::skills_index::{self, Delivery, ListedSkill};

/// The id of the kind of source.
pub(super) const ID: &str = "site";

#[derive(Debug)]
pub(super) struct SiteIndex {
    /// Its location is the address of the index itself.
    pub(super) source: Source,
    pub(super) skills: Vec<ListedSkill>,
    pub(super) note: Option<String>,
    /// Where it was asked for, and where the redirects ended.
    asked: Url,
    found: Url,
}

impl SiteIndex {
    /// Fails with `Status` if the site has no index at `url`.
    pub(super) fn download(web: &Web, url: &Url, secret: &Secret) -> Result<Self, DownloadError> {
        let request = Request { secret: secret.clone(), is_listed: true, ..Request::new(url.clone()) };
        let body = web.read(&request, CATALOGUE_LIMIT)?;
        let (content, mut flaws) = (text::decode(&body.bytes).text, Vec::new());
        let unreadable =
            |reason: String| Error::refused(format!("the index `{url}` cannot be read: {reason}"));
        let skills = match json::parse(&content, &mut flaws).map(|json| skills_index::read(&json)) {
            Some(Some(skills)) => skills.map_err(unreadable)?,
            None if content.trim_start().starts_with('{') => return Err(unreadable(flaws.join("; ")).into()),
            _ => {
                let reason =
                    if http::is_web_page(&content) { "it is a web page" } else { "it has no `skills` list" };
                return Err(DownloadError::Status(unreadable(reason.to_owned())));
            }
        };
        let source = Source { secret: secret.clone(), ..Source::new(ID, url.clone()) };
        Ok(Self { source, skills, note: None, asked: url.clone(), found: body.url })
    }

    /// How a skill comes, unless it cannot be installed.
    pub(super) fn delivery<'a>(&self, skill: &'a ListedSkill) -> Result<&'a Delivery, String> {
        let delivery = skill.delivery.as_ref().map_err(String::clone)?;
        match delivery {
            Delivery::OneFile { url, .. } => self.request(url)?,
            Delivery::Files { .. } => self.request_file(&skill.name, "")?,
        };
        Ok(delivery)
    }

    /// The request for a URL in the index.
    pub(super) fn request(&self, written: &str) -> Result<Request, String> {
        self.checked(self.found.join(written).map_err(|cause| format!("its `url` is invalid: {cause}"))?)
    }

    /// The request for a file in a skill's folder.
    pub(super) fn request_file(&self, skill: &str, path: &str) -> Result<Request, String> {
        let mut url = self.found.clone();
        url.set_query(None);
        // Each name is encoded, so that none can be read as a query or a way out.
        if let Ok(mut names) = url.path_segments_mut() {
            names.pop().push(skill).extend(path.split('/'));
        }
        self.checked(url)
    }

    fn checked(&self, mut url: Url) -> Result<Request, String> {
        let mut secret = Secret::take_from(&mut url);
        // An index that came over plain HTTP could have been changed on its way, digests and all.
        if let Some(fault) = urls::fault_as_listed(&self.asked, &self.asked) {
            return Err(format!("its index {fault}"));
        }
        if let Some(fault) = urls::fault_as_listed(&url, &self.found) {
            return Err(format!("its address `{url}` {fault}"));
        }
        if url.origin() == self.asked.origin() {
            secret.login = secret.login.or_else(|| self.source.secret.login.clone());
        }
        Ok(Request { secret, is_listed: true, ..Request::new(url) })
    }
}
