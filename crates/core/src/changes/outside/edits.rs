//! Collects the edits made in a mirror. An edit goes into the library if the library's file is unchanged, and
//! otherwise into the archive.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::changes::history::{self, Record};
use crate::disk::delete::{self, Proof, changed_meanwhile};
use crate::disk::layout::{DISABLED, file_name, is_marker};
use crate::disk::lock::WriteLock;
use crate::disk::plan::Plan;
use crate::disk::read::{self, Signature};
use crate::disk::rescue::Rescue;
use crate::disk::write::{self, parent};
use crate::disk::{busy, text};
use crate::error::{Error, Result};
use crate::formats::repair::Repair;
use crate::library::drift::folders_above;
use crate::mount::mirror::marker::{Entry, Marker};
use crate::mount::mirror::spec::join;
use crate::mount::mirror::version::FileVersion;

/// An editor empties a file before it writes it.
const WRITING_NANOSECONDS: i128 = 5_000_000_000;
/// The history holds both versions of a file, so an edit of a larger one is taken in without a record.
const RECORDED_BYTES: u64 = 256 * 1024;

/// `owners` names the agents that the mirror is for. Returns a line for each edit.
/// A file that is still being written is left for later.
pub(super) fn take_in(lock: &WriteLock, mirror: &Path, owners: &str) -> Result<Vec<String>> {
    let mut marker = Marker::load(&lock.layout, mirror)?;
    let (source, mut notes) = (lock.layout.absolute(&marker.source), Vec::new());
    for path in marker
        .edits(&lock.layout, mirror)?
        .into_iter()
        .filter(|path| !busy::is_being_written(&join(mirror, path)))
    {
        let (from, base, repair) = match marker.entries.get(&path) {
            Some(Entry::File { from: Some((from, base)), repair, .. }) => {
                (from.clone(), Some(base.clone()), repair.clone())
            }
            _ => (path.clone(), None, None),
        };
        let edit = Edit { edited_file: join(mirror, &path), original: join(&source, &from), base, repair };
        let Ok(metadata) = edit.edited_file.symlink_metadata() else { continue };
        let shown = lock.layout.relative(&edit.original);
        // Mirrors are not synced, so a power cut can leave a file of ours empty.
        if metadata.len() == 0 && matches!(marker.entries.get(&path), Some(Entry::File { .. })) {
            if Timestamp::now().as_nanosecond() - Signature::of(&metadata).changed > WRITING_NANOSECONDS {
                delete::if_proven(&edit.edited_file, Proof::Content(b""))?;
            }
            continue;
        }
        let version = FileVersion::at(&edit.edited_file, None).ok().filter(|_| metadata.is_file());
        let original = FileVersion::at(&edit.original, edit.base.as_ref()).ok();
        let is_in_library =
            version.as_ref().zip(original.as_ref()).is_some_and(|(ours, original)| ours.is_same(original));
        let may_apply =
            metadata.is_file() && edit.is_original_unchanged(&marker, &path, &source, original.as_ref());
        let summary = format!("Saved an edit of `{shown}` from {owners} to the library");
        let is_applied = !is_in_library
            && may_apply
            && edit
                .apply_to_library(lock, &summary)
                .inspect_err(|failure| tracing::info!(%failure, "cannot carry an edit back"))
                .is_ok();
        match version.filter(|_| is_in_library || is_applied) {
            Some(written) => {
                let from = Some((
                    from,
                    FileVersion { is_taken_in: is_applied, ..FileVersion::at(&edit.original, None)? },
                ));
                marker
                    .entries
                    .insert(path, Entry::File { written, from, repair: edit.repair.filter(|_| is_applied) });
                marker.save(mirror)?;
                notes.extend(is_applied.then_some(summary));
            }
            None => {
                edit.archive(lock, owners)?;
                notes.push(format!("an edit of `{shown}` from {owners} could not be applied to the library's file; run `skillkeep edits` to review it"));
            }
        }
    }
    Ok(notes)
}

struct Edit {
    edited_file: PathBuf,
    original: PathBuf,
    /// The version of the original that the mirror's file was made from.
    base: Option<FileVersion>,
    repair: Option<Box<Repair>>,
}

impl Edit {
    fn is_original_unchanged(
        &self,
        marker: &Marker,
        path: &str,
        source: &Path,
        now: Option<&FileVersion>,
    ) -> bool {
        let name = file_name(&self.edited_file);
        match (marker.entries.get(path), &self.base) {
            (_, Some(base)) => now.is_some_and(|now| now.is_same(base)),
            // An editor put a file in the link's place. Until then the link showed the library's.
            (Some(Entry::Link(_)), _) => Signature::at(&self.original)
                .zip(Signature::at(&self.edited_file))
                .is_some_and(|(original, edit)| original.changed <= edit.modified),
            (Some(_), _) => false,
            // A new file must not recreate a folder that was removed, or be mistaken for one of our records.
            (None, _) => {
                let known = folders_above(path).filter(|folder| marker.entries.contains_key(*folder)).last();
                !marker.entries.is_empty()
                    && !read::occupied(&self.original)
                    && source.join(known.unwrap_or_default()).is_dir()
                    && (!is_marker(&name) || name.starts_with(DISABLED))
            }
        }
    }

