//! Where a submodule is fetched from. Its address is somebody else's word, like that of a marketplace's entry.

use std::path::Path;

use url::Url;

use super::address::Source;
use super::git_repository::Repository;
use super::secret::Secret;
use crate::error::{Error, Result};
use crate::git::ask;

pub(super) const FILE: &str = ".gitmodules";

/// The source of the submodule at `path` in the repository `above`, whose `.gitmodules` is at `list`.
pub(super) fn source(above: &Repository, list: &Path, path: &str) -> Result<Source> {
    let mut command = above.git();
    let settings = ask(command.args(["config", "--no-includes", "--null", "--list", "--file"]).arg(list))?;
    let settings = settings.unwrap_or_default();
    let settings = || settings.split('\0').filter_map(|setting| setting.split_once('\n'));
    let name = settings().find_map(|(key, value)| {
        key.strip_suffix(".path").filter(|_| value.trim_start_matches("./").trim_end_matches('/') == path)
    });
    let written = settings().find(|(key, _)| key.strip_suffix(".url").is_some_and(|own| Some(own) == name));
    let (_, written) = written.ok_or_else(|| Error::refused(format!("`{FILE}` has no address for it")))?;
    let (location, secret) = located(written, &above.source)
        .ok_or_else(|| Error::refused(format!("its address in `{FILE}` is not that of a repository")))?;
    let source = Source { secret, ..Source::new(above.source.kind, location) };
    source.require_reachable_from(&above.source).map(|()| source)
}

fn located(written: &str, above: &Source) -> Option<(String, Secret)> {
    if written.starts_with("./") || written.starts_with("../") {
        // It stays on the same server, so the same credentials hold.
        let (server, folder) =
            match Url::parse(&above.location).ok().filter(|_| above.location.contains("://")) {
                Some(url) => above.location.split_at(above.location.len().checked_sub(url.path().len())?),
                None => above.location.split_at(above.location.find(':')? + 1),
            };
        let slash = if folder.starts_with('/') { "/" } else { "" };
        return Some((
            format!("{server}{slash}{}", super::paths::followed(folder, written)?),
            above.secret.clone(),
        ));
    }
    if let Ok(url) = Url::from_file_path(written) {
        return Some((url.into(), Secret::default()));
    }
    // git would take these for an option, or for the name of a helper program to run.
    if written.starts_with('-') || written.contains(char::is_control) || written.contains("::") {
        return None;
    }
    if !written.contains("://") {
        let is_ssh = written.split_once(':').is_some_and(|(server, _)| !server.contains('/'));
        return is_ssh.then(|| (written.to_owned(), Secret::default()));
    }
    let mut url = Url::parse(written).ok()?;
    let secret = Secret::take_from(&mut url);
    matches!(url.scheme(), "https" | "http" | "ssh" | "git" | "file").then(|| (url.into(), secret))
}
