//! Fetches a commit, and reads its files straight from git's objects. With no checkout, no filter,
//! attribute or line-end setting can change a byte, and the modes are the repository's own.
//!
//! The commit comes without its large files. Those are fetched when something that is installed has them.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use url::Url;

use super::address::Source;
use super::git_process::{GitError, GitProcess, Transfer, forbid_ssh_prompts, log_in};
use super::limits::{DOWNLOAD_LIMIT, too_large};
use super::paths::Kind;
use super::progress::Progress;
use super::secret::token_for;
use super::sink::limit_error;
use crate::disk::delete::{self, Proof};
use crate::disk::write;
use crate::error::{Error, Result};
use crate::git::{ask, git};
use crate::platform::Host;

const EVERY_BRANCH: [&str; 2] = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
const LINE_LIMIT: u64 = 8 * 1024;
/// How long the list of a commit's files may be, which is some 300,000 of them.
const LIST_LIMIT: usize = 32 * 1024 * 1024;
/// Most skills are small files, and then one transfer is all that it takes.
const SMALL_FILES: &str = "--filter=blob:limit=64k";
/// How much of those is worth waiting for, before the commit is fetched with no file at all.
const SMALL_FILES_LIMIT: u64 = 24 * 1024 * 1024;
const NO_FILES: &str = "--filter=blob:none";
/// It is defined only while git fetches, so no other command can fetch a missing file behind our back.
const REMOTE: &str = "skillkeep-source";
/// git's default is to send a repository on this machine whole.
const LOCAL_SERVER: &str =
    "--upload-pack=git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack";

/// A scratch repository that fetches from one address.
#[derive(Debug)]
pub(super) struct Repository {
    pub(super) host: Host,
    pub(super) progress: Progress,
    pub(super) folder: PathBuf,
    pub(super) source: Source,
}

/// One file, folder, link or submodule of a commit.
#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub(super) kind: Kind,
    pub(super) is_executable: bool,
    /// The id of its content, or of a submodule's commit.
    pub(super) object: String,
}

impl Repository {
    /// The commit that a reference names, or `None` if the repository has no such thing.
    pub(super) fn fetch(&self, reference: &str) -> Result<Option<String>> {
        let may_be_commit = reference.len() >= 7 && reference.bytes().all(|byte| byte.is_ascii_hexdigit());
        let mut options = vec![SMALL_FILES, "--depth=1"];
        let mut result = self.start_over(&options, &[reference], SMALL_FILES_LIMIT)?;
        if result.as_ref().is_err_and(|error| error.is_too_large) {
            options[0] = NO_FILES;
            result = self.start_over(&options, &[reference], DOWNLOAD_LIMIT)?;
        }
        if result.as_ref().is_err_and(|error| error.is_shallow_unsupported) {
            result = self.start_over(&[NO_FILES], &[reference], DOWNLOAD_LIMIT)?;
        }
        match result {
            Ok(()) => self.commit("FETCH_HEAD"),
            // Not every server hands out a commit by its name, and none by a short one.
            Err(error) if error.is_missing_reference && may_be_commit => {
                self.start_over(&[NO_FILES], &EVERY_BRANCH, DOWNLOAD_LIMIT)?
                    .map_err(|error| self.transfer_failed(&error))?;
                self.commit(reference)
            }
            Err(error) if error.is_missing_reference => Ok(None),
            Err(error) => Err(self.transfer_failed(&error)),
        }
    }

    fn commit(&self, name: &str) -> Result<Option<String>> {
        ask(self.git().args(["rev-parse", "--quiet", "--verify", &format!("{name}^{{commit}}")]))
    }

    /// Fetches into an empty repository, because a transfer that was cut off leaves locks behind.
    fn start_over(&self, options: &[&str], references: &[&str], limit: u64) -> Result<Result<(), GitError>> {
        delete::proven(&self.folder, Proof::Within(write::parent(&self.folder)))?;
        write::create_folders(&self.folder)?;
        ask(git(&self.host, &self.folder).args(["init", "--quiet", "--bare", "--template="]))?.ok_or_else(
            || Error::fetch(format!("git cannot make a repository in `{}`", self.folder.display())),
        )?;
        self.fetch_with(options, references, None, limit)
    }