    /// The edited file as the library would hold it.
    fn without_repairs(&self) -> Result<Vec<u8>> {
        let bytes =
            |path: &Path| read::bytes(path, read::FILE_LIMIT).map_err(|cause| Error::read(path, &cause));
        let Some(repair) = &self.repair else { return bytes(&self.edited_file) };
        let (original, edited) =
            (text::decode(&bytes(&self.original)?), text::decode(&bytes(&self.edited_file)?));
        if edited.is_malformed {
            return Err(text::not_utf8(&self.edited_file));
        }
        let edited = text::unix_lines(edited.text);
        let is_base = self.base.as_ref().is_some_and(|base| {
            FileVersion::at(&self.original, Some(base)).is_ok_and(|now| now.is_same(base))
        });
        let lines = text::unix_lines(original.text.clone());
        let carried = if is_base { repair.carry(&lines, &edited) } else { repair.take_out(&lines, &edited) };
        let carried =
            carried.ok_or_else(|| Error::state("the edit cannot be separated from Skillkeep's repair"))?;
        original.encode_lines(&carried).ok_or_else(|| text::not_utf8(&self.original))
    }

    /// Moves the edit to the archive, without our repairs if they can be separated from it.
    fn archive(&self, lock: &WriteLock, owners: &str) -> Result<()> {
        let reason = format!("Edited in the folder of {owners}");
        let rescue = Rescue { home: &self.original, reason: &reason, unmerged: true };
        let edited = read::bytes(&self.edited_file, read::FILE_LIMIT).ok().filter(|_| self.repair.is_some());
        let Some((edited, restored)) = edited.and_then(|edited| Some((edited, self.without_repairs().ok()?)))
        else {
            return rescue.take(lock, &self.edited_file);
        };
        rescue.write(lock, &restored, read::mode_at(&self.edited_file))?;
        delete::if_proven(&self.edited_file, Proof::Content(&edited)).map(drop)
    }

    /// The edited file's mode, but no wider than its folders and the library's file allow. An editor that
    /// saves a new file forgets that the old one was private.
    fn mode(&self) -> Option<u32> {
        let edited = read::mode_at(&self.edited_file)? & read::access_mask(&self.edited_file, &self.original);
        Some(write::no_wider_than(edited, read::mode_at(&self.original)))
    }

    fn apply_to_library(&self, lock: &WriteLock, summary: &str) -> Result<()> {
        let (mut plan, is_new) = (Plan::new(&lock.layout), !read::occupied(&self.original));
        let unchanged = Signature::at(&self.original);
        let require_unchanged = || match &self.base {
            Some(base) if !FileVersion::at(&self.original, None)?.is_same(base) => {
                Err(changed_meanwhile(&self.original))
            }
            _ if Signature::at(&self.original) != unchanged || busy::is_open_for_writing(&self.original) => {
                Err(changed_meanwhile(&self.original))
            }
            _ => Ok(()),
        };
        let is_large = |file: &PathBuf| file.metadata().is_ok_and(|file| file.len() > RECORDED_BYTES);
        let is_recorded =
            self.repair.is_some() || ![&self.edited_file, &self.original].into_iter().any(is_large);
        plan.create_folders_like(parent(&self.original), parent(&self.edited_file))?;
        if is_recorded && is_new {
            plan.create_file_with_mode(&self.original, self.without_repairs()?, self.mode())?;
        } else if is_recorded {
            plan.edit_file_with_mode(&self.original, self.without_repairs()?, self.mode())
                .and_then(|()| require_unchanged())?;
        } else if !plan.may_change(&self.original) {
            return Err(Error::state("the library's file is in a linked checkout"));
        }
        if !plan.is_empty() {
            let record = Record {
                summary: summary.to_owned(),
                automatic: true,
                steps: plan.into_parts().0,
                ..Record::default()
            };
            history::commit(lock, record, Timestamp::now())?;
        }
        if is_recorded {
            return Ok(());
        }
        // A program may keep rewriting a file in the mirror, so the original is archived only the first time.
        if !is_new && !self.base.as_ref().is_some_and(|base| base.is_taken_in) {
            let reason = "It was replaced by an edit made in an agent's folder";
            Rescue { home: &self.original, reason, unmerged: false }.copy(lock, &self.original)?;
        }
        let mut edited =
            std::fs::File::open(&self.edited_file).map_err(|cause| Error::read(&self.edited_file, &cause))?;
        write::replace_file_if(&self.original, &mut edited, self.mode(), require_unchanged)
    }
}
