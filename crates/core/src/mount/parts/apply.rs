//! Writes and removes the generated files. What the user has changed in one goes to the archive first.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::ledger::{FileRecord, Ledger, Purpose, SharedRecord};
use super::plan::{PartFault, PartsPlan, WantedShare};
use super::{shared_file, translate};
use crate::disk::delete::{self, Proof};
use crate::disk::layout::{Layout, file_name};
use crate::disk::lock::WriteLock;
use crate::disk::rescue::Rescue;
use crate::disk::write::{self, parent};
use crate::disk::{read, replace};
use crate::error::{Error, Result};
use crate::mount::inputs::MountInputs;
use crate::mount::mirror::version::FileVersion;
use crate::platform::Host;

/// Leaves in the plan only what was done. What fails becomes a fault.
pub(crate) fn apply(lock: &WriteLock, inputs: &MountInputs, plan: &mut PartsPlan) {
    if !plan.is_usable {
        return;
    }
    let (ledger, saved) = (std::mem::take(&mut plan.ledger), std::mem::take(&mut plan.saved));
    let mut writer = Writer { lock, inputs, ledger, saved, faults: Vec::new() };
    if let Err(failure) = writer.run(plan) {
        plan.changes.clear();
        writer.fail(&inputs.host.settings_file().with_file_name("generated"), &Purpose::default(), failure);
    }
    writer.faults.into_iter().for_each(|fault| plan.add_fault(fault));
    plan.ledger = writer.ledger;
}

/// Hands these agents' generated files and entries over to the user, as ejecting does with skills.
pub(crate) fn release(
    _lock: &WriteLock,
    host: &Host,
    layout: &Layout,
    agents: &BTreeSet<String>,
) -> Result<()> {
    let before = Ledger::load(host, layout)?;
    let mut ledger = before.clone();
    let files = ledger.files.values_mut().map(|file| &mut file.purpose);
    let purposes = files.chain(ledger.shared.values_mut().map(|file| &mut file.purpose));
    purposes.filter(|purpose| purpose.agents.is_subset(agents)).for_each(|purpose| purpose.is_ejected = true);
    if ledger == before { Ok(()) } else { ledger.save(host, layout) }
}

/// What is private in the library stays so, also if only a folder around it is.
fn mode_for(path: &Path, record: &FileRecord) -> Option<u32> {
    let source = record.source.as_deref()?;
    Some(read::mode_at(source)? & read::access_mask(source, path) & 0o644 | 0o600)
}

struct Writer<'a> {
    lock: &'a WriteLock,
    inputs: &'a MountInputs<'a>,
    ledger: Ledger,
    saved: Ledger,
    faults: Vec<PartFault>,
}

