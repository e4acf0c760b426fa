//! Brings the store up to date with the agents' records and with the library.

use std::collections::{BTreeMap, HashMap};
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::items;
use super::names::{self, LoadedNames, Names};
use super::store::{AgentStore, FileState, Meaning, Shape, Store, Use};
use super::transcript::Reader;
use crate::agents::Agent;
use crate::agents::records::reader::{Call, Counter, Form, Transcript};
use crate::disk::read::Signature;
use crate::error::Result;
use crate::library::model::Inventory;
use crate::platform::Host;
use crate::stamp;

/// Each thread may hold one long line, so this bounds the memory on a machine with many cores.
const MOST_THREADS: usize = 4;

/// What counting needs to know. The slow parts are asked for only if something is new.
pub(crate) struct Inputs<'a> {
    pub(crate) host: &'a Host,
    pub(crate) agents: &'a [Agent],
    pub(crate) inventory: &'a Inventory,
    pub(crate) now: i64,
    pub(crate) loaded_names: &'a dyn Fn() -> Result<LoadedNames>,
    /// When skills and bundles were seen to be added, by id.
    pub(crate) arrivals: &'a dyn Fn() -> HashMap<String, i64>,
    /// The project that a working folder lies in.
    pub(crate) project_of: &'a dyn Fn(&Path) -> PathBuf,
}

/// What one file had that is new.
#[derive(Default)]
struct Found {
    state: FileState,
    calls: Vec<Call>,
    counters: Vec<Counter>,
    span: Option<(i64, i64)>,
}

/// Returns whether the store has changed.
pub(crate) fn update(store: &mut Store, inputs: &Inputs) -> Result<bool> {
    let items_changed = items::follow(store, inputs.inventory, inputs.now, inputs.arrivals);
    let (mut files_changed, mut has_new_names) = (false, false);
    let mut projects: HashMap<String, usize> = HashMap::new();
    for agent in inputs.agents {
        let Some((records, home)) = agent.adapter().records().zip(agent.home.as_ref()) else { continue };
        let own = store.agents.entry(agent.id.clone()).or_default();
        let (found, is_changed) = read_files(own, records.files(inputs.host, home));
        files_changed |= is_changed;
        for Found { state, calls, counters, span } in found {
            own.span = own.span.into_iter().chain(span).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
            has_new_names |= !calls.is_empty();
            for call in calls {
                let project = call.folder.or_else(|| state.folder.clone()).map(|folder| {
                    *projects.entry(folder).or_insert_with_key(|folder| {
                        place_in(&mut store.projects, (inputs.project_of)(Path::new(folder)))
                    })
                });
                let name = names::digest(&call.name, call.is_subagent);
                let new = Use {
                    name,
                    means: Meaning::default(),
                    at: call.at.min(inputs.now),
                    by: call.by,
                    project,
                };
                own.uses.entry(stamp::digest(&[&call.key])).or_insert(new);
            }
            for counter in counters {
                let known = own.counters.entry(names::digest(&counter.name, false)).or_default();
                has_new_names |= known.count == 0;
                (known.count, known.last) = (known.count.max(counter.count), known.last.max(counter.last));
            }
        }
    }
    if items_changed || has_new_names {
        find_items(store, inputs)?;
    }
    Ok(items_changed || files_changed)
}

/// Gives each use that has no item yet the one of its name. So uses from before an import count too.
fn find_items(store: &mut Store, inputs: &Inputs) -> Result<()> {
    let is_open = |own: &AgentStore| {
        let counted = own.counters.values().map(|it| &it.means);
        own.uses.values().map(|it| &it.means).chain(counted).any(|means| means.item.is_none())
    };
    if !store.agents.values().any(is_open) {
        return Ok(());
    }
    let loaded = (inputs.loaded_names)()?;
    for agent in inputs.agents {
        let Some(own) = store.agents.get_mut(&agent.id).filter(|own| is_open(own)) else { continue };
        let names = Names::new(agent, inputs.inventory, &store.items, &loaded);
        own.uses.values_mut().for_each(|one| names.settle(&one.name, &mut one.means));
        own.counters.iter_mut().for_each(|(name, one)| names.settle(name, &mut one.means));
    }
    Ok(())
}

