//! One sync with a remote that has been fetched: what it brings, and what it then sends.

use std::collections::BTreeSet;

use super::arriving;
use super::base::Synced;
use super::files::{self, Blob, Files, changed_items, has_folder};
use super::merge::{Merge, Versions};
use super::moves::Moves;
use super::repository::{Listing, Repository, Tip};
use super::screening::{self, RiskScan};
use super::snapshot::{self, Snapshot};
use crate::consent::decision::Decision;
use crate::consent::syncing::SyncAnswers;
use crate::disk::layout::{Layout, PLUGINS};
use crate::disk::{read, record};
use crate::error::{Error, Result};
use crate::plans::Proposal;
use crate::sources::paths::upwards;
use crate::sources::progress::Progress;
use crate::stamp;
use crate::words::listed;

/// A summary names three items. Up to this many are named in a note.
const MOST_NAMED: usize = 20;

pub(crate) struct Sync<'a> {
    pub(crate) repository: &'a Repository<'a>,
    pub(crate) address: &'a str,
    pub(crate) tip: Tip,
    pub(crate) answers: &'a SyncAnswers,
    /// A clone only receives.
    pub(crate) sends: bool,
    pub(crate) risks_in: RiskScan,
}

/// What is left to do once the library has changed.
#[derive(Default)]
pub(crate) struct Outgoing {
    marker: Synced,
    /// All that the remote should hold.
    files: Files,
    /// What that changes there, as the user knows it.
    pub(crate) items: Vec<String>,
    /// The same for what has arrived.
    pub(crate) received: Vec<String>,
}

/// The three versions, as they are before any move is followed.
struct Compared {
    marker: Synced,
    base: Files,
    mine: Snapshot,
    theirs: Listing,
    is_rewritten: bool,
}

