//! What an approval covers: declarations that run by themselves, and the files that they may start.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::files;
use crate::disk::digest;
use crate::disk::layout::{SKILL_FILE, SKILLS, is_junk, is_marker, is_tool_folder, slashed};
use crate::disk::read::{self, Signature};
use crate::formats::catalogue;
use crate::stamp;

/// The hooks of one skill, or everything else that a bundle runs by itself.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Runs {
    /// What approving it records.
    pub(crate) digest: String,
    /// The files that declare it or that it may start, from the bundle's root, each with its hash.
    pub(crate) files: BTreeMap<String, String>,
}

impl Runs {
    /// Each line stands for one thing that runs. A declaring file counts only through its lines.
    pub(super) fn of_bundle(
        root: &Path,
        mut lines: Vec<String>,
        declaring: &[String],
        mut covered: BTreeSet<String>,
    ) -> Option<Self> {
        if lines.is_empty() && covered.is_empty() {
            return None;
        }
        covered.extend(lines.iter().flat_map(|line| named_files(root, line)));
        covered.extend(called_by_name(root, &lines.join("\n")));
        // The started code can load other code by names that we cannot find, so the code around it is
        // covered.
        let is_skill = |folder: &&Path| root.join(folder).join(SKILL_FILE).is_file();
        let skills = covered
            .iter()
            .filter(|file| !is_prose(file))
            .filter_map(|file| Path::new(file).ancestors().find(is_skill));
        for folder in BTreeSet::from_iter(skills.map(Path::to_owned).chain([PathBuf::new()])) {
            covered.extend(
                code_outside_skills(&root.join(&folder)).iter().map(|file| slashed(&folder.join(file))),
            );
        }
        let mut files = hashed(root, covered);
        lines.extend(files.iter().map(|(file, hash)| format!("{file} {hash}")));
        files.extend(hashed(root, declaring.iter().cloned()));
        Some(Self { digest: digest_of(&lines), files })
    }

    /// `hooks` is that field of the frontmatter in `file`. They cover all of the skill's code.
    pub(super) fn of_skill(root: &Path, folder: &Path, file: &str, hooks: &str) -> Self {
        let named = |base: &Path| Vec::from_iter(named_files(base, hooks).iter().map(|file| base.join(file)));
        let own = [called_by_name(folder, hooks), code_outside_skills(folder)].concat();
        let own = own.iter().map(|file| folder.join(file));
        let covered = BTreeSet::from_iter(own.chain(named(folder)).chain(named(root)));
        let from_root = |path: &Path| slashed(path.strip_prefix(root).unwrap_or(path));
        let mut files = hashed(root, covered.iter().map(|path| from_root(path)));
        // Its own files go by their path in the skill, which stays the same wherever the skill is installed.
        let line = |(file, hash): (&String, &String)| match root.join(file).strip_prefix(folder) {
            Ok(own) => format!("./{} {hash}", slashed(own)),
            Err(_) => format!("{file} {hash}"),
        };
        let lines = Vec::from_iter([hooks.to_owned()].into_iter().chain(files.iter().map(line)));
        files.extend(hashed(root, [from_root(&folder.join(file))]));
        Self { digest: digest_of(&lines), files }
    }

    /// The real folders in which a change can alter it.
    pub(super) fn folders(&self, root: &Path) -> impl Iterator<Item = PathBuf> {
        let above = BTreeSet::from_iter(
            self.files.keys().filter_map(|file| Some(root.join(file).parent()?.to_owned())),
        );
        above.into_iter().filter_map(|folder| read::real_path(&folder).ok())
    }
}

fn digest_of(lines: &[String]) -> String {
    stamp::digest(&Vec::from_iter(lines.iter().map(String::as_str)))
}

fn hashed(root: &Path, files: impl IntoIterator<Item = String>) -> BTreeMap<String, String> {
    files.into_iter().map(|file| (file.clone(), content_digest(&root.join(file)))).collect()
}

/// Every scan needs these hashes, so a large file's hash is cached until its inode changes. Unlike the
/// modification time, the inode's change time cannot be set back.
fn content_digest(file: &Path) -> String {
    static LARGE: Mutex<Option<HashMap<PathBuf, (Signature, String)>>> = Mutex::new(None);
    let large = || LARGE.lock().unwrap_or_else(PoisonError::into_inner);
    let stat = Signature::at(file)
        .filter(|stat| crate::platform::HAS_MODES && stat.size > read::FILE_LIMIT && stat.is_reliable());
    let known = stat.and_then(|stat| large().as_ref()?.get(file).filter(|(then, _)| *then == stat).cloned());
    if let Some((_, hash)) = known {
        return hash;
    }
    let real = read::real_path_so_far(file);
    let Some(hash) = real.is_file().then(|| digest::of(&real).ok()).flatten() else {
        return format!("{:?}", Signature::at(file).map(|stat| (stat.size, stat.modified)));
    };
    large().get_or_insert_default().extend(stat.map(|stat| (file.to_owned(), (stat, hash.clone()))));
    hash
}

fn is_prose(file: &str) -> bool {
    matches!(files::extension(file).as_str(), "md" | "txt")
}

/// The files whose name appears anywhere in a declaration. A path may have spaces, or start from another
/// folder.
fn called_by_name(root: &Path, declared: &str) -> Vec<String> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
    let is_called = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let stands_alone = |(at, _)| {
            !declared[..at].ends_with(is_in_word) && !declared[at + name.len()..].starts_with(is_in_word)
        };
        !is_prose(&name)
            && !is_marker(&name)
            && declared.match_indices(&*name).any(stands_alone)
            && entry.path().is_file()
    };
    files::walk(root)
        .filter(is_called)
        .filter_map(|entry| Some(slashed(entry.path().strip_prefix(root).ok()?)))
        .collect()
}

fn code_outside_skills(root: &Path) -> Vec<String> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(is_tool_folder(&name) || (entry.depth() == 1 && name == SKILLS))
    };
    let is_code = |entry: &walkdir::DirEntry| {
        let (extension, name) = (files::extension(entry.path()), entry.file_name().to_string_lossy());
        files::SCRIPT_EXTENSIONS.contains(&extension.as_str())
            || entry.file_name() == "package.json"
            || (!is_prose(&name)
                && extension != "json"
                && !is_marker(&name)
                && !is_junk(&name)
                && entry
                    .metadata()
                    .is_ok_and(|metadata| metadata.is_file() && read::is_executable(&metadata)))
    };
    let found = walkdir::WalkDir::new(root).into_iter().filter_entry(is_searched).flatten().filter(is_code);
    found.filter_map(|entry| Some(slashed(entry.path().strip_prefix(root).ok()?))).collect()
}

/// The bundle's files that a command line names, after a placeholder or by a relative path.
pub(crate) fn named_files(root: &Path, line: &str) -> Vec<String> {
    let line = line.replace("${/}", "/").replace("\\\"", "");
    let words = line.split(|letter: char| letter.is_whitespace() || "\"'`;|&()=<>,[]".contains(letter));
    let paths = words
        .filter_map(|word| if word.starts_with('$') { Some(word.split_once('/')?.1) } else { Some(word) });
    paths
        .filter_map(|path| catalogue::below(path.trim_start_matches('/')).ok())
        .filter(|file| root.join(file).is_file())
        .collect()
}
