//! A bare repository of our own, so that a library's `.git`, if the user keeps one, is never touched.

use std::collections::HashMap;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::files::{self, Blob, EXECUTABLE, FILE, Files, LINK, SIZE_LIMIT};
use crate::disk::delete::{self, Proof};
use crate::disk::write;
use crate::error::{Error, Result};
use crate::git::{ask, git, not_started};
use crate::platform::Host;
use crate::sources::git_process::{Transfer, forbid_ssh_prompts};
use crate::sources::progress::Progress;

const TOTAL_LIMIT: u64 = 2 * 1024 * 1024 * 1024;
const ENTRY_LIMIT: usize = 500_000;
const DEFAULT_BRANCH: &str = "refs/heads/main";

pub(crate) struct Repository<'a> {
    host: &'a Host,
    folder: PathBuf,
}

/// The remote's branch.
#[derive(Debug, Clone)]
pub(crate) struct Tip {
    branch: String,
    /// `None` while the remote is empty.
    pub(crate) commit: Option<String>,
}

/// A commit's files.
#[derive(Debug, Default)]
pub(super) struct Listing {
    pub(super) shared: Files,
    /// These stay in the remote as they are, and never reach the library.
    pub(super) others: Files,
}

impl<'a> Repository<'a> {
    /// The caller holds the lock of syncing, so any lock of git's was left by a kill.
    pub(crate) fn open(host: &'a Host, folder: &Path) -> Result<Self> {
        let repository = Self { host, folder: folder.join("git") };
        if !folder.exists() {
            // It has a copy of files that may be private.
            write::create_folder_with_mode(folder, Some(0o700))?;
        }
        write::create_folders(&repository.folder)?;
        for left in ["work", "git/config.lock", "git/HEAD.lock", "git/packed-refs.lock", "git/refs/tip.lock"]
        {
            delete::proven(&folder.join(left), Proof::Within(folder))?;
        }
        write::create_folders(&repository.work())?;
        repository.run(&["init", "--quiet", "--bare", "--template="], &[])?;
        Ok(repository)
    }

    /// A folder for what is needed during one sync.
    pub(super) fn work(&self) -> PathBuf {
        self.folder.with_file_name("work")
    }

    pub(crate) fn fetch(&self, address: &str, progress: &Progress) -> Result<Tip> {
        progress.begin(format!("Fetching {address}"))?;
        let unreachable = |cause: String| {
            Error::fetch(format!("cannot reach `{address}`: {cause}"))
                .with_help("check the address, your connection and your login; your library has not changed")
        };
        let answer = self.work().join("branches");
        let mut listing = self.command(&["ls-remote", "--symref", "--", address, "HEAD", DEFAULT_BRANCH]);
        listing.stdout(write::open_new(&answer, false)?);
        self.transfer(listing, address, progress)?.map_err(unreachable)?;
        let answer = crate::disk::text::read(&answer).map_err(|cause| Error::read(&answer, &cause))?;
        let named = answer.lines().find_map(|line| line.strip_prefix("ref: ")?.strip_suffix("\tHEAD"));
        let branch =
            named.filter(|name| name.starts_with("refs/heads/")).unwrap_or(DEFAULT_BRANCH).to_owned();
        if answer.trim().is_empty() {
            return Ok(Tip { branch, commit: None });
        }
        let wanted = format!("+{branch}:refs/tip");
        let options = ["fetch", "--progress", "--no-tags", "--no-recurse-submodules", "--", address, &wanted];
        self.transfer(self.command(&options), address, progress)?.map_err(unreachable)?;
        Ok(Tip { branch, commit: Some(self.line(&["rev-parse", "refs/tip^{commit}"], &[])?) })
    }

