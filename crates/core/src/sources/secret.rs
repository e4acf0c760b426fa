//! Credentials, which go to their own origin and into no file, message or log.

use std::fmt;

use percent_encoding::percent_decode_str;
use url::Url;

use crate::platform::Host;

const SECRET_PARAMETERS: [&str; 7] = ["token", "key", "secret", "sig", "password", "credential", "auth"];

/// What was taken out of an address so that the rest can be shown and recorded.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Secret {
    pub(crate) login: Option<(String, String)>,
    /// The whole query, if part of it was secret.
    pub(crate) query: Option<String>,
}

impl Secret {
    pub(crate) fn take_from(url: &mut Url) -> Self {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut secret = Self::default();
        if url.scheme().starts_with("http") && (!url.username().is_empty() || url.password().is_some()) {
            secret.login = Some((decoded(url.username()), decoded(url.password().unwrap_or_default())));
            url.set_username("").ok();
        }
        url.set_password(None).ok();
        let query = url.query().unwrap_or_default().to_owned();
        let is_secret = |pair: &&str| {
            let name = pair.split('=').next().unwrap_or_default().to_lowercase();
            SECRET_PARAMETERS.iter().any(|word| name.contains(word))
        };
        let (hidden, shown): (Vec<&str>, Vec<&str>) = query.split('&').partition(is_secret);
        if !hidden.is_empty() {
            url.set_query(Some(shown.join("&").as_str()).filter(|shown| !shown.is_empty()));
            secret.query = Some(query);
        }
        secret
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret")
    }
}

/// The token that the environment holds for this very origin.
pub(crate) fn token_for<'a>(host: &'a Host, url: &Url) -> Option<&'a str> {
    let is_origin = |named: &str| {
        let address = if named.contains("://") { named.to_owned() } else { format!("https://{named}") };
        Url::parse(&address).is_ok_and(|own| own.origin() == url.origin())
    };
    if ["github.com", "api.github.com", "codeload.github.com", "raw.githubusercontent.com"]
        .into_iter()
        .any(is_origin)
    {
        host.first_variable(&["GH_TOKEN", "GITHUB_TOKEN"])
    } else if host.first_variable(&["GH_HOST"]).is_some_and(is_origin) {
        host.first_variable(&["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"])
    } else if is_origin(host.first_variable(&["GITLAB_HOST"]).unwrap_or("gitlab.com")) {
        host.first_variable(&["GITLAB_TOKEN"])
    } else {
        None
    }
}
