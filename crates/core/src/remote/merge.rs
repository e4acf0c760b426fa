//! Combines this machine's files with the remote's. What it does not take goes to the archive.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::files::{self, Blob, FILE, Files, LINK, has_folder, is_archived, is_content};
use super::json_merge;
use super::repository::Repository;
use crate::consent::syncing::{ClashingLines, Side, SyncAnswers, SyncClash};
use crate::disk::layout::{
    ACCEPTED_FINDINGS, ARCHIVE, ARCHIVE_META, ENTRIES, PLUGINS, PROFILES, PROVENANCE, SKILL_FILE,
};
use crate::disk::rescue::ArchiveRecord;
use crate::disk::{read, record};
use crate::error::Result;
use crate::formats::line_merge::{LineMerge, Piece};
use crate::library::model::last_part;
use crate::library::{archive_index, markers};
use crate::sources::paths::{below, joined, parent, rest_of, upwards};
use crate::stamp;
use crate::words::count;

pub(super) struct Versions {
    pub(super) base: Files,
    pub(super) mine: Files,
    pub(super) theirs: Files,
}

pub(super) struct Merge<'a> {
    repository: &'a Repository<'a>,
    answers: &'a SyncAnswers,
    now: String,
    /// It is complete only if no clash is open.
    pub(super) files: Files,
    pub(super) open: Vec<SyncClash>,
    pub(super) notes: Vec<String>,
}

impl<'a> Merge<'a> {
    pub(super) fn of(
        repository: &'a Repository,
        mut versions: Versions,
        answers: &'a SyncAnswers,
        now: jiff::Timestamp,
    ) -> Result<Self> {
        let (files, open, notes) = Default::default();
        let mut merge = Self { repository, answers, now: stamp::iso(now), files, open, notes };
        let before = versions.mine.clone();
        merge.weigh_removal(&versions.base, &mut versions.theirs, &mut versions.mine);
        merge.weigh_removal(&versions.base, &mut versions.mine, &mut versions.theirs);
        merge.choose_whole_folders(&mut versions)?;
        let Versions { base, mine, theirs } = &versions;
        for path in BTreeSet::from_iter(mine.keys().chain(theirs.keys())) {
            let merged = match (base.get(path), mine.get(path), theirs.get(path)) {
                (base, mine, theirs) if mine == base => theirs.cloned(),
                (base, mine, theirs) if theirs == base || theirs == mine => mine.cloned(),
                (base, Some(mine), Some(theirs)) => Some(merge.file(path, base, mine, theirs)?),
                (_, mine, theirs) => mine.or(theirs).cloned(),
            };
            merge.files.extend(merged.map(|blob| (path.clone(), blob)));
        }
        let in_the_way = merge.files.iter().filter(|(path, _)| has_folder(&merge.files, path));
        let in_the_way = Files::from_iter(in_the_way.map(|(path, blob)| (path.clone(), blob.clone())));
        for path in in_the_way.keys() {
            merge.files.remove(path);
            merge.archive(path, &in_the_way, "Another machine has a folder of this name")?;
        }
        merge.archive_deleted(&before)?;
        Ok(merge)
    }

    /// A folder that one side has removed stays whole if the other has worked in it. A switch is no such work.
    fn weigh_removal(&mut self, base: &Files, removing: &mut Files, other: &mut Files) {
        for folder in gone_folders(base, removing) {
            let is_edited =
                below(other, &folder).any(|(path, blob)| is_content(path) && base.get(path) != Some(blob));
            let overruled = if is_edited { &mut *removing } else { &mut *other };
            if has_folder(overruled, &folder) || is_edited {
                overruled.retain(|path, _| rest_of(path, &folder).is_none());
                overruled.extend(below(base, &folder).map(|(path, blob)| (path.clone(), blob.clone())));
            }
            self.notes.extend(is_edited.then(|| {
                format!("`{folder}` stays, because one machine edited it while another removed it")
            }));
        }
    }