impl Sync<'_> {
    /// What has changed here since the last sync, and what has changed in the remote.
    pub(crate) fn differences(&self, layout: &Layout) -> Result<[Vec<String>; 2]> {
        let Compared { mut base, mine, mut theirs, .. } = self.compare(layout)?;
        take_own(&mut base, &mine.own);
        take_own(&mut theirs.shared, &mine.own);
        Ok([&mine.files, &theirs.shared].map(|side| changed_items(&base, side)))
    }

    /// Plans what arrives, or puts the open questions to the gate.
    pub(crate) fn plan(&self, proposal: &mut Proposal) -> Result<Outgoing> {
        let (layout, repository) = (proposal.plan.layout, self.repository);
        let Compared { marker, base, mine, theirs, is_rewritten } = self.compare(layout)?;
        let (my_moves, their_moves) = self.moves(layout, &base, &mine.files, &theirs.shared)?;
        let own = BTreeSet::from_iter(mine.own.iter().map(|path| their_moves.new_path(path)));
        let mut versions = Versions {
            base: my_moves.applied_to(&their_moves.applied_to(&base)),
            mine: their_moves.applied_to(&mine.files),
            theirs: my_moves.applied_to(&theirs.shared),
        };
        take_own(&mut versions.base, &own);
        let (mut untouched, now) = (take_own(&mut versions.theirs, &own), versions.mine.clone());
        let merge = Merge::of(repository, versions, self.answers, proposal.now)?;
        if !merge.open.is_empty() {
            proposal.consent.ask(Decision::Sync {
                clashes: merge.open,
                findings: Vec::new(),
                secrets: Vec::new(),
            });
            return Ok(Outgoing::default());
        }
        if let Some(question) =
            self.screen(layout, &now, &merge.files, &theirs.shared, &(&marker.ignored - &mine.ignored))?
        {
            proposal.consent.ask(question);
            return Ok(Outgoing::default());
        }
        their_moves.plan(&mut proposal.plan)?;
        arriving::plan(&mut proposal.plan, repository, &now, &merge.files, proposal.now)?;
        let held = |paths: &BTreeSet<String>| paths.iter().map(|path| their_moves.new_path(path)).collect();
        let mut next =
            Synced { left_out: held(&mine.left_out), ignored: held(&mine.ignored), ..marker.clone() };
        if !proposal.plan.is_empty() || next != marker || marker.at.is_empty() {
            (next.format, next.at, next.commit) =
                (record::FORMAT, stamp::iso(proposal.now), self.tip.commit.clone());
            next.plan(&mut proposal.plan)?;
        }
        let received = changed_items(&mine.files, &merge.files);
        proposal.ids =
            received.iter().filter(|item| !item.contains(' ') && !item.ends_with(".json")).cloned().collect();
        proposal.summary = match received.is_empty() {
            true => format!("Synced with {}", self.address),
            false => format!("Received changes to {}", listed(&received)),
        };
        proposal.notes.extend(
            (4..=MOST_NAMED)
                .contains(&received.len())
                .then(|| format!("changes arrived for {}", received.join(", "))),
        );
        proposal.notes.extend(merge.notes);
        proposal.notes.extend(is_rewritten.then(|| {
            "the remote's history is not the one that this library knew, so whatever it lacks was kept"
                .to_owned()
        }));
        let left_out = Vec::from_iter(mine.left_out.iter().map(|path| format!("`{path}`")));
        proposal.notes.extend((!left_out.is_empty()).then(|| {
            format!(
                "links that cannot be shared and files over 50 MiB stay on this machine: {}",
                listed(&left_out)
            )
        }));
        let is_unfit =
            |(path, blob): &(&String, &Blob)| files::is_shared(path) && !files::can_hold(path, blob.mode);
        let unfit =
            Vec::from_iter(theirs.others.iter().filter(is_unfit).map(|(path, _)| format!("`{path}`")));
        proposal.notes.extend((!unfit.is_empty()).then(|| {
            format!(
                "links, and names that this system does not allow, stay in the remote: {}",
                listed(&unfit)
            )
        }));
        // What this machine keeps to itself goes with a folder that it removes.
        let removed = super::merge::gone_folders(&now, &merge.files);
        untouched.retain(|path, _| !upwards(path).any(|folder| removed.contains(folder)));
        let mut files = merge.files;
        files.extend(untouched);
        let items = if self.sends { changed_items(&theirs.shared, &files) } else { Vec::new() };
        let is_free =
            |path: &String| !has_folder(&files, path) && !upwards(path).any(|it| files.contains_key(it));
        files.extend(Vec::from_iter(theirs.others.into_iter().filter(|(path, _)| is_free(path))));
        Ok(Outgoing { marker: next, files, items, received })
    }

    /// Commits and pushes, if there is anything to send.
    pub(crate) fn send(&self, layout: &Layout, outgoing: &Outgoing, progress: &Progress) -> Result<()> {
        let parent = self.tip.commit.as_deref();
        if outgoing.items.is_empty() {
            return outgoing.marker.note(layout, None, parent);
        }
        let message = format!("Change {}", listed(&outgoing.items));
        let commit =
            self.repository.commit(&self.repository.tree(outgoing.files.iter())?, parent, &message)?;
        // After a kill, only the remote can tell whether it took the commit.
        outgoing.marker.note(layout, Some(&commit), parent)?;
        self.repository.push(self.address, &self.tip, &commit, progress)?;
        outgoing.marker.note(layout, None, Some(&commit))
    }

    fn compare(&self, layout: &Layout) -> Result<Compared> {
        let (marker, tip) = (Synced::load(layout)?, self.tip.commit.as_deref());
        let theirs = self.repository.list(tip)?;
        let is_library = has_folder(&theirs.shared, PLUGINS);
        if !is_library
            && (!self.sends || theirs.others.keys().any(|path| path.contains('/') && !path.starts_with('.')))
        {
            return Err(Error::state(format!(
                "`{}` holds no library, because it has no `plugins` folder",
                self.address
            ))
            .with_help("give the address of a library, or sync with a repository that is empty"));
        }
        let base = marker.base(self.repository, layout, tip)?;
        let mut files = self.repository.list(base.commit.as_deref())?.shared;
        take_own(&mut files, &(&marker.left_out | &marker.ignored));
        let mine = snapshot::take(self.repository, layout, &files)?;
        Ok(Compared { marker, base: files, mine, theirs, is_rewritten: base.is_rewritten })
    }

    /// Mine and theirs. If both have moved a folder, or its new place is taken, each copy stays where it is.
    fn moves(&self, layout: &Layout, base: &Files, mine: &Files, theirs: &Files) -> Result<(Moves, Moves)> {
        let (own, other) =
            (Moves::between(self.repository, base, mine)?, Moves::between(self.repository, base, theirs)?);
        let followed = |moves: &Moves, rival: &Moves, side: &Files| {
            let fits = |(from, to): &(String, String)| {
                has_folder(side, from)
                    && !has_folder(side, to)
                    && !upwards(to).any(|above| side.contains_key(above))
                    && !rival.touches(from)
                    && !rival.touches(to)
            };
            let moves = Moves(moves.0.clone().into_iter().filter(fits).collect());
            // No two files may end up in one place.
            if moves.applied_to(side).len() == side.len() { moves } else { Moves::default() }
        };
        let (own, mut other) = (followed(&own, &other, theirs), followed(&other, &own, mine));
        other.0.retain(|_, to| {
            let place = layout.absolute(to);
            !read::occupied(&place) && read::real_path_so_far(&place) == place
        });
        Ok((own, other))
    }

    /// Puts each bundle that changes together, and returns the question about its risks and about secrets.
    fn screen(
        &self,
        layout: &Layout,
        now: &Files,
        merged: &Files,
        remote: &Files,
        once_ignored: &BTreeSet<String>,
    ) -> Result<Option<Decision>> {
        let arrives = |path: &&String| {
            let is_new = |bundle: &str| !layout.absolute(bundle).exists();
            merged.contains_key(*path)
                && (files::is_content(path) || files::bundle_of(path).is_some_and(is_new))
        };
        let arriving = files::differing(now, merged).into_iter().filter(arrives);
        let packages = BTreeSet::from_iter(arriving.filter_map(|path| files::package_of(merged, path)));
        let (mut findings, answers) = (Vec::new(), self.answers);
        for bundle in packages.iter().filter(|it| !upwards(it).skip(1).any(|above| packages.contains(above)))
        {
            arriving::put_together(self.repository, merged, bundle)?;
            findings.extend(screening::new_risks(
                self.repository,
                layout,
                bundle,
                (now, merged),
                self.risks_in,
            ));
        }
        findings.retain(|finding| !answers.all_risks && !answers.accepted.contains(&finding.id));
        let mut secrets = match self.sends && !answers.all_secrets {
            true => {
                screening::new_secrets(self.repository, (now, merged), remote, once_ignored, self.risks_in)?
            }
            false => Vec::new(),
        };
        secrets.retain(|secret| !answers.accepted.contains(&secret.id));
        let is_open = !findings.is_empty() || !secrets.is_empty();
        Ok(is_open.then(|| Decision::Sync { clashes: Vec::new(), findings, secrets }))
    }
}

/// Takes out what lies where this machine keeps its own.
fn take_own(files: &mut Files, own: &BTreeSet<String>) -> Files {
    files.extract_if(.., |path, _| upwards(path).any(|above| own.contains(above))).collect()
}
