//! Fetches a commit, and reads its files straight from git's objects. With no checkout, no filter,
//! attribute or line-end setting can change a byte, and the modes are the repository's own.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use url::Url;

use super::git_process::{GitError, GitProcess, forbid_ssh_prompts, log_in, transfer};
use super::progress::Progress;
use super::secret::{Secret, token_for};
use super::sink::Sink;
use crate::disk::write;
use crate::error::{Error, Result};
use crate::git::{ask, git};
use crate::platform::Host;

const EVERY_BRANCH: [&str; 2] = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
const LINE_LIMIT: u64 = 8 * 1024;

/// A scratch repository that fetches from one address.
pub(super) struct Repository<'a> {
    host: &'a Host,
    progress: &'a Progress,
    folder: PathBuf,
    address: String,
    secret: Secret,
}

impl<'a> Repository<'a> {
    pub(super) fn create(
        host: &'a Host,
        progress: &'a Progress,
        folder: PathBuf,
        address: &str,
        secret: &Secret,
    ) -> Result<Self> {
        write::create_folder(&folder)?;
        ask(git(host, &folder).args(["init", "--quiet", "--bare", "--template="]))?
            .ok_or_else(|| Error::fetch(format!("git cannot make a repository in `{}`", folder.display())))?;
        Ok(Self { host, progress, folder, address: address.to_owned(), secret: secret.clone() })
    }

    /// The commit that a reference names, or `None` if the repository has no such thing.
    pub(super) fn fetch(&self, reference: &str) -> Result<Option<String>> {
        let may_be_commit = reference.len() >= 7 && reference.bytes().all(|byte| byte.is_ascii_hexdigit());
        let mut result = self.transfer(&["--depth=1"], &[reference])?;
        if result.as_ref().is_err_and(|error| error.is_shallow_unsupported) {
            result = self.transfer(&[], &[reference])?;
        }
        match result {
            Ok(()) => self.commit("FETCH_HEAD"),
            // Not every server hands out a commit by its name, and none by a short one.
            Err(error) if error.is_missing_reference && may_be_commit => {
                self.transfer(&[], &EVERY_BRANCH)?.map_err(|error| self.transfer_failed(&error))?;
                self.commit(reference)
            }
            Err(error) if error.is_missing_reference => Ok(None),
            Err(error) => Err(self.transfer_failed(&error)),
        }
    }

    fn commit(&self, name: &str) -> Result<Option<String>> {
        ask(self.git().args(["rev-parse", "--quiet", "--verify", &format!("{name}^{{commit}}")]))
    }

    /// The user's own credentials come first, and a token from the environment only if those fail.
    fn transfer(&self, options: &[&str], references: &[&str]) -> Result<Result<(), GitError>> {
        let url = Url::parse(&self.address).ok().filter(|url| url.scheme().starts_with("http"));
        let run = |login: Option<(&str, &str)>| {
            let mut command = self.git();
            match (&url, login) {
                (Some(url), Some((user, password))) => log_in(&mut command, url, user, password),
                _ => forbid_ssh_prompts(self.host, &mut command, &self.folder)?,
            }
            command.args(["-c", "fetch.unpackLimit=1", "-c", "gc.auto=0", "-c", "maintenance.auto=false"]);
            command.args(["fetch", "--progress", "--no-tags", "--no-recurse-submodules"]).args(options);
            command.arg("--").arg(&self.address).args(references);
            transfer(self.host, self.progress, command, &self.folder, &self.address)
        };
        let result =
            run(self.secret.login.as_ref().map(|(user, password)| (user.as_str(), password.as_str())))?;
        match url.as_ref().and_then(|url| token_for(self.host, url)) {
            Some(token) if result.as_ref().is_err_and(|error| error.needs_login) => {
                run(Some(("oauth2", token)))
            }
            _ => Ok(result),
        }
    }

    /// Writes one folder of a commit to `sink`. Returns the submodules in it, which are not fetched.
    pub(super) fn export(&self, commit: &str, path: &str, sink: &mut Sink) -> Result<Vec<String>> {
        let tree = format!("{commit}:{path}");
        if ask(self.git().args(["cat-file", "-t", &tree]))?.as_deref() != Some("tree") {
            return Err(Error::not_in_source(format!("`{}` has no folder `{path}`", self.address)));
        }
        let mut list = GitProcess::start(
            self.git().args(["ls-tree", "-r", "-z", &tree]).stdout(Stdio::piped()).stderr(Stdio::null()),
        )?;
        let mut objects = GitProcess::start(
            self.git()
                .args(["cat-file", "--batch"])
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::null()),
        )?;
        let damaged = || self.failed("the data that the server sent is incomplete");
        let (entries, mut requests, contents) = (
            list.0.stdout.take().ok_or_else(damaged)?,
            objects.0.stdin.take().ok_or_else(damaged)?,
            objects.0.stdout.take().ok_or_else(damaged)?,
        );
        let (mut entries, mut contents, mut submodules) =
            (BufReader::new(entries), BufReader::new(contents), Vec::new());
        while let Some(entry) = read_until(&mut entries, 0) {
            let entry = String::from_utf8(entry)
                .map_err(|_| Error::refused(format!("a name in `{}` is not valid Unicode", self.address)))?;
            let (header, name) = entry.split_once('\t').ok_or_else(damaged)?;
            let [mode, "blob", object] = header.split(' ').collect::<Vec<_>>()[..] else {
                sink.folder(name)?;
                submodules.push(name.to_owned());
                continue;
            };
            writeln!(requests, "{object}").map_err(|_| damaged())?;
            let header = read_until(&mut contents, b'\n').and_then(|header| String::from_utf8(header).ok());
            let size: u64 =
                header.and_then(|header| header.rsplit(' ').next()?.parse().ok()).ok_or_else(damaged)?;
            let mut content = contents.by_ref().take(size);
            match mode {
                "120000" => sink.link_from(name, &mut content)?,
                _ => sink.file(name, mode == "100755", size, &mut content)?,
            }
            let skipped = content.limit() + 1;
            std::io::copy(&mut contents.by_ref().take(skipped), &mut std::io::sink())
                .map_err(|_| damaged())?;
        }
        list.0.wait().ok().filter(std::process::ExitStatus::success).map(|_| submodules).ok_or_else(damaged)
    }

    fn git(&self) -> std::process::Command {
        let mut command = git(self.host, &self.folder);
        command.env("GIT_DIR", Path::new("."));
        command
    }

    fn failed(&self, reason: &str) -> Error {
        Error::fetch(format!("cannot fetch `{}`: {reason}", self.address))
    }

    fn transfer_failed(&self, error: &GitError) -> Error {
        if !error.needs_login {
            return self.failed(&error.message);
        }
        self.failed(&format!("it does not exist, or needs credentials that git does not have ({})", error.message))
            .with_help("Skillkeep never asks for a password; set up a git credential helper or an SSH key, or set GITHUB_TOKEN or GITLAB_TOKEN")
    }
}

fn read_until(reader: &mut impl BufRead, end: u8) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(LINE_LIMIT).read_until(end, &mut bytes).ok()?;
    bytes.pop().map(|_| bytes)
}