    /// Two versions from a source are never mixed, and neither are two entries of the archive.
    fn choose_whole_folders(&mut self, versions: &mut Versions) -> Result<()> {
        let is_contested = |path: &&String| {
            let name = if is_archived(path) { ARCHIVE_META } else { PROVENANCE };
            let [base, mine, theirs] =
                [&versions.base, &versions.mine, &versions.theirs].map(|it| it.get(*path));
            last_part(path) == name && theirs.is_some() && mine != theirs && mine != base && theirs != base
        };
        for marker in Vec::from_iter(versions.mine.keys().filter(is_contested).cloned()) {
            let (Some(mine), Some(theirs)) = (versions.mine.get(&marker), versions.theirs.get(&marker))
            else {
                continue;
            };
            let (folder, own, other) = (parent(&marker), self.json(mine)?, self.json(theirs)?);
            let side = match is_archived(folder) {
                true => Side::Theirs,
                false if own["treeHash"] == other["treeHash"] => continue,
                false => {
                    let lines = ClashingLines { line: 0, mine: version_in(&own), theirs: version_in(&other) };
                    self.ask(folder, mine, theirs, vec![lines])
                }
            };
            let (winner, loser) = match side {
                Side::Mine => (&versions.mine, &mut versions.theirs),
                Side::Theirs => (&versions.theirs, &mut versions.mine),
            };
            if below(loser, folder).any(|(path, blob)| is_content(path) && winner.get(path) != Some(blob)) {
                self.archive(folder, loser, lost(side))?;
            }
            let is_replaced = |path: &str| is_archived(path) || !markers::is_users(last_part(path));
            for files in [loser, &mut versions.base] {
                files.retain(|path, _| rest_of(path, folder).is_none() || !is_replaced(path));
                let taken = below(winner, folder).filter(|(path, _)| is_replaced(path));
                files.extend(taken.map(|(path, blob)| (path.clone(), blob.clone())));
            }
        }
        Ok(())
    }

    /// A file that both have changed.
    fn file(&mut self, path: &str, base: Option<&Blob>, mine: &Blob, theirs: &Blob) -> Result<Blob> {
        let mode = if base.is_some_and(|base| base.mode == mine.mode) { theirs.mode } else { mine.mode };
        if !is_content(path) || mine.id == theirs.id {
            return Ok(theirs.clone());
        }
        if let Some(merged) = self.by_meaning(path, base, mine, theirs)? {
            return self.repository.store(mode, &record::to_bytes(path.as_ref(), &merged)?);
        }
        let (old, own, other) =
            (base.map(|it| self.text(it)).transpose()?, self.text(mine)?, self.text(theirs)?);
        let lines = own.zip(other).map(|(own, other)| LineMerge::of(old.flatten().as_deref(), &own, &other));
        if let Some(text) = lines.as_ref().and_then(|lines| lines.text(|_| None)) {
            return self.repository.store(mode, text.as_bytes());
        }
        let side = match is_archived(path) {
            true => Side::Theirs,
            false => self.ask(path, mine, theirs, lines.iter().flat_map(clashing_lines).collect()),
        };
        let (winner, loser) = if side == Side::Mine { (mine, theirs) } else { (theirs, mine) };
        self.archive(path, &Files::from([(path.to_owned(), loser.clone())]), lost(side))?;
        let chosen = lines.and_then(|lines| {
            lines.text(|sides| Some(if side == Side::Mine { &sides.mine } else { &sides.theirs }.clone()))
        });
        chosen.map_or_else(|| Ok(winner.clone()), |text| self.repository.store(mode, text.as_bytes()))
    }

    /// Two profiles that only share a name are a clash like any other.
    fn by_meaning(
        &self,
        path: &str,
        base: Option<&Blob>,
        mine: &Blob,
        theirs: &Blob,
    ) -> Result<Option<Value>> {
        if path != ACCEPTED_FINDINGS && (parent(path) != PROFILES || base.is_none()) {
            return Ok(None);
        }
        let (base, mine, theirs) =
            (base.map(|it| self.json(it)).transpose()?, self.json(mine)?, self.json(theirs)?);
        Ok((mine.is_object() && theirs.is_object())
            .then(|| json_merge::merged(&base.unwrap_or_default(), &mine, &theirs)))
    }

    /// A deletion by hand on another machine takes nothing from this one for good.
    fn archive_deleted(&mut self, before: &Files) -> Result<()> {
        let staying = HashSet::<&String>::from_iter(self.files.values().map(|blob| &blob.id));
        let is_last_copy = |(path, blob): &(&String, &Blob)| {
            files::bundle_of(path).is_some()
                && !self.files.contains_key(*path)
                && !staying.contains(&blob.id)
                && !crate::disk::layout::is_marker(last_part(path))
        };
        let gone = gone_folders(before, &self.files);
        let place = |path: &String| upwards(path).find(|it| gone.contains(*it)).unwrap_or(path).to_owned();
        let places = BTreeSet::from_iter(before.iter().filter(is_last_copy).map(|(path, _)| place(path)));
        places.iter().try_for_each(|place| self.archive(place, before, "It was deleted on another machine"))
    }