impl Writer<'_> {
    fn run(&mut self, plan: &PartsPlan) -> Result<()> {
        let old = std::mem::take(&mut self.ledger.files);
        self.ledger.files = old.clone();
        for (path, file) in &plan.files {
            self.ledger.files.insert(path.clone(), file.record.clone());
            if file.text.is_some() {
                self.note_folders(path, &file.record.purpose);
            }
        }
        // Recorded first, so that a kill leaves no file that we would not know for ours.
        if plan.files.values().any(|file| file.text.is_some()) {
            self.save()?;
        }
        for (path, record) in old.iter().filter(|(path, _)| !plan.files.contains_key(*path)) {
            match self.clear(path, record) {
                Ok(()) => drop(self.ledger.files.remove(path)),
                Err(failure) => self.fail(path, &record.purpose, failure),
            }
        }
        for (path, file) in &plan.files {
            let Some(text) = &file.text else {
                // The part's file may have changed only in who can read it.
                let is_unchanged =
                    |old: &FileRecord| old.inputs.is_some() && old.inputs == file.record.inputs;
                if !old.get(path).is_some_and(is_unchanged) && !path.is_symlink() {
                    write::narrow(path, mode_for(path, &file.record)).ok();
                }
                continue;
            };
            match self.write(path, text, &file.record, old.get(path)) {
                Ok(written) => {
                    let record = FileRecord { written: Some(written), writing: None, ..file.record.clone() };
                    self.ledger.files.insert(path.clone(), record);
                }
                Err(failure) => self.fail(path, &file.record.purpose, failure),
            }
        }
        for (path, share) in &plan.shared {
            self.share(path, share).unwrap_or_else(|failure| self.fail(path, &share.purpose, failure));
        }
        self.remove_empty_folders();
        self.save()
    }

    fn save(&mut self) -> Result<()> {
        self.ledger.note_projects(&self.inputs.settings.projects);
        if self.ledger != self.saved {
            self.ledger.save(self.inputs.host, self.inputs.layout)?;
            self.saved.clone_from(&self.ledger);
        }
        Ok(())
    }

    fn fail(&mut self, path: &Path, purpose: &Purpose, failure: Error) {
        tracing::warn!(%failure, "cannot update a generated file");
        let (part, agents) = (purpose.items.first().cloned(), purpose.agents.clone());
        self.faults.push(PartFault {
            path: path.to_owned(),
            part,
            agents,
            message: failure.message,
            failed: true,
        });
    }

    /// In a project, a folder that skills were mounted in first goes too.
    fn note_folders(&mut self, file: &Path, purpose: &Purpose) {
        self.ledger.folders.extend(match &purpose.project {
            Some(root) => {
                file.ancestors().skip(1).take_while(|folder| *folder != root).map(Path::to_owned).collect()
            }
            None => write::missing_folders(parent(file)),
        });
    }

    fn remove_empty_folders(&mut self) {
        let Ledger { files, shared, folders, .. } = &mut self.ledger;
        let is_used = |folder: &PathBuf| {
            let next = [
                files.range(folder.clone()..).next().map(|(path, _)| path),
                shared.range(folder.clone()..).next().map(|(path, _)| path),
            ];
            next.into_iter().flatten().any(|file| file.starts_with(folder))
        };
        for folder in Vec::from_iter(folders.iter().rev().filter(|folder| !is_used(folder)).cloned()) {
            match delete::temporaries(&folder).and_then(|()| delete::empty_folder(&folder)) {
                Ok(()) => drop(folders.remove(&folder)),
                Err(failure) => tracing::debug!(%failure, "cannot remove a folder"),
            }
        }
    }

    /// Where an edit would be restored to: beside the part, under a name that is no part's.
    fn home_of_edit(&self, path: &Path, purpose: &Purpose) -> PathBuf {
        let bundle = purpose.bundles().next().unwrap_or("generated");
        self.inputs.layout.plugins().join(bundle).join("edited").join(file_name(path))
    }

    fn clear(&self, path: &Path, record: &FileRecord) -> Result<()> {
        // A link or folder in its place is not a version of our file.
        if !path.symlink_metadata().is_ok_and(|found| found.is_file()) {
            return Ok(());
        }
        // The files are not synced, so a power cut can leave one empty.
        let hashes = record.hashes().filter(|_| !record.purpose.is_ejected);
        let proofs = Vec::from_iter(hashes.map(|hash| Proof::Digest(hash)).chain([Proof::Content(b"")]));
        let done = if record.purpose.is_ejected { "ejected" } else { "edited" };
        let reason = format!(
            "It is `{}` as you had {done} it, which Skillkeep has since replaced or removed",
            path.display()
        );
        Rescue { home: &self.home_of_edit(path, &record.purpose), reason: &reason, unmerged: false }
            .unless_proven(self.lock, path, &proofs)
    }

    fn write(
        &self,
        path: &Path,
        text: &str,
        record: &FileRecord,
        old: Option<&FileRecord>,
    ) -> Result<FileVersion> {
        let is_replaceable =
            |old: &&FileRecord| FileVersion::at(path, None).is_ok_and(|now| old.is_ours(&now.hash));
        if old.filter(is_replaceable).is_none() {
            old.map_or(Ok(()), |old| self.clear(path, old))?;
            if read::occupied(path) {
                return Err(delete::changed_meanwhile(path));
            }
        }
        write::create_folders(parent(path))?;
        replace::derived_file(path, mode_for(path, record), text.as_bytes())?;
        Ok(FileVersion::of_bytes(text.as_bytes(), None).with_mode_at(path))
    }

    /// The file is read again, because its servers may have been updated since the plan was made.
    fn share(&mut self, path: &Path, wanted: &WantedShare) -> Result<()> {
        let MountInputs { host, layout, settings, .. } = self.inputs;
        let known = self.ledger.shared.get(path).cloned().or_else(|| {
            let is_new = |file: &PathBuf| read::real_path_so_far(file) == path;
            let made_for_servers =
                settings.registered.iter().any(|(file, record)| record.made_file && is_new(file));
            made_for_servers.then(|| SharedRecord { made_file: true, ..SharedRecord::default() })
        });
        let edit = shared_file::edit(layout, &translate::tags(host, layout), path, wanted, known.as_ref())
            .map_err(Error::state)?;
        if edit.before != edit.after {
            let mut both = edit.record.clone();
            if let Some(known) = known {
                both.blocks.extend(known.blocks);
                both.made_keys.extend(known.made_keys);
                both.purpose = if wanted.purpose.items.is_empty() { known.purpose } else { both.purpose };
            }
            if let Some(block) = &edit.edited_block {
                let reason = format!("It is Skillkeep's block in `{}` as you had edited it", path.display());
                let home = self.home_of_edit(path, &both.purpose);
                Rescue { home: &home, reason: &reason, unmerged: false }.write(
                    self.lock,
                    block.as_bytes(),
                    read::mode_at(path),
                )?;
                self.lock.note(format!(
                    "your edit of Skillkeep's block in `{}` is in the archive",
                    path.display()
                ));
            }
            self.note_folders(path, &both.purpose);
            self.ledger.shared.insert(path.to_owned(), both);
            self.save()?;
            delete::temporaries(parent(path)).ok();
            replace::users_file(path, edit.before.as_deref(), edit.after.as_deref())?;
        }
        match wanted.purpose.items.is_empty() {
            true => self.ledger.shared.remove(path),
            false => self.ledger.shared.insert(path.to_owned(), edit.record),
        };
        Ok(())
    }
}
