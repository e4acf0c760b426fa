//! How much a download may be, and how long it may take.

use std::time::Duration;

use crate::error::Error;
use crate::platform::Host;

pub(super) const DOWNLOAD_LIMIT: u64 = 256 * 1024 * 1024;
pub(super) const CATALOGUE_LIMIT: u64 = 32 * 1024 * 1024;
/// How often waiting is interrupted to look for a cancel.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(100);
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// How long a source may stay silent.
pub(super) fn idle_timeout(host: &Host) -> Duration {
    let seconds = host.first_variable(&["SKILLKEEP_TIMEOUT"]).and_then(|seconds| seconds.parse().ok());
    seconds.filter(|seconds| *seconds > 0).map_or(DEFAULT_TIMEOUT, Duration::from_secs)
}

pub(super) fn timed_out(address: &str, timeout: Duration) -> Error {
    Error::fetch(format!("`{address}` timed out: it sent nothing for {} seconds", timeout.as_secs()))
        .with_help("try again, or set SKILLKEEP_TIMEOUT to a larger number of seconds")
}

pub(super) fn too_large(address: &str) -> Error {
    Error::refused(format!("`{address}` is larger than the download limit of {} MiB", DOWNLOAD_LIMIT >> 20))
        .with_help("choose less of it with --select or --path, or fetch it yourself and install the folder that you want")
}