    /// It never forces, so it fails if another machine was quicker.
    pub(super) fn push(&self, address: &str, tip: &Tip, commit: &str, progress: &Progress) -> Result<()> {
        progress.begin(format!("Sending to {address}"))?;
        let target = format!("{commit}:{}", tip.branch);
        let command = self.command(&["push", "--progress", "--quiet", "--", address, &target]);
        self.transfer(command, address, progress)?.map_err(|cause| {
            Error::fetch(format!("`{address}` did not take this machine's changes: {cause}")).with_help(
                "they are safe in your library; sync again, and if that fails too, check that you may push there",
            )
        })?;
        self.run(&["-c", "gc.auto=6700", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet"], &[]).ok();
        Ok(())
    }

    pub(super) fn list(&self, commit: Option<&str>) -> Result<Listing> {
        let (mut listing, mut total) = (Listing::default(), 0);
        let Some(commit) = commit else { return Ok(listing) };
        let printed = String::from_utf8(self.run(&["ls-tree", "-r", "-l", "-z", commit], &[])?)
            .map_err(|_| Error::refused("the remote has a file whose name is not valid Unicode"))?;
        for (about, path) in printed.split('\0').filter_map(|entry| entry.split_once('\t')) {
            let [mode, _, id, size] = Vec::from_iter(about.split_whitespace())[..] else { continue };
            let (mode, size) = (u32::from_str_radix(mode, 8).unwrap_or(0), size.parse().unwrap_or(0));
            let fits = [FILE, EXECUTABLE, LINK].contains(&mode)
                && size <= SIZE_LIMIT
                && files::is_shared(path)
                && files::can_hold(path, mode);
            let files = if fits { &mut listing.shared } else { &mut listing.others };
            files.insert(path.to_owned(), Blob { mode, id: id.to_owned() });
            total += size;
            if total > TOTAL_LIMIT || files.len() > ENTRY_LIMIT {
                return Err(Error::refused("the remote holds more than 2 GiB, or more than 500,000 files"));
            }
        }
        let targets = self.read(listing.shared.values().filter(|blob| blob.mode == LINK))?;
        let leaves = |path: &String, blob: &mut Blob| {
            let target = || targets.get(&blob.id).and_then(|bytes| str::from_utf8(bytes).ok());
            blob.mode == LINK && !target().is_some_and(|target| files::is_shared_link(path, target))
        };
        listing.others.extend(listing.shared.extract_if(.., leaves));
        Ok(listing)
    }

    /// The contents, by the blobs' ids.
    pub(super) fn read<'b>(
        &self,
        blobs: impl IntoIterator<Item = &'b Blob>,
    ) -> Result<HashMap<String, Vec<u8>>> {
        let wanted = String::from_iter(blobs.into_iter().flat_map(|blob| [&blob.id, "\n"]));
        let printed = if wanted.is_empty() {
            Vec::new()
        } else {
            self.run(&["cat-file", "--batch"], wanted.as_bytes())?
        };
        let (mut contents, mut rest) = (HashMap::new(), printed.as_slice());
        for id in wanted.lines() {
            let next = memchr::memchr(b'\n', rest).and_then(|end| {
                let size = str::from_utf8(&rest[..end]).ok()?.rsplit(' ').next()?.parse::<usize>().ok()?;
                Some((rest.get(end + 1..end + 1 + size)?, rest.get(end + 2 + size..)?))
            });
            let (content, after) = next.ok_or_else(|| self.damaged(&format!("it lacks the object {id}")))?;
            contents.insert(id.to_owned(), content.to_vec());
            rest = after;
        }
        Ok(contents)
    }

    pub(super) fn read_one(&self, blob: &Blob) -> Result<Vec<u8>> {
        Ok(self.read([blob])?.into_values().next().unwrap_or_default())
    }

    pub(super) fn store(&self, mode: u32, content: &[u8]) -> Result<Blob> {
        Ok(Blob { mode, id: self.line(&["hash-object", "-w", "--no-filters", "--stdin"], content)? })
    }

    /// Their ids, in order. No conversion of line endings changes a byte.
    pub(super) fn store_files(&self, files: impl Iterator<Item = PathBuf>) -> Result<Vec<String>> {
        let paths = String::from_iter(files.map(|file| format!("{}\n", file.display())));
        let ids = self.line(&["hash-object", "-w", "--no-filters", "--stdin-paths"], paths.as_bytes())?;
        Ok(ids.lines().map(str::to_owned).collect())
    }

    /// Those of these paths that a `.gitignore` in the library names.
    pub(super) fn ignored(&self, root: &Path, paths: &[&String]) -> Result<Vec<String>> {
        let mut command = self.command(&["-c", "core.bare=false", "-c", "core.excludesFile="]);
        command.arg("--work-tree").arg(root).current_dir(root).args([
            "check-ignore",
            "--no-index",
            "-z",
            "--stdin",
        ]);
        let input = String::from_iter(paths.iter().flat_map(|path| [path, "\0"]));
        // It exits with 1 if there are none.
        let printed = self.output(command, input.as_bytes(), &[0, 1])?;
        Ok(String::from_utf8_lossy(&printed).split_terminator('\0').map(str::to_owned).collect())
    }

    pub(super) fn tree<'b>(&self, files: impl Iterator<Item = (&'b String, &'b Blob)>) -> Result<String> {
        delete::proven(&self.work().join("index"), Proof::Within(&self.work()))?;
        let lines =
            String::from_iter(files.map(|(path, Blob { mode, id })| format!("{mode:o} {id}\t{path}\0")));
        self.run(&["update-index", "--add", "-z", "--index-info"], lines.as_bytes())?;
        self.line(&["write-tree"], &[])
    }

