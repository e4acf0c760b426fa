//! The registry that the user has set up for an npm package, and their login to it.

use std::collections::HashMap;
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use url::Url;

use super::http::Request;
use super::secret::{Secret, Token};
use super::urls;
use crate::disk::{read, text};
use crate::error::{Error, ErrorCode, Result};
use crate::formats::npm::Package;
use crate::formats::npmrc;
use crate::platform::Host;

const PUBLIC: &str = "https://registry.npmjs.org/";
/// Asks for the short form of a package's versions, as npm does.
const SHORT_FORM: &str = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*";

pub(super) struct Registry<'a> {
    settings: Settings<'a>,
    /// It ends in a slash. Its path may hold a token, so messages show only its host.
    url: Url,
    secret: Secret,
    package: &'a Package,
}

/// npm's settings: those in the environment, and then those in the user's file.
struct Settings<'a> {
    host: &'a Host,
    file: PathBuf,
    in_file: HashMap<String, String>,
}

impl<'a> Registry<'a> {
    pub(super) fn of(host: &'a Host, package: &'a Package) -> Result<Self> {
        let settings = Settings::load(host)?;
        let scoped = package.scope().and_then(|scope| settings.get(&format!("{scope}:registry")));
        let (written, place) = match &package.registry {
            Some(named) => (named.to_string(), String::new()),
            None => scoped.or_else(|| settings.get("registry")).unwrap_or((PUBLIC.to_owned(), String::new())),
        };
        let url = Url::parse(&format!("{}/", written.trim_end_matches('/'))).ok().filter(urls::is_http);
        let mut url = url.ok_or_else(|| {
            Error::new(
                ErrorCode::InvalidInput,
                format!("the npm registry in {place} is not an HTTP or HTTPS address"),
            )
        })?;
        let secret = Secret { query: None, ..Secret::take_from(&mut url) };
        Ok(Self { settings, url, secret, package })
    }

    /// The request for the list of the package's versions.
    pub(super) fn versions(&self) -> Result<Request> {
        let url = self.url.join(&self.package.name.replace('/', "%2f"));
        let url = url.map_err(|_| urls::not_a_source(&self.package.name))?;
        Ok(Request { accept: SHORT_FORM, ..self.request(url) })
    }

    /// The request for a tarball that the list names.
    pub(super) fn tarball(&self, written: &str) -> Result<Request> {
        let refused = |fault: &str| Error::refused(format!("the tarball of `{}` {fault}", self.package));
        // A mirror may pass on the public registry's addresses, and npm then asks the mirror.
        let url = self.url.join(written.strip_prefix(PUBLIC).unwrap_or(written));
        let url = url.map_err(|_| refused("has no valid address"))?;
        match urls::fault_as_listed(&url, &self.url).filter(|_| url.origin() != self.url.origin()) {
            Some(fault) => Err(refused(fault)),
            None => Ok(self.request(url)),
        }
    }

    fn request(&self, url: Url) -> Request {
        let is_own = url.origin() == self.url.origin();
        Request {
            shown: format!("{}/{}", url.origin().ascii_serialization(), self.package.name),
            token: self.settings.token(&url).or_else(|| self.settings.token(&self.url).filter(|_| is_own)),
            secret: if is_own { self.secret.clone() } else { Secret::default() },
            is_listed: true,
            ..Request::new(url)
        }
    }
}

impl<'a> Settings<'a> {
    fn load(host: &'a Host) -> Result<Self> {
        let named = host.first_variable(&["npm_config_userconfig", "NPM_CONFIG_USERCONFIG"]);
        let file = host.expand(named.unwrap_or("~/.npmrc"));
        // Without its file, a private package's name would be looked up in the public registry.
        let content = read::optional(text::read(&file)).map_err(|cause| Error::read(&file, &cause))?;
        let variable = |name: &str| host.first_variable(&[name]).map(str::to_owned);
        Ok(Self { host, in_file: npmrc::read(&content.unwrap_or_default(), variable), file })
    }

    /// A setting, and where it is kept.
    fn get(&self, key: &str) -> Option<(String, String)> {
        let name = format!("npm_config_{key}");
        let spellings = [name.clone(), format!("NPM_CONFIG_{key}"), name.to_uppercase()];
        let in_environment = spellings
            .into_iter()
            .find_map(|name| Some((self.host.first_variable(&[&name])?.to_owned(), name)));
        let in_file =
            || Some((self.in_file.get(&key.to_lowercase())?.clone(), format!("`{}`", self.file.display())));
        in_environment.or_else(in_file).filter(|(value, _)| !value.is_empty())
    }

    /// The login for the longest start of the URL that has one, as in `//host/path/:_authToken`.
    fn token(&self, url: &Url) -> Option<Token> {
        let whole = format!("//{}", &url[url::Position::BeforeHost..url::Position::AfterPath]);
        let slashes = whole.rmatch_indices('/').map(|(at, _)| at).filter(|at| *at > 1);
        slashes.flat_map(|at| [&whole[..=at], &whole[..at]]).find_map(|start| {
            let get = |key: &str| self.get(&format!("{start}:{key}"));
            let with_password = || {
                let ((user, kept_in), (password, _)) = (get("username")?, get("_password")?);
                let login = [user.as_bytes(), b":", &BASE64_STANDARD.decode(password).ok()?].concat();
                Some((BASE64_STANDARD.encode(login), kept_in))
            };
            let bearer = get("_authToken").map(|found| ("Bearer", found));
            let (scheme, (value, kept_in)) =
                bearer.or_else(|| Some(("Basic", get("_auth").or_else(with_password)?)))?;
            Some(Token { header: format!("{scheme} {}", value.trim()), kept_in })
        })
    }
}
