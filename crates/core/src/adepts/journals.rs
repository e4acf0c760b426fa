//! A domain's journals, and moving old ones from its root into `journal/`.

use std::path::Path;

use super::domain::Domain;
use crate::disk::layout::file_name;
use crate::disk::step::Step;
use crate::disk::{read, write};
use crate::error::{Error, Failure, Result};
use crate::git::{ask, git};
use crate::plans::Proposal;
use crate::platform::Host;
use crate::words::counted;

const FOLDER: &str = "journal";

fn date_of(name: &str) -> Option<&str> {
    name.get(..10)
        .filter(|date| date.parse::<jiff::civil::Date>().is_ok() && name.to_lowercase().ends_with(".md"))
}

pub(super) fn is_old(name: &str) -> bool {
    date_of(name).is_some() && name.to_lowercase().contains("journal")
}

/// The names of the journals that are still in the domain's root folder.
pub(super) fn old(domain: &Domain) -> impl Iterator<Item = &str> {
    domain.entries.iter().map(|entry| entry.name.as_str()).filter(|name| is_old(name))
}

fn folder(domain: &Domain) -> std::path::PathBuf {
    domain.path.join(read::find(&domain.entries, FOLDER).map_or(FOLDER, |entry| &entry.name))
}

pub(super) fn dates(domain: &Domain) -> Vec<String> {
    let filed = read::entries(&folder(domain)).unwrap_or_default();
    filed
        .iter()
        .map(|entry| entry.name.as_str())
        .chain(old(domain))
        .filter_map(date_of)
        .map(str::to_owned)
        .collect()
}

pub(crate) fn migrate(proposal: &mut Proposal, adepts: &Path) -> Result<()> {
    let mut moved = 0;
    for domain in Domain::all(adepts)? {
        for name in old(&domain) {
            match proposal.plan.exists(&folder(&domain).join(name)) {
                true => proposal.failures.push(Failure {
                    name: format!("{}/{name}", domain.slug),
                    error: Error::state("`journal/` already has a file with that name")
                        .with_help("both were left as they are"),
                }),
                false => {
                    moved += proposal
                        .plan
                        .rename(&domain.path.join(name), &folder(&domain).join(name))
                        .map(|()| 1)?
                }
            }
        }
    }
    proposal.summary = if moved == 0 {
        "No journal was moved".to_owned()
    } else {
        format!("Moved {} into journal/", counted(moved, "old journal"))
    };
    Ok(())
}

/// Stages the moves of tracked journals, or their undoing, as `git mv` would. Returns what went wrong.
pub(crate) fn follow_in_git(host: &Host, steps: &[Step]) -> Option<String> {
    let follow = |step: &Step| -> Option<String> {
        let Step::Move { from, to, .. } = step else { return None };
        let (from, to) = (Path::new(from), Path::new(to));
        let domain = [from, to]
            .map(write::parent)
            .into_iter()
            .min()
            .filter(|_| from.is_absolute() && is_old(&file_name(from)))?;
        let tracked =
            ask(git(host, domain).args(["--literal-pathspecs", "ls-files", "--stage", "--"]).arg(from))
                .ok()??;
        let [mode, object, ..] = tracked.split(' ').collect::<Vec<_>>()[..] else { return None };
        let prefix = ask(git(host, domain).args(["rev-parse", "--show-prefix"])).ok()??;
        let entry = format!(
            "{mode},{object},{prefix}{}",
            crate::disk::layout::slashed(to.strip_prefix(domain).ok()?)
        );
        let staged = ask(git(host, domain)
            .args(["update-index", "--add", "--cacheinfo", &entry, "--force-remove", "--"])
            .arg(from));
        (!matches!(staged, Ok(Some(_)))).then(|| {
            "git's index could not be updated; run `git add -A` on the journals to keep their history"
                .to_owned()
        })
    };
    Vec::from_iter(steps.iter().filter_map(follow)).pop()
}