    pub(super) fn commit(&self, tree: &str, parent: Option<&str>, message: &str) -> Result<String> {
        let mut arguments = vec!["commit-tree", tree];
        arguments.extend(parent.into_iter().flat_map(|parent| ["-p", parent]));
        let nameless = ["-c", "user.name=Skillkeep", "-c", "user.email=skillkeep@localhost"];
        // Git refuses to commit for a user who has not told it their name.
        self.line(&arguments, message.as_bytes())
            .or_else(|_| self.line(&[&nameless[..], &arguments].concat(), message.as_bytes()))
    }

    /// The pairs of an old and a new path that git takes for one file.
    pub(super) fn renames(&self, before: &str, after: &str) -> Result<Vec<(String, String)>> {
        let printed = self.line(&["diff-tree", "-r", "-z", "-M", "--diff-filter=R", before, after], &[])?;
        let fields = Vec::from_iter(printed.split_terminator('\0'));
        Ok(fields.chunks_exact(3).map(|entry| (entry[1].to_owned(), entry[2].to_owned())).collect())
    }

    /// The latest commit that both have in their history.
    pub(super) fn common(&self, one: &str, other: &str) -> Result<Option<String>> {
        ask(&mut self.command(&["merge-base", "--end-of-options", one, other]))
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = git(self.host, &self.folder);
        command.env("GIT_DIR", &self.folder).env("GIT_INDEX_FILE", self.work().join("index"));
        command.args(["-c", "gc.auto=0", "-c", "maintenance.auto=false"]).args(arguments);
        command
    }

    fn transfer(
        &self,
        mut command: Command,
        address: &str,
        progress: &Progress,
    ) -> Result<Result<(), String>> {
        forbid_ssh_prompts(self.host, &mut command, &self.folder)?;
        let transfer =
            Transfer { host: self.host, progress, folder: &self.folder, address, limit: TOTAL_LIMIT };
        Ok(transfer.run(command)?.map_err(|failure| {
            if failure.is_too_large { "it sends more than 2 GiB".to_owned() } else { failure.message }
        }))
    }

    fn line(&self, arguments: &[&str], input: &[u8]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(arguments, input)?).trim().to_owned())
    }

    fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        self.output(self.command(arguments), input, &[0])
    }

    /// The input is a file, so that neither side can wait for the other's pipe.
    fn output(&self, mut command: Command, input: &[u8], successes: &[i32]) -> Result<Vec<u8>> {
        let file = tempfile::tempfile_in(self.work())
            .and_then(|mut file| file.write_all(input).and_then(|()| file.rewind()).map(|()| file));
        command.stdin(file.map_err(|cause| Error::write(&self.work(), &cause))?);
        let output = command.output().map_err(|cause| not_started(&cause))?;
        match output.status.code().is_some_and(|code| successes.contains(&code)) {
            true => Ok(output.stdout),
            false => Err(self.damaged(String::from_utf8_lossy(&output.stderr).trim())),
        }
    }

    fn damaged(&self, cause: &str) -> Error {
        Error::state(format!("git failed: {cause}")).with_help(format!(
            "if that is about `{}`, delete that folder, which is only a copy, and sync again",
            self.folder.display()
        ))
    }
}

impl Drop for Repository<'_> {
    fn drop(&mut self) {
        delete::proven(&self.work(), Proof::Within(&self.work())).ok();
    }
}
