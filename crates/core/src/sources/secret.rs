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

/// A credential that the user has set up beforehand, and that may therefore have expired.
#[derive(Clone)]
pub(super) struct Token {
    /// The value of the `Authorization` header.
    pub(super) header: String,
    /// The variable or file that holds it.
    pub(super) kept_in: String,
}

impl Token {
    /// What to add to the message of a failure that it may have caused.
    pub(super) fn doubt(&self) -> String {
        format!("the token in {} may have expired, or may not give access to it", self.kept_in)
    }
}

/// The token that the environment holds for this very origin.
pub(crate) fn token_for<'a>(host: &'a Host, url: &Url) -> Option<&'a str> {
    host.first_variable(token_variables(host, url)).map(str::trim)
}

/// The same, with the name of its variable.
pub(super) fn forge_token(host: &Host, url: &Url) -> Option<Token> {
    token_variables(host, url).iter().find_map(|name| {
        let value = host.first_variable(&[name])?.trim();
        Some(Token { header: format!("Bearer {value}"), kept_in: (*name).to_owned() })
    })
}

/// What to add to the message when git could not log in to `address`. It is empty if no token was tried.
pub(super) fn doubt_about_token(host: &Host, address: &str) -> String {
    let token = Url::parse(address).ok().and_then(|url| forge_token(host, &url));
    token.map(|token| format!("; {}", token.doubt())).unwrap_or_default()
}

/// Whether the URL is on GitHub or GitLab, the user's own included.
pub(super) fn is_forge(host: &Host, url: &Url) -> bool {
    !token_variables(host, url).is_empty()
}

fn token_variables(host: &Host, url: &Url) -> &'static [&'static str] {
    let is_origin = |named: &str| {
        let address = if named.contains("://") { named.to_owned() } else { format!("https://{named}") };
        Url::parse(&address).is_ok_and(|own| own.origin() == url.origin())
    };
    if ["github.com", "api.github.com", "codeload.github.com", "raw.githubusercontent.com"]
        .into_iter()
        .any(is_origin)
    {
        &["GH_TOKEN", "GITHUB_TOKEN"]
    } else if host.first_variable(&["GH_HOST"]).is_some_and(is_origin) {
        &["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]
    } else if is_origin(host.first_variable(&["GITLAB_HOST"]).unwrap_or("gitlab.com")) {
        &["GITLAB_TOKEN"]
    } else {
        &[]
    }
}
