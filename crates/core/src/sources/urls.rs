//! Turns the addresses that stand for a URL into that URL.

use std::net::IpAddr;

use percent_encoding::percent_decode_str;
use url::Url;

use super::secret::Secret;
use crate::error::{Error, ErrorCode, Result};
use crate::platform::Host;

/// The URL that a full URL, `gitlab:group/project` or `example.org/path` means, with its secrets taken out.
pub(super) fn expand(address: &str, host: &Host) -> Result<Option<(Url, Secret)>> {
    let short = address.strip_prefix("github:").unwrap_or(address);
    let full = if let Some(project) = address.strip_prefix("gitlab:") {
        format!("{}/{}", base_url(host, "GITLAB_HOST", "gitlab.com"), project.trim_matches('/'))
    } else if address.contains("://") {
        address.to_owned()
    } else if short.split_once('/').is_some_and(|(first, _)| first.contains('.') && !first.contains(':')) {
        format!("https://{short}")
    } else {
        return Ok(None);
    };
    let mut url = Url::parse(full.trim_start_matches("git+")).map_err(|_| not_a_source(&full))?;
    let secret = Secret::take_from(&mut url);
    Ok(Some((url, secret)))
}

/// The server that an environment variable names, with or without a scheme, or else `default`.
pub(super) fn base_url(host: &Host, variable: &str, default: &str) -> String {
    let named = host.first_variable(&[variable]).unwrap_or(default).trim_end_matches('/');
    if named.contains("://") { named.to_owned() } else { format!("https://{named}") }
}

pub(super) fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Why a list that is at `list` may not lead to `url`.
pub(super) fn fault_as_listed(url: &Url, list: &Url) -> Option<&'static str> {
    match (url.scheme(), is_this_machine(url)) {
        ("http" | "https", true) => (!is_this_machine(list)).then_some("is on this machine"),
        ("https", false) => None,
        _ => Some("is not served over HTTPS"),
    }
}

/// Any spelling that leads here, and not only those that are sure to.
pub(super) fn is_this_machine(url: &Url) -> bool {
    let is_own = |address: IpAddr| address.is_loopback() || address.is_unspecified();
    match url.host() {
        Some(url::Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(url::Host::Ipv4(address)) => is_own(address.into()),
        Some(url::Host::Ipv6(address)) => is_own(address.to_canonical()),
        None => false,
    }
}

pub(super) fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

pub(super) fn not_a_source(typed: &str) -> Error {
    // What precedes an `@` may be a password.
    let shown = typed.rsplit_once('@').filter(|_| typed.contains("://")).map_or(typed, |(_, rest)| rest);
    Error::new(ErrorCode::InvalidInput, format!("`{shown}` is not a source"))
        .with_help("give a folder, an archive, a URL or `owner/repo`")
}
