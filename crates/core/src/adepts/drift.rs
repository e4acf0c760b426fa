//! The commits that have touched what a domain covers since its handoff was verified.

use std::path::Path;

use serde::Serialize;

use crate::git::{ask, git};
use crate::platform::Host;

const MOST_COMMITS: &str = "--max-count=200";
const MOST_GLOBS: usize = 256;

/// One commit of a project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Commit {
    /// Its full hash.
    pub id: String,
    /// The date on which it was made.
    pub date: String,
    /// The first line of its message.
    pub subject: String,
}

/// The error explains why the commits cannot be found.
pub(super) fn since(
    host: &Host,
    project: &Path,
    verified_at: Option<&str>,
    covers: &[String],
) -> Result<Vec<Commit>, String> {
    let commit = verified_at.ok_or("its handoff has no `verified-at`")?;
    let unknown = || format!("git does not know the commit `{commit}`");
    // Only a commit hash will do. A branch moves with the work, so the handoff would never look stale.
    if commit.len() < 4 || !commit.chars().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(unknown());
    }
    let run = |arguments: &[&str], paths: &[String]| {
        ask(git(host, project).env("GIT_NO_LAZY_FETCH", "1").args(arguments).args(paths))
            .map_err(|failure| failure.message)
    };
    let commit = run(&["rev-parse", "--verify", "--quiet", &format!("{commit}^{{commit}}")], &[])?
        .ok_or_else(unknown)?;
    if covers.is_empty() {
        return Err("its index has no `covers`".to_owned());
    }
    let paths: Vec<String> = covers.iter().flat_map(|glob| pathspecs(glob)).collect();
    let log = run(
        &["log", "--no-show-signature", MOST_COMMITS, "--format=%H %cs %s", &format!("{commit}..HEAD"), "--"],
        &paths,
    )?;
    let parse = |line: &str| {
        let mut parts = line.splitn(3, ' ').map(str::to_owned);
        Some(Commit { id: parts.next()?, date: parts.next()?, subject: parts.next().unwrap_or_default() })
    };
    let commits: Vec<Commit> =
        log.ok_or("git does not accept the patterns in its `covers`")?.lines().filter_map(parse).collect();
    if commits.is_empty() && run(&["ls-files", "--"], &paths)?.is_none_or(|files| files.is_empty()) {
        return Err("the patterns in its `covers` match no file that git tracks".to_owned());
    }
    Ok(commits)
}

/// False where git cannot tell, as outside a repository.
pub(super) fn matches_nothing(host: &Host, project: &Path, glob: &str) -> bool {
    matches!(ask(git(host, project).args(["ls-files", "--"]).args(pathspecs(glob))), Ok(Some(files)) if files.is_empty())
}

fn pathspecs(glob: &str) -> impl Iterator<Item = String> + use<> {
    without_braces(glob).into_iter().map(|glob| match glob.strip_prefix('!') {
        Some(left_out) => format!(":(exclude,glob){}", left_out.trim_start_matches('/')),
        None => format!(":(glob){}", glob.trim_start_matches('/')),
    })
}

/// Git's globs have no `{a,b}`.
fn without_braces(glob: &str) -> Vec<String> {
    let (mut pending, mut done) = (vec![glob.to_owned()], Vec::new());
    while let Some(glob) = pending.pop() {
        let innermost =
            glob.split_once('}').and_then(|(before, after)| Some((before.rsplit_once('{')?, after)));
        match innermost.filter(|_| pending.len() + done.len() < MOST_GLOBS) {
            Some(((before, choices), after)) => {
                pending.extend(choices.split(',').map(|choice| format!("{before}{choice}{after}")))
            }
            None => done.push(glob),
        }
    }
    done
}
