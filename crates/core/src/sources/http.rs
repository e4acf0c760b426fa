//! Downloads one file. Redirects are followed here, so that each hop gets only its own credentials.

use std::error::Error as _;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use reqwest::header::LOCATION;
use reqwest::{Client, NoProxy, Proxy, Response, StatusCode, redirect};
use url::Url;

use super::limits::{DOWNLOAD_LIMIT, POLL_INTERVAL, idle_timeout, timed_out, too_large};
use super::progress::Progress;
use super::secret::{Secret, token_for};
use crate::disk::write;
use crate::error::{Error, Result};
use crate::platform::Host;

const REDIRECT_LIMIT: usize = 10;

pub(super) enum DownloadError {
    /// The server answered, but with a status other than 200.
    Status(Error),
    Other(Error),
}

impl From<DownloadError> for Error {
    fn from(failure: DownloadError) -> Self {
        let (DownloadError::Status(error) | DownloadError::Other(error)) = failure;
        error
    }
}

struct Download<'a> {
    host: &'a Host,
    progress: &'a Progress,
    url: &'a Url,
    timeout: Duration,
}

pub(super) fn download(
    host: &Host,
    progress: &Progress,
    url: &Url,
    secret: &Secret,
    to: &Path,
) -> Result<(), DownloadError> {
    let download = Download { host, progress, url, timeout: idle_timeout(host) };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|cause| DownloadError::Other(download.failed(&cause.to_string())))?;
    let result = runtime.block_on(async {
        let response = download.open(secret).await.map_err(DownloadError::Other)?;
        let response = download.require_ok(response).map_err(DownloadError::Status)?;
        download.save(response, to).await.map_err(DownloadError::Other)
    });
    // A name lookup cannot be interrupted, and must not be waited for.
    runtime.shutdown_background();
    result
}

impl Download<'_> {
    async fn open(&self, secret: &Secret) -> Result<Response> {
        let (client, mut url) = (self.client().map_err(|cause| self.network_error(cause))?, self.url.clone());
        if let Some(query) = &secret.query {
            url.set_query(Some(query));
        }
        for _ in 0..=REDIRECT_LIMIT {
            let request = client.get(url.clone());
            let request = match (
                secret.login.as_ref().filter(|_| url.origin() == self.url.origin()),
                token_for(self.host, &url),
            ) {
                (Some((user, password)), _) => request.basic_auth(user, Some(password)),
                (None, Some(token)) => request.bearer_auth(token),
                (None, None) => request,
            };
            let response = self.with_timeout(request.send()).await?;
            let target =
                response.headers().get(LOCATION).and_then(|target| url.join(target.to_str().ok()?).ok());
            match target.filter(|_| response.status().is_redirection()) {
                Some(next) if next.scheme() == "https" || next.scheme() == url.scheme() => url = next,
                Some(next) => {
                    return Err(self.failed(&format!(
                        "it redirects from {} to {}",
                        url.scheme(),
                        next.scheme()
                    )));
                }
                None => return Ok(response),
            }
        }
        Err(self.failed(&format!("it redirects more than {REDIRECT_LIMIT} times")))
    }

    fn require_ok(&self, response: Response) -> Result<Response> {
        let failure = self.failed(&format!("the server answered {}", response.status()));
        match response.status() {
            StatusCode::OK => Ok(response),
            StatusCode::NOT_FOUND | StatusCode::GONE => Err(Error::not_in_source(failure.message)),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Err(failure
                .with_help("it needs credentials: put them in the URL, or for GitHub or GitLab set GITHUB_TOKEN or GITLAB_TOKEN")),
            _ => Err(failure),
        }
    }

    async fn save(&self, mut response: Response, to: &Path) -> Result<()> {
        let total = response.content_length().filter(|total| *total > 0);
        let mut file = write::open_new(to, false)?;
        let mut received = 0;
        while received.max(total.unwrap_or(0)) <= DOWNLOAD_LIMIT {
            let Some(chunk) = self.with_timeout(response.chunk()).await? else { return Ok(()) };
            received += chunk.len() as u64;
            write::attempt(to, || file.write_all(&chunk))?;
            self.progress
                .advance(received, total.and_then(|total| u8::try_from(received * 100 / total).ok()))?;
        }
        Err(too_large(self.url.as_str()))
    }

    async fn with_timeout<T>(&self, work: impl Future<Output = reqwest::Result<T>>) -> Result<T> {
        let (mut work, started) = (std::pin::pin!(work), Instant::now());
        while started.elapsed() < self.timeout {
            self.progress.check()?;
            if let Ok(result) = tokio::time::timeout(POLL_INTERVAL, &mut work).await {
                return result.map_err(|cause| self.network_error(cause));
            }
        }
        Err(timed_out(self.url.as_str(), self.timeout))
    }

    fn client(&self) -> reqwest::Result<Client> {
        // It fails only when it has been installed before.
        #[expect(
            deprecated,
            reason = "it lacks only post-quantum key exchange, and builds without CMake or NASM"
        )]
        rustls::crypto::ring::default_provider().install_default().ok();
        let mut builder = Client::builder()
            .user_agent(concat!("Skillkeep/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .no_proxy();
        let direct = self.host.first_variable(&["no_proxy", "NO_PROXY"]).and_then(NoProxy::from_string);
        let proxies = [
            self.host.first_variable(&["https_proxy", "HTTPS_PROXY"]).map(Proxy::https),
            self.host.first_variable(&["http_proxy", "HTTP_PROXY"]).map(Proxy::http),
            self.host.first_variable(&["all_proxy", "ALL_PROXY"]).map(Proxy::all),
        ];
        for proxy in proxies.into_iter().flatten() {
            builder = builder.proxy(proxy?.no_proxy(direct.clone()));
        }
        builder.build()
    }

    /// The innermost cause says what happened. The outer ones would repeat the address, secrets included.
    fn network_error(&self, cause: reqwest::Error) -> Error {
        let cause = cause.without_url();
        let innermost = std::iter::successors(cause.source(), |outer| (*outer).source()).last();
        let reason = innermost.map_or_else(|| cause.to_string(), ToString::to_string);
        let reason = reason.split(" (os error").next().unwrap_or_default().to_lowercase();
        self.failed(&if cause.is_body() || cause.is_decode() {
            format!("the connection was cut: {reason}")
        } else {
            reason
        })
    }

    fn failed(&self, reason: &str) -> Error {
        Error::fetch(format!("cannot download `{}`: {reason}", self.url))
    }
}
