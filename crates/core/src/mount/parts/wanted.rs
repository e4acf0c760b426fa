//! Gathers the files that parts ask for, and decides which of them have to be written.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::ledger::{FileRecord, Frame, Ledger, Purpose};
use super::plan::{WantedFile, WantedShare};
use super::stand_ins;
use super::translate::Translator;
use crate::agents::parts::translation::{Output, Translation};
use crate::disk::read;
use crate::disk::write::parent;
use crate::library::partial::covers;
use crate::library::parts::item::Part;
use crate::mount::contents::name_taken_by;
use crate::mount::eject::place;
use crate::mount::inputs::MountInputs;
use crate::mount::mirror::version::FileVersion;
use crate::stamp;

/// A file that is in the way, and why.
type Obstacle = (PathBuf, String);

pub(super) struct Wanted<'a> {
    inputs: &'a MountInputs<'a>,
    ledger: &'a Ledger,
    /// The projects that are missing, or whose lock cannot be read.
    unread_projects: Vec<&'a Path>,
    files: BTreeMap<PathBuf, WantedFile>,
    shared: BTreeMap<PathBuf, WantedShare>,
    /// The folders that the library is made of, with links resolved.
    library_folders: OnceCell<HashSet<&'a Path>>,
}

impl<'a> Wanted<'a> {
    pub(super) fn new(
        inputs: &'a MountInputs<'a>,
        ledger: &'a Ledger,
        unread_projects: Vec<&'a Path>,
    ) -> Self {
        let (files, shared) = (BTreeMap::new(), BTreeMap::new());
        Self { inputs, ledger, unread_projects, files, shared, library_folders: OnceCell::new() }
    }

    /// By part id, the names that an agent's parts have now.
    pub(super) fn names_given(&self, agent: &str, project: Option<&Path>) -> HashMap<&'a str, &'a str> {
        let is_there = |file: &&FileRecord| {
            file.purpose.agents.contains(agent) && file.purpose.project.as_deref() == project
        };
        let named =
            |file: &'a FileRecord| Some((file.purpose.items.first()?.as_str(), file.name.as_deref()?));
        self.ledger.files.values().filter(is_there).filter_map(named).collect()
    }

    pub(super) fn is_recorded(&self, file: &Path) -> bool {
        self.ledger.has(file)
    }

    /// Adds all that a part needs, or nothing. Returns the file that holds it.
    pub(super) fn add(
        &mut self,
        translator: &Translator,
        part: &Part,
        name: &str,
        translation: &Translation,
        purpose: Purpose,
    ) -> Result<PathBuf, Obstacle> {
        let in_full = || {
            let body = part.prompt_file().map(|file| file.body()).transpose();
            let body = body.map_err(|reason| (part.path.clone(), reason))?;
            let whole = translator
                .translate(part, name, body.as_deref())
                .map_err(|reason| (part.path.clone(), reason))?;
            Ok::<_, Obstacle>((whole.output, body))
        };
        let beside = Purpose { items: [part.bundle.clone()].into(), ..purpose.clone() };
        let companion = |(path, text): &(PathBuf, String)| {
            let record = FileRecord {
                purpose: beside.clone(),
                inputs: Some(stamp::digest(&[text])),
                ..FileRecord::default()
            };
            self.file(path, record, || Ok((text.clone(), None))).map(|file| (path.clone(), file))
        };
        let mut files = translation.companions.iter().map(companion).collect::<Result<Vec<_>, _>>()?;
        files.extend(translation.optional.iter().filter_map(|file| companion(file).ok()));

        let path = match &translation.output {
            Output::File { path, text } => {
                let file = part.prompt_file();
                let version = file.map(|file| file.signature.key()).unwrap_or_default();
                let library = translator.root().to_string_lossy();
                let record = FileRecord {
                    inputs: file
                        .is_none_or(|file| file.is_reliable)
                        .then(|| stamp::digest(&[env!("CARGO_PKG_VERSION"), &library, &version, text])),
                    name: Some(name.to_owned()),
                    source: part.has_own_file().then(|| part.path.clone()),
                    purpose,
                    ..FileRecord::default()
                };
                let text = || match in_full()? {
                    (Output::File { text, .. }, body) => {
                        let frame = body.and_then(|body| Frame::around(&body, &text));
                        Ok((text, frame))
                    }
                    _ => Ok((text.clone(), None)),
                };
                files.push((path.clone(), self.file(path, record, text)?));
                path.clone()
            }
            other => {
                // Several agents may read one file through links.
                let path = read::real_path_so_far(other.path());
                self.require_safe(&path, &purpose)?;
                let output = in_full()?.0;
                let share = self.shared.entry(path.clone()).or_default();
                merge(&mut share.purpose, purpose);
                match output {
                    Output::Block { text, hides, .. } => {
                        share.texts.insert(part.id.clone(), text);
                        share.hides = share.hides.take().or(hides);
                    }
                    Output::HookEntry { event, entry, .. } => share.entries.push((event, entry)),
                    Output::File { .. } => {}
                }
                path
            }
        };
        for (path, file) in files {
            match self.files.get_mut(&path) {
                Some(known) => merge(&mut known.record.purpose, file.record.purpose),
                None => drop(self.files.insert(path, file)),
            }
        }
        Ok(path)
    }