    /// Adds an entry that holds the file or folder which `files` has at `path`.
    fn archive(&mut self, path: &str, files: &Files, reason: &str) -> Result<()> {
        let original_path =
            rest_of(path, ARCHIVE).map_or_else(|| path.to_owned(), |rest| joined(PLUGINS, rest));
        let holder = format!("{ARCHIVE}/{ENTRIES}/{}", archive_index::entry_id(path, &self.now));
        let place = joined(&holder, last_part(path).trim_start_matches('.'));
        let kept = files.get_key_value(path).into_iter().chain(below(files, path));
        let kept = kept.filter(|(own, _)| last_part(own) != ARCHIVE_META).filter_map(|(own, blob)| {
            // A link that no longer stays in its folder would not be shared.
            let mode = if blob.mode == LINK && own == path { FILE } else { blob.mode };
            Some((joined(&place, rest_of(own, path)?), Blob { mode, ..blob.clone() }))
        });
        self.files.extend(kept);
        let details = ArchiveRecord {
            format: record::FORMAT,
            archived_at: self.now.clone(),
            original_path,
            reason: Some(reason.to_owned()),
            ..ArchiveRecord::default()
        };
        let details = self.repository.store(FILE, &record::to_bytes(path.as_ref(), &details)?)?;
        self.files.insert(joined(&holder, ARCHIVE_META), details);
        self.notes
            .extend((!is_archived(path)).then(|| format!("the archive has kept a version of `{path}`")));
        Ok(())
    }

    /// Without an answer the clash stays open, and the side is only a stand-in.
    fn ask(&mut self, path: &str, mine: &Blob, theirs: &Blob, places: Vec<ClashingLines>) -> Side {
        let id = stamp::stable_id("cls", &[path, &mine.id, &theirs.id]);
        let answer = self.answers.sides.get(&id).copied().or(self.answers.other_sides);
        self.open.extend(answer.is_none().then(|| SyncClash { id, path: path.to_owned(), places }));
        answer.unwrap_or(Side::Mine)
    }

    fn text(&self, blob: &Blob) -> Result<Option<String>> {
        let text = String::from_utf8(self.repository.read_one(blob)?).ok();
        Ok(text.filter(|text| {
            blob.mode != LINK && text.len() as u64 <= read::FILE_LIMIT && !text.contains('\0')
        }))
    }

    fn json(&self, blob: &Blob) -> Result<Value> {
        let text = crate::disk::text::decode(&self.repository.read_one(blob)?).text;
        Ok(serde_json::from_str(&text).unwrap_or_default())
    }
}

/// The widest bundles, skills and archive entries that `before` has and `after` has not.
pub(super) fn gone_folders(before: &Files, after: &Files) -> BTreeSet<String> {
    let widest = |path: &String| {
        let is_unit = |folder: &&str| {
            files::bundle_of(path) == Some(folder)
                || [SKILL_FILE, ARCHIVE_META].iter().any(|name| before.contains_key(&joined(folder, name)))
        };
        let gone =
            upwards(parent(path)).take_while(|folder| !folder.is_empty() && !has_folder(after, folder));
        gone.filter(is_unit).last().map(str::to_owned)
    };
    before.keys().filter(|path| !after.contains_key(*path)).filter_map(widest).collect()
}

fn clashing_lines(merge: &LineMerge) -> Vec<ClashingLines> {
    let each = merge.pieces.iter().zip(merge.starts()).filter_map(|(piece, line)| match piece {
        Piece::Clash(sides) => {
            Some(ClashingLines { line: count(line), mine: sides.mine.clone(), theirs: sides.theirs.clone() })
        }
        Piece::Merged(_) => None,
    });
    each.collect()
}

fn version_in(receipt: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or("?").to_owned();
    format!(
        "The version from {}, put in place on {:.10}\n",
        text(&receipt["source"]["location"]),
        text(&receipt["updatedAt"])
    )
}

fn lost(chosen: Side) -> &'static str {
    match chosen {
        Side::Mine => "It came with a sync, and clashed with the version that was kept",
        Side::Theirs => "It clashed with a version that came with a sync",
    }
}
