//! Downloads files. Redirects are followed here, so that each hop gets only its own credentials.

use std::error::Error as _;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use reqwest::header::{ACCEPT, AUTHORIZATION, LOCATION};
use reqwest::{Client, NoProxy, Proxy, Response, StatusCode, redirect};
use tokio::runtime::Runtime;
use url::Url;

use super::limits::{DOWNLOAD_LIMIT, POLL_INTERVAL, idle_timeout, timed_out, too_large};
use super::progress::Progress;
use super::secret::{Secret, Token, forge_token};
use super::urls;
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

impl From<Error> for DownloadError {
    fn from(failure: Error) -> Self {
        Self::Other(failure)
    }
}

/// What to download.
pub(super) struct Request {
    pub(super) url: Url,
    /// What messages call it.
    pub(super) shown: String,
    pub(super) secret: Secret,
    /// It goes to the URL's own origin only.
    pub(super) token: Option<Token>,
    pub(super) accept: &'static str,
    /// Whether a list, and not the user, names the URL. Its redirects are then held to the rules for lists.
    pub(super) is_listed: bool,
}

/// A file that was read into memory.
pub(super) struct Body {
    pub(super) bytes: Vec<u8>,
    /// Where the redirects ended.
    pub(super) url: Url,
}

/// Makes requests, over connections that it keeps open.
pub(super) struct Web<'a> {
    host: &'a Host,
    progress: &'a Progress,
    client: Client,
    runtime: Background,
    /// When it began, and how long all its requests may take together.
    deadline: Option<(Instant, Duration)>,
}

/// A runtime that ends without waiting, because a name lookup cannot be interrupted.
struct Background(Option<Runtime>);

impl Drop for Background {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

pub(super) fn download(
    host: &Host,
    progress: &Progress,
    url: &Url,
    secret: &Secret,
    to: &Path,
) -> Result<(), DownloadError> {
    let request = Request { secret: secret.clone(), ..Request::new(url.clone()) };
    Web::new(host, progress)?.save(&request, to)
}

/// Many sites answer with a page for any address at all.
pub(super) fn is_web_page(content: &str) -> bool {
    let start = String::from_iter(content.trim_start().chars().take(14)).to_lowercase();
    start == "<!doctype html" || start.starts_with("<html")
}

impl<'a> Web<'a> {
    pub(super) fn new(host: &'a Host, progress: &'a Progress) -> Result<Self> {
        let failed = |reason: String| Error::fetch(format!("cannot download anything: {reason}"));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = Background(Some(runtime.map_err(|cause| failed(cause.to_string()))?));
        let client = client(host).map_err(|cause| failed(innermost_reason(&cause.without_url())))?;
        Ok(Self { host, progress, client, runtime, deadline: None })
    }

    /// Gives up after this long, even on a server that is still sending.
    pub(super) fn within(self, time: Duration) -> Self {
        Self { deadline: Some((Instant::now(), time)), ..self }
    }

    pub(super) fn save(&self, request: &Request, to: &Path) -> Result<(), DownloadError> {
        let response = self.open(request)?;
        let mut file = write::open_new(to, false)?;
        let keep = |chunk: &[u8]| write::attempt(to, || file.write_all(chunk));
        match self.receive(request, response, DOWNLOAD_LIMIT, keep)? {
            true => Ok(()),
            false => Err(too_large(&request.shown).into()),
        }
    }

    pub(super) fn read(&self, request: &Request, limit: u64) -> Result<Body, DownloadError> {
        let response = self.open(request)?;
        let mut body = Body { bytes: Vec::new(), url: response.url().clone() };
        let keep = |chunk: &[u8]| {
            body.bytes.extend_from_slice(chunk);
            Ok(())
        };
        if self.receive(request, response, limit, keep)? {
            return Ok(body);
        }
        let message = format!("`{}` is larger than the limit of {} MiB", request.shown, limit >> 20);
        Err(Error::refused(message).into())
    }