    fn fetch_with(
        &self,
        options: &[&str],
        references: &[&str],
        input: Option<&str>,
        limit: u64,
    ) -> Result<Result<(), GitError>> {
        let server = self.source.location.starts_with("file:").then_some(LOCAL_SERVER);
        self.transfer(limit, |command| {
            command.args(["fetch", "--progress", "--no-tags", "--no-recurse-submodules"]).args(server);
            command.args(options).args(["--", REMOTE]).args(references).stdout(Stdio::null());
            input.map(|input| self.as_input(input).map(|file| command.stdin(file))).transpose().map(drop)
        })
    }

    /// Runs a git command that talks to the server. The user's own credentials come first, and a token from
    /// the environment only if those fail.
    fn transfer(
        &self,
        limit: u64,
        finish: impl Fn(&mut Command) -> Result<()>,
    ) -> Result<Result<(), GitError>> {
        let address = &self.source.location;
        let url = Url::parse(address).ok().filter(|url| url.scheme().starts_with("http"));
        let run = |login: Option<(&str, &str)>| {
            let mut command = self.git();
            match (&url, login) {
                (Some(url), Some((user, password))) => log_in(&mut command, url, user, password),
                _ => forbid_ssh_prompts(&self.host, &mut command, &self.folder)?,
            }
            let remote = [&format!("url={address}"), "promisor=true", "partialCloneFilter=blob:none"];
            let others = [
                "fetch.unpackLimit=1",
                "fetch.negotiationAlgorithm=noop",
                "gc.auto=0",
                "maintenance.auto=false",
            ];
            for setting in
                remote.map(|it| format!("remote.{REMOTE}.{it}")).iter().map(String::as_str).chain(others)
            {
                command.args(["-c", setting]);
            }
            command.args(["-c", &format!("remote.lfsDefault={REMOTE}")]);
            finish(&mut command)?;
            Transfer { host: &self.host, progress: &self.progress, folder: &self.folder, address, limit }
                .run(command)
        };
        let login = self.source.secret.login.as_ref();
        let result = run(login.map(|(user, password)| (user.as_str(), password.as_str())))?;
        match url.as_ref().and_then(|url| token_for(&self.host, url)) {
            Some(token) if result.as_ref().is_err_and(|error| error.needs_login) => {
                run(Some(("oauth2", token)))
            }
            _ => Ok(result),
        }
    }

    /// Everything in a commit, by its path, with folders before what is in them.
    pub(super) fn list(&self, commit: &str) -> Result<Vec<(String, Entry)>> {
        let mut list = GitProcess::start(
            self.git()
                .args(["ls-tree", "-r", "-t", "-z", commit])
                .stdout(Stdio::piped())
                .stderr(Stdio::null()),
        )?;
        let mut lines = BufReader::new(list.0.stdout.take().ok_or_else(|| self.damaged())?);
        let (mut entries, mut length) = (Vec::new(), 0);
        while let Some(line) = read_until(&mut lines, 0) {
            length += line.len();
            if length > LIST_LIMIT {
                let limit = LIST_LIMIT >> 20;
                return Err(limit_error(&format!("the list of its files is longer than {limit} MiB")));
            }
            let line = String::from_utf8_lossy(&line);
            let (header, path) = line.split_once('\t').ok_or_else(|| self.damaged())?;
            let [mode, kind, object] = header.split(' ').collect::<Vec<_>>()[..] else {
                return Err(self.damaged());
            };
            let kind = match (kind, mode) {
                ("tree", _) => Kind::Folder,
                ("commit", _) => Kind::Submodule,
                (_, "120000") => Kind::Link,
                _ => Kind::File,
            };
            let entry = Entry { kind, is_executable: mode == "100755", object: object.to_owned() };
            entries.push((path.to_owned(), entry));
        }
        list.0
            .wait()
            .ok()
            .filter(std::process::ExitStatus::success)
            .map(|_| entries)
            .ok_or_else(|| self.damaged())
    }

    /// Fetches those of a commit's files that have not come yet, and returns the size of all of them
    /// together. `None` if more than `limit` would have to be downloaded.
    pub(super) fn download(&self, commit: &str, objects: &[&str], limit: u64) -> Result<Option<u64>> {
        let (size, missing) = self.sizes(objects)?;
        if missing.is_empty() {
            return Ok(Some(size));
        }
        self.progress.begin(format!("Fetching files of {}", self.source.location))?;
        let options = [NO_FILES, "--no-write-fetch-head", "--stdin"];
        let mut result = self.fetch_with(&options, &[], Some(&missing), limit)?;
        // A server may hold files back, and yet refuse to hand them out one by one.
        if result.as_ref().is_err_and(|error| error.is_missing_reference) {
            result = self.fetch_with(&["--refetch", "--no-filter", "--depth=1"], &[commit], None, limit)?;
        }
        match result {
            Ok(()) => Ok(Some(self.sizes(objects)?.0)),
            Err(error) if error.is_too_large => Ok(None),
            Err(error) => Err(self.transfer_failed(&error)),
        }
    }