fn place_in(projects: &mut Vec<String>, project: PathBuf) -> usize {
    let project = project.to_string_lossy().into_owned();
    projects.iter().position(|known| *known == project).unwrap_or_else(|| {
        projects.push(project);
        projects.len() - 1
    })
}

/// Reads the files that have changed, and says whether any has, or has gone.
fn read_files(own: &mut AgentStore, files: Vec<(PathBuf, Form)>) -> (Vec<Found>, bool) {
    let (mut states, mut changed) = (BTreeMap::new(), Vec::new());
    for (path, form) in files {
        let Some((signature, modified)) = signature_of(&path, form) else { continue };
        let key = stamp::digest(&[&path.to_string_lossy()]);
        let state = own.files.get(&key).cloned().unwrap_or_default();
        match state.signature == signature {
            true => _ = states.insert(key, state),
            false => changed.push((key, path, form, state, signature, modified)),
        }
    }
    let share = changed.len().div_ceil(MOST_THREADS).max(1);
    let read_share = |files: &[(String, PathBuf, Form, FileState, String, i64)]| {
        let mut reader = None;
        let read = files.iter().map(|(key, path, form, state, signature, modified)| {
            // What could not be read is tried again, since the cause may pass.
            let (mut found, signature) = match read_file(path, *form, state.clone(), *modified, &mut reader) {
                Some(found) => (found, signature.clone()),
                None => (unknown(state.clone()), String::new()),
            };
            (found.state.signature, found.state.modified) = (signature, *modified);
            (key.clone(), found)
        });
        Vec::from_iter(read)
    };
    let found: Vec<(String, Found)> = changed.par_chunks(share).flat_map_iter(read_share).collect();
    states.extend(found.iter().map(|(key, found)| (key.clone(), found.state.clone())));
    let is_changed = states != own.files;
    own.files = states;
    (found.into_iter().map(|(_, found)| found).collect(), is_changed)
}

fn unknown(state: FileState) -> Found {
    Found { state: FileState { shape: Shape::Unknown, ..state }, ..Found::default() }
}

/// `None` if it cannot be read at all.
fn read_file(
    path: &Path,
    form: Form,
    state: FileState,
    modified: i64,
    reader: &mut Option<Reader>,
) -> Option<Found> {
    let known = FileState { shape: Shape::Known, ..FileState::default() };
    match form {
        Form::Unknown => Some(unknown(state)),
        Form::Lines(format) => read_lines(path, format, state, modified, reader)
            .inspect_err(|cause| tracing::info!(%cause, "cannot read a transcript"))
            .ok(),
        Form::Database(rows) => rows(path, state.position).map(|rows| Found {
            state: FileState { position: rows.cursor, ..known },
            calls: rows.calls,
            span: rows.span,
            ..Found::default()
        }),
        // Counters only add to the transcripts, so nothing is in doubt without them.
        Form::Counters(counters) => {
            Some(Found { state: known, counters: counters(path).unwrap_or_default(), ..Found::default() })
        }
    }
}

fn read_lines(
    path: &Path,
    format: &'static dyn Transcript,
    mut state: FileState,
    modified: i64,
    reader: &mut Option<Reader>,
) -> io::Result<Found> {
    let reader = match reader {
        Some(reader) => reader,
        None => reader.insert(Reader::new(format)?),
    };
    let news = reader.read(path, &mut state)?;
    // A resumed conversation repeats records from before its start.
    let first = news.calls.iter().map(|call| call.at).chain(news.started).fold(modified, i64::min);
    let span = (state.shape == Shape::Known).then_some((first, modified));
    Ok(Found { state, calls: news.calls, span, ..Found::default() })
}

/// What changes with the file, and when it last did. A database's newest rows are in a log beside it.
fn signature_of(path: &Path, form: Form) -> Option<(String, i64)> {
    let log = matches!(form, Form::Database(_)).then(|| PathBuf::from(format!("{}-wal", path.display())));
    let all =
        Vec::from_iter([path.metadata().ok()?].into_iter().chain(log.and_then(|log| log.metadata().ok())));
    let modified =
        |metadata: &Metadata| Some(jiff::Timestamp::try_from(metadata.modified().ok()?).ok()?.as_second());
    let keys = Vec::from_iter(all.iter().map(|metadata| Signature::of(metadata).key()));
    Some((keys.join(" "), all.iter().filter_map(modified).max()?))
}