    /// `text` is called only if the file may be out of date.
    fn file(
        &self,
        path: &Path,
        mut record: FileRecord,
        text: impl FnOnce() -> Result<(String, Option<Frame>), Obstacle>,
    ) -> Result<WantedFile, Obstacle> {
        let taken = || Err((path.to_owned(), name_taken_by(path)));
        let is_for_another =
            |other: &FileRecord| other.name.is_some() && other.purpose.items != record.purpose.items;
        if let Some(planned) = self.files.get(path) {
            return if is_for_another(&planned.record) {
                taken()
            } else {
                Ok(WantedFile { record, text: None })
            };
        }
        let known = self.ledger.files.get(path);
        if known.is_some_and(|known| is_for_another(known) && self.is_out_of_sight(&known.purpose)) {
            return taken();
        }
        let written = known.and_then(|known| known.written.as_ref());
        let metadata = path.symlink_metadata().ok();
        let now = metadata
            .as_ref()
            .filter(|found| found.is_file())
            .and_then(|_| FileVersion::at(path, written).ok());
        if let Some((known, now)) = known
            .zip(now.as_ref())
            .filter(|(known, _)| known.inputs.is_some() && known.inputs == record.inputs)
        {
            let written = if known.is_ours(&now.hash) { Some(now.clone()) } else { known.written.clone() };
            if known.writing.is_none() {
                return Ok(WantedFile {
                    record: FileRecord { written, frame: known.frame.clone(), ..record },
                    text: None,
                });
            }
        }
        let (text, frame) = text()?;
        let hash = stamp::sha256(text.as_bytes());
        // In a project, a changed file may have come with a `git pull`, and is not the user's edit.
        record.frame = frame.filter(|_| record.purpose.project.is_none());
        match now {
            // Every generated file says that it is one, so a file with just this text is ours.
            Some(now) if now.hash == hash => {
                Ok(WantedFile { record: FileRecord { written: Some(now), ..record }, text: None })
            }
            // The user's version stays for as long as the part does not change.
            Some(now)
                if written.is_some_and(|written| written.hash == hash)
                    && known.is_some_and(|known| !known.is_ours(&now.hash)) =>
            {
                Ok(WantedFile { record: FileRecord { written: written.cloned(), ..record }, text: None })
            }
            None if metadata.is_some() => taken(),
            Some(_) if known.is_none() => taken(),
            _ => {
                self.require_safe(&read::real_path_so_far(path), &record.purpose)?;
                let record = FileRecord { written: written.cloned(), writing: Some(hash), ..record };
                Ok(WantedFile { record, text: Some(text) })
            }
        }
    }