    /// The size of those that are here, and the ids of the others on a line each.
    fn sizes(&self, objects: &[&str]) -> Result<(u64, String)> {
        let input = self.as_input(&objects.join("\n"))?;
        let answers = ask(self.git().args(["cat-file", "--batch-check", "--buffer"]).stdin(input))?;
        let (mut total, mut missing) = (0_u64, String::new());
        for answer in answers.ok_or_else(|| self.damaged())?.lines() {
            match answer.strip_suffix(" missing") {
                Some(object) => missing += &format!("{object}\n"),
                None => total = total.saturating_add(size_in(answer).ok_or_else(|| self.damaged())?),
            }
        }
        Ok((total, missing))
    }

    /// Hands `take` the position, size and content of each of these files, which must have been downloaded.
    pub(super) fn read(
        &self,
        objects: &[&str],
        mut take: impl FnMut(usize, u64, &mut dyn Read) -> Result<()>,
    ) -> Result<()> {
        let (mut command, input) = (self.git(), self.as_input(&objects.join("\n"))?);
        command.args(["cat-file", "--batch", "--buffer"]).stdin(input);
        let mut process = GitProcess::start(command.stdout(Stdio::piped()).stderr(Stdio::null()))?;
        let mut contents = BufReader::new(process.0.stdout.take().ok_or_else(|| self.damaged())?);
        for position in 0..objects.len() {
            let header = read_until(&mut contents, b'\n').and_then(|header| String::from_utf8(header).ok());
            let size = header.and_then(|header| size_in(&header)).ok_or_else(|| self.damaged())?;
            let mut content = contents.by_ref().take(size);
            take(position, size, &mut content)?;
            let skipped = content.limit() + 1;
            std::io::copy(&mut contents.by_ref().take(skipped), &mut std::io::sink())
                .map_err(|_| self.damaged())?;
        }
        Ok(())
    }

    /// Has Git LFS download what a pointer stands for, to `to`.
    pub(super) fn download_large_file(&self, pointer: &str, to: &Path) -> Result<()> {
        if ask(self.git().args(["lfs", "version"]))?.is_none() {
            return Err(Error::fetch("`git-lfs` is not installed"));
        }
        let result = self.transfer(DOWNLOAD_LIMIT, |command| {
            delete::proven(to, Proof::Within(write::parent(to)))?;
            command.args(["lfs", "smudge"]).env_remove("GIT_LFS_SKIP_SMUDGE");
            command.stdin(self.as_input(pointer)?).stdout(write::open_new(to, false)?);
            Ok(())
        });
        result?.map_err(|error| self.transfer_failed(&error))
    }

    /// A file, rather than a pipe that we would have to fill while we read the answers.
    fn as_input(&self, text: &str) -> Result<File> {
        write::attempt(&self.folder, || {
            let mut file = tempfile::tempfile_in(&self.folder)?;
            file.write_all(text.as_bytes())?;
            std::io::Seek::rewind(&mut file).map(|()| file)
        })
    }

    pub(super) fn git(&self) -> Command {
        let mut command = git(&self.host, &self.folder);
        command.env("GIT_DIR", Path::new(".")).env("GIT_NO_LAZY_FETCH", "1");
        command
    }

    fn failed(&self, reason: &str) -> Error {
        Error::fetch(format!("cannot fetch `{}`: {reason}", self.source.location))
    }

    fn damaged(&self) -> Error {
        self.failed("the data that the server sent is incomplete")
    }

    fn transfer_failed(&self, error: &GitError) -> Error {
        if error.is_too_large {
            return too_large(&self.source.location);
        }
        if !error.needs_login {
            return self.failed(&error.message);
        }
        let doubt = super::secret::doubt_about_token(&self.host, &self.source.location);
        self.failed(&format!("it does not exist, or needs credentials that git does not have ({}){doubt}", error.message))
            .with_help("Skillkeep never asks for a password; set up a git credential helper or an SSH key, or set GITHUB_TOKEN or GITLAB_TOKEN")
    }
}

fn size_in(header: &str) -> Option<u64> {
    header.rsplit(' ').next()?.parse().ok()
}

fn read_until(reader: &mut impl BufRead, end: u8) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(LINE_LIMIT).read_until(end, &mut bytes).ok()?;
    bytes.pop().map(|_| bytes)
}