    /// A server refuses a bad token even for a public file, and GitHub then says that there is no such file.
    fn open(&self, request: &Request) -> Result<Response, DownloadError> {
        let (response, sent) = self.follow(request, true)?;
        let status = response.status();
        let answer = format!("the server answered {status}");
        let failure = match (status, sent) {
            (StatusCode::OK, _) => return Ok(response),
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND, Some(token)) => {
                let (response, _) = self.follow(request, false)?;
                if response.status() == StatusCode::OK {
                    return Ok(response);
                }
                request.failed(&format!("{answer}; {}", token.doubt())).with_help(
                    "check the address and renew the token; the download failed without the token too",
                )
            }
            (StatusCode::NOT_FOUND | StatusCode::GONE, _) => {
                Error::not_in_source(request.failed(&answer).message)
            }
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, _) => request.failed(&answer)
                .with_help("it needs credentials: put them in the URL, or for GitHub or GitLab set GITHUB_TOKEN or GITLAB_TOKEN"),
            _ => request.failed(&answer),
        };
        Err(DownloadError::Status(failure))
    }

    /// The answer at the end of the redirects, and the last token that was sent on the way.
    fn follow(&self, request: &Request, with_tokens: bool) -> Result<(Response, Option<Token>)> {
        let (mut url, mut sent) = (request.url.clone(), None);
        if let Some(query) = &request.secret.query {
            url.set_query(Some(query));
        }
        for _ in 0..=REDIRECT_LIMIT {
            let is_own = url.origin() == request.url.origin();
            let token = request.token.clone().filter(|_| is_own).or_else(|| forge_token(self.host, &url));
            let mut hop = self.client.get(url.clone()).header(ACCEPT, request.accept);
            if let Some((user, password)) = request.secret.login.as_ref().filter(|_| is_own) {
                hop = hop.basic_auth(user, Some(password));
            } else if let Some(token) = token.filter(|_| with_tokens) {
                hop = hop.header(AUTHORIZATION, &token.header);
                sent = Some(token);
            }
            let response = self.wait(request, async { hop.send().await })?;
            let target =
                response.headers().get(LOCATION).and_then(|target| url.join(target.to_str().ok()?).ok());
            let Some(next) = target.filter(|_| response.status().is_redirection()) else {
                return Ok((response, sent));
            };
            if next.scheme() != "https" && next.scheme() != url.scheme() {
                return Err(request.failed(&format!(
                    "it redirects from {} to {}",
                    url.scheme(),
                    next.scheme()
                )));
            }
            if request.is_listed
                && next.origin() != url.origin()
                && let Some(fault) = urls::fault_as_listed(&next, &url)
            {
                return Err(request.failed(&format!("it redirects to an address that {fault}")));
            }
            url = next;
        }
        Err(request.failed(&format!("it redirects more than {REDIRECT_LIMIT} times")))
    }

    /// Returns false as soon as the body turns out to be over the limit.
    fn receive(
        &self,
        request: &Request,
        mut response: Response,
        limit: u64,
        mut keep: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<bool> {
        let total = response.content_length().filter(|total| *total > 0);
        let mut received = 0;
        while received.max(total.unwrap_or(0)) <= limit {
            let Some(chunk) = self.wait(request, response.chunk())? else { return Ok(true) };
            received += chunk.len() as u64;
            keep(&chunk)?;
            self.progress
                .advance(received, total.and_then(|total| u8::try_from(received * 100 / total).ok()))?;
        }
        Ok(false)
    }

    fn wait<T>(&self, request: &Request, work: impl Future<Output = reqwest::Result<T>>) -> Result<T> {
        let runtime = self.runtime.0.as_ref().ok_or_else(|| request.failed("it was stopped"))?;
        let (mut work, started, timeout) = (std::pin::pin!(work), Instant::now(), idle_timeout(self.host));
        while started.elapsed() < timeout {
            self.progress.check()?;
            if let Some((_, time)) = self.deadline.filter(|(began, time)| began.elapsed() > *time) {
                return Err(request.failed(&format!("it took more than {} seconds", time.as_secs())));
            }
            if let Ok(result) =
                runtime.block_on(async { tokio::time::timeout(POLL_INTERVAL, &mut work).await })
            {
                return result.map_err(|cause| request.network_error(cause));
            }
        }
        Err(timed_out(&request.shown, timeout))
    }
}

impl Request {
    pub(super) fn new(url: Url) -> Self {
        let (shown, secret) = (url.to_string(), Secret::default());
        Self { url, shown, secret, token: None, accept: "*/*", is_listed: false }
    }

    fn network_error(&self, cause: reqwest::Error) -> Error {
        let cause = cause.without_url();
        let reason = innermost_reason(&cause);
        self.failed(&if cause.is_body() || cause.is_decode() {
            format!("the connection was cut: {reason}")
        } else {
            reason
        })
    }

    fn failed(&self, reason: &str) -> Error {
        Error::fetch(format!("cannot download `{}`: {reason}", self.shown))
    }
}

/// The innermost cause says what happened. The outer ones would repeat the address, secrets included.
fn innermost_reason(cause: &reqwest::Error) -> String {
    let innermost = std::iter::successors(cause.source(), |outer| (*outer).source()).last();
    let reason = innermost.map_or_else(|| cause.to_string(), ToString::to_string);
    reason.split(" (os error").next().unwrap_or_default().to_lowercase()
}

fn client(host: &Host) -> reqwest::Result<Client> {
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
    let direct = host.first_variable(&["no_proxy", "NO_PROXY"]).and_then(NoProxy::from_string);
    let proxies = [
        host.first_variable(&["https_proxy", "HTTPS_PROXY"]).map(Proxy::https),
        host.first_variable(&["http_proxy", "HTTP_PROXY"]).map(Proxy::http),
        host.first_variable(&["all_proxy", "ALL_PROXY"]).map(Proxy::all),
    ];
    for proxy in proxies.into_iter().flatten() {
        builder = builder.proxy(proxy?.no_proxy(direct.clone()));
    }
    builder.build()
}