    /// A link on the way must lead neither out of a project, nor into the library, where the file would be
    /// taken for a new part.
    fn require_safe(&self, real: &Path, purpose: &Purpose) -> Result<(), Obstacle> {
        let scanned = self
            .library_folders
            .get_or_init(|| self.inputs.inventory.all_folders().map(PathBuf::as_path).collect());
        let leaves = |root: &PathBuf| {
            !real.strip_prefix(root).is_ok_and(|below| below.iter().all(|name| name != ".git"))
        };
        let reason = match () {
            _ if purpose.project.as_ref().is_some_and(leaves) => {
                "it is outside the project, although a link in the project points to it"
            }
            _ if real.starts_with(self.inputs.layout.plugins())
                || scanned.contains(parent(real))
                || scanned.contains(parent(parent(real))) =>
            {
                "its folder is part of the library, so Skillkeep generates nothing in it"
            }
            _ => return Ok(()),
        };
        Err((real.to_owned(), reason.to_owned()))
    }

    fn is_bundle_out_of_sight(&self, bundle: &str) -> bool {
        let MountInputs { inventory, layout, partial, .. } = self.inputs;
        !covers(*partial, bundle) || inventory.is_unreadable(&layout.plugins().join(bundle))
    }

    /// Whether this scan cannot tell if a file is still wanted. It then stays.
    fn is_out_of_sight(&self, purpose: &Purpose) -> bool {
        let is_unread = purpose.project.as_deref().is_some_and(|root| self.unread_projects.contains(&root));
        purpose.agents.iter().any(|agent| self.inputs.settings.connections.contains_key(agent))
            && (is_unread || purpose.bundles().any(|bundle| self.is_bundle_out_of_sight(bundle)))
    }

    /// A file in the ledger that is in neither result goes. A share that is empty is taken out of its file.
    pub(super) fn finish(mut self) -> (BTreeMap<PathBuf, WantedFile>, BTreeMap<PathBuf, WantedShare>) {
        for (path, known) in self
            .ledger
            .files
            .iter()
            .filter(|(_, known)| self.is_out_of_sight(&known.purpose))
            .collect::<Vec<_>>()
        {
            let unseen = Vec::from_iter(
                known.purpose.items.iter().filter(|id| self.is_bundle_out_of_sight(id)).cloned(),
            );
            let file = self
                .files
                .entry(path.clone())
                .or_insert_with(|| WantedFile { record: known.clone(), text: None });
            file.record.purpose.items.extend(unseen.into_iter().filter(|_| known.name.is_none()));
        }
        let is_left_alone = |purpose: &Purpose| {
            purpose.is_ejected
                && !purpose.agents.iter().any(|agent| self.inputs.settings.connections.contains_key(agent))
        };
        let ejected = self.ledger.files.iter().filter(|(_, known)| is_left_alone(&known.purpose));
        for (path, known) in stand_ins::staying(self.inputs, self.ledger).into_iter().chain(ejected) {
            self.files
                .entry(path.clone())
                .or_insert_with(|| WantedFile { record: known.clone(), text: None });
        }
        for (path, known) in self.ledger.shared.iter().filter(|(_, known)| !is_left_alone(&known.purpose)) {
            if !known.purpose.project.as_deref().is_some_and(|root| self.unread_projects.contains(&root)) {
                self.shared.entry(path.clone()).or_default();
            }
        }
        let scripts = place::scripts_taken_back(&self.inputs.settings, self.inputs.inventory);
        self.shared.values_mut().for_each(|share| share.ejected_scripts = scripts.keys().cloned().collect());
        (self.files, self.shared)
    }
}

fn merge(purpose: &mut Purpose, more: Purpose) {
    purpose.agents.extend(more.agents);
    purpose.items.extend(more.items);
    purpose.project = purpose.project.take().or(more.project);
}
