//! Scratch homes for tests, and ways to look at and wait for the disk.

// Tests run on Linux, but the workspace must build everywhere.
#![cfg(unix)]

pub mod records;
mod server;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub use server::{Reply, Request, Server};

/// Long enough for a loaded machine; a test that passes never waits this long.
pub const PATIENCE: Duration = Duration::from_secs(40);

/// A home folder with an empty default library, deleted when dropped.
pub struct Home {
    root: PathBuf,
    _folder: tempfile::TempDir,
}

/// What is at one path, for comparing trees.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Node {
    Folder { mode: u32 },
    File { mode: u32, content: String },
    Link(PathBuf),
    Other,
}

impl Default for Home {
    fn default() -> Self {
        let home = Self::bare();
        home.folder(".skillkeep/plugins");
        home
    }
}

impl Home {
    /// Without a library.
    pub fn bare() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { root: folder.path().canonicalize().unwrap(), _folder: folder }
    }

    /// A path below the home. A leading `@` stands for the library's `plugins/`.
    pub fn path(&self, below: &str) -> PathBuf {
        let below = below
            .strip_prefix('@')
            .map_or_else(|| below.to_owned(), |rest| format!(".skillkeep/plugins/{rest}"));
        self.root.join(below).components().collect()
    }

    pub fn folder(&self, path: &str) -> &Self {
        fs::create_dir_all(self.path(path)).unwrap();
        self
    }

    pub fn file(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.with_parent(path), content).unwrap();
        self
    }

    /// A link to an absolute path, or with a target that starts with `..`, a relative one.
    pub fn link(&self, path: &str, target: &str) -> &Self {
        symlink(
            if target.starts_with("..") { target.into() } else { self.path(target) },
            self.with_parent(path),
        )
        .unwrap();
        self
    }

    /// A valid skill in this folder, named after it.
    pub fn skill_at(&self, folder: &str) -> &Self {
        let name = folder.rsplit(['/', '@']).next().unwrap();
        self.file(
            &format!("{folder}/SKILL.md"),
            format!("---\nname: {name}\ndescription: Does {name}.\n---\n\n# {name}\n"),
        )
    }

    /// Valid skills in the library, by id.
    pub fn skills(&self, ids: &[&str]) -> &Self {
        ids.iter().fold(self, |home, id| home.skill_at(&folder_of(id)))
    }

    /// A Claude Code plugin in this folder, named after it, with valid skills.
    pub fn plugin_at(&self, folder: &str, version: &str, skills: &[&str]) -> &Self {
        let name = folder.rsplit(['/', '@']).next().unwrap();
        self.file(
            &format!("{folder}/.claude-plugin/plugin.json"),
            format!(r#"{{"name": "{name}", "version": "{version}"}}"#),
        );
        skills.iter().fold(self, |home, skill| home.skill_at(&format!("{folder}/skills/{skill}")))
    }

    /// Packs a folder with real tar, as `<folder>.tar.gz`, and returns the bytes.
    pub fn pack(&self, folder: &str) -> Vec<u8> {
        let (path, archive) = (self.path(folder), self.path(&format!("{folder}.tar.gz")));
        let mut tar = self.command("tar");
        tar.arg("czf").arg(&archive).arg("-C").arg(path.parent().unwrap()).arg(path.file_name().unwrap());
        assert!(tar.status().unwrap().success());
        fs::read(archive).unwrap()
    }

    /// Declares a skill's dependencies.
    pub fn needs(&self, id: &str, required: &str, optional: &str) -> &Self {
        self.file(
            &format!("{}/dashboard.yaml", folder_of(id)),
            format!("dependencies:\n  required: [{required}]\n  optional: [{optional}]\n"),
        )
    }

    pub fn rename(&self, from: &str, to: &str) -> &Self {
        fs::rename(self.path(from), self.with_parent(to)).unwrap();
        self
    }

    #[allow(clippy::disallowed_methods, reason = "this is the user deleting")]
    pub fn remove(&self, path: &str) -> &Self {
        let path = self.path(path);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
        self
    }

    pub fn chmod(&self, path: &str, mode: u32) -> &Self {
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(mode)).unwrap();
        self
    }

    /// Makes a file or folder look as if it was last changed this many days ago.
    pub fn age(&self, path: &str, days: u64) -> &Self {
        let time = std::time::SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
        fs::File::open(self.path(path)).unwrap().set_modified(time).unwrap();
        self
    }

    pub fn append(&self, path: &str, more: &str) -> &Self {
        let mut file = fs::File::options().create(true).append(true).open(self.with_parent(path)).unwrap();
        std::io::Write::write_all(&mut file, more.as_bytes()).unwrap();
        self
    }

    /// Whether anything has this name, a dangling link included.
    pub fn has(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|cause| panic!("{path}: {cause}"))
    }

    /// The sorted names in a folder, or none if it is not there.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        let mut names: Vec<String> =
            entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    /// Everything below a folder: bytes, modes and links.
    pub fn tree(&self, folder: &str) -> BTreeMap<PathBuf, Node> {
        let root = self.path(folder);
        let describe = |entry: walkdir::DirEntry| {
            let (path, kind) = (entry.path(), entry.file_type());
            let mode = entry.metadata().unwrap().permissions().mode();
            let node = match () {
                () if kind.is_symlink() => Node::Link(fs::read_link(path).unwrap()),
                () if kind.is_dir() => Node::Folder { mode },
                () if kind.is_file() => {
                    Node::File { mode, content: fs::read(path).unwrap().escape_ascii().to_string() }
                }
                () => Node::Other,
            };
            (path.strip_prefix(&root).unwrap().to_owned(), node)
        };
        walkdir::WalkDir::new(&root).min_depth(1).into_iter().flatten().map(describe).collect()
    }

    /// A command that sees this home, and nothing else of the environment but PATH.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", &self.root)
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("TZ", "UTC");
        command.current_dir(&self.root);
        command
    }

    /// Runs real git in a folder, and returns what it printed.
    pub fn git(&self, folder: &str, arguments: &[&str]) -> String {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
        let output = self
            .command("git")
            .current_dir(self.path(folder))
            .args(identity)
            .args(arguments)
            .output()
            .unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Makes a folder a git repository with everything in it committed.
    pub fn commit_all(&self, folder: &str) -> &Self {
        for arguments in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "all"]] {
            self.git(folder, arguments);
        }
        self
    }

    /// Unpacks an archive of the corpus to `~/<name>`.
    pub fn unpack_corpus(&self, name: &str) -> &Self {
        let archive = corpus_archive(name);
        assert!(
            self.command("tar").arg("xzf").arg(&archive).status().unwrap().success(),
            "cannot unpack {}",
            archive.display()
        );
        self
    }

    fn with_parent(&self, path: &str) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}

/// An archive of real plugins. A test that uses one is `#[ignore]`d, with a reason that names the variable.
pub fn corpus_archive(name: &str) -> PathBuf {
    let corpus = std::env::var_os("SKILLKEEP_CORPUS").filter(|folder| !folder.is_empty());
    Path::new(&corpus.expect("SKILLKEEP_CORPUS is not set")).join(format!("{name}.tar.gz"))
}

/// `career/cv` as `@career/skills/cv`.
pub fn folder_of(id: &str) -> String {
    format!("@{}", id.replacen('/', "/skills/", 1))
}

/// Waits until `check` gives a value.
#[track_caller]
pub fn wait_for<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = check() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(15));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut check: impl FnMut() -> bool) {
    wait_for(what, || check().then_some(()));
}

/// A child process that is killed when the test ends, however it ends.
pub struct Running(pub std::process::Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}
